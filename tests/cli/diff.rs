//! `cclint diff`.

use serde_json::json;

use crate::support::{CLEAN, CONVENTIONS, DEAD_RULE, Project, ROOT, items, places};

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
}

#[test]
fn git_needs_a_repository_and_a_revision() {
    Project::toy(CLEAN).run(&["diff", "--git", "HEAD", "."]).refuses("is not in a Git repository");
    let project = committed(Project::toy(CLEAN));
    project.run(&["diff", "--git", "v9", "."]).refuses("cannot find the revision `v9`");
    project.run(&["diff", "--git=--all", "."]).refuses("cannot find the revision `--all`");
}
