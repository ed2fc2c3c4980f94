//! A comparison as text and as JSON.

use cclint_checker::diff::{Comparison, Difference, SaveListChange, Verdict};
use cclint_checker::layout::{Place, PlacedArgument, PlacedPart};
use cclint_checker::render;
use itertools::Itertools;
use serde_json::{Value, json};

use super::Answer;
use crate::output;
use crate::summary::strings;
use crate::terminal::{BOLD, GREEN, RED, YELLOW, one_line};

const VERSION: u32 = 1;

/// The most parts of one argument that a row lists in full.
const MOST_PARTS: usize = 4;

fn word(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Equal => "equal",
        Verdict::Unknown => "unknown",
        Verdict::Different => "different",
    }
}

fn colored(verdict: Verdict) -> String {
    let color = match verdict {
        Verdict::Equal => GREEN,
        Verdict::Unknown => YELLOW,
        Verdict::Different => RED,
    };
    format!("{color}{}{color:#}", word(verdict))
}

pub fn text(answer: &Answer) -> String {
    let whole = &answer.comparison;
    let changed = whole.conventions.iter().filter(|each| each.verdict() != Verdict::Equal);
    let mut blocks = changed.map(convention).collect_vec();
    let only = |names: &[_], side| {
        names.iter().map(|name| format!("{name} is only on the {side} side")).collect_vec()
    };
    let lists = whole
        .save_lists
        .iter()
        .map(save_list)
        .chain(only(&whole.removed, "old"))
        .chain(only(&whole.added, "new"));
    blocks.push(lists.map(|line| format!("{}\n", one_line(&line))).collect());
    let alike = whole.conventions.iter().filter(|each| each.verdict() == Verdict::Equal).count();
    let doubt = if answer.has_errors { ", but errors in the input leave that in doubt" } else { "" };
    let count = format!("{alike} of {} conventions place every signature alike", whole.conventions.len());
    blocks.push(format!("{}: {count}{doubt}\n", colored(answer.verdict)));
    blocks.iter().filter(|block| !block.is_empty()).join("\n")
}

fn convention(comparison: &Comparison) -> String {
    let names = [comparison.old, comparison.new].iter().dedup().join(" and ");
    let mut text = format!("{BOLD}{}{BOLD:#}: {}\n", one_line(&names), colored(comparison.verdict()));
    text.extend(comparison.differences.iter().map(|difference| format!("\n{}", side_by_side(difference))));
    text.extend(comparison.doubts.iter().map(|doubt| format!("  unknown: {}\n", one_line(doubt))));
    text
}

/// A row for each argument, with a mark on those that have moved.
fn side_by_side(Difference { old, new }: &Difference) -> String {
    let pairs = old.arguments.iter().zip(&new.arguments);
    let mut rows = pairs.map(|(old, new)| row(old, new)).collect_vec();
    for (column, _) in [(1, old), (2, new)].into_iter().filter(|(_, layout)| layout.is_demoted) {
        rows.iter_mut().for_each(|row| row[column] = render::HIDDEN_POINTER.to_owned());
    }
    if rows.iter().all(|[_, old, new]| old == new) {
        rows.push(["stack size".to_owned(), old.stack_size.to_string(), new.stack_size.to_string()]);
    }
    let width =
        |column: usize| rows.iter().map(|row| row[column].chars().count()).fold("old".len(), usize::max);
    let (first, second) = (width(0), width(1));
    let lines = rows.iter().map(|[argument, old, new]| match old == new {
        true => format!("    {argument:first$}  {old:second$}  {new}\n"),
        false => format!("  > {argument:first$}  {RED}{old:second$}{RED:#}  {GREEN}{new}{GREEN:#}\n"),
    });
    let header = format!("  {}\n    {:first$}  {:second$}  new\n", one_line(&output::call(new)), "", "old");
    header + &lines.collect::<String>()
}

fn row(old: &PlacedArgument, new: &PlacedArgument) -> [String; 3] {
    let in_detail = places(old, false) == places(new, false) && places(old, true) != places(new, true);
    let (before, after) = (places(old, in_detail), places(new, in_detail));
    let first_change = before.iter().zip(&after).take_while(|(old, new)| old == new).count();
    [old.argument.to_string(), shortened(&before, first_change), shortened(&after, first_change)]
        .map(|cell| one_line(&cell))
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
    format!("{} {}", change.list, changes.format("; "))
}

pub fn to_json(answer: &Answer) -> Value {
    let whole = &answer.comparison;
    let save_lists = whole.save_lists.iter().map(|change| {
        json!({"name": &*change.list, "added": strings(&change.added), "removed": strings(&change.removed)})
    });
    json!({
        "version": VERSION,
        "verdict": word(answer.verdict),
        "conventions": whole.conventions.iter().map(convention_json).collect::<Value>(),
        "save_lists": save_lists.collect::<Value>(),
        "added": strings(&whole.added),
        "removed": strings(&whole.removed),
    })
}

fn convention_json(comparison: &Comparison) -> Value {
    let differences = comparison.differences.iter().map(|Difference { old, new }| {
        let mut object = json!({
            "signature": new.signature.to_string(),
            "calling_conv": &*new.calling_conv,
            "assume": strings(&old.assumed.iter().chain(&new.assumed).unique().collect_vec()),
            "old": render::json(old),
            "new": render::json(new),
        });
        if let Some(machine) = &new.machine {
            object["machine"] = json!(machine);
        }
        object
    });
    json!({
        "old": &*comparison.old,
        "new": &*comparison.new,
        "verdict": word(comparison.verdict()),
        "differences": differences.collect::<Value>(),
        "doubts": comparison.doubts,
    })
}
