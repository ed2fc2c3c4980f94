//! `cclint layout` against llc on whole ABIs, where both are told only the machine.

mod llc;
mod signatures;

use std::collections::BTreeMap;

use itertools::Itertools;
use rayon::prelude::*;
use serde::Deserialize;
use serde_json::Value;

use crate::mir::ANYWHERE;
use crate::place::Place;
use crate::tools::{items, llvm_targets, rng, try_lay_out};

/// For each family of each ABI.
const SIGNATURES: usize = 20;

#[derive(Deserialize)]
struct Table {
    pools: BTreeMap<String, Vec<String>>,
    abis: BTreeMap<String, Abi>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Abi {
    /// Under lib/Target.
    folder: String,
    triple: String,
    cpu: String,
    features: String,
    abi: String,
    calling_conv: Option<String>,
    /// How IR spells `calling_conv`.
    ir_cc: String,
    /// The pools that arguments are drawn from, and single types beside them.
    types: String,
    more: Vec<String>,
    /// The most arguments that it takes.
    longest: Option<usize>,
    /// What llc adds to a stack offset to get a frame offset.
    bias: Option<i64>,
    /// A variadic call may put one value in two places.
    copies: bool,
    skip: Vec<Family>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Family {
    /// As the callee reads them.
    Arguments,
    /// As the caller writes them.
    Variadic,
    Results,
}

#[derive(Debug)]
enum Answer {
    Places(Vec<Place>),
    Demoted,
}

impl Table {
    fn read() -> Self {
        toml::from_str(include_str!("abis.toml")).unwrap()
    }

    fn pool(&self, abi: &Abi) -> Vec<String> {
        abi.types.split_whitespace().flat_map(|name| &self.pools[name]).chain(&abi.more).cloned().collect()
    }
}

impl Abi {
    /// Takes a program's flags for the triple, the CPU, the features and the ABI.
    fn flags(&self, flags: [&str; 4]) -> Vec<String> {
        let pairs = flags.into_iter().zip([&self.triple, &self.cpu, &self.features, &self.abi]);
        pairs.filter(|(_, value)| !value.is_empty()).map(|(flag, value)| format!("{flag}={value}")).collect()
    }

    fn agrees(&self, family: Family, theirs: &Place, ours: &Place) -> bool {
        match family {
            Family::Variadic if self.copies && !theirs.registers.is_empty() => {
                !ours.registers.is_empty() && ours.registers.is_subset(&theirs.registers)
            }
            // A caller's stores start at its stack pointer, which a bias moves.
            Family::Variadic if self.bias.is_some() && !theirs.slots.is_empty() => {
                Place { registers: theirs.registers.clone(), slots: vec![ANYWHERE] }.agrees_with(ours)
            }
            _ => theirs.agrees_with(ours),
        }
    }
}

/// `CCLINT_LLC` names the llc of the checkout's version; the default suits LLVM 19. `CCLINT_ABIS`
/// keeps to some ABIs, such as `rv32,avr`.
#[test]
#[ignore = "needs llc-19 and CCLINT_LLVM"]
fn corpus_abis_equal_llc() {
    let table = Table::read();
    let chosen = std::env::var("CCLINT_ABIS").unwrap_or_else(|_| table.abis.keys().join(","));
    let families =
        chosen.split(',').cartesian_product([Family::Arguments, Family::Variadic, Family::Results]);
    let families = families.filter(|(name, family)| !table.abis[*name].skip.contains(family)).collect_vec();
    let outcomes: Vec<_> = families.par_iter().map(|&(name, family)| compare(&table, name, family)).collect();
    let (counts, failures): (Vec<usize>, Vec<String>) = outcomes.into_iter().partition_result();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
    assert!(counts.iter().any(|&count| count > 0), "llc compiled nothing");
}

/// How many signatures were compared. One that llc cannot compile is left out.
fn compare(table: &Table, name: &str, family: Family) -> Result<usize, String> {
    let (abi, mut rng) = (&table.abis[name], rng());
    let pool = table.pool(abi);
    let drawn = (0..SIGNATURES).map(|_| signatures::draw(family, abi, &pool, &mut rng));
    let (texts, expected): (Vec<_>, Vec<_>) = drawn
        .filter_map(|signature| Some((signature.join(", "), llc::answer(family, abi, &signature)?)))
        .unzip();
    if texts.is_empty() {
        println!("{name}, {family:?}: not compared");
        return Ok(0);
    }
    let mut options = abi.flags(["--triple", "--cpu", "--features", "--abi"]);
    options.extend(abi.calling_conv.iter().map(|id| format!("--calling-conv={id}")));
    options.extend((family == Family::Results).then(|| "--results".to_owned()));
    let layouts = try_lay_out(&llvm_targets().join(&abi.folder), &options, &texts)?;
    let differences = itertools::multizip((&texts, expected, layouts))
        .filter_map(|(text, theirs, layout)| {
            Some(format!("({text}): {}", difference(abi, family, &theirs, &layout)?))
        })
        .collect_vec();
    match differences.iter().min_by_key(|difference| difference.len()) {
        Some(shortest) => Err(format!(
            "{name}, {family:?}: {} of {} differ, such as {shortest}",
            differences.len(),
            texts.len()
        )),
        None => Ok(texts.len()),
    }
}

fn difference(abi: &Abi, family: Family, theirs: &Answer, layout: &Value) -> Option<String> {
    let places = items(&layout["args"]).iter().map(Place::of).collect();
    match (theirs, if layout["demoted"] == true { Answer::Demoted } else { Answer::Places(places) }) {
        (Answer::Demoted, Answer::Demoted) => None,
        (Answer::Places(theirs), Answer::Places(ours)) if theirs.len() == ours.len() => {
            let mut pairs = theirs.iter().zip(&ours).zip(1..);
            let ((theirs, ours), number) =
                pairs.find(|((theirs, ours), _)| !abi.agrees(family, theirs, ours))?;
            Some(format!("value {number}: llc has {theirs:?}, cclint {ours:?}"))
        }
        (_, ours) => Some(format!("llc has {theirs:?}, cclint {ours:?}")),
    }
}

#[test]
#[ignore = "needs llc-19"]
fn llvm_mir_is_read_in_each_family() {
    let table = Table::read();
    let read = |name: &str, family, signature: &str| {
        let signature = signature.split("; ").map(str::to_owned).collect_vec();
        let Answer::Places(places) = llc::answer(family, &table.abis[name], &signature).unwrap() else {
            return "demoted".to_owned();
        };
        let slots =
            |place: &Place| place.slots.iter().map(|slot| format!("stack+{}", slot.start)).collect_vec();
        places.iter().map(|place| place.registers.iter().chain(&slots(place)).join(" ")).join(", ")
    };
    assert_eq!(read("rv64d", Family::Arguments, "i32; double; i128"), "X10, F10_D, X11 X12");
    assert_eq!(read("aarch64-darwin", Family::Variadic, "i32; ...; double; i64"), "W0, stack+0, stack+8");
    assert_eq!(read("i386", Family::Results, "double"), "FP0");
    assert_eq!(read("rv32", Family::Results, "i64"), "X10 X11");
    assert_eq!(read("rv32", Family::Results, "i128"), "demoted");
}
