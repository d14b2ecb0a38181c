//! Listing a file's versions, and bringing one back.

use std::path::{Path, PathBuf};

use jiff::Timestamp;

use crate::config::Subject;
use crate::entries::Index;
use crate::host::{
    self, Backup, Disk, GitError, Kept, Saved, Store, StoreError, Target, VersionId, WriteError, is_good,
};
use crate::syntax::Document;
use crate::text::quoted;
use crate::workspace::{Baseline, File, Version, Workspace};

/// Older commits are left to `git log`.
const MOST_COMMITS_LISTED: usize = 50;

#[derive(Debug, thiserror::Error)]
pub enum RestoreError {
    /// The user named something that is no version of the file.
    #[error("{0}")]
    NoSuchVersion(String),
    #[error("no earlier version of it parses; without --lost, those that do not are listed")]
    NoGoodVersion,
    #[error("what is lost no longer has a place in it; bring back a whole version with --from")]
    NoPlace,
    #[error(transparent)]
    Git(#[from] GitError),
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error(transparent)]
    Write(#[from] WriteError),
}

/// A version that can be brought back.
pub struct Listed {
    pub place: Whereabouts,
    pub time: Timestamp,
    /// What wrote it.
    pub source: String,
    pub parses: bool,
    /// None if it does not parse, or its format declares none.
    pub entries: Option<usize>,
}

pub enum Whereabouts {
    Store(VersionId),
    Commit { id: String, subject: String },
    Backup(PathBuf),
}

/// What a restore did.
pub struct Restored {
    /// Where the whole file came from, if it did.
    pub origin: Option<String>,
    /// The names of the entries that were put back into it.
    pub put_back: Vec<String>,
    pub saved: Saved,
}

/// The kept versions, the committed ones and the backups, newest first.
pub fn versions(subject: &Subject, disk: &Disk) -> Vec<Listed> {
    let (path, format) = (&subject.path, &subject.format);
    let listed = |place, time, source: String, file: File| {
        let document = file.document().filter(|document| document.sound_root().is_some());
        let counted = document.filter(|_| !format.entries().is_empty());
        let entries = counted.map(|document| Index::of(format.entries(), document).len());
        Listed { place, time, source, parses: document.is_some(), entries }
    };
    let parse = |bytes: &[u8]| File::from_bytes(bytes, format.dialect());
    let mut versions = Vec::new();
    if let Ok(store) = Store::open() {
        for Kept { id, time, source, bytes } in store.shelf(&subject.project, path).versions() {
            versions.push(listed(Whereabouts::Store(id), time, source, parse(&bytes)));
        }
    }
    let repository = disk.repository(&path.with_file_name("")).filter(|repository| repository.head() != Ok(None));
    let commits =
        repository.and_then(|git| disk.or_skip("the committed versions", git.commits_of(path, MOST_COMMITS_LISTED)));
    for (age, commit) in commits.into_iter().flatten().enumerate() {
        if let Ok(Some(bytes)) = disk.stored(path, &commit.id) {
            let place = Whereabouts::Commit { id: commit.id, subject: commit.subject };
            versions.push(listed(place, commit.time, if age == 0 { "git HEAD" } else { "git" }.into(), parse(&bytes)));
        }
    }
    for backup in disk.backups(path) {
        let (time, file) = (host::written_at(&backup).unwrap_or_default(), Disk::read(&backup, format.dialect()));
        versions.push(listed(Whereabouts::Backup(backup), time, "backup".into(), file));
    }
    versions.sort_by_key(|version| std::cmp::Reverse(version.time));
    versions
}

/// Brings back `source` byte for byte: a kept version's id, a backup or a git revision. A path starts from `folder`.
pub fn from(subject: &Subject, source: &str, folder: &Path, disk: &Disk) -> Result<Restored, RestoreError> {
    let bytes = bytes_of(subject, source, folder, disk)?;
    // For the forms that are older than the store, a backup beside the file is promised.
    let backup = VersionId::parse(source).is_none().then_some(Backup::Always);
    let saved = write(&Target::open(subject), subject, &bytes, backup, disk)?;
    Ok(Restored { origin: Some(source.into()), put_back: Vec::new(), saved })
}

fn bytes_of(subject: &Subject, source: &str, folder: &Path, disk: &Disk) -> Result<Vec<u8>, RestoreError> {
    let refuse = |why: &str| RestoreError::NoSuchVersion(format!("{} {why}", quoted(source)));
    if let Some(id) = VersionId::parse(source) {
        let kept = Store::open()?.shelf(&subject.project, &subject.path).version(&id)?;
        return kept.map(|kept| kept.bytes).ok_or_else(|| refuse("is no kept version of this file"));
    }
    let backup = disk.backups(&subject.path).into_iter().find(|backup| backup.ends_with(source));
    let paths = [Some(folder.join(source)), backup, Some(subject.path.with_file_name(source))];
    let bytes = match paths.into_iter().flatten().find(|path| path.is_file()) {
        Some(path) => host::read_bytes(&path).ok().flatten(),
        None => match disk.version(&subject.path, source) {
            Err(GitError::UnknownRevision { .. } | GitError::NoRepository | GitError::NotInstalled) => None,
            other => other?,
        },
    };
    let bytes = bytes.ok_or_else(|| refuse("is neither a readable backup nor a git revision that has this file"))?;
    let file = File::from_bytes(&bytes, subject.format.dialect());
    match file.document().and_then(|document| subject.format.behaviour().version_in(document)) {
        Some(carried) => carried.map(String::into_bytes).map_err(|cause| refuse(&cause)),
        None => Ok(bytes),
    }
}

/// The newest version that parses, with where it is from.
pub fn last_good(subject: &Subject, disk: &Disk) -> Option<(String, Vec<u8>)> {
    let parses = |bytes: &Vec<u8>| File::from_bytes(bytes, subject.format.dialect()).document().is_some_and(is_good);
    let committed = || Some(("git HEAD".into(), disk.version(&subject.path, "HEAD").ok()?.filter(parses)?));
    let backup = |path: PathBuf| {
        let origin = format!("the backup {}", quoted(&path.file_name()?.to_string_lossy()));
        Some((origin, host::read_bytes(&path).ok()?.filter(parses)?))
    };
    let kept = disk.last_good_kept(subject).map(|kept| (kept.id.origin(), kept.bytes));
    kept.or_else(committed).or_else(|| disk.backups(&subject.path).into_iter().find_map(backup))
}

/// Puts back what is lost, and keeps every later change. None if nothing is lost.
pub fn lost(subject: &Subject, disk: &Disk) -> Result<Option<Restored>, RestoreError> {
    disk.forget_file(&subject.path);
    let earlier = disk.earlier(&subject.path, subject.format.dialect());
    put_back(subject, &earlier, || last_good(subject, disk), disk)
}

/// As [`lost`], for all that `source` has and the file lacks, whether or not that is reported.
pub fn lost_since(
    subject: &Subject,
    source: &str,
    folder: &Path,
    disk: &Disk,
) -> Result<Option<Restored>, RestoreError> {
    let bytes = bytes_of(subject, source, folder, disk)?;
    let file = File::from_bytes(&bytes, subject.format.dialect());
    let document = file.document().filter(|document| is_good(document)).cloned();
    let document = document
        .ok_or_else(|| RestoreError::NoSuchVersion(format!("{} is empty or does not parse", quoted(source))))?;
    put_back(
        subject,
        &[Baseline::whole(Version { document, origin: source.into() })],
        || Some((source.into(), bytes)),
        disk,
    )
}

fn put_back(
    subject: &Subject,
    baselines: &[Baseline],
    last_good: impl FnOnce() -> Option<(String, Vec<u8>)>,
    disk: &Disk,
) -> Result<Option<Restored>, RestoreError> {
    let (target, format) = (Target::open(subject), &subject.format);
    let is_wrecked = !target.file.document().is_some_and(is_good);
    let whole = if is_wrecked { last_good() } else { None };
    let file = match &whole {
        Some((_, bytes)) => File::from_bytes(bytes, format.dialect()),
        None if target.file.document().is_some_and(|document| document.faults().is_empty()) => target.file.clone(),
        None if host::is_nothing(&target.file) => target.file.clone(),
        None => return Err(RestoreError::NoGoodVersion),
    };
    // The last good version may itself lack what an earlier one had.
    let lost: Vec<String> = host::losses(subject, &file, baselines, disk).into_iter().map(|loss| loss.name).collect();
    let completed = format.restore_lost(&subject.path, &subject.project, file.document(), baselines, disk);
    let (origin, bytes) = whole.unzip();
    let (bytes, put_back) = match (completed.as_ref().map(Document::text), bytes) {
        (Some(text), _) => (text.to_string().into_bytes(), lost),
        (None, Some(bytes)) => (bytes, Vec::new()),
        (None, None) if matches!(file, File::Missing) => return Err(RestoreError::NoGoodVersion),
        (None, None) if lost.is_empty() => return Ok(None),
        (None, None) => return Err(RestoreError::NoPlace),
    };
    Ok(Some(Restored { origin, put_back, saved: write(&target, subject, &bytes, None, disk)? }))
}

fn write(
    target: &Target,
    subject: &Subject,
    bytes: &[u8],
    backup: Option<Backup>,
    disk: &Disk,
) -> Result<Saved, WriteError> {
    let saved = target.write_bytes(bytes, backup);
    disk.forget(&[subject.path.clone()].into_iter().collect());
    saved
}

/// For a file that no format claims any more, because its configuration is gone: brings back the kept version
/// `source`, or else the last good one. None if the store has never seen the file.
pub fn unclaimed(path: &Path, source: Option<&str>) -> Option<Result<Restored, RestoreError>> {
    let (shelf, record) = Store::open().ok()?.find(path)?;
    let restore = || {
        let id = source.map_or(record.last_good, VersionId::parse);
        let kept = id.map(|id| shelf.version(&id)).transpose()?.flatten();
        let kept =
            kept.ok_or_else(|| RestoreError::NoSuchVersion("there is no such kept version of this file".into()))?;
        let saved = Target::unclaimed(path, &shelf.project).write_bytes(&kept.bytes, None)?;
        Ok(Restored { origin: Some(kept.id.origin()), put_back: Vec::new(), saved })
    };
    Some(restore())
}
