//! Paths as the user gives them and as they are shown.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Component, Path, PathBuf};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail, ensure};
pub use cclint_checker::history::repository;
use cclint_checker::spelling::nearest;
use tempfile::TempPath;

const LOCK_PATIENCE: Duration = Duration::from_secs(10);

static CURRENT_FOLDER: LazyLock<PathBuf> =
    LazyLock::new(|| Path::new(".").canonicalize().unwrap_or_default());

pub fn current_folder() -> &'static Path {
    &CURRENT_FOLDER
}

/// Relative to the current folder, if it is in there.
pub fn shown(path: &Path) -> String {
    match path.strip_prefix(current_folder()) {
        Ok(inside) if inside.as_os_str().is_empty() => ".".to_owned(),
        inside => inside.unwrap_or(path).display().to_string(),
    }
}

/// The way from a folder to a path, both absolute, with `/` on every system.
pub fn relative(folder: &Path, path: &Path) -> String {
    let shared = folder.components().zip(path.components()).take_while(|(a, b)| a == b).count();
    let up = folder.components().skip(shared).map(|_| Component::ParentDir);
    let steps = up.chain(path.components().skip(shared));
    itertools::join(steps.map(|step| step.as_os_str().to_string_lossy()), "/")
}

/// Where a code host's paths start for a file: the top of its own checkout, or else the current folder.
/// A submodule is part of the repository around it, unless the current folder is in there too.
pub fn source_root(path: &Path) -> Option<&Path> {
    let is_submodule = |top: &Path| {
        let link = std::fs::read_to_string(top.join(".git"));
        link.is_ok_and(|link| link.contains("/modules/")) && !current_folder().starts_with(top)
    };
    let checkout = path.ancestors().find(|folder| folder.join(".git").exists() && !is_submodule(folder));
    checkout.or(path.starts_with(current_folder()).then(current_folder))
}

/// Resolves a path that must exist, or suggests the one that was meant.
pub fn existing(path: &Path) -> Result<PathBuf> {
    path.canonicalize().map_err(|error| match (error.kind(), nearest_path(path)) {
        (io::ErrorKind::NotFound, Some(meant)) if meant != path => {
            anyhow!("`{}` does not exist; did you mean `{}`?", path.display(), meant.display())
        }
        (io::ErrorKind::NotFound, _) => anyhow!("`{}` does not exist", path.display()),
        _ => anyhow!("cannot read `{}`: {error}", path.display()),
    })
}

/// Resolves the links in as much of a path as exists.
pub fn resolved(path: &Path) -> Result<PathBuf> {
    let path = std::path::absolute(path)?;
    let resolve = |start: &Path| {
        let rest = path.strip_prefix(start).ok()?.components();
        Some(rest.fold(start.canonicalize().ok()?, |whole, step| whole.join(step)))
    };
    Ok(path.ancestors().find_map(resolve).unwrap_or_else(|| path.clone()))
}

/// Mends the spelling of each step in turn.
fn nearest_path(path: &Path) -> Option<PathBuf> {
    path.components().try_fold(PathBuf::new(), |folder, step| {
        if folder.join(step).exists() {
            return Some(folder.join(step));
        }
        let entries = Path::new(".").join(&folder).read_dir().ok()?.flatten();
        let names: Vec<_> = entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
        Some(folder.join(nearest(step.as_os_str().to_str()?, names.iter().map(String::as_str))?))
    })
}

/// Fails for a file that exists and that is not to be replaced.
pub fn check_writable(path: &Path) -> Result<()> {
    let Ok(metadata) = path.metadata() else { return Ok(()) };
    ensure!(metadata.is_file(), "cannot write `{}`: it is not a regular file", shown(path));
    ensure!(!metadata.permissions().readonly(), "cannot write `{}`: it is read-only", shown(path));
    Ok(())
}

/// Writes a file so that no reader, and no crash, sees half of it. It keeps its permissions and
/// owner, and a symbolic link stays one. A file with hard links can only be written in place; its
/// new text then lies beside it until that has worked.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<()> {
    check_writable(path)?;
    let write = || -> Result<()> {
        let path = resolved(path)?;
        let create = |path: &Path| File::create_new(path);
        let mut copy = tempfile::Builder::new().make_in(path.parent().unwrap_or(&path), create)?;
        copy.write_all(bytes)?;
        copy.as_file().sync_all()?;
        if let Ok(metadata) = path.metadata() {
            #[cfg(unix)]
            {
                use std::os::unix::fs::{MetadataExt, fchown};
                if metadata.nlink() > 1 {
                    let written = std::fs::write(&path, bytes);
                    copy.disable_cleanup(written.is_err());
                    return written.with_context(|| format!("its new text is in `{}`", shown(copy.path())));
                }
                // Only root may give a file away; anyone else becomes its owner, as with any editor.
                _ = fchown(copy.as_file(), Some(metadata.uid()), Some(metadata.gid()));
            }
            copy.as_file().set_permissions(metadata.permissions())?;
        }
        copy.persist(&path)?;
        Ok(())
    };
    write().with_context(|| format!("cannot write `{}`", shown(path)))
}

/// Keeps other runs from updating a file until the result is dropped, by a `.lock` beside it.
pub fn lock(path: &Path) -> Result<TempPath> {
    let (lock, start) = (PathBuf::from(format!("{}.lock", resolved(path)?.display())), Instant::now());
    loop {
        match File::create_new(&lock) {
            Ok(_) => return Ok(TempPath::try_from_path(lock)?),
            Err(error) if error.kind() != io::ErrorKind::AlreadyExists => {
                bail!("cannot write `{}`: {error}", shown(path))
            }
            Err(_) => ensure!(
                start.elapsed() < LOCK_PATIENCE,
                "another run is updating `{}`; if none is, delete `{}`",
                shown(path),
                shown(&lock)
            ),
        }
        std::thread::sleep(Duration::from_millis(10));
    }
}
