//! The arguments that are tried on both sides.

use itertools::Itertools;

use super::Both;
use crate::assignment::Vocabulary;
use crate::backend::Setup;
use crate::call::Condition;
use crate::cpp::Word;
use crate::exploration::{CallSet, Fork, Input, Inputs, Kind};
use crate::types::{Argument, DataLayout, Flags, IrType, Part, Shape, ValueType};

/// So many of the numbers in the rules' C++ are tried as sizes, alignments and address spaces.
const MAX_NUMBERS: usize = 12;

/// One argument, cut into parts as each side would.
pub(super) struct Move {
    pub argument: Argument,
    pub parts: Both<Vec<Part>>,
    pub data_layouts: Both<DataLayout>,
    /// When the argument arrives as these parts.
    pub condition: Condition,
    pub spends: Flags,
    /// It would only make an odd-looking way to states that plainer arguments reach.
    pub comes_last: bool,
}

/// The plainest first. `code` holds the words of the C++ that the rules run.
pub(super) fn moves(setups: &Both<Setup<'_>>, base: &CallSet, code: &[Word]) -> Vec<Move> {
    let [old, new] = setups.each_ref().map(|setup| &setup.vocabulary);
    let split_types = old.split_types.union(&new.split_types).copied().collect();
    let either = Vocabulary { flags: old.flags | new.flags, split_types, ..Vocabulary::default() };
    let inputs = setups.iter().flat_map(|setup| Inputs::new(&either, &setup.lowering, false).list);
    let real = inputs
        .filter(|input| input.kind != Kind::Hypothetical)
        .sorted_by_key(|input| input.kind)
        .collect_vec();
    let plain = real.iter().map(|input| (input, input.argument.clone()));
    let further = real.iter().flat_map(|input| {
        variants(input, either.flags, code).into_iter().map(move |argument| (input, argument))
    });
    let moves = plain.chain(further).filter_map(|(input, argument)| {
        let call_set = base.satisfying(&input.condition, Flags::empty())?;
        let legalizers = setups.each_ref().map(|setup| setup.lowering.legalizer(&mut Fork::new(&call_set)));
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
fn variants(input: &Input, tested: Flags, code: &[Word]) -> Vec<Argument> {
    let own = || input.argument.clone();
    let like = |ty: ValueType| Argument { ty: IrType::Value(ty), ..own() };
    let numbers = code
        .iter()
        .filter_map(|word| if let Word::Number(it @ 1..=4096) = *word { Some(it as u32) } else { None });
    let numbers = numbers.take(MAX_NUMBERS);
    match input.argument.ty {
        // One byte shows the least size and alignment, and an odd size shows the rounding.
        IrType::Pointer { .. } if input.flags().contains(Flags::BY_VAL) => {
            let bytes =
                |count: u32| Some(IrType::Array(count.into(), IrType::Value(ValueType::integer(8)).into()));
            let sizes = [1, 129].into_iter().chain(numbers.clone().flat_map(|it| [it, it + 1]));
            let aligns = numbers.filter(|it| it.is_power_of_two()).flat_map(|it| [it, 2 * it]);
            let aligned = aligns.map(|align| Argument { align: Some(align), ..own() });
            sizes.map(|count| Argument { pointee: bytes(count), ..own() }).chain(aligned).collect()
        }
        IrType::Pointer { .. } if code.contains(&Word::Name("getPointerAddrSpace".into())) => {
            let spaces = numbers.chain([1]).flat_map(|it| [it, it + 1]);
            spaces.map(|address_space| Argument { ty: IrType::Pointer { address_space }, ..own() }).collect()
        }
        IrType::Value(ty) if input.kind == Kind::Legal => {
            let longer = match ty.shape {
                _ if !tested.intersects(Flags::SPLIT | Flags::SPLIT_END) => None,
                Shape::Vector(lanes) => Some(ValueType { shape: Shape::Vector(2 * lanes), ..ty }),
                Shape::Scalar if ty.is_integer() && ty.bits() >= 16 => {
                    Some(ValueType::integer(3 * ty.bits() as u32))
                }
                _ => None,
            };
            let extensions =
                [Flags::SEXT, Flags::ZEXT].into_iter().filter(|_| input.is_plain() && ty.is_scalar_integer());
            longer
                .map(like)
                .into_iter()
                .chain(extensions.map(|attributes| Argument { attributes, ..own() }))
                .collect()
        }
        _ => Vec::new(),
    }
}
