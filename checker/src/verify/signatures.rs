//! Signatures aimed at every rule, and at the end of every register list.

use std::iter::repeat_n;

use fastrand::Rng;
use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::module::MAX_VALUES;
use crate::backend::Setup;
use crate::call::Role;
use crate::layout::{Layout, Place};
use crate::span::Name;
use crate::types::{Argument, Flags, FloatFormat, IrType, Shape, Signature, ValueType};

const COMMON: &str = "i32, i64, double, float, ptr, i8 signext, i16 zeroext, i128, fp128, half, <4 x float>, <2 x i32>, \
[2 x i64], [3 x float], [4 x double], {i32, double}, ptr byval([5 x i32]) align 4, ptr byval([4 x i64]) align 16";
/// Each is tried if a rule tests it. A signature may have only one of each.
const SPECIAL: &str = "ptr sret(i32), ptr nest, ptr swiftself, ptr swiftasync";
const RANDOM_SIGNATURES: usize = 48;
const LONGEST_RESULT: usize = 10;

fn listed(text: &str) -> Vec<Argument> {
    Signature::parse(text, &[]).expect("a valid signature").arguments
}

/// The common types, and the machine's own.
pub(super) fn types(setup: &Setup<'_>) -> Vec<Argument> {
    let legal = setup.request().legalizer().legal.into_iter().filter(|ty| !ty.is_opaque());
    let in_register = listed("i32 inreg, i64 inreg, float inreg, double inreg")
        .into_iter()
        .filter(|_| setup.vocabulary.flags.contains(Flags::IN_REG));
    listed(COMMON).into_iter().chain(legal.map_into()).chain(in_register).unique().collect()
}

/// Makes the signatures of one role under one calling convention.
pub(super) struct Maker<'a> {
    pub setup: &'a Setup<'a>,
    pub calling_conv: Name,
    pub role: Role,
    pub word: &'a Argument,
}

impl Maker<'_> {
    pub(super) fn lay_out(&self, values: Vec<Argument>) -> Option<Layout> {
        let signature = match self.role {
            Role::Variadic => {
                Signature { arguments: [vec![self.word.clone()], values].concat(), named: Some(1) }
            }
            _ => Signature { arguments: values, named: None },
        };
        self.setup.lay_out_under(self.calling_conv, &signature).ok()
    }

    /// How many values of a type are wholly in registers before one is not.
    fn room_for(&self, ty: &Argument) -> usize {
        let fits = |count: usize| {
            let layout = self.lay_out(vec![ty.clone(); count])?;
            let own = layout.arguments.iter().skip(usize::from(self.role == Role::Variadic));
            Some(
                own.take_while(|it| {
                    !it.parts.is_empty()
                        && it.parts.iter().all(|part| matches!(part.place, Place::Register(_)))
                })
                .count(),
            )
        };
        match self.role {
            Role::Results => (1..LONGEST_RESULT).take_while(|&count| fits(count) == Some(count)).count(),
            _ => [10, MAX_VALUES / 3]
                .into_iter()
                .find_map(|count| fits(count).filter(|&room| room < count))
                .unwrap_or(MAX_VALUES / 3),
        }
    }

    fn suits(&self, ty: &Argument) -> bool {
        let is_promoted = !matches!(ty.ty, IrType::Value(ty) if !ty.is_vector() && (ty.bits() < 32 || ty.is_float() && ty.bits() < 64));
        let is_scalable = matches!(ty.ty, IrType::Value(ty) if matches!(ty.shape, Shape::Scalable(_)));
        match self.role {
            Role::Arguments => true,
            Role::Variadic => is_promoted && !is_scalable && !ty.attributes.contains(Flags::IN_REG),
            Role::Results => ty.pointee.is_none(),
        }
    }

    fn aimed_at(&self, ty: &Argument, words: usize, floats: &[Argument]) -> Vec<Vec<Argument>> {
        let (room, word) = (self.room_for(ty), std::slice::from_ref(self.word));
        let run = |ty: &Argument, count| repeat_n(ty.clone(), count).collect_vec();
        if self.role == Role::Results {
            // Only a lone result can have attributes, or be scalable in every version of LLVM.
            let is_plain = ty.attributes.is_empty() && !ty.ty.to_ir().contains("vscale");
            let more = [run(ty, room.max(1)), run(ty, room + 1), [word, &run(ty, 1)].concat()];
            return [run(ty, 1)].into_iter().chain(more.into_iter().filter(|_| is_plain)).collect();
        }
        let after = |before: Vec<Argument>| [&before[..], &run(ty, 1), word, &run(ty, 1)].concat();
        let all_taken = [&run(self.word, words + 1), floats].concat();
        vec![
            run(ty, room + 2),
            after(run(self.word, 1)),
            after(run(self.word, words.saturating_sub(1))),
            after(all_taken),
        ]
    }

    /// An aimed signature is left out if `reached` has all that it shows. Random ones are tried as they are.
    pub(super) fn layouts(
        &self,
        types: &[Argument],
        reached: &FxHashSet<String>,
        rng: Option<&mut Rng>,
    ) -> Vec<Layout> {
        let types = types.iter().filter(|ty| self.suits(ty)).collect_vec();
        let double = types.iter().find(|it| it.ty == IrType::Value(ValueType::float(FloatFormat::Double)));
        let floats = double.map(|&it| vec![it.clone(); self.room_for(it)]).unwrap_or_default();
        let words = self.room_for(self.word);
        let special = listed(SPECIAL).into_iter().filter(|it| {
            self.role == Role::Arguments && self.setup.vocabulary.flags.intersects(it.attributes)
        });
        let aimed = types
            .iter()
            .flat_map(|ty| self.aimed_at(ty, words, &floats))
            .chain(special.map(|it| vec![it, self.word.clone()]));
        let mut own = FxHashSet::default();
        let shows_more = |layout: &Layout| {
            facets(layout).filter(|it| !reached.contains(it) && own.insert(it.clone())).count() > 0
        };
        let mut layouts =
            aimed.unique().filter_map(|values| self.lay_out(values)).filter(shows_more).collect_vec();
        let Some(rng) = rng else { return layouts };
        let types = types
            .into_iter()
            .filter(|it| {
                self.role != Role::Results || it.attributes.is_empty() && !it.ty.to_ir().contains("vscale")
            })
            .collect_vec();
        for _ in 0..if types.is_empty() { 0 } else { RANDOM_SIGNATURES } {
            // Of a few types only, so that some kind of register runs out.
            let few = (0..rng.usize(2..5))
                .map(|_| types[rng.usize(..types.len()).min(rng.usize(..types.len()))])
                .collect_vec();
            let count = rng.usize(2..if self.role == Role::Results { 5 } else { 17 });
            layouts.extend(self.lay_out((0..count).map(|_| few[rng.usize(..few.len())].clone()).collect()));
        }
        layouts
    }
}

/// What a layout shows: for each part its value's type, the rules on its way and its register.
pub(super) fn facets(layout: &Layout) -> impl Iterator<Item = String> {
    let role = (layout.is_results, layout.signature.named.is_some(), layout.is_demoted);
    layout.arguments.iter().map(move |placed| {
        let parts = placed.parts.iter().map(|part| {
            let register = if let Place::Register(name) = part.place { Some(name) } else { None };
            (register, part.trace.last().map(|step| (step.rule.file, step.rule.start)))
        });
        format!("{role:?} {} {:?}", placed.argument, parts.format(" "))
    })
}
