//! What is being typed at a cursor in YAML. Its own line says all but whether brackets are open.

use serde_json::{Value, json};

use super::scalars::{double_quoted, spell};
use super::{YAML, Yaml};
use crate::syntax::{Cursor, Dialect, Document, Spelling, Spelt};
use crate::text::{Span, TextEdit};

/// What the text of a line says about the place at its end.
#[derive(Default)]
struct Scan {
    /// The brackets that are open.
    brackets: Vec<char>,
    is_item: bool,
    /// Where the entry starts, after any dashes.
    entry: usize,
    has_key: bool,
    /// Where the unfinished word starts, and its quote.
    word: Option<(usize, Option<char>)>,
    /// A quote or a bracket has just closed.
    is_after_value: bool,
}

impl Scan {
    /// Nothing, in a comment and after a sign that starts no plain value.
    fn of(before: &str, next: Option<char>, brackets: Vec<char>) -> Option<Self> {
        let mut scan = Self { brackets, entry: before.len() - before.trim_start().len(), ..Self::default() };
        let mut characters = before.char_indices().peekable();
        while let Some((at, character)) = characters.next() {
            let is_spaced = characters.peek().map(|&(_, next)| next).or(next).is_none_or(char::is_whitespace);
            let in_flow = !scan.brackets.is_empty();
            match (scan.word, character) {
                (Some((_, Some('"'))), '\\') => drop(characters.next()),
                (Some((_, Some(quote))), _) if character == quote => (scan.word, scan.is_after_value) = (None, true),
                (Some((_, Some(_))), _) => {}
                (_, '#') if before[..at].chars().next_back().is_none_or(char::is_whitespace) => return None,
                (_, ':') if is_spaced && !scan.has_key => scan.start_slot(true),
                (_, ',') if in_flow => scan.start_slot(false),
                (_, ']' | '}') if in_flow => {
                    scan.brackets.pop();
                    (scan.word, scan.is_after_value) = (None, true);
                }
                (Some(_), _) | (None, ' ' | '\t') => {}
                (None, '-') if is_spaced && !in_flow && !scan.has_key => {
                    (scan.is_item, scan.entry) = (true, before.len() - before[at + 1..].trim_start().len());
                }
                (None, '[' | '{') => {
                    scan.brackets.push(character);
                    scan.start_slot(false);
                }
                (None, '|' | '>' | '&' | '*' | '!') => return None,
                (None, _) => scan.word = Some((at, matches!(character, '"' | '\'').then_some(character))),
            }
        }
        (!scan.is_after_value).then_some(scan)
    }

    fn start_slot(&mut self, has_key: bool) {
        (self.word, self.has_key, self.is_after_value) = (None, has_key, false);
    }

    /// How much of `after` belongs to the word.
    fn rest_of_word(&self, after: &str) -> usize {
        if let Some((_, Some(quote))) = self.word {
            return after.find(quote).map_or(0, |at| at + 1);
        }
        let ends = |&(at, character): &(usize, char)| match character {
            ':' => !self.has_key && after[at + 1..].chars().next().is_none_or(char::is_whitespace),
            '#' => at == 0 || after[..at].ends_with(char::is_whitespace),
            ',' | ']' | '}' => !self.brackets.is_empty(),
            _ => false,
        };
        after[..after.char_indices().find(ends).map_or(after.len(), |(at, _)| at)].trim_end().len()
    }
}

/// After a dash there are two: the item may be a value, or start with a key.
pub(super) fn cursors(yaml: &Yaml, document: &Document, offset: usize) -> Vec<Cursor> {
    let text = document.text();
    let (line_start, line) =
        (text.line_to_byte(text.byte_to_line(offset)), text.line(text.byte_to_line(offset)).to_string());
    let Some((before, after)) = line.trim_end_matches(['\r', '\n']).split_at_checked(offset - line_start) else {
        return Vec::new();
    };
    let openers =
        document.trail(offset).into_iter().map(|place| place.opener()).filter(|opener| opener.start < line_start);
    let brackets = openers.filter_map(|opener| document.slice(opener).chars().next()).filter(|c| "[{".contains(*c));
    let Some(scan) = Scan::of(before, after.chars().next(), brackets.collect()) else { return Vec::new() };

    let (start, quote) = scan.word.unwrap_or((before.len(), None));
    let rest = scan.rest_of_word(after);
    let word = Span::new(line_start + start, offset + rest);
    let has_colon = !scan.has_key && after[rest..].trim_start().starts_with(':');
    let (may_be_key, may_be_value) = match scan.brackets.last() {
        _ if scan.has_key => (false, true),
        Some(&bracket) => (bracket == '{', bracket == '['),
        None => (true, scan.is_item && !has_colon),
    };
    let spelling = YamlSpelling {
        yaml: *yaml,
        like: document.clone(),
        space: if before[..start].ends_with([':', '-']) { " " } else { "" },
        margin: " "
            .repeat(scan.entry - (before.len() - before.trim_start().len()) + usize::from(before.ends_with('-'))),
        in_flow: !scan.brackets.is_empty(),
        is_quoted: quote.is_some(),
        has_key: scan.has_key,
        has_colon,
    };
    let cursor = |is_key: bool| {
        let stand_in = if is_key && !has_colon { "\"\": \"\"" } else { "\"\"" };
        let tidy = document.edited(&[TextEdit::replace(word, [spelling.space, stand_in].concat())]);
        // Inside a long text, or in the body below front matter, the stand-in is only more text.
        let at = word.start + spelling.space.len();
        let own = tidy.trail(at).pop()?;
        let is_read = if is_key { own.key_span()?.start == at } else { own.span().start == at };
        let typed = before[start + usize::from(quote.is_some())..].into();
        let spelling = Box::new(spelling.clone());
        is_read.then_some(Cursor { word, typed, quote, is_key, also: None, tidy, stand_in: at, spelling })
    };
    [may_be_value.then(|| cursor(false)), may_be_key.then(|| cursor(true))].into_iter().flatten().flatten().collect()
}

#[derive(Clone)]
struct YamlSpelling {
    yaml: Yaml,
    like: Document,
    /// What the colon or dash before the word still needs.
    space: &'static str,
    /// How far the entry stands from its line's indentation.
    margin: String,
    in_flow: bool,
    is_quoted: bool,
    has_key: bool,
    has_colon: bool,
}

impl YamlSpelling {
    /// `value` laid out as a file of its own, less its first `skipped` bytes.
    fn block(&self, value: Value, skipped: usize) -> Spelt {
        let file = self.yaml.file(&value.into(), Some(&self.like)).unwrap_or_default();
        let Spelt { text, stops } = Spelt::read(YAML, file.trim_end().into());
        let start = text.len() - text.get(skipped..).unwrap_or_default().trim_start_matches(' ').len();
        let indented = |part: &str| part.replace('\n', &format!("\n{}", self.margin));
        let stops = stops.into_iter().map(|stop| indented(&text[start..stop]).len()).collect();
        Spelt { text: indented(&text[start..]), stops }
    }

    fn text(&self, text: &str) -> String {
        if self.is_quoted { double_quoted(text) } else { spell(text, self.in_flow) }
    }

    fn inline(&self, value: &Value) -> Spelt {
        Spelt::read(YAML, value.as_str().map_or_else(|| value.to_string(), |text| self.text(text)))
    }
}

impl Spelling for YamlSpelling {
    fn value(&self, value: &Value) -> Spelt {
        let spelt = match value {
            Value::Object(_) | Value::Array(_) if !self.in_flow && self.has_key => {
                self.block(json!({"k": value}), "k:".len())
            }
            Value::Object(_) | Value::Array(_) if !self.in_flow => self.block(value.clone(), 0),
            _ => self.inline(value),
        };
        spelt.between(self.space, "")
    }

    fn member(&self, key: &str, value: &Value) -> Spelt {
        let key = [self.space, &self.text(key)].concat();
        match value {
            _ if self.has_colon => Spelt { text: key, stops: Vec::new() },
            // A text needs no quotes to be typed into.
            Value::String(text) if text.is_empty() => Spelt { text: key + ": ", stops: Vec::new() },
            _ if self.in_flow => self.inline(value).between(&(key + ": "), ""),
            _ => {
                let value = self.block(json!({"k": value}), "k:".len());
                let colon = if value.text.starts_with(['\r', '\n']) { ":" } else { ": " };
                value.between(&(key + colon), "")
            }
        }
    }
}
