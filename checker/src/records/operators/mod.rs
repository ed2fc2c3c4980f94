//! The bang operators of LLVM 10 to 23: their names and operands, and those that need nothing but values.

pub(super) mod dags;
pub(super) mod lists;
pub(super) mod numbers;
pub(super) mod posix;
pub(super) mod strings;

use super::fault::Evaluated;
use super::{Data, Value};
use crate::span::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[rustfmt::skip]
pub(super) enum Operator {
    Add, Sub, Mul, Div, And, Or, Xor, Not, Shl, Sra, Srl, LogTwo,
    Eq, Ne, Lt, Le, Gt, Ge, If, Cond, Switch,
    StrConcat, Interleave, Subst, Substr, Find, ToLower, ToUpper, Match, Repr,
    ListConcat, ListSplat, ListRemove, ListFlatten, Range, Head, Tail, Size, Empty,
    Con, Dag, GetDagOp, SetDagOp, GetDagOpName, SetDagOpName, GetDagArg, SetDagArg, GetDagName, SetDagName,
    Cast, IsA, Exists, Instances, Initialized,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Form {
    Plain(Operator),
    // These bind variables.
    Map,
    Filter,
    Sort,
    Fold,
}

#[derive(Clone, Copy)]
pub(super) enum TypeArgument {
    None,
    Optional,
    Required,
}

#[derive(Clone, Copy)]
pub(super) struct Signature {
    name: &'static str,
    pub form: Form,
    fewest: usize,
    most: usize,
    pub type_argument: TypeArgument,
}

const MANY: usize = usize::MAX;

const fn binder(name: &'static str, form: Form, count: usize) -> Signature {
    Signature { name, form, fewest: count, most: count, type_argument: TypeArgument::None }
}

const fn plain(name: &'static str, operator: Operator, fewest: usize, most: usize) -> Signature {
    Signature { most, ..binder(name, Form::Plain(operator), fewest) }
}

const fn typed(signature: Signature, type_argument: TypeArgument) -> Signature {
    Signature { type_argument, ..signature }
}

const SIGNATURES: &[Signature] = &[
    plain("add", Operator::Add, 2, MANY),
    plain("and", Operator::And, 2, MANY),
    typed(plain("cast", Operator::Cast, 1, 1), TypeArgument::Required),
    plain("con", Operator::Con, 2, MANY),
    plain("cond", Operator::Cond, 2, MANY),
    plain("dag", Operator::Dag, 3, 3),
    plain("div", Operator::Div, 2, 2),
    plain("empty", Operator::Empty, 1, 1),
    plain("eq", Operator::Eq, 2, 2),
    typed(plain("exists", Operator::Exists, 1, 1), TypeArgument::Required),
    binder("filter", Form::Filter, 3),
    plain("find", Operator::Find, 2, 3),
    binder("foldl", Form::Fold, 5),
    binder("foreach", Form::Map, 3),
    plain("ge", Operator::Ge, 2, 2),
    typed(plain("getdagarg", Operator::GetDagArg, 2, 2), TypeArgument::Required),
    plain("getdagname", Operator::GetDagName, 2, 2),
    typed(plain("getdagop", Operator::GetDagOp, 1, 1), TypeArgument::Optional),
    plain("getdagopname", Operator::GetDagOpName, 1, 1),
    typed(plain("getop", Operator::GetDagOp, 1, 1), TypeArgument::Optional),
    plain("gt", Operator::Gt, 2, 2),
    plain("head", Operator::Head, 1, 1),
    plain("if", Operator::If, 3, 3),
    plain("initialized", Operator::Initialized, 1, 1),
    typed(plain("instances", Operator::Instances, 0, 1), TypeArgument::Required),
    plain("interleave", Operator::Interleave, 2, 2),
    typed(plain("isa", Operator::IsA, 1, 1), TypeArgument::Required),
    plain("le", Operator::Le, 2, 2),
    plain("listconcat", Operator::ListConcat, 2, MANY),
    plain("listflatten", Operator::ListFlatten, 1, 1),
    plain("listremove", Operator::ListRemove, 2, 2),
    plain("listsplat", Operator::ListSplat, 2, 2),
    plain("logtwo", Operator::LogTwo, 1, 1),
    plain("lt", Operator::Lt, 2, 2),
    plain("match", Operator::Match, 2, 2),
    plain("mul", Operator::Mul, 2, MANY),
    plain("ne", Operator::Ne, 2, 2),
    plain("not", Operator::Not, 1, 1),
    plain("or", Operator::Or, 2, MANY),
    plain("range", Operator::Range, 1, 3),
    plain("repr", Operator::Repr, 1, 1),
    plain("setdagarg", Operator::SetDagArg, 3, 3),
    plain("setdagname", Operator::SetDagName, 3, 3),
    plain("setdagop", Operator::SetDagOp, 2, 2),
    plain("setdagopname", Operator::SetDagOpName, 2, 2),
    plain("setop", Operator::SetDagOp, 2, 2),
    plain("shl", Operator::Shl, 2, 2),
    plain("size", Operator::Size, 1, 1),
    binder("sort", Form::Sort, 3),
    plain("sra", Operator::Sra, 2, 2),
    plain("srl", Operator::Srl, 2, 2),
    plain("strconcat", Operator::StrConcat, 2, MANY),
    plain("sub", Operator::Sub, 2, 2),
    plain("subst", Operator::Subst, 3, 3),
    plain("substr", Operator::Substr, 2, 3),
    plain("switch", Operator::Switch, 2, MANY),
    plain("tail", Operator::Tail, 1, 1),
    plain("tolower", Operator::ToLower, 1, 1),
    plain("toupper", Operator::ToUpper, 1, 1),
    plain("xor", Operator::Xor, 2, MANY),
];

pub(super) fn signature(name: &str) -> Option<Signature> {
    SIGNATURES.iter().find(|signature| signature.name == name).copied()
}

pub(super) fn names() -> impl Iterator<Item = &'static str> {
    SIGNATURES.iter().map(|signature| signature.name)
}

impl Signature {
    /// How many operands it takes, if that is not `count`.
    pub(super) fn check_count(self, count: usize) -> Option<String> {
        (!(self.fewest..=self.most).contains(&count)).then(|| match (self.fewest, self.most) {
            (1, 1) => "one operand".to_owned(),
            (fewest, MANY) => format!("at least {fewest} operands"),
            (fewest, most) if fewest == most => format!("{most} operands"),
            (fewest, most) => format!("{fewest} to {most} operands"),
        })
    }
}

/// The result of an operator that needs no records and makes a new value. `operands` fit its signature.
pub(super) fn compute(operator: Operator, operands: &[Value], span: Span) -> Evaluated<Data> {
    use Operator as Op;
    let (first, second, third) = (&operands[0], operands.get(1), operands.get(2));
    let flag = |holds: bool| Data::Int(holds.into());
    match operator {
        Op::Add => numbers::fold(operands, i64::wrapping_add),
        Op::Sub => numbers::fold(operands, i64::wrapping_sub),
        Op::Mul => numbers::fold(operands, i64::wrapping_mul),
        Op::Xor => numbers::fold(operands, |left, right| left ^ right),
        Op::Shl => numbers::fold(operands, |int, count| int.wrapping_shl(count as u32)),
        Op::Sra => numbers::fold(operands, |int, count| int.wrapping_shr(count as u32)),
        Op::Srl => numbers::fold(operands, |int, count| (int as u64).wrapping_shr(count as u32) as i64),
        Op::Div => numbers::divide(first, &operands[1]),
        Op::LogTwo => numbers::logarithm(first),
        Op::Not => Ok(flag(first.expect_int()? == 0)),
        Op::Lt => Ok(flag(numbers::order(first, &operands[1])?.is_lt())),
        Op::Le => Ok(flag(numbers::order(first, &operands[1])?.is_le())),
        Op::Gt => Ok(flag(numbers::order(first, &operands[1])?.is_gt())),
        Op::Ge => Ok(flag(numbers::order(first, &operands[1])?.is_ge())),
        Op::StrConcat => strings::join(operands.iter().map(Value::expect_string), "", span),
        Op::Interleave => strings::interleave(first, &operands[1], span),
        Op::Substr => strings::substring(first, &operands[1], third),
        Op::Find => strings::find(first, &operands[1], third),
        Op::ToLower => Ok(Data::String(first.expect_string()?.to_ascii_lowercase().into())),
        Op::ToUpper => Ok(Data::String(first.expect_string()?.to_ascii_uppercase().into())),
        Op::Match => Ok(flag(posix::compile(&operands[1])?.is_match(first.expect_string()?.as_bytes()))),
        Op::ListConcat => lists::concatenate(operands, span),
        Op::ListSplat => lists::splat(first, &operands[1], span),
        Op::ListFlatten => lists::flatten(first, span),
        Op::Range => lists::range(operands, span),
        Op::Tail => Ok(Data::List(lists::split_first(first)?.1.into())),
        Op::Size => Ok(Data::Int(lists::size(first)? as i64)),
        Op::Empty => Ok(flag(lists::size(first)? == 0)),
        Op::Con => dags::concatenate(operands, span),
        Op::Dag => dags::build(first, &operands[1], &operands[2], span),
        Op::GetDagOpName | Op::GetDagName => Ok(dags::name_of(dags::node(first, second)?)),
        Op::SetDagOp => dags::set_operator(first, &operands[1]),
        Op::SetDagOpName => dags::set_name(first, None, &operands[1]),
        Op::SetDagArg => dags::set_argument(first, &operands[1], &operands[2]),
        Op::SetDagName => dags::set_name(first, second, &operands[2]),
        Op::Initialized if first.is_error() => Err(first.is_not("a value")),
        Op::Initialized => Ok(flag(!first.is_unset())),
        _ => unreachable!("the evaluator applies {operator:?}"),
    }
}
