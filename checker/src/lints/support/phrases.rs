//! Pieces of messages.

use std::fmt::Display;

use itertools::Itertools;

use crate::backend::Backend;
use crate::layout::Layout;
use crate::machine::facts::{Case, Kept};

/// The most items that a message names.
const MAX_LISTED: usize = 6;

/// `a`, `a and b`, `a, b and c`.
pub(crate) fn listed(items: impl IntoIterator<Item = impl Display>) -> String {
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
pub(crate) fn under_calling_conv(layout: &Layout) -> String {
    match &*layout.calling_conv {
        "C" => String::new(),
        id => format!(" under CallingConv::{id}"),
    }
}

/// ` under CallingConv::Cold on aarch64-pc-windows-msvc`, or nothing for a plain function on an open subtarget.
pub(crate) fn in_case<T>(backend: &Backend, case: &Case<T>) -> String {
    let under = (&*case.calling_conv != "C").then(|| format!(" under CallingConv::{}", case.calling_conv));
    let machine = backend.machines.list.get(case.machine).and_then(|it| it.machine.as_ref());
    let on =
        machine.filter(|it| !it.is_empty()).map(|it| format!(" on {}", it.flags().replace("--triple ", "")));
    let tests = case
        .trait_of_function
        .iter()
        .map(ToString::to_string)
        .chain(case.assumed.iter().map(ToString::to_string));
    let tests =
        Some(itertools::join(tests, " and ")).filter(|it| !it.is_empty()).map(|it| format!(" if {it}"));
    [under, on, tests].into_iter().flatten().join("")
}

pub(crate) fn list_name(list: &Kept) -> String {
    list.name().map_or("this list".into(), |name| format!("`{name}`"))
}

/// `1 byte`, `4 bytes`.
pub(crate) fn counted(count: impl Display, noun: &str) -> String {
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
