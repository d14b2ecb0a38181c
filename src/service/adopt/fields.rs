//! Working out which field of a list's entries is the id, the title, the state, and the dependencies.

use foldhash::HashSet;

use super::survey::members;
use super::table::Table;
use super::vocabulary::{
    DONE_FLAGS, DONE_WORDS, STATES, TITLES, is_one_of, is_time, mentions, names_a_state, names_dependencies, pattern,
    plain,
};
use crate::syntax::Place;

/// The entries of one kind.
pub struct Sample<'a> {
    pub entries: Vec<Place<'a>>,
    /// The same, in the groups within which ids differ.
    scopes: Vec<Vec<Place<'a>>>,
    fields: Vec<(&'a str, Vec<Place<'a>>)>,
    noun: String,
}

/// How sure it is that a field is the id.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Evidence {
    Named,
    Referred,
    Likely,
    /// Its values differ so far, which may be chance.
    Unique,
}

impl<'a> Sample<'a> {
    pub fn new(scopes: Vec<Vec<Place<'a>>>, noun: String) -> Self {
        let entries = scopes.concat();
        Self { fields: members(&entries), entries, scopes, noun }
    }

    pub fn is_one_scope(&self) -> bool {
        self.scopes.iter().filter(|scope| !scope.is_empty()).count() == 1
    }

    /// The ids in `field`, or without one the keys.
    pub fn ids(&self, field: Option<&str>) -> Vec<&'a str> {
        self.entries.iter().filter_map(|entry| entry.key().or_else(|| entry.get(field?)?.as_id())).collect()
    }

    pub fn table(&self, at: Vec<String>) -> Table {
        let is_keyed = self.entries.iter().any(|entry| entry.key().is_some());
        let id = self.id().filter(|_| !is_keyed);
        let id_field = id.map(|(field, _)| field);
        let ids = self.ids(id_field);
        let is_criteria = |field: &&str| mentions(field, &["criteria", "acceptance"]) || plain(field) == "steps";
        Table {
            noun: self.noun.clone(),
            at,
            id: id_field.map(Into::into),
            title: self.title(id_field).map(Into::into),
            done: self.done(),
            depends_on: self.dependencies(&ids.iter().copied().collect(), id_field),
            criteria: self.fields.iter().map(|&(field, _)| field).filter(is_criteria).map(Into::into).collect(),
            off: id.filter(|&(_, evidence)| evidence == Evidence::Unique).map(|_| "duplicate-id").into_iter().collect(),
            has_number_ids: !ids.is_empty() && ids.iter().all(|id| pattern(id) == "9"),
            ..Table::default()
        }
    }

    /// The fields that nearly every entry has.
    fn usual_fields(&self) -> impl Iterator<Item = &(&'a str, Vec<Place<'a>>)> {
        self.fields.iter().filter(|(_, values)| values.len() * 4 >= self.entries.len() * 3)
    }

    fn id(&self) -> Option<(&'a str, Evidence)> {
        let listed = self.fields.iter().flat_map(|(_, values)| values).flat_map(|value| value.items());
        let listed: HashSet<&str> = listed.filter_map(Place::as_str).collect();
        // A log has a time in each record, and may well name one thing twice.
        let is_log = self.usual_fields().any(|(field, values)| {
            is_one_of(field, &["ts", "time", "timestamp", "at", "date", "event"]) && !values[0].is_container()
        });
        let own_word = self.noun.rsplit(' ').next().unwrap_or_default();
        let judge = |(field, values): &(&'a str, Vec<Place<'a>>)| {
            let ids: Vec<&str> = values.iter().filter_map(|value| value.as_id()).collect();
            let (name, repeats) = (plain(field), self.repeats(field));
            let are_words = || {
                values.iter().all(|value| value.as_str().is_some_and(|text| !text.contains(' ')) && !is_time(*value))
            };
            let are_codes =
                || are_words() && ids.iter().all(|id| pattern(id).contains('9') && pattern(id) == pattern(ids[0]));
            let is_called_id = ["_id", "-id", "Id", "ID"].iter().any(|end| field.ends_with(end));
            let evidence = match &name[..] {
                _ if ids.len() * 10 < values.len() * 9 => return None,
                // One repeat is the file's fault; more show that this is no id.
                "id" if repeats <= 1 + ids.len() / 10 && repeats * 2 < ids.len() => Evidence::Named,
                _ if repeats > 0 || is_one_of(field, &STATES) || names_dependencies(field) => return None,
                "uuid" | "uid" | "key" | "slug" => Evidence::Named,
                _ if name == format!("{own_word}id") && !is_log => Evidence::Named,
                _ if values[0].as_str().is_some() && ids.iter().any(|id| listed.contains(id)) => Evidence::Referred,
                _ if !is_log && (is_called_id || ids.len() > 1 && are_codes()) => Evidence::Likely,
                "number" | "num" | "no" | "ref" | "code" | "name"
                    if !is_log && ids.iter().all(|id| !id.contains(' ')) =>
                {
                    Evidence::Likely
                }
                _ if !is_log && name == own_word && ids.iter().all(|id| !id.contains(' ')) => Evidence::Likely,
                _ if !is_log
                    && values[0].index() == 0
                    && ids.len() > 2
                    && are_words()
                    && !ids.iter().any(|id| names_a_state(id)) =>
                {
                    Evidence::Unique
                }
                _ => return None,
            };
            Some((*field, evidence))
        };
        self.usual_fields().filter_map(judge).min_by_key(|&(field, evidence)| (evidence, plain(field) != "id"))
    }

    /// How many entries have a value in `field` that another of their scope has before them.
    fn repeats(&self, field: &str) -> usize {
        let in_scope = |scope: &Vec<Place>| {
            let mut seen = HashSet::default();
            scope.iter().filter_map(|entry| entry.get(field)?.as_id()).filter(|id| !seen.insert(*id)).count()
        };
        self.scopes.iter().map(in_scope).sum()
    }

    fn title(&self, id: Option<&str>) -> Option<&'a str> {
        let texts = self.usual_fields().filter(|(field, values)| Some(*field) != id && values[0].as_str().is_some());
        let rank = |field: &str| TITLES.iter().position(|title| plain(field) == *title);
        texts.filter_map(|&(field, _)| Some((rank(field)?, field))).min().map(|(_, field)| field)
    }

    /// The field that says whether an entry is done, and its values that do.
    fn done(&self) -> Option<(String, Vec<toml::Value>)> {
        let is_flag =
            |(field, values): &&(&str, Vec<Place>)| is_one_of(field, &DONE_FLAGS) && values[0].as_bool().is_some();
        if let Some((field, _)) = self.fields.iter().find(is_flag) {
            return Some(((*field).into(), vec![true.into()]));
        }
        let state =
            self.usual_fields().find(|(field, values)| is_one_of(field, &STATES) && values[0].as_str().is_some());
        let (field, values) = match state {
            Some((field, values)) => (*field, values),
            None if self.fields.is_empty() => ("$", &self.entries),
            None => return None,
        };
        let mut words: Vec<&str> =
            values.iter().filter_map(|value| value.as_str()).filter(|word| is_one_of(word, &DONE_WORDS)).collect();
        words.extend(words.is_empty().then_some(["done", "completed"]).into_iter().flatten());
        words.sort_unstable();
        words.dedup();
        Some((field.into(), words.into_iter().map(Into::into).collect()))
    }

    /// The field, or the query, that holds what an entry waits for. A trial then shows whether it does.
    fn dependencies(&self, ids: &HashSet<&str>, id: Option<&str>) -> Option<String> {
        let mut fields = self.fields.iter().filter(|(field, _)| Some(*field) != id);
        if let Some((field, values)) = fields
            .clone()
            .find(|(field, values)| names_dependencies(field) && values.iter().all(|value| !value.is_object()))
        {
            let links: Vec<Place> =
                values.iter().flat_map(|value| value.items()).filter(|item| item.is_object()).collect();
            return if links.is_empty() { Some((*field).into()) } else { link_query(field, &links) };
        }
        let names_entries = |(field, values): &&(&str, Vec<Place>)| {
            let mut items = values.iter().flat_map(|value| value.items()).peekable();
            !mentions(field, &["relat", "link", "see", "tag", "label"])
                && items.peek().is_some()
                && items.all(|item| item.as_str().is_some_and(|text| ids.contains(text) && pattern(text) != "9"))
        };
        fields.find(names_entries).map(|(field, _)| (*field).into())
    }
}

/// For dependencies that are objects: the query for their targets.
fn link_query(field: &str, links: &[Place]) -> Option<String> {
    let keys = members(links);
    let target = keys
        .iter()
        .map(|&(key, _)| key)
        .filter(|key| names_dependencies(key) || is_one_of(key, &["id", "on", "target"]));
    let target = target.min_by_key(|key| !names_dependencies(key))?;
    // Links of other types, such as "related", may go round in circles.
    let has_types = keys.iter().any(|(key, _)| *key == "type");
    let filter = if has_types { "?@.type == 'blocks'" } else { "*" };
    let is_word = |key: &str| key.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    (is_word(field) && is_word(target)).then(|| format!("$.{field}[{filter}].{target}"))
}
