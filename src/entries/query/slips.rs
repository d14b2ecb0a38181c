//! Telling a query with a slip of the pen from one that has nothing to match yet.

use super::{Paths, Step};
use crate::finding::nearest;
use crate::syntax::Place;

/// How many entries of each container are looked at. A slip shows in the first ones.
const SAMPLE: usize = 20;

impl Paths {
    /// Whether any step asks for a member called `key`.
    pub fn names(&self, key: &str) -> bool {
        self.0.iter().flatten().any(|step| matches!(step, Step::Keys(names) if names.iter().any(|name| name == key)))
    }

    /// If every name of one step is absent from the whole file, while a member is spelt nearly so: the name, and that member.
    pub fn slip<'a>(&self, root: Place<'a>) -> Option<(&str, Place<'a>)> {
        let (steps, at, name, member) = self.0.iter().find_map(|steps| {
            let (left, name, member) = near_miss(steps, root)?;
            Some((steps, steps.len() - left, name, member))
        })?;
        let is_absent = |paths: &Paths| {
            let selection = paths.select(root);
            selection.places.is_empty() && !selection.is_partial
        };
        (is_absent(&Paths(vec![steps[..=at].into()])) && is_absent(self)).then_some((name, member))
    }
}

/// How many steps are left at the name that is missed, the name, and the member that it may mean.
fn near_miss<'s, 'a>(steps: &'s [Step], from: Place<'a>) -> Option<(usize, &'s str, Place<'a>)> {
    let step = steps.first().filter(|step| !matches!(step, Step::Descendants))?;
    let mut next = Vec::new();
    step.picks(from, |inner| next.push(inner));
    if let (Step::Keys(names), true) = (step, next.is_empty()) {
        let fits = |member: &Place| steps.len() == 1 || member.is_container();
        let members: Vec<Place> = from.entries().take(5 * SAMPLE).filter(fits).collect();
        return names.iter().find_map(|name| {
            let key = nearest(name, members.iter().filter_map(|member| member.key()))?;
            Some((steps.len(), name.as_str(), from.get(key)?))
        });
    }
    next.extend(step.scans(from).then(|| from.entries().take(SAMPLE)).into_iter().flatten());
    next.into_iter().find_map(|inner| near_miss(&steps[1..], inner))
}
