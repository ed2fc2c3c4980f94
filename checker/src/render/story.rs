//! What a comparison has to tell, in the order that a reader needs it, for any format.

use itertools::Itertools;

use crate::call::Machine;
use crate::diff::{BackendComparison, Detail, Difference, SaveListChange, Verdict};
use crate::layout::{Layout, Place, PlacedArgument, PlacedPart};

/// The most parts of one argument that a row lists in full.
const MOST_PARTS: usize = 4;
const MOST_MACHINES: usize = 3;
const MOST_WITNESSES: usize = 12;
const MOST_UNKNOWNS: usize = 8;

pub struct Section {
    pub title: String,
    pub verdict: Verdict,
    pub witness: Option<Witness>,
    pub lines: Vec<String>,
}

pub struct Witness {
    pub call: String,
    /// On the new side.
    pub layout: Layout,
    /// What each row is about, and then the old and the new.
    pub rows: Vec<[String; 3]>,
}

impl Section {
    pub fn in_brief(&self) -> Vec<String> {
        let Some(Witness { call, rows, .. }) = &self.witness else { return self.lines.clone() };
        let moved = rows
            .iter()
            .filter(|[_, old, new]| old != new)
            .map(|[what, old, new]| format!("{what} from {old} to {new}"));
        vec![format!("{call}: {}", moved.format(", "))]
    }
}

pub fn word(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Equal => "equal",
        Verdict::Unknown => "unknown",
        Verdict::Different => "different",
    }
}

/// The machines that are affected, if there are any.
pub fn lead(whole: &BackendComparison) -> Option<String> {
    let of_changes = whole
        .changes
        .iter()
        .flat_map(|it| &it.machines)
        .chain(whole.save_lists.iter().flat_map(|it| &it.machines))
        .collect_vec();
    let affected = whole.machines.iter().filter(|it| of_changes.contains(it)).cloned().collect_vec();
    (!affected.is_empty()).then(|| format!("The ABI has changed on {}.", machines(whole, &affected)))
}

fn machines(whole: &BackendComparison, some: &[Machine]) -> String {
    let (all, named) = (whole.machines.len(), some.iter().take(MOST_MACHINES).join("; "));
    match some.len() {
        1 if all == 1 => named,
        count if count == all => format!("all {all} machines"),
        count @ ..=MOST_MACHINES => format!("{count} of {all} machines: {named}"),
        count => format!("{count} of {all} machines: {named}; and {} more", count - MOST_MACHINES),
    }
}

pub fn sections(whole: &BackendComparison) -> Vec<Section> {
    let on = |some: &[Machine]| {
        (!some.is_empty() && whole.machines.len() > 1).then(|| format!("On {}.", machines(whole, some)))
    };
    let of_changes =
        whole.changes.iter().map(|it| shown(&it.difference, &it.details, Vec::from_iter(on(&it.machines))));
    let by_name =
        whole.conventions.iter().flat_map(|it| &it.differences).filter(|_| whole.changes.is_empty());
    let mut sections = of_changes.chain(by_name.map(|it| shown(it, &[], Vec::new()))).collect_vec();
    let hidden = sections.drain(sections.len().min(MOST_WITNESSES)..).count();
    let list = |title: &str, verdict, lines: Vec<String>| {
        (!lines.is_empty()).then(|| Section { title: title.to_owned(), verdict, witness: None, lines })
    };
    let more =
        Vec::from_iter((hidden > 0).then(|| format!("cclint diff --format json lists {hidden} more.")));
    sections.extend(list("Other calls", Verdict::Different, more));
    let saved = whole
        .save_lists
        .iter()
        .map(|it| [Some(save_list(it)), on(&it.machines)].into_iter().flatten().join(". "));
    sections.extend(list("Preserved registers", Verdict::Different, saved.collect()));
    let only = |names: &[_], side| {
        names.iter().map(|name| format!("{name} is only on the {side} side")).collect_vec()
    };
    sections.extend(list(
        "Definitions",
        Verdict::Different,
        [only(&whole.removed, "old"), only(&whole.added, "new")].concat(),
    ));
    let of_conventions = whole
        .conventions
        .iter()
        .filter(|it| it.differences.is_empty() && whole.changes.is_empty())
        .flat_map(|it| it.doubts.iter().map(move |unknown| format!("{}: {unknown}", it.new)));
    let mut unknowns = whole.doubts.iter().cloned().chain(of_conventions).collect_vec();
    let hidden = unknowns.drain(unknowns.len().min(MOST_UNKNOWNS)..).count();
    unknowns.extend((hidden > 0).then(|| format!("cclint diff --format json lists {hidden} more.")));
    sections.extend(list("Not shown to be harmless", Verdict::Unknown, unknowns));
    sections
}

/// A row for each argument, and one for each detail.
fn shown(Difference { old, new }: &Difference, details: &[Detail], lines: Vec<String>) -> Section {
    let pairs = old.arguments.iter().zip(&new.arguments);
    let mut rows = pairs.map(|(old, new)| row(old, new)).collect_vec();
    for (column, _) in [(1, old), (2, new)].into_iter().filter(|(_, layout)| layout.is_demoted) {
        rows.iter_mut().for_each(|row| row[column] = super::HIDDEN_POINTER.to_owned());
    }
    rows.extend(details.iter().cloned().map(|it| [it.subject, it.old, it.new]));
    if rows.iter().all(|[_, old, new]| old == new) {
        rows.push(["stack size".to_owned(), old.stack_size.to_string(), new.stack_size.to_string()]);
    }
    let title = [old.convention, new.convention].iter().dedup().join(" and ");
    Section {
        title,
        verdict: Verdict::Different,
        witness: Some(Witness { call: super::title(new) + &new.when(|_| true), layout: new.clone(), rows }),
        lines,
    }
}

fn row(old: &PlacedArgument, new: &PlacedArgument) -> [String; 3] {
    let in_detail = places(old, false) == places(new, false) && places(old, true) != places(new, true);
    let (before, after) = (places(old, in_detail), places(new, in_detail));
    let first_change = before.iter().zip(&after).take_while(|(old, new)| old == new).count();
    [old.argument.to_string(), shortened(&before, first_change), shortened(&after, first_change)]
}

/// Of many parts, only the ends and the first that has changed.
fn shortened(places: &[String], first_change: usize) -> String {
    if places.len() <= MOST_PARTS {
        return places.join(" ");
    }
    let is_shown = |index| [0, first_change, places.len() - 1].contains(&index);
    let shown = places.iter().enumerate().map(|(index, place)| if is_shown(index) { place } else { "…" });
    format!("{} ({} parts)", shown.dedup_by(|a, b| *a == "…" && a == b).format(" "), places.len())
}

/// The details show a change that leaves a part in its place, such as how it is extended.
fn places(argument: &PlacedArgument, in_detail: bool) -> Vec<String> {
    let place = |part: &PlacedPart| match &part.place {
        Place::Unassigned => "no location".to_owned(),
        Place::Unknown(_) => "unknown".to_owned(),
        _ if !in_detail => part.to_string(),
        Place::Stack { size, .. } => format!("{part} ({:?} {}, {size} bytes)", part.info, part.location_type),
        Place::Register(_) => format!("{part} ({:?} {})", part.info, part.location_type),
    };
    argument.parts.iter().map(place).collect()
}

fn save_list(change: &SaveListChange) -> String {
    let halves = [("now saves", &change.added), ("no longer saves", &change.removed)];
    let halves = halves.iter().filter(|(_, registers)| !registers.is_empty());
    let changes = halves.map(|(verb, registers)| format!("{verb} {}", registers.iter().join(", ")));
    let was = if change.old_list == change.list {
        String::new()
    } else {
        format!(", in the place of {},", change.old_list)
    };
    let under = change
        .calling_conv
        .filter(|id| &**id != "C")
        .map_or(String::new(), |id| format!(" under CallingConv::{id}"));
    format!("{}{was} {}{under}", change.list, changes.format("; "))
}
