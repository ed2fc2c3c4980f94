//! Keeps what has been evaluated for each root from one load to the next.

use std::io;
use std::sync::Mutex;

use rustc_hash::FxHashSet;

use super::evaluator::Evaluator;
use super::graph::Graph;
use super::parsing::ParseCache;
use super::program::{IndexCache, Program, Reader, Resolutions};
use super::{ExcerptRequest, Records, Request};
use crate::parallel::lock;
use crate::sources::Sources;

/// The roots whose evaluation is kept.
const KEPT_SESSIONS: usize = 4;

/// Loads records, and reuses what edits have not touched. One serves any number of roots and threads.
#[derive(Debug, Default)]
pub struct Loader {
    indexes: IndexCache,
    /// The least recently used first. One that is in use is taken out, so no lock is held meanwhile.
    sessions: Mutex<Vec<(Request, Session)>>,
}

#[derive(Debug, Default)]
struct Session {
    program: Program,
    graph: Graph,
    parses: ParseCache,
    /// The latest change to a file that the program does not include.
    outside_change: u64,
    /// A load that passed over LLVM's intrinsics has had to be done again.
    needs_intrinsics: bool,
}

impl Loader {
    /// Fails only if the root cannot be read.
    pub fn load(&self, sources: &Sources, request: &Request) -> io::Result<Records> {
        self.load_with(sources, request, ExcerptRequest::default(), || ())
    }

    /// Evaluation takes one core only, so `meanwhile` is called before it to give the others work.
    /// Excerpts are kept, so every load of one request must ask for the same fields.
    pub fn load_with(
        &self,
        sources: &Sources,
        request: &Request,
        excerpts: ExcerptRequest,
        meanwhile: impl FnOnce(),
    ) -> io::Result<Records> {
        let mut session = self.take_session(request);
        session.read(sources, request, &self.indexes)?;
        let mut is_incremental = !session.graph.units.is_empty();
        let mut records = session.evaluate(request, excerpts, meanwhile);
        if session.may_lack_intrinsics(&records, &[request.wanted, excerpts.classes].concat()) {
            session = Session { needs_intrinsics: true, parses: session.parses, ..Session::default() };
            session.read(sources, request, &self.indexes)?;
            (records, is_incremental) = (session.evaluate(request, excerpts, || ()), false);
        }
        if session.graph.has_displaced && is_incremental {
            session.graph = Graph::default();
            records = session.evaluate(request, excerpts, || ());
        }
        if !is_incremental {
            // Most files are never edited, and their syntax trees would take as much room as their records.
            let is_open = |file| sources.buffers().any(|buffer| buffer.id == file);
            session.graph.drop_parses(|node| !is_open(node.span.file));
        }
        session.parses.drop_unused();
        self.keep_session(request, session);
        Ok(records)
    }

    fn take_session(&self, request: &Request) -> Session {
        let mut sessions = lock(&self.sessions);
        let index = sessions.iter().position(|(earlier, _)| earlier == request);
        index.map(|index| sessions.remove(index).1).unwrap_or_default()
    }

    fn keep_session(&self, request: &Request, session: Session) {
        let mut sessions = lock(&self.sessions);
        sessions.push((request.clone(), session));
        let oldest = (sessions.len() > KEPT_SESSIONS).then(|| sessions.remove(0));
        drop(sessions);
        drop(oldest);
    }
}

impl Session {
    fn read(&mut self, sources: &Sources, request: &Request, cache: &IndexCache) -> io::Result<()> {
        let is_backend = request.snippet_prelude.is_none() && !request.root.is_llvm_header();
        let reader = Reader {
            sources,
            request,
            cache,
            resolutions: self.valid_resolutions(sources).into(),
            canonical_folders: Mutex::default(),
            passes_over_intrinsics: is_backend && !request.wanted.is_empty() && !self.needs_intrinsics,
        };
        reader.read().map(|program| self.switch_to(program, sources))
    }

    /// A name that is not found may be computed there, and an error may suggest one of their names.
    fn may_lack_intrinsics(&self, records: &Records, classes: &[&str]) -> bool {
        let names = || self.graph.names_if_all_found().filter(|_| records.findings.is_empty());
        self.program.has_passed_over_files()
            && names().is_none_or(|names| self.program.may_lack(names, classes))
    }

    fn evaluate(&mut self, request: &Request, excerpts: ExcerptRequest, meanwhile: impl FnOnce()) -> Records {
        Evaluator::new(&self.program, request, &mut self.graph, &mut self.parses).collect(excerpts, meanwhile)
    }

    /// A file that has appeared may hide one further along the include path, and one that has gone may
    /// uncover one.
    fn valid_resolutions(&mut self, sources: &Sources) -> Resolutions {
        let mut resolutions = std::mem::take(&mut self.program.resolutions);
        let is_valid = outside_change(&self.program, sources) == self.outside_change;
        resolutions.retain(|_, &mut file| is_valid && sources.read(file).is_ok());
        resolutions
    }

    fn switch_to(&mut self, program: Program, sources: &Sources) {
        match program.changes_since(&self.program) {
            Some(changed) => self.graph.forget([&self.program, &program], &changed),
            None => self.graph = Graph::default(),
        }
        self.outside_change = outside_change(&program, sources);
        self.program = program;
    }
}

fn outside_change(program: &Program, sources: &Sources) -> u64 {
    let included: FxHashSet<_> = program.files.iter().map(|file| file.id.path().as_os_str()).collect();
    sources.last_change(|path| !included.contains(path.as_os_str()))
}
