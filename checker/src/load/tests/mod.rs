//! Small backends, from their text to their targets.

mod conventions;
mod registers;
mod reuse;
mod roots;
mod snippets;
mod subtargets;

use std::fs;

use super::*;
use crate::target::RegisterId;

const HEADER: &str = "include \"llvm/Target/Target.td\"\n";

/// Files in a folder of their own.
struct Project {
    folder: tempfile::TempDir,
    sources: Sources,
    config: Config,
    loader: Loader,
}

impl Project {
    fn new(files: &[(&str, &str)]) -> Self {
        let folder = tempfile::Builder::new().prefix("project").tempdir().unwrap();
        for (name, text) in files {
            let path = folder.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        Self { folder, sources: Sources::default(), config: Config::default(), loader: Loader::default() }
    }

    fn id(&self, name: &str) -> FileId {
        self.sources.id(&self.folder.path().join(name))
    }

    fn name(&self, file: FileId) -> String {
        let inside = file.path().strip_prefix(self.id("").path()).unwrap();
        inside.to_string_lossy().replace('\\', "/")
    }

    fn edit(&mut self, name: &str, text: &str) {
        self.sources.set_buffer(self.id(name), text.to_owned());
    }

    fn load_all(&self, name: &str) -> Vec<Loaded> {
        let load = |root| self.loader.load_root(&self.sources, root, &self.config);
        self.loader.load(&self.sources, self.id(name), &self.config, load, |loaded| loaded).unwrap()
    }

    fn load(&self, name: &str) -> Loaded {
        self.load_all(name).into_iter().exactly_one().expect("one root")
    }

    fn roots(&self, name: &str) -> Vec<String> {
        self.load_all(name).iter().map(|loaded| self.name(loaded.root)).collect()
    }
}

fn file(text: &str) -> Loaded {
    Project::new(&[("File.td", text)]).load("File.td")
}

/// A backend with the registers `R0` to `R7` and the indices `lo` and `hi`.
fn backend(text: &str) -> Loaded {
    let common = r#"foreach i = 0...7 in def R#i : Register<"r" # i>;
        def lo : SubRegIndex<32>; def hi : SubRegIndex<32, 32>;"#;
    file(&format!("{HEADER}{common}\n{text}"))
}

#[track_caller]
fn clean(text: &str) -> Arc<Target> {
    let loaded = backend(text);
    assert_eq!(loaded.problems, []);
    loaded.target
}

/// Each problem's lint, and the text that it points at.
fn problems(loaded: &Loaded) -> Vec<String> {
    let describe = |finding: &Finding| {
        let file = loaded.records.files.iter().find(|file| file.id == finding.span.file).unwrap();
        format!("{}: {}", finding.lint, file.slice(finding.span))
    };
    loaded.problems.iter().map(describe).collect()
}

fn id(target: &Target, register: &str) -> RegisterId {
    target.register_ids[&register.into()]
}

fn names(target: &Target, registers: impl IntoIterator<Item = RegisterId>) -> String {
    registers.into_iter().map(|id| target[id].name).join(" ")
}

fn aliases(target: &Target, register: &str) -> String {
    let register = id(target, register);
    let all = (0..target.registers.len() as u32).map(RegisterId);
    names(target, all.filter(|&other| other != register && target.alias(register, other)))
}
