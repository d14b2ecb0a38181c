//! JSONPath over our tree.
//!
//! A rule depends only on what its paths select. [`Paths::digest`] sums that up, and is remembered
//! on the tree, so after an edit elsewhere a rule knows at once that its findings still hold.

use std::hash::BuildHasher;
use std::sync::Arc;

use foldhash::fast::FixedState;
use serde::Deserialize;
use serde_json_path::JsonPath;

use crate::syntax::{Place, Run};
use crate::text::quoted;

/// One or more JSONPath queries, whose matches are pooled in order.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "Written")]
pub struct Paths(Vec<Vec<Step>>);

#[derive(Deserialize)]
#[serde(untagged, expecting = "a JSONPath such as \"$.items[*].id\", or a list of them")]
enum Written {
    One(String),
    Many(Vec<String>),
}

#[derive(Clone, Debug)]
enum Step {
    Keys(Vec<String>),
    Index(i64),
    /// `*`: items and members.
    All,
    /// `[:]`: items only.
    Items,
    /// `..`: this value and all below it.
    Descendants,
    /// `[?…]`, as a query of its own and as written.
    Filter(Arc<JsonPath>, String),
}

/// What a query matched.
#[derive(Default)]
pub struct Selection<'a> {
    pub places: Vec<Place<'a>>,
    /// Whether a syntax fault may hide further matches.
    pub is_partial: bool,
}

impl TryFrom<Written> for Paths {
    type Error = String;

    fn try_from(written: Written) -> Result<Self, String> {
        let texts = match written {
            Written::One(text) => vec![text],
            Written::Many(texts) => texts,
        };
        texts.iter().map(|text| parse(text)).collect::<Result<_, _>>().map(Self)
    }
}

fn parse(text: &str) -> Result<Vec<Step>, String> {
    JsonPath::parse(text).map_err(|error| format!("{} is not JSONPath: {error}", quoted(text)))?;
    let unsupported = |what: &str| format!("{} uses {what}, which is not supported", quoted(text));
    let (mut steps, mut rest) = (Vec::new(), text[1..].trim_start());
    while !rest.is_empty() {
        steps.extend(rest.starts_with("..").then_some(Step::Descendants));
        rest = rest.trim_start_matches('.');
        let length =
            if rest.starts_with('[') { bracket_length(rest) } else { rest.find(['.', '[', ' ']).unwrap_or(rest.len()) };
        let segment = &rest[..length];
        steps.push(match segment.strip_prefix('[').and_then(|inner| inner.strip_suffix(']')).map(str::trim) {
            None if segment != "*" => Step::Keys(vec![segment.into()]),
            None | Some("*") => Step::All,
            Some(":") => Step::Items,
            Some(filter) if filter.starts_with('?') && filter.contains('$') => {
                return Err(unsupported("'$' inside a filter"));
            }
            Some(filter) if filter.starts_with('?') => Step::Filter(
                JsonPath::parse(&format!("${segment}")).map_err(|error| error.to_string())?.into(),
                filter.into(),
            ),
            Some(index) if let Ok(index) = index.parse() => Step::Index(index),
            Some(names) => Step::Keys(
                serde_json::from_str(&format!("[{}]", names.replace('\'', "\"")))
                    .map_err(|_| unsupported("a slice or a mixed list"))?,
            ),
        });
        rest = rest[length..].trim_start();
    }
    Ok(steps)
}

/// The length of the bracketed segment that `text` starts with.
fn bracket_length(text: &str) -> usize {
    let (mut depth, mut quote, mut escaped) = (0, None, false);
    let ends = |character: char| {
        match (quote, character) {
            _ if escaped => {}
            (Some(open), _) if character == open => quote = None,
            (None, '\'' | '"') => quote = Some(character),
            (None, '[') => depth += 1,
            (None, ']') => depth -= 1,
            _ => {}
        }
        escaped = !escaped && character == '\\';
        depth == 0
    };
    text.find(ends).map_or(text.len(), |at| at + 1)
}

fn mix(value: impl std::hash::Hash) -> u64 {
    FixedState::default().hash_one(value)
}

impl Paths {
    /// `$`.
    pub fn root() -> Self {
        Self(vec![Vec::new()])
    }

    /// Queries that are part of the program.
    pub fn of(texts: &[&str]) -> Self {
        Self(texts.iter().map(|text| parse(text).expect("built-in queries are tested")).collect())
    }

    /// These queries, run from each match of `scope`.
    pub fn within(&self, scope: &Paths) -> Self {
        Self(scope.0.iter().flat_map(|outer| self.0.iter().map(|inner| [&outer[..], inner].concat())).collect())
    }

    /// The member named `keys` of each match.
    pub fn members(&self, keys: &[String]) -> Self {
        Self(vec![vec![Step::Keys(keys.into())]]).within(self)
    }

    pub fn select<'a>(&self, from: Place<'a>) -> Selection<'a> {
        let mut selection = Selection::default();
        self.0.iter().for_each(|steps| select(steps, from, &mut selection));
        selection
    }

    /// Whether `from` is the type of container that some query looks into first.
    pub fn can_start_at(&self, from: Place) -> bool {
        self.0.iter().any(|steps| match steps.first() {
            Some(Step::Keys(_)) => from.is_object(),
            Some(Step::Index(_) | Step::Items) => from.is_array(),
            _ => from.is_container(),
        })
    }

    /// The containers in which each query's last step looks, with the entries it takes there.
    pub fn select_by_container<'a>(&self, from: Place<'a>) -> Vec<(Place<'a>, Vec<Place<'a>>)> {
        let mut groups = Vec::new();
        for (last, way) in self.0.iter().filter_map(|steps| steps.split_last()) {
            for container in Self(vec![way.into()]).select(from).places {
                groups.push((container, Self(vec![vec![last.clone()]]).select(container).places));
            }
        }
        groups
    }

    /// Whether a query matches the end of a way down, given as each step's key, or for an item none.
    /// Filters and indices are taken to match, so that it also serves for a value not yet written.
    pub fn lead_to(&self, way: &[Option<&str>]) -> bool {
        self.0.iter().any(|steps| lead_to(steps, way))
    }

    /// Changes whenever the matches, their keys, their positions or their scalar values do.
    pub fn digest(&self, from: Place) -> u64 {
        self.0.iter().fold(0, |sum, steps| mix((sum, digest(steps, from))))
    }

    /// False if no match has the id or text `wanted`. Cheaper than selecting.
    pub fn may_select(&self, from: Place, wanted: &str) -> bool {
        self.id_hashes(from).contains(&mix(wanted))
    }

    /// A hash of each match's id. Cheaper than selecting, because whole runs of them are remembered.
    pub fn id_hashes(&self, from: Place) -> Vec<u64> {
        let mut hashes = Vec::new();
        self.0.iter().for_each(|steps| id_hashes(steps, from, &mut hashes));
        hashes
    }
}

impl Step {
    /// Whether this step goes through the entries of `container`, rather than picking some.
    fn scans(&self, container: Place) -> bool {
        matches!(self, Self::All | Self::Descendants | Self::Filter(..))
            || matches!(self, Self::Items) && container.is_array()
    }

    /// The steps that are left after `steps[0]` has scanned `entry`, if it takes it.
    fn after_scan<'s>(steps: &'s [Step], entry: Place) -> Option<&'s [Step]> {
        match &steps[0] {
            Self::Descendants => Some(steps),
            Self::Filter(query, _) if query.query(&vec![entry.to_json()].into()).is_empty() => None,
            _ => Some(&steps[1..]),
        }
    }

    /// The values that this step goes to without a scan.
    fn picks<'a>(&self, from: Place<'a>, mut visit: impl FnMut(Place<'a>)) {
        match self {
            Self::Keys(keys) => keys.iter().filter_map(|key| from.get(key)).for_each(visit),
            Self::Index(index) if from.is_array() => {
                let index = if *index < 0 { index + from.count() as i64 } else { *index };
                usize::try_from(index).ok().and_then(|index| from.nth(index)).into_iter().for_each(visit);
            }
            Self::Descendants => visit(from),
            _ => {}
        }
    }
}

impl std::hash::Hash for Step {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        std::mem::discriminant(self).hash(state);
        match self {
            Self::Keys(keys) => keys.hash(state),
            Self::Index(index) => index.hash(state),
            Self::Filter(_, written) => written.hash(state),
            Self::All | Self::Items | Self::Descendants => {}
        }
    }
}

fn select<'a>(steps: &[Step], from: Place<'a>, selection: &mut Selection<'a>) {
    let Some(step) = steps.first() else {
        selection.is_partial |= !from.is_readable();
        return selection.places.extend(from.is_readable().then_some(from));
    };
    let mut picked = false;
    step.picks(from, |inner| {
        picked = true;
        select(&steps[1..], inner, selection);
    });
    selection.is_partial |= !from.is_whole() && (!picked || step.scans(from));
    for entry in step.scans(from).then(|| from.entries()).into_iter().flatten() {
        if let Some(rest) = Step::after_scan(steps, entry) {
            select(rest, entry, selection);
        }
    }
}

fn lead_to(steps: &[Step], way: &[Option<&str>]) -> bool {
    match (steps.first(), way.first()) {
        (Some(Step::Descendants), _) => (0..=way.len()).any(|skipped| lead_to(&steps[1..], &way[skipped..])),
        (Some(Step::Keys(keys)), Some(key)) if !keys.iter().any(|known| Some(known.as_str()) == *key) => false,
        (Some(Step::Items | Step::Index(_)), Some(Some(_))) => false,
        (Some(_), Some(_)) => lead_to(&steps[1..], &way[1..]),
        (step, key) => step.is_none() && key.is_none(),
    }
}

/// The run of a container that is long enough to be worth remembering results on.
fn long_run(container: Place<'_>) -> Option<&Run> {
    container.run().map(|(_, run)| run).filter(|run| !run.is_leaf() && !container.has_duplicate_keys())
}

/// What the steps select in the entries of a leaf. Both parts are made in one visit, while the entries
/// are in the processor's cache.
struct Leaf {
    digest: u64,
    id_hashes: Vec<u64>,
}

impl Leaf {
    fn of<'r>(steps: &[Step], key: u64, run: &'r Run) -> &'r Self {
        run.memo(key, || {
            let mut id_hashes = Vec::with_capacity(run.count());
            id_hashes_of_entries(steps, run.places(0, 0), &mut id_hashes);
            Self { digest: digest_of_entries(steps, run.places(0, 0)), id_hashes }
        })
    }
}

fn digest_of_entries<'a>(steps: &[Step], entries: impl Iterator<Item = Place<'a>>) -> u64 {
    entries.fold(0, |sum, entry| {
        mix((sum, entry.index(), entry.key(), Step::after_scan(steps, entry).map(|rest| digest(rest, entry))))
    })
}

fn id_hashes_of_entries<'a>(steps: &[Step], entries: impl Iterator<Item = Place<'a>>, hashes: &mut Vec<u64>) {
    entries
        .filter_map(|entry| Some((Step::after_scan(steps, entry)?, entry)))
        .for_each(|(rest, entry)| id_hashes(rest, entry, hashes));
}

fn digest(steps: &[Step], from: Place) -> u64 {
    fn of_run(steps: &[Step], key: u64, run: &Run) -> u64 {
        if run.is_leaf() {
            return Leaf::of(steps, key, run).digest;
        }
        *run.memo(key, || run.branches().fold(0, |sum, (_, _, inner)| mix((sum, of_run(steps, key, inner)))))
    }
    let kind = std::mem::discriminant(from.value());
    let Some(step) = steps.first() else { return mix((kind, from.as_id(), from.as_bool())) };
    let (mut sum, mut picked) = (mix(kind), false);
    step.picks(from, |inner| {
        (sum, picked) = (mix((sum, inner.index(), inner.key(), digest(&steps[1..], inner))), true)
    });
    if !step.scans(from) {
        return mix((sum, picked || from.is_whole()));
    }
    let scanned = match long_run(from) {
        Some(run) => of_run(steps, mix(steps), run),
        None => digest_of_entries(steps, from.entries()),
    };
    mix((sum, from.is_whole(), scanned))
}

fn id_hashes(steps: &[Step], from: Place, hashes: &mut Vec<u64>) {
    fn of_run(steps: &[Step], key: u64, run: &Run, hashes: &mut Vec<u64>) {
        if run.is_leaf() {
            hashes.extend(&Leaf::of(steps, key, run).id_hashes);
        }
        run.branches().for_each(|(_, _, inner)| of_run(steps, key, inner, hashes));
    }
    let Some(step) = steps.first() else { return hashes.extend(from.as_id().map(mix)) };
    step.picks(from, |inner| id_hashes(&steps[1..], inner, hashes));
    match long_run(from) {
        _ if !step.scans(from) => {}
        Some(run) => of_run(steps, mix(steps), run, hashes),
        None => id_hashes_of_entries(steps, from.entries(), hashes),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::Document;

    #[test]
    fn queries_select_what_the_reference_implementation_does() {
        let document = Document::json(r#"{"a": [{"id": 1, "k": "x"}, {"id": 2, "b": {"id": 3}}], "c d": {"id": 4}}"#);
        let root = document.root().unwrap();
        for query in [
            "$",
            "$.a[*].id",
            "$.*.id",
            "$.*[:].id",
            "$['c d','a']",
            "$.a[-1].id",
            "$..id",
            "$.a[?@.k == 'x]'].id",
            "$.a[?@.b].id",
        ] {
            let ours: Vec<_> = Paths::of(&[query]).select(root).places.iter().map(|place| place.to_json()).collect();
            let theirs: Vec<_> = JsonPath::parse(query).unwrap().query(&root.to_json()).into_iter().cloned().collect();
            assert_eq!(ours, theirs, "{query}");
        }
    }

    #[test]
    fn what_cannot_be_run_is_refused_by_name() {
        assert!(parse("$.a[1:3]").unwrap_err().contains("a slice"));
        assert!(parse("a.b").unwrap_err().contains("not JSONPath"));
    }
}
