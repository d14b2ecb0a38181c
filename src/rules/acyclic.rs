//! Entries may not depend on each other in a circle.

use foldhash::HashMap;
use serde::Deserialize;

use super::{Check, Example::With, Paths, Remembered, Rule};
use crate::finding::{Code, Finding, Severity};
use crate::syntax::Place;
use crate::text::quoted;

pub(super) const RULES: &[Rule] = &[Rule {
    code: Code::DEPENDENCY_CYCLE,
    severity: Severity::Warning,
    explanation: "Entries depend on each other in a circle, so none of them can start. An error in Task Master, which rejects it.",
    kind: "framework-state",
    bad: With(r#"{"modules": [{"name": "api", "status": "defined", "dependencies": ["api"]}]}"#),
    good: With(r#"{"modules": [{"name": "api", "status": "defined", "dependencies": []}]}"#),
    beside: &[],
}];

/// The most entries of a circle that a message names.
const MOST_NAMED: usize = 8;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Acyclic {
    #[serde(default = "Paths::root")]
    within: Paths,
    entries: Paths,
    /// From an entry: its id, and the ids it depends on.
    id: Paths,
    depends_on: Paths,
    #[serde(default = "super::warning")]
    severity: Severity,
    #[serde(skip)]
    remembered: Remembered,
}

impl Acyclic {
    pub fn check(&self, check: &Check) -> Vec<Finding> {
        let entries = self.entries.within(&self.within);
        let digest = self.id.within(&entries).digest(check.root)
            ^ self.depends_on.within(&entries).digest(check.root).rotate_left(1);
        self.remembered.get(digest, check.root, || {
            self.within.select(check.root).places.into_iter().flat_map(|scope| self.in_scope(scope)).collect()
        })
    }

    fn in_scope(&self, scope: Place) -> Vec<Finding> {
        let with_id = |entry| Some((self.id.select(entry).places.first()?.as_id()?, entry));
        let (names, entries): (Vec<&str>, Vec<Place>) =
            self.entries.select(scope).places.into_iter().filter_map(with_id).unzip();
        let index: HashMap<&str, usize> = names.iter().copied().zip(0..names.len()).rev().collect();
        let edges = |entry| {
            self.depends_on
                .select(entry)
                .places
                .into_iter()
                .filter_map(|edge| Some((*index.get(edge.as_id()?)?, edge)))
                .collect()
        };
        circles(&entries.into_iter().map(edges).collect::<Vec<_>>(), |node| names[node].into(), self.severity)
    }
}

/// A finding for each circle in a graph, given as each node's edges and where they are written.
/// Circles that share a node count as one. The search keeps its own stack, since a chain may be very long.
pub fn circles(edges: &[Vec<(usize, Place)>], name: impl Fn(usize) -> String, severity: Severity) -> Vec<Finding> {
    #[derive(Clone, Copy)]
    enum Visit {
        New,
        OnPath(usize),
        Done,
    }
    let (mut visits, mut findings) = (vec![Visit::New; edges.len()], Vec::new());
    for start in 0..edges.len() {
        if !matches!(visits[start], Visit::New) {
            continue;
        }
        visits[start] = Visit::OnPath(0);
        // Each node on the path and its next edge. The first `reported` of them end in a known circle.
        let (mut path, mut reported) = (vec![(start, 0)], 0);
        while let Some((node, next)) = path.last_mut() {
            let Some(&(target, written)) = edges[*node].get(*next) else {
                visits[*node] = Visit::Done;
                path.pop();
                reported = reported.min(path.len());
                continue;
            };
            *next += 1;
            match visits[target] {
                Visit::New => {
                    visits[target] = Visit::OnPath(path.len());
                    path.push((target, 0));
                }
                Visit::OnPath(first) if first >= reported => {
                    reported = path.len();
                    let circle = &path[first..];
                    let mut names: Vec<String> =
                        circle.iter().take(MOST_NAMED).map(|&(node, _)| quoted(&name(node))).collect();
                    names.extend((circle.len() > MOST_NAMED).then(|| format!("{} more", circle.len() - MOST_NAMED)));
                    let finding =
                        |message: String| Finding::new(Code::DEPENDENCY_CYCLE, severity, written.mark(), message);
                    findings.push(match circle {
                        [(node, next), _, ..] => finding(format!(
                            "These depend on each other in a circle: {} → {}",
                            names.join(" → "),
                            names[0]
                        ))
                        .related(edges[*node][next - 1].1.mark(), "The circle starts here"),
                        _ => finding(format!("{} depends on itself", names[0])),
                    });
                }
                Visit::OnPath(_) | Visit::Done => {}
            }
        }
    }
    findings
}
