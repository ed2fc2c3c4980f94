//! Every key of cclint.toml. The reader and the schema both come from these tables.

use serde_json::{Value, json};

use super::read::{Problem, Setting};
use super::schema::{list, one_of, table, text};
use super::values::{self, LEVELS, LINT_LEVELS, MAX_STACK_START, ROLES, VA_LISTS};
use super::{Config, Exclusion, Settings};
use crate::call::Machine;

pub(super) struct Key<T> {
    pub name: &'static str,
    pub description: &'static str,
    /// Takes the names of the lints.
    pub schema: fn(&[&str]) -> Value,
    pub read: fn(&mut T, &Setting) -> Result<(), Problem>,
}

pub(super) const SETTINGS: &[Key<Settings>] = &[
    Key {
        name: "legal",
        description: "The legal types, such as i32 and v4f32.",
        schema: |_| list(),
        read: |settings, entry| {
            let types: Vec<Vec<_>> =
                entry.list(|names| names.split(',').map(values::legal_type).collect())?;
            settings.legal = Some(types.concat()).filter(|types| !types.is_empty());
            Ok(())
        },
    },
    Key {
        name: "data-layout",
        description: "An LLVM data layout string, for pointer size, alignments and endianness.",
        schema: |_| text(),
        read: |settings, entry| entry.text(str::parse).map(|layout| settings.data_layout = Some(layout)),
    },
    Key {
        name: "assume",
        description: "Answers to subtarget or other opaque queries, such as is64Bit() or !hasSSE1().",
        schema: |_| list(),
        read: |settings, entry| {
            let assume = entry.list(values::assumption)?;
            *settings = settings.overridden_by(&Settings { assume, ..Settings::default() });
            Ok(())
        },
    },
    Key {
        name: "calling-conv",
        description: "The CallingConv:: id, such as Fast.",
        schema: |_| text(),
        read: |settings, entry| entry.text(values::calling_conv).map(|id| settings.calling_conv = Some(id)),
    },
    Key {
        name: "stack-start",
        description: "Bytes reserved on the stack before the first argument.",
        schema: |_| json!({"type": "integer", "minimum": 0, "maximum": MAX_STACK_START}),
        read: |settings, entry| {
            entry.number(values::stack_start).map(|bytes| settings.stack_start = Some(bytes))
        },
    },
    Key {
        name: "consecutive-arrays",
        description: "Whether arrays get the InConsecutiveRegs flags.",
        schema: |_| json!({"type": "boolean"}),
        read: |settings, entry| entry.switch().map(|is_on| settings.consecutive_arrays = Some(is_on)),
    },
    Key {
        name: "va-list",
        description: "How the callee of a variadic call reads its unnamed arguments.",
        schema: |_| one_of(VA_LISTS),
        read: |settings, entry| entry.choice(VA_LISTS).map(|kind| settings.va_list = Some(kind)),
    },
    Key {
        name: "role",
        description: "What the convention places: arguments, results, or the arguments of variadic calls.",
        schema: |_| one_of(ROLES),
        read: |settings, entry| entry.choice(ROLES).map(|role| settings.role = Some(role)),
    },
    Key {
        name: "callee-saved",
        description: "The save list that goes with the convention.",
        schema: |_| text(),
        read: |settings, entry| {
            entry.text(|name| Ok(name.to_owned())).map(|name| settings.callee_saved = Some(name))
        },
    },
];

pub(super) const MACHINE: &[Key<Machine>] = &[
    Key {
        name: "triple",
        description: "The target triple, as llc's -mtriple.",
        schema: |_| text(),
        read: |machine, entry| entry.text(values::machine_word).map(|triple| machine.triple = triple),
    },
    Key {
        name: "cpu",
        description: "The processor, as llc's -mcpu.",
        schema: |_| text(),
        read: |machine, entry| entry.text(values::machine_word).map(|cpu| machine.cpu = cpu),
    },
    Key {
        name: "features",
        description: "Features to turn on or off, such as +a and -b, as llc's -mattr.",
        schema: |_| list(),
        read: |machine, entry| entry.list(values::features).map(|lists| machine.features = lists.join(",")),
    },
    Key {
        name: "abi",
        description: "The name of the ABI, as llc's -target-abi.",
        schema: |_| text(),
        read: |machine, entry| entry.text(values::machine_word).map(|abi| machine.abi = abi),
    },
];

pub(super) const PROJECT: &[Key<Config>] = &[
    Key {
        name: "include",
        description: "Folders to search for included files, as llvm-tblgen's -I.",
        schema: |_| list(),
        read: |config, entry| entry.list(|path| Ok(entry.resolve(path))).map(|paths| config.include = paths),
    },
    Key {
        name: "define",
        description: "Preprocessor macros to define, as llvm-tblgen's -D.",
        schema: |_| list(),
        read: |config, entry| entry.list(|name| Ok(name.to_owned())).map(|names| config.define = names),
    },
    Key {
        name: "root",
        description: "The file that llvm-tblgen is run on.",
        schema: |_| text(),
        read: |config, entry| entry.text(|path| Ok(entry.resolve(path))).map(|path| config.root = Some(path)),
    },
    Key {
        name: "exclude",
        description: "Files and folders to report nothing in, as patterns like those of .gitignore.",
        schema: |_| list(),
        read: |config, entry| {
            entry.list(|pattern| Exclusion::new(pattern, entry.folder)).map(|all| config.exclude = all)
        },
    },
    Key {
        name: "fail-on",
        description: "The lowest level that makes a check fail.",
        schema: |_| one_of(LEVELS),
        read: |config, entry| entry.choice(LEVELS).map(|level| config.fail_on = Some(level)),
    },
    Key {
        name: "min-level",
        description: "The lowest level that is shown.",
        schema: |_| one_of(LEVELS),
        read: |config, entry| entry.choice(LEVELS).map(|level| config.min_level = Some(level)),
    },
    Key {
        name: "pedantic",
        description: "Whether to show the notes on what the backend has most likely chosen.",
        schema: |_| json!({"type": "boolean"}),
        read: |config, entry| entry.switch().map(|is_on| config.is_pedantic = is_on),
    },
    Key {
        name: "baseline",
        description: "A file of accepted findings, which a check leaves out.",
        schema: |_| text(),
        read: |config, entry| {
            entry.text(|path| Ok(entry.resolve(path))).map(|path| config.baseline = Some(path))
        },
    },
    Key {
        name: "lints",
        description: "The level of each lint that should not have its own.",
        schema: |lints| table(lints.iter().map(|&lint| (lint, one_of(LINT_LEVELS)))),
        read: |config, entry| {
            for (name, level) in entry.table()? {
                let lint = values::lint(name, entry.lints).map_err(|message| level.bad_key(message))?;
                config.lints.insert(lint, level.choice(LINT_LEVELS)?);
            }
            Ok(())
        },
    },
    Key {
        name: "machine",
        description: "The one of the machines to keep to.",
        schema: |_| text(),
        read: |config, entry| {
            entry.text(|name| Ok(name.to_owned())).map(|name| config.machine.name = Some(name))
        },
    },
    Key {
        name: "machines",
        description: "The machines that the project ships, by name.",
        schema: |lints| {
            let machine = table(MACHINE.iter().map(|key| key.property(lints)));
            json!({"type": "object", "additionalProperties": machine})
        },
        read: |config, entry| {
            for (name, table) in entry.table()? {
                config.machines.insert(name.to_owned(), table.machine()?);
            }
            Ok(())
        },
    },
    Key {
        name: "conventions",
        description: "Settings for single conventions, by name.",
        schema: |lints| {
            let settings = table(SETTINGS.iter().map(|key| key.property(lints)));
            json!({"type": "object", "additionalProperties": settings})
        },
        read: |config, entry| {
            for (name, table) in entry.table()? {
                config.conventions.insert(name.to_owned(), table.convention()?);
            }
            Ok(())
        },
    },
];
