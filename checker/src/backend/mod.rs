//! One backend, loaded: the questions that the command line and the server ask.

mod conventions;
mod layouts;
mod summary;
mod usage;

use std::sync::{Arc, OnceLock};

use rayon::prelude::*;

pub use conventions::Choices;
pub use layouts::Setup;
pub use summary::{Example, Overflow, Summary, TypeRow};
pub use usage::{RegisterUse, RuleReach};

use crate::assignment::{Entry, LegalTypes, Lowering, Program, Vocabulary};
use crate::config::Config;
use crate::cpp::facts::Facts;
use crate::cpp::interpreter::Interpreter;
use crate::cpp::source::CppSources;
use crate::exploration::ExplorationCache;
use crate::finding::Finding;
use crate::load::Loaded;
use crate::sources::SourceFile;
use crate::span::{FileId, Span};
use crate::survey::{Root, Survey, find_roots};
use crate::target::Target;

/// The walks that exploring one backend may take, shared among its roots.
pub const EXPLORATION_BUDGET: usize = 8_000_000;
/// The most that one root gets of it.
pub const ROOT_BUDGET: usize = 1_000_000;

#[derive(Debug)]
pub struct Backend {
    pub loaded: Loaded,
    pub config: Config,
    pub target: Arc<Target>,
    pub cpp: Arc<CppSources>,
    pub facts: Arc<Facts>,
    pub program: Arc<Program>,
    /// As inferred; the settings may override them.
    pub legal: Arc<LegalTypes>,
    pub roots: Vec<Root>,
    explorations: Arc<ExplorationCache>,
    surveys: OnceLock<Vec<Survey>>,
    pub(crate) findings: OnceLock<Vec<Finding>>,
    /// Lints ask these once for each root, and the answers take all files or all roots.
    pub(crate) has_features: OnceLock<bool>,
    pub(crate) has_stack_arguments: OnceLock<bool>,
}

/// What is made from a backend's C++, and lasts until that changes.
#[derive(Clone, Debug)]
pub struct Native {
    pub cpp: Arc<CppSources>,
    pub interpreter: Arc<Interpreter>,
    pub explorations: Arc<ExplorationCache>,
}

impl Native {
    pub fn new(cpp: CppSources) -> Self {
        let cpp = Arc::new(cpp);
        Self { interpreter: Interpreter::new(cpp.clone()).into(), cpp, explorations: Arc::default() }
    }
}

#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct QueryError(pub String);

impl Backend {
    pub fn new(loaded: Loaded, config: Config, native: Native, facts: Arc<Facts>) -> Self {
        let target = loaded.target.clone();
        Self {
            program: Program::new(target.clone(), native.interpreter).into(),
            legal: LegalTypes::inferred(&target, &facts).into(),
            roots: find_roots(&target, &facts, &config),
            cpp: native.cpp,
            explorations: native.explorations,
            surveys: OnceLock::new(),
            findings: OnceLock::new(),
            has_features: OnceLock::new(),
            has_stack_arguments: OnceLock::new(),
            loaded,
            config,
            target,
            facts,
        }
    }

    /// Every root, explored on first use.
    pub fn surveys(&self) -> &[Survey] {
        self.surveys.get_or_init(|| {
            let budget = ROOT_BUDGET.min(EXPLORATION_BUDGET / self.roots.len().max(1));
            let surveys =
                self.roots.par_iter().with_max_len(1).map(|root| self.survey(root, budget)).collect();
            self.explorations.trim(self.roots.len());
            surveys
        })
    }

    /// Whether `surveys` would answer at once.
    pub fn is_explored(&self) -> bool {
        self.surveys.get().is_some()
    }

    /// One of the TableGen files, as it was when the backend was loaded.
    pub fn file(&self, id: FileId) -> Option<&SourceFile> {
        self.loaded.records.files.iter().find(|file| file.id == id).map(|file| &**file)
    }

    /// The TableGen text of a span.
    pub fn text(&self, span: Span) -> &str {
        self.file(span.file).and_then(|file| file.text.get(span.range())).unwrap_or_default()
    }

    fn survey(&self, root: &Root, budget: usize) -> Survey {
        let settings = self.config.settings_for(&self.target[root.convention].name);
        let vocabulary = Vocabulary::of(&self.program, Entry::Generated(root.convention));
        let lowering =
            Lowering::new(root.direction, &settings, &self.facts, &self.legal, &vocabulary, root.uses.iter());
        let surroundings = (vocabulary, lowering);
        Survey::new(root.clone(), self.program.clone(), settings, surroundings, &self.explorations, budget)
    }
}
