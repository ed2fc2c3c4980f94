//! Statements as the evaluator runs them: names interned, and each one bound to its scope.

use std::fmt;
use std::sync::Arc;

use cclint_syntax::ast::LetMode;

use super::Data;
use super::operators::Operator;
use super::program::{Position, Unit};
use crate::span::{Name, Span, Spanned};

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Type {
    Bit,
    Bits(usize),
    Int,
    String,
    Dag,
    List(Arc<Type>),
    Class(Name),
    /// It is unknown, which has been dealt with, so it admits anything.
    Any,
}

impl Type {
    pub(super) fn element(&self) -> &Type {
        if let Type::List(element) = self { element } else { &Type::Any }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Type::Bit => formatter.write_str("bit"),
            Type::Bits(width) => write!(formatter, "bits<{width}>"),
            Type::Int => formatter.write_str("int"),
            Type::String => formatter.write_str("string"),
            Type::Dag => formatter.write_str("dag"),
            Type::List(element) => write!(formatter, "list<{element}>"),
            Type::Class(name) => formatter.write_str(name),
            Type::Any => formatter.write_str("?"),
        }
    }
}

#[derive(Debug)]
pub(super) struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

impl Expr {
    pub(super) fn is_error(&self) -> bool {
        matches!(self.kind, ExprKind::Constant(Data::Error))
    }
}

#[derive(Debug)]
pub(super) enum ExprKind {
    Constant(Data),
    /// A template argument or a variable.
    Local(Name),
    /// A `defvar` in a top-level `let`.
    Scoped(Unit),
    /// A field of the record being built.
    Field(Name),
    /// `NAME` in a class.
    RecordName,
    Global(Global),
    List(Vec<Expr>, Option<Type>),
    /// The most significant first.
    Bits(Vec<Expr>),
    /// The operator, then the arguments.
    Dag(Vec<(Expr, Option<Arc<str>>)>),
    Instance(Box<Instance>),
    Operator(Operator, Option<Type>, Vec<Expr>),
    Iteration(Box<Iteration>),
    Paste(Vec<Expr>),
    Member(Box<Expr>, Spanned<Name>),
    BitSlice(Box<Expr>, Vec<Piece>),
    Element(Box<Expr>, Box<Expr>),
    ListSlice(Box<Expr>, Vec<Piece>),
    Ranges(Vec<Piece>),
}

#[derive(Debug)]
pub(super) struct Global {
    pub name: Name,
    /// It sees only what is defined before this.
    pub position: Position,
    /// It may be a field of a parent class that is unknown.
    pub may_be_inherited: bool,
}

/// `Class<…>` as a value. The class is looked up late, since it may be the one being defined.
#[derive(Debug)]
pub(super) struct Instance {
    pub class: Spanned<Name>,
    pub position: Position,
    pub arguments: Vec<Argument>,
}

/// `!foreach`, `!filter`, `!sort` or `!foldl`.
#[derive(Debug)]
pub(super) struct Iteration {
    pub kind: IterationKind,
    pub variable: Name,
    pub sequence: Expr,
    pub body: Expr,
}

#[derive(Debug)]
pub(super) enum IterationKind {
    Map,
    Filter,
    Sort,
    Fold { accumulator: Name, start: Expr },
}

#[derive(Debug)]
pub(super) struct Piece {
    pub first: Expr,
    pub last: Option<Expr>,
}

/// An expression that a name is bound to.
#[derive(Clone, Debug)]
pub(super) struct Bound {
    pub expr: Arc<Expr>,
    /// It may depend on fields, whose values are not final until the record is complete.
    pub is_late: bool,
}

#[derive(Debug)]
pub(super) struct Argument {
    pub name: Option<Spanned<Name>>,
    pub value: Bound,
}

#[derive(Debug)]
pub(super) struct Parameter {
    pub name: Name,
    pub ty: Type,
    pub default: Option<Bound>,
}

/// A class or multiclass, with its arguments.
#[derive(Debug)]
pub(super) struct Parent<T> {
    pub template: Arc<T>,
    pub arguments: Vec<Argument>,
    pub span: Span,
}

/// `let name{bits} = value`
#[derive(Debug)]
pub(super) struct Assignment {
    pub mode: LetMode,
    pub name: Spanned<Name>,
    pub bits: Vec<Piece>,
    pub value: Expr,
}

#[derive(Clone, Debug)]
pub(super) struct FieldType {
    pub ty: Type,
    /// It is declared with `field`.
    pub may_stay_unresolved: bool,
}

#[derive(Debug)]
pub(super) enum Item {
    Field(FieldType, Arc<Assignment>),
    Let(Arc<Assignment>),
    Variable(Name, Bound),
    Check(Arc<Check>),
}

#[derive(Debug)]
pub(super) enum Check {
    Assert { condition: Expr, message: Expr },
    Dump(Expr),
}

/// What a class and a def have in common.
#[derive(Debug, Default)]
pub(super) struct Body {
    pub parents: Vec<Parent<Class>>,
    pub items: Vec<Item>,
    /// Every class that it derives from, bases first.
    pub ancestors: Vec<Name>,
    /// A parent is unknown or a line is unreadable, so classes and fields may be missing.
    pub is_incomplete: bool,
}

#[derive(Debug)]
pub(super) struct Class {
    pub name: Name,
    pub span: Span,
    pub parameters: Vec<Parameter>,
    pub body: Body,
    /// That of `def : Class;`, as far as its classes go.
    pub as_body: Arc<Body>,
    /// The inherited ones too.
    pub fields: Vec<Name>,
    /// The top-level `let`s around it.
    pub lets: Vec<Arc<Assignment>>,
}

#[derive(Debug)]
pub(super) struct Multiclass {
    pub name: Name,
    pub span: Span,
    pub parameters: Vec<Parameter>,
    pub parents: Vec<Parent<Multiclass>>,
    pub body: Vec<Statement>,
    /// The top-level `let`s around it.
    pub lets: Vec<Arc<Assignment>>,
    /// The length of its longest line of parents.
    pub height: usize,
}

/// How a `def` or `defm` is named, and where it is.
#[derive(Debug)]
pub(super) struct Heading {
    pub name: Option<Expr>,
    /// It is in a multiclass and does not mention `NAME`, which therefore comes first.
    pub needs_prefix: bool,
    pub span: Span,
    pub definition: Span,
}

#[derive(Debug)]
pub(super) enum Statement {
    Def(Heading, Arc<Body>),
    /// The body holds the classes that follow the multiclasses.
    Defm(Heading, Vec<Parent<Multiclass>>, Arc<Body>),
    Let(Vec<Arc<Assignment>>, Vec<Statement>),
    Foreach(Name, Expr, Vec<Statement>),
    If(Expr, Vec<Statement>, Vec<Statement>),
    Variable(Name, Bound),
    Check(Check),
}
