//! What an expression evaluates to.

use super::{CellId, Integer, Place};
use crate::cxx::library::FunctionId;
use crate::span::{Name, Span};

/// Strings are interned, so a loop must not be able to grow one without end.
const MAX_TEXT: usize = 4096;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Value<T> {
    Void,
    Integer(Integer),
    Enumerator(Name, Integer),
    /// A qualified name that nothing defines. It is taken for an enumerator, equal only to itself.
    Symbol(Name),
    /// A string of any type.
    Text(Name),
    Null,
    Pointer(Place),
    /// What a field that is a reference holds. Reading the field follows it.
    Reference(Place),
    Object(CellId),
    /// A pointer to an object, smart or not.
    Address(CellId),
    /// An array or a container.
    List(CellId),
    /// A `std::optional`, with the list that holds its value.
    Optional(Option<CellId>),
    Function(FunctionId),
    Closure(CellId),
    Host(T),
    /// With the expression that it first came from.
    Unknown(Span),
}

/// A value, and where it is kept if it can be written.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Operand<T> {
    pub value: Value<T>,
    pub place: Option<Place>,
}

impl<T: Copy> Value<T> {
    pub(crate) fn int(value: i64) -> Self {
        Self::Integer(Integer::new(value, 32, true))
    }

    pub(crate) fn unsigned(value: u32) -> Self {
        Self::Integer(Integer::new(value.into(), 32, false))
    }

    /// A `size_t` or a `uint64_t`.
    pub(crate) fn size(value: u64) -> Self {
        Self::Integer(Integer::new(value as i64, 64, false))
    }

    /// `None` if it is too long.
    pub(crate) fn checked_text(text: &str) -> Option<Self> {
        (text.len() <= MAX_TEXT).then(|| text.into())
    }

    pub(crate) fn integer(self) -> Option<Integer> {
        match self {
            Self::Integer(integer) | Self::Enumerator(_, integer) => Some(integer),
            _ => None,
        }
    }

    pub(crate) fn number(self) -> Option<i64> {
        self.integer().map(|integer| integer.value)
    }

    pub(crate) fn text(self) -> Option<&'static str> {
        if let Self::Text(text) = self { Some(text.as_ref()) } else { None }
    }

    /// The name of an enumerator, defined or not.
    pub(crate) fn symbol(self) -> Option<Name> {
        if let Self::Enumerator(name, _) | Self::Symbol(name) = self { Some(name) } else { None }
    }

    /// The object that it is or points to.
    pub(crate) fn object(self) -> Option<CellId> {
        if let Self::Object(cell) | Self::Address(cell) = self { Some(cell) } else { None }
    }

    pub(crate) fn item(self) -> Option<T> {
        if let Self::Host(item) = self { Some(item) } else { None }
    }

    /// Why it is unknown, if it is.
    pub(crate) fn cause(self) -> Option<Span> {
        if let Self::Unknown(cause) = self { Some(cause) } else { None }
    }
}

impl<T> From<bool> for Value<T> {
    fn from(value: bool) -> Self {
        Self::Integer(value.into())
    }
}

impl<T> From<&str> for Value<T> {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl<T> From<Value<T>> for Operand<T> {
    fn from(value: Value<T>) -> Self {
        Self { value, place: None }
    }
}
