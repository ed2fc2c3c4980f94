use std::path::Path;

use super::*;
use crate::span::FileId;

fn read(code: &str) -> Expression {
    expression(code, Span::new(FileId::new(Path::new("a.cpp")), 100..100 + code.len()))
}

#[test]
fn spans_count_from_the_given_start() {
    let call = read("a.b()->c(llvm::MVT::i32)");
    let (name, arguments) = call.as_call().unwrap();
    assert_eq!((&*name, arguments[0].span.range()), ("c", 109..123));
    assert!(matches!(arguments[0].kind, ExpressionKind::Name { scope: Some(scope), .. } if &*scope == "MVT"));
}

#[test]
fn reads_integers_in_every_base() {
    for (code, value) in [("0", 0), ("0x1Fu", 31), ("010", 8), ("0b11", 3), ("1'000ULL", 1000), ("-4", -4)] {
        assert!(matches!(read(code).kind, ExpressionKind::Integer(it) if it == value), "{code}");
    }
}

#[test]
fn foreign_and_broken_code_is_named() {
    let deep = format!("{}1{}", "(".repeat(5000), ")".repeat(5000));
    for (code, name) in
        [("new int", "new expression"), ("a +", UNREADABLE), ("a; b", UNREADABLE), (&deep, TOO_DEEP)]
    {
        assert!(matches!(read(code).kind, ExpressionKind::Unsupported(it) if it == name), "{code}");
    }
}
