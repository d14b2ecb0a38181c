//! The workspace folders, and the paths in them that have one of our names.

use std::path::{Path, PathBuf};

use dashmap::DashSet;

#[derive(Default)]
pub struct Catalog {
    folders: DashSet<PathBuf>,
    files: DashSet<PathBuf>,
}

impl Catalog {
    pub fn add_folder(&self, folder: PathBuf) {
        self.folders.insert(folder);
    }

    pub fn remove_folder(&self, folder: &Path) {
        self.folders.remove(folder);
    }

    pub fn folders(&self) -> Vec<PathBuf> {
        self.folders.iter().map(|folder| folder.clone()).collect()
    }

    pub fn is_in_workspace(&self, path: &Path) -> bool {
        path.ancestors().any(|above| self.folders.contains(above))
    }

    /// Gives whether it is new.
    pub fn add(&self, path: &Path) -> bool {
        self.files.insert(path.into())
    }

    pub fn remove(&self, path: &Path) {
        self.files.remove(path);
    }

    pub fn has(&self, path: &Path) -> bool {
        self.files.contains(path)
    }

    pub fn files_where(&self, is_wanted: impl Fn(&Path) -> bool) -> Vec<PathBuf> {
        self.files.iter().filter(|path| is_wanted(path)).map(|path| path.clone()).collect()
    }
}
