//! How the version of LLVM that a backend is built with passes an f16 that is not legal.

use std::sync::LazyLock;

use memchr::memmem;
use regex::Regex;

use crate::sources::Sources;
use crate::span::FileId;

/// The first version in which it travels like an i16 unless the backend says otherwise.
const FIRST_SOFT_VERSION: u32 = 22;
/// Where an installed LLVM and a checkout state their version, from the folder `include/llvm`.
const VERSION_FILES: [&str; 2] = ["Config/llvm-config.h", "../../../cmake/Modules/LLVMVersion.cmake"];

const HOOK: &str = "softPromoteHalfType() const {";
static VERSION: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"LLVM_VERSION_MAJOR ([0-9]+)").expect("valid"));

/// `header` is LLVM's own Target.td.
pub(super) fn is_soft_by_default(sources: &Sources, header: FileId) -> Option<bool> {
    let folder = header.path().parent()?.parent()?;
    let read = |path: &str| sources.read(sources.id(&folder.join(path))).ok();
    if let Some(lowering) = read("CodeGen/TargetLowering.h") {
        // Later versions have the action and no hook, since there is no other way any more.
        let find = |text: &str| memmem::find(lowering.text.as_bytes(), text.as_bytes());
        let returned =
            find(HOOK).and_then(|at| lowering.text[at + HOOK.len()..].trim_start().strip_prefix("return "));
        return Some(
            returned.map_or_else(|| find("TypeSoftPromoteHalf").is_some(), |it| it.starts_with("true")),
        );
    }
    let version = VERSION_FILES
        .into_iter()
        .find_map(|path| VERSION.captures(&read(path)?.text)?[1].parse::<u32>().ok());
    version.map(|major| major >= FIRST_SOFT_VERSION)
}
