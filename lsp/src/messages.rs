//! Messages on standard input and output. tower-lsp's own transport ends at the first bad one.

use std::io::{self, BufRead, Read, Write};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};
use tower_lsp::jsonrpc::{Error, Id, Request, Response};

const LENGTH_HEADER: &str = "content-length:";

/// The parameters that are lists. Lua spells an empty object as a list too.
const LISTS: [&str; 4] = ["contentChanges", "changes", "workspaceFolders", "assume"];

pub enum Message {
    Request(Request),
    Response(Response),
    /// With the answer that it gets.
    Faulty(Response),
}

/// Ends with the input.
pub fn incoming() -> UnboundedReceiver<Message> {
    let (sender, receiver) = unbounded_channel();
    std::thread::spawn(move || {
        let mut input = io::stdin().lock();
        std::iter::from_fn(|| body(&mut input)).try_for_each(|body| sender.send(parse(&body)).ok())
    });
    receiver
}

/// A client that has gone is noticed by the end of the input.
pub fn send(message: &impl Serialize) {
    let (body, mut output) = (json!(message).to_string(), io::stdout().lock());
    _ = write!(output, "Content-Length: {}\r\n\r\n{body}", body.len()).and_then(|()| output.flush());
}

/// It is empty if no header gives a length. What a wrong length leaves over is skipped with the next headers.
fn body(input: &mut impl BufRead) -> Option<Vec<u8>> {
    let (mut length, mut has_headers) = (0, false);
    for line in input.split(b'\n') {
        let line = String::from_utf8_lossy(&line.ok()?).trim().to_ascii_lowercase();
        if line.is_empty() && has_headers {
            let mut body = Vec::new();
            return (input.take(length).read_to_end(&mut body).ok()? as u64 == length).then_some(body);
        }
        has_headers |= !line.is_empty();
        length = line.rsplit_once(LENGTH_HEADER).and_then(|it| it.1.trim().parse().ok()).unwrap_or(length);
    }
    None
}

fn parse(body: &[u8]) -> Message {
    let faulty = |id, error, cause: String| {
        Message::Faulty(Response::from_error(id, Error { message: cause.into(), ..error }))
    };
    let mut message = match serde_json::from_str(&String::from_utf8_lossy(body)) {
        Ok(Value::Object(message)) => message,
        Ok(_) => return faulty(Id::Null, Error::invalid_request(), "a message must be an object".to_owned()),
        Err(error) => {
            return faulty(Id::Null, Error::parse_error(), format!("the message is not JSON: {error}"));
        }
    };
    let id = message.get("id").and_then(|id| Id::deserialize(id).ok()).unwrap_or(Id::Null);
    if !message.contains_key("method") && id != Id::Null {
        let error = message.remove("error").filter(|it| !it.is_null());
        let result = message.remove("result").unwrap_or_default();
        return Message::Response(Response::from_parts(
            id,
            error.map_or(Ok(result), |_| Err(Error::internal_error())),
        ));
    }
    match message.get("method").and_then(Value::as_str) {
        // Clients send `null` or `{}` for these, which tower-lsp would refuse.
        Some("shutdown" | "exit") => drop(message.remove("params")),
        _ => mend_empty_objects(message.entry("params").or_insert(Value::Null)),
    }
    serde_json::from_value(message.into())
        .map_or_else(|error| faulty(id, Error::invalid_request(), error.to_string()), Message::Request)
}

fn mend_empty_objects(params: &mut Value) {
    if params.is_null() || *params == json!([]) {
        *params = json!({});
    }
    let fields = params.as_object_mut().into_iter().flatten();
    for (_, value) in fields.filter(|(key, value)| **value == json!([]) && !LISTS.contains(&key.as_str())) {
        *value = json!({});
    }
}
