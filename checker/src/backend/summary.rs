//! A convention at a glance: its registers by type, and the layouts of a few telling signatures.

use itertools::Itertools;

use super::layouts::{Setup, Wish};
use super::{Backend, QueryError};
use crate::call::{Assumption, Role};
use crate::config::Settings;
use crate::layout::{Layout, Place};
use crate::span::Name;
use crate::types::{Argument, Flags, IrType, Signature, ValueType};

/// The most registers that are followed for one type.
const MAX_REGISTERS: usize = 512;
/// The most arguments in an example.
const MAX_EXAMPLE: usize = 18;

#[derive(Clone, Debug, PartialEq)]
pub struct Summary {
    pub convention: Name,
    pub role: Role,
    pub calling_conv: Name,
    pub rows: Vec<TypeRow>,
    pub examples: Vec<Example>,
    /// The queries that were taken to be true. All others were false.
    pub assumed: Vec<Assumption>,
    /// What was inferred or guessed, as sentences.
    pub notes: Vec<String>,
}

/// Where values go, one after another, when all are of one type.
#[derive(Clone, Debug, PartialEq)]
pub struct TypeRow {
    /// The types, with their attributes, that fare alike.
    pub arguments: Vec<Argument>,
    pub registers: Vec<Name>,
    /// The registers and slots hold pointers to the values.
    pub is_indirect: bool,
    pub overflow: Overflow,
}

/// What becomes of a value when the registers have run out.
#[derive(Clone, Debug, PartialEq)]
pub enum Overflow {
    Stack { size: u64 },
    Unassigned,
    Unknown(String),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Example {
    pub title: &'static str,
    pub layout: Layout,
}

impl Backend {
    /// Under `typical_settings`.
    pub fn summary(&self, convention: Name, settings: &Settings) -> Result<Summary, QueryError> {
        self.summary_for(&Wish { convention: Some(convention), ..Wish::default() }, settings)
    }

    /// Without machines or a convention that is named, it is of the main convention.
    pub fn summary_for(&self, wish: &Wish, settings: &Settings) -> Result<Summary, QueryError> {
        let main = || self.main_convention(wish.is_results).filter(|_| self.machines.list.is_empty());
        let wish = Wish { convention: wish.convention.or_else(main), ..wish.clone() };
        let typical = wish.convention.map(|name| self.typical_settings(name, settings)).transpose()?;
        let setup = self.setup_for(&wish, typical.as_ref().unwrap_or(settings))?;
        let unnamed_role = if wish.is_results { Role::Results } else { Role::Arguments };
        let role = wish.convention.filter(|_| !wish.is_results).map_or(unnamed_role, |name| self.role(name));
        let legal = setup.request().legalizer().legal;
        let rows = rows(&setup, &legal, role);
        let examples = examples(&setup, &legal, &rows, role);
        let layouts = || examples.iter().map(|example| &example.layout);
        let convention =
            layouts().next().map_or(self.program.name(setup.assign_fn), |layout| layout.convention);
        let machine = layouts().find_map(|layout| layout.machine.as_ref()).filter(|it| !it.is_empty());
        Ok(Summary {
            convention,
            role,
            calling_conv: setup.calling_conv,
            assumed: setup
                .assume
                .iter()
                .copied()
                .filter(|assumption| assumption.holds)
                .sorted()
                .dedup()
                .collect(),
            notes: machine
                .map(|it| format!("The machine is {it}."))
                .into_iter()
                .chain(layouts().flat_map(|layout| &layout.notes).unique().cloned())
                .collect(),
            rows,
            examples,
        })
    }
}

fn rows(setup: &Setup<'_>, legal: &[ValueType], role: Role) -> Vec<TypeRow> {
    let plain = || legal.iter().map(|&ty| Argument::from(ty));
    let in_reg = plain().filter(|_| setup.vocabulary.flags.contains(Flags::IN_REG));
    let in_reg = in_reg.map(|argument| Argument { attributes: Flags::IN_REG, ..argument });
    let mut rows: Vec<TypeRow> = Vec::new();
    for row in plain().chain(in_reg).filter_map(|argument| row(setup, argument, role)) {
        let fares_alike = |known: &TypeRow| {
            (&known.registers, known.is_indirect, &known.overflow)
                == (&row.registers, row.is_indirect, &row.overflow)
        };
        let argument = &row.arguments[0];
        match rows.iter_mut().find(|known| fares_alike(known)) {
            Some(known) if known.arguments.iter().any(|listed| listed.ty == argument.ty) => {}
            Some(known) => known.arguments.push(argument.clone()),
            None => rows.push(row),
        }
    }
    rows.retain(|row| !row.registers.is_empty() || row.overflow != Overflow::Unassigned);
    rows
}

fn row(setup: &Setup<'_>, argument: Argument, role: Role) -> Option<TypeRow> {
    let is_in_register = |place: &Place| matches!(place, Place::Register(_));
    let counts = std::iter::successors(Some(10), |count| Some(count * 4))
        .take_while(|&count| count < 4 * MAX_REGISTERS);
    let mut layouts =
        counts.map_while(|count| setup.lay_out(&signature(vec![argument.clone(); count], role)).ok());
    let layout = layouts
        .find(|layout| layout.is_demoted || !layout.parts().all(|part| is_in_register(&part.place)))?;
    if layout.is_demoted {
        return returned_row(setup, argument);
    }
    let mut parts = layout.parts();
    let registers = parts.by_ref().map_while(|part| match part.place {
        Place::Register(name) => Some(name),
        _ => None,
    });
    let registers = registers.collect_vec();
    let overflow = match &layout.parts().nth(registers.len())?.place {
        Place::Stack { size, .. } => Overflow::Stack { size: *size },
        Place::Unknown(reason) => Overflow::Unknown(reason.clone()),
        _ => Overflow::Unassigned,
    };
    let is_indirect = layout.parts().next()?.is_indirect();
    Some(TypeRow { arguments: vec![argument], registers, is_indirect, overflow })
}

/// A result that does not fit is demoted whole, so the registers show only in the longest that fits.
fn returned_row(setup: &Setup<'_>, argument: Argument) -> Option<TypeRow> {
    let layouts = (1..MAX_REGISTERS)
        .map_while(|count| setup.lay_out(&signature(vec![argument.clone(); count], Role::Results)).ok());
    let longest = layouts.take_while(|layout| !layout.is_demoted).last()?;
    let registers = longest.arguments.iter().flat_map(|placed| placed.registers()).collect();
    Some(TypeRow { arguments: vec![argument], registers, is_indirect: false, overflow: Overflow::Unassigned })
}

fn examples(setup: &Setup<'_>, legal: &[ValueType], rows: &[TypeRow], role: Role) -> Vec<Example> {
    let has_row = |ty: ValueType| rows.iter().find(|row| row.arguments.contains(&ty.into()));
    let placed = |wanted: fn(ValueType) -> bool| {
        legal
            .iter()
            .copied()
            .filter(move |&ty| wanted(ty) && (8..=64).contains(&ty.bits()) && has_row(ty).is_some())
    };
    let Some(word) =
        placed(ValueType::is_scalar_integer).next_back().or_else(|| rows.iter().find_map(first_type))
    else {
        return Vec::new();
    };
    let float = placed(ValueType::is_scalar_float).next_back();
    let in_registers = has_row(word).map_or(0, |row| row.registers.len());
    let double_word = ValueType::integer(2 * word.bits() as u32);
    let mixed = placed(ValueType::is_scalar_integer)
        .chain(placed(ValueType::is_scalar_float).filter(|ty| ty.bits() > 16));
    let words_then =
        |count: usize, last: ValueType| std::iter::repeat_n(word, count).chain([last]).collect_vec();

    let mut wanted = vec![("Mixed widths", signature(mixed, role))];
    if role != Role::Results {
        wanted.push(("Overflow to the stack", signature(words_then(in_registers, word), role)));
    }
    if word.is_scalar_integer() {
        let before = if role == Role::Results { 0 } else { in_registers.saturating_sub(1) };
        wanted.push(("A split value", signature(words_then(before, double_word), role)));
    }
    if role != Role::Results {
        let call = signature([word, word].into_iter().chain(float), role);
        wanted.push(("A variadic call", Signature { named: Some(1), ..call }));
    }
    let wanted =
        wanted.into_iter().filter(|(_, signature)| (1..=MAX_EXAMPLE).contains(&signature.arguments.len()));
    let laid_out = wanted
        .filter_map(|(title, signature)| Some(Example { title, layout: setup.lay_out(&signature).ok()? }));
    laid_out.collect()
}

fn first_type(row: &TypeRow) -> Option<ValueType> {
    match row.arguments[0].ty {
        IrType::Value(ty) => Some(ty),
        _ => None,
    }
}

fn signature(arguments: impl IntoIterator<Item = impl Into<Argument>>, role: Role) -> Signature {
    let arguments = arguments.into_iter().map_into().collect_vec();
    Signature { named: (role == Role::Variadic).then_some(arguments.len().min(1)), arguments }
}
