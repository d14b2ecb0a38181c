//! Lets the jsonschema crate read our tree without a copy of it.

use std::borrow::Cow;

use jsonschema::JsonType;
use jsonschema::json::{self, NodeIdentity};
use serde_json::Number;

use crate::syntax::{Place, Value};

pub(super) struct Tree;

#[derive(Clone, Copy)]
pub(super) enum Instance<'a> {
    Value(Place<'a>),
    /// A key, as `propertyNames` sees it.
    Name(&'a str),
}

impl json::Json for Tree {
    type Node<'a> = Instance<'a>;
    type PreparedKey = String;
    type StringBuffer = ();

    const ACYCLIC: bool = true;

    fn prepare_key(key: &str) -> String {
        key.into()
    }

    fn with_string_node<T>((): &mut (), string: &str, with: impl FnOnce(Instance<'_>) -> T) -> T {
        with(Instance::Name(string))
    }
}

impl<'a> Instance<'a> {
    fn place(self) -> Option<Place<'a>> {
        if let Self::Value(place) = self { Some(place) } else { None }
    }
}

impl<'a> json::Node<'a, Tree> for Instance<'a> {
    type Object = Place<'a>;
    type Array = Place<'a>;
    type Number = Number;

    fn as_object(&self) -> Option<Place<'a>> {
        self.place().filter(|place| place.is_object())
    }

    fn as_array(&self) -> Option<Place<'a>> {
        self.place().filter(|place| place.is_array())
    }

    fn as_string(&self) -> Option<Cow<'a, str>> {
        match *self {
            Self::Value(place) => place.as_str().map(Cow::Borrowed),
            Self::Name(name) => Some(name.into()),
        }
    }

    fn as_number(&self) -> Option<Number> {
        self.place().filter(|place| matches!(place.value(), Value::Number(_)))?.to_json().as_number().cloned()
    }

    fn as_boolean(&self) -> Option<bool> {
        self.place()?.as_bool()
    }

    fn is_null(&self) -> bool {
        self.json_type() == JsonType::Null
    }

    fn json_type(&self) -> JsonType {
        match self.place().map(Place::value) {
            None | Some(Value::String(_)) => JsonType::String,
            Some(Value::Bool(_)) => JsonType::Boolean,
            Some(Value::Number(_)) => JsonType::Number,
            Some(Value::Array(_)) => JsonType::Array,
            Some(Value::Object(_)) => JsonType::Object,
            Some(Value::Null | Value::Unreadable | Value::CutOff) => JsonType::Null,
        }
    }

    fn equals_value(&self, expected: &serde_json::Value) -> bool {
        match *self {
            Self::Value(place) if place.is_container() && !expected.is_array() && !expected.is_object() => false,
            Self::Value(place) if place.as_str().is_none() => json::cmp::equal(&place.to_json(), expected),
            _ => self.as_string().as_deref() == expected.as_str(),
        }
    }

    /// With equality and uniqueness answered here, only errors ask for this. We word those ourselves,
    /// so a container, which may be huge, is not copied into them.
    fn to_value(&self) -> Cow<'a, serde_json::Value> {
        Cow::Owned(match *self {
            Self::Value(place) if place.is_container() => serde_json::Value::Null,
            Self::Value(place) => place.to_json(),
            Self::Name(name) => name.into(),
        })
    }

    fn identity(&self) -> Option<NodeIdentity> {
        Some(match *self {
            Self::Value(place) => NodeIdentity::new(std::ptr::from_ref(place.value()).addr()),
            Self::Name(name) => NodeIdentity::tagged(name.as_ptr().addr(), 1),
        })
    }
}

impl<'a> json::Object<'a, Tree> for Place<'a> {
    type Node = Instance<'a>;
    type MemberName = &'a str;
    type MembersIter = Box<dyn Iterator<Item = (&'a str, Instance<'a>)> + 'a>;

    fn len(&self) -> usize {
        self.count()
    }

    fn get(&self, key: &String) -> Option<Instance<'a>> {
        Place::get(*self, key).map(Instance::Value)
    }

    fn members(&self) -> Self::MembersIter {
        Box::new(self.entries().filter_map(|member| Some((member.key()?, Instance::Value(member)))))
    }
}

impl<'a> json::Array<'a, Tree> for Place<'a> {
    type Node = Instance<'a>;
    type ElementsIter = Box<dyn Iterator<Item = Instance<'a>> + 'a>;

    fn len(&self) -> usize {
        self.count()
    }

    fn elements(&self) -> Self::ElementsIter {
        Box::new(self.entries().map(Instance::Value))
    }

    fn is_unique(&self) -> bool {
        repeated_items(*self).next().is_none()
    }
}

/// Each item that equals an earlier one, with that one.
pub(super) fn repeated_items(array: Place<'_>) -> impl Iterator<Item = (Place<'_>, Place<'_>)> {
    let mut first = foldhash::HashMap::default();
    array.items().filter(|item| item.is_sound()).filter_map(move |item| {
        let earlier = *first.entry(item.value_hash()).or_insert(item);
        (earlier.index() != item.index() && earlier.same_value(item)).then_some((item, earlier))
    })
}
