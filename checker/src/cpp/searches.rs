//! Finds words in the text of a backend's C++, and remembers what was looked for, since an edit may change it.

use std::ops::Range;
use std::sync::{Arc, Mutex};

use itertools::Itertools;
use memchr::memmem;
use rustc_hash::{FxHashMap, FxHashSet};

use super::CppSources;
use crate::cxx::lexer::{Kind, Lexer, is_word_byte};
use crate::cxx::tree::{Form, Unary};
use crate::parallel::lock;
use crate::sources::SourceFile;
use crate::span::{Name, Span, Spanned};

const MAX_SEARCHES: usize = 1000;

#[derive(Debug, Default)]
pub(super) struct Searches {
    sought: Mutex<FxHashSet<&'static str>>,
    words: Mutex<FxHashMap<Name, Vec<Span>>>,
    writes: Mutex<FxHashMap<Name, bool>>,
}

impl Searches {
    /// Whether one of them may have found something in this text.
    pub(super) fn may_match(&self, text: &str) -> bool {
        let sought = lock(&self.sought);
        text.split(|it: char| it.is_ascii() && !is_word_byte(it as u8)).any(|word| sought.contains(word))
    }
}

impl CppSources {
    /// Where any of these identifiers stands outside comments and strings.
    pub(crate) fn mentions(&self, names: &[Name]) -> Vec<Spanned<Name>> {
        // Most names have a piece such as `CC_` in common, so one search finds them all.
        let mut pieces: Vec<&str> = Vec::new();
        let prefixes = names.iter().filter_map(|name| name.split_inclusive('_').next());
        for prefix in prefixes.sorted_by_key(|prefix| prefix.len()) {
            if pieces.len() < MAX_SEARCHES && !pieces.iter().any(|piece| prefix.contains(piece)) {
                pieces.push(prefix);
            }
        }
        let names: FxHashMap<&str, Name> = names.iter().map(|name| (Name::as_ref(*name), *name)).collect();
        lock(&self.searches.sought).extend(names.keys());
        let words = pieces.into_iter().flat_map(|piece| self.words_with(piece));
        words.filter_map(|word| Some(Spanned { value: *names.get(word.value)?, span: word.span })).collect()
    }

    fn words_with(&self, part: &str) -> Vec<Spanned<&str>> {
        let finder = memmem::Finder::new(part);
        let in_file = |file: &'_ Arc<SourceFile>| -> Vec<Range<usize>> {
            let bytes = file.text.as_bytes();
            let (mut lexer, mut found) = (Lexer::new(&file.text, 0..bytes.len()), Vec::<Range<usize>>::new());
            for at in finder.find_iter(bytes) {
                let start = at - bytes[..at].iter().rev().take_while(|&&byte| is_word_byte(byte)).count();
                if lexer.skip_to(start) {
                    found.extend(lexer.next().filter(|it| it.kind == Kind::Word).map(|word| word.range));
                }
            }
            found
        };
        let found = self.files().flat_map(|file| in_file(file).into_iter().map(move |range| (file, range)));
        found
            .map(|(file, range)| Spanned {
                span: Span::new(file.id, range.clone()),
                value: &file.text[range],
            })
            .collect()
    }

    /// Whether some function assigns to a variable of this name, or takes its address.
    pub(crate) fn may_write(&self, name: Name) -> bool {
        let is_write = |span: Span| {
            let mut found = false;
            self.library.enclosing(span).into_iter().for_each(|function| {
                function.visit(&mut |it| {
                    if let Form::Assign(_, target, _)
                    | Form::Step { target, .. }
                    | Form::Unary(Unary::AddressOf, target) = &it.form
                    {
                        found |= target.path().is_some_and(|path| path.name == name);
                    }
                })
            });
            found
        };
        let mut known = lock(&self.searches.writes);
        *known.entry(name).or_insert_with(|| self.occurrences(&name).into_iter().any(is_write))
    }

    /// The answers that `may_write` has given.
    pub(super) fn known_writes(&self) -> Vec<(Name, bool)> {
        lock(&self.searches.writes).clone().into_iter().collect()
    }

    /// How many `occurrences` has found of each word.
    pub(super) fn known_occurrences(&self) -> Vec<(Name, usize)> {
        lock(&self.searches.words).iter().map(|(&word, found)| (word, found.len())).collect()
    }

    /// Where an identifier stands outside comments and strings.
    pub fn occurrences(&self, name: &str) -> Vec<Span> {
        let search = || self.mentions(&[name.into()]).into_iter().map(|word| word.span).collect();
        lock(&self.searches.words).entry(name.into()).or_insert_with(search).clone()
    }

    /// Searches the files that are not read otherwise too.
    pub(crate) fn is_in_any_file(&self, name: &str) -> bool {
        self.unread_files().any(|file| memmem::find(file.text.as_bytes(), name.as_bytes()).is_some())
            || !self.occurrences(name).is_empty()
    }
}
