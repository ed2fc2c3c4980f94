//! C++ as it is run. A local variable is a slot in its function's frame, and each other name has
//! been looked up, as far as that can be done without the object that a method runs on.
//!
//! `T` is the type of the host's values.

use std::sync::{Arc, OnceLock};

use thin_vec::ThinVec;

use super::compile::Scope;
use super::eval::{Integer, Value};
use super::library::FunctionId;
use super::members::{Callable, ForClass};
use super::tree::{self, Binary, Unary};
use crate::span::{Name, Names, Span, name};

/// A place that a run reports having come to. Built-in files have none.
pub(super) type Site = Option<Span>;
pub(super) type Nodes<T> = Box<[Node<T>]>;

#[inline]
pub(super) fn site_of(span: Span) -> Site {
    (!span.file.is_builtin()).then_some(span)
}

/// A name as the host is asked about it.
#[derive(Debug)]
pub(crate) struct Path<T> {
    pub name: Name,
    /// The innermost qualifier.
    pub owner: Option<Name>,
    pub arguments: ThinVec<Arc<Type<T>>>,
}

/// With its aliases followed.
#[derive(Debug)]
pub(crate) struct Type<T> {
    pub path: Path<T>,
    pub(super) family: Family,
    pub(super) is_reference: bool,
    pub(super) is_const: bool,
    pub(super) is_array: bool,
    /// An array's length, or the value of a template argument that is no type.
    pub(super) size: Option<Box<Node<T>>>,
}

/// The types that the evaluator itself provides.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Family {
    Integer {
        bits: u8,
        is_signed: bool,
    },
    Text,
    Optional,
    Pointer,
    /// It shares the items of what it is made from.
    View,
    Sequence,
    Map,
    Any,
    Class,
    /// The host's, or unknown.
    Foreign,
}

/// An expression.
#[derive(Debug)]
pub(super) enum Node<T> {
    Integer(Integer),
    Local(u32),
    Constant(Box<(Value<T>, Site)>),
    Outer(Box<Outer<T>>),
    Member(Box<Member<T>>),
    Call(Box<Call<T>>),
    MethodCall(Box<MethodCall<T>>),
    Binary(Box<Operation<T>>),
    /// `&&` or `||`.
    Logical(Box<Operation<T>>),
    Not(Box<(Node<T>, Site)>),
    Choice(Box<[Node<T>; 3]>),
    Assign(Box<Assignment<T>>),
    Compound(Box<(Compound<T>, Span)>),
    /// It is nested so deep that the stack has to be checked.
    Deep(Box<Node<T>>),
}

/// A name that is no local variable.
#[derive(Debug)]
pub(super) struct Outer<T> {
    pub path: Path<T>,
    pub rivals: Rivals,
    pub meaning: Meaning<T>,
    pub site: Site,
}

/// What may hide the meaning that a name has outside its function.
#[derive(Clone, Copy, Debug)]
pub(super) struct Rivals {
    /// The slot of a template's parameter, which is void unless it is given a value.
    pub constant: Option<u32>,
    pub may_be_field: bool,
    /// Some class declares a field of the name. Otherwise the host or an assignment may add it.
    pub is_declared: bool,
}

#[derive(Debug)]
pub(super) enum Meaning<T> {
    Value(Value<T>),
    Global(u32),
    Enumerator(Enumerator),
    /// Of a function that the host may define.
    Prototype,
    Undefined,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Enumerator {
    pub enumeration: u32,
    pub member: u32,
    /// The last member up to it that has an initializer.
    pub base: Option<u32>,
}

#[derive(Debug)]
pub(super) struct Member<T> {
    pub object: Node<T>,
    pub is_arrow: bool,
    pub name: Name,
    pub site: Site,
}

/// `name(arguments)`.
#[derive(Debug)]
pub(super) struct Call<T> {
    pub path: Path<T>,
    pub arguments: Nodes<T>,
    pub rivals: Rivals,
    /// The class around the call, if a method may be meant.
    pub class: Option<Name>,
    /// For the class of `this`: the class that is looked in, and what it has.
    pub members: ForClass<Option<(Name, Callable)>>,
    pub callee: Callee<T>,
    pub site: Site,
}

/// What is called if it is no member of `this`.
#[derive(Debug)]
pub(super) enum Callee<T> {
    Function(FunctionId),
    Overloads(Box<[FunctionId]>),
    Global(u32),
    Type(Box<Type<T>>),
    /// With its prototypes.
    Undefined(Box<[FunctionId]>),
}

/// `object.member(arguments)`.
#[derive(Debug)]
pub(super) struct MethodCall<T> {
    pub object: Node<T>,
    pub is_arrow: bool,
    pub member: Path<T>,
    pub arguments: Nodes<T>,
    pub callable: ForClass<Callable>,
    pub site: Site,
}

#[derive(Debug)]
pub(super) struct Operation<T> {
    pub operator: Binary,
    pub left: Node<T>,
    pub right: Node<T>,
    pub site: Site,
}

#[derive(Debug)]
pub(super) struct Assignment<T> {
    pub operator: Option<Binary>,
    pub target: Node<T>,
    /// That of the target's type, if it is a variable that is declared as an integer.
    pub zero: Option<Integer>,
    pub value: Node<T>,
}

/// The rarer expressions.
#[derive(Debug)]
pub(super) enum Compound<T> {
    This,
    Index(Node<T>, Node<T>),
    Unary(Unary, Node<T>),
    Step {
        target: Node<T>,
        by: Binary,
        is_postfix: bool,
    },
    /// A call of a value.
    Invoke(Node<T>, Nodes<T>),
    Assertion(Option<Node<T>>),
    /// `std::tie(targets) = value`.
    Tie(Nodes<T>, Node<T>),
    Cast(Box<Type<T>>, Node<T>),
    Braces(Nodes<T>),
    Construct {
        ty: Box<Type<T>>,
        arguments: Nodes<T>,
        is_new: bool,
    },
    SizeOf(Node<T>),
    /// Its frame starts with the slots of the function around it, and then `captures`.
    Lambda {
        routine: Arc<Routine<T>>,
        copied: Box<[Copied]>,
        captures: Box<[Variable<T>]>,
    },
}

/// A variable that a lambda may capture by value.
#[derive(Clone, Copy, Debug)]
pub(super) struct Copied {
    pub slot: u32,
    /// By an expression in the body. Only then is what it holds worth copying too.
    pub is_named: bool,
}

#[derive(Debug)]
pub(super) enum Statement<T> {
    Evaluate(Node<T>),
    Declare(Box<[Variable<T>]>),
    Block(Box<Block<T>>),
    If(Box<If<T>>),
    Switch(Box<(Head<T>, Block<T>)>),
    /// `default` has no label. `slots` are those in use at it.
    Case {
        label: Option<Node<T>>,
        slots: u32,
        /// For the first of several symbols that label one statement, all of them.
        row: Option<Names>,
    },
    Loop(Box<Loop<T>>),
    Each(Box<Each<T>>),
    Return(Option<Node<T>>),
    Break,
    Continue,
    /// It stands for a long block that only fills this table.
    Spoil(Box<(Node<T>, Span)>),
    /// What it is, in words.
    Unsupported(Box<(&'static str, Span)>),
}

#[derive(Debug)]
pub(super) struct Head<T> {
    pub start: Option<Box<Statement<T>>>,
    pub variable: Option<Box<Variable<T>>>,
    pub condition: Option<Node<T>>,
}

#[derive(Debug)]
pub(super) struct If<T> {
    pub head: Head<T>,
    pub then: Statement<T>,
    pub otherwise: Option<Statement<T>>,
}

#[derive(Debug)]
pub(super) struct Loop<T> {
    pub head: Head<T>,
    pub step: Option<Node<T>>,
    pub body: Statement<T>,
    pub tests_first: bool,
}

#[derive(Debug)]
pub(super) struct Each<T> {
    pub variable: Variable<T>,
    pub range: Node<T>,
    pub body: Statement<T>,
}

/// Compiled when it first runs.
#[derive(Debug)]
pub(super) struct Block<T> {
    pub statements: OnceLock<Box<[Statement<T>]>>,
    pub source: Option<Box<(tree::Block, Scope)>>,
}

#[derive(Debug)]
pub(super) struct Variable<T> {
    pub ty: Type<T>,
    pub initializer: Initializer<T>,
    /// The names of a structured binding, whose slots come before its own.
    pub bindings: u32,
    pub is_static: bool,
    pub name: Name,
    pub span: Span,
}

#[derive(Debug)]
pub(super) enum Initializer<T> {
    None,
    Value(Node<T>),
    Braces(Nodes<T>),
    Arguments(Nodes<T>),
}

/// A function or a lambda.
#[derive(Debug)]
pub(super) struct Routine<T> {
    /// The function that it is or stands in, unless that is built in.
    pub own: Option<FunctionId>,
    /// Whether the host is asked before it runs.
    pub is_intercepted: bool,
    /// The slots before it hold the parameters of a template, or what a lambda captures.
    pub first_parameter: usize,
    /// Each with its default, which may come from a prototype.
    pub parameters: Box<[Variable<T>]>,
    pub construction: Option<Box<Construction<T>>>,
    pub result: Option<Type<T>>,
    /// What it returns, if it is built in and does no more than return a literal.
    pub constant: Option<Integer>,
    /// As it is written, and without its idle statements.
    pub bodies: [Block<T>; 2],
}

/// What a constructor initializes, in the order in which it does.
#[derive(Debug)]
pub(super) struct Construction<T> {
    pub bases: Vec<(Name, Nodes<T>)>,
    /// One that the class does not declare has no type.
    pub members: Vec<(Name, Option<Type<T>>, Nodes<T>)>,
}

impl<T> Path<T> {
    pub(crate) fn plain(name: Name) -> Self {
        Self { name, owner: None, arguments: ThinVec::new() }
    }

    /// The innermost qualifier, or nothing.
    pub(crate) fn qualifier(&self) -> &'static str {
        self.owner.map_or("", Name::as_ref)
    }
}

impl<T> Type<T> {
    /// `None` unless it is an integer type.
    pub(super) fn zero(&self) -> Option<Integer> {
        if let Family::Integer { bits, is_signed } = self.family {
            Some(Integer::new(0, bits, is_signed))
        } else {
            None
        }
    }

    pub(super) fn plain(family: Family, name: Name) -> Self {
        Self {
            path: Path::plain(name),
            family,
            is_reference: false,
            is_const: false,
            is_array: false,
            size: None,
        }
    }

    pub(crate) fn auto() -> Self {
        Self::plain(Family::Any, name!("auto"))
    }

    pub(crate) fn unsigned_long() -> Self {
        Self::plain(Family::Integer { bits: 64, is_signed: false }, name!("unsigned long"))
    }

    pub(crate) fn name(&self) -> &'static str {
        self.path.name.as_ref()
    }
}
