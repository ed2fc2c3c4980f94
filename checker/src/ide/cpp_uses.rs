//! Where C++ spells a name that llvm-tblgen generates, in its own files and in TableGen's strings.

use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, LazyLock};

use itertools::Itertools;
use rayon::prelude::*;
use regex::Regex;
use rustc_hash::FxHashSet;

use super::resolve::{Declared, Kind};
use super::{OpenFile, word_offsets};
use crate::cpp::files::MAX_DEPTH;
use crate::cxx::lexer::{self, Lexeme, Lexer};
use crate::directives::Scanned;
use crate::sources::{EXTENSIONS, SourceFile, Sources, is_tablegen};
use crate::span::Span;

/// What may stand before an expression. Any other word is a type, and so declares what follows.
const BEFORE_VALUES: [&str; 4] = ["return", "case", "else", "throw"];

static MACRO: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"#\s*define\s+(\w+)\(").expect("valid"));

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct CppUse {
    /// Of the record's name alone, within the identifier.
    pub span: Span,
    /// If not, a macro or a local name may give it another meaning.
    pub is_sure: bool,
}

/// An identifier that is made from a record's name.
struct Spelling {
    word: String,
    name: Range<usize>,
    /// It is in the backend's namespace, and not in `llvm` itself.
    is_in_namespace: bool,
}

struct Search {
    spellings: Vec<Spelling>,
    namespaces: FxHashSet<String>,
    /// Those that may put the namespace before an argument: they are defined in a file that names it.
    macros: FxHashSet<String>,
}

impl OpenFile {
    pub(super) fn cpp_uses(&self, declared: &Declared) -> Vec<CppUse> {
        let affixes: &[_] = match declared.kind {
            Kind::Convention => &[("", "", false), ("", "_ArgRegs", false), ("", "_Swift_ArgRegs", false)],
            Kind::RegisterSet => &[
                ("", "_SaveList", false),
                ("", "_RegMask", false),
                ("", "RegClass", true),
                ("", "RegClassID", true),
                ("Decode", "RegisterClass", false),
            ],
            Kind::Register | Kind::Record => &[("", "", true)],
            _ => return Vec::new(),
        };
        self.uses_of_spellings(&declared.name, affixes)
    }

    pub(super) fn function_uses(&self, name: &str) -> Vec<CppUse> {
        self.uses_of_spellings(name, &[("", "", false)])
    }

    fn uses_of_spellings(&self, name: &str, affixes: &[(&str, &str, bool)]) -> Vec<CppUse> {
        let spellings = affixes.iter().map(|&(prefix, suffix, is_in_namespace)| Spelling {
            word: format!("{prefix}{name}{suffix}"),
            name: prefix.len()..prefix.len() + name.len(),
            is_in_namespace,
        });
        let files =
            self.cpp_folders().flat_map(|folder| cpp_under(&self.sources, folder, MAX_DEPTH)).collect_vec();
        let namespaces = self.namespaces(name);
        let qualifying =
            files.iter().filter(|file| namespaces.iter().any(|it| file.text.contains(&format!("{it}::"))));
        let macros = qualifying.flat_map(|file| MACRO.captures_iter(&file.text)).map(|it| it[1].to_owned());
        let search = Search { spellings: spellings.collect(), macros: macros.collect(), namespaces };
        let in_cpp: Vec<_> =
            files.par_iter().flat_map_iter(|file| search.in_code(file, 0..file.text.len(), false)).collect();
        let tablegen = self.related().iter().map(|(file, _)| file).filter(|file| !file.id.is_llvm_header());
        tablegen.flat_map(|file| search.in_strings(file)).chain(in_cpp).collect()
    }

    /// The record's own, or else all that the backend has.
    fn namespaces(&self, name: &str) -> FxHashSet<String> {
        let own = self.record(name).and_then(|it| it.string("Namespace")).filter(|it| !it.is_empty());
        let records = self.backends().iter().flat_map(|backend| backend.loaded.records.all());
        let all =
            records.filter_map(|it| if it.is_a("Target") { Some(&*it.name) } else { it.string("Namespace") });
        own.map_or_else(|| all.map(str::to_owned).collect(), |own| FxHashSet::from_iter([own.to_owned()]))
    }
}

impl Search {
    fn is_named_in(&self, text: &str) -> bool {
        self.spellings.iter().any(|it| word_offsets(text, &it.word).next().is_some())
    }

    fn in_strings(&self, file: &SourceFile) -> Vec<CppUse> {
        if !self.is_named_in(&file.text) {
            return Vec::new();
        }
        let inside = |token: Range<usize>| {
            let text = &file.text[token.clone()];
            let mut quotes = [("\"", "\""), ("[{", "}]")].into_iter();
            let (open, inner) = quotes
                .find_map(|(open, close)| Some((open, text.strip_prefix(open)?.strip_suffix(close)?)))?;
            Some(token.start + open.len()..token.start + open.len() + inner.len())
        };
        let strings = Scanned::new(&file.text).tokens.into_iter().filter_map(inside);
        strings.flat_map(|range| self.in_code(file, range, true)).collect()
    }

    fn in_code(&self, file: &SourceFile, range: Range<usize>, is_string: bool) -> Vec<CppUse> {
        if !self.is_named_in(&file.text[range.clone()]) {
            return Vec::new();
        }
        let lexemes = Lexer::new(&file.text, range).collect_vec();
        let text = |lexeme: &Lexeme| &file.text[lexeme.range.clone()];
        let opens_namespace = |(keyword, name): (&Lexeme, &Lexeme)| {
            matches!(text(keyword), "namespace" | "::") && self.namespaces.contains(text(name))
        };
        let opened_at = (2..lexemes.len()).find(|&at| {
            opens_namespace((&lexemes[at - 2], &lexemes[at - 1])) && matches!(text(&lexemes[at]), ";" | "{")
        });
        let judge = |(index, lexeme): (usize, &Lexeme)| {
            let spelling = self.spellings.iter().find(|it| it.word == text(lexeme))?;
            let before = |steps: usize| index.checked_sub(steps).map(|at| &lexemes[at]);
            let (previous, next) = (before(1).map_or("", text), lexemes.get(index + 1).map_or("", text));
            let is_declared = before(1).is_some_and(|it| it.kind == lexer::Kind::Word)
                && !BEFORE_VALUES.contains(&previous);
            let is_sure = match previous {
                "." | "->" => return None,
                "::" if spelling.is_in_namespace => {
                    self.namespaces.contains(before(2).map_or("", text)).then_some(true)?
                }
                // A lone word in a string is a name for people, or that of a handler.
                _ if is_string
                    && (spelling.is_in_namespace
                        || lexemes.len() == 1 && spelling.name.len() == spelling.word.len()) =>
                {
                    return None;
                }
                _ if !spelling.is_in_namespace => true,
                _ if is_declared || next == "::" => return None,
                _ if opened_at.is_some_and(|at| at < index) => {
                    !self.is_declared_in(&file.text, &lexemes, &spelling.word)
                }
                _ => self.is_macro_argument(&file.text, &lexemes, index).then_some(false)?,
            };
            let start = lexeme.range.start;
            Some(CppUse {
                span: Span::new(file.id, start + spelling.name.start..start + spelling.name.end),
                is_sure,
            })
        };
        lexemes.iter().enumerate().filter_map(judge).collect()
    }

    /// Whether the file has a variable or an enumerator of its own by that name.
    fn is_declared_in(&self, text: &str, lexemes: &[Lexeme], word: &str) -> bool {
        lexemes.iter().tuple_windows().any(|(before, own, after)| {
            let [previous, own, next] = [before, own, after].map(|it| &text[it.range.clone()]);
            own == word
                && (next == "=" || before.kind == lexer::Kind::Word && !BEFORE_VALUES.contains(&previous))
        })
    }

    fn is_macro_argument(&self, text: &str, lexemes: &[Lexeme], index: usize) -> bool {
        let word = |at: usize| lexemes.get(at).map_or("", |it| &text[it.range.clone()]);
        let callee = (1..index)
            .rev()
            .take_while(|&at| word(at) != ")")
            .find(|&at| word(at) == "(")
            .map(|at| word(at - 1));
        let is_whole =
            matches!(word(index.wrapping_sub(1)), "(" | ",") && matches!(word(index + 1), ")" | ",");
        is_whole && callee.is_some_and(|name| self.macros.contains(name))
    }
}

/// All of it, and not only what bears on the ABI.
fn cpp_under(sources: &Sources, folder: &Path, depth: usize) -> Vec<Arc<SourceFile>> {
    let of_entry = |path: std::path::PathBuf| match path.extension() {
        Some(own) if EXTENSIONS.iter().any(|it| own == *it) && !is_tablegen(&path) => {
            Vec::from_iter(sources.read_uncached(sources.id(&path)))
        }
        _ if depth > 0 && path.is_dir() => cpp_under(sources, &path, depth - 1),
        _ => Vec::new(),
    };
    sources.list(folder).into_iter().flat_map(of_entry).unique_by(|file| file.id).collect()
}
