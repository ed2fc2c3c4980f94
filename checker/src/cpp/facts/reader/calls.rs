//! The value of a call: a query, a part of LLVM's API, or what one of the backend's helpers returns.

use std::ops::Range;
use std::rc::Rc;

use itertools::Itertools;

use super::expression::{query, source};
use super::function::Parameter;
use super::logic::constant;
use super::{Binding, Cases, Frame, Function, Reader, Value};
use crate::call::Condition;
use crate::cpp::source::{Form, Kind, Scanner};
use crate::cpp::syntax::{Expression, ExpressionKind};
use crate::span::Span;
use crate::types::{Flags, ValueType};

/// Longer functions are no helpers that pick a value.
const MAX_HELPER_BYTES: usize = 16_384;

impl<'a> Reader<'a> {
    pub(super) fn call(
        &self,
        frame: &Rc<Frame<'a>>,
        callee: &Expression,
        arguments: &[Expression],
        span: Span,
    ) -> Option<Cases> {
        let name = callee.last_name()?;
        let receiver = match &callee.kind {
            ExpressionKind::Member { object, .. } => source(frame, object.span),
            ExpressionKind::Name { scope: Some(scope), .. } => scope.as_ref(),
            _ => "",
        };
        let value = match (&*name, arguments) {
            ("getCallingConv", []) => Some(Value::CurrentId),
            ("isVarArg", []) if receiver.ends_with("Flags") => {
                Some(Value::Truth(Condition::Flag(Flags::UNNAMED)))
            }
            ("isVarArg", []) => Some(Value::Truth(Condition::Variadic)),
            ("isMustTailCall", []) => Some(Value::Number(0)),
            ("isByVal", []) => Some(Value::Truth(Condition::Flag(Flags::BY_VAL))),
            ("Align" | "MVT" | "EVT" | "ArrayRef" | "StringRef" | "string", [only]) => {
                return Some(self.evaluate(frame, only));
            }
            _ => None,
        };
        let listed = || arguments.iter().map(|it| source(frame, it.span)).join(", ");
        let opaque = || {
            Cases::of(
                Value::Unknown(query(&format!("{}({})", self.subtarget.name_for(&name), listed()))),
                span,
            )
        };
        let known = value.map(|value| Cases::of(value, span)).or_else(|| self.type_method(frame, callee));
        Some(known.or_else(|| self.inline(frame, receiver, &name, arguments)).unwrap_or_else(opaque))
    }

    fn type_method(&self, frame: &Rc<Frame<'a>>, callee: &Expression) -> Option<Cases> {
        let ExpressionKind::Member { object, name } = &callee.kind else { return None };
        let method: fn(ValueType) -> Value = match &**name {
            "getVectorElementType" | "getScalarType" => |ty| Value::Type(ty.element_type()),
            "getVectorNumElements" | "getVectorMinNumElements" => |ty| Value::Number(ty.lanes().into()),
            "getSizeInBits" | "getFixedSizeInBits" => |ty| Value::Number(ty.bits() as i64),
            "getScalarSizeInBits" => |ty| Value::Number(ty.element.bits().into()),
            "isVector" => |ty| Value::Truth(constant(ty.is_vector())),
            "isScalableVector" => |ty| Value::Truth(constant(ty.is_scalable())),
            "isFixedLengthVector" => |ty| Value::Truth(constant(ty.is_vector() && !ty.is_scalable())),
            "isPow2VectorType" => |ty| Value::Truth(constant(ty.lanes().is_power_of_two())),
            "isInteger" => |ty| Value::Truth(constant(ty.is_integer())),
            "isFloatingPoint" => |ty| Value::Truth(constant(ty.is_float())),
            _ => return None,
        };
        self.evaluate(frame, object).map(|value| match value {
            Value::Type(ty) if !ty.is_opaque() => Some(method(*ty)),
            _ => None,
        })
    }

    /// A predicate stays a query, as it would in a `CCIf`, unless it is about the calling convention.
    fn inline(
        &self,
        frame: &Rc<Frame<'a>>,
        receiver: &str,
        name: &str,
        arguments: &[Expression],
    ) -> Option<Cases> {
        let is_id = |argument: &Expression| {
            self.evaluate(frame, argument)
                .iter()
                .any(|it| matches!(it.value, Value::CurrentId | Value::Id(_)))
        };
        let stays_query = || !arguments.iter().any(is_id);
        if ["is", "has", "use"].iter().any(|prefix| name.starts_with(prefix)) && stays_query() {
            return None;
        }
        let function =
            self.callees(&frame.function, receiver, name, arguments.len()).into_iter().exactly_one().ok()?;
        if function.body.range.len() > MAX_HELPER_BYTES || (function.returns_bool() && stays_query()) {
            return None;
        }
        let arguments = arguments.iter().map(|argument| argument.span.range()).collect_vec();
        let result =
            self.returned(&Self::bind(&self.frame(&function), &function.parameters(), frame, &arguments));
        match result.single().map(|case| &case.value) {
            Some(Value::Symbol(member)) if name.strip_prefix("get") == Some(member) => self.member(member),
            Some(Value::Unknown(_)) | None
                if result.iter().all(|it| matches!(it.value, Value::Unknown(_))) =>
            {
                None
            }
            _ => Some(result),
        }
    }

    pub(super) fn bind(
        base: &Rc<Frame<'a>>,
        parameters: &[Parameter<'a>],
        caller: &Rc<Frame<'a>>,
        arguments: &[Range<usize>],
    ) -> Rc<Frame<'a>> {
        base.with(parameters.iter().enumerate().filter_map(|(index, parameter)| {
            let binding = match arguments.get(index) {
                Some(argument) => Binding::Argument(caller.clone(), argument.clone()),
                None => Binding::Argument(base.clone(), parameter.default.clone()?),
            };
            Some((parameter.name.start, binding))
        }))
    }

    pub fn returned(&self, frame: &Rc<Frame<'a>>) -> Cases {
        let body = &frame.function.body;
        let cases = body.returns().into_iter().flat_map(|statement| {
            let Form::Return(value) = &statement.form else { return Cases::default() };
            let in_loop = body.path_to(value.start).iter().any(|it| it.is_loop());
            let unknown =
                || Cases::of(Value::Unknown(frame.function.name().into()), frame.function.span(value));
            let reached = self.reach(frame, body, statement.range.start);
            Cases::choose(
                reached,
                || if in_loop { unknown() } else { self.value(frame, value) },
                Cases::default,
            )
        });
        cases.collect()
    }

    /// The functions that a call may mean. Types are not known, so names and counts decide.
    pub(super) fn callees(
        &self,
        caller: &Function<'a>,
        receiver: &str,
        name: &str,
        count: usize,
    ) -> Vec<Rc<Function<'a>>> {
        let mut found = self.functions(name);
        self.spend(found.iter().map(|it| 1 + it.definition.parameters().range().len() / 64).sum());
        found.retain(|function| function.parameters().len() >= count);
        let class = caller.definition.scope();
        let is_own = matches!(receiver, "" | "this");
        let preferences: [&dyn Fn(&Function<'a>) -> bool; 5] = [
            &|it| it.definition.scope() == receiver && !is_own,
            &|it| it.definition.scope() == class && is_own,
            &|it| is_own && self.bases(class).contains(&it.definition.scope()),
            &|it| it.parameters().len() == count,
            &|it| is_own && it.definition.file().id == caller.definition.file().id,
        ];
        for is_preferred in preferences {
            if found.len() > 1 && found.iter().any(|function| is_preferred(function)) {
                found.retain(|function| is_preferred(function));
            }
        }
        found
    }

    /// The words in the list of a class's direct bases.
    pub fn bases(&self, class: &str) -> Vec<&'a str> {
        let definitions = self.definitions(class);
        let classes = definitions.iter().filter(|it| it.kind() == Kind::Class);
        classes
            .flat_map(|it| Scanner::new(&it.file().text, it.parameters().range()))
            .map(|word| word.text)
            .collect()
    }
}
