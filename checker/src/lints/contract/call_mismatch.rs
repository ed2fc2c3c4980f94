use itertools::Itertools;

use super::sides;
use crate::assignment::{keeps_offset, lay_out_at};
use crate::backend::Backend;
use crate::call::Condition;
use crate::exploration::World;
use crate::finding::{Finding, Level};
use crate::layout::{Layout, PlacedArgument};
use crate::lints::support::answerable_surveys;
use crate::lints::support::phrases::under_calling_conv;
use crate::lints::{Group, Lint};
use crate::machine::Site;
use crate::machine::facts::ConventionUse;
use crate::span::{Name, Span};
use crate::survey::Survey;
use crate::types::{Flags, Signature, ValueType};

pub static LINT: Lint = Lint {
    name: "call-mismatch",
    group: Group::Contract,
    level: Level::Error,
    summary: "A caller and its callee disagree on where a value is.",
    explanation: "`LowerCall` must put each argument where `LowerFormalArguments` looks for it, and take each result \
from where `LowerReturn` leaves it. Where the two sides run different conventions, or reserve different amounts of \
stack first, cclint runs both on the same machine with runs of each legal type, and compares the places. A side \
that adds an offset of its own to a stack slot is not judged. Variadic calls are for vararg-mismatch.",
    bad: "include \"llvm/Target/Target.td\"
foreach i = 0...3 in def R#i : Register<\"r\" # i>;
def GPR : RegisterClass<\"Toy\", [i32], 32, (sequence \"R%u\", 0, 3)>;
def CC_Toy : CallingConv<[
  CCIfType<[i32], CCAssignToReg<[R0, R1]>>,
  CCAssignToStack<4, 4>
]>;
// ToyISelLowering.cpp
SDValue ToyLowering::LowerFormalArguments(SDValue Chain, CallingConv::ID CC, bool IsVarArg,
    const SmallVectorImpl<ISD::InputArg> &Ins, SelectionDAG &DAG) const {
  SmallVector<CCValAssign, 8> Locs;
  CCState State(CC, IsVarArg, DAG.getMachineFunction(), Locs, *DAG.getContext());
  State.AnalyzeFormalArguments(Ins, CC_Toy);
  return Chain;
}
SDValue ToyLowering::LowerCall(CallLoweringInfo &CLI) const {
  SmallVector<CCValAssign, 8> Locs;
  CCState State(CLI.CallConv, CLI.IsVarArg, CLI.DAG.getMachineFunction(), Locs, *CLI.DAG.getContext());
  State.AllocateStack(8, Align(4));
  State.AnalyzeCallOperands(CLI.Outs, CC_Toy);
  return CLI.Chain;
}",
    good: "include \"llvm/Target/Target.td\"
foreach i = 0...3 in def R#i : Register<\"r\" # i>;
def GPR : RegisterClass<\"Toy\", [i32], 32, (sequence \"R%u\", 0, 3)>;
def CC_Toy : CallingConv<[
  CCIfType<[i32], CCAssignToReg<[R0, R1]>>,
  CCAssignToStack<4, 4>
]>;
// ToyISelLowering.cpp
SDValue ToyLowering::LowerFormalArguments(SDValue Chain, CallingConv::ID CC, bool IsVarArg,
    const SmallVectorImpl<ISD::InputArg> &Ins, SelectionDAG &DAG) const {
  SmallVector<CCValAssign, 8> Locs;
  CCState State(CC, IsVarArg, DAG.getMachineFunction(), Locs, *DAG.getContext());
  State.AllocateStack(8, Align(4));
  State.AnalyzeFormalArguments(Ins, CC_Toy);
  return Chain;
}
SDValue ToyLowering::LowerCall(CallLoweringInfo &CLI) const {
  SmallVector<CCValAssign, 8> Locs;
  CCState State(CLI.CallConv, CLI.IsVarArg, CLI.DAG.getMachineFunction(), Locs, *CLI.DAG.getContext());
  State.AllocateStack(8, Align(4));
  State.AnalyzeCallOperands(CLI.Outs, CC_Toy);
  return CLI.Chain;
}",
    check: |backend| answerable_surveys(backend).flat_map(|survey| check(backend, survey)).collect(),
};

/// Enough values of one type to use up its registers and go on to the stack.
const RUN: usize = 34;
const MAX_TYPES: usize = 8;

/// How one side starts a call: its convention, and the bytes that it reserves first.
#[derive(Clone, Copy)]
struct Start {
    convention: Name,
    reserved: u64,
    span: Span,
}

fn check(backend: &Backend, survey: &Survey) -> Vec<Finding> {
    let [callee, caller] = sides(survey);
    let at = |site| backend.facts.uses.iter().filter(move |used| used.site == site && !used.is_partial);
    let pairs = at(callee).filter(|used| used.convention == survey.name()).cartesian_product(at(caller));
    let mismatch = |(own, other): (&ConventionUse, &ConventionUse)| {
        let both = Condition::All(vec![!Condition::Variadic, own.condition.clone(), other.condition.clone()]);
        let amounts = |used: &ConventionUse| used.stack_start.iter().map(|it| it.0.clone()).collect_vec();
        let cases = [vec![Condition::ALWAYS], amounts(own), amounts(other)].concat();
        let worlds = cases.into_iter().unique().filter_map(|case| {
            let condition = both.clone().and(case);
            World::default().satisfying(&condition, Flags::empty())?;
            survey.narrow(&World::default(), &condition, Flags::empty())
        });
        worlds.into_iter().find_map(|world| {
            let starts = [own, other].map(|used| start(used, &world));
            let is_suspect = !starts.iter().map(|it| (it.convention, it.reserved)).all_equal();
            let layouts =
                is_suspect.then(|| shortest_difference(backend, survey, &world, [callee, caller]))??;
            Some(report(starts, layouts))
        })
    };
    let may_differ = |(own, other): &(&ConventionUse, &ConventionUse)| {
        own.convention != other.convention || !(own.stack_start.is_empty() && other.stack_start.is_empty())
    };
    pairs.filter(may_differ).filter_map(mismatch).collect()
}

fn start(used: &ConventionUse, world: &World) -> Start {
    let reserved = used.stack_start.iter().find(|it| world.holds_by_default(&it.0)).map(|it| it.1);
    Start { convention: used.convention, reserved: reserved.map_or(0, |it| it.value), span: used.span }
}

/// Two layouts of one signature, which differ in their last value.
fn shortest_difference(
    backend: &Backend,
    survey: &Survey,
    world: &World,
    sites: [Site; 2],
) -> Option<[Layout; 2]> {
    let (request, instance) = (survey.request(world), backend.facts.instance(world.machines())?);
    let lay_out = |ty: ValueType, count: usize| {
        let signature = Signature { arguments: vec![ty.into(); count], named: None };
        let [callee, caller] = sites.map(|site| lay_out_at(request, instance, site, &signature));
        Some([callee?, caller?])
    };
    let differs = |(a, b): (&PlacedArgument, &PlacedArgument)| {
        [a, b].iter().all(|it| it.is_placed() && !it.parts.is_empty()) && a.places() != b.places()
    };
    let first_difference = |[a, b]: &[Layout; 2]| a.arguments.iter().zip(&b.arguments).position(differs);
    // Too many results are demoted, and then show nothing.
    let counts = if survey.is_for_arguments() { &[RUN][..] } else { &[1, 2, 3, 4] };
    let legal = request.legalizer().legal;
    let types = legal.iter().copied().filter(|ty| !ty.is_opaque()).sorted_by_key(|ty| ty.is_vector());
    let runs = types.take(MAX_TYPES).cartesian_product(counts);
    let found = runs.filter_map(|(ty, &count)| Some((first_difference(&lay_out(ty, count)?)? + 1, ty)));
    let (count, ty) = found.min_by_key(|it| it.0)?;
    let layouts = lay_out(ty, count).filter(|layouts| first_difference(layouts) == Some(count - 1))?;
    let is_exact = |&site: &Site| keeps_offset(request, instance, site, &layouts[0].signature);
    let is_on_stack = layouts.iter().all(|layout| layout.arguments[count - 1].stack_offset().is_some());
    (!is_on_stack || sites.iter().all(is_exact)).then_some(layouts)
}

fn report([own, other]: [Start; 2], [callee, caller]: [Layout; 2]) -> Finding {
    let number = callee.arguments.len();
    let [here, there] = [&callee, &caller].map(|layout| layout.arguments[number - 1].places());
    let (ty, under) = (&callee.signature.arguments[number - 1], under_calling_conv(&callee));
    let message = match callee.is_results {
        true => format!(
            "the callee leaves result {number} ({ty}) in {here}, but the caller takes it from {there}{under}"
        ),
        false => format!(
            "the caller puts argument {number} ({ty}) in {there}, but the callee looks in {here}{under}"
        ),
    };
    let (label, help) = match own.convention == other.convention {
        true => (
            format!("the callee reserves {} bytes first, and the caller {}", own.reserved, other.reserved),
            "call `AllocateStack` with the same size on both sides, before the convention runs",
        ),
        false => {
            (format!("the callee runs `{}` here", own.convention), "run the same convention on both sides")
        }
    };
    LINT.at(other.span, message).within(other.convention).label(own.span, label).help(help).shown_by(callee)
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
}
