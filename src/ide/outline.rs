//! The outline: fields by their keys, and a list's entries by id and title.

use super::{excerpt, name_of, title_of};
use crate::syntax::{Document, Place};
use crate::text::Span;

/// Editors ask after each edit, and nobody scrolls through more.
const MOST_SYMBOLS: usize = 2_000;

pub struct Symbol<'a> {
    pub name: String,
    pub detail: Option<String>,
    pub place: Place<'a>,
    /// The part that is selected when the symbol is picked.
    pub selection: Span,
    pub children: Vec<Symbol<'a>>,
}

pub fn outline(document: &Document) -> Vec<Symbol<'_>> {
    document.root().map_or_else(Vec::new, |root| symbols(root, false, &mut { MOST_SYMBOLS }))
}

/// An item's plain fields are left out, since its own row sums them up.
fn symbols<'a>(container: Place<'a>, is_item: bool, room: &mut usize) -> Vec<Symbol<'a>> {
    let is_shown = |entry: &Place| {
        let holds_entries = entry.nth(0).is_some_and(|first| first.is_container() || first.key().is_some());
        if container.is_object() { entry.key().is_some() && (!is_item || holds_entries) } else { entry.is_container() }
    };
    // A whole level is counted before any that is below it, so that a long list hides no later field.
    let entries: Vec<Place> = container.entries().take(*room).filter(is_shown).collect();
    *room -= entries.len();
    let symbol = |place: Place<'a>| {
        let (name, detail) = match (place.key(), name_of(place), title_of(place)) {
            (Some(key), _, title) => (excerpt(key), title.or(place.as_id())),
            (None, Some(name), Some(title)) => (format!("{}: {}", excerpt(name), excerpt(title)), place.text("status")),
            (None, name, title) => {
                (name.or(title).map_or_else(|| (place.index() + 1).to_string(), excerpt), place.text("status"))
            }
        };
        Symbol {
            // Editors refuse a whole outline for one blank name.
            name: if name.trim().is_empty() { "\"\"".into() } else { name },
            detail: detail.map(excerpt),
            place,
            selection: place.key_span().unwrap_or(place.opener()),
            children: symbols(place, place.key().is_none(), room),
        }
    };
    entries.into_iter().map(symbol).collect()
}
