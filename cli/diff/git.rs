//! `--git REV`: the files of an earlier revision, laid over those of the work tree. Nothing is
//! checked out, so the old side finds its headers just where the new one does.

use std::io::{BufRead, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, anyhow, ensure};
use cclint_checker::sources::{Sources, decode};
use cclint_checker::span::FileId;
use itertools::Itertools;

use crate::paths;

/// The mode of a regular file starts so, and that of a link or a missing file does not.
const FILE_MODE: &str = ":100";
const LINK_MODE: &str = ":120";

/// Makes `sources` read all TableGen, and the C++ in `cpp_folder`, as it was in a revision.
pub fn rewind(sources: &mut Sources, revision: &str, path: &Path, cpp_folder: Option<&Path>) -> Result<()> {
    let top = paths::repository(path);
    let git = Git(top.with_context(|| format!("`{}` is not in a Git repository", paths::shown(path)))?);
    let commit = git.text(&["rev-parse", "--verify", "--end-of-options", &format!("{revision}^{{commit}}")]);
    let commit = commit.with_context(|| format!("cannot find the revision `{revision}`"))?;
    let commit = commit.trim();
    git.text(&["cat-file", "-e", &format!("{commit}:{}", paths::relative(git.0, path))])
        .map_err(|_| anyhow!("`{}` does not exist in `{revision}`", paths::shown(path)))?;

    let cpp_folder = cpp_folder.filter(|folder| folder.starts_with(git.0));
    let cpp_spec = cpp_folder.map(|folder| format!(":(literal)./{}", paths::relative(git.0, folder)));
    let specs = ["*.td"].into_iter().chain(cpp_spec.as_deref()).collect_vec();
    let changes =
        git.text(&[&["diff-index", "--raw", "-z", "--no-renames", commit, "--"], &specs[..]].concat())?;
    let changes = changes
        .split('\0')
        .tuples()
        .filter(|(change, name)| is_source(name) && !change.starts_with(LINK_MODE));
    let (existing, added): (Vec<_>, Vec<_>) = changes.partition(|(change, _)| change.starts_with(FILE_MODE));
    let untracked =
        cpp_spec.iter().map(|spec| git.text(&["ls-files", "-z", "--others", "--exclude-standard", spec]));
    let untracked: String = untracked.try_collect()?;
    // An untracked .td file counts only if something includes it, and then it was always needed.
    let new_cpp = untracked.split('\0').filter(|name| is_source(name) && !name.ends_with(".td"));
    for name in added.iter().map(|&(_, name)| name).chain(new_cpp) {
        sources.set_buffer(git.file(name), String::new());
    }
    let blobs = git.blobs(existing.iter().filter_map(|(change, _)| change.split(' ').nth(2)))?;
    for ((_, name), bytes) in existing.iter().zip(blobs) {
        sources.set_buffer(git.file(name), decode(&bytes));
    }
    Ok(())
}

fn is_source(name: &str) -> bool {
    [".td", ".cpp", ".cc", ".cxx", ".h", ".hpp", ".inc", ".def"].iter().any(|ending| name.ends_with(ending))
}

/// Runs Git at the top of a work tree.
struct Git<'a>(&'a Path);

impl Git<'_> {
    fn file(&self, name: &str) -> FileId {
        FileId::new(&self.0.join(name.split('/').collect::<PathBuf>()))
    }

    fn run(&self, args: &[&str], input: Stdio) -> Result<Vec<u8>> {
        let output = Command::new("git").args(args).current_dir(self.0).stdin(input).output();
        let output = output.context("cannot run git")?;
        ensure!(
            output.status.success(),
            "git {}: {}",
            args[0],
            String::from_utf8_lossy(&output.stderr).trim()
        );
        Ok(output.stdout)
    }

    fn text(&self, args: &[&str]) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.run(args, Stdio::null())?).into_owned())
    }

    fn blobs<'a>(&self, ids: impl Iterator<Item = &'a str>) -> Result<Vec<Vec<u8>>> {
        // A file, since a pipe could fill while Git waits for its own output to be read.
        let mut request = tempfile::tempfile()?;
        request.write_all(ids.map(|id| format!("{id}\n")).join("").as_bytes())?;
        request.rewind()?;
        let output = self.run(&["cat-file", "--batch"], request.into())?;
        let (mut rest, mut blobs) = (&output[..], Vec::new());
        while let Some(header) = rest.by_ref().lines().next().transpose()? {
            let size = header.rsplit(' ').next().and_then(|size| size.parse::<usize>().ok());
            let blob =
                size.and_then(|size| rest.split_off(..size + 1)).with_context(|| format!("git: {header}"))?;
            blobs.push(blob[..blob.len() - 1].to_vec());
        }
        Ok(blobs)
    }
}
