//! Notices that the editor has died, even if something else holds our input open.

use std::time::Duration;

const INTERVAL: Duration = Duration::from_secs(1);

/// Never ends for a process that could not be seen at the start, as from inside a container.
pub async fn death(id: Option<i32>) {
    let Some(id) = id.filter(|&id| is_alive(id)) else { return std::future::pending().await };
    while is_alive(id) {
        tokio::time::sleep(INTERVAL).await;
    }
}

#[cfg(unix)]
fn is_alive(id: i32) -> bool {
    use rustix::process::{Pid, test_kill_process};
    Pid::from_raw(id.max(0)).is_some_and(|id| test_kill_process(id) != Err(rustix::io::Errno::SRCH))
}

/// There the end of the input is all that there is to go by.
#[cfg(not(unix))]
fn is_alive(_: i32) -> bool {
    false
}
