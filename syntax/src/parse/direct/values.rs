//! Values.

use super::{MAX_SUFFIXES, Parser};
use crate::ast::*;
use crate::lexer::TokenKind::{self, Mark, Word};
use crate::parse::literals;

/// What a `{` means after a value.
#[derive(Clone, Copy, PartialEq)]
enum Brace {
    SelectsBits,
    OpensBody,
}

impl Parser<'_> {
    pub(super) fn value(&mut self) -> Option<Value> {
        self.pasted(Brace::SelectsBits)
    }

    pub(super) fn record_name(&mut self) -> Option<Value> {
        self.pasted(Brace::OpensBody)
    }

    fn pasted(&mut self, brace: Brace) -> Option<Value> {
        let first = self.nested(|this| this.suffixed(brace))?;
        if !self.is_at(b'#') {
            return Some(first);
        }
        let (start, mut operands) = (first.range.start, vec![first]);
        while self.eat(b'#') {
            operands.push(self.nested(|this| this.suffixed(brace))?);
        }
        Some(Value { kind: ValueKind::Paste(operands), range: self.since(start) })
    }

    fn suffixed(&mut self, brace: Brace) -> Option<Value> {
        let start = self.token.range.start;
        let mut kind = self.atom(brace)?;
        for _ in 0..=MAX_SUFFIXES {
            let base = Value { kind, range: self.since(start) };
            kind = if !self.is_at_ellipsis() && self.eat(b'.') {
                ValueKind::Field { base: base.into(), name: self.name()? }
            } else if self.eat(b'[') {
                let pieces = self.range_pieces(b']')?;
                ValueKind::ListSlice { base: base.into(), pieces, has_trailing_comma: false }
            } else if brace == Brace::SelectsBits && self.eat(b'{') {
                ValueKind::BitSlice { base: base.into(), pieces: self.range_pieces(b'}')? }
            } else {
                return Some(base);
            };
        }
        None
    }

    fn atom(&mut self, brace: Brace) -> Option<ValueKind> {
        if let Some(name) = self.name() {
            return Some(match self.is_at(b'<') {
                true => ValueKind::Instance(self.class_ref(name)?.into()),
                false => ValueKind::Identifier(name.text),
            });
        }
        let (kind, text) = (self.token.kind, self.peek());
        match kind {
            TokenKind::Operator => return self.operation(),
            TokenKind::String => return self.strings().map(ValueKind::String),
            _ => {}
        }
        let range = self.advance();
        Some(match kind {
            Word if matches!(text, "true" | "false") => ValueKind::Bool(text == "true"),
            Word => literals::integer(text)?,
            Mark(b'-') if self.token.kind == Word && self.token.range.start == range.end => {
                literals::integer(range.to(self.advance()).of(self.text))?
            }
            TokenKind::Code => ValueKind::Code(literals::code(text)),
            Mark(b'?') => ValueKind::Unset,
            Mark(b'{') if brace == Brace::SelectsBits => {
                ValueKind::Bits(self.commas_until(b'}', Self::value)?)
            }
            Mark(b'[') => self.list()?,
            Mark(b'(') => self.dag()?,
            _ => return None,
        })
    }

    fn strings(&mut self) -> Option<String> {
        let mut joined = String::new();
        while self.token.kind == TokenKind::String {
            let quoted = Some(self.advance().of(self.text)).filter(|text| !text.contains('\r'))?;
            let string = literals::string(quoted).ok()?;
            joined = if joined.is_empty() { string } else { joined + &string };
        }
        Some(joined)
    }

    fn list(&mut self) -> Option<ValueKind> {
        let mut elements = Vec::new();
        while !self.eat(b']') {
            elements.push(self.value()?);
            (self.eat(b',') || self.is_at(b']')).then_some(())?;
        }
        Some(ValueKind::List { elements, element_type: self.type_in_angles()? })
    }

    fn dag(&mut self) -> Option<ValueKind> {
        let operator = self.named_value()?.into();
        Some(ValueKind::Dag { operator, arguments: self.commas_until(b')', Self::dag_argument)? })
    }

    fn dag_argument(&mut self) -> Option<DagArgument> {
        let Some(name) = self.marked_name(TokenKind::Variable) else { return self.named_value() };
        Some(DagArgument { value: Value { kind: ValueKind::Unset, range: name.range }, name: Some(name) })
    }

    fn named_value(&mut self) -> Option<DagArgument> {
        let value = self.value()?;
        let name = if self.eat(b':') { Some(self.marked_name(TokenKind::Variable)?) } else { None };
        Some(DagArgument { value, name })
    }

    fn operation(&mut self) -> Option<ValueKind> {
        let (name, ty) = (self.marked_name(TokenKind::Operator)?, self.type_in_angles()?);
        self.expect(b'(')?;
        let clause = |this: &mut Self| Some([this.value()?, this.expect(b':').and_then(|()| this.value())?]);
        let operands = match &*name.text {
            "switch" => return None,
            "cond" => self.commas_until(b')', clause)?.into_flattened(),
            _ => self.commas_until(b')', Self::value)?,
        };
        Some(ValueKind::Operator { name, ty, operands })
    }

    fn is_at_ellipsis(&self) -> bool {
        self.is_at(b'.') && self.lexer.bytes[self.token.range.start as usize..].starts_with(b"...")
    }

    fn range_piece(&mut self) -> Option<RangePiece> {
        let first = self.value()?;
        let marks = if self.is_at_ellipsis() { 3 } else { usize::from(self.is_at(b'-')) };
        (0..marks).for_each(|_| _ = self.advance());
        Some(RangePiece { first, last: if marks > 0 { Some(self.value()?) } else { None } })
    }

    /// One or more, and then the closing mark.
    pub(super) fn range_pieces(&mut self, closer: u8) -> Option<Vec<RangePiece>> {
        self.commas_until(closer, Self::range_piece).filter(|pieces| !pieces.is_empty())
    }

    /// What a `foreach` goes through. Braces there hold ranges, not bits.
    pub(super) fn loop_values(&mut self) -> Option<Value> {
        let start = self.token.range.start;
        let pieces = match self.eat(b'{') {
            true => self.range_pieces(b'}')?,
            false => match self.range_piece()? {
                RangePiece { first, last: None } if !is_integer(&first) => return Some(first),
                piece => vec![piece],
            },
        };
        Some(Value { kind: ValueKind::Ranges(pieces), range: self.since(start) })
    }
}

fn is_integer(value: &Value) -> bool {
    matches!(value.kind, ValueKind::Int(_) | ValueKind::Binary { .. })
}
