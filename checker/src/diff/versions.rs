//! The two backends that are compared, and what is worked out once about them.

use itertools::Itertools;

use super::Both;
use super::logic::Logic;
use super::registers::Registers;
use crate::backend::{Backend, QueryError, Setup, Wish};
use crate::call::Machine;
use crate::config::{MachineChoice, Settings};
use crate::span::{Name, Span};

pub(super) struct Versions<'a> {
    pub backends: Both<&'a Backend>,
    pub registers: Registers,
    pub logic: Both<Logic>,
}

impl<'a> Versions<'a> {
    pub(super) fn new(old: &'a Backend, new: &'a Backend) -> Self {
        let registers = Registers::new([&old.target, &new.target]);
        let (of_old, of_new) =
            rayon::join(|| Logic::new(old, 0, &registers), || Logic::new(new, 1, &registers));
        Self { backends: [old, new], registers, logic: [of_old, of_new] }
    }

    /// Without conventions, the lowering picks them.
    pub(super) fn setups(
        &self,
        conventions: Option<Both<Name>>,
        is_results: bool,
        machine: &Machine,
    ) -> Result<Both<Setup<'a>>, QueryError> {
        let [old, new] = [0, 1].map(|side| {
            let machine = MachineChoice { given: machine.clone(), ..MachineChoice::default() };
            let wish = Wish { convention: conventions.map(|both| both[side]), is_results, machine };
            self.backends[side].setup_for(&wish, &Settings::default())
        });
        Ok([old?, new?])
    }

    /// Those that either side lists and both can make, the plainest first. The empty one stands for the settings alone.
    pub(super) fn shared_machines(&self, conventions: Option<Both<Name>>) -> Vec<Machine> {
        let listed = [0, 1].map(|side| self.listed(side, conventions.map(|both| both[side])));
        let shared = listed[0]
            .iter()
            .interleave(&listed[1])
            .unique()
            .filter(|machine| self.refusal(machine).is_none());
        let shared = shared.cloned().collect_vec();
        if shared.is_empty() { vec![Machine::default()] } else { shared }
    }

    pub(super) fn listed(&self, side: usize, convention: Option<Name>) -> Vec<Machine> {
        let backend = self.backends[side];
        let settings =
            convention.map_or(backend.config.settings.clone(), |name| backend.config.settings_for(&name));
        match convention {
            _ if settings.legal.is_some() && !backend.machines.are_chosen => Vec::new(),
            Some(name) => backend.machines_for(name),
            None => backend.machines.list.iter().filter_map(|it| it.machine.clone()).collect(),
        }
    }

    /// The side that cannot make a machine, and why.
    pub(super) fn refusal(&self, machine: &Machine) -> Option<(usize, String)> {
        let real = self.backends.iter().enumerate().filter(|(_, backend)| backend.factory.is_real);
        real.into_iter().find_map(|(side, backend)| Some((side, backend.factory.make(machine).err()?)))
    }

    /// `File.td:12`, in TableGen or C++.
    pub(super) fn location(&self, side: usize, span: Span) -> Option<String> {
        let backend = self.backends[side];
        let Some(file) = backend.file(span.file) else { return backend.cpp.location(span) };
        let line = 1 + file.text.get(..span.start as usize)?.matches('\n').count();
        Some(format!("{}:{line}", span.file.path().file_name()?.to_string_lossy()))
    }

    /// ` at File.td:12`, or nothing.
    pub(super) fn at(&self, side: usize, span: Span) -> String {
        let of_old = if side == 0 { " on the old side" } else { "" };
        self.location(side, span).map_or(String::new(), |place| format!(" at {place}{of_old}"))
    }
}
