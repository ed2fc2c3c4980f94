//! Follows each value through a function's MIR, between its global and the places of the call.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;
use rustc_hash::{FxHashMap, FxHashSet};

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("valid")
}

/// A virtual register or an object of the frame.
static HOLDER: LazyLock<Regex> = LazyLock::new(|| regex(r"%(?:fixed-stack\.|stack\.)?[0-9]+"));
static PHYSICAL: LazyLock<Regex> = LazyLock::new(|| regex(r"\$([0-9a-z_]+)"));
static ADDRESS: LazyLock<Regex> = LazyLock::new(|| regex(r"\$[0-9a-z_]+, -?[0-9]+"));
static GLOBAL: LazyLock<Regex> = LazyLock::new(|| regex(r"@value([0-9]+)"));
static OBJECT: LazyLock<Regex> =
    LazyLock::new(|| regex(r"id: ([0-9]+), type: [^ ]+ offset: (-?[0-9]+), size: ([0-9]+)"));
/// The kind of access, its type, what it names and its offset there.
static ACCESS: LazyLock<Regex> = LazyLock::new(|| {
    regex(r"(load|store) (\([^)]*\)|[^ ),]+)(?: (?:from|into) ([^ ),]+)(?: \+ ([0-9]+))?)?")
});

/// Where a value is. The registers are named as MIR names them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Seen {
    pub registers: BTreeSet<String>,
    pub slots: Vec<Range<i64>>,
    /// It goes through memory at an address that cannot be followed.
    pub is_elsewhere: bool,
    /// The call or the return takes it as a virtual register, which a later pass will choose.
    pub is_in_virtual: bool,
}

struct Access<'a> {
    is_store: bool,
    bytes: Option<i64>,
    base: &'a str,
    offset: i64,
}

struct Instruction<'a> {
    results: &'a str,
    /// With the opcode, and without what is said of memory.
    operands: &'a str,
    inputs: Vec<&'a str>,
    /// A store's outputs are the objects that it writes.
    outputs: Vec<&'a str>,
    access: Option<Access<'a>>,
    global: Option<usize>,
}

pub(super) struct Function<'a> {
    instructions: Vec<Instruction<'a>>,
    fixed_objects: FxHashMap<String, Range<i64>>,
    by_input: FxHashMap<&'a str, Vec<usize>>,
    by_output: FxHashMap<&'a str, Vec<usize>>,
}

/// The text of each function, by its name.
pub(super) fn functions(mir: &str) -> FxHashMap<&str, &str> {
    mir.split("\nname:").skip(1).filter_map(|text| Some((text.split_whitespace().next()?, text))).collect()
}

/// Of `(s32)` or `(<4 x s32>)`, or in older versions of a plain number.
fn bytes_in(size: &str) -> Option<i64> {
    let numbers = size.split(|c: char| !c.is_ascii_digit()).filter_map(|it| it.parse::<i64>().ok());
    let product =
        numbers.reduce(i64::saturating_mul).filter(|_| !size.contains('p') && !size.contains("vscale"))?;
    Some(if size.starts_with('(') { product.saturating_add(7) / 8 } else { product })
}

impl<'a> Instruction<'a> {
    fn new(line: &'a str) -> Self {
        let (code, memory) = line.split_once(" :: ").unwrap_or((line, ""));
        let (results, operands) = code.split_once(" = ").unwrap_or(("", code));
        let holders = |text| HOLDER.find_iter(text).map(|it| it.as_str());
        let access = ACCESS.captures_iter(memory).max_by_key(|it| &it[1] == "store").map(|it| Access {
            is_store: &it[1] == "store",
            bytes: bytes_in(&it[2]),
            base: it.get(3).map_or("", |it| it.as_str()),
            offset: it.get(4).and_then(|it| it.as_str().parse().ok()).unwrap_or(0),
        });
        let (mut inputs, mut outputs) = (holders(operands).collect_vec(), holders(results).collect_vec());
        match &access {
            // Where memory names an object, one among the operands is stored for its address.
            Some(Access { is_store: true, base, .. }) if base.contains("stack.") => {
                inputs.retain(|it| it != base);
                outputs.push(base);
            }
            Some(Access { is_store: true, base, .. }) if base.is_empty() || base.starts_with("%ir.") => {
                outputs.extend(inputs.extract_if(.., |it| it.contains("stack.")))
            }
            Some(Access { base, .. }) if base.starts_with("%stack.") => inputs.push(base),
            _ => {}
        }
        // A value may change banks through a slot that only its address names.
        if let Some(access) = access.as_ref().filter(|it| matches!(it.base, "" | "unknown-address")) {
            let holders = if access.is_store { &mut outputs } else { &mut inputs };
            holders.extend(ADDRESS.find(operands).map(|it| it.as_str()));
        }
        Self {
            results,
            operands,
            inputs,
            outputs,
            access,
            global: GLOBAL.captures(line).and_then(|it| it[1].parse().ok()),
        }
    }

    fn is_store(&self) -> bool {
        self.access.as_ref().is_some_and(|it| it.is_store)
    }

    fn has_mask(&self) -> bool {
        self.operands.contains("csr_") || self.operands.contains("RegMask")
    }

    /// A call of a library function.
    fn is_helper(&self) -> bool {
        self.has_mask() || self.operands.contains(" &") && self.operands.contains("implicit")
    }

    /// The physical register that it copies out of.
    fn source(&self) -> Option<&'a str> {
        self.operands.trim_start().strip_prefix("COPY ").and_then(|it| physical(it).next())
    }
}

fn physical(text: &str) -> impl Iterator<Item = &str> {
    PHYSICAL.find_iter(text).map(|it| &it.as_str()[1..]).filter(|name| *name != "noreg")
}

impl<'a> Function<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        let (header, body) = text.split_once("\nbody:").unwrap_or((text, ""));
        let fixed = header
            .split_once("\nfixedStack:")
            .and_then(|it| it.1.split("\nstack:").next())
            .unwrap_or_default();
        let object = |found: regex::Captures<'_>| {
            let (offset, size): (i64, i64) = (found[2].parse().ok()?, found[3].parse().ok()?);
            Some((format!("%fixed-stack.{}", &found[1]), offset..offset.checked_add(size)?))
        };
        let lines = body
            .lines()
            .filter(|line| line.starts_with("    ") && !line.trim().is_empty() && !line.contains("liveins:"));
        let instructions = lines.map(Instruction::new).collect_vec();
        let index = |holders: for<'i> fn(&'i Instruction<'a>) -> &'i [&'a str]| {
            let pairs = instructions
                .iter()
                .enumerate()
                .flat_map(|(at, it)| holders(it).iter().map(move |&holder| (holder, at)));
            pairs.into_group_map().into_iter().collect()
        };
        let (by_input, by_output) = (index(|it| &it.inputs), index(|it| &it.outputs));
        Self {
            fixed_objects: OBJECT.captures_iter(fixed).filter_map(object).collect(),
            instructions,
            by_input,
            by_output,
        }
    }

    /// The instructions that these lead to, or with `is_backwards` that lead to these.
    fn slice(&self, starts: impl Iterator<Item = usize>, is_backwards: bool) -> Vec<&Instruction<'a>> {
        let (mut pending, mut seen) = (starts.collect_vec(), FxHashSet::default());
        while let Some(at) = pending.pop() {
            if seen.insert(at) {
                let own = &self.instructions[at];
                let (holders, index) = if is_backwards {
                    (&own.inputs, &self.by_output)
                } else {
                    (&own.outputs, &self.by_input)
                };
                pending.extend(holders.iter().filter_map(|holder| index.get(holder)).flatten());
            }
        }
        seen.into_iter().sorted().map(|at| &self.instructions[at]).collect()
    }

    /// Where what is stored to a global has come from.
    pub(super) fn read(&self, global: usize) -> Seen {
        let stores = self.instructions.iter().positions(|it| it.is_store() && it.global == Some(global));
        // Any further call is of a helper that converts the value, and its result is not the place.
        let own_calls = usize::from(self.instructions.iter().any(|it| it.operands.contains("@callee")));
        let is_call = |it: &Instruction<'_>| {
            it.is_helper() || it.operands.contains("@callee") && it.operands.contains("implicit-def")
        };
        let helper = self.instructions.iter().positions(is_call).nth(own_calls);
        let converted = self.instructions[helper.unwrap_or(self.instructions.len())..].as_ptr_range();
        let mut seen = Seen::default();
        for instruction in self.slice(stores, true) {
            let source =
                instruction.source().filter(|_| !converted.contains(&std::ptr::from_ref(instruction)));
            seen.registers.extend(source.map(str::to_owned));
            seen.is_elsewhere |= instruction
                .inputs
                .iter()
                .any(|it| it.starts_with("%stack.") && !self.by_output.contains_key(it));
            for object in instruction.inputs.iter().filter_map(|&it| self.fixed_objects.get(it)) {
                // llc may merge the loads of neighbours, and split them again.
                let access = instruction
                    .access
                    .as_ref()
                    .filter(|it| !it.is_store && it.base.starts_with("%fixed-stack"));
                let start = access.map_or(object.start, |it| object.start.saturating_add(it.offset));
                let slot = access
                    .and_then(|it| it.bytes)
                    .map_or(object.clone(), |bytes| start..start.saturating_add(bytes));
                // Below zero lie only the callee's own spills of registers.
                seen.slots.extend(
                    Some(slot.start.max(0)..slot.end).filter(|it| !it.is_empty() && !seen.slots.contains(it)),
                );
            }
        }
        seen
    }

    /// Where what is loaded from a global is at the call, or at the end of a function that makes none.
    pub(super) fn written(&self, global: usize) -> Seen {
        let call = self.instructions.iter().rposition(|it| it.operands.contains("@callee") || it.has_mask());
        let end = call.or(self.instructions.len().checked_sub(1)).unwrap_or(0);
        let has_callee = self.instructions.iter().any(|it| it.operands.contains("@callee"));
        let end = if has_callee { end } else { self.instructions.len().saturating_sub(1) };
        let helper = self.instructions[..end].iter().rposition(Instruction::is_helper);
        let after_helpers = self.instructions[helper.unwrap_or(0)..].as_ptr_range();
        let taken = self.instructions.get(end).map_or(&[][..], |it| &it.inputs);
        let is_last_write = |own: &Instruction<'_>, name: &str| {
            let last = self.instructions[..end].iter().rfind(|it| physical(it.results).contains(&name));
            last.is_some_and(|it| std::ptr::eq(it, own))
        };
        let mut seen = Seen::default();
        for instruction in
            self.slice(self.instructions.iter().positions(|it| it.global == Some(global)), false)
        {
            // A helper may convert it, or an instruction store it that says nothing of memory.
            let is_for_helper = physical(instruction.results).next().is_some()
                && !after_helpers.contains(&std::ptr::from_ref(instruction));
            if is_for_helper {
                (seen.is_in_virtual, seen.is_elsewhere) = (true, true);
                continue;
            }
            let registers = physical(instruction.results).filter(|name| is_last_write(instruction, name));
            seen.registers.extend(registers.map(str::to_owned));
            seen.is_elsewhere |= instruction.results.is_empty() && instruction.access.is_none();
            seen.is_in_virtual |= instruction.outputs.iter().any(|it| taken.contains(it));
            let Some(access) =
                instruction.access.as_ref().filter(|it| it.is_store && !it.base.contains("stack."))
            else {
                continue;
            };
            match self.stack_offset(instruction, access) {
                Some(start) => seen.slots.push(start..start.saturating_add(access.bytes.unwrap_or(1))),
                None => seen.is_elsewhere |= !instruction.outputs.iter().any(|it| it.contains("stack.")),
            }
        }
        seen
    }

    /// If memory does not name the stack, a store counts that has the stack pointer and one number.
    fn stack_offset(&self, store: &Instruction<'_>, access: &Access<'_>) -> Option<i64> {
        if access.base == "stack" {
            return Some(access.offset);
        }
        let operands =
            store.operands.split(',').map(str::trim).filter(|it| !it.starts_with("implicit")).collect_vec();
        let is_copy_of_physical = |holder: &&str| {
            self.by_output
                .get(holder)
                .is_some_and(|all| all.iter().all(|&at| self.instructions[at].source().is_some()))
        };
        let is_on_stack = operands.iter().any(|it| physical(it).next().is_some())
            || store.inputs.iter().any(is_copy_of_physical);
        let numbers =
            operands.iter().filter_map(|it| it.rsplit(' ').next()?.parse::<i64>().ok()).collect_vec();
        let offset = numbers.iter().filter(|&&it| it != 0).at_most_one().ok()?.or(numbers.first())?;
        is_on_stack.then_some(*offset)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const READER: &str = "reader0
fixedStack:
  - { id: 0, type: default, offset: 8, size: 8, alignment: 8 }
  - { id: 1, type: default, offset: -4, size: 12, alignment: 4 }
stack: []
body: |
  bb.0:
    liveins: $r0, $r3
    %0:gpr = COPY $r0
    %1:gpr = COPY $r3
    STORE %1, %fixed-stack.1, 0 :: (store (s32) into %ir.a1)
    %2:gpr = LOAD %fixed-stack.0, 4 :: (load (s32) from %fixed-stack.0 + 4)
    %3:pair = JOIN %0, killed %2
    STORE killed %3, @value0 :: (volatile store (s64) into @value0)
    RETURN";

    const WRITER: &str = "writer0
body: |
  bb.0:
    %0:gpr = LOAD @value0 :: (volatile load (s32) from @value0)
    %1:gpr = LOAD @value1 :: (volatile load (s32) from @value1)
    %2:gpr = ADD %stack.0, 0
    STORE %1, %stack.0, 0 :: (store (s32) into %stack.0)
    %3:gpr = COPY $sp
    STORE %0, %3, 12 :: (store (s32))
    $r0 = COPY %0
    $r1 = COPY %0
    $r1 = COPY %2
    CALL @callee0, csr_toy, implicit $r0, implicit $r1";

    fn described(seen: Seen) -> String {
        seen.registers.into_iter().chain(seen.slots.iter().map(|it| format!("{it:?}"))).join(" ")
    }

    #[test]
    fn a_value_is_followed_back_to_registers_and_slots() {
        assert_eq!(described(Function::new(READER).read(0)), "r0 12..16");
    }

    #[test]
    fn a_value_is_followed_on_to_the_call_and_through_a_temporary() {
        assert_eq!(
            [0, 1].map(|global| described(Function::new(WRITER).written(global))),
            ["r0 12..16", "r1"]
        );
    }

    #[test]
    fn a_value_is_followed_through_a_slot_with_no_name() {
        let through = "STORE $sp, 32, %0 :: (store (s32))\n    %9:gpr = LOAD $sp, 32 :: (load (s32))\n    $r0 = COPY %9";
        assert_eq!(
            described(Function::new(&WRITER.replace("$r0 = COPY %0", through)).written(0)),
            "r0 12..16 32..36"
        );
    }

    #[test]
    fn a_register_may_be_left_to_a_later_pass() {
        let text = WRITER.replace("implicit $r1", "implicit $r1, killed %1");
        assert_eq!([0, 1].map(|global| Function::new(&text).written(global).is_in_virtual), [false, true]);
    }

    #[test]
    fn the_result_of_a_helper_is_no_place() {
        let text = READER.replace(
            "%3:pair = JOIN %0,",
            "CALL &convert, csr_toy\n    %4:gpr = COPY $r7\n    %3:pair = JOIN %4,",
        );
        assert_eq!(described(Function::new(&text).read(0)), "12..16");
    }

    #[test]
    fn nor_is_the_argument_of_a_helper() {
        let text = WRITER.replace(
            "    %3:gpr = COPY $sp",
            "    $r7 = COPY %0\n    CALL &convert, csr_toy\n    %3:gpr = COPY $sp",
        );
        let seen = Function::new(&text).written(0);
        assert!(seen.is_in_virtual && !seen.registers.contains("r7"), "{seen:?}");
    }
}
