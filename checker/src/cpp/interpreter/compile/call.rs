//! Compiles calls and members.

use std::rc::Rc;

use itertools::Itertools;

use super::expression::is_number;
use super::inputs::means_named;
use super::lookup::takes_state;
use super::{Compiler, unsupported};
use crate::cpp::interpreter::api::{self, Builtin, Class, Method};
use crate::cpp::interpreter::code::{Member, Operation};

use crate::cpp::interpreter::value::{Question, Value};
use crate::cpp::source::Definition;
use crate::cpp::syntax::{Expression, ExpressionKind, Function, Statement, StatementKind};
use crate::span::{Name, Span};

const GETTER_WORDS: [&str; 10] = ["is", "has", "was", "get", "use", "uses", "should", "can", "needs", "in"];
/// Steps on the way to the subtarget and its kin, whose definitions are never worth a search.
const WAYS_OUT: [&str; 8] = [
    "getMachineFunction",
    "getSubtarget",
    "getFunction",
    "getParent",
    "getTarget",
    "getTargetTriple",
    "getTargetLowering",
    "getRegisterInfo",
];

impl<'a> Compiler<'a> {
    pub(super) fn call(&mut self, callee: &Expression, arguments: &[Expression]) -> Operation {
        match &callee.kind {
            ExpressionKind::Member { object, name } => match arguments {
                [number] if is_number(number) && means_named(name) => self.is_named(true, callee.span),
                _ => self.member(object, *name, Some(arguments)),
            },
            ExpressionKind::Name { scope, name } if scope.is_some() || self.binding(*name).is_none() => {
                self.call_by_name(*scope, *name, arguments, callee.span)
            }
            _ => Operation::CallValue(self.expression(callee).into(), self.expressions(arguments)),
        }
    }

    fn call_by_name(
        &mut self,
        scope: Option<Name>,
        name: Name,
        arguments: &[Expression],
        span: Span,
    ) -> Operation {
        if api::is_ignored(&name) {
            return Operation::Constant(Value::Nothing);
        }
        if api::is_abort(&name) {
            return Operation::Abort(message(name, arguments));
        }
        if let Some(builtin) = Builtin::named(scope.as_deref(), &name) {
            return Operation::Builtin(builtin, self.expressions(arguments));
        }
        if let Some(class) = Class::named(&name) {
            return Operation::Construct(class, self.expressions(arguments));
        }
        let is_sibling = scope.is_none_or(|scope| &*scope == "CCState") && self.is_in_method();
        if is_sibling
            && self.overloads(None, name, arguments.len()).iter().all(|it| self.is_class(it.0.scope()))
        {
            let this = ExpressionKind::Name { scope: None, name: "this".into() };
            return self.member(&Expression { kind: this, span }, name, Some(arguments));
        }
        let mut overloads = self.overloads(scope, name, arguments.len());
        match overloads.pop() {
            Some((definition, function)) if overloads.is_empty() => {
                self.invoke(definition, function, arguments)
            }
            Some(_) => Operation::Unknown(format!("cannot tell which overload of `{name}` is called")),
            None => Operation::Unknown(format!("cannot find a C++ definition for the call of `{name}`")),
        }
    }

    fn invoke(
        &mut self,
        definition: Definition<'a>,
        function: Rc<Function>,
        arguments: &[Expression],
    ) -> Operation {
        match self.routine(definition, Some(function)) {
            Some(routine) => Operation::Call(routine, self.expressions(arguments)),
            None => unsupported("use of so many functions"),
        }
    }

    /// A field has no `arguments`.
    pub(super) fn member(
        &mut self,
        object: &Expression,
        name: Name,
        arguments: Option<&[Expression]>,
    ) -> Operation {
        let method = Method::named(&name);
        if let Some(arguments) = arguments.filter(|_| method.is_none())
            && let Some((definition, function)) = self.method_to_run(name, arguments.len())
        {
            return self.invoke(definition, function, arguments);
        }
        let object = self.expression(object);
        self.mention_method(method, &object);
        let question = match method {
            Some(_) => Question { query: format!("{name}()").as_str().into(), is_about_part: true },
            None => self.question(name, arguments),
        };
        let is_getter = arguments.is_none() || is_getter(&name);
        let arguments = self.expressions(arguments.unwrap_or_default());
        Operation::Member(Member { object, method, arguments, question, is_getter }.into())
    }

    /// The backend's own method, if it works on the state or works out a number. Others stay queries.
    fn method_to_run(&mut self, name: Name, count: usize) -> Option<(Definition<'a>, Rc<Function>)> {
        let is_question = is_getter(&name) && !name.starts_with("get");
        if is_question || WAYS_OUT.contains(&&*name) || self.scope.definition.is_none() {
            return None;
        }
        let (definition, function) = self.overloads(None, name, count).into_iter().exactly_one().ok()?;
        let is_action =
            takes_state(&function) || !is_getter(&name) && self.is_state_class(definition.scope());
        (is_action || is_computed(&function)).then_some((definition, function))
    }

    /// Names a query by its last call. An argument that is no constant makes it one about the part.
    fn question(&mut self, name: Name, arguments: Option<&[Expression]>) -> Question {
        let Some(arguments) = arguments else { return Question { query: name, is_about_part: false } };
        let spelled: Vec<_> = arguments.iter().map(spell).collect();
        let query = format!("{name}({})", spelled.iter().map(|it| &it.0).join(", ")).as_str().into();
        if !name.starts_with("get") {
            self.unit.mentions.queries.push(query);
        }
        Question { query, is_about_part: spelled.iter().any(|&(_, is_constant)| !is_constant) }
    }
}

fn is_getter(name: &str) -> bool {
    let first_word =
        name.char_indices().skip(1).find(|(_, c)| !c.is_lowercase()).map_or(name, |(end, _)| &name[..end]);
    GETTER_WORDS.iter().any(|word| word.eq_ignore_ascii_case(first_word))
}

/// An argument as a query shows it, and whether it is a constant.
fn spell(argument: &Expression) -> (String, bool) {
    match &argument.kind {
        ExpressionKind::Integer(value) => (value.to_string(), true),
        ExpressionKind::Text(text) => (format!("\"{text}\""), true),
        ExpressionKind::Name { scope: Some(scope), name } => (format!("{scope}::{name}"), true),
        ExpressionKind::Name { name, .. } => (name.to_string(), false),
        _ => ("...".into(), false),
    }
}

/// Whether a method works out a number or a type, as in `is64Bit() ? 64 : 32`. One that gives a
/// truth value or a member makes a better query under its own name.
fn is_computed(function: &Function) -> bool {
    let gives_member = |statement: &Statement| {
        matches!(&statement.kind, StatementKind::Return(Some(value))
            if matches!(value.kind, ExpressionKind::Name { scope: None, .. } | ExpressionKind::Member { .. } | ExpressionKind::Index { .. }))
    };
    let StatementKind::Block(statements) = &function.body.kind else { return false };
    Class::named(&function.result.name).is_some()
        && &*function.result.name != "bool"
        && !statements.first().is_some_and(gives_member)
}

fn message(function: Name, arguments: &[Expression]) -> String {
    let mut pieces = Vec::new();
    for argument in arguments {
        argument.walk(&mut |inner| {
            if let ExpressionKind::Text(text) = &inner.kind {
                pieces.push(text.as_str());
            }
        });
    }
    if pieces.is_empty() { function.to_string() } else { pieces.join("...").trim().to_owned() }
}
