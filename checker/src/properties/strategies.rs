//! Each strategy of exploration against brute force, whatever the size of the convention.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::{TYPES, brute_force, is_placed, live_rules, specs};
use crate::backend::{Backend, ENTRY_BUDGET};
use crate::cancellation::Cancellation;
use crate::exploration::{Act, Ending, Exploration, Kind, Limits, explore};
use crate::fixture::Fixture;
use crate::types::Signature;

fn explored(backend: &Backend, may_be_exhaustive: bool, cancellation: &Cancellation) -> Exploration {
    let analysis = &backend.analyses()[0];
    let limits = Limits { work: ENTRY_BUDGET, may_be_exhaustive, cancellation };
    explore(&backend.program, analysis.entry.convention, analysis.exploration.graph.inputs.clone(), limits)
}

#[test]
fn no_strategy_takes_a_live_rule_for_dead_or_a_dead_one_for_live() {
    let mut dead_rules = 0;
    for ((spec, _), may_be_exhaustive) in specs().collect_vec().into_iter().cartesian_product([true, false]) {
        let backend = Fixture::new(&spec.text()).backend;
        let (reach, live) =
            (explored(&backend, may_be_exhaustive, &Cancellation::default()).reach, live_rules(&backend));
        for rule in backend.program.all_rules() {
            let (acts, is_live) = (
                reach.acts_of(rule).iter().any(Act::is_effective),
                live.contains(&backend.target[rule].span),
            );
            let is_right = acts == is_live || is_live && reach.undecided.contains(&rule);
            assert!(is_right, "{rule:?}, exhaustive: {may_be_exhaustive}, in {}", spec.text());
            dead_rules += usize::from(!may_be_exhaustive && !acts && !reach.undecided.contains(&rule));
        }
    }
    assert!(dead_rules > 0);
}

#[test]
fn every_strategy_finds_just_the_types_that_can_be_left_without_a_place() {
    for ((spec, _), may_be_exhaustive) in specs().collect_vec().into_iter().cartesian_product([true, false]) {
        let backend = Fixture::new(&spec.text()).backend;
        let exploration = explored(&backend, may_be_exhaustive, &Cancellation::default());
        let gaps = exploration
            .graph
            .behaviours
            .iter()
            .filter(|it| exploration.traces[it.trace].last().ending == Ending::GaveUp);
        let inputs = gaps.flat_map(|it| exploration.members(it)).filter(|input| input.kind == Kind::Legal);
        let found: BTreeSet<_> = inputs.map(|input| input.value_type()).collect();
        let layouts = brute_force([&backend], &TYPES);
        let failing = layouts.iter().filter(|[layout]| !is_placed(layout));
        let expected = failing.map(|[layout]| layout.parts().last().unwrap().value_type).collect();
        assert_eq!(found, expected, "exhaustive: {may_be_exhaustive}, in {}", spec.text());
    }
}

#[test]
fn a_cancelled_check_leaves_nothing_behind() {
    let text = specs().next().unwrap().0.text();
    let (backend, cancellation) = (Fixture::new(&text).backend, Cancellation::default());
    cancellation.cancel();
    assert_eq!(Cancellation::catch(|| backend.findings_unless(&cancellation)), None);
    assert!(!backend.is_explored());
    assert_eq!(backend.findings(), Fixture::new(&text).backend.findings());
}

#[test]
fn a_long_row_of_register_rules_is_walked_in_blocks_with_the_same_result() {
    let rules = (0..100).map(|n| format!("CCIfType<[i32], CCAssignToReg<[R{}]>>,", n % 70)).join("\n");
    let fixture = Fixture::new(&format!("def CC : CallingConv<[{rules} CCAssignToStack<4, 4>]>;"));
    let signature = Signature::parse(&["i32"; 71].join(", "), &[]).unwrap();
    let layout = fixture.backend.layout("CC".into(), &signature, &Default::default()).unwrap();
    let expected = (0..70).map(|n| format!("R{n}")).chain(["stack+0".to_owned()]).join(", ");
    assert_eq!(layout.places(), expected);
    assert!(layout.parts().all(|part| part.trace.len() <= 18));
    let steps = layout.parts().nth(32).unwrap().trace.iter().map(|step| &*step.effect).collect_vec();
    assert_eq!(steps, ["no register is free in 31 rules from here on", "no register is free", "takes R32"]);
    assert_eq!(fixture.findings().iter().filter(|it| it.lint == "unreachable-rule").count(), 30);
}

#[test]
fn a_dead_rule_inside_a_block_is_given_its_true_cause() {
    let all = (0..20).map(|n| format!("R{n}")).join(", ");
    let rules = (0..18).map(|n| format!("CCIfType<[i32], CCAssignToReg<[R{n}]>>,")).join("\n");
    let first = format!("CCIfType<[i32], CCAssignToReg<[{all}]>>");
    let fixture = Fixture::new(&format!("def CC : CallingConv<[{first},\n{rules} CCAssignToStack<4, 4>]>;"));
    let dead = fixture.findings().into_iter().filter(|it| it.lint == "unreachable-rule").collect_vec();
    assert_eq!(dead.len(), 18);
    assert!(dead.iter().all(|it| it.message.contains("its registers are always taken")), "{dead:#?}");
}
