//! A tolerant parser. It knows no names, so it tells a declaration from an expression by trying.

mod declaration;
mod expression;
mod literal;
mod statement;
mod types;

use std::sync::{Arc, OnceLock};

use smallvec::SmallVec;

use super::eval::Integer;
use super::lexer::Kind;
use super::preprocess::{Excerpt, Token};
use super::tree::{Binary, Block, BlockContents, Expression, Form, Statement, Unary, Unit};
use crate::span::{Name, Span};
use crate::stack::with_stack;

const MAX_NESTING: usize = 200;
/// The levels of nesting between two checks of the stack.
const UNCHECKED_LEVELS: usize = 4;
/// Trying and going back can be exponential, so each token pays for only so many tries.
const TRIES_PER_TOKEN: usize = 64;

/// Whatever cannot be read is left out.
pub(crate) fn parse_file(text: &Excerpt) -> Unit {
    let (tokens, mut unit) = (text.tokens(), Unit::default());
    let mut parser = Parser::new(&tokens.list, &tokens.blocks);
    while !parser.is_at_end() {
        parser.declarations(&Arc::default(), false, None, &mut unit);
    }
    unit
}

/// `None` unless all of the text is one expression.
pub(crate) fn parse_expression(text: &Excerpt) -> Option<Expression> {
    let tokens = text.tokens();
    let mut parser = Parser::new(&tokens.list, &tokens.blocks);
    parser.expression().filter(|_| parser.is_at_end())
}

pub(super) fn parse_table(text: &Excerpt) -> Expression {
    let span = Span::new(text.file.id, text.range.clone());
    parse_expression(text).unwrap_or(Expression { form: Form::Opaque, span })
}

/// The test of an `#if`, in which any name that is left counts as 0.
pub(super) fn constant_condition(tokens: &[Token]) -> bool {
    fn fold(expression: &Expression) -> Integer {
        let truth = |it| fold(it).value != 0;
        match &expression.form {
            Form::Integer(integer) => *integer,
            Form::Unary(Unary::Not, inner) => (!truth(inner)).into(),
            Form::Binary(Binary::And, a, b) => (truth(a) && truth(b)).into(),
            Form::Binary(Binary::Or, a, b) => (truth(a) || truth(b)).into(),
            Form::Binary(operator, a, b) => fold(a).apply(*operator, fold(b)).unwrap_or(false.into()),
            _ => false.into(),
        }
    }
    Parser::new(tokens, &[]).expression().is_some_and(|test| fold(&test).value != 0)
}

/// Most lists have one or two items, and a `Vec` that is pushed to would make room for four.
type Items<T> = SmallVec<[T; 8]>;

fn exact<T>(items: Items<T>) -> Vec<T> {
    let mut list = Vec::with_capacity(items.len());
    list.extend(items);
    list
}

impl From<Vec<Statement>> for Block {
    fn from(statements: Vec<Statement>) -> Self {
        Self(BlockContents { text: None, statements: statements.into() }.into())
    }
}

impl Block {
    /// The text between its braces, if that was put off.
    pub(crate) fn span(&self) -> Option<Span> {
        self.0.text.as_ref().map(|text| Span::new(text.file.id, text.range.clone()))
    }

    pub(crate) fn is_parsed(&self) -> bool {
        self.0.statements.get().is_some()
    }

    /// Parsed on first use.
    pub(crate) fn statements(&self) -> &[Statement] {
        self.0.statements.get_or_init(|| {
            let Some(text) = &self.0.text else { return Vec::new() };
            let tokens = text.tokens();
            Parser::new(&tokens.list, &tokens.blocks).statements()
        })
    }
}

struct Parser<'a> {
    tokens: &'a [Token],
    blocks: &'a [Excerpt],
    at: usize,
    depth: usize,
    tries: usize,
}

impl<'a> Parser<'a> {
    fn new(tokens: &'a [Token], blocks: &'a [Excerpt]) -> Self {
        Self { tokens, blocks, at: 0, depth: 0, tries: (tokens.len() + 16) * TRIES_PER_TOKEN }
    }

    fn is_at_end(&self) -> bool {
        self.at >= self.tokens.len()
    }

    fn peek_at(&self, ahead: usize) -> &'static str {
        self.tokens.get(self.at + ahead).map_or("", |token| token.text.as_ref())
    }

    fn peek(&self) -> &'static str {
        self.peek_at(0)
    }

    fn kind_at(&self, ahead: usize) -> Option<Kind> {
        self.tokens.get(self.at + ahead).map(|token| token.kind)
    }

    fn eat(&mut self, text: &str) -> bool {
        let is_next = self.peek() == text;
        self.at += usize::from(is_next);
        is_next
    }

    fn expect(&mut self, text: &str) -> Option<()> {
        self.eat(text).then_some(())
    }

    /// A word that is no keyword.
    fn name(&mut self) -> Option<Name> {
        let token =
            self.tokens.get(self.at).filter(|it| it.kind == Kind::Word && !types::is_keyword(&it.text))?;
        self.at += 1;
        Some(token.text)
    }

    /// From the token at `start` to the last one read. There must be a token.
    fn span_from(&self, start: usize) -> Span {
        let last = self.tokens.len() - 1;
        let (first, end) =
            (self.tokens[start.min(last)].span, self.tokens[self.at.saturating_sub(1).min(last)].span);
        if first.file == end.file && first.start <= end.end { Span { end: end.end, ..first } } else { first }
    }

    /// Goes back to where it was if `parse` fails.
    fn attempt<T>(&mut self, parse: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        self.tries = self.tries.checked_sub(1).filter(|_| self.depth < MAX_NESTING)?;
        let start = self.at;
        self.depth += 1;
        let parsed =
            if self.depth % UNCHECKED_LEVELS == 1 { with_stack(|| parse(self)) } else { parse(self) };
        self.depth -= 1;
        if parsed.is_none() {
            self.at = start;
        }
        parsed
    }

    /// Goes past one token, or past all that it opens.
    fn skip_group(&mut self) {
        let mut depth = 0;
        while !self.is_at_end() {
            match self.peek() {
                "(" | "[" | "{" => depth += 1,
                ")" | "]" | "}" => depth -= 1,
                _ => {}
            }
            self.at += 1;
            if depth <= 0 {
                return;
            }
        }
    }

    /// Goes past the next `;` or block, and at least one token.
    fn skip_to_end(&mut self) {
        loop {
            let is_last = matches!(self.peek(), ";" | "{}" | "{");
            self.skip_group();
            if is_last || matches!(self.peek(), "}" | "") {
                return;
            }
        }
    }

    /// Gives whether there were any.
    #[inline]
    fn skip_attributes(&mut self) -> bool {
        let start = self.at;
        loop {
            match self.peek() {
                "[" if self.peek_at(1) == "[" => {}
                "__attribute__" | "alignas" | "__declspec" if self.peek_at(1) == "(" => self.at += 1,
                _ => return self.at > start,
            }
            self.skip_group();
        }
    }

    fn block(&mut self) -> Option<Block> {
        if let Some(Kind::Block(index)) = self.kind_at(0) {
            self.at += 1;
            let text = self.blocks.get(index as usize)?.clone();
            return Some(Block(BlockContents { text: Some(text), statements: OnceLock::new() }.into()));
        }
        self.expect("{")?;
        let statements = self.statements();
        self.expect("}")?;
        Some(statements.into())
    }
}
