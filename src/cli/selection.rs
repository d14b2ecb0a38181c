//! From the paths on a command line to the files that they mean.

use std::collections::BTreeMap;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Usage;
use super::terminal::{absolute, complain, shown};
use crate::config::{Config, Problem, Subject};
use crate::formats::Format;
use crate::host::{Disk, discover};
use crate::syntax::{Dialect, MAX_BYTES, PLAIN_TEXT};
use crate::text::{join_some, quoted};
use crate::workspace::{File, Workspace};

/// The name that stands for standard input.
pub const STANDARD_INPUT: &str = "-";

#[derive(Default)]
pub struct Selection {
    pub subjects: Vec<Subject>,
    /// Every configuration that applies, for its mistakes.
    pub configs: Vec<Arc<Config>>,
    input: Option<(PathBuf, File)>,
}

pub fn format_named(config: &Config, kind: &str) -> Result<Arc<Format>, Usage> {
    let kinds = || join_some(config.formats().map(|format| format.kind().to_owned()), "or", usize::MAX);
    config
        .format(kind)
        .cloned()
        .ok_or_else(|| Usage(format!("there is no kind {}; expected {}", quoted(kind), kinds())))
}

impl Selection {
    /// Files are taken as they are named, or as `kind`; folders are searched.
    pub fn of(paths: &[PathBuf], kind: Option<&str>, disk: &Disk) -> Result<Self, Usage> {
        let (mut selection, mut subjects) = (Self::default(), BTreeMap::new());
        for given in paths {
            let path = absolute(given);
            let config = disk.config(path.parent().unwrap_or(&path));
            if path.is_dir() && config.identify(&path).is_none() {
                if kind.is_some() {
                    return Err(Usage(format!("--as is for files, and {} is a folder", shown(&path))));
                }
                let found = discover(&path, disk);
                selection.configs.extend(found.configs);
                subjects.extend(
                    found
                        .subjects
                        .into_iter()
                        .filter(|(path, subject)| subject.is_ours(disk.file(path, subject.format.dialect()).decoded())),
                );
                continue;
            }
            selection.configs.push(config.clone());
            if given == Path::new(STANDARD_INPUT) {
                kind.ok_or_else(|| Usage("standard input has no name to go by; say what it is with --as KIND".into()))?;
                selection.input = Some((path.clone(), standard_input(PLAIN_TEXT)));
            } else if !disk.exists(&path) {
                return Err(Usage(format!("{} does not exist", shown(&path))));
            }
            let subject = match kind {
                // The kind may be that of a format that is off because of a mistake, which is reported.
                Some(kind) if config.format(kind).is_none() && !config.problems.is_empty() => None,
                Some(kind) => Some(config.treat_as(&format_named(&config, kind)?, &path)),
                None => config
                    .identify(&path)
                    .filter(|subject| subject.is_ours(disk.file(&path, subject.format.dialect()).decoded())),
            };
            subjects.extend(subject.map(|subject| (path, subject)));
        }
        selection.configs.sort_by(|left, right| left.folder.cmp(&right.folder));
        selection.configs.dedup_by(|left, right| Arc::ptr_eq(left, right));
        selection.subjects = subjects.into_values().collect();
        if selection.subjects.is_empty() && selection.problems().next().is_none() {
            let places = join_some(paths.iter().map(|path| quoted(&absolute(path).to_string_lossy())), "or", 5);
            complain(&format!("No workflow file was found at {places}. For a file under another name, use --as KIND."));
        }
        Ok(selection)
    }

    pub fn problems(&self) -> impl Iterator<Item = &Problem> {
        self.configs.iter().flat_map(|config| &config.problems)
    }

    pub fn reads_input(&self) -> bool {
        self.input.is_some()
    }

    pub fn file(&self, subject: &Subject, disk: &Disk) -> File {
        self.input.as_ref().filter(|(path, _)| *path == subject.path).map_or_else(
            || disk.file(&subject.path, subject.format.dialect()),
            |(_, file)| file.clone().in_dialect(subject.format.dialect()),
        )
    }
}

pub fn standard_input(dialect: &'static dyn Dialect) -> File {
    let mut bytes = Vec::new();
    match std::io::stdin().take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes) {
        Ok(_) => File::from_bytes(&bytes, dialect),
        Err(error) => File::Unreadable(error.to_string().into()),
    }
}
