//! One number for all that decides a backend's calls, so that an accepted ABI can be known again.

use itertools::Itertools;

use super::code::{fields_in, hooks};
use super::logic::{hash_of, hash_of_outline};
use super::machines::OnMachine;
use super::versions::Versions;
use super::{entries, processors};
use crate::backend::Backend;
use crate::cpp::{Outline, Word};

/// It changes with anything that `compare_backends` would not pass over, and not with comments,
/// spacing or code that no call comes to. It is the same in every process.
pub fn digest(backend: &Backend) -> String {
    let (versions, target) = (Versions::new(backend, backend), &backend.target);
    let residues =
        entries::of(backend).into_iter().filter_map(|name| versions.whole(1, name).ok()).collect_vec();
    let outline = Outline::of_functions(&backend.cpp, hooks(backend).chain(versions.getters([&residues; 2])));
    let code = || versions.logic[1].code.values().map(|it| &it.0).chain([&outline]);
    let generated = code().flat_map(Outline::words).filter_map(|it| {
        if let Word::Name(name) | Word::Address(name) = it.value { Some(name) } else { None }
    });
    let mut lines =
        vec![hash_of_outline(&outline, target, |name| name).to_string(), generated.format(" ").to_string()];
    for residue in &residues {
        lines.extend(residue.code.iter().map(|code| versions.logic[1].code[code].1.to_string()));
        lines.extend(residue.rules.iter().map(|&rule| {
            let names =
                [Some(rule.convention), target[rule].delegate()].map(|id| id.map(|id| target[id].name));
            format!(
                "{names:?} {} {:?}",
                versions.logic[1].of_rule(rule),
                backend.program.compiled(rule).condition
            )
        }));
    }
    lines.extend(
        target
            .registers
            .iter()
            .map(|it| format!("{} {} {} {:?}", it.name, it.assembly_name, it.encoding, it.units)),
    );
    lines.extend(target.save_lists.iter().map(|list| format!("{} {:?}", list.name, list.preserved)));
    let fields = fields_in(code());
    for machine in versions.shared_machines(None) {
        lines.push(format!("{machine} {:?}", OnMachine::new(&versions, machine.clone()).traits(1, &fields)));
    }
    lines.extend(processors::outlines(backend, &fields));
    format!("{:016x}", hash_of(&lines.join("\n")))
}
