//! Plain C++, on a host that defines nothing but `track` and `ignore`.

use std::path::Path as FilePath;
use std::sync::Arc;

use super::eval::{Arg, Evaluator, Halt, Heap, Host, Run, Val, Value};
use super::library::{Library, STANDARD_LIBRARY};
use super::preprocess::{Excerpt, Header, Included, Includer};
use super::tree::Expression;
use super::{Compiled, parse_file};
use crate::sources::SourceFile;
use crate::span::FileId;

type Path = super::compiled::Path<()>;

struct Plain;

impl Host for Plain {
    type Item = ();

    fn name(_: &mut Evaluator<'_, Self>, _: &Path) -> Option<Val<Self>> {
        None
    }

    fn function(run: &mut Evaluator<'_, Self>, path: &Path, _: &[Arg<Self>]) -> Run<Option<Val<Self>>> {
        (&*path.name == "track").then(|| run.be_certain().map(|()| Value::Void)).transpose()
    }

    fn method(
        _: &mut Evaluator<'_, Self>,
        _: &Arg<Self>,
        _: &Path,
        _: &[Arg<Self>],
    ) -> Run<Option<Val<Self>>> {
        Ok(None)
    }

    fn tracks(function: &str) -> bool {
        function == "track"
    }

    fn ignores(function: &str, _: &[Expression]) -> bool {
        function == "ignore"
    }
}

impl Includer for Plain {
    fn include(&self, _: FileId, path: &str) -> Option<Included> {
        match path {
            "colors.def" => Some(Included::Text(file(path, "COLOR(Red, 3)\nCOLOR(Green, 4)\n#undef COLOR"))),
            "width.h" => Some(Included::Header(
                Header::new(file(path, "#ifndef W\n#define W\n#define WIDTH 8\n#endif")).into(),
            )),
            "self.def" => Some(Included::Text(file(path, "#include \"self.def\"\n#include \"self.def\""))),
            _ => None,
        }
    }
}

fn file(name: &str, text: &str) -> Arc<SourceFile> {
    SourceFile { id: FileId::new(FilePath::new(name)), text: text.into() }.into()
}

/// What `f()` returns, as text; `?x` is a value that is unknown because of `x`.
fn run(text: &str) -> String {
    let files = [file("main.cpp", text), file("<built-in>/standard.h", STANDARD_LIBRARY)];
    let units =
        files.iter().map(|it| parse_file(&Excerpt::whole(it.clone(), Arc::default(), Arc::new(Plain))));
    let library = Library::new(&units.map(Arc::new).collect::<Vec<_>>(), &[]);
    let Some(main) = library.defined("f").next() else { return "missing".into() };
    let (mut heap, compiled) = (Heap::new(None), Compiled::new(&library));
    let mut evaluator = Evaluator::new((&library, &compiled), &mut heap, Plain, library[main].span, 100_000);
    evaluator.skips_idle = true;
    match evaluator.call_function(main, &[]) {
        Ok(Value::Unknown(cause)) => format!("?{}", files[0].slice(cause)),
        Ok(Value::Text(text)) => text.to_string(),
        Ok(value) => value.number().map_or(format!("{value:?}"), |number| number.to_string()),
        Err(Halt::Abort { message, .. }) => format!("abort: {message}"),
        Err(Halt::NeedsValue(cause)) => format!("needs {}", files[0].slice(cause)),
        Err(Halt::Unsupported { what, .. }) => what.into(),
        Err(Halt::Finished) => unreachable!(),
    }
}

fn check_bodies(cases: &[(&str, &str)]) {
    for (body, expected) in cases {
        assert_eq!(run(&format!("auto f() {{ {body} }}")), *expected, "{body}");
    }
}

fn check_files(cases: &[(&str, &str)]) {
    for (text, expected) in cases {
        assert_eq!(run(text), *expected, "{text}");
    }
}

#[test]
fn integers_have_their_widths() {
    check_bodies(&[
        ("return 1 + 2 * 3 - (8 >> 1) % 3;", "6"),
        ("unsigned a = 0; return a - 1;", "4294967295"),
        ("int a = -1; unsigned b = 1; return a < b;", "0"),
        ("uint8_t a = 250; a += 10; return a;", "4"),
        ("return (int64_t)-1 < 0u && ~0ULL >> 63 == 1 && 0x10 + 010 + 0b1 + 1'000 == 1025;", "1"),
        ("int a = 7; a >>= 1; a <<= 2; return a >= 12 ? a++ + 1 : 0;", "13"),
        ("int z = 0; return 1 / z;", "?1 / z"),
    ]);
}

#[test]
fn control_flows() {
    check_bodies(&[
        (
            "int n = 0; for (int i = 0, e = 9; i != e; ++i) { if (i % 2) continue; if (i > 5) break; n += i; } return n;",
            "6",
        ),
        (
            "int n = 0; switch (2) { default: n = 9; case 2: n += 1; [[fallthrough]]; case 3: n += 2; break; case 4: n = 0; } return n;",
            "3",
        ),
        (
            "int n = 0; do ++n; while (n < 3); if (int m = n - 3) return m; if (int k = 2; k < n) return k; return 9;",
            "2",
        ),
        (
            "int n = 1; auto add = [&](int m) -> void { n += m; }; add(2); auto get = [=] { return n; }; n = 0; return get();",
            "3",
        ),
        ("abort(\"no\");", "abort: no"),
        ("if (false) goto out; @ @; out: return 1;", "syntax that cannot be read"),
    ]);
}

#[test]
fn a_variable_ends_with_its_scope() {
    check_bodies(&[
        ("int a = 1; { int a = 2, b = a; } int c = 3; return a * 10 + c;", "13"),
        ("int a = 1; if (a) int a = 5; else int b = 6; int c = 2; return a * 10 + c;", "12"),
        (
            "int r = 0; switch (2) { case 1: int x; x = 1; break; case 2: x = 7; int y; y = 1; r = x + y; } return r;",
            "8",
        ),
        (
            "int n = 0; for (int i = 0; i < 3; ++i) { if (i == 0) { int deep = 0; if (u()) continue; } int t = 0; t = 1; if (t != 1) n = 9; } return n;",
            "0",
        ),
        ("static int calls = 0; auto g = [] { return ++calls; }; return g();", "1"),
    ]);
}

#[test]
fn a_lambda_holds_each_variable_as_it_says() {
    check_bodies(&[
        (
            "int y = 1; std::function<int()> g; { int x = 2; g = [x, &y] { return x * 10 + y; }; } int z = 9; y = 3; return g();",
            "23",
        ),
        ("int x = 1, y = 1; auto g = [=, &y] { return x * 10 + y; }; x = y = 2; return g();", "12"),
        ("int x = 1, y = 1; auto g = [&, x] { return x * 10 + y; }; x = y = 2; return g();", "12"),
        ("int x = 1; auto g = [n = x + 1]() mutable { return n++; }; g(); return g();", "3"),
        (
            "std::vector<int> v = {1}; auto g = [=] { return [n = v[0]] { return n; }(); }; v[0] = 2; return g();",
            "1",
        ),
        ("int x = 1; { auto g = [n = ++x] {}; ignore(0); } return x;", "2"),
    ]);
}

#[test]
fn a_write_to_an_unknown_one_of_several_variables_makes_them_all_unknown() {
    for write in [
        "a[u()] = 5;",
        "++a[u()];",
        "a.at(u()) += 5;",
        "int *p = a.data(); p[u()] = 5;",
        "int &r = a[u()]; r = 5;",
        "set(a[u()]);",
        "declared(a[u()]);",
        "(u() ? a[0] : a[1]) = 5;",
        "int &r = u() ? a[0] : a[1]; r = 5;",
        "(u() ? other : (u() ? a[0] : a[1])) = 5;",
        "(u() ? a : b)[1] = 5;",
        "(u() ? a : b).clear();",
    ] {
        let start = "std::vector<int> a = {1, 1}, b = a; int other = 0;";
        let text = format!(
            "void declared(int &); void set(int &n) {{ n = 5; }} int f() {{ {start} {write} return a[1]; }}"
        );
        assert_eq!(run(&text), "?u()", "{write}");
    }
    check_files(&[
        ("struct P { int x = 1; }; int f() { P a[2]; P &last = a[1]; a[u()].x = 5; return last.x; }", "?u()"),
        ("int f() { int a[2][2] = {{1, 2}, {3, 4}}; a[u()][0] = 5; return a[1][0]; }", "?u()"),
        ("int f() { int a[] = {1, 2}; return &a[u()] == &a[1]; }", "?u()"),
        (
            "int f() { int a[] = {1, 2}, other = 3; a[u()] = 5; a[0] = 4; return a[0] + other + std::size(a); }",
            "9",
        ),
        (
            "int f() { int a[] = {1, 2}; int copy = a[u()]; copy = 5; const int &r = a[u()]; return a[1]; }",
            "2",
        ),
    ]);
}

#[test]
fn a_write_to_an_unknown_one_of_several_variables_leaves_the_ways_to_them() {
    let start =
        "struct P { int x = 1, y = 2; int settings() { return x; } }; int f() { P a, b; P *all[] = {&a, &b};";
    for (rest, expected) in [
        ("all[u()]->x = 5; return b.x;", "?u()"),
        ("all[u()]->x = 5; all[0]->y = 7; return a.y * 10 + b.y;", "72"),
        ("(u() ? a : b).x = 5; all[u()]->settings(); all[0]->y = 7; return a.y * 10 + b.y;", "72"),
        ("int t[2][2] = {}; int *row = t[1]; t[u()][0] = 5; t[1][1] = 7; return row[1];", "7"),
        ("std::vector<int> v = {1}, w = v; (u() ? v : w)[0] = 5; return v.size();", "1"),
        ("int n = 1, m = 1; const int &r = u() ? n : m; return r;", "1"),
        (
            "int t[9000]; for (int i = 0; i < 9000; ++i) t[u()] = i; return 0;",
            "code that runs past the limit of steps",
        ),
    ] {
        assert_eq!(run(&format!("{start} {rest} }}")), expected, "{rest}");
    }
}

#[test]
fn a_default_argument_may_stand_in_a_prototype() {
    check_files(&[(
        "int g(int a, int b = 4); int g(int a, int b) { return a + b; } int f() { return g(1); }",
        "5",
    )]);
}

#[test]
fn a_string_is_split_as_often_as_asked() {
    for (limits, expected) in [
        ("", "|a||b|c|"),
        (", -1, false", "|a|b|c"),
        (", 2", "|a||b,c,"),
        (", 2, false", "|a|b,c,"),
        (", 0", "|a,,b,c,"),
    ] {
        let body = format!(
            "SmallVector<StringRef> all; StringRef(\"a,,b,c,\").split(all, ','{limits});
            std::string joined; for (auto &it : all) joined += \"|\" + it; return joined;"
        );
        check_bodies(&[(&body, expected)]);
    }
}

#[test]
fn containers_and_strings_work() {
    check_bodies(&[
        (
            "static const int a[] = {1, 2, 3}; const int *p = a + 1; return *p + p[1] + std::size(a) + sizeof(a) / sizeof(a[0]);",
            "11",
        ),
        (
            "std::vector<int> a = {1}, b = a; b.push_back(2); auto &c = b; c[0] = 5; return a[0] + b[0] + b.size();",
            "8",
        ),
        (
            "std::vector<std::pair<int, int>> v; v.push_back({1, 2}); v.emplace_back(3, 4); int n = 0; for (auto [a, b] : v) n += a * b; return n;",
            "14",
        ),
        ("std::map<std::string, int> m; m[\"a\"] = 2; m[\"a\"] += 1; return m[\"a\"] + m.count(\"b\");", "3"),
        ("std::optional<int> a; if (a) return 9; a = 0; return a && *a == 0 && a.value_or(4) == 0;", "1"),
        (
            "std::string s = \"e\"; s += '-'; s += \"p:\" + std::to_string(32); return s.substr(s.find('-') + 1);",
            "p:32",
        ),
        (
            "int a[] = {1, 4, 6}; return std::any_of(std::begin(a), std::end(a), [](int n) { return n > 5; });",
            "1",
        ),
        ("int a[] = {1, 2}, b[] = {3, 4}; for (auto [x, y] : zip(a, b)) x += y; return a[1];", "6"),
        ("int a, b; std::tie(a, b) = std::make_pair(1, 2); std::swap(a, b); return a * 10 + b;", "21"),
    ]);
}

#[test]
fn objects_have_constructors_and_virtual_calls() {
    let shapes = "struct Base { int sides = 1; Base(int n) : sides(n) {} virtual int area() const { return 0; }
            int twice() const { return 2 * area(); } int plain() { return 1; } int viaPlain() { return plain(); } };
        class Square : public Base { int edge; public: Square(int e = 3); int area() const override; int plain() { return 2; } };
        Square::Square(int e) : edge(e + sides), Base(4) {}
        int Square::area() const { return edge * edge + Base::area(); }";
    for (body, expected) in [
        ("Square s; return s.twice();", "98"),
        ("std::unique_ptr<Base> p = std::make_unique<Square>(1); return p->area() + p.get()->sides;", "29"),
        ("Square a(0), b = a; Square &c = a; c.sides = 9; return a.sides * 10 + b.sides;", "94"),
        ("return Square().viaPlain() * 10 + Square().plain();", "12"),
    ] {
        assert_eq!(run(&format!("{shapes} int f() {{ {body} }}")), expected, "{body}");
    }
}

#[test]
fn names_are_found_by_scope_and_overloads_by_value() {
    check_files(&[
        (
            "namespace a { int g() { return 1; } } namespace b { int g() { return 2; } int h() { return g(); } } int f() { return a::g() * 10 + b::h(); }",
            "12",
        ),
        (
            "int g(int) { return 1; } int g(std::string) { return 2; } int g(int, int) { return 3; } int f() { return g(0) * 100 + g(\"\") * 10 + g(0, 0); }",
            "123",
        ),
        (
            "enum E { A = 2, B, C = A + 5 }; enum class S { A, B = A + 4 }; int f() { return B * 100 + C * 10 + (int)S::B; }",
            "374",
        ),
        (
            "template <unsigned N, typename T> T g(T x) { return x << N; } using Fn = int(int); int h(int x) { return x; } int f() { Fn *p = h; return g<2>(p(3)); }",
            "12",
        ),
        (
            "void g(int &out, int copy) { out = ++copy; } int f() { int a = 0, b = 4; g(a, b); return a * 10 + b; }",
            "54",
        ),
        (
            "struct P { int x, y = 7; }; const P table[] = {{1, 2}, {3}}; int f() { return table[1].x + table[1].y; }",
            "10",
        ),
        ("namespace n { extern int a, b; } int n::a = 1, n::b = 2; int f() { return n::a + n::b; }", "3"),
        ("int f() { return Other::A == Other::A && Other::A != Other::B; }", "1"),
    ]);
}

#[test]
fn the_preprocessor_runs() {
    check_files(&[
        (
            "#include \"width.h\"\n#if defined(WIDTH) && WIDTH > 4\nint f() { return WIDTH; }\n#else\nint f() { return 0; }\n#endif",
            "8",
        ),
        (
            "#define COLOR(N, V) int get##N() { return V; }\n#include \"colors.def\"\nint f() { return getRed() + getGreen(); }",
            "7",
        ),
        ("auto f() {\n#define COLOR(N, V) if (V == 4) return #N;\n#include \"colors.def\"\n}", "Green"),
        (
            "#define SUM(a, ...) (a + g(__VA_ARGS__))\nint g(int a, int b) { return a * b; } int f() { return SUM(1, 2, 3); }",
            "7",
        ),
        (
            "int g() {\n#if 0\nif (a) {\n#else\nif (true) {\n#endif\nreturn '}'; } // }\n}\rint f() { return g(); }",
            "125",
        ),
        ("UNKNOWN_MACRO(x)\nint f() { return 1; }", "1"),
    ]);
}

#[test]
fn an_unknown_spreads_only_to_what_depends_on_it() {
    check_bodies(&[
        ("int a = u(), b = 2; return b;", "2"),
        ("int a = u(); return a + 1;", "?u()"),
        ("int a = 1, b = 2; if (u()) a = 3; return b;", "2"),
        ("int a = 1; if (u()) a = 3; return a;", "?u()"),
        ("int a = 1; if (u()) { int t = 0; t = 1; a = t; } return a;", "1"),
        ("if (u()) abort(); return 1;", "1"),
        ("if (u()) return 1; return 2;", "?u()"),
        ("return (u() && false) + (u() || true) + (u() ? 2 : 2);", "3"),
        ("int a = 0; for (int i = 0; i < 2; ++i) { if (u()) break; a = 1; } return a;", "?u()"),
        ("int a = 0; while (u()) ++a; return a;", "?u()"),
        ("int a = 0; switch (u()) { case 1: a = 1; break; default: break; } return a;", "?u()"),
        ("std::vector<int> v = {1}; if (u()) v.push_back(2); return v[0];", "1"),
        ("std::vector<int> v = {1}; change(v); return v.size();", "?change(v)"),
        ("int a = 1; change(&a); return a;", "?change(&a)"),
    ]);
}

#[test]
fn a_variable_keeps_its_type_while_it_holds_an_unknown_or_an_enumerator() {
    check_bodies(&[
        ("bool b = u(); b = 6 & 4; return b;", "1"),
        ("unsigned n = 0; if (u()) n = 1; n = -1; return n > 0;", "1"),
        ("bool a[2] = {}; a[u()] = true; a[0] = 6 & 4; return a[0];", "1"),
        ("std::vector<uint8_t> v = {1}; v[0] = u(); v[0] = 260; return v[0];", "4"),
        ("uint8_t n = u(); [&] { n = 260; }(); return n;", "4"),
        ("uint8_t n = u(); n += 1; return n;", "?u()"),
        ("bool a = u(), b = true; a = {}; b = {false}; return a || b;", "0"),
        ("int n = u(), m = 5; n = {3}; m = {}; return n + m;", "3"),
    ]);
    check_files(&[
        ("struct S { bool b; }; int f() { S s; s.b = u(); s.b = 4; return s.b; }", "1"),
        ("void set(uint8_t &n) { n = 260; } int f() { uint8_t n = u(); set(n); return n; }", "4"),
        ("enum { Top = 255 }; int f() { uint8_t n = Top; n += 2; return n; }", "1"),
    ]);
}

#[test]
fn what_the_host_tracks_needs_certainty() {
    check_bodies(&[
        ("if (u()) track(); return 1;", "needs u()"),
        ("if (u()) return 0; track(); return 1;", "needs u()"),
        ("for (int i = 0; i < 2; ++i) if (u()) continue; track(); return 1;", "1"),
        ("for (auto x : u()) if (x.y()) ignore(abort()); return 1;", "1"),
    ]);
}

#[test]
fn a_statement_is_skipped_only_if_nothing_else_comes_of_it() {
    check_bodies(&[
        ("auto g = [](int n) { for (;;) ignore(n); }; for (int i = 0; ; ++i) g(i); return 1;", "1"),
        ("int n = 0; for (int i = 0; i < 3; ++i) { ignore(i); n += i; } return n;", "3"),
        ("std::vector<int> v; if (true) { ignore(); v.push_back(1); } return v.size();", "1"),
        ("int n = 0; auto g = [&] { ignore(); n = 2; }; g(); return n;", "2"),
        ("int n = 0; std::function<void()> g = [] {}; g = [&] { n = 2; }; { ignore(); g(); } return n;", "2"),
        ("if (true) { ignore(); return 4; } return 5;", "4"),
        ("if (u()) { ignore(); track(); } return 1;", "needs u()"),
    ]);
}

#[test]
fn a_member_is_constructed_only_if_it_is_used() {
    let text = "struct Costly { int n; Costly() { abort(\"built\"); } }; struct Whole { Costly part; int n; Whole() : part(), n(1) {} };";
    assert_eq!(run(&format!("{text} int f() {{ return Whole().n; }}")), "1");
    assert_eq!(run(&format!("{text} int f() {{ return Whole().part.n; }}")), "abort: built");
}

#[test]
fn a_leading_scope_operator_passes_over_members() {
    let text =
        "static int g(int a, int b) { return a + b; } struct S { int g(int a) { return ::g(a, 2); } };";
    assert_eq!(run(&format!("{text} int f() {{ return S().g(1); }}")), "3");
}

#[test]
fn a_name_means_what_is_visible_where_it_stands() {
    let aliases = format!("using U = uint8_t; using M = std::map<std::tuple<{}U>, U>;", "U, ".repeat(40));
    check_files(&[
        ("int k = 1; int f() { int k = 5; return ::k * 10 + k; }", "15"),
        (
            "int k = 1; struct A { int k = 3; int g() { return ::k * 10 + A::k; } }; int f() { return A().g(); }",
            "13",
        ),
        (
            "int v = 3; struct A { int g() { return v; } }; struct B : A { int v = 8; }; int f() { return B().g(); }",
            "3",
        ),
        (
            "int K = 7; int g(int a, int b = K); int g(int K, int b) { return K * 10 + b; } int f() { return g(1); }",
            "17",
        ),
        ("int f() { constexpr int N = 3; std::array<int, N> a{}; return a.size(); }", "3"),
        ("enum { N = 4 }; struct A { std::array<int, N> a; }; int f() { return A().a.size(); }", "4"),
        (&format!("{aliases} int f() {{ M m; m[1] = 300; return m[1]; }}"), "44"),
    ]);
}

#[test]
fn a_reference_keeps_its_place() {
    let types = "struct P { int a = 0; using R = int &; R own() { return a; } const int &both() const { return a; } int &both() { return a; } \
        int &operator*() { return a; } int &operator()() { return a; } \
        int &operator[](int) { if (a) a++; return a; } }; struct Q { P p; };";
    for (body, expected) in [
        ("Q q; P &r = q.p; Q saved = q; r.a = 8; q = saved; return r.a;", "0"),
        (
            "P v[2] = {{1}, {2}}; std::vector<std::function<int()>> g; for (P &p : v) g.push_back([&p] { return p.a; }); P other{7}; return g[0]() * 10 + g[1]();",
            "12",
        ),
        ("int x = 1; auto g = [&]() -> int & { return x; }; g() = 5; return x;", "5"),
        ("P p; *p = 2; p() += 3; p.both()++; return p.a;", "6"),
        ("P p; p.own() = 5; p.own() += 1; return p.a;", "6"),
        ("P p; p[0] = 5; int copy = p.own(); copy++; return p.a;", "5"),
    ] {
        assert_eq!(run(&format!("{types} int f() {{ {body} }}")), expected, "{body}");
    }
}

#[test]
fn a_capture_by_value_is_a_whole_copy_of_a_variable_that_is_not_static() {
    check_bodies(&[
        ("int n = 3; auto g = [=] { return [m = n] { return m; }(); }; n = 5; return g();", "3"),
        ("static int s = 1; auto g = [=] { return s; }; s = 4; return g();", "4"),
        ("std::vector<int> v = {1}; auto g = [=] { return v.size(); }; v.push_back(2); return g();", "1"),
        ("int n = 1; auto g = [=] { return [=] { return n; }(); }; n = 2; return g();", "1"),
    ]);
}

#[test]
fn a_long_table_that_is_filled_by_hand_is_unknown() {
    let with_entries = |count| {
        let fill = "Table[One] = Two;".repeat(count);
        run(&format!(
            "enum {{ Zero, One, Two }}; int f() {{ int Table[2]; {{ {fill} }} return Table[1] + 1; }}"
        ))
    };
    assert_eq!(with_entries(64), "3");
    assert!(with_entries(65).starts_with('?'));
}

#[test]
fn a_long_table_is_read_when_it_is_needed() {
    let items = (0..2000).map(|n| format!("{{{n}, TWICE({n})}}, // }}\n")).collect::<String>();
    let with = |last: &str, body: &str| {
        let table = format!("struct P {{ int A, B; }}; const P T[] = {{{items}{last}}}, U[] = {{{{7, 8}}}};");
        run(&format!("#define TWICE(x) 2 * x\n{table}\nint f() {{ return {body}; }}"))
    };
    assert_eq!(with("", "T[1999].B + U[0].A"), "4005");
    assert_eq!(with("#define LATER 5\n", "T[3].A + LATER"), "8");
}

#[test]
fn hostile_code_ends() {
    let nested = format!("int f() {{ return {}1{}; }}", "(".repeat(100_000), ")".repeat(100_000));
    let sizes =
        format!("int f() {{ return {}0{}; }}", "std::array<int, 1 + ".repeat(8), ">().size()".repeat(8));
    let variables = format!("int f() {{ {} return 1; }}", "int a = 0;".repeat(2000));
    check_files(&[
        (&variables, "more variables than the limit"),
        (&sizes, "8"),
        ("using A = std::tuple<A, A>; int f() { A a; return 1; }", "1"),
        ("int f() { for (;;) {} }", "code that runs past the limit of steps"),
        ("int f() { return f(); }", "calls that nest past the limit"),
        ("struct A : A {}; int f() { A a; return 1; }", "calls that nest past the limit"),
        ("#define A A A\n#define B(x) B(x) B(x)\n#include \"self.def\"\nint f() { return 1; }", "1"),
        ("int g = g + 1; int f() { return g; }", "?g"),
        ("int f() { std::string s = \"ab\"; for (int i = 0; i < 99; ++i) s += s; return 1; }", "1"),
        (&nested, "syntax that cannot be read"),
        ("int f() { return \"", "syntax that cannot be read"),
    ]);
}
