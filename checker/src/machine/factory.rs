//! Makes a backend's machines from what llc would be told, and says why one cannot be made.

use std::sync::{Arc, Mutex, OnceLock};

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::construct::{Order, Subtarget, construct, most_derived};
use super::instance::{BUDGET, Blueprint, Instance, PlainCall};
use crate::call::{Call, Condition, Machine, Query};
use crate::cpp::host::{Architecture, Context, FeatureTable, Registration, Session, architecture_of};
use crate::cpp::{CppSources, Function, Interpreter, Mentions, Stop};
use crate::cxx::eval::Heap;
use crate::cxx::library::FunctionId;
use crate::parallel::lock;
use crate::span::Name;
use crate::spelling::did_you_mean;
use crate::state::CallState;
use crate::target::Target;
use crate::types::DataLayout;

/// An ABI's name that no backend has, so that the code compares it with all that it does have.
const NO_SUCH_ABI: &str = "?";
const LISTED_NAMES: usize = 12;

#[derive(Debug)]
pub struct Factory {
    pub(super) blueprint: Arc<Blueprint>,
    /// Each with the class of its target machine: little-endian ones first, then the widest.
    pub(super) architectures: Vec<(Architecture, Name)>,
    /// Whether it has a subtarget that can be constructed. If not, there are only open ones.
    pub is_real: bool,
    /// Why the subtarget that it does declare cannot be constructed.
    pub(crate) obstacle: Option<Stop>,
    instances: Mutex<FxHashMap<Machine, Arc<Instance>>>,
    abis: Mutex<FxHashMap<String, Vec<Name>>>,
    pub(super) flag_tests: Mutex<FxHashMap<Query, Option<Condition>>>,
    mentions: Mutex<FxHashMap<FunctionId, Arc<Mentions>>>,
    open: OnceLock<Arc<Instance>>,
    undecided: OnceLock<Instance>,
}

impl Factory {
    pub(crate) fn new(interpreter: Arc<Interpreter>, target: Arc<Target>) -> Self {
        let features = FeatureTable::new(target.subtarget.clone());
        let blueprint = Arc::new(Blueprint {
            interpreter,
            target,
            features,
            tables: Default::default(),
            first_heap: OnceLock::new(),
        });
        let mut architectures = registered(&blueprint);
        architectures.sort_by_key(|(it, _)| (!it.is_little_endian, std::cmp::Reverse(it.bits)));
        // A subtarget with no constructor is a mere interface, whose answers are free.
        let library = &blueprint.interpreter.cpp().library;
        let subtarget = most_derived(library, "TargetSubtargetInfo");
        let is_real = subtarget.is_some_and(|class| !library.constructors(class).is_empty());
        let (instances, abis, flag_tests, mentions, open, undecided) = Default::default();
        let mut factory = Self {
            blueprint,
            architectures,
            is_real,
            obstacle: None,
            instances,
            abis,
            flag_tests,
            mentions,
            open,
            undecided,
        };
        let make_both = || {
            rayon::join(|| factory.instance(&factory.completed(&Machine::default())), || factory.undecided())
                .0
        };
        let default = is_real.then(make_both);
        factory.obstacle =
            default.and_then(|it| it.stop.clone()).filter(|stop| matches!(stop, Stop::Unknown { .. }));
        factory.is_real &= factory.obstacle.is_none();
        factory
    }

    pub(crate) fn interpreter(&self) -> &Arc<Interpreter> {
        &self.blueprint.interpreter
    }

    pub(crate) fn cpp(&self) -> &CppSources {
        self.blueprint.interpreter.cpp()
    }

    pub(crate) fn mentions_of(&self, function: &Function) -> Arc<Mentions> {
        let known = lock(&self.mentions).get(&function.id).cloned();
        known.unwrap_or_else(|| {
            let mentions = function.mentions(&self.blueprint.target);
            lock(&self.mentions).entry(function.id).or_insert(mentions.into()).clone()
        })
    }

    /// The subtarget's methods that llvm-tblgen generates.
    pub(crate) fn getters(&self) -> impl Iterator<Item = Name> {
        self.blueprint.features.getters()
    }

    /// With the default triple if it has none.
    pub fn completed(&self, machine: &Machine) -> Machine {
        let default = self.architectures.first().filter(|_| machine.triple.is_empty());
        Machine {
            triple: default.map_or(&*machine.triple, |it| it.0.spelling()).to_owned(),
            ..machine.clone()
        }
    }

    fn machine_class(&self, triple: &str) -> Option<Name> {
        let own = self.architectures.iter().find(|it| it.0.name == architecture_of(triple).name);
        own.map(|it| it.1).or_else(|| most_derived(&self.cpp().library, "TargetMachine"))
    }

    /// Cached. It may be one that llc refuses.
    pub(super) fn instance(&self, machine: &Machine) -> Arc<Instance> {
        let known = lock(&self.instances).get(machine).cloned();
        known.unwrap_or_else(|| {
            let order =
                Order { machine, class: self.machine_class(&machine.triple), subtarget: Subtarget::Real };
            let made = construct(&self.blueprint, &order, &mut PlainCall::default()).0;
            lock(&self.instances).entry(machine.clone()).or_insert(made.into()).clone()
        })
    }

    /// Frees a machine that turned out to be like another.
    pub(super) fn forget(&self, machine: &Machine) {
        lock(&self.instances).remove(machine);
    }

    /// A machine that the user asks for, or why llc would not make it.
    pub(crate) fn make(&self, given: &Machine) -> Result<Arc<Instance>, String> {
        let machine = self.completed(given);
        self.check_names(&machine)?;
        let instance = self.instance(&machine);
        match &instance.stop {
            Some(Stop::Abort { message, span }) => {
                let place = span
                    .and_then(|span| self.cpp().location(span))
                    .map_or(String::new(), |it| format!(" at {it}"));
                Err(format!("the backend refuses this machine ({machine}){place}: {message}"))
            }
            _ => Ok(instance),
        }
    }

    /// Whether the triple is of one of its architectures. Without any, it may be.
    pub fn has_architecture(&self, triple: &str) -> bool {
        self.architectures.is_empty()
            || self.architectures.iter().any(|it| it.0.name == architecture_of(triple).name)
    }

    pub fn are_of_one_architecture(triples: [&str; 2]) -> bool {
        triples.into_iter().map(|triple| architecture_of(triple).name).all_equal()
    }

    pub fn architecture_names(&self) -> impl Iterator<Item = &'static str> + Clone {
        self.architectures.iter().map(|it| it.0.spelling())
    }

    /// The machine without the CPU and the features that llc would warn of and pass over, and those.
    pub fn recognized(&self, machine: &Machine) -> (Machine, Vec<String>) {
        let table = &self.blueprint.features;
        let flags = machine.features.split(',').filter(|flag| !flag.is_empty());
        let (known, unknown): (Vec<_>, Vec<_>) = flags
            .partition(|flag| flag.get(1..).is_some_and(|key| table.with_key(&key.to_lowercase()).is_some()));
        let has_cpu = ["", "generic"].contains(&&*machine.cpu)
            || table.records.processors.iter().any(|it| it.name == machine.cpu);
        let dropped = (!has_cpu)
            .then_some(&*machine.cpu)
            .into_iter()
            .chain(unknown.into_iter().filter(|flag| !flag.starts_with('-')));
        let cpu = if has_cpu { machine.cpu.clone() } else { String::new() };
        (Machine { cpu, features: known.join(","), ..machine.clone() }, dropped.map(str::to_owned).collect())
    }

    /// One whose subtarget answers as `call` does.
    pub(crate) fn open_for(&self, triple: &str, call: &mut dyn Call) -> Instance {
        let machine = Machine { triple: triple.into(), ..Machine::default() };
        let class = self.machine_class(triple).filter(|_| !self.is_real);
        construct(&self.blueprint, &Order { machine: &machine, class, subtarget: Subtarget::Open }, call).0
    }

    /// One with an open subtarget, to run hooks on where the legal types are already known.
    pub(crate) fn open(&self) -> Arc<Instance> {
        self.open.get_or_init(|| self.open_for("", &mut PlainCall::default()).into()).clone()
    }

    /// One whose `maybe_legal` holds all that any subtarget could make legal.
    pub(super) fn undecided(&self) -> &Instance {
        let order = Order { machine: &Machine::default(), class: None, subtarget: Subtarget::Unknown };
        self.undecided.get_or_init(|| construct(&self.blueprint, &order, &mut PlainCall::default()).0)
    }

    /// The names that the constructors compare an ABI's name with.
    pub(super) fn abi_names(&self, machine: &Machine) -> Vec<Name> {
        let known = lock(&self.abis).get(&machine.triple).cloned();
        known.unwrap_or_else(|| {
            let names = self.compared_with(&Machine { abi: NO_SUCH_ABI.into(), ..machine.clone() });
            lock(&self.abis).entry(machine.triple.clone()).or_insert(names).clone()
        })
    }

    fn compared_with(&self, machine: &Machine) -> Vec<Name> {
        let order = Order { machine, class: self.machine_class(&machine.triple), subtarget: Subtarget::Real };
        let compared = construct(&self.blueprint, &order, &mut PlainCall::default()).1;
        compared.into_iter().filter(|name| !name.is_empty() && **name != *NO_SUCH_ABI).unique().collect()
    }

    fn check_names(&self, machine: &Machine) -> Result<(), String> {
        let records = &self.blueprint.features.records;
        if !self.has_architecture(&machine.triple) {
            let word = machine.triple.split('-').next().unwrap_or_default();
            return Err(unknown("architecture", word, self.architecture_names()));
        }
        let cpus = records.processors.iter().map(|it| &*it.name);
        if !machine.cpu.is_empty() && machine.cpu != "generic" && !cpus.clone().contains(&*machine.cpu) {
            return Err(unknown("CPU", &machine.cpu, cpus));
        }
        let mut keys =
            machine.features.split(',').map(|flag| flag.get(1..).unwrap_or_default().to_lowercase());
        if let Some(key) = keys.find(|key| !key.is_empty() && self.blueprint.features.with_key(key).is_none())
        {
            return Err(unknown("feature", &key, records.features.iter().map(|it| &*it.key)));
        }
        let abis = if machine.abi.is_empty() { return Ok(()) } else { self.abi_names(machine) };
        // Some backends look only at how the name starts, as in `aapcs-linux`.
        let is_meant = |known: &Name| {
            machine.abi.strip_prefix(&**known).is_some_and(|rest| rest.is_empty() || rest.starts_with('-'))
        };
        if abis.iter().any(is_meant) {
            Ok(())
        } else {
            Err(unknown("ABI", &machine.abi, abis.iter().map(|name| &**name)))
        }
    }
}

fn unknown<'a>(what: &str, given: &str, known: impl Iterator<Item = &'a str> + Clone) -> String {
    let hint = match (did_you_mean(given, known.clone()), known.clone().count()) {
        (_, 0) => format!("; this backend has no {what} to choose"),
        (hint, count) if hint.is_empty() => {
            let more = if count > LISTED_NAMES { " and more" } else { "" };
            format!("; this backend has {}{more}", known.take(LISTED_NAMES).join(", "))
        }
        (hint, _) => hint,
    };
    format!("unknown {what} `{given}`{hint}")
}

/// Runs `LLVMInitialize…TargetInfo` and `LLVMInitialize…Target`.
fn registered(blueprint: &Blueprint) -> Vec<(Architecture, Name)> {
    let (mut heap, mut session) = (Heap::new(None), Session::default());
    let environment = blueprint.interpreter.environment();
    let mut context = Context::new(&mut heap, &mut session, environment);
    let is_registration =
        |name: &str| name.starts_with("LLVMInitialize") && name.trim_end_matches("Info").ends_with("Target");
    let (layout, mut call) = (DataLayout::natural(64), PlainCall::default());
    context.evaluate(&mut CallState::new(&blueprint.target, &layout, &mut call), BUDGET, |run| {
        for (id, _) in
            run.library.functions().filter(|(_, it)| it.body.is_some() && is_registration(&it.name))
        {
            // What was registered before a failure still counts.
            let _ = run.call_function(id, &[]);
        }
    });
    let class_of = |wanted| {
        session.registrations.iter().find_map(|it| match *it {
            Registration::MachineClass { target, class } if target == wanted => Some(class),
            _ => None,
        })
    };
    let architectures = session.registrations.iter().filter_map(|it| match *it {
        Registration::Architecture { target, name } => {
            Some((Architecture::named(name.as_ref()), class_of(target)?))
        }
        Registration::MachineClass { .. } => None,
    });
    architectures.unique_by(|it| it.0.name).collect()
}
