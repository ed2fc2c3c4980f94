//! The scalar types of C, as a front end would lower them.

use crate::types::{Argument, CInteger, Flags, IrType, ValueType};

/// The words that combine, in any order, into the name of an integer.
pub(super) const SPECIFIERS: [&str; 7] = ["signed", "unsigned", "char", "short", "int", "long", "__int128"];

pub(super) const QUALIFIERS: [&str; 3] = ["const", "volatile", "restrict"];

/// Whether a C type may start with this word.
pub(super) fn is_start(word: &str) -> bool {
    SPECIFIERS.contains(&word)
        || QUALIFIERS.contains(&word)
        || matches!(word, "float" | "double" | "void")
        || from_name(word).is_some()
}

pub(super) fn from_specifiers(words: &[&str]) -> Option<Argument> {
    let is_sign = |word: &&str| word.ends_with("signed");
    let (signs, mut sizes): (Vec<&str>, Vec<&str>) = words.iter().copied().partition(is_sign);
    let is_unsigned = signs == ["unsigned"];
    sizes.sort_unstable();
    match sizes[..] {
        _ if signs.len() > 1 => None,
        ["char"] => Some(integer(8, is_unsigned)),
        ["short"] | ["int", "short"] => Some(integer(16, is_unsigned)),
        [] | ["int"] => Some(IrType::C(CInteger::Int).into()),
        ["long"] | ["int", "long"] => Some(IrType::C(CInteger::Long).into()),
        ["long", "long"] | ["int", "long", "long"] => Some(integer(64, is_unsigned)),
        ["__int128"] => Some(integer(128, is_unsigned)),
        _ => None,
    }
}

/// `bool`, and the integers of the standard headers.
pub(super) fn from_name(name: &str) -> Option<Argument> {
    match name {
        "bool" | "_Bool" => Some(integer(1, true)),
        "size_t" | "ssize_t" | "ptrdiff_t" | "intptr_t" | "uintptr_t" => {
            Some(IrType::C(CInteger::Size).into())
        }
        _ => {
            let bits = name.strip_prefix('u').unwrap_or(name).strip_prefix("int")?.strip_suffix("_t")?;
            let bits = bits.parse().ok().filter(|bits| [8, 16, 32, 64, 128].contains(bits))?;
            Some(integer(bits, name.starts_with('u')))
        }
    }
}

/// A type narrower than `int` carries its sign as an attribute.
fn integer(bits: u32, is_unsigned: bool) -> Argument {
    let attributes = match (bits < 32, is_unsigned) {
        (false, _) => Flags::empty(),
        (true, true) => Flags::ZEXT,
        (true, false) => Flags::SEXT,
    };
    Argument { attributes, ..ValueType::integer(bits).into() }
}
