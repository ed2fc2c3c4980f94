//! `allow` comments.

use crate::support::{CLEAN, CONVENTIONS, DEAD_RULE, GAP, NONE, Project, text};

const ALLOW: &str = "// cclint: allow(unreachable-rule) kept for old objects";

#[test]
fn a_comment_covers_a_rule_a_convention_or_the_file() {
    let rule = "  CCIfType<[i32], CCAssignToReg<[R1]>>,";
    for conventions in [
        DEAD_RULE.replace(rule, &format!("  {ALLOW}\n{rule}")),
        DEAD_RULE.replace(rule, &format!("{rule} {ALLOW}")),
        format!("{ALLOW}\n{DEAD_RULE}"),
        format!("{DEAD_RULE}// cclint: allow-file(unreachable-rule)\n"),
        format!("// cclint: allow(no-location)\n{GAP}"),
    ] {
        assert_eq!(Project::toy(&conventions).check(&[]).exits(0).faults(), NONE, "{conventions}");
    }
}

#[test]
fn a_comment_on_another_rule_is_unused() {
    let project = Project::toy(DEAD_RULE.replace("R1]>>,\n  CCIf", &format!("R1]>>, {ALLOW}\n  CCIf")));
    let expected = ["ToyCallingConv.td:2:62 unused-allow", "ToyCallingConv.td:3:3 unreachable-rule"];
    assert_eq!(project.check(&[]).faults(), expected);
}

#[test]
fn a_faulty_directive_is_reported() {
    for (comment, words) in [
        ("allow(no-locaton)", "did you mean `no-location`?"),
        ("alow(no-location)", "did you mean `allow`?"),
        ("allow no-location", "takes lints in parentheses"),
        ("expect CC_Toy(i32)", "`expect` needs `=`"),
    ] {
        let finding = Project::toy(format!("// cclint: {comment}\n{CLEAN}"))
            .check(&[])
            .exits(1)
            .finding("unused-allow");
        assert!(format!("{} {}", text(&finding["message"]), finding["help"]).contains(words), "{finding}");
    }
}

#[test]
fn a_comment_is_not_unused_because_its_lint_is_off() {
    Project::toy(format!("{ALLOW}\n{DEAD_RULE}")).run(&["--allow", "unreachable-rule"]).exits(0);
}

#[test]
fn a_comment_is_not_unused_while_an_error_may_hide_its_finding() {
    let project = Project::toy(format!("{ALLOW}\n{}", DEAD_RULE.replace("R0", "Q0")));
    assert_eq!(project.check(&[CONVENTIONS]).faults(), ["ToyCallingConv.td:3:34 undefined-name"]);
}

#[test]
fn unused_allow_can_be_allowed() {
    Project::toy(format!("// cclint: allow(no-location, unused-allow)\n{CLEAN}")).run(&[]).exits(0);
}
