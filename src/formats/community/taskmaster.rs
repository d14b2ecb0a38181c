//! Task Master's dotted ids: `"3.2"` is subtask 2 of task 3.

use std::sync::LazyLock;

use foldhash::HashMap;

use crate::edit;
use crate::finding::{Code, Finding, Fix, Safety, Severity};
use crate::formats::Behaviour;
use crate::rules::{Check, Paths, Remembered, circles};
use crate::syntax::Place;
use crate::text::quoted;

static LISTS: LazyLock<Paths> = LazyLock::new(|| Paths::of(&["$.tasks", "$.*.tasks"]));
static IDS: LazyLock<Paths> = LazyLock::new(|| Paths::of(&["$[:].id", "$[:].subtasks[:].id"]));

pub(super) struct TaskMaster;

impl Behaviour for TaskMaster {
    fn check(&self, file: &Check, findings: &mut Vec<Finding>) {
        check(file, findings)
    }
}

fn check(check: &Check, findings: &mut Vec<Finding>) {
    static GRAPH_INPUTS: LazyLock<Paths> = LazyLock::new(|| {
        Paths::of(&["$[:].id", "$[:].dependencies[:]", "$[:].subtasks[:].id", "$[:].subtasks[:].dependencies[:]"])
            .within(&LISTS)
    });
    static STATUSES: LazyLock<Paths> = LazyLock::new(|| Paths::of(&["$[:].status"]).within(&LISTS));
    static GRAPHS: Remembered = Remembered::new();
    static COMPLETED: Remembered = Remembered::new();

    let root = check.root;
    findings.extend(GRAPHS.get(GRAPH_INPUTS.digest(root), root, || {
        LISTS.select(root).places.into_iter().flat_map(|list| Graph::of(list).findings()).collect()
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

/// A task's id, and for a subtask its own.
type Name<'a> = (&'a str, Option<&'a str>);

/// The tasks and subtasks of one tag.
pub struct Graph<'a> {
    list: Place<'a>,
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
        Self { list, nodes, index }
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

    fn findings(&self) -> Vec<Finding> {
        let (mut findings, mut edges) = (Vec::new(), vec![Vec::new(); self.nodes.len()]);
        let is_partial = IDS.select(self.list).is_partial;
        for (from, edge, target) in self.edges() {
            edges[from].extend(target.map(|target| (target, edge)));
            if target.is_none() && !is_partial {
                let message = format!("There is no task {} in this tag", quoted(edge.as_id().unwrap_or_default()));
                findings.push(Finding::error(Code::UNKNOWN_REFERENCE, edge.mark(), message));
            }
        }
        findings.extend(circles(&edges, |node| spelt(self.nodes[node].0), Severity::Error));
        for (position, &(name, _, id)) in self.nodes.iter().enumerate().filter(|(_, (name, ..))| name.1.is_some()) {
            if self.index[&name] != position {
                let finding = Finding::error(
                    Code::DUPLICATE_ID,
                    id.mark(),
                    format!("Another subtask already has the id {}", quoted(&spelt(name))),
                );
                findings.push(finding.related(self.nodes[self.index[&name]].2.mark(), "First used here"));
            } else if id.as_f64().is_some() && id.as_id().is_some_and(|text| text.contains('.')) {
                let message = format!(
                    "A subtask's id should be a whole number, {}; as a fraction, 3.1 and 3.10 are the same",
                    quoted(name.1.unwrap_or_default())
                );
                findings.push(Finding::warning(Code::INVALID_VALUE, id.mark(), message));
            }
        }
        findings
    }
}

fn spelt((task, subtask): Name) -> String {
    subtask.map_or(task.into(), |subtask| format!("{task}.{subtask}"))
}
