//! What the disk makes of a path.

use std::path::{Path, PathBuf};

use crate::workspace::{fold_case, normalize};

/// `path` with every link on the existing part of it followed. On Windows it has no `\\?\`.
pub fn real_path(path: &Path) -> PathBuf {
    let path = normalize(path);
    let real = path
        .ancestors()
        .find_map(|existing| Some(dunce::canonicalize(existing).ok()?.join(path.strip_prefix(existing).ok()?)));
    real.map_or_else(|| path.clone(), |real| normalize(&real))
}

/// Where names ignore case, a path may be typed in many ways. This is the one that a folder's listing gives.
pub fn spelt_as_on_disk(path: &Path) -> PathBuf {
    let path = normalize(dunce::simplified(path));
    if !crate::workspace::IGNORES_CASE {
        return path;
    }
    path.components().fold(PathBuf::new(), |folder, step| {
        let typed = step.as_os_str().to_string_lossy();
        let listed = std::fs::read_dir(&folder).into_iter().flatten().flatten().map(|entry| entry.file_name());
        let alike: Vec<_> = listed.filter(|name| fold_case(&name.to_string_lossy()) == fold_case(&typed)).collect();
        // A volume may tell case apart even here.
        match &alike[..] {
            [name] if folder.join(step).exists() => folder.join(name),
            _ => folder.join(step),
        }
    })
}
