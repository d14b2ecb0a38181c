//! How deep a schema's references lead. Compiling follows them by recursion, so there must be a limit.

use std::collections::{BTreeMap, HashMap};

use super::resolve::{Location, Reference};

/// A reference counts as one level, and so does each subschema on the way to it.
pub(super) const MOST_LEVELS: usize = 512;

/// A reference from which the chain is longer than [`MOST_LEVELS`]. One that leads back counts once.
pub(super) fn too_long(references: &[(Reference, Location)]) -> Option<&Reference> {
    let by_place: BTreeMap<&Location, &(Reference, Location)> =
        references.iter().map(|link| (&link.0.at, link)).collect();
    // The references at and below a subschema, each with the levels that it adds.
    let links_in = |start: &Location| -> Vec<(&(Reference, Location), usize)> {
        let after =
            by_place.range::<&Location, _>(start..).take_while(|(at, _)| at.0 == start.0 && at.1.starts_with(&start.1));
        let below = after.map(|(at, link)| (*link, &at.1[start.1.len()..]));
        below
            .filter(|(_, way)| way.is_empty() || way.starts_with('/'))
            .map(|(link, way)| (link, 1 + way.matches('/').count() / 2))
            .collect()
    };
    let root = (0, String::new());
    let (mut levels, mut open) = (HashMap::from([(&root, 0)]), vec![(&root, links_in(&root))]);
    while let Some((start, links)) = open.last_mut() {
        let Some(&((reference, target), added)) = links.last() else {
            open.pop();
            continue;
        };
        let Some(below) = levels.get(target).map(|below| below + added) else {
            levels.insert(target, 0);
            open.push((target, links_in(target)));
            continue;
        };
        if below > MOST_LEVELS {
            return Some(reference);
        }
        links.pop();
        levels.entry(*start).and_modify(|own| *own = below.max(*own));
    }
    None
}
