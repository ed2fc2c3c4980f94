//! The machines that are not listed, since their calls were like another's, and that a change may have set apart.

use itertools::Itertools;
use rayon::prelude::*;

use super::versions::Versions;
use crate::backend::Backend;
use crate::call::Machine;
use crate::span::Name;
use crate::target::Subtargets;

/// A change that sets more apart shows on these already.
const MAX_ADDED: usize = 4;

/// Each CPU on each architecture, and with `with_features` each feature too.
fn unlisted(backend: &Backend, with_features: bool) -> Vec<Machine> {
    let Subtargets { processors, features, .. } = &*backend.target.subtarget;
    let cpus = processors.iter().map(|it| Machine { cpu: it.name.clone(), ..Machine::default() });
    let features = features.iter().filter(|_| with_features);
    let features = features.map(|it| Machine { features: format!("+{}", it.key), ..Machine::default() });
    let listed = backend.machines.list.iter().filter(|_| !backend.machines.are_chosen);
    let bare = listed.filter_map(|it| it.machine.as_ref()).filter(|it| !it.triple.contains('-'));
    let triples = bare.map(|it| &it.triple).unique().collect_vec();
    let all = cpus.chain(features).cartesian_product(triples);
    all.map(|(machine, triple)| Machine { triple: triple.clone(), ..machine }).collect()
}

/// All that its constructors decide and that calls can read. `None` if there is no such machine.
fn outline(backend: &Backend, machine: &Machine, fields: &[Name]) -> Option<String> {
    let instance = backend.factory.make(machine).ok()?;
    let answers = backend.queries().iter().filter_map(|&query| Some((query, instance.fixed_answer(query)?)));
    let types = instance.legal_types().iter().map(ToString::to_string).sorted().join(" ");
    let values = instance
        .values_of(fields)
        .into_iter()
        .chain(answers.map(|(query, holds)| (query.to_string(), holds.to_string())));
    let values = values.filter(|(_, value)| value != "0" && value != "false").sorted().collect_vec();
    Some(format!("{types} {:?} {values:?}", instance.data_layout()))
}

pub(super) fn set_apart(versions: &Versions<'_>, fields: &[Name]) -> Vec<Machine> {
    let [old, new] = versions.backends;
    let has_same_records = old.target.subtarget == new.target.subtarget;
    if has_same_records && old.cpp.all_files().map(|it| &it.text).eq(new.cpp.all_files().map(|it| &it.text)) {
        return Vec::new();
    }
    let has_changed = |machine: &Machine| {
        outline(old, machine, fields).zip(outline(new, machine, fields)).is_some_and(|(old, new)| old != new)
    };
    let changed: Vec<_> = unlisted(old, !has_same_records).into_par_iter().filter(has_changed).collect();
    changed.into_iter().take(MAX_ADDED).collect()
}

/// For the digest of an ABI.
pub(super) fn outlines(backend: &Backend, fields: &[Name]) -> Vec<String> {
    let of_machine = |machine| Some(format!("{machine} {}", outline(backend, &machine, fields)?));
    unlisted(backend, false).into_par_iter().filter_map(of_machine).collect()
}
