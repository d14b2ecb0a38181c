//! Task Master's dotted ids: `"3.2"` is subtask 2 of task 3.

use std::sync::LazyLock;

use foldhash::HashMap;

use crate::edit;
use crate::finding::{Code, Finding, Fix, Safety};
use crate::formats::Behaviour;
use crate::rules::{Check, Paths, Remembered};
use crate::syntax::Place;
use crate::text::quoted;

static LISTS: LazyLock<Paths> = LazyLock::new(|| Paths::of(&["$.tasks", "$.*.tasks"]));

pub(super) struct TaskMaster;

impl Behaviour for TaskMaster {
    fn check(&self, file: &Check, findings: &mut Vec<Finding>) {
        check(file, findings)
    }
}

fn check(check: &Check, findings: &mut Vec<Finding>) {
    static SUBTASK_IDS: LazyLock<Paths> = LazyLock::new(|| Paths::of(&["$[:].subtasks[:].id"]).within(&LISTS));
    static STATUSES: LazyLock<Paths> = LazyLock::new(|| Paths::of(&["$[:].status"]).within(&LISTS));
    static FRACTIONS: Remembered = Remembered::new();
    static COMPLETED: Remembered = Remembered::new();

    let root = check.root;
    findings.extend(FRACTIONS.get(SUBTASK_IDS.digest(root), root, || {
        SUBTASK_IDS.select(root).places.into_iter().filter_map(fraction).collect()
    }));
    findings.extend(COMPLETED.get(STATUSES.digest(root), root, || {
        if !STATUSES.may_select(root, "completed") {
            return Vec::new();
        }
        let completed = STATUSES.select(root).places.into_iter().filter(|status| status.as_str() == Some("completed"));
        let finding = |status: Place| {
            Finding::warning(
                Code::INVALID_VALUE,
                status.mark(),
                "Part of Task Master rejects the status 'completed'; it calls that 'done'",
            )
        };
        completed
            .map(|status| {
                finding(status).fixed_by(|site| {
                    [Fix::edit(
                        Safety::Safe,
                        "Change to \"done\"",
                        edit::set(site.document, site.place, serde_json::json!("done")),
                    )]
                })
            })
            .collect()
    }));
}

fn fraction(id: Place) -> Option<Finding> {
    let (_, own) = id.as_id().filter(|_| id.as_f64().is_some())?.rsplit_once('.')?;
    let message =
        format!("A subtask's id should be a whole number, {}; as a fraction, 3.1 and 3.10 are the same", quoted(own));
    Some(Finding::warning(Code::INVALID_VALUE, id.mark(), message))
}

/// A task's id, and for a subtask its own.
type Name<'a> = (&'a str, Option<&'a str>);

/// The tasks and subtasks of one tag.
pub struct Graph<'a> {
    /// Each one's name, its entry and its id.
    nodes: Vec<(Name<'a>, Place<'a>, Place<'a>)>,
    index: HashMap<Name<'a>, usize>,
}

impl<'a> Graph<'a> {
    /// The graph of the list that holds `offset`.
    pub fn around(root: Place<'a>, offset: usize) -> Option<Self> {
        LISTS
            .select(root)
            .places
            .into_iter()
            .find(|list| (list.span().start..list.span().end).contains(&offset))
            .map(Self::of)
    }

    fn of(list: Place<'a>) -> Self {
        let with_id = |entry: Place<'a>| entry.get("id").and_then(|id| Some((id.as_id()?, entry, id)));
        let mut nodes = Vec::new();
        for (task, entry, id) in list.items().filter_map(with_id) {
            nodes.push(((task, None), entry, id));
            // Of `"3.2"` or `31.10` the id is the text after the dot.
            let subtasks = entry.get("subtasks").into_iter().flat_map(Place::items).filter_map(with_id);
            nodes.extend(subtasks.map(|(text, entry, id)| ((task, text.rsplit('.').next()), entry, id)));
        }
        let index = nodes.iter().enumerate().rev().map(|(position, (name, ..))| (*name, position)).collect();
        Self { nodes, index }
    }

    /// The node that the dependency `text` of the node `from` means.
    fn resolve(&self, from: Name<'a>, text: &'a str) -> Option<usize> {
        let find = |name: Name<'a>| self.index.get(&name).copied();
        match text.split_once('.') {
            Some((task, subtask)) => find((task, Some(subtask))).or_else(|| find((text, None))),
            None => from.1.and_then(|_| find((from.0, Some(text)))).or_else(|| find((text, None))),
        }
    }

    /// Each dependency: the node it is of, where it is written, and the node it leads to.
    fn edges(&self) -> impl Iterator<Item = (usize, Place<'a>, Option<usize>)> {
        self.nodes.iter().enumerate().flat_map(move |(from, (name, entry, _))| {
            let written = entry.get("dependencies").into_iter().flat_map(Place::items);
            written.filter_map(move |edge| Some((from, edge, self.resolve(*name, edge.as_id()?))))
        })
    }

    /// Each dependency with the id that it leads to.
    pub fn links(&self) -> impl Iterator<Item = (Place<'a>, Place<'a>)> {
        self.edges().filter_map(|(_, edge, target)| Some((edge, self.nodes[target?].2)))
    }

    /// Each id, with the way to write a dependency on it from anywhere.
    pub fn ids(&self) -> impl Iterator<Item = (String, Place<'a>)> {
        self.nodes.iter().map(|&(name, _, id)| (spelt(name), id))
    }
}

fn spelt((task, subtask): Name) -> String {
    subtask.map_or(task.into(), |subtask| format!("{task}.{subtask}"))
}
