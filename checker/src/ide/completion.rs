//! What may be typed at the cursor: the declared type of the place decides.

use std::path::Path;

use cclint_syntax::ast::{Type, TypeKind};
use cclint_syntax::{EntryKind, Range};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::OpenFile;
use super::cursor::{Bracket, Cursor, Within};
use super::mentions::Role;
use super::outline::Global;
use super::resolve::{Kind, declared_record};
use crate::lints;
use crate::records::Origin;
use crate::span::Span;

/// More than this are cut down to those that fit the word so far.
const MAX_ITEMS: usize = 1000;

const STATEMENTS: &str = "assert class def defm defset deftype defvar dump foreach if include let multiclass";
const ITEMS: &str = "assert bit bits code dag defvar dump int let list string";
const SET_OPERATORS: &str = "add and decimate interleave rotl rotr sequence shl sub trunc";
const OPERATORS: &str = "add and cast con cond dag div empty eq exists filter find foldl foreach ge getdagarg \
    getdagname getdagop gt head if initialized instances interleave isa le listconcat listflatten listremove \
    listsplat logtwo lt match mul ne not or range repr setdagarg setdagname setdagop shl size sra srl \
    strconcat sub subst substr tail tolower toupper xor";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Completions {
    /// What an item replaces.
    pub span: Span,
    pub items: Vec<Completion>,
    /// Typing on may bring up others.
    pub is_incomplete: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Completion {
    pub label: String,
    pub kind: CompletionKind,
    pub detail: String,
    pub documentation: String,
    /// In the snippet syntax that editors share.
    pub snippet: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CompletionKind {
    Name(Kind),
    Keyword,
    Function,
    File,
    Folder,
}

impl Completion {
    fn new(label: impl Into<String>, kind: CompletionKind) -> Self {
        Self { label: label.into(), kind, detail: String::new(), documentation: String::new(), snippet: None }
    }
}

impl OpenFile {
    pub fn completions(&self, offset: usize) -> Completions {
        let cursor = self.cursor(offset);
        let tail = |text: &str, is_part: fn(char) -> bool| text.len() - text.trim_end_matches(is_part).len();
        let (typed, mut items) = match cursor.within {
            Within::Comment(comment) => {
                (tail(comment, |c| c.is_alphanumeric() || "_-".contains(c)), self.in_comment(comment))
            }
            Within::String(path) if cursor.previous() == "include" => {
                (tail(path, |c| c != '/'), self.includes(path))
            }
            Within::String(_) => (cursor.word.len(), self.in_string(&cursor)),
            Within::Code => (cursor.word.len(), self.in_code(&cursor)),
        };
        let is_incomplete = items.len() > MAX_ITEMS;
        if is_incomplete {
            let word = self.text()[offset - typed..offset].to_lowercase();
            items.retain(|item| item.label.to_lowercase().starts_with(&word));
            items.truncate(MAX_ITEMS);
        }
        if self.text()[offset..]
            .trim_start_matches(|c: char| c.is_alphanumeric() || c == '_')
            .starts_with('<')
        {
            items.iter_mut().for_each(|item| item.snippet = None);
        }
        Completions { span: Span::new(self.id(), offset - typed..offset), items, is_incomplete }
    }

    fn in_comment(&self, comment: &str) -> Vec<Completion> {
        let Some((_, directive)) = comment.split_once("cclint:") else { return Vec::new() };
        match directive.trim_start().split_once([' ', '(']) {
            None => keywords("allow allow-file expect"),
            Some(("allow" | "allow-file", rest)) if !rest.contains(')') => (lints::all().iter())
                .map(|lint| Completion {
                    detail: lint.summary.into(),
                    ..Completion::new(lint.name, CompletionKind::Keyword)
                })
                .collect(),
            Some(("expect", rest)) if rest.contains('=') => self.records_of("Register"),
            Some(("expect", rest)) if rest.contains('(') => self.records_of("ValueType"),
            Some(("expect", _)) => self.records_of("CallingConv"),
            _ => Vec::new(),
        }
    }

    /// Looks beside this file and wherever an earlier `include` was found.
    fn includes(&self, typed: &str) -> Vec<Completion> {
        let resolved = self.backends().iter().flat_map(|backend| {
            backend.loaded.records.includes.iter().filter_map(|&(string, file)| {
                file.path().ancestors().nth(backend.text(string).split('/').count())
            })
        });
        let bases = self.id().path().parent().into_iter().chain(resolved).unique();
        let folder = Path::new(typed.rsplit_once('/').map_or("", |(folder, _)| folder));
        let item = |path: &Path| {
            let is_tablegen = path.extension() == Some("td".as_ref()) && path != self.id().path();
            let kind = if path.is_dir() {
                CompletionKind::Folder
            } else {
                is_tablegen.then_some(CompletionKind::File)?
            };
            Some(Completion::new(path.file_name()?.to_str().filter(|name| !name.starts_with('.'))?, kind))
        };
        let paths = bases.flat_map(|base| self.sources.list(&base.join(folder)));
        paths.filter_map(|path| item(&path)).unique_by(|item| item.label.clone()).collect()
    }

    /// The C++ functions that take what a handler takes.
    fn in_string(&self, cursor: &Cursor) -> Vec<Completion> {
        let is_handler = matches!(cursor.brackets.last(), Some(Bracket::Arguments { class: "CCCustom", .. }));
        let Some(cpp) = self.backend().filter(|_| is_handler).map(|backend| &backend.cpp) else {
            return Vec::new();
        };
        let functions = cpp
            .occurrences("LocInfo")
            .into_iter()
            .filter_map(|span| cpp.enclosing(span).filter(|function| function.parameters().contains(span)));
        functions
            .map(|it| it.name())
            .unique()
            .map(|name| Completion::new(name, CompletionKind::Function))
            .collect()
    }

    fn in_code(&self, cursor: &Cursor) -> Vec<Completion> {
        let innermost = cursor.brackets.last();
        match (cursor.previous(), innermost) {
            ("!", _) => keywords(OPERATORS),
            ("class" | "def" | "defm" | "multiclass" | "defvar" | "foreach" | "." | "$", _) => Vec::new(),
            _ if cursor.is_at_parent() => match cursor.record {
                Some(("defm" | "multiclass", _)) => self.templates(EntryKind::Multiclass, |_| true),
                _ => self.templates(EntryKind::Class, |_| true),
            },
            ("let", Some(Bracket::Body)) => self.fields(cursor),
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
            _ => [self.locals(cursor), self.values(cursor)].concat(),
        }
    }

    fn values(&self, cursor: &Cursor) -> Vec<Completion> {
        match self.expected_type(cursor).map(|ty| &ty.kind) {
            Some(TypeKind::Named(class)) => {
                let records = self.records_of(class);
                // Actions are written in place. Registers and types are not.
                let is_written_in_place = self.kind_of_def([class.as_str()]) == Kind::Record;
                let is_fit =
                    |it: Global| is_written_in_place && it.name() != class && self.is_a([it.name()], class);
                [self.templates(EntryKind::Class, is_fit), records].concat()
            }
            Some(_) => Vec::new(),
            None => {
                let globals =
                    self.outlines().flat_map(|outline| outline.globals()).filter(|it| !it.is_pattern());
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
    fn records_of(&self, class: &str) -> Vec<Completion> {
        let loaded =
            self.backend().into_iter().flat_map(|backend| backend.loaded.records.derived_from(class));
        let loaded = loaded.filter(|record| record.origin != Origin::Anonymous).map(declared_record);
        let mut fits = FxHashMap::default();
        let written = self.outlines().flat_map(|outline| outline.globals()).filter(|global| {
            let mut is_fit = |parent| *fits.entry(parent).or_insert_with(|| self.is_a([parent], class));
            global.entry.kind == EntryKind::Def && !global.is_pattern() && global.parents().any(&mut is_fit)
        });
        let kind = self.kind_of_def([class]);
        let names = loaded.map(|it| it.name).chain(written.map(|global| global.name().to_owned())).unique();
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

    fn templates(&self, kind: EntryKind, is_wanted: impl Fn(Global) -> bool) -> Vec<Completion> {
        let globals = self.outlines().flat_map(|outline| outline.globals());
        let wanted = globals
            .filter(|&it| it.entry.kind == kind && is_wanted(it))
            .unique_by(|it| it.name())
            .collect_vec();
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

fn keywords(words: &str) -> Vec<Completion> {
    words.split_whitespace().map(|word| Completion::new(word, CompletionKind::Keyword)).collect()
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
