//! Values to be written into a document.

use super::place::OwnedPlace;
use super::{Document, Place};

/// A value of some document. One that is copied keeps its spelling.
#[derive(Clone, Debug)]
pub struct Fragment {
    document: Document,
    place: OwnedPlace,
}

impl Fragment {
    pub fn copy_of(document: &Document, place: Place) -> Self {
        Self { document: document.clone(), place: place.into() }
    }

    /// The value of a JSON text, if it is valid.
    pub fn json(text: &str) -> Option<Self> {
        let document = Document::json(text);
        Some(Self::copy_of(&document, document.sound_root()?))
    }

    /// The document that [`Fragment::place`] lies in.
    pub fn document(&self) -> &Document {
        &self.document
    }

    pub fn place(&self) -> Place<'_> {
        self.place.get()
    }
}

impl From<&serde_json::Value> for Fragment {
    fn from(value: &serde_json::Value) -> Self {
        // Only a value past the limits has no tree. It is unreadable, so no dialect writes it.
        Self::json(&value.to_string())
            .unwrap_or_else(|| Self { document: Document::json(""), place: OwnedPlace::unreadable() })
    }
}

impl From<serde_json::Value> for Fragment {
    fn from(value: serde_json::Value) -> Self {
        Self::from(&value)
    }
}

/// A member, or without a key an item, to be added.
#[derive(Clone, Debug)]
pub struct NewEntry {
    pub key: Option<String>,
    pub value: Fragment,
}

impl NewEntry {
    pub fn member(key: &str, value: impl Into<Fragment>) -> Self {
        Self { key: Some(key.into()), value: value.into() }
    }

    pub fn item(value: impl Into<Fragment>) -> Self {
        Self { key: None, value: value.into() }
    }

    /// An entry of another document, spelt as it is there.
    pub fn copy_of(document: &Document, entry: Place) -> Self {
        Self { key: entry.key().map(Into::into), value: Fragment::copy_of(document, entry) }
    }
}
