//! The arguments that are tried on both sides.

use itertools::Itertools;

use super::pair::Both;
use crate::assignment::Vocabulary;
use crate::backend::Setup;
use crate::call::Condition;
use crate::exploration::{Fork, Input, Inputs, Kind, World};
use crate::types::{Argument, DataLayout, Flags, IrType, Part, Shape, ValueType};

/// One argument, cut into parts as each side would.
pub struct Move {
    pub argument: Argument,
    pub parts: Both<Vec<Part>>,
    pub data_layouts: Both<DataLayout>,
    /// When the argument arrives as these parts.
    pub condition: Condition,
    pub spends: Flags,
    /// It would only make an odd-looking way to states that plainer arguments reach.
    pub comes_last: bool,
}

/// The plainest first.
pub fn moves(setups: &Both<Setup<'_>>, base: &World) -> Vec<Move> {
    let [old, new] = setups.each_ref().map(|setup| &setup.vocabulary);
    let split_types = old.split_types.union(&new.split_types).copied().collect();
    let either = Vocabulary { flags: old.flags | new.flags, split_types, ..Vocabulary::default() };
    let inputs = setups.iter().flat_map(|setup| Inputs::new(&either, &setup.lowering, false).list);
    let real = inputs
        .filter(|input| input.kind != Kind::Hypothetical)
        .sorted_by_key(|input| input.kind)
        .collect_vec();
    let plain = real.iter().map(|input| (input, input.argument.clone()));
    let further = real
        .iter()
        .flat_map(|input| variants(input, either.flags).into_iter().map(move |argument| (input, argument)));
    let moves = plain.chain(further).filter_map(|(input, argument)| {
        let world = base.satisfying(&input.condition, Flags::empty())?;
        let legalizers = setups.each_ref().map(|setup| setup.lowering.legalizer(&mut Fork::new(&world)));
        let parts = [0, 1].map(|side| {
            let mut parts =
                legalizers[side].parts(&argument, setups[side].lowering.direction).unwrap_or_default();
            parts.iter_mut().for_each(|part| part.flags.set |= input.flags() & Flags::UNNAMED);
            parts
        });
        let data_layouts = legalizers.map(|legalizer| legalizer.data_layout);
        let comes_last = argument != input.argument && !input.flags().contains(Flags::BY_VAL);
        Some(Move {
            comes_last,
            argument,
            parts,
            data_layouts,
            condition: input.condition.clone(),
            spends: input.spends(),
        })
    });
    moves.unique_by(|it| (it.argument.clone(), it.parts.clone(), it.condition.clone())).collect()
}

/// Arguments that no lint needs, but on which two conventions can still differ.
fn variants(input: &Input, tested: Flags) -> Vec<Argument> {
    let like = |ty: ValueType| Argument { ty: IrType::Value(ty), ..input.argument.clone() };
    match input.argument.ty {
        // One byte shows the least size and alignment, and an odd size shows the rounding.
        IrType::Pointer { .. } if input.flags().contains(Flags::BY_VAL) => {
            let bytes = |count| Some(IrType::Array(count, IrType::Value(ValueType::integer(8)).into()));
            [1, 129].map(|count| Argument { pointee: bytes(count), ..input.argument.clone() }).into()
        }
        IrType::Value(ty)
            if input.kind == Kind::Legal && tested.intersects(Flags::SPLIT | Flags::SPLIT_END) =>
        {
            match ty.shape {
                Shape::Vector(lanes) => vec![like(ValueType { shape: Shape::Vector(2 * lanes), ..ty })],
                Shape::Scalar if ty.is_integer() && ty.bits() >= 16 => {
                    vec![like(ValueType::integer(3 * ty.bits() as u32))]
                }
                _ => Vec::new(),
            }
        }
        _ => Vec::new(),
    }
}
