//! The values of numbers and strings.

use crate::ast::ValueKind;

/// As in LLVM, a number without a `-` may use all 64 bits.
pub fn integer(text: &str) -> Option<ValueKind> {
    let unsigned = |digits, radix| u64::from_str_radix(digits, radix).ok().map(u64::cast_signed);
    if let Some(digits) = text.strip_prefix("0b") {
        return Some(ValueKind::Binary { value: unsigned(digits, 2)?, width: digits.len() as u32 });
    }
    let value = match text.strip_prefix("0x") {
        Some(digits) => unsigned(digits, 16),
        None if text.starts_with('-') => text.parse().ok(),
        None => unsigned(text, 10),
    };
    value.map(ValueKind::Int)
}

/// Fails with the range of an escape that TableGen does not have.
pub fn string(quoted: &str) -> Result<String, std::ops::Range<usize>> {
    if !quoted.contains('\\') {
        return Ok(quoted[1..quoted.len() - 1].to_owned());
    }
    let mut value = String::with_capacity(quoted.len());
    let mut characters = quoted[..quoted.len() - 1].char_indices().skip(1);
    while let Some((offset, character)) = characters.next() {
        let escaped = if character == '\\' { characters.next() } else { None };
        value.push(match escaped.map(|(_, escaped)| escaped) {
            None => character,
            Some('n') => '\n',
            Some('t') => '\t',
            Some(itself @ ('\\' | '\'' | '"')) => itself,
            Some(unknown) => return Err(offset..offset + 1 + unknown.len_utf8()),
        });
    }
    Ok(value)
}

pub fn code(bracketed: &str) -> String {
    bracketed[2..bracketed.len() - 2].replace("\r\n", "\n")
}
