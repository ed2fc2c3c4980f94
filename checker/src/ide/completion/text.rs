//! Completion in comments and strings.

use std::path::Path;

use itertools::Itertools;

use super::{Completion, CompletionKind, keywords};
use crate::cxx::tree::Function;
use crate::ide::OpenFile;
use crate::ide::cursor::{Bracket, Cursor};
use crate::lints;

impl OpenFile {
    pub(super) fn in_comment(&self, comment: &str) -> Vec<Completion> {
        let Some((_, directive)) = comment.split_once("cclint:") else { return Vec::new() };
        match directive.trim_start().split_once([' ', '(']) {
            None => keywords("allow allow-file expect"),
            Some(("allow" | "allow-file", rest)) if !rest.contains(')') => (lints::all().iter())
                .map(|lint| Completion {
                    detail: lint.summary.into(),
                    ..Completion::new(lint.name, CompletionKind::Keyword)
                })
                .collect(),
            Some(("expect", rest)) if rest.contains('=') => self.records_of("Register"),
            Some(("expect", rest)) if rest.contains('(') => self.records_of("ValueType"),
            Some(("expect", _)) => self.records_of("CallingConv"),
            _ => Vec::new(),
        }
    }

    /// Looks beside this file and wherever an earlier `include` was found.
    pub(super) fn includes(&self, typed: &str) -> Vec<Completion> {
        let resolved = self.backends().iter().flat_map(|backend| {
            backend.loaded.records.includes.iter().filter_map(|&(string, file)| {
                file.path().ancestors().nth(backend.text(string).split('/').count())
            })
        });
        let bases = self.id().path().parent().into_iter().chain(resolved).unique();
        let folder = Path::new(typed.rsplit_once('/').map_or("", |(folder, _)| folder));
        let item = |path: &Path| {
            let is_tablegen = path.extension() == Some("td".as_ref()) && path != self.id().path();
            let kind = if path.is_dir() {
                CompletionKind::Folder
            } else {
                is_tablegen.then_some(CompletionKind::File)?
            };
            Some(Completion::new(path.file_name()?.to_str().filter(|name| !name.starts_with('.'))?, kind))
        };
        let paths = bases.flat_map(|base| self.sources.list(&base.join(folder)));
        paths.filter_map(|path| item(&path)).unique_by(|item| item.label.clone()).collect()
    }

    /// The C++ functions that take what a handler takes.
    pub(super) fn in_string(&self, cursor: &Cursor) -> Vec<Completion> {
        let is_handler = matches!(cursor.brackets.last(), Some(Bracket::Arguments { class: "CCCustom", .. }));
        let Some(cpp) = self.backend().filter(|_| is_handler).map(|backend| &backend.cpp) else {
            return Vec::new();
        };
        let takes_part =
            |it: &&Function| it.parameters.iter().any(|parameter| parameter.ty.name() == "LocInfo");
        let own = cpp.library.functions().map(|(_, it)| it).filter(|it| !it.span.file.is_builtin());
        own.filter(takes_part)
            .map(|it| it.name.as_ref())
            .unique()
            .map(|name| Completion::new(name, CompletionKind::Function))
            .collect()
    }
}
