//! Parses units, and remembers them by their text, so that an edit reparses only what it changed.

use std::sync::Arc;

use cclint_syntax::ast::Statement;
use cclint_syntax::{EntryKind, Range, SyntaxError, parse_entry, parse_header};
use rustc_hash::FxHashMap;

use super::program::{Program, Unit};
use crate::parallel::map_costliest_first;

#[derive(Debug)]
pub(super) struct Parsed {
    pub statement: Statement,
    pub errors: Vec<SyntaxError>,
    /// Where the text began when it was parsed. Its ranges are off by as much as it has moved.
    pub start: u32,
}

#[derive(Debug, Default)]
pub(super) struct ParseCache(FxHashMap<Box<str>, Arc<Parsed>>);

impl ParseCache {
    pub(super) fn get(&mut self, program: &Program, unit: Unit) -> Arc<Parsed> {
        let text = reusable_text(program, unit);
        if let Some(parsed) = text.and_then(|text| self.0.get(text)) {
            return parsed.clone();
        }
        let parsed = parse(program, unit);
        if let Some(text) = text.filter(|_| parsed.errors.is_empty()) {
            self.0.insert(text.into(), parsed.clone());
        }
        parsed
    }

    /// Parses in parallel what is about to be asked for.
    pub(super) fn prepare(&mut self, program: &Program, units: impl Iterator<Item = Unit>) {
        let texts = units.filter_map(|unit| Some((unit, reusable_text(program, unit)?)));
        let missing: Vec<_> = texts.filter(|(_, text)| !self.0.contains_key(*text)).collect();
        let length = |index: usize| missing[index].1.len();
        let parsed =
            map_costliest_first(&missing, length, |&(unit, text)| (text.into(), parse(program, unit)));
        self.0.extend(parsed.into_iter().filter(|(_, parsed)| parsed.errors.is_empty()));
    }

    pub(super) fn drop_unused(&mut self) {
        self.0.retain(|_, parsed| Arc::strong_count(parsed) > 1);
    }
}

fn is_group(program: &Program, unit: Unit) -> bool {
    matches!(program.kind(unit), EntryKind::Let | EntryKind::Defset)
}

/// The unit's text, unless the preprocessor has a say in what it means.
fn reusable_text(program: &Program, unit: Unit) -> Option<&str> {
    let entry = program.entry(unit);
    let range = if is_group(program, unit) { entry.header() } else { entry.range };
    let overlaps = |skipped: &Range| skipped.start < range.end && range.start < skipped.end;
    (!program.inclusion(unit).inactive.iter().any(overlaps)).then(|| program.file(unit).text(range))
}

fn parse(program: &Program, unit: Unit) -> Arc<Parsed> {
    let (inclusion, entry) = (program.inclusion(unit), program.entry(unit));
    let parse = if is_group(program, unit) { parse_header } else { parse_entry };
    let (statement, errors) = parse(&inclusion.file.source.text, entry, &inclusion.inactive);
    Arc::new(Parsed { statement, errors, start: entry.range.start })
}
