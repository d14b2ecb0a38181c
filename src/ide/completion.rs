//! Completion: keys, values and whole skeletons, written in the file's own style.

use jiff::Timestamp;
use serde_json::Value;

use super::Open;
use super::cursor::Cursor;
use super::suggestions::{Slot, Sort, Suggestion};
use crate::schema::Applied;
use crate::syntax::json::Style;
use crate::syntax::json::line_indent;
use crate::syntax::{Document, FaultKind, Place};
use crate::text::{Span, TextEdit, json_string};

/// All that can be written at a cursor, best first.
#[derive(Default)]
pub struct Completions {
    /// What each of them replaces.
    pub span: Span,
    /// Whether that starts with a quote, which an editor then matches too.
    pub is_quoted: bool,
    /// The comma that the entry before needs as well.
    pub comma: Option<TextEdit>,
    /// The indentation of the cursor's line.
    pub indent: String,
    pub items: Vec<Completion>,
}

pub struct Completion {
    pub sort: Sort,
    pub label: String,
    pub detail: Option<String>,
    pub description: Option<String>,
    /// Its lines after the first lack [`Completions::indent`].
    pub text: String,
    /// The offsets in `text` at which something is left to type.
    pub stops: Vec<usize>,
}

impl Completions {
    /// Makes each one fit before the rest of the string that `offset` is in, for an editor that leaves that there.
    pub fn end_at(&mut self, offset: usize, document: &Document) {
        let rest = document.slice(Span::new(offset, self.span.end.max(offset)));
        if !self.is_quoted || !rest.ends_with('"') {
            return;
        }
        self.span.end = offset;
        self.items.retain_mut(|item| {
            let mut strings = serde_json::Deserializer::from_str(&item.text).into_iter::<String>();
            let is_string = strings.next().is_some_and(|first| first.is_ok());
            let whole = item.text.strip_suffix(&*rest).filter(|_| rest == "\"").map(str::len);
            item.text.truncate(whole.unwrap_or(strings.byte_offset().saturating_sub(1)));
            item.stops.retain(|&stop| stop <= item.text.len());
            is_string
        });
    }
}

pub fn complete(file: Open, offset: usize, now: Timestamp) -> Completions {
    let document = file.document;
    if document.faults().first().is_some_and(|fault| fault.kind == FaultKind::Blank) {
        return Completions {
            span: Span::empty(offset),
            items: skeleton(file, now).into_iter().collect(),
            ..Completions::default()
        };
    }
    let Some(cursor) = Cursor::at(document, offset) else { return Completions::default() };
    let trail = cursor.tidy.trail(cursor.word.start);
    let Some((_, holders)) =
        trail.split_last().filter(|(own, _)| own.key().is_some_and(str::is_empty) == cursor.is_key)
    else {
        return Completions::default();
    };
    let (schema, mut style) = (file.subject.format.schema(), Style::of(document));
    // An empty root shows no style, and a list that is on one line stays there.
    let line = |offset: usize| document.text().byte_to_line(offset);
    if holders.last().is_some_and(|holder| line(holder.span().start.min(offset)) == line(offset) && holder.count() > 1)
    {
        style.unit = None;
    }
    let mut items = match holders.last() {
        Some(&object) if cursor.is_key => keys(object, &schema.at(holders), &cursor, &style),
        Some(_) => {
            let applied = schema.at(holders).child(trail[holders.len()].key(), None);
            let slot = Slot { file, document: &cursor.tidy, trail: &trail, typed: &cursor.typed, now };
            let suggestions = if applied.is_evidence() { Vec::new() } else { slot.suggestions(&applied) };
            let fits = |suggestion: &Suggestion| !cursor.is_quoted || suggestion.sort != Sort::Skeleton;
            suggestions.into_iter().filter(fits).map(|suggestion| value(suggestion, &style)).collect()
        }
        None => Vec::new(),
    };
    if cursor.needs_comma_after() {
        items.iter_mut().for_each(|item| item.text.push(','));
    }
    Completions {
        span: cursor.word,
        is_quoted: cursor.is_quoted,
        comma: cursor.lacks_comma_at.map(|at| TextEdit::insert(at, ",")),
        indent: line_indent(document, offset),
        items,
    }
}

/// The fields that `object` lacks, the required ones first.
fn keys(object: Place, schema: &Applied, cursor: &Cursor, style: &Style) -> Vec<Completion> {
    let required = schema.required();
    let optional = schema.fields().into_iter().filter(|name| !required.contains(name));
    let member = |name: &str| {
        let field = Some(schema.child(Some(name), None)).filter(|field| !field.is_evidence())?;
        let (mut text, mut stops) = (json_string(name), Vec::new());
        if cursor.next != Some(':') {
            let (value, inner) = lay_out(&field.empty_value(), style);
            text.push_str(style.colon);
            stops.extend(inner.into_iter().map(|stop| stop + text.len()));
            text.push_str(&value);
        }
        Some(Completion {
            sort: Sort::Key,
            label: name.into(),
            detail: required.contains(&name).then(|| "required".into()),
            description: field.text("description").map(Into::into),
            text,
            stops,
        })
    };
    required.iter().copied().chain(optional).filter(|name| object.get(name).is_none()).filter_map(member).collect()
}

fn value(Suggestion { sort, label, value, detail }: Suggestion, style: &Style) -> Completion {
    let (text, mut stops) = lay_out(&value, style);
    // A folder is the start of a path, so the cursor stays inside its quotes.
    stops.extend((sort == Sort::Folder).then(|| text.len() - 1));
    Completion { sort, label, detail, description: None, text, stops }
}

/// `value` as text, with the inside of each empty string and container.
fn lay_out(value: &Value, style: &Style) -> (String, Vec<usize>) {
    fn blanks(place: Place, stops: &mut Vec<usize>) {
        if place.as_str() == Some("") || place.is_container() && place.count() == 0 {
            stops.push(place.span().start + 1);
        }
        place.entries().for_each(|entry| blanks(entry, stops));
    }
    let (text, mut stops) = (style.lay_out(&value.to_string(), Some("")), Vec::new());
    Document::json(&text).root().into_iter().for_each(|root| blanks(root, &mut stops));
    (text, stops)
}

/// A whole file to start from.
fn skeleton(Open { subject, document, workspace }: Open, now: Timestamp) -> Option<Completion> {
    let (format, schema) = (&subject.format, subject.format.schema().at(&[]));
    let from_task = || {
        let (path, result) = format.behaviour().draft(&subject.project, workspace, now)?.ok()?;
        (path == subject.path).then_some(result)
    };
    let whole = format.template(&subject.project, now).or_else(from_task).unwrap_or_else(|| schema.empty_value());
    let (text, stops) = lay_out(&whole, &Style::of(document));
    (whole.is_object() || whole.is_array()).then(|| Completion {
        sort: Sort::Skeleton,
        label: format!("New {}", format.kind()),
        detail: None,
        description: schema.text("description").map(Into::into),
        text,
        stops,
    })
}
