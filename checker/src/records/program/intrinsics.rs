//! Most of the statements that a backend includes are LLVM's intrinsics, and its registers and rules need none. So a
//! first load passes over those files, and is done again with them if they could have changed its outcome.

use memchr::memmem;
use rustc_hash::FxHashSet;

use super::index::Key;
use super::{Namespace, Program, key};
use crate::sources::{SourceFile, includes};

/// The names that it spells out, and some words of its comments, if the file can be passed over.
pub(super) fn names_in(file: &SourceFile) -> Option<Vec<Key>> {
    let (text, name) = (&file.text, file.id.path().file_name()?.to_str()?);
    let places = |piece| memmem::find_iter(text.as_bytes(), piece);
    let affects_others = || !includes(text).is_empty() || places("#define").next().is_some();
    if !file.id.is_llvm_header() || !name.starts_with("Intrinsics") || affects_others() {
        return None;
    }
    let name_at = |at: usize| match split_word(&text[at..]) {
        ("def" | "defvar" | "deftype" | "class", rest) => Some(rest),
        ("defset", rest) => rest.split('=').next()?.rsplit('>').next(),
        _ => None,
    };
    let names = places("def").chain(places("class")).filter_map(name_at).map(str::trim_ascii_start);
    // A comment could hide the name.
    names.map(|it| (!it.starts_with('/')).then(|| key(split_word(it).0))).collect()
}

fn split_word(text: &str) -> (&str, &str) {
    text.split_at(text.bytes().take_while(|&it| it.is_ascii_alphanumeric() || it == b'_').count())
}

impl Program {
    pub(crate) fn has_passed_over_files(&self) -> bool {
        self.inclusions.iter().any(|it| it.file.unindexed_names.is_some())
    }

    /// Whether those may define one of the names, or something that derives from one of the classes.
    pub(crate) fn may_lack<'a>(&self, names: impl Iterator<Item = &'a str>, classes: &[&str]) -> bool {
        let asked: FxHashSet<Key> = names.map(key).chain(classes.iter().copied().map(key)).collect();
        let definitions = classes.iter().flat_map(|class| self.defining(Namespace::Class, class));
        let first_class = definitions.map(|unit| self.position(unit)).min();
        self.inclusions.iter().any(|inclusion| {
            let (Some(defined), Some((site, _))) = (&inclusion.file.unindexed_names, inclusion.site) else {
                return false;
            };
            first_class.is_some_and(|it| it < self.position(site))
                || defined.iter().any(|it| asked.contains(it))
        })
    }
}
