//! One character too many, which recovery would explain as several faults.

use ropey::Rope;

use super::parser::{FaultBudget, Halt};
use super::readings::Reading;
use super::reuse::OldTree;
use crate::syntax::fault::{Fault, FaultKind};
use crate::syntax::place::Place;
use crate::text::{Changes, Span, TextEdit};

/// How far from a fault the character is looked for, white space included.
const REACH: usize = 200;

/// The tree of `text` with one character read as white space, if that leaves no other fault.
pub(super) fn read(text: &Rope, old: Option<OldTree>) -> Option<Reading> {
    let Err(Halt::Faults(first)) = Reading::read(text, old, false, FaultBudget::Zero) else { return None };
    suspects(text, &first).into_iter().find_map(|suspect| without(text, old, suspect))
}

/// The characters on either side of where each fault starts, ends and would be mended, nearest first.
fn suspects(text: &Rope, faults: &[Fault]) -> Vec<Span> {
    let mut suspects = Vec::new();
    for fault in faults.iter().take(3) {
        for offset in [fault.span.start, fault.span.end].into_iter().chain(fault.edits.last().map(|edit| edit.span.end))
        {
            let at = text.byte_to_char(offset);
            let is_visible = |(_, character): &(usize, char)| !character.is_ascii_whitespace();
            let after = (at..).zip(text.chars_at(at)).take(REACH).filter(is_visible).take(2);
            let before = (0..at).rev().zip(text.chars_at(at).reversed()).take(REACH).filter(is_visible).take(2);
            suspects.extend(after.enumerate().chain(before.enumerate()));
        }
    }
    suspects.sort();
    let mut spans = Vec::new();
    for (_, (index, character)) in suspects {
        let span = Span::new(0, character.len_utf8()).shifted(text.char_to_byte(index));
        spans.extend(Some(span).filter(|span| !spans.contains(span)));
    }
    spans
}

fn without(text: &Rope, old: Option<OldTree>, suspect: Span) -> Option<Reading> {
    let (mut blanked, mut changes) = (text.clone(), old.map_or_else(Changes::default, |old| old.changes.clone()));
    TextEdit::replace(suspect, " ".repeat(suspect.len())).apply(&mut blanked, &mut changes);
    let old = old.map(|old| OldTree { changes: &changes, ..old });
    let mut tree = Reading::read(&blanked, old, false, FaultBudget::Zero).ok().filter(|tree| tree.faults.is_empty())?;
    let (start, root) = tree.root.as_ref()?;
    if is_in_token(Place::root(root, *start), suspect.start) {
        return None;
    }
    let kind = match text.byte(suspect.start) {
        b'}' | b']' => FaultKind::StrayCloser,
        _ => FaultKind::StrayCharacter,
    };
    tree.faults.push(Fault::new(kind, suspect, false, [TextEdit::delete(suspect)]));
    tree.blanked = Some(suspect.start);
    Some(tree)
}

fn is_in_token(root: Place, offset: usize) -> bool {
    let holds = |span: Span| (span.start..span.end).contains(&offset);
    std::iter::successors(Some(root), |place| place.entry_before(offset))
        .any(|place| place.key_span().is_some_and(holds) || !place.is_container() && holds(place.span()))
}
