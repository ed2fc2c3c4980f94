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
        let resolutions = Mutex::new(session.valid_resolutions(sources));
        let program = Reader { sources, request, cache: &self.indexes, resolutions }.read()?;
        session.switch_to(program, sources);
        let is_incremental = !session.graph.units.is_empty();
        let mut records = session.evaluate(request, excerpts, meanwhile);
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
