//! Collections of files with the open ones laid over them. They are kept, since what a rule works out
//! from thousands of files is remembered on the collection.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use dashmap::DashMap;

use super::Buffer;
use crate::syntax::Dialect;
use crate::workspace::{Collection, File};

/// By the folder, the glob, and the open files that are laid over.
#[derive(Default)]
pub(super) struct Overlays(DashMap<(PathBuf, String, Vec<PathBuf>), Overlay>);

struct Overlay {
    on_disk: Arc<Collection>,
    serials: Vec<u64>,
    files: Arc<Collection>,
}

impl Overlays {
    pub fn get(
        &self,
        (folder, glob, dialect): (&Path, &str, &'static dyn Dialect),
        on_disk: Arc<Collection>,
        mut open: Vec<(PathBuf, Arc<Buffer>)>,
    ) -> Arc<Collection> {
        if open.is_empty() {
            return on_disk;
        }
        open.sort_by(|(one, _), (other, _)| one.cmp(other));
        let key = (folder.into(), glob.into(), open.iter().map(|(path, _)| path.clone()).collect());
        let serials: Vec<u64> = open.iter().map(|(_, buffer)| buffer.serial).collect();
        let is_current = |overlay: &Overlay| Arc::ptr_eq(&overlay.on_disk, &on_disk) && overlay.serials == serials;
        if let Some(overlay) = self.0.get(&key).filter(|overlay| is_current(overlay)) {
            return overlay.files.clone();
        }
        open.retain(|(path, buffer)| {
            let saved = on_disk.files.binary_search_by(|(other, _)| other.cmp(path)).ok();
            saved.and_then(|index| on_disk.files[index].1.document()).is_none_or(|saved| *saved.text() != buffer.text)
        });
        let mut files = on_disk.clone();
        if !open.is_empty() {
            let mut all: BTreeMap<PathBuf, File> = on_disk.files.iter().cloned().collect();
            all.extend(open.into_iter().map(|(path, buffer)| (path, buffer.document(dialect).into())));
            files = Arc::new(Collection::new(all.into_iter().collect(), false));
        }
        self.0.insert(key, Overlay { on_disk, serials, files: files.clone() });
        files
    }

    /// Other files are open now.
    pub fn forget(&self) {
        self.0.clear();
    }
}
