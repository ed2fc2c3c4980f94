//! What the backend's C++ says about its ABI. Whatever cannot be read is left out.

mod alternatives;
mod data_layout;
mod legal_types;
mod parts;
mod reader;
mod registers;
mod runs;
mod stack;
#[cfg(test)]
mod tests;
mod uses;
mod variadics;

use std::collections::BTreeMap;

use alternatives::Alternatives;
use reader::Reader;
pub use reader::logic::without_queries;
use uses::Uses;

use super::source::CppSources;
use crate::call::Condition;
use crate::span::{Name, Span, Spanned};
use crate::types::{DataLayout, ValueType};

#[derive(Clone, Debug, Default)]
pub struct Facts {
    /// Whether there is any call lowering to read. If not, a missing fact proves nothing.
    pub has_lowering: bool,
    pub legal_types: Vec<LegalType>,
    /// Some `addRegisterClass` could not be read, so more types may be legal.
    pub legal_types_incomplete: bool,
    /// An override of `getRegisterTypeForCallingConv`, and when it may change each legal type.
    pub part_type_override: Option<Spanned<BTreeMap<ValueType, Condition>>>,
    /// `softPromoteHalfType` returns true, and `useFPRegsForHalfType` does not.
    pub half_as_integer: Option<Span>,
    pub uses: Vec<ConventionUse>,
    /// Each convention that the C++ names anywhere outside comments and declarations.
    pub mentioned: Vec<Spanned<Name>>,
    pub can_lower_return: Option<Span>,
    pub variadics: Variadics,
    pub consecutive: Option<Spanned<Consecutive>>,
    pub save_lists: Vec<SaveListUse>,
    /// Registers that `getReservedRegs` sets under no condition.
    pub always_reserved: Vec<Spanned<Name>>,
    pub data_layout: Option<Spanned<DataLayout>>,
    /// `setMinStackArgumentAlignment`, in bytes.
    pub min_stack_argument_align: Option<Spanned<u64>>,
}

#[derive(Clone, Debug)]
pub struct LegalType {
    /// The C++ does not give the size of an opaque type such as `x86mmx`, so that is 0.
    pub ty: ValueType,
    pub condition: Condition,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Site {
    FormalArguments,
    CallOperands,
    /// `AnalyzeReturn` or `CheckReturn`.
    Return,
    CallResult,
}

/// One way in which a convention, generated or written in C++, comes to be run.
#[derive(Clone, Debug)]
pub struct ConventionUse {
    pub convention: Name,
    pub site: Site,
    /// Over queries, the calling convention, `isVarArg`, and `Flags::UNNAMED` for `!IsFixed`.
    pub condition: Condition,
    /// Bytes allocated on the same `CCState` beforehand; the first whose condition holds counts.
    pub stack_start: Vec<(Condition, Spanned<u64>)>,
    /// Run by SelectionDAG's own lowering, and not only by FastISel, GlobalISel or a tail-call check.
    pub is_primary: bool,
    /// The backend picks the parts for it in a loop of its own, by more than `condition` says, or has
    /// already run another convention on the same call.
    pub is_partial: bool,
    /// Where the convention is named.
    pub span: Span,
}

#[derive(Clone, Debug, Default)]
pub struct Variadics {
    /// The function that lowers `va_start`, and whether it fills in a struct or a lone pointer.
    pub va_start: Option<Spanned<crate::call::VaList>>,
    /// `VAARG` is left to the generic expansion for every type and subtarget.
    pub generic_va_arg: Option<Span>,
    /// `VAARG` is lowered by hand or promoted, at least somewhere.
    pub custom_va_arg: Option<Span>,
    /// Where a variadic callee stores its unused argument registers.
    pub spills: Option<Span>,
    /// Where the backend refuses variadic functions.
    pub refused: Option<Span>,
}

/// Which arguments `functionArgumentNeedsConsecutiveRegisters` accepts.
#[derive(Clone, Debug, Default)]
pub struct Consecutive {
    pub arrays: bool,
    pub types: Vec<ValueType>,
}

/// A list that `getCalleeSavedRegs` or `getCallPreservedMask` returns.
#[derive(Clone, Debug)]
pub struct SaveListUse {
    pub list: Name,
    pub condition: Condition,
    pub span: Span,
}

impl Facts {
    /// `conventions` are the names that the TableGen defines.
    pub fn read(cpp: &CppSources, conventions: &[Name]) -> Self {
        let classes = Alternatives::of_lowering(&Reader::new(cpp));
        let read_calls = || {
            let reader = Reader::new(cpp);
            let Uses { uses, receivers } = uses::read(&reader, conventions, &classes);
            (uses, variadics::read_callee(&reader.refreshed(), &receivers), !receivers.is_empty())
        };
        let ((uses, variadics, has_lowering), rest) =
            rayon::join(read_calls, || Self::read_rest(cpp, conventions, &classes));
        let Variadics { generic_va_arg, custom_va_arg, .. } = rest.variadics;
        let variadics = Variadics { generic_va_arg, custom_va_arg, ..variadics };
        Self { has_lowering, uses, variadics, ..rest }
    }

    fn read_rest(cpp: &CppSources, conventions: &[Name], classes: &Alternatives<'_>) -> Self {
        let reader = Reader::new(cpp);
        let (legal_types, legal_types_incomplete) = legal_types::read(&reader, classes);
        let reader = reader.refreshed();
        let part_type_override = parts::type_override(&reader, &legal_types);
        let reader = &reader.refreshed();
        Self {
            part_type_override,
            legal_types,
            legal_types_incomplete,
            half_as_integer: parts::half_as_integer(reader),
            consecutive: parts::consecutive(reader),
            mentioned: uses::mentioned(cpp, conventions),
            can_lower_return: cpp.function_span("CanLowerReturn"),
            variadics: variadics::read_va_arg(reader),
            always_reserved: registers::always_reserved(reader),
            data_layout: data_layout::read(reader),
            min_stack_argument_align: variadics::min_stack_argument_align(reader),
            save_lists: registers::save_lists(reader),
            ..Self::default()
        }
    }
}
