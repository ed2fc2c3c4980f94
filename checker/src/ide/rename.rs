//! Renames what it can see every use of, and says why it refuses the rest.

use itertools::Itertools;

use super::cpp_uses::CppUse;
use super::mentions::Role;
use super::resolve::{Declared, Kind};
use super::{OpenFile, is_word_byte, short_place, word_offsets};
use crate::directives::Scanned;
use crate::finding::{Edit, Level};
use crate::load::{Loaded, Loader};
use crate::records::Origin;
use crate::sources::Sources;
use crate::span::Span;

const KEYWORDS: [&str; 26] = [
    "assert",
    "bit",
    "bits",
    "class",
    "code",
    "dag",
    "def",
    "defm",
    "defset",
    "deftype",
    "defvar",
    "dump",
    "else",
    "false",
    "field",
    "foreach",
    "if",
    "in",
    "include",
    "int",
    "let",
    "list",
    "multiclass",
    "string",
    "then",
    "true",
];

/// Those that TableGen does not refuse already.
const CPP_KEYWORDS: &str = "alignas alignof and asm auto bool break case catch char const constexpr continue \
    decltype default delete do double enum explicit extern float for friend goto inline long mutable namespace new \
    noexcept not nullptr operator or private protected public register return short signed sizeof static struct \
    switch template this throw try typedef typename union unsigned using virtual void volatile while xor";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Renaming {
    pub edits: Vec<Edit>,
    /// Those of them in C++ where a macro or a local name may give the word another meaning.
    pub unsure: Vec<Span>,
}

impl OpenFile {
    /// The name at an offset, if it can be renamed.
    pub fn prepare_rename(&self, offset: usize) -> Result<Span, String> {
        match self.handler_at(offset) {
            Some(handler) => self
                .renamable_handler(&handler.value)
                .map(|all| all.into_iter().find(|&it| handler.span.contains(it)).unwrap_or(handler.span)),
            None => self.renamable(offset).map(|(span, _)| span),
        }
    }

    pub fn rename(&self, offset: usize, new_name: &str) -> Result<Vec<Edit>, String> {
        self.renaming(offset, new_name).map(|it| it.edits)
    }

    /// Across the TableGen, the C++ in its strings, and the backend's C++.
    pub fn renaming(&self, offset: usize, new_name: &str) -> Result<Renaming, String> {
        let is_word =
            new_name.bytes().all(is_word_byte) && new_name.starts_with(|first: char| !first.is_ascii_digit());
        if !is_word || KEYWORDS.contains(&new_name) || new_name == "NAME" {
            return Err(format!("`{new_name}` is not a name that TableGen allows"));
        }
        let (old_name, in_tablegen, in_cpp, rivals) = match self.handler_at(offset) {
            Some(handler) => {
                let name = handler.value.to_string();
                (
                    name.clone(),
                    self.renamable_handler(&name)?,
                    self.function_uses(&name),
                    self.function_uses(new_name),
                )
            }
            None => {
                let (_, declared) = self.renamable(offset)?;
                self.check_new_name(&declared, new_name)?;
                let rivals = self.cpp_uses(&Declared { name: new_name.to_owned(), ..declared.clone() });
                let as_handler = self
                    .handler_names(&declared.name)
                    .into_iter()
                    .filter(|_| declared.kind == Kind::Convention);
                (
                    declared.name.clone(),
                    self.uses(&declared).into_iter().chain(as_handler).collect(),
                    self.cpp_uses(&declared),
                    rivals,
                )
            }
        };
        if new_name != old_name
            && !in_cpp.is_empty()
            && (!rivals.is_empty() || CPP_KEYWORDS.split(' ').contains(&new_name))
        {
            return Err(format!("`{new_name}` is already in use in the C++"));
        }
        let spans = in_tablegen.into_iter().chain(in_cpp.iter().map(|it| it.span)).sorted().dedup();
        let edits = spans.map(|span| Edit { span, text: new_name.to_owned() }).collect_vec();
        if edits.iter().any(|edit| self.is_llvms(edit.span)) {
            return Err(format!("LLVM's headers use `{old_name}`"));
        }
        let unsure =
            in_cpp.iter().filter_map(|&CppUse { span, is_sure }| (!is_sure).then_some(span)).collect();
        self.try_out(&edits).map(|()| Renaming { edits, unsure })
    }

    fn renamable_handler(&self, name: &str) -> Result<Vec<Span>, String> {
        let spans = self.handler_names(name);
        let is_spelled =
            |span: &Span| self.outline_of(span.file).is_some_and(|it| it.file.slice(*span) == name);
        match spans.iter().all(is_spelled) && name.bytes().all(is_word_byte) {
            true => Ok(spans),
            false => {
                Err(format!("`{name}` cannot be renamed safely: its name is pasted together or qualified"))
            }
        }
    }

    fn renamable(&self, offset: usize) -> Result<(Span, Declared), String> {
        let (span, declared) = self.declared_at(offset).ok_or("there is no name to rename here")?;
        match self.obstacle(&declared) {
            Some(obstacle) => Err(format!("`{}` cannot be renamed safely: {obstacle}", declared.name)),
            None => Ok((span, declared)),
        }
    }

    fn is_llvms(&self, span: Span) -> bool {
        span.file.is_builtin() || span.file.is_llvm_header() && span.file != self.id()
    }

    fn obstacle(&self, declared: &Declared) -> Option<String> {
        let Declared { name, kind, span, .. } = declared;
        let home = &self.outline_of(span.file)?.file;
        let is_made_by_defm = home.slice(declared.statement).starts_with("defm");
        let is_shared = !declared.is_local && *kind != Kind::Parameter;
        let plain = match () {
            _ if self.is_llvms(*span) || is_shared && span.file.is_llvm_header() => "LLVM defines it",
            _ if *kind == Kind::Field => {
                "not every use of a field can be found, and llvm-tblgen reads fields by name"
            }
            _ if home.slice(*span) != name || is_made_by_defm => "its name is pasted together",
            _ if !is_shared => return None,
            _ if self.record(name).is_some_and(|it| it.origin == Origin::Inferred) => {
                "its definition is not in sight"
            }
            _ if self.config.conventions.contains_key(name) => "the configuration names it",
            _ if kind.is_record() => return self.use_as_text(declared),
            _ => return None,
        };
        Some(plain.to_owned())
    }

    fn use_as_text(&self, declared: &Declared) -> Option<String> {
        let pasted = || {
            self.outlines_naming(&declared.name).find_map(|outline| {
                let mentions = self.mentions_of(outline, declared);
                let pasted = mentions.iter().find(|mention| matches!(mention.role, Role::Pasted(_)))?;
                Some(format!("{} pastes it", short_place(&outline.file, pasted.range.start as usize)))
            })
        };
        let built = || {
            let classes = self.classes_of(declared);
            let mut files =
                self.related().iter().map(|(file, _)| file).filter(|file| !file.id.is_llvm_header());
            let place = files
                .find_map(|file| Some(short_place(file, builder_in(&file.text, &declared.name, &classes)?)));
            place.map(|place| format!("{place} may build its name from a string"))
        };
        pasted().or_else(built)
    }

    fn classes_of(&self, declared: &Declared) -> Vec<&str> {
        let defs =
            self.outline_of(declared.span.file).into_iter().flat_map(|it| it.globals_named(&declared.name));
        self.lineage(defs.flat_map(|def| def.parents())).iter().map(|class| class.name()).collect()
    }

    fn check_new_name(&self, declared: &Declared, name: &str) -> Result<(), String> {
        // The new name must not capture, or be captured by, anything beside a use of the old one.
        let is_beside = self.uses(declared).iter().any(|used| {
            let entries = self.outline_of(used.file).map(|it| (it, it.entries_in(used.range())));
            entries.is_some_and(|(outline, entries)| {
                let mut words =
                    entries.iter().flat_map(|it| cclint_syntax::identifiers(&outline.file.text, it.range));
                words.any(|word| outline.slice(word) == name)
            })
        });
        let is_global = !declared.is_local && declared.kind != Kind::Parameter;
        let is_declared = || {
            self.record(name).is_some() || self.outlines().any(|it| it.globals_named(name).next().is_some())
        };
        match name != declared.name && (is_beside || is_global && is_declared()) {
            true => Err(format!("`{name}` is already in use")),
            false => Ok(()),
        }
    }

    /// Evaluates the backends with the edits made, which catches whatever else hangs on the name.
    fn try_out(&self, edits: &[Edit]) -> Result<(), String> {
        let mut sources = Sources::clone(&self.sources);
        for (file, edits) in edits.iter().into_group_map_by(|edit| edit.span.file) {
            let Some(mut text) = self.outline_of(file).map(|outline| outline.file.text.clone()) else {
                continue;
            };
            edits.iter().rev().for_each(|edit| text.replace_range(edit.span.range(), &edit.text));
            sources.set_buffer(file, text);
        }
        let errors = |loaded: &Loaded| {
            loaded.problems.iter().filter(|it| it.level == Level::Error).cloned().collect_vec()
        };
        for before in self.backends().iter().map(|backend| &backend.loaded) {
            let after = Loader::default()
                .load_root(&sources, before.root, &self.config)
                .map_err(|it| it.to_string())?;
            let (before, after) = (errors(before), errors(&after));
            let new = after.iter().find(|error| before.iter().all(|old| old.message != error.message));
            if let Some(error) = new.filter(|_| after.len() > before.len()) {
                return Err(format!("renaming would cause an error: {}", error.message));
            }
        }
        Ok(())
    }
}

/// Finds a `sequence` whose pattern fits the name, or a cast to one of its classes whose strings do.
fn builder_in(text: &str, name: &str, classes: &[&str]) -> Option<usize> {
    let operands = |offset: usize| {
        let statement = text[offset..].split(';').next().unwrap_or_default();
        let (mut depth, mut words) = (0, Vec::new());
        for word in Scanned::new(statement).tokens.into_iter().map(|token| &statement[token]) {
            depth += i32::from(word == "(") - i32::from(word == ")");
            match (word, depth) {
                (")", ..=0) => break,
                (_, ..=1) => words.push(word),
                _ => {}
            }
        }
        words
    };
    let strings = |words: &[&str]| {
        words
            .iter()
            .filter_map(|word| Some(word.strip_prefix('"')?.strip_suffix('"')?.to_owned()))
            .collect_vec()
    };
    let is_counted = |offset: &usize| {
        let pattern = strings(&operands(*offset)).into_iter().next().unwrap_or_default();
        let number = pattern
            .split_once("%u")
            .and_then(|(before, after)| name.strip_prefix(before)?.strip_suffix(after));
        number.is_some_and(|number| number.parse::<u32>().is_ok())
    };
    let is_cast = |offset: &usize| {
        let class = text[*offset..].split_once('<').and_then(|(_, rest)| rest.split_once('>'));
        text[..*offset].ends_with('!')
            && class.is_some_and(|(class, _)| classes.contains(&class.trim()))
            && strings(&operands(*offset)).iter().all(|piece| name.contains(piece))
    };
    let mut casts = word_offsets(text, "cast").chain(word_offsets(text, "exists"));
    word_offsets(text, "sequence").find(is_counted).or_else(|| casts.find(is_cast))
}
