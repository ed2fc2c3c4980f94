//! What code reads of a machine, which shows the other machines that it would run alike on.

use std::cell::RefCell;
use std::collections::BTreeSet;

use super::Instance;
use crate::cpp::host::{Eval, FeatureTable, Properties, TriplePart, Value, add_new};
use crate::cxx::eval::{Source, SourcesRead};
use crate::span::Name;
use crate::types::ValueType;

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
    /// Those whose bits it has tested.
    pub bits: Vec<usize>,
    /// Those whose legality or registers it has asked for.
    pub types: Vec<ValueType>,
    pub triple: Vec<(TriplePart, Name)>,
    /// In the memory of the machine that it ran on.
    pub sources: SourcesRead,
}

/// The results of one piece of code on some machines.
pub(crate) struct SharedRuns<'a, T>(Vec<(&'a Instance, Consulted, T)>);

impl<T> Default for SharedRuns<'_, T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<'a, T: Clone> SharedRuns<'a, T> {
    /// A machine takes the result of an earlier one, if it agrees in all that was read.
    pub(crate) fn on(&mut self, instance: &'a Instance, run: impl FnOnce() -> T) -> T {
        if let Some((.., result)) = self.0.iter().find(|(earlier, read, _)| instance.is_like(earlier, read)) {
            return result.clone();
        }
        let (result, read) = Consulted::by(run);
        self.0.push((instance, read, result.clone()));
        result
    }
}

impl Consulted {
    /// Takes what a run has read so far out of it.
    pub(crate) fn taken_from(run: &mut Eval, table: &FeatureTable) -> Self {
        let Properties { subtarget, lowering, .. } = run.host.properties();
        let owners = [subtarget.and_then(Value::object), lowering.and_then(Value::object), run.reads.watched];
        let of_fields = run.reads.sources.iter().filter_map(|source| match *source {
            Source::Field(object, name) if owners.contains(&Some(object)) => table.by_field.get(&name),
            _ => None,
        });
        let samples = of_fields
            .flat_map(|all| all.iter().step_by(if all.len() > MAX_LEVELS { all.len() / 2 } else { 1 }));
        Self {
            features: samples.copied().chain(run.host.session.tested_features.drain(..)).collect(),
            bits: std::mem::take(&mut run.host.session.tested_bits),
            types: std::mem::take(&mut run.host.session.asked_types),
            triple: std::mem::take(&mut run.host.session.asked_of_triple),
            sources: std::mem::take(&mut run.reads.sources),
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

    /// Tells the innermost `by`, if there is one.
    pub(crate) fn note(&self) {
        NOTED.with_borrow_mut(|noted| noted.iter_mut().for_each(|noted| noted.include(self)));
    }

    pub(crate) fn include(&mut self, other: &Self) {
        self.features.extend(&other.features);
        self.sources.extend(&other.sources);
        other.bits.iter().for_each(|&it| add_new(&mut self.bits, it));
        other.types.iter().for_each(|&it| add_new(&mut self.types, it));
        other.triple.iter().for_each(|&it| add_new(&mut self.triple, it));
    }
}
