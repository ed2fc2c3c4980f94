//! What a run asked about the call.

use smallvec::SmallVec;

use super::Machine;
use crate::call::{Call, Query};
use crate::span::Name;

#[derive(Default)]
pub struct Transcript {
    /// Each question once, in order.
    pub answers: SmallVec<[(Ask, bool); 4]>,
    /// The run also used earlier locations or pending parts, or it changed flags.
    pub is_incomplete: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ask {
    CallingConv(Name),
    Variadic,
    Query(Query),
    PartQuery(Query),
}

impl Ask {
    pub fn put_to(self, call: &mut dyn Call) -> bool {
        match self {
            Self::CallingConv(id) => call.has_calling_conv(id),
            Self::Variadic => call.is_variadic(),
            Self::Query(query) => call.holds(query),
            Self::PartQuery(query) => call.holds_for_part(query),
        }
    }
}

impl Machine<'_, '_> {
    pub(super) fn ask_call(&mut self, ask: Ask) -> bool {
        let answer = ask.put_to(self.state.call);
        if !self.transcript.answers.contains(&(ask, answer)) {
            self.transcript.answers.push((ask, answer));
        }
        answer
    }
}
