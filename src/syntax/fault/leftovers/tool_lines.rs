//! Whole lines that a tool wrote: a reader's notice that it shows only a part, or an editor's marker.

use ropey::Rope;

use super::{LONGEST_LINE, Line};
use crate::syntax::{Fault, FaultKind};
use crate::text::TextEdit;

const CONFLICT_MARKERS: [&str; 4] = ["<<<<<<<", "|||||||", "=======", ">>>>>>>"];
const OTHER_MARKERS: [&str; 8] = [
    "------- SEARCH",
    "+++++++ REPLACE",
    "*** Begin ",
    "*** End ",
    "*** Add File",
    "*** Update File",
    "@@",
    "\\ No newline",
];

/// A fault for each of the lines `suspects` that a tool wrote.
pub(super) fn among(text: &Rope, suspects: &[usize], faults: &[Fault]) -> Vec<Fault> {
    let has_conflict = std::cell::LazyCell::new(|| has_whole_conflict(text, faults));
    let fault = |line: Line| {
        let words = Some(line.head.trim()).filter(|_| line.span.len() < LONGEST_LINE)?;
        let kind = match () {
            () if starts_with_any(&line.head, &CONFLICT_MARKERS) => {
                (!*has_conflict).then_some(FaultKind::EditMarker)?
            }
            () if is_notice(words) => FaultKind::Notice,
            () if is_marker(words) => FaultKind::EditMarker,
            () => return None,
        };
        Some(Fault::new(kind, line.start(line.head.len()), false, [TextEdit::delete(line.span)]))
    };
    suspects.iter().filter_map(|&index| fault(Line::of(text, index)?)).collect()
}

fn starts_with_any(line: &str, starts: &[&str]) -> bool {
    starts.iter().any(|start| line.starts_with(start))
}

/// Whether there are markers around two sides, which only a merge may resolve.
fn has_whole_conflict(text: &Rope, faults: &[Fault]) -> bool {
    let first = faults.iter().find(|fault| fault.kind == FaultKind::Conflict).map_or(0, |fault| fault.span.start);
    let mut lines = text.lines_at(text.byte_to_line(first));
    b"<=>".iter().all(|&marker| lines.any(|line| line.bytes().take_while(|&byte| byte == marker).count() >= 7))
}

/// As `[Lines 1-17 of 26 shown]`, `... (120 lines truncated)` and `<response clipped>` are.
fn is_notice(line: &str) -> bool {
    let line = line.to_lowercase();
    let mentions = |words: &[&str]| words.iter().any(|word| line.contains(word));
    let is_set_apart = starts_with_any(&line, &["[", "(", "<", "...", "…", "--", "**"])
        || starts_with_any(
            &line,
            &["warning: truncated", "showing ", "output truncated", "file truncated", "content truncated"],
        );
    let is_data = starts_with_any(&line, &["[\"", "[{", "[[", "['"]) || line.contains("\":");
    let has_amount = line.contains(|c: char| c.is_ascii_digit()) && mentions(&["line", "char", "byte", "token"]);
    let tells_of_more = mentions(&["truncat", "clipped", "--more--", "more lines", "end of file"])
        || has_amount
            && mentions(&["more", "show", "total", " of ", "remain", "offset", "omitted", "hidden", "elided", "+"]);
    is_set_apart && !is_data && tells_of_more
}

/// A line of a patch's frame, the end of a here-document, or a tag of the tool call that held the text.
fn is_marker(line: &str) -> bool {
    let tag = line.strip_prefix('<').and_then(|rest| rest.strip_suffix('>'));
    let is_name =
        |name: &str| !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphabetic() || b"_-:".contains(&byte));
    starts_with_any(line, &OTHER_MARKERS)
        || line == "EOF"
        || tag.is_some_and(|tag| is_name(tag.trim_start_matches('/')))
}
