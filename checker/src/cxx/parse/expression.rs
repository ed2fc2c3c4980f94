//! Expressions, by precedence climbing.

use std::sync::Arc;

use super::types::is_built_in;
use super::{Items, Parser, exact, literal};
use crate::cxx::eval::Integer;
use crate::cxx::lexer::Kind;
use crate::cxx::tree::{
    BINARY, Binary, Expression, Form, Function, Initializer, Path, Type, Unary, Variable,
};

const ASSIGNMENT: u8 = 1;
const ADDITION: u8 = 11;
/// The most operators in a row, since each makes the tree deeper.
const MAX_CHAIN: usize = 1000;

impl Parser<'_> {
    pub(super) fn expression(&mut self) -> Option<Expression> {
        self.binary(0)
    }

    /// An expression that a comma ends.
    pub(super) fn assignment(&mut self) -> Option<Expression> {
        self.binary(ASSIGNMENT)
    }

    /// An expression that `>` ends.
    pub(super) fn arithmetic(&mut self) -> Option<Expression> {
        self.binary(ADDITION)
    }

    /// A list in parentheses or braces.
    pub(super) fn arguments(&mut self) -> Option<Vec<Expression>> {
        let close = if self.eat("{") { "}" } else { self.expect("(").map(|()| ")")? };
        let mut arguments = Items::new();
        while !self.eat(close) {
            arguments.push(self.assignment()?);
            self.eat("...");
            (self.eat(",") || self.peek() == close).then_some(())?;
        }
        Some(exact(arguments))
    }

    /// The next operator and its number of tokens: the lexer leaves every `>` alone.
    fn operator(&self) -> (&'static str, usize) {
        let joined = |ahead: usize| {
            self.tokens.get(self.at + ahead).filter(|it| it.is_joined).map_or("", |it| it.text.as_ref())
        };
        match self.peek() {
            ">" => match (joined(1), joined(2)) {
                (">", "=") => (">>=", 3),
                (">", _) => (">>", 2),
                ("=", _) => (">=", 2),
                _ => (">", 1),
            },
            other => (other, 1),
        }
    }

    fn binary(&mut self, least: u8) -> Option<Expression> {
        let start = self.at;
        let mut left = self.attempt(Self::unary)?;
        for _ in 0..MAX_CHAIN {
            let (text, length) = self.operator();
            if matches!(text, ")" | ";") || text == "," && least > 0 {
                return Some(left);
            }
            let find = |text| BINARY.iter().find(|entry| entry.1 == text);
            let form = match (find(text), text.strip_suffix('=')) {
                (Some(&(operator, _, precedence)), _) if precedence >= least => {
                    self.at += length;
                    Form::Binary(operator, left.into(), self.binary(precedence + 1)?.into())
                }
                (None, Some(operator))
                    if least <= ASSIGNMENT && self.kind_at(0) == Some(Kind::Punctuation) =>
                {
                    self.at += length;
                    let value = self.attempt(Self::assignment)?;
                    Form::Assign(find(operator).map(|entry| entry.0), left.into(), value.into())
                }
                _ if text == "?" && least <= ASSIGNMENT => {
                    self.at += 1;
                    let then = self.attempt(Self::expression)?;
                    self.expect(":")?;
                    Form::Choice([left, then, self.attempt(Self::assignment)?].into())
                }
                _ => return Some(left),
            };
            left = Expression { form, span: self.span_from(start) };
        }
        None
    }

    fn unary(&mut self) -> Option<Expression> {
        let start = self.at;
        let operand = |parser: &mut Self| {
            parser.at += 1;
            parser.attempt(Self::unary).map(Box::new)
        };
        let form = match self.peek() {
            "!" => Form::Unary(Unary::Not, operand(self)?),
            "-" => Form::Unary(Unary::Negate, operand(self)?),
            "~" => Form::Unary(Unary::Complement, operand(self)?),
            "*" => Form::Unary(Unary::Dereference, operand(self)?),
            "&" => Form::Unary(Unary::AddressOf, operand(self)?),
            "+" => operand(self)?.form,
            "++" => Form::Step { target: operand(self)?, by: Binary::Add, is_postfix: false },
            "--" => Form::Step { target: operand(self)?, by: Binary::Subtract, is_postfix: false },
            "delete" => operand(self).map(|_| Form::Opaque)?,
            "sizeof" => Form::SizeOf(operand(self)?),
            "new" => self.new_object()?,
            "(" => match self.attempt(Self::cast) {
                Some(cast) => cast,
                None => return self.postfix(),
            },
            _ => return self.postfix(),
        };
        Some(Expression { form, span: self.span_from(start) })
    }

    fn new_object(&mut self) -> Option<Form> {
        self.at += 1;
        if self.peek() == "(" {
            self.skip_group();
        }
        let ty = self.ty()?.into();
        let arguments = if matches!(self.peek(), "(" | "{") { self.arguments()? } else { Vec::new() };
        Some(Form::Construct { ty, arguments, is_new: true })
    }

    /// `(a) - b` is a cast only if `a` can be nothing but a type.
    fn cast(&mut self) -> Option<Form> {
        self.at += 1;
        let is_plainly_type = is_built_in(self.peek()) || self.peek().ends_with("_t");
        let ty = self.ty()?;
        self.expect(")")?;
        let starts_operand =
            self.kind_at(0).is_some_and(|kind| kind != Kind::Punctuation && self.peek() != "{}")
                || matches!(self.peek(), "(" | "!" | "~");
        (is_plainly_type || ty.pointers > 0 || ty.is_reference || starts_operand).then_some(())?;
        Some(Form::Cast(ty.into(), self.unary()?.into()))
    }

    fn postfix(&mut self) -> Option<Expression> {
        let start = self.at;
        let mut object = Expression { form: self.primary()?, span: self.span_from(start) };
        for _ in 0..MAX_CHAIN {
            let form = match self.peek() {
                "(" => Form::Call(object.into(), self.arguments()?),
                "[" => {
                    self.at += 1;
                    let index = self.expression()?;
                    self.expect("]").map(|()| Form::Index(object.into(), index.into()))?
                }
                access @ ("." | "->") => {
                    self.at += 1;
                    Form::Member {
                        object: object.into(),
                        member: self.path(false)?,
                        is_arrow: access == "->",
                    }
                }
                step @ ("++" | "--") => {
                    self.at += 1;
                    let by = if step == "++" { Binary::Add } else { Binary::Subtract };
                    Form::Step { target: object.into(), by, is_postfix: true }
                }
                _ => return Some(object),
            };
            object = Expression { form, span: self.span_from(start) };
        }
        None
    }

    fn primary(&mut self) -> Option<Form> {
        let (kind, text) = (self.kind_at(0)?, self.peek());
        let single = match (kind, text) {
            (Kind::Number, _) => literal::number(text).map_or(Form::Opaque, Form::Integer),
            (Kind::Character, _) => {
                Form::Integer(Integer::character(literal::unquoted(text).bytes().next().unwrap_or(0)))
            }
            (_, "true" | "false") => Form::Integer((text == "true").into()),
            (_, "nullptr" | "NULL") => Form::Null,
            (_, "this") => Form::This,
            _ => return self.compound(kind, text),
        };
        self.at += 1;
        Some(single)
    }

    fn compound(&mut self, kind: Kind, text: &str) -> Option<Form> {
        Some(match text {
            _ if kind == Kind::Text => {
                let mut joined = String::new();
                while self.kind_at(0) == Some(Kind::Text) {
                    joined += &literal::unquoted(self.peek());
                    self.at += 1;
                }
                Form::Text(joined.as_str().into())
            }
            "(" => {
                self.at += 1;
                let inner = self.expression()?;
                self.expect(")").map(|()| inner.form)?
            }
            "{" => Form::Braces(self.arguments()?),
            "[" => self.lambda()?,
            "static_cast" | "const_cast" | "reinterpret_cast" | "dynamic_cast" => {
                let ty = self.path(true)?.arguments.pop()?;
                Form::Cast(ty.into(), self.arguments()?.pop()?.into())
            }
            _ if is_built_in(text) => {
                let path = self.built_in_type().path;
                Form::Name(path)
            }
            _ => match self.path(false)? {
                path if self.peek() == "{" => Form::Construct {
                    ty: Type::from(path).into(),
                    arguments: self.arguments()?,
                    is_new: false,
                },
                path => Form::Name(path),
            },
        })
    }

    /// Up to and past a lambda's `]`: whether it copies the variables around it, and those that differ.
    fn captures(&mut self, start: usize) -> Option<(bool, Vec<Variable>)> {
        let (mut copies_all, mut has_reference, mut named) = (false, false, Vec::new());
        while !self.eat("]") {
            let is_reference = self.eat("&");
            has_reference |= is_reference;
            match self.name() {
                Some(name) => named.push((name, is_reference, self.initializer()?, self.span_from(start))),
                None if self.eat("=") => copies_all = true,
                None => (is_reference || self.eat("this") || self.eat("*")).then_some(())?,
            }
            self.eat(",");
        }
        let copies = copies_all || !has_reference;
        let variable = |(name, is_reference, initializer, span)| {
            let initializer = match initializer {
                Initializer::None if is_reference != copies => return None,
                Initializer::None => {
                    Initializer::Value(Expression { form: Form::Name(Path::plain(name)), span }.into())
                }
                given => given,
            };
            let ty = Type { is_reference, ..Type::named("auto") };
            Some(Variable { name, bindings: Default::default(), ty, initializer, is_static: false, span })
        };
        Some((copies, named.into_iter().filter_map(variable).collect()))
    }

    fn lambda(&mut self) -> Option<Form> {
        let start = self.at;
        self.at += 1;
        let (copies, captures) = self.captures(start)?;
        let parameters = if self.peek() == "(" { self.parameters()? } else { Vec::new() };
        while self.eat("mutable") || self.eat("constexpr") || self.eat("noexcept") {}
        let result = if self.eat("->") { Some(self.ty()?.into()) } else { None };
        let (body, span) = (Some(self.block()?), self.span_from(start));
        let function = Function {
            name: "".into(),
            scope: Arc::default(),
            template: Vec::new(),
            result,
            parameters,
            initializers: Vec::new(),
            body,
            is_virtual: false,
            is_private: true,
            name_span: span,
            span,
        };
        Some(Form::Lambda { function: function.into(), copies, captures })
    }
}
