//! One thing that running code asks of a call, in a form that can be put to another.

use super::{Call, Query};
use crate::span::{Name, Names};
use crate::types::Flags;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ask {
    CallingConv(Name),
    AnyCallingConv(Names),
    Variadic,
    Query(Query),
    PartQuery(Query),
    Flag(Flags),
}

impl Ask {
    pub(crate) fn put_to(self, call: &mut dyn Call) -> bool {
        match self {
            Self::CallingConv(id) => call.has_calling_conv(id),
            Self::AnyCallingConv(ids) => call.has_any_calling_conv(ids),
            Self::Variadic => call.is_variadic(),
            Self::Query(query) => call.holds(query),
            Self::PartQuery(query) => call.holds_for_part(query),
            Self::Flag(flag) => call.has_flag(flag),
        }
    }
}
