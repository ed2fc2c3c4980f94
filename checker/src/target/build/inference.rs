//! Registers that a snippet uses without defining: their widths, and how they overlap.

use std::collections::BTreeMap;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::conventions::MAX_GUARDS;
use super::registers::Draft;
use super::sets::Sets;
use super::value_types::types_of;
use crate::records::{Record, Records, Value};
use crate::span::Name;
use crate::target::RegisterName;

/// Adds the registers that only strings name, then measures and nests all the inferred ones.
pub(super) fn complete(records: &Records, sets: &mut Sets, drafts: &mut Vec<Draft>) {
    for record in records.derived_from("CalleeSavedRegs") {
        sets.expand(record);
        if let Some(others) = record.field("OtherPreserved").filter(|others| !others.is_unset()) {
            sets.evaluate(others);
        }
    }
    let mut widths: FxHashMap<Name, Option<u32>> = FxHashMap::default();
    let tuples: rustc_hash::FxHashSet<Name> =
        sets.tuples.values().flatten().map(|tuple| tuple.name).collect();
    for (register, bits) in uses(records) {
        let Some(name) = register.as_str().map(Name::from).or_else(|| Some(records.of(register)?.name))
        else {
            continue;
        };
        if records.named(&name).is_none() && !tuples.contains(&name) && register.as_str().is_some() {
            sets.inferred.entry(name).or_insert(register.span);
        }
        let widest = widths.entry(name).or_default();
        *widest = bits.max(*widest);
    }
    drafts.extend(sets.inferred.iter().map(|(&name, &span)| Draft::new(name, span, true)));
    for draft in drafts.iter_mut().filter(|draft| draft.register.is_inferred) {
        draft.register.bits = widths.get(&draft.register.name).copied().flatten();
    }
    nest_families(drafts);
}

/// Each register that a rule hands out, and the widest type that the rule asks for.
fn uses(records: &Records) -> impl Iterator<Item = (&Value, Option<u32>)> {
    let entries = records.derived_from("CallingConv").flat_map(|convention| convention.list("Actions"));
    entries.flat_map(|entry| {
        let inner = |guard: &&Record| records.of(guard.field("SubAction")?);
        let chain = std::iter::successors(records.of(entry), inner).take(MAX_GUARDS + 1).collect_vec();
        let types =
            chain.iter().rfind(|guard| guard.is_a("CCIfType")).map_or(&[][..], |guard| guard.list("VTs"));
        let bits =
            types.iter().flat_map(|ty| types_of(records, ty)).filter_map(|ty| ty.bits().try_into().ok());
        let bits = bits.filter(|&bits: &u32| bits > 0).max();
        chain
            .last()
            .map_or(&[][..], |action| action.list("RegList"))
            .iter()
            .map(move |register| (register, bits))
    })
}

/// The drafts of one width of a family, by their numbers.
type View = BTreeMap<u32, usize>;

/// A register holds the narrower ones of its family whose numbers it covers.
fn nest_families(drafts: &mut [Draft]) {
    let mut families: BTreeMap<&str, BTreeMap<u8, View>> = BTreeMap::new();
    for (index, draft) in drafts.iter().enumerate().filter(|(_, draft)| draft.register.is_inferred) {
        if let Some(name) = RegisterName::parse(draft.register.name.as_ref()) {
            families.entry(name.stem).or_default().entry(name.rank).or_default().insert(name.number, index);
        }
    }
    for family in families.into_values() {
        let views = family.into_values().collect_vec();
        for (rank, stride) in strides(&views, drafts).into_iter().enumerate() {
            for (&number, &index) in &views[rank] {
                let covered =
                    views[..rank].iter().flat_map(|view| view.range(number..number.saturating_add(stride)));
                drafts[index].parts = covered.map(|(_, &part)| drafts[part].register.name).collect();
            }
        }
    }
}

/// How many numbers a register of each width covers: those up to the next of that width.
fn strides(views: &[View], drafts: &[Draft]) -> Vec<u32> {
    let mut narrower: (u32, Option<u32>) = (1, None);
    let stride = |view: &View| {
        let bits = view.values().filter_map(|&index| drafts[index].register.bits).max();
        let gap = view.keys().tuple_windows().map(|(number, next)| next - number).min();
        // One that is alone in its width grows with its bits, if the numbers count storage at all.
        let stride = gap.unwrap_or_else(|| match (narrower, bits) {
            ((stride @ 2.., Some(less)), Some(more)) => stride.saturating_mul((more / less).max(1)),
            ((stride, _), _) => stride,
        });
        narrower = (stride, bits);
        stride
    };
    views.iter().map(stride).collect()
}
