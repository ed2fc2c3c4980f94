//! Builds, slices and patches `bits` values.

use super::Evaluator;
use crate::records::fault::{Evaluated, Fault};
use crate::records::limits::{BYTES_PER_STEP, MAX_BITS};
use crate::records::operators::lists;
use crate::records::scope::Scope;
use crate::records::tree::{Assignment, Expr, Piece, Type};
use crate::records::{Data, Value};
use crate::span::Span;

impl Evaluator<'_> {
    /// `{a, b}`
    pub(super) fn join_bits(&mut self, parts: &[Expr], scope: &Scope, span: Span) -> Evaluated<Data> {
        let mut bits = Vec::new();
        for part in parts.iter().rev() {
            let part = self.eval(part, scope, &Type::Bit);
            match &part.data {
                Data::Bits(more) => bits.extend_from_slice(more),
                Data::Int(bit @ (0 | 1)) => bits.push(Some(*bit == 1)),
                Data::Unset => bits.push(None),
                _ => return Err(part.is_not("a bit")),
            }
            if bits.len() > MAX_BITS {
                return Err(Fault::new(span, format!("this is wider than {MAX_BITS} bits, the limit")));
            }
        }
        Ok(Data::Bits(bits.into()))
    }

    /// `base{7-0}`
    pub(super) fn slice_bits(
        &mut self,
        base: &Expr,
        pieces: &[Piece],
        scope: &Scope,
        span: Span,
    ) -> Evaluated<Data> {
        let base = self.eval(base, scope, &Type::Int);
        let bit = |index: &Value| match &base.data {
            Data::Bits(bits) => lists::element(bits, index).copied(),
            Data::Int(int) => Ok(Some(int >> lists::position(64, index)? & 1 == 1)),
            Data::Unset => Ok(None),
            _ => Err(base.is_not("bits or an integer")),
        };
        self.indices(pieces, scope, span)?.iter().rev().map(bit).collect::<Evaluated<_>>().map(Data::Bits)
    }

    /// `let field{7-0} = value`
    pub(super) fn set_bits(
        &mut self,
        field: &Value,
        assignment: &Assignment,
        scope: &Scope,
    ) -> Evaluated<Value> {
        let span = assignment.name.span;
        let mut bits = match &field.data {
            Data::Bits(bits) => bits.to_vec(),
            Data::Error => return Ok(field.clone()),
            _ => return Err(Fault::new(span, format!("`{}` has no bits to set", assignment.name.value))),
        };
        self.charge(bits.len() / BYTES_PER_STEP, span)?;
        let indices = self.indices(&assignment.bits, scope, span)?;
        let value = self.eval_as(&assignment.value, scope, &Type::Bits(indices.len()));
        // Bits may stay unresolved, as those of an instruction's operands do.
        let new = if let Data::Bits(new) = &value.data { &**new } else { &[] };
        for (place, index) in indices.iter().rev().enumerate() {
            let position = lists::position(bits.len(), index)?;
            bits[position] = new.get(place).copied().flatten();
        }
        Ok(Value { data: Data::Bits(bits.into()), span: value.span })
    }
}
