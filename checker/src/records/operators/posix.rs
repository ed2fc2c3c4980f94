//! The patterns of `!match` and `!instances`: POSIX's extended regular expressions, as LLVM reads them.

use regex::bytes::{Regex, RegexBuilder};

use crate::records::Value;
use crate::records::fault::{Evaluated, Fault};
use crate::records::limits::MAX_PATTERN_BYTES;

const INVALID: &str = "this regular expression is invalid, or too large";

pub(crate) fn compile(source: &Value) -> Evaluated<Regex> {
    build(source.expect_string()?).map_err(|problem| Fault::new(source.span, problem))
}

fn build(pattern: &str) -> Result<Regex, &'static str> {
    let mut builder = RegexBuilder::new(&translate(pattern.as_bytes())?);
    builder.unicode(false).dot_matches_new_line(true).size_limit(MAX_PATTERN_BYTES).build().or(Err(INVALID))
}

/// Into the syntax of the regex crate, which gives a meaning to much that POSIX takes literally.
fn translate(mut rest: &[u8]) -> Result<String, &'static str> {
    let mut translated = String::new();
    let mut can_repeat = false;
    while let Some(&byte) = rest.split_off_first() {
        let opens_bound = byte == b'{' && rest.first().is_some_and(u8::is_ascii_digit);
        let repeats = opens_bound || b"*+?".contains(&byte);
        if repeats && !can_repeat {
            return Err(INVALID);
        }
        can_repeat = !repeats && !b"(|^".contains(&byte);
        translated += &match byte {
            b'{' if opens_bound => format!("{{{}}}", take_until(&mut rest, b"}")?.escape_ascii()),
            b'*' | b'+' | b'?' | b'(' | b')' | b'|' | b'^' | b'$' | b'.' => char::from(byte).into(),
            b'[' => bracket(&mut rest)?,
            b'\\' => match *rest.split_off_first().ok_or(INVALID)? {
                b'1'..=b'9' => return Err("cclint cannot match a back-reference"),
                escaped => literal(escaped),
            },
            _ => literal(byte),
        };
    }
    Ok(translated)
}

/// After the `[`. A backslash is no escape here, and a `]` that comes first is a member.
fn bracket(rest: &mut &[u8]) -> Result<String, &'static str> {
    for (spelling, edge) in [(b"[:<:]]", r"\b{start}"), (b"[:>:]]", r"\b{end}")] {
        if eat(rest, spelling) {
            return Ok(edge.to_owned());
        }
    }
    let negation = if eat(rest, b"^") { "^" } else { "" };
    let mut members = String::new();
    while members.is_empty() || !eat(rest, b"]") {
        if eat(rest, b"[:") {
            members += &format!("[:{}:]", take_until(rest, b":]")?.escape_ascii());
            continue;
        }
        members += &member(rest)?;
        if !rest.starts_with(b"-]") && eat(rest, b"-") {
            members += &format!("-{}", member(rest)?);
        }
    }
    Ok(format!("[{negation}{members}]"))
}

fn member(rest: &mut &[u8]) -> Result<String, &'static str> {
    if let [b'[', open @ (b'.' | b'='), byte, close, b']', ref after @ ..] = **rest
        && open == close
    {
        *rest = after;
        return Ok(literal(byte));
    }
    rest.split_off_first().map(|&byte| literal(byte)).ok_or(INVALID)
}

fn literal(byte: u8) -> String {
    format!(r"\x{byte:02x}")
}

fn eat(rest: &mut &[u8], prefix: &[u8]) -> bool {
    rest.strip_prefix(prefix).map(|after| *rest = after).is_some()
}

/// Passes the ending too.
fn take_until<'a>(rest: &mut &'a [u8], ending: &[u8]) -> Result<&'a [u8], &'static str> {
    let (taken, after) = rest.split_at(memchr::memmem::find(rest, ending).ok_or(INVALID)?);
    *rest = &after[ending.len()..];
    Ok(taken)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_posix_and_not_perl() {
        for (pattern, hit, miss) in [
            (r"\d", "d", "1"),
            ("a{b", "a{b", "ab"),
            ("^a{2,3}$", "aaa", "aaaa"),
            (r"^[\w]$", r"\", "a"),
            ("^[]a-c[&&-]+$", "]b[&-", "d"),
            ("^[^][:digit:]]$", "a", "]"),
            ("[[:<:]]a[[:>:]]", "b a", "ba"),
            ("^[[.-.]]$", "-", "."),
            ("^a.b$", "a\nb", "aéb"),
        ] {
            let regex = build(pattern).unwrap();
            assert!(regex.is_match(hit.as_bytes()) && !regex.is_match(miss.as_bytes()), "{pattern}");
        }
        for pattern in ["(?i)a", "a+?", "*a", "[a", r"a\", r"(a)\1", "a{1"] {
            assert!(build(pattern).is_err(), "{pattern}");
        }
    }
}
