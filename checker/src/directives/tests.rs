use std::path::Path;

use super::*;
use crate::span::FileId;

fn directives(text: &str) -> Directives {
    Directives::of(&SourceFile { id: FileId::new(Path::new("/Toy.td")), text: text.to_owned() })
}

#[test]
fn an_allow_covers_what_starts_on_its_line_or_the_next() {
    for (text, scope) in [
        ("[\n// cclint: allow(a)\n// why\nA<[x, y],\n  B<\">\">>,\nC]", "A<[x, y],\n  B<\">\">>,"),
        ("[A,\n B<1>, // cclint: allow(a)\n C]", "B<1>,"),
        ("[A,\r\n B<1> // cclint: allow(a)\r\n]>;", "B<1>"),
        ("/* cclint: allow(a) */ def X : A,\n B<[\n C, D]>;\ndef Y;", "def X : A,\n B<[\n C, D]>;"),
        ("def X : A<[ // cclint: allow(a)\n B]>;\ndef Y;", "def X : A<[ // cclint: allow(a)\n B]>;"),
        ("// cclint: allow(a)\nlet E = 1 in {\ndef X;\n}\ndef Y;", "let E = 1 in {\ndef X;\n}"),
        ("def X;\n// cclint: allow-file(a)", "def X;\n// cclint: allow-file(a)"),
        ("def X;\n// cclint: allow(a)", "// cclint: allow(a)"),
    ] {
        assert_eq!(&text[directives(text).allows[0].scope.range()], scope);
    }
}

#[test]
fn only_a_comment_that_starts_with_the_marker_is_a_directive() {
    let found = directives(
        "def A : B<\"\\\" // cclint: allow(a)\", [{ // cclint: allow(b) }]>; // see cclint: allow(c)\n\
         /* /* */ // cclint: allow(d) */ /// cclint: allow(e, f) café (really)",
    );
    let lints = found.allows.iter().flat_map(|allow| &allow.lints).map(|lint| &lint.value);
    assert_eq!(itertools::join(lints, " "), "e f");
    assert!(found.malformed.is_empty());
}

#[test]
fn an_expectation_is_read_with_its_spans() {
    let text =
        "// cclint: expect CC(ptr byval({i8, i8}), i64) = &R0,R1  stack + 4 when Fast, !has(A, B) // ABI";
    let expectation = &directives(text).expectations[0];
    assert_eq!(&text[expectation.convention.span.range()], "CC");
    assert_eq!(&text[expectation.signature.span.range()], "ptr byval({i8, i8}), i64");
    assert_eq!(&text[expectation.places_span.range()], "&R0,R1  stack + 4");
    assert_eq!(itertools::join(expectation.places.iter().map(|place| &place.value), "|"), "&R0|R1 stack+4");
    assert_eq!(expectation.settings.calling_conv.as_deref(), Some("Fast"));
    assert_eq!(itertools::join(&expectation.settings.assume, "|"), "!has(A, B)");
}

#[test]
fn an_expectation_may_name_a_machine() {
    for conditions in [
        "Fast, --triple toy64 --features +a,-b --abi=lp64 --machine big, abi == X",
        "machine=big, triple = \"toy64\", features=+a, -b, Fast, abi=lp64, abi == X",
    ] {
        let found = directives(&format!("// cclint: expect CC(i32) = R0 when {conditions}"));
        let Expectation { machine, settings, .. } = &found.expectations[0];
        assert_eq!(machine.given.flags(), "--triple toy64 --features +a,-b --abi lp64");
        assert_eq!((machine.name.as_deref(), settings.calling_conv.as_deref()), (Some("big"), Some("Fast")));
        assert_eq!(itertools::join(&settings.assume, "|"), "(abi == X)");
    }
}

#[test]
fn a_malformed_directive_says_what_is_wrong() {
    for (text, message) in [
        ("// cclint: alow(a)", "did you mean `allow`?"),
        ("// cclint:", "a directive starts with"),
        ("// cclint: allow a", "takes lints in parentheses"),
        ("// cclint: allow(a", "takes lints in parentheses"),
        ("// cclint: expect (i32) = R0", "needs a convention's name"),
        ("// cclint: expect CC(i32 = R0", "needs a signature"),
        ("// cclint: expect CC(i32) R0", "needs `=`"),
        ("// cclint: expect CC(i32) = sp+4", "`sp+4` is not a place"),
        ("// cclint: expect CC(i32) = R0 when a && b", "is not a query"),
        ("// cclint: expect CC(i32) = R0 when --tripel x", "did you mean `triple`?"),
        ("// cclint: expect CC(i32) = R0 when --cpu", "`--cpu` needs a value"),
        ("// cclint: expect CC(i32) = R0 when features=d", "needs a sign"),
    ] {
        let problem = &directives(text).malformed[0].value;
        assert!(problem.contains(message), "{text}: {problem}");
    }
}
