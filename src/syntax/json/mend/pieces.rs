//! A file that is several sound values in a row: versions of one document, a document and entries
//! that were appended after its closing bracket, or entries without their array.

use foldhash::HashSet;

use crate::syntax::json::root::is_version_of;
use crate::syntax::json::{Style, container_length, render};
use crate::syntax::{Document, FaultKind, Mend, NewEntry, Place, value_count, values_in};
use crate::text::{Span, TextEdit, count, quoted};

/// How deep in a document the list is looked for that appended entries were meant for.
const DEEPEST_LIST: usize = 3;

struct Piece {
    span: Span,
    document: Document,
}

impl Piece {
    fn root(&self) -> Place<'_> {
        self.document.root().expect("a piece is a sound container")
    }
}

/// The ways to make one document of the pieces, likeliest first. None, if the text is anything else.
pub(super) fn mends(document: &Document) -> Vec<Mend> {
    if !document.faults().iter().any(|fault| fault.kind.follows_document()) {
        return Vec::new();
    }
    let text = document.slice(document.span());
    let Some(pieces) = split(&text) else { return Vec::new() };
    let whole = Span::new(pieces[0].span.start, text.trim_ascii_end().len());
    let has_last_closer = pieces.last().is_some_and(|last| last.span.end < whole.end);
    let are_versions = pieces[1..].iter().all(|later| is_version_of(later.root(), pieces[0].root()));
    let are_objects = pieces.iter().all(|piece| piece.root().is_object());

    let mut mends = Vec::new();
    if !(are_versions && are_objects) {
        mends.extend(appended(&pieces, whole));
    }
    if are_versions && !has_last_closer {
        mends.extend(versions(&pieces, whole));
    }
    if are_objects {
        if mends.is_empty() {
            let risk = format!("Keep the first document ({}) and drop what follows", value_count(pieces[0].root()));
            mends.push(Mend::risking(risk, [TextEdit::delete(Span::new(pieces[0].span.end, whole.end))]));
        }
        // Commas or a last bracket show that a list was meant.
        let is_list = are_versions && (has_last_closer || text[pieces[0].span.end..pieces[1].span.start].contains(','));
        mends.insert(if is_list { 0 } else { mends.len() }, listed(&pieces, whole));
    }
    mends
}

/// Two or more containers with nothing but white space and commas between them, and at most a `]` after them.
fn split(text: &str) -> Option<Vec<Piece>> {
    let (mut pieces, mut rest) = (Vec::new(), text.trim_ascii_start());
    while !matches!(rest.trim_ascii_end(), "" | "]") {
        let (start, length) = (text.len() - rest.len(), container_length(rest)?);
        let document = Document::json(&rest[..length]);
        document.sound_root()?;
        pieces.push(Piece { span: Span::new(start, start + length), document });
        rest = rest[length..].trim_start_matches([' ', '\t', '\r', '\n', ',']);
    }
    (pieces.len() > 1).then_some(pieces)
}

/// Keeps the fullest version, or else the first or the last.
fn versions(pieces: &[Piece], whole: Span) -> Vec<Mend> {
    let last = pieces.len() - 1;
    let fullest = (0..=last).max_by_key(|&index| values_in(pieces[index].root())).unwrap_or(last);
    let keep = |index: usize| {
        let Piece { span, .. } = pieces[index];
        let others = pieces.iter().filter(|other| other.span != span);
        let lost = count(others.map(|other| values_in(other.root())).sum(), "value", "values");
        let (kept, dropped) = match (index, last) {
            (0, 1) => ("the earlier document".into(), "the later one"),
            (1, 1) => ("the later document".into(), "the earlier one"),
            _ => (format!("document {} of {}", index + 1, pieces.len()), "the others"),
        };
        let risk = format!("Keep {kept} ({}) and drop {dropped} ({lost})", value_count(pieces[index].root()));
        let around = [Span::new(whole.start, span.start), Span::new(span.end, whole.end)];
        Mend::risking(risk, around.into_iter().filter(|span| span.len() > 0).map(TextEdit::delete).collect::<Vec<_>>())
    };
    [fullest].into_iter().chain([last, 0].into_iter().filter(|&index| index != fullest)).map(keep).collect()
}

/// Moves the later pieces, or their items, into the list of the first that they fit.
fn appended(pieces: &[Piece], whole: Span) -> Option<Mend> {
    let first = &pieces[0];
    let mut added: Vec<(&Document, Place)> = Vec::new();
    for piece in &pieces[1..] {
        let root = piece.root();
        added.extend(root.items().chain(root.is_object().then_some(root)).map(|item| (&piece.document, item)));
    }
    let list = list_for(first.root(), added.first()?.1)?;
    // What the list has already comes from an older version of it, in which the rest may be changed or removed.
    let opening = |item: Place| item.nth(0).unwrap_or(item).value_hash();
    let known: HashSet<u64> = list.items().map(Place::value_hash).collect();
    let openings: HashSet<u64> = list.items().map(opening).collect();
    let is_other_version =
        pieces[1].root().is_array() && added.iter().any(|&(_, item)| openings.contains(&opening(item)));
    if is_other_version || added.iter().any(|(_, item)| known.contains(&item.value_hash())) {
        return None;
    }
    let entries: Vec<NewEntry> = added.iter().map(|&(document, item)| NewEntry::copy_of(document, item)).collect();
    let addition = render::insert(&first.document, &Style::of(&first.document), list, list.last_entry(), &entries);
    let risk = moved_into(list, added.len());
    let addition = TextEdit { span: addition.span.shifted(first.span.start), ..addition };
    Some(Mend::risking(risk, [addition, TextEdit::delete(Span::new(first.span.end, whole.end))]))
}

fn moved_into(list: Place, entries: usize) -> String {
    let name = list.key().map_or("the list".into(), quoted);
    format!("Move the {} after the closing bracket into {name}, dropping none", count(entries, "entry", "entries"))
}

/// Moves objects that follow a list inside the document, where they have no key, into that list.
pub(super) fn behind_their_list(document: &Document) -> Option<Mend> {
    let fault = document.faults().iter().find(|fault| fault.kind == FaultKind::MissingKey)?;
    let trail = document.trail(fault.span.start);
    let &[object, first] = trail.last_chunk()?;
    let list = object.nth(first.index().checked_sub(1)?).filter(|list| list.is_array() && list.is_sound())?;
    let is_entry = |entry: &Place| entry.key_span().is_none() && entry.is_object() && entry.is_sound();
    let strays: Vec<Place> = object.all_entries().skip(first.index()).take_while(is_entry).collect();
    let removal = TextEdit::delete(Span::new(list.span().end, strays.last()?.span().end));
    let entries: Vec<NewEntry> = strays.iter().map(|&stray| NewEntry::copy_of(document, stray)).collect();
    let addition = render::insert(document, &Style::of(document), list, list.last_entry(), &entries);
    Some(Mend::risking(moved_into(list, strays.len()), [addition, removal]))
}

/// The list whose last item is most like `item`; failing that, the only list there is, if it is empty.
fn list_for<'a>(root: Place<'a>, item: Place) -> Option<Place<'a>> {
    if root.is_array() {
        return Some(root);
    }
    let (mut lists, mut objects) = (Vec::new(), vec![root]);
    for _ in 0..DEEPEST_LIST {
        let members: Vec<Place> = objects.iter().flat_map(|object| object.entries()).collect();
        lists.extend(members.iter().filter(|member| member.is_array()));
        objects = members.into_iter().filter(|member| member.is_object()).collect();
    }
    let is_like = |list: &&Place| list.last_entry().is_some_and(|last| last.count() > 0 && is_version_of(item, last));
    match (lists.iter().filter(is_like).collect::<Vec<_>>().as_slice(), lists.as_slice()) {
        ([only], _) => Some(**only),
        ([], [only]) if only.count() == 0 => Some(*only),
        _ => None,
    }
}

/// Puts an array around the pieces.
fn listed(pieces: &[Piece], whole: Span) -> Mend {
    let own = Style::of(&pieces[0].document);
    let indent = own.unit.clone().unwrap_or("  ".into());
    let item = |piece: &Piece| {
        let text = piece.document.slice(piece.document.span());
        // Pieces that lost their array keep the indentation that they had in it.
        let margin = text.rsplit_once('\n').map_or("", |(_, last)| last.trim_end_matches('}'));
        let lines = text.split_inclusive('\n').map(|line| line.strip_prefix(margin).unwrap_or(line));
        lines.flat_map(|line| [indent.as_str(), line]).collect::<String>()
    };
    let items: Vec<String> = pieces.iter().map(item).collect();
    let list = format!("[{0}{1}{0}]", own.line_end, items.join(&format!(",{}", own.line_end)));
    let risk = format!("Put the {} objects into an array, dropping none", pieces.len());
    Mend::risking(risk, [TextEdit::replace(Span::new(0, whole.end), list)])
}
