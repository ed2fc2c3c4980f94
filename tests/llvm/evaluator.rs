//! The evaluator against `llvm-tblgen --dump-json`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;

use cclint_checker::records::{DagArgument, Data, Loader, Origin, Record, Records, Request, Value};
use cclint_checker::sources::Sources;
use serde_json::Value as Json;

use crate::tools::{attempt, fixture, items, llvm_targets, run};

type Classes = &'static [&'static str];
const ALL: Classes = &[];

fn load(root: &Path, include_dirs: &[PathBuf], wanted: Classes) -> Records {
    let sources = Sources::default();
    let request = Request {
        root: sources.id(root),
        include_dirs: include_dirs.to_vec(),
        defines: vec!["FROM_FLAG".to_owned()],
        wanted,
        snippet_prelude: None,
        has_partial_headers: false,
    };
    Loader::default().load(&sources, &request).unwrap()
}

fn tblgen(version: u32, root: &Path, include_dirs: &[PathBuf]) -> Command {
    let mut command = Command::new(format!("llvm-tblgen-{version}"));
    command.args(["--dump-json", "-DFROM_FLAG"]).arg(root);
    command.args(include_dirs.iter().map(|folder| format!("-I{}", folder.display())));
    command
}

/// Anonymous records are numbered differently, so they are compared by their contents.
struct Comparison<'a> {
    ours: &'a Records,
    theirs: &'a Json,
}

impl Comparison<'_> {
    fn differences(&self, wanted: Classes) -> Vec<String> {
        let findings =
            self.ours.findings.iter().map(|finding| format!("{:?}: {}", finding.span, finding.message));
        let mut differences: Vec<String> = findings.collect();
        let is_named = |name: &&str| !name.starts_with('!') && !name.contains("anonymous_");
        let names: BTreeSet<&str> =
            self.theirs.as_object().unwrap().keys().map(|name| &**name).filter(is_named).collect();
        assert!(!names.is_empty());
        let is_wanted = |name: &str| {
            let classes = items(&self.theirs[name]["!superclasses"]);
            wanted.is_empty() || wanted.iter().any(|&class| classes.contains(&class.into()))
        };
        for &name in &names {
            match self.ours.named(name) {
                Some(record) => differences.extend(self.difference(record, &self.theirs[name])),
                None => differences.extend(is_wanted(name).then(|| format!("{name} is missing"))),
            }
        }
        let named =
            self.ours.all().filter(|record| record.origin == Origin::Named).map(|record| &*record.name);
        differences.extend(
            named
                .filter(is_named)
                .filter(|name| !names.contains(name))
                .map(|name| format!("{name} is extra")),
        );
        differences
    }

    fn difference(&self, record: &Record, theirs: &Json) -> Option<String> {
        let name = record.name;
        if !record.classes.iter().map(|class| &**class).eq(items(&theirs["!superclasses"])) {
            return Some(format!(
                "{name} derives from {:?}, not {}",
                record.classes, theirs["!superclasses"]
            ));
        }
        let fields = theirs.as_object().unwrap().iter().filter(|(field, _)| !field.starts_with('!'));
        if fields.clone().count() != record.fields.len() {
            return Some(format!("{name} has other fields"));
        }
        fields.into_iter().find_map(|(field, expected)| {
            let value = record.field(field);
            let is_equal = value.is_some_and(|value| self.is_equal(value, expected));
            (!is_equal).then(|| {
                format!("{name}.{field} should be {expected}, not {:?}", value.map(|value| &value.data))
            })
        })
    }

    fn is_equal(&self, value: &Value, theirs: &Json) -> bool {
        match (&value.data, theirs) {
            // What rests on an unset field is left as an expression there, and is unset here.
            (_, Json::Object(object)) if !["def", "dag"].contains(&object["kind"].as_str().unwrap()) => true,
            (Data::Unset, _) => theirs.is_null(),
            (Data::Int(int), _) => theirs == int,
            (Data::String(text), Json::String(expected)) => {
                **text == **expected || expected.contains("anonymous_")
            }
            (Data::Bits(bits), Json::Array(expected)) => {
                let is_equal =
                    |(bit, expected): (&Option<bool>, &Json)| bit.map(i64::from) == expected.as_i64();
                bits.len() == expected.len() && bits.iter().zip(expected).all(is_equal)
            }
            (Data::List(elements), Json::Array(expected)) => {
                elements.len() == expected.len()
                    && elements.iter().zip(expected).all(|(ours, theirs)| self.is_equal(ours, theirs))
            }
            (Data::Dag(dag), Json::Object(_)) if theirs["kind"] == "dag" => {
                let is_equal = |(ours, theirs): (&DagArgument, &Json)| {
                    self.is_equal(&ours.value, &theirs[0]) && ours.name.as_deref() == theirs[1].as_str()
                };
                self.is_equal(&dag.operator.value, &theirs["operator"])
                    && dag.operator.name.as_deref() == theirs["name"].as_str()
                    && dag.arguments.len() == items(&theirs["args"]).len()
                    && dag.arguments.iter().zip(items(&theirs["args"])).all(is_equal)
            }
            (&Data::Record(id), _) => match (&self.ours[id], theirs["def"].as_str()) {
                (record, Some(name)) if name.contains("anonymous_") => {
                    self.difference(record, &self.theirs[name]).is_none()
                }
                (record, name) => name == Some(&record.name),
            },
            _ => false,
        }
    }
}

fn assert_agreement(version: u32, root: &Path, include_dirs: &[PathBuf], wanted: Classes) {
    let theirs = serde_json::from_str(&run(&mut tblgen(version, root, include_dirs), "")).unwrap();
    let differences =
        Comparison { ours: &load(root, include_dirs, wanted), theirs: &theirs }.differences(wanted);
    let shown: Vec<_> =
        differences.iter().take(10).map(|line| line.chars().take(400).collect::<String>()).collect();
    assert!(shown.is_empty(), "{}: {} differences\n{}", root.display(), differences.len(), shown.join("\n"));
}

#[test]
#[ignore = "needs llvm-19 and llvm-22"]
fn llvm_evaluates_the_fixtures_alike() {
    for (name, versions) in [("statements", &[19, 22][..]), ("values", &[19, 22]), ("newer", &[22])] {
        for &version in versions {
            assert_agreement(
                version,
                &fixture(&format!("evaluator/{name}.td")),
                &[fixture("evaluator")],
                ALL,
            );
        }
    }
}

#[test]
#[ignore = "needs llvm-22"]
fn llvm_rejects_the_same_mistakes() {
    let mistakes = std::fs::read_to_string(fixture("evaluator/mistakes.txt")).unwrap();
    let file = tempfile::Builder::new().suffix(".td").tempfile().unwrap();
    let disagreements = mistakes.lines().filter(|mistake| {
        std::fs::write(&file, mistake).unwrap();
        let is_rejected = !attempt(&mut tblgen(22, file.path(), &[]), "").status.success();
        !is_rejected || load(file.path(), &[], ALL).findings.len() != 1
    });
    assert_eq!(disagreements.collect::<Vec<_>>(), [""; 0]);
}

/// Instructions are never loaded otherwise, but they use far more of the language than registers do.
#[test]
#[ignore = "needs an LLVM checkout"]
fn corpus_evaluates_instructions_alike() {
    let include = llvm_targets().join("../../include");
    for target in ["AVR", "BPF", "Lanai", "LoongArch", "M68k", "Mips", "Sparc", "SystemZ", "WebAssembly"] {
        let folder = llvm_targets().join(target);
        assert_agreement(
            19,
            &folder.join(format!("{target}.td")),
            &[include.clone(), folder.clone()],
            &["Instruction", "Register", "RegisterClass", "CallingConv"],
        );
    }
}
