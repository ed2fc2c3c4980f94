//! A backend in a Git revision: its files, laid over those of the work tree. Nothing is
//! checked out, so the old side finds its headers just where the new one does. Only the revision's
//! own tree is read, never the index.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{BufRead, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;

use crate::backend::Backend;
use crate::cpp::files::is_table;
use crate::sources::{EXTENSIONS, Sources, decode};
use crate::span::FileId;

const LINK_MODE: &str = "120000";
const SUBMODULE_MODE: &str = "160000";

pub struct Revision<'a> {
    name: &'a str,
    top: &'a Path,
    pub commit: String,
}

impl<'a> Revision<'a> {
    /// In the repository whose work tree starts at `top`.
    pub fn find(top: &'a Path, name: &'a str) -> Result<Self> {
        let arguments = ["rev-parse", "--verify", "--end-of-options", &format!("{name}^{{commit}}")];
        let commit = git(top, &arguments, Stdio::null())
            .with_context(|| format!("cannot find the revision `{name}`"))?;
        Ok(Self { name, top, commit: decode(&commit).trim().to_owned() })
    }

    /// The backend at `path` as it was. `new` is today's, and `load` reads one from the files that it is given.
    pub fn backend(
        &self,
        path: &Path,
        new: &Backend,
        mut load: impl FnMut(&Sources) -> Result<Arc<Backend>>,
    ) -> Result<Arc<Backend>> {
        let (revision, top, mut sources) = (self.name, self.top, Sources::default());
        let mut tree = Tree { revision, top, entries: BTreeMap::new(), rewound: BTreeSet::new() };
        tree.add(top, &self.commit)?;
        let folder = new.loaded.folder.unwrap_or(path);
        let mut needed: BTreeSet<PathBuf> =
            files_of(new).chain([path.to_owned(), folder.to_owned()]).collect();
        tree.open_submodules(&needed, folder)?;
        ensure!(
            tree.entries.keys().any(|it| it.starts_with(path)),
            "`{}` does not exist in `{revision}`",
            tree.shown(path)
        );
        tree.hide_added(&mut sources, new);
        // The old side may read files that the new one does not.
        loop {
            tree.open_submodules(&needed, folder)?;
            tree.check_links(&needed, folder)?;
            tree.rewind(&mut sources, &needed, folder)?;
            let (old, count) = (load(&sources)?, needed.len());
            needed.extend(files_of(&old));
            if needed.len() == count {
                tree.check_history(&old)?;
                return Ok(old);
            }
            tree.hide_added(&mut sources, &old);
        }
    }
}

/// The top of the work tree that holds a path.
pub fn repository(path: &Path) -> Option<&Path> {
    path.ancestors().find(|folder| folder.join(".git").exists())
}

fn files_of(backend: &Backend) -> impl Iterator<Item = PathBuf> {
    let ids = backend.loaded.files.iter().copied().chain(backend.cpp.all_files().map(|file| file.id));
    ids.filter(|id| !id.is_builtin()).map(|id| id.path().to_owned()).chain(backend.cpp.other_paths())
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|own| extensions.iter().any(|it| own == *it))
}

#[derive(Clone)]
struct TreeItem {
    mode: String,
    id: String,
    repository: Arc<Path>,
}

struct Tree<'a> {
    revision: &'a str,
    top: &'a Path,
    entries: BTreeMap<PathBuf, TreeItem>,
    rewound: BTreeSet<PathBuf>,
}

impl Tree<'_> {
    fn shown(&self, path: &Path) -> String {
        let inside = path.strip_prefix(self.top).ok().filter(|it| !it.as_os_str().is_empty());
        inside.unwrap_or(path).display().to_string()
    }

    fn add(&mut self, repository: &Path, commit: &str) -> Result<()> {
        let listing = git(repository, &["ls-tree", "-r", "-z", "--full-tree", commit], Stdio::null())?;
        let repository: Arc<Path> = repository.into();
        for (head, name) in
            String::from_utf8_lossy(&listing).split('\0').filter_map(|line| line.split_once('\t'))
        {
            let (mode, _, id) = head.split(' ').collect_tuple().with_context(|| format!("git: {head}"))?;
            let entry = TreeItem { mode: mode.to_owned(), id: id.to_owned(), repository: repository.clone() };
            self.entries.insert(repository.join(name.split('/').collect::<PathBuf>()), entry);
        }
        Ok(())
    }

    /// At the commit that the revision records for each.
    fn open_submodules(&mut self, needed: &BTreeSet<PathBuf>, folder: &Path) -> Result<()> {
        let is_needed =
            |path: &Path| path.starts_with(folder) || needed.iter().any(|it| it.starts_with(path));
        while let Some((path, entry)) =
            self.entries.iter().find(|(path, it)| it.mode == SUBMODULE_MODE && is_needed(path))
        {
            let (path, commit) = (path.clone(), entry.id.clone());
            self.entries.remove(&path);
            let cannot = || {
                format!("cannot read the submodule `{}` as it was in `{}`", self.shown(&path), self.revision)
            };
            ensure!(path.join(".git").exists(), "{}: it is not checked out", cannot());
            let context = cannot();
            self.add(&path, &commit).context(context)?;
        }
        Ok(())
    }

    /// Paths are resolved on the disk, which shows the past only if each link is as it was.
    fn check_links(&self, needed: &BTreeSet<PathBuf>, folder: &Path) -> Result<()> {
        let suspects = self
            .entries
            .iter()
            .filter(|(path, it)| it.mode == LINK_MODE || path.starts_with(folder) && path.is_symlink());
        for (link, entry) in suspects {
            let target = link.canonicalize().unwrap_or_else(|_| link.clone());
            let is_read = needed.iter().any(|it| it.starts_with(&target));
            if is_read || link.starts_with(folder) && has_extension(link, &EXTENSIONS) {
                let (shown, then) = (self.shown(link), blobs(&entry.repository, [&*entry.id])?.concat());
                let is_same = entry.mode == LINK_MODE
                    && link.read_link().is_ok_and(|now| now.as_os_str().as_encoded_bytes() == then);
                ensure!(
                    is_same,
                    "the symbolic link `{shown}` is not as it was in `{}`; compare two checkouts",
                    self.revision
                );
                ensure!(
                    target.starts_with(self.top),
                    "the symbolic link `{shown}` leads out of the repository, where there is no history"
                );
            }
        }
        Ok(())
    }

    /// Empties the C++ that the revision lacks. What a build generates, and LLVM's headers, are taken to be the same.
    fn hide_added(&self, sources: &mut Sources, backend: &Backend) {
        let others = backend
            .cpp
            .other_paths()
            .into_iter()
            .filter(|path| path.exists() && !has_extension(path, &["inc"]));
        let others = others.map(|path| FileId::new(&path)).filter(|id| !id.is_llvm_header());
        let cpp = backend.cpp.files().map(|file| file.id).chain(others);
        let added = cpp.filter(|id| id.path().starts_with(self.top) && !self.entries.contains_key(id.path()));
        added.for_each(|id| sources.set_buffer(id, String::new()));
    }

    /// A fragment may be included from anywhere, and a file that is gone cannot be seen to be needed.
    fn rewind(&mut self, sources: &mut Sources, needed: &BTreeSet<PathBuf>, folder: &Path) -> Result<()> {
        let is_wanted = |path: &PathBuf| {
            needed.contains(path)
                || path.starts_with(folder) && has_extension(path, &EXTENSIONS)
                || is_table(path)
                || has_extension(path, &["td", "h"]) && !path.exists()
        };
        let files = self.entries.iter().filter(|(path, it)| it.mode.starts_with("100") && is_wanted(path));
        let files = files.filter(|(path, _)| self.rewound.insert((*path).clone()));
        for (repository, files) in files.into_group_map_by(|(_, it)| it.repository.clone()) {
            for ((path, _), bytes) in
                files.iter().zip(blobs(&repository, files.iter().map(|(_, it)| &*it.id))?)
            {
                sources.set_buffer(FileId::new(path), decode(&bytes));
            }
        }
        Ok(())
    }

    /// LLVM's headers may lie anywhere, and are taken to be the same.
    fn check_history(&self, old: &Backend) -> Result<()> {
        let folder = old.loaded.folder.unwrap_or(self.top);
        let is_linked = |path: &Path| {
            folder
                .read_dir()
                .into_iter()
                .flatten()
                .flatten()
                .any(|it| it.path().canonicalize().is_ok_and(|it| path.starts_with(it)))
        };
        let mut own =
            old.loaded.files.iter().filter(|id| !id.is_builtin() && !id.is_llvm_header()).map(|id| id.path());
        match own
            .find(|path| !self.entries.contains_key(*path) && (path.starts_with(self.top) || is_linked(path)))
        {
            Some(path) => {
                bail!("`{}` is part of the backend and is not in `{}`", self.shown(path), self.revision)
            }
            None => Ok(()),
        }
    }
}

fn git(repository: &Path, args: &[&str], input: Stdio) -> Result<Vec<u8>> {
    let output = Command::new("git").args(args).current_dir(repository).stdin(input).output();
    let output = output.context("cannot run git")?;
    ensure!(output.status.success(), "git {}: {}", args[0], String::from_utf8_lossy(&output.stderr).trim());
    Ok(output.stdout)
}

fn blobs<'a>(repository: &Path, ids: impl IntoIterator<Item = &'a str>) -> Result<Vec<Vec<u8>>> {
    // A file, since a pipe could fill while Git waits for its own output to be read.
    let mut request = tempfile::tempfile()?;
    request.write_all(ids.into_iter().map(|id| format!("{id}\n")).join("").as_bytes())?;
    request.rewind()?;
    let output = git(repository, &["cat-file", "--batch"], request.into())?;
    let (mut rest, mut blobs) = (&output[..], Vec::new());
    while let Some(header) = rest.by_ref().lines().next().transpose()? {
        let size = header.rsplit(' ').next().and_then(|size| size.parse::<usize>().ok());
        let blob =
            size.and_then(|size| rest.split_off(..size + 1)).with_context(|| format!("git: {header}"))?;
        blobs.push(blob[..blob.len() - 1].to_vec());
    }
    Ok(blobs)
}
