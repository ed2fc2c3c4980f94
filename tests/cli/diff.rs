//! `cclint diff`.

use serde_json::json;

use crate::support::{CCLINT, CLEAN, CONVENTIONS, DEAD_RULE, Project, ROOT, Run, items, places};

fn swapped() -> String {
    CLEAN.replace("R1", "R2")
}

fn pair(old: &str, new: &str) -> Project {
    Project::empty().with_backend("old", old).with_backend("new", new)
}

fn committed(project: Project) -> Project {
    project.git(&["init", "--quiet"]);
    project.git(&["add", "."]);
    project.git(&["commit", "--quiet", "--message", "Start"]);
    project
}

#[test]
fn other_words_for_the_same_abi_are_equal() {
    pair(CLEAN, DEAD_RULE).run(&["diff", "old", "new"]).exits(0).prints("equal");
}

#[test]
fn a_difference_is_shown_side_by_side() {
    let project = pair(CLEAN, &swapped());
    let table = "  CC_Toy(i32, i32)\n         old  new\n    i32  R0   R0\n  > i32  R1   R2\n";
    project.run(&["diff", "old", "new"]).exits(1).prints("CC_Toy: different").prints(table);
    let answer =
        project.run(&["diff", "old/Toy.td", "new/ToyCallingConv.td", "--format", "json"]).exits(1).json();
    assert_eq!(answer["verdict"], "different");
    let differences = items(&answer["conventions"][0]["differences"]);
    let difference = differences.iter().find(|each| each["signature"] == "i32, i32").unwrap();
    assert_eq!([places(&difference["old"]), places(&difference["new"])], [["R0", "R1"], ["R0", "R2"]]);
}

#[test]
fn a_change_that_keeps_the_place_is_spelled_out() {
    let project = pair(CLEAN, &CLEAN.replace("<4, 4>", "<8, 4>"));
    project.run(&["diff", "old", "new"]).exits(1).prints("4 bytes)").prints("8 bytes)");
}

#[test]
fn cc_chooses_one_convention_or_two() {
    let fast = |rules: &str| format!("{CLEAN}{}", rules.replace("CC_Toy", "CC_Fast"));
    let project = pair(&fast(CLEAN), &fast(&swapped()));
    project.run(&["diff", "old", "new", "--cc", "CC_Toy"]).exits(0);
    project.run(&["diff", "old", "new", "--cc", "CC_Fast"]).exits(1);
    project.run(&["diff", "old", "--cc", "CC_Toy,CC_Fast"]).exits(0);
    project.run(&["diff", "new", "--cc", "CC_Toy", "--cc", "CC_Fast"]).exits(1).prints("CC_Toy and CC_Fast");
    project
        .run(&["diff", "old", "new", "--cc", "CC_Fats"])
        .refuses("old: no calling convention is named `CC_Fats`; did");
    project.run(&["diff", "old"]).refuses("nothing to compare with");
    project.run(&["diff", "old", "--cc", "A,B,C"]).refuses("--cc takes one convention");
}

#[test]
fn save_lists_and_whole_conventions_count() {
    let saving = |registers| format!("{CLEAN}def CSR_Toy : CalleeSavedRegs<(add {registers})>;\n");
    let project =
        pair(&saving("R5, R6"), &format!("{}{}", saving("R6, R7"), CLEAN.replace("CC_Toy", "CC_Fast")));
    let run = project.run(&["diff", "old", "new"]).exits(1);
    run.prints("CSR_Toy now saves R7; no longer saves R5").prints("CC_Fast is only on the new side");
    let answer = project.run(&["diff", "old", "new", "--format", "json"]).json();
    assert_eq!(answer["save_lists"], json!([{"name": "CSR_Toy", "added": ["R7"], "removed": ["R5"]}]));
}

#[test]
fn what_cannot_be_read_is_never_equal() {
    let custom = |handler| CLEAN.replace("[\n", &format!("[CCCustom<\"{handler}\">,\n"));
    pair(&custom("One"), &custom("Other")).run(&["diff", "old", "new"]).exits(1).prints("unknown");
    let broken = CLEAN.replace("R1", "Q1");
    pair(&broken, &broken).run(&["diff", "old", "new"]).exits(1).prints("unknown").remarks("undefined-name");
}

#[test]
fn git_gives_the_old_side() {
    let project = committed(Project::empty().with_backend("a b", CLEAN));
    project.run(&["diff", "--git", "HEAD", "a b"]).exits(0);
    project.write("a b/ToyCallingConv.td", swapped());
    project.run(&["diff", "--git", "HEAD", "a b"]).exits(1).prints("> i32  R1   R2");
    project.git(&["commit", "--quiet", "--all", "--message", "Swap"]);
    project.run(&["diff", "--git", "HEAD", "a b/Toy.td"]).exits(0);
    project.run(&["diff", "--git", "HEAD~", "a b/ToyCallingConv.td"]).exits(1);
}

#[test]
fn git_follows_a_renamed_file() {
    let project = committed(Project::toy(CLEAN));
    project.git(&["mv", CONVENTIONS, "Rules.td"]);
    project.write("Toy.td", ROOT.replace(CONVENTIONS, "Rules.td"));
    project.run(&["diff", "--git", "HEAD", "Toy.td"]).exits(0);
    project.run(&["diff", "--git", "HEAD", CONVENTIONS, "Rules.td"]).exits(0);
    project.run(&["diff", "--git", "HEAD", "Rules.td"]).refuses("`Rules.td` does not exist in `HEAD`");
}

#[test]
fn git_gives_the_old_cpp_too() {
    let handler = |register| {
        format!(
            "static bool Pick(unsigned &ValNo, MVT &ValVT, MVT &LocVT, CCValAssign::LocInfo &LocInfo,
                              ISD::ArgFlagsTy &ArgFlags, CCState &State) {{
               MCRegister Reg = State.AllocateReg(Toy::{register});
               if (!Reg) return false;
               State.addLoc(CCValAssign::getReg(ValNo, ValVT, Reg, LocVT, LocInfo));
               return true;
             }}"
        )
    };
    let project = committed(
        Project::toy(CLEAN.replace("[\n", "[CCCustom<\"Pick\">,\n")).with("Toy.cpp", handler("R4")),
    );
    project.write("Toy.cpp", handler("R5"));
    project.run(&["diff", "--git", "HEAD", "."]).exits(1).prints("> i32  R4   R5");

    for fragment in ["Register.tbl", "Register.h"] {
        project.write("Toy.cpp", handler("R4").replace("Toy::R4", &format!("\n#include \"{fragment}\"\n")));
        project.write(fragment, "Toy::R4");
        project.git(&["add", "."]);
        project.git(&["commit", "--quiet", "--message", fragment]);
        project.write(fragment, "Toy::R5");
        project.run(&["diff", "--git", "HEAD", "."]).exits(1).prints("> i32  R4   R5");
    }
}

#[test]
fn git_needs_a_repository_and_a_revision() {
    Project::toy(CLEAN).run(&["diff", "--git", "HEAD", "."]).refuses("is not in a Git repository");
    let project = committed(Project::toy(CLEAN));
    project.run(&["diff", "--git", "v9", "."]).refuses("cannot find the revision `v9`");
    project.run(&["diff", "--git=--all", "."]).refuses("cannot find the revision `--all`");
}

#[test]
fn a_renamed_convention_is_no_change() {
    pair(CLEAN, &CLEAN.replace("CC_Toy", "CC_Main")).run(&["diff", "old", "new"]).exits(0);
}

#[test]
fn an_accepted_change_passes_and_a_further_one_fails() {
    let project = pair(CLEAN, &swapped());
    let args = ["diff", "old", "new", "--accepted", "abi.json"];
    project.run(&args).exits(1).prints("--update-accepted accepts it");
    project.run(&[&args[..], &["--update-accepted"]].concat()).exits(0).remarks("Wrote abi.json");
    assert!(project.text("abi.json").contains("CC_Toy(i32, i32): i32 from R1 to R2"));
    project.write("new/ToyCallingConv.td", format!("// A comment\n{}", swapped()));
    project.run(&args).exits(0).prints("the change is accepted");
    // The first witness stays as it was.
    project.write("new/ToyCallingConv.td", swapped().replace("<4, 4>", "<8, 4>"));
    project.run(&args).exits(1);
    project.write("abi.json", "{\"version\": 2}");
    project.run(&args).refuses("its version is 2");
}

#[test]
fn markdown_has_a_table_for_each_cause() {
    let named = |text: &str| text.replace("def CC_Toy", "def \"<b>|\"");
    let run =
        pair(&named(CLEAN), &named(&swapped())).run(&["diff", "old", "new", "--format", "markdown"]).exits(1);
    let run = run.prints("### ABI: different").prints("| **`i32`** | **`R1`** | **`R2`** |");
    let is_html =
        |event| matches!(event, pulldown_cmark::Event::Html(_) | pulldown_cmark::Event::InlineHtml(_));
    assert!(!pulldown_cmark::Parser::new(&run.stdout).any(is_html));
}

#[test]
fn git_compares_what_is_on_the_disk_whatever_the_index_and_the_environment_say() {
    let project = committed(Project::empty().with_backend("a", CLEAN));
    project.git(&["update-index", "--assume-unchanged", "a/ToyCallingConv.td"]);
    project.write("a/ToyCallingConv.td", swapped());
    let mut command = project.command(CCLINT, &["diff", "--git", "HEAD", "a"]);
    Run::of(command.env("GIT_LITERAL_PATHSPECS", "1")).exits(1).prints("> i32  R1   R2");
}

#[test]
fn git_rewinds_fragments_and_headers_outside_the_folder() {
    let handler = "#include \"../common/Abi.h\"
        static bool Pick(unsigned &No, MVT &Value, MVT &Loc, CCValAssign::LocInfo &Info, ISD::ArgFlagsTy &, CCState &State) {
          unsigned Size =
        #include \"Size.def\"
          ;
          State.addLoc(CCValAssign::getMem(No, Value, State.AllocateStack(Size + Spare, Align(4)), Loc, Info));
          return true;
        }";
    let project = Project::empty()
        .with_backend("a", CLEAN.replace("[\n", "[CCCustom<\"Pick\">,\n"))
        .with("a/Toy.cpp", handler);
    let project = project.with("a/Size.def", "#include \"../common/Size.cpp\"\n#include \"Later.def\"");
    let project =
        committed(project.with("common/Size.cpp", "4").with("common/Abi.h", "const int Spare = 0;"));
    project.run(&["diff", "--git", "HEAD", "a"]).exits(0);
    for (file, text) in [
        ("a/Size.def", "8"),
        ("common/Abi.h", "const int Spare = 4;"),
        ("common/Size.cpp", "8"),
        ("a/Later.def", "+ 4"),
    ] {
        project.write(file, text);
        project.run(&["diff", "--git", "HEAD", "a"]).exits(1).prints("different");
        project.git(&["checkout", "--quiet", "."]);
    }
    std::fs::remove_dir_all(project.path("common")).unwrap();
    project.write("a/Toy.cpp", handler.replace("#include \"../common/Abi.h\"", "const int Spare = 0;"));
    project.write("a/Size.def", "4");
    project.run(&["diff", "--git", "HEAD", "a"]).exits(0);
}

#[test]
fn git_takes_a_submodule_as_the_revision_records_it() {
    let project = Project::empty().with_backend("inner", CLEAN);
    let inside = |args: &[&str]| project.git(&[&["-C", "inner"], args].concat());
    inside(&["init", "--quiet"]);
    inside(&["add", "."]);
    inside(&["commit", "--quiet", "--message", "Start"]);
    project.git(&["init", "--quiet"]);
    project.git(&["submodule", "--quiet", "add", "./inner", "inner"]);
    project.git(&["submodule", "--quiet", "absorbgitdirs"]);
    project.git(&["commit", "--quiet", "--message", "Start"]);
    project.write("inner/ToyCallingConv.td", swapped());
    inside(&["commit", "--quiet", "--all", "--message", "Swap"]);
    project.run(&["diff", "--git", "HEAD", "inner"]).exits(1).prints("> i32  R1   R2");
}

#[test]
#[cfg(unix)]
fn git_follows_a_link_or_says_why_it_cannot() {
    let outside = Project::empty().with("Rules.td", CLEAN);
    let project =
        Project::empty().with("a/Toy.td", ROOT).with("b/One.td", CLEAN).with("b/Other.td", swapped());
    let link_to = |target: &std::path::Path| {
        _ = std::fs::remove_file(project.path("a/ToyCallingConv.td"));
        std::os::unix::fs::symlink(target, project.path("a/ToyCallingConv.td")).unwrap();
    };
    let diff = || project.run(&["diff", "--git", "HEAD", "a/Toy.td"]);
    link_to("../b/One.td".as_ref());
    project.git(&["init", "--quiet"]);
    project.git(&["add", "."]);
    project.git(&["commit", "--quiet", "--message", "Start"]);
    project.write("b/One.td", swapped());
    diff().exits(1).prints("> i32  R1   R2");
    link_to("../b/Other.td".as_ref());
    diff().refuses("`a/ToyCallingConv.td` is not as it was in `HEAD`");
    link_to(&outside.path("Rules.td"));
    project.git(&["commit", "--quiet", "--all", "--message", "Link"]);
    diff().refuses("leads out of the repository");
}
