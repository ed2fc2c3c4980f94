//! Files for what lives only inside the binary, so that an editor can open it: the lints' pages
//! and the built-in prelude.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use cclint_checker::lints;
use cclint_checker::sources::Sources;
use cclint_checker::span::{BUILTIN_FOLDER, FileId};

const PRELUDE_FOLDER: &str = "built-in";

static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| {
    let ours = |base: PathBuf| {
        let folder = base.join("cclint").join(env!("CARGO_PKG_VERSION"));
        fs::create_dir_all(&folder).ok().map(|()| folder)
    };
    dirs::cache_dir().and_then(ours).or_else(|| ours(std::env::temp_dir())).unwrap_or_default()
});

pub fn lint_page(lint: &str) -> Option<PathBuf> {
    store(&Path::new("lints").join(lint).with_extension("md"), &lints::find(lint)?.page())
}

pub fn copy_of_builtin(sources: &Sources, file: FileId) -> Option<PathBuf> {
    let name = file.path().strip_prefix(BUILTIN_FOLDER).ok()?;
    store(&Path::new(PRELUDE_FOLDER).join(name), &sources.read(file).ok()?.text)
}

/// The built-in file that this is a copy of.
pub fn builtin_at(path: &Path) -> Option<FileId> {
    let name = path.strip_prefix(FOLDER.join(PRELUDE_FOLDER)).ok()?;
    Some(FileId::new(&Path::new(BUILTIN_FOLDER).join(name)))
}

fn store(name: &Path, text: &str) -> Option<PathBuf> {
    let path = Some(FOLDER.join(name)).filter(|path| path.is_absolute())?;
    if fs::read(&path).ok().as_deref() != Some(text.as_bytes()) {
        fs::create_dir_all(path.parent()?).and_then(|()| fs::write(&path, text)).ok()?;
    }
    Some(path)
}
