//! Test backends written as one string, in which a line `// Name.ext` starts another file.

use std::path::Path;
use std::sync::Arc;

use itertools::Itertools;

use crate::backend::Backend;
use crate::config::Config;
use crate::finding::{Finding, Fix};
use crate::sources::Sources;
use crate::span::FileId;
use crate::workspace::Workspace;
use crate::{lints, report};

/// A whole backend with no fault.
pub(crate) const SOUND: &str = include_str!("fixture.txt");

pub(crate) struct Fixture {
    pub backend: Arc<Backend>,
    sources: Sources,
    workspace: Workspace,
}

impl Fixture {
    pub(crate) fn new(text: &str) -> Self {
        Self::load(text, Sources::default(), Workspace::default())
    }

    /// As in an editor, where all that the edit has not touched is kept.
    pub(crate) fn edited(self, text: &str) -> Self {
        Self::load(text, self.sources, self.workspace)
    }

    /// Gives the root.
    pub(crate) fn write(text: &str, sources: &mut Sources) -> FileId {
        let mut files = vec![("Toy.td", String::new())];
        for line in text.split_inclusive('\n') {
            let is_file = |name: &&str| !name.contains(' ') && Path::new(name).extension().is_some();
            match line.trim().strip_prefix("// ").filter(is_file) {
                Some(name) => files.push((name, String::new())),
                None => files.last_mut().unwrap().1.push_str(line),
            }
        }
        let folder = Path::new("/fixture");
        for (name, text) in files {
            let file = FileId::new(&folder.join(name));
            if !sources.read(file).is_ok_and(|earlier| earlier.text == text) {
                sources.set_buffer(file, text);
            }
        }
        FileId::new(&folder.join("Toy.td"))
    }

    fn load(text: &str, mut sources: Sources, workspace: Workspace) -> Self {
        let root = Self::write(text, &mut sources);
        let config = Config::nearest(&sources, root.path())
            .map(|file| Config::read(&sources, file, &lints::names()).unwrap());
        let backends = workspace.backends(&sources, root, &config.unwrap_or_default());
        Self { backend: backends.unwrap().swap_remove(0), sources, workspace }
    }

    pub(crate) fn findings(&self) -> Vec<Finding> {
        report::for_backends(&self.sources, std::slice::from_ref(&self.backend), &self.backend.config)
    }
}

/// A fixture's text after a fix to its first file.
pub(crate) fn with_fix(text: &str, fix: &Fix) -> String {
    let mut text = text.to_owned();
    for edit in fix.edits.iter().sorted_by_key(|edit| edit.span.start).rev() {
        text.replace_range(edit.span.range(), &edit.text);
    }
    text
}
