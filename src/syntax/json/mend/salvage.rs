//! Closing a file that was cut off: every whole entry stays, and no half value does.

use crate::syntax::json::{Style, line_indent};
use crate::syntax::{Document, Mend, Place, value_count};
use crate::text::{Span, TextEdit, count, quoted};

/// The last entry of `container` that is whole or holds something whole.
fn last_kept(container: Place) -> Option<Place> {
    let last = container.last_entry()?;
    if !last.is_cut_off() || last_kept(last).is_some() {
        Some(last)
    } else {
        container.nth(last.index().checked_sub(1)?)
    }
}

pub(super) fn close(document: &Document, root: Place) -> Mend {
    // An opened container with nothing whole in it goes too: closed, it would claim to be empty.
    let spine: Vec<Place> =
        std::iter::successors(Some(root), |&place| last_kept(place).filter(|_| place.is_cut_off())).collect();
    let open: Vec<Place> = spine.iter().copied().filter(|place| place.is_cut_off()).collect();
    let start = spine.last().filter(|last| !last.is_cut_off()).map_or(root.opener().end, |last| last.span().end);

    let (style, text) = (Style::of(document), document.text());
    let mut closers = String::new();
    for container in open.iter().rev() {
        let first_line = container.nth(0).map(|first| text.byte_to_line(first.entry_span().start));
        if spine.len() > 1 && first_line > Some(text.byte_to_line(container.span().start)) {
            closers.extend([style.line_end, &line_indent(document, container.span().start)]);
        }
        closers.push(if container.is_object() { '}' } else { ']' });
    }
    if style.unit.is_some() {
        closers.push_str(style.line_end);
    }

    let list = open.iter().find(|container| container.is_array()).unwrap_or(&root);
    let whole = count(list.entries().filter(|entry| !entry.is_cut_off()).count(), "whole entry", "whole entries");
    let of = list.key().map(|key| format!(" of {}", quoted(key))).unwrap_or_default();
    let part =
        last_kept(*list).filter(|last| last.is_cut_off()).map(|last| format!(" and {} of the next", value_count(last)));
    let halves =
        std::iter::successors(Some(root), |place| place.last_entry()).filter(|place| place.is_cut_off()).count()
            > open.len();
    let dropped = if halves { "drop 1 half-written value and lose" } else { "lose" };
    let risk =
        format!("Close the cut-off file: keep {whole}{of}{}, {dropped} whatever followed", part.unwrap_or_default());
    Mend { edits: vec![TextEdit::replace(Span::new(start, text.len_bytes()), closers)], risks: vec![risk] }
}
