//! From an argument to the parts that a convention sees, with their flags.

use super::{ArgFlags, Argument, DataLayout, Direction, Flags, IrType, Legalizer, LocInfo, Part, ValueType};

/// The most parts that one argument may have.
const MAX_PARTS: u64 = 4096;

const RESULT_ATTRIBUTES: Flags = Flags::IN_REG.union(Flags::SEXT).union(Flags::ZEXT).union(Flags::NO_EXT);
const COPIED_TO_STACK: Flags = Flags::BY_VAL.union(Flags::IN_ALLOCA).union(Flags::PREALLOCATED);

/// A scalar or a vector within an argument, and its alignment.
type Leaf = (ValueType, u64);

impl Legalizer {
    /// The parts, numbered from 0, or why there can be none.
    pub fn parts(&self, argument: &Argument, direction: Direction) -> Result<Vec<Part>, String> {
        let too_many = || format!("`{}` has more than {MAX_PARTS} parts", argument.ty);
        if argument.ty.leaf_count() > MAX_PARTS {
            return Err(too_many());
        }
        let flags = shared_flags(&self.data_layout, argument, direction);
        let mut parts = Vec::new();
        for (ty, align) in self.leaves(&argument.ty) {
            let ty = if direction == Direction::Results { self.extended_result(ty, flags) } else { ty };
            let action = self.action(ty).ok_or_else(|| format!("no legal type can carry `{ty}`"))?;
            let first = parts.len();
            if action.count.saturating_add(first as u64) > MAX_PARTS {
                return Err(too_many());
            }
            parts.extend((first..first + action.count as usize).map(|number| Part {
                number: number as u32,
                value_type: action.part,
                location_type: action.part,
                info: LocInfo::Full,
                flags,
                original_type: ty,
            }));
            if direction == Direction::Arguments {
                mark_ends(&mut parts[first..], align);
            }
        }
        if self.is_consecutive(&argument.ty, &parts) {
            mark_consecutive(&mut parts);
        }
        Ok(parts)
    }

    fn leaves(&self, ty: &IrType) -> Vec<Leaf> {
        match ty {
            _ if ty.leaf_count() == 0 => Vec::new(),
            IrType::Array(count, element) => self.leaves(element).repeat(*count as usize),
            IrType::Struct { fields, .. } => fields.iter().flat_map(|field| self.leaves(field)).collect(),
            _ => Vec::from_iter(self.data_layout.value_type(ty).zip(Some(self.data_layout.align_of_ir(ty)))),
        }
    }

    /// `getTypeForExtReturn`: an extended result is at least as wide as the register for an i32.
    fn extended_result(&self, ty: ValueType, flags: ArgFlags) -> ValueType {
        let is_extended = ty.is_scalar_integer() && flags.has(Flags::SEXT | Flags::ZEXT);
        let least = self.action(ValueType::integer(32)).filter(|_| is_extended);
        least.map_or(ty, |least| ty.max(least.part))
    }

    fn is_consecutive(&self, ty: &IrType, parts: &[Part]) -> bool {
        let is_listed = |ty| self.consecutive_types.contains(&ty);
        match ty {
            IrType::Array(..) => {
                self.consecutive_arrays
                    && parts.iter().all(|part| part.original_type == parts[0].original_type)
            }
            _ => self.data_layout.value_type(ty).is_some_and(is_listed),
        }
    }
}

/// `parts` are those of one leaf.
pub fn mark_ends(parts: &mut [Part], align: u64) {
    let is_copied = |part: &&mut Part| part.flags.has(Flags::BY_VAL | Flags::BY_REF | Flags::ALIGN_STACK);
    parts.iter_mut().filter(|part| !is_copied(part)).for_each(|part| part.flags.byval_align = align as u32);
    if let Some(first) = parts.first_mut() {
        first.flags.original_align = align as u32;
    }
    if let [first, .., last] = parts {
        first.flags.set |= Flags::SPLIT;
        last.flags.set |= Flags::SPLIT_END;
    }
}

pub fn mark_consecutive(parts: &mut [Part]) {
    parts.iter_mut().for_each(|part| part.flags.set |= Flags::CONSECUTIVE);
    if let Some(last) = parts.last_mut() {
        last.flags.set |= Flags::CONSECUTIVE_LAST;
    }
}

/// Several results are one struct, which is one block and no pointer.
pub fn join_results(values: &mut [Vec<Part>]) {
    let is_struct = values.len() > 1;
    for (from_end, part) in values.iter_mut().flatten().rev().enumerate().filter(|_| is_struct) {
        part.flags.set -= Flags::POINTER;
        part.flags.address_space = 0;
        if from_end > 0 {
            part.flags.set -= Flags::CONSECUTIVE_LAST;
        }
    }
}

/// What every part of the argument inherits.
pub fn shared_flags(layout: &DataLayout, argument: &Argument, direction: Direction) -> ArgFlags {
    let mut flags = ArgFlags { set: argument.attributes, ..ArgFlags::default() };
    if direction == Direction::Results {
        flags.set &= RESULT_ATTRIBUTES;
    }
    if let IrType::Pointer { address_space } = argument.ty {
        flags.set |= Flags::POINTER;
        flags.address_space = address_space;
    }
    if flags.has(COPIED_TO_STACK) {
        flags.set |= Flags::BY_VAL;
    }
    if let Some(pointee) = argument.pointee.as_ref().filter(|_| flags.has(Flags::BY_VAL | Flags::BY_REF)) {
        flags.byval_size = layout.size_of_ir(pointee);
        flags.byval_align = argument.align.unwrap_or(layout.align_of_ir(pointee) as u32);
    } else if let Some(align) = argument.align.filter(|_| flags.has(Flags::ALIGN_STACK)) {
        flags.byval_align = align;
    }
    flags
}
