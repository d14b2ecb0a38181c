//! A sound document as people lay it out, with the offsets of everything in it.

use std::ops::Range;

use serde_json::Value;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Layout {
    Pretty,
    Crlf,
    Tabs,
    /// Indented, with whatever lies two levels down on one line.
    LinePerEntry,
    /// One line, with a space after each comma and colon.
    OneLine,
    Minified,
}

impl Layout {
    pub const ALL: [Self; 6] =
        [Self::Pretty, Self::Crlf, Self::Tabs, Self::LinePerEntry, Self::OneLine, Self::Minified];

    pub fn line_end(self) -> &'static str {
        if self == Self::Crlf { "\r\n" } else { "\n" }
    }

    /// What goes before something at `depth` that starts a line.
    fn new_line(self, depth: usize) -> String {
        format!("{}{}", self.line_end(), if self == Self::Tabs { "\t" } else { "  " }.repeat(depth))
    }

    /// Whether the entries at `depth` each start a line.
    pub fn breaks_at(self, depth: usize) -> bool {
        match self {
            Self::Pretty | Self::Crlf | Self::Tabs => true,
            Self::LinePerEntry => depth <= 2,
            Self::OneLine | Self::Minified => false,
        }
    }
}

/// One value of a sample.
#[derive(Clone)]
pub struct Spot {
    pub pointer: String,
    pub depth: usize,
    pub key: Option<Range<usize>>,
    pub span: Range<usize>,
}

impl Spot {
    pub fn entry_start(&self) -> usize {
        self.key.as_ref().unwrap_or(&self.span).start
    }
}

pub struct Sample {
    pub value: Value,
    pub layout: Layout,
    pub text: String,
    /// Each value after all that it holds, so the root is last.
    pub spots: Vec<Spot>,
}

impl Sample {
    pub fn new(value: &Value, layout: Layout) -> Self {
        let mut sample = Self { value: value.clone(), layout, text: String::new(), spots: Vec::new() };
        sample.write(value, String::new(), 0, None);
        sample.text.push_str(layout.line_end());
        sample
    }

    fn write(&mut self, value: &Value, pointer: String, depth: usize, key: Option<Range<usize>>) {
        let start = self.text.len();
        let entries: Vec<(Option<&String>, &Value)> = match value {
            Value::Array(items) => items.iter().map(|item| (None, item)).collect(),
            Value::Object(members) => members.iter().map(|(key, member)| (Some(key), member)).collect(),
            _ => Vec::new(),
        };
        if entries.is_empty() {
            self.text.push_str(&value.to_string());
            return self.spots.push(Spot { pointer, depth, key, span: start..self.text.len() });
        }
        let (breaks, space) =
            (self.layout.breaks_at(depth + 1), if self.layout == Layout::Minified { "" } else { " " });
        self.text.push(if value.is_object() { '{' } else { '[' });
        for (index, (name, entry)) in entries.into_iter().enumerate() {
            if index > 0 {
                self.text.extend([",", if breaks { "" } else { space }]);
            }
            if breaks {
                self.text.push_str(&self.layout.new_line(depth + 1));
            }
            let key = name.map(|name| {
                let (start, json) = (self.text.len(), Value::from(name.as_str()).to_string());
                self.text.extend([&json, ":", space]);
                start..start + json.len()
            });
            let step = name.map_or(index.to_string(), |name| name.replace('~', "~0").replace('/', "~1"));
            self.write(entry, format!("{pointer}/{step}"), depth + 1, key);
        }
        if breaks {
            self.text.push_str(&self.layout.new_line(depth));
        }
        self.text.push(if value.is_object() { '}' } else { ']' });
        self.spots.push(Spot { pointer, depth, key, span: start..self.text.len() });
    }

    pub fn at(&self, spot: &Spot) -> &Value {
        self.value.pointer(&spot.pointer).unwrap()
    }

    /// The same document with another value at `spot`.
    pub fn with(&self, spot: &Spot, value: Value) -> Self {
        let mut changed = self.value.clone();
        *changed.pointer_mut(&spot.pointer).unwrap() = value;
        Self::new(&changed, self.layout)
    }

    /// All that is known to be whole before `cut`. A number that ends there may have had more digits.
    pub fn whole_before(&self, cut: usize) -> Value {
        let mut value = self.value.clone();
        let kept = |spot: &Spot| spot.span.end + usize::from(self.at(spot).is_number()) <= cut;
        let last_kept_end = self.spots.iter().filter(|spot| kept(spot)).map(|spot| spot.span.end).max().unwrap_or(0);
        for spot in self.spots.iter().rev().filter(|spot| spot.depth > 0 && spot.span.start >= last_kept_end) {
            let (parent, step) = spot.pointer.rsplit_once('/').unwrap();
            match value.pointer_mut(parent) {
                Some(Value::Array(items)) => items.truncate(step.parse().unwrap()),
                Some(Value::Object(members)) => drop(members.shift_remove(&step.replace("~1", "/").replace("~0", "~"))),
                _ => {}
            }
        }
        value
    }
}
