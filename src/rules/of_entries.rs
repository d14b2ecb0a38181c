//! What follows from a declaration of entries in one version: ids differ, and dependencies lead somewhere.

use super::acyclic::circle;
use super::field_name;
use super::references::with_choices;
use crate::entries::{Declaration, Dependency, Entry, Index, Level};
use crate::finding::{Code, Finding, nearest};
use crate::syntax::Place;
use crate::text::{printable, quoted};

/// A near id is looked for among at most this many, for at most this many dependencies.
const MOST_COMPARED: usize = 200;

/// Whether any of these rules is on for some kind.
pub fn applies(declaration: &Declaration) -> bool {
    declaration.kinds().iter().any(|kind| {
        let levels = kind.severity;
        levels.duplicate_id != Level::Off
            || kind.has_required_fields()
            || !kind.depends_on.is_empty()
                && (levels.unknown_reference != Level::Off || levels.dependency_cycle != Level::Off)
    })
}

/// Each finding, with the entry that it is in. `sees_all` is false while a file that could hold an entry cannot be read.
pub fn findings<'i>(index: &'i Index, sees_all: bool) -> Vec<(Entry<'i>, Finding)> {
    let mut found: Vec<_> =
        index.duplicates().filter_map(|(later, first)| Some((later, duplicate(later, first)?))).collect();
    let is_checked =
        |dependency: &Dependency| sees_all && dependency.from.kind().severity.unknown_reference != Level::Off;
    let unknowns = index.dependencies().filter(is_checked).filter(|dependency| dependency.is_unknown()).enumerate();
    found.extend(
        unknowns
            .filter_map(|(number, dependency)| Some((dependency.from, unknown(dependency, number < MOST_COMPARED)?))),
    );
    found.extend(index.circles().iter().filter_map(|circle| cycle(circle)));
    for entry in index.entries() {
        found.extend(entry.missing_fields().map(|field| (entry, missing(entry, field))));
    }
    found
}

/// Adds `place` of `other` to a finding in `entry`.
fn related(finding: Finding, entry: Entry, other: Entry, place: Place, message: &str) -> Finding {
    match entry.path() == other.path() {
        true => finding.related(place.mark(), message),
        false => finding.related_in(other.path(), other.document(), place.mark(), message),
    }
}

fn duplicate(later: Entry, first: Entry) -> Option<Finding> {
    let (severity, noun) = (later.kind().severity.duplicate_id.severity()?, printable(later.noun()));
    let subject = later.id_place().map_or("The id".into(), field_name);
    let elsewhere = first.path().file_name().filter(|_| first.path() != later.path());
    let elsewhere = elsewhere.map(|name| format!(", in {}", quoted(&name.to_string_lossy()))).unwrap_or_default();
    let message = format!("{subject} is {}, which another {noun} already has{elsewhere}", quoted(&later.name()));
    let finding = Finding::new(Code::DUPLICATE_ID, severity, later.id_place().unwrap_or(later.place()).mark(), message);
    Some(related(finding, later, first, first.id_place().unwrap_or(first.place()), "First used here"))
}

fn unknown(dependency: Dependency, looks_for_near_id: bool) -> Option<Finding> {
    let (from, text) = (dependency.from, dependency.text());
    let named = from.outermost_named();
    let scope = named.parent().map(|parent| format!(" in this {}", printable(parent.noun()))).unwrap_or_default();
    let message = format!("There is no {} {}{scope}", printable(named.noun()), quoted(text));
    let severity = from.kind().severity.unknown_reference.severity()?;
    let most = if looks_for_near_id { MOST_COMPARED } else { 0 };
    let names: Vec<String> = from.candidates().take(most).map(|(name, _)| name).collect();
    let near = nearest(text, names.iter().map(String::as_str)).filter(|_| names.len() < most);
    Some(with_choices(Finding::new(Code::UNKNOWN_REFERENCE, severity, dependency.place().mark(), message), near))
}

fn cycle<'i>(edges: &[Dependency<'i>]) -> Option<(Entry<'i>, Finding)> {
    let (first, last) = (edges.first()?, edges.last()?);
    let severity = last.from.kind().severity.dependency_cycle.severity()?;
    let finding = circle(edges.iter().map(|edge| edge.from.name()), last.place(), severity);
    let start = |finding| related(finding, last.from, first.from, first.place(), "The circle starts here");
    Some((last.from, if edges.len() > 1 { start(finding) } else { finding }))
}

fn missing(entry: Entry, field: &str) -> Finding {
    let message = format!("Missing field {}, which every {} has", quoted(field), printable(entry.noun()));
    let mut finding = Finding::warning(Code::MISSING_FIELD, entry.place().mark(), message);
    finding.missing = Some(field.into());
    finding
}
