use super::{Project, field, names};

#[test]
fn loads_what_is_wanted_and_what_that_refers_to() {
    let project = Project::new(
        r#"class Other<int n = 0> { int N = n; }
        class Wanted<list<Other> others = []> { list<Other> Others = others; }
        class Sub : Wanted;
        multiclass Mixed { def _w : Sub; def _o : Other<missing>; }
        multiclass Outer : Mixed;
        multiclass Others { def _x : Other; def pre_#NAME : Other; }
        def Plain : Other;
        def Unused : Other<missing>;
        def Broken : Other { int = ; }
        foreach i = 0...2 in def Loop#i : Other<i>;
        defm Family : Others;
        defm M : Outer;
        let N = 1 in { def InLet : Other; def AlsoUnused : Other<missing>; }
        def W : Wanted<[Plain, !cast<Other>("Loop" # 1), Family_x, pre_Family, InLet]>;"#,
    );
    let records = project.load();
    assert_eq!(names(&records), ["Plain", "Loop1", "Family_x", "pre_Family", "M_w", "InLet", "W"]);
    assert_eq!(project.describe(&records), [""; 0]);
    assert_eq!(records.named("InLet").unwrap().int("N"), Some(1));
}

#[test]
fn a_statement_that_might_have_been_wanted_is_checked() {
    let project = Project::new(
        "class Wanted; include \"lone.td\"\ninclude \"other.td\"\ndef A : Wanted; def B : Mystery;",
    )
    .with("lone.td", "def C : Wantde;")
    .with("other.td", "def D : Instruction;");
    assert_eq!(
        project.findings(),
        [
            "undefined-name at Wantde: there is no class named `Wantde`; did you mean `Wanted`?",
            "undefined-name at Mystery: there is no class named `Mystery`",
        ]
    );
}

#[test]
fn values_keep_the_place_where_they_were_written() {
    let project = Project::new(
        "class Rule<int n>;
        class Wanted<list<Rule> rules> { list<Rule> Rules = !listconcat(!tail(rules), [Rule<0>]); }
        multiclass Make<Rule last> { def _w : Wanted<!foreach(rule, [Rule<1>, Rule<2>], rule) # [last]>; }
        defvar shared = Rule<3>;
        defm Outer : Make<shared>;",
    );
    let records = project.load();
    let rules = field(&records, "Outer_w", "Rules").as_list().unwrap();
    assert_eq!(
        rules.iter().map(|rule| project.text(rule.span)).collect::<Vec<_>>(),
        ["Rule<2>", "Rule<3>", "Rule<0>"]
    );
    let record = records.named("Outer_w").unwrap();
    assert_eq!(project.text(record.span), "Outer");
    assert_eq!(project.text(record.definition), "defm Outer : Make<shared>;");
}
