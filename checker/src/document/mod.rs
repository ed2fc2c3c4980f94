//! The document of one machine's ABI. Every statement in it is read off a layout or the machine.

mod html;
mod markdown;
mod passing;
mod registers;

use itertools::Itertools;

use crate::backend::{Backend, QueryError, Setup, Wish};
use crate::config::Settings;
use crate::layout::Layout;
use crate::types::{Argument, IrType, Legalizer, Signature, ValueType};

const SCALARS: &str = "i1, i8, i16, i32, i64, i128, ptr, half, float, double, fp128";

/// In its text, what stands between two `CODE` marks is code.
enum Block {
    Heading(&'static str),
    Paragraph(String),
    Table(Vec<&'static str>, Vec<Vec<String>>),
    Example(String, Box<Layout>),
}

/// No name can hold it once `one_line` has spelled out control characters.
const CODE: char = '\u{1}';

fn code(text: impl ToString) -> String {
    format!("{CODE}{}{CODE}", crate::render::one_line(&text.to_string()))
}

/// Each piece of a block's text, marked up as prose or as code.
fn marked_up(text: &str, prose: impl Fn(&str) -> String, code: impl Fn(&str) -> String) -> String {
    let pieces = text.split(CODE).enumerate();
    pieces.map(|(index, piece)| if index % 2 == 0 { prose(piece) } else { code(piece) }).collect()
}

pub struct Document {
    title: String,
    blocks: Vec<Block>,
}

/// The machine and the calling convention that are described.
struct Subject<'a> {
    backend: &'a Backend,
    arguments: Setup<'a>,
    results: Option<Setup<'a>>,
    legalizer: Legalizer,
    /// The scalars, and one vector of each size and kind.
    types: Vec<Argument>,
    word: Argument,
}

fn listed(text: &str) -> Vec<Argument> {
    Signature::parse(text, &[]).expect("a valid signature").arguments
}

impl Document {
    /// Of the machine and the calling convention that the configuration chooses, or else the defaults.
    pub fn of(backend: &Backend) -> Result<Self, QueryError> {
        let setup =
            |is_results| backend.setup_for(&Wish { is_results, ..Wish::default() }, &Settings::default());
        let arguments = setup(false)?;
        let (legalizer, empty) = (arguments.request().legalizer(), arguments.lay_out(&Signature::default())?);
        let own = legalizer
            .legal
            .iter()
            .filter(|ty| !ty.is_opaque())
            .sorted_by_key(|ty| (ty.is_vector(), ty.bits()));
        let types = listed(SCALARS).into_iter().chain(own.map(|&ty| ty.into())).unique().collect();
        let word = ValueType::integer(legalizer.data_layout.pointer_bits(0)).into();
        let subject = Subject { backend, arguments, results: setup(true).ok(), legalizer, types, word };
        let root = backend.loaded.root.path().file_stem().map(|it| it.to_string_lossy());
        let name = empty
            .machine
            .as_ref()
            .map(|it| it.triple.as_str().into())
            .filter(|it: &std::borrow::Cow<'_, str>| !it.is_empty())
            .or(root);
        let title = format!("The {} calling convention of {}", empty.calling_conv, name.unwrap_or_default());
        let sections = [
            subject.machine(&empty),
            subject.sizes(),
            subject.registers(),
            subject.arguments(),
            subject.results(),
            subject.variadic(),
            subject.examples(),
        ];
        Ok(Self { title, blocks: sections.into_iter().flatten().collect() })
    }
}

impl Subject<'_> {
    fn machine(&self, empty: &Layout) -> Vec<Block> {
        let layout = &self.legalizer.data_layout;
        let flags = empty.machine_flags().map(|flags| format!(" for {}", code(flags))).unwrap_or_default();
        let origin = format!(
            "{} computed this from the backend{flags}. Types are those of LLVM IR; how C's become them is up to the front end.",
            code("cclint abi")
        );
        let order = if layout.is_big_endian() { "big-endian" } else { "little-endian" };
        let mut facts =
            vec![format!("The machine is {order}, and a pointer has {} bits.", layout.pointer_bits(0))];
        facts.extend(
            self.arguments
                .instance()
                .and_then(|it| it.stack_align())
                .map(|bytes| format!("At a call the stack is aligned to {}.", bytes_of(bytes))),
        );
        facts.extend((empty.stack_start > 0).then(|| {
            format!("The caller reserves {} of it before the first argument.", bytes_of(empty.stack_start))
        }));
        facts.extend(
            (!empty.assumed.is_empty())
                .then(|| format!("It assumes {}.", empty.assumed.iter().map(code).join(", "))),
        );
        facts.extend(empty.notes.iter().map(|note| crate::render::one_line(note)));
        vec![Block::Paragraph(origin), Block::Paragraph(facts.join(" "))]
    }

    fn sizes(&self) -> Vec<Block> {
        let (layout, legal) = (&self.legalizer.data_layout, &self.legalizer.legal);
        let rows = self.types.iter().map(|it| {
            let is_legal = layout.value_type(&it.ty).is_some_and(|ty| legal.contains(&ty));
            let scale = if it.ty.to_ir().contains("vscale") { " × vscale" } else { "" };
            let is_vector = matches!(it.ty, IrType::Value(ty) if ty.is_vector());
            let cells = [
                format!("{}{scale}", layout.size_of_ir(&it.ty)),
                layout.align_of_ir(&it.ty).to_string(),
                if is_legal { "yes" } else { "no" }.to_owned(),
            ];
            (it, is_vector, cells.to_vec())
        });
        let headings = vec!["Type", "Size", "Alignment", "Has registers"];
        vec![
            Block::Heading("Types"),
            Block::Paragraph("Sizes and alignments are in bytes.".to_owned()),
            Block::Table(headings, merged(rows)),
        ]
    }
}

fn bytes_of(count: u64) -> String {
    format!("{count} {}", if count == 1 { "byte" } else { "bytes" })
}

/// One row for all the types that may share it and whose other cells are the same.
fn merged<'a>(rows: impl Iterator<Item = (&'a Argument, bool, Vec<String>)>) -> Vec<Vec<String>> {
    let mut all: Vec<(Vec<String>, bool, Vec<String>)> = Vec::new();
    for (ty, may_share, cells) in rows {
        match all.iter_mut().find(|it| may_share && it.1 && it.2 == cells) {
            Some(known) => known.0.push(code(ty)),
            None => all.push((vec![code(ty)], may_share, cells)),
        }
    }
    all.into_iter().map(|(types, _, cells)| [vec![types.join(", ")], cells].concat()).collect()
}
