//! Finding what each reference of a schema leads to, and reading the local files on the way.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use jsonschema::{Draft, uri};
use serde_json::{Map, Value};

use super::bundle::{SchemaError, encoded, percent_decoded, walk};
use super::chain;
use crate::text::quoted;
use crate::workspace::normalize;

pub(super) type Read<'a> = &'a dyn Fn(&Path) -> Result<Value, SchemaError>;

/// A subschema: the number of its file, and its pointer there.
pub(super) type Location = (usize, String);

const KEYWORDS: [&str; 3] = ["$ref", "$dynamicRef", "$recursiveRef"];

/// `$recursiveAnchor` is a dynamic anchor without a name.
const RECURSIVE: &str = "";

#[derive(Clone)]
pub(super) struct Reference {
    pub at: Location,
    pub keyword: &'static str,
    written: String,
}

pub(super) struct Resolver<'a> {
    read: Read<'a>,
    pub draft: Draft,
    pub files: Vec<(PathBuf, Value)>,
    /// Where walks began: each file, and each target that lies under a keyword of the author's own.
    pub starts: Vec<Location>,
    pub subschemas: HashSet<Location>,
    references: Vec<Reference>,
    /// The URI of each resource, which is a file or a subschema with an `$id`, and the other way round.
    uris: HashMap<Location, String>,
    resources: HashMap<String, Location>,
    /// By resource and name.
    anchors: HashMap<(Location, String), Location>,
    dynamic_anchors: HashMap<(Location, String), Location>,
}

impl<'a> Resolver<'a> {
    pub fn new(path: &Path, read: Read<'a>) -> Result<Self, SchemaError> {
        let root = read(path)?;
        let mut resolver = Self {
            read,
            draft: Draft::default().detect(&root),
            files: Vec::new(),
            starts: Vec::new(),
            subschemas: HashSet::new(),
            references: Vec::new(),
            uris: HashMap::new(),
            resources: HashMap::new(),
            anchors: HashMap::new(),
            dynamic_anchors: HashMap::new(),
        };
        resolver.add_file(path.into(), root)?;
        Ok(resolver)
    }

    /// Every reference, with its target.
    pub fn resolve(&mut self) -> Result<Vec<(Reference, Location)>, SchemaError> {
        let mut next = 0;
        while let Some(reference) = self.references.get(next).cloned() {
            self.read_file_of(&reference)?;
            if let Some(target) = self.target(&reference).filter(|target| !self.subschemas.contains(target)) {
                self.scan(target);
            }
            next += 1;
        }
        // Only now is every `$id` known.
        let resolved = self.references.iter().map(|reference| Ok((reference.clone(), self.final_target(reference)?)));
        let resolved = resolved.collect::<Result<Vec<_>, _>>()?;
        if let Some(reference) = chain::too_long(&resolved) {
            let message = format!(
                "This reference starts a chain more than {} levels deep, which is not supported",
                chain::MOST_LEVELS
            );
            return Err(self.error(reference, message));
        }
        Ok(resolved)
    }

    fn add_file(&mut self, path: PathBuf, schema: Value) -> Result<(), SchemaError> {
        let draft = self.draft.detect(&schema);
        if draft != self.draft || !matches!(draft, Draft::Draft7 | Draft::Draft201909 | Draft::Draft202012) {
            let name = quoted(schema["$schema"].as_str().unwrap_or_default());
            let message = match self.files.is_empty() {
                true => format!("The draft {name} is not supported; expected JSON Schema 7, 2019-09 or 2020-12"),
                false => format!("The draft {name} is not that of the schema that refers to this one"),
            };
            return Err(SchemaError { file: path, pointer: "/$schema".into(), message });
        }
        let root = (self.files.len(), String::new());
        let slashed = path.to_string_lossy().replace('\\', "/");
        self.uris.insert(root.clone(), format!("file:///{}", encoded(slashed.trim_start_matches('/'))));
        self.files.push((path, schema));
        self.scan(root);
        Ok(())
    }

    /// Notes the names and references at and below `start`.
    fn scan(&mut self, start: Location) {
        let schema = std::mem::take(&mut self.files[start.0].1);
        walk(schema.pointer(&start.1).unwrap_or(&Value::Null), &start.1, &mut |keywords, pointer| {
            if self.subschemas.insert((start.0, pointer.into())) {
                self.note(keywords, (start.0, pointer.into()));
            }
        });
        self.files[start.0].1 = schema;
        self.starts.push(start);
    }

    fn note(&mut self, keywords: &Map<String, Value>, at: Location) {
        let text = |keyword: &str| keywords.get(keyword).and_then(Value::as_str);
        // In draft 7 a reference replaces the keywords beside it.
        let id = text("$id").filter(|_| self.draft != Draft::Draft7 || at.1.is_empty() || text("$ref").is_none());
        let (name, old_anchor) = split(id.unwrap_or_default());
        if let Some(uri) = self.absolute(&at, name) {
            self.uris.insert(at.clone(), uri.clone());
            self.resources.insert(uri, at.clone());
        }
        let resource = self.resource_of(&at);
        let old_anchor = Some(old_anchor).filter(|anchor| !anchor.is_empty());
        for anchor in [text("$anchor"), text("$dynamicAnchor"), old_anchor].into_iter().flatten() {
            self.anchors.insert((resource.clone(), anchor.into()), at.clone());
        }
        let is_recursive = keywords.get("$recursiveAnchor") == Some(&true.into());
        if let Some(anchor) = text("$dynamicAnchor").or(is_recursive.then_some(RECURSIVE)) {
            self.dynamic_anchors.entry((resource, anchor.into())).or_insert(at.clone());
        }
        let reference = |keyword| Some(Reference { at: at.clone(), keyword, written: text(keyword)?.into() });
        self.references.extend(KEYWORDS.into_iter().filter_map(reference));
    }

    /// The nearest resource at or above `at`.
    fn resource_of(&self, (file, pointer): &Location) -> Location {
        let above = std::iter::successors(Some(pointer.as_str()), |pointer| Some(pointer.rsplit_once('/')?.0));
        let mut above = above.map(|pointer| (*file, pointer.to_owned()));
        above.find(|location| self.uris.contains_key(location)).unwrap_or((*file, String::new()))
    }

    /// The URI that `name` stands for at `at`.
    fn absolute(&self, at: &Location, name: &str) -> Option<String> {
        let base = uri::from_str(self.uris.get(&self.resource_of(at)).filter(|_| !name.is_empty())?).ok()?;
        Some(uri::resolve_against(&base.borrow(), name).ok()?.into_string())
    }

    /// The file that a reference names if no `$id` claims it. It lies relative to the referring file,
    /// whatever that one's `$id` says, because nothing is fetched.
    fn file_of(&self, reference: &Reference) -> Option<PathBuf> {
        let name = Some(split(&reference.written).0).filter(|name| !name.contains(':') && !name.starts_with("//"))?;
        Some(normalize(&self.files[reference.at.0].0.with_file_name("").join(percent_decoded(name))))
    }

    fn named_resource(&self, reference: &Reference) -> Option<Location> {
        let name = split(&reference.written).0;
        let by_id = || self.resources.get(&self.absolute(&reference.at, name)?).cloned();
        let by_path = || {
            let path = self.file_of(reference)?;
            Some((self.files.iter().position(|(known, _)| *known == path)?, String::new()))
        };
        if name.is_empty() { Some(self.resource_of(&reference.at)) } else { by_id().or_else(by_path) }
    }

    fn read_file_of(&mut self, reference: &Reference) -> Result<(), SchemaError> {
        let Some(path) = self.file_of(reference).filter(|_| self.named_resource(reference).is_none()) else {
            return Ok(());
        };
        let placed = |error: SchemaError| match error.file.as_os_str().is_empty() {
            true => self.error(reference, error.message),
            false => error,
        };
        let schema = (self.read)(&path).map_err(placed)?;
        self.add_file(path, schema)
    }

    fn target(&self, reference: &Reference) -> Option<Location> {
        let (resource, fragment) = (self.named_resource(reference)?, percent_decoded(split(&reference.written).1));
        let (file, pointer) = match fragment.is_empty() || fragment.starts_with('/') {
            true => (resource.0, resource.1 + &fragment),
            false => self.anchors.get(&(resource, fragment))?.clone(),
        };
        let is_schema = self.files[file].1.pointer(&pointer).is_some_and(|it| it.is_object() || it.is_boolean());
        is_schema.then_some((file, pointer))
    }

    fn final_target(&self, reference: &Reference) -> Result<Location, SchemaError> {
        let refusal = |cause| self.error(reference, format!("The reference {} {cause}", quoted(&reference.written)));
        let target = self.target(reference).ok_or_else(|| match self.named_resource(reference) {
            Some(_) => refusal("leads to no schema"),
            None if reference.written.starts_with("file:") => refusal("must be a path from this schema's folder"),
            None => refusal("is remote, and nothing is ever fetched; copy that schema into the project"),
        })?;
        let name = split(&reference.written).1;
        let anchor_in = |resource: Location| self.dynamic_anchors.get(&(resource, name.into()));
        if reference.keyword == "$ref" || anchor_in(self.resource_of(&target)) != Some(&target) {
            return Ok(target);
        }
        // The outermost anchor on the way to a dynamic reference counts, and every way starts at the root.
        let is_only_one = self.dynamic_anchors.keys().filter(|(_, other)| other == name).count() == 1;
        let settled = anchor_in((0, String::new())).cloned().or(is_only_one.then_some(target));
        settled.ok_or_else(|| refusal("has several possible targets, which is not supported; give the root its anchor"))
    }

    fn error(&self, Reference { at: (file, pointer), keyword, .. }: &Reference, message: String) -> SchemaError {
        SchemaError { file: self.files[*file].0.clone(), pointer: format!("{pointer}/{keyword}"), message }
    }
}

/// A URI before and after its `#`.
fn split(uri: &str) -> (&str, &str) {
    uri.split_once('#').unwrap_or((uri, ""))
}
