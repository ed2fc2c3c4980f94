//! Valid text gives the right tree.

use cclint_syntax::ast::StatementKind;
use cclint_syntax::{HIGHLIGHTS_QUERY, Skim, language, parse, parse_entry, parse_header};

use crate::{CONVENTION, show};

#[track_caller]
fn assert_tree(text: &str, tree: &str) {
    assert_eq!(show::parsed(text), (tree.to_owned(), Vec::new()), "{text}");
}

#[test]
fn statements() {
    for (text, tree) in [
        ("include \"a/b.td\"", "include(a/b.td)"),
        ("class A<int x, list<B> y = []> : B, C<x>;", "class(A<Int x List(B) y=[]>:B<> C<x>{})"),
        ("def A { field bits<2> f; let g{3-0, 5} = 1; }", "def(A:{field Bits(2) f let(g{3..0 5}=1)})"),
        ("def { defvar v = 1; assert v, \"m\"; dump v; }", "def(:{defvar(v=1) assert(v 'm') dump(v)})"),
        ("def : A<1, b = 2, \"c\" = 3>;", "def(:A<1 b=2 c=3>{})"),
        ("def R#i# { code c; }", "def(#(R i ''):{Code c})"),
        ("def a.b[0] {}", "def(a.b[0]:{})"),
        ("multiclass M<dag d> { defm \"\" : N; }", "multiclass(M<Dag d>:{defm('':N<>{})})"),
        ("multiclass M : N;", "multiclass(M<>:N<>{})"),
        ("let a = {0, 1}, b<1...0> = c{1} in def A;", "let(a={0 1} b{1..0}=c{1}{def(A:{})})"),
        ("let append a = b, prepend c = d in {}", "let(Append a=b Prepend c=d{})"),
        ("def { let append append = a; let prepend = b; }", "def(:{let(Append append=a) let(prepend=b)})"),
        ("let appendix = append in {}", "let(appendix=append{})"),
        ("def #NAME#a : B<#I, c##d>;", "def(#(NAME a):B<I #(c d)>{})"),
        ("foreach i = 0-3 in {}", "foreach(i=ranges(0..3){})"),
        ("foreach i = {0...n, 7} in {}", "foreach(i=ranges(0..n 7){})"),
        ("foreach i = 4 in {}", "foreach(i=ranges(4){})"),
        ("foreach i = [4] in {}", "foreach(i=[4]{})"),
        ("if a then if b then dump 1; else dump 2;", "if(a{if(b{dump(1)}{dump(2)})}{})"),
        ("if a then {} else if b then {}", "if(a{}{if(b{}{})})"),
        ("defset list<A> S = { def B; }", "defset(List(A) S{def(B:{})})"),
        ("deftype T = string;", "deftype(T=String)"),
    ] {
        assert_tree(text, tree);
    }
}

#[test]
fn values() {
    for (text, tree) in [
        ("[-2, +3, 0x1F, 0b010, 0xFFFFFFFFFFFFFFFF, 8bit, 0xZ,]", "[-2 3 31 2/3 -1 8bit 0xZ]"),
        (r#""a\"\\" /* and */ "\tb""#, "'a\"\\\tb'"),
        ("[{ a[{0}}] \"; }]", "code' a[{0}}] \"; '"),
        ("[?, false, /* c */ []</* d */ bit>]", "[? false []<Bit>]"),
        ("(op:$o A:$a, $b, (x), -1)", "(op:o|A:a ?:b (x|) -1)"),
        ("!cond(a : 1, true : 2,)", "cond(a 1 true 2)"),
        ("!switch(k, a : 1, b : 2, 3)", "switch(k a 1 b 2 3)"),
        ("[#a, ##b.c, (op #d), (op e, #f)]", "[a b.c (#(op d)|) (op|e f)]"),
        ("!brand_new<list<int>>(a, b)", "brand_new<List(Int)>(a b)"),
        ("a.b[1]{7-4}.c", "a.b[1]{7..4}.c"),
        ("a[1,][2 - 3]", "a[1,][2..3]"),
        ("a #endif_ # B<1>.c #", "#(a endif_ B<1>.c '')"),
    ] {
        assert_tree(&format!("dump {text};"), &format!("dump({tree})"));
    }
}

#[test]
fn line_endings_and_a_byte_order_mark_change_nothing() {
    let (tree, _) = show::parsed(CONVENTION);
    assert_tree(CONVENTION, &tree);
    assert_tree(&format!("\u{feff}{}", CONVENTION.replace('\n', "\r\n")), &tree);
}

#[test]
fn an_entry_has_the_ranges_of_the_whole_file() {
    let text = "def A;\nlet x = 1 in { def B : C<[\"é\", d]>; }";
    let entry = &Skim::new(text).entries[1];
    assert_eq!(parse_entry(text, entry, &[]).0, parse(text, &[]).statements[1]);
    assert_eq!(show::statements(&[parse_header(text, entry, &[]).0]), "let(x=1{})");
    let StatementKind::Def(def) = parse_entry(text, &entry.children[0], &[]).0.kind else { panic!() };
    assert_eq!(def.parents[0].arguments[0].value.range.of(text), "[\"é\", d]");
}

#[test]
fn the_queries_fit_the_grammar() {
    let others = [include_str!("../../queries/folds.scm"), include_str!("../../queries/injections.scm")];
    for source in others.into_iter().chain([HIGHLIGHTS_QUERY]) {
        assert!(tree_sitter::Query::new(&language(), source).unwrap().pattern_count() > 0);
    }
}

#[test]
fn a_misplaced_clause_or_paste_is_named() {
    for (text, error) in [
        ("dump !switch(k, a : 1);", "1:17 expected a default value after this case"),
        ("dump !switch(k, a, 1);", "1:17 expected `case: value`"),
        ("dump !switch(a : 1, 2);", "1:14 expected the key before the cases"),
        ("dump [#];", "1:7 expected a value after `#`"),
        ("let append a = [b in {}", "1:18 expected `]`"),
    ] {
        assert_eq!(show::parsed(text).1, [error], "{text}");
    }
}
