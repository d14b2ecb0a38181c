//! Asking git, in a way that lets no file of the project run a program or reach the network.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::workspace::{Collection, File, relative_text};

/// A working tree.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Repository {
    pub root: PathBuf,
}

impl Repository {
    /// The working tree that holds `path`. Looking for `.git` costs less than starting git to ask.
    pub fn around(path: &Path) -> Option<Self> {
        path.ancestors().find(|folder| folder.join(".git").exists()).map(|root| Self { root: root.into() })
    }

    fn command(&self) -> Command {
        let mut git = Command::new("git");
        git.current_dir(&self.root).args(["--literal-pathspecs", "--no-optional-locks", "--no-pager"]);
        for setting in [
            "core.fsmonitor=false",
            "log.showSignature=false",
            "log.follow=false",
            "protocol.allow=never",
            "diff.relative=false",
            "diff.autoRefreshIndex=true",
            "log.diffMerges=separate",
            "core.hooksPath=/dev/null",
        ] {
            git.args(["-c", setting]);
        }
        // A git hook that runs us sets these for its own repository, which need not be this one.
        for variable in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR"] {
            git.env_remove(variable);
        }
        git.env("GIT_NO_LAZY_FETCH", "1").stdin(Stdio::null()).stderr(Stdio::null());
        git
    }

    fn run(&self, arguments: &[&str]) -> Option<Vec<u8>> {
        output(self.command().args(arguments))
    }

    fn line(&self, arguments: &[&str]) -> Option<String> {
        Some(String::from_utf8(self.run(arguments)?).ok()?.trim_end().into())
    }

    /// The full hash of the commit that `revision` names.
    pub fn resolve(&self, revision: &str) -> Option<String> {
        self.line(&["rev-parse", "--verify", "--quiet", "--end-of-options", &format!("{revision}^{{commit}}")])
    }

    /// The bytes of `path` at `revision`.
    pub fn blob(&self, revision: &str, path: &Path) -> Option<Vec<u8>> {
        self.run(&["cat-file", "blob", "--end-of-options", &format!("{revision}:{}", relative_text(path, &self.root)?)])
    }

    /// Every version of `path` that `HEAD` descends from, newest first, in two runs of git.
    pub fn history(&self, path: &Path) -> Option<Collection> {
        let name = relative_text(path, &self.root)?;
        let log = self.line(&[
            "log",
            "--format=",
            "--raw",
            "--root",
            "--no-abbrev",
            "--no-renames",
            "--full-history",
            "-m",
            "HEAD",
            "--",
            &name,
        ])?;
        let mut seen = foldhash::HashSet::default();
        let blobs = log
            .lines()
            .filter_map(|change| change.split(' ').nth(3))
            .filter(|blob| blob.contains(|digit| digit != '0') && seen.insert(*blob));
        let versions = self.objects(blobs)?;
        let is_partial =
            self.line(&["rev-parse", "--is-shallow-repository"])? != "false" || versions.iter().any(Option::is_none);
        let files = versions
            .into_iter()
            .flatten()
            .map(|bytes| (path.to_owned(), File::from_bytes(&bytes, crate::syntax::JSON)));
        Some(Collection::new(files.collect(), is_partial))
    }

    /// The bytes that each of `paths` has at `HEAD`, in one run of git.
    pub fn at_head(&self, paths: &[PathBuf]) -> Option<Vec<Option<Vec<u8>>>> {
        // Git is asked a line at a time, and has no object of no name.
        let name = |path: &PathBuf| relative_text(path, &self.root).filter(|name| !name.contains(['\n', '\r']));
        let names: Vec<String> =
            paths.iter().map(|path| name(path).map_or(String::new(), |name| format!("HEAD:{name}"))).collect();
        self.objects(names.iter().map(String::as_str))
    }

    /// The bytes of each named object, or none where the repository lacks it.
    fn objects<'a>(&self, names: impl Iterator<Item = &'a str>) -> Option<Vec<Option<Vec<u8>>>> {
        let request: String = names.flat_map(|name| [name, "\n"]).collect();
        let wanted = request.matches('\n').count();
        let mut batch = self
            .command()
            .args(["cat-file", "--batch", "--buffer"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .ok()?;
        let mut input = batch.stdin.take()?;
        // Git answers while it is still being asked, so asking must not wait for reading.
        let answer = std::thread::scope(|scope| {
            scope.spawn(move || input.write_all(request.as_bytes()));
            batch.wait_with_output().ok()
        })?;
        let (mut rest, mut objects) = (&answer.stdout[..], Vec::new());
        while let Some(line_end) = rest.iter().position(|&byte| byte == b'\n') {
            let size = String::from_utf8_lossy(&rest[..line_end]).rsplit(' ').next()?.parse::<usize>().ok();
            rest = &rest[line_end + 1..];
            objects.push(size.and_then(|size| rest.get(..size)).map(Vec::from));
            rest = rest.get(size.map_or(0, |size| size + 1)..)?;
        }
        // Git may have stopped early.
        objects.resize(wanted, None);
        Some(objects)
    }

    /// The paths below `folder`, from it, that differ from `commit`: committed, staged, unstaged or untracked.
    pub fn changed_since(&self, commit: &str, folder: &Path) -> Option<Vec<String>> {
        let commit = self.resolve(commit)?;
        // Comparing the working tree would run each file's clean filter.
        let filters = self
            .line(&["config", "--name-only", "--get-regexp", r"^filter\..*\.(clean|process|required)$"])
            .unwrap_or_default();
        let in_folder = || {
            let mut git = self.command();
            git.current_dir(folder).env("GIT_CONFIG_COUNT", filters.lines().count().to_string());
            for (index, key) in filters.lines().enumerate() {
                git.env(format!("GIT_CONFIG_KEY_{index}"), key).env(format!("GIT_CONFIG_VALUE_{index}"), "");
            }
            git
        };
        let diff = [
            "diff",
            "--name-only",
            "-z",
            "--relative",
            "--no-renames",
            "--no-ext-diff",
            "--no-textconv",
            "--ignore-submodules=dirty",
        ];
        let lists = [
            output(in_folder().args(diff).args([&commit, "--"]))?,
            output(in_folder().args(diff).args(["--cached", &commit, "--"]))?,
            output(in_folder().args(["ls-files", "-z", "--others", "--exclude-standard"]))?,
        ];
        let names = lists.iter().flat_map(|list| list.split(|&byte| byte == 0)).filter(|name| !name.is_empty());
        Some(
            names
                .map(|name| String::from_utf8_lossy(name).into())
                .collect::<std::collections::BTreeSet<_>>()
                .into_iter()
                .collect(),
        )
    }

    /// The folders in which a commit, a checkout or a reset leaves a trace, in a linked worktree too.
    pub fn state_folders(&self) -> Vec<PathBuf> {
        let folders =
            self.line(&["rev-parse", "--path-format=absolute", "--git-dir", "--git-common-dir"]).unwrap_or_default();
        folders.lines().map(PathBuf::from).collect()
    }
}

fn output(git: &mut Command) -> Option<Vec<u8>> {
    git.output().ok().filter(|output| output.status.success()).map(|output| output.stdout)
}
