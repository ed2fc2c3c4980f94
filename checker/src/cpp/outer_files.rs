//! The files outside a backend's folder that its own include, and that are read with them.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexSet;
use memchr::memmem;

use super::files::is_header;
use super::texts::resolved;
use crate::sources::{SourceFile, Sources};
use crate::span::FileId;

/// Adds the headers that `files` reach by way of `..`, at any depth.
pub(super) fn add_outer_headers(sources: &Sources, files: &mut Vec<Arc<SourceFile>>) {
    let mut next = 0;
    while let Some(file) = files.get(next).cloned() {
        let paths = included(&file)
            .filter(|path| path.starts_with("../"))
            .map(|path| file.id.path().with_file_name(path));
        for id in paths.filter(|path| is_header(path)).map(|path| FileId::new(&resolved(&path))) {
            if files.iter().all(|known| known.id != id) {
                files.extend(sources.read_uncached(id));
            }
        }
        next += 1;
    }
}

/// LLVM's code for what a CPU or a triple implies, which a subtarget's constructor asks: the headers
/// that `files` include, at any depth, with their definitions.
pub(super) fn target_parsers(
    llvm: &Path,
    files: &[Arc<SourceFile>],
    read: impl Fn(&PathBuf) -> Option<Arc<SourceFile>>,
) -> Vec<Arc<SourceFile>> {
    let mut names: IndexSet<String> = files.iter().flat_map(|file| parsers_in(file)).collect();
    let (mut found, mut next) =
        (Vec::from_iter(read(&llvm.join("lib/TargetParser/TargetDataLayout.cpp"))), 0);
    while let Some(name) = names.get_index(next) {
        let paths = [format!("include/llvm/{name}.h"), format!("lib/{name}.cpp")];
        for file in paths.iter().filter_map(|path| read(&llvm.join(path))) {
            names.extend(parsers_in(&file));
            found.push(file);
        }
        next += 1;
    }
    found
}

/// Names such as `TargetParser/ARMTargetParser`.
fn parsers_in(file: &SourceFile) -> impl Iterator<Item = String> {
    let is_parser = |name: &&str| {
        let in_folder = name.strip_prefix("TargetParser/").or(name.strip_prefix("Support/"));
        in_folder
            .is_some_and(|it| !it.contains('/') && it.trim_end_matches("Common").ends_with("TargetParser"))
    };
    let names = included(file).filter_map(|path| path.strip_prefix("llvm/")?.strip_suffix(".h"));
    names.filter(is_parser).map(str::to_owned)
}

/// Includes stand at the top, and the rest of a file may be long.
fn included(file: &SourceFile) -> impl Iterator<Item = &str> {
    const DIRECTIVE: &str = "#include \"";
    let top =
        &file.text[..memmem::find(file.text.as_bytes(), b"\nusing namespace").unwrap_or(file.text.len())];
    memmem::find_iter(top.as_bytes(), DIRECTIVE)
        .filter_map(|at| Some(top[at + DIRECTIVE.len()..].split_once('"')?.0))
}
