//! Lowers classes, multiclasses, `def` and `defm`.

use std::sync::Arc;

use cclint_syntax::ast::{self, ItemKind, LetMode};

use super::{Local, Lowerer, RecordScope};
use crate::records::Data;
use crate::records::limits::MAX_ANCESTORS;
use crate::records::tree::{
    Argument, Assignment, Body, Check, Class, Expr, ExprKind, FieldType, Heading, Item, Multiclass,
    Parameter, Parent, Statement,
};
use crate::span::{Name, Span, Spanned};

impl Lowerer<'_, '_> {
    pub(super) fn class(&mut self, class: &ast::Class) -> Class {
        let Spanned { value: name, span } = self.name(&class.name);
        self.record = Some(RecordScope { is_class: true, ..RecordScope::default() });
        let parameters = self.parameters(&class.parameters);
        let body = self.body(&class.parents, &class.body);
        let fields = self.record.take().into_iter().flat_map(|record| record.fields).collect();
        let ancestors = body.ancestors.iter().copied().chain([name]).collect();
        let as_body = Arc::new(Body { ancestors, is_incomplete: body.is_incomplete, ..Body::default() });
        Class {
            name,
            span,
            parameters,
            body,
            as_body,
            fields,
            lets: self.evaluator.enclosing_lets(self.unit),
        }
    }

    pub(super) fn multiclass(&mut self, multiclass: &ast::Multiclass) -> Multiclass {
        let Spanned { value: name, span } = self.name(&multiclass.name);
        self.is_in_multiclass = true;
        self.locals.push(Local { name: self.evaluator.name_variable, is_late: false, holds_name: true });
        let parameters = self.parameters(&multiclass.parameters);
        let mut parents = self.multiclass_parents(&multiclass.parents);
        let mut body = self.block(&multiclass.body);
        let mut height = 1 + parents
            .iter()
            .map(|parent| parent.template.height)
            .chain([tallest(&body)])
            .max()
            .unwrap_or(0);
        if height > MAX_ANCESTORS {
            self.evaluator
                .invalid(span, format!("multiclasses are nested more than {MAX_ANCESTORS} deep, the limit"));
            (parents, body, height) = (Vec::new(), Vec::new(), 0);
        }
        Multiclass {
            name,
            span,
            parameters,
            parents,
            body,
            lets: self.evaluator.enclosing_lets(self.unit),
            height,
        }
    }

    pub(super) fn def(&mut self, def: &ast::Def, definition: Span) -> Statement {
        let heading = self.heading(def, definition);
        self.record = Some(RecordScope::default());
        let body = self.body(&def.parents, &def.body);
        self.record = None;
        Statement::Def(heading, Arc::new(body))
    }

    pub(super) fn defm(&mut self, defm: &ast::Def, definition: Span) -> Statement {
        let heading = self.heading(defm, definition);
        let is_class =
            |parent: &ast::ClassRef| self.evaluator.has_class(Name::from(&*parent.name.text), self.position);
        let count =
            defm.parents.iter().skip(1).position(is_class).map_or(defm.parents.len(), |index| index + 1);
        let (multiclasses, classes) = defm.parents.split_at(count);
        Statement::Defm(heading, self.multiclass_parents(multiclasses), Arc::new(self.body(classes, &[])))
    }

    fn heading(&mut self, def: &ast::Def, definition: Span) -> Heading {
        self.saw_name = false;
        let name = def.name.as_ref().map(|name| self.record_name(name));
        let first_parent = def.parents.first().map(|parent| self.span(parent.name.range));
        let span = name.as_ref().map(|name| name.span).or(first_parent).unwrap_or(definition);
        Heading { name, needs_prefix: self.is_in_multiclass && !self.saw_name, span, definition }
    }

    fn parameters(&mut self, declarations: &[ast::Declaration]) -> Vec<Parameter> {
        let mut parameters: Vec<Parameter> = Vec::new();
        for declaration in declarations {
            let Spanned { value: name, span } = self.name(&declaration.name);
            if !self.evaluator.spend(parameters.len() / 16, span) {
                break;
            }
            if parameters.iter().any(|earlier| earlier.name == name) {
                self.evaluator.invalid(span, format!("there is already a template argument named `{name}`"));
            }
            let default = declaration.value.as_ref().map(|value| self.bound(value));
            parameters.push(Parameter { name, ty: self.ty(&declaration.ty), default });
            self.locals.push(Local { name, is_late: false, holds_name: false });
        }
        parameters
    }

    pub(super) fn arguments(&mut self, arguments: &[ast::Argument]) -> Vec<Argument> {
        let lower = |argument: &ast::Argument| Argument {
            name: argument.name.as_ref().map(|name| self.name(name)),
            value: self.bound(&argument.value),
        };
        arguments.iter().map(lower).collect()
    }

    fn multiclass_parents(&mut self, parents: &[ast::ClassRef]) -> Vec<Parent<Multiclass>> {
        let lower = |parent: &ast::ClassRef| {
            let template = self.evaluator.find_multiclass(self.name(&parent.name), self.position)?;
            Some(Parent {
                template,
                arguments: self.arguments(&parent.arguments),
                span: self.span(parent.range),
            })
        };
        parents.iter().filter_map(lower).collect()
    }

    fn body(&mut self, parents: &[ast::ClassRef], items: &[ast::Item]) -> Body {
        let first_variable = self.locals.len();
        self.record.iter_mut().for_each(|record| record.first_variable = first_variable);
        let mut body = Body::default();
        for parent in parents {
            self.inherit(parent, &mut body);
        }
        body.is_incomplete |= items.iter().any(|item| item.kind == ItemKind::Error);
        self.record.iter_mut().for_each(|record| record.is_incomplete = body.is_incomplete);
        body.items = self.scoped(|this| items.iter().filter_map(|item| this.item(item)).collect());
        body
    }

    fn inherit(&mut self, parent: &ast::ClassRef, body: &mut Body) {
        let (name, span) = (self.name(&parent.name), self.span(parent.range));
        let Some(class) = self.evaluator.find_parent(name, self.position) else {
            return body.is_incomplete = true;
        };
        if body.ancestors.contains(&class.name) {
            return self.evaluator.invalid(name.span, format!("this already derives from `{}`", class.name));
        }
        let inherited = &class.body.ancestors;
        if body.ancestors.len() + inherited.len() >= MAX_ANCESTORS {
            body.is_incomplete = true;
            return self
                .evaluator
                .invalid(span, format!("this derives from more than {MAX_ANCESTORS} classes, the limit"));
        }
        let arguments = self.arguments(&parent.arguments);
        body.ancestors.extend(inherited.iter().chain([&class.name]));
        body.is_incomplete |= class.body.is_incomplete;
        if let Some(record) = &mut self.record
            && self.evaluator.spend(class.fields.len() / 4, span)
        {
            record.fields.extend(&class.fields);
        }
        body.parents.push(Parent { template: class, arguments, span });
    }

    fn item(&mut self, item: &ast::Item) -> Option<Item> {
        Some(match &item.kind {
            ItemKind::Field(declaration) => self.field(declaration),
            ItemKind::Let(binding) => Item::Let(self.assignment(binding)),
            ItemKind::Defvar(defvar) => {
                let (name, value) = self.variable(defvar);
                Item::Variable(name, value)
            }
            ItemKind::Assert(assert) => Item::Check(Arc::new(self.assertion(assert))),
            ItemKind::Dump(message) => Item::Check(Arc::new(Check::Dump(self.expr(message)))),
            ItemKind::Error => return None,
        })
    }

    fn field(&mut self, declaration: &ast::Declaration) -> Item {
        let name = self.name(&declaration.name);
        self.record.iter_mut().for_each(|record| _ = record.fields.insert(name.value));
        let unset = Expr { kind: ExprKind::Constant(Data::Unset), span: name.span };
        let value = declaration.value.as_ref().map_or(unset, |value| self.expr(value));
        let ty =
            FieldType { ty: self.ty(&declaration.ty), may_stay_unresolved: declaration.has_field_keyword };
        Item::Field(ty, Arc::new(Assignment { mode: LetMode::Replace, name, bits: Vec::new(), value }))
    }

    /// What an identifier means, if it is not a global.
    pub(super) fn in_scope(&mut self, name: Name, span: Span) -> Option<ExprKind> {
        self.evaluator.spend(self.locals.len() / 16, span);
        let local = self.locals.iter().rposition(|local| local.name == name);
        if let Some(record) = &self.record {
            if record.fields.contains(&name) && local.is_none_or(|index| index < record.first_variable) {
                self.saw_field = true;
                return Some(ExprKind::Field(name));
            }
            if record.is_class && local.is_none() && name == self.evaluator.name_variable {
                return Some(ExprKind::RecordName);
            }
        }
        let Some(local) = local.map(|index| &self.locals[index]) else {
            return self.evaluator.program.scoped_variable(&name, self.unit).map(ExprKind::Scoped);
        };
        self.saw_field |= local.is_late;
        self.saw_name |= local.holds_name;
        Some(ExprKind::Local(name))
    }
}

/// The height of the tallest multiclass that these statements use.
fn tallest(statements: &[Statement]) -> usize {
    let height = |statement: &Statement| match statement {
        Statement::Defm(_, parents, _) => {
            parents.iter().map(|parent| parent.template.height).max().unwrap_or(0)
        }
        Statement::Let(_, body) | Statement::Foreach(_, _, body) => 1 + tallest(body),
        Statement::If(_, then, otherwise) => 1 + tallest(then).max(tallest(otherwise)),
        Statement::Def(..) | Statement::Variable(..) | Statement::Check(_) => 0,
    };
    statements.iter().map(height).max().unwrap_or(0)
}
