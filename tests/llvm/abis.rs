//! Layouts against llc, by `cclint verify`.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;

use itertools::Itertools;
use serde::Deserialize;
use serde_json::Value;

use crate::tools::{attempt, cclint, copy_of_backend, fixture, items, llc, llvm_targets, run, seed};

type Abis = BTreeMap<String, Abi>;

#[derive(Deserialize)]
struct Table {
    pools: BTreeMap<String, Vec<String>>,
    abis: Abis,
    conventions: Abis,
    specs: Abis,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Abi {
    path: String,
    triple: String,
    cpu: String,
    features: String,
    abi: String,
    calling_conv: Option<String>,
    /// More flags for cclint.
    flags: String,
    /// The pools that arguments are drawn from, and single types beside them.
    types: String,
    more: Vec<String>,
}

impl Table {
    fn read() -> Self {
        toml::from_str(include_str!("abis.toml")).unwrap()
    }

    /// What cclint gets wrong or cannot tell. llc's own faults are no concern here.
    fn failures(&self, abi: &Abi, folder: &Path) -> Vec<String> {
        let types =
            abi.types.split_whitespace().flat_map(|name| &self.pools[name]).chain(&abi.more).join(", ");
        let id = abi.calling_conv.clone().or(abi.flags.is_empty().then(|| "C".into())).unwrap_or_default();
        let values = [&abi.triple, &abi.cpu, &abi.features, &abi.abi, &id, &types];
        let flags =
            ["--triple", "--cpu", "--features", "--abi", "--calling-conv", "--types"].into_iter().zip(values);
        let mut options =
            flags.filter(|it| !it.1.is_empty()).map(|(flag, value)| format!("{flag}={value}")).collect_vec();
        if !abi.flags.is_empty() {
            options.extend(
                abi.flags
                    .split(' ')
                    .map(str::to_owned)
                    .chain([format!("--data-layout={}", data_layout(abi))]),
            );
        }
        let report = match verify(&folder.join(&abi.path), &options) {
            Ok(report) => report,
            Err(message) => return vec![message],
        };
        let unknown =
            (report["unknown"] != 0).then(|| format!("{} signatures are unknown", report["unknown"]));
        faults(&report).into_iter().filter(|it| it.starts_with("cclint-differs")).chain(unknown).collect()
    }

    /// `CCLINT_ABIS` keeps to some, such as `rv32,avr`.
    fn compare_all(&self, abis: &Abis, folder: &Path) {
        let is_chosen =
            |name: &str| std::env::var("CCLINT_ABIS").ok().is_none_or(|all| all.split(',').contains(&name));
        let mut failures = abis.iter().filter(|it| is_chosen(it.0)).flat_map(|(name, abi)| {
            self.failures(abi, folder).into_iter().map(move |failure| format!("{name}: {failure}"))
        });
        let failures = failures.join("\n");
        assert!(failures.is_empty(), "{failures}");
    }
}

fn data_layout(abi: &Abi) -> String {
    let flags = [format!("-mtriple={}", abi.triple), format!("-target-abi={}", abi.abi)];
    let mir = run(Command::new(llc()).args(flags).args(["-stop-before=finalize-isel", "-o", "-"]), "");
    mir.split("target datalayout = \"").nth(1).and_then(|rest| rest.split('"').next()).unwrap().to_owned()
}

fn verify(path: &Path, options: &[String]) -> Result<Value, String> {
    let mut command = cclint();
    command.arg("verify").arg(path).args(["--no-config", "--format=json", "--llc", &llc()]);
    let output = attempt(command.arg(format!("--seed={}", seed())).args(options), "");
    let answer: Value =
        serde_json::from_slice(&output.stdout).map_err(|_| String::from_utf8_lossy(&output.stderr))?;
    assert_eq!(output.status.code(), Some(i32::from(!faults(&answer["machines"][0]).is_empty())));
    Ok(answer["machines"][0].clone())
}

fn faults(report: &Value) -> Vec<String> {
    let text = |fault: &Value| {
        let [kind, id, signature, message] =
            ["kind", "calling_conv", "signature", "message"].map(|key| fault[key].as_str().unwrap());
        format!("{kind} {id}({signature}): {message}")
    };
    items(&report["faults"]).iter().map(text).collect()
}

#[test]
#[ignore = "needs llc-19"]
fn llvm_places_arguments_as_our_own_specs_do() {
    let table = Table::read();
    table.compare_all(&table.specs, &fixture("specs"));
}

#[test]
#[ignore = "needs llc-19"]
fn llvm_differs_from_an_edited_spec_in_a_shortest_signature() {
    let folder = tempfile::tempdir().unwrap();
    let spec = folder.path().join("SysV.td");
    std::fs::write(&spec, include_str!("specs/SysV.td").replace("RDI, RSI, RDX", "RDI, RDX, RSI")).unwrap();
    let options = ["--cc=CC_SysV", "--triple=x86_64-linux-gnu", "--types=i64, double"].map(String::from);
    assert_eq!(
        faults(&verify(&spec, &options).unwrap()),
        ["cclint-differs C(i64, i64): llc has #2 (i64) in RSI, and cclint in RDX"]
    );
}

#[test]
#[ignore = "needs llc-19 and CCLINT_LLVM"]
fn corpus_abis_equal_llc() {
    let table = Table::read();
    table.compare_all(&table.abis, &llvm_targets());
}

#[test]
#[ignore = "needs llc-19 and CCLINT_LLVM"]
fn corpus_conventions_equal_llc() {
    let table = Table::read();
    table.compare_all(&table.conventions, &llvm_targets());
}

#[test]
#[ignore = "needs llc-19 and CCLINT_LLVM"]
fn corpus_verify_fails_on_edited_cpp() {
    let copy = copy_of_backend("MSP430");
    let file = copy.path().join("MSP430/MSP430ISelLowering.cpp");
    let text = std::fs::read_to_string(&file).unwrap();
    std::fs::write(&file, text.replacen("MSP430::R12, MSP430::R13,", "MSP430::R13, MSP430::R12,", 1))
        .unwrap();
    let include = format!("-I{}", llvm_targets().join("../../include").display());
    let faults = faults(&verify(&copy.path().join("MSP430"), &[include, "--types=i16".into()]).unwrap());
    assert_eq!(faults[0], "cclint-differs C(i16): llc has #1 (i16) in R12, and cclint in R13");
}
