//! Where `HEAD` is, and how it got there. This tells a pull, which may take entries away, from a loss.
//!
//! The hook asks at every step, so git's own files are read, and git is started only where they do not say.

use std::fs;
use std::io::{Read, Seek, SeekFrom};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{GitError, Objects, Repository};

/// More moves than these are taken as one.
const MOST_MOVES: usize = 200;

/// Where `HEAD` was at some moment.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Position {
    pub root: String,
    /// None before the first commit.
    pub commit: Option<String>,
    /// The length of `HEAD`'s reflog, which grows even when `HEAD` comes back to the same commit.
    log_bytes: u64,
    stash: Option<String>,
}

/// A step from one commit to another.
#[derive(Clone, Debug, PartialEq)]
pub struct Move {
    pub from: Option<String>,
    pub to: String,
    pub cause: Cause,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cause {
    /// What was in the working tree was committed.
    Commit,
    /// Commits were thrown away.
    Reset,
    /// Work that was committed elsewhere came in: a switch, a pull, a merge, a rebase.
    Checkout,
    /// The reflog does not say.
    Unknown,
}

impl Repository {
    fn own_file(&self, name: &str) -> Option<String> {
        Some(fs::read_to_string(self.own_folder().join(name)).ok()?.trim().into())
    }

    /// The folder that all worktrees share.
    fn common_folder(&self) -> PathBuf {
        self.own_folder().join(self.own_file("commondir").unwrap_or_default())
    }

    pub fn position(&self) -> Position {
        let log_bytes = fs::metadata(self.own_folder().join("logs/HEAD")).map_or(0, |log| log.len());
        // A new stash is never packed yet.
        let stash = fs::read_to_string(self.common_folder().join("refs/stash")).ok().and_then(|text| hash(text.trim()));
        Position { root: self.root.to_string_lossy().into(), commit: self.head().ok().flatten(), log_bytes, stash }
    }

    /// The commit that is checked out. None before the first commit.
    pub fn head(&self) -> Result<Option<String>, GitError> {
        let (head, common) = (self.own_file("HEAD").unwrap_or_default(), self.common_folder());
        let commit = match head.strip_prefix("ref: ").filter(|_| !common.join("reftable").exists()) {
            None => hash(&head),
            Some(branch) => match fs::read_to_string(common.join(branch)) {
                Ok(loose) => hash(loose.trim()),
                Err(_) => {
                    let packed = fs::read_to_string(common.join("packed-refs")).unwrap_or_default();
                    return Ok(packed.lines().find_map(|line| hash(line.strip_suffix(branch)?.strip_suffix(' ')?)));
                }
            },
        };
        match commit.map_or_else(|| Objects::open(self)?.commit("HEAD"), Ok) {
            Err(GitError::UnknownRevision { .. }) => Ok(None),
            commit => commit.map(Some),
        }
    }

    /// The commits that hold what was stashed between `then` and `now`: the tracked files, and the others.
    pub fn stashed(&self, then: Option<&Position>, now: &Position) -> Vec<String> {
        let new = now.stash.as_ref().filter(|_| then.is_some_and(|then| then.stash != now.stash));
        new.into_iter().flat_map(|stash| [Some(stash.clone()), self.resolve(&format!("{stash}^3"))]).flatten().collect()
    }

    /// How `HEAD` got from `then` to `now`, oldest first. `then` is none if there was no repository yet.
    pub fn moves(&self, then: Option<&Position>, now: &Position) -> Vec<Move> {
        let (from, start) = then.map_or((None, 0), |then| (then.commit.clone(), then.log_bytes));
        let Some(to) = now.commit.clone() else { return Vec::new() };
        match self.logged_moves(start) {
            // The log may have been pruned, or be that of another repository in the same place.
            Some(moves)
                if (1..=MOST_MOVES).contains(&moves.len())
                    && moves[0].from == from
                    && moves[moves.len() - 1].to == to =>
            {
                moves
            }
            _ if from.as_ref() == Some(&to) => Vec::new(),
            _ => vec![Move { from, to, cause: Cause::Unknown }],
        }
    }

    fn logged_moves(&self, start: u64) -> Option<Vec<Move>> {
        let (mut log, mut bytes) = (fs::File::open(self.own_folder().join("logs/HEAD")).ok()?, Vec::new());
        log.seek(SeekFrom::Start(start)).and_then(|_| log.read_to_end(&mut bytes)).ok()?;
        Some(String::from_utf8_lossy(&bytes).lines().filter_map(logged_move).collect())
    }

    /// A reset to a later commit throws none away: it is a pull by another name.
    pub fn is_fast_forward_reset(&self, step: &Move) -> bool {
        let from = step.from.as_ref().filter(|_| step.cause == Cause::Reset);
        from.is_some_and(|from| self.run(&["merge-base", "--is-ancestor", from, &step.to]).is_ok())
    }

    /// What an unfinished merge, rebase, cherry-pick or revert is bringing in.
    pub fn incoming(&self) -> Vec<Move> {
        let step = |from: String, to: String| {
            Some(Move { from: Some(self.resolve(&from)?), to: self.resolve(&to)?, cause: Cause::Checkout })
        };
        let named = |file: &str| self.own_file(file).and_then(|text| hash(&text));
        // `REBASE_HEAD` can outlive its rebase.
        let is_rebasing = || ["rebase-merge", "rebase-apply"].iter().any(|name| self.own_folder().join(name).exists());
        let picked = named("CHERRY_PICK_HEAD").or_else(|| named("REBASE_HEAD").filter(|_| is_rebasing()));
        let squashed = self
            .own_file("SQUASH_MSG")
            .and_then(|text| text.lines().find_map(|line| hash(line.strip_prefix("commit ")?)));
        let merged = self.own_file("MERGE_HEAD").unwrap_or_default();
        let merges = merged.lines().filter_map(hash).chain(squashed);
        merges
            .filter_map(|theirs| step(self.text(&["merge-base", "HEAD", &theirs]).ok()?, theirs))
            .chain(picked.and_then(|commit| step(format!("{commit}^"), commit)))
            .chain(named("REVERT_HEAD").and_then(|commit| step(commit.clone(), format!("{commit}^"))))
            .collect()
    }
}

/// `text`, if it is the full hash of something.
fn hash(text: &str) -> Option<String> {
    let is_hash = text.len() >= 40 && text.bytes().all(|byte| byte.is_ascii_hexdigit());
    (is_hash && text.contains(|digit| digit != '0')).then(|| text.into())
}

/// From a line of the reflog: `OLD NEW WHO WHEN`, a tab, and `COMMAND: DETAILS`.
fn logged_move(line: &str) -> Option<Move> {
    let (header, message) = line.split_once('\t').unwrap_or((line, ""));
    let mut words = header.split(' ');
    let cause = match message.split(':').next()? {
        "commit" | "commit (amend)" | "commit (initial)" | "revert" => Cause::Commit,
        "reset" => Cause::Reset,
        "clone" | "" => Cause::Unknown,
        _ => Cause::Checkout,
    };
    Some(Move { from: hash(words.next()?), to: hash(words.next()?)?, cause })
}
