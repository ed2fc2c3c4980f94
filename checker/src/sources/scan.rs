//! What discovery needs to know of a TableGen file, found without parsing it.

use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, MatchKind};
use memchr::{memchr2, memchr3, memmem};

/// The paths that the file includes, whatever the preprocessor would make of them.
pub(crate) fn includes(text: &str) -> Vec<String> {
    let mut code = Code::new(text);
    let path = |at: usize| {
        let rest = skip_trivia(&text[at + "include".len()..]).strip_prefix('"')?;
        let path = &rest[..memchr3(b'"', b'\n', b'\r', rest.as_bytes())?];
        code.starts_word(at).then(|| path.to_owned())
    };
    memmem::find_iter(text.as_bytes(), "include").filter_map(path).collect()
}

/// Whether the file uses one of LLVM's classes for registers or conventions.
pub fn uses_backend_classes(text: &str) -> bool {
    const CLASSES: [&str; 10] = [
        "CallingConv",
        "CustomCallingConv",
        "CalleeSavedRegs",
        "CCIfType",
        "CCAssignToReg",
        "CCAssignToStack",
        "Register",
        "RegisterClass",
        "RegisterTuples",
        "RegisterWithSubRegs",
    ];
    // Words that start with few letters would be searched for by those alone, which is slower.
    static PIECES: LazyLock<AhoCorasick> = LazyLock::new(|| {
        let pieces = ["CallingConv", "SavedRegs", "IfType", "AssignTo", "Register"];
        AhoCorasick::builder().match_kind(MatchKind::LeftmostFirst).build(pieces).expect("a few short words")
    });
    // No piece lies further than this into its class's name.
    const MAX_PREFIX: usize = "Custom".len();
    let word_start = |at: usize| {
        at - text.as_bytes()[..at].iter().rev().take(MAX_PREFIX).take_while(|&&it| is_word_byte(it)).count()
    };
    let mut code = Code::new(text);
    PIECES.find_iter(text).map(|found| word_start(found.start())).any(|at| {
        let (word, rest) = split_word(&text[at..]);
        let is_applied = rest.trim_start().starts_with('<') || word == "CustomCallingConv";
        is_applied && CLASSES.contains(&word) && code.starts_word(at)
    })
}

pub(super) fn defines_class(text: &str, class: &str) -> bool {
    let mut code = Code::new(text);
    memmem::find_iter(text.as_bytes(), class).any(|at| {
        text[..at].trim_end().ends_with("class") && split_word(&text[at..]).0 == class && code.starts_word(at)
    })
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

/// No word that is looked for is long, so a long one is cut short.
fn split_word(text: &str) -> (&str, &str) {
    text.split_at(text.bytes().take(32).take_while(|&byte| is_word_byte(byte)).count())
}

/// Skips white space and one short comment.
fn skip_trivia(text: &str) -> &str {
    let text = text.trim_start();
    let near = &text.as_bytes()[..text.len().min(256)];
    let end = match near {
        [b'/', b'/', ..] => memchr2(b'\n', b'\r', near),
        [b'/', b'*', ..] => memmem::find(near, b"*/").map(|end| end + 2),
        _ => None,
    };
    text[end.unwrap_or(0)..].trim_start()
}

/// Tells code from comments and strings, reading only as far as it is asked about.
struct Code<'a> {
    text: &'a [u8],
    /// Outside any comment or string.
    at: usize,
}

impl<'a> Code<'a> {
    fn new(text: &'a str) -> Self {
        Self { text: text.as_bytes(), at: 0 }
    }

    /// Ask in ascending order.
    fn starts_word(&mut self, position: usize) -> bool {
        while self.at < position {
            self.at = match memchr3(b'/', b'"', b'[', &self.text[self.at..position]) {
                Some(offset) => self.end_of_token(self.at + offset),
                None => position,
            };
        }
        self.at == position && !self.text[..position].last().is_some_and(|&byte| is_word_byte(byte))
    }

    fn end_of_token(&self, start: usize) -> usize {
        let rest = &self.text[start..];
        let length = match rest {
            [b'/', b'/', ..] => memchr2(b'\n', b'\r', rest),
            [b'/', b'*', ..] => block_comment_length(rest),
            [b'[', b'{', ..] => memmem::find(rest, b"}]").map(|end| end + 2),
            [b'"', ..] => string_length(rest),
            _ => Some(1),
        };
        start + length.unwrap_or(rest.len())
    }
}

/// Block comments nest.
fn block_comment_length(text: &[u8]) -> Option<usize> {
    let (mut at, mut depth) = (2, 1);
    while depth > 0 {
        match text.get(at..at + 2)? {
            b"/*" => (at, depth) = (at + 2, depth + 1),
            b"*/" => (at, depth) = (at + 2, depth - 1),
            _ => at += 1,
        }
    }
    Some(at)
}

/// A string that is not closed ends with its line.
fn string_length(text: &[u8]) -> Option<usize> {
    let mut at = 1;
    loop {
        at += text.get(at..)?.iter().position(|byte| b"\"\\\n\r".contains(byte))? + 1;
        match text[at - 1] {
            b'\\' => at += 1,
            _ => return Some(at),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_code_includes() {
        let text = r#"
            include "a.td" // include "line.td"
            /* /* nested */ include "block.td" */
            def X { code C = [{ #include "code.h" }]; string S = "\" /* include "; }
            reinclude "word.td"
            include /* why */
              "dir/b.td"
            /* include "open.td"
        "#;
        assert_eq!(includes(text), ["a.td", "dir/b.td"]);
    }

    #[test]
    fn a_class_counts_where_it_is_applied() {
        assert!(uses_backend_classes("def CC : CallingConv <[]>;"));
        assert!(uses_backend_classes("def CC : CustomCallingConv;"));
        assert!(!uses_backend_classes("// def CC : CallingConv<[]>;"));
        assert!(!uses_backend_classes("def A : Enum<\"CallingConv<\">, MyRegister<1> { Register R; }"));
    }

    #[test]
    fn a_bare_carriage_return_ends_a_comment_and_a_string() {
        assert_eq!(includes("// head\r\"open\rinclude // why\r\"a.td\"\r"), ["a.td"]);
        assert!(uses_backend_classes("// head\rdef CC : CallingConv<[]>;"));
    }

    #[test]
    fn finds_a_class_by_its_whole_name() {
        assert!(defines_class("class CCAction;", "CCAction"));
        assert!(!defines_class("class CCActions; // class CCAction;", "CCAction"));
    }
}
