//! Which registers share storage: transitive sub-registers, and units.

use rustc_hash::FxHashMap;

use super::invalid;
use super::registers::Draft;
use crate::finding::Finding;
use crate::span::Name;
use crate::target::RegisterId;

/// In sub-registers of all registers together, which a long chain makes quadratic.
const MAX_SUB_REGISTERS: usize = 8_000_000;

/// Fills in `sub_registers` and `units`. Returns every register, each after those inside it.
pub(super) fn connect(
    drafts: &mut [Draft],
    ids: &FxHashMap<Name, RegisterId>,
    findings: &mut Vec<Finding>,
) -> Vec<RegisterId> {
    let indices = |names: &[Name]| names.iter().filter_map(|name| Some(ids.get(name)?.0 as usize)).collect();
    let mut parts: Vec<Vec<usize>> = drafts.iter().map(|draft| indices(&draft.parts)).collect();
    let order = inner_first(&mut parts, |index| {
        let register = &drafts[index].register;
        findings.push(invalid(register.span, format!("`{}` is among its own sub-registers", register.name)));
    });

    let mut units = 0..;
    for (&leaf, unit) in order.iter().filter(|&&index| parts[index].is_empty()).zip(&mut units) {
        drafts[leaf].register.units.insert(unit);
    }
    for index in 0..drafts.len() {
        let aliases: Vec<usize> = indices(&drafts[index].aliases);
        for (alias, unit) in aliases.into_iter().zip(&mut units) {
            drafts[index].register.units.insert(unit);
            drafts[alias].register.units.insert(unit);
        }
    }
    inherit(drafts, &parts, &order, findings);
    order.into_iter().map(|index| RegisterId(index as u32)).collect()
}

fn inherit(drafts: &mut [Draft], parts: &[Vec<usize>], order: &[usize], findings: &mut Vec<Finding>) {
    let mut last_owner = vec![usize::MAX; drafts.len()];
    let mut work = 0;
    for &index in order {
        let (mut inside, mut units) = (Vec::new(), std::mem::take(&mut drafts[index].register.units));
        for &part in &parts[index] {
            let register = &drafts[part].register;
            let all = [RegisterId(part as u32)].into_iter().chain(register.sub_registers.iter().copied());
            inside.extend(all.filter(|id| std::mem::replace(&mut last_owner[id.0 as usize], index) != index));
            units.add(&register.units);
            work += 1 + register.sub_registers.len();
        }
        let register = &mut drafts[index].register;
        (register.sub_registers, register.units) = (inside, units);
        if work > MAX_SUB_REGISTERS {
            return findings
                .push(invalid(register.span, "the sub-registers are nested too deeply to follow"));
        }
    }
}

/// A depth-first order that needs no recursion. It cuts and reports each edge that closes a cycle.
fn inner_first(parts: &mut [Vec<usize>], mut report_cycle: impl FnMut(usize)) -> Vec<usize> {
    #[derive(Clone, Copy, PartialEq)]
    enum Visit {
        NotYet,
        Open,
        Done,
    }
    let mut visits = vec![Visit::NotYet; parts.len()];
    let (mut order, mut path) = (Vec::with_capacity(parts.len()), Vec::new());
    for start in 0..parts.len() {
        if visits[start] == Visit::NotYet {
            path.push((start, 0));
        }
        while let Some((index, next)) = path.pop() {
            visits[index] = Visit::Open;
            match parts[index].get(next).map(|&part| (part, visits[part])) {
                Some((part, Visit::NotYet)) => path.extend([(index, next + 1), (part, 0)]),
                Some((_, Visit::Done)) => path.push((index, next + 1)),
                Some((_, Visit::Open)) => {
                    report_cycle(index);
                    parts[index].remove(next);
                    path.push((index, next));
                }
                None => {
                    visits[index] = Visit::Done;
                    order.push(index);
                }
            }
        }
    }
    order
}
