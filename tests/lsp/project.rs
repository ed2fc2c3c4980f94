//! A small backend in a temporary folder, and an editor that has it open.

use std::collections::HashMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::client::{Client, read_uri, uri};
use crate::text::{self, each, items};

pub const ROOT: &str = "Toy.td";
pub const REGISTERS: &str = "ToyRegisterInfo.td";
pub const CONVENTIONS: &str = "ToyCallingConv.td";
pub const HANDLERS: &str = "ToyCallingConv.cpp";

pub const TOY: [(&str, &str); 4] = [
    (ROOT, include_str!("toy/Toy.td")),
    (REGISTERS, include_str!("toy/ToyRegisterInfo.td")),
    (CONVENTIONS, include_str!("toy/ToyCallingConv.td")),
    (HANDLERS, include_str!("toy/ToyCallingConv.cpp")),
];

/// Its second rule can never act.
pub const DEAD_RULE: &str = "def RetCC_Dead : CallingConv<[CCAssignToStack<8, 8>, CCAssignToReg<[A0]>]>;\n";

pub struct Editor {
    pub client: Client,
    pub folder: PathBuf,
    /// The text and version of each open document, by URI.
    open: HashMap<String, (String, u64)>,
    _temporary: Option<TempDir>,
}

impl Editor {
    /// With the convention file open and checked.
    pub fn toy() -> Self {
        let mut editor = Self::with_files(&TOY);
        editor.open(CONVENTIONS);
        editor.diagnostics(CONVENTIONS);
        editor
    }

    /// A backend with a subtarget and a lowering, of which no file is open.
    pub fn oak() -> Self {
        let text = format!("// Toy.td\n{}", include_str!("../../checker/src/fixture.txt"));
        let files = text.split("\n// ").map(|file| file.trim_start_matches("// ").split_once('\n').unwrap());
        Self::with_files(&files.collect::<Vec<_>>())
    }

    pub fn with_files(files: &[(&str, &str)]) -> Self {
        let temporary = TempDir::new().unwrap();
        let editor = Self::in_folder(temporary.path());
        files.iter().for_each(|(name, text)| editor.write(name, text));
        Self { _temporary: Some(temporary), ..editor }
    }

    pub fn in_folder(folder: &Path) -> Self {
        Self {
            client: Client::start(folder),
            folder: folder.to_owned(),
            open: HashMap::new(),
            _temporary: None,
        }
    }

    pub fn write(&self, name: &str, text: &str) {
        let path = self.folder.join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }

    /// A name is a URI already, or a path in the folder.
    pub fn uri(&self, name: &str) -> String {
        if name.contains(':') { name.to_owned() } else { uri(&self.folder.join(name)) }
    }

    pub fn text(&self, name: &str) -> String {
        let uri = self.uri(name);
        self.open.get(&uri).map_or_else(|| read_uri(&json!(uri)), |(text, _)| text.clone())
    }

    pub fn open(&mut self, name: &str) {
        self.open_as(name, &self.text(name));
    }

    pub fn open_as(&mut self, name: &str, text: &str) {
        let language = if name.ends_with(".cpp") || name.ends_with(".h") {
            "cpp"
        } else if name.ends_with(".toml") {
            "toml"
        } else {
            "tablegen"
        };
        let document = json!({"uri": self.uri(name), "languageId": language, "version": 1, "text": text});
        self.client.notify("textDocument/didOpen", json!({"textDocument": document}));
        self.open.insert(self.uri(name), (text.to_owned(), 1));
    }

    pub fn close(&mut self, name: &str) {
        self.client.notify("textDocument/didClose", json!({"textDocument": {"uri": self.uri(name)}}));
        self.open.remove(&self.uri(name));
    }

    pub fn edit(&mut self, name: &str, offsets: Range<usize>, new: &str) {
        let uri = self.uri(name);
        let (text, version) = self.open.get_mut(&uri).unwrap();
        let change = json!({"range": text::range(text, offsets.clone()), "text": new});
        text.replace_range(offsets, new);
        *version += 1;
        let params = json!({"textDocument": {"uri": uri, "version": version}, "contentChanges": [change]});
        self.client.notify("textDocument/didChange", params);
    }

    pub fn replace(&mut self, name: &str, old: &str, new: &str) {
        let start = text::find(&self.text(name), old);
        self.edit(name, start..start + old.len(), new);
    }

    pub fn append(&mut self, name: &str, new: &str) {
        let end = self.text(name).len();
        self.edit(name, end..end, new);
    }

    /// Opens the files that it touches.
    pub fn apply(&mut self, edit: &Value) {
        for (uri, edits) in edit["changes"].as_object().unwrap() {
            if !self.open.contains_key(uri) {
                self.open(uri);
            }
            let text = self.text(uri);
            let mut edits: Vec<_> =
                items(edits).iter().map(|it| (text::offsets(&text, &it["range"]), &it["newText"])).collect();
            edits.sort_by_key(|(offsets, _)| offsets.start);
            edits.into_iter().rev().for_each(|(offsets, new)| self.edit(uri, offsets, new.as_str().unwrap()));
        }
    }

    /// Those of the document's latest version.
    pub fn diagnostics(&mut self, name: &str) -> Value {
        let uri = self.uri(name);
        let version = self.open[&uri].1;
        self.client
            .wait_until(|client| client.published.get(&uri).is_some_and(|it| it["version"] == version));
        self.client.published[&uri]["diagnostics"].clone()
    }

    pub fn diagnostic(&mut self, name: &str, lint: &str) -> Value {
        let all = self.diagnostics(name);
        items(&all)
            .iter()
            .find(|it| it["code"] == lint)
            .unwrap_or_else(|| panic!("no {lint} in {all:#}"))
            .clone()
    }

    pub fn has(&mut self, name: &str, lint: &str) -> bool {
        each(&self.diagnostics(name), "code").contains(&lint)
    }

    /// For changes that give the document no new version.
    pub fn wait_for(&mut self, name: &str, lint: &str, is_there: bool) {
        let uri = self.uri(name);
        let has_lint = |published: &Value| each(&published["diagnostics"], "code").contains(&lint);
        self.client.wait_until(|client| client.published.get(&uri).is_some_and(has_lint) == is_there);
    }

    pub fn about(&mut self, method: &str, name: &str, mut params: Value) -> Value {
        params["textDocument"] = json!({"uri": self.uri(name)});
        self.client.request(method, params)
    }

    /// The parameters for the place of the `|` in `marked`.
    pub fn place(&self, name: &str, marked: &str) -> Value {
        let text = self.text(name);
        json!({"textDocument": {"uri": self.uri(name)}, "position": text::position(&text, text::find(&text, marked))})
    }

    pub fn at(&mut self, method: &str, name: &str, marked: &str) -> Value {
        self.client.request(&format!("textDocument/{method}"), self.place(name, marked))
    }

    /// Lets the check end first, since a hover does not wait for it.
    pub fn hover(&mut self, name: &str, marked: &str) -> String {
        if self.open.contains_key(&self.uri(name)) {
            self.diagnostics(name);
        }
        // On a busy machine a later check may still be running.
        let ask =
            |_| self.at("hover", name, marked)["contents"]["value"].as_str().unwrap_or_default().to_owned();
        (0..10_000).map(ask).find(|text| !text.contains("is being checked")).expect("the check ends")
    }

    pub fn slice(&self, name: &str, range: &Value) -> String {
        let text = self.text(name);
        text[text::offsets(&text, range)].to_owned()
    }

    /// `File.td: text`
    pub fn spell(&self, location: &Value) -> String {
        let uri = location["uri"].as_str().unwrap_or_else(|| panic!("not a location: {location}"));
        format!("{}: {}", uri.rsplit('/').next().unwrap(), self.slice(uri, &location["range"]))
    }
}
