//! The roots that a backend's CMakeLists.txt builds.

use std::sync::LazyLock;

use regex::Regex;

use super::Sources;
use crate::span::FileId;

static DEFINITIONS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?m-u)^[ \t]*(?i:set)\s*\(\s*LLVM_TARGET_DEFINITIONS\s+"?([\w./-]+)"?\s*\)"#)
        .expect("valid")
});

/// Those of the folder that `file` is in. Empty if any is named in a way that cannot be read.
pub(super) fn built_roots(sources: &Sources, file: FileId) -> Vec<FileId> {
    let list = file.path().with_file_name("CMakeLists.txt");
    let Some(list) = sources.exists(&list).then(|| sources.read(sources.id(&list)).ok()).flatten() else {
        return Vec::new();
    };
    let paths = DEFINITIONS.captures_iter(&list.text).map(|found| file.path().with_file_name(&found[1]));
    let roots: Vec<FileId> =
        paths.filter(|path| sources.exists(path)).map(|path| sources.id(&path)).collect();
    let is_setting =
        |line: &&str| line.contains("LLVM_TARGET_DEFINITIONS") && !line.trim_start().starts_with('#');
    if roots.len() == list.text.lines().filter(is_setting).count() { roots } else { Vec::new() }
}
