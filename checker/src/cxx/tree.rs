//! The syntax of the C++ that can be evaluated.

use std::sync::{Arc, OnceLock};

use thin_vec::ThinVec;

use super::eval::Integer;
use super::preprocess::Excerpt;
use crate::span::{Name, Span};
use crate::stack::with_stack;

/// A name such as `ISD::ADD` or `isInt<8>`. A leading `std` or `llvm` is no qualifier.
#[derive(Clone, Debug)]
pub(crate) struct Path {
    pub qualifiers: ThinVec<Name>,
    pub name: Name,
    pub arguments: ThinVec<Type>,
    /// It starts with `std::`, and so means nothing of the user's.
    pub is_standard: bool,
    /// A lone name after `::` or `llvm::`, which means no member.
    pub is_global: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Type {
    /// A built-in type has one name, such as `unsigned long`.
    pub path: Path,
    pub pointers: u8,
    pub is_reference: bool,
    pub is_const: bool,
    /// An array's length, or the value of a template argument that is no type.
    pub size: Option<Arc<Expression>>,
    pub is_array: bool,
}

#[derive(Debug)]
pub(crate) struct Expression {
    pub form: Form,
    pub span: Span,
}

#[derive(Debug)]
pub(crate) enum Form {
    Integer(Integer),
    Text(Name),
    Null,
    This,
    Name(Path),
    Member {
        object: Box<Expression>,
        member: Path,
        is_arrow: bool,
    },
    Call(Box<Expression>, Vec<Expression>),
    Index(Box<Expression>, Box<Expression>),
    Unary(Unary, Box<Expression>),
    /// `++` or `--`.
    Step {
        target: Box<Expression>,
        by: Binary,
        is_postfix: bool,
    },
    Binary(Binary, Box<Expression>, Box<Expression>),
    Assign(Option<Binary>, Box<Expression>, Box<Expression>),
    Choice(Box<[Expression; 3]>),
    Cast(Box<Type>, Box<Expression>),
    Braces(Vec<Expression>),
    /// `T{…}`, or with `is_new` either way of writing `new T(…)`.
    Construct {
        ty: Box<Type>,
        arguments: Vec<Expression>,
        is_new: bool,
    },
    SizeOf(Box<Expression>),
    Lambda {
        function: Arc<Function>,
        /// How it holds the variables around it that `captures` does not name.
        copies: bool,
        captures: Vec<Variable>,
    },
    /// Something that has no value here, such as a floating-point literal.
    Opaque,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unary {
    Not,
    Negate,
    Complement,
    Dereference,
    AddressOf,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Binary {
    Comma,
    Or,
    And,
    BitOr,
    BitXor,
    BitAnd,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    ShiftLeft,
    ShiftRight,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}

/// Each operator, its spelling and its precedence.
pub(crate) const BINARY: [(Binary, &str, u8); 19] = [
    (Binary::Comma, ",", 0),
    (Binary::Or, "||", 3),
    (Binary::And, "&&", 4),
    (Binary::BitOr, "|", 5),
    (Binary::BitXor, "^", 6),
    (Binary::BitAnd, "&", 7),
    (Binary::Equal, "==", 8),
    (Binary::NotEqual, "!=", 8),
    (Binary::Less, "<", 9),
    (Binary::LessOrEqual, "<=", 9),
    (Binary::Greater, ">", 9),
    (Binary::GreaterOrEqual, ">=", 9),
    (Binary::ShiftLeft, "<<", 10),
    (Binary::ShiftRight, ">>", 10),
    (Binary::Add, "+", 11),
    (Binary::Subtract, "-", 11),
    (Binary::Multiply, "*", 12),
    (Binary::Divide, "/", 12),
    (Binary::Remainder, "%", 12),
];

#[derive(Debug)]
pub(crate) struct Statement {
    pub action: Action,
    pub span: Span,
}

#[derive(Debug)]
pub(crate) enum Action {
    Evaluate(Expression),
    Declare(Vec<Variable>),
    Block(Block),
    If {
        head: Head,
        then: Box<Statement>,
        otherwise: Option<Box<Statement>>,
    },
    Switch {
        head: Head,
        body: Block,
    },
    /// `default` has no value.
    Case(Option<Expression>),
    Loop {
        head: Head,
        step: Option<Box<Expression>>,
        body: Box<Statement>,
        tests_first: bool,
    },
    Each {
        variable: Box<Variable>,
        range: Expression,
        body: Box<Statement>,
    },
    Return(Option<Expression>),
    Break,
    Continue,
    /// What it is, in words.
    Unsupported(&'static str),
}

/// What stands in the parentheses of an `if`, a `switch` or a loop.
#[derive(Debug, Default)]
pub(crate) struct Head {
    pub start: Option<Box<Statement>>,
    /// One that is declared as the condition.
    pub variable: Option<Box<Variable>>,
    pub condition: Option<Box<Expression>>,
}

#[derive(Clone, Debug)]
pub(crate) struct Block(pub(super) Arc<BlockContents>);

#[derive(Debug)]
pub(super) struct BlockContents {
    pub text: Option<Excerpt>,
    pub statements: OnceLock<Vec<Statement>>,
}

#[derive(Debug)]
pub(crate) struct Variable {
    /// Empty for a parameter without one, and for a structured binding.
    pub name: Name,
    pub bindings: ThinVec<Name>,
    pub ty: Type,
    pub initializer: Initializer,
    pub is_static: bool,
    pub span: Span,
}

#[derive(Debug)]
pub(crate) enum Initializer {
    None,
    Value(Box<Expression>),
    Arguments(Vec<Expression>),
    /// A long list in braces, parsed on first use.
    Table(Box<(Excerpt, OnceLock<Expression>)>),
}

#[derive(Debug)]
pub(crate) struct Function {
    pub name: Name,
    /// The namespaces and classes around it.
    pub scope: Arc<[Name]>,
    pub template: Vec<Name>,
    pub result: Option<Box<Type>>,
    pub parameters: Vec<Variable>,
    /// A constructor's list of bases and members.
    pub initializers: Vec<(Name, Vec<Expression>)>,
    pub body: Option<Block>,
    pub is_virtual: bool,
    /// Other files cannot name it.
    pub is_private: bool,
    pub name_span: Span,
    pub span: Span,
}

#[derive(Debug)]
pub(crate) struct Class {
    pub name: Name,
    pub scope: Arc<[Name]>,
    pub bases: Vec<Name>,
    pub fields: Vec<Variable>,
    pub span: Span,
}

#[derive(Debug)]
pub(crate) struct Enumeration {
    pub name: Name,
    pub scope: Arc<[Name]>,
    pub is_scoped: bool,
    pub members: Vec<(Name, Option<Expression>)>,
    /// Those that have been computed from literals alone.
    pub(super) constants: Box<[OnceLock<Integer>]>,
    pub span: Span,
}

#[derive(Debug)]
pub(crate) struct Global {
    pub scope: Arc<[Name]>,
    pub variable: Variable,
}

/// All that one file declares outside functions. The libraries before and after an edit share it.
#[derive(Debug, Default)]
pub(crate) struct Unit {
    pub functions: Vec<Arc<Function>>,
    pub classes: Vec<Arc<Class>>,
    pub enumerations: Vec<Arc<Enumeration>>,
    pub globals: Vec<Arc<Global>>,
    pub aliases: Vec<(Name, Type)>,
    pub namespaces: Vec<Name>,
}

impl Path {
    pub(crate) fn plain(name: Name) -> Self {
        Self {
            qualifiers: ThinVec::new(),
            name,
            arguments: ThinVec::new(),
            is_standard: false,
            is_global: false,
        }
    }

    /// The innermost qualifier, or nothing.
    pub(crate) fn qualifier(&self) -> &'static str {
        self.qualifiers.last().copied().map_or("", Name::as_ref)
    }
}

impl From<Path> for Type {
    fn from(path: Path) -> Self {
        Self { path, pointers: 0, is_reference: false, is_const: false, size: None, is_array: false }
    }
}

impl Type {
    pub(crate) fn named(name: &str) -> Self {
        Path::plain(name.into()).into()
    }

    pub(crate) fn name(&self) -> &'static str {
        self.path.name.as_ref()
    }
}

impl Binary {
    pub(crate) fn spelling(self) -> &'static str {
        BINARY[self as usize].1
    }

    pub(crate) fn is_comparison(self) -> bool {
        matches!(BINARY[self as usize].2, 8 | 9)
    }
}

impl Statement {
    /// Calls `visit` with it and with each statement in it, lambdas aside.
    pub(crate) fn visit<'a>(&'a self, visit: &mut dyn FnMut(&'a Statement)) {
        visit(self);
        self.children().for_each(|child| child.visit(visit));
    }

    pub(crate) fn children(&self) -> impl Iterator<Item = &Statement> {
        let (single, block): ([Option<&Statement>; 3], _) = match &self.action {
            Action::Block(block) => ([None; 3], Some(block)),
            Action::If { head, then, otherwise } => {
                ([head.start.as_deref(), Some(then), otherwise.as_deref()], None)
            }
            Action::Switch { head, body } => ([head.start.as_deref(), None, None], Some(body)),
            Action::Loop { head, body, .. } => ([head.start.as_deref(), Some(body), None], None),
            Action::Each { body, .. } => ([Some(body), None, None], None),
            _ => ([None; 3], None),
        };
        single.into_iter().flatten().chain(block.into_iter().flat_map(Block::statements))
    }

    /// Its own, and not those of the statements in it.
    pub(crate) fn expressions(&self) -> Vec<&Expression> {
        fn of_head(head: &Head) -> impl Iterator<Item = &Expression> {
            head.variable.iter().flat_map(|it| it.initializer.expressions()).chain(head.condition.as_deref())
        }
        match &self.action {
            Action::Evaluate(it) | Action::Return(Some(it)) | Action::Case(Some(it)) => vec![it],
            Action::Each { range, .. } => vec![range],
            Action::Declare(all) => all.iter().flat_map(|it| it.initializer.expressions()).collect(),
            Action::If { head, .. } | Action::Switch { head, .. } => of_head(head).collect(),
            Action::Loop { head, step, .. } => of_head(head).chain(step.as_deref()).collect(),
            _ => Vec::new(),
        }
    }
}

impl Initializer {
    pub(crate) fn expressions(&self) -> &[Expression] {
        match self {
            Self::None => &[],
            Self::Value(value) => std::slice::from_ref(value),
            Self::Arguments(arguments) => arguments,
            Self::Table(table) => {
                std::slice::from_ref(table.1.get_or_init(|| super::parse::parse_table(&table.0)))
            }
        }
    }
}

impl Expression {
    /// Calls `visit` with it and with each expression in it, those of lambdas included.
    pub(crate) fn visit<'a>(&'a self, visit: &mut dyn FnMut(&'a Expression)) {
        visit(self);
        if let Form::Lambda { function, captures, .. } = &self.form {
            captures.iter().flat_map(|it| it.initializer.expressions()).for_each(|it| it.visit(visit));
            function.visit(visit);
        }
        self.parts().for_each(|part| with_stack(|| part.visit(visit)));
    }

    /// The expressions that it is directly made of.
    pub(crate) fn parts(&self) -> impl Iterator<Item = &Expression> {
        let (first, rest): (Option<&Self>, &[Self]) = match &self.form {
            Form::Member { object: it, .. }
            | Form::Unary(_, it)
            | Form::Step { target: it, .. }
            | Form::Cast(_, it)
            | Form::SizeOf(it) => (Some(it), &[]),
            Form::Call(callee, arguments) => (Some(callee), arguments),
            Form::Index(a, b) | Form::Binary(_, a, b) | Form::Assign(_, a, b) => {
                (Some(a), std::slice::from_ref(b))
            }
            Form::Choice(all) => (None, &all[..]),
            Form::Braces(arguments) | Form::Construct { arguments, .. } => (None, arguments),
            _ => (None, &[]),
        };
        first.into_iter().chain(rest)
    }

    /// The name that it is, or that it ends with.
    pub(crate) fn path(&self) -> Option<&Path> {
        match &self.form {
            Form::Name(path) | Form::Member { member: path, .. } => Some(path),
            _ => None,
        }
    }

    pub(crate) fn mentions(&self, name: &str) -> bool {
        let mut is_found = false;
        self.visit(&mut |inner| is_found |= inner.path().is_some_and(|path| &*path.name == name));
        is_found
    }
}

impl Function {
    pub(crate) fn statements(&self) -> &[Statement] {
        self.body.as_ref().map_or(&[], Block::statements)
    }

    /// Calls `visit` with each expression of its body.
    pub(crate) fn visit<'a>(&'a self, visit: &mut dyn FnMut(&'a Expression)) {
        for statement in self.statements() {
            statement.visit(&mut |inner| inner.expressions().into_iter().for_each(|it| it.visit(visit)));
        }
    }

    /// The innermost class or namespace around it.
    pub(crate) fn owner(&self) -> Option<Name> {
        self.scope.last().copied()
    }
}
