//! Registers, classes, save lists and conventions, against what llvm-tblgen generates.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use cclint_checker::config::Config;
use cclint_checker::load::{Loaded, Loader};
use cclint_checker::sources::Sources;
use cclint_checker::target::{RegisterId, Target};
use itertools::Itertools;

use crate::tools::{attempt, fixture};

/// Lists of names, by what they are the list of.
type Facts = BTreeMap<String, Vec<String>>;

#[test]
#[ignore = "needs Debian's LLVM 22"]
fn llvm_agrees_on_registers_with_its_headers_and_with_the_prelude() {
    let root = fixture("model/Quilt.td");
    let include = PathBuf::from("/usr/lib/llvm-22/include");
    let expected = generated_facts("llvm-tblgen-22", &include, &root);
    for include in [vec![], vec![include]] {
        let loaded = load(&root, &Config { include, ..Config::default() });
        assert_eq!(loaded.problems, []);
        assert_eq!(differences(&expected, &facts(&loaded.target)), [""; 0]);
    }
}

/// `CCLINT_TBLGEN` names an llvm-tblgen that accepts the checkout; the default suits LLVM 19.
/// LLVM 14's numbers tuples in another order, which this test reports.
#[test]
#[ignore = "needs an LLVM checkout in CCLINT_LLVM"]
fn corpus_backends_equal_tblgens() {
    let llvm = PathBuf::from(std::env::var_os("CCLINT_LLVM").expect("CCLINT_LLVM names LLVM's folder"));
    let tblgen = std::env::var("CCLINT_TBLGEN").unwrap_or_else(|_| "llvm-tblgen-19".to_owned());
    let config = Config::default();
    let roots = Loader::default().roots_in(&Sources::default(), &llvm.join("lib/Target"), &config);
    assert!(!roots.is_empty(), "no backend in {}", llvm.display());
    let mut wrong = Vec::new();
    for root in roots.iter().map(|root| root.path()) {
        let loaded = load(root, &config);
        let expected = generated_facts(&tblgen, &llvm.join("include"), root);
        let problems = loaded.problems.iter().map(|problem| problem.message.clone());
        let faults = problems.chain(differences(&expected, &facts(&loaded.target)));
        wrong.extend(faults.take(3).map(|fault| format!("{}: {fault:.300}", root.display())));
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

fn load(root: &Path, config: &Config) -> Loaded {
    let sources = Sources::default();
    Loader::default().load_root(&sources, sources.id(root), config).unwrap()
}

fn differences(expected: &Facts, actual: &Facts) -> Vec<String> {
    let keys = expected.keys().merge(actual.keys()).dedup();
    let differing = keys.filter(|&key| expected.get(key) != actual.get(key));
    differing
        .map(|key| format!("{key}: LLVM {:?}, cclint {:?}", expected.get(key), actual.get(key)))
        .collect()
}

fn facts(target: &Target) -> Facts {
    let names = |ids: &[RegisterId]| ids.iter().map(|&id| target[id].name.to_string()).collect_vec();
    let mut facts = Facts::new();
    for (number, register) in target.registers.iter().enumerate() {
        let mut leaves = register.sub_registers.clone();
        leaves.retain(|&part| target[part].sub_registers.is_empty());
        facts.insert(format!("number {number}"), vec![register.name.to_string()]);
        facts.insert(format!("leaves of {}", register.name), sorted(names(&leaves)));
    }
    for class in target.classes.iter().filter(|class| !is_generated(&class.name)) {
        facts.insert(format!("class {}", class.name), sorted(names(&class.members)));
    }
    for list in &target.save_lists {
        let saved = list.registers.iter().map(|register| register.value).collect_vec();
        facts.insert(format!("saved by {}", list.name), names(&saved));
        facts.insert(format!("preserved by {}", list.name), names(&list.preserved));
    }
    let generated = target.conventions.iter().filter(|convention| !convention.is_custom);
    facts.insert("conventions".to_owned(), sorted(generated.map(|convention| &*convention.name)));
    facts
}

fn generated_facts(tblgen: &str, include: &Path, root: &Path) -> Facts {
    let generate = |flags: &[&str]| {
        let dirs = [include, root.parent().unwrap()].map(|dir| format!("-I{}", dir.display()));
        let output = attempt(Command::new(tblgen).args(flags).args(dirs).arg(root), "");
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert!(output.status.success(), "{tblgen} rejects {}: {stderr:.500}", root.display());
        (stdout, stderr)
    };
    let (code, debug) = generate(&["-gen-register-info", "-register-info-debug"]);
    let (mut facts, registers) = (Facts::new(), sections(&debug, "Register "));
    add_registers(&mut facts, &registers);
    for (class, lines) in
        sections(&debug, "RegisterClass ").into_iter().filter(|(name, _)| !is_generated(name))
    {
        let members = lines.iter().find_map(|line| line.strip_prefix("Regs:")).unwrap();
        facts.insert(format!("class {class}"), sorted(members.split_whitespace()));
    }
    for (list, entries) in arrays(&code, "_SaveList") {
        let saved = entries.filter_map(|entry| Some(entry.split_once("::")?.1.to_owned()));
        facts.insert(format!("saved by {list}"), saved.collect());
    }
    for (list, words) in arrays(&code, "_RegMask") {
        let words = words.filter_map(|word| u32::from_str_radix(word.strip_prefix("0x")?, 16).ok());
        let bits = words.flat_map(|word| (0..32).map(move |bit| word >> bit & 1 == 1)).skip(1);
        let preserved = bits.zip(&registers).filter(|&(is_set, _)| is_set);
        facts.insert(
            format!("preserved by {list}"),
            preserved.map(|(_, (name, _))| name.to_string()).collect(),
        );
    }
    let (code, _) = generate(&["-gen-callingconv"]);
    let functions = code.lines().filter_map(|line| line.trim_start_matches("static ").strip_prefix("bool "));
    let names = functions.filter_map(|function| function.trim_start_matches("llvm::").split('(').next());
    facts.insert("conventions".to_owned(), sorted(names));
    facts
}

/// Only leaves are compared, since llvm-tblgen infers further registers in between.
fn add_registers(facts: &mut Facts, registers: &[(&str, Vec<&str>)]) {
    fn parts<'a>(lines: &[&'a str]) -> impl Iterator<Item = &'a str> {
        lines.iter().filter_map(|line| Some(line.strip_prefix("SubReg ")?.split_once(" = ")?.1))
    }
    let is_leaf: BTreeMap<_, _> =
        registers.iter().map(|(name, lines)| (name, parts(lines).count() == 0)).collect();
    for (number, (name, lines)) in registers.iter().enumerate() {
        facts.insert(format!("number {number}"), vec![name.to_string()]);
        facts.insert(format!("leaves of {name}"), sorted(parts(lines).filter(|part| is_leaf[part])));
    }
}

/// Each `KIND name:` of the debug output, with the lines indented under it.
fn sections<'a>(debug: &'a str, kind: &str) -> Vec<(&'a str, Vec<&'a str>)> {
    let lines = debug.lines().collect_vec();
    let section = |lines: &[&'a str]| {
        let name = lines[0].strip_prefix(kind)?.strip_suffix(':')?;
        Some((name, lines[1..].iter().map(|line| line.trim()).collect()))
    };
    lines.chunk_by(|_, next| next.starts_with('\t')).filter_map(section).collect()
}

/// Each `… NAME_SUFFIX[] = { … };` of the generated code, with its entries.
fn arrays<'a>(code: &'a str, suffix: &str) -> impl Iterator<Item = (&'a str, impl Iterator<Item = &'a str>)> {
    code.lines().filter_map(move |line| {
        let (head, entries) = line.split_once("[] = {")?;
        Some((head.strip_suffix(suffix)?.rsplit(' ').next()?, entries.split(',').map(str::trim)))
    })
}

/// Whether llvm-tblgen added the class or named it. It numbers anonymous records across the whole
/// backend, most of which cclint never evaluates.
fn is_generated(class: &str) -> bool {
    class.starts_with("anonymous_") || class.contains("_with_") || class.contains("_and_")
}

fn sorted(names: impl IntoIterator<Item = impl Into<String>>) -> Vec<String> {
    names.into_iter().map(Into::into).sorted().dedup().collect()
}
