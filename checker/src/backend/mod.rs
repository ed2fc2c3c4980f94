//! One backend, loaded: the questions that the command line and the server ask.

mod conventions;
mod in_cpp;
mod layouts;
mod machines;
mod native;
mod summary;
#[cfg(test)]
mod tests;
mod usage;

use std::sync::{Arc, OnceLock};

use itertools::Itertools;

pub use crate::cpp::CppSources;
pub use crate::machine::Factory;
pub use conventions::Choices;
pub(crate) use in_cpp::Placing;
pub use layouts::{Setup, Wish};
pub use machines::ListedMachine;
pub(crate) use native::Native;
pub use summary::{Example, Overflow, Summary, TypeRow};
pub use usage::{RegisterUse, RuleReach};

use crate::analysis::{Analysis, EntryConvention, find_entries};
use crate::assignment::{AssignFn, LegalTypes, Lowering, Program, Vocabulary};
use crate::call::Query;
use crate::cancellation::Cancellation;
use crate::config::Config;
use crate::cpp::Replays;
use crate::exploration::Limits;
use crate::finding::{Edit, Finding, Level};
use crate::load::{Loaded, Loader};
use crate::machine::Machines;
use crate::machine::facts::Facts;
use crate::parallel;
use crate::sources::{SourceFile, Sources};
use crate::span::{FileId, Span};
use crate::target::Target;

/// The walks that exploring one backend may take, shared among its entry conventions.
pub(crate) const EXPLORATION_BUDGET: usize = 8_000_000;
/// The most that one entry convention gets of it.
pub(crate) const ENTRY_BUDGET: usize = 1_000_000;

/// A root with its C++. Its findings are worked out on first use, and kept.
#[derive(Debug)]
pub struct Backend {
    pub loaded: Loaded,
    pub config: Config,
    pub target: Arc<Target>,
    pub cpp: Arc<CppSources>,
    pub factory: Arc<Factory>,
    pub(crate) machines: Arc<Machines>,
    /// Why the machines that the settings name cannot be made. All are checked in their place.
    pub refusal: Option<String>,
    /// All that the rules and their handlers ask.
    queries: Vec<Query>,
    pub(crate) facts: Arc<Facts>,
    pub(crate) program: Arc<Program>,
    /// As inferred; the settings may override them.
    pub(crate) legal: Arc<LegalTypes>,
    pub(crate) entries: Vec<EntryConvention>,
    native: Native,
    analyses: OnceLock<Vec<Analysis>>,
    native_runs: OnceLock<Vec<in_cpp::NativeRun>>,
    pub(crate) findings: OnceLock<Vec<Finding>>,
    /// Lints ask these once for each entry convention, and the answers take all files or all of those.
    pub(crate) has_features: OnceLock<bool>,
    pub(crate) has_stack_arguments: OnceLock<bool>,
}

#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct QueryError(pub String);

impl Backend {
    pub(crate) fn new(loaded: Loaded, config: Config, native: Native) -> Self {
        let target = loaded.target.clone();
        let config = target.resolve_types_in(config);
        let (factory, mentioned) = native.factory(&target);
        let compile = || Arc::new(Program::new(target.clone(), &factory, native.lowerings.clone()));
        // A predicate may have to be tried in a caller's lowering, which takes one core.
        let program = match factory.is_real && !factory.interpreter().has_compiled() {
            true => rayon::join(compile, || factory.compile_callee()).0,
            false => compile(),
        };
        let mut vocabulary = Vocabulary::default();
        program.all_rules().for_each(|rule| vocabulary.add_rule(&program, rule));
        let queries = Vec::from_iter(vocabulary.queries);
        let named = config.chosen_machines(&Default::default());
        let knowledge =
            native.knowledge(&target, (factory, mentioned), &queries, named.as_deref().unwrap_or_default());
        let facts = knowledge.facts;
        Self {
            program,
            queries,
            factory: knowledge.factory,
            machines: knowledge.machines,
            refusal: named.err().or(knowledge.refusal),
            legal: LegalTypes::inferred(&target, &facts).into(),
            entries: find_entries(&target, &facts, &config),
            cpp: native.cpp.clone(),
            native,
            analyses: OnceLock::new(),
            native_runs: OnceLock::new(),
            findings: OnceLock::new(),
            has_features: OnceLock::new(),
            has_stack_arguments: OnceLock::new(),
            loaded,
            config,
            target,
            facts,
        }
    }

    /// The backend as it would be after edits to its TableGen, and with more macros defined.
    pub(crate) fn edited(&self, loader: &Loader, edits: &[Edit], macros: &[String]) -> Option<Self> {
        let (mut sources, mut config) = (Sources::default(), self.config.clone());
        for file in self.loaded.records.files.iter().filter(|file| !file.id.is_builtin()) {
            let (mut text, mut end) = (file.text.clone(), file.text.len());
            for edit in edits.iter().filter(|it| it.span.file == file.id).sorted_by_key(|it| it.span).rev() {
                text.get(..end)?.get(edit.span.range())?;
                text.replace_range(edit.span.range(), &edit.text);
                end = edit.span.start as usize;
            }
            sources.set_buffer(file.id, text);
        }
        config.define.extend_from_slice(macros);
        let loaded = loader.load_root(&sources, self.loaded.root, &config).ok()?;
        Some(Self::new(loaded, config, self.native.branched()))
    }

    /// Every entry convention, explored on first use.
    pub(crate) fn analyses(&self) -> &[Analysis] {
        self.analyses_unless(&Cancellation::default())
    }

    pub(crate) fn analyses_unless(&self, cancellation: &Cancellation) -> &[Analysis] {
        parallel::without_waiting::<Vec<_>>(&self.analyses, || {
            let budget = ENTRY_BUDGET.min(EXPLORATION_BUDGET / self.entries.len().max(1));
            let replays = Replays::default();
            let limits = Limits::new(budget, cancellation, &replays);
            let size = |index: usize| self.program.closure_rules(self.entries[index].convention).count();
            let explored = parallel::map_costliest_first(&self.entries, size, |it| self.analysis(it, limits));
            self.native.explorations.trim(&self.program);
            explored
        })
    }

    #[cfg(test)]
    pub(crate) fn has_searched_for_machines(&self) -> bool {
        self.native.listing.is_none()
    }

    pub(crate) fn queries(&self) -> &[Query] {
        &self.queries
    }

    /// Whether some lowering takes registers out of a function's save list.
    pub(crate) fn adjusts_save_lists(&self) -> bool {
        !self.cpp.occurrences("disableCalleeSavedRegister").is_empty()
    }

    /// Whether it has a subtarget of its own, and so an ABI that has been settled.
    pub(crate) fn is_mature(&self) -> bool {
        self.factory.is_real || self.factory.obstacle.is_some()
    }

    /// Whether llvm-tblgen would reject it, which makes every answer unsure.
    pub fn has_errors(&self) -> bool {
        self.loaded.problems.iter().any(|problem| problem.level == Level::Error)
    }

    /// Whether `analyses` would answer at once.
    pub fn is_explored(&self) -> bool {
        self.analyses.get().is_some()
    }

    /// One of the TableGen files, as it was when the backend was loaded.
    pub fn file(&self, id: FileId) -> Option<&SourceFile> {
        self.loaded.records.files.iter().find(|file| file.id == id).map(|file| &**file)
    }

    /// Saves a report from reading again the C++ that the findings point at.
    pub fn share_cpp_with(&self, sources: &Sources) {
        let spans =
            self.findings().iter().flat_map(|it| it.related.iter().map(|label| label.span).chain([it.span]));
        spans.filter_map(|span| self.cpp.file_of(span)).for_each(|file| _ = sources.keep(file.clone()));
    }

    /// The TableGen text of a span.
    pub fn text(&self, span: Span) -> &str {
        self.file(span.file).and_then(|file| file.text.get(span.range())).unwrap_or_default()
    }

    fn analysis(&self, entry: &EntryConvention, limits: Limits<'_>) -> Analysis {
        let settings = self.config.settings_for(&self.target[entry.convention].name);
        let vocabulary = Vocabulary::of(&self.program, AssignFn::Generated(entry.convention));
        let lowering = Lowering::new(
            entry.direction,
            &settings,
            &self.facts,
            &self.legal,
            &vocabulary,
            entry.uses.iter(),
        );
        let surroundings = (vocabulary, lowering);
        let open =
            (self.machines.list.is_empty() && self.facts.has_cutting_hooks).then(|| self.factory.open());
        let machines = (self.machines.clone(), open);
        Analysis::new(
            entry.clone(),
            self.program.clone(),
            machines,
            settings,
            surroundings,
            |program, inputs| self.native.explorations.explore(program, entry.convention, inputs, limits),
        )
    }
}
