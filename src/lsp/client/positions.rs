//! Between our spans and edits and the protocol's.

use ropey::Rope;
use tower_lsp::lsp_types::{self as lsp, Range};

use crate::text::{Position, Span, TextEdit, Unit};

/// The lines and columns of one text, as the client counts them.
#[derive(Clone, Copy)]
pub struct Positions<'a> {
    pub text: &'a Rope,
    pub unit: Unit,
    /// The bytes at its start that our offsets leave out: a byte order mark that the client shows.
    pub skipped: usize,
}

impl Positions<'_> {
    pub fn offset(self, position: lsp::Position) -> usize {
        let position = Position { line: position.line as usize, column: position.character as usize };
        self.unit.offset(self.text, position).saturating_sub(self.skipped)
    }

    pub fn span(self, range: Range) -> Span {
        let (start, end) = (self.offset(range.start), self.offset(range.end));
        Span::new(start.min(end), start.max(end))
    }

    pub fn range(self, span: Span) -> Range {
        let position = |offset: usize| {
            let Position { line, column } = self.unit.position(self.text, offset + self.skipped);
            lsp::Position::new(line as u32, column as u32)
        };
        Range::new(position(span.start), position(span.end))
    }

    pub fn edit(self, edit: &TextEdit) -> lsp::TextEdit {
        lsp::TextEdit::new(self.range(edit.span), edit.text.clone())
    }
}
