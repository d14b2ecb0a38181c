//! Replacements of byte spans.

use std::time::{Duration, Instant};

use ropey::Rope;
use similar::{Algorithm, DiffTag, capture_diff_slices_deadline};

use super::{Changes, Span};

/// One replacement in a text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TextEdit {
    pub span: Span,
    pub text: String,
}

impl TextEdit {
    pub fn replace(span: Span, text: impl Into<String>) -> Self {
        Self { span, text: text.into() }
    }

    pub fn insert(at: usize, text: impl Into<String>) -> Self {
        Self::replace(Span::empty(at), text)
    }

    pub fn delete(span: Span) -> Self {
        Self::replace(span, "")
    }

    /// Applies the edit, and notes it in `changes`.
    pub fn apply(&self, text: &mut Rope, changes: &mut Changes) {
        let start = text.byte_to_char(self.span.start);
        text.remove(start..text.byte_to_char(self.span.end));
        text.insert(start, &self.text);
        changes.record(self.span, self.text.len());
    }
}

/// Applies edits that all refer to `text`. Of two that overlap, the later one is left out.
pub fn apply_edits(text: &Rope, edits: &[TextEdit]) -> (Rope, Changes) {
    let mut ordered: Vec<&TextEdit> = edits.iter().collect();
    ordered.sort_by_key(|edit| edit.span);
    let (mut edited, mut changes) = (text.clone(), Changes::default());
    let (mut reached, mut added, mut removed) = (0, 0, 0);
    for edit in ordered {
        if edit.span.start >= reached {
            let span = edit.span.shifted(added).relative_to(removed);
            TextEdit::replace(span, edit.text.as_str()).apply(&mut edited, &mut changes);
            (reached, added, removed) = (edit.span.end, added + edit.text.len(), removed + edit.span.len());
        }
    }
    (edited, changes)
}

/// Small edits that turn `old` into `new`: changed lines, trimmed to the characters that differ.
pub fn edits_between(old: &str, new: &str) -> Vec<TextEdit> {
    let (before, after): (Vec<&str>, Vec<&str>) =
        (old.split_inclusive('\n').collect(), new.split_inclusive('\n').collect());
    // Past the deadline the edits are coarser, never wrong.
    let deadline = Instant::now() + Duration::from_millis(500);
    let mut edits = Vec::new();
    let mut at = 0;
    for step in capture_diff_slices_deadline(Algorithm::Myers, &before, &after, Some(deadline)) {
        let length: usize = before[step.old_range()].iter().map(|line| line.len()).sum();
        if step.tag() != DiffTag::Equal {
            edits.push(trimmed(at, &old[at..at + length], &after[step.new_range()].concat()));
        }
        at += length;
    }
    edits
}

fn trimmed(at: usize, old: &str, new: &str) -> TextEdit {
    fn shared(pairs: impl Iterator<Item = (char, char)>) -> usize {
        pairs.take_while(|(left, right)| left == right).map(|(same, _)| same.len_utf8()).sum()
    }
    // No position lies between CR and LF, so an edit must not start or end there.
    let mut head = shared(old.chars().zip(new.chars()));
    head -= usize::from(old[..head].ends_with('\r'));
    let mut tail = shared(old[head..].chars().rev().zip(new[head..].chars().rev()));
    tail -=
        usize::from(tail > 0 && old[..old.len() - tail].ends_with('\r') && old[old.len() - tail..].starts_with('\n'));
    TextEdit::replace(Span::new(at + head, at + old.len() - tail), &new[head..new.len() - tail])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_diff_touches_only_what_differs() {
        let (old, new) = ("{\r\n  \"é\": 1,\r\n  \"b\": 2\r\n}", "{\r\n  \"é\": 7,\r\n  \"b\": 2\r\n}");
        let edits = edits_between(old, new);
        assert_eq!(edits, [TextEdit::replace(Span::new(11, 12), "7")]);
        assert_eq!(apply_edits(&Rope::from(old), &edits).0, new);
    }
}
