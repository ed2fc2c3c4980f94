//! Where llc reads each argument from.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use std::process::Command;
use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;

use super::Profile;
use crate::tools::run;

static ATTRIBUTES: LazyLock<Regex> = LazyLock::new(|| regex(r" (inreg|signext|zeroext|byval)\b.*"));
static LIVE_IN: LazyLock<Regex> = LazyLock::new(|| regex(r"reg: '\$(\w+)', virtual-reg: '(%\d+)'"));
static VIRTUAL_REGISTER: LazyLock<Regex> = LazyLock::new(|| regex(r"%\d+"));
static STACK_OBJECT: LazyLock<Regex> =
    LazyLock::new(|| regex(r"id: (\d+), type: \S+, offset: (-?\d+), size: (\d+)"));
static STACK_USE: LazyLock<Regex> = LazyLock::new(|| regex(r"%fixed-stack\.(\d+)(?: \+ (\d+))?"));

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).unwrap()
}

/// The registers and the stack bytes of one argument.
#[derive(Debug)]
pub struct Place {
    pub registers: BTreeSet<String>,
    pub slots: Vec<Range<i64>>,
}

impl Place {
    /// llc may read less than a slot, or two at once, so slots need only pair up by overlap.
    pub fn agrees_with(&self, other: &Self) -> bool {
        let each_overlaps = |slots: &[Range<i64>], others: &[Range<i64>]| {
            slots.iter().all(|a| others.iter().any(|b| a.start < b.end && b.start < a.end))
        };
        self.registers == other.registers
            && each_overlaps(&self.slots, &other.slots)
            && each_overlaps(&other.slots, &self.slots)
    }
}

pub fn data_layout(profile: &Profile) -> String {
    let mir = compile(profile, "");
    between(&mir, "target datalayout = \"", "\"").to_owned()
}

/// Compiles one function for each argument, which uses only that argument.
pub fn places(profile: &Profile, signatures: &[Vec<String>]) -> Vec<Vec<Place>> {
    let mut module = String::from("@sink = external global [64 x i8], align 64\n");
    for (number, signature) in signatures.iter().enumerate() {
        let parameters =
            signature.iter().enumerate().map(|(index, argument)| format!("{argument} %a{index}")).join(", ");
        for (index, argument) in signature.iter().enumerate() {
            let (keyword, ty) = (&profile.ir_cc, ATTRIBUTES.replace(argument, ""));
            module += &format!("define {keyword} void @f{number}.{index}({parameters}) {{\n");
            module += &format!("  store volatile {ty} %a{index}, ptr @sink\n  ret void\n}}\n");
        }
    }
    let mir = compile(profile, &module);
    let mut places = mir.split("\nname:").skip(1).map(|function| read_place(function, profile.frame_bias));
    signatures.iter().map(|signature| signature.iter().map(|_| places.next().unwrap()).collect()).collect()
}

fn compile(profile: &Profile, module: &str) -> String {
    let options = profile.llc.split(' ').chain(["-O1", "-stop-before=finalize-isel", "-o", "-"]);
    run(Command::new("llc-19").args(options), module)
}

fn read_place(function: &str, frame_bias: i64) -> Place {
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

fn between<'a>(text: &'a str, before: &str, after: &str) -> &'a str {
    text.split_once(before).unwrap().1.split_once(after).unwrap().0
}
