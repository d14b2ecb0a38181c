//! Which of the files make one format, how they are read, and the globs that name them.

use std::path::{Path, PathBuf};

use super::survey::have_one_shape;
use crate::host::Disk;
use crate::syntax::{Dialect, Document, Place, dialect_by_extension, dialect_named};
use crate::workspace::{Workspace, relative_text};

/// A file and its text.
#[derive(Clone)]
pub struct Candidate {
    pub path: PathBuf,
    pub document: Document,
}

/// Files of one shape in one folder, or in folders that lie side by side.
pub struct Group {
    pub files: Vec<Candidate>,
    pub globs: Vec<String>,
    /// What the globs match that is of another shape.
    pub excluded: Vec<String>,
    /// How the files' names end.
    pub suffix: String,
}

impl Candidate {
    /// Markdown is read for its front matter if it is one `of_several`, or has no checklist.
    pub fn read(path: &Path, syntax: Option<&'static dyn Dialect>, of_several: bool, disk: &Disk) -> Option<Self> {
        let read = |dialect| disk.file(path, dialect).document().cloned();
        let usual = read(syntax.unwrap_or(dialect_by_extension(path)))?;
        let is_free = syntax.is_none() && usual.dialect().name() == "front-matter";
        let has_any = |document: &Document| document.root().is_some_and(|root| root.count() > 0);
        let lists_objects = |root: Place| root.entries().any(|field| field.items().any(Place::is_object));
        let front_matter_counts = of_several && has_any(&usual) || usual.root().is_some_and(lists_objects);
        let checklist = dialect_named("checklist").filter(|_| is_free && !front_matter_counts).and_then(read);
        Some(Self { path: path.into(), document: checklist.filter(has_any).unwrap_or(usual) })
    }

    fn name(&self) -> String {
        self.path.file_name().unwrap_or_default().to_string_lossy().into()
    }

    fn is_like(&self, other: &Self) -> bool {
        // Lists are alike if their first items are.
        let sample =
            |file| Document::root(file).and_then(|root| if root.is_array() { root.nth(0) } else { Some(root) });
        self.document.dialect() == other.document.dialect()
            && self.path.extension() == other.path.extension()
            && self.document.root().map(Place::is_array) == other.document.root().map(Place::is_array)
            && sample(&self.document)
                .zip(sample(&other.document))
                .is_some_and(|(one, other)| have_one_shape(&[one, other]))
    }
}

/// The same for files in one folder, and in folders that lie side by side.
pub fn surroundings(path: &Path) -> Option<&Path> {
    path.parent()?.parent()
}

/// `project` is the folder that the globs start from.
pub fn grouped(files: Vec<Candidate>, project: &Path, disk: &Disk) -> Vec<Group> {
    let mut sets: Vec<Vec<Candidate>> = Vec::new();
    for file in files {
        let is_near = |other: &Candidate| surroundings(&file.path) == surroundings(&other.path);
        match sets
            .iter_mut()
            .find(|set| is_near(&set[0]) && set.iter().take(MOST_COMPARED).any(|other| file.is_like(other)))
        {
            Some(set) => set.push(file),
            None => sets.push(vec![file]),
        }
    }
    let taken: Vec<PathBuf> = sets.iter().flatten().map(|file| file.path.clone()).collect();
    sets.into_iter().map(|set| Group::of(set, &taken, project, disk)).collect()
}

/// A file joins a group if it is like one of the first so many.
const MOST_COMPARED: usize = 20;

impl Group {
    fn of(mut files: Vec<Candidate>, taken: &[PathBuf], project: &Path, disk: &Disk) -> Self {
        let glob_of = |path: &Path| escaped(&relative_text(path, project).unwrap_or_default());
        let (prefix, suffix) = shared_ends(&files.iter().map(Candidate::name).collect::<Vec<_>>());
        let mut folders: Vec<PathBuf> = files.iter().map(|file| file.path.with_file_name("")).collect();
        folders.sort();
        folders.dedup();
        // All files of one extension in the project's own folder would be too many.
        let is_too_wide =
            prefix.is_empty() && suffix.starts_with('.') && folders.iter().any(|folder| folder == project);
        if files.len() == folders.len() || is_too_wide {
            return Self {
                globs: files.iter().map(|file| glob_of(&file.path)).collect(),
                files,
                excluded: Vec::new(),
                suffix,
            };
        }

        let (own, taken): (foldhash::HashSet<_>, foldhash::HashSet<_>) =
            (files.iter().map(|file| file.path.clone()).collect(), taken.iter().collect());
        let (mut globs, mut excluded) = (Vec::new(), Vec::new());
        for folder in folders {
            let way = Some(glob_of(&folder)).filter(|way| !way.is_empty()).map_or_else(String::new, |way| way + "/");
            globs.push(format!("{way}{}*{}", escaped(&prefix), escaped(&suffix)));
            let names = disk.names(&folder);
            let matches = names.iter().filter(|name| name.starts_with(&prefix) && name.ends_with(&suffix));
            for path in matches.map(|name| folder.join(name)).filter(|path| !own.contains(path)) {
                let is_free =
                    !taken.contains(&path) && !disk.identify(&path).is_some_and(|subject| disk.is_ours(&subject));
                let sibling = Candidate::read(&path, Some(files[0].document.dialect()), true, disk).filter(|_| is_free);
                match sibling.filter(|sibling| files.iter().take(MOST_COMPARED).any(|file| file.is_like(sibling))) {
                    Some(sibling) => files.push(sibling),
                    None => excluded.push(glob_of(&path)),
                }
            }
        }
        Self { files, globs, excluded, suffix }
    }

    /// The name of its one file, or of the folder that holds them all.
    pub fn name(&self) -> String {
        let holds_all = |folder: &&Path| self.files.iter().all(|file| file.path.starts_with(folder));
        let first = &self.files[0].path;
        let name = if self.files.len() == 1 {
            first.file_stem()
        } else {
            first.ancestors().find(holds_all).and_then(Path::file_name)
        };
        name.unwrap_or_default().to_string_lossy().into()
    }

    /// Whether its files are so many records, rather than so many lists.
    pub fn is_file_per_entry(&self) -> bool {
        self.files.len() > 1 && self.files.iter().all(|file| file.document.root().is_some_and(Place::is_object))
    }
}

/// What all `names` start and end with, as far as the next one will too: `task-`, and `-PLAN.md`.
fn shared_ends(names: &[String]) -> (String, String) {
    let first = &names[0];
    let extension = first.rfind('.').map_or("", |dot| &first[dot..]);
    let stem = &first[..first.len() - extension.len()];
    let is_sign = |c: char| "-_. ".contains(c);
    let is_word = |text: &&str| text.chars().all(|c| c.is_alphabetic() || is_sign(c));
    // A word before a number names the series. Before other words it may be chance.
    let numbered = |prefix: &&str| {
        names
            .iter()
            .all(|name| name.strip_prefix(*prefix).is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit())))
    };
    let prefix = stem.find(is_sign).map(|sign| &stem[..=sign]).filter(is_word).filter(numbered);
    let ending = stem.rfind(is_sign).map(|sign| &first[sign..]).filter(is_word);
    let suffix = ending.filter(|ending| names.iter().all(|name| name.ends_with(ending))).unwrap_or(extension);
    (prefix.unwrap_or_default().into(), suffix.into())
}

/// A glob that matches just `text`.
fn escaped(text: &str) -> String {
    let escape = |(index, c): (usize, char)| {
        ("*?[]{}\\".contains(c) || index == 0 && c == '!').then_some('\\').into_iter().chain([c])
    };
    text.char_indices().flat_map(escape).collect()
}
