//! Huge input is read, or refused with a located error.

use cclint_syntax::ast::{StatementKind, ValueKind};
use cclint_syntax::{MAX_ELEMENTS, MAX_NESTING, parse};

const HUGE: usize = 50_000;

fn nest(open: &str, middle: &str, close: &str, depth: usize) -> String {
    [&open.repeat(depth), middle, &close.repeat(depth)].concat()
}

#[test]
fn deep_nesting_is_refused() {
    for text in [
        format!("dump {};", nest("A<", "1", ">", HUGE)),
        format!("def X : {}", nest("A<", "", "", HUGE)),
        format!("dump {};", nest("[", "", "]", HUGE)),
        format!("dump {};", nest("(a ", "b", ")", HUGE)),
        format!("dump {};", nest("", "a", ".b", HUGE)),
        format!("deftype T = {};", nest("list<", "int", ">", HUGE)),
        nest("let a = 1 in ", "def A;", "", HUGE),
        nest("if a then {", "", "}", HUGE),
    ] {
        let parsed = parse(&format!("{text}\ndef Next;"), &[]);
        let messages: Vec<_> = parsed.errors.iter().map(|error| &error.message).collect();
        assert_eq!(messages, ["this is nested more than 200 levels deep"], "{}", &text[..30]);
        assert_eq!(parsed.statements.len(), 2, "{}", &text[..30]);
    }
}

#[test]
fn nesting_within_the_limit_is_read() {
    let statement = format!("dump {};", nest("A<", "1", ">", MAX_NESTING - 1));
    assert_eq!(parse(&nest("if a then {", &statement, "}", MAX_NESTING), &[]).errors, []);
}

#[test]
fn long_chains_are_flat() {
    for text in
        [format!("dump {};", nest("a # ", "b", "", HUGE)), format!("dump [{}];", nest("a, ", "b", "", HUGE))]
    {
        let parsed = parse(&text, &[]);
        let StatementKind::Dump(value) = &parsed.statements[0].kind else { panic!("{:?}", parsed.errors) };
        let (ValueKind::Paste(elements) | ValueKind::List { elements, .. }) = &value.kind else { panic!() };
        assert_eq!(elements.len(), HUGE + 1);
    }
}

#[test]
fn a_flood_of_one_mistake_is_an_error() {
    for unit in ["[{", "\"\n", "/*", "a ", "= ", "> ", ": ", "\0", "; a", "int ", "#"] {
        let parsed = parse(&format!("def A : B<[{}", unit.repeat(HUGE / 5)), &[]);
        assert!(!parsed.errors.is_empty(), "{unit}");
    }
}

#[test]
fn a_literal_past_the_limit_is_refused_unread() {
    let half = "1,".repeat(MAX_ELEMENTS / 2);
    for literal in
        [format!("[{half}{half}1]"), format!("[[{half}1], [{half}1]]"), format!("(a {half}{half}1)")]
    {
        let (tree, errors) = crate::show::parsed(&format!("def A : B<{literal}, 2>;"));
        assert_eq!(errors, ["1:11 this has more than 1000000 elements, the limit"]);
        assert_eq!(tree, "def(A:B<ERROR 2>{})");
    }
}
