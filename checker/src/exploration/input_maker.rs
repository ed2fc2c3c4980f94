//! Chooses the arguments worth trying on a convention.

use std::collections::BTreeSet;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::{CallSet, Fork, Input, Inputs, Kind, POINTER_ATTRIBUTES};
use crate::assignment::{Lowering, Vocabulary};
use crate::call::{Condition, MachineSet};
use crate::types::{
    ArgFlags, Argument, DataLayout, Direction, Flags, FloatFormat, IrType, Legalizer, LocInfo, Part,
    ValueType,
};

/// The most parts that an explored argument has. More only repeat the middle ones.
const MAX_PARTS: usize = 8;

/// Types that stand for all those which no rule names.
const REPRESENTATIVES: [&str; 16] = [
    "i1", "i8", "i16", "i32", "i64", "i128", "f16", "f32", "f64", "f128", "v2i32", "v4f32", "v8i32",
    "v16f32", "nxv4i32", "nxv16i1",
];

impl Inputs {
    /// `splits_results` says that GlobalISel, which sets Split on results too, may run the convention.
    pub(crate) fn new(vocabulary: &Vocabulary, lowering: &Lowering, splits_results: bool) -> Self {
        let mut inputs = Self {
            list: Vec::new(),
            data_layouts: Vec::new(),
            direction: lowering.direction,
            focus: Condition::ALWAYS,
            denials: Vec::new(),
        };
        let mut maker = Maker { vocabulary, lowering, inputs: &mut inputs, seen: FxHashSet::default() };
        let widths = pointer_widths(lowering);
        for (index, (condition, widest)) in widths.iter().enumerate() {
            maker.add_real(condition, *widest, index == 0);
        }
        maker.add_hypothetical(splits_results);
        inputs.list.sort_by_cached_key(|input| {
            (
                input.kind,
                input.flags().contains(Flags::UNNAMED),
                input.argument.attributes.bits().count_ones(),
            )
        });
        inputs
    }
}

/// Each widest legal integer, with the subtargets that have it, the widest first.
fn pointer_widths(lowering: &Lowering) -> Vec<(Condition, ValueType)> {
    let mut found = Vec::new();
    let each =
        |fork: &Fork<'_>, widest: Option<ValueType>| found.extend(widest.map(|ty| (ty, fork.call_set())));
    // Past the limit the subtargets found so far have to do.
    let _ = CallSet::default().fork(|call| lowering.legal.widest_integer(call), each);
    let by_width =
        found.into_iter().into_group_map().into_iter().sorted_by_key(|&(ty, _)| std::cmp::Reverse(ty));
    by_width
        .map(|(ty, call_sets)| (Condition::Any(call_sets.iter().map(CallSet::condition).collect()), ty))
        .collect()
}

struct Maker<'a> {
    vocabulary: &'a Vocabulary,
    lowering: &'a Lowering,
    inputs: &'a mut Inputs,
    /// What the rules can see of each input so far.
    seen: FxHashSet<Vec<(ValueType, Flags, ValueType)>>,
}

impl Maker<'_> {
    /// Adds what depends on the pointer's width, and with `all_types` what does not.
    fn add_real(&mut self, subtarget: &Condition, widest: ValueType, all_types: bool) {
        let legal = &self.lowering.legal;
        let call_set = CallSet::default().satisfying(subtarget, Flags::empty()).unwrap_or_default();
        let possible = legal
            .iter()
            .filter(|(_, legality)| call_set.evaluate(&legality.condition, Flags::empty()) != Some(false));
        let legalizer = self.lowering.legalizer_with(possible.map(|(ty, _)| ty).collect(), widest);
        self.inputs.data_layouts.push(legalizer.data_layout.clone().into());

        if all_types {
            let everything =
                Legalizer { legal: legal.iter().map(|(ty, _)| ty).collect(), ..legalizer.clone() };
            for (ty, legality) in legal.iter().sorted_by_cached_key(|&(ty, _)| familiarity(ty)) {
                self.add_value(ty, Kind::Legal, &legality.condition, &everything);
                for length in self.array_lengths(ty, &everything) {
                    self.add(
                        IrType::Array(length, IrType::Value(ty).into()).into(),
                        Kind::Compound,
                        &legality.condition,
                        &everything,
                    );
                }
            }
        }
        self.add_pointers(Kind::Legal, subtarget, &legalizer);
        let wide_integers = [2, 4].map(|factor| ValueType::integer(factor * widest.bits() as u32));
        let floats = [FloatFormat::Double, FloatFormat::Quad].map(ValueType::float);
        let wide = wide_integers
            .into_iter()
            .filter(|ty| ty.bits() <= 128)
            .chain(floats)
            .chain(self.vocabulary.split_types.iter().copied());
        for ty in wide.unique().filter(|ty| ty.bits() > widest.bits()) {
            let is_legal = legal.get(ty).map_or(Condition::NEVER, |legality| legality.condition.clone());
            if ty.is_vector() || call_set.evaluate(&is_legal, Flags::empty()) == Some(true) {
                continue;
            }
            let narrower = |&other: &ValueType| other != ty && !(other.is_scalar_integer() && other > widest);
            let without = Legalizer {
                legal: legalizer.legal.iter().copied().filter(narrower).collect(),
                ..legalizer.clone()
            };
            // A float is softened to the integer of its size, and stays whole where that is legal.
            let whole = legal
                .get(ValueType::integer(ty.bits() as u32))
                .map_or(Condition::NEVER, |legality| legality.condition.clone());
            self.add_value(
                ty,
                Kind::Compound,
                &Condition::All(vec![subtarget.clone(), !is_legal, !whole]),
                &without,
            );
        }
    }

    fn array_lengths(&self, ty: ValueType, legalizer: &Legalizer) -> Vec<u64> {
        let is_common_float = ty.is_scalar_float() && matches!(ty.bits(), 32 | 64);
        match self.lowering.direction {
            Direction::Arguments if is_common_float => vec![2, 4],
            _ if legalizer.consecutive_arrays && !ty.is_vector() && !ty.is_opaque() => vec![2],
            _ => Vec::new(),
        }
    }

    fn add_hypothetical(&mut self, splits_results: bool) {
        let vocabulary = self.vocabulary;
        let mut types: BTreeSet<ValueType> = vocabulary.types.clone();
        let unnamed = REPRESENTATIVES
            .iter()
            .filter_map(|name| ValueType::from_name(name))
            .filter(|ty| !vocabulary.types.contains(ty));
        // Rules treat all the types that they do not name alike; C++ need not.
        let stand_ins = if vocabulary.runs_code { REPRESENTATIVES.len() } else { 1 };
        types.extend(unnamed.chain([ValueType::integer(24)]).take(stand_ins));
        let data_layout = self.inputs.data_layouts.len().saturating_sub(1);
        for ty in types {
            let is_stand_in = !vocabulary.types.contains(&ty) || ty == ValueType::integer(32);
            let whole = whole_part(ty, &self.inputs.data_layouts[data_layout]);
            let mut shapes = vec![vec![whole]];
            let mut add_pair = |both: Flags, first: Flags, last: Flags| {
                shapes.push(vec![
                    flagged(whole, both | first),
                    Part { number: 1, ..flagged(whole, both | last) },
                ]);
            };
            let has_splits = self.lowering.direction == Direction::Arguments || splits_results;
            let tested = vocabulary.flags_tested_on(ty, is_stand_in);
            let tests_split = has_splits && tested.intersects(Flags::SPLIT | Flags::SPLIT_END);
            if tests_split {
                add_pair(Flags::empty(), Flags::SPLIT, Flags::SPLIT_END);
            }
            if tested.intersects(Flags::CONSECUTIVE | Flags::CONSECUTIVE_LAST) {
                add_pair(Flags::CONSECUTIVE, Flags::empty(), Flags::CONSECUTIVE_LAST);
                if tests_split {
                    add_pair(Flags::CONSECUTIVE, Flags::SPLIT, Flags::SPLIT_END | Flags::CONSECUTIVE_LAST);
                }
            }
            for &original_type in &vocabulary.split_types {
                let parts = [Flags::SPLIT, Flags::SPLIT_END]
                    .map(|flags| Part { original_type, ..flagged(whole, flags) });
                shapes.push(parts.into());
            }
            let mut variants = self.value_attributes(ty, true);
            if ty.is_scalar_integer() && ty.bits() > 1 || ty.is_opaque() {
                variants
                    .extend(self.pointer_attributes(true).into_iter().map(|flags| flags | Flags::POINTER));
            }
            variants.retain(|&flags| (tested | Flags::POINTER).contains(flags));
            for (parts, flags) in shapes.iter().cartesian_product(variants) {
                if parts.len() == 1 || !flags.contains(Flags::POINTER) {
                    let parts = parts.iter().map(|part| flagged(*part, flags)).collect();
                    let argument = Argument { attributes: flags - Flags::POINTER, ..ty.into() };
                    self.push(Input {
                        argument,
                        parts,
                        kind: Kind::Hypothetical,
                        condition: Condition::NEVER,
                        machines: MachineSet(0),
                        data_layout,
                    });
                }
            }
        }
    }

    fn add_value(&mut self, ty: ValueType, kind: Kind, condition: &Condition, legalizer: &Legalizer) {
        for attributes in self.value_attributes(ty, false) {
            self.add(Argument { attributes, ..ty.into() }, kind, condition, legalizer);
        }
    }

    fn add_pointers(&mut self, kind: Kind, condition: &Condition, legalizer: &Legalizer) {
        let word = IrType::Value(ValueType::integer(legalizer.data_layout.pointer_bits(0)));
        for attributes in self.pointer_attributes(false) {
            let has_pointee = attributes.intersects(
                Flags::BY_VAL | Flags::SRET | Flags::BY_REF | Flags::PREALLOCATED | Flags::IN_ALLOCA,
            );
            let pointee = has_pointee.then(|| word.clone());
            self.add(
                Argument { attributes, pointee, ..IrType::Pointer { address_space: 0 }.into() },
                kind,
                condition,
                legalizer,
            );
        }
    }

    fn value_attributes(&self, ty: ValueType, is_hypothetical: bool) -> Vec<Flags> {
        let extends = ty.is_scalar_integer() || is_hypothetical && ty.is_integer();
        let extensions = if extends { &[Flags::SEXT, Flags::ZEXT, Flags::NO_EXT][..] } else { &[] };
        self.combinations(&[
            extensions,
            &[Flags::IN_REG],
            if is_hypothetical { &[Flags::RETURNED] } else { &[] },
        ])
    }

    fn pointer_attributes(&self, is_hypothetical: bool) -> Vec<Flags> {
        let is_real_result = self.lowering.direction == Direction::Results && !is_hypothetical;
        let special = if is_real_result { &[][..] } else { &POINTER_ATTRIBUTES };
        let mut all = self.combinations(&[
            special,
            &[Flags::IN_REG],
            if is_hypothetical { &[Flags::RETURNED] } else { &[] },
        ]);
        // The verifier lets inreg go with sret, and with no other way of passing a pointer.
        all.retain(|&flags| {
            is_hypothetical || !flags.contains(Flags::IN_REG) || (flags - Flags::SRET) == Flags::IN_REG
        });
        all
    }

    /// Every way to take at most one flag from each choice, of those that the convention tests.
    fn combinations(&self, choices: &[&[Flags]]) -> Vec<Flags> {
        choices.iter().fold(vec![Flags::empty()], |earlier, choice| {
            let tested = choice.iter().copied().filter(|&flag| self.vocabulary.flags.intersects(flag));
            let options = std::iter::once(Flags::empty()).chain(tested);
            earlier.into_iter().flat_map(|flags| options.clone().map(move |flag| flags | flag)).collect()
        })
    }

    fn add(&mut self, argument: Argument, kind: Kind, condition: &Condition, legalizer: &Legalizer) {
        let parts = legalizer.parts(&argument, self.lowering.direction).unwrap_or_default();
        if (1..=MAX_PARTS).contains(&parts.len()) {
            let data_layout = self.inputs.data_layouts.len() - 1;
            self.push(Input {
                argument,
                parts,
                kind,
                condition: condition.clone(),
                machines: condition.machines(true),
                data_layout,
            });
        }
    }

    fn push(&mut self, input: Input) {
        let looks =
            input.parts.iter().map(|part| (part.value_type, part.flags.set, part.original_type)).collect();
        if !self.seen.insert(looks) && input.kind == Kind::Hypothetical {
            return;
        }
        if self.vocabulary.flags.contains(Flags::UNNAMED) && self.lowering.direction == Direction::Arguments {
            let parts = input.parts.iter().map(|part| flagged(*part, Flags::UNNAMED)).collect();
            self.inputs.list.push(Input { parts, ..input.clone() });
        }
        self.inputs.list.push(input);
    }
}

/// Orders types by how readily one would write them in an example.
fn familiarity(ty: ValueType) -> impl Ord {
    (ty.is_opaque(), ty.is_vector(), ty.is_float(), !matches!(ty.element.bits(), 32 | 64), ty)
}

fn whole_part(ty: ValueType, data_layout: &DataLayout) -> Part {
    let flags = ArgFlags { original_align: data_layout.align_of(ty) as u32, ..ArgFlags::default() };
    Part { number: 0, value_type: ty, location_type: ty, info: LocInfo::Full, flags, original_type: ty }
}

fn flagged(mut part: Part, flags: Flags) -> Part {
    part.flags.set |= flags;
    part
}
