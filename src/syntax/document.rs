//! A text with its tree. Cloning one is cheap.

use std::borrow::Cow;
use std::sync::Arc;

use ropey::Rope;

use super::ahead::WORTH_A_THREAD;
use super::fault::{Fault, FaultKind};
use super::place::Place;
use super::readings::Tree;
use super::reuse::OldTree;
use crate::text::{Changes, Span, TextEdit, apply_edits};

pub const MAX_BYTES: usize = 128 << 20;
pub const MAX_DEPTH: usize = 256;
/// The stack of a thread that checks a tree: by recursion, to the depth limit, through a schema that may nest too.
pub const STACK_BYTES: usize = 8 << 20;

/// A parsed text, valid JSON or not.
#[derive(Clone, Debug)]
pub struct Document {
    text: Rope,
    tree: Arc<Tree>,
    is_reparsed: bool,
}

impl Document {
    pub fn parse(text: &str) -> Self {
        if text.len() > MAX_BYTES { Self::too_large() } else { Self::new(text.into()) }
    }

    pub fn new(text: Rope) -> Self {
        Self::read(text, None)
    }

    /// Stands for a file that is too large to read.
    pub fn too_large() -> Self {
        Self {
            text: Rope::new(),
            tree: Arc::new(Tree::failed(FaultKind::TooLarge, Span::empty(0))),
            is_reparsed: false,
        }
    }

    fn read(text: Rope, old: Option<OldTree>) -> Self {
        let tree =
            if text.len_bytes() > MAX_BYTES { Self::too_large().tree } else { Arc::new(Tree::parse(&text, old)) };
        Self { text, tree, is_reparsed: old.is_some() }
    }

    /// Whether it is large and took over no remembered results, so that checking it takes a while.
    pub fn is_large_and_new(&self) -> bool {
        !self.is_reparsed && self.text.len_bytes() >= WORTH_A_THREAD
    }

    /// The document for `text`, which `changes` made of this one's.
    pub fn reparse(&self, text: Rope, changes: &Changes) -> Self {
        Self::read(text, self.tree.as_old(changes))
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

    /// Every syntax fault, in text order.
    pub fn faults(&self) -> &[Fault] {
        &self.tree.faults
    }

    /// The root, if the text is valid JSON.
    pub fn sound_root(&self) -> Option<Place<'_>> {
        self.root().filter(|_| self.faults().is_empty())
    }

    /// The root, and each entry below it whose key or value holds `offset`.
    pub fn trail(&self, offset: usize) -> Vec<Place<'_>> {
        let holds = |entry: &Place| entry.entry_span().start <= offset && offset < entry.span().end;
        std::iter::successors(self.root(), |place| place.entry_before(offset).filter(holds)).collect()
    }

    /// The JSON Pointer of the entry that holds `offset`.
    pub fn pointer(&self, offset: usize) -> String {
        let trail = self.trail(offset);
        let step = |pair: &[Place]| match pair[1].key() {
            Some(key) => Some(format!("/{}", key.replace('~', "~0").replace('/', "~1"))),
            None => pair[0].is_array().then(|| format!("/{}", pair[1].index())),
        };
        trail.windows(2).map_while(step).collect()
    }

    /// Everything that a parse decides, to compare two of them.
    #[cfg(any(test, fuzzing))]
    pub fn outline(&self) -> String {
        fn describe(place: Place, into: &mut String) {
            let value =
                if place.run().is_some() { place.is_object().to_string() } else { format!("{:?}", place.value()) };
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
