//! The nodes of the tree. Parentheses leave no node, and `a->b` is the same as `a.b`.

use crate::span::{Name, Span};

#[derive(Clone, Debug)]
pub struct Function {
    pub result: Type,
    /// A parameter's `value` is its default.
    pub parameters: Vec<Variable>,
    pub body: Statement,
}

#[derive(Clone, Debug)]
pub struct Statement {
    pub kind: StatementKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum StatementKind {
    /// Also an empty statement, and the scope around an `if` or a `for` that declares something.
    Block(Vec<Statement>),
    Expression(Expression),
    Declaration(Vec<Variable>),
    If {
        condition: Expression,
        then: Box<Statement>,
        otherwise: Option<Box<Statement>>,
    },
    /// `for`, `while` and `do`.
    Loop {
        condition: Option<Expression>,
        step: Option<Expression>,
        body: Box<Statement>,
        tests_first: bool,
    },
    ForEach {
        variable: Variable,
        range: Expression,
        body: Box<Statement>,
    },
    Switch {
        value: Expression,
        cases: Vec<Case>,
    },
    Return(Option<Expression>),
    Break,
    Continue,
    /// What it is, such as "goto statement".
    Unsupported(String),
}

/// One label and the statements up to the next, into which they fall.
#[derive(Clone, Debug)]
pub struct Case {
    /// `None` for `default`.
    pub label: Option<Expression>,
    pub body: Vec<Statement>,
}

#[derive(Clone, Debug)]
pub struct Variable {
    /// Empty for a parameter that has none.
    pub name: Name,
    /// The names in `auto [a, b]`, which has no name of its own.
    pub bindings: Vec<Name>,
    pub ty: Type,
    /// Of an array, if it is written.
    pub length: Option<Box<Expression>>,
    /// `T x(a, b)` has a `Construct` here.
    pub value: Option<Expression>,
    pub is_static: bool,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Type {
    /// Its last word outside angle brackets: `LocInfo`, `ArrayRef`, `unsigned`, `long`.
    pub name: Name,
    pub is_const: bool,
    pub is_unsigned: bool,
    pub is_reference: bool,
    pub is_pointer: bool,
    pub is_array: bool,
}

#[derive(Clone, Debug)]
pub struct Expression {
    pub kind: ExpressionKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum ExpressionKind {
    /// Also `true` and `false`, and `nullptr` as 0.
    Integer(i64),
    Text(String),
    /// `scope` is the qualifier next to the name: `MVT` in `llvm::MVT::i32`. Template arguments
    /// are dropped, and `this` is a name.
    Name {
        scope: Option<Name>,
        name: Name,
    },
    Member {
        object: Box<Expression>,
        name: Name,
    },
    Call {
        callee: Box<Expression>,
        arguments: Vec<Expression>,
    },
    Index {
        list: Box<Expression>,
        index: Box<Expression>,
    },
    Unary(UnaryOperator, Box<Expression>),
    Binary(BinaryOperator, Box<Expression>, Box<Expression>),
    /// `a = b` and `a += b`. `++a` is `a += 1`, and `a++` is the same but `gives_old`.
    Assign {
        operator: Option<BinaryOperator>,
        place: Box<Expression>,
        value: Box<Expression>,
        gives_old: bool,
    },
    Conditional {
        condition: Box<Expression>,
        then: Box<Expression>,
        otherwise: Box<Expression>,
    },
    /// `(T)a`, `unsigned(a)` and `static_cast<T>(a)`.
    Cast(Type, Box<Expression>),
    /// `T{a, b}`. In an expression `T(a, b)` is a `Call`, since it looks like one.
    Construct(Type, Vec<Expression>),
    /// `{a, b}`
    List(Vec<Expression>),
    SizeOf(Box<Expression>),
    Lambda {
        function: Box<Function>,
        copies_captures: bool,
    },
    /// What it is, such as "new expression".
    Unsupported(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UnaryOperator {
    Not,
    Negate,
    Complement,
    Dereference,
    AddressOf,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BinaryOperator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    ShiftLeft,
    ShiftRight,
    BitAnd,
    BitOr,
    BitXor,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    And,
    Or,
    Comma,
}

impl Expression {
    /// The last word of a name or of a member: `c` in `a::c` and in `a.b().c`.
    pub fn last_name(&self) -> Option<Name> {
        match self.kind {
            ExpressionKind::Name { name, .. } | ExpressionKind::Member { name, .. } => Some(name),
            _ => None,
        }
    }

    /// The last name of what it calls, and the arguments.
    pub fn as_call(&self) -> Option<(Name, &[Expression])> {
        let ExpressionKind::Call { callee, arguments } = &self.kind else { return None };
        Some((callee.last_name()?, arguments))
    }

    /// Calls `visit` with this and with every expression in it, outer ones first.
    pub fn walk<'a>(&'a self, visit: &mut dyn FnMut(&'a Expression)) {
        use ExpressionKind::*;
        visit(self);
        match &self.kind {
            Integer(_) | Text(_) | Name { .. } | Unsupported(_) => {}
            Member { object: inner, .. } | Unary(_, inner) | Cast(_, inner) | SizeOf(inner) => {
                inner.walk(visit)
            }
            Call { callee, arguments } => {
                [&**callee].into_iter().chain(arguments).for_each(|it| it.walk(visit))
            }
            Index { list: a, index: b } | Binary(_, a, b) | Assign { place: a, value: b, .. } => {
                [a, b].iter().for_each(|it| it.walk(visit))
            }
            Conditional { condition, then, otherwise } => {
                [condition, then, otherwise].iter().for_each(|it| it.walk(visit))
            }
            Construct(_, items) | List(items) => items.iter().for_each(|it| it.walk(visit)),
            Lambda { function, .. } => function.body.walk(visit),
        }
    }
}

impl Statement {
    /// Calls `visit` with every expression in it, outer ones first.
    pub fn walk<'a>(&'a self, visit: &mut dyn FnMut(&'a Expression)) {
        use StatementKind::*;
        match &self.kind {
            Break | Continue | Return(None) | Unsupported(_) => {}
            Block(statements) => statements.iter().for_each(|it| it.walk(visit)),
            Expression(value) | Return(Some(value)) => value.walk(visit),
            Declaration(variables) => variables.iter().flat_map(|it| &it.value).for_each(|it| it.walk(visit)),
            If { condition, then, otherwise } => {
                condition.walk(visit);
                [then].into_iter().chain(otherwise).for_each(|it| it.walk(visit));
            }
            Loop { condition, step, body, .. } => {
                condition.iter().chain(step).for_each(|it| it.walk(visit));
                body.walk(visit);
            }
            ForEach { range, body, .. } => {
                range.walk(visit);
                body.walk(visit);
            }
            Switch { value, cases } => {
                value.walk(visit);
                for case in cases {
                    case.label.iter().for_each(|it| it.walk(visit));
                    case.body.iter().for_each(|it| it.walk(visit));
                }
            }
        }
    }
}

impl Type {
    /// Reads a type as written, such as `const SmallVectorImpl<CCValAssign> &`.
    pub fn from_text(text: &str) -> Self {
        let mut depth = 0;
        let mut is_outer = |c: char| {
            depth += i32::from(c == '<') - i32::from(c == '>');
            depth == 0
        };
        let outer: String = text.chars().map(|c| if is_outer(c) { c } else { ' ' }).collect();
        let words = || outer.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|it| !it.is_empty());
        let is_const = |word: &str| matches!(word, "const" | "constexpr");
        Self {
            name: words().rfind(|word| !is_const(word)).unwrap_or("auto").into(),
            is_const: words().any(is_const),
            is_unsigned: words().any(|word| word == "unsigned"),
            is_reference: outer.contains('&'),
            is_pointer: outer.contains('*'),
            is_array: false,
        }
    }
}
