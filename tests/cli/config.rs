//! cclint.toml, and the flags that override it.

use cclint_checker::{config, lints};

use crate::support::{CLEAN, CONVENTIONS, DEAD_RULE, NONE, Project, ROOT, in_repository, places};

#[test]
fn flags_set_the_levels() {
    let project = Project::toy(DEAD_RULE);
    assert_eq!(project.check(&["--allow", "no-location,unreachable-rule"]).exits(0).faults(), NONE);
    assert_eq!(project.check(&["--deny", "unreachable-rule"]).finding("unreachable-rule")["level"], "error");
    assert_eq!(project.check(&["--fail-on", "error"]).exits(0).faults().len(), 1);
    assert!(project.check(&["--min-level", "error"]).exits(0).findings().is_empty());
}

#[test]
fn the_nearest_file_sets_them_under_the_flags() {
    let project = Project::empty()
        .with_backend("plain", DEAD_RULE)
        .with_backend("strict", DEAD_RULE)
        .with("cclint.toml", "lints.unreachable-rule = 'note'")
        .with("strict/cclint.toml", "lints.unreachable-rule = 'error'");
    assert_eq!(project.check(&[]).exits(1).faults(), ["strict/ToyCallingConv.td:3:3 unreachable-rule"]);
    project.run(&["plain"]).exits(0);
    project.run(&["plain", "--fail-on", "note"]).exits(1);
    project.run(&["plain", "--no-config"]).exits(1);
    project.run(&["strict", "--config", "cclint.toml"]).exits(0);
    project.run(&["strict", "--allow", "unreachable-rule"]).exits(0);
}

#[test]
fn exclusions_start_at_the_file() {
    let project = Project::empty().with_backend("lib/old", DEAD_RULE).with_backend("lib/new", CLEAN);
    project.with("lib/cclint.toml", "exclude = ['/old']").run(&[]).exits(0).remarks("in 1 backend");
}

#[test]
fn settings_may_be_for_one_convention() {
    let project = Project::toy(format!("{CLEAN}{}", CLEAN.replace("CC_Toy", "CC_Fast")))
        .with("cclint.toml", "stack-start = 8\n[conventions.CC_Fast]\nstack-start = 16\n");
    let third = |args: &[&str]| {
        places(&project.run(&[&["layout", ".", "i32, i32, i32", "--format", "json"], args].concat()).json())
            .remove(2)
    };
    assert_eq!(third(&["--cc", "CC_Toy"]), "stack+8");
    assert_eq!(third(&["--cc", "CC_Fast"]), "stack+16");
    assert_eq!(third(&["--cc", "CC_Fast", "--stack-start", "4"]), "stack+4");
}

#[test]
fn a_table_for_no_convention_is_pointed_out() {
    let project = Project::toy(CLEAN).with("cclint.toml", "[conventions.CC_Toi]\nstack-start = 8");
    project.run(&[CONVENTIONS]).remarks("no calling convention is named `CC_Toi`; did you mean `CC_Toy`?");
}

#[test]
fn includes_and_macros_are_as_for_tblgen() {
    let project = Project::empty()
        .with("toy/Toy.td", ROOT)
        .with("shared/ToyCallingConv.td", format!("#ifdef OLD\n{DEAD_RULE}#else\n{CLEAN}#endif\n"));
    project.check(&["toy/Toy.td"]).exits(1).finding("missing-include");
    project.run(&["toy/Toy.td", "-I", "shared"]).exits(0);
    project.check(&["toy/Toy.td", "-Ishared", "-DOLD"]).finding("unreachable-rule");
    project.write("cclint.toml", "root = 'toy/Toy.td'\ninclude = 'shared'\ndefine = ['OLD']\n");
    project.check(&["shared/ToyCallingConv.td"]).finding("unreachable-rule");
}

#[test]
fn a_faulty_file_is_refused_at_the_fault() {
    for (toml, reason) in [
        ("\nstack_start = 4", "cclint.toml:2:1: unknown key `stack_start`; did you mean `stack-start`?"),
        (
            "[lints]\nno-locaton = 'allow'",
            "cclint.toml:2:1: unknown lint `no-locaton`; did you mean `no-location`?",
        ),
        ("legal = [", "cclint.toml:1:"),
        ("root = 'Toi.td'", "Toy.td`?"),
    ] {
        Project::toy(CLEAN).with("cclint.toml", toml).run(&[CONVENTIONS]).refuses(reason);
    }
}

#[test]
fn a_faulty_flag_is_refused() {
    let project = Project::toy(CLEAN);
    for (flag, reason) in [
        ("--legal=i32,int", "`int` is not a value type"),
        ("--data-layout=p:x", "--data-layout"),
        ("--assume=a && b", "is not a query"),
        ("--calling-conv=a b", "is not a calling convention's id"),
        ("--stack-start=-1", "is not a number of bytes"),
        ("--features=+a,b", "`b` needs a sign"),
        ("--features=--abi", "is not a feature"),
        ("--triple=a b", "is not a name"),
        ("--machine=big", "unknown machine `big`; add a [machines.big] table"),
        ("--va-list=array", "pointer, struct, none"),
        ("--fail-on=fatal", "note, warning, error"),
        ("--config=none.toml", "`none.toml` does not exist"),
        ("--exclude=[", "is not a pattern"),
        ("--unsafe-fixes", "needs --fix or --diff"),
    ] {
        project.run(&[flag]).refuses(reason);
    }
}

#[test]
fn every_command_takes_a_machine() {
    let project = Project::toy(CLEAN).with("cclint.toml", "[machines.small]\ntriple = 'toy'");
    project.write(
        "Toy.td",
        format!("{}def F : SubtargetFeature<\"f\", \"HasF\", \"true\", \"\">;", project.text("Toy.td")),
    );
    for command in [&["check"][..], &["layout", ".", "i32"], &["diff", ".", "."], &["dump", "."]] {
        project
            .run(&[command, &["--machine", "small", "--features", "-f", "--features", "+f"]].concat())
            .exits(0);
        project.run(&[command, &["--machine", "smal"]].concat()).refuses("did you mean `small`?");
    }
}

#[test]
fn the_committed_schema_is_current() {
    let path = in_repository("cclint.schema.json");
    let current = format!("{:#}\n", config::schema(&lints::names()));
    if std::env::var_os("CCLINT_UPDATE").is_some() {
        std::fs::write(&path, &current).unwrap();
    }
    assert!(std::fs::read_to_string(path).unwrap() == current, "run this test with CCLINT_UPDATE=1");
}

#[test]
fn the_manual_has_every_key_and_its_example_is_sound() {
    let manual = std::fs::read_to_string(in_repository("docs/configuration.md")).unwrap();
    for key in config::schema(&[])["properties"].as_object().unwrap().keys() {
        assert!(manual.contains(&format!("| `{key}` |")), "{key}");
    }
    let example = manual.split("```toml\n").nth(1).and_then(|rest| rest.split("```").next()).unwrap();
    Project::toy(CLEAN).with("cclint.toml", example).run(&["dump", "."]).exits(0);
}
