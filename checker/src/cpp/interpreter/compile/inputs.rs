//! Works out what each parameter of a handler or a convention is given.

use super::Compiler;
use crate::cpp::interpreter::code::Input;
use crate::cpp::syntax::Variable;
use crate::types::Flags;

/// The parameters of the function that llvm-tblgen pastes a predicate into, in the order of slots.
pub const PREDICATE_INPUTS: [(&str, Input); 7] = [
    ("ValNo", Input::Number),
    ("ValVT", Input::ValueType),
    ("LocVT", Input::LocationType),
    ("LocInfo", Input::Info),
    ("ArgFlags", Input::Flags),
    ("OrigTy", Input::IrType),
    ("State", Input::State),
];

impl Compiler<'_> {
    /// Goes by type, since conventions written by hand add and drop parameters.
    pub(super) fn set_inputs(&mut self, parameters: &[Variable]) {
        for parameter in parameters {
            let is_free = |input| !self.unit.inputs.contains(&input);
            let name = parameter.name.to_lowercase();
            let input = match &*parameter.ty.name {
                "unsigned" | "int" if is_free(Input::Number) => Input::Number,
                "MVT" | "EVT" if is_free(Input::ValueType) => Input::ValueType,
                "MVT" | "EVT" if is_free(Input::LocationType) => Input::LocationType,
                "LocInfo" => Input::Info,
                "ArgFlagsTy" => Input::Flags,
                "Type" => Input::IrType,
                "DataLayout" => Input::DataLayout,
                "bool" if means_named(&name) => Input::IsNamed,
                "bool" if name.ends_with("ret") || name.ends_with("return") => Input::IsResult,
                ty if ty.ends_with("CCState") => Input::State,
                _ => Input::Opaque(parameter.name),
            };
            if input == Input::IsNamed {
                self.unit.mentions.flags |= Flags::UNNAMED;
            }
            self.unit.inputs.push(input);
        }
    }
}

/// LLVM calls the operands before the `...` fixed or named.
pub fn means_named(name: &str) -> bool {
    let name = name.to_lowercase();
    let is_about_vectors = ["vector", "length", "point"].iter().any(|word| name.contains(word));
    let is_negative = ["unnamed", "notfixed", "nonfixed"].iter().any(|word| name.contains(word));
    (name.contains("fixed") || name.contains("named")) && !is_about_vectors && !is_negative
}
