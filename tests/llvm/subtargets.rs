//! Features, processors and hardware modes, against what llvm-tblgen generates.

use std::collections::BTreeSet;
use std::process::Command;

use cclint_checker::config::Config;
use cclint_checker::load::Loader;
use cclint_checker::sources::Sources;
use cclint_checker::target::Subtargets;
use itertools::Itertools;
use regex::Regex;

use crate::tools::{llvm_targets, run};

/// `CCLINT_TBLGEN` names an llvm-tblgen that accepts the checkout; the default suits LLVM 19.
/// LLVM 14's sorts the mode `Hvx128` before `Hvx64`, which this test reports.
#[test]
#[ignore = "needs an LLVM checkout in CCLINT_LLVM"]
fn corpus_subtargets_equal_tblgens() {
    let tblgen = std::env::var("CCLINT_TBLGEN").unwrap_or_else(|_| "llvm-tblgen-19".to_owned());
    let (sources, config, loader) = (Sources::default(), Config::default(), Loader::default());
    let roots = loader.roots_in(&sources, &llvm_targets(), &config);
    assert!(!roots.is_empty());
    let mut wrong = Vec::new();
    for root in roots {
        let ours = facts(&loader.load_root(&sources, root, &config).unwrap().target.subtarget);
        let dirs = [&llvm_targets().join("../../include"), root.path().parent().unwrap()]
            .map(|dir| format!("-I{}", dir.display()));
        let code = run(Command::new(&tblgen).arg("-gen-subtarget").args(dirs).arg(root.path()), "");
        let theirs = generated_facts(&code);
        let sides = [("cclint", ours.difference(&theirs)), ("LLVM", theirs.difference(&ours))];
        for (side, facts) in sides {
            wrong.extend(facts.take(3).map(|fact| format!("{}: only {side}: {fact}", root.path().display())));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

fn facts(subtarget: &Subtargets) -> BTreeSet<String> {
    let set = |indices: &[usize]| indices.iter().sorted().dedup().join(" ");
    let mut facts = BTreeSet::from_iter(subtarget.target_name.map(|name| format!("target {name}")));
    for (index, it) in subtarget.features.iter().enumerate() {
        facts.insert(format!("{} is number {index}", it.record));
        facts.extend(
            (!it.key.is_empty()).then(|| format!("{} is {}: {}", it.record, it.key, set(&it.implies))),
        );
        facts.insert(format!("{} sets {} = {}", it.record, it.field, it.value));
    }
    let processors = subtarget.processors.iter();
    facts.extend(
        processors.map(|it| format!("{}: {}; {}", it.name, set(&it.features), set(&it.tune_features))),
    );
    facts.extend(
        subtarget.modes.iter().enumerate().map(|(index, it)| format!("mode {index} {}", it.features)),
    );
    facts
}

fn generated_facts(code: &str) -> BTreeSet<String> {
    const BITS: &str = r"\{ \{ \{ ([^}]*)\} \} \}";
    let (numbers, _) = code.split_once("#endif // GET_SUBTARGETINFO_ENUM").unwrap();
    let mut facts = BTreeSet::new();
    facts.extend(all(r"struct (\w+)GenSubtargetInfo :", code).map(|[name]| format!("target {name}")));
    facts.extend(
        all(r"(?m)^  (\w+) = (\d+),$", numbers).map(|[name, index]| format!("{name} is number {index}")),
    );
    let features = all(&format!(r#"(?m)^  \{{ "([^"]+)", ".*", \w+::(\w+), {BITS}"#), code);
    facts.extend(features.map(|[key, name, implies]| format!("{name} is {key}: {}", members(implies))));
    let effects = all(r"(?m)^  if \(Bits\[\w+::(\w+)\].*\) (.*) = (.*);$", code);
    facts.extend(effects.map(|[name, field, value]| format!("{name} sets {field} = {value}")));
    let processors = all(&format!(r#"(?m)^ \{{ "([^"]*)", {BITS}, {BITS}"#), code);
    facts.extend(processors.map(|[name, has, tune]| format!("{name}: {}; {}", members(has), members(tune))));
    let modes = all(r#"checkFeatures\("([^"]*)"\)"#, code).unique().enumerate();
    facts.extend(modes.map(|(index, [features])| format!("mode {index} {features}")));
    facts
}

fn all<'a, const N: usize>(pattern: &str, code: &'a str) -> impl Iterator<Item = [&'a str; N]> + use<'a, N> {
    Regex::new(pattern).unwrap().captures_iter(code).map(|it| it.extract().1).collect_vec().into_iter()
}

/// The bits that are set in `0x5ULL, 0x0ULL, `.
fn members(words: &str) -> String {
    let words = words.split_terminator("ULL, ").map(|word| u64::from_str_radix(&word[2..], 16).unwrap());
    words.flat_map(|word| (0..64).map(move |bit| word >> bit & 1)).positions(|bit| bit == 1).join(" ")
}
