//! Half-typed text gets a plain error, and spoils as little as possible.

use cclint_syntax::parse;

use crate::{CONVENTION, show};

/// Checks a list of three rules, of which this is the second.
#[track_caller]
fn assert_rule(rule: &str, tree: &str, error: &str) {
    let text = format!("def CC : Conv<[\n  First<[i8], A<1>>,\n  {rule}\n  Last<4, 4>\n]>;\ndef Next;");
    let tree = format!("def(CC:Conv<[First<[i8] A<1>> {tree} Last<4 4>]>{{}}) def(Next:{{}})");
    assert_eq!(show::parsed(&text), (tree, vec![error.to_owned()]), "{rule}");
}

#[test]
fn a_broken_rule_spares_the_others() {
    let whole = "If<[i32] Reg<[R0]>>";
    assert_rule("If<[i32], Reg<[R0]>>", whole, "3:23 expected `,`");
    assert_rule("If<[i32] Reg<[R0]>>,", whole, "3:11 expected `,`");
    assert_rule("If<[i32], Reg<[R0]>,", whole, "3:22 expected `>`");
    assert_rule("If<[i32], Reg<[R0>>,", whole, "3:20 expected `]`");
    assert_rule("If<[i32], Reg<[R0", whole, "3:20 expected `]`");
    assert_rule("If<[i32], Reg<[R0]>>>,", whole, "3:23 unexpected `>`");
    assert_rule("If<[i32], Reg<[R0]]>>,", whole, "3:21 unexpected `]`");
    assert_rule("If<[i32], Reg<[R0]>>,,", whole, "3:24 unexpected `,`");
    assert_rule("If<[i32], Reg<[R0]>>;", whole, "3:23 expected `,`, not `;`");
    assert_rule("If<[i32], Reg<[§R0]>>,", whole, "3:18 unexpected `§`");
    assert_rule("If<[i32],\n    Reg<[R0]>,", whole, "4:14 expected `>`");
    assert_rule("If[i32], Reg<[R0]>>,", whole, "3:5 expected `<`");
    assert_rule("If<[i32], >,", "If<[i32] ERROR>", "3:12 expected a value");
    assert_rule("If<", "If<>", "3:6 expected `>`");
    assert_rule("If", "If", "3:5 expected `,`");
    assert_rule("If<\"open(), A<1>>,", "If<ERROR>", "3:6 expected `\"` to match this `\"`");
}

#[test]
fn a_broken_statement_spares_the_next() {
    for (text, tree, error) in [
        ("def A : B<[c]>", "def(A:B<[c]>{})", "1:15 expected `;`"),
        ("def A : B<[c];", "def(A:B<[c]>{})", "1:14 expected `>`"),
        ("def A : B<[\n  c<1>\n>;", "def(A:B<[c<1>]>{})", "2:7 expected `]`"),
        ("def A : B<[\n  c<1>,", "def(A:B<[c<1>]>{})", "2:8 expected `]`"),
        ("def A B<1>;", "def(A:B<1>{})", "1:6 expected `:`"),
        ("def A : B C;", "def(A:B<> C<>{})", "1:10 expected `,`"),
        ("def A :", "def(A:{})", "1:8 expected a class"),
        ("def A { int a = 1\n  let b = 2; }", "def(A:{Int a=1 let(b=2)})", "1:18 expected `;`"),
        ("def A {\n  int a = ;\n}", "def(A:{Int a=ERROR})", "2:10 expected a value"),
        ("def A {\n  let a = 1;", "def(A:{let(a=1)})", "2:13 expected `}`"),
        ("def A {};", "def(A:{}) ERROR", "1:9 unexpected `;`"),
        ("class A<int a int b>;", "class(A<Int a Int b>:{})", "1:14 expected `,`"),
        ("class", "ERROR", "1:6 expected a name"),
        ("defm A;", "defm(A:{})", "1:7 expected `:` and a multiclass"),
        ("defvar a 1;", "defvar(a=1)", "1:9 expected `=`"),
        ("let a = 1 { def A; }", "let(a=1{def(A:{})})", "1:10 expected `in`"),
        ("let a = 1", "let(a=1{})", "1:10 expected `in`"),
        ("if a { def A; }", "if(a{def(A:{})}{})", "1:5 expected `then`"),
        ("let a = 1 in {\n  def A;", "let(a=1{def(A:{})})", "1:1 expected `}` to end this `let`"),
        ("}", "ERROR", "1:1 this `}` closes nothing"),
        ("deff A : B<1>;", "ERROR", "1:1 expected a statement, such as `def`, `class` or `let`"),
        (
            "#include \"a.td\"",
            "ERROR include(a.td)",
            "1:1 expected `#define`, `#ifdef`, `#ifndef`, `#else` or `#endif`; `include` takes no `#`",
        ),
        ("include \"a.td", "ERROR", "1:8 expected a file's name in quotes"),
        ("include", "ERROR", "1:8 expected a file's name in quotes"),
        ("dump [{ a;", "dump(ERROR)", "1:6 expected `}]` to match this `[{`"),
        ("dump \"a\\qb\";", "dump(ERROR)", "1:8 `\\q` is not an escape; write `\\\\` for a backslash"),
        ("dump 99999999999999999999;", "dump(ERROR)", "1:6 this number does not fit in 64 bits"),
        ("dump (add a, b c);", "dump((add|a b c))", "1:15 expected `,`"),
        ("dump (add, a);", "dump((add|a))", "1:10 unexpected `,`"),
        ("dump !cond(a, b);", "dump(ERROR)", "1:12 expected `condition: value`"),
        ("dump a.;", "dump(ERROR)", "1:8 expected a field's name"),
    ] {
        let (found, errors) = show::parsed(&format!("{text}\nlet z = 0 in def Next;"));
        assert_eq!(found, format!("{tree} let(z=0{{def(Next:{{}})}})"), "{text}");
        assert_eq!(errors, [error], "{text}");
    }
}

#[test]
fn an_unclosed_comment_is_reported_at_its_start() {
    let error = "2:1 expected `*/` to match this `/*`";
    assert_eq!(show::parsed("def A;\n/* /* */\ndef B;"), ("def(A:{}) ERROR".into(), vec![error.into()]));
}

/// Every error lies in the text, and an error node never goes without one.
fn assert_sound(text: &str) -> String {
    let parsed = parse(text, &[]);
    assert!(parsed.errors.iter().all(|error| text.get(error.range.bytes()).is_some()), "{text}");
    let tree = show::statements(&parsed.statements);
    assert!(!tree.contains("ERROR") || !parsed.errors.is_empty(), "{text}");
    tree
}

#[test]
fn every_prefix_parses() {
    for (end, _) in CONVENTION.char_indices() {
        assert_sound(&CONVENTION[..end]);
    }
}

#[test]
fn no_missing_character_loses_the_last_statement() {
    let comment = CONVENTION.find("/* Small").unwrap()..CONVENTION.find("grow. */").unwrap() + 8;
    for (offset, character) in CONVENTION[..CONVENTION.find("dump first").unwrap()].char_indices() {
        let text = [&CONVENTION[..offset], &CONVENTION[offset + character.len_utf8()..]].concat();
        assert!(assert_sound(&text).contains("def(CSR_Toy:") || comment.contains(&offset), "{text}");
    }
}
