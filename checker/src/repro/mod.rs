//! A finding's witness as an .ll file, to confirm with the author's own llc and keep as a lit test.

mod calling_convs;
mod functions;
mod options;

use itertools::Itertools;

use crate::backend::Backend;
use crate::finding::Finding;
use crate::render::{one_line, table};
use crate::sources::Sources;

use functions::Functions;

/// `None` if the finding has no witness.
pub fn reproducer(finding: &Finding, backend: &Backend) -> Option<String> {
    let layout = finding.witness.as_deref()?;
    // What is read here is only a hint for llc, so unsaved buffers do not matter.
    let disk = Sources::default();
    let spelling = calling_convs::spelling(&layout.calling_conv, || calling_conv_header(backend, &disk));
    let caveat = spelling
        .is_none()
        .then(|| format!("Replace `ccc` by `cc` and the number of CallingConv::{}.", layout.calling_conv));
    let functions = Functions::new(layout, spelling.as_deref().unwrap_or("ccc"), backend);

    let table = table(layout);
    let story = [format!("{}: {}", finding.lint, finding.message), String::new()];
    let story = story.into_iter().chain(table.lines().map(str::to_owned)).chain(caveat);
    let comment = story.map(|line| format!("; {}", one_line(&line)).trim_end().to_owned()).join("\n");
    let command = ["llc".to_owned()].into_iter().chain(options::guess(layout, backend, &disk)).join(" ");
    // After `END.` lit reads no more directives, whatever the message quotes.
    Some(format!("; RUN: {command} < %s\n; END.\n;\n{comment}\n\n{}", functions.module()))
}

fn calling_conv_header(backend: &Backend, disk: &Sources) -> Option<String> {
    let folders = backend.loaded.files.iter().flat_map(|file| file.path().ancestors()).unique();
    let mut headers = folders.map(|folder| disk.id(&folder.join("include/llvm/IR/CallingConv.h")));
    headers.find_map(|header| disk.read(header).ok()).map(|file| file.text.clone())
}
