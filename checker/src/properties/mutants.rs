//! `diff` and safe fixes against random layouts, on a whole backend with random edits to its TableGen and C++.

use std::collections::BTreeSet;

use fastrand::Rng;
use itertools::Itertools;
use regex::Regex;

use crate::backend::{Backend, Wish};
use crate::call::Machine;
use crate::config::{MachineChoice, Settings};
use crate::diff::{Verdict, compare_backends};
use crate::fixture::{Fixture, SOUND, with_fix};
use crate::layout::Place;
use crate::types::Signature;

/// What each pattern finds is replaced by one of its words.
const MUTATIONS: [(&str, &[&str]); 8] = [
    (r"\bR[0-7]\b", &["R0", "R1", "R2", "R3", "R6"]),
    (r"\b(4|8|16)\b", &["4", "8", "16"]),
    (r"\b(i32|f32|f64|v4i32)\b", &["i32", "f32", "f64", "v4i32"]),
    (r"==|!=", &["==", "!="]),
    (r"if \(", &["if (!", "if (true || "]),
    (r"CallingConv::(Fast|Cold|Swift)", &["CallingConv::Fast", "CallingConv::Cold", "CallingConv::C"]),
    (r"\bCC_Oak(_Paired|_Fast)?\b", &["CC_Oak", "CC_Oak_Paired"]),
    (r"(?m)^  CCIf.*,\n", &["", "$0$0"]),
];
const TYPES: [&str; 10] =
    ["i32", "i32", "f32", "f64", "i64", "f16", "v4i32", "v4f32", "i8 signext", "ptr byval([3 x i32])"];

fn mutated(text: &str, rng: &mut Rng) -> String {
    let (pattern, words) = MUTATIONS[rng.usize(..MUTATIONS.len())];
    let found = rng.choice(Regex::new(pattern).unwrap().find_iter(text).collect_vec()).unwrap();
    let word = rng.choice(words).unwrap().replace("$0", found.as_str());
    [&text[..found.start()], &word, &text[found.end()..]].concat()
}

/// The same calls for one seed. A call whose places are unknown has none.
fn layouts(backend: &Backend, seed: u64) -> Vec<Option<String>> {
    let mut rng = Rng::with_seed(seed);
    let mut lay_out = || {
        let features = rng.choice(["", "+half", "+vectors", "+tiny"])?.to_owned();
        let machine = MachineChoice::exactly(Machine { features, ..Machine::default() });
        let (calling_conv, role) =
            (rng.choice(["C", "C", "Fast", "Cold", "Swift"]).map(str::to_owned), rng.u8(..4));
        let mut types = (0..rng.usize(1..if role == 0 { 3 } else { 9 }))
            .map(|_| TYPES[rng.usize(..TYPES.len() - 1 + usize::from(role != 0))])
            .collect_vec();
        types.splice(1..1, (role == 1).then_some("..."));
        let setup = backend.setup_for(
            &Wish { convention: None, is_results: role == 0, machine },
            &Settings { calling_conv, ..Settings::default() },
        );
        let layout = setup.ok()?.lay_out(&Signature::parse(&types.join(", "), &[]).unwrap()).ok()?;
        let places = layout
            .parts()
            .map(|part| &part.place)
            .take_while_inclusive(|it| **it != Place::Unassigned)
            .collect_vec();
        (!places.iter().any(|it| matches!(it, Place::Unknown(_)))).then(|| format!("{places:?}"))
    };
    (0..120).map(|_| lay_out()).collect()
}

fn differ(old: &[Option<String>], new: &[Option<String>]) -> bool {
    old.iter().zip(new).any(|(old, new)| old.is_some() && new.is_some() && old != new)
}

#[test]
fn a_changed_layout_is_never_equal_and_no_safe_fix_changes_one() {
    let count = std::env::var("CCLINT_CASES").map_or(24, |count| count.parse().unwrap());
    let (old, mut verdicts) = (Fixture::new(SOUND).backend, BTreeSet::new());
    for seed in 0..count {
        let text = mutated(SOUND, &mut Rng::with_seed(seed));
        let new = Fixture::new(&text);
        if !new.backend.loaded.problems.is_empty() {
            continue;
        }
        let (verdict, after) = (compare_backends(&old, &new.backend).verdict(), layouts(&new.backend, seed));
        let changed = text.lines().filter(|line| !SOUND.contains(line)).join("\n");
        assert!(verdict != Verdict::Equal || !differ(&layouts(&old, seed), &after), "seed {seed}: {changed}");
        verdicts.insert(verdict);
        for mut fix in new.findings().into_iter().flat_map(|it| it.fixes) {
            new.backend.prove_fixes([&mut fix]);
            let is_harmless =
                || !differ(&after, &layouts(&Fixture::new(&with_fix(&text, &fix)).backend, seed));
            assert!(fix.changes_abi || is_harmless(), "seed {seed}: {}", fix.title);
        }
    }
    assert!(verdicts.contains(&Verdict::Equal) && verdicts.contains(&Verdict::Different));
}

#[test]
fn what_is_kept_across_edits_changes_no_layout_and_no_finding() {
    let (rules, code) = SOUND.split_at(SOUND.find(".cpp\n").min(SOUND.find(".h\n")).unwrap());
    let mut kept = Fixture::new(SOUND);
    for seed in 0..12 {
        let mut rng = Rng::with_seed(seed);
        let mut lines = rules.lines().collect_vec();
        let rule_lines =
            lines.iter().positions(|line| line.starts_with("  CCIf") && line.ends_with(',')).collect_vec();
        let [a, b] = [0; 2].map(|_| rule_lines[rng.usize(..rule_lines.len())]);
        lines.swap(a, b);
        let unused = format!("def CC_Unused{seed} : CallingConv<[]>;\ndef CC_");
        let text = lines.join("\n").replacen("def CC_", &unused, seed as usize % 2) + code;
        let (factory, fresh) = (kept.backend.factory.clone(), Fixture::new(&text));
        kept = kept.edited(&text);
        assert!(std::sync::Arc::ptr_eq(&factory, &kept.backend.factory));
        assert_eq!(layouts(&kept.backend, 0), layouts(&fresh.backend, 0), "seed {seed}");
        assert_eq!(kept.findings(), fresh.findings(), "seed {seed}");
        let traced = |it: &Fixture| {
            let setup = it.backend.setup_for(&Wish::default(), &Settings::default()).unwrap();
            setup.lay_out(&Signature::parse("i32, f64, i8, i64", &[]).unwrap()).unwrap()
        };
        assert_eq!(traced(&kept), traced(&fresh), "seed {seed}");
    }
}

#[test]
fn machines_are_made_again_after_an_edit_to_what_their_code_can_read() {
    for (old, new) in [
        ("(sub CSR_Oak, R6)", "(sub CSR_Oak, R5)"),
        ("[f32, f16], 32", "[f32], 32"),
        ("(sequence \"S%u\", 0, 3)>", "(sequence \"S%u\", 0, 2)>"),
    ] {
        let (before, text) = (Fixture::new(SOUND), SOUND.replacen(old, new, 1));
        let factory = before.backend.factory.clone();
        let after = before.edited(&text);
        assert!(!std::sync::Arc::ptr_eq(&factory, &after.backend.factory), "{new}");
        assert_eq!(after.findings(), Fixture::new(&text).findings(), "{new}");
    }
}
