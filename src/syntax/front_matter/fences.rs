//! Finding the `---` lines, also when one is out of place or missing.

use std::borrow::Cow;

use ropey::Rope;

use super::FrontMatter;
use crate::syntax::Fault;
use crate::syntax::yaml::lines::{colon, is_item, is_trivia};
use crate::syntax::yaml::whole::conflict_marker;
use crate::text::{Span, TextEdit};

/// Where the front matter of a text lies.
pub struct Fenced {
    /// The lines between the two `---`.
    pub yaml: Span,
    pub body: usize,
    pub(super) faults: Vec<Fault>,
}

/// Each line with its break.
fn lines(text: &Rope, start: usize) -> impl Iterator<Item = (Span, Cow<'_, str>)> {
    text.lines_at(text.byte_to_line(start)).scan(start, |at, line| {
        *at += line.len_bytes();
        Some((Span::new(*at - line.len_bytes(), *at), line.into()))
    })
}

fn is_fence(line: &str) -> bool {
    line.trim_start_matches('\u{feff}').trim_end() == "---"
}

impl FrontMatter {
    /// None if the text has no front matter.
    pub fn find(&self, text: &Rope) -> Option<Fenced> {
        let (opener, first) =
            lines(text, 0).find(|(_, line)| !line.trim().is_empty()).filter(|(_, line)| is_fence(line))?;
        let inside = || lines(text, opener.end).filter(|_| opener.end < text.len_bytes());
        let has_key = inside()
            .find(|(_, line)| !is_trivia(line))
            .is_some_and(|(_, line)| starts_member(&line) || conflict_marker(&line).is_some());
        let closer = inside().find(|(_, line)| is_fence(line) || self.closes_at_any_dashes && line.starts_with("---"));
        // Otherwise the dashes are a horizontal rule.
        if !has_key && (self.starts_with_key || opener.start > 0 || closer.is_none() && !self.may_run_to_end) {
            return None;
        }
        let (end, body) =
            closer.as_ref().map_or((text.len_bytes(), text.len_bytes()), |(line, _)| (line.start, line.end));
        let mut fenced = Fenced { yaml: Span::new(opener.end, end), body, faults: Vec::new() };
        let dashes = Span::new(opener.start, opener.start + first.trim_end().len());
        if opener.start > 0 {
            let blank = Span::new(0, opener.start);
            let message = "Blank lines come before the front matter, so readers do not see it";
            fenced.faults.push(Fault::described(
                blank,
                message,
                "Remove the blank lines",
                true,
                [TextEdit::delete(blank)],
            ));
        }
        let own_end = own_lines_end(text, fenced.yaml);
        let is_unclosed = closer.is_none() || has_key && self.closes_at_rule(text, fenced.yaml, own_end);
        if is_unclosed && !self.may_run_to_end {
            let line_break = &first[first.trim_end_matches(['\r', '\n']).len()..];
            let ends_line = matches!(text.byte(own_end - 1), b'\r' | b'\n');
            let edit = TextEdit::insert(
                own_end,
                if ends_line { format!("---{line_break}") } else { format!("{line_break}---") },
            );
            let message = "The front matter is never closed by a second '---' line";
            fenced.faults.push(Fault::described(
                dashes,
                message,
                "Close the front matter after its last key",
                false,
                [edit],
            ));
            (fenced.yaml.end, fenced.body) = (own_end, own_end);
        }
        Some(fenced)
    }

    /// Whether the line after `yaml` is a horizontal rule in the body, as it is when the real closing line is lost:
    /// a blank line ends the keys, and what follows is not YAML.
    fn closes_at_rule(&self, text: &Rope, yaml: Span, own_end: usize) -> bool {
        let rest: Vec<_> =
            lines(text, own_end).take_while(|(span, _)| span.start < yaml.end).map(|(_, line)| line).collect();
        let is_blank = |line: Option<&Cow<str>>| line.is_some_and(|line| line.trim().is_empty());
        let starts_body = is_blank(rest.first()) || rest.first().is_some_and(|line| line.starts_with('#'));
        starts_body
            && is_blank(rest.last())
            && self.yaml.read_span(text, yaml).1.iter().any(|fault| fault.span.start >= own_end)
    }
}

/// A key of one word, as a sentence with a colon in it is not.
fn starts_member(line: &str) -> bool {
    let line = line.trim_start_matches(' ');
    colon(line).is_some_and(|colon| line.starts_with(['"', '\'']) || !line[..colon].trim_end().contains(' '))
}

/// The end of the last line in `span` that reads as front matter.
fn own_lines_end(text: &Rope, span: Span) -> usize {
    let (mut end, mut takes_items, mut after_comment, mut after_blank) = (span.start, false, false, false);
    for (line_span, line) in lines(text, span.start).take_while(|(line, _)| line.start < span.end) {
        let is_blank = line.trim().is_empty();
        // A comment that stands alone between blank lines is a heading.
        if is_blank && after_comment && end > span.start {
            break;
        }
        if is_blank || line.starts_with('#') {
            (after_comment, after_blank) = (!is_blank, after_blank || is_blank);
            continue;
        }
        if !line.starts_with([' ', '\t', ']', '}']) && conflict_marker(&line).is_none() {
            match colon(&line) {
                Some(colon) if !after_blank || starts_member(&line) => takes_items = is_trivia(&line[colon + 1..]),
                _ if takes_items && is_item(&line) && !after_blank => {}
                _ => break,
            }
        }
        (end, after_comment, after_blank) = (line_span.end, false, false);
    }
    end
}

/// The first marker of a merge conflict that holds the opening line, as when both sides created the file.
pub(super) fn conflict_around(text: &Rope) -> Option<Span> {
    let mut lines = lines(text, 0);
    let (_, first) = lines.next().filter(|(_, line)| conflict_marker(line) == Some('<'))?;
    lines.next().filter(|(_, line)| is_fence(line)).map(|_| Span::new(0, first.trim_end().len()))
}
