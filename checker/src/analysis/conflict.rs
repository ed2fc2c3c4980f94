//! A value in a register that the function's save list holds. Three lints ask for these.

use crate::exploration::CallSet;
use crate::layout::Layout;
use crate::span::{Name, Span, Spanned};
use crate::target::{RegisterId, RuleId};

#[derive(Debug)]
pub(crate) struct SaveConflict {
    /// The rule that gives the value its register.
    pub rule: RuleId,
    pub register: RegisterId,
    pub list: Name,
    /// The names alone pair the list with the convention.
    pub is_guess: bool,
    pub saved: Spanned<RegisterId>,
    pub call_set: CallSet,
    pub layout: Layout,
    /// Where the callee's lowering takes the register out of the list.
    pub dropped_at: Option<Span>,
    /// The callee's lowering could be run to its end, or has no means to change the list.
    pub is_lowering_known: bool,
}
