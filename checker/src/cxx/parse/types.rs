//! Names, types and the declarators of variables.

use std::sync::OnceLock;

use thin_vec::ThinVec;

use super::{Items, Parser, exact};
use crate::cxx::lexer::Kind;
use crate::cxx::preprocess::TABLE;
use crate::cxx::tree::{Initializer, Path, Type, Variable};
use crate::span::{Name, name};

/// The words before a type that say something of the thing declared.
#[derive(Clone, Copy, Default)]
pub(crate) struct Specifiers {
    pub is_static: bool,
    pub is_virtual: bool,
    pub is_extern: bool,
    pub is_const: bool,
}

pub(crate) fn is_built_in(word: &str) -> bool {
    matches!(
        word,
        "unsigned"
            | "signed"
            | "int"
            | "long"
            | "short"
            | "char"
            | "bool"
            | "void"
            | "float"
            | "double"
            | "auto"
    )
}

pub(crate) fn is_keyword(word: &str) -> bool {
    is_built_in(word)
        || matches!(
            word,
            "return"
                | "new"
                | "delete"
                | "else"
                | "case"
                | "goto"
                | "throw"
                | "sizeof"
                | "this"
                | "const"
                | "operator"
                | "true"
                | "false"
                | "nullptr"
                | "if"
                | "for"
                | "while"
                | "do"
                | "switch"
        )
}

impl Parser<'_> {
    /// In an expression, `<` opens template arguments only where what follows shows that it must.
    pub(super) fn path(&mut self, is_type: bool) -> Option<Path> {
        let is_rooted = self.eat("::") || self.peek() == "llvm";
        let (mut qualifiers, is_standard) = (Items::new(), self.peek() == "std");
        loop {
            self.eat("template");
            let name = self.name()?;
            let is_plausible = |parser: &Self| is_type || matches!(parser.peek(), "(" | "{" | "::");
            let arguments = match self.peek() {
                "<" => self.attempt(|it| it.template_arguments(name).filter(|_| is_plausible(it))),
                _ => None,
            };
            let goes_on = self.kind_at(1) == Some(Kind::Word) && self.peek_at(1) != "operator";
            if !(goes_on && self.eat("::")) {
                return Some(Path {
                    is_global: is_rooted && qualifiers.is_empty(),
                    qualifiers: qualifiers[..].into(),
                    arguments: arguments.unwrap_or_default(),
                    is_standard,
                    ..Path::plain(name)
                });
            }
            if !matches!(&*name, "std" | "llvm") {
                qualifiers.push(name);
            }
        }
    }

    fn template_arguments(&mut self, template: Name) -> Option<ThinVec<Type>> {
        self.expect("<")?;
        let mut arguments = Items::new();
        while !self.eat(">") {
            // A name alone could be a type too.
            let is_length = &*template == "array" && arguments.len() == 1;
            let ty = self.attempt(|it| {
                let ty = it.ty().filter(|_| !is_length)?;
                if it.peek() == "(" {
                    it.skip_group();
                }
                it.eat("...");
                matches!(it.peek(), "," | ">").then_some(ty)
            });
            let value = |it: &mut Self| Some(Type { size: Some(it.arithmetic()?.into()), ..Type::named("") });
            arguments.push(ty.or_else(|| value(self))?);
            (self.eat(",") || self.peek() == ">").then_some(())?;
        }
        Some(exact(arguments).into())
    }

    pub(super) fn specifiers(&mut self, found: &mut Specifiers) {
        loop {
            match self.peek() {
                "[" | "__attribute__" | "alignas" | "__declspec" if self.skip_attributes() => continue,
                "static" => found.is_static = true,
                "virtual" => found.is_virtual = true,
                "extern" => found.is_extern = true,
                "const" | "constexpr" => found.is_const = true,
                "inline" | "explicit" | "mutable" | "volatile" | "thread_local" | "typename" | "register" => {
                }
                _ => return,
            }
            self.at += 1;
        }
    }

    /// A type up to its first `*` or `&`.
    pub(super) fn base_type(&mut self, found: &mut Specifiers) -> Option<Type> {
        self.specifiers(found);
        self.at += usize::from(matches!(self.peek(), "struct" | "class" | "enum"));
        let ty = if is_built_in(self.peek()) {
            self.built_in_type()
        } else if self.eat("decltype") {
            self.skip_group();
            Type::named("auto")
        } else {
            self.path(true)?.into()
        };
        self.specifiers(found);
        Some(Type { is_const: found.is_const, ..ty })
    }

    pub(super) fn built_in_type(&mut self) -> Type {
        let (mut is_unsigned, mut name) = (false, "int");
        while is_built_in(self.peek()) {
            match self.peek() {
                "unsigned" => is_unsigned = true,
                "signed" | "int" => {}
                word => name = word,
            }
            self.at += 1;
        }
        match (is_unsigned, name) {
            (true, "int") => Path::plain(name!("unsigned int")).into(),
            (true, _) => Type::named(&format!("unsigned {name}")),
            _ => Type::named(name),
        }
    }

    pub(super) fn indirections(&mut self, mut ty: Type) -> Type {
        loop {
            match self.peek() {
                "*" => ty.pointers = ty.pointers.saturating_add(1),
                "&" | "&&" => ty.is_reference = true,
                "const" | "__restrict" => {}
                _ => return ty,
            }
            self.at += 1;
        }
    }

    pub(super) fn ty(&mut self) -> Option<Type> {
        let base = self.base_type(&mut Specifiers::default())?;
        Some(self.indirections(base))
    }

    /// The name of a pointer to a function or a reference to an array: `(*Name)(…)`.
    pub(super) fn inner_name(&mut self, ty: &mut Type) -> Option<Name> {
        self.attempt(|it| {
            (it.eat("(") && (it.eat("*") || it.eat("&"))).then_some(())?;
            let name = it.name().unwrap_or_else(|| "".into());
            (it.eat(")") && matches!(it.peek(), "(" | "[")).then(|| it.skip_group())?;
            *ty = Type { pointers: 1, ..Type::named("auto") };
            Some(name)
        })
    }

    /// One declarator, without its initializer. Its name may be missing.
    pub(super) fn declarator(&mut self, base: &Type, found: Specifiers) -> Option<Variable> {
        let (mut ty, start) = (self.indirections(base.clone()), self.at);
        self.eat("...");
        let mut bindings = ThinVec::new();
        if ty.name() == "auto" && self.eat("[") {
            while !self.eat("]") {
                bindings.push(self.name()?);
                self.eat(",");
            }
        }
        let name = self.name().or_else(|| self.inner_name(&mut ty)).unwrap_or_else(|| "".into());
        let span = self.span_from(start);
        self.dimensions(&mut ty)?;
        Some(Variable {
            name,
            bindings,
            ty,
            initializer: Initializer::None,
            is_static: found.is_static,
            span,
        })
    }

    pub(super) fn dimensions(&mut self, ty: &mut Type) -> Option<()> {
        self.skip_attributes();
        let mut sizes = Vec::new();
        while sizes.len() < 8 && self.eat("[") {
            sizes.push(if self.peek() == "]" { None } else { Some(self.expression()?.into()) });
            self.expect("]")?;
        }
        for size in sizes.into_iter().rev() {
            let path = Path { arguments: [ty.clone()].into(), ..Path::plain("array".into()) };
            *ty = Type { size, is_array: true, is_const: ty.is_const, ..path.into() };
        }
        Some(())
    }

    pub(super) fn initializer(&mut self) -> Option<Initializer> {
        if let ("=", TABLE, Some(Kind::Block(index))) = (self.peek(), self.peek_at(1), self.kind_at(1)) {
            self.at += 2;
            return Some(Initializer::Table(
                (self.blocks.get(index as usize)?.clone(), OnceLock::new()).into(),
            ));
        }
        Some(match self.peek() {
            "=" => {
                self.at += 1;
                Initializer::Value(self.assignment()?.into())
            }
            "{" => Initializer::Value(self.assignment()?.into()),
            "(" => Initializer::Arguments(self.arguments()?),
            _ => Initializer::None,
        })
    }

    /// The declarators after a type, up to the `;`.
    pub(super) fn variables(&mut self, base: &Type, found: Specifiers) -> Option<Vec<Variable>> {
        let mut variables = Items::new();
        loop {
            let variable =
                self.declarator(base, found).filter(|it| !it.name.is_empty() || !it.bindings.is_empty())?;
            // The width of a bit field.
            if self.peek() == ":" && self.kind_at(1) == Some(Kind::Number) {
                self.at += 2;
            }
            variables.push(Variable { initializer: self.initializer()?, ..variable });
            if !self.eat(",") {
                return self.expect(";").map(|()| exact(variables));
            }
        }
    }

    pub(super) fn parameters(&mut self) -> Option<Vec<Variable>> {
        self.expect("(")?;
        let mut parameters = Items::new();
        if self.peek_at(1) == ")" {
            self.eat("void");
        }
        while !self.eat(")") {
            if !self.eat("...") {
                let base = self.base_type(&mut Specifiers::default())?;
                let mut parameter = self.declarator(&base, Specifiers::default())?;
                if self.peek() == "=" {
                    parameter.initializer = self.initializer()?;
                }
                parameters.push(parameter);
            }
            (self.eat(",") || self.peek() == ")").then_some(())?;
        }
        Some(exact(parameters))
    }
}
