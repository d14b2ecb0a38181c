//! The outline: fields by their keys, and a list's entries by id and title.

use foldhash::HashMap;

use super::{Open, excerpt, name_of, title_of};
use crate::entries::{Entry, Index};
use crate::syntax::Place;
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

pub fn outline(file: Open<'_>) -> Vec<Symbol<'_>> {
    let index = Index::of(file.subject.format.entries(), file.document);
    // Parents come first, so these are the entries that there is room for.
    let entries = index.entries().filter(|entry| !entry.is_root()).take(2 * MOST_SYMBOLS);
    let mut outliner =
        Outliner { entries: entries.map(|entry| (entry.place().span(), entry)).collect(), room: MOST_SYMBOLS };
    file.document.root().map_or_else(Vec::new, |root| outliner.symbols(root, false))
}

struct Outliner<'i> {
    entries: HashMap<Span, Entry<'i>>,
    room: usize,
}

impl Outliner<'_> {
    /// An item's plain fields are left out, since its own row sums them up.
    fn symbols<'a>(&mut self, container: Place<'a>, is_item: bool) -> Vec<Symbol<'a>> {
        let is_shown = |entry: &Place| {
            let holds_entries = entry.nth(0).is_some_and(|first| first.is_container() || first.key().is_some());
            match container.is_object() {
                true => entry.key().is_some() && (!is_item || holds_entries),
                false => entry.is_container() || self.entries.contains_key(&entry.span()),
            }
        };
        // A whole level is counted before any that is below it, so that a long list hides no later field.
        let shown: Vec<Place> = container.entries().take(self.room).filter(is_shown).collect();
        self.room -= shown.len();
        shown.into_iter().map(|place| self.symbol(place)).collect()
    }

    fn symbol<'a>(&mut self, place: Place<'a>) -> Symbol<'a> {
        let entry = self.entries.get(&place.span()).copied();
        let id = entry.map_or_else(|| name_of(place), |entry| entry.id());
        let title = entry.and_then(Entry::title).or_else(|| title_of(place)).filter(|&title| Some(title) != id);
        let state = place.text("status").or(entry.filter(|entry| entry.is_done()).map(|_| "done"));
        let (name, detail) = match (place.key(), id, title) {
            (Some(key), _, title) => (excerpt(key), title.or(place.as_id())),
            (None, Some(id), Some(title)) => (format!("{}: {}", excerpt(id), excerpt(title)), state),
            (None, id, title) => (id.or(title).map_or_else(|| (place.index() + 1).to_string(), excerpt), state),
        };
        Symbol {
            // Editors refuse a whole outline for one blank name.
            name: if name.trim().is_empty() { "\"\"".into() } else { name },
            detail: detail.map(excerpt),
            place,
            selection: place.key_span().unwrap_or(place.opener()),
            children: self.symbols(place, place.key().is_none()),
        }
    }
}
