//! From something that exploration saw to the shortest real signature that shows it.

use itertools::Itertools;

use super::Analysis;
use crate::exploration::search::{Node, arguments_before};
use crate::exploration::{CallSet, Ending, Graph, Input, Prefix, Trace};
use crate::layout::{Layout, Place, PlacedArgument};
use crate::span::name;
use crate::types::{Argument, Flags, Signature};

/// On how many machines one occurrence is replayed, since their hooks may cut its values differently.
const MACHINES_TRIED: usize = 6;

/// An input's doing something after some earlier arguments. It may yet prove impossible, since
/// exploration does not weigh which types are legal together or which calls an entry convention serves.
#[derive(Clone, Copy)]
pub(crate) struct Occurrence<'s> {
    pub analysis: &'s Analysis,
    pub(super) graph: &'s Graph,
    pub input: &'s Input,
    pub trace: &'s Trace,
    pub before: &'s Node<Prefix>,
    pub call_set: &'s CallSet,
}

/// An occurrence that has been replayed: it is what the last argument of `layout` does.
#[derive(Clone)]
pub(crate) struct Witness<'s> {
    pub occurrence: Occurrence<'s>,
    /// Decided far enough to give the layout.
    pub call_set: CallSet,
    pub layout: Layout,
}

impl<'s> Occurrence<'s> {
    /// The number of arguments, this one included.
    pub(crate) fn length(&self) -> usize {
        self.before.length + 1
    }

    pub(crate) fn replay(&self) -> Option<Witness<'s>> {
        self.replay_in(self.call_set)
    }

    /// Replays in a call set that decides more than exploration had to.
    pub(crate) fn replay_in(&self, call_set: &CallSet) -> Option<Witness<'s>> {
        self.replay_before(&[], call_set)
    }

    /// The layout of a witness with one more argument after it, and the witness's call set.
    pub(crate) fn followed_by(&self, later: Argument) -> Option<(Layout, CallSet)> {
        self.replay_before(&[later], self.call_set).map(|it| (it.layout, it.call_set))
    }

    fn replay_before(&self, later: &[Argument], call_set: &CallSet) -> Option<Witness<'s>> {
        let machines = self.analysis.on_each_machine(&call_set.meet(&self.analysis.base)?);
        let has_input =
            |call_set: &CallSet| call_set.evaluate(&self.input.condition, Flags::empty()) != Some(false);
        let serves = |call_set: &CallSet| self.analysis.exploration.inputs.is_in_focus(call_set);
        let narrowed = |call_set: &CallSet, flags| {
            Some((self.analysis.narrow(call_set, &self.input.condition, flags)?, flags))
        };
        let calls = machines.filter(has_input).filter(serves);
        let calls = calls.filter_map(|call_set| {
            narrowed(&call_set, self.input.flags()).or_else(|| narrowed(&call_set, Flags::UNNAMED))
        });
        let (mut others, mut tries) = (Vec::new(), 0);
        for (call_set, flags) in calls {
            if !call_set.allows_calling_conv(name!("C")) {
                others.push((call_set, flags));
            } else if let Some(witness) = self.replay_on(later, call_set, flags) {
                return Some(witness);
            } else if tries == MACHINES_TRIED {
                break;
            } else {
                tries += 1;
            }
        }
        others.sort_by_key(|(call_set, _)| !call_set.is_general());
        others
            .into_iter()
            .take(MACHINES_TRIED)
            .find_map(|(call_set, flags)| self.replay_on(later, call_set, flags))
    }

    fn replay_on(&self, later: &[Argument], mut call_set: CallSet, flags: Flags) -> Option<Witness<'s>> {
        // A type with no place is often one that the hooks never hand over, which is cheap to learn.
        let arrives_as = || self.analysis.request(&call_set).part_type(&self.input.argument);
        if self.trace.last().ending == Ending::GaveUp
            && arrives_as().is_some_and(|it| it != self.input.value_type())
        {
            return None;
        }
        let inputs = self.path(&mut call_set)?;
        let first_unnamed = inputs.iter().position(|input| input.flags().contains(Flags::UNNAMED));
        // An entry convention that serves unnamed arguments alone is shown nothing else.
        let named = first_unnamed.or(flags.contains(Flags::UNNAMED).then_some(0));
        let signature = Signature {
            arguments: inputs.iter().map(|input| &input.argument).chain(later).cloned().collect(),
            named: named.or((call_set.is_variadic == Some(true)).then_some(inputs.len() + later.len())),
        };
        let layout = self.analysis.lay_out(&signature, &call_set)?;
        let (last, earlier) = layout.arguments.get(..inputs.len())?.split_last()?;
        (earlier.iter().all(PlacedArgument::is_placed) && self.is_shown_by(last)).then_some(Witness {
            occurrence: *self,
            call_set,
            layout,
        })
    }

    /// Picks an input for each step from the start, the same as the last one where it can be.
    fn path(&self, call_set: &mut CallSet) -> Option<Vec<&'s Input>> {
        let (graph, all) = (self.graph, self.analysis.inputs());
        let mut inputs = vec![self.input];
        // The way to a state may lead through a type that is not legal in this call set. Plain values of
        // the last one's type often lead there too, which the replay then confirms.
        let is_stand_in = |input: &&Input| input.is_plain() && input.value_type() == self.input.value_type();
        let stand_in = all.iter().find(is_stand_in);
        for group in arguments_before(&graph.nodes, self.before) {
            let members = graph.groups[group].iter().map(|&input| &all[input]);
            let same = members
                .clone()
                .filter(|&member| std::ptr::eq(member, self.input) && member.kind <= self.before.state.kind);
            let (input, narrowed) = same
                .chain(members)
                .chain(stand_in)
                .find_map(|member| Some((member, call_set.satisfying(&member.condition, Flags::empty())?)))?;
            *call_set = narrowed;
            inputs.push(input);
        }
        inputs.reverse();
        Some(inputs)
    }

    fn is_shown_by(&self, argument: &PlacedArgument) -> bool {
        if self.trace.last().ending == Ending::GaveUp {
            let is_unassigned = argument.parts.iter().any(|part| part.place == Place::Unassigned);
            return is_unassigned && argument.parts[0].value_type == self.input.value_type();
        }
        let expected =
            self.trace.registers().map(|register| self.analysis.program.target[register].name).collect_vec();
        argument.registers().eq(expected) && argument.stack_offset().is_some() == self.trace.uses_stack()
    }
}

impl Witness<'_> {
    pub(crate) fn last(&self) -> &PlacedArgument {
        &self.layout.arguments[self.layout.arguments.len() - 1]
    }

    /// The layout of this signature with more arguments put in at `index`.
    pub(crate) fn with_inserted(
        &self,
        index: usize,
        arguments: impl IntoIterator<Item = Argument>,
    ) -> Option<Layout> {
        let mut signature = self.layout.signature.clone();
        let length = signature.arguments.len();
        signature.arguments.splice(index..index, arguments);
        signature.named =
            signature.named.map(|named| if named < length { named } else { signature.arguments.len() });
        self.occurrence.analysis.lay_out(&signature, &self.call_set)
    }
}
