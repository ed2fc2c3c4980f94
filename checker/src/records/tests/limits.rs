use itertools::Itertools;

use super::Project;

/// Runs on a test's own thread, whose stack is 2 MiB.
#[track_caller]
fn assert_refused(text: &str, reason: &str) {
    let project = Project::new(&format!("class Wanted; def op;\n{text}\ndef After : Wanted;"));
    let records = project.load();
    let messages = records.findings.iter().map(|finding| &finding.message).collect_vec();
    assert!(messages.len() == 1 && messages[0].contains(reason), "{messages:?}");
    assert!(records.named("After").is_some());
}

#[test]
fn long_loops_and_lists() {
    assert_refused("foreach i = 0...2000000000 in def A#i : Wanted;", "elements, the limit");
    assert_refused("def A : Wanted { list<int> x = !range(2000000000); }", "elements, the limit");
    assert_refused("def A : Wanted { list<int> x = !listsplat(0, 2000000000); }", "elements, the limit");
    assert_refused(
        "def A : Wanted { list<int> x = !foldl([0], !range(60), a, i, a # a); }",
        "elements, the limit",
    );
    assert_refused("def A : Wanted { dag x = !foldl((op), !range(60), a, i, (op a, a)); }", "the limit");
    assert_refused("def A : Wanted { bits<2000000000> x; }", "bits, the limit");
}

#[test]
fn a_string_that_doubles() {
    assert_refused(
        "def A : Wanted { string x = !foldl(\"x\", !range(60), a, i, a # a); }",
        "bytes, the limit",
    );
}

#[test]
fn endless_recursion() {
    assert_refused(
        "class C<int n> { int x = C<n>.x; } def A : Wanted { int x = C<0>.x; }",
        "deep here, the limit",
    );
    assert_refused(
        "class C<int n> { C a = C<n>; C b = C<n>; } def A : Wanted, C<0>;",
        "deep here, the limit",
    );
    assert_refused("def A : Wanted { dag x = !foldl((op), !range(600), a, i, (op a)); }", "deep, the limit");
    assert_refused("class C : C; def A : Wanted, C;", "before it is defined");
    assert_refused("multiclass M { defm a : M; def b : Wanted; } defm A : M;", "before it is defined");
}

#[test]
fn long_chains() {
    let chain = |link: fn(usize) -> String| (1..10_000).map(link).join("\n");
    let variables = chain(|i| format!("defvar v{i} = v{};", i - 1));
    assert_refused(
        &format!("defvar v0 = 0; {variables} def A : Wanted {{ int x = v9999; }}"),
        "deep here, the limit",
    );
    let classes = (1..600).map(|i| format!("class C{i} : C{};", i - 1)).join("\n");
    assert_refused(&format!("class C0; {classes} def A : Wanted, C599;"), "classes, the limit");
    let multiclasses = (1..600).map(|i| format!("multiclass M{i} : M{};", i - 1)).join("\n");
    assert_refused(
        &format!("multiclass M0 {{ def a : Wanted; }} {multiclasses} defm A : M599;"),
        "deep, the limit",
    );

    let references = chain(|i| format!("def D{i} : Link<D{}>;", i - 1));
    let text = format!(
        "class Wanted; class Link<Link l> {{ Link L = l; }} def D0 : Link<?>; {references} def A : Wanted, Link<D9999>;"
    );
    let records = Project::new(&text).load();
    assert_eq!((records.all().count(), records.findings.len()), (10_001, 0));
}

#[test]
fn deep_nesting() {
    let text = format!("class C<C c>; def A : Wanted, {}?{};", "C<".repeat(50_000), ">".repeat(50_000));
    assert_refused(&text, "nested");
}

#[test]
fn too_much_work() {
    assert_refused(
        "foreach i = 0...99999 in foreach j = 0...99999 in if false then def : Wanted;",
        "steps to evaluate",
    );
}

#[test]
fn includes() {
    let cycle = Project::new("include \"a.td\"").with("a.td", "include \"root.td\"");
    assert_eq!(cycle.findings(), ["invalid-definition at \"root.td\": `root.td` includes itself"]);
    let guarded = Project::new("#ifndef ONCE\n#define ONCE\ninclude \"root.td\"\n#endif");
    assert_eq!(guarded.findings(), [""; 0]);

    let ladder = |files: usize, includes: usize| {
        let text = |next: usize| format!("include \"{next}.td\"\n").repeat(includes);
        let last = Project::new(&text(0)).with(&format!("{files}.td"), "");
        (0..files)
            .fold(last, |project, index| project.with(&format!("{index}.td"), &text(index + 1)))
            .findings()
    };
    assert_eq!(
        ladder(300, 1),
        ["invalid-definition at \"199.td\": includes are nested more than 200 deep, the limit"]
    );
    assert!(matches!(&ladder(60, 2)[..], [finding] if finding.contains("includes, the limit")));
}

#[test]
fn an_include_that_is_not_a_file() {
    let folder = tempfile::tempdir().unwrap();
    let findings = Project::new(&format!("include {:?}", folder.path())).findings();
    assert!(
        matches!(&findings[..], [finding] if finding.ends_with("it is not a regular file")),
        "{findings:?}"
    );
}
