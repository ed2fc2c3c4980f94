use super::{Project, field, file, names};
use crate::records::{Origin, Value};

const HEADER: &str = "class Register; class Type; def i32 : Type; class Rule;
    class Assign<list<Register> registers> : Rule { list<Register> Registers = registers; }
    class IfType<Type type, Rule rule> : Rule { Type T = type; Rule Then = rule; }
    class Wanted<list<Rule> rules = []> { list<Rule> Rules = rules; }\n";

fn project(text: &str) -> Project {
    Project::new(&format!("{HEADER} def R0 : Register;\n{text}"))
}

fn snippet(text: &str) -> Project {
    let mut project = Project::new(text).with("prelude.td", HEADER);
    project.request.snippet_prelude = Some(file("prelude.td"));
    project
}

#[test]
fn each_mistake_gives_one_finding_at_its_cause() {
    let cases = [
        ("def A : Wanted<[Assign<[R1]>]>;", "undefined-name at R1: `R1` is not defined; did you mean `R0`?"),
        (
            "def A : Wanted<[Asign<[R0]>]>;",
            "undefined-name at Asign: there is no class named `Asign`; did you mean `Assign`?",
        ),
        ("def A : Wanted<[B]>; def B : Rule;", "undefined-name at B: `B` is used before it is defined"),
        ("def A : Wanted<[Rule]>;", "undefined-name at Rule: `Rule` is a class, not a record"),
        (
            "def A : Wanted<[Assign<R0>]>;",
            "invalid-definition at R0: expected `list<Register>`, found `R0`, which is a `Register`",
        ),
        (
            "def A : Wanted<[Assign<[i32]>]>;",
            "invalid-definition at i32: expected `Register`, found `i32`, which is a `Type`",
        ),
        (
            "def A : Wanted<[IfType<i32>]>;",
            "invalid-definition at IfType<i32>: `IfType` needs a value for `Rule rule`",
        ),
        (
            "def A : Wanted { let Rule = []; }",
            "undefined-name at Rule: `A` has no field `Rule`; did you mean `Rules`?",
        ),
        ("def A : Wanted; def A : Wanted;", "invalid-definition at A: `A` is already defined"),
        ("def R0 : Wanted;", "invalid-definition at R0: `R0` is already defined"),
        (
            "def A : Wanted<[Assign<!foreach(i, [0, 1], !cast<Register>(\"R\" # i))>]>;",
            "undefined-name at !cast<Register>(\"R\" # i): `R1` is not defined; did you mean `R0`?",
        ),
        (
            "class Bad : Wanted<[oops]>; def A : Bad; def B : Bad; def C : Wanted<A.Rules # B.Rules>;",
            "undefined-name at oops: `oops` is not defined",
        ),
        (
            "class Odd : Nothing { int x = inherited; let y = 1; } def A : Wanted, Odd { let z = w; }",
            "undefined-name at Nothing: there is no class named `Nothing`",
        ),
    ];
    for (text, expected) in cases {
        assert_eq!(project(text).findings(), [expected], "{text}");
    }
}

#[test]
fn a_broken_rule_leaves_the_others_intact() {
    for broken in ["Nothing<1>", "R0", "!div(1, 0)", "Assign<[R0]"] {
        let project = project(&format!(
            "def A : Wanted<[\n Assign<[R0]>,\n {broken},\n Assign<[]>\n]>;\ndef B : Wanted;"
        ));
        let records = project.load();
        let rules = field(&records, "A", "Rules").as_list().unwrap();
        assert!(records.of(&rules[0]).is_some_and(|rule| rule.list("Registers").len() == 1), "{broken}");
        assert!(records.named("B").is_some(), "{broken}");
        assert_eq!(records.findings.len(), 1, "{broken}: {:?}", project.describe(&records));
    }
    let records = project("def A : Wanted<[Nothing<1>, Assign<[]>]>;").load();
    assert_eq!(
        records.named("A").unwrap().list("Rules").iter().map(Value::is_error).collect::<Vec<_>>(),
        [true, false]
    );
}

#[test]
fn the_proposed_classes_are_explained_unless_the_tree_has_them() {
    let text = "def A : Wanted<[CCIfSplitFrom<1>]>;";
    let finding = &project(text).load().findings[0];
    assert!(finding.message.contains("D38894") && finding.help.as_ref().unwrap().contains("CCCustom"));
    assert_eq!(project(&format!("class CCIfSplitFrom<int n> : Rule; {text}")).findings(), [""; 0]);
}

#[test]
fn a_snippet_infers_registers_and_nothing_else() {
    let project = snippet("def A : Wanted<[IfType<i33, Assign<[X1, !cast<Register>(\"X\" # 2), X1]>>]>;");
    let records = project.load();
    assert_eq!(
        project.describe(&records),
        ["undefined-name at i33: `i33` is not defined; did you mean `i32`?"]
    );
    assert_eq!(names(&records), ["X1", "X2", "A"]);
    assert!(records.derived_from("Register").all(|register| register.origin == Origin::Inferred));
}

#[test]
fn a_missing_include_is_the_only_finding() {
    let project =
        project("include \"regs.td\"\ndef A : Wanted<[Assign<[X1]>, Shared, Custom<1>]>;").with("reg.td", "");
    assert_eq!(
        project.findings(),
        ["missing-include at \"regs.td\": cannot find `regs.td`; did you mean `reg.td`?"]
    );
    assert!(project.load().is_partial);
}
