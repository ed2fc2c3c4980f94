//! Completion in code, where the declared type of the place decides.

use cclint_syntax::ast::{Type, TypeKind};
use cclint_syntax::{EntryKind, Range};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{Completion, CompletionKind, MAX_ITEMS, keywords};
use crate::ide::OpenFile;
use crate::ide::cursor::{Bracket, Cursor};
use crate::ide::mentions::Role;
use crate::ide::outline::Global;
use crate::ide::resolve::Kind;
use crate::records::Origin;

const STATEMENTS: &str = "assert class def defm defset deftype defvar dump foreach if include let multiclass";
const ITEMS: &str = "assert bit bits code dag defvar dump int let list string";
const SET_OPERATORS: &str = "add and decimate interleave rotl rotr sequence shl sub trunc";
const OPERATORS: &str = "add and cast con cond dag div empty eq exists filter find foldl foreach ge getdagarg \
    getdagname getdagop gt head if initialized instances interleave isa le listconcat listflatten listremove \
    listsplat logtwo lt match mul ne not or range repr setdagarg setdagname setdagop shl size sort sra srl \
    strconcat sub subst substr switch tail tolower toupper xor";

impl OpenFile {
    pub(super) fn in_code(&self, cursor: &Cursor) -> Vec<Completion> {
        let innermost = cursor.brackets.last();
        match (cursor.previous(), innermost) {
            ("!", _) => keywords(OPERATORS),
            ("class" | "def" | "defm" | "multiclass" | "defvar" | "foreach" | "." | "$", _) => Vec::new(),
            _ if cursor.is_at_parent() => match cursor.record {
                Some(("defm" | "multiclass", _)) => templates(self.globals(), EntryKind::Multiclass),
                _ => templates(self.globals(), EntryKind::Class),
            },
            ("let" | "append" | "prepend", Some(Bracket::Body)) => self.fields(cursor),
            (";" | "{" | "}", Some(Bracket::Body)) => keywords(ITEMS),
            ("" | ";" | "{" | "}" | "in" | "then" | "else", None | Some(Bracket::Block)) => {
                keywords(STATEMENTS)
            }
            ("(", Some(Bracket::Dag)) if self.is_register_set(cursor) => keywords(SET_OPERATORS),
            (_, Some(Bracket::Dag)) if self.is_register_set(cursor) => {
                ["Register", "RegisterClass", "CalleeSavedRegs"]
                    .iter()
                    .flat_map(|it| self.records_of(it))
                    .collect()
            }
            _ => [self.values(cursor), self.locals(cursor)].concat(),
        }
    }

    fn values(&self, cursor: &Cursor) -> Vec<Completion> {
        match self.expected_type(cursor).map(|ty| &ty.kind) {
            Some(TypeKind::Named(class)) => {
                let records = self.records_of(class);
                // Actions are written in place. Registers and types are not.
                let is_written_in_place = self.kind_of_def([class.as_str()]) == Kind::Record;
                let is_fit = |it: Global| it.name() != class && self.is_a([it.name()], class);
                [
                    templates(
                        self.globals_near(class).filter(|&it| is_written_in_place && is_fit(it)),
                        EntryKind::Class,
                    ),
                    records,
                ]
                .concat()
            }
            Some(_) => Vec::new(),
            None => {
                let globals = self.globals().filter(|it| !it.is_pattern());
                let kind = |global: Global| match global.entry.kind {
                    EntryKind::Def => Some(Kind::Record),
                    EntryKind::Class => Some(Kind::Class),
                    EntryKind::Defvar | EntryKind::Defset => Some(Kind::Variable),
                    _ => None,
                };
                globals
                    .filter_map(|it| Some(Completion::new(it.name(), CompletionKind::Name(kind(it)?))))
                    .collect()
            }
        }
    }

    /// From the parameter or field being given, less one `list` for each `[` since.
    fn expected_type<'a>(&'a self, cursor: &Cursor<'a>) -> Option<&'a Type> {
        let lists = cursor.brackets.iter().rev().take_while(|&&bracket| bracket == Bracket::List).count();
        let declared = match *cursor.brackets.iter().rev().nth(lists)? {
            Bracket::Body => {
                let [_, field, ..] = &cursor.tokens[cursor.tokens.iter().rposition(|&it| it == "let")?..]
                else {
                    return None;
                };
                let lineage = self.lineage(cursor.record.as_ref()?.1.iter().copied());
                lineage.iter().flat_map(|class| &class.shape().fields).find(|it| it.name.text == *field)?
            }
            bracket => {
                self.parameter_at(bracket).and_then(|(class, index)| class.shape().parameters.get(index))?
            }
        };
        (0..lists).try_fold(&declared.ty, |ty, _| match &ty.kind {
            TypeKind::List(element) => Some(&**element),
            _ => None,
        })
    }

    fn globals(&self) -> impl Iterator<Item = Global<'_>> {
        self.outlines().flat_map(|outline| outline.globals())
    }

    /// Those of this file and of the files that name a class, which spares the instruction files.
    fn globals_near<'a>(&'a self, class: &'a str) -> impl Iterator<Item = Global<'a>> {
        let others = self.outlines_naming(class).filter(|outline| outline.file.id != self.id());
        [&*self.outline].into_iter().chain(others).flat_map(|outline| outline.globals())
    }

    fn is_register_set(&self, cursor: &Cursor) -> bool {
        cursor
            .record
            .as_ref()
            .is_some_and(|(_, parents)| self.kind_of_def(parents.iter().copied()) == Kind::RegisterSet)
    }

    fn is_a<'a>(&'a self, classes: impl IntoIterator<Item = &'a str>, base: &str) -> bool {
        self.lineage(classes).iter().any(|class| class.name() == base)
    }

    /// The evaluated ones, which include pasted names, and those that are only written.
    pub(super) fn records_of(&self, class: &str) -> Vec<Completion> {
        let loaded =
            self.backend().into_iter().flat_map(|backend| backend.loaded.records.derived_from(class));
        let loaded =
            loaded.filter(|record| record.origin != Origin::Anonymous).map(|record| record.name.to_string());
        let mut fits = FxHashMap::default();
        let written = self.globals_near(class).filter(|global| {
            let mut is_fit = |parent| *fits.entry(parent).or_insert_with(|| self.is_a([parent], class));
            global.entry.kind == EntryKind::Def && !global.is_pattern() && global.parents().any(&mut is_fit)
        });
        let kind = self.kind_of_def([class]);
        let names = loaded.chain(written.map(|global| global.name().to_owned())).unique();
        let item = |name: String| Completion {
            detail: self.detail(&name),
            ..Completion::new(name, CompletionKind::Name(kind))
        };
        names.map(item).collect()
    }

    fn detail(&self, record: &str) -> String {
        let bits = self.backend().and_then(|it| it.target[*it.target.register_ids.get(&record.into())?].bits);
        bits.map(|bits| format!("{bits} bits")).unwrap_or_default()
    }

    fn fields(&self, cursor: &Cursor) -> Vec<Completion> {
        let lineage = self.lineage(cursor.record.iter().flat_map(|(_, parents)| parents).copied());
        let fields = lineage.iter().flat_map(|class| {
            class.shape().fields.iter().map(|field| Completion {
                detail: class.outline.slice(field.ty.range).to_owned(),
                documentation: class.outline.comment_above(field.range.start as usize),
                ..Completion::new(&field.name.text, CompletionKind::Name(Kind::Field))
            })
        });
        fields.unique_by(|item| item.label.clone()).collect()
    }

    /// The parameters and variables that this statement has declared so far.
    fn locals(&self, cursor: &Cursor) -> Vec<Completion> {
        let mentions = self.outline.mentions_in(cursor.word.clone());
        let is_before = |range: Range| (range.end as usize) < cursor.word.start;
        let declared = mentions.filter(|it| matches!(it.role, Role::Local(_)) && is_before(it.range));
        let declared = declared
            .filter_map(|mention| self.resolve(&self.outline, &mention))
            .unique_by(|it| it.name.clone());
        declared.map(|local| Completion::new(local.name, CompletionKind::Name(local.kind))).collect()
    }
}

fn templates<'a>(globals: impl Iterator<Item = Global<'a>>, kind: EntryKind) -> Vec<Completion> {
    let wanted = globals.filter(|&it| it.entry.kind == kind).unique_by(|it| it.name()).collect_vec();
    let is_few = wanted.len() <= MAX_ITEMS;
    let item = |global: Global| {
        let kind = if kind == EntryKind::Class { Kind::Class } else { Kind::Multiclass };
        let plain = Completion::new(global.name(), CompletionKind::Name(kind));
        // The details take a parse each.
        match is_few {
            true => Completion {
                detail: global.label(),
                documentation: global.documentation(),
                snippet: snippet(global),
                ..plain
            },
            false => plain,
        }
    };
    wanted.into_iter().map(item).collect()
}

/// `CCIfType<[${1:vts}], ${2:A}>`, with the parameters that have no default.
fn snippet(class: Global) -> Option<String> {
    let required = class.shape().parameters.iter().filter(|parameter| parameter.value.is_none());
    let stops = (1..).zip(required).map(|(number, parameter)| {
        let stop = format!("${{{number}:{}}}", parameter.name.text);
        match parameter.ty.kind {
            TypeKind::List(_) => format!("[{stop}]"),
            TypeKind::String => format!("\"{stop}\""),
            _ => stop,
        }
    });
    Some(stops.format(", ").to_string())
        .filter(|it| !it.is_empty())
        .map(|stops| format!("{}<{stops}>", class.name()))
}
