//! A text with its tree. Cloning one is cheap.

use std::borrow::Cow;
use std::sync::Arc;

use ropey::Rope;

use super::fault::read_past_leftovers;
use super::{Dialect, Earlier, Fault, FaultKind, JSON, Place, Tree};
use crate::text::{Changes, Span, TextEdit, apply_edits};

pub const MAX_BYTES: usize = 128 << 20;
pub const MAX_DEPTH: usize = 256;
/// The stack of a thread that checks a tree: by recursion, to the depth limit, through a schema that may nest too.
pub const STACK_BYTES: usize = 8 << 20;

/// A parsed text, sound or not.
#[derive(Clone, Debug)]
pub struct Document {
    text: Rope,
    dialect: &'static dyn Dialect,
    pub(super) tree: Arc<Tree>,
}

impl Document {
    pub fn read(dialect: &'static dyn Dialect, text: impl Into<Rope>) -> Self {
        Self::read_after(dialect, text.into(), None)
    }

    pub fn json(text: &str) -> Self {
        Self::read(JSON, text)
    }

    /// Stands for a file that is too large to read.
    pub fn too_large(dialect: &'static dyn Dialect) -> Self {
        let fault = Fault::new(FaultKind::TooLarge, Span::empty(0), false, []);
        Self { text: Rope::new(), dialect, tree: Arc::new(Tree::new(None, vec![fault])) }
    }

    fn read_after(dialect: &'static dyn Dialect, text: Rope, earlier: Option<Earlier>) -> Self {
        let is_too_large = text.len_bytes() > MAX_BYTES;
        let tree = if is_too_large {
            Self::too_large(dialect).tree
        } else {
            Arc::new(read_past_leftovers(dialect, &text, earlier))
        };
        Self { text, dialect, tree }
    }

    pub fn dialect(&self) -> &'static dyn Dialect {
        self.dialect
    }

    /// The same text, read as `dialect`.
    pub fn in_dialect(&self, dialect: &'static dyn Dialect) -> Self {
        let was_never_read = self.faults().first().is_some_and(|fault| fault.kind == FaultKind::TooLarge);
        if self.dialect == dialect || was_never_read {
            return Self { dialect, ..self.clone() };
        }
        Self::read(dialect, self.text.clone())
    }

    /// The document for `text`, which `changes` made of this one's.
    pub fn reparse(&self, text: Rope, changes: &Changes) -> Self {
        Self::read_after(self.dialect, text, Some(Earlier { document: self, changes }))
    }

    pub fn edited(&self, edits: &[TextEdit]) -> Self {
        let (text, changes) = apply_edits(&self.text, edits);
        self.reparse(text, &changes)
    }

    pub fn text(&self) -> &Rope {
        &self.text
    }

    pub fn slice(&self, span: Span) -> Cow<'_, str> {
        span.of(&self.text)
    }

    pub fn span(&self) -> Span {
        Span::new(0, self.text.len_bytes())
    }

    pub fn root(&self) -> Option<Place<'_>> {
        self.tree.root.as_ref().map(|(start, node)| Place::root(node, *start))
    }

    /// Whether it holds nothing but white space and a byte order mark.
    pub fn is_blank(&self) -> bool {
        self.text().chars().all(|c| c.is_whitespace() || c == '\u{feff}')
    }

    /// Every syntax fault, in text order.
    pub fn faults(&self) -> &[Fault] {
        &self.tree.faults
    }

    /// The root, if the text has no syntax fault.
    pub fn sound_root(&self) -> Option<Place<'_>> {
        self.root().filter(|_| self.faults().is_empty())
    }

    /// The root, and each entry below it whose key or value holds `offset`.
    pub fn trail(&self, offset: usize) -> Vec<Place<'_>> {
        let holds = |entry: &Place| entry.entry_span().start <= offset && offset < entry.span().end;
        std::iter::successors(self.root(), |place| place.entry_before(offset).filter(holds)).collect()
    }

    /// The way to what `span` marks. A container without brackets starts where its first entry does,
    /// so an offset alone could mean either.
    pub fn trail_to(&self, span: Span) -> Vec<Place<'_>> {
        let mut trail = self.trail(span.start);
        if let Some(marked) = trail.iter().position(|place| place.is_container() && place.opener() == span) {
            trail.truncate(marked + 1);
        } else if span.len() == 0 {
            // A value that is left out, as in YAML's `{key}`, holds no offset.
            let before = self.trail(span.start.saturating_sub(1));
            if before.last().is_some_and(|place| place.span() == span && place.is_readable()) {
                return before;
            }
        }
        trail
    }

    /// The JSON Pointer of the entry that holds `offset`.
    pub fn pointer(&self, offset: usize) -> String {
        Self::pointer_along(&self.trail(offset)).to_string()
    }

    /// The JSON Pointer of a trail's last value.
    pub fn pointer_along(trail: &[Place]) -> jsonptr::PointerBuf {
        let step = |pair: &[Place]| match pair[1].key() {
            _ if pair[1].is_inside_alias() => None,
            Some(key) => Some(jsonptr::Token::new(key.to_owned())),
            None => pair[0].is_array().then(|| pair[1].index().into()),
        };
        jsonptr::PointerBuf::from_tokens(trail.windows(2).map_while(step))
    }

    /// Everything that a parse decides, to compare two of them.
    #[cfg(any(test, fuzzing))]
    pub fn outline(&self) -> String {
        fn describe(place: Place, into: &mut String) {
            let value =
                if place.is_container() { place.is_object().to_string() } else { format!("{:?}", place.value()) };
            *into +=
                &format!("({:?} {:?} {:?} {:?} {value}", place.key(), place.slot(), place.span(), place.integrity());
            place.entries().for_each(|entry| describe(entry, into));
            into.push_str(")\n");
        }
        let mut outline = self.faults().iter().map(|fault| format!("{fault:?}\n")).collect::<String>();
        self.root().into_iter().for_each(|root| describe(root, &mut outline));
        outline
    }
}
