//! Telling the editor how far the first scan is.

use std::sync::Arc;

use tower_lsp::lsp_types::{WorkDoneProgress, WorkDoneProgressBegin, WorkDoneProgressEnd, WorkDoneProgressReport};

use crate::lsp::client::Editor;

const FILES_BETWEEN_REPORTS: usize = 200;

/// It ends when it is dropped.
pub(super) struct Scan {
    editor: Arc<Editor>,
    pub total: usize,
}

impl Scan {
    pub fn begin(editor: Arc<Editor>) -> Self {
        let title = "Checking workflow files".into();
        let begin = WorkDoneProgressBegin { title, percentage: Some(0), ..Default::default() };
        editor.outbox.progress(WorkDoneProgress::Begin(begin));
        Self { editor, total: 0 }
    }

    pub fn report(&self, left: usize) {
        if self.total > 0 && left.is_multiple_of(FILES_BETWEEN_REPORTS) {
            let done = self.total.saturating_sub(left);
            self.editor.outbox.progress(WorkDoneProgress::Report(WorkDoneProgressReport {
                message: Some(format!("{done} of {}", self.total)),
                percentage: Some((done * 100 / self.total) as u32),
                cancellable: None,
            }));
        }
    }
}

impl Drop for Scan {
    fn drop(&mut self) {
        self.editor.outbox.progress(WorkDoneProgress::End(WorkDoneProgressEnd::default()));
    }
}
