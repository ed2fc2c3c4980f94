//! Conditional text.

use cclint_syntax::{Macros, Preprocessor, Skim, parse};

use crate::show;

fn preprocessed(text: &str, macros: &mut Macros) -> (String, Vec<String>) {
    let skim = Skim::new(text);
    let result = Preprocessor::new(text, &skim).finish(macros);
    let parsed = parse(text, &result.inactive);
    let messages = result.errors.into_iter().chain(parsed.errors).map(|error| error.message);
    (show::statements(&parsed.statements), messages.collect())
}

#[test]
fn takes_one_branch_even_inside_a_statement() {
    let text =
        "dump [a,\n#ifdef X\nb,\n  #ifndef Y\nc,\n  #else\nd,\n  #endif\n#else // not X\ne,\n#endif\n];";
    for (defined, tree) in
        [("", "dump([a e])"), ("Y", "dump([a e])"), ("X", "dump([a b c])"), ("XY", "dump([a b d])")]
    {
        let mut macros = defined.chars().map(String::from).collect();
        assert_eq!(preprocessed(text, &mut macros), (tree.into(), vec![]));
    }
}

#[test]
fn a_guard_lets_a_file_in_once() {
    let text = "#ifndef G\n#define G\ndump 1;\n#endif";
    let mut macros = Macros::new();
    assert_eq!(preprocessed(text, &mut macros).0, "dump(1)");
    assert_eq!(preprocessed(text, &mut macros).0, "");
}

#[test]
fn tells_which_entries_count() {
    let text = "#ifdef X\nIt's prose.\n#define Y\n#endif\ndef A;\n#ifdef Y\ndef B;\n#endif\n";
    let skim = Skim::new(text);
    let (mut preprocessor, mut macros) = (Preprocessor::new(text, &skim), Macros::new());
    let counts = skim.entries.iter().map(|entry| preprocessor.advance(entry.range.start, &mut macros));
    assert_eq!(counts.collect::<Vec<_>>(), [false, true, false]);
}

#[test]
fn comments_and_code_hide_directives() {
    let text = "/*\n#ifdef X\n*/\ndump [{\n#endif\n}];";
    assert_eq!(Skim::new(text).directives, []);
}

#[test]
fn reports_misplaced_directives() {
    for (text, message) in [
        ("#ifdef X", "this has no `#endif`"),
        ("#endif", "this `#endif` has no `#ifdef` or `#ifndef`"),
        ("#else", "this `#else` has no `#ifdef` or `#ifndef`"),
        ("#ifdef X\n#else\n#else\n#endif", "this is a second `#else`; expected `#endif`"),
        ("#define\n", "expected a macro's name"),
    ] {
        assert_eq!(preprocessed(text, &mut Macros::new()).1, [message]);
    }
}
