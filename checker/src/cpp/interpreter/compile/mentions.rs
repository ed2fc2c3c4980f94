//! Notes the flags and queries that code tests, so that exploration can try them.

use super::{Binding, Compiler};
use crate::call::Query;
use crate::cpp::interpreter::api::{FlagsMethod, LayoutMethod, Method, StateMethod};
use crate::cpp::interpreter::code::{Code, Operation, Step};
use crate::cpp::interpreter::condition::BIG_ENDIAN;
use crate::cpp::interpreter::value::{Value, comparison_query};
use crate::cpp::syntax::BinaryOperator;
use crate::types::{Flags, LocInfo};

const EXTENDING: Flags = Flags::SEXT.union(Flags::ZEXT);

impl Compiler<'_> {
    pub(super) fn mention_method(&mut self, method: Option<Method>, object: &Code) {
        match method {
            Some(Method::Flags(FlagsMethod::Test(flag))) => self.unit.mentions.flags |= flag,
            Some(Method::State(StateMethod::IsVariadic)) if !self.is_state(object) => {
                self.unit.mentions.flags |= Flags::UNNAMED
            }
            Some(Method::Layout(LayoutMethod::IsBigEndian(_))) => {
                self.unit.mentions.queries.push(BIG_ENDIAN.into())
            }
            _ => {}
        }
    }

    pub(super) fn mention_comparison(&mut self, subject: &Code, operator: BinaryOperator, constant: &Code) {
        if is_extension(subject) || is_extension(constant) {
            self.unit.mentions.flags |= EXTENDING;
        }
        let asked = self
            .query_of(subject)
            .and_then(|query| comparison_query(query, operator, constant.comparable()?));
        self.unit.mentions.queries.extend(asked.map(|(query, _)| query));
    }

    pub(super) fn query_of(&self, code: &Code) -> Option<Query> {
        match &code.operation {
            Operation::Member(member) if member.method.is_none() => Some(member.question.query),
            Operation::Local(slot) => self.scope.queries.get(slot).copied(),
            _ => None,
        }
    }

    /// The state and the flags both have an `isVarArg`. A wrong guess only makes exploration try more.
    fn is_state(&self, code: &Code) -> bool {
        let Operation::Local(slot) = code.operation else { return false };
        let is_slot = |binding| matches!(binding, Binding::Slot(it) if it == slot);
        self.scope.names.iter().any(|&(name, binding)| name.ends_with("State") && is_slot(binding))
    }
}

/// `if (ArgFlags.isSExt()) LocInfo = CCValAssign::SExt; else …` moves no value, so its flags need no trying.
pub(super) fn only_chooses_extension(step: &Step) -> bool {
    match step {
        Step::If(Code { operation: Operation::Member(test), .. }, then, otherwise) => {
            matches!(test.method, Some(Method::Flags(FlagsMethod::Test(flag))) if EXTENDING.contains(flag))
                && is_local(&test.object)
                && then.iter().chain(otherwise).all(only_chooses_extension)
        }
        Step::Evaluate(Code { operation: Operation::Assign { place, value, .. }, .. }) => {
            is_local(place) && is_extension(value)
        }
        _ => false,
    }
}

fn is_local(code: &Code) -> bool {
    matches!(code.operation, Operation::Local(_))
}

fn is_extension(code: &Code) -> bool {
    use LocInfo::*;
    matches!(code.constant(), Some(Value::Info(SExt | ZExt | AExt | SExtUpper | ZExtUpper | AExtUpper)))
}
