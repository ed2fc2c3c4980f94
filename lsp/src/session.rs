//! Hands messages to the server until the session ends.

use std::future::poll_fn;
use std::process::ExitCode;

use futures_util::{SinkExt, StreamExt};
use serde_json::json;
use tower_lsp::jsonrpc::{Error, Request, Response};
use tower_lsp::{ClientSocket, LspService};
use tower_service::Service;

use crate::capabilities::Supports;
use crate::messages::{self, Message};
use crate::parent;
use crate::server::Server;

pub async fn serve(mut service: LspService<Server>, socket: ClientSocket) -> ExitCode {
    let (outgoing, mut answers) = socket.split();
    tokio::spawn(outgoing.for_each(async |request| messages::send(&request)));
    let (mut incoming, mut parent) = (messages::incoming(), Box::pin(parent::death(None)));
    let (mut is_initialized, mut status) = (false, ExitCode::FAILURE);
    loop {
        let message = tokio::select! {
            message = incoming.recv() => message,
            () = &mut parent => None,
        };
        let mut request = match message {
            None => return ExitCode::FAILURE,
            Some(Message::Request(request)) if request.method() == "exit" => return status,
            Some(Message::Request(request)) => request,
            Some(Message::Response(response)) => {
                _ = answers.send(response).await;
                continue;
            }
            Some(Message::Faulty(response)) => {
                messages::send(&response);
                continue;
            }
        };
        let (starts, ends) =
            (request.method() == "initialize" && !is_initialized, request.method() == "shutdown");
        if starts {
            let id = request.params().and_then(|it| it["processId"].as_i64()?.try_into().ok());
            parent.set(parent::death(id));
            request = take_capabilities(service.inner(), request);
        }
        _ = poll_fn(|context| service.poll_ready(context)).await;
        let (id, call) = (request.id().cloned(), service.call(request));
        let answer = async move {
            // tower-lsp passes over all that starts with `$/` in silence, requests too.
            let unknown = || Some(Response::from_error(id?, Error::method_not_found()));
            call.await.ok().flatten().or_else(unknown).inspect(messages::send).is_some_and(|it| it.is_ok())
        };
        if starts {
            is_initialized = answer.await;
        } else if ends {
            status = if answer.await { ExitCode::SUCCESS } else { status };
        } else {
            // Tasks start in the order in which they are spawned, and none waits for room.
            tokio::spawn(answer);
        }
    }
}

/// They are read apart, so that one which we cannot make sense of spoils no other.
fn take_capabilities(server: &Server, request: Request) -> Request {
    let (method, id, mut params) = request.into_parts();
    let offered = params.as_mut().and_then(|it| it.as_object_mut()?.insert("capabilities".into(), json!({})));
    server.expect(Supports::of(&offered.unwrap_or_default()));
    let request = Request::build(method).params(params.unwrap_or_default());
    id.into_iter().fold(request, |request, id| request.id(id)).finish()
}
