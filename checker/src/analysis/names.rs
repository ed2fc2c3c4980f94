//! What a convention's name says about its role, where nothing better does.

use itertools::Itertools;

use crate::call::Role;

pub(crate) fn role_from_name(name: &str) -> Role {
    let lower = name.to_lowercase();
    if has_word(name, &["ret", "retcc", "return", "returns", "result", "results"]) {
        Role::Results
    } else if ["vararg", "var_arg", "variadic"].iter().any(|word| lower.contains(word))
        || has_word(name, &["va"])
    {
        Role::Variadic
    } else {
        Role::Arguments
    }
}

pub(crate) fn has_word(name: &str, wanted: &[&str]) -> bool {
    words(name).any(|word| wanted.iter().any(|wanted| word.eq_ignore_ascii_case(wanted)))
}

/// Splits at underscores and at each capital that begins a word, but keeps `SRet` whole.
pub(crate) fn words(name: &str) -> impl Iterator<Item = &str> {
    name.split('_').flat_map(|piece| {
        let bytes = piece.as_bytes();
        let starts_word = move |&at: &usize| {
            let follows_acronym = at >= 2
                && bytes[at - 2].is_ascii_uppercase()
                && bytes.get(at + 1).is_some_and(u8::is_ascii_lowercase);
            bytes[at].is_ascii_uppercase() && (!bytes[at - 1].is_ascii_uppercase() || follows_acronym)
        };
        let cuts = std::iter::once(0).chain((1..bytes.len()).filter(starts_word)).chain([bytes.len()]);
        cuts.tuple_windows().map(move |(start, end)| &piece[start..end])
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn roles_follow_the_usual_names() {
        for name in ["RetCC_Foo", "RetFastCC_ARM", "CC_Foo_Ret", "Tape_ReturnCallingConv", "FooCCRet"] {
            assert_eq!(role_from_name(name), Role::Results, "{name}");
        }
        for name in ["CC_Foo_VarArg", "Tape_VarargCallingConv", "CC_Foo_VA"] {
            assert_eq!(role_from_name(name), Role::Variadic, "{name}");
        }
        for name in ["CC_Foo", "CC_Foo_SRet", "CC_Retro", "CC_Interpreter", "CC_VAX"] {
            assert_eq!(role_from_name(name), Role::Arguments, "{name}");
        }
    }
}
