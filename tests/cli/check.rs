//! What a check looks at, and how it ends.

use std::process::Stdio;

use crate::support::{CCLINT, CLEAN, CONVENTIONS, DEAD_RULE, GAP, NONE, Project, ROOT, Run};

const DEAD: &str = "ToyCallingConv.td:3:3 unreachable-rule";

#[test]
fn the_status_says_whether_anything_is_wrong() {
    Project::toy(CLEAN).run(&[]).exits(0).remarks("Checked 1 convention in 1 backend");
    Project::toy(DEAD_RULE).run(&[]).exits(1).remarks("1 warning");
    Project::toy(GAP).run(&["check", ".", "--legal", "i32"]).exits(1).remarks("1 error");
    assert_eq!(Project::toy(GAP).run(&["--quiet"]).exits(1).stderr, "");
}

#[test]
fn a_finding_comes_once_however_it_is_asked_for() {
    let project = Project::toy(DEAD_RULE);
    for paths in
        [&["."][..], &["Toy.td"], &[CONVENTIONS], &[CONVENTIONS, "Toy.td", ".", "./ToyCallingConv.td"]]
    {
        assert_eq!(project.check(paths).exits(1).faults(), [DEAD], "{paths:?}");
    }
}

#[test]
fn a_cpp_file_stands_for_its_backend() {
    let code = "#include \"Toy.h\"\nint unused() { return 0; }\n";
    let project = Project::empty()
        .with_backend("Toy", DEAD_RULE)
        .with("Toy/Toy.cpp", code)
        .with("Toy/GISel/Toy.h", code)
        .with("Other/Other.cpp", code);
    let whole = project.check(&["Toy"]).exits(1).faults();
    for paths in [&["Toy/Toy.cpp"][..], &["Toy/GISel/Toy.h", "Other/Other.cpp", "Toy/Toy.cpp"]] {
        assert_eq!(project.check(paths).exits(1).faults(), whole, "{paths:?}");
    }
    project.run(&["layout", "Toy/Toy.cpp", "--cc=CC_Toy", "i32"]).exits(0).prints("R0");
    project.check(&["Toy/Toy.cpp", "--exclude=*.cpp"]).exits(0).remarks("is excluded");
    for path in ["Toy", "Toy/Toy.cpp"] {
        project.run(&["check", "--diff", "--unsafe-fixes", path]).prints("ToyCallingConv.td").exits(1);
    }
    project.pipe(code, &["check", "--fix", "--stdin-filename=Toy/Toy.cpp"]).exits(1).prints(code);
    project.check(&["Other/Other.cpp"]).exits(0).remarks("lies in no backend's folder");
    project.run(&["machines", "Other/Other.cpp"]).refuses("lies in no backend's folder");
}

#[test]
fn a_file_gets_only_its_own_findings() {
    let root = format!("{ROOT}include \"Fast.td\"\n");
    let project =
        Project::toy(DEAD_RULE).with("Toy.td", root).with("Fast.td", CLEAN.replace("CC_Toy", "CC_Fast"));
    assert_eq!(project.check(&["Fast.td"]).exits(0).faults(), NONE);
}

#[test]
fn an_error_elsewhere_that_spoils_the_result_is_reported() {
    let project = Project::toy(CLEAN).with("Toy.td", ROOT.replace("R#i : ToyReg", "R#i : ToyRag"));
    let finding = project.check(&[CONVENTIONS]).exits(1).finding("undefined-name");
    assert_eq!((&finding["file"], &finding["line"]), (&"Toy.td".into(), &3.into()));
}

#[test]
fn an_error_in_a_header_is_shown_in_the_users_file() {
    let project = Project::toy(CLEAN)
        .with("Toy.td", format!("{ROOT}include \"llvm/Extra.td\"\n"))
        .with("headers/include/llvm/Extra.td", "def CC_Extra : CallingConv<[CCAssignToReg<[Nowhere]>]>;\n");
    let run = project.check(&["Toy.td", "-I", "headers/include"]).exits(1);
    assert!(run.findings().iter().all(|finding| finding["file"] != "headers/include/llvm/Extra.td"));
    assert!(run.finding("undefined-name")["related"].to_string().contains("Extra.td"));
}

#[test]
fn a_file_with_two_roots_has_each_finding_once() {
    let project = Project::toy(DEAD_RULE).with("Other.td", ROOT);
    assert_eq!(project.check(&[CONVENTIONS]).faults(), [DEAD]);
    assert_eq!(project.check(&[]).faults(), [DEAD]);
}

#[test]
fn a_rule_that_one_root_needs_is_not_dead() {
    let conventions = DEAD_RULE.replace("[R0, R1]", "First");
    let root = |first| ROOT.replace("include \"Toy", &format!("defvar First = {first};\ninclude \"Toy"));
    let project = Project::toy(conventions).with("Toy.td", root("[R0, R1]")).with("Other.td", root("[R0]"));
    assert_eq!(project.check(&[CONVENTIONS]).faults(), NONE);
    assert_eq!(project.check(&[CONVENTIONS, "--root", "Toy.td"]).faults(), [DEAD]);
}

#[test]
fn a_tree_is_checked_in_order_without_what_is_ignored() {
    let folders = ["b", "a", "c/deep", "build", ".hidden", "vendor"];
    let project =
        folders.iter().fold(Project::empty(), |project, folder| project.with_backend(folder, DEAD_RULE));
    project.write(".gitignore", "build/\n");
    let run = project.check(&["--exclude", "vendor"]);
    assert_eq!(run.faults(), ["a", "b", "c/deep"].map(|folder| format!("{folder}/{DEAD}")));
    assert_eq!(run.stdout, project.check(&["c", "b", "a"]).stdout);
    assert_eq!(project.check(&["build/Toy.td"]).faults(), [format!("build/{DEAD}")]);
}

#[test]
fn what_git_tracks_is_checked_whatever_its_patterns_say() {
    let project = Project::empty().with_backend("lib/target", DEAD_RULE).with_backend("build", DEAD_RULE);
    project.write(".gitignore", "target/\nbuild/\n");
    project.git(&["init", "--quiet"]);
    project.git(&["add", "--force", "lib"]);
    assert_eq!(project.check(&[]).faults(), [format!("lib/target/{DEAD}")]);
    project.run(&["layout", "lib", "i32"]).exits(0).prints("R0");
}

#[test]
fn a_folder_stands_for_all_that_its_root_includes() {
    for (included, file) in [("../shared/Rules.td", "shared/Rules.td"), ("Rules.inc", "toy/Rules.inc")] {
        let project =
            Project::empty().with("toy/Toy.td", ROOT.replace(CONVENTIONS, included)).with(file, DEAD_RULE);
        assert_eq!(project.check(&["toy"]).faults(), [format!("{file}:3:3 unreachable-rule")]);
    }
}

#[test]
fn a_file_with_no_convention_says_where_they_are() {
    let project =
        Project::toy(GAP).with("Toy.td", format!("{ROOT}include \"More.td\"")).with("More.td", "def More;");
    project.run(&["More.td"]).exits(0).remarks("its backend's are in `ToyCallingConv.td`");
}

#[test]
fn a_path_with_no_convention_says_so() {
    let project = Project::empty().with_backend("toy", CLEAN).with("docs/Notes.td", "def Note;\n");
    project.run(&["docs"]).refuses("there is no calling convention in `docs`");
    project.run(&["docs/Notes.td"]).exits(0).remarks("there is no calling convention in `docs/Notes.td`");
    project.run(&["docs", "toy"]).exits(0).remarks("there is no calling convention in `docs`");
    project.run(&["toy/Toy.td", "--exclude", "Toy.td"]).exits(0).remarks("`toy/Toy.td` is excluded");
}

#[test]
fn a_slip_gets_the_nearest_name() {
    let project = Project::empty().with_backend("backend", CLEAN);
    project.run(&["bakend/ToyCalingConv.td"]).refuses("did you mean `backend/ToyCallingConv.td`?");
    project.run(&["elsewhere"]).refuses("`elsewhere` does not exist");
    project.run(&["--root", "backend/Toi.td"]).refuses("did you mean `backend/Toy.td`?");
    project.run(&["layuot", "backend"]).refuses("did you mean `layout`?");
    project.run(&["--allow", "no-locaton"]).refuses("did you mean `no-location`?");
}

#[test]
fn standard_input_stands_in_for_a_file() {
    let project = Project::toy(CLEAN);
    let run = project.pipe(DEAD_RULE, &["--stdin-filename", CONVENTIONS, "--format", "json"]);
    assert_eq!(run.exits(1).faults(), [DEAD]);
    assert_eq!(
        project.pipe(DEAD_RULE, &["-", "--format", "json"]).faults(),
        ["<stdin>:3:3 unreachable-rule"]
    );
    project.pipe(CLEAN, &["-", "Toy.td"]).refuses("standard input cannot be checked together");
}

#[test]
fn colour_follows_the_terminal_and_the_environment() {
    let project = Project::toy(DEAD_RULE);
    let is_colored = |args: &[&str], variables: &[&str]| {
        let run = Run::of(project.command(CCLINT, args).envs(variables.iter().map(|name| (name, "1"))));
        run.exits(1).stdout.contains('\x1b')
    };
    assert!(!is_colored(&[], &[]));
    assert!(is_colored(&[], &["CLICOLOR_FORCE"]));
    assert!(!is_colored(&[], &["CLICOLOR_FORCE", "NO_COLOR"]));
    assert!(is_colored(&["check", "--color", "always"], &["NO_COLOR"]));
    assert!(!is_colored(&["--color", "never"], &["CLICOLOR_FORCE"]));
    assert!(!is_colored(&["--color", "always", "--format", "json"], &[]));
}

#[test]
fn a_closed_pipe_does_not_change_the_result() {
    let project = Project::toy(DEAD_RULE);
    let commands = [
        (&["check"][..], 1),
        (&["dump", "."], 0),
        (&["layout", ".", "i32"], 0),
        (&["completions", "bash"], 0),
    ];
    for (args, status) in commands {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        Run::of(
            project.command(CCLINT, args).stderr(Stdio::from(writer.try_clone().unwrap())).stdout(writer),
        )
        .exits(status);
    }
}

#[test]
fn each_witness_becomes_a_reproducer() {
    let project = Project::empty().with_backend("a", GAP).with_backend("b", GAP);
    project
        .run(&["--repro", "out/tests", "--min-level", "warning"])
        .exits(1)
        .remarks("Wrote 2 reproducers to out/tests");
    for name in ["out/tests/CC_Toy-no-location.ll", "out/tests/CC_Toy-no-location-2.ll"] {
        let test = project.text(name);
        assert!(test.starts_with("; RUN: llc") && test.contains("define"), "{test}");
    }
    project.run(&["--repro", "a/Toy.td"]).refuses("cannot create `a/Toy.td`");
}

#[test]
fn a_root_that_cmake_does_not_build_gets_one_note() {
    let project = Project::empty()
        .with(
            "Toy.td",
            "include \"llvm/Target/Target.td\"\ndef R0 : Register<\"r0\">;\ninclude \"Rules.td\"\n",
        )
        .with("Old.td", "include \"llvm/Target/Target.td\"\ninclude \"Rules.td\"\n")
        .with("Rules.td", "def RetCC : CallingConv<[CCIfType<[i32], CCAssignToReg<[R0]>>]>;\n")
        .with("CMakeLists.txt", "set(LLVM_TARGET_DEFINITIONS Toy.td)\n");
    let findings = project.run(&["check", ".", "--format", "json"]).exits(0).findings();
    assert_eq!(findings.len(), 1, "{findings:?}");
    assert_eq!([&findings[0]["file"], &findings[0]["level"]], ["Old.td", "note"]);
    project.run(&["check", "Rules.td"]).exits(0);
    project.run(&["layout", ".", "i32"]).exits(0);
    project.run(&["check", "Old.td"]).exits(1);
}
