//! Noticing that the editor has died while some other process keeps our input open.

use std::time::Duration;

const INTERVAL: Duration = Duration::from_secs(1);

/// Ends when the editor's process has. `announced` is the id that it gave, which means nothing
/// inside a container; the process that started us then stands for it.
pub async fn has_ended(announced: Option<u32>) {
    let (parent, editor) = (parent_id(), announced.filter(|&id| is_running(id)));
    // A process that has died is still listed until its own parent asks, but its children are adopted at once.
    let is_orphaned = || parent_id() != parent && (editor.is_none() || editor == parent);
    while editor.is_none_or(is_running) && !is_orphaned() {
        tokio::time::sleep(INTERVAL).await;
    }
}

#[cfg(unix)]
fn parent_id() -> Option<u32> {
    Some(std::os::unix::process::parent_id())
}

#[cfg(unix)]
fn is_running(id: u32) -> bool {
    use rustix::process::{Pid, test_kill_process};
    let id = i32::try_from(id).ok().and_then(Pid::from_raw);
    id.is_some_and(|id| test_kill_process(id) != Err(rustix::io::Errno::SRCH))
}

/// Windows gives an orphan no new parent.
#[cfg(windows)]
fn parent_id() -> Option<u32> {
    None
}

#[cfg(windows)]
fn is_running(id: u32) -> bool {
    process_alive::state(id.into()) != process_alive::State::Dead
}
