//! Fits values to declared types.

use super::Evaluator;
use crate::records::fault::{INVALID_DEFINITION, error};
use crate::records::graph::Content;
use crate::records::limits::BYTES_PER_STEP;
use crate::records::tree::Type;
use crate::records::{Data, Origin, Value};
use crate::span::Span;

impl Evaluator<'_> {
    pub(super) fn convert(&mut self, value: Value, ty: &Type) -> Value {
        let span = value.span;
        self.convert_at(value, ty, span)
    }

    /// What does not fit is reported and becomes an error; in a list, only that element does.
    /// `site` is the expression that gave the value.
    pub(super) fn convert_at(&mut self, value: Value, ty: &Type, site: Span) -> Value {
        if self.has_type(&value, ty) {
            return value;
        }
        let data = match (&value.data, ty) {
            (Data::List(elements), Type::List(ty)) => Some(Data::List(
                elements.iter().map(|element| self.convert_at(element.clone(), ty, site)).collect(),
            )),
            _ => self.coerce(&value, ty),
        };
        let data = data.unwrap_or_else(|| {
            self.mismatch(&value, ty, site);
            Data::Error
        });
        Value { data, span: value.span }
    }

    /// Whether it is of the type as it stands.
    pub(super) fn has_type(&mut self, value: &Value, ty: &Type) -> bool {
        match (&value.data, ty) {
            (Data::Unset, Type::Bits(_)) => false,
            (Data::Unset | Data::Error, _) | (_, Type::Any) => true,
            (Data::Int(0 | 1), Type::Bit) | (Data::Int(_), Type::Int) => true,
            (Data::String(_), Type::String) | (Data::Dag(_), Type::Dag) => true,
            (Data::Bits(bits), Type::Bits(width)) => bits.len() == *width,
            (Data::List(elements), Type::List(ty)) => {
                !self.spend(elements.len() / 8, value.span)
                    || elements.iter().all(|element| self.has_type(element, ty))
            }
            (&Data::Record(id), &Type::Class(class)) => self.is_a(id, class) || self.is_incomplete(id),
            _ => false,
        }
    }

    /// The conversions among `bit`, `bits` and `int`.
    pub(super) fn coerce(&mut self, value: &Value, ty: &Type) -> Option<Data> {
        if let Type::Bits(width) = ty {
            self.work += width / BYTES_PER_STEP;
        }
        match (&value.data, ty) {
            (Data::Unset, &Type::Bits(width)) => Some(Data::Bits(std::iter::repeat_n(None, width).collect())),
            (&Data::Int(int), &Type::Bits(width)) => {
                let fits = width >= 64 || int >> width == 0 || width > 0 && int >> (width - 1) == -1;
                fits.then(|| Data::bits_of(int, width))
            }
            (Data::Bits(bits), Type::Bit) if bits.len() == 1 => {
                Some(value.as_int().map_or(Data::Unset, Data::Int))
            }
            (Data::Bits(bits), Type::Int) if bits.len() <= 64 => {
                Some(value.as_int().map_or(Data::Unset, Data::Int))
            }
            _ => None,
        }
    }

    fn mismatch(&mut self, value: &Value, ty: &Type, site: Span) {
        let message = format!("expected `{ty}`, found {}", self.describe(value));
        // The value is the culprit unless it comes from afar, by a variable of the user's.
        let is_far = !site.contains(value.span) && !site.file.is_llvm_header();
        let mut finding = error(INVALID_DEFINITION, if is_far { site } else { value.span }, message);
        if is_far && !value.span.file.is_builtin() {
            finding = finding.label(value.span, "the value comes from here");
        }
        if matches!(ty, Type::List(element) if self.has_type(value, element)) {
            finding = finding.help("put it in brackets to make a list");
        }
        self.report(finding);
    }

    pub(super) fn describe(&self, value: &Value) -> String {
        match &value.data {
            Data::Int(int) => format!("the integer {int}"),
            Data::Bits(bits) => format!("`bits<{}>`", bits.len()),
            &Data::Record(id) => {
                let class = match &self.graph[id].content {
                    Content::Pending(pending) | Content::Building(pending, _) => pending.classes().last(),
                    Content::Record(record) => record.classes.last().copied(),
                    _ => None,
                };
                match (self.identity(id), class) {
                    ((_, Origin::Anonymous), Some(class)) => format!("a `{class}`"),
                    ((name, _), Some(class)) => format!("`{name}`, which is a `{class}`"),
                    ((name, _), None) => format!("the record `{name}`"),
                }
            }
            _ => value.kind().to_owned(),
        }
    }
}
