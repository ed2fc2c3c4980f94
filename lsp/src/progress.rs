//! Tells the user about work that takes long enough to notice.

use std::sync::atomic::{AtomicI32, Ordering};
use std::time::Duration;

use tokio::sync::oneshot;
use tokio::time::timeout;
use tower_lsp::Client;
use tower_lsp::lsp_types::notification::Progress;
use tower_lsp::lsp_types::request::WorkDoneProgressCreate;
use tower_lsp::lsp_types::{
    NumberOrString, ProgressParams, ProgressParamsValue, WorkDoneProgress, WorkDoneProgressBegin,
    WorkDoneProgressCreateParams, WorkDoneProgressEnd,
};

pub const NOTICEABLE: Duration = Duration::from_millis(200);

/// Shows the progress from `delay` after it is made until it is dropped.
pub struct Working {
    _until_dropped: oneshot::Sender<()>,
}

impl Working {
    pub fn on(client: &Client, message: String, delay: Option<Duration>) -> Self {
        let (sender, done) = oneshot::channel();
        tokio::spawn(show(client.clone(), message, delay, done));
        Self { _until_dropped: sender }
    }
}

async fn show(client: Client, message: String, delay: Option<Duration>, mut done: oneshot::Receiver<()>) {
    static NEXT_TOKEN: AtomicI32 = AtomicI32::new(0);
    if let Some(delay) = delay
        && timeout(delay, &mut done).await.is_ok()
    {
        return;
    }
    let token = NumberOrString::Number(NEXT_TOKEN.fetch_add(1, Ordering::Relaxed));
    let create = WorkDoneProgressCreateParams { token: token.clone() };
    if client.send_request::<WorkDoneProgressCreate>(create).await.is_err() {
        return;
    }
    let send = |progress| {
        let value = ProgressParamsValue::WorkDone(progress);
        client.send_notification::<Progress>(ProgressParams { token: token.clone(), value })
    };
    let begin =
        WorkDoneProgressBegin { title: "cclint".into(), message: Some(message), ..Default::default() };
    send(WorkDoneProgress::Begin(begin)).await;
    let _ = done.await;
    send(WorkDoneProgress::End(WorkDoneProgressEnd::default())).await;
}
