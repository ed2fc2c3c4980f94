//! Ends the session on `exit`. By itself, tower-lsp would wait for the end of its input.

use std::process::ExitCode;
use std::task::{Context, Poll};

use tokio::sync::oneshot;
use tower_lsp::jsonrpc::Request;
use tower_service::Service;

pub struct Watched<S> {
    inner: S,
    status: ExitCode,
    exit: Option<oneshot::Sender<ExitCode>>,
}

/// The service, and the status to end with once the client has said `exit`.
pub fn watch<S>(inner: S) -> (Watched<S>, oneshot::Receiver<ExitCode>) {
    let (sender, receiver) = oneshot::channel();
    (Watched { inner, status: ExitCode::FAILURE, exit: Some(sender) }, receiver)
}

impl<S: Service<Request>> Service<Request> for Watched<S> {
    type Response = S::Response;
    type Error = S::Error;
    type Future = S::Future;

    fn poll_ready(&mut self, context: &mut Context<'_>) -> Poll<Result<(), Self::Error>> {
        self.inner.poll_ready(context)
    }

    fn call(&mut self, mut request: Request) -> Self::Future {
        match (request.method(), request.id()) {
            ("shutdown", Some(id)) => {
                self.status = ExitCode::SUCCESS;
                // Clients send `"params": null`, which tower-lsp would refuse.
                request = Request::build("shutdown").id(id.clone()).finish();
            }
            ("exit", _) => drop(self.exit.take().map(|exit| exit.send(self.status))),
            _ => {}
        }
        self.inner.call(request)
    }
}
