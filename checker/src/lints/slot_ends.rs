//! On a big-endian machine, the end of its slot at which a narrow value is found.

use itertools::Itertools;

use super::Lint;
use crate::analysis::Analysis;
use crate::backend::Backend;
use crate::call::Condition;
use crate::exploration::CallSet;
use crate::finding::Finding;
use crate::layout::{Layout, Place};
use crate::machine::Site;
use crate::types::{Flags, Signature, ValueType};

/// Lengths of a run, up to one that uses up the registers for its type.
const RUNS: [usize; 2] = [9, 20];

pub(super) fn check(lint: &Lint, backend: &Backend, analysis: &Analysis) -> Vec<Finding> {
    if analysis.entry.uses.is_empty() || !backend.facts.data_layouts.iter().any(|it| it.is_big_endian()) {
        return Vec::new();
    }
    let calls = analysis.on_each_machine(&CallSet::default());
    let calls = calls.filter(|it| analysis.request(it).legalizer().data_layout.is_big_endian()).collect_vec();
    let call = |condition: Condition| {
        let plain = condition.and(!Condition::Variadic);
        calls.iter().find_map(|it| analysis.narrow(it, &plain, Flags::empty())).filter(CallSet::is_general)
    };
    let scalars = analysis
        .lowering
        .legal
        .iter()
        .filter(|(ty, _)| !ty.is_vector() && !ty.is_opaque() && (8..64).contains(&ty.bits()));
    let of_type = |(ty, legality): (ValueType, &crate::assignment::Legality)| {
        let without = call(!legality.condition.clone());
        misplaced(lint, backend, analysis, ty, (&call(legality.condition.clone())?, without.as_ref()))
    };
    scalars.filter_map(of_type).collect()
}

/// A run of the type up to the first on the stack, with the offsets at which that slot starts and ends.
fn first_on_stack(analysis: &Analysis, ty: ValueType, call_set: &CallSet) -> Option<(Layout, [i64; 2])> {
    let run =
        |count| analysis.lay_out(&Signature { arguments: vec![ty.into(); count], named: None }, call_set);
    let first = |count| run(count)?.arguments.iter().position(|it| it.stack_offset().is_some());
    let layout = run(1 + RUNS.into_iter().find_map(first)?)?;
    let [part] = &layout.arguments.last()?.parts[..] else { return None };
    let Place::Stack { offset, size } = part.place else { return None };
    (!part.is_indirect()).then(|| (layout.clone(), [offset, offset + size].map(|it| it as i64)))
}

/// `without` is a call on a machine where the type is not legal.
fn misplaced(
    lint: &Lint,
    backend: &Backend,
    analysis: &Analysis,
    ty: ValueType,
    (call_set, without): (&CallSet, Option<&CallSet>),
) -> Option<Finding> {
    let sides = backend.sides(analysis, call_set).filter(|it| ty.bits() < it.word().bits())?;
    let (layout, [start, end]) = first_on_stack(analysis, ty, call_set)?;
    // The low byte is the last, however wide the access.
    let low_byte = |site| {
        sides.bytes_moved(site, &layout.signature).filter(|it| (start + 1..=end).contains(&it.value.end))
    };
    let read = low_byte(Site::FormalArguments)?;
    let size = ty.store_size() as i64;
    let (written, by) = match low_byte(Site::CallOperands).filter(|it| it.value.end != read.value.end) {
        Some(written) => (written.value.end, "the caller"),
        None => {
            let (other, [other_start, other_end]) = first_on_stack(analysis, ty, without?)?;
            let is_comparable = other.arguments.len() == layout.arguments.len() && other_start == start;
            let is_filled = other.parts().last()?.location_type.store_size() as i64 == other_end - start;
            (is_comparable && is_filled && ty.is_float() == (ty.bits() == 16) && other_end != read.value.end)
                .then_some((other_end, "a caller that lacks the type"))?
        }
    };
    let step = layout.parts().last()?.trace.last()?;
    let message = format!(
        "the callee reads {ty} at stack+{}, but {by} puts it at stack+{}",
        read.value.end - size,
        written - size
    );
    let finding = lint.at(step.rule, message).within(step.convention).label(read.span, "the callee's load");
    let help = "on a big-endian machine the value lies at the far end of a wider slot; promote it to the slot's width in the rules";
    Some(finding.help(help).shown_by(layout.clone()))
}
