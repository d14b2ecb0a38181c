//! Taking a schema apart into shapes.

use std::collections::HashMap;
use std::path::Path;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};

use jsonptr::Token;
use jsonschema::error::ValidationErrorKind;
use jsonschema::{Draft, PatternOptions, Registry, Validator};
use regex::Regex;
use serde_json::{Map, Value, json};

use super::bundle::{self, BUNDLE_URI, Bundle, SchemaError};
use super::instance::Tree;
use super::time;
use crate::finding::Severity;
use crate::text::{printable, quoted};

pub(super) type ShapeId = usize;

/// A compiled JSON Schema.
pub struct Schema {
    /// Tells this schema's remembered results from those of every other.
    pub(super) id: u64,
    /// The first is the root.
    pub(super) shapes: Vec<Shape>,
    bundle: Bundle,
}

/// One subschema, split into what it says of a value and what it hands on to other shapes.
#[derive(Default)]
pub(super) struct Shape {
    /// Its keywords but for subschemas: the assertions, and annotations such as `description`.
    pub keywords: Map<String, Value>,
    own: Lazy,
    pub severity: Option<Severity>,
    /// Whether the value is evidence, which no fix, template or completion may write.
    pub is_evidence: bool,
    /// Itself, and all that apply with it through `$ref` and `allOf`.
    pub parts: Vec<ShapeId>,
    pub condition: Option<Condition>,
    /// The branches of `anyOf` and `oneOf`, which are judged together but offer completions.
    pub branches: Vec<ShapeId>,
    pub properties: Vec<(String, ShapeId)>,
    /// The shape of every item, and of every member that `properties` does not name.
    pub items: Option<ShapeId>,
    pub other_members: Option<ShapeId>,
    /// The shapes of `patternProperties`. `own` judges those members, and these only describe them.
    pub patterned: Vec<(KeyPattern, ShapeId)>,
    /// Whether `own` judges the children too, so that their shapes only describe them.
    pub is_opaque: bool,
}

/// A pattern for keys, compiled when it is first needed.
pub(super) struct KeyPattern(String, OnceLock<Option<Regex>>);

impl KeyPattern {
    pub fn matches(&self, key: &str) -> bool {
        self.1.get_or_init(|| Regex::new(&self.0).ok()).as_ref().is_some_and(|pattern| pattern.is_match(key))
    }
}

pub(super) struct Condition {
    pub test: Lazy,
    pub then: Option<ShapeId>,
    pub otherwise: Option<ShapeId>,
}

/// A validator that is built when a value first needs it. A null schema asserts nothing.
#[derive(Default)]
pub(super) struct Lazy(Value, OnceLock<Option<Validator<Tree>>>);

const ANNOTATIONS: &[&str] =
    &["$schema", "$comment", "$defs", "definitions", "title", "description", "default", "examples", "deprecated"];

impl Schema {
    /// Loads the schema at `path` and the files it refers to.
    pub fn load(path: &Path, read: &dyn Fn(&Path) -> Result<Value, SchemaError>) -> Result<Self, SchemaError> {
        static LOADED: AtomicU64 = AtomicU64::new(1);
        let bundle = Bundle::load(path, read)?;
        let mut splitter =
            Splitter { root: &bundle.root, draft: bundle.draft, shapes: Vec::new(), known: HashMap::new() };
        splitter.shape(String::new(), Severity::Error, false);
        let mut shapes = splitter.shapes;
        let closures: Vec<_> = (0..shapes.len()).map(|id| closure(&shapes, id)).collect();
        shapes.iter_mut().zip(closures).for_each(|(shape, parts)| shape.parts = parts);
        Ok(Self { id: LOADED.fetch_add(1, Ordering::Relaxed), shapes, bundle })
    }

    /// Builds every validator now, so that a schema we cannot honour is refused and not half applied.
    pub fn verify(&self) -> Result<(), SchemaError> {
        let mut refusal = None;
        self.bundle.walk(&mut |keywords, pointer| {
            let named = keywords.get("patternProperties").and_then(Value::as_object).into_iter().flat_map(Map::keys);
            let patterns = keywords.get("pattern").and_then(Value::as_str).map(|pattern| ("pattern", pattern));
            for (keyword, pattern) in patterns.into_iter().chain(named.map(|pattern| ("patternProperties", pattern.as_str()))) {
                if refusal.is_none() && self.build(&json!({"pattern": pattern}), "").is_err() {
                    let message = format!("The pattern {} is not valid, or needs backtracking (look-around or a back-reference), which is not supported", quoted(pattern));
                    refusal = Some(self.bundle.error(&format!("{pointer}/{keyword}"), message));
                }
            }
            for keyword in ["x-severity", "x-inner-severity"] {
                if keywords.get(keyword).is_some_and(|value| severity(Some(value)).is_none()) {
                    refusal = Some(self.bundle.error(&format!("{pointer}/{keyword}"), format!("'{keyword}' must be error, warning or info")));
                }
            }
        });
        refusal.map_or(Ok(()), Err)?;
        for (start, part) in self.bundle.parts() {
            self.build(part, start)?;
        }
        let lazies = self
            .shapes
            .iter()
            .flat_map(|shape| [Some(&shape.own), shape.condition.as_ref().map(|condition| &condition.test)])
            .flatten();
        lazies.filter(|lazy| !lazy.0.is_null()).try_for_each(|lazy| self.build(&lazy.0, "").map(drop))
    }

    /// The schema as one document that other tools can use.
    pub fn to_json(&self) -> Value {
        self.bundle.portable()
    }

    /// The codes that its annotations report under.
    pub fn codes(&self) -> impl Iterator<Item = String> {
        self.shapes
            .iter()
            .flat_map(|shape| [shape.text("x-code"), shape.text("x-missing-code")])
            .flatten()
            .map(Into::into)
    }

    pub(super) fn own_validator(&self, shape: ShapeId) -> Option<&Validator<Tree>> {
        self.validator(&self.shapes[shape].own)
    }

    pub(super) fn validator<'a>(&self, lazy: &'a Lazy) -> Option<&'a Validator<Tree>> {
        lazy.1
            .get_or_init(|| {
                Some(&lazy.0).filter(|schema| !schema.is_null()).and_then(|schema| self.build(schema, "").ok())
            })
            .as_ref()
    }

    /// `start` is where `schema` lies in the bundle, for placing an error.
    fn build(&self, schema: &Value, start: &str) -> Result<Validator<Tree>, SchemaError> {
        let invalid = |pointer: &str, cause: String| {
            self.bundle.error(&format!("{start}{pointer}"), format!("The schema is not valid: {}", printable(&cause)))
        };
        let options = jsonschema::options_for::<Tree>()
            .with_draft(self.bundle.draft)
            .with_pattern_options(PatternOptions::regex())
            .should_validate_formats(true)
            .with_format("iso-8601", time::is_iso_8601)
            .with_format("date-time-seconds", time::is_whole_seconds);
        let mut refers = false;
        bundle::walk(schema, "", &mut |keywords, _| refers |= keywords.contains_key("$ref"));
        let registry =
            refers.then(|| Registry::new().draft(self.bundle.draft).add(BUNDLE_URI, &self.bundle.root)?.prepare());
        let built = match registry.transpose().map_err(|error| invalid("", error.to_string()))? {
            Some(registry) => options.with_registry(&registry).build(schema),
            None => options.build(schema),
        };
        built.map_err(|error| {
            let cause = match error.kind() {
                ValidationErrorKind::AnyOf { .. } => "its draft does not allow this value here".into(),
                _ => error.masked_with("this value").to_string(),
            };
            invalid(error.instance_path().as_str(), cause)
        })
    }
}

fn severity(name: Option<&Value>) -> Option<Severity> {
    serde_json::from_value(name?.clone()).ok()
}

/// `id` and every shape that its parts lead to.
fn closure(shapes: &[Shape], id: ShapeId) -> Vec<ShapeId> {
    let (mut all, mut next) = (vec![id], 0);
    while let Some(&current) = all.get(next) {
        for &part in &shapes[current].parts {
            if !all.contains(&part) {
                all.push(part);
            }
        }
        next += 1;
    }
    all
}

struct Splitter<'a> {
    root: &'a Value,
    draft: Draft,
    shapes: Vec<Shape>,
    known: HashMap<(String, Severity, bool), ShapeId>,
}

impl Splitter<'_> {
    fn shape(&mut self, pointer: String, inherited: Severity, in_evidence: bool) -> ShapeId {
        let id = *self.known.entry((pointer.clone(), inherited, in_evidence)).or_insert(self.shapes.len());
        if id < self.shapes.len() {
            return id;
        }
        self.shapes.push(Shape::default());
        let source = self.root.pointer(&pointer).unwrap_or(&Value::Null);
        let own_severity = severity(source.get("x-severity")).unwrap_or(inherited);
        let inner_severity = severity(source.get("x-inner-severity")).unwrap_or(own_severity);
        let is_evidence = in_evidence || source["x-evidence"] == true;
        let has = |keyword: &str| source.get(keyword).is_some();
        let is_opaque = has("unevaluatedProperties") || has("unevaluatedItems");
        let mut shape = Shape { severity: Some(own_severity), is_evidence, is_opaque, ..Shape::default() };

        let mut own = Map::new();
        for (keyword, value) in source.as_object().into_iter().flatten() {
            let here = format!("{pointer}/{keyword}");
            let listed = (0..value.as_array().map_or(0, Vec::len)).map(|index| format!("{here}/{index}"));
            let beside = |pointer: String| self.shape(pointer, own_severity, is_evidence);
            match keyword.as_str() {
                "$ref" => shape.parts.extend(bundle::target(value).map(beside)),
                // In draft 7 a reference replaces the keywords beside it.
                _ if self.draft == Draft::Draft7
                    && has("$ref")
                    && !keyword.starts_with("x-")
                    && !ANNOTATIONS.contains(&keyword.as_str()) => {}
                "allOf" => shape.parts.extend(listed.map(|part| self.shape(part, own_severity, is_evidence))),
                "if" => {
                    let mut branch = |name: &str| {
                        has(name).then(|| self.shape(format!("{pointer}/{name}"), own_severity, is_evidence))
                    };
                    shape.condition = Some(Condition {
                        test: Lazy(value.clone(), OnceLock::new()),
                        then: branch("then"),
                        otherwise: branch("else"),
                    });
                }
                "then" | "else" | "$defs" | "definitions" | "x-files" => {}
                "properties" => {
                    let names = value.as_object().into_iter().flat_map(Map::keys);
                    shape.properties = names
                        .map(|name| {
                            (
                                name.clone(),
                                self.shape(
                                    format!("{here}/{}", Token::new(name).encoded()),
                                    inner_severity,
                                    is_evidence,
                                ),
                            )
                        })
                        .collect();
                }
                "items" if value.is_object() && !has("prefixItems") => {
                    shape.items = Some(self.shape(here, inner_severity, is_evidence))
                }
                "additionalProperties" if value.is_object() && !has("patternProperties") => {
                    shape.other_members = Some(self.shape(here, inner_severity, is_evidence));
                }
                _ => {
                    if matches!(keyword.as_str(), "anyOf" | "oneOf") {
                        shape.branches.extend(listed.map(|branch| self.shape(branch, own_severity, is_evidence)));
                    }
                    for pattern in
                        value.as_object().filter(|_| keyword == "patternProperties").into_iter().flat_map(Map::keys)
                    {
                        let inner = self.shape(
                            format!("{here}/{}", Token::new(pattern).encoded()),
                            inner_severity,
                            is_evidence,
                        );
                        shape.patterned.push((KeyPattern(pattern.clone(), OnceLock::new()), inner));
                    }
                    if !keyword.starts_with("x-") && !ANNOTATIONS.contains(&keyword.as_str()) {
                        own.insert(keyword.clone(), value.clone());
                    }
                    shape.keywords.insert(keyword.clone(), value.clone());
                }
            }
        }
        if own.contains_key("additionalProperties") {
            own.insert("properties".into(), shape.properties.iter().map(|(name, _)| (name.clone(), true)).collect());
        }
        shape.own.0 = match () {
            () if is_opaque => json!({"$ref": bundle::reference(&pointer)}),
            () if *source == false => false.into(),
            () if own.is_empty() => Value::Null,
            () => own.into(),
        };
        self.shapes[id] = shape;
        id
    }
}

impl Shape {
    pub fn keyword(&self, name: &str) -> Option<&Value> {
        self.keywords.get(name)
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        self.keyword(name)?.as_str()
    }

    pub fn property(&self, name: &str) -> Option<ShapeId> {
        self.properties.iter().find(|(known, _)| known == name).map(|&(_, shape)| shape)
    }

    /// The shape of the member `key`, or with no key, of an item.
    pub fn child(&self, key: Option<&str>) -> Option<ShapeId> {
        key.map_or(self.items, |key| self.property(key).or(self.other_members))
    }
}
