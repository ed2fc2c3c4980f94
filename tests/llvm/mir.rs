//! Reads from a function's MIR where llc takes a value from, or puts it.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;

use crate::place::Place;

/// The llc flags that print MIR.
pub const FLAGS: [&str; 4] = ["-O1", "-stop-before=finalize-isel", "-o", "-"];

/// The slot of a store through a pointer that cannot be followed.
pub const ANYWHERE: Range<i64> = i64::MIN..i64::MAX;

static ATTRIBUTES: LazyLock<Regex> = LazyLock::new(|| regex(r" (inreg|signext|zeroext|byval)\b.*"));
static LIVE_IN: LazyLock<Regex> = LazyLock::new(|| regex(r"reg: '\$(\w+)', virtual-reg: '(%\d+)'"));
static VIRTUAL_REGISTER: LazyLock<Regex> = LazyLock::new(|| regex(r"%\d+"));
static STACK_OBJECT: LazyLock<Regex> =
    LazyLock::new(|| regex(r"id: (\d+), type: \S+, offset: (-?\d+), size: (\d+)"));
static STACK_USE: LazyLock<Regex> = LazyLock::new(|| regex(r"%fixed-stack\.(\d+)(?: \+ (\d+))?"));
static HOLDER: LazyLock<Regex> = LazyLock::new(|| regex(r"%(stack\.)?\d+\b"));
static SOURCE: LazyLock<Regex> = LazyLock::new(|| regex(r"[( ]load .*@data"));
static STORE: LazyLock<Regex> =
    LazyLock::new(|| regex(r"store \([^)]*\)(?: into (%stack\.\d+|stack)(?: \+ (\d+))?)?"));
static PHYSICAL_REGISTER: LazyLock<Regex> = LazyLock::new(|| regex(r"^\s*\$(\w+)$"));

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).unwrap()
}

/// The type of an argument, without its attributes.
pub fn bare(argument: &str) -> String {
    ATTRIBUTES.replace(argument, "").into_owned()
}

pub fn functions(mir: &str) -> impl Iterator<Item = &str> {
    mir.split("\nname:").skip(1)
}

/// Where the one argument that a function uses comes from.
pub fn read_place(function: &str, frame_bias: i64) -> Place {
    let (header, body) = function.split_once("\nbody:").unwrap();
    let mentions = VIRTUAL_REGISTER.find_iter(body).map(|found| found.as_str()).counts();
    // The first mention is the copy out of the physical register.
    let used =
        LIVE_IN.captures_iter(header).filter(|live| mentions.get(&live[2]).is_some_and(|&count| count > 1));

    let number = |text: &str| text.parse::<i64>().unwrap();
    let objects = STACK_OBJECT.captures_iter(between(header, "\nfixedStack:", "\nstack:"));
    let objects: HashMap<_, _> = objects
        .map(|object| (number(&object[1]), (number(&object[2]) - frame_bias, number(&object[3]))))
        .collect();
    let slots = STACK_USE.captures_iter(body).map(|used| {
        let (offset, size) = objects[&number(&used[1])];
        // "+ 4" past the end marks a load that llc merged with its neighbour and then split again.
        let beyond = used.get(2).map(|beyond| number(beyond.as_str())).filter(|&beyond| beyond >= size);
        let start = offset + beyond.unwrap_or(0);
        start..start + size
    });
    Place { registers: used.map(|live| live[1].to_uppercase()).collect(), slots: slots.unique().collect() }
}

/// Where the value that a function loads from `@data` ends up, itself or behind a pointer.
pub fn written_place(function: &str) -> Place {
    let mut place = Place::default();
    // The virtual registers and temporaries that have some of the value.
    let mut holders = HashSet::new();
    for line in function.split_once("\nbody:").unwrap().1.lines() {
        let (results, operands) = line.rsplit_once(" = ").unwrap_or(("", line));
        let read = HOLDER.find_iter(operands).map(|found| found.as_str()).collect_vec();
        if !read.iter().any(|name| holders.contains(name)) && !SOURCE.is_match(line) {
            continue;
        }
        if let Some(store) = STORE.captures(operands) {
            let offset = store.get(2).map_or(0, |offset| offset.as_str().parse().unwrap());
            match store.get(1).map(|object| object.as_str()) {
                Some("stack") => place.slots.push(offset..offset + 1),
                Some(temporary) => _ = holders.insert(temporary),
                None => place.slots.push(ANYWHERE),
            }
        } else if line.trim_start().starts_with("RET ") {
            // x87 results are given their registers by a later pass.
            place.registers.extend((0..read.len()).map(|index| format!("FP{index}")));
        } else if let Some(register) = PHYSICAL_REGISTER.captures(results) {
            place.registers.insert(register[1].to_uppercase());
        } else {
            holders.extend(VIRTUAL_REGISTER.find_iter(results).map(|found| found.as_str()));
        }
    }
    place
}

pub fn between<'a>(text: &'a str, before: &str, after: &str) -> &'a str {
    text.split_once(before).unwrap().1.split_once(after).unwrap().0
}
