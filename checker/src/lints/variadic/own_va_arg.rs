//! A `va_arg` that the backend lowers by hand, against what the caller writes.

use super::calls::VariadicCall;
use crate::finding::Finding;
use crate::layout::Place;
use crate::lints::Lint;
use crate::types::ValueType;

pub(super) fn misread(lint: &Lint, call: &VariadicCall<'_>) -> Option<Finding> {
    let types = call.unnamed_types().into_iter().filter(|ty| call.legalizer.legal.contains(ty));
    types.into_iter().find_map(|ty| misread_type(lint, call, ty))
}

fn misread_type(lint: &Lint, call: &VariadicCall<'_>, ty: ValueType) -> Option<Finding> {
    let read = call.backend.sides(call.analysis, &call.call_set)?.va_arg(ty)?;
    let named = call.words(call.word_registers().len().max(1));
    let layout = call.lay_out(&named, &[ty.into(), ty.into()])?;
    let [first, second] = [0, 1].map(|index| layout.arguments[named.len() + index].parts.first());
    let (first, second) = (first?, second?);
    let (Place::Stack { offset: start, .. }, Place::Stack { offset: next, .. }) =
        (&first.place, &second.place)
    else {
        return None;
    };
    let message = match (first.is_indirect(), read.is_indirect) {
        (true, false) => {
            format!("an unnamed {ty} is passed by pointer, but `va_arg` reads the slot as the value")
        }
        (false, true) => {
            format!("an unnamed {ty} is passed by value, but `va_arg` reads the slot as a pointer")
        }
        _ if i64::try_from(next.checked_sub(*start)?) == Ok(read.step.value) => return None,
        _ => format!(
            "the caller puts unnamed values of {ty} {} bytes apart, but `va_arg` advances by {}",
            next - start,
            read.step.value
        ),
    };
    let step = first.trace.last()?;
    let finding =
        lint.at(step.rule, message).within(step.convention).label(read.step.span, "`va_arg` advances here");
    Some(
        finding
            .help("make the lowering of `ISD::VAARG` step and load as this rule writes")
            .shown_by(layout.clone()),
    )
}
