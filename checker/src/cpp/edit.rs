//! What an edit to the C++ leaves true of the work that was done before it.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::listing::Listing;
use super::{CppSources, files};
use crate::cxx::lexer::Lexer;
use crate::cxx::library::{FunctionId, Library};
use crate::cxx::tree::Function;
use crate::sources::{SourceFile, Sources};
use crate::span::{FileId, Span};

/// An edit that changes no declaration: it stays inside the body of one function, or is to a file that is not read.
#[derive(Clone, Copy, Debug)]
pub(crate) struct BodyEdit {
    /// Places in it may have moved.
    pub file: Option<FileId>,
    /// Something has looked inside the body, or has searched for a word that it gains or loses.
    pub was_read: bool,
    /// A handler or a predicate may now run otherwise.
    pub changes_rules: bool,
}

/// All that comes of an edit that nothing has read: what follows it in its file has moved.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Shift {
    pub file: FileId,
    pub moves_lines: bool,
    from: u32,
    by: i32,
}

impl Shift {
    pub(crate) fn apply(self, span: &mut Span) {
        for offset in [&mut span.start, &mut span.end] {
            if span.file == self.file && *offset >= self.from {
                *offset = offset.wrapping_add_signed(self.by);
            }
        }
    }
}

/// Which bodies results rest on. It is handed on with the results that outlast an edit.
#[derive(Debug)]
pub(super) struct Usage {
    /// For each function, whether it has run outside any lowering.
    ran_alone: Box<[AtomicBool]>,
    read_earlier: FxHashSet<FunctionId>,
}

impl Usage {
    pub(super) fn new(library: &Library) -> Self {
        let ran_alone = library.functions().map(|_| AtomicBool::new(false)).collect();
        Self { ran_alone, read_earlier: FxHashSet::default() }
    }

    #[inline]
    pub(super) fn note_run_alone(&self, function: FunctionId) {
        // Reading first keeps the cores from taking the memory from each other.
        if !self.has_run_alone(function) {
            self.ran_alone[function.index()].store(true, Ordering::Relaxed);
        }
    }

    fn has_run_alone(&self, function: FunctionId) -> bool {
        self.ran_alone[function.index()].load(Ordering::Relaxed)
    }
}

impl CppSources {
    /// `None` if more has changed since `earlier`. Otherwise these sources take over its usage.
    pub(crate) fn follow(&mut self, earlier: &Self) -> Option<BodyEdit> {
        let (file, edited) = self.edited_function(earlier)?;
        for (id, _) in earlier.library.functions() {
            if earlier.usage.has_run_alone(id) {
                self.usage.note_run_alone(id);
            }
            if earlier.has_read(id) {
                self.usage.read_earlier.insert(id);
            }
        }
        // Every search is made again, even after one that differs, so that the next edit knows of it.
        let searches = earlier.known_occurrences();
        let is_found_otherwise =
            searches.into_iter().filter(|(word, count)| self.occurrences(word).len() != *count).count() > 0;
        // Any function may come to write a global that a handler reads.
        let changed_globals =
            earlier.known_writes().into_iter().filter(|&(name, was)| self.may_write(name) != was);
        Some(BodyEdit {
            file,
            was_read: is_found_otherwise || edited.is_some_and(|id| self.usage.read_earlier.contains(&id)),
            changes_rules: changed_globals.count() > 0
                || edited.is_some_and(|id| self.usage.has_run_alone(id)),
        })
    }

    /// `None` unless all that has been worked out so far holds for the files as they are now.
    pub(crate) fn shifts_to(&self, sources: &Sources) -> Option<Vec<Shift>> {
        let now = Listing::read(sources, &self.folder, Some(self));
        let shifts = self.listing.changes_to(&now)?.into_iter().map(|[old, new]| self.shift(old, new));
        let is_surrounded_alike = || {
            self.listing.unread == now.unread
                && self.includes.texts_of(now.all().cloned()).are_current(sources, |_| true)
        };
        shifts.collect::<Option<_>>().filter(|_| is_surrounded_alike())
    }

    fn shift(&self, old: &SourceFile, new: &SourceFile) -> Option<Shift> {
        let (edited, bodies) = self.edited_body(old, new)?;
        let texts = [old.slice(bodies[0]), new.slice(bodies[1])];
        let is_read = self.has_read(edited) || texts.iter().any(|text| self.searches.may_match(text));
        let moves_lines =
            !texts.iter().map(|text| ['\n', '\r'].map(|end| text.matches(end).count())).all_equal();
        let by = bodies[1].end.wrapping_sub(bodies[0].end) as i32;
        (!is_read).then_some(Shift { file: new.id, moves_lines, from: bodies[0].end, by })
    }

    fn has_read(&self, id: FunctionId) -> bool {
        let function = &self.library[id];
        self.usage.read_earlier.contains(&id)
            || function.body.as_ref().is_some_and(|it| it.is_parsed())
            // Of several subtargets, the one with the longest constructor is made.
            || function.owner() == Some(function.name)
    }

    fn edited_function(&self, earlier: &Self) -> Option<(Option<FileId>, Option<FunctionId>)> {
        self.shares_includes_with(earlier).then_some(())?;
        let change = earlier.listing.changes_to(&self.listing)?.into_iter().at_most_one().ok()?;
        let Some([old, new]) = change else { return Some((None, None)) };
        let (edited, [_, after]) = earlier.edited_body(old, new)?;
        let is_whole = self.library.functions().count() == earlier.library.functions().count()
            && body_of(&self.library[edited]) == Some(after);
        is_whole.then_some((Some(old.id), Some(edited)))
    }

    /// The function whose body holds the whole edit, and that body before and after.
    fn edited_body(&self, old: &SourceFile, new: &SourceFile) -> Option<(FunctionId, [Span; 2])> {
        // Other files follow its directives, or take it in as text.
        (!files::is_header(old.id.path())).then_some(())?;
        let change = Span::new(old.id, difference(&old.text, &new.text));
        let bodies = self.library.functions().filter_map(|(id, function)| Some((id, body_of(function)?)));
        let (edited, before) = bodies.filter(|(_, body)| body.contains(change)).exactly_one().ok()?;
        let after = before.range().start..before.range().end + new.text.len() - old.text.len();
        let is_closed_alike = Lexer::new(&new.text, after.start..new.text.len()).skip_block() == after.end;
        is_closed_alike.then(|| (edited, [before, Span::new(new.id, after)]))
    }
}

fn body_of(function: &Function) -> Option<Span> {
    function.body.as_ref()?.span()
}

/// The bytes of `old` between the start and the end that it shares with `new`.
fn difference(old: &str, new: &str) -> Range<usize> {
    let start = old.bytes().zip(new.bytes()).take_while(|(a, b)| a == b).count();
    let ends = old.as_bytes()[start..].iter().rev().zip(new.as_bytes()[start..].iter().rev());
    start..old.len() - ends.take_while(|(a, b)| a == b).count()
}
