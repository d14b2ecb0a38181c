//! How much of a file's work is done, for `status` and the code lens.

use serde::Deserialize;

use crate::rules::Paths;
use crate::syntax::Place;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Progress {
    entries: Paths,
    /// An entry is done when one of these fields has one of the values of `done`.
    fields: Vec<String>,
    done: Vec<serde_json::Value>,
    /// What follows "3 of 5".
    noun: String,
}

impl Progress {
    pub fn describe(&self, root: Place) -> Option<String> {
        let entries = self.entries.select(root).places;
        let is_done = |entry: &&Place| {
            self.fields.iter().filter_map(|field| entry.get(field)).any(|value| self.done.contains(&value.to_json()))
        };
        (!entries.is_empty())
            .then(|| format!("{} of {} {}", entries.iter().filter(is_done).count(), entries.len(), self.noun))
    }
}
