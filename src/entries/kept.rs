//! `rules.kept`, the first release's way to declare entries.

use serde::Deserialize;

use super::declaration::{Family, usual_titles};
use super::keys::{Level, Levels};
use super::{Kind, Paths};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Kept {
    #[serde(default = "Paths::root")]
    within: Paths,
    entries: Paths,
    #[serde(default)]
    id: Vec<String>,
    having: Option<String>,
    while_same: Option<Paths>,
    #[serde(default)]
    severity: Level,
}

impl Kept {
    /// Adds what `rules` declare to `kinds`. They guard against losses, and say nothing of duplicates.
    pub fn declare(mut rules: Vec<Self>, kinds: &mut Vec<Kind>) {
        rules.retain(|rule| !rule.entries.has_root());
        rules.sort_by_key(|rule| !rule.within.is_root());
        for rule in rules {
            let parent = (!rule.within.is_root()).then(|| scope_kind(&rule, kinds));
            kinds.push(Kind {
                having: rule.having,
                list_id: rule.while_same,
                family: Family { parent, ..Family::default() },
                ..guarded("entry", rule.entries, rule.id, rule.severity)
            });
        }
    }
}

/// The number of the kind that `rule` is within: one that is declared already, or a new one that only holds it.
fn scope_kind(rule: &Kept, kinds: &mut Vec<Kind>) -> usize {
    let is_it = |kind: &Kind| kind.within.is_none() && kind.family.parent.is_none() && kind.at.is_like(&rule.within);
    kinds.iter().position(is_it).unwrap_or_else(|| {
        let id = ["id".into()].into_iter().chain(rule.id.iter().cloned()).chain(["name".into()]).collect();
        let family = Family { is_only_scope: true, ..Family::default() };
        kinds.push(Kind { family, ..guarded("list", rule.within.clone(), id, Level::Off) });
        kinds.len() - 1
    })
}

fn guarded(noun: &str, at: Paths, id: Vec<String>, entries_lost: Level) -> Kind {
    let severity = Levels { duplicate_id: Level::Off, entries_lost, ..Levels::default() };
    Kind { noun: noun.into(), at, id, title: usual_titles(), severity, ..Kind::default() }
}
