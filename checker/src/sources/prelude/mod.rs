//! The built-in stand-ins for LLVM's headers, served as if from an include directory.

use std::path::Path;
use std::sync::{Arc, LazyLock};

use super::SourceFile;
use crate::span::{BUILTIN_FOLDER, FileId};

/// The header that every backend's root includes.
pub const TARGET_HEADER: &str = "llvm/Target/Target.td";

/// The empty ones are headers that backends include for the sake of their instructions.
const HEADERS: [(&str, &str); 12] = [
    (TARGET_HEADER, include_str!("Target.td")),
    ("llvm/Target/TargetCallingConv.td", include_str!("TargetCallingConv.td")),
    ("llvm/CodeGen/ValueTypes.td", include_str!("ValueTypes.td")),
    ("llvm/CodeGen/SDNodeProperties.td", ""),
    ("llvm/IR/Intrinsics.td", ""),
    ("llvm/IR/RuntimeLibcalls.td", ""),
    ("llvm/TableGen/Automaton.td", ""),
    ("llvm/TableGen/SearchableTable.td", ""),
    ("llvm/Target/GlobalISel/Combine.td", ""),
    ("llvm/Target/GlobalISel/SelectionDAGCompat.td", ""),
    ("llvm/Target/TargetSchedule.td", ""),
    ("llvm/Target/TargetSelectionDAG.td", ""),
];

static FILES: LazyLock<[Arc<SourceFile>; HEADERS.len()]> = LazyLock::new(|| {
    HEADERS.map(|(name, text)| Arc::new(SourceFile { id: id(name), text: text.to_owned() }))
});

pub fn id(header: &str) -> FileId {
    FileId::new(&Path::new(BUILTIN_FOLDER).join(header))
}

pub(super) fn file(path: &Path) -> Option<Arc<SourceFile>> {
    path.starts_with(BUILTIN_FOLDER).then(|| FILES.iter().find(|file| file.id.path() == path).cloned())?
}
