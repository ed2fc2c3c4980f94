//! What an edit to the C++ leaves true of the work that was done before it.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::{CppSources, files};
use crate::cxx::lexer::Lexer;
use crate::cxx::library::{FunctionId, Library};
use crate::cxx::tree::Function;

use crate::sources::SourceFile;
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
        let (file, edited) = self.edited_functions(earlier)?;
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
            was_read: is_found_otherwise || edited.iter().any(|id| self.usage.read_earlier.contains(id)),
            changes_rules: changed_globals.count() > 0
                || edited.iter().any(|&id| self.usage.has_run_alone(id)),
        })
    }

    /// `None` unless all that has been worked out so far holds for this version of one of the files too.
    pub(crate) fn shift_to(&self, new: &SourceFile) -> Option<Shift> {
        let old = self.file(new.id)?;
        if old.text == new.text {
            return Some(Shift { file: new.id, moves_lines: false, from: 0, by: 0 });
        }
        let (edited, bodies) = self.edited_bodies(old, new)?;
        let texts = [old.slice(bodies[0]), new.slice(bodies[1])];
        // Of several subtargets, the one with the longest constructor is made.
        let is_constructor = |function: &Function| function.owner() == Some(function.name);
        let is_read = edited.iter().any(|&id| self.has_read(id) || is_constructor(&self.library[id]))
            || texts.iter().any(|text| self.searches.may_match(text));
        let moves_lines =
            !texts.iter().map(|text| ['\n', '\r'].map(|end| text.matches(end).count())).all_equal();
        let by = bodies[1].end.wrapping_sub(bodies[0].end) as i32;
        (!is_read).then_some(Shift { file: new.id, moves_lines, from: bodies[0].end, by })
    }

    fn has_read(&self, id: FunctionId) -> bool {
        self.usage.read_earlier.contains(&id)
            || self.library[id].body.as_ref().is_some_and(|it| it.is_parsed())
    }

    fn edited_functions(&self, earlier: &Self) -> Option<(Option<FileId>, Vec<FunctionId>)> {
        let has_the_same_files = self.all_files().map(|it| it.id).eq(earlier.all_files().map(|it| it.id));
        (has_the_same_files && self.revisions.included == earlier.revisions.included).then_some(())?;
        let pairs = earlier.all_files().zip(self.all_files());
        let Some((old, new)) = pairs.filter(|(old, new)| old.text != new.text).at_most_one().ok()? else {
            return self.shares_includes_with(earlier).then(|| (None, Vec::new()));
        };
        let (edited, [_, after]) = earlier.edited_bodies(old, new)?;
        let is_whole = self.library.functions().count() == earlier.library.functions().count()
            && edited.iter().all(|&id| body_of(&self.library[id]) == Some(after));
        is_whole.then_some((Some(old.id), edited))
    }

    /// The function whose body holds the whole edit, and that body before and after. There are several
    /// functions if the file is included as text.
    fn edited_bodies(&self, old: &SourceFile, new: &SourceFile) -> Option<(Vec<FunctionId>, [Span; 2])> {
        let change = Span::new(old.id, difference(&old.text, &new.text));
        let bodies = self.library.functions().filter_map(|(id, function)| Some((id, body_of(function)?)));
        let (edited, bodies): (Vec<_>, Vec<_>) = bodies.filter(|(_, body)| body.contains(change)).unzip();
        let before = bodies.into_iter().all_equal_value().ok()?;
        let after = before.range().start..before.range().end + new.text.len() - old.text.len();
        let is_closed_alike = Lexer::new(&new.text, after.start..new.text.len()).skip_block() == after.end;
        let after = Some(Span::new(new.id, after)).filter(|_| is_closed_alike)?;
        // Directives in a body count for that body alone, but a header's are also followed from other files.
        let has_directive = || old.slice(before).contains('#') || new.slice(after).contains('#');
        (!(files::is_header(old.id.path()) && has_directive())).then_some((edited, [before, after]))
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
