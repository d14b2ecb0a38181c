//! The entries of one version: what each is called, where it is, and whose child it is.

use std::path::Path;
use std::sync::OnceLock;

use foldhash::{HashMap, HashMapExt};

use super::declaration::FileScope;
use super::likeness::Likeness;
use super::rows::{Group, Lists, Row};
use super::{Declaration, Kind, mix};
use crate::syntax::{Document, Place};
use crate::text::Span;

/// Every entry of a document, or of all the files of a format in which each file is one.
pub struct Index<'a> {
    pub(super) declaration: &'a Declaration,
    files: Vec<(&'a Path, &'a Document)>,
    /// Each entry before its children.
    slots: Vec<Slot<'a>>,
    lists: Vec<ListSlot<'a>>,
    is_partial: bool,
    ids: OnceLock<Ids>,
}

struct Slot<'a> {
    row: &'a Row,
    key: Option<u64>,
    list: u32,
    position: u32,
    /// The number after its last descendant's.
    end: u32,
}

struct ListSlot<'a> {
    group: &'a Group,
    file: u32,
    parent: Option<u32>,
    /// The same for all lists whose ids must differ.
    scope: u64,
    entries: std::ops::Range<u32>,
}

struct Ids {
    /// The first entry with each id, by its scope and key.
    first: HashMap<u64, u32>,
    /// Each later one, with the first.
    repeated: Vec<(u32, u32)>,
}

/// One entry of an index.
#[derive(Clone, Copy)]
pub struct Entry<'i> {
    pub(super) index: &'i Index<'i>,
    number: u32,
}

/// A container that entries lie in.
#[derive(Clone, Copy)]
pub struct List<'i> {
    index: &'i Index<'i>,
    number: u32,
}

impl<'a> Index<'a> {
    pub fn of(declaration: &'a Declaration, document: &'a Document) -> Self {
        Self::across(declaration, [(Path::new(""), document)])
    }

    /// The entries of several files. Only those that are a whole file see each other's ids.
    pub fn across(declaration: &'a Declaration, files: impl IntoIterator<Item = (&'a Path, &'a Document)>) -> Self {
        let files: Vec<_> = files.into_iter().collect();
        let mut index =
            Self { declaration, files, slots: Vec::new(), lists: Vec::new(), is_partial: false, ids: OnceLock::new() };
        for file in 0..index.files.len() {
            let lists = Lists::of(declaration, index.files[file].1);
            index.is_partial |= lists.is_partial;
            index.slots.reserve(lists.count());
            index.add(lists, file as u32, None);
        }
        index
    }

    /// Changes whenever an id or a dependency of `document` does, or the indices that lead to one.
    pub fn digest(declaration: &Declaration, document: &Document) -> u64 {
        Lists::of(declaration, document).structure()
    }

    /// The same as [`Index::is_partial`], without making the index.
    pub fn may_hide_entries(declaration: &Declaration, document: &Document) -> bool {
        Lists::of(declaration, document).is_partial
    }

    /// Whether `document` has any list for entries, even an empty one.
    pub fn finds_a_list(declaration: &Declaration, document: &Document) -> bool {
        !Lists::of(declaration, document).groups.is_empty()
    }

    fn add(&mut self, lists: &'a Lists, file: u32, parent: Option<u32>) {
        for group in &lists.groups {
            let (kind, path) = (&self.declaration.kinds()[group.kind], self.files[file as usize].0);
            let scope = match kind.at.is_root() {
                true => mix((group.kind, path.parent().filter(|_| kind.scope == FileScope::Folder))),
                false => scope_below(parent, file, group.kind),
            };
            let key_by_name = kind.id_in_name(path).map(|id| kind.key(id));
            let (list, first) = (self.lists.len(), self.slots.len() as u32);
            self.lists.push(ListSlot { group, file, parent, scope, entries: first..first });
            group.chunk.each_row(0, &mut |position, row| {
                let number = self.slots.len();
                self.slots.push(Slot { row, key: key_by_name.or(row.key), list: list as u32, position, end: 0 });
                self.add(&row.lists, file, Some(number as u32));
                self.slots[number].end = self.slots.len() as u32;
            });
            self.lists[list].entries.end = self.slots.len() as u32;
        }
    }

    pub fn len(&self) -> usize {
        self.slots.len()
    }

    pub fn is_empty(&self) -> bool {
        self.slots.is_empty()
    }

    /// Whether a syntax fault may hide an entry or an id.
    pub fn is_partial(&self) -> bool {
        self.is_partial
    }

    /// The entry with this [`Entry::number`].
    pub fn get(&self, number: usize) -> Entry<'_> {
        Entry { index: self, number: number as u32 }
    }

    /// All entries, each before its children.
    pub fn entries(&self) -> impl Iterator<Item = Entry<'_>> {
        (0..self.len()).map(|number| self.get(number))
    }

    /// The entries that have no parent.
    pub fn top(&self) -> impl Iterator<Item = Entry<'_>> {
        self.siblings(0..self.len() as u32)
    }

    fn siblings(&self, numbers: std::ops::Range<u32>) -> impl Iterator<Item = Entry<'_>> {
        let inside = move |number: u32| (number < numbers.end).then_some(Entry { index: self, number });
        std::iter::successors(inside(numbers.start), move |entry| inside(entry.slot().end))
    }

    /// Every container that a kind's `at` looks in, empty ones too.
    pub fn lists(&self) -> impl Iterator<Item = List<'_>> {
        (0..self.lists.len() as u32).map(|number| List { index: self, number })
    }

    /// The first document, which for most indexes is the only one.
    pub fn document(&self) -> Option<&'a Document> {
        Some(self.files.first()?.1)
    }

    /// The innermost entry of the first document that holds `offset`.
    pub fn around(&self, offset: usize) -> Option<Entry<'_>> {
        self.around_in(self.files.first()?.0, offset)
    }

    /// The innermost entry of the file at `path` that holds `offset`.
    pub fn around_in(&self, path: &Path, offset: usize) -> Option<Entry<'_>> {
        let file = self.files.iter().position(|(other, _)| *other == path)?;
        let trail: Vec<u32> =
            self.files[file].1.trail(offset).iter().skip(1).map(|place| place.index() as u32).collect();
        // Each entry on the trail, with how many of its steps lead there. Parents come first.
        let mut found: Vec<(Entry, usize)> = Vec::new();
        for list in self.lists().filter(|list| list.slot().file as usize == file) {
            let depth = match list.parent() {
                Some(parent) => found.iter().find(|(entry, _)| *entry == parent).map(|&(_, depth)| depth),
                None => Some(0),
            };
            let inner = depth.and_then(|depth| match &list.slot().group.way {
                None => Some((list.entries().next()?, depth)),
                Some(way) => {
                    let position = *trail[depth..].strip_prefix(&way[..])?.first()?;
                    Some((list.entries().find(|entry| entry.slot().position == position)?, depth + way.len() + 1))
                }
            });
            found.extend(inner);
        }
        found.into_iter().max_by_key(|&(_, depth)| depth).map(|(entry, _)| entry)
    }

    fn ids(&self) -> &Ids {
        self.ids.get_or_init(|| {
            let mut ids = Ids { first: HashMap::with_capacity(self.len()), repeated: Vec::new() };
            for (number, slot) in (0..).zip(&self.slots) {
                let Some(key) = slot.key else { continue };
                let first = *ids.first.entry(self.lists[slot.list as usize].scope ^ key).or_insert(number);
                ids.repeated.extend((first != number).then_some((number, first)));
            }
            ids
        })
    }

    /// The first entry of a scope with this key.
    pub(super) fn find(&self, scope: u64, key: u64) -> Option<Entry<'_>> {
        self.ids().first.get(&(scope ^ key)).map(|&number| Entry { index: self, number })
    }

    /// The first entry of the kind numbered `kind` with this key, below `parent` or at the top of the first file.
    pub(super) fn find_below(&self, parent: Option<Entry>, kind: usize, key: u64) -> Option<Entry<'_>> {
        let file = parent.map_or(0, |parent| parent.list().slot().file);
        self.find(scope_below(parent.map(|parent| parent.number), file, kind), key)
    }

    /// Each entry whose id an earlier one of its scope has, with that one.
    pub fn duplicates(&self) -> impl Iterator<Item = (Entry<'_>, Entry<'_>)> {
        let pairs =
            self.ids().repeated.iter().map(|&(later, first)| (self.get(later as usize), self.get(first as usize)));
        // Two maps may well have one key.
        pairs.filter(|(later, first)| later.list() == first.list() || later.place().key().is_none())
    }
}

fn scope_below(parent: Option<u32>, file: u32, kind: usize) -> u64 {
    mix((parent, file, kind))
}

impl Kind {
    fn id_in_name<'p>(&self, path: &'p Path) -> Option<&'p str> {
        let suffix = self.id_from_file.as_deref()?;
        path.file_name()?.to_str()?.strip_suffix(suffix).filter(|id| !id.is_empty())
    }
}

impl<'i> Entry<'i> {
    fn slot(self) -> &'i Slot<'i> {
        &self.index.slots[self.number as usize]
    }

    pub(super) fn row(self) -> &'i Row {
        self.slot().row
    }

    pub(super) fn likeness(self) -> &'i Likeness {
        &self.row().likeness
    }

    pub(super) fn key(self) -> Option<u64> {
        self.slot().key
    }

    /// Its index in its container.
    pub(super) fn position(self) -> u32 {
        self.slot().position
    }

    pub(super) fn scope_key(self) -> u64 {
        self.list().slot().scope
    }

    /// The fields that its kind requires and it lacks.
    pub fn missing_fields(self) -> impl Iterator<Item = &'i str> {
        let place = self.row().lacks_fields.then(|| self.place());
        place.into_iter().flat_map(move |place| self.kind().missing_fields(place))
    }

    /// Its place among [`Index::entries`].
    pub fn number(self) -> usize {
        self.number as usize
    }

    pub fn list(self) -> List<'i> {
        List { index: self.index, number: self.slot().list }
    }

    pub fn kind(self) -> &'i Kind {
        self.list().kind()
    }

    pub fn noun(self) -> &'i str {
        &self.kind().noun
    }

    pub fn parent(self) -> Option<Entry<'i>> {
        self.list().parent()
    }

    /// Itself, its parent, and so on.
    pub fn lineage(self) -> impl Iterator<Item = Entry<'i>> {
        std::iter::successors(Some(self), |entry| entry.parent())
    }

    pub fn children(self) -> impl Iterator<Item = Entry<'i>> {
        self.index.siblings(self.number + 1..self.slot().end)
    }

    /// Its children, theirs, and so on.
    pub fn descendants(self) -> impl Iterator<Item = Entry<'i>> {
        (self.number + 1..self.slot().end).map(move |number| Entry { number, ..self })
    }

    /// The entries whose ids must differ from its own, and itself.
    pub fn scope(self) -> impl Iterator<Item = Entry<'i>> {
        let numbers = self.parent().map_or(0..self.index.len() as u32, |parent| parent.number + 1..parent.slot().end);
        self.index.siblings(numbers).filter(move |other| other.scope_key() == self.scope_key())
    }

    pub fn document(self) -> &'i Document {
        self.index.files[self.list().slot().file as usize].1
    }

    /// Its file, in an index that was made [`Index::across`] files.
    pub fn path(self) -> &'i Path {
        self.index.files[self.list().slot().file as usize].0
    }

    pub fn place(self) -> Place<'i> {
        let container = self.list().place();
        if self.is_root() { container } else { step(container, self.position()) }
    }

    /// Whether the document's root is this entry.
    pub fn is_root(self) -> bool {
        self.list().slot().group.way.is_none()
    }

    /// Whether it is the root, standing for its kind's `flat`.
    pub fn is_flat(self) -> bool {
        self.is_root() && self.kind().flat.is_some()
    }

    /// Its own id, without its parent's in front.
    pub fn id(self) -> Option<&'i str> {
        let kind = self.kind();
        let given = kind.flat.as_deref().filter(|_| self.is_root()).or(kind.id_in_name(self.path()));
        given.or_else(|| kind.id_of(self.place()))
    }

    /// The value that holds its id. There is none where a key or a file's name does.
    pub fn id_place(self) -> Option<Place<'i>> {
        let is_given = self.is_flat() || self.kind().id_in_name(self.path()).is_some();
        self.kind().id_place(self.place()).filter(|_| !is_given)
    }

    /// Where its id is written, as a value or as a key.
    pub fn id_span(self) -> Option<Span> {
        self.id_place().map(Place::span).or_else(|| self.place().key_span())
    }

    pub fn title(self) -> Option<&'i str> {
        self.kind().title_place(self.place())?.as_str()
    }

    pub fn is_done(self) -> bool {
        self.likeness().is_done
    }

    /// For an entry that is a whole file: equal for those with one id, in one scope of files.
    pub fn id_sign(self) -> Option<u64> {
        Some(mix((self.scope_key(), self.key()?)))
    }

    /// Equal for entries with one title, or failing that, with the same other fields.
    pub fn content_sign(self) -> u64 {
        self.likeness().title.unwrap_or(self.likeness().content)
    }

    /// What people call it: `3.2` for a child with a separator, and without an id its title or some text of it.
    pub fn name(self) -> String {
        let Some(id) = self.id() else {
            let longest = || self.place().entries().filter_map(Place::as_str).max_by_key(|text| text.len().min(40));
            let text = self.title().or(self.place().as_id()).or_else(longest);
            return text.map_or_else(|| format!("{} {}", self.noun(), self.position() + 1), String::from);
        };
        match self.kind().separator.as_ref().zip(self.parent()) {
            Some((separator, parent)) => format!("{}{separator}{id}", parent.name()),
            None => id.into(),
        }
    }

    /// Tells it from every other entry, and stays the same from version to version: `tag master/task 3`.
    pub fn address(self) -> String {
        let own = match self.id().or(self.title()) {
            Some(id) => format!("{} {id}", self.noun()),
            None => format!("{} {}", self.noun(), self.place().to_json()),
        };
        self.parent().map_or(own.clone(), |parent| format!("{}/{own}", parent.address()))
    }
}

impl<'i> List<'i> {
    fn slot(self) -> &'i ListSlot<'i> {
        &self.index.lists[self.number as usize]
    }

    /// Its place among [`Index::lists`].
    pub fn number(self) -> usize {
        self.number as usize
    }

    pub fn kind(self) -> &'i Kind {
        &self.index.declaration.kinds()[self.slot().group.kind]
    }

    pub fn parent(self) -> Option<Entry<'i>> {
        self.slot().parent.map(|number| Entry { index: self.index, number })
    }

    pub fn entries(self) -> impl Iterator<Item = Entry<'i>> {
        self.index.siblings(self.slot().entries.clone())
    }

    /// Of the keys that lead to it from its parent.
    pub(super) fn keys(self) -> u64 {
        self.slot().group.keys
    }

    /// Its parent or the root, and each value from there down to the container.
    pub(super) fn trail(self) -> impl Iterator<Item = Place<'i>> {
        let root = || self.index.files[self.slot().file as usize].1.root();
        let mut way = self.slot().group.way.iter().flatten();
        std::iter::successors(self.parent().map(Entry::place).or_else(root), move |&place| {
            Some(step(place, *way.next()?))
        })
    }

    /// The container. Where the root is the entry, that is the root too.
    pub fn place(self) -> Place<'i> {
        self.trail().last().expect("a document with a list has a root")
    }
}

fn step(container: Place<'_>, index: u32) -> Place<'_> {
    container.nth(index as usize).expect("the index was read from this tree")
}

impl PartialEq for Entry<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.number == other.number && std::ptr::eq(self.index, other.index)
    }
}

impl Eq for Entry<'_> {}

impl PartialEq for List<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.number == other.number && std::ptr::eq(self.index, other.index)
    }
}

impl std::fmt::Debug for Entry<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(&self.address())
    }
}
