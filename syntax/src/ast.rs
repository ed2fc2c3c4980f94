//! The typed tree. Every range is in the bytes of the whole file.
//!
//! An `Error` node stands for text that could not be read; its error has been reported already.
//! No tree is deeper than [`MAX_NESTING`](crate::MAX_NESTING), so walking one by recursion is safe.

use crate::Range;

#[derive(Clone, Debug, PartialEq)]
pub struct Identifier {
    pub text: String,
    pub range: Range,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Statement {
    pub kind: StatementKind,
    pub range: Range,
}

#[derive(Clone, Debug, PartialEq)]
pub enum StatementKind {
    Include(Include),
    Class(Class),
    Def(Def),
    Multiclass(Multiclass),
    /// Its `body` is empty.
    Defm(Def),
    Let {
        bindings: Vec<Binding>,
        body: Vec<Statement>,
    },
    /// A numeric range, such as `0-3` or `{0...3, 7}`, is a [`ValueKind::Ranges`].
    Foreach {
        variable: Identifier,
        values: Value,
        body: Vec<Statement>,
    },
    If {
        condition: Value,
        then: Vec<Statement>,
        otherwise: Vec<Statement>,
    },
    Defset {
        ty: Type,
        name: Identifier,
        body: Vec<Statement>,
    },
    Deftype {
        name: Identifier,
        ty: Type,
    },
    Defvar(Defvar),
    Assert(Assert),
    Dump(Value),
    Error,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Include {
    pub path: String,
    /// The string, with its quotes.
    pub range: Range,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Class {
    pub name: Identifier,
    pub parameters: Vec<Declaration>,
    pub parents: Vec<ClassRef>,
    pub body: Vec<Item>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Def {
    /// `None` for an anonymous record.
    pub name: Option<Value>,
    pub parents: Vec<ClassRef>,
    pub body: Vec<Item>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Multiclass {
    pub name: Identifier,
    pub parameters: Vec<Declaration>,
    pub parents: Vec<ClassRef>,
    pub body: Vec<Statement>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Defvar {
    pub name: Identifier,
    pub value: Value,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Assert {
    pub condition: Value,
    pub message: Value,
}

/// One item of a record's body.
#[derive(Clone, Debug, PartialEq)]
pub struct Item {
    pub kind: ItemKind,
    pub range: Range,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ItemKind {
    Field(Declaration),
    Let(Binding),
    Defvar(Defvar),
    Assert(Assert),
    Dump(Value),
    Error,
}

/// A field or a template parameter.
#[derive(Clone, Debug, PartialEq)]
pub struct Declaration {
    pub has_field_keyword: bool,
    pub ty: Type,
    pub name: Identifier,
    pub value: Option<Value>,
    pub range: Range,
}

/// `name = value`, `name{bits} = value` or `name<bits> = value`.
#[derive(Clone, Debug, PartialEq)]
pub struct Binding {
    pub mode: LetMode,
    pub name: Identifier,
    /// Empty when the whole field is set.
    pub bits: Vec<RangePiece>,
    pub value: Value,
    pub range: Range,
}

/// What a `let` does with the value that the field has so far.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LetMode {
    Replace,
    Append,
    Prepend,
}

/// `Name` or `Name<arguments>`.
#[derive(Clone, Debug, PartialEq)]
pub struct ClassRef {
    pub name: Identifier,
    pub arguments: Vec<Argument>,
    pub range: Range,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Argument {
    pub name: Option<Identifier>,
    pub value: Value,
}

/// `first`, or the inclusive range `first...last`, which `first-last` also spells.
#[derive(Clone, Debug, PartialEq)]
pub struct RangePiece {
    pub first: Value,
    pub last: Option<Value>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Type {
    pub kind: TypeKind,
    pub range: Range,
}

#[derive(Clone, Debug, PartialEq)]
pub enum TypeKind {
    Bit,
    Bits(u32),
    Int,
    String,
    Code,
    Dag,
    List(Box<Type>),
    /// A class, or an alias made by `deftype`.
    Named(String),
    Error,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Value {
    pub kind: ValueKind,
    pub range: Range,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ValueKind {
    /// `?`
    Unset,
    Bool(bool),
    Int(i64),
    /// `0b0110`, whose width is its number of digits.
    Binary {
        value: i64,
        width: u32,
    },
    /// With escapes resolved and adjacent literals joined.
    String(String),
    /// What is between `[{` and `}]`, with `\n` for each line ending.
    Code(String),
    Identifier(String),
    /// `{a, b}`, the most significant first.
    Bits(Vec<Value>),
    /// `[a, b]` or `[a, b]<Type>`.
    List {
        elements: Vec<Value>,
        element_type: Option<Box<Type>>,
    },
    Dag {
        operator: Box<DagArgument>,
        arguments: Vec<DagArgument>,
    },
    /// `Class<arguments>`
    Instance(Box<ClassRef>),
    /// `!name<Type>(operands)`, without the `!`. The operands of `!cond` alternate between a
    /// condition and its value, as do those of `!switch` between its key and its default.
    Operator {
        name: Identifier,
        ty: Option<Box<Type>>,
        operands: Vec<Value>,
    },
    /// `a # b # c`, which TableGen groups from the right. A trailing `#` pastes an empty string,
    /// and a leading or doubled one means nothing.
    Paste(Vec<Value>),
    /// `base.name`
    Field {
        base: Box<Value>,
        name: Identifier,
    },
    /// `base{7-0}`
    BitSlice {
        base: Box<Value>,
        pieces: Vec<RangePiece>,
    },
    /// `base[1, 3...5]`. A lone index gives an element, unless a comma follows it.
    ListSlice {
        base: Box<Value>,
        pieces: Vec<RangePiece>,
        has_trailing_comma: bool,
    },
    /// The integers that a `foreach` counts through.
    Ranges(Vec<RangePiece>),
    Error,
}

/// `value`, `value:$name` or `$name`, whose value is [`ValueKind::Unset`].
#[derive(Clone, Debug, PartialEq)]
pub struct DagArgument {
    pub value: Value,
    /// Without the `$`.
    pub name: Option<Identifier>,
}
