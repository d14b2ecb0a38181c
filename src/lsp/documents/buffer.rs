//! One version of an open document. It is parsed when first needed, from the last version that was.

use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use ropey::Rope;
use tower_lsp::lsp_types::{TextDocumentContentChangeEvent, Url};

use crate::lsp::client::Positions;
use crate::syntax::{Dialect, Document, MAX_BYTES};
use crate::text::{Changes, Span, TextEdit, Unit};

/// After this many edits without a parse, noting one more costs more than a fresh parse saves.
const MOST_PENDING_EDITS: usize = 2_000;

pub(super) const BYTE_ORDER_MARK: char = '\u{feff}';

pub struct Buffer {
    pub uri: Url,
    pub version: i32,
    /// Unlike `version`, never the same for two texts, even after a reopening.
    pub serial: u64,
    pub is_edited: bool,
    /// As the editor has it, unless `is_filler`.
    pub text: Rope,
    /// A text past the size limit arrives as filler. Edits cannot be placed in it, so it stays until a whole text comes.
    is_filler: bool,
    start: Mutex<Start>,
    /// Of the text without its byte order mark, in the dialect that was first asked for.
    parsed: OnceLock<Document>,
}

/// What a parse of a buffer starts from.
#[derive(Clone)]
enum Start {
    Nothing,
    Earlier {
        buffer: Arc<Buffer>,
        changes: Changes,
        edits: usize,
    },
    /// The parse has begun, so later versions start from this one.
    Taken,
}

impl Buffer {
    pub(super) fn open(uri: Url, version: i32, serial: u64, text: &str) -> Self {
        let (start, parsed) = (Mutex::new(Start::Nothing), OnceLock::new());
        let is_filler = text.len() > MAX_BYTES;
        Self { uri, version, serial, is_edited: false, text: text.into(), is_filler, start, parsed }
    }

    fn start(&self) -> MutexGuard<'_, Start> {
        self.start.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn edited(
        self: &Arc<Self>,
        version: i32,
        serial: u64,
        events: Vec<TextDocumentContentChangeEvent>,
        unit: Unit,
    ) -> Self {
        let (mut text, mut is_filler) = (self.text.clone(), self.is_filler);
        let mut start = match self.start().clone() {
            Start::Taken => Start::Earlier { buffer: self.clone(), changes: Changes::default(), edits: 0 },
            unparsed => unparsed,
        };
        for event in events {
            if is_filler && event.range.is_some() {
                continue;
            }
            is_filler = event.text.len() > MAX_BYTES;
            let Some(range) = event.range else {
                (text, start) = (event.text.into(), Start::Nothing);
                continue;
            };
            let edit = TextEdit::replace(Positions { text: &text, unit, skipped: 0 }.span(range), event.text);
            match &mut start {
                Start::Earlier { changes, edits, .. } if *edits < MOST_PENDING_EDITS => {
                    edit.apply(&mut text, changes);
                    *edits += 1;
                }
                start => {
                    edit.apply(&mut text, &mut Changes::default());
                    *start = Start::Nothing;
                }
            }
        }
        let (uri, start) = (self.uri.clone(), Mutex::new(start));
        Self { uri, version, serial, is_edited: true, text, is_filler, start, parsed: OnceLock::new() }
    }

    /// The tree of the text after any byte order mark, as that of a file on disk is.
    pub fn document(&self, dialect: &'static dyn Dialect) -> Document {
        let parse = || {
            let start = std::mem::replace(&mut *self.start(), Start::Taken);
            match start {
                _ if self.byte_order_mark().is_some() => Document::read(dialect, self.text.slice(1..)),
                Start::Earlier { buffer, changes, .. } if buffer.byte_order_mark().is_none() => {
                    buffer.document(dialect).reparse(self.text.clone(), &changes)
                }
                _ => Document::read(dialect, self.text.clone()),
            }
        };
        self.parsed.get_or_init(parse).in_dialect(dialect)
    }

    /// Takes the tree of `other` if that has the same text, as the file on disk has when it is opened.
    pub(super) fn share_tree(&self, other: &Document) {
        if self.parsed.get().is_none() && other.span().len() > 0 && *other.text() == self.text {
            self.parsed.get_or_init(|| {
                *self.start() = Start::Taken;
                other.clone()
            });
        }
    }

    /// The mark at the start of the text. Most editors hide it from us.
    pub fn byte_order_mark(&self) -> Option<Span> {
        (self.text.get_char(0) == Some(BYTE_ORDER_MARK)).then(|| Span::new(0, BYTE_ORDER_MARK.len_utf8()))
    }
}

#[cfg(test)]
mod tests {
    use tower_lsp::lsp_types::{Position, Range};

    use super::*;

    #[test]
    fn filler_takes_no_edit_but_a_whole_text() {
        let uri = Url::parse("file:///tasks.json").unwrap();
        let filler = Arc::new(Buffer { is_filler: true, ..Buffer::open(uri, 1, 1, "xxxxx") });
        let event = |range, text: &str| TextDocumentContentChangeEvent { range, range_length: None, text: text.into() };
        let first_two = Some(Range::new(Position::new(0, 0), Position::new(0, 2)));
        let edited = |events| filler.edited(2, 2, events, Unit::Utf16).text;
        assert_eq!(edited(vec![event(first_two, "")]), "xxxxx");
        assert_eq!(edited(vec![event(None, "[1]"), event(first_two, "[2")]), "[2]");
    }
}
