//! Evaluated values, each with the place where the user wrote it.

use std::sync::Arc;

use super::RecordId;
use crate::span::Span;

#[derive(Clone, Debug)]
pub struct Value {
    pub data: Data,
    /// Passing through a template argument, a variable or a list operator does not change it.
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Data {
    /// `?`
    Unset,
    /// It could not be evaluated, and the cause has been reported.
    Error,
    /// An `int` or a `bit`.
    Int(i64),
    /// The least significant bit first; `None` is unset.
    Bits(Arc<[Option<bool>]>),
    /// A `string` or `code`.
    String(Arc<str>),
    List(Arc<[Value]>),
    Dag(Arc<Dag>),
    Record(RecordId),
}

#[derive(Clone, Debug)]
pub struct Dag {
    pub operator: DagArgument,
    pub arguments: Vec<DagArgument>,
}

#[derive(Clone, Debug)]
pub struct DagArgument {
    pub value: Value,
    /// Without the `$`.
    pub name: Option<Arc<str>>,
}

impl Data {
    pub(super) fn bits_of(int: i64, width: usize) -> Self {
        Data::Bits((0..width).map(|bit| Some(bit < 64 && int >> bit & 1 == 1)).collect())
    }
}

impl Value {
    pub(super) fn error(span: Span) -> Self {
        Self { data: Data::Error, span }
    }

    pub fn is_error(&self) -> bool {
        matches!(self.data, Data::Error)
    }

    pub fn is_unset(&self) -> bool {
        matches!(self.data, Data::Unset)
    }

    /// An `int`, a `bit`, or `bits` that are all set.
    pub fn as_int(&self) -> Option<i64> {
        match &self.data {
            Data::Int(int) => Some(*int),
            Data::Bits(bits) if bits.len() <= 64 => {
                bits.iter().rev().try_fold(0, |int: i64, bit| Some(int << 1 | i64::from((*bit)?)))
            }
            _ => None,
        }
    }

    pub fn as_str(&self) -> Option<&str> {
        match &self.data {
            Data::String(text) => Some(text),
            _ => None,
        }
    }

    pub fn as_list(&self) -> Option<&[Value]> {
        match &self.data {
            Data::List(elements) => Some(elements),
            _ => None,
        }
    }

    pub fn as_dag(&self) -> Option<&Dag> {
        match &self.data {
            Data::Dag(dag) => Some(dag),
            _ => None,
        }
    }

    pub fn as_record(&self) -> Option<RecordId> {
        match self.data {
            Data::Record(id) => Some(id),
            _ => None,
        }
    }
}
