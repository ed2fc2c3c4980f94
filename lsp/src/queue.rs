//! Runs requests on a snapshot in other threads, where they can neither block nor end the server.

use std::sync::Arc;

use tokio::sync::Semaphore;
use tokio::task::{JoinError, spawn_blocking};
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::{TextDocumentPositionParams, Url};

use crate::features::Request;
use crate::snapshot::Snapshot;
use crate::state::State;

/// A request that waits its turn costs nothing if it is cancelled meanwhile.
pub struct Queue {
    state: Arc<State>,
    workers: Arc<Semaphore>,
}

impl Queue {
    pub fn new(state: Arc<State>, workers: usize) -> Self {
        Self { state, workers: Arc::new(Semaphore::new(workers)) }
    }

    pub async fn answer<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Snapshot) -> T + Send + 'static,
    ) -> Result<T> {
        let snapshot = self.state.snapshot();
        let turn = self.workers.clone().acquire_owned().await;
        let answer = spawn_blocking(move || {
            let _turn = turn;
            work(&snapshot)
        });
        answer.await.map_err(|error| Error { message: cause(error).into(), ..Error::internal_error() })
    }

    /// About TableGen, or another file in a backend's folder.
    pub async fn about_any<T: Send + 'static>(
        &self,
        url: Url,
        work: impl FnOnce(&Request) -> Option<T> + Send + 'static,
    ) -> Result<Option<T>> {
        self.answer(move |snapshot| {
            snapshot.with_file(&url, |file, id| work(&Request::new(snapshot, file, id)?))?
        })
        .await
    }

    /// Answers nothing about a file that is not TableGen.
    pub async fn about<T: Send + 'static>(
        &self,
        url: Url,
        work: impl FnOnce(&Request) -> Option<T> + Send + 'static,
    ) -> Result<Option<T>> {
        self.about_any(url, move |request| request.is_tablegen().then(|| work(request))?).await
    }

    pub async fn at_any<T: Send + 'static>(
        &self,
        at: TextDocumentPositionParams,
        work: impl FnOnce(&Request, usize) -> Option<T> + Send + 'static,
    ) -> Result<Option<T>> {
        self.about_any(at.text_document.uri, move |request| work(request, request.text.offset(at.position)))
            .await
    }

    pub async fn at<T: Send + 'static>(
        &self,
        at: TextDocumentPositionParams,
        work: impl FnOnce(&Request, usize) -> Option<T> + Send + 'static,
    ) -> Result<Option<T>> {
        self.at_any(at, move |request, offset| request.is_tablegen().then(|| work(request, offset))?).await
    }
}

/// What a panic said.
pub fn cause(error: JoinError) -> String {
    let payload = error.try_into_panic().unwrap_or_else(|error| Box::new(error.to_string()));
    let text = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref().copied());
    text.unwrap_or("unknown cause").to_owned()
}
