//! What code reads of a machine, which shows the other machines that it would run alike on.

use std::cell::RefCell;
use std::collections::BTreeSet;

use crate::cpp::host::{Asked, Eval, FeatureTable, Properties, Value};
use crate::cxx::eval::{Source, SourcesRead};

/// A field that more features set is a version or a family of processors, and only a few are tried.
const MAX_LEVELS: usize = 10;

thread_local! {
    /// Other threads may be running code on the same machine.
    static NOTED: RefCell<Option<Consulted>> = const { RefCell::new(None) };
}

/// The base facts that code has read, of which another machine may differ.
#[derive(Clone, Debug, Default)]
pub(crate) struct Consulted {
    /// Those that are worth switching, whether it has tested them or read their fields.
    pub features: BTreeSet<usize>,
    pub asked: Asked,
    /// In the memory of the machine that it ran on.
    pub sources: SourcesRead,
}

impl Consulted {
    /// Takes what a run has read so far out of it.
    pub(crate) fn taken_from(run: &mut Eval, table: &FeatureTable) -> Self {
        let Properties { subtarget, lowering, .. } = run.host.properties();
        let owners = [subtarget.and_then(Value::object), lowering.and_then(Value::object), run.reads.watched];
        let mut sources = run.reads.take_sources();
        sources.append(&mut run.host.session.sources_of_rules);
        let of_fields = sources.iter().filter_map(|source| match *source {
            Source::Field(object, name) if owners.contains(&Some(object)) => table.by_field.get(&name),
            _ => None,
        });
        let samples = of_fields
            .flat_map(|all| all.iter().step_by(if all.len() > MAX_LEVELS { all.len() / 2 } else { 1 }));
        Self {
            features: samples.copied().chain(run.host.session.tested_features.drain(..)).collect(),
            asked: std::mem::take(&mut run.host.session.asked),
            sources,
        }
    }

    /// Runs `body`, which must stay on this thread, and gives what it read.
    pub(crate) fn by<T>(body: impl FnOnce() -> T) -> (T, Self) {
        let outer = NOTED.replace(Some(Self::default()));
        let result = body();
        (result, NOTED.replace(outer).unwrap_or_default())
    }

    /// The same, but it costs nothing outside a `by`.
    pub(crate) fn by_if_wanted<T>(body: impl FnOnce() -> T) -> (T, Option<Self>) {
        if !Self::is_wanted() {
            return (body(), None);
        }
        let (result, read) = Self::by(body);
        (result, Some(read))
    }

    pub(crate) fn is_wanted() -> bool {
        NOTED.with_borrow(Option::is_some)
    }

    /// For one that is kept.
    pub(crate) fn shrunk(mut self) -> Self {
        self.sources.shrink_to_fit();
        self
    }

    /// Tells the innermost `by`, if there is one.
    pub(crate) fn note(&self) {
        NOTED.with_borrow_mut(|noted| noted.iter_mut().for_each(|noted| noted.include(self)));
    }

    /// For a machine that has taken over a run: the sources are in the memory of another.
    pub(crate) fn note_without_sources(&self) {
        NOTED.with_borrow_mut(|noted| noted.iter_mut().for_each(|noted| noted.include_without_sources(self)));
    }

    fn include(&mut self, other: &Self) {
        match self.sources.is_empty() {
            true => self.sources.clone_from(&other.sources),
            false => self.sources.extend(&other.sources),
        }
        self.include_without_sources(other);
    }

    pub(crate) fn include_without_sources(&mut self, other: &Self) {
        self.features.extend(&other.features);
        self.asked.include(&other.asked);
    }
}
