//! What stands outside functions: namespaces, classes, enumerations, functions and variables.

use std::sync::{Arc, OnceLock};

use super::Parser;
use super::types::Specifiers;
use crate::cxx::lexer::Kind;
use crate::cxx::tree::{Class, Enumeration, Function, Global, Initializer, Path, Type, Unit, Variable};
use crate::span::Name;

type Scope = Arc<[Name]>;

/// Where a declaration stands.
struct Context<'c> {
    scope: &'c Scope,
    is_anonymous: bool,
    /// Those of the class around it.
    fields: Option<&'c mut Vec<Variable>>,
    unit: &'c mut Unit,
}

fn within(scope: &Scope, names: impl IntoIterator<Item = Name>) -> Scope {
    scope.iter().copied().chain(names).filter(|name| !matches!(&**name, "llvm" | "std" | "")).collect()
}

impl Parser<'_> {
    /// Up to and past a `}`.
    pub(super) fn declarations(
        &mut self,
        scope: &Scope,
        is_anonymous: bool,
        fields: Option<&mut Vec<Variable>>,
        unit: &mut Unit,
    ) {
        let mut context = Context { scope, is_anonymous, fields, unit };
        while !self.is_at_end() && !self.eat("}") {
            if self.attempt(|it| it.declaration(&mut context)).is_none() {
                self.skip_unreadable();
            }
        }
    }

    /// An unknown macro may have no `;` after it, and must not take the next declaration with it.
    fn skip_unreadable(&mut self) {
        let is_macro = self.kind_at(0) == Some(Kind::Word) && !self.peek().contains(char::is_lowercase);
        if !is_macro {
            return self.skip_to_end();
        }
        self.at += 1;
        if self.peek() == "(" {
            self.skip_group();
        }
    }

    fn declaration(&mut self, context: &mut Context<'_>) -> Option<()> {
        let start = self.at;
        let template = self.template_parameters();
        match (self.peek(), self.peek_at(1)) {
            (";", _) => self.at += 1,
            ("public" | "private" | "protected", ":") => self.at += 2,
            ("friend" | "static_assert" | "~", _) | ("using", "namespace") | ("virtual", "~") => {
                self.skip_to_end()
            }
            ("inline", "namespace") => self.at += 1,
            ("namespace", _) => self.namespace(context)?,
            ("extern", _) if self.kind_at(1) == Some(Kind::Text) => {
                self.at += 2;
                if self.eat("{") {
                    self.declarations(context.scope, context.is_anonymous, None, context.unit);
                }
            }
            ("using", _) => {
                self.at += 1;
                let name = self.name().filter(|_| self.eat("="))?;
                let ty = self.ty()?;
                let is_function = self.peek() == "(";
                context.unit.aliases.push((name, if is_function { Type::named("auto") } else { ty }));
                self.skip_to_end();
            }
            _ => {
                let (is_typedef, mut found) = (self.eat("typedef"), Specifiers::default());
                self.specifiers(&mut found);
                let defined = self
                    .attempt(|it| it.class(context))
                    .or_else(|| self.attempt(|it| it.enumeration(context)));
                if defined.is_some() && self.eat(";") {
                    return Some(());
                }
                if is_typedef {
                    let base = defined.or_else(|| self.base_type(&mut found))?;
                    let alias = self.declarator(&base, found)?;
                    let is_function = self.peek() == "(";
                    context
                        .unit
                        .aliases
                        .push((alias.name, if is_function { Type::named("auto") } else { alias.ty }));
                    self.skip_to_end();
                    return Some(());
                }
                let function = |it: &mut Self| it.function(context, found, start, &template);
                match defined.is_none().then(|| self.attempt(function)).flatten() {
                    Some(function) => context.unit.functions.push(function.into()),
                    None => self.members(context, defined, found)?,
                }
            }
        }
        Some(())
    }

    fn template_parameters(&mut self) -> Vec<Name> {
        let mut names = Vec::new();
        while self.peek() == "template" && self.peek_at(1) == "<" {
            self.at += 2;
            let mut depth = 1;
            while depth > 0 && !self.is_at_end() {
                match self.peek() {
                    "<" => depth += 1,
                    ">" => depth -= 1,
                    _ if depth == 1 && matches!(self.peek_at(1), "," | ">" | "=") => {
                        let is_default = self.tokens[self.at - 1].text.as_ref() == "=";
                        names.extend((!is_default).then_some(self.tokens[self.at].text));
                    }
                    _ => {}
                }
                self.skip_group();
            }
        }
        names
    }

    fn namespace(&mut self, context: &mut Context<'_>) -> Option<()> {
        self.at += 1;
        let names =
            self.attempt(|it| it.path(true)).map(|path| [&path.qualifiers[..], &[path.name]].concat());
        self.expect("{")?;
        context.unit.namespaces.extend(names.iter().flatten());
        let is_anonymous = context.is_anonymous || names.is_none();
        self.declarations(
            &within(context.scope, names.into_iter().flatten()),
            is_anonymous,
            None,
            context.unit,
        );
        Some(())
    }

    fn class(&mut self, context: &mut Context<'_>) -> Option<Type> {
        let start = self.at;
        (self.eat("class") || self.eat("struct") || self.eat("union")).then_some(())?;
        self.skip_attributes();
        // The last word is the name; any before it are macros that set its visibility.
        let (mut name, keyword) = (None, self.span_from(start));
        while !self.eat("final")
            && let Some(path) = self.attempt(|it| it.path(true))
        {
            name = Some(path.name);
        }
        let name = name.unwrap_or_else(|| format!("(unnamed at {})", keyword.start).as_str().into());
        let mut bases = Vec::new();
        while self.eat(if bases.is_empty() { ":" } else { "," }) {
            while self.eat("public") || self.eat("private") || self.eat("protected") || self.eat("virtual") {}
            bases.push(self.path(true)?.name);
        }
        self.expect("{")?;
        let (scope, mut fields, span) = (within(context.scope, [name]), Vec::new(), self.span_from(start));
        self.declarations(&scope, context.is_anonymous, Some(&mut fields), context.unit);
        context.unit.classes.push(Class { name, scope, bases, fields, span }.into());
        Some(Path::plain(name).into())
    }

    fn enumeration(&mut self, context: &mut Context<'_>) -> Option<Type> {
        let start = self.at;
        self.expect("enum")?;
        let is_scoped = self.eat("class") || self.eat("struct");
        let name = self.name().unwrap_or_else(|| "".into());
        if self.eat(":") {
            self.ty()?;
        }
        self.expect("{")?;
        let mut members = Vec::new();
        while !self.eat("}") {
            let member = self.name()?;
            self.skip_attributes();
            members.push((member, if self.eat("=") { Some(self.assignment()?) } else { None }));
            (self.eat(",") || self.peek() == "}").then_some(())?;
        }
        let (scope, span) = (context.scope.clone(), self.span_from(start));
        let constants = vec![OnceLock::new(); members.len()].into();
        context
            .unit
            .enumerations
            .push(Enumeration { name, scope, is_scoped, members, constants, span }.into());
        Some(Type::named(if name.is_empty() { "int" } else { &name }))
    }

    fn members(
        &mut self,
        context: &mut Context<'_>,
        defined: Option<Type>,
        mut found: Specifiers,
    ) -> Option<()> {
        let base = defined.or_else(|| self.base_type(&mut found))?;
        while let Some(global) = self.attempt(|it| it.qualified_variable(&base, context.scope)) {
            context.unit.globals.push(global.into());
            if !self.eat(",") {
                return self.expect(";");
            }
        }
        for mut variable in self.variables(&base, found)? {
            let is_declaration = matches!(variable.initializer, Initializer::None)
                && (found.is_extern || context.fields.is_some());
            match &mut context.fields {
                Some(fields) if !found.is_static => fields.push(variable),
                _ if is_declaration => {}
                fields => {
                    variable.is_static = fields.is_none() && (found.is_static || context.is_anonymous);
                    context.unit.globals.push(Global { scope: context.scope.clone(), variable }.into());
                }
            }
        }
        Some(())
    }

    /// The definition of a variable that a class or a namespace has declared.
    fn qualified_variable(&mut self, base: &Type, scope: &Scope) -> Option<Global> {
        let mut ty = self.indirections(base.clone());
        let (start, path) = (self.at, self.path(true)?);
        let span = (self.at > start + 1).then(|| self.span_from(start))?;
        self.dimensions(&mut ty)?;
        let variable = Variable {
            name: path.name,
            bindings: Default::default(),
            ty,
            initializer: self.initializer()?,
            is_static: false,
            span,
        };
        Some(Global { scope: within(scope, path.qualifiers), variable })
    }

    fn function_name(&mut self) -> Option<Path> {
        let mut qualifiers = Vec::new();
        if self.peek() != "operator" {
            let path = self.path(true)?;
            if !(self.peek_at(1) == "operator" && self.eat("::")) {
                return Some(path).filter(|_| self.peek() == "(");
            }
            qualifiers = [&path.qualifiers[..], &[path.name]].concat();
        }
        let mut name = String::new();
        while !self.is_at_end() && (self.peek() != "(" || name == "operator") && name.len() < 64 {
            name += self.peek();
            self.at += 1;
        }
        Some(Path { qualifiers: qualifiers.into(), ..Path::plain(name.as_str().into()) })
    }

    fn function(
        &mut self,
        context: &Context<'_>,
        mut found: Specifiers,
        start: usize,
        template: &[Name],
    ) -> Option<Function> {
        let is_constructor = |path: &Path| {
            path.name.starts_with("operator")
                || path.qualifiers.last().or(context.scope.last()) == Some(&path.name)
        };
        let (mut result, path) = match self.attempt(|it| it.function_name().filter(is_constructor)) {
            Some(path) => (None, path),
            None => {
                let base = self.base_type(&mut found)?;
                (Some(self.indirections(base)), self.function_name()?)
            }
        };
        let name_span = self.span_from(self.at - 1);
        let parameters = self.parameters()?;
        loop {
            self.skip_attributes();
            match self.peek() {
                "override" | "final" => found.is_virtual = true,
                "const" | "noexcept" | "&" | "&&" => {}
                _ => break,
            }
            self.at += 1;
        }
        if self.eat("->") {
            result = self.ty();
        }
        let mut initializers = Vec::new();
        while self.eat(if initializers.is_empty() { ":" } else { "," }) {
            initializers.push((self.path(true)?.name, self.arguments()?));
        }
        let body = match (self.peek(), self.peek_at(1)) {
            ("=", "default") => {
                self.skip_to_end();
                Some(Vec::new().into())
            }
            ("=" | ";", _) => {
                self.skip_to_end();
                None
            }
            _ => Some(self.block()?),
        };
        Some(Function {
            name: path.name,
            is_private: context.fields.is_none()
                && path.qualifiers.is_empty()
                && (found.is_static || context.is_anonymous),
            scope: if path.qualifiers.is_empty() {
                context.scope.clone()
            } else {
                within(context.scope, path.qualifiers)
            },
            template: template.to_vec(),
            result: result.map(Box::new),
            parameters,
            initializers,
            body,
            is_virtual: found.is_virtual,
            name_span,
            span: self.span_from(start),
        })
    }
}
