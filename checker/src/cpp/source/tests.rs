use super::*;
use crate::span::FileId;

fn cpp(text: &str) -> CppSources {
    CppSources::from_files([Arc::new(SourceFile { id: FileId::new(Path::new("a.cpp")), text: text.into() })])
}

/// Each definition of `name` as `scope: text`.
fn found(text: &str, name: &str) -> Vec<String> {
    let show = |it: &Definition<'_>| format!("{}: {}", it.scope(), it.file().slice(it.span()));
    cpp(text).definitions(name).iter().map(show).collect()
}

#[test]
fn finds_functions_and_methods() {
    let text = "namespace n { static int f() { return g(f()); } class API A final : public B<C> {
        public: bool f(int a = 1) const override { } void f(char); }; } T A::f(long) { }";
    let expected = [
        "n: static int f() { return g(f()); }",
        "A: bool f(int a = 1) const override { }",
        "A: void f(char);",
        "A: T A::f(long) { }",
    ];
    assert_eq!(found(text, "f"), expected);
    assert_eq!(cpp(text).functions("f").len(), 3);
    assert!(found(text, "g").is_empty());
}

#[test]
fn passes_member_initializers_macros_and_templates() {
    assert_eq!(found("A::A(int x) : b{x}, c(x) { d(); }", "A"), ["A: A::A(int x) : b{x}, c(x) { d(); }"]);
    assert_eq!(found("PASS(a, \"b\") void f() {}", "f"), [": void f() {}"]);
    assert_eq!(found("template <class T = int> T f() {}", "f"), [": template <class T = int> T f() {}"]);
    assert_eq!(found("bool operator==(A a) { a; } struct S *f() {}", "f"), [": struct S *f() {}"]);
}

#[test]
fn finds_values() {
    let cpp = cpp("const R N::Regs[N::Count] = {A, B}; enum E : int { X, Y = f(1, 2), Z }; int Braced{3};");
    let value = |name| cpp.definitions(name).first().map(|it| (it.kind(), it.scope(), it.code(it.body())));
    assert_eq!(value("Regs"), Some((Kind::Variable, "N", "{A, B}".into())));
    assert_eq!(value("X"), Some((Kind::Enumerator { offset: 0 }, "E", "".into())));
    assert_eq!(value("Z"), Some((Kind::Enumerator { offset: 1 }, "E", "f(1, 2)".into())));
    assert_eq!(value("Braced"), Some((Kind::Variable, "", "{3}".into())));
}

#[test]
fn braces_that_are_not_code_do_not_count() {
    let bodies = [
        "// {\n",
        "/* { */",
        "a(\"\\\"{\", '{', '\\'', 1'000, '}');",
        "a(R\"x( )\" { )x\");",
        "\n#define OPEN \\\r\n {\n",
        "\n#if A\n if (a) {\n#else\n if (b) {\n#endif\n }",
        "\n#if 0\n isn't {\n#if B\n#else\n#endif\n#else\n a();\n#endif\n",
        "\n  if (unfinished) {\n",
    ];
    for body in bodies {
        let text = format!("void f() {{{body}}}\n\nvoid g() {{}}");
        assert_eq!(found(&text, "g"), [": void g() {}"], "after {body}");
    }
}

#[test]
fn every_prefix_can_be_outlined() {
    let text = "enum { A = 1 }; /* é */ int a[] = {'\\é'};\n#if 0\n#else\nA::A() : b{R\"(é)\"} { \"\\é\" }";
    for (end, _) in text.char_indices() {
        let cpp = cpp(&text[..end]);
        assert!(cpp.definitions("A").iter().all(|it| it.code(it.span()).len() == it.span().range().len()));
    }
}

#[test]
fn occurrences_are_whole_words_in_code() {
    let cpp = cpp("void f() { CC_A2(\"CC_A\"); /* CC_A */ } void g() { run(CC_A); }");
    let places = cpp.occurrences("CC_A");
    assert_eq!(places.iter().map(|&span| cpp.enclosing(span).unwrap().name()).collect::<Vec<_>>(), ["g"]);
}

#[test]
fn keeps_what_matters_and_notices_changes() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("GISel")).unwrap();
    for (name, text) in [("A.h", ""), ("Printer.cpp", "int a;"), ("GISel/Calls.cpp", "CCState a;")] {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    let mut sources = Sources::default();
    let cpp = CppSources::load(&sources, folder.path());
    assert_eq!(cpp.files().map(|file| file.text.as_str()).collect::<Vec<_>>(), ["", "CCState a;"]);

    sources.set_buffer(sources.id(&folder.path().join("A.td")), String::new());
    assert!(cpp.is_current(&sources));
    sources.set_buffer(sources.id(&folder.path().join("Printer.cpp")), "CCState b;".into());
    assert!(!cpp.is_current(&sources));
    assert_eq!(CppSources::load(&sources, folder.path()).files().count(), 3);
}
