//! Features, processors and hardware modes: what llvm-tblgen makes a backend's subtarget from.

use crate::span::Name;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Subtargets {
    /// The `def X : Target`.
    pub target_name: Option<Name>,
    /// In the order of the enum that llvm-tblgen generates.
    pub features: Vec<Feature>,
    /// By name.
    pub processors: Vec<Processor>,
    /// In the order in which the generated `getHwMode` tests them. `DefaultMode` is not among them.
    pub modes: Vec<HwMode>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Feature {
    pub record: Name,
    /// As `-mattr` spells it.
    pub key: String,
    /// The member of the subtarget that it sets. May be empty.
    pub field: String,
    /// C++, such as `true` or `SSE2`.
    pub value: String,
    /// Indices into the features. Not transitive.
    pub implies: Vec<usize>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Processor {
    /// As `-mcpu` spells it.
    pub name: String,
    /// Indices into the features, without those that they imply.
    pub features: Vec<usize>,
    pub tune_features: Vec<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct HwMode {
    pub name: Name,
    /// Such as `+64bit`. May be empty.
    pub features: String,
    /// C++ conditions, which choose the mode in versions of LLVM that have no `features`.
    pub predicates: Vec<String>,
}

// An interned `str` has no default to derive one from.
impl Default for Feature {
    fn default() -> Self {
        let (key, field, value, implies) = Default::default();
        Self { record: "".into(), key, field, value, implies }
    }
}

impl Default for HwMode {
    fn default() -> Self {
        Self { name: "".into(), features: String::new(), predicates: Vec::new() }
    }
}
