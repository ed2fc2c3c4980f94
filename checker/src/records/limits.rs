//! What evaluation refuses to exceed. AMDGPU, LLVM's largest backend, stays well within all of it.

/// Files that include one another, one inside the next.
pub(super) const MAX_INCLUDE_DEPTH: usize = 200;

/// `include` statements followed for one root.
pub(super) const MAX_INCLUDES: usize = 20_000;

/// Top-level statements of one root, counting a file each time that it is included.
pub(super) const MAX_STATEMENTS: usize = 5_000_000;

/// Expressions, classes and statements that wait for one another.
pub(super) const MAX_RECURSION: usize = 4_000;

/// The classes that one class or record derives from, and the line of parents of a multiclass.
pub(super) const MAX_ANCESTORS: usize = 500;

/// Lists and dags, one inside the next.
pub(super) const MAX_VALUE_NESTING: usize = 500;

/// The elements of a list, dag, range or loop, nested ones included.
pub(super) const MAX_ELEMENTS: usize = cclint_syntax::MAX_ELEMENTS;

/// The width of a `bits` value.
pub(super) const MAX_BITS: usize = 65_536;

pub(super) const MAX_STRING_BYTES: usize = 1 << 20;

/// The compiled size of the pattern of `!match` or `!instances`.
pub(super) const MAX_PATTERN_BYTES: usize = 1 << 16;

/// Steps for one top-level statement. A step is an expression, a field, two elements or a few bytes
/// of text, so this bounds memory as well as time.
pub(super) const MAX_STATEMENT_WORK: usize = 5_000_000;

/// Steps for one load.
pub(super) const MAX_TOTAL_WORK: usize = 15_000_000;

pub(super) const ELEMENTS_PER_STEP: usize = 2;

/// The bytes of text that count as one step.
pub(super) const BYTES_PER_STEP: usize = 16;

/// Statements that one load looks through in search of similar names.
pub(super) const MAX_SUGGESTION_WORK: usize = 1_000_000;

/// Errors reported for one statement or record.
pub(super) const MAX_FINDINGS_PER_STATEMENT: usize = 100;

/// What defining a record counts as, apart from its fields.
pub(super) const STEPS_PER_RECORD: usize = 24;

/// What compiling a regular expression counts as.
pub(super) const STEPS_PER_PATTERN: usize = 2_000;
