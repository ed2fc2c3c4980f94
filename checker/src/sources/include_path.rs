//! Where includes are looked for, beyond the folders that the user names.

use std::path::{Path, PathBuf};

use super::Sources;
use super::prelude::TARGET_HEADER;
use crate::span::FileId;

const COMPILE_COMMANDS: &str = "tablegen_compile_commands.yml";

/// The include directories of a root, after those that are `given`.
pub fn include_dirs(sources: &Sources, root: FileId, given: &[PathBuf]) -> Vec<PathBuf> {
    let mut dirs = given.to_vec();
    let commands = compile_commands(sources, root).into_iter();
    let mut own = commands.filter(|command| command.file.file_name() == root.path().file_name());
    dirs.extend(
        own.find(|command| sources.id(&command.file) == root).into_iter().flat_map(|own| own.includes),
    );
    dirs.extend(root.path().parent().map(Path::to_owned));
    let tree = enclosing_tree(root);
    if target_header(sources, &dirs).is_none() {
        dirs.extend(tree.iter().map(|tree| tree.join("include")));
    }
    // LLVM's build passes this folder to every backend, but leaves it out of the compile commands.
    let tree = tree.or_else(|| enclosing_tree(target_header(sources, &dirs)?));
    dirs.extend(tree.map(|tree| tree.join("lib/Target")));
    dirs
}

/// LLVM's own Target.td, if one of the directories has it.
pub fn target_header(sources: &Sources, dirs: &[PathBuf]) -> Option<FileId> {
    dirs.iter()
        .map(|dir| dir.join(TARGET_HEADER))
        .find(|path| sources.exists(path))
        .map(|path| sources.id(&path))
}

fn enclosing_tree(file: FileId) -> Option<PathBuf> {
    let mut trees =
        file.path().ancestors().skip(1).flat_map(|folder| [folder.to_owned(), folder.join("llvm")]);
    trees.find(|tree| tree.join("include").join(TARGET_HEADER).is_file())
}

/// One run of llvm-tblgen, as LLVM's CMake records it.
#[derive(Debug, PartialEq)]
pub(super) struct CompileCommand {
    pub file: PathBuf,
    pub includes: Vec<PathBuf>,
}

/// The commands of the nearest list in a folder above `file`, or in the `build` folder of one.
pub(super) fn compile_commands(sources: &Sources, file: FileId) -> Vec<CompileCommand> {
    let folders =
        file.path().ancestors().skip(1).flat_map(|folder| [folder.to_owned(), folder.join("build")]);
    let read = |folder: PathBuf| {
        let path = Some(folder.join(COMPILE_COMMANDS)).filter(|path| sources.exists(path))?;
        Some(parse_commands(&sources.read(sources.id(&path)).ok()?.text, &folder))
    };
    folders.into_iter().find_map(read).unwrap_or_default()
}

/// CMake writes one key a line and escapes nothing, so on Windows this is not even YAML.
fn parse_commands(text: &str, folder: &Path) -> Vec<CompileCommand> {
    let mut commands: Vec<CompileCommand> = Vec::new();
    for (key, value) in text.split(['\n', '\r']).filter_map(|line| line.split_once(':')) {
        let value = value.trim().trim_matches(['"', '\'']);
        match (key.trim(), commands.last_mut()) {
            ("filepath", _) => {
                commands.push(CompileCommand { file: folder.join(value), includes: Vec::new() })
            }
            ("includes", Some(command)) => {
                command.includes =
                    value.split(';').filter(|dir| !dir.is_empty()).map(|dir| folder.join(dir)).collect();
            }
            _ => {}
        }
    }
    commands
}
