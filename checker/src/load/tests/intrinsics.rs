//! A command that runs once reads the targets' intrinsics only if it needs a name from them.

use super::*;

const INTRINSICS: &str = "include/llvm/IR/IntrinsicsToy.td";

/// The files that were read, and the problems.
fn load_with(loader: Loader, size: &str) -> (Vec<String>, Vec<String>) {
    let root = format!(
        "{HEADER}include \"llvm/IR/Intrinsics.td\"\ndef CC : CallingConv<[CCAssignToStack<{size}, 4>]>;"
    );
    let mut project = Project::new(&[
        ("lib/Target/Toy/Toy.td", &root),
        ("include/llvm/IR/Intrinsics.td", "include \"llvm/IR/IntrinsicsToy.td\""),
        (INTRINSICS, "defvar ToySize = 24;"),
    ]);
    project.config.include = vec![project.folder.path().join("include")];
    project.loader = loader;
    let loaded = project.load("lib/Target/Toy/Toy.td");
    let on_disk = loaded.records.files.iter().filter(|it| it.id.path().exists());
    (
        on_disk.map(|it| project.name(it.id)).collect(),
        loaded.problems.iter().map(|it| it.message.clone()).collect(),
    )
}

#[test]
fn they_are_left_unread_if_nothing_is_missed() {
    let was_read = |loader| load_with(loader, "24").0.contains(&INTRINSICS.to_owned());
    assert!(was_read(Loader::default()));
    assert!(!was_read(Loader::lean()));
}

#[test]
fn a_name_that_is_missed_gives_what_a_whole_reading_does() {
    for (size, problems) in [("ToySize", 0), ("ToySiz", 1)] {
        let lean = load_with(Loader::lean(), size);
        assert_eq!(lean, load_with(Loader::default(), size));
        assert_eq!(lean.1.len(), problems, "{lean:?}");
    }
}
