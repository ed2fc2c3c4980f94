//! Exploration, witnesses, fixes and `diff` against brute force, on seeded random conventions.

mod cpp_edits;
mod edits;
mod mutants;
mod random;
mod strategies;

use std::collections::{BTreeSet, HashSet, VecDeque};

use itertools::Itertools;

use self::random::{QUERY, Spec};
use crate::backend::Backend;
use crate::call::Assumption;
use crate::config::Settings;
use crate::diff::{self, Side, Verdict};
use crate::exploration::{Ending, Kind};
use crate::finding::Finding;
use crate::fixture::{Fixture, with_fix};
use crate::layout::{Layout, Place, TraceStep};
use crate::span::Span;
use crate::types::{Argument, Flags, Signature, ValueType};

const TYPES: [&str; 4] = ["i32", "i64", "f32", "f64"];
/// Four registers run out after four arguments.
const MAX_ARGUMENTS: usize = 6;

/// `CCLINT_CASES` makes a longer run.
fn case_count() -> usize {
    std::env::var("CCLINT_CASES").map_or(60, |count| count.parse().unwrap())
}

fn specs() -> impl Iterator<Item = (Spec, fastrand::Rng)> {
    (0..case_count() as u64).map(fastrand::Rng::with_seed).map(|mut rng| (Spec::random(&mut rng), rng))
}

/// The layouts on each backend of every short signature, shortest first. One that leaves the same
/// registers and stack as an earlier one is not extended, and nor is one that fails.
fn brute_force<const N: usize>(backends: [&Backend; N], types: &[&str]) -> Vec<[Layout; N]> {
    let arguments = types.iter().cartesian_product([Flags::empty(), Flags::IN_REG]);
    let arguments = arguments
        .map(|(ty, attributes)| Argument { attributes, ..ValueType::from_name(ty).unwrap().into() })
        .collect_vec();
    let setups = [false, true].map(|holds| {
        let settings =
            Settings { assume: vec![Assumption { query: QUERY.into(), holds }], ..Settings::default() };
        backends.map(|backend| backend.setup("CC".into(), &settings).unwrap())
    });
    let (mut all, mut seen) = (Vec::new(), HashSet::new());
    let mut queue = VecDeque::from([(0, Vec::new()), (1, Vec::new())]);
    while let Some((call_set, before)) = queue.pop_front() {
        for argument in &arguments {
            let signature =
                Signature { arguments: [before.clone(), vec![argument.clone()]].concat(), named: None };
            let layouts = setups[call_set].each_ref().map(|setup| setup.lay_out(&signature).unwrap());
            let state = layouts.each_ref().map(|layout| (acting_on_registers(layout), layout.stack_size % 8));
            let lead = layouts[0].stack_size as i64 - layouts[N - 1].stack_size as i64;
            let is_open =
                layouts.iter().all(|layout| is_placed(layout) && places(layout) == places(&layouts[0]));
            if is_open && before.len() + 1 < MAX_ARGUMENTS && seen.insert((call_set, state, lead)) {
                queue.push_back((call_set, signature.arguments));
            }
            all.push(layouts);
        }
    }
    all
}

/// The registers taken, and the rules that took them, whose shadows follow from that.
fn acting_on_registers(layout: &Layout) -> BTreeSet<(Span, String)> {
    let last_steps = layout.parts().filter_map(|part| part.trace.last());
    last_steps.map(|step| (step.rule, step.effect.clone())).collect()
}

fn is_placed(layout: &Layout) -> bool {
    layout.arguments.iter().all(|argument| argument.is_placed())
}

/// Up to the first part that has none, where LLVM stops.
fn places(layout: &Layout) -> Vec<&Place> {
    layout
        .parts()
        .map(|part| &part.place)
        .take_while_inclusive(|&place| *place != Place::Unassigned)
        .collect()
}

/// The rules that act in some short signature.
fn live_rules(backend: &Backend) -> BTreeSet<Span> {
    let mut live = BTreeSet::new();
    for part in brute_force([backend], &TYPES).iter().flat_map(|[layout]| layout.parts()) {
        let is_idle = |rule| {
            part.trace.iter().any(|step| {
                step.rule == rule && (step.effect.ends_with("gives up") || step.effect.ends_with("free"))
            })
        };
        let acts = |step: &&TraceStep| !is_idle(step.rule) || step.effect.starts_with("takes");
        live.extend(part.trace.iter().filter(acts).map(|step| step.rule));
    }
    live
}

fn findings_of(fixture: &Fixture, lint: &str) -> Vec<Finding> {
    fixture.findings().into_iter().filter(|finding| finding.lint == lint).collect()
}

#[test]
fn exploration_finds_the_dead_rules_that_brute_force_finds() {
    for (spec, _) in specs() {
        let fixture = Fixture::new(&spec.text());
        let live = live_rules(&fixture.backend);
        let [helper, entry] = &fixture.backend.target.conventions[..] else { unreachable!() };
        // A helper that nothing gets into is reported at the delegation.
        let is_entered =
            entry.rules.iter().any(|rule| rule.delegate().is_some() && live.contains(&rule.span));
        let rules = helper.rules.iter().filter(|_| is_entered).chain(&entry.rules);
        let dead = rules.map(|rule| rule.span).filter(|span| !live.contains(span)).collect_vec();
        let mut found =
            findings_of(&fixture, "unreachable-rule").iter().map(|finding| finding.span).collect_vec();
        // Its rules are all dead, and those that its own rules make so are reported as well.
        found.retain(|span| is_entered || helper.rules.iter().all(|rule| rule.span != *span));
        assert_eq!(found, dead, "{}", spec.text());
    }
}

#[test]
fn exploration_finds_each_unplaced_type_by_a_shortest_signature() {
    for (spec, _) in specs() {
        let backend = Fixture::new(&spec.text()).backend;
        let layouts = brute_force([&backend], &TYPES);
        for ty in TYPES.map(|name| ValueType::from_name(name).unwrap()) {
            let mut failing = layouts
                .iter()
                .filter(|[layout]| !is_placed(layout) && layout.parts().last().unwrap().value_type == ty);
            let witness = backend.analyses()[0]
                .up_to(Kind::Legal)
                .witness(|trace, input| trace.last().ending == Ending::GaveUp && input.value_type() == ty);
            let lengths = [
                witness.map(|witness| witness.layout.arguments.len()),
                failing.next().map(|[layout]| layout.arguments.len()),
            ];
            assert_eq!(lengths[0], lengths[1], "{ty} in {}", spec.text());
        }
    }
}

#[test]
fn every_witness_replays_and_shows_its_fault() {
    for (spec, _) in specs() {
        let fixture = Fixture::new(&spec.text());
        for finding in fixture.findings() {
            let Some(witness) = finding.witness else { continue };
            let calling_conv = Some(witness.calling_conv.to_string());
            let settings = Settings { assume: witness.assumed.clone(), calling_conv, ..Settings::default() };
            let signature = Signature::parse(&witness.signature.to_string(), &[]).unwrap();
            let layout = fixture.backend.layout(witness.convention, &signature, &settings).unwrap();
            assert_eq!(places(&layout), places(&witness), "{} in {}", finding.lint, spec.text());
            let last = layout.arguments.last().unwrap();
            let is_shown = match finding.lint {
                "no-location" => !last.is_placed(),
                "split-straddle" | "aggregate-straddle" => {
                    last.registers().count() > 0 && last.stack_offset().is_some()
                }
                "stack-slot" => {
                    matches!(last.parts[0].place, Place::Stack { size, .. } if size < last.parts[0].value_type.store_size())
                }
                "stack-before-registers" => layout.places() == "stack+0",
                "vararg-registers" => {
                    last.registers().count() > 0 && signature.named < Some(layout.arguments.len())
                }
                _ => true,
            };
            assert!(is_shown, "{} by ({signature}) in {}", finding.lint, spec.text());
        }
    }
}

#[test]
fn a_fix_removes_its_finding_and_a_safe_one_changes_no_layout() {
    for (spec, _) in specs() {
        let (text, before) = (spec.text(), Fixture::new(&spec.text()));
        for finding in before
            .findings()
            .into_iter()
            .filter(|finding| !finding.fixes.is_empty())
            .unique_by(|finding| finding.lint)
        {
            let after = Fixture::new(&with_fix(&text, &finding.fixes[0]));
            let count = |fixture: &Fixture| {
                let alike = findings_of(fixture, finding.lint)
                    .into_iter()
                    .filter(|other| other.message == finding.message);
                alike
                    .filter(|other| fixture.backend.text(other.span) == before.backend.text(finding.span))
                    .count()
            };
            assert_eq!(after.backend.loaded.problems, [], "{} in {text}", finding.lint);
            // Deleting one of several dead members or rules may bring the next to light.
            assert!(
                count(&after) < count(&before) || finding.lint == "unreachable-type",
                "{} in {text}",
                finding.message
            );
            if !finding.fixes[0].changes_abi {
                let layouts = brute_force([&before.backend, &after.backend], &TYPES);
                assert!(
                    layouts.iter().all(|[old, new]| places(old) == places(new)),
                    "{} in {text}",
                    finding.lint
                );
            }
        }
    }
}

#[test]
fn diff_agrees_with_brute_force() {
    let mut verdicts = BTreeSet::new();
    for (spec, mut rng) in specs() {
        let texts = [spec.text(), spec.changed(&mut rng).text()];
        let [old, new] = texts.each_ref().map(|text| Fixture::new(text).backend);
        let side = |backend| Side { backend, convention: "CC".into() };
        let comparison = diff::compare(side(&old), side(&new)).unwrap();
        let layouts = brute_force([&old, &new], &TYPES);
        let shortest =
            layouts.iter().find(|[old, new]| places(old) != places(new)).map(|[old, _]| old.arguments.len());
        // Split values and arrays can show a difference in fewer arguments than the plain types do.
        let found = comparison.differences.iter().map(|difference| difference.old.arguments.len()).min();
        assert!(
            found.is_some() == shortest.is_some() && found <= shortest,
            "{found:?}, not {shortest:?}, for {}",
            texts.join("\nand\n")
        );
        verdicts.insert(comparison.verdict());
    }
    assert_eq!(verdicts, BTreeSet::from([Verdict::Equal, Verdict::Different]));
}
