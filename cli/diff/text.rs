//! A comparison for a terminal.

use cclint_checker::diff::Verdict;
use cclint_checker::render::story::{self, Section, Witness, word};
use itertools::Itertools;

use super::Answer;
use crate::terminal::{BOLD, GREEN, RED, YELLOW, one_line};

pub fn report(answer: &Answer) -> String {
    let lead = story::lead(&answer.comparison).map(|lead| format!("{}\n", one_line(&lead)));
    let end = format!("{}: {}\n", colored(answer.verdict), answer.conclusion());
    lead.into_iter().chain(story::sections(&answer.comparison).iter().map(section)).chain([end]).join("\n")
}

fn colored(verdict: Verdict) -> String {
    let color = match verdict {
        Verdict::Equal => GREEN,
        Verdict::Unknown => YELLOW,
        Verdict::Different => RED,
    };
    format!("{color}{}{color:#}", word(verdict))
}

fn section(section: &Section) -> String {
    let mut text = format!("{BOLD}{}{BOLD:#}: {}\n", one_line(&section.title), colored(section.verdict));
    text.extend(section.witness.iter().map(side_by_side));
    text.extend(section.lines.iter().map(|line| format!("  {}\n", one_line(line))));
    text
}

/// With a mark on the rows that have changed.
fn side_by_side(witness: &Witness) -> String {
    let rows = witness.rows.iter().map(|row| row.each_ref().map(|cell| one_line(cell))).collect_vec();
    let width =
        |column: usize| rows.iter().map(|row| row[column].chars().count()).fold("old".len(), usize::max);
    let (first, second) = (width(0), width(1));
    let lines = rows.iter().map(|[argument, old, new]| match old == new {
        true => format!("    {argument:first$}  {old:second$}  {new}\n"),
        false => format!("  > {argument:first$}  {RED}{old:second$}{RED:#}  {GREEN}{new}{GREEN:#}\n"),
    });
    let header = format!("  {}\n    {:first$}  {:second$}  new\n", one_line(&witness.call), "", "old");
    header + &lines.collect::<String>()
}
