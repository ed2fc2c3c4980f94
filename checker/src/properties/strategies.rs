//! Each strategy of exploration against brute force, whatever the size of the convention.

use std::collections::BTreeSet;
use std::sync::Arc;

use itertools::Itertools;

use super::{TYPES, brute_force, is_placed, live_rules, specs};
use crate::backend::{Backend, ENTRY_BUDGET};
use crate::cancellation::Cancellation;
use crate::exploration::{Act, Ending, Exploration, ExplorationCache, Kind, Limits};
use crate::fixture::Fixture;
use crate::types::Signature;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Strategy {
    Exhaustive,
    Sweep,
    Slices,
}

const STRATEGIES: [Strategy; 3] = [Strategy::Exhaustive, Strategy::Sweep, Strategy::Slices];

pub(super) fn explored(backend: &Backend, strategy: Strategy, cache: &ExplorationCache) -> Arc<Exploration> {
    let (analysis, cancellation) = (&backend.analyses()[0], Cancellation::default());
    let replays = crate::cpp::Replays::default();
    let usual = Limits::new(ENTRY_BUDGET, &cancellation, &replays);
    let limits = match strategy {
        Strategy::Exhaustive => usual,
        Strategy::Sweep => Limits { may_be_exhaustive: false, ..usual },
        Strategy::Slices => Limits { rule_paths: 0, ..usual },
    };
    cache.explore(&backend.program, analysis.entry.convention, analysis.exploration.inputs.clone(), limits)
}

#[test]
fn no_strategy_takes_a_live_rule_for_dead_or_a_dead_one_for_live() {
    let mut dead_rules = [0; STRATEGIES.len()];
    for (spec, _) in specs() {
        let backend = Fixture::new(&spec.text()).backend;
        let live = live_rules(&backend);
        for (strategy, dead_rules) in STRATEGIES.into_iter().zip(&mut dead_rules) {
            let reach = &explored(&backend, strategy, &ExplorationCache::default()).reach;
            for rule in backend.program.all_rules() {
                let acts = reach.acts_of(rule).iter().any(Act::is_effective);
                let is_live = live.contains(&backend.target[rule].span);
                let is_right = acts == is_live || is_live && reach.undecided.contains(&rule);
                assert!(is_right, "{rule:?} by {strategy:?} in {}", spec.text());
                *dead_rules += usize::from(!acts && !reach.undecided.contains(&rule));
            }
        }
    }
    assert!(!dead_rules.contains(&0));
}

#[test]
fn every_strategy_finds_just_the_types_that_can_be_left_without_a_place() {
    for (spec, _) in specs() {
        let backend = Fixture::new(&spec.text()).backend;
        let layouts = brute_force([&backend], &TYPES);
        let failing = layouts.iter().filter(|[layout]| !is_placed(layout));
        let expected: BTreeSet<_> =
            failing.map(|[layout]| layout.parts().last().unwrap().value_type).collect();
        for strategy in STRATEGIES {
            let exploration = explored(&backend, strategy, &ExplorationCache::default());
            let gaps = exploration.slices.iter().flat_map(|slice| {
                let behaviours = slice.graph.behaviours.iter();
                let gaps = behaviours.filter(|it| slice.traces[it.trace].last().ending == Ending::GaveUp);
                gaps.flat_map(|it| &slice.graph.groups[it.group])
            });
            let inputs =
                gaps.map(|&input| &exploration.inputs.list[input]).filter(|it| it.kind == Kind::Legal);
            let found: BTreeSet<_> = inputs.map(|input| input.value_type()).collect();
            assert_eq!(found, expected, "{strategy:?} in {}", spec.text());
        }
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
