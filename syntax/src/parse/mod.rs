//! From text to the typed tree.
//!
//! The skim has found how statements nest, so one plain statement, or the header of a block, is parsed at
//! a time. What `direct` cannot read goes to tree-sitter. If that finds an error, the text is mended and parsed again.

mod direct;
mod excerpt;
mod literals;
mod lower;
mod mend;
mod oversized;
mod records;
mod tokens;
mod tree;
mod values;

use crate::ast::{Statement, StatementKind};
use crate::skim::Flaw;
use crate::{Entry, EntryKind, MAX_NESTING, Range, Skim, SyntaxError};
use excerpt::Excerpt;
use lower::Lowering;

/// In one statement.
const MAX_ERRORS: usize = 20;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Parsed {
    pub statements: Vec<Statement>,
    pub errors: Vec<SyntaxError>,
}

/// Parses a whole file, but for the `inactive` ranges that the preprocessor found.
pub fn parse(text: &str, inactive: &[Range]) -> Parsed {
    let text = Excerpt::new(text, (0..text.len()).into(), inactive).into_text();
    let mut errors = Vec::new();
    let statements = statements(&text, &Skim::new(&text).entries, &[], &mut errors);
    Parsed { statements, errors }
}

/// Parses one entry of the skim of `text`, and all that is nested in it, to one statement.
pub fn parse_entry(text: &str, entry: &Entry, inactive: &[Range]) -> (Statement, Vec<SyntaxError>) {
    let (mut statement, mut errors) = parse_header(text, entry, inactive);
    let (first, second) = entry.children.split_at(entry.then_count as usize);
    let first = statements(text, first, inactive, &mut errors);
    let second = statements(text, second, inactive, &mut errors);
    match &mut statement.kind {
        StatementKind::Let { body, .. }
        | StatementKind::Foreach { body, .. }
        | StatementKind::Defset { body, .. } => *body = first,
        StatementKind::Multiclass(multiclass) => multiclass.body = first,
        StatementKind::If { then, otherwise, .. } => (*then, *otherwise) = (first, second),
        _ => {}
    }
    (statement, errors)
}

/// Like [`parse_entry`], but leaves out the nested statements, so that each can be parsed if needed.
pub fn parse_header(text: &str, entry: &Entry, inactive: &[Range]) -> (Statement, Vec<SyntaxError>) {
    let next = inactive.partition_point(|skipped| skipped.end <= entry.range.start);
    let is_active = inactive.get(next).is_none_or(|skipped| entry.header_end <= skipped.start);
    match (is_active && entry.flaw.is_none()).then(|| direct::header(text, entry)).flatten() {
        Some(kind) => (Statement { kind, range: entry.range }, Vec::new()),
        None => by_grammar(text, entry, inactive),
    }
}

fn by_grammar(text: &str, entry: &Entry, inactive: &[Range]) -> (Statement, Vec<SyntaxError>) {
    let mut excerpt = Excerpt::new(text, entry.header(), inactive);
    let refusals = oversized::refuse(&mut excerpt);
    let (kind, mut errors) = header(excerpt, entry);
    errors.extend(refusals);
    errors.extend(entry.flaw.map(|flaw| flaw_error(text, entry, flaw)));
    (Statement { kind, range: entry.range }, first_of_each_line(text, errors))
}

/// The first error on a line is the likely cause of the rest.
fn first_of_each_line(text: &str, mut errors: Vec<SyntaxError>) -> Vec<SyntaxError> {
    errors.sort_by_key(|error| error.range.start);
    let share_a_line = |one: &SyntaxError, next: &SyntaxError| {
        !text[one.range.start as usize..next.range.start as usize].contains('\n')
    };
    errors.chunk_by(share_a_line).map(|line| line[0].clone()).take(MAX_ERRORS).collect()
}

fn statements(
    text: &str,
    entries: &[Entry],
    inactive: &[Range],
    errors: &mut Vec<SyntaxError>,
) -> Vec<Statement> {
    let is_active = |entry: &&Entry| {
        let next = inactive.partition_point(|range| range.end <= entry.range.start);
        inactive.get(next).is_none_or(|range| entry.range.start < range.start)
    };
    let parse = |entry| {
        let (statement, own_errors) = parse_entry(text, entry, inactive);
        errors.extend(own_errors);
        statement
    };
    entries.iter().filter(is_active).map(parse).collect()
}

fn header(excerpt: Excerpt, entry: &Entry) -> (StatementKind, Vec<SyntaxError>) {
    if entry.kind == EntryKind::Junk {
        return (StatementKind::Error, vec![tokens::junk_error(&excerpt)]);
    }
    let is_block = match entry.kind {
        EntryKind::Multiclass => entry.header_end < entry.range.end || entry.flaw.is_some(),
        kind => matches!(kind, EntryKind::Let | EntryKind::Foreach | EntryKind::If | EntryKind::Defset),
    };
    let complete = |excerpt: Excerpt| if is_block { excerpt.with_empty_block() } else { excerpt };
    let intact = complete(excerpt.clone());
    if let Some(tree) = tree::parse_if_valid(intact.text()) {
        return Lowering::new(&intact, Vec::new()).file(&tree);
    }
    let (mended, errors) = match mend::mend(excerpt, entry.kind, is_block) {
        Ok((mended, errors)) => (complete(mended), errors),
        Err(refusal) => return (StatementKind::Error, vec![refusal]),
    };
    match tree::parse_with_recovery(mended.text()) {
        Ok(tree) => Lowering::new(&mended, errors).file(&tree),
        Err(offset) => {
            let error =
                SyntaxError::new(mended.in_file(offset..offset), "too many syntax errors from here on");
            (StatementKind::Error, vec![error])
        }
    }
}

fn flaw_error(text: &str, entry: &Entry, flaw: Flaw) -> SyntaxError {
    let keyword = crate::identifiers(text, entry.range).next().unwrap_or(entry.range);
    match flaw {
        Flaw::MissingBrace => {
            SyntaxError::new(keyword, format!("expected `}}` to end this `{}`", keyword.of(text)))
        }
        Flaw::MissingStatement => {
            let end = entry.range.end;
            SyntaxError::new(Range { start: end, end }, "expected a statement or `{`")
        }
        Flaw::TooDeep => too_deep(keyword),
    }
}

fn too_deep(range: Range) -> SyntaxError {
    SyntaxError::new(range, format!("this is nested more than {MAX_NESTING} levels deep"))
}
