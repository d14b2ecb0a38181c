//! Operations on the tree. The document's dialect turns each into the smallest text edit, or into
//! nothing if it cannot be written safely there.

use crate::syntax::{Document, Fragment, NewEntry, Place};
use crate::text::TextEdit;

/// Replaces the value at `place`.
pub fn set(document: &Document, place: Place, value: impl Into<Fragment>) -> Option<TextEdit> {
    let value = Some(value.into()).filter(|value| value.place().is_readable())?;
    document.dialect().set(document, place, &value)
}

/// Replaces the value under `key`, or adds the member.
pub fn put(document: &Document, object: Place, key: &str, value: impl Into<Fragment>) -> Option<TextEdit> {
    match object.get(key) {
        Some(member) => set(document, member, value),
        None => append(document, object, &[NewEntry::member(key, value)]),
    }
}

/// Adds entries to `container` after the entry `after`, or at its start.
pub fn insert(document: &Document, container: Place, after: Option<Place>, entries: &[NewEntry]) -> Option<TextEdit> {
    let are_readable = entries.iter().all(|entry| entry.value.place().is_readable());
    are_readable.then(|| document.dialect().insert(document, container, after, entries))?
}

pub fn append(document: &Document, container: Place, entries: &[NewEntry]) -> Option<TextEdit> {
    insert(document, container, container.last_entry(), entries)
}

pub fn remove(document: &Document, container: Place, entry: Place) -> Option<TextEdit> {
    document.dialect().remove(document, container, entry)
}

/// Gives `member` another key.
pub fn rename(document: &Document, member: Place, key: &str) -> Option<TextEdit> {
    document.dialect().rename(document, member, key)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with_member(text: &str, pointer: &str) -> String {
        let document = Document::json(text);
        let edit = put(
            &document,
            document.root().unwrap().at(pointer).unwrap(),
            "n",
            Fragment::json(r#"{"x":[1.50]}"#).unwrap(),
        )
        .unwrap();
        document.edited(&[edit]).text().to_string()
    }

    #[test]
    fn a_new_member_follows_the_style_of_the_file() {
        assert_eq!(with_member(r#"{"a":1}"#, ""), r#"{"a":1,"n":{"x":[1.50]}}"#);
        assert_eq!(with_member(r#"{"a": {}}"#, "/a"), r#"{"a": {"n": {"x": [1.50]}}}"#);
        assert_eq!(
            with_member("{\r\n\t\"a\": {}\r\n}", "/a"),
            "{\r\n\t\"a\": {\r\n\t\t\"n\": {\r\n\t\t\t\"x\": [\r\n\t\t\t\t1.50\r\n\t\t\t]\r\n\t\t}\r\n\t}\r\n}"
        );
    }

    #[test]
    fn a_removal_takes_its_comma_along() {
        for (text, index, left) in [("[1, 2, 3]", 0, "[2, 3]"), ("[1, 2, 3]", 2, "[1, 2]"), ("[\n  1\n]", 0, "[]")] {
            let document = Document::json(text);
            let root = document.root().unwrap();
            assert_eq!(document.edited(&[remove(&document, root, root.nth(index).unwrap()).unwrap()]).text(), left);
        }
    }
}
