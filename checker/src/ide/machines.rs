//! The machine that the user has picked for a backend, which hovers and previews follow.

use std::sync::Arc;

use itertools::Itertools;

use super::{OpenFile, lock};
use crate::backend::{Backend, Wish};
use crate::call::Machine;
use crate::config::{MachineChoice, Settings};
use crate::machine::Instance;
use crate::span::{FileId, Name};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MachineOffers {
    /// It stands for the backend.
    pub root: FileId,
    /// `None` if no subtarget can be constructed.
    pub current: Option<Machine>,
    pub is_selected: bool,
    pub listed: Vec<MachineOffer>,
    pub calling_convs: Vec<Name>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MachineOffer {
    pub machine: Machine,
    /// That of its table in cclint.toml.
    pub name: Option<String>,
}

impl OpenFile {
    pub fn machines(&self) -> Option<MachineOffers> {
        let backend = self.backend()?;
        let selected = self.selected(backend);
        let default = || backend.setup_for(&Wish::default(), &Settings::default()).ok()?.instance().cloned();
        let named = backend.config.machines.iter().filter_map(|(name, machine)| {
            Some(MachineOffer {
                machine: made(backend, machine).ok()?.machine.clone()?,
                name: Some(name.clone()),
            })
        });
        let others = backend.machines.list.iter().filter_map(|it| it.machine.clone());
        let listed = named.chain(others.map(|machine| MachineOffer { machine, name: None }));
        Some(MachineOffers {
            root: backend.loaded.root,
            is_selected: selected.is_some(),
            current: selected.or_else(default).and_then(|it| it.machine.clone()),
            listed: listed.unique_by(|it| it.machine.clone()).collect(),
            calling_convs: backend.calling_convs(),
        })
    }

    /// `None` goes back to what the settings say.
    pub fn select_machine(&self, machine: Option<Machine>) -> Result<(), String> {
        let backend = self.backend().ok_or("this file belongs to no backend")?;
        let machine = machine.filter(|it| backend.factory.is_real || !it.is_empty());
        machine.as_ref().map(|it| made(backend, it)).transpose()?;
        match machine {
            Some(machine) => lock(&self.caches.machines).insert(backend.loaded.root, machine),
            None => lock(&self.caches.machines).remove(&backend.loaded.root),
        };
        Ok(())
    }

    /// An edit may have done away with it for now.
    pub(super) fn selected(&self, backend: &Backend) -> Option<Arc<Instance>> {
        let machine = lock(&self.caches.machines).get(&backend.loaded.root).cloned()?;
        made(backend, &machine).ok()
    }

    /// On the selected machine, unless no call there comes to the convention.
    pub(super) fn wish(&self, backend: &Backend, convention: Option<Name>) -> Wish {
        let fitting =
            self.selected(backend).filter(|it| convention.is_none_or(|name| backend.is_reached_on(name, it)));
        let machine = fitting.and_then(|it| it.machine.clone()).map(MachineChoice::exactly);
        Wish { convention, is_results: false, machine: machine.unwrap_or_default() }
    }

    /// Says why what is shown is not for the selected machine.
    pub(super) fn other_machine_note(&self, backend: &Backend, convention: Name) -> Option<String> {
        let instance = self.selected(backend).filter(|it| !backend.is_reached_on(convention, it))?;
        Some(format!("No call comes to {convention} on {}.", instance.machine.as_ref()?))
    }
}

pub(super) fn made(backend: &Backend, machine: &Machine) -> Result<Arc<Instance>, String> {
    match backend.factory.is_real {
        true => backend.factory.make(machine),
        false => Err("this backend has no subtarget that can be constructed, and so no machines".to_owned()),
    }
}
