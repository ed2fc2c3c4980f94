//! Finds what a name means, the way C++ would as far as can be told without types.

use std::cmp::Reverse;
use std::rc::Rc;

use itertools::Itertools;

use super::{Binding, Compiler, unsupported};
use crate::cpp::interpreter::api;
use crate::cpp::interpreter::code::Operation;
use crate::cpp::interpreter::value::{Value, Width};
use crate::cpp::source::{CppSources, Definition, Kind};
use crate::cpp::syntax::{self, Function, Type};
use crate::span::{Name, Span};
use crate::types::ValueType;

/// The most functions of one name that are parsed in order to choose among them.
const MAX_OVERLOADS: usize = 16;
/// `Foo::XMM10` is taken for a register without a search, which would cost more than all the rest.
const MAX_PLAIN_REGISTER_NAME: usize = 5;

/// Of several, the one that LLVM could call, and then the real one rather than a stub.
pub fn entry<'a>(cpp: &'a CppSources, name: &str) -> Option<(Definition<'a>, Function)> {
    let parsed = cpp.functions(name).into_iter().take(MAX_OVERLOADS).map(|it| (it, syntax::function(it)));
    let is_unread = |function: &Function| matches!(function.body.kind, syntax::StatementKind::Unsupported(_));
    parsed.filter(|(_, function)| takes_state(function) || is_unread(function)).min_by_key(
        |(definition, function)| (function.parameters.len(), Reverse(definition.body().range().len())),
    )
}

/// What stands before a variable's name.
pub fn declared_type(definition: Definition<'_>) -> Type {
    let head = definition.code(Span { end: definition.name_span().start, ..definition.span() });
    Type::from_text(head.strip_suffix(&format!("{}::", definition.scope())).unwrap_or(&head))
}

impl<'a> Compiler<'a> {
    pub(super) fn name(&mut self, scope: Option<Name>, name: Name, span: Span) -> Operation {
        let value = match (scope.as_deref(), self.binding(name)) {
            (None, Some(Binding::Slot(slot))) => return Operation::Local(slot),
            (None, Some(Binding::Constant(value))) => value,
            (None, _) if api::is_ignored(&name) => Value::Nothing,
            (None, _) if &*name == "this" => {
                let class = self.scope.definition.map_or("", Definition::scope);
                if self.is_state_class(class) { Value::State } else { Value::opaque(name) }
            }
            (Some("MVT" | "SimpleValueType"), _) => return self.value_type(name),
            (Some("CCValAssign" | "LocInfo"), _) => match api::location_info(&name) {
                Some(info) => Value::Info(info),
                None => return unsupported(&format!("location kind `{name}`")),
            },
            (Some("CallingConv"), _) => {
                self.unit.mentions.calling_convs.push(name);
                Value::CallingConv(name)
            }
            (Some(_), _) if &*name == "NoRegister" => Value::integer(0, Width::UNSIGNED),
            (Some(_), _) if is_plain_register(&name) => self.symbol(name),
            _ => return self.global_name(scope, name, span),
        };
        Operation::Constant(value)
    }

    fn value_type(&mut self, name: Name) -> Operation {
        let Some(ty) = ValueType::from_name(&name) else {
            self.unit.symbols.push(name);
            return Operation::OpaqueType(name);
        };
        self.unit.mentions.types.push(ty);
        Operation::Constant(Value::Type(ty))
    }

    fn symbol(&mut self, name: Name) -> Value {
        self.unit.symbols.push(name);
        Value::Symbol(name, None)
    }

    fn global_name(&mut self, scope: Option<Name>, name: Name, span: Span) -> Operation {
        let is_value = |it: &Definition<'_>| matches!(it.kind(), Kind::Variable | Kind::Enumerator { .. });
        let Some(&definition) = self.nearest(scope, name, is_value).first() else {
            let is_member = scope.is_none() && (self.scope.definition.is_none() || self.is_in_method());
            return Operation::Constant(if is_member { Value::opaque(name) } else { self.symbol(name) });
        };
        if definition.kind() == Kind::Variable && !is_constant(definition) {
            // A member or a command-line option: its initializer is only a default.
            return Operation::Constant(Value::opaque(name));
        }
        let Some(routine) = self.routine(definition, None) else {
            return unsupported("use of so many constants");
        };
        let value = Operation::Call(routine, Vec::new());
        match definition.kind() {
            Kind::Enumerator { offset } => {
                Operation::Enumerator { name, base: self.at(span, value).into(), offset }
            }
            _ => value,
        }
    }

    /// The functions of this name that take so many arguments.
    pub(super) fn overloads(
        &mut self,
        scope: Option<Name>,
        name: Name,
        count: usize,
    ) -> Vec<(Definition<'a>, Rc<Function>)> {
        let fits = |function: &Function| {
            let required = function.parameters.iter().filter(|it| it.value.is_none()).count();
            (required..=function.parameters.len()).contains(&count)
        };
        let nearest = self.nearest(scope, name, |it| it.kind() == Kind::Function);
        let parsed = nearest.into_iter().take(MAX_OVERLOADS).map(|it| {
            (it, self.parsed.entry(it.name_span()).or_insert_with(|| syntax::function(it).into()).clone())
        });
        parsed.filter(|(_, function)| fits(function)).collect()
    }

    /// Prefers those in the scope that is written, and then those in the file at hand.
    fn nearest(
        &mut self,
        scope: Option<Name>,
        name: Name,
        wanted: impl Fn(&Definition<'a>) -> bool,
    ) -> Vec<Definition<'a>> {
        let file = self.scope.definition.map(|it| it.span().file);
        let all = self.definitions.entry(name).or_insert_with(|| self.cpp.definitions(&name));
        let is_in_scope = |it: &Definition<'_>| scope.is_none_or(|scope| it.scope() == &*scope);
        let may_be_meant =
            |it: &Definition<'_>| is_in_scope(it) || it.kind() != Kind::Variable || it.scope().is_empty();
        let candidates = all.iter().copied().filter(wanted).filter(may_be_meant);
        candidates.min_set_by_key(|it| (!is_in_scope(it), Some(it.span().file) != file))
    }

    /// Whether a name that is found nowhere may be a member of the object at hand.
    pub(super) fn is_in_method(&mut self) -> bool {
        self.scope.definition.is_some_and(|definition| self.is_class(definition.scope()))
    }

    pub(super) fn is_class(&mut self, name: &str) -> bool {
        self.class(name).is_some()
    }

    pub(super) fn is_state_class(&mut self, name: &str) -> bool {
        self.class(name).is_some_and(|class| class.code(class.parameters()).contains("CCState"))
    }

    fn class(&mut self, name: &str) -> Option<Definition<'a>> {
        let is_worth_a_search = !matches!(name, "" | "llvm");
        is_worth_a_search
            .then(|| self.nearest(None, name.into(), |it| it.kind() == Kind::Class).pop())
            .flatten()
    }
}

pub fn takes_state(function: &Function) -> bool {
    function.parameters.iter().any(|parameter| parameter.ty.name.ends_with("CCState"))
}

/// An array that is not marked const is hardly ever written, and writing it stops the run.
fn is_constant(variable: Definition<'_>) -> bool {
    let after_name = Span { start: variable.name_span().end, ..variable.span() };
    declared_type(variable).is_const || variable.file().slice(after_name).trim_start().starts_with('[')
}

fn is_plain_register(name: &str) -> bool {
    name.len() <= MAX_PLAIN_REGISTER_NAME && !name.contains(char::is_lowercase)
}
