use super::{Project, field, names};

const HEADER: &str = "include/llvm/IR/IntrinsicsToy.td";
const WANTED: &str = "class Wanted<int n = 0> { int N = n; }";
const DEFINITIONS: &str = r##"class Signature { int Size = 4; }
    def Plain : Signature; defvar Width = 8; foreach i = 0...1 in def "Made"#i : Signature;
    defset list<Signature>
      All = { def Member : Signature; }
    multiclass Pair { def First : Signature; }"##;

fn project(header: &str, rest: &str) -> Project {
    Project::new(&format!("include \"{HEADER}\"\n{WANTED}\n{rest}")).with(HEADER, header)
}

#[test]
fn they_are_not_read_while_nothing_needs_them() {
    let junk = "def Broken : Signature; }";
    assert_eq!(project(junk, "def A : Wanted;").findings(), [""; 0]);
    assert_eq!(project(junk, "def A : Wanted<!size([Broken])>;").findings().len(), 2);
}

#[test]
fn what_they_define_can_be_used() {
    for (value, expected) in [
        ("Plain.Size", 4),
        ("Width", 8),
        ("Made1.Size", 4),
        ("!size(All)", 1),
        ("Signature<>.Size", 4),
        ("!exists<Signature>(\"Made0\")", 1),
    ] {
        let records = project(DEFINITIONS, &format!("def A : Wanted<{value}>;")).load();
        assert_eq!(
            (field(&records, "A", "N").as_int(), records.findings.len()),
            (Some(expected), 0),
            "{value}"
        );
    }
}

#[test]
fn they_are_among_the_instances_of_a_class() {
    let root = format!(
        "class Signature;\ninclude \"{HEADER}\"\n{WANTED} def A : Wanted<!size(!instances<Signature>())>;"
    );
    let records = Project::new(&root).with(HEADER, "def Plain : Signature;").load();
    assert_eq!(field(&records, "A", "N").as_int(), Some(1));
}

#[test]
fn their_names_are_taken() {
    for (name, rest) in [
        ("Plain", "def Plain : Wanted;"),
        ("Signature", "class Signature : Wanted; def A : Signature;"),
        ("Pair", "multiclass Pair { def One : Wanted; } defm A : Pair;"),
    ] {
        let expected = format!("invalid-definition at {name}: `{name}` is already defined");
        assert_eq!(project(DEFINITIONS, rest).findings(), [expected]);
    }
    assert_eq!(project("def /* why */ A;", "def A : Wanted;").findings().len(), 1);
    for (name, value, first) in [("Width", "Width", 8), ("All", "!size(All)", 1)] {
        let records =
            project(DEFINITIONS, &format!("defvar {name} = [2, 3]; def A : Wanted<{value}>;")).load();
        assert_eq!(field(&records, "A", "N").as_int(), Some(first), "{name}");
    }
}

#[test]
fn their_macros_includes_and_wanted_records_count() {
    let guarded = "#ifdef TOY\ndef A : Wanted;\n#endif";
    assert_eq!(names(&project("#define TOY\n", guarded).load()), ["A"]);
    let nested = project("include \"more.td\"", guarded).with("more.td", "#define TOY\n");
    assert_eq!(names(&nested.load()), ["A"]);
    let late = Project::new(&format!("{WANTED}\ninclude \"{HEADER}\"")).with(HEADER, "def A : Wanted;");
    assert_eq!(names(&late.load()), ["A"]);
}

#[test]
fn an_edit_may_come_to_need_them() {
    let mut project = project(DEFINITIONS, "include \"own.td\"").with("own.td", "def A : Wanted<1>;");
    assert_eq!(field(&project.load(), "A", "N").as_int(), Some(1));
    project.edit("own.td", "def A : Wanted<Width>;");
    assert_eq!(field(&project.load(), "A", "N").as_int(), Some(8));
}
