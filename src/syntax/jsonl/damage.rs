//! A line that is not one JSON value: what can still be read of it, and how it is mended.

use serde::de::IgnoredAny;

use crate::syntax::json::source::{Source, is_line_end, is_space};
use crate::syntax::json::{Style, container_length, mends, sound_value};
use crate::syntax::tree::Node;
use crate::syntax::{Document, Fault, FaultKind, Mend, Place, Value};
use crate::text::{Span, TextEdit};

/// How many places in a torn line are tried as the start of the next record.
const MOST_RESTARTS: usize = 16;

/// The records and faults of one or more lines, at absolute offsets.
pub(super) struct Damaged {
    pub records: Vec<(usize, Node)>,
    pub faults: Vec<Fault>,
    pub end: usize,
}

/// Reads `text`, the line at `start` less the spaces around it.
pub(super) fn read(source: &mut Source, start: usize, text: &str, searched_to: &mut usize) -> Damaged {
    let mut line = Line { source, text, span: Span::new(start, start + text.len()) };
    line.marker()
        .or_else(|| line.several_records())
        .or_else(|| line.first_of_several(searched_to))
        .or_else(|| line.torn())
        .unwrap_or_else(|| line.broken_record())
}

struct Line<'s, 'a> {
    source: &'s mut Source<'a>,
    text: &'s str,
    span: Span,
}

fn is_unfinished(json: &str) -> bool {
    serde_json::from_str::<IgnoredAny>(json).is_err_and(|error| error.is_eof())
}

impl Line<'_, '_> {
    fn only(&self, fault: Fault, record: Option<Node>) -> Damaged {
        let records = record.map(|record| (self.span.start, record)).into_iter().collect();
        Damaged { records, end: self.span.end.max(fault.span.end), faults: vec![fault] }
    }

    fn unreadable(&self) -> Option<Node> {
        Some(Node::new(self.span.len(), Value::Unreadable))
    }

    /// The line's end, which is empty at the end of the text.
    fn line_end(&mut self) -> Span {
        let start = self.source.find(self.span.end, is_line_end);
        let length =
            if self.source.starts_with(start, "\r\n") { 2 } else { usize::from(self.source.byte(start).is_some()) };
        Span::new(start, start + length)
    }

    fn removal(&mut self) -> TextEdit {
        TextEdit::delete(Span::new(self.span.start, self.line_end().end))
    }

    /// The next line after `at` that is not blank.
    fn line_after(&mut self, at: usize) -> Option<Span> {
        let start = self.source.find(at, |byte| !is_space(byte));
        self.source.byte(start)?;
        Some(Span::new(start, self.source.find(start, is_line_end)))
    }

    /// A line that holds no record. Of a merge conflict our side is read, and the rest skipped.
    fn marker(&mut self) -> Option<Damaged> {
        let text = self.text;
        let starts_with = |starts: &[&str]| starts.iter().any(|start| text.starts_with(start));
        let (kind, certain) = match () {
            () if starts_with(&["<<<<<<<"]) => {
                return Some(self.only(Fault::new(FaultKind::Conflict, self.span, false, []), None));
            }
            () if starts_with(&["|||||||", "=======", ">>>>>>>"]) => {
                let span = Span::new(self.span.start, self.conflict_end().unwrap_or(self.span.end));
                return Some(self.only(Fault::new(FaultKind::ConflictEnd, span, false, []), None));
            }
            () if starts_with(&["```"]) && !text.contains(['{', '[']) => (FaultKind::CodeFence, true),
            () if starts_with(&["...", "…", "// ...", "# ..."]) => (FaultKind::Placeholder, false),
            // A record that was commented out is data.
            () if starts_with(&["//", "#"]) => (FaultKind::Comment, !text.contains('{')),
            () if text.bytes().all(|byte| byte == 0) && self.source.ends_text(self.span.end) => {
                (FaultKind::NulPadding, true)
            }
            () => return None,
        };
        let removal = self.removal();
        Some(self.only(Fault::new(kind, self.span, certain, [removal]), None))
    }

    /// The end of the marker that closes the conflict in which this line stands.
    fn conflict_end(&mut self) -> Option<usize> {
        let mut line = self.span;
        while !self.source.starts_with(line.start, ">>>>>>>") {
            line = self.line_after(line.end)?;
            let is_own_divider = self.text.starts_with('|') && self.source.starts_with(line.start, "=======");
            let is_marker =
                ["<<<<<<<", "|||||||", "======="].iter().any(|marker| self.source.starts_with(line.start, marker));
            if is_marker && !is_own_divider {
                return None;
            }
        }
        Some(line.end)
    }

    /// Sound records with nothing but commas between and after them.
    fn several_records(&mut self) -> Option<Damaged> {
        let mut damaged = Damaged { records: Vec::new(), faults: Vec::new(), end: self.span.end };
        let (mut rest, mut breaks) = (self.text, Vec::new());
        while !rest.is_empty() {
            let (start, length) = (self.span.end - rest.len(), container_length(rest)?);
            damaged.records.push((start, sound_value(&rest[..length])?));
            rest = rest[length..].trim_start_matches([' ', '\t', ',']);
            breaks.push(Span::new(start + length, self.span.end - rest.len()));
        }
        let commas = breaks.pop().filter(|last| last.len() > 0);
        if let Some(first) = breaks.first() {
            let line_end = Style::line_end_of(self.source.text);
            let edits: Vec<_> = breaks.iter().map(|&gap| TextEdit::replace(gap, line_end)).collect();
            damaged.faults.push(Fault::new(FaultKind::SharedLine, Span::new(first.end, first.end + 1), true, edits));
        }
        damaged.faults.extend(
            commas.map(|commas| Fault::new(FaultKind::CommaAfterRecord, commas, true, [TextEdit::delete(commas)])),
        );
        Some(damaged)
    }

    /// A value that goes on below: laid out over several lines, or with a raw line break in a string.
    fn first_of_several(&mut self, searched_to: &mut usize) -> Option<Damaged> {
        if self.span.start < *searched_to || !self.text.starts_with(['{', '[']) || !is_unfinished(self.text) {
            return None;
        }
        let (mut scan, mut line, mut edits) = (Nesting::default(), self.span, Vec::new());
        let (mut joined, mut has_raw_break) = (String::new(), false);
        loop {
            let text = self.source.slice(line);
            joined.push_str(&text);
            *searched_to = line.end;
            if scan.closes_in(&text) {
                break;
            }
            let next = self.line_after(line.end)?;
            // Inside an object, a line that starts a record shows that this one was never finished.
            let starts_record =
                self.source.starts_with(next.start, "{\"") && self.source.byte(next.start - 1).is_some_and(is_line_end);
            if starts_record && self.text.starts_with('{') {
                return None;
            }
            let gap = Span::new(line.end, next.start);
            let spelt = if scan.is_in_string { escaped_space(&self.source.slice(gap)) } else { String::new() };
            joined.push_str(&spelt);
            edits.push(TextEdit::replace(gap, spelt));
            (line, has_raw_break) = (next, has_raw_break || scan.is_in_string);
        }
        sound_value(joined.trim_end_matches([' ', '\t', ',']))?;
        let (opener, whole) = (Span::new(self.span.start, self.span.start + 1), Span::new(self.span.start, line.end));
        let is_whole_file = self.span.start == 0 && self.source.ends_text(line.end);
        let fault = match () {
            () if self.text.starts_with('[') => Fault::new(FaultKind::ArrayOfRecords, opener, false, []),
            () if has_raw_break => Fault::new(FaultKind::RawLineBreak, self.span, false, edits),
            // A file that is one such value may be a JSON document.
            () => Fault::new(FaultKind::SpreadRecord, opener, !is_whole_file, edits),
        };
        let text = self.source.slice(whole);
        let record =
            sound_value(text.trim_end_matches([' ', '\t', ','])).filter(|_| fault.kind == FaultKind::SpreadRecord);
        let record = record.unwrap_or(Node::new(whole.len(), Value::Unreadable));
        Some(Damaged { end: whole.end, ..self.only(fault, Some(record)) })
    }

    /// Half a record, and a whole one that was appended to it after the write had broken off.
    fn torn(&mut self) -> Option<Damaged> {
        let text = self.text;
        let first_key = text.split_inclusive("\":").next()?;
        let (length, record) =
            text.match_indices("{\"").skip_while(|&(at, _)| at == 0).take(MOST_RESTARTS).find_map(|(at, _)| {
                let head = text[..at].trim_end_matches('\0');
                let may_be_inside = head.trim_end().ends_with([':', '[', ',']) && !text[at..].starts_with(first_key);
                let is_torn = !may_be_inside && (head.is_empty() || head.starts_with('{') && is_unfinished(head));
                is_torn.then(|| Some((at, sound_value(&text[at..])?)))?
            })?;
        let half = Span::new(self.span.start, self.span.start + length);
        let fault = Fault::new(FaultKind::TornRecord, half, false, [TextEdit::delete(half)]);
        let records = vec![(half.start, Node::new(length, Value::Unreadable)), (half.end, record)];
        Some(Damaged { records, faults: vec![fault], end: self.span.end })
    }

    /// Leaves the line to JSON's recovery, as one fault.
    fn broken_record(&mut self) -> Damaged {
        let (line, start) = (Document::json(self.text), self.span.start);
        if let Some(limit) = line.faults().iter().find(|fault| fault.kind.is_limit()) {
            return self.only(limit.clone().moved(|span| span.shifted(start)), self.unreadable());
        }
        let root = line.root().filter(|root| root.is_container());
        let (Some(root), Some(first), Some(record)) = (root, line.faults().first(), line.tree.root.clone()) else {
            let removal = self.removal();
            return self.only(Fault::new(FaultKind::StrayLine, self.span, false, [removal]), self.unreadable());
        };
        let ends_in_value = std::iter::successors(Some(root), |place| place.last_entry())
            .last()
            .is_some_and(|last: Place| matches!(last.value(), Value::CutOff));
        // A line end after a whole value shows that the writer only forgot a bracket.
        let is_last = self.source.ends_text(self.span.end);
        let is_cut =
            root.is_cut_off() && (root.count() == 0 || is_last && (ends_in_value || self.line_end().len() == 0));
        let fault = if is_cut {
            let kind = if is_last { FaultKind::CutRecord } else { FaultKind::TornRecord };
            Fault::new(kind, self.span, false, [self.removal()])
        } else {
            // Dropping a second record or a tail would lose more than a person expects of a repair.
            let drops_text = |fault: &Fault| fault.kind.follows_document() || fault.kind == FaultKind::WrittenTwice;
            let mend = mends(&line).into_iter().next().filter(|_| !line.faults().iter().any(drops_text));
            let (kind, span) = match first.kind {
                kind if kind.is_cut() => (FaultKind::UnfinishedRecord, first.span),
                _ if drops_text(first) => (FaultKind::TextAfterRecord, first.span),
                kind => (kind, first.span),
            };
            let fault = match mend {
                Some(Mend { edits, risks }) => Fault::new(kind, span, risks.is_empty(), edits),
                None => Fault::new(kind, span, false, self.break_after_first_record()),
            };
            fault.moved(|span| span.shifted(start))
        };
        let (offset, record) = record;
        Damaged { records: vec![(start + offset, record)], ..self.only(fault, None) }
    }

    /// Puts what follows a sound record on a line of its own, for the next round. Relative to the line.
    fn break_after_first_record(&self) -> Vec<TextEdit> {
        let line_end = Style::line_end_of(self.source.text);
        container_length(self.text).map(|end| TextEdit::insert(end, line_end)).into_iter().collect()
    }
}

/// White space as it is written inside a string. A line end is the file's, not the value's.
fn escaped_space(gap: &str) -> String {
    gap.replace("\r\n", "\n").replace(['\r', '\n'], "\\n").replace('\t', "\\t")
}

/// Follows strings and brackets from line to line.
#[derive(Default)]
struct Nesting {
    depth: usize,
    is_in_string: bool,
}

impl Nesting {
    /// Whether the first bracket is closed by the end of `line`.
    fn closes_in(&mut self, line: &str) -> bool {
        let mut bytes = line.bytes();
        while let Some(byte) = bytes.next() {
            match (byte, self.is_in_string) {
                (b'"', _) => self.is_in_string = !self.is_in_string,
                (b'\\', true) => drop(bytes.next()),
                (b'{' | b'[', false) => self.depth += 1,
                (b'}' | b']', false) => self.depth = self.depth.saturating_sub(1),
                _ => {}
            }
        }
        self.depth == 0
    }
}
