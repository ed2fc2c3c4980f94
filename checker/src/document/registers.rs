//! What each register is for, and who saves it.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::passing::RUN;
use super::{Block, Subject, code};
use crate::assignment::Sides;
use crate::call::Assumption;
use crate::cpp::host::DYNAMIC_FRAME;
use crate::exploration::{CallSet, Fork};
use crate::layout::PlacedArgument;
use crate::machine::Site;
use crate::machine::facts::class_of;
use crate::span::Name;
use crate::target::RegisterId;
use crate::types::{Argument, Flags, Signature, ValueType};

/// A role, and the registers that have it.
type Role = (String, Vec<RegisterId>);

impl Subject<'_> {
    pub(super) fn registers(&self) -> Vec<Block> {
        let (target, mut plain) = (&*self.backend.target, CallSet::default());
        let Some(instance) = self.arguments.instance() else { return Vec::new() };
        plain.calling_conv = Some(self.arguments.calling_conv);
        self.arguments.assume.iter().for_each(|&it| plain.assume(it));
        let mut dynamic = plain.clone();
        dynamic.assume(Assumption { query: DYNAMIC_FRAME.into(), holds: true });
        let (saves, reserved) =
            (instance.saves(&mut Fork::new(&plain)), instance.reserved(&mut Fork::new(&plain)));
        let kept = saves.mask.as_ref().or(saves.list.as_ref()).and_then(|it| it.preserved(target));
        let words = Signature { arguments: vec![self.word.clone(); RUN], named: None };
        let call = Sides { request: self.arguments.request(), instance }.run(Site::CallOperands, &words);
        let stack = call.moves.stack_pointer.filter(|&id| {
            self.run_of(&self.word, false).iter().all(|it| !it.registers().contains(&target[id].name))
        });
        let frame = instance.frame_register(&mut Fork::new(&dynamic)).filter(|&it| Some(it) != stack);
        let is_reserved = |id| reserved.iter().flat_map(|it| it.iter()).any(|it| it.covers(target, id));
        let special =
            [("stack pointer", stack), ("frame pointer", frame), ("return address", saves.return_address)];
        let mut roles = self.passing_roles();
        roles.extend(special.map(|(role, id)| (role.to_owned(), Vec::from_iter(id))));

        let describe = |id: RegisterId| {
            let own = roles
                .iter()
                .filter(|role| role.1.iter().any(|&other| target.alias(id, other)))
                .map(|role| role.0.clone());
            let own = own.chain(target[id].is_constant.then(|| "constant".to_owned())).collect_vec();
            let is_kept = |id: &RegisterId| kept.as_ref().is_some_and(|all| all.contains(id));
            let kept_part =
                target[id].sub_registers.iter().copied().filter(is_kept).max_by_key(|&it| target[it].bits);
            let saver = match kept_part {
                _ if stack.is_some_and(|it| target.alias(it, id)) => "callee".to_owned(),
                _ if target[id].is_constant || is_reserved(id) && !is_kept(&id) => "nobody".to_owned(),
                _ if kept.is_none() => "unknown".to_owned(),
                // The call itself overwrites it, whatever the callee does.
                _ if Some(id) == saves.return_address => "caller".to_owned(),
                _ if is_kept(&id) => "callee".to_owned(),
                Some(part) => format!(
                    "callee, the low {} bits only",
                    target
                        .register_bits(part, instance.hw_mode)
                        .unwrap_or(0)
                        .min(target[part].bits.unwrap_or(u32::MAX))
                ),
                None => "caller".to_owned(),
            };
            let role = match () {
                _ if !own.is_empty() => own.join(", "),
                _ if is_reserved(id) => "reserved, or absent on this machine".to_owned(),
                _ => "general".to_owned(),
            };
            (role, saver)
        };
        let named =
            roles.iter().flat_map(|role| role.1.iter().copied()).filter(|&id| !target[id].classes.is_empty());
        let rows = self.widest_registers(named).into_iter().map(|id| (id, describe(id)));
        let runs = rows.chunk_by(|(id, cells)| (cells.clone(), target[*id].bits));
        let row = |(((role, saver), _), run): (((String, String), _), Vec<RegisterId>)| {
            let assembly = |id: RegisterId| {
                Some(&target[id].assembly_name)
                    .filter(|it| !it.is_empty() && !it.eq_ignore_ascii_case(&target[id].name))
            };
            let name = |&id: &RegisterId| {
                code(target[id].name) + &assembly(id).map(|it| format!(" ({})", code(it))).unwrap_or_default()
            };
            vec![run.iter().map(name).join(", "), role, saver]
        };
        let rows = runs.into_iter().map(|(key, run)| row((key, run.map(|it| it.0).collect()))).collect();
        vec![Block::Heading("Registers"), Block::Table(vec!["Registers", "Role", "Saved by"], rows)]
    }

    /// Of the classes of the legal types, bank by bank.
    fn widest_registers(&self, more: impl Iterator<Item = RegisterId>) -> Vec<RegisterId> {
        let (target, legal) = (
            &*self.backend.target,
            self.arguments.instance().map(|it| &it.properties.legal[..]).unwrap_or_default(),
        );
        let of_machine =
            legal.iter().filter_map(|&(ty, class)| Some((ty.value, class_of(class)?))).collect_vec();
        let inferred = self
            .legalizer
            .legal
            .iter()
            .filter_map(|&ty| Some((ty, target.classes.iter().position(|it| it.types.contains(&ty))?)));
        let classes = if of_machine.is_empty() { inferred.collect() } else { of_machine };
        let classes = classes
            .into_iter()
            .filter(|it| !it.0.is_opaque())
            .sorted_by_key(|it| (it.0.is_vector(), it.0.is_float(), it.0.bits()));
        let members = classes
            .flat_map(|(ty, class)| {
                target.classes[class].members.iter().map(move |&id| (id, (ty.is_vector(), ty.is_float())))
            })
            .collect_vec();
        // A group of whole registers is no register of its own.
        let all: BTreeSet<RegisterId> =
            members.iter().map(|it| it.0).chain(more).filter(|&id| !self.is_group(id)).collect();
        let widest = all
            .iter()
            .copied()
            .filter(|id| all.iter().all(|&other| !target[other].sub_registers.contains(id)));
        let bank = |id: RegisterId| {
            members.iter().find(|it| target.alias(it.0, id)).map(|it| it.1).unwrap_or_default()
        };
        widest.sorted_by_cached_key(|&id| (bank(id), target[id].bits.map(std::cmp::Reverse), id)).collect()
    }

    fn is_group(&self, id: RegisterId) -> bool {
        let target = &*self.backend.target;
        let inner = |&part: &RegisterId| {
            target[id].sub_registers.iter().any(|&it| target[it].sub_registers.contains(&part))
        };
        let halves =
            target[id].sub_registers.iter().filter(|&it| !inner(it) && !target[*it].classes.is_empty());
        // Each member of a group holds a word or more, and has a name of its own in assembly.
        let word = self.legalizer.data_layout.pointer_bits(0);
        let members = halves
            .filter(|&&it| !target[it].assembly_name.is_empty() && target[it].bits >= Some(word.min(32)));
        let is_named_as_member =
            members.clone().any(|&it| target[it].assembly_name == target[id].assembly_name);
        let is_of_words = members.clone().all(|&it| self.holds_word(it));
        target[id].is_tuple
            || members.map(|&it| &target[it].assembly_name).unique().count() > 1
                && (is_named_as_member || is_of_words)
    }

    fn holds_word(&self, id: RegisterId) -> bool {
        let (target, word) =
            (&*self.backend.target, ValueType::integer(self.legalizer.data_layout.pointer_bits(0)));
        target[id].classes.iter().any(|&class| target.classes[class].types.contains(&word))
    }

    fn passing_roles(&self) -> Vec<Role> {
        let ids =
            |names: Vec<Name>| names.iter().map(|name| self.backend.target.register_ids[name]).collect_vec();
        let of_all = |values: &dyn Fn(&Argument) -> Vec<PlacedArgument>| {
            ids(self
                .types
                .iter()
                .flat_map(values)
                .flat_map(|it| it.registers().collect_vec())
                .unique()
                .collect())
        };
        let arguments = of_all(&|ty| self.run_of(ty, false));
        let results = of_all(&|ty| self.longest_result(ty).map(|it| it.arguments).unwrap_or_default());
        let special = self
            .attributed()
            .into_iter()
            .filter(|it| !it.0.attributes.intersects(Flags::SEXT | Flags::ZEXT | Flags::BY_VAL))
            .map(|(ty, layout)| {
                let attribute = ty.to_string().split([' ', '(']).nth(1).map(code).unwrap_or_default();
                let own = ids(layout.arguments[0].registers().collect());
                (
                    attribute,
                    own.into_iter()
                        .filter(|&id| arguments.iter().all(|&other| !self.backend.target.alias(id, other)))
                        .collect(),
                )
            });
        let special = special.collect_vec();
        [("arguments".to_owned(), arguments), ("results".to_owned(), results)]
            .into_iter()
            .chain(special)
            .collect()
    }
}
