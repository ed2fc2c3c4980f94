//! From a name in the text to its declaration.

use cclint_syntax::EntryKind;
use cclint_syntax::ast::Declaration;
use rustc_hash::FxHashSet;

use super::mentions::{LocalKind, Mention, Role};
use super::outline::{Global, Outline};
use super::{OpenFile, word_offsets};
use crate::directives::Directives;
use crate::records::{Origin, Record};
use crate::span::{Name, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Convention,
    Register,
    /// A register class or a save list.
    RegisterSet,
    ValueType,
    Record,
    Class,
    Multiclass,
    Parameter,
    Field,
    Variable,
}

const KINDS_OF_RECORD: [(&str, Kind); 5] = [
    ("CallingConv", Kind::Convention),
    ("Register", Kind::Register),
    ("RegisterClass", Kind::RegisterSet),
    ("CalleeSavedRegs", Kind::RegisterSet),
    ("ValueType", Kind::ValueType),
];

impl Kind {
    fn of_record(is_a: impl Fn(&str) -> bool) -> Self {
        KINDS_OF_RECORD.iter().find(|(class, _)| is_a(class)).map_or(Self::Record, |&(_, kind)| kind)
    }

    pub(super) fn is_record(self) -> bool {
        matches!(self, Self::Convention | Self::Register | Self::RegisterSet | Self::ValueType | Self::Record)
    }
}

/// What a name stands for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Declared {
    pub name: String,
    pub kind: Kind,
    /// The name where it is declared, which for a pasted one is what makes it.
    pub span: Span,
    pub statement: Span,
    /// Whether only its own top-level statement can see it.
    pub is_local: bool,
}

impl OpenFile {
    /// The name at an offset, and what it stands for.
    pub(super) fn declared_at(&self, offset: usize) -> Option<(Span, Declared)> {
        let point = self.point(offset);
        let mut mentions = self.outline.mentions_in(offset..offset);
        if let Some(mention) = mentions.find(|it| self.outline.span(it.range).contains(point)) {
            return Some((self.outline.span(mention.range), self.resolve(&self.outline, &mention)?));
        }
        let expectations = Directives::of(&self.outline.file).expectations;
        let named = expectations.iter().map(|it| it.convention).find(|name| name.span.contains(point))?;
        Some((named.span, self.value(&named.value)?))
    }

    pub(super) fn resolve(&self, outline: &Outline, mention: &Mention) -> Option<Declared> {
        let name = outline.slice(mention.range);
        let field = |parents: &[String]| self.field(parents.iter().map(String::as_str), name);
        match &mention.role {
            Role::Class => Some(self.declared(self.class(name)?)),
            Role::Multiclass => Some(self.declared(self.multiclass(name).or_else(|| self.class(name))?)),
            Role::Local(local) => Some(Declared {
                name: name.to_owned(),
                kind: match local.kind {
                    LocalKind::Parameter => Kind::Parameter,
                    LocalKind::Field => Kind::Field,
                    LocalKind::Variable => Kind::Variable,
                },
                span: outline.span(local.range),
                statement: outline.span(local.declaration),
                is_local: local.kind == LocalKind::Variable,
            }),
            Role::Value(_) | Role::Pasted(_) if name == "NAME" => None,
            Role::Value(parents) => field(parents).or_else(|| self.value(name)),
            Role::Pasted(parents) => field(parents).or_else(|| self.known_value(name)),
            Role::Field(parents) => field(parents),
            Role::FieldOf(record) => {
                let def = self.global(record, &[EntryKind::Def])?;
                member(def, &def.shape().fields, name, Kind::Field)
                    .or_else(|| self.field(def.parents(), name))
            }
            Role::Parameter { class } => {
                let class = self.template(class)?;
                member(class, &class.shape().parameters, name, Kind::Parameter)
            }
            Role::Defm => {
                Some(self.declared(outline.globals_named(name).find(|it| it.entry.name == mention.range)?))
            }
            Role::Number { .. } => None,
        }
    }

    /// The record or global variable of that name.
    pub(super) fn value(&self, name: &str) -> Option<Declared> {
        let made = || Some(Declared { name: name.to_owned(), ..self.declared(self.likely_maker(name)?) });
        self.known_value(name).or_else(made)
    }

    fn known_value(&self, name: &str) -> Option<Declared> {
        let written = || self.global(name, &[EntryKind::Def, EntryKind::Defvar, EntryKind::Defset]);
        self.record(name).map(declared_record).or_else(|| Some(self.declared(written()?)))
    }

    pub(super) fn record(&self, name: &str) -> Option<&Record> {
        self.backends().iter().find_map(|backend| backend.loaded.records.named(name))
    }

    pub(super) fn class(&self, name: &str) -> Option<Global<'_>> {
        self.global(name, &[EntryKind::Class, EntryKind::Deftype])
    }

    fn multiclass(&self, name: &str) -> Option<Global<'_>> {
        self.global(name, &[EntryKind::Multiclass])
    }

    /// A class or a multiclass.
    pub(super) fn template(&self, name: &str) -> Option<Global<'_>> {
        self.global(name, &[EntryKind::Class, EntryKind::Multiclass])
    }

    /// These classes and all that they derive from, the nearest first.
    pub(super) fn lineage<'a>(&'a self, classes: impl IntoIterator<Item = &'a str>) -> Vec<Global<'a>> {
        let mut seen = FxHashSet::default();
        let mut find = |name| seen.insert(name).then(|| self.class(name)).flatten();
        let mut lineage: Vec<Global> = classes.into_iter().filter_map(&mut find).collect();
        let mut next = 0;
        while let Some(&class) = lineage.get(next) {
            lineage.extend(class.parents().filter_map(&mut find));
            next += 1;
        }
        lineage
    }

    pub(super) fn declared(&self, global: Global) -> Declared {
        let Global { outline, entry, .. } = global;
        let kind = match entry.kind {
            EntryKind::Class | EntryKind::Deftype => Kind::Class,
            EntryKind::Multiclass => Kind::Multiclass,
            EntryKind::Defvar | EntryKind::Defset => Kind::Variable,
            _ => self.kind_of_def(global.parents()),
        };
        let (span, statement) = (outline.span(entry.name), outline.span(entry.range));
        Declared { name: global.name().to_owned(), kind, span, statement, is_local: false }
    }

    pub(super) fn kind_of_def<'a>(&'a self, parents: impl IntoIterator<Item = &'a str>) -> Kind {
        let lineage = self.lineage(parents);
        Kind::of_record(|wanted| lineage.iter().any(|class| class.name() == wanted))
    }

    /// Of a class that is declared ahead of its definition, the definition.
    fn global(&self, name: &str, kinds: &[EntryKind]) -> Option<Global<'_>> {
        self.outlines_that_may(|file| may_declare(&file.text, name)).find_map(|outline| {
            let named = outline.globals_named(name).filter(|global| kinds.contains(&global.entry.kind));
            named.max_by_key(|global| global.entry.range.bytes().len())
        })
    }

    /// For a record that is not evaluated: the `defm` or pasted `def` that begins most like it.
    fn likely_maker(&self, name: &str) -> Option<Global<'_>> {
        let begins_like = |global: &Global| !global.stem().is_empty() && name.starts_with(global.stem());
        let initial = name.get(..1)?;
        let candidates = self.outlines().flat_map(|outline| outline.globals_beginning(initial));
        candidates
            .filter(|global| global.is_pattern() && begins_like(global))
            .max_by_key(|it| it.stem().len())
    }

    /// A field that is declared again is still the one of the base class.
    fn field<'a>(&'a self, parents: impl IntoIterator<Item = &'a str>, name: &str) -> Option<Declared> {
        self.lineage(parents)
            .into_iter()
            .rev()
            .find_map(|it| member(it, &it.shape().fields, name, Kind::Field))
    }
}

pub(super) fn declared_record(record: &Record) -> Declared {
    let kind = match record.origin {
        Origin::Inferred => Kind::Register,
        _ => Kind::of_record(|class| record.classes.contains(&Name::from(class))),
    };
    Declared {
        name: record.name.to_string(),
        kind,
        span: record.span,
        statement: record.definition,
        is_local: false,
    }
}

/// False spares a file the skim.
fn may_declare(text: &str, name: &str) -> bool {
    // A `defset` has a list type before its name, and a comment may stand anywhere.
    let leads = ["class", "def", "defvar", "deftype", ">", "*/"];
    word_offsets(text, name).any(|offset| leads.iter().any(|lead| text[..offset].trim_end().ends_with(lead)))
}

fn member(owner: Global, members: &[Declaration], name: &str, kind: Kind) -> Option<Declared> {
    let member = members.iter().find(|member| member.name.text == name)?;
    let (span, statement) = (owner.outline.span(member.name.range), owner.outline.span(member.range));
    Some(Declared { name: name.to_owned(), kind, span, statement, is_local: false })
}
