//! Registers that look like one piece of storage, though LLVM takes them for separate.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use crate::target::{Register, RegisterId, RegisterName, Target};

/// More registers with one name or number mean a placeholder, not views of one register.
const MAX_VIEWS: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Evidence<'t> {
    Name {
        stem: &'t str,
        number: u32,
    },
    AssemblyName(&'t str),
    DwarfNumber(i64),
    /// The rest of their two register lists do overlap.
    Neighbours {
        wide: RegisterId,
    },
    /// By their numbers the narrow one lies inside the wide one, whose low part is declared.
    Inside {
        wide: RegisterId,
        narrow: RegisterId,
    },
}

/// What seem to be the views of one register, the narrowest first.
pub(super) struct Views<'t> {
    pub evidence: Evidence<'t>,
    pub registers: Vec<RegisterId>,
    /// The pairs of them that LLVM has not been told about.
    pub undeclared: Vec<(RegisterId, RegisterId)>,
}

/// Groups the views among `registers` into families, such as all the bytes, words and doubles of one bank.
pub(super) fn families(target: &Target, registers: BTreeSet<RegisterId>) -> Vec<Vec<Views<'_>>> {
    let mut by_evidence: BTreeMap<Evidence<'_>, Vec<RegisterId>> = BTreeMap::new();
    by_evidence.extend(
        upper_parts(target, &registers)
            .map(|(narrow, wide)| (Evidence::Inside { wide, narrow }, vec![narrow, wide])),
    );
    for id in registers {
        evidence(&target[id]).for_each(|evidence| by_evidence.entry(evidence).or_default().push(id));
    }
    by_evidence.extend(
        left_out(target).into_iter().map(|pair| (Evidence::Neighbours { wide: pair[1] }, pair.into())),
    );
    let mut families: Vec<Vec<Views<'_>>> = Vec::new();
    for (evidence, mut registers) in
        by_evidence.into_iter().filter(|(_, registers)| registers.len() <= MAX_VIEWS)
    {
        registers.sort_by_key(|&id| target[id].bits);
        let pairs = registers.iter().copied().tuple_combinations();
        let undeclared = pairs.filter(|&(a, b)| is_undeclared(target, evidence, a, b)).collect_vec();
        if !undeclared.is_empty() {
            let views = Views { evidence, registers, undeclared };
            let related = families
                .extract_if(.., |family| family.iter().any(|other| are_related(target, &views, other)));
            let mut family = related.flatten().collect_vec();
            family.push(views);
            families.push(family);
        }
    }
    families
}

/// Where the numbers of one width go in steps, each register covers those up to the next.
fn upper_parts(
    target: &Target,
    registers: &BTreeSet<RegisterId>,
) -> impl Iterator<Item = (RegisterId, RegisterId)> {
    let named = registers.iter().filter_map(|&id| {
        Some((id, RegisterName::parse(&target[id].name).filter(|_| !target[id].is_inferred)?))
    });
    let by_stem = named.into_group_map_by(|it| it.1.stem).into_iter().sorted_by_key(|it| it.0);
    by_stem.flat_map(move |(_, family)| {
        let step = |rank| {
            let numbers = family.iter().filter(|it| it.1.rank == rank).map(|it| it.1.number).sorted().dedup();
            numbers.tuple_windows().map(|(low, high)| high - low).min().unwrap_or(0)
        };
        let inside = |&(wide, name): &(RegisterId, RegisterName<'_>)| {
            let narrower = family.iter().filter(|it| it.1.rank < name.rank);
            let has_low_part =
                narrower.clone().any(|it| it.1.number == name.number && target.alias(it.0, wide));
            let covered = name.number + 1..name.number + if has_low_part { step(name.rank) } else { 0 };
            narrower.filter(|it| covered.contains(&it.1.number)).map(|it| (it.0, wide)).collect_vec()
        };
        family.iter().flat_map(inside).collect_vec()
    })
}

/// A narrow and a wide register that lack the tie which all their neighbours in two lists have.
fn left_out(target: &Target) -> Vec<[RegisterId; 2]> {
    let rules = target.conventions.iter().flat_map(|convention| &convention.rules);
    let lists =
        rules.map(|rule| rule.registers().iter().map(|listed| listed.value).collect_vec()).collect_vec();
    let pairs = lists.iter().filter(|list| list.len() > 2).unique().filter_map(|wide| {
        let bare = *wide.iter().filter(|&&id| target[id].sub_registers.is_empty()).exactly_one().ok()?;
        let bits = target[bare].bits;
        let mut neighbours = wide.iter().filter(|&&id| id != bare).map(|&id| &target[id]);
        let is_orphan = |id: &RegisterId| {
            !target.registers.iter().any(|other| other.bits == bits && other.sub_registers.contains(id))
        };
        let holds_parts = |narrow: &&Vec<RegisterId>| {
            neighbours.clone().all(|whole| narrow.iter().any(|part| whole.sub_registers.contains(part)))
        };
        let orphan =
            lists.iter().filter(holds_parts).flatten().copied().filter(|&id| id != bare).find(is_orphan)?;
        neighbours.all(|other| other.bits == bits).then_some([orphan, bare])
    });
    pairs.collect()
}

fn evidence(register: &Register) -> impl Iterator<Item = Evidence<'_>> {
    let name = RegisterName::parse(&register.name)
        .map(|name| Evidence::Name { stem: name.stem, number: name.number });
    let is_named = !register.assembly_name.is_empty() && !register.is_inferred;
    let dwarf = register.dwarf_numbers.first().filter(|&&number| number >= 0 && !register.is_tuple);
    [
        name,
        is_named.then_some(Evidence::AssemblyName(&register.assembly_name)),
        dwarf.map(|&number| Evidence::DwarfNumber(number)),
    ]
    .into_iter()
    .flatten()
}

fn is_undeclared(target: &Target, evidence: Evidence<'_>, a: RegisterId, b: RegisterId) -> bool {
    // A snippet's overlap is our own inference, of which LLVM knows nothing.
    if target[a].is_inferred || target[b].is_inferred {
        return target.alias(a, b);
    }
    let shares_class = || {
        target[a]
            .classes
            .iter()
            .any(|&class| target.classes[class].is_allocatable && target[b].classes.contains(&class))
    };
    let are_halves = || {
        target
            .registers
            .iter()
            .any(|whole| !whole.is_tuple && [a, b].iter().all(|half| whole.sub_registers.contains(half)))
    };
    !target.alias(a, b) && (matches!(evidence, Evidence::AssemblyName(_)) || !shares_class()) && !are_halves()
}

fn are_related(target: &Target, a: &Views<'_>, b: &Views<'_>) -> bool {
    let stem = |views: &Views<'_>| {
        let is_by_name = matches!(views.evidence, Evidence::Name { .. } | Evidence::Inside { .. });
        Some(RegisterName::parse(&target[views.registers[0]].name).filter(|_| is_by_name)?.stem)
    };
    let same_stem = stem(a).is_some() && stem(a) == stem(b);
    let mut pairs = a.registers.iter().cartesian_product(&b.registers);
    same_stem
        || pairs
            .any(|(&a, &b)| a == b || target[a].classes.iter().any(|class| target[b].classes.contains(class)))
}
