//! What an `#include` in a backend's C++ brings in.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use itertools::Itertools;
use regex::Regex;
use rustc_hash::{FxHashMap, FxHashSet};

use super::files::is_header;
use super::texts::{Texts, resolved};
use crate::cxx::preprocess::{Header, Included, Includer};
use crate::sources::SourceFile;
use crate::span::{BUILTIN_FOLDER, FileId};

/// The ends of the names of files that llvm-tblgen writes, the macro that asks each for its class,
/// and the base of that class.
const GENERATED: [(&str, &str, &str); 2] = [
    ("GenSubtargetInfo", "GET_SUBTARGETINFO_HEADER", "TargetSubtargetInfo"),
    ("GenRegisterInfo", "GET_REGINFO_HEADER", "TargetRegisterInfo"),
];

static INCLUDE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"#[ \t]*include[ \t]*"([^"\n]+)""#).expect("valid"));

#[derive(Debug, Default)]
pub(crate) struct Includes {
    /// The backend's own, and then LLVM's.
    pub folders: Vec<PathBuf>,
    /// By file name, since most includes are of LLVM's headers, which are not among them.
    pub headers: FxHashMap<&'static OsStr, Vec<Arc<Header>>>,
    pub(super) texts: Texts,
}

pub(crate) fn built_in(name: &str, text: String) -> Arc<SourceFile> {
    SourceFile { id: FileId::new(&Path::new(BUILTIN_FOLDER).join(name)), text }.into()
}

impl Includer for Includes {
    fn include(&self, from: FileId, path: &str) -> Option<Included> {
        let namesakes =
            match path.rsplit(std::path::is_separator).next().filter(|name| is_header(Path::new(name))) {
                Some(name) => Some(self.headers.get(OsStr::new(name))?),
                None => None,
            };
        let folders = from.path().parent().into_iter().chain(self.folders.iter().map(PathBuf::as_path));
        let mut candidates = folders.map(|folder| folder.join(path)).map(|it| match path.contains("..") {
            true => resolved(&it),
            false => it,
        });
        if let Some(namesakes) = namesakes {
            let found = candidates.find_map(|path| namesakes.iter().find(|it| it.file.id.path() == path));
            return found.cloned().map(Included::Header);
        }
        generated(path).or_else(|| candidates.find_map(|it| self.texts.read(&it))).map(Included::Text)
    }
}

impl Includes {
    pub(crate) fn with_headers(self, files: &[Arc<SourceFile>]) -> Self {
        let headers = files.iter().filter(|file| is_header(file.id.path()));
        let named =
            headers.filter_map(|file| Some((file.id.path().file_name()?, Header::new(file.clone()).into())));
        Self { headers: named.into_group_map().into_iter().collect(), ..self }
    }

    /// Its texts, once all have been tried that `files` name, at any depth. A block is preprocessed only when it
    /// first runs, so some may not have been included yet.
    pub(super) fn texts_of(&self, files: impl Iterator<Item = Arc<SourceFile>>) -> &Texts {
        let (mut pending, mut seen) = (files.collect_vec(), FxHashSet::default());
        while let Some(file) = pending.pop() {
            for found in INCLUDE.captures_iter(&file.text) {
                if let Some(Included::Text(text)) = self.include(file.id, &found[1])
                    && seen.insert(text.id)
                {
                    pending.push(text);
                }
            }
        }
        &self.texts
    }
}

/// Only the class is declared: the host answers for its members, from the records.
fn generated(path: &str) -> Option<Arc<SourceFile>> {
    let class = path.rsplit('/').next()?.strip_suffix(".inc")?;
    let (_, guard, base) = GENERATED.iter().find(|entry| class.ends_with(entry.0))?;
    Some(built_in(path, format!("#ifdef {guard}\n#undef {guard}\nstruct {class} : {base} {{}};\n#endif\n")))
}
