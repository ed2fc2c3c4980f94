//! Pieces of messages.

use std::fmt::Display;

use itertools::Itertools;

use crate::layout::Layout;

/// The most items that a message names.
const MAX_LISTED: usize = 6;

/// `a`, `a and b`, `a, b and c`.
pub fn listed(items: impl IntoIterator<Item = impl Display>) -> String {
    let mut items = items.into_iter().map(|item| item.to_string()).unique().collect_vec();
    if items.len() > MAX_LISTED + 1 {
        let more = items.drain(MAX_LISTED..).count();
        items.push(format!("{more} more"));
    }
    match items.split_last() {
        Some((last, first)) if !first.is_empty() => format!("{} and {last}", first.join(", ")),
        _ => items.concat(),
    }
}

/// ` under CallingConv::Fast`, or nothing for a C call.
pub fn under_calling_conv(layout: &Layout) -> String {
    match &*layout.calling_conv {
        "C" => String::new(),
        id => format!(" under CallingConv::{id}"),
    }
}

/// `1 byte`, `4 bytes`.
pub fn counted(count: impl Display, noun: &str) -> String {
    let count = count.to_string();
    let plural = if count == "1" { "" } else { "s" };
    format!("{count} {noun}{plural}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_read_as_english() {
        assert_eq!(listed(["a"]), "a");
        assert_eq!(listed(["a", "b", "a"]), "a and b");
        assert_eq!(listed(1..=9), "1, 2, 3, 4, 5, 6 and 3 more");
    }
}
