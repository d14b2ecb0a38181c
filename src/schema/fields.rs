//! Missing, unknown and misspelt fields, and their fixes.

use std::sync::Arc;

use serde_json::Value;

use super::values::Violation;
use crate::edit;
use crate::finding::{Action, Code, Finding, Fix, Safety, Site, nearest};
use crate::syntax::NewEntry;
use crate::syntax::{Document, Place};
use crate::text::{join_some, json_string, printable, quoted};

/// Keys are compared for slips only in objects of this size, which keeps huge ones linear.
const MOST_KEYS_COMPARED: usize = 200;

/// What `add_field` can write for one missing field.
struct Addition {
    name: String,
    value: Value,
    /// Whether the schema gives that value.
    is_given: bool,
}

impl Addition {
    /// The member to add, and whether that is safe. The format's defaults speak for the root's fields.
    fn entry(&self, site: &Site) -> (NewEntry, Safety) {
        let pointer = Document::pointer_along(&site.document.trail_to(site.place.opener())).to_string();
        match site.defaults.pointer(&pointer).and_then(|object| object.get(&self.name)) {
            Some(default) => {
                (NewEntry::member(&self.name, default), Safety::safe_if(site.parent.is_none() || self.is_given))
            }
            None => (NewEntry::member(&self.name, &self.value), Safety::safe_if(self.is_given)),
        }
    }
}

fn add_fields(site: &Site, additions: &[&Addition]) -> Option<Fix> {
    let (entries, safeties): (Vec<NewEntry>, Vec<Safety>) =
        additions.iter().map(|addition| addition.entry(site)).unzip();
    let safety = safeties.into_iter().max()?;
    let title = match &entries[..] {
        [only] if only.value.place().span().len() <= 40 => {
            format!("Add {}: {}", json_string(&additions[0].name), only.value.place().to_json())
        }
        [_] => format!("Add {} with its usual fields", json_string(&additions[0].name)),
        _ => format!("Add all {} missing fields", entries.len()),
    };
    let title = printable(&title) + if safety == Safety::Safe { "" } else { ", to be filled in" };
    Some(Fix::edits(Action::AddField, safety, title, [edit::append(site.document, site.place, &entries)?]))
}

fn rename(to: &str) -> impl Fn(&Site) -> Option<Fix> + use<> {
    let to = to.to_owned();
    move |site| {
        Fix::edit(Safety::Unsafe, format!("Rename to {}", quoted(&to)), edit::rename(site.document, site.place, &to))
    }
}

impl<'a> Violation<'a> {
    /// The absent field that the key of `member` is a slip or another name for.
    fn meant_field(&self, member: Place) -> Option<&'a str> {
        let (key, fields) = (member.key()?, self.applied.fields());
        if fields.contains(&key) || self.place.count() > MOST_KEYS_COMPARED {
            return None;
        }
        let absent = || fields.iter().copied().filter(|field| !self.place.has_or_inherits(field));
        let aliases =
            |field: &str| self.applied.child(Some(field), None).keyword("x-aliases").and_then(Value::as_array);
        absent()
            .find(|field| aliases(field).is_some_and(|aliases| aliases.contains(&key.into())))
            .or_else(|| nearest(key, absent()))
    }

    fn is_closed(&self) -> bool {
        ["additionalProperties", "unevaluatedProperties"]
            .iter()
            .any(|keyword| self.applied.keyword(keyword) == Some(&false.into()))
    }

    fn misspelling_of(&self, name: &str) -> Option<Place<'a>> {
        self.place.entries().take(MOST_KEYS_COMPARED).find(|&member| self.meant_field(member) == Some(name))
    }

    pub(super) fn missing_field(&self, name: &str) -> Option<Finding> {
        if self.place.has_or_inherits(name) {
            return None;
        }
        let field = self.applied.child(Some(name), None);
        let code = field.text("x-missing-code").map_or(Code::MISSING_FIELD, Code::declared);
        let missing = format!("Missing required field {}{}", quoted(name), self.label.location());
        if let Some(slip) = self.misspelling_of(name) {
            // In a closed object the same key is reported as unknown, with the same fix.
            let message = format!("{missing}; it is written {} here", quoted(slip.key()?));
            return Some(Finding::new(code, self.severity, slip.key_span()?, message).fixed_by(rename(name)))
                .filter(|_| !self.is_closed());
        }
        if !self.place.is_whole() {
            return None;
        }
        // A hint is for any object, or for one that has the field named by `beside`.
        let mut hints = field.keyword("x-missing-hints").and_then(Value::as_array).into_iter().flatten();
        let hint = hints.find(|hint| hint["beside"].as_str().is_none_or(|other| self.place.get(other).is_some()));
        let message = hint
            .and_then(|hint| hint["say"].as_str())
            .map_or_else(|| missing.clone(), |hint| format!("{missing}: {hint}"));
        let mut finding = Finding::new(code, self.severity, self.place.opener(), message);
        finding.missing = Some(name.into());
        if field.is_evidence() {
            return Some(finding);
        }
        let mut absent = self.applied.required();
        absent.extend(Some(name).filter(|name| !absent.contains(name)));
        absent.retain(|other| !self.place.has_or_inherits(other) && self.misspelling_of(other).is_none());
        let additions: Arc<[Addition]> = absent.into_iter().filter_map(|other| self.addition(other)).collect();
        let own = additions.iter().position(|addition| addition.name == name)?;
        Some(finding.fixed_by(move |site| {
            let all: Vec<&Addition> = additions.iter().collect();
            add_fields(site, &all[own..=own]).into_iter().chain(add_fields(site, &all).filter(|_| all.len() > 1))
        }))
    }

    fn addition(&self, name: &str) -> Option<Addition> {
        let field = Some(self.applied.child(Some(name), None)).filter(|field| !field.is_evidence())?;
        Some(Addition { name: name.into(), value: field.empty_value(), is_given: field.given_value().is_some() })
    }

    pub(super) fn unknown_fields(&self, names: &[String]) -> Vec<Finding> {
        let is_merge = |name: &&str| *name == "<<" && self.place.merged_mappings().next().is_some();
        let names: foldhash::HashSet<&str> = names.iter().map(String::as_str).filter(|name| !is_merge(name)).collect();
        let allowed = join_some(self.applied.fields().into_iter().map(quoted), "and", 16);
        let finding = |member: Place| {
            let key = member.key().filter(|key| names.contains(key) && member.is_readable())?;
            let unknown = format!("Unknown field {}{}", quoted(key), self.label.location());
            let at_key =
                |message: String| Some(Finding::new(Code::UNKNOWN_FIELD, self.severity, member.key_span()?, message));
            let Some(meant) = self.meant_field(member) else {
                let title = format!("Remove {} and lose its value", quoted(key));
                let finding =
                    at_key(if allowed.is_empty() { unknown } else { format!("{unknown}; the fields are {allowed}") })?;
                return Some(finding.fixed_by(move |site| {
                    Fix::edit(Safety::Unsafe, &title, edit::remove(site.document, site.parent?, site.place))
                }));
            };
            let finding = at_key(format!("{unknown}; did you mean {}?", quoted(meant)))?;
            // Renaming a field must not turn its author's words into evidence.
            Some(if self.applied.child(Some(meant), None).is_evidence() {
                finding
            } else {
                finding.fixed_by(rename(meant))
            })
        };
        self.place.entries().filter_map(finding).collect()
    }
}
