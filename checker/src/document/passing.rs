//! How each kind of argument and result travels.

use itertools::Itertools;

use super::{Block, Subject, bytes_of, code, listed, merged};
use crate::assignment::Sides;
use crate::backend::{Setup, Wish};
use crate::call::VaList;
use crate::config::Settings;
use crate::layout::{Layout, Place, PlacedArgument, PlacedPart};
use crate::machine::Site;
use crate::render::one_line;
use crate::span::Name;
use crate::types::{Argument, Flags, IrType, LocInfo, Signature};

const AGGREGATES: &str = "[2 x i64], [4 x float], {i32, double}";
const ATTRIBUTES: &str = "i8 signext, i8 zeroext, i32 inreg, ptr sret(i32), ptr byval([3 x i64]) align 8, ptr nest, ptr swiftself, ptr swifterror, ptr swiftasync";
/// More values than any bank has registers for.
pub(super) const RUN: usize = 34;
const LONGEST_LIST: usize = 16;

fn plain(arguments: Vec<Argument>) -> Signature {
    Signature { arguments, named: None }
}

fn is_in_registers(placed: &PlacedArgument) -> bool {
    !placed.parts.is_empty() && placed.parts.iter().all(|part| matches!(part.place, Place::Register(_)))
}

fn places(placed: &PlacedArgument) -> String {
    code(placed.parts.iter().map(|part| part.to_string().replace('&', "")).dedup().join(" "))
}

/// Why a value has no place, if it has none.
fn failure(placed: &PlacedArgument) -> Option<String> {
    placed.parts.iter().find_map(|part| match &part.place {
        Place::Unassigned => Some("no place".to_owned()),
        Place::Unknown(reason) => Some(format!("unknown: {}", one_line(reason))),
        _ => None,
    })
}

/// What becomes of a value on its way, apart from its place.
fn form(placed: &PlacedArgument) -> String {
    let Some(first @ PlacedPart { location_type, .. }) = placed.parts.first() else {
        return "nothing".to_owned();
    };
    let is_wider = matches!(placed.argument.ty, IrType::Value(ty) if ty.bits() < location_type.bits() && placed.parts.len() == 1);
    let attributes = placed.argument.attributes;
    match first.info {
        _ if !placed.is_placed() => String::new(),
        _ if attributes.contains(Flags::BY_VAL) && placed.stack_offset().is_some() => "a copy".to_owned(),
        LocInfo::Indirect => "a pointer to a copy".to_owned(),
        _ if placed.parts.len() > 1
            && placed.parts.iter().all(|it| placed.argument.ty == IrType::Value(it.location_type)) =>
        {
            format!("{} pieces", placed.parts.len())
        }
        _ if placed.parts.len() > 1 => format!(
            "{} parts: {}",
            placed.parts.len(),
            placed.parts.iter().map(|it| it.location_type).dedup().map(code).join(", ")
        ),
        LocInfo::SExtUpper | LocInfo::ZExtUpper | LocInfo::AExtUpper => {
            format!("the upper bits of {}", code(location_type))
        }
        _ if is_wider && attributes.contains(Flags::SEXT) => {
            format!("sign-extended to {}", code(location_type))
        }
        _ if is_wider && attributes.contains(Flags::ZEXT) => {
            format!("zero-extended to {}", code(location_type))
        }
        _ if is_wider => format!("widened to {}", code(location_type)),
        _ => "itself".to_owned(),
    }
}

/// Each value's registers, in the order in which they are handed out.
fn sequence<'a>(values: impl Iterator<Item = &'a PlacedArgument>) -> String {
    match &values.map(places).collect_vec()[..] {
        [] => "none".to_owned(),
        all @ [first, second, .., last] if all.len() > LONGEST_LIST => {
            format!("{first}, {second} … {last} ({} in all)", all.len())
        }
        all => all.join(", "),
    }
}

impl Subject<'_> {
    /// Values of one type, well past the end of its registers. A variadic call has them after a named word.
    pub(super) fn run_of(&self, ty: &Argument, is_unnamed: bool) -> Vec<PlacedArgument> {
        let (before, named) =
            (Vec::from_iter(is_unnamed.then(|| self.word.clone())), is_unnamed.then_some(1));
        let layout =
            self.arguments.lay_out(&Signature { arguments: [before, vec![ty.clone(); RUN]].concat(), named });
        layout.map(|it| it.arguments.into_iter().skip(is_unnamed.into()).collect()).unwrap_or_default()
    }

    /// The longest result of one type that is not demoted.
    pub(super) fn longest_result(&self, ty: &Argument) -> Option<Layout> {
        let setup = self.results.as_ref()?;
        let layouts = (1..RUN).map_while(|count| setup.lay_out(&plain(vec![ty.clone(); count])).ok());
        layouts.take_while(|it| !it.is_demoted && it.arguments.iter().all(is_in_registers)).last()
    }

    fn argument_row(&self, ty: &Argument, is_unnamed: bool) -> Option<Vec<String>> {
        let run = self.run_of(ty, is_unnamed);
        let mut rest = run.iter().skip_while(|it| is_in_registers(it));
        let straddles =
            rest.clone().next().filter(|it| it.registers().next().is_some() && it.stack_offset().is_some());
        let offsets = rest
            .clone()
            .filter(|it| it.registers().next().is_none())
            .filter_map(PlacedArgument::stack_offset);
        let then = match (rest.next(), offsets.skip(1).next_tuple()) {
            (None, _) => String::new(),
            (Some(next), _) if !next.is_placed() => failure(next)?,
            (_, Some((first, second))) => format!("stack, {} apart", bytes_of(second.abs_diff(first))),
            _ => "stack".to_owned(),
        };
        let then = straddles.map_or(String::new(), |it| format!("{}, then ", places(it))) + &then;
        Some(vec![form(run.first()?), sequence(run.iter().take_while(|it| is_in_registers(it))), then])
    }

    fn table_of_arguments<'t>(&self, types: impl Iterator<Item = &'t Argument>, is_unnamed: bool) -> Block {
        let rows = types.filter_map(|ty| Some((ty, true, self.argument_row(ty, is_unnamed)?)));
        Block::Table(vec!["Type", "Passed as", "Registers, in order", "Then"], merged(rows))
    }

    /// The attributes, each with the layout of a value that has it and of a word after that.
    pub(super) fn attributed(&self) -> Vec<(Argument, Layout)> {
        let lay_out =
            |it: &Argument| self.arguments.lay_out(&plain(vec![it.clone(), self.word.clone()])).ok();
        let matters = |(it, layout): &(Argument, Layout)| {
            let without = lay_out(&it.ty.clone().into());
            it.attributes.intersects(Flags::SEXT | Flags::ZEXT | Flags::SRET | Flags::BY_VAL)
                || without.is_none_or(|it| it.places() != layout.places())
        };
        listed(ATTRIBUTES)
            .into_iter()
            .filter_map(|it| lay_out(&it).map(|layout| (it, layout)))
            .filter(matters)
            .collect()
    }

    pub(super) fn arguments(&self) -> Vec<Block> {
        let aggregates = listed(AGGREGATES);
        let row = |(ty, layout): (Argument, Layout)| {
            let [own, next] = [0, 1].map(|index| {
                failure(&layout.arguments[index]).unwrap_or_else(|| places(&layout.arguments[index]))
            });
            vec![code(ty), form(&layout.arguments[0]), own, next]
        };
        vec![
            Block::Heading("Arguments"),
            Block::Paragraph("Each row is for a function whose arguments are all of one type.".to_owned()),
            self.table_of_arguments(self.types.iter().chain(&aggregates), false),
            Block::Paragraph(self.sharing()),
            Block::Table(
                vec!["First argument", "Passed as", "Place", "Place of a word after it"],
                self.attributed().into_iter().map(row).collect(),
            ),
        ]
    }

    /// Whether words and floats count their registers apart.
    fn sharing(&self) -> String {
        let double = listed("double").remove(0);
        let last = |before: &[Argument]| {
            self.arguments
                .lay_out(&plain([before, std::slice::from_ref(&self.word)].concat()))
                .ok()?
                .arguments
                .pop()
        };
        let fact = last(&[])
            .zip(last(std::slice::from_ref(&double)))
            .filter(|it| it.0.is_placed() && it.1.is_placed())
            .map(|(alone, after)| match alone.places() == after.places() {
                true => format!(
                    "One {} takes no place from a word that follows it, which still gets {}. ",
                    code(&double),
                    places(&after)
                ),
                false => format!(
                    "One {} moves a word that follows it from {} to {}. ",
                    code(&double),
                    places(&alone),
                    places(&after)
                ),
            });
        fact.unwrap_or_default() + "Attributes have these effects."
    }

    pub(super) fn results(&self) -> Vec<Block> {
        let Some(setup) = &self.results else { return Vec::new() };
        let row = |ty: &Argument| {
            let longest = self.longest_result(ty);
            let count = longest.as_ref().map_or(0, |it| it.arguments.len());
            let next = setup.lay_out(&plain(vec![ty.clone(); count + 1])).ok()?;
            let beyond = next.arguments.iter().find_map(failure).unwrap_or_else(|| {
                if next.is_demoted { "all through a hidden pointer" } else { "stack" }.to_owned()
            });
            let values = longest.iter().flat_map(|it| &it.arguments);
            let alone = setup.lay_out(&plain(vec![ty.clone()])).ok()?.arguments.pop();
            let registers = match (alone, values.clone().next()) {
                (Some(alone), Some(first)) if alone.places() != first.places() => {
                    format!(
                        "{} if it is alone; {} for {count} values",
                        places(&alone),
                        sequence(values.clone())
                    )
                }
                _ => sequence(values.clone()),
            };
            Some(vec![values.clone().next().map(form).unwrap_or_default(), registers, beyond])
        };
        let rows = self.types.iter().filter_map(|ty| Some((ty, true, row(ty)?)));
        vec![
            Block::Heading("Results"),
            Block::Paragraph("A result that is a struct has one value for each member.".to_owned()),
            Block::Table(
                vec!["Type", "Returned as", "Registers, in order", "With more values"],
                merged(rows),
            ),
        ]
    }

    pub(super) fn variadic(&self) -> Vec<Block> {
        let signature =
            Signature { arguments: vec![self.word.clone(), listed("double").remove(0)], named: Some(1) };
        let facts = &self.backend.facts.variadics;
        if self.arguments.lay_out(&signature).is_ok_and(|it| it.is_refused()) {
            return vec![
                Block::Heading("Variadic calls"),
                Block::Paragraph("The backend refuses them.".to_owned()),
            ];
        }
        let mut sentences = vec![format!(
            "Each row is for a call with one named {}, and then unnamed arguments of one type.",
            code(&self.word)
        )];
        let also = self.set_by_variadic_call(&self.arguments, &signature);
        sentences.extend(
            (!also.is_empty()).then(|| format!("The caller also sets {}.", also.iter().map(code).join(", "))),
        );
        sentences.extend(
            facts.generic_va_arg.zip(facts.va_start).filter(|it| it.1.value == VaList::Pointer).map(|_| {
                format!(
                    "A {} is one pointer, which {} aligns and advances by the size of each value.",
                    code("va_list"),
                    code("va_arg")
                )
            }),
        );
        let is_promoted = |it: &&Argument| !matches!(it.ty, IrType::Value(ty) if ty.is_vector() || ty.bits() < if ty.is_float() { 64 } else { 32 });
        vec![
            Block::Heading("Variadic calls"),
            Block::Paragraph(sentences.join(" ")),
            self.table_of_arguments(self.types.iter().filter(is_promoted), true),
        ]
    }

    /// The registers that get something which is no argument, in a variadic call and not in others.
    fn set_by_variadic_call(&self, setup: &Setup<'_>, signature: &Signature) -> Vec<Name> {
        let Some(sides) = setup.instance().map(|instance| Sides { request: setup.request(), instance })
        else {
            return Vec::new();
        };
        let [variadic, fixed] = [signature.named, None].map(|named| {
            sides
                .run(Site::CallOperands, &Signature { named, ..signature.clone() })
                .moves
                .other_copies
                .clone()
        });
        let (target, layout) = (&self.backend.target, setup.lay_out(signature));
        let carrying = layout.iter().flat_map(|it| &it.arguments).flat_map(|it| it.registers()).collect_vec();
        let own = variadic.iter().map(|it| it.value).filter(|&id| fixed.iter().all(|it| it.value != id));
        let own = own.filter(|&id| !carrying.contains(&target[id].name));
        own.unique().map(|id| self.backend.target[id].name).collect()
    }

    pub(super) fn examples(&self) -> Vec<Block> {
        let summary = |is_results| {
            self.backend
                .summary_for(&Wish { is_results, ..Wish::default() }, &Settings::default())
                .map(|it| it.examples)
        };
        let of_arguments =
            summary(false).unwrap_or_default().into_iter().map(|it| (it.title.to_owned(), it.layout));
        let of_results = self.results.iter().filter_map(|setup| {
            setup.lay_out(&plain([vec![self.word.clone()], listed("double")].concat())).ok()
        });
        let examples =
            of_arguments.chain(of_results.map(|layout| ("A struct as a result".to_owned(), layout)));
        [Block::Heading("Examples")]
            .into_iter()
            .chain(examples.map(|(title, layout)| {
                Block::Example(title, Layout { machine: None, notes: Vec::new(), ..layout }.into())
            }))
            .collect()
    }
}
