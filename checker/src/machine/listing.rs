//! Finds the machines of a backend whose calls differ.
//!
//! It starts from each registered architecture, and varies only what the code has read: the systems
//! that it compares the triple with, the features that it tests, and the names of ABIs.

use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::{Arc, Mutex};

use foldhash::quality::FixedState;
use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::consulted::Consulted;
use super::samples::Samples;
use super::{Factory, Instance};
use crate::call::{Assumption, Machine, MachineSet, Query};
use crate::cpp::Stop;
use crate::cpp::host::{architecture_of, triples_asked_for};
use crate::parallel::lock;

/// The most machines that are constructed in the search for those that differ.
const MAX_TRIALS: usize = 600;
/// How often features are added to a machine that earlier ones have made.
const ROUNDS: usize = 3;

/// The machines that a check keeps to. There are none if the backend has only open subtargets.
#[derive(Debug, Default)]
pub(crate) struct Machines {
    /// The default first, and the plainer before the richer.
    pub list: Vec<Arc<Instance>>,
    /// The user has named them, so that the backend may have others.
    pub are_chosen: bool,
    denials: Mutex<FxHashMap<Assumption, MachineSet>>,
}

struct Search<'a> {
    factory: &'a Factory,
    queries: &'a [Query],
    found: Vec<Arc<Instance>>,
    fingerprints: FxHashSet<u64>,
    tried: FxHashSet<Machine>,
    samples: Samples,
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
        let mut search = Search {
            factory,
            queries,
            found: Vec::new(),
            fingerprints: Default::default(),
            tried: Default::default(),
            samples: Default::default(),
        };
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
        // These are wanted later, and a core is often idle here.
        let prepare = || architectures.iter().for_each(|it| _ = factory.abi_names(spec(it)));
        let vary = || {
            search.try_all(systems.concat());
            architectures.iter().map(|it| search.add_features(it)).collect_vec()
        };
        let (richest, ()) = rayon::join(vary, prepare);
        let rich_mirrors = mirrored.iter().filter_map(|mirror| {
            let (_, rich) = architectures.iter().zip(&richest).find(|(it, _)| width(it) == width(mirror))?;
            Some(Machine { triple: spec(mirror).triple.clone(), ..rich.clone() })
        });
        search.try_all(rich_mirrors.collect_vec());
        let bases = architectures.iter().map(|it| spec(it).clone()).interleave(richest.iter().cloned());
        let abis = bases.flat_map(|base| {
            let names = factory.abi_names(&base).into_iter();
            names.map(move |abi| Machine { abi: abi.to_string(), ..base.clone() })
        });
        // A system may matter only together with a feature, as a hard-float one does.
        let combined = systems.iter().zip(&richest).flat_map(|(systems, rich)| {
            systems.iter().map(|system| Machine { triple: system.triple.clone(), ..rich.clone() })
        });
        search.try_all(abis.chain(combined).collect_vec());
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

fn spec(instance: &Instance) -> &Machine {
    static NONE: Machine =
        Machine { triple: String::new(), cpu: String::new(), features: String::new(), abi: String::new() };
    instance.machine.as_ref().unwrap_or(&NONE)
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
        self.trials(machines)
            .into_iter()
            .filter_map(|(instance, is_new)| is_new.then_some(instance))
            .collect()
    }

    /// Gives all that llc accepts, and whether each is kept.
    fn trials(&mut self, machines: impl IntoIterator<Item = Machine>) -> Vec<(Arc<Instance>, bool)> {
        let room = MAX_TRIALS.saturating_sub(self.tried.len());
        let new = machines.into_iter().filter(|it| self.tried.insert(it.clone())).take(room).collect_vec();
        let judge = |machine: &Machine| {
            let instance = self.factory.instance(machine);
            let (print, read) = Consulted::by(|| fingerprint(&instance, self.queries, &self.samples));
            lock(&instance.consulted).include_without_sources(&read);
            Some((print?, instance))
        };
        let accepted: Vec<_> = new.par_iter().with_max_len(1).filter_map(judge).collect();
        let judged = accepted
            .into_iter()
            .map(|(print, instance)| (instance, self.fingerprints.insert(print)))
            .collect_vec();
        self.found.extend(judged.iter().filter(|it| it.1).map(|it| it.0.clone()));
        new.iter()
            .filter(|&it| self.found.iter().all(|kept| spec(kept) != it))
            .for_each(|it| self.factory.forget(it));
        judged
    }

    /// Switches each feature that the code reads, on the first machine where it is read: a test may
    /// come only after another has passed. Gives the machine that has the most types.
    fn add_features(&mut self, base: &Arc<Instance>) -> Machine {
        let records = &self.factory.blueprint.features.records;
        let with = |instance: &Instance, features: &str| {
            spec(instance).overridden_by(&Machine { features: features.into(), ..Machine::default() })
        };
        let (mut parents, mut switched, mut kept) = (vec![base.clone()], FxHashSet::default(), Vec::new());
        for _ in 0..ROUNDS {
            let mut children = Vec::new();
            for parent in &parents {
                let read = lock(&parent.consulted)
                    .features
                    .iter()
                    .copied()
                    .filter(|&it| switched.insert(it))
                    .collect_vec();
                let flag = |index| {
                    format!(
                        "{}{}",
                        if parent.has_feature(index) { '-' } else { '+' },
                        records.features[index].key
                    )
                };
                children.extend(read.into_iter().map(|index| with(parent, &flag(index))));
            }
            let judged = self.trials(children);
            kept.extend(judged.iter().filter(|it| it.1).map(|it| it.0.clone()));
            parents = judged.into_iter().map(|it| it.0).collect();
        }
        let legal = base.legal_types();
        let (mut richer, others): (Vec<_>, Vec<_>) =
            kept.into_iter().partition(|it| it.legal_types().iter().any(|ty| !legal.contains(ty)));
        richer.sort_by_key(|it| std::cmp::Reverse(it.legal_types().len()));
        let mut richest = richer.first().unwrap_or(base).clone();
        for other in richer.iter().skip(1) {
            let own = richest.legal_types();
            let both = other
                .legal_types()
                .iter()
                .any(|ty| !own.contains(ty))
                .then(|| self.trials([with(&richest, &spec(other).features)]));
            let both =
                both.into_iter().flatten().map(|it| it.0).find(|it| it.legal_types().len() > own.len());
            richest = both.unwrap_or(richest);
        }
        // A feature that picks another convention may show only once there are types for it.
        let choosers = others.iter().filter(|it| it.legal_types() == legal);
        self.try_all(choosers.map(|other| with(&richest, &spec(other).features)).collect_vec());
        spec(&richest).clone()
    }
}

/// `None` for a machine that llc refuses, or whose ABI it warns of.
fn fingerprint(instance: &Arc<Instance>, queries: &[Query], samples: &Samples) -> Option<u64> {
    if matches!(instance.stop, Some(Stop::Abort { .. }))
        || !instance.warnings.is_empty() && !spec(instance).abi.is_empty()
    {
        return None;
    }
    let (mut hasher, layout) = (FixedState::default().build_hasher(), instance.data_layout());
    let answers = queries
        .iter()
        .map(|&query| instance.answer(query, &mut super::instance::PlainCall::default()))
        .collect_vec();
    let legal = instance.legal_types();
    let aligns = legal.iter().map(|&ty| layout.align_of(ty)).collect_vec();
    (legal, aligns, layout.is_big_endian(), layout.pointer_bits(0), answers).hash(&mut hasher);
    samples.of(instance)?.hash(&mut hasher);
    Some(hasher.finish())
}
