//! A format as it is worked out, and as it is written into `stateward.toml`.

use std::collections::BTreeSet;

use crate::entries::{Declaration, Kind};

/// What a `[[format]]` says of entries and merging.
#[derive(Default)]
pub struct Draft {
    pub tables: Vec<Table>,
    pub later: BTreeSet<String>,
    pub earlier: BTreeSet<String>,
    /// Each count's field, the noun that it counts, and whether only those that are done.
    pub counts: Vec<(String, String, bool)>,
}

/// One `[[format.entries]]`.
#[derive(Default)]
pub struct Table {
    pub noun: String,
    pub at: Vec<String>,
    pub within: Option<String>,
    pub having: Option<String>,
    pub id: Option<String>,
    pub id_from_file: Option<String>,
    pub separator: Option<String>,
    /// Whether ids are compared without their case, their leading zeros and their prefix.
    pub is_lenient: bool,
    pub title: Option<String>,
    pub done: Option<(String, Vec<toml::Value>)>,
    pub depends_on: Option<String>,
    pub criteria: Vec<String>,
    pub required: Vec<String>,
    pub list_id: Option<String>,
    /// Whether what is done gets cleared away, so that it is not missed.
    pub clears_done: bool,
    /// Whether what is done keeps dependencies on what has been cleared away.
    pub has_stale_dependencies: bool,
    /// The codes of the rules that do not hold for such entries.
    pub off: Vec<&'static str>,
    pub has_number_ids: bool,
}

/// A TOML string on one line. JSON's escapes are all TOML's too.
pub fn string(text: &str) -> String {
    crate::text::json_string(text).replace('\u{7f}', "\\u007f")
}

pub fn strings<T: AsRef<str>>(texts: impl IntoIterator<Item = T>) -> Option<String> {
    let texts: Vec<String> = texts.into_iter().map(|text| string(text.as_ref())).collect();
    (!texts.is_empty()).then(|| format!("[{}]", texts.join(", ")))
}

/// A table's heading, and each of its keys that has a value.
pub fn section<const KEYS: usize>(heading: &str, keys: [(&str, Option<String>); KEYS]) -> String {
    let lines: String = keys.into_iter().filter_map(|(key, value)| Some(format!("{key} = {}\n", value?))).collect();
    if lines.is_empty() { lines } else { format!("\n{heading}\n{lines}") }
}

impl Draft {
    pub fn text(&self) -> String {
        let count = |(field, noun, is_of_done): &(String, String, bool)| {
            format!(
                "{{ field = {}, of = {}{} }}",
                string(field),
                string(noun),
                if *is_of_done { ", done = true" } else { "" }
            )
        };
        let counts = (!self.counts.is_empty())
            .then(|| format!("[{}]", self.counts.iter().map(count).collect::<Vec<_>>().join(", ")));
        let merge = [("later", strings(&self.later)), ("earlier", strings(&self.earlier)), ("counts", counts)];
        self.tables.iter().map(Table::text).chain([section("[format.merge]", merge)]).collect()
    }

    /// What the tables mean to the rest of the program.
    pub fn declaration(&self) -> Declaration {
        #[derive(serde::Deserialize)]
        struct Written {
            format: Format,
        }
        #[derive(serde::Deserialize)]
        struct Format {
            entries: Vec<Kind>,
        }
        // A mistake in them is reported when the whole configuration is tried.
        let kinds = toml::from_str(&self.text()).map(|written: Written| written.format.entries);
        Declaration::new(kinds.ok().filter(|kinds| Declaration::mistake(kinds).is_none()).unwrap_or_default())
    }
}

impl Table {
    pub fn checks(&self, code: &str) -> bool {
        !self.off.contains(&code)
    }

    fn text(&self) -> String {
        let text = |text: &Option<String>| text.as_deref().map(string);
        let done = self.done.as_ref().map(|(field, values)| {
            let is_bare = field.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
            let values = if let [only] = &values[..] { only.clone() } else { values.clone().into() };
            format!("{{ {} = {values} }}", if is_bare { field.clone() } else { string(field) })
        });
        let off: Vec<String> = self.off.iter().map(|code| format!("{code} = \"off\"")).collect();
        let lenient = ["ignore-case", "ignore-leading-zeros", "optional-prefix"];
        let keys = [
            ("noun", Some(string(&self.noun))),
            ("within", text(&self.within)),
            ("at", if let [only] = &self.at[..] { Some(string(only)) } else { strings(&self.at) }),
            ("having", text(&self.having)),
            ("id", text(&self.id)),
            ("id_from_file", text(&self.id_from_file)),
            ("separator", text(&self.separator)),
            ("compare", strings(lenient).filter(|_| self.is_lenient)),
            ("title", text(&self.title)),
            ("done", done.clone()),
            ("depends_on", text(&self.depends_on)),
            ("dependencies_unless", done.clone().filter(|_| self.has_stale_dependencies)),
            ("criteria", strings(&self.criteria)),
            ("required", strings(&self.required)),
            ("list_id", text(&self.list_id)),
            ("loss_unless", done.filter(|_| self.clears_done)),
            ("severity", (!off.is_empty()).then(|| format!("{{ {} }}", off.join(", ")))),
        ];
        section("[[format.entries]]", keys)
    }
}
