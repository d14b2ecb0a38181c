//! From a reference to its id and back, and renaming both.

use super::links::{Target, id_links, named_file};
use super::{Open, scope, trail_at, way};
use crate::config::Subject;
use crate::syntax::{Document, Place};
use crate::text::{Span, TextEdit, json_string, quoted};

/// What the value at `offset` refers to. For a path it is the start of that file.
pub fn definition(file: Open, offset: usize) -> Option<Target> {
    let trail = trail_at(file.document, offset);
    let place = *trail.last().filter(|place| place.as_id().is_some() && place.span().start <= offset)?;
    if let Some(path) = named_file(file, place, &file.subject.format.schema().at(&trail)) {
        return Some(Target { path, document: Document::json(""), span: Span::default() });
    }
    id_links(file).into_iter().find_map(|links| {
        let &(_, span) = links.pairs.iter().find(|(from, _)| *from == place.span())?;
        Some(Target { path: links.path, document: links.document, span })
    })
}

/// The id at `offset`, or the one that the reference there names.
fn id_at(file: Open, offset: usize) -> Option<Target> {
    if let Some(target) = definition(file, offset) {
        return Some(target).filter(|target| target.span.len() > 0);
    }
    let trail = trail_at(file.document, offset);
    let place = trail.last().filter(|place| place.as_id().is_some() && place.span().start <= offset)?;
    let (rules, way) = (&file.subject.format.manifest.rules, way(&trail));
    let is_target = |format: &std::sync::Arc<crate::formats::Format>| {
        let mut rules = format.manifest.rules.references.iter();
        rules.any(|rule| match rule.target_file(&file.subject.path) {
            Some(other) => other.file_name() == file.subject.path.file_name() && rule.to.lead_to(&way),
            None => format.kind() == file.subject.format.kind() && rule.to.within(&rule.within).lead_to(&way),
        })
    };
    let is_id = place.key() == Some("id")
        || rules.unique.iter().any(|rule| rule.values.within(&rule.within).lead_to(&way))
        || file.subject.config.formats().any(is_target);
    is_id.then(|| Target { path: file.subject.path.clone(), document: file.document.clone(), span: place.span() })
}

/// The id at `offset`, and then each reference to it. `others` are the workspace's files.
pub fn references(file: Open, offset: usize, others: &[Subject]) -> Vec<Target> {
    let Some(id) = id_at(file, offset) else { return Vec::new() };
    let may_refer = |other: &&Subject| {
        let mut rules = other.format.manifest.rules.references.iter();
        other.path == id.path
            || rules.any(|rule| rule.target_file(&other.path).is_some_and(|target| target == id.path))
            || other.format.kind() == "result" && other.project == file.subject.project
    };
    let mut found = vec![id.clone()];
    for subject in [file.subject]
        .into_iter()
        .chain(others.iter().filter(|other| other.path != file.subject.path).filter(may_refer))
    {
        let is_own = subject.path == file.subject.path;
        let document = if is_own {
            file.document.clone()
        } else {
            file.workspace.file(&subject.path, subject.format.dialect()).shown()
        };
        let links = id_links(Open { subject, document: &document, ..file });
        let pairs = links.iter().filter(|links| links.path == id.path).flat_map(|links| &links.pairs);
        let reference =
            |&(span, _): &(Span, Span)| Target { path: subject.path.clone(), document: document.clone(), span };
        found.extend(pairs.filter(|(_, to)| *to == id.span).map(reference));
    }
    found.dedup_by(|one, other| one.is(other));
    found
}

/// The text at `offset` that a rename would replace, and the name that it has.
pub fn renameable(file: Open, offset: usize) -> Option<(Span, String)> {
    let (id, span) = (id_at(file, offset)?, trail_at(file.document, offset).last()?.span());
    Some((span, value_at(&id)?.as_id()?.into()))
}

fn value_at(target: &Target) -> Option<Place<'_>> {
    target.document.trail(target.span.start).pop()
}

/// Each place to change with its new text, or why the id cannot have that name.
pub fn rename(file: Open, offset: usize, name: &str, others: &[Subject]) -> Result<Vec<(Target, String)>, String> {
    let name = serde_json::from_str::<String>(name).unwrap_or_else(|_| name.into());
    let places = references(file, offset, others);
    let id = places.first().ok_or("There is no id here")?;
    let old = value_at(id).and_then(Place::as_id).unwrap_or_default();
    if name.trim().is_empty() {
        return Err("An id cannot be empty".into());
    }
    let holder = [file.subject].into_iter().chain(others).find(|subject| subject.path == id.path);
    if name != old && is_taken(id, &name, holder) {
        return Err(format!("Another entry already has the id {}", quoted(&name)));
    }
    let is_dotted = file.subject.format.kind() == "taskmaster";
    let respell = |place: Place, text: &str| {
        let is_number = place.as_str().is_none() && text.parse::<u64>().is_ok_and(|number| number.to_string() == text);
        if is_number { text.into() } else { json_string(text) }
    };
    let new_text = |target: &Target| {
        let place = value_at(target)?;
        // In "3.2", only the 2 is the subtask's own.
        Some(match place.as_id()?.split_once('.').filter(|_| is_dotted) {
            Some((task, _)) => respell(place, &format!("{task}.{}", name.rsplit('.').next()?)),
            None => respell(place, &name),
        })
    };
    let mut changes: Vec<(Target, String)> =
        places.iter().filter_map(|target| Some((target.clone(), new_text(target)?))).collect();
    if is_dotted {
        for place in subtask_names(file, id) {
            let subtask = place.as_id().and_then(|text| text.strip_prefix(old)?.strip_prefix('.'));
            let target = Target { span: place.span(), ..id.clone() };
            changes.extend(subtask.map(|subtask| (target, json_string(&format!("{name}.{subtask}")))));
        }
        if !keeps_links(file, &changes) {
            return Err(format!("With the id {} a dependency would lead to another task", quoted(&name)));
        }
    }
    Ok(changes)
}

/// Whether an entry that `id` must differ from is called `name`.
fn is_taken(id: &Target, name: &str, holder: Option<&Subject>) -> bool {
    let trail = id.document.trail(id.span.start);
    let rules = holder.into_iter().flat_map(|holder| &holder.format.manifest.rules.unique);
    let declared = rules
        .filter(|rule| rule.values.within(&rule.within).lead_to(&way(&trail)))
        .filter_map(|rule| Some(rule.values.select(scope(&rule.within, &trail)?).places));
    let siblings = match trail[..] {
        [.., list, _, own] => list.items().filter_map(|item| item.get(own.key()?)).collect(),
        _ => Vec::new(),
    };
    declared.flatten().chain(siblings).any(|other| other.as_id() == Some(name))
}

/// The ids of the subtasks of the task with `id`, and the dependencies on them.
fn subtask_names<'a>(file: Open<'a>, id: &Target) -> Vec<Place<'a>> {
    let task = file.document.trail(id.span.start).into_iter().nth_back(1);
    let subtasks = task.and_then(|task| task.get("subtasks")).into_iter().flat_map(Place::items);
    let ids: Vec<Place> = subtasks.filter_map(|subtask| subtask.get("id")).collect();
    let pairs = id_links(file).into_iter().flat_map(|links| links.pairs);
    let dependencies = pairs.filter(|(_, to)| ids.iter().any(|id| id.span() == *to));
    dependencies.filter_map(|(from, _)| file.document.trail(from.start).pop()).chain(ids.iter().copied()).collect()
}

/// Whether every reference in the file leads where it did. A bare id may come to mean a sibling.
fn keeps_links(file: Open, changes: &[(Target, String)]) -> bool {
    let edits: Vec<TextEdit> = changes.iter().map(|(target, text)| TextEdit::replace(target.span, text)).collect();
    let pointers = |document: &Document| -> foldhash::HashSet<(String, String)> {
        let pairs = id_links(Open { document, ..file }).into_iter().flat_map(|links| links.pairs);
        pairs.map(|(from, to)| (document.pointer(from.start), document.pointer(to.start))).collect()
    };
    pointers(file.document).is_subset(&pointers(&file.document.edited(&edits)))
}
