//! Finds the machines of a backend whose calls differ.
//!
//! It starts from each registered architecture, and varies only what the code has read: the systems
//! that it compares the triple with, the features that it tests, and the names of ABIs.

use std::sync::{Arc, Mutex};

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::trials::{MAX_TRIALS, Tester, Trial, spec, with_features};
use super::{Factory, Instance};
use crate::call::{Assumption, Machine, MachineSet, Query};
use crate::cpp::host::{architecture_of, triples_asked_for};
use crate::parallel::lock;

/// The machines that a check keeps to. There are none if the backend has only open subtargets.
#[derive(Debug, Default)]
pub(crate) struct Machines {
    /// The default first, and the plainer before the richer.
    pub list: Vec<Arc<Instance>>,
    /// The user has named them, so that the backend may have others.
    pub are_chosen: bool,
    denials: Mutex<FxHashMap<Assumption, MachineSet>>,
}

/// Trials are made in any order, and then admitted in a fixed one.
struct Search<'a> {
    tester: &'a Tester<'a>,
    found: Vec<Arc<Instance>>,
    fingerprints: FxHashSet<u64>,
    tried: FxHashSet<Machine>,
}

impl Machines {
    pub(crate) fn chosen(factory: &Factory, machines: &[Machine]) -> Result<Self, String> {
        if machines.len() > MachineSet::CAPACITY {
            return Err(format!("at most {} machines can be checked at once", MachineSet::CAPACITY));
        }
        Ok(Self {
            list: machines.iter().map(|it| factory.make(it)).try_collect()?,
            are_chosen: true,
            ..Self::default()
        })
    }

    /// Makes anew those that an earlier search has found.
    pub(crate) fn again(factory: &Factory, found: &[Machine]) -> Self {
        Self { list: found.par_iter().map(|it| factory.instance(it)).collect(), ..Self::default() }
    }

    /// `queries` are those that the rules ask.
    pub(crate) fn of(factory: &Factory, queries: &[Query]) -> Self {
        let tester = &Tester::new(factory, queries);
        let (found, fingerprints, tried) = Default::default();
        let mut search = Search { tester, found, fingerprints, tried };
        let triples = factory.architectures.iter().map(|it| it.0.spelling().to_owned()).collect_vec();
        let triples = if triples.is_empty() { vec![String::new()] } else { triples };
        let architectures = search.try_all(triples.into_iter().map(with_triple));
        // One that differs from an earlier one in its byte order alone is tried only at its richest.
        let (architectures, mirrored): (Vec<_>, Vec<_>) = architectures.iter().cloned().partition(|it| {
            architectures
                .iter()
                .find(|other| width(other) == width(it))
                .is_some_and(|first| Arc::ptr_eq(first, it) || !is_mirror(first, it))
        });
        let systems = architectures.iter().chain(&mirrored).map(systems_of).collect_vec();
        let (of_systems, of_features): (_, Vec<_>) = rayon::join(
            || tester.try_all(&systems.concat()),
            || architectures.par_iter().map(|it| tester.switch_features(it)).collect(),
        );
        search.admit(of_systems);
        let combine = |(base, trials)| search.combine_features(base, trials);
        // The names are wanted later, and a core is often idle here.
        let (richest, ()) = rayon::join(
            || architectures.iter().zip(of_features).map(combine).collect_vec(),
            || architectures.iter().for_each(|it| _ = factory.abi_names(spec(it))),
        );
        let rich_mirrors = mirrored.iter().filter_map(|mirror| {
            let (_, rich) = architectures.iter().zip(&richest).find(|(it, _)| width(it) == width(mirror))?;
            Some(Machine { triple: spec(mirror).triple.clone(), ..rich.clone() })
        });
        let bases = architectures.iter().map(|it| spec(it).clone()).interleave(richest.iter().cloned());
        let abis = bases.flat_map(|base| {
            let names = factory.abi_names(&base).into_iter();
            names.map(move |abi| Machine { abi: abi.to_string(), ..base.clone() })
        });
        // A system may matter only together with a feature, as a hard-float one does.
        let combined = systems.iter().zip(&richest).flat_map(|(systems, rich)| {
            systems.iter().map(|system| Machine { triple: system.triple.clone(), ..rich.clone() })
        });
        search.try_all(rich_mirrors.chain(abis).chain(combined).collect_vec());
        search.found.truncate(MachineSet::CAPACITY);
        Self { list: search.found, ..Self::default() }
    }

    pub(crate) fn only(&self, index: usize) -> MachineSet {
        MachineSet::only(self.list.len(), index)
    }

    /// Those that give the other answer, whatever the call.
    pub(crate) fn denying(&self, answer: Assumption) -> MachineSet {
        let known = lock(&self.denials).get(&answer).copied();
        known.unwrap_or_else(|| {
            let denies = |it: &Arc<Instance>| it.fixed_answer(answer.query) == Some(!answer.holds);
            let machines = MachineSet::of(self.list.len(), |index| self.list.get(index).is_some_and(denies));
            *lock(&self.denials).entry(answer).or_insert(machines)
        })
    }
}

fn with_triple(triple: String) -> Machine {
    Machine { triple, ..Machine::default() }
}

fn width(instance: &Instance) -> u32 {
    architecture_of(&spec(instance).triple).bits
}

fn is_mirror(a: &Instance, b: &Instance) -> bool {
    a.data_layout().is_big_endian() != b.data_layout().is_big_endian() && a.legal_types() == b.legal_types()
}

fn systems_of(instance: &Arc<Instance>) -> Vec<Machine> {
    let triple = &spec(instance).triple;
    let triples = if triple.is_empty() {
        Vec::new()
    } else {
        triples_asked_for(triple, &lock(&instance.consulted).asked.triple)
    };
    triples.into_iter().map(with_triple).collect()
}

impl Search<'_> {
    /// Keeps and gives those that llc accepts and that are like none before them.
    fn try_all(&mut self, machines: impl IntoIterator<Item = Machine>) -> Vec<Arc<Instance>> {
        let trials = self.try_new(machines);
        self.admit(trials)
    }

    fn try_new(&self, machines: impl IntoIterator<Item = Machine>) -> Vec<Trial> {
        let room = MAX_TRIALS.saturating_sub(self.tried.len());
        let new = machines.into_iter().unique().filter(|it| !self.tried.contains(it));
        self.tester.try_all(&new.take(room).collect_vec())
    }

    fn admit(&mut self, trials: Vec<Trial>) -> Vec<Arc<Instance>> {
        let first = self.found.len();
        for Trial { instance, fingerprint } in trials {
            let is_new = self.tried.len() < MAX_TRIALS && self.tried.insert(spec(&instance).clone());
            if is_new && fingerprint.is_some_and(|it| self.fingerprints.insert(it)) {
                self.found.push(instance);
            } else if self.found.iter().all(|kept| spec(kept) != spec(&instance)) {
                self.tester.factory.forget(spec(&instance));
            }
        }
        self.found[first..].to_vec()
    }

    /// `trials` each switch a feature of `base`. Gives the machine that has the most types.
    fn combine_features(&mut self, base: &Arc<Instance>, trials: Vec<Trial>) -> Machine {
        let kept = self.admit(trials);
        let legal = base.legal_types();
        let (mut richer, others): (Vec<_>, Vec<_>) =
            kept.into_iter().partition(|it| it.legal_types().iter().any(|ty| !legal.contains(ty)));
        richer.sort_by_key(|it| std::cmp::Reverse(it.legal_types().len()));
        let mut richest = richer.first().unwrap_or(base).clone();
        for other in richer.iter().skip(1) {
            let own = richest.legal_types();
            if other.legal_types().iter().any(|ty| !own.contains(ty)) {
                let trials = self.try_new([with_features(&richest, &spec(other).features)]);
                let mut both = trials.iter().filter_map(Trial::accepted);
                richest = both.find(|it| it.legal_types().len() > own.len()).cloned().unwrap_or(richest);
                self.admit(trials);
            }
        }
        // A feature that picks another convention may show only once there are types for it.
        let choosers = others.iter().filter(|it| it.legal_types() == legal);
        self.try_all(choosers.map(|other| with_features(&richest, &spec(other).features)).collect_vec());
        spec(&richest).clone()
    }
}
