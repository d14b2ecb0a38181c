//! Reading a whole text, and the damage that concerns all of it: a code fence, merge markers, tabs and a
//! second document.

use super::Yaml;
use super::events::{Reader, Refusal, Stop};
use super::lines::{
    BLANKS, Line, WHITE_SPACE, colon, indentation, is_item, is_trivia, line_end, next_line, split, starts_with_word,
    without_comment,
};
use super::recover::{Reading, Recovery};
use super::remap::Mended;
use crate::syntax::{Built, Fault, FaultKind};
use crate::text::{Span, TextEdit};

/// The widths that a tab may have been meant to have, likeliest first.
const TAB_WIDTHS: [usize; 3] = [2, 4, 8];

/// What was read of a text.
#[derive(Default)]
pub(super) struct Whole {
    pub root: Option<Built>,
    /// Those that lie in no entry.
    pub outer_faults: Vec<Fault>,
    pub has_anchors: bool,
}

impl Whole {
    pub fn read(yaml: &Yaml, text: &str) -> Self {
        read(yaml, text, &[padding, fence, conflicts, tabs]).unwrap_or_else(|limit| Self {
            outer_faults: vec![Fault::new(limit, Span::empty(0), false, [])],
            ..Self::default()
        })
    }

    /// Every fault, in text order.
    pub fn faults(&self) -> Vec<Fault> {
        let mut faults = self.outer_faults.clone();
        self.root.iter().for_each(|root| root.place().collect_faults(&mut faults));
        faults.sort_by_key(|fault| fault.span.start);
        faults
    }

    fn moved_back(self, mended: &Mended, faults: impl IntoIterator<Item = Fault>) -> Self {
        let inner = self.outer_faults.into_iter().map(|fault| mended.fault(fault));
        let outer_faults = faults.into_iter().chain(inner).collect();
        Self { root: self.root.map(|root| mended.root(&root)), outer_faults, ..self }
    }
}

/// Reads a text past one kind of damage, if it has that. The function that it gets reads the mended copy.
type Step = fn(&str, &dyn Fn(&str) -> Reading<Whole>) -> Reading<Option<Whole>>;

fn read(yaml: &Yaml, text: &str, steps: &[Step]) -> Reading<Whole> {
    let mut reader = Reader::new(yaml, text.len());
    let refusal = match reader.parse(text, 0, &[]) {
        Ok(root) => return Ok(Whole { root, outer_faults: Vec::new(), has_anchors: reader.anchors.are_used() }),
        Err(Stop::Limit(limit)) => return Err(limit),
        Err(Stop::Invalid(refusal)) => refusal,
    };
    for (index, step) in steps.iter().enumerate() {
        if let Some(whole) = step(text, &|mended| read(yaml, mended, &steps[index + 1..]))? {
            return Ok(whole);
        }
    }
    by_entries(yaml, text, &refusal)
}

fn by_entries(yaml: &Yaml, text: &str, refusal: &Refusal) -> Reading<Whole> {
    let mut lines = Line::all(text, Span::new(text.len() - text.trim_start_matches('\u{feff}').len(), text.len()));
    let is_preamble = |line: &Line| line.column == 0 && line.text.starts_with('%');
    let mut start = lines.iter().take_while(|line| is_preamble(line)).count();
    start += usize::from(lines.get(start).is_some_and(|line| line.column == 0 && without_comment(line.text) == "---"));
    let is_marker = |line: &Line| line.column == 0 && is_document_marker(line.text);
    let end = lines[start..].iter().position(is_marker).map_or(lines.len(), |marker| start + marker);
    let outer_faults = second_document(text, &lines[end..]).filter(|_| start < end).into_iter().collect();

    let mut reader = Reader::new(yaml, text.len());
    let root = Recovery { reader: &mut reader, text, is_part: false }.block(&mut lines[start..end], None, 0)?;
    let mut whole = Whole { root, outer_faults, has_anchors: reader.anchors.are_used() };
    if whole.root.is_none() || reader.excused == 0 && whole.faults().is_empty() {
        whole.outer_faults = vec![refusal.fault(text, Span::new(0, text.trim_end_matches(WHITE_SPACE).len()))];
    }
    Ok(whole)
}

fn is_document_marker(line: &str) -> bool {
    starts_with_word(line, "---") || starts_with_word(line, "...")
}

/// The fault of the lines from the end of the first document on, unless they only mark that end.
fn second_document(text: &str, lines: &[Line]) -> Option<Fault> {
    let first = lines.iter().find(|line| without_comment(line.text) != "...")?;
    Some(match lines {
        [only] if only.span().len() == 3 => {
            let message = "This line starts a second, empty document, and readers expect one";
            let edit = TextEdit::delete(Span::new(only.start, next_line(text, only.start)));
            Fault::described(only.span(), message, "Remove the '---'", true, [edit])
        }
        _ => Fault::described(first.span(), "A second document starts here, and readers expect one", "", false, []),
    })
}

/// Whether a line can change how the text is read beyond the entry that it lies in.
pub(super) fn reaches_far(line: &str) -> bool {
    match line.as_bytes().first() {
        Some(b'%' | b'`' | b'~' | b'<' | b'=' | b'>' | b'|' | 0xef) => true,
        Some(b'-' | b'.') if is_document_marker(line) => true,
        _ => {
            let content = &line[indentation(line)..];
            content.starts_with('\t') || starts_with_word(content, "?") || content.ends_with('\0')
        }
    }
}

fn padding(text: &str, read: &dyn Fn(&str) -> Reading<Whole>) -> Reading<Option<Whole>> {
    let padding = Span::new(text.trim_end_matches('\0').len(), text.len());
    if padding.len() == 0 {
        return Ok(None);
    }
    // A line that the padding interrupts may be cut short.
    let is_certain = text[..padding.start].ends_with('\n');
    let mut whole = read(&text[..padding.start])?;
    whole.outer_faults.push(Fault::new(FaultKind::NulPadding, padding, is_certain, [TextEdit::delete(padding)]));
    Ok(Some(whole))
}

fn fence(text: &str, read: &dyn Fn(&str) -> Reading<Whole>) -> Reading<Option<Whole>> {
    let mut lines = split(text).filter(|(_, line)| !line.trim_matches(BLANKS).is_empty());
    let is_fence = |&(_, line): &(usize, &str)| {
        let info = line.trim_start_matches(['`', '~']);
        line.len() - info.len() >= 3 && info.trim_matches(BLANKS).chars().all(char::is_alphanumeric)
    };
    let Some(opener) = lines.next().filter(is_fence) else { return Ok(None) };
    let whole_line = |(start, _)| TextEdit::delete(Span::new(start, next_line(text, start)));
    let edits: Vec<TextEdit> = [opener].into_iter().chain(lines.last().filter(is_fence)).map(whole_line).collect();
    let mended = Mended::new(text, 0, &edits);
    // Without its second fence the text may have been cut off.
    let fault =
        Fault::new(FaultKind::CodeFence, Span::new(opener.0, line_end(text, opener.0)), edits.len() == 2, edits);
    Ok(Some(read(&mended.text)?.moved_back(&mended, [fault])))
}

/// The first character of a line that git wrote into a conflict.
pub(in crate::syntax) fn conflict_marker(line: &str) -> Option<char> {
    let first = line.chars().next().filter(|first| "<|=>".contains(*first))?;
    let label = line.trim_start_matches(first);
    (line.len() - label.len() >= 7 && (label.is_empty() || label.starts_with(WHITE_SPACE))).then_some(first)
}

/// Reads our side of each conflict.
fn conflicts(text: &str, read: &dyn Fn(&str) -> Reading<Whole>) -> Reading<Option<Whole>> {
    let (mut faults, mut edits, mut theirs) = (Vec::new(), Vec::new(), None);
    let mut is_inside = false;
    for (start, line) in split(text) {
        let Some(marker) = conflict_marker(line) else { continue };
        let next = next_line(text, start);
        match marker {
            '<' if theirs.is_none() => {
                faults.push(Fault::new(FaultKind::Conflict, Span::new(start, start + line.len()), false, []));
                edits.push(TextEdit::delete(Span::new(start, next)));
                is_inside = true;
            }
            '|' | '=' if is_inside => theirs = theirs.or(Some(start)),
            '>' if is_inside => {
                edits.push(TextEdit::delete(Span::new(theirs.take().unwrap_or(start), next)));
                is_inside = false;
            }
            _ => {}
        }
    }
    if faults.is_empty() {
        return Ok(None);
    }
    edits.extend(theirs.map(|start| TextEdit::delete(Span::new(start, text.len()))));
    let mut mended = Mended::new(text, 0, &edits);
    mended.drops_entries = true;
    Ok(Some(read(&mended.text)?.moved_back(&mended, faults)))
}

/// Reads tabs as the width that leaves the fewest faults. That is certain if no other width reads as well, and otherwise.
fn tabs(text: &str, read: &dyn Fn(&str) -> Reading<Whole>) -> Reading<Option<Whole>> {
    let indents = tab_indents(text);
    let is_entry = |indent: &&Span| {
        let line = &text[indent.end..line_end(text, indent.end)];
        is_item(line) || colon(line).is_some()
    };
    let Some(&first) = indents.iter().find(is_entry) else { return Ok(None) };
    let mut readings = Vec::new();
    for width in TAB_WIDTHS {
        let spaces =
            |span: &Span| TextEdit::replace(*span, text[span.start..span.end].replace('\t', &" ".repeat(width)));
        let edits: Vec<TextEdit> = indents.iter().map(spaces).collect();
        let mended = Mended::new(text, 0, &edits);
        let whole = read(&mended.text)?;
        readings.push((whole.faults().len(), whole, mended, edits));
    }
    readings.sort_by_key(|reading| reading.0);
    let (fewest, whole, mended, edits) = readings.remove(0);
    let agrees = |other: &Whole| {
        whole.root.as_ref().zip(other.root.as_ref()).is_some_and(|(a, b)| a.place().same_value(b.place()))
    };
    let is_certain = readings.iter().all(|(faults, other, ..)| *faults > fewest || agrees(other));
    let fault = Fault::described(
        first,
        "YAML is indented with spaces, never with tabs",
        "Indent with spaces",
        is_certain,
        edits,
    );
    Ok(Some(whole.moved_back(&mended, [fault])))
}

/// Each indentation that has a tab, except inside a block scalar, where a tab after the spaces is text.
fn tab_indents(text: &str) -> Vec<Span> {
    let (mut indents, mut header_column) = (Vec::new(), None);
    for (start, line) in split(text).filter(|(_, line)| !line.trim_matches(BLANKS).is_empty()) {
        if header_column.is_some_and(|column| indentation(line) > column) {
            continue;
        }
        let content = line.trim_start_matches(BLANKS);
        let indent = &line[..line.len() - content.len()];
        if indent.contains('\t') && !is_trivia(content) {
            indents.push(Span::new(start, start + indent.len()));
        }
        let header = without_comment(content).trim_end_matches(|c: char| c.is_ascii_digit() || "+-".contains(c));
        header_column = (header.ends_with(" |") || header.ends_with(" >")).then_some(indent.len());
    }
    indents
}
