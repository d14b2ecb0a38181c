//! The values that fit a place: from the schema, from the ids that exist, and from the disk.

use std::path::{Component, Path};

use jiff::Timestamp;
use serde_json::{Map, Value};

use super::{Open, excerpt, is_id_key, scope, title_of, way};
use crate::formats::agent_workflow::ACTIVE_TASK;
use crate::formats::taskmaster::Graph;
use crate::schema::Applied;
use crate::syntax::{Document, Place};

/// The most ids or paths in one answer. Typing on narrows them.
pub(super) const MOST_LISTED: usize = 200;

/// What sort of thing a completion is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sort {
    Key,
    Value,
    Id,
    File,
    Folder,
    Skeleton,
}

pub(super) struct Suggestion {
    pub sort: Sort,
    pub label: String,
    pub value: Value,
    pub detail: Option<String>,
}

impl Suggestion {
    fn new(sort: Sort, value: Value, detail: Option<&str>) -> Self {
        let label = value.as_str().map_or_else(|| value.to_string(), excerpt);
        Self { sort, label, value, detail: detail.map(excerpt) }
    }
}

/// The place of a value that is being written.
pub(super) struct Slot<'a> {
    pub file: Open<'a>,
    /// The tree that `trail` lies in.
    pub document: &'a Document,
    pub trail: &'a [Place<'a>],
    pub typed: &'a str,
    pub now: Timestamp,
}

impl Slot<'_> {
    /// Best first.
    pub fn suggestions(&self, schema: &Applied) -> Vec<Suggestion> {
        let Some((place, holders)) = self.trail.split_last() else { return Vec::new() };
        let mut found: Vec<Suggestion> = self.whole_entry(schema).into_iter().chain(self.ids()).collect();
        if schema.is_path() {
            found.extend(self.paths());
        }
        if let Some(id) = place.key().and_then(|key| self.next_id(holders, key, schema)) {
            found.push(Suggestion::new(Sort::Value, id, Some("the next free id")));
        }
        if schema.is_time() {
            found.push(Suggestion::new(Sort::Value, self.time(), Some("the present time")));
        }
        let mut values: Vec<Value> = schema.allowed().into_iter().cloned().collect();
        if values.is_empty() {
            values.extend(schema.given_value().cloned());
            values.extend(schema.listed("examples").iter().filter(|_| !place.key().is_some_and(is_id_key)).cloned());
            values.extend(schema.types().into_iter().flat_map(|name| match name {
                "boolean" => vec![true.into(), false.into()],
                "null" => vec![Value::Null],
                "array" => vec![Value::Array(Vec::new())],
                "object" if place.key().is_some() => vec![Value::Object(Map::new())],
                _ => Vec::new(),
            }));
        }
        // The first row is one keystroke away, so it is never a verdict such as PASS.
        values.sort_by_key(|value| schema.is_claim(value));
        found.extend(values.into_iter().map(|value| Suggestion::new(Sort::Value, value, None)));
        let mut seen = foldhash::HashSet::default();
        found.retain(|suggestion| !suggestion.label.is_empty() && seen.insert(suggestion.value.to_string()));
        found
    }

    fn time(&self) -> Value {
        format!("{:.0}", self.now).into()
    }

    /// An object with its usual fields. In a list it has the next free id and the present time.
    fn whole_entry(&self, schema: &Applied) -> Option<Suggestion> {
        let is_item = self.trail.last()?.key().is_none();
        let usual = schema.listed("x-entry").iter().filter_map(Value::as_str);
        let mut names: Vec<&str> = usual.chain(schema.required()).collect();
        if names.is_empty() && is_item {
            names = schema.fields();
        }
        let member = |name: &str| {
            let field = Some(schema.child(Some(name), None)).filter(|field| !field.is_evidence())?;
            let time = (is_item && field.is_time()).then(|| self.time());
            let value = self.next_id(self.trail, name, &field).or(time).unwrap_or_else(|| field.starting_value());
            Some((name.to_owned(), value))
        };
        let members: Map<String, Value> = names.into_iter().filter_map(member).collect();
        let id = members.iter().find(|(key, value)| is_id_key(key) && *value != "").map(|(_, id)| id);
        let label = match id {
            Some(id) => format!("New entry {}", id.as_str().map_or_else(|| id.to_string(), excerpt)),
            None if is_item => "New entry".into(),
            None => "{…}".into(),
        };
        let detail = Some(excerpt(&members.keys().cloned().collect::<Vec<_>>().join(", ")));
        (!members.is_empty()).then(|| Suggestion { sort: Sort::Skeleton, label, value: members.into(), detail })
    }

    /// For the field `key` of the list item at the end of `trail`: one more than the highest id.
    fn next_id(&self, trail: &[Place], key: &str, schema: &Applied) -> Option<Value> {
        let [.., list, _] = trail else { return None };
        if !list.is_array() || !is_id_key(key) {
            return None;
        }
        let way = [&way(trail)[..], &[Some(key)]].concat();
        let rules = self.file.subject.format.manifest.rules.unique.iter();
        let declared = rules
            .filter(|rule| rule.values.within(&rule.within).lead_to(&way))
            .filter_map(|rule| Some(rule.values.select(scope(&rule.within, trail)?).places));
        let taken: Vec<Place> = declared.flatten().chain(list.items().filter_map(|item| item.get(key))).collect();
        let Some((model, (prefix, digits))) = taken.iter().rev().find_map(|id| Some((id, numbered(id.as_id()?)?)))
        else {
            let is_free = |example: &&Value| taken.iter().all(|id| id.to_json() != **example);
            return schema.listed("examples").iter().find(is_free).cloned();
        };
        let numbers = taken.iter().filter_map(|id| numbered(id.as_id()?)).filter(|(other, _)| *other == prefix);
        let next = numbers.filter_map(|(_, digits)| digits.parse::<u64>().ok()).max()?.checked_add(1)?;
        let is_number = model.as_str().is_none() && prefix.is_empty();
        Some(if is_number { next.into() } else { format!("{prefix}{next:0width$}", width = digits.len()).into() })
    }

    /// The ids that a reference here may name.
    fn ids(&self) -> Vec<Suggestion> {
        let Open { subject, workspace, .. } = self.file;
        let (way, mut found) = (way(self.trail), Vec::new());
        let typed = self.typed.to_lowercase();
        let mut offer = |document: &Document, id: Place, spelt: Option<&str>| {
            let Some(text) = spelt.or(id.as_id()) else { return };
            if found.len() < MOST_LISTED && text.to_lowercase().contains(&typed) {
                let value = if id.as_id() == Some(text) && !text.contains('.') { id.to_json() } else { text.into() };
                let entry = document.trail(id.span().start).into_iter().nth_back(1);
                found.push(Suggestion::new(Sort::Id, value, entry.and_then(title_of)));
            }
        };
        let rules = subject.format.manifest.rules.references.iter();
        for rule in rules.filter(|rule| rule.from.within(&rule.within).lead_to(&way)) {
            let other = rule
                .target_file(&subject.path)
                .map(|path| workspace.file(&path, crate::syntax::dialect_by_extension(&path)).shown());
            let (document, start) =
                other.as_ref().map_or((self.document, scope(&rule.within, self.trail)), |other| (other, other.root()));
            start.into_iter().flat_map(|start| rule.to.select(start).places).for_each(|id| offer(document, id, None));
        }
        match (subject.format.kind(), &way[..]) {
            ("taskmaster", [.., Some("dependencies"), None]) => {
                let graph = Graph::around(self.trail[0], self.trail[way.len()].span().start);
                graph.iter().flat_map(Graph::ids).for_each(|(spelt, id)| offer(self.document, id, Some(&spelt)));
            }
            ("result", [Some("task_id")]) => {
                let tasks = workspace.folder(
                    &subject.project.join(ACTIVE_TASK).with_file_name(""),
                    "*.json",
                    crate::syntax::JSON,
                );
                for task in tasks.files.iter().filter_map(|(_, file)| file.document()) {
                    task.root().and_then(|root| root.get("id")).into_iter().for_each(|id| offer(task, id, None));
                }
            }
            _ => {}
        }
        found
    }

    /// What is in the folder of the project that has been typed so far.
    fn paths(&self) -> Vec<Suggestion> {
        let (folder, start) = self.typed.split_at(self.typed.rfind('/').map_or(0, |slash| slash + 1));
        if !Path::new(folder).components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir)) {
            return Vec::new();
        }
        let names = self.file.workspace.names(&self.file.subject.project.join(folder)).to_vec().into_iter();
        let path = |name: String| {
            let sort = if name.ends_with('/') { Sort::Folder } else { Sort::File };
            Suggestion::new(sort, format!("{folder}{name}").into(), None)
        };
        let start = start.to_lowercase();
        names
            .filter(|name| name != ".git/" && name.to_lowercase().starts_with(&start))
            .take(MOST_LISTED)
            .map(path)
            .collect()
    }
}

/// An id that ends in digits, as its start and those.
fn numbered(id: &str) -> Option<(&str, &str)> {
    let prefix = id.trim_end_matches(|character: char| character.is_ascii_digit());
    (prefix.len() < id.len()).then(|| id.split_at(prefix.len()))
}
