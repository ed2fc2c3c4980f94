//! The entry conventions, which LLVM enters from outside, each explored, and the witnesses drawn from them.

mod conflict;
mod entries;
pub(crate) mod names;
mod selection;
mod witness;

use std::sync::{Arc, Mutex, OnceLock};

use rustc_hash::FxHashMap;

pub(crate) use conflict::SaveConflict;
pub(crate) use entries::{EntryConvention, Standing, find_entries};
pub(crate) use witness::{Occurrence, Witness};

use crate::assignment::{AssignFn, Invocation, Lowering, On, Program, Request, Vocabulary, lay_out};
use crate::call::{Assumption, Condition, MachineSet};
use crate::config::Settings;
use crate::exploration::{CallSet, Exploration, GENERAL_CALLING_CONVS, Input, Inputs, Kind, Trace};
use crate::layout::Layout;
use crate::machine::{Instance, Machines};
use crate::parallel::lock;
use crate::span::{Name, name};
use crate::target::{ConventionId, RuleId};
use crate::types::{Direction, Flags, Signature, ValueType};

/// One entry convention, explored.
#[derive(Debug)]
pub(crate) struct Analysis {
    pub entry: EntryConvention,
    /// The entry convention and all that it delegates to.
    pub closure: Vec<ConventionId>,
    pub program: Arc<Program>,
    pub machines: Arc<Machines>,
    /// What runs the hooks where there are no machines.
    open: Option<Arc<Instance>>,
    pub settings: Settings,
    pub vocabulary: Vocabulary,
    pub lowering: Lowering,
    pub exploration: Arc<Exploration>,
    /// What the settings decide. Exploration ignores it, so that no setting makes a rule look dead.
    pub base: CallSet,
    pub save_conflicts: OnceLock<Vec<SaveConflict>>,
    /// What is left of the entry's scope on each machine.
    scopes: Vec<OnceLock<Condition>>,
    machines_served: MachineSet,
    /// Several lints ask for the same calls.
    narrowed: Mutex<FxHashMap<Narrowing, Option<CallSet>>>,
}

type Narrowing = (CallSet, Condition, Flags);

impl Analysis {
    pub(crate) fn new(
        entry: EntryConvention,
        program: Arc<Program>,
        (machines, open): (Arc<Machines>, Option<Arc<Instance>>),
        settings: Settings,
        (vocabulary, lowering): (Vocabulary, Lowering),
        explore: impl FnOnce(&Program, Inputs) -> Arc<Exploration>,
    ) -> Self {
        let mut base = CallSet::of(&settings);
        let big_endian = lowering
            .data_layout
            .as_ref()
            .map(|layout| Assumption { query: "isBigEndian()".into(), holds: layout.is_big_endian() });
        big_endian
            .filter(|known| vocabulary.queries.contains(&known.query))
            .iter()
            .chain(&settings.assume)
            .for_each(|&known| base.assume(known));
        let focus = Condition::All(vec![entry.scope.clone(), base.condition()]);
        let open_queries =
            vocabulary.queries.iter().filter(|&&it| settings.assume.iter().all(|given| given.query != it));
        let answers = open_queries.flat_map(|&query| [false, true].map(|holds| Assumption { query, holds }));
        let denials = answers.map(|it| (it, machines.denying(it))).collect();
        let inputs =
            Inputs { focus, denials, ..Inputs::new(&vocabulary, &lowering, entry.may_split_results) };
        let exploration = explore(&program, inputs);
        let closure = program.closure(entry.convention);
        Self {
            scopes: vec![OnceLock::new(); machines.list.len()],
            machines_served: entry.scope.machines(true),
            entry,
            closure,
            program,
            machines,
            open,
            settings,
            vocabulary,
            lowering,
            exploration,
            base,
            save_conflicts: OnceLock::new(),
            narrowed: Mutex::default(),
        }
    }

    pub(crate) fn name(&self) -> Name {
        self.program.target[self.entry.convention].name
    }

    pub(crate) fn is_for_arguments(&self) -> bool {
        self.entry.direction == Direction::Arguments
    }

    pub(crate) fn rules(&self) -> impl Iterator<Item = RuleId> {
        self.closure.iter().flat_map(|&convention| self.program.rules(convention))
    }

    /// Whether a rule may act in ways that the search has not seen.
    pub(crate) fn is_undecided(&self, rule: RuleId) -> bool {
        !self.exploration.is_complete || self.exploration.reach.undecided.contains(&rule)
    }

    pub(crate) fn inputs(&self) -> &[Input] {
        &self.exploration.inputs.list
    }

    /// An input's ways through the rules when every register is taken, in call sets that fit `call_set`.
    pub(crate) fn rule_paths<'a>(
        &'a self,
        input: &'a Input,
        call_set: &'a CallSet,
    ) -> impl Iterator<Item = &'a Trace> {
        let index = self.inputs().iter().position(|other| std::ptr::eq(other, input));
        self.exploration.slices.iter().flat_map(move |slice| {
            let graph = &slice.graph;
            let own = index.and_then(|index| graph.rule_paths_by_input.get(&index));
            let paths = own.into_iter().flatten().map(|&path| &graph.rule_paths[path as usize]);
            let fitting = paths.filter(|path| graph.call_sets[path.call_set].is_compatible(call_set));
            fitting.map(|path| &slice.traces[path.trace])
        })
    }

    /// Whether a value of this type can reach a rule as SelectionDAG hands it over.
    pub(crate) fn really_acts_on(&self, rule: RuleId, ty: ValueType) -> bool {
        self.exploration
            .reach
            .acts_of(rule)
            .iter()
            .any(|act| act.location_type == ty && act.kind != Kind::Hypothetical)
    }

    /// `call_set`, narrowed to a call that the settings allow, that the convention serves and that meets
    /// `condition`. The calling convention is C if it can be.
    pub(crate) fn narrow(&self, call_set: &CallSet, condition: &Condition, flags: Flags) -> Option<CallSet> {
        let key = (call_set.clone(), condition.clone(), flags);
        let known = lock(&self.narrowed).get(&key).cloned();
        known.unwrap_or_else(|| {
            let narrowed = self.narrow_anew(call_set, condition, flags);
            lock(&self.narrowed).insert(key, narrowed.clone());
            narrowed
        })
    }

    fn narrow_anew(&self, call_set: &CallSet, condition: &Condition, flags: Flags) -> Option<CallSet> {
        let call_set = call_set.meet(&self.base)?;
        let on_some_machine = |call_set: &CallSet| {
            let both = [self.scope_for(call_set), condition];
            both.iter().all(|it| call_set.evaluate(it, flags) != Some(false)).then_some(())?;
            let possible = MachineSet(self.machines_served.0 & condition.machines(true).0);
            let mut on_one = self.on_each_among(call_set, possible);
            on_one
                .find_map(|call_set| call_set.satisfying_all(&[self.scope_for(&call_set), condition], flags))
        };
        let with_id = |id: &str| on_some_machine(&call_set.under(id.into())?);
        GENERAL_CALLING_CONVS.into_iter().find_map(with_id).or_else(|| {
            let mut call_set = on_some_machine(&call_set)?;
            call_set.calling_conv.get_or_insert_with(|| "PreserveMost".into());
            Some(call_set)
        })
    }

    /// The entry's scope, which is far shorter where the machine is decided.
    fn scope_for(&self, call_set: &CallSet) -> &Condition {
        let (machines, scope) = (call_set.machines(), &self.entry.scope);
        let index = machines.0.trailing_zeros() as usize;
        let own = self.scopes.get(index).filter(|_| machines == self.machines.only(index));
        own.map_or(scope, |own| own.get_or_init(|| scope.on_machine(index)))
    }

    /// `call_set` on each machine that answers as it does. The settings' assumptions beat a machine.
    pub(crate) fn on_each_machine(&self, call_set: &CallSet) -> impl Iterator<Item = CallSet> + use<'_> {
        self.on_each_among(call_set, MachineSet(u64::MAX))
    }

    fn on_each_among(
        &self,
        call_set: &CallSet,
        machines: MachineSet,
    ) -> impl Iterator<Item = CallSet> + use<'_> {
        let is_own = |it: &&Assumption| self.settings.assume.iter().all(|given| given.query != it.query);
        let denying = call_set.assumptions().iter().filter(is_own).map(|&it| self.machines.denying(it));
        let possible = MachineSet(
            denying.fold(call_set.machines().0 & machines.0, |possible, denying| possible & !denying.0),
        );
        let (call_set, count) = (call_set.clone(), self.machines.list.len());
        let indices = (0..count.max(1)).filter(move |&index| count == 0 || possible.contains(index));
        indices.map(move |index| call_set.on(self.machines.only(index)))
    }

    /// The layout that `cclint layout` gives when told of `call_set`.
    pub(crate) fn lay_out(&self, signature: &Signature, call_set: &CallSet) -> Option<Layout> {
        let request = self.request(call_set);
        let is_real = |on: &On<'_>| {
            on.invocation == Invocation::Forced
                && !self.entry.uses.is_empty()
                && self.entry.standing == Standing::Declared
        };
        let chosen = request
            .on
            .filter(is_real)
            .map(|on| Request { on: Some(On { invocation: Invocation::Chosen, ..on }), ..request });
        let is_own = |layout: &Layout| {
            layout.convention == self.name()
                || layout.parts().flat_map(|it| &it.trace).any(|step| step.convention == self.name())
        };
        chosen
            .and_then(|it| lay_out(it, signature).ok())
            .filter(is_own)
            .or_else(|| lay_out(request, signature).ok())
    }

    pub(crate) fn request<'a>(&'a self, call_set: &'a CallSet) -> Request<'a> {
        let index = call_set.machines().0.trailing_zeros() as usize;
        let real = self.machines.list.get(index).map(|instance| On {
            instance,
            index,
            invocation: Invocation::Forced,
        });
        Request {
            on: real.or(self.open.as_deref().map(|instance| On {
                instance,
                index,
                invocation: Invocation::Direct,
            })),
            program: &self.program,
            assign_fn: Some(AssignFn::Generated(self.entry.convention)),
            lowering: &self.lowering,
            calling_conv: call_set.calling_conv.unwrap_or_else(|| name!("C")),
            assume: call_set.assumptions(),
        }
    }
}
