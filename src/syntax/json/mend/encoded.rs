//! A document inside a root string, which comes of serialising twice.

use crate::syntax::json::Style;
use crate::syntax::{Document, Fault, FaultKind, Place};
use crate::text::{Span, TextEdit};

/// Such a text is valid JSON, so the parser finds no fault in it.
pub fn encoded_twice(document: &Document) -> Option<Fault> {
    let (root, inner) = (document.root()?.span(), inner_document(document)?);
    let text = inner.slice(inner.span()).trim_ascii().replace("\r\n", "\n").replace('\n', Style::of(document).line_end);
    let quote = Span::new(root.start, root.start + 1);
    Some(Fault::new(FaultKind::InsideString, quote, true, [TextEdit::replace(root, text)]))
}

fn inner_document(document: &Document) -> Option<Document> {
    let inner = Document::json(document.sound_root()?.as_str()?);
    // A sentence may hold brackets too, so a broken one must start as a document does.
    let starts_well = |root: Place| root.opener() == Span::new(0, 1) && root.nth(0).is_some_and(Place::is_readable);
    let is_document = inner.sound_root().is_some_and(Place::is_container)
        || inner.root().is_some_and(starts_well)
        || inner_document(&inner).is_some();
    is_document.then_some(inner)
}
