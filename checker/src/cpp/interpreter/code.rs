//! Compiled code: the syntax tree with every name resolved.

use super::Mentions;
use super::api::{Builtin, Class, Method};
use super::value::{Question, Value};
use crate::cpp::syntax::{BinaryOperator, UnaryOperator};
use crate::span::{Name, Span};
use crate::target::Target;
use crate::types::{Flags, ValueType};

/// A predicate or a function, and all that it uses.
#[derive(Debug, Default)]
pub struct Unit {
    /// The first is where a run starts. A global constant is a routine without parameters.
    pub routines: Vec<Routine>,
    /// What the parameters of the first routine are given.
    pub inputs: Vec<Input>,
    /// Arrays of constants.
    pub tables: Vec<Vec<Value>>,
    /// Without registers, which are those of the `symbols` that a target knows.
    pub mentions: Mentions,
    pub symbols: Vec<Name>,
    pub fingerprint: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Input {
    Number,
    ValueType,
    LocationType,
    Info,
    Flags,
    IrType,
    State,
    DataLayout,
    IsNamed,
    IsResult,
    Opaque(Name),
}

#[derive(Debug, Default)]
pub struct Routine {
    /// Each with its default.
    pub parameters: Vec<(Local, Option<Code>)>,
    pub result: Class,
    /// The size of its frame. A lambda has none, but uses the frame that it was made in.
    pub slots: usize,
    pub body: Vec<Step>,
}

#[derive(Clone, Copy, Debug)]
pub struct Local {
    pub slot: usize,
    pub class: Class,
    pub is_reference: bool,
}

#[derive(Debug)]
pub enum Step {
    Evaluate(Code),
    Declare(Local, Code),
    If(Code, Vec<Step>, Vec<Step>),
    Loop {
        condition: Code,
        step: Option<Code>,
        body: Vec<Step>,
        tests_first: bool,
    },
    /// Over several lists at once for `zip`.
    ForEach(Vec<(Local, Code)>, Vec<Step>),
    Switch(Code, Vec<Case>),
    Return(Code),
    Break,
    Continue,
}

#[derive(Debug)]
pub struct Case {
    pub label: Option<Code>,
    pub body: Vec<Step>,
}

#[derive(Debug)]
pub struct Code {
    pub operation: Operation,
    /// `None` in a predicate's own text.
    pub site: Option<Site>,
}

#[derive(Clone, Copy, Debug)]
pub struct Site {
    pub span: Span,
    pub line: usize,
}

#[derive(Debug)]
pub enum Operation {
    Constant(Value),
    /// An `MVT::` name that is only a name and a size.
    OpaqueType(Name),
    Enumerator {
        name: Name,
        base: Box<Code>,
        offset: u32,
    },
    Local(usize),
    /// Whether the part at hand has this flag.
    PartFlag(Flags),
    Call(usize, Vec<Code>),
    Lambda(usize),
    CallValue(Box<Code>, Vec<Code>),
    Builtin(Builtin, Vec<Code>),
    Member(Box<Member>),
    Index(Box<Code>, Box<Code>),
    Unary(UnaryOperator, Box<Code>),
    Binary(BinaryOperator, Box<Code>, Box<Code>),
    Assign {
        operator: Option<BinaryOperator>,
        place: Box<Code>,
        value: Box<Code>,
        gives_old: bool,
    },
    Conditional(Box<[Code; 3]>),
    Construct(Class, Vec<Code>),
    List(Vec<Code>),
    /// A C array of this length, with its first elements and the value of the others.
    Array {
        length: Box<Code>,
        items: Box<Code>,
        element: Class,
    },
    Abort(String),
    /// What stops a run that comes here.
    Unknown(String),
}

/// A field, or a call of a method.
#[derive(Debug)]
pub struct Member {
    pub object: Code,
    /// What the name means in LLVM's API, which holds if the object turns out to be of its class.
    pub method: Option<Method>,
    pub arguments: Vec<Code>,
    /// What it is if the object is opaque.
    pub question: Question,
    /// Whether its name says that it changes nothing.
    pub is_getter: bool,
}

impl Unit {
    pub fn mentions(&self, target: &Target) -> Mentions {
        let registers = self.symbols.iter().filter_map(|name| target.register_ids.get(name).copied());
        let is_named = |ty: &&ValueType| self.symbols.contains(&ty.to_string().as_str().into());
        let mut mentions = Mentions { registers: registers.collect(), ..self.mentions.clone() };
        mentions.types.extend(target.opaque_types.iter().filter(is_named));
        mentions
    }
}

impl Code {
    /// A constant, or an enumerator by its name alone.
    pub fn comparable(&self) -> Option<Value> {
        match self.operation {
            Operation::Enumerator { name, .. } => Some(Value::Symbol(name, None)),
            _ => self.constant(),
        }
    }

    pub fn constant(&self) -> Option<Value> {
        match self.operation {
            Operation::Constant(value) => Some(value),
            _ => None,
        }
    }
}
