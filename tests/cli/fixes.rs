//! `--fix`, `--diff` and `--unsafe-fixes`.

use crate::support::{CLEAN, CONVENTIONS, DEAD_RULE, GAP, Project, ROOT, Run, items};

const UNUSED: &str = "// cclint: allow(no-location)\n";

#[test]
fn a_safe_fix_is_applied_and_the_rest_is_reported() {
    let project = Project::toy(DEAD_RULE);
    project.run(&[]).exits(1).remarks("--fix may mend 1");
    project.run(&["--fix"]).exits(0).remarks("Fixed 1 finding in 1 file");
    assert_eq!(project.text(CONVENTIONS), CLEAN);
}

#[test]
fn fixes_repeat_until_none_is_left() {
    let project = Project::toy(format!("// cclint: allow(no-locaton, stack-slot, shadow-list)\n{DEAD_RULE}"));
    project.run(&["--fix"]).exits(0);
    assert_eq!(project.text(CONVENTIONS), CLEAN);
}

#[test]
fn an_unused_comment_goes_with_its_blanks() {
    for comment in ["[ \t// cclint: allow(no-location) old\n", "[\n  /* cclint: allow(no-location) */\n"] {
        let project = Project::toy(CLEAN.replace("[\n", comment));
        project.run(&["--fix"]).exits(0);
        assert_eq!(project.text(CONVENTIONS), CLEAN);
    }
}

#[test]
fn a_fix_that_changes_the_abi_must_be_asked_for() {
    let project = Project::toy(GAP);
    assert_eq!(items(&project.check(&[]).finding("no-location")["fixes"])[0]["changes_abi"], true);
    project.run(&["--fix"]).exits(1).remarks("--unsafe-fixes");
    assert_eq!(project.text(CONVENTIONS), GAP);
    project.run(&["--fix", "--unsafe-fixes"]).exits(0);
    assert!(project.text(CONVENTIONS).contains("CCAssignToStack"));
}

#[test]
fn a_note_changes_the_abi_only_if_it_is_denied() {
    let project = Project::toy(CLEAN);
    project.run(&["--fix", "--unsafe-fixes"]).exits(0).prints("--unsafe-fixes --deny vararg-registers");
    assert_eq!(project.text(CONVENTIONS), CLEAN);
    project.run(&["--fix", "--unsafe-fixes", "--deny", "vararg-registers"]).exits(0);
    assert!(project.text(CONVENTIONS).contains("CCIfVarArg"));
}

#[test]
fn diff_prints_a_patch_and_changes_nothing() {
    let before = [b"// caf\xE9\r\n", DEAD_RULE.replace('\n', "\r\n").trim_end().as_bytes()].concat();
    let (project, file) = (Project::empty().with_backend("a b", &before), "a b/ToyCallingConv.td");
    let patch =
        project.run(&["--diff"]).exits(1).prints("-  CCIfType<[i32], CCAssignToReg<[R1]>>,\r\n").bytes;
    assert_eq!(project.bytes(file), before);
    project.write("fix.patch", patch);
    Run::of(&mut project.command("git", &["apply", "-p0", "fix.patch"])).exits(0);
    assert_eq!(
        project.bytes(file),
        [b"// caf\xE9\r\n", CLEAN.replace('\n', "\r\n").trim_end().as_bytes()].concat()
    );
    assert_eq!(project.run(&["--diff"]).exits(0).stdout, "");
}

#[test]
fn standard_input_is_fixed_onto_standard_output() {
    let project = Project::toy(GAP);
    for input in [DEAD_RULE, CLEAN] {
        assert_eq!(project.pipe(input, &["--fix", "--stdin-filename", CONVENTIONS]).exits(0).stdout, CLEAN);
    }
    assert_eq!(project.text(CONVENTIONS), GAP);
}

#[test]
fn only_the_paths_given_are_changed() {
    let project = Project::toy(DEAD_RULE).with("Toy.td", format!("{UNUSED}{ROOT}"));
    let offer = "--fix may mend 1. --fix edits `ToyCallingConv.td` only if named.";
    project.run(&["Toy.td"]).exits(1).remarks(offer);
    project.run(&["--fix", "Toy.td"]).exits(1);
    assert_eq!((project.text("Toy.td"), project.text(CONVENTIONS)), (ROOT.into(), DEAD_RULE.into()));
}

#[test]
fn what_is_allowed_or_excluded_is_not_fixed() {
    let project = Project::toy(DEAD_RULE);
    project.run(&["--fix", "--allow", "unreachable-rule"]).exits(0);
    project.run(&["--fix", "--exclude", CONVENTIONS]).exits(0);
    assert_eq!(project.text(CONVENTIONS), DEAD_RULE);
}

#[cfg(unix)]
mod unix {
    use std::fs::{Permissions, set_permissions};
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::*;

    #[test]
    fn permissions_and_links_stay_and_nothing_is_left_behind() {
        let project = Project::toy(DEAD_RULE);
        set_permissions(project.path(CONVENTIONS), Permissions::from_mode(0o750)).unwrap();
        symlink(CONVENTIONS, project.path("Link.td")).unwrap();
        project.run(&["--fix", "Link.td"]).exits(0);
        assert_eq!(project.text(CONVENTIONS), CLEAN);
        assert_eq!(project.path(CONVENTIONS).metadata().unwrap().permissions().mode() & 0o777, 0o750);
        assert!(project.path("Link.td").is_symlink());
        assert_eq!(project.path(".").read_dir().unwrap().count(), 3);
    }

    #[test]
    fn a_link_does_not_lead_a_fix_out_of_its_folder() {
        let project = Project::empty().with("toy/Toy.td", ROOT).with("outside/Rules.td", DEAD_RULE);
        symlink("../outside/Rules.td", project.path("toy/ToyCallingConv.td")).unwrap();
        project.run(&["--fix", "toy"]).exits(1);
        assert_eq!(project.text("outside/Rules.td"), DEAD_RULE);
    }

    #[test]
    fn a_read_only_file_is_refused() {
        let project = Project::toy(DEAD_RULE);
        set_permissions(project.path(CONVENTIONS), Permissions::from_mode(0o444)).unwrap();
        project.run(&["--fix"]).refuses("cannot write `ToyCallingConv.td`: it is read-only");
        assert_eq!(project.text(CONVENTIONS), DEAD_RULE);
    }
}

#[test]
fn a_file_that_cannot_be_written_stops_all_fixes() {
    let project = Project::empty().with_backend("a", DEAD_RULE).with_backend("b", DEAD_RULE);
    let mut permissions = project.path("b/ToyCallingConv.td").metadata().unwrap().permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(project.path("b/ToyCallingConv.td"), permissions).unwrap();
    project.run(&["check", "--fix"]).refuses("nothing was changed");
    assert_eq!(project.text("a/ToyCallingConv.td"), DEAD_RULE);
}

#[test]
#[cfg(unix)]
fn hard_links_stay_one_file() {
    let project = Project::toy(DEAD_RULE);
    std::fs::hard_link(project.path(CONVENTIONS), project.path("twin.txt")).unwrap();
    project.run(&["check", "--fix"]).exits(0);
    assert_ne!(project.text(CONVENTIONS), DEAD_RULE);
    assert_eq!(project.text("twin.txt"), project.text(CONVENTIONS));
}
