//! Both sides' calls on one machine, and what the constructors have changed about it.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::passing::Calls;
use super::versions::Versions;
use super::{Both, Change, Detail};
use crate::backend::Setup;
use crate::call::{Machine, Role};
use crate::span::Name;
use crate::types::{Signature, ValueType};

/// Those whose alignment is compared, besides the legal ones.
const ALIGNED: [&str; 9] = ["i8", "i16", "i32", "i64", "i128", "f32", "f64", "f128", "v4f32"];

pub(super) struct OnMachine<'a> {
    versions: &'a Versions<'a>,
    pub machine: Machine,
    pub arguments: Option<Both<Setup<'a>>>,
    results: Option<Both<Setup<'a>>>,
}

impl<'a> OnMachine<'a> {
    pub(super) fn new(versions: &'a Versions<'a>, machine: Machine) -> Self {
        let [arguments, results] =
            [false, true].map(|is_results| versions.setups(None, is_results, &machine).ok());
        Self { versions, machine, arguments, results }
    }

    pub(super) fn calls(&self, role: Role, calling_conv: Name) -> Option<Calls<'_>> {
        let setups = if role == Role::Results { &self.results } else { &self.arguments };
        Some(Calls::new(self.versions, setups.as_ref()?, calling_conv))
    }

    /// What calls can read of one side's machine, by a name for each thing. `fields` are those that the code names.
    pub(super) fn traits(&self, side: usize, fields: &[Name]) -> BTreeMap<String, String> {
        let Some(setup) = self.arguments.as_ref().map(|both| &both[side]) else { return BTreeMap::new() };
        let values = setup.instance().map(|it| it.values_of(fields)).unwrap_or_default();
        let answers = setup.machine_answers().map(|it| (it.query.to_string(), it.holds.to_string()));
        let mut traits: BTreeMap<_, _> =
            values.into_iter().chain(answers).map(|(name, it)| (format!("`{name}`"), it)).collect();
        let (legal, layout) = (&setup.lowering.legal, setup.request().legalizer().data_layout);
        let types = legal.iter().map(|it| it.0).chain(ALIGNED.into_iter().filter_map(ValueType::from_name));
        traits.extend(types.map(|ty| (format!("the alignment of {ty}"), layout.align_of(ty).to_string())));
        let legal = legal.iter().map(|(ty, it)| format!("{ty} {:?}", it.condition)).sorted().join(" ");
        let least = setup.instance().and_then(|it| it.properties.min_stack_argument_align).map(|it| it.value);
        let others = [
            ("the set of legal types", legal),
            ("the data layout", format!("{layout:?}")),
            ("the byte order", layout.is_big_endian().to_string()),
            ("the size of a pointer", layout.pointer_bits(0).to_string()),
            ("the least alignment of an argument", format!("{least:?}")),
            ("the alignment of the stack", format!("{:?}", setup.instance().and_then(|it| it.stack_align()))),
        ];
        traits.extend(others.map(|(name, it)| (name.to_owned(), it)));
        traits
    }

    /// The names of the traits that differ.
    pub(super) fn changed_traits(&self, fields: &[Name]) -> Vec<String> {
        let (old, new) = (self.traits(0, fields), self.traits(1, fields));
        old.into_iter()
            .filter(|(name, value)| new.get(name).is_some_and(|it| it != value))
            .map(|it| it.0)
            .collect()
    }

    /// Any call shows that.
    pub(super) fn stack_alignment(&self) -> Option<Change> {
        let calls = self.calls(Role::Arguments, self.arguments.as_ref()?[0].calling_conv)?;
        let [old, new] = calls.setups.each_ref().map(|setup| setup.instance()?.stack_align());
        let detail = Detail::of("stack alignment", [old?, new?].map(|bytes| bytes.to_string()))?;
        Some(Change {
            difference: calls.lay_out(&Signature::default())?,
            details: vec![detail],
            machines: Vec::new(),
        })
    }
}
