//! Operators on integers.

use std::cmp::Ordering;

use crate::records::fault::{Evaluated, Fault};
use crate::records::{Data, Value};

pub(crate) fn fold(operands: &[Value], combine: fn(i64, i64) -> i64) -> Evaluated<Data> {
    let first = operands[0].expect_int()?;
    operands[1..].iter().try_fold(first, |sum, next| Ok(combine(sum, next.expect_int()?))).map(Data::Int)
}

pub(crate) fn divide(dividend: &Value, divisor: &Value) -> Evaluated<Data> {
    let quotient = dividend.expect_int()?.checked_div(divisor.expect_int()?);
    quotient.map(Data::Int).ok_or_else(|| Fault::new(divisor.span, "this division is by zero, or overflows"))
}

pub(crate) fn logarithm(operand: &Value) -> Evaluated<Data> {
    let logarithm = operand.expect_int()?.checked_ilog2().map(|logarithm| Data::Int(logarithm.into()));
    logarithm.ok_or_else(|| Fault::new(operand.span, "`!logtwo` needs a number above zero"))
}

/// Strings have an order too.
pub(crate) fn order(left: &Value, right: &Value) -> Evaluated<Ordering> {
    match left.as_str() {
        Some(text) => Ok(text.cmp(right.expect_string()?)),
        None => Ok(left.expect_int()?.cmp(&right.expect_int()?)),
    }
}
