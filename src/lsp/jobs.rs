//! What the other parts of the server ask of the watcher's thread.

use std::path::PathBuf;
use std::sync::mpsc::{Receiver, Sender, channel};

pub enum Job {
    /// The workspace folders have changed.
    Folders,
    /// These paths changed on disk. If there are none, any may have.
    Changed(Vec<PathBuf>),
    /// A check has looked at these paths for the first time.
    Watch(Vec<PathBuf>),
    Opened(PathBuf),
    /// An open file that other checks read has another text.
    Edited(PathBuf),
    Closed(PathBuf),
    /// A check lacked an answer from git.
    AskGit(PathBuf),
}

#[derive(Clone)]
pub struct Jobs(Sender<Job>);

impl Jobs {
    pub fn new() -> (Self, Receiver<Job>) {
        let (sender, receiver) = channel();
        (Self(sender), receiver)
    }

    pub fn add(&self, job: Job) {
        // Without a watcher the open files are still served.
        drop(self.0.send(job));
    }
}
