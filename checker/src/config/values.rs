//! The spelling of each setting's value, which flags, keys and directives share.

use itertools::Itertools;

use crate::call::{Assumption, Role, VaList};
use crate::finding::Level;
use crate::spelling::{did_you_mean, nearest};
use crate::types::ValueType;

/// Far above any ABI's reserved area, and far below where offsets could overflow.
pub const MAX_STACK_START: u64 = 1 << 32;

/// The words for a value that is one of a few.
pub type Choices<T> = &'static [(&'static str, T)];

pub const LEVELS: Choices<Level> =
    &[("note", Level::Note), ("warning", Level::Warning), ("error", Level::Error)];
pub const LINT_LEVELS: Choices<Option<Level>> = &[
    ("allow", None),
    ("note", Some(Level::Note)),
    ("warning", Some(Level::Warning)),
    ("error", Some(Level::Error)),
];
pub const VA_LISTS: Choices<VaList> =
    &[("pointer", VaList::Pointer), ("struct", VaList::Struct), ("none", VaList::None)];
pub const ROLES: Choices<Role> =
    &[("arguments", Role::Arguments), ("results", Role::Results), ("variadic", Role::Variadic)];

pub fn choice<T: Copy>(word: &str, choices: Choices<T>) -> Result<T, String> {
    let found = choices.iter().find(|choice| choice.0 == word).map(|choice| choice.1);
    found.ok_or_else(|| unknown("value", word, choices.iter().map(|choice| choice.0)))
}

/// Refuses a word, with the nearest of the known ones or else all of them.
pub(crate) fn unknown<'a>(noun: &str, word: &str, known: impl Iterator<Item = &'a str> + Clone) -> String {
    match nearest(word, known.clone()) {
        Some(name) => format!("unknown {noun} `{word}`; did you mean `{name}`?"),
        None => format!("unknown {noun} `{word}`; expected one of {}", known.format(", ")),
    }
}

pub fn lint(name: &str, lints: &[&str]) -> Result<String, String> {
    match lints.contains(&name) {
        true => Ok(name.to_owned()),
        false => Err(format!("unknown lint `{name}`{}", did_you_mean(name, lints.iter().copied()))),
    }
}

/// Any other name may be one of the backend's own types, and has no size until that is loaded.
pub fn legal_type(name: &str) -> Result<ValueType, String> {
    let word = name.trim();
    is_identifier(word)
        .then(|| ValueType::from_record(word, 0))
        .ok_or_else(|| format!("`{name}` is not a value type such as i32, f64 or v4f32"))
}

/// A triple, or the name of a CPU or an ABI. Whether the backend knows it is not asked here.
pub fn machine_word(text: &str) -> Result<String, String> {
    match is_machine_word(text.trim()) {
        true => Ok(text.trim().to_owned()),
        false => Err(format!("`{text}` is not a name of letters, digits, `-`, `_` and `.`")),
    }
}

/// Reads `+a,-b`.
pub fn features(text: &str) -> Result<String, String> {
    let check = |feature: &str| match feature.strip_prefix(['+', '-']) {
        Some(name) if !name.is_empty() && is_machine_word(name) => Ok(()),
        None if is_machine_word(feature) => {
            Err(format!("`{feature}` needs a sign: `+{feature}` turns it on, and `-{feature}` off"))
        }
        _ => Err(format!("`{feature}` is not a feature such as +a or -b")),
    };
    let mut features = text.split(',').map(str::trim).filter(|feature| !feature.is_empty());
    features.clone().try_for_each(check).map(|()| features.join(","))
}

fn is_machine_word(text: &str) -> bool {
    !text.starts_with(['-', '+']) && text.chars().all(|c| c.is_ascii_alphanumeric() || "-_.+".contains(c))
}

pub fn stack_start(text: &str) -> Result<u64, String> {
    let bytes = text.parse().ok().filter(|&bytes| bytes <= MAX_STACK_START);
    bytes.ok_or_else(|| format!("`{text}` is not a number of bytes from 0 to {MAX_STACK_START}"))
}

/// Reads `Fast` or `CallingConv::Fast`.
pub fn calling_conv(text: &str) -> Result<String, String> {
    let id = text.trim().trim_start_matches("llvm::").trim_start_matches("CallingConv::");
    match is_identifier(id) {
        true => Ok(id.to_owned()),
        false => Err(format!("`{text}` is not a calling convention's id, such as Fast or X86_StdCall")),
    }
}

/// Reads `!Subtarget->hasFPU()` or `!hasFPU` as `!hasFPU()`: a query is known by its last call.
pub fn assumption(text: &str) -> Result<Assumption, String> {
    let expression = text.trim().trim_start_matches(['!', ' ']);
    let negations = text.trim()[..text.trim().len() - expression.len()].matches('!').count();
    let plain = || Some((last_call(expression).or_else(|| verbatim(expression))?, true));
    let (query, answer) = comparison(expression).or_else(plain).ok_or_else(|| {
        format!("`{text}` is not a query such as is64Bit(), !hasSSE1() or getABI() == LP64")
    })?;
    Ok(Assumption { query: query.as_str().into(), holds: answer == negations.is_multiple_of(2) })
}

/// The query that decides `getABI() != ABI::LP64`, and the answer for which that holds.
fn comparison(expression: &str) -> Option<(String, bool)> {
    const OPERATORS: [(&str, &str, bool); 6] = [
        ("==", "==", true),
        ("!=", "==", false),
        (">=", ">=", true),
        ("<=", ">", false),
        (">", ">", true),
        ("<", ">=", false),
    ];
    let bare = expression.strip_prefix('(').and_then(|inside| inside.strip_suffix(')')).unwrap_or(expression);
    OPERATORS.into_iter().find_map(|(written, sign, answer)| {
        let (left, right) = bare.rsplit_once(written).map(|(left, right)| (left.trim(), right))?;
        let constant = right.rsplit("::").next()?.trim();
        let subject =
            if left.ends_with(')') { last_call(left) } else { is_identifier(left).then(|| left.to_owned()) };
        let call = subject.filter(|_| is_identifier(constant.trim_start_matches('-')))?;
        Some(match (sign, constant) {
            ("==", "0") => (call, !answer),
            _ => (format!("({call} {sign} {constant})"), answer),
        })
    })
}

/// C++ that cannot be read is a query by its whole text, in parentheses.
fn verbatim(expression: &str) -> Option<String> {
    let words: Vec<_> = expression.split_whitespace().collect();
    (expression.starts_with('(') && expression.ends_with(')')).then(|| words.join(" "))
}

fn last_call(expression: &str) -> Option<String> {
    let (mut depth, mut name_start) = (0_usize, 0);
    for (offset, character) in expression.char_indices() {
        match character {
            '(' | '<' => depth += 1,
            ')' | '>' if !expression[..offset].ends_with('-') => depth = depth.checked_sub(1)?,
            '&' | '|' | '=' | ',' if depth == 0 => return None,
            '.' | '>' | ':' if depth == 0 => name_start = offset + 1,
            _ => {}
        }
    }
    let call = expression[name_start..].trim();
    let (name, arguments) = call.split_once('(').unwrap_or((call, ")"));
    let arguments = arguments.strip_suffix(')').filter(|_| depth == 0)?;
    let template = name.split('<').next()?;
    is_identifier(template.trim()).then(|| format!("{}({})", name.trim(), arguments.trim()))
}

pub(crate) fn is_identifier(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}
