use std::cmp::Reverse;

use itertools::Itertools;

use super::grants;
use crate::analysis::{Analysis, Occurrence};
use crate::backend::Backend;
use crate::exploration::{Input, Kind};
use crate::finding::{Finding, Level};
use crate::lints::support::argument_analyses;
use crate::lints::{Group, Lint};
use crate::span::Name;
use crate::target::{RegisterId, RuleId};

pub(crate) static LINT: Lint = Lint {
    name: "register-aliasing",
    group: Group::Registers,
    level: Level::Note,
    summary: "Declared overlap leaves holes, or lets a later argument fill one.",
    explanation: "A narrow argument blocks the wide register around it, so the next wide argument skips ahead. Every \
rule searches its list from the start, so a later narrow argument goes back into the hole. ARM's VFP rules want exactly \
this; an ABI that fills registers in order does not.",
    bad: "include \"llvm/Target/Target.td\"
def low : SubRegIndex<32>;
def high : SubRegIndex<32, 32>;
foreach i = 0...3 in def S#i : Register<\"s\"#i>;
let SubRegIndices = [low, high] in {
  def D0 : RegisterWithSubRegs<\"d0\", [S0, S1]>;
  def D1 : RegisterWithSubRegs<\"d1\", [S2, S3]>;
}
def CC_Toy : CallingConv<[
  CCIfType<[i32], CCAssignToReg<[S0, S1, S2, S3]>>,
  CCIfType<[i64], CCAssignToReg<[D0, D1]>>,
  CCAssignToStack<8, 8>
]>;",
    good: "include \"llvm/Target/Target.td\"
def low : SubRegIndex<32>;
def high : SubRegIndex<32, 32>;
foreach i = 0...3 in def S#i : Register<\"s\"#i>;
let SubRegIndices = [low, high] in {
  def D0 : RegisterWithSubRegs<\"d0\", [S0, S1]>;
  def D1 : RegisterWithSubRegs<\"d1\", [S2, S3]>;
}
def CC_Toy : CallingConv<[
  CCIfType<[i32], CCPromoteToType<i64>>,
  CCIfType<[i64], CCAssignToReg<[D0, D1]>>,
  CCAssignToStack<8, 8>
]>;",
    check: |backend| {
        let findings = argument_analyses(backend).filter_map(|analysis| check(backend, analysis));
        findings.map(|it| it.pedantic_if(backend.is_mature())).collect()
    },
};

/// How many holes of each length are tried, since a shadow or a handler may plug them.
const MAX_REPLAYS: usize = 8;

struct Hole {
    rule: RuleId,
    skipped: RegisterId,
    /// The part of it that is still free, and that a rule hands out.
    free: RegisterId,
}

fn check(backend: &Backend, analysis: &Analysis) -> Option<Finding> {
    let (target, used) = (&backend.target, &analysis.vocabulary.registers);
    let parts_of =
        |id: RegisterId| target[id].sub_registers.iter().copied().filter(|part| used.contains(part));
    let is_divided = |id: RegisterId| {
        !target[id].is_inferred && parts_of(id).tuple_combinations().any(|(a, b)| !target.alias(a, b))
    };
    let divided = used.iter().copied().filter(|&id| is_divided(id)).collect_vec();
    if divided.is_empty() {
        return None;
    }
    let hole = |found: &Occurrence<'_>| {
        let passed = found.trace.events().flat_map(|event| {
            target[event.rule].registers().iter().map(move |listed| (event.rule, listed.value))
        });
        let taken = grants(found.trace, found.input).next().map(|grant| grant.register);
        let mut skipped =
            passed.take_while(|&(_, id)| Some(id) != taken).filter(|(_, id)| divided.contains(id));
        skipped.find_map(|(rule, skipped)| {
            let free =
                parts_of(skipped).find(|&part| !target[part].units.intersects(&found.before.state.used))?;
            Some(Hole { rule, skipped, free })
        })
    };
    let occurrences =
        analysis.up_to(Kind::Legal).ending_in(Input::is_plain).occurrences(|trace, _| trace.is_assigned());
    let by_length = occurrences.iter().chunk_by(|found| found.length());
    let (hole, witness) = by_length.into_iter().find_map(|(_, of_length)| {
        let holes = of_length.filter_map(|found| Some((hole(found)?, found)));
        let rank = |(hole, found): &(Hole, &Occurrence<'_>)| {
            (found.input.value_type().is_vector(), Reverse(target[hole.skipped].units.len()))
        };
        holes.sorted_by_key(rank).take(MAX_REPLAYS).find_map(|(hole, found)| {
            let is_plugged = |name: &Name| target.alias(target.register_ids[name], hole.free);
            let witness = found.replay()?;
            (!witness.layout.burned.iter().any(is_plugged)).then_some((hole, witness))
        })
    })?;

    let (skipped, free) = (target[hole.skipped].name, target[hole.free].name);
    let given = witness.layout.arguments.iter().flat_map(|argument| argument.registers());
    let blocker = given.into_iter().find(|name| target.alias(target.register_ids[name], hole.skipped))?;
    let (value, place) = (&witness.last().argument, witness.last().places());
    let message = format!(
        "{blocker} blocks {skipped}, so the next {value} goes to {place} and leaves {free} for a later argument to fill"
    );
    let finding = LINT
        .at_register(backend, hole.rule, hole.skipped, message)
        .help("if arguments must fill registers in order, burn the holes with `CCAssignToRegWithShadow`, or promote the narrow types");
    Some(finding.shown_by(witness.layout))
}

#[cfg(test)]
mod tests {
    use super::LINT;
    use crate::lints::tests::messages;

    #[test]
    fn names_the_hole() {
        let expected =
            "note: S0 blocks D0, so the next i64 goes to D1 and leaves S1 for a later argument to fill";
        assert_eq!(messages(&LINT, LINT.bad), [expected]);
    }

    #[test]
    fn a_half_that_no_rule_hands_out_is_no_hole() {
        assert_eq!(messages(&LINT, &LINT.bad.replace("[S0, S1, S2, S3]", "[S0, S2]")), [""; 0]);
    }
}
