use itertools::Itertools;

use super::comparison::{Arity, Disagreement, first_overflow, shortest_difference};
use super::toy::{callee, caller, tablegen};
use super::unexplored;
use super::{declared_analyses, plainest_call_set, sides};
use crate::analysis::Analysis;
use crate::backend::Backend;
use crate::call::Condition;
use crate::exploration::CallSet;
use crate::finding::{Finding, Level};
use crate::layout::Place;
use crate::lints::support::phrases::under_calling_conv;
use crate::lints::{Group, Lint};
use crate::machine::Site;
use crate::machine::facts::ConventionUse;
use crate::span::{Name, Span};
use crate::types::Flags;

pub(crate) static LINT: Lint = Lint {
    name: "call-mismatch",
    group: Group::Contract,
    level: Level::Error,
    summary: "A caller and its callee disagree on where a value is.",
    explanation: "`LowerCall` must put each argument where `LowerFormalArguments` looks for it, and take each result \
from where `LowerReturn` leaves it. Where the two sides run different conventions, or reserve different amounts of \
stack first, cclint runs both on the same machine with runs of each legal type, and compares the places. Conventions \
in C++ and placement by hand are compared on a run of words. A side may add an offset of its own to a stack slot, so \
the loads and stores decide; where the conventions differ and the two sides also add different amounts, it is only a warning. Variadic calls are for vararg-mismatch.

`CanLowerReturn` must refuse every result that `LowerReturn` has no place for.",
    bad: concat!(tablegen!(), callee!("", ""), caller!("  State.AllocateStack(8, Align(4));\n", "")),
    good: concat!(
        tablegen!(),
        callee!("  State.AllocateStack(8, Align(4));\n", ""),
        caller!("  State.AllocateStack(8, Align(4));\n", "")
    ),
    check: |backend| {
        let of_entry = |analysis| check(backend, analysis).into_iter().chain(accepted_in_vain(backend, analysis));
        let by_hand = unexplored::mismatches(&LINT, backend, Arity::Fixed);
        declared_analyses(backend).flat_map(of_entry).chain(by_hand).chain(unexplored::accepted_and_refused(&LINT, backend)).collect()
    },
};

/// How one side starts a call: its convention, and the bytes that it reserves first.
#[derive(Clone, Copy)]
struct Start {
    convention: Name,
    reserved: u64,
    span: Span,
}

fn check(backend: &Backend, analysis: &Analysis) -> Vec<Finding> {
    let [callee, caller] = sides(analysis);
    let at = |site| backend.facts.uses.iter().filter(move |used| used.site == site && !used.is_partial);
    let pairs = at(callee).filter(|used| used.convention == analysis.name()).cartesian_product(at(caller));
    let mismatch = |(own, other): (&ConventionUse, &ConventionUse)| {
        let both = Condition::All(vec![!Condition::Variadic, own.condition.clone(), other.condition.clone()]);
        let amounts = |used: &ConventionUse| used.stack_start.iter().map(|it| it.0.clone()).collect_vec();
        let cases = [vec![Condition::ALWAYS], amounts(own), amounts(other)].concat();
        let call_sets = cases.into_iter().unique().filter_map(|case| {
            let condition = both.clone().and(case);
            CallSet::default().satisfying(&condition, Flags::empty())?;
            analysis.narrow(&CallSet::default(), &condition, Flags::empty())
        });
        call_sets.into_iter().find_map(|call_set| {
            let starts = [own, other].map(|used| start(used, &call_set));
            let is_suspect = !starts.iter().map(|it| (it.convention, it.reserved)).all_equal();
            let sides = backend.sides(analysis, &call_set).filter(|_| is_suspect)?;
            Some(report(starts, shortest_difference(sides, [callee.into(), caller.into()], Arity::Fixed)?))
        })
    };
    let may_differ = |(own, other): &(&ConventionUse, &ConventionUse)| {
        own.convention != other.convention || !(own.stack_start.is_empty() && other.stack_start.is_empty())
    };
    pairs.filter(may_differ).filter_map(mismatch).collect()
}

fn start(used: &ConventionUse, call_set: &CallSet) -> Start {
    let reserved = used.stack_start.iter().find(|it| call_set.holds_by_default(&it.0)).map(|it| it.1);
    Start { convention: used.convention, reserved: reserved.map_or(0, |it| it.value), span: used.span }
}

/// A result that `CanLowerReturn` lets through, and that `LowerReturn` then has no place for.
fn accepted_in_vain(backend: &Backend, analysis: &Analysis) -> Option<Finding> {
    let check = backend.facts.can_lower_return.filter(|_| !analysis.is_for_arguments())?;
    let call_set = plainest_call_set(analysis).filter(CallSet::is_general)?;
    let layout = first_overflow(backend.sides(analysis, &call_set)?, Site::Return.into())?;
    let step = layout
        .parts()
        .find(|it| it.place == Place::Unassigned)
        .filter(|_| layout.arguments.len() > 1)?
        .trace
        .last()?;
    let message = format!(
        "this accepts a result of ({}){}, but `{}` has no place for it",
        layout.signature,
        under_calling_conv(&layout),
        layout.convention
    );
    let finding = LINT
        .at(check, message)
        .within(layout.convention)
        .label(step.rule, "`LowerReturn` runs out of registers here");
    Some(
        finding
            .help("call `CheckReturn` with the convention that `LowerReturn` runs")
            .shown_by(layout.clone()),
    )
}

fn report([own, other]: [Start; 2], found: Disagreement) -> Finding {
    let (label, help) = match own.convention == other.convention {
        true => (
            format!("the callee reserves {} bytes first, and the caller {}", own.reserved, other.reserved),
            "call `AllocateStack` with the same size on both sides, before the convention runs",
        ),
        false => {
            (format!("the callee runs `{}` here", own.convention), "run the same convention on both sides")
        }
    };
    found.report(&LINT, other.span).within(other.convention).label(own.span, label).help(help)
}

#[cfg(test)]
mod tests {
    use super::LINT;
    use crate::lints::tests::messages;

    #[test]
    fn the_witness_is_the_first_value_on_the_stack() {
        assert_eq!(
            messages(&LINT, LINT.bad),
            ["error: the caller puts argument 3 (i32) in stack+8, but the callee looks in stack+0"]
        );
    }

    #[test]
    fn a_callee_may_add_the_reserved_bytes_itself() {
        let with_shift = |bytes: u32| {
            let loads = format!(
                "CC_Toy);
                for (CCValAssign &VA : Locs) {{
                  if (VA.isRegLoc()) {{ InVals.push_back(DAG.getCopyFromReg(Chain, DL, VA.getLocReg(), MVT::i32)); continue; }}
                  int Slot = DAG.getMachineFunction().getFrameInfo().CreateFixedObject(4, VA.getLocMemOffset() + {bytes}, true);
                  InVals.push_back(DAG.getLoad(MVT::i32, DL, Chain, DAG.getFrameIndex(Slot, MVT::i32), MachinePointerInfo()));
                }}"
            );
            let text = LINT
                .bad
                .replace("&DAG) const", "&DAG, const SDLoc &DL, SmallVectorImpl<SDValue> &InVals) const");
            messages(&LINT, &text.replacen("CC_Toy);", &loads, 1)).len()
        };
        assert_eq!([with_shift(8), with_shift(0)], [0, 1]);
    }

    #[test]
    fn another_convention_counts_only_where_it_differs() {
        let with_second = |register: &str| {
            let chosen = "CLI.Outs, CLI.CallConv == CallingConv::Fast ? CC_Out : CC_Toy";
            let out = format!("CCIfType<[i32], CCAssignToReg<[R0, {register}]>>, CCAssignToStack<4, 4>");
            let rest = LINT.good.replace("CLI.Outs, CC_Toy", chosen);
            messages(
                &LINT,
                &rest.replace("def CC_Toy", &format!("def CC_Out : CallingConv<[{out}]>;\ndef CC_Toy")),
            )
        };
        assert_eq!(with_second("R1"), [""; 0]);
        assert_eq!(
            with_second("R2"),
            [
                "error: the caller puts argument 2 (i32) in R2, but the callee looks in R1 under CallingConv::Fast"
            ]
        );
    }

    #[test]
    fn a_result_that_is_accepted_must_have_a_place() {
        let with_check = |answer: &str| {
            let returns = format!(
                "bool ToyLowering::CanLowerReturn(const SmallVectorImpl<ISD::OutputArg> &Outs) const {{ return {answer}; }}
                SDValue ToyLowering::LowerReturn(const SmallVectorImpl<ISD::OutputArg> &Outs) const {{
                  CCState State; State.AnalyzeReturn(Outs, Ret); }}"
            );
            let text = LINT
                .good
                .replace("def CC_Toy", "def Ret : CallingConv<[CCAssignToReg<[R0, R1]>]>;\ndef CC_Toy");
            messages(&LINT, &(text + &returns))
        };
        assert_eq!(with_check("Outs.size() <= 2"), [""; 0]);
        assert_eq!(
            with_check("Outs.size() <= 4"),
            ["error: this accepts a result of (i32, i32, i32), but `Ret` has no place for it"]
        );
    }
}
