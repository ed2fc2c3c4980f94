//! What an `#include` in a backend's C++ brings in.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::files::{is_header, is_table};
use crate::cxx::preprocess::{Header, Included, Includer};
use crate::parallel::lock;
use crate::sources::{SourceFile, read_text};
use crate::span::{BUILTIN_FOLDER, FileId};

/// The ends of the names of files that llvm-tblgen writes, the macro that asks each for its class,
/// and the base of that class.
const GENERATED: [(&str, &str, &str); 2] = [
    ("GenSubtargetInfo", "GET_SUBTARGETINFO_HEADER", "TargetSubtargetInfo"),
    ("GenRegisterInfo", "GET_REGINFO_HEADER", "TargetRegisterInfo"),
];

#[derive(Debug, Default)]
pub(crate) struct Includes {
    /// The backend's own, and then LLVM's.
    pub folders: Vec<PathBuf>,
    /// By file name, since most includes are of LLVM's headers, which are not among them.
    pub headers: FxHashMap<&'static OsStr, Vec<Arc<Header>>>,
    pub texts: Mutex<FxHashMap<PathBuf, Option<Arc<SourceFile>>>>,
    /// Something other than a table has been included as text.
    pub has_odd_include: AtomicBool,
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
            true => it.canonicalize().unwrap_or(it),
            false => it,
        });
        if let Some(namesakes) = namesakes {
            let found = candidates.find_map(|path| namesakes.iter().find(|it| it.file.id.path() == path));
            return found.cloned().map(Included::Header);
        }
        let text = generated(path).or_else(|| candidates.find_map(|it| self.text(&it)))?;
        self.has_odd_include.fetch_or(!is_table(Path::new(path)), Ordering::Relaxed);
        Some(Included::Text(text))
    }
}

impl Includes {
    pub(crate) fn with_headers(self, files: &[Arc<SourceFile>]) -> Self {
        let headers = files.iter().filter(|file| is_header(file.id.path()));
        let named =
            headers.filter_map(|file| Some((file.id.path().file_name()?, Header::new(file.clone()).into())));
        Self { headers: named.into_group_map().into_iter().collect(), ..self }
    }

    /// Serves a later version of the files, if no table or header has changed. False if it cannot.
    pub(crate) fn go_on_as(&self, later: &Self) -> bool {
        let may = !self.has_odd_include.load(Ordering::Relaxed) && self.folders == later.folders;
        if may {
            let mut texts = lock(&self.texts);
            texts.retain(|path, _| is_table(path));
            texts.extend(lock(&later.texts).clone());
        }
        may
    }

    pub(crate) fn included(&self, file: FileId) -> Option<Arc<SourceFile>> {
        lock(&self.texts).get(file.path())?.clone()
    }

    /// A block is preprocessed when it first runs, and by then what was in no buffer is read from the disk.
    pub(crate) fn text(&self, path: &Path) -> Option<Arc<SourceFile>> {
        if let Some(known) = lock(&self.texts).get(path) {
            return known.clone();
        }
        let real = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let read =
            |path: &PathBuf| Some(SourceFile { text: read_text(path).ok()?, id: FileId::new(path) }.into());
        let mut texts = lock(&self.texts);
        let text = texts.entry(real).or_insert_with_key(read).clone();
        texts.entry(path.to_owned()).or_insert(text).clone()
    }
}

/// Only the class is declared: the host answers for its members, from the records.
fn generated(path: &str) -> Option<Arc<SourceFile>> {
    let class = path.rsplit('/').next()?.strip_suffix(".inc")?;
    let (_, guard, base) = GENERATED.iter().find(|entry| class.ends_with(entry.0))?;
    Some(built_in(path, format!("#ifdef {guard}\n#undef {guard}\nstruct {class} : {base} {{}};\n#endif\n")))
}
