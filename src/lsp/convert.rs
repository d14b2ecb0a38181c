//! Between our paths, spans and edits and the protocol's.

use std::path::{Path, PathBuf};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use ropey::Rope;
use tower_lsp::lsp_types::{self as lsp, Range, Url};

use crate::text::{Position, Span, TextEdit, Unit};
use crate::workspace::normalize;

/// Editors escape more than the `url` crate does, and some compare URIs as text.
const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'%').remove(b'-').remove(b'.').remove(b'_').remove(b'~').remove(b':');

/// Nothing, for what is not a file: an untitled buffer, or one side of a diff.
pub fn path_of(uri: &Url) -> Option<PathBuf> {
    (uri.scheme() == "file").then(|| uri.to_file_path().ok()).flatten().map(|path| normalize(&path))
}

pub fn uri_of(path: &Path) -> Option<Url> {
    let mut uri = Url::from_file_path(path).ok()?;
    let escaped = utf8_percent_encode(uri.path(), ESCAPED).to_string();
    uri.set_path(&escaped);
    Some(uri)
}

/// A text, with the unit in which the client counts its columns.
#[derive(Clone, Copy)]
pub struct Ruler<'a> {
    pub text: &'a Rope,
    pub unit: Unit,
}

impl Ruler<'_> {
    pub fn offset(self, position: lsp::Position) -> usize {
        self.unit.offset(self.text, Position { line: position.line as usize, column: position.character as usize })
    }

    pub fn span(self, range: Range) -> Span {
        let (start, end) = (self.offset(range.start), self.offset(range.end));
        Span::new(start.min(end), start.max(end))
    }

    pub fn range(self, span: Span) -> Range {
        let position = |offset: usize| {
            let Position { line, column } = self.unit.position(self.text, offset);
            lsp::Position::new(line as u32, column as u32)
        };
        Range::new(position(span.start), position(span.end))
    }

    pub fn edit(self, edit: &TextEdit) -> lsp::TextEdit {
        lsp::TextEdit::new(self.range(edit.span), edit.text.clone())
    }
}
