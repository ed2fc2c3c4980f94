//! What is said about the input itself. Most of these are raised while it is read.

mod getters;
pub(super) mod incomplete_analysis;

use super::{Group, Lint};
use crate::finding::Level;

const MENDED: &str = "def CC_Toy : CallingConv<[
  CCIfType<[i32], CCAssignToReg<[R0, R1]>>,
  CCAssignToStack<4, 4>
]>;";

pub(super) static SYNTAX: Lint = Lint {
    name: "syntax",
    group: Group::Input,
    level: Level::Error,
    summary: "Text that is not TableGen.",
    explanation: "llvm-tblgen stops at the first syntax error. cclint goes on with the other rules and statements, and \
draws no conclusion that the broken rule could overturn.",
    bad: "def CC_Toy : CallingConv<[
  CCIfType<[i32], CCAssignToReg<[R0, R1]>>
  CCAssignToStack<4, 4>
]>;",
    good: MENDED,
    check: |_| Vec::new(),
};

pub(super) static UNDEFINED_NAME: Lint = Lint {
    name: "undefined-name",
    group: Group::Input,
    level: Level::Error,
    summary: "A class, record or variable that is not defined before it is used.",
    explanation: "TableGen reads from top to bottom, so a convention can delegate only to an earlier one.

In a rule's C++, a member of `ArgFlags`, `State` or a type, and a `CallingConv::` id, must be in the headers beside \
LLVM's Target.td, if there are any. A near miss of one of the subtarget's methods is reported too.

`CCIfSplitFrom` and `CCPassIndirectBySamePointer` were proposed in review D38894 and are in no LLVM release. cclint \
supports them where a tree defines them; elsewhere, pass split values with a `CCCustom` handler.",
    bad: "def CC_Toy : CallingConv<[
  CCIfType<[i32], CCAssignToRegs<[R0, R1]>>,
  CCAssignToStack<4, 4>
]>;",
    good: MENDED,
    check: getters::misspelt,
};

pub(super) static INVALID_DEFINITION: Lint = Lint {
    name: "invalid-definition",
    group: Group::Input,
    level: Level::Error,
    summary: "A definition that llvm-tblgen would reject.",
    explanation: "This covers missing and mistyped template arguments, names defined twice, failed assertions, bad \
register sets and actions that the emitter refuses. It also reports input that passes one of cclint's limits. Only the \
statements that registers and conventions depend on are evaluated.",
    bad: "def CC_Toy : CallingConv<[
  CCIfType<[i32], CCAssignToReg<[R0, R1]>>,
  CCAssignToStack<4>
]>;",
    good: MENDED,
    check: |_| Vec::new(),
};

pub(super) static MISSING_INCLUDE: Lint = Lint {
    name: "missing-include",
    group: Group::Input,
    level: Level::Error,
    summary: "An included file that cannot be found or read.",
    explanation: "Files are looked for beside the including file and in the include folders; `-I` adds one. LLVM's own \
headers are never missing, since a built-in prelude stands in for them.",
    bad: "include \"llvm/Target/Target.td\"
include \"ToyRegisters.td\"
def CC_Toy : CallingConv<[CCAssignToStack<4, 4>]>;
// ToyRegisterInfo.td
def R0 : Register<\"r0\">;",
    good: "include \"llvm/Target/Target.td\"
include \"ToyRegisterInfo.td\"
def CC_Toy : CallingConv<[CCAssignToStack<4, 4>]>;
// ToyRegisterInfo.td
def R0 : Register<\"r0\">;",
    check: |_| Vec::new(),
};

pub(super) static SNIPPET: Lint = Lint {
    name: "snippet",
    group: Group::Input,
    level: Level::Note,
    summary: "A file that no root includes, and that is checked on its own.",
    explanation: "Its registers are inferred from their use, and the legal types from the rules. Include it from the \
target's main file, or name that file with `--root`, to have it checked against the real definitions.",
    bad: "def CC_Toy : CallingConv<[CCAssignToReg<[R0]>, CCAssignToStack<4, 4>]>;",
    good: "include \"llvm/Target/Target.td\"
def R0 : Register<\"r0\">;
def CC_Toy : CallingConv<[CCAssignToReg<[R0]>, CCAssignToStack<4, 4>]>;",
    check: |_| Vec::new(),
};

pub(super) static UNUSED_ALLOW: Lint = Lint {
    name: "unused-allow",
    group: Group::Comments,
    level: Level::Warning,
    summary: "An `allow` comment that silences nothing, or names no lint.",
    explanation: "A stale comment would hide the next real finding in its place. A `cclint:` comment that cannot be \
read is reported too.",
    bad: "def CC_Toy : CallingConv<[
  // cclint: allow(duplicate-register) a placeholder
  CCIfType<[i32], CCAssignToReg<[R0, R1]>>,
  CCAssignToStack<4, 4>
]>;",
    good: MENDED,
    check: |_| Vec::new(),
};
