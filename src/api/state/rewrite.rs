//! Changing a document's value while all that stays the same keeps its text.

use std::collections::VecDeque;

use foldhash::HashMap;
use serde_json::Value;

use crate::edit;
use crate::syntax::NewEntry;
use crate::syntax::{Document, Fragment, Place};
use crate::text::{Span, TextEdit, json_string};

/// `value` as JSON, with the parts that it shares with `old` spelt as they are there.
/// A round trip through `Value` alone would round a number that a float cannot hold.
pub(super) fn spelt_like(document: &Document, old: Option<Place>, value: &Value) -> String {
    let Some(old) = old else { return value.to_string() };
    match value {
        _ if old.to_json() == *value => document.slice(old.span()).into(),
        Value::Object(members) => {
            let known = by_key(old);
            let member = |(key, value): (&String, &Value)| {
                format!("{}:{}", json_string(key), spelt_like(document, known.get(key.as_str()).copied(), value))
            };
            format!("{{{}}}", members.iter().map(member).collect::<Vec<_>>().join(","))
        }
        Value::Array(items) => {
            let mut known: HashMap<Value, VecDeque<Place>> = HashMap::default();
            old.items().for_each(|item| known.entry(item.to_json()).or_default().push_back(item));
            let twins: Vec<_> = items.iter().map(|item| known.get_mut(item).and_then(VecDeque::pop_front)).collect();
            // The items that are left on either side were edited, and pair up in order.
            let mut edited: Vec<Place> = known.into_values().flatten().collect();
            edited.sort_by_key(|item| std::cmp::Reverse(item.index()));
            let item = |(item, twin): (&Value, Option<_>)| spelt_like(document, twin.or_else(|| edited.pop()), item);
            format!("[{}]", items.iter().zip(twins).map(item).collect::<Vec<_>>().join(","))
        }
        _ => value.to_string(),
    }
}

fn by_key(object: Place<'_>) -> HashMap<&str, Place<'_>> {
    object.entries().filter_map(|member| Some((member.key()?, member))).collect()
}

/// The edits that give a document the value of another.
pub(super) struct Rewrite<'a> {
    document: &'a Document,
    source: &'a Document,
    pub edits: Vec<TextEdit>,
}

impl<'a> Rewrite<'a> {
    /// From `old` in `document` to `new` in `source`.
    pub fn of(document: &'a Document, old: Place, source: &'a Document, new: Place) -> Self {
        let mut rewrite = Self { document, source, edits: Vec::new() };
        rewrite.value(old, new);
        rewrite
    }

    fn value(&mut self, old: Place, new: Place) {
        match () {
            () if old.same_value(new) => {}
            () if old.is_object() && new.is_object() => self.members(old, new),
            () if old.is_array() && new.is_array() => self.items(old, new),
            () => self.replace(old, new),
        }
    }

    fn replace(&mut self, old: Place, new: Place) {
        self.edits.extend(edit::set(self.document, old, Fragment::copy_of(self.source, new)));
    }

    fn members(&mut self, old: Place, new: Place) {
        let (had, wanted) = (by_key(old), by_key(new));
        let twin = |member: Place| wanted.get(member.key()?).copied();
        let (kept, gone): (Vec<Place>, Vec<Place>) = old.all_entries().partition(|&member| twin(member).is_some());
        let added = new.entries().filter(|member| member.key().is_some_and(|key| !had.contains_key(key)));
        for (member, twin) in old.entries().filter_map(|member| Some((member, twin(member)?))) {
            self.value(member, twin);
        }
        self.splice(old, new, &gone, kept.last().copied(), added.collect());
    }

    fn items(&mut self, old: Place, new: Place) {
        let (had, wanted): (Vec<Place>, Vec<Place>) = (old.items().collect(), new.items().collect());
        let shared = had.len().min(wanted.len());
        let head = had.iter().zip(&wanted).take_while(|(old, new)| old.same_value(**new)).count();
        let from_end = had.iter().rev().zip(wanted.iter().rev()).take(shared - head);
        let tail = from_end.take_while(|(old, new)| old.same_value(**new)).count();
        let paired = shared - tail;
        (head..paired).for_each(|index| self.value(had[index], wanted[index]));
        let after = paired.checked_sub(1).map(|index| had[index]);
        self.splice(old, new, &had[paired..had.len() - tail], after, wanted[paired..wanted.len() - tail].to_vec());
    }

    /// Removes the entries `gone` of `old`, and adds the entries `added` of `new` after the entry `after`.
    fn splice(&mut self, old: Place, new: Place, gone: &[Place], after: Option<Place>, added: Vec<Place>) {
        if !gone.is_empty() && gone.len() == old.all_entries().count() {
            return self.replace(old, new);
        }
        let added: Vec<NewEntry> = added.into_iter().map(|entry| NewEntry::copy_of(self.source, entry)).collect();
        self.edits.extend((!added.is_empty()).then(|| edit::insert(self.document, old, after, &added)).flatten());
        for (rank, &entry) in gone.iter().enumerate() {
            // Those before the first that stays take the comma after them, and all others the one before.
            self.edits.extend(match old.nth(rank + 1).filter(|_| entry.index() == rank) {
                Some(next) => Some(TextEdit::delete(Span::new(entry.entry_span().start, next.entry_span().start))),
                None => edit::remove(self.document, old, entry),
            });
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn rewritten(text: &str, change: impl FnOnce(&mut Value)) -> String {
        let document = Document::json(text);
        let root = document.root().unwrap();
        let mut value = root.to_json();
        change(&mut value);
        let wanted = Document::json(&spelt_like(&document, Some(root), &value));
        document.edited(&Rewrite::of(&document, root, &wanted, wanted.root().unwrap()).edits).text().to_string()
    }

    #[test]
    fn what_is_unchanged_keeps_its_text() {
        let text = r#"{"a": [ 1.50,1e3 ], "b": {"big": 123456789012345678901234567890, "n": 1}}"#;
        assert_eq!(rewritten(text, |value| value["b"]["n"] = 2.into()), text.replace("1}}", "2}}"));
    }

    #[test]
    fn an_item_that_moves_keeps_its_digits() {
        let reverse = |value: &mut Value| value.as_array_mut().unwrap().reverse();
        assert_eq!(rewritten("[0.12345678901234567890123, 2]", reverse), "[2, 0.12345678901234567890123]");
    }

    #[test]
    fn a_removed_key_does_not_uncover_its_duplicate() {
        let remove = |value: &mut Value| drop(value.as_object_mut().unwrap().shift_remove("a"));
        assert_eq!(rewritten(r#"{"a": 1, "b": 2, "a": 3}"#, remove), r#"{"b": 2}"#);
    }

    /// Few keys and numbers, so that two values have much in common.
    fn values() -> impl Strategy<Value = Value> {
        (0..3u8).prop_map(Value::from).prop_recursive(3, 24, 5, |inner| {
            let key = (0..5u8).prop_map(|key| key.to_string());
            prop_oneof![
                prop::collection::vec(inner.clone(), 0..5).prop_map(Value::from),
                prop::collection::vec((key, inner), 0..5).prop_map(Value::from_iter),
            ]
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(3000))]

        #[test]
        fn any_value_can_be_rewritten_to_any_other(old in values(), new in values(), is_pretty: bool) {
            let text = if is_pretty { format!("{old:#}") } else { old.to_string() };
            let text = rewritten(&text, |value| *value = new.clone());
            prop_assert_eq!(serde_json::from_str::<Value>(&text).ok(), Some(new), "{}", text);
        }
    }
}
