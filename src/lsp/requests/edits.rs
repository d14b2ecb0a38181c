//! Our text edits as a workspace edit.

use std::borrow::Cow;
use std::collections::HashMap;

use tower_lsp::lsp_types::*;

use super::Request;
use crate::lsp::client::Editor;
use crate::syntax::Document;
use crate::text::edits_between;

/// Edits of several files, each for the version given.
pub fn workspace_edit(
    editor: &Editor,
    files: impl IntoIterator<Item = (Url, Option<i32>, Vec<TextEdit>)>,
) -> WorkspaceEdit {
    if !editor.abilities.versioned_edits {
        return WorkspaceEdit::new(files.into_iter().map(|(uri, _, edits)| (uri, edits)).collect::<HashMap<_, _>>());
    }
    let file = |(uri, version, edits): (Url, Option<i32>, Vec<TextEdit>)| TextDocumentEdit {
        text_document: OptionalVersionedTextDocumentIdentifier { uri, version },
        edits: edits.into_iter().map(OneOf::Left).collect(),
    };
    let edits = DocumentChanges::Edits(files.into_iter().map(file).collect());
    WorkspaceEdit { document_changes: Some(edits), ..WorkspaceEdit::default() }
}

impl Request<'_> {
    pub(super) fn edit_of(self, edits: &[crate::text::TextEdit]) -> WorkspaceEdit {
        self.own_edit(edits.iter().map(|edit| self.positions().edit(edit)).collect())
    }

    /// Gives the file the text of `new`.
    pub(super) fn edit_to(self, new: &Document) -> WorkspaceEdit {
        self.edit_of(&edits_between(&Cow::from(self.snapshot.document.text()), &Cow::from(new.text())))
    }

    /// Deletes a byte order mark that the editor shows.
    pub(super) fn edit_without_mark(self) -> Option<WorkspaceEdit> {
        let buffer = self.snapshot.buffer.as_ref()?;
        let mark = self.session.editor.positions(&buffer.text).range(buffer.byte_order_mark()?);
        Some(self.own_edit(vec![TextEdit::new(mark, String::new())]))
    }

    fn own_edit(self, edits: Vec<TextEdit>) -> WorkspaceEdit {
        let version = self.snapshot.buffer.as_ref().map(|buffer| buffer.version);
        let uri = self.session.documents.uri_of(&self.snapshot.subject.path);
        workspace_edit(&self.session.editor, uri.map(|uri| (uri, version, edits)))
    }
}
