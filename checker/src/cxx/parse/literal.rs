//! The values of number, character and string literals.

use crate::cxx::eval::Integer;

/// `None` for a floating-point number.
pub(crate) fn number(text: &str) -> Option<Integer> {
    let text = text.replace('\'', "").to_ascii_lowercase();
    let digits = text.trim_end_matches(['u', 'l', 'z']);
    let suffix = &text[digits.len()..];
    let (digits, radix) = match digits.as_bytes() {
        [b'0', b'x', ..] => (&digits[2..], 16),
        [b'0', b'b', ..] => (&digits[2..], 2),
        [b'0', _, ..] => (&digits[1..], 8),
        _ => (digits, 10),
    };
    let value = u64::from_str_radix(digits, radix).ok()?;
    let may_be_unsigned = suffix.contains('u') || radix != 10;
    let narrow_limit = if may_be_unsigned { u32::MAX.into() } else { i32::MAX as u64 };
    let bits = if suffix.contains(['l', 'z']) || value > narrow_limit { 64 } else { 32 };
    Some(Integer::new(value as i64, bits, !suffix.contains('u') && value >> (bits - 1) == 0))
}

/// What stands between the quotes.
pub(crate) fn unquoted(literal: &str) -> String {
    let mut characters = literal.chars();
    characters.next();
    characters.next_back();
    let mut text = String::new();
    while let Some(character) = characters.next() {
        text.push(match (character == '\\').then(|| characters.next()).flatten() {
            Some('n') => '\n',
            Some('t') => '\t',
            Some('0') => '\0',
            escaped => escaped.unwrap_or(character),
        });
    }
    text
}
