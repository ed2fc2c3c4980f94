//! What several lints need.

pub(super) mod banks;
pub(super) mod edits;
pub(super) mod phrases;

use crate::analysis::{Analysis, Standing};
use crate::assignment::LegalSource;
use crate::assignment::Program;
use crate::backend::Backend;
use crate::call::Condition;
use crate::exploration::{Input, POINTER_ATTRIBUTES};
use crate::target::RuleId;
use crate::types::Flags;

/// The entry conventions that are handed whole argument lists.
pub(super) fn argument_analyses(backend: &Backend) -> impl Iterator<Item = &Analysis> {
    answerable_analyses(backend).filter(|analysis| analysis.is_for_arguments())
}

/// The entry conventions that cannot choose what they are given.
pub(super) fn answerable_analyses(backend: &Backend) -> impl Iterator<Item = &Analysis> {
    backend.analyses().iter().filter(|analysis| analysis.entry.standing != Standing::Auxiliary)
}

/// Whether the legal types are those of the register classes in a backend with several subtargets.
/// No one subtarget need have them all, and some classes serve only single instructions.
pub(super) fn blends_subtargets(backend: &Backend, analysis: &Analysis) -> bool {
    let mut own = backend.loaded.records.files.iter().filter(|file| !file.id.is_llvm_header());
    analysis.lowering.legal.source == LegalSource::RegisterClasses
        && *backend.has_features.get_or_init(|| own.any(|file| file.text.contains("SubtargetFeature<")))
}

/// Whether it is `sret`, `nest` or their kin, for which ABIs set registers aside.
pub(super) fn is_special(input: &Input) -> bool {
    input.flags().intersects(Flags::from_iter(POINTER_ATTRIBUTES))
}

/// Whether a delegation picks an ABI. A callee with no rule for integers is only a helper
/// for one bank of registers.
pub(super) fn chooses_abi(program: &Program, rule: RuleId) -> bool {
    let compiled = program.compiled(rule);
    let serves_integers = |rule: RuleId| match &program.compiled(rule).types {
        Some(types) => types.iter().any(|ty| ty.is_scalar_integer()),
        None => program.target[rule].delegate().is_none(),
    };
    compiled.types.is_none()
        && compiled.condition.tests(|test| matches!(test, Condition::CallingConv(_) | Condition::Query(_)))
        && program.target[rule]
            .delegate()
            .is_some_and(|callee| program.closure_rules(callee).any(serves_integers))
}
