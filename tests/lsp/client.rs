//! A small language client.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, ExitStatus, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tempfile::TempDir;

/// Only a hang takes this long.
const PATIENCE: Duration = Duration::from_secs(60);

pub struct Client {
    process: Child,
    inbox: Receiver<Value>,
    last_id: u64,
    /// The latest publication for each URI.
    pub published: HashMap<String, Value>,
    /// What `window/showMessage` has shown.
    pub shown: Vec<String>,
    /// The methods of all that the server has sent unasked.
    pub heard: Vec<String>,
    /// The answer to `workspace/configuration`.
    pub settings: Value,
    pub cache: TempDir,
}

impl Client {
    pub fn spawn() -> Self {
        let cache = TempDir::new().unwrap();
        let mut process = Command::new(env!("CARGO_BIN_EXE_cclint"))
            .args(["lsp", "--stdio"])
            .env("XDG_CACHE_HOME", cache.path())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut output = BufReader::new(process.stdout.take().unwrap());
        let (sender, inbox) = channel();
        std::thread::spawn(move || {
            std::iter::from_fn(|| read_message(&mut output)).try_for_each(|it| sender.send(it))
        });
        let (published, shown, heard) = Default::default();
        Self { process, inbox, last_id: 0, published, shown, heard, settings: Value::Null, cache }
    }

    /// As an editor that can do all that the server makes use of, but annotated edits.
    pub fn start(root: &Path) -> Self {
        let any_kind = json!({"valueSet": [1]});
        let capabilities = json!({
            "workspace": {"configuration": true, "symbol": {"symbolKind": any_kind}},
            "textDocument": {
                "codeAction": {"codeActionLiteralSupport": {}, "isPreferredSupport": true},
                "completion": {"completionItem": {"snippetSupport": true}, "completionItemKind": any_kind},
                "documentSymbol": {"hierarchicalDocumentSymbolSupport": true, "symbolKind": any_kind},
                "hover": {"contentFormat": ["markdown"]},
                "publishDiagnostics": {"relatedInformation": true, "codeDescriptionSupport": true, "tagSupport": any_kind},
                "rename": {"prepareSupport": true},
            },
            "experimental": {"cclintDidCheck": true},
        });
        Self::offering(root, capabilities)
    }

    pub fn offering(root: &Path, capabilities: Value) -> Self {
        let mut client = Self::spawn();
        client.request("initialize", json!({"rootUri": uri(root), "capabilities": capabilities}));
        client.notify("initialized", json!({}));
        client
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send(json!({"method": method, "params": params}));
    }

    pub fn request(&mut self, method: &str, params: Value) -> Value {
        self.try_request(method, params).unwrap_or_else(|error| panic!("{method} failed: {error}"))
    }

    pub fn try_request(&mut self, method: &str, params: Value) -> Result<Value, Value> {
        let id = self.ask(method, params);
        self.answer_to(id)
    }

    pub fn ask(&mut self, method: &str, params: Value) -> u64 {
        self.last_id += 1;
        self.send(json!({"id": self.last_id, "method": method, "params": params}));
        self.last_id
    }

    pub fn answer_to(&mut self, id: impl Into<Value>) -> Result<Value, Value> {
        let id = id.into();
        let mut answers = std::iter::repeat_with(|| self.receive()).flatten();
        let answer = answers.find(|answer| answer["id"] == id).unwrap();
        answer.get("error").map_or_else(|| Ok(answer["result"].clone()), |error| Err(error.clone()))
    }

    pub fn wait_until(&mut self, is_done: impl Fn(&Self) -> bool) {
        while !is_done(self) {
            self.receive();
        }
    }

    /// Sends `exit` and keeps standard input open.
    pub fn exit(&mut self) -> ExitStatus {
        self.send(json!({"method": "exit"}));
        self.end()
    }

    pub fn end(&mut self) -> ExitStatus {
        let started = Instant::now();
        loop {
            if let Some(status) = self.process.try_wait().unwrap() {
                return status;
            }
            assert!(started.elapsed() < PATIENCE, "the server did not exit");
            std::thread::sleep(Duration::from_millis(5));
        }
    }

    /// Closes standard input, as happens when an editor dies.
    pub fn hang_up(&mut self) -> ExitStatus {
        self.process.wait().unwrap()
    }

    pub fn resident_kib(&self) -> u64 {
        let output =
            Command::new("ps").args(["-o", "rss=", "-p", &self.process.id().to_string()]).output().unwrap();
        String::from_utf8(output.stdout).unwrap().trim().parse().unwrap()
    }

    fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        self.send_body(&message.to_string());
    }

    pub fn send_body(&mut self, body: &str) {
        self.send_raw(&format!("Content-Length: {}\r\n\r\n{body}", body.len()));
    }

    pub fn send_raw(&mut self, text: &str) {
        self.process.stdin.as_mut().unwrap().write_all(text.as_bytes()).unwrap();
    }

    /// Handles one message, and gives it back if it is an answer.
    fn receive(&mut self) -> Option<Value> {
        let message = self.inbox.recv_timeout(PATIENCE);
        let message =
            message.unwrap_or_else(|error| panic!("{error}; last published: {:#?}", self.published));
        let Some(method) = message["method"].as_str() else { return Some(message) };
        let params = &message["params"];
        self.heard.push(method.to_owned());
        match method {
            "textDocument/publishDiagnostics" => {
                self.published.insert(params["uri"].as_str().unwrap().to_owned(), params.clone());
            }
            "window/showMessage" => {
                let shown = params["message"].as_str().unwrap();
                assert!(!shown.contains("a bug"), "{shown}");
                self.shown.push(shown.to_owned());
            }
            "workspace/configuration" => self.send(json!({"id": message["id"], "result": [self.settings]})),
            _ if message.get("id").is_some() => self.send(json!({"id": message["id"], "result": null})),
            _ => {}
        }
        None
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

fn read_message(output: &mut BufReader<ChildStdout>) -> Option<Value> {
    let headers: Vec<String> =
        output.lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let length = headers.iter().find_map(|line| line.strip_prefix("Content-Length: "))?;
    let mut body = vec![0; length.parse().ok()?];
    output.read_exact(&mut body).ok()?;
    serde_json::from_slice(&body).ok()
}

pub fn uri(path: &Path) -> String {
    url::Url::from_file_path(path).unwrap().into()
}

/// The text of the file at a URI.
pub fn read_uri(uri: &Value) -> String {
    std::fs::read_to_string(url::Url::parse(uri.as_str().unwrap()).unwrap().to_file_path().unwrap()).unwrap()
}
