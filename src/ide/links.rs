//! What the values of a file refer to: ids, in this file or another, and paths.

use std::path::{Path, PathBuf};

use foldhash::HashMap;

use super::Open;
use crate::formats::agent_workflow::task_of;
use crate::formats::taskmaster::Graph;
use crate::rules::{Check, Paths};
use crate::schema::Applied;
use crate::syntax::{Document, Place};
use crate::text::Span;
use crate::workspace::normalize;

/// Editors ask for the links after each edit, so a huge file gets those of its start.
const MOST_VALUES_SEARCHED: usize = 10_000;

/// A place in a file.
#[derive(Clone)]
pub struct Target {
    pub path: PathBuf,
    pub document: Document,
    pub span: Span,
}

impl Target {
    pub(super) fn is(&self, other: &Target) -> bool {
        self.span == other.span && self.path == other.path
    }
}

/// The references from one file into one file, which may be the same.
pub(super) struct Links {
    pub path: PathBuf,
    pub document: Document,
    /// Each reference, and the id that it names.
    pub pairs: Vec<(Span, Span)>,
}

impl Links {
    fn new<'a>(path: &Path, document: &Document, pairs: impl IntoIterator<Item = (Place<'a>, Place<'a>)>) -> Self {
        let pairs = pairs.into_iter().map(|(from, to)| (from.span(), to.span())).collect();
        Self { path: path.into(), document: document.clone(), pairs }
    }
}

pub(super) fn id_links(Open { subject, document, workspace }: Open) -> Vec<Links> {
    let (Some(root), mut links) = (document.root(), Vec::new()) else { return Vec::new() };
    for rule in &subject.format.manifest.rules.references {
        let other = rule
            .target_file(&subject.path)
            .map(|path| (workspace.file(&path, crate::syntax::dialect_by_extension(&path)).shown(), path));
        let (holder, path) = other.as_ref().map_or((document, &subject.path), |(other, path)| (other, path));
        for scope in rule.within.select(root).places {
            let Some(start) = (if other.is_some() { holder.root() } else { Some(scope) }) else { continue };
            let targets = rule.to.select(start).places.into_iter().rev();
            let ids: HashMap<&str, Place> = targets.filter_map(|id| Some((id.as_id()?, id))).collect();
            let references = rule.from.select(scope).places.into_iter();
            links.push(Links::new(path, holder, references.filter_map(|from| Some((from, *ids.get(from.as_id()?)?)))));
        }
    }
    match subject.format.kind() {
        "taskmaster" => {
            let lists = Paths::of(&["$.tasks", "$.*.tasks"]).select(root).places.into_iter();
            let graphs = lists.filter_map(|list| Graph::around(root, list.span().start));
            links.extend(graphs.map(|graph| Links::new(&subject.path, document, graph.links())));
        }
        "result" => {
            let task = task_of(&Check { document, root, path: &subject.path, project: &subject.project, workspace });
            links.extend(task.and_then(|task| {
                let pair = root.get("task_id").zip(task.document.root()?.get("id"));
                Some(Links::new(task.path.as_ref()?, &task.document, pair))
            }));
        }
        _ => {}
    }
    links
}

/// The file that the value at `place` names, if the schema calls it a path and it exists in the project.
pub(super) fn named_file(file: Open, place: Place, schema: &Applied) -> Option<PathBuf> {
    let text = place.as_str().filter(|text| schema.is_path() && !text.is_empty() && !text.ends_with('/'))?;
    let path = normalize(&file.subject.project.join(text));
    (path.starts_with(&file.subject.project) && file.workspace.exists(&path)).then_some(path)
}

/// Each path that names a file, without its quotes.
pub fn path_links(file: Open) -> Vec<(Span, PathBuf)> {
    let schema = file.subject.format.schema();
    let Some(root) = file.document.root().filter(|_| schema.uses("x-path")) else { return Vec::new() };
    let (mut links, mut pending, mut room) = (Vec::new(), vec![(root, schema.at(&[root]))], MOST_VALUES_SEARCHED);
    while let Some((container, applied)) = pending.pop() {
        for entry in container.entries().take(room) {
            room -= 1;
            let applied = applied.child(entry.key(), Some(entry));
            if let Some(path) = named_file(file, entry, &applied).filter(|_| entry.span().len() > 2) {
                links.push((Span::new(entry.span().start + 1, entry.span().end - 1), path));
            }
            pending.extend(entry.run().map(|_| (entry, applied)));
        }
    }
    links.sort();
    links
}
