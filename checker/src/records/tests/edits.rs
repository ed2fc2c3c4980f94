use itertools::Itertools;

use super::Project;
use crate::records::{Data, Loader, Records, Value};

const ROOT: &str =
    "class Register { int N = 0; } class Wanted<list<Register> r = []> { list<Register> R = r; }
include \"registers.td\"\ninclude \"conventions.td\"\ndef Last : Wanted<[R0]>;";

fn project() -> Project {
    let mut project = Project::new(ROOT)
        .with("registers.td", "foreach i = 0...3 in def R#i : Register;")
        .with("conventions.td", "def CC : Wanted<[R0]>;");
    project.request.wanted = &["Register", "Wanted"];
    project
}

#[test]
fn an_edit_keeps_the_records_that_it_does_not_touch() {
    let mut project = project();
    let before = project.load();
    project.edit("conventions.td", "// moved\ndef CC : Wanted<[R1]>;");
    let after = project.load();
    assert!(after.unchanged_since(&before, &["Register"]));
    assert!(!after.unchanged_since(&before, &["Wanted"]));
    assert!(std::ptr::eq(before.named("Last").unwrap(), after.named("Last").unwrap()));
    assert_eq!(project.text(after.named("CC").unwrap().definition), "def CC : Wanted<[R1]>;");
}

#[test]
fn an_edit_keeps_the_statements_above_it() {
    let mut project = project();
    let [before, after] = ["R1", "R2"].map(|register| {
        let text = format!("def Above : Wanted<[R0]>;\ndef CC : Wanted<[{register}]>;");
        project.edit("conventions.td", &text);
        project.load()
    });
    let is_kept = |name| std::ptr::eq(before.named(name).unwrap(), after.named(name).unwrap());
    assert_eq!(["Above", "CC"].map(is_kept), [true, false]);
}

#[test]
fn edits_reuse_the_room_of_what_they_replace() {
    let mut project = project();
    for edit in 0..500 {
        project.edit("conventions.td", &format!("def CC : Wanted<[R{}, Register<>]>;", edit % 7));
        assert!(project.load().slots.len() < 20);
    }
}

/// Everything but the numbering of records.
fn snapshot(project: &Project, records: &Records) -> Vec<String> {
    let show = |value: &Value| match (&value.data, records.of(value)) {
        (_, Some(record)) => format!("{:?} {:?}", record.span, value.span),
        (data, _) => format!("{data:?} {:?}", value.span),
    };
    let field = |value: &Value| match &value.data {
        Data::List(elements) => elements.iter().map(show).join(","),
        _ => show(value),
    };
    let fields = records.all().map(|record| {
        format!(
            "{:?} {:?} {}",
            record.span,
            record.classes,
            record.fields.iter().map(|(_, value)| field(value)).join(";")
        )
    });
    fields.chain(project.describe(records)).collect()
}

#[test]
fn any_series_of_edits_ends_where_a_fresh_load_does() {
    let lines = [
        "def R0 : Register;",
        "def R1 : Register { let N = 1; }",
        "foreach i = 1...2 in def R#i : Register;",
        "class Sub : Register { let N = 2; }",
        "class Sub;",
        "deftype Sub = int;",
        "def S : Sub;",
        "def T : Register { Sub s = ?; }",
        "multiclass M { def \"0\" : Register; }",
        "defm Q : M;",
        "defvar some = [R0, R1];",
        "def A : Wanted<some>;",
        "def B : Wanted<[!cast<Register>(\"Q0\"), Sub<>]>;",
        "def C : Register { let N = !exists<Register>(\"R2\"); }",
        "def D : Wanted<!instances<Register>(\"^R\")>;",
        "defset list<Register> set = {\ninclude \"inner.td\"\n}",
        "let N = 5 in {\ninclude \"inner.td\"\n}",
        "include \"inner.td\"",
        "def E : Wanted<set>;",
        "def F : Register { let N = R1.N; }",
        "#define FLAG",
        "#ifdef FLAG\ndef G : Register;\n#endif",
        "def H : Wanted<[",
    ];
    let mut rng = fastrand::Rng::with_seed(1);
    let mut project = project().with("inner.td", "");
    let mut files = ["registers.td", "conventions.td", "inner.td"].map(|name| (name, Vec::new()));
    for _ in 0..3000 {
        let (name, statements) = rng.choice(&mut files).unwrap();
        let allowed = |line: &&str| *name != "inner.td" || !line.contains("include");
        statements.truncate(rng.usize(..4));
        statements.extend((0..rng.usize(..4)).map(|_| rng.choice(lines).unwrap()).filter(allowed));
        project.edit(name, &statements.join("\n"));
        let fresh = Loader::default().load(&project.sources, &project.request).unwrap();
        let texts = fresh.files.iter().map(|file| &file.text).join("\n--\n");
        assert_eq!(snapshot(&project, &project.load()), snapshot(&project, &fresh), "after {name}:\n{texts}");
    }
}
