//! `cclint layout` against llc, on random signatures.

mod llc;

use std::collections::BTreeMap;
use std::path::Path;

use itertools::Itertools;
use serde::Deserialize;

use crate::place::Place;
use crate::tools::{fixture, items, lay_out, llvm_targets, pick, rng};

const SIGNATURES: usize = 60;

/// One ABI, as llc and as cclint are asked for it.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Profile {
    llc: String,
    ir_cc: String,
    /// What llc adds to a stack offset to get a frame offset.
    frame_bias: i64,
    file: String,
    cclint: String,
    /// The arguments that signatures are made of.
    pool: Vec<String>,
}

#[test]
#[ignore = "needs llc-19"]
fn llvm_places_arguments_as_our_own_specs_do() {
    compare_all(include_str!("../specs/profiles.json"), &fixture("specs"));
}

#[test]
#[ignore = "needs llc-19 and CCLINT_LLVM"]
fn corpus_backends_are_laid_out_as_llc_does() {
    compare_all(include_str!("corpus.json"), &llvm_targets());
}

fn compare_all(profiles: &str, folder: &Path) {
    let profiles: BTreeMap<String, Profile> = serde_json::from_str(profiles).unwrap();
    let failures = profiles.iter().filter_map(|(name, profile)| {
        let differences = differences(profile, folder);
        let shortest = differences.iter().min_by_key(|difference| difference.len())?;
        Some(format!("{name}: {} of {SIGNATURES} signatures differ, such as {shortest}", differences.len()))
    });
    let failures = failures.collect_vec();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

fn differences(profile: &Profile, folder: &Path) -> Vec<String> {
    let signatures = random_signatures(&profile.pool);
    let texts = signatures.iter().map(|signature| signature.join(", ")).collect_vec();
    let data_layout = format!("--data-layout={}", llc::data_layout(profile));
    let options = profile.cclint.split(' ').map(str::to_owned).chain([data_layout]).collect_vec();
    let layouts = lay_out(&folder.join(&profile.file), &options, &texts);
    let cases = itertools::multizip((texts, llc::places(profile, &signatures), layouts));
    let differences = cases.filter_map(|(text, expected, layout)| {
        let mut pairs = expected.iter().zip_eq(items(&layout["args"]).iter().map(Place::of)).enumerate();
        let (index, (theirs, ours)) = pairs.find(|(_, (theirs, ours))| !theirs.agrees_with(ours))?;
        Some(format!("({text}), argument {}: llc has {theirs:?}, cclint {ours:?}", index + 1))
    });
    differences.collect()
}

/// Each draws on a few types only, so that it runs out of some kind of register.
fn random_signatures(pool: &[String]) -> Vec<Vec<String>> {
    let mut rng = rng();
    let signature = |_| {
        let kinds = rng.usize(2..=4);
        let types = rng.choose_multiple(pool.iter().cloned(), kinds);
        (0..rng.usize(1..=16)).map(|_| pick(&mut rng, &types)).collect()
    };
    (0..SIGNATURES).map(signature).collect()
}
