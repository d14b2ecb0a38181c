//! When a file is checked, and how its diagnostics reach the client.
//!
//! A file has one check running at most, and the edits that come meanwhile share the next. An open
//! file is pulled by a client that can pull. Everything else is pushed.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::Arc;

use tower_lsp::lsp_types::Diagnostic;

use super::buffer::Buffer;
use super::live::Job;
use super::session::Session;
use crate::text::quoted;

/// One file's checks, and what the client has of them.
#[derive(Default)]
pub struct Channel {
    is_running: bool,
    is_due: bool,
    has_failed: bool,
    pushed: Sent,
    pulled: Sent,
}

/// Diagnostics, and the serial of the buffer that they are for.
#[derive(Default, PartialEq)]
struct Sent(Option<u64>, Vec<Diagnostic>);

impl Session {
    /// The editor has opened, edited or closed `path`.
    pub fn buffer_changed(self: &Arc<Self>, path: &Path) {
        match self.buffer(path).filter(|_| self.abilities.pulls) {
            Some(buffer) if !buffer.is_edited => self.withdraw_pushed(path, &buffer),
            Some(_) => {}
            None => self.check_soon(path),
        }
        let (open, mut affected, mut any) = (self.buffers_where(|other| other != path), Vec::new(), false);
        self.inputs.with_readers_of_text(path, |readers| {
            affected.extend(open.iter().map(|(other, _)| other).filter(|other| readers.contains(*other)));
            any = true;
        });
        affected.into_iter().for_each(|other| self.check_soon(other));
        if any {
            self.tell_live(Job::Edited(path.into()));
        }
    }

    fn withdraw_pushed(&self, path: &Path, buffer: &Buffer) {
        if let Some(mut channel) = self.channels.get_mut(path)
            && !std::mem::take(&mut channel.pushed).1.is_empty()
        {
            self.outbox.publish(buffer.uri.clone(), None, Vec::new());
        }
    }

    /// Answers a pull.
    pub fn pull(&self, path: &Path, buffer: Option<Arc<Buffer>>) -> Vec<Diagnostic> {
        let diagnostics = self.diagnostics(path, buffer.clone());
        if let Some(buffer) = buffer.filter(|buffer| self.is_current(path, Some(buffer))) {
            self.channels.entry(path.into()).or_default().pulled = Sent(Some(buffer.serial), diagnostics.clone());
        }
        diagnostics
    }

    /// Checks `path` on another thread.
    pub fn check_soon(self: &Arc<Self>, path: &Path) {
        if self.claim(path) {
            let (session, path) = (self.clone(), path.to_owned());
            self.runtime.spawn_blocking(move || session.check_while_due(&path));
        }
    }

    /// Checks `path` on this thread, unless another is at it.
    pub fn check_now(&self, path: &Path) {
        if self.claim(path) {
            self.check_while_due(path);
        }
    }

    fn claim(&self, path: &Path) -> bool {
        let mut channel = self.channels.entry(path.into()).or_default();
        channel.is_due = true;
        !std::mem::replace(&mut channel.is_running, true)
    }

    fn check_while_due(&self, path: &Path) {
        let take_turn = || {
            self.channels.get_mut(path).is_some_and(|mut channel| {
                channel.is_running = std::mem::take(&mut channel.is_due);
                channel.is_running
            })
        };
        while take_turn() {
            let buffer = self.buffer(path);
            let checked = catch_unwind(AssertUnwindSafe(|| self.diagnostics(path, buffer.clone())));
            self.deliver(path, buffer.as_ref(), checked.ok());
        }
        self.channels.remove_if(path, |_, channel| {
            !channel.is_running && channel.pushed == Sent::default() && self.buffer(path).is_none()
        });
    }

    /// Without `diagnostics` the check has panicked, and the panic is in the log.
    fn deliver(&self, path: &Path, buffer: Option<&Arc<Buffer>>, diagnostics: Option<Vec<Diagnostic>>) {
        let Some(mut channel) = self.channels.get_mut(path).filter(|_| self.is_current(path, buffer)) else { return };
        if diagnostics.is_none() && !std::mem::replace(&mut channel.has_failed, true) {
            let name = quoted(&path.file_name().unwrap_or_default().to_string_lossy());
            self.outbox.warn(format!("stateward failed to check {name}. This is a bug; its log has the details"));
        }
        let sent = Sent(buffer.map(|buffer| buffer.serial), diagnostics.unwrap_or_default());
        if buffer.is_some() && self.abilities.pulls {
            if channel.pulled != sent {
                channel.pulled = sent;
                self.outbox.refresh();
            }
            return;
        }
        let stays_clean = buffer.is_none() && sent.1.is_empty() && channel.pushed.1.is_empty();
        if let Some(uri) = self.uri(path).filter(|_| !stays_clean && channel.pushed != sent) {
            self.outbox.publish(uri, buffer.map(|buffer| buffer.version), sent.1.clone());
            // The client asks for lenses after its own edits, but does not know of other changes.
            if buffer.is_some() && channel.pushed.0 == sent.0 {
                self.outbox.refresh();
            }
        }
        channel.pushed = sent;
    }
}
