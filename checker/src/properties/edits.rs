//! What is kept across an edit against what a fresh start gives.

use std::sync::Arc;

use itertools::Itertools;

use super::specs;
use super::strategies::{Strategy, explored};
use crate::backend::Backend;
use crate::cancellation::Cancellation;
use crate::exploration::{Exploration, ExplorationCache, Limits};
use crate::fixture::Fixture;

fn snapshot(backend: &Backend, exploration: &Exploration) -> Vec<String> {
    let reach = &exploration.reach;
    let slices = exploration.slices.iter().map(|it| format!("{:?} {:?}", it.graph.behaviours, it.traces));
    let of_rule = |rule| format!("{rule:?} {:?} {}", reach.acts_of(rule), reach.undecided.contains(&rule));
    slices.chain(backend.program.all_rules().map(of_rule)).collect()
}

fn kept_slices(before: &Exploration, after: &Exploration) -> usize {
    let pairs = before.slices.iter().cartesian_product(&after.slices);
    pairs.filter(|(old, new)| Arc::ptr_eq(&old.graph, &new.graph)).count()
}

#[test]
fn any_series_of_edits_ends_with_the_slices_and_findings_of_a_fresh_start() {
    let mut kept = 0;
    for (mut spec, mut rng) in specs() {
        let (mut fixture, cache) = (Fixture::new(&spec.text()), ExplorationCache::default());
        let mut before = explored(&fixture.backend, Strategy::Slices, &cache);
        for _ in 0..3 {
            let earlier = spec.text();
            spec = spec.changed(&mut rng);
            fixture = fixture.edited(&spec.text());
            let after = explored(&fixture.backend, Strategy::Slices, &cache);
            let fresh = Fixture::new(&spec.text());
            let expected = explored(&fresh.backend, Strategy::Slices, &ExplorationCache::default());
            let story = format!("from {earlier} to {}", spec.text());
            assert_eq!(snapshot(&fixture.backend, &after), snapshot(&fresh.backend, &expected), "{story}");
            let messages =
                |it: &Fixture| it.findings().into_iter().map(|it| (it.span, it.message)).collect_vec();
            assert_eq!(messages(&fixture), messages(&fresh), "{story}");
            kept += kept_slices(&before, &after);
            before = after;
        }
    }
    assert!(kept > 0);
}

/// Explores one version after the other. Returns how many slices were made anew, if the result is a fresh start's.
fn slices_made_by_edit([old, new]: [String; 2]) -> usize {
    let (fixture, cache) = (Fixture::new(&old), ExplorationCache::default());
    let before = explored(&fixture.backend, Strategy::Slices, &cache);
    let backend = fixture.edited(&new).backend;
    let after = explored(&backend, Strategy::Slices, &cache);
    let expected = explored(&backend, Strategy::Slices, &ExplorationCache::default());
    assert_eq!(snapshot(&backend, &after), snapshot(&backend, &expected));
    after.slices.len() - kept_slices(&before, &after)
}

#[test]
fn a_new_rule_costs_only_the_slice_of_its_type() {
    let versions = ["", "CCIfType<[f32], CCAssignToStack<8, 8>>,"].map(|rule| {
        format!("def CC : CallingConv<[{rule} CCIfType<[i32, i64, f32, f64], CCAssignToStack<4, 4>>]>;")
    });
    assert_eq!(slices_made_by_edit(versions), 1);
}

#[test]
fn a_slice_depends_on_the_rules_for_what_its_types_are_turned_into() {
    let text = r#"include "llvm/Target/Target.td"
        def Toy : Target;
        def CC : CallingConv<[
          CCIfType<[f64], CONVERSION>,
          CCIfType<[i64], CCAssignToStack<SIZE, 8>>,
          CCIfType<[i32, f32], CCAssignToStack<4, 4>>
        ]>;
        // Toy.cpp
        bool Recast(unsigned &ValNo, MVT &ValVT, MVT &LocVT, CCValAssign::LocInfo &LocInfo,
                    ISD::ArgFlagsTy &ArgFlags, CCState &State) { LocVT = MVT::i64; return false; }"#;
    for conversion in ["CCBitConvertToType<i64>", r#"CCCustom<"Recast">"#] {
        let versions = ["8", "16"].map(|size| text.replace("CONVERSION", conversion).replace("SIZE", size));
        assert_eq!(slices_made_by_edit(versions), 2, "{conversion}");
    }
}

#[test]
fn a_slice_may_use_the_work_that_others_leave_and_a_larger_budget_is_used_at_once() {
    let costly =
        (0..7).map(|n| format!(r#"CCIfType<[f64], CCIf<"ST.has{n}()", CCAssignToReg<[R{n}]>>>,"#)).join("\n");
    let text =
        format!("def CC : CallingConv<[{costly} CCIfType<[i32, i64, f32, f64], CCAssignToStack<8, 8>>]>;");
    let (backend, cache) = (Fixture::new(&text).backend, ExplorationCache::default());
    let unbounded = explored(&backend, Strategy::Slices, &ExplorationCache::default());
    let needed: usize = unbounded.slices.iter().map(|it| it.graph.work).sum();
    let (analysis, cancellation) = (&backend.analyses()[0], Cancellation::default());
    let is_complete_within = |work| {
        let replays = crate::cpp::Replays::default();
        let limits = Limits { rule_paths: 0, ..Limits::new(work, &cancellation, &replays) };
        let inputs = analysis.exploration.inputs.clone();
        cache.explore(&backend.program, analysis.entry.convention, inputs, limits).is_complete
    };
    assert_eq!([needed / 4, needed * 11 / 10].map(is_complete_within), [false, true]);
}
