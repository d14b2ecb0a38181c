//! Whether a write drops something, whatever the format and whoever asks for it.

use foldhash::{HashMap, HashSet};

use crate::syntax::Place;

/// Whether `new` lacks a member or an item of `old`, at any depth. A value that only changed, or moved to another
/// key, is not dropped.
pub fn drops_anything(old: Place, new: Place) -> bool {
    if old.count() == 0 || old.same_value(new) {
        false
    } else if old.is_object() && new.is_object() {
        drops_members(old, new)
    } else if old.is_array() && new.is_array() {
        drops_items(old, new)
    } else {
        // It may have been wrapped in a list or an object.
        !new.entries().any(|inner| inner.same_value(old))
    }
}

fn by_key(object: Place<'_>) -> HashMap<&str, Place<'_>> {
    object.entries().filter_map(|member| Some((member.key()?, member))).collect()
}

fn drops_members(old: Place, new: Place) -> bool {
    let (had, has) = (by_key(old), by_key(new));
    let changed = has.iter().filter(|(key, now)| had.get(*key).is_none_or(|then| !then.same_value(**now)));
    let arrived: HashSet<u64> = changed.map(|(_, value)| value.value_hash()).collect();
    had.iter().any(|(key, &then)| {
        has.get(key).is_none_or(|&now| drops_anything(then, now)) && !arrived.contains(&then.value_hash())
    })
}

fn drops_items(old: Place, new: Place) -> bool {
    let only_in = |list: Place<'_>, other: Place| -> Vec<usize> {
        let others: HashSet<u64> = other.items().map(Place::value_hash).collect();
        list.items().filter(|item| !others.contains(&item.value_hash())).map(Place::index).collect()
    };
    // The items that are left on either side were edited, and pair up in order.
    let (gone, come) = (only_in(old, new), only_in(new, old));
    let mut pairs = gone.iter().zip(&come).filter_map(|(&then, &now)| old.nth(then).zip(new.nth(now)));
    gone.len() > come.len() || pairs.any(|(then, now)| is_another(then, now) || drops_anything(then, now))
}

/// Whether an item was replaced rather than edited: it is another word, or most of its fields differ.
fn is_another(old: Place, new: Place) -> bool {
    if let Some((then, now)) = old.as_id().zip(new.as_id()) {
        return !then.trim().eq_ignore_ascii_case(now.trim());
    }
    let has = by_key(new);
    let differs = |(key, then): &(&str, Place)| has.get(key).is_some_and(|now| !now.same_value(*then));
    let changed = by_key(old).into_iter().filter(differs).count();
    changed > 1 && 2 * changed > old.count()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::Document;

    #[test]
    fn what_goes_is_told_from_what_changes() {
        for (old, new, drops) in [
            (r#"{"a": [1, 2]}"#, r#"{"a": []}"#, true),
            (r#"{"a": {"b": 1, "c": 1}}"#, r#"{"a": {"c": 1}}"#, true),
            (r#"[{"id": "a"}]"#, r#"{"list": []}"#, true),
            (r#"["a"]"#, r#"["b"]"#, true),
            (r#"[{"id": 1, "by": "x", "text": "a"}]"#, r#"[{"id": 2, "by": "x", "text": "b"}]"#, true),
            (r#"[{"id": 1, "done": false}]"#, r#"[{"id": 1, "done": true}, {"id": 2}]"#, false),
            (r#"{"titel": "a"}"#, r#"{"title": "a"}"#, false),
            (r#"["a", "b", "a"]"#, r#"["b", "a"]"#, false),
            (r#"[{"id": "a"}]"#, r#"{"list": [{"id": "a"}]}"#, false),
        ] {
            let (before, after) = (Document::json(old), Document::json(new));
            assert_eq!(drops_anything(before.root().unwrap(), after.root().unwrap()), drops, "{old} to {new}");
        }
    }
}
