//! The symbols of a file, and those of its backends.

use cclint_syntax::{Entry, EntryKind};

use super::OpenFile;
use super::outline::{Global, Outline, Shape};
use super::resolve::{Declared, Kind, declared_record};
use crate::span::Span;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Symbol {
    pub name: String,
    pub kind: Kind,
    pub detail: String,
    pub span: Span,
    pub statement: Span,
    pub children: Vec<Symbol>,
}

impl OpenFile {
    pub fn symbols(&self) -> Vec<Symbol> {
        self.symbols_of(&self.outline.skim.entries)
    }

    /// Those whose name holds the letters of `query` in order. The best matches come first.
    pub fn matching_symbols(&self, query: &str, limit: usize) -> Vec<Symbol> {
        let rank = |name: &str| {
            let mut letters = name.bytes();
            let is_match = query.bytes().all(|wanted| letters.any(|it| it.eq_ignore_ascii_case(&wanted)));
            is_match.then(|| (!name.to_lowercase().contains(&query.to_lowercase()), name.len()))
        };
        let written =
            self.outlines().flat_map(Outline::globals).filter_map(|it| Some((rank(it.name())?, it)));
        let mut written: Vec<(_, Global)> = written.collect();
        written.sort_by_key(|&(rank, _)| rank);
        let written = written.into_iter().take(limit).map(|(_, global)| self.declared(global));

        let targets = self.backends().iter().map(|backend| &backend.target);
        let evaluated = targets.flat_map(|target| {
            target.conventions.iter().map(|it| it.name).chain(target.registers.iter().map(|it| it.name))
        });
        let evaluated = evaluated.filter(|name| rank(name).is_some()).filter_map(|name| self.record(&name));
        let is_pasted =
            |name: &str, span: Span| self.outline_of(span.file).is_some_and(|it| it.file.slice(span) != name);
        let pasted = evaluated.filter(|it| is_pasted(&it.name, it.span)).map(declared_record);

        let symbol = |it: Declared| Symbol::new(&it.name, it.kind, it.span, it.statement);
        let mut symbols: Vec<Symbol> = written.chain(pasted).map(symbol).collect();
        symbols.sort_by_cached_key(|symbol| rank(&symbol.name));
        symbols.truncate(limit);
        symbols
    }

    /// What a `let`, `foreach` or `if` holds stands in its place.
    fn symbols_of(&self, entries: &[Entry]) -> Vec<Symbol> {
        let symbols = |entry: &Entry| match self.symbol(entry) {
            Some(symbol) => vec![symbol],
            None => self.symbols_of(&entry.children),
        };
        entries.iter().flat_map(symbols).collect()
    }

    fn symbol(&self, entry: &Entry) -> Option<Symbol> {
        let outline = &self.outline;
        let parents: Vec<&str> =
            outline.skim.parents(entry).iter().map(|&parent| outline.slice(parent)).collect();
        let kind = match entry.kind {
            _ if entry.name.is_empty() => return None,
            EntryKind::Class | EntryKind::Deftype => Kind::Class,
            EntryKind::Multiclass => Kind::Multiclass,
            EntryKind::Def | EntryKind::Defm => self.kind_of_def(parents.iter().copied()),
            EntryKind::Defvar | EntryKind::Defset => Kind::Variable,
            _ => return None,
        };
        let fields =
            (entry.kind == EntryKind::Class).then(|| Shape::of(outline, entry).fields).into_iter().flatten();
        let fields = fields.map(|it| Symbol {
            detail: outline.slice(it.ty.range).to_owned(),
            ..Symbol::new(&it.name.text, Kind::Field, outline.span(it.name.range), outline.span(it.range))
        });
        Some(Symbol {
            detail: parents.join(", "),
            children: fields
                .filter(|it| !it.name.is_empty())
                .chain(self.symbols_of(&entry.children))
                .collect(),
            ..Symbol::new(
                outline.slice(entry.name),
                kind,
                outline.span(entry.name),
                outline.span(entry.range),
            )
        })
    }
}

impl Symbol {
    fn new(name: &str, kind: Kind, span: Span, statement: Span) -> Self {
        Self { name: name.to_owned(), kind, detail: String::new(), span, statement, children: Vec::new() }
    }
}
