//! One version of an open document. It is parsed when first needed, from the last version that was.

use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use ropey::Rope;
use tower_lsp::lsp_types::{TextDocumentContentChangeEvent, Url};

use super::body::TOO_LARGE;
use super::convert::Ruler;
use crate::syntax::{Document, JSON};
use crate::text::{Changes, Span, TextEdit, Unit};

/// After this many edits without a parse, noting one more costs more than a fresh parse saves.
const MOST_PENDING_EDITS: usize = 2_000;

const BYTE_ORDER_MARK: char = '\u{feff}';

pub struct Buffer {
    pub uri: Url,
    pub version: i32,
    /// Unlike `version`, never the same for two texts, even after a reopening.
    pub serial: u64,
    pub is_edited: bool,
    pub text: Rope,
    /// The text was never received, so edits to it cannot be followed.
    is_too_large: bool,
    start: Mutex<Start>,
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
    pub fn open(uri: Url, version: i32, serial: u64, text: &str) -> Self {
        Self {
            uri,
            version,
            serial,
            is_edited: false,
            text: text.into(),
            is_too_large: text == TOO_LARGE,
            start: Mutex::new(Start::Nothing),
            parsed: OnceLock::new(),
        }
    }

    fn start(&self) -> MutexGuard<'_, Start> {
        self.start.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn edited(
        self: &Arc<Self>,
        version: i32,
        serial: u64,
        events: Vec<TextDocumentContentChangeEvent>,
        unit: Unit,
    ) -> Self {
        let (mut text, mut is_too_large) = (self.text.clone(), self.is_too_large);
        let mut start = match self.start().clone() {
            Start::Taken => Start::Earlier { buffer: self.clone(), changes: Changes::default(), edits: 0 },
            unparsed => unparsed,
        };
        for event in events {
            is_too_large = event.text == TOO_LARGE || is_too_large && event.range.is_some();
            let Some(range) = event.range else {
                (text, start) = (event.text.into(), Start::Nothing);
                continue;
            };
            let edit = TextEdit::replace(Ruler { text: &text, unit }.span(range), event.text);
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
        Self { uri, version, serial, is_edited: true, text, is_too_large, start, parsed: OnceLock::new() }
    }

    fn parsed(&self) -> &Document {
        self.parsed.get_or_init(|| {
            let start = std::mem::replace(&mut *self.start(), Start::Taken);
            match start {
                _ if self.is_too_large => Document::too_large(JSON),
                Start::Earlier { buffer, changes, .. } if !buffer.is_too_large => {
                    buffer.parsed().reparse(self.text.clone(), &changes)
                }
                _ => Document::read(JSON, self.text.clone()),
            }
        })
    }

    /// Takes the tree of `other` if that has the same text, as the file on disk has when it is opened.
    pub fn share_tree(&self, other: &Document) {
        if self.parsed.get().is_none() && !self.is_too_large && other.span().len() > 0 && *other.text() == self.text {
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

    /// The tree. A byte order mark is read as white space, which keeps every offset.
    pub fn document(&self) -> Document {
        match self.byte_order_mark() {
            Some(mark) => self.parsed().edited(&[TextEdit::replace(mark, " ".repeat(mark.len()))]),
            None => self.parsed().clone(),
        }
    }
}
