//! Finds the TableGen files under a folder.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use ignore::{DirEntry, WalkBuilder};

use super::{Sources, is_tablegen};
use crate::span::FileId;

/// Leaves out what is hidden, what Git ignores, and LLVM's own headers. `folder` must be canonical.
pub fn tablegen_files(sources: &Sources, folder: &Path, mut warn: impl FnMut(String)) -> Vec<FileId> {
    let is_in_repository = folder.ancestors().any(|above| above.join(".git").exists());
    let walk = WalkBuilder::new(folder).require_git(is_in_repository).git_global(is_in_repository).build();
    let entries = walk.filter_map(|entry| entry.map_err(|error| warn(error.to_string())).ok());
    let mut paths: BTreeSet<PathBuf> = entries.map(DirEntry::into_path).collect();
    if is_in_repository && let Some(skipped) = first_skipped(&paths) {
        match tracked_but_ignored(folder) {
            Some(tracked) => paths.extend(tracked),
            None => {
                warn(format!("git cannot tell whether it tracks `{}`, which is skipped", skipped.display()))
            }
        }
    }
    let files = paths.iter().filter(|path| is_tablegen(path) && path.is_file());
    files.map(|path| sources.id_in_listing(path)).filter(|file| !file.is_llvm_header()).collect()
}

/// A folder or TableGen file that a pattern kept from the walk. Most walks have none, and so need no Git.
fn first_skipped(walked: &BTreeSet<PathBuf>) -> Option<PathBuf> {
    let folders = walked.iter().filter(|path| path.symlink_metadata().is_ok_and(|it| it.is_dir()));
    let children = folders.filter_map(|folder| folder.read_dir().ok()).flatten().flatten();
    let visible = children.filter(|child| !is_hidden(&child.file_name().to_string_lossy()));
    visible
        .map(|child| child.path())
        .find(|path| !walked.contains(path) && (is_tablegen(path) || path.is_dir()))
}

/// Git's patterns do not apply to the files that it tracks.
fn tracked_but_ignored(folder: &Path) -> Option<Vec<PathBuf>> {
    let mut git = Command::new("git");
    // Otherwise the repository's configuration could name a program to run.
    git.args(["-c", "core.fsmonitor="]);
    git.args(["ls-files", "-z", "--cached", "--ignored", "--exclude-standard", "--", "*.td"]);
    // A hook inherits these, and they would be read from the wrong folder.
    git.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE").env_remove("GIT_INDEX_FILE");
    let output =
        git.current_dir(folder).stdin(Stdio::null()).output().ok().filter(|it| it.status.success())?;
    let names = String::from_utf8_lossy(&output.stdout);
    let visible = names.split_terminator('\0').filter(|name| !name.split('/').any(is_hidden));
    Some(visible.map(|name| name.split('/').fold(folder.to_owned(), |path, step| path.join(step))).collect())
}

fn is_hidden(name: &str) -> bool {
    name.starts_with('.')
}
