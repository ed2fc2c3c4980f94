//! Lowers values.

use std::sync::Arc;

use cclint_syntax::ast::{self, ValueKind};

use super::Lowerer;
use crate::records::Data;
use crate::records::fault::{SYNTAX, UNDEFINED_NAME, error};
use crate::records::operators::{self, Form, TypeArgument};
use crate::records::tree::{Bound, Expr, ExprKind, Global, Instance, Iteration, IterationKind, Piece};
use crate::span::{Name, Span};
use crate::spelling::did_you_mean;
use crate::stack::with_stack;

const ERROR: ExprKind = ExprKind::Constant(Data::Error);

impl Lowerer<'_, '_> {
    pub(super) fn expr(&mut self, value: &ast::Value) -> Expr {
        let span = self.span(value.range);
        Expr { kind: with_stack(|| self.expr_kind(&value.kind, span)), span }
    }

    pub(super) fn bound(&mut self, value: &ast::Value) -> Bound {
        let saw_field_before = std::mem::take(&mut self.saw_field);
        let bound = Bound { expr: Arc::new(self.expr(value)), is_late: self.saw_field };
        self.saw_field |= saw_field_before;
        bound
    }

    /// In a record's name, a word that is no variable stands for itself.
    pub(super) fn record_name(&mut self, value: &ast::Value) -> Expr {
        let mut name = self.expr(value);
        let first = match &mut name.kind {
            ExprKind::Paste(operands) => &mut operands[0].kind,
            kind => kind,
        };
        if let ExprKind::Global(global) = first {
            *first = ExprKind::Constant(Data::String(Arc::from(&*global.name)));
        }
        name
    }

    fn exprs(&mut self, values: &[ast::Value]) -> Vec<Expr> {
        values.iter().map(|value| self.expr(value)).collect()
    }

    fn boxed(&mut self, value: &ast::Value) -> Box<Expr> {
        Box::new(self.expr(value))
    }

    pub(super) fn pieces(&mut self, pieces: &[ast::RangePiece]) -> Vec<Piece> {
        let lower = |piece: &ast::RangePiece| Piece {
            first: self.expr(&piece.first),
            last: piece.last.as_ref().map(|last| self.expr(last)),
        };
        pieces.iter().map(lower).collect()
    }

    fn expr_kind(&mut self, kind: &ValueKind, span: Span) -> ExprKind {
        match kind {
            ValueKind::Unset => ExprKind::Constant(Data::Unset),
            ValueKind::Bool(bit) => ExprKind::Constant(Data::Int((*bit).into())),
            ValueKind::Int(int) => ExprKind::Constant(Data::Int(*int)),
            ValueKind::Binary { value, width } => ExprKind::Constant(Data::bits_of(*value, *width as usize)),
            ValueKind::String(text) | ValueKind::Code(text) => {
                ExprKind::Constant(Data::String(Arc::from(&**text)))
            }
            ValueKind::Identifier(name) => self.identifier(Name::from(&**name), span),
            ValueKind::Bits(bits) => ExprKind::Bits(self.exprs(bits)),
            ValueKind::List { elements, element_type } => {
                ExprKind::List(self.exprs(elements), element_type.as_ref().map(|ty| self.ty(ty)))
            }
            ValueKind::Dag { operator, arguments } => {
                let lower = |node: &ast::DagArgument| {
                    (self.expr(&node.value), node.name.as_ref().map(|name| Arc::from(&*name.text)))
                };
                ExprKind::Dag([&**operator].into_iter().chain(arguments).map(lower).collect())
            }
            ValueKind::Instance(instance) => ExprKind::Instance(Box::new(Instance {
                class: self.name(&instance.name),
                position: self.position,
                arguments: self.arguments(&instance.arguments),
            })),
            ValueKind::Operator { name, ty, operands } => self.operator(name, ty.as_deref(), operands),
            ValueKind::Paste(operands) => ExprKind::Paste(self.exprs(operands)),
            ValueKind::Field { base, name } => ExprKind::Member(self.boxed(base), self.name(name)),
            ValueKind::BitSlice { base, pieces } => ExprKind::BitSlice(self.boxed(base), self.pieces(pieces)),
            ValueKind::ListSlice { base, pieces, has_trailing_comma } => match &pieces[..] {
                [ast::RangePiece { first, last: None }] if !has_trailing_comma => {
                    ExprKind::Element(self.boxed(base), self.boxed(first))
                }
                _ => ExprKind::ListSlice(self.boxed(base), self.pieces(pieces)),
            },
            ValueKind::Ranges(pieces) => ExprKind::Ranges(self.pieces(pieces)),
            ValueKind::Error => ERROR,
        }
    }

    fn identifier(&mut self, name: Name, span: Span) -> ExprKind {
        let may_be_inherited = self.record.as_ref().is_some_and(|record| record.is_incomplete);
        self.in_scope(name, span).unwrap_or(ExprKind::Global(Global {
            name,
            position: self.position,
            may_be_inherited,
        }))
    }

    fn operator(
        &mut self,
        name: &ast::Identifier,
        ty: Option<&ast::Type>,
        operands: &[ast::Value],
    ) -> ExprKind {
        let (word, span) = (&*name.text, self.span(name.range));
        let Some(signature) = operators::signature(word) else {
            let message = format!("there is no operator `!{word}`{}", did_you_mean(word, operators::names()));
            self.evaluator.report(error(UNDEFINED_NAME, span, message));
            return ERROR;
        };
        let complaint = match (signature.type_argument, ty) {
            (TypeArgument::Required, None) => {
                Some(format!("`!{word}` needs a type, as in `!{word}<Register>(…)`"))
            }
            (TypeArgument::None, Some(_)) => Some(format!("`!{word}` takes no type")),
            _ => signature.check_count(operands.len()).map(|expected| format!("`!{word}` takes {expected}")),
        };
        if let Some(message) = complaint {
            if !operands.iter().any(|operand| operand.kind == ValueKind::Error) {
                self.evaluator.report(error(SYNTAX, span, message));
            }
            return ERROR;
        }
        match signature.form {
            Form::Plain(operator) => {
                ExprKind::Operator(operator, ty.map(|ty| self.ty(ty)), self.exprs(operands))
            }
            form => self
                .iteration(form, operands)
                .map_or(ERROR, |iteration| ExprKind::Iteration(Box::new(iteration))),
        }
    }

    fn iteration(&mut self, form: Form, operands: &[ast::Value]) -> Option<Iteration> {
        if let [start, sequence, accumulator, variable, body] = operands {
            let (accumulator, variable) = (self.loop_variable(accumulator)?, self.loop_variable(variable)?);
            let kind = IterationKind::Fold { accumulator, start: self.expr(start) };
            let body = self.with_locals(&[accumulator, variable], |this| this.expr(body));
            return Some(Iteration { kind, variable, sequence: self.expr(sequence), body });
        }
        let variable = self.loop_variable(&operands[0])?;
        let kind = match form {
            Form::Filter => IterationKind::Filter,
            Form::Sort => IterationKind::Sort,
            _ => IterationKind::Map,
        };
        let body = self.with_locals(&[variable], |this| this.expr(&operands[2]));
        Some(Iteration { kind, variable, sequence: self.expr(&operands[1]), body })
    }

    fn loop_variable(&mut self, operand: &ast::Value) -> Option<Name> {
        match &operand.kind {
            ValueKind::Identifier(name) => return Some(Name::from(&**name)),
            ValueKind::Error => {}
            _ => self.evaluator.report(error(SYNTAX, self.span(operand.range), "expected a variable's name")),
        }
        None
    }
}
