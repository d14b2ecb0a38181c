//! Several documents that are looked up by one of their fields.

use std::any::{Any, TypeId};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use foldhash::HashMap;

use super::File;

/// The files of a folder, or the versions of a file.
#[derive(Debug, Default)]
pub struct Collection {
    pub files: Vec<(PathBuf, File)>,
    /// Whether some may be absent, as in a shallow clone.
    pub is_partial: bool,
    index: OnceLock<Index>,
    derived: Mutex<HashMap<TypeId, Arc<dyn Any + Send + Sync>>>,
}

#[derive(Debug, Default)]
struct Index {
    /// The files by each field of their root and its value.
    by_field: HashMap<(String, String), Vec<usize>>,
    broken: Vec<usize>,
}

impl Collection {
    pub fn new(files: Vec<(PathBuf, File)>, is_partial: bool) -> Self {
        Self { files, is_partial, ..Self::default() }
    }

    /// What `make` works out from these files. It is worked out once for each type.
    pub fn derived<T: Any + Send + Sync>(&self, make: impl FnOnce(&Self) -> T) -> Arc<T> {
        let all = || self.derived.lock().unwrap_or_else(PoisonError::into_inner);
        let known = all().get(&TypeId::of::<T>()).cloned();
        known.and_then(|known| known.downcast().ok()).unwrap_or_else(|| {
            let made = Arc::new(make(self));
            all().insert(TypeId::of::<T>(), made.clone());
            made
        })
    }

    /// Built once, so that checking every result of a project does not search every task each time.
    fn index(&self) -> &Index {
        self.index.get_or_init(|| {
            let mut index = Index::default();
            for (position, (_, file)) in self.files.iter().enumerate() {
                let Some(root) = file.document().and_then(|document| document.sound_root()) else {
                    index.broken.push(position);
                    continue;
                };
                for (key, value) in root.entries().filter_map(|member| member.key().zip(member.as_id())) {
                    index.by_field.entry((key.into(), value.into())).or_default().push(position);
                }
            }
            index
        })
    }

    /// The files that are valid JSON and whose root has `value` under `field`, in order.
    pub fn with(&self, field: &str, value: &str) -> impl Iterator<Item = &(PathBuf, File)> {
        self.index()
            .by_field
            .get(&(field.into(), value.into()))
            .into_iter()
            .flatten()
            .map(|&position| &self.files[position])
    }

    /// The files that are not valid JSON.
    pub fn broken(&self) -> impl Iterator<Item = &(PathBuf, File)> {
        self.index().broken.iter().map(|&position| &self.files[position])
    }
}
