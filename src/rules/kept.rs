//! Entries of the previous version must still be there.

use std::sync::atomic::{AtomicU64, Ordering};

use foldhash::{HashMap, HashSet};
use serde::Deserialize;

use super::{Example::Changed, Paths, Rule};
use crate::edit;
use crate::finding::{Action, Code, Finding, Fix, Safety, Severity, Site};
use crate::syntax::NewEntry;
use crate::syntax::{Document, Fragment, Place};
use crate::text::{TextEdit, count, join_some, json_string, quoted};
use crate::workspace::Version;

pub(super) const RULES: &[Rule] = &[Rule {
    code: Code::ENTRIES_LOST,
    severity: Severity::Warning,
    explanation: "Entries of the previous version are gone, as when an agent overwrites a log with a summary. The fix puts them back and keeps the new ones. If the removal is meant, commit it.",
    kind: "agentful-decisions",
    bad: Changed {
        from: r#"{"decisions": [{"id": "decision-001"}]}"#,
        to: r#"{"decisions": [{"id": "decision-002"}]}"#,
    },
    good: Changed {
        from: r#"{"decisions": [{"id": "decision-001"}]}"#,
        to: r#"{"decisions": [{"id": "decision-001"}, {"id": "decision-002"}]}"#,
    },
    beside: &[],
}];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Kept {
    /// Scopes are paired by their place. One that is gone altogether is another rule's to report.
    #[serde(default = "Paths::root")]
    within: Paths,
    /// An entry may move between the matches of these.
    entries: Paths,
    /// The fields that identify an item, best first. A member is known by its key, a scalar by its value.
    #[serde(default)]
    id: Vec<String>,
    /// Only entries with this field count.
    having: Option<String>,
    /// When this value changes, the list starts afresh.
    while_same: Option<Paths>,
    #[serde(default = "super::warning")]
    severity: Severity,
    /// The digest of the last pair of versions in which every entry was found by its id.
    #[serde(skip)]
    last_intact: AtomicU64,
}

impl Kept {
    pub fn check(&self, root: Place, before: Place, previous: &Version) -> Vec<Finding> {
        if let Some(marker) = &self.while_same {
            let (now, then) = (marker.select(root), marker.select(before));
            if now.is_partial
                || !now
                    .places
                    .iter()
                    .map(|place| place.value_hash())
                    .eq(then.places.iter().map(|place| place.value_hash()))
            {
                return Vec::new();
            }
        }
        let entries = self.entries.within(&self.within);
        let fields = entries.members(&self.id.iter().chain(&self.having).cloned().collect::<Vec<_>>());
        let digest = [before, root]
            .into_iter()
            .flat_map(|root| [entries.digest(root), fields.digest(root)])
            .fold(0, |sum: u64, part| sum.rotate_left(13) ^ part);
        if self.last_intact.load(Ordering::Relaxed) == digest {
            return Vec::new();
        }
        let (mut findings, mut intact) = (Vec::new(), true);
        for old_scope in self.within.select(before).places {
            let scope = root.at(&previous.document.pointer(old_scope.span().start));
            let Some(scope) = scope.filter(|scope| scope.is_container()) else { continue };
            for (container, lost) in self.lost(old_scope, scope, &mut intact) {
                findings.push(self.finding(root, previous, container, &lost));
            }
        }
        if intact {
            self.last_intact.store(digest, Ordering::Relaxed);
        }
        findings
    }

    fn identity<'a>(&self, entry: Place<'a>) -> Option<&'a str> {
        entry
            .key()
            .or_else(|| self.id.iter().find_map(|field| entry.get(field)?.as_id()))
            .or(entry.as_id().filter(|_| self.id.is_empty()))
    }

    /// The lost entries of each old container.
    fn lost<'a>(&self, old_scope: Place<'a>, scope: Place, intact: &mut bool) -> Vec<(Place<'a>, Vec<Place<'a>>)> {
        let now = self.entries.select(scope);
        if now.is_partial || self.entries.members(&self.id).select(scope).is_partial {
            return Vec::new();
        }
        let mut present: HashMap<&str, bool> = HashMap::default();
        for (id, entry) in now.places.iter().filter_map(|&entry| Some((self.identity(entry)?, entry))) {
            *present.entry(id).or_default() |= entry.as_str().is_none();
        }
        let mut groups = self.entries.select_by_container(old_scope);
        let old_count: usize = groups.iter().map(|(_, entries)| entries.len()).sum();
        // Without ids a reworded entry cannot be told from a lost one, unless there are fewer.
        let has_shrunk = now.places.iter().filter(|entry| entry.is_object()).count() < old_count
            && (now.places.len() < old_count || now.places.iter().any(|entry| entry.as_str().is_some()));
        for (_, entries) in &mut groups {
            entries.retain(|&entry| self.having.as_ref().is_none_or(|field| entry.get(field).is_some()));
            entries.retain(|&entry| match self.identity(entry) {
                Some(id) => present.get(id).is_none_or(|&has_detail| entry.is_object() && !has_detail),
                None => has_shrunk && (entry.is_object() || now.places.len() < old_count),
            });
        }
        groups.retain(|(_, entries)| !entries.is_empty());
        if groups.is_empty() {
            return groups;
        }
        *intact = false;
        // What is still there under a new name is not lost.
        let old_ids: HashSet<&str> =
            self.entries.select(old_scope).places.into_iter().filter_map(|entry| self.identity(entry)).collect();
        let newcomers = now
            .places
            .iter()
            .filter(|&&entry| entry.count() > 0 && self.identity(entry).is_none_or(|id| !old_ids.contains(id)));
        let mut unclaimed: HashMap<u64, usize> = HashMap::default();
        newcomers
            .filter(|entry| entry.key().is_none() || self.having.is_some())
            .for_each(|entry| *unclaimed.entry(entry.value_hash()).or_default() += 1);
        for (_, entries) in &mut groups {
            entries.retain(|entry| {
                unclaimed.get_mut(&entry.value_hash()).filter(|left| **left > 0).map(|left| *left -= 1).is_none()
            });
        }
        groups.retain(|(_, entries)| !entries.is_empty());
        groups
    }

    fn finding(&self, root: Place, previous: &Version, container: Place, lost: &[Place]) -> Finding {
        let pointer = previous.document.pointer(container.span().start);
        let (place, _) = deepest(root, &pointer);
        let name = |&entry: &Place| {
            self.identity(entry)
                .or_else(|| entry.entries().filter_map(Place::as_str).max_by_key(|text| text.len().min(40)))
                .map_or("an entry".into(), quoted)
        };
        let (entries, list) =
            (count(lost.len(), "entry", "entries"), container.key().map_or("The file".into(), quoted));
        let message = format!(
            "{list} has lost {entries} that it has in {}: {}",
            previous.origin,
            join_some(lost.iter().map(name), "and", 8)
        );

        let title = format!("Put back {entries} from {}, keeping the new ones", previous.origin);
        let (old, indices) =
            (previous.document.clone(), lost.iter().map(|entry| entry.index()).collect::<HashSet<_>>());
        let id_fields = self.id.clone();
        Finding::new(Code::ENTRIES_LOST, self.severity, place.key_span().unwrap_or(place.mark()), message).fixed_by(
            move |site| {
                Some(Fix::edits(
                    Action::Restore,
                    Safety::Unsafe,
                    &title,
                    put_back(site, &old, &pointer, &indices, &id_fields)?,
                ))
            },
        )
    }
}

/// The last value on the way along `pointer`, and the steps that lead nowhere.
fn deepest<'a, 'p>(root: Place<'a>, pointer: &'p str) -> (Place<'a>, Vec<&'p str>) {
    let (mut place, mut steps) = (root, pointer.split('/').skip(1).peekable());
    while let Some(inner) = steps.peek().and_then(|step| place.at(&format!("/{step}"))) {
        (place, _) = (inner, steps.next());
    }
    (place, steps.collect())
}

/// Edits that put the entries numbered `lost` of the old container at `pointer` back where they were.
fn put_back(
    site: &Site,
    old: &Document,
    pointer: &str,
    lost: &HashSet<usize>,
    id_fields: &[String],
) -> Option<Vec<TextEdit>> {
    let (source, document) = (old.root()?.at(pointer)?, site.document);
    let (container, missing_steps) = deepest(site.root, pointer);
    if !missing_steps.is_empty() || container.is_object() != source.is_object() || !container.is_container() {
        let spelt =
            source.entries().filter(|entry| lost.contains(&entry.index())).map(|entry| old.slice(entry.entry_span()));
        let mut entries: Vec<_> = spelt.collect();
        // A summary that took a list's place stays, as its last item.
        let displaced =
            Some(container).filter(|place| missing_steps.is_empty() && source.is_array() && place.as_str().is_some());
        entries.extend(displaced.map(|summary| document.slice(summary.span())));
        let mut json =
            if source.is_object() { format!("{{{}}}", entries.join(",")) } else { format!("[{}]", entries.join(",")) };
        let mut keys: Vec<String> =
            missing_steps.iter().map(|step| step.replace("~1", "/").replace("~0", "~")).collect();
        let outermost = (container.is_object() && !keys.is_empty()).then(|| keys.remove(0));
        keys.iter().rev().for_each(|key| json = format!("{{{}:{json}}}", json_string(key)));
        return match outermost {
            Some(key) => Some(vec![edit::put(document, container, &key, Fragment::json(&json)?)?]),
            None => {
                Some(vec![edit::set(document, container, Fragment::json(&json)?)?]).filter(|_| container.count() == 0)
            }
        };
    }
    let identity = |entry: Place| {
        entry
            .key()
            .or_else(|| id_fields.iter().find_map(|field| entry.get(field)?.as_id()))
            .map_or_else(|| entry.value_hash().to_string(), String::from)
    };
    let present: HashMap<String, Place> = container.entries().map(|entry| (identity(entry), entry)).collect();
    let (mut edits, mut after, mut pending) = (Vec::new(), None, Vec::new());
    for entry in source.entries() {
        match (lost.contains(&entry.index()), present.get(&identity(entry))) {
            (true, Some(&summary)) => edits.push(edit::set(document, summary, Fragment::copy_of(old, entry))),
            (true, None) => pending.push(NewEntry::copy_of(old, entry)),
            (false, Some(&survivor)) => {
                edits.extend(
                    (!pending.is_empty())
                        .then(|| edit::insert(document, container, after, &std::mem::take(&mut pending))),
                );
                after = Some(survivor);
            }
            (false, None) => {}
        }
    }
    edits.extend((!pending.is_empty()).then(|| edit::insert(document, container, after, &pending)));
    let mut edits: Vec<TextEdit> = edits.into_iter().collect::<Option<_>>()?;
    edits.sort_by_key(|edit| edit.span);
    Some(edits)
}
