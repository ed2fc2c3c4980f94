//! Values that reach a convention as several parts.

pub(super) mod aggregate_straddle;
pub(super) mod illegal_type_rule;
pub(super) mod split_alignment;
pub(super) mod split_indirect;
pub(super) mod split_straddle;

use crate::exploration::{Input, Trace};
use crate::target::RuleId;

fn is_split_in_two(input: &Input) -> bool {
    input.is_split() && input.parts.len() == 2
}

/// The rules that put an argument's parts in a register and on the stack, if it has both.
fn straddling_rules(trace: &Trace) -> Option<(RuleId, RuleId)> {
    let parts = || trace.parts.iter().filter(|part| !part.is_indirect && trace.is_assigned());
    let in_register = parts().find(|part| !part.registers.is_empty() && !part.is_on_stack)?;
    Some((in_register.placing_rule()?, parts().find(|part| part.is_on_stack)?.placing_rule()?))
}
