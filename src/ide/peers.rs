//! What the other entries of a list hold. It guides completion where there is no schema.

use serde_json::{Map, Value};

use crate::syntax::Place;

/// Enough to see a list's shape.
const MOST_PEERS: usize = 200;

/// With more different values than this, a field is free text.
const MOST_CHOICES: usize = 8;

fn peers<'a>(trail: &[Place<'a>]) -> impl Iterator<Item = Place<'a>> + use<'a> {
    let list = trail.len().checked_sub(2).map(|index| trail[index]).filter(|list| list.is_array());
    list.into_iter().flat_map(Place::items).take(MOST_PEERS).filter(|peer| peer.is_object())
}

/// One member for each key that the peers of the item at the end of `trail` have.
pub(super) fn fields<'a>(trail: &[Place<'a>]) -> Vec<Place<'a>> {
    let mut seen = foldhash::HashSet::default();
    let members = peers(trail).flat_map(Place::entries);
    members.filter(|member| member.key().is_some_and(|key| !key.is_empty() && seen.insert(key))).collect()
}

/// The values that those peers have under `key`, if some are used more than once.
pub(super) fn choices(trail: &[Place], key: &str) -> Vec<Value> {
    let used = peers(trail)
        .filter_map(|peer| peer.get(key))
        .filter(|value| value.as_id().is_some() || value.as_bool().is_some());
    let (mut choices, mut repeats) = (Vec::new(), false);
    for value in used.map(Place::to_json) {
        if choices.contains(&value) { repeats = true } else { choices.push(value) }
    }
    if repeats && choices.len() <= MOST_CHOICES { choices } else { Vec::new() }
}

/// A value of the type of `model` that says nothing.
pub(super) fn blank(model: Place) -> Value {
    match model {
        _ if model.is_object() => Map::new().into(),
        _ if model.is_array() => Value::Array(Vec::new()),
        _ if model.as_bool().is_some() => false.into(),
        _ if model.as_str().is_some() => "".into(),
        _ => Value::Null,
    }
}
