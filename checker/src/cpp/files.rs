//! Which files of a folder are read.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use crate::sources::Sources;

/// How far below the backend's folder files are looked for.
pub(crate) const MAX_DEPTH: usize = 2;
const MAX_FOLDERS: usize = 32;
const MAX_FILES: usize = 1000;

const HEADER_EXTENSIONS: [&str; 3] = ["h", "hpp", "hh"];
const BODY_EXTENSIONS: [&str; 3] = ["cpp", "cc", "cxx"];

/// LLVM's names for the parts of a backend that have nothing to do with calls. They are large, so
/// folders and `.cpp` files that end like this are not even read.
const UNRELATED: [&str; 21] = [
    "AsmBackend",
    "AsmParser",
    "AsmPrinter",
    "CodeEmitter",
    "Combiner",
    "Disassembler",
    "ExpandPseudoInsts",
    "HazardRecognizer",
    "ISelDAGToDAG",
    "InstCombineIntrinsic",
    "InstComments",
    "InstPrinter",
    "InstructionSelector",
    "LegalizerInfo",
    "MCA",
    "MCInstLower",
    "ObjectWriter",
    "Optimizer",
    "RegisterBankInfo",
    "Streamer",
    "TargetTransformInfo",
];

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    // `Path::extension` would take the whole path apart.
    let bytes = path.as_os_str().as_encoded_bytes();
    extensions.iter().any(|it| bytes.strip_suffix(it.as_bytes()).is_some_and(|stem| stem.ends_with(b".")))
}

pub(crate) fn is_cpp(path: &Path) -> bool {
    is_header(path) || has_extension(path, &BODY_EXTENSIONS)
}

pub(crate) fn is_header(path: &Path) -> bool {
    has_extension(path, &HEADER_EXTENSIONS)
}

/// Whether it is meant to be included as text.
pub(crate) fn is_table(path: &Path) -> bool {
    has_extension(path, &["def", "inc"])
}

/// Those that may matter, nearest first, and those beside them that are left unread. A folder with no C++ of its own is no backend, and one below with TableGen and a
/// lowering of its own is another backend, so neither is searched.
pub(crate) fn find(sources: &Sources, folder: &Path) -> (Vec<PathBuf>, Vec<PathBuf>) {
    let mut files = Vec::new();
    let mut pending = VecDeque::from([(folder.to_owned(), 0)]);
    for _ in 0..MAX_FOLDERS {
        let Some((folder, depth)) = pending.pop_front() else { break };
        let (found, others): (Vec<_>, Vec<_>) =
            sources.list(&folder).into_iter().partition(|path| is_cpp(path));
        if found.is_empty() || (depth > 0 && is_backend(&found, &others)) {
            continue;
        }
        files.extend(found);
        let may_be_folder = |path: &PathBuf| {
            depth < MAX_DEPTH && path.file_name().is_some_and(|name| !name.as_encoded_bytes().contains(&b'.'))
        };
        pending.extend(
            others
                .into_iter()
                .filter(may_be_folder)
                .filter(|path| may_matter(path))
                .map(|path| (path, depth + 1)),
        );
    }
    files.into_iter().take(MAX_FILES).partition(|path| may_matter(path))
}

fn may_matter(path: &Path) -> bool {
    let stem = path.file_stem().unwrap_or_default().as_encoded_bytes();
    is_header(path) || !UNRELATED.iter().any(|name| stem.ends_with(name.as_bytes()))
}

fn is_backend(cpp: &[PathBuf], others: &[PathBuf]) -> bool {
    let is_lowering = |path: &PathBuf| {
        path.file_stem().is_some_and(|stem| stem.as_encoded_bytes().ends_with(b"ISelLowering"))
    };
    others.iter().any(|path| has_extension(path, &["td"])) && cpp.iter().any(is_lowering)
}
