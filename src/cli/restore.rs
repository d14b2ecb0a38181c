//! `stateward restore`.

use std::path::{Path, PathBuf};

use super::selection::format_named;
use super::terminal::{absolute, complain, say, shown};
use super::{Outcome, Usage};
use crate::config::Subject;
use crate::host::{Backup, Disk, Target};
use crate::repair::values_in;
use crate::syntax::Document;
use crate::text::{count, printable, quoted};
use crate::workspace::{File, Workspace};

#[derive(clap::Args)]
pub struct Arguments {
    file: PathBuf,
    /// A backup, a Canon delta or a git revision. Without it, they are listed
    #[arg(long, value_name = "BACKUP")]
    from: Option<String>,
    /// Treat the file as this kind, whatever its name
    #[arg(long = "as", value_name = "KIND")]
    kind: Option<String>,
}

pub fn run(arguments: &Arguments) -> Outcome {
    let (disk, path) = (Disk::default(), absolute(&arguments.file));
    let config = disk.config(&path.with_file_name(""));
    let subject = match &arguments.kind {
        Some(kind) => config.treat_as(&format_named(&config, kind)?, &path),
        None => config
            .identify(&path)
            .ok_or_else(|| Usage(format!("{} is no workflow file; say what it is with --as KIND", shown(&path))))?,
    };
    let Some(source) = &arguments.from else {
        list(&subject, &disk);
        return Ok(true);
    };
    let text = version(&subject, source, &disk)?;
    match Target::open(&subject).write(&text, Backup::Always) {
        Ok(saved) => {
            say(&format!("Restored {} from {}", shown(&path), printable(source)));
            saved.backup.iter().for_each(|backup| say(&format!("What it held is saved as {}", shown(backup))));
            Ok(true)
        }
        Err(error) => {
            complain(&format!("error: {} was not restored: {}", shown(&path), printable(&error.to_string())));
            Ok(false)
        }
    }
}

fn list(subject: &Subject, disk: &Disk) {
    let describe = |name: &str, document: Option<&Document>| {
        let state = document
            .and_then(Document::sound_root)
            .map_or("not valid JSON".into(), |root| count(values_in(root), "value", "values"));
        format!("  {name}  ({state})")
    };
    let mut lines: Vec<String> = disk
        .previous(&subject.path, subject.format.dialect())
        .iter()
        .map(|version| describe("HEAD", Some(&version.document)))
        .collect();
    lines.extend(
        disk.backups(&subject.path)
            .iter()
            .map(|backup| describe(&shown(backup), Disk::read(backup, subject.format.dialect()).document())),
    );
    let carried = subject.format.behaviour().carried_version(&subject.path, &Document::json(""), disk);
    lines.extend(carried.map(|carried| format!("  {}  ({})", shown(&carried.path), carried.label)));
    let name = shown(&subject.path);
    say(&if lines.is_empty() {
        format!("{name} has no earlier version")
    } else {
        format!("Earlier versions of {name}, for --from:\n{}", lines.join("\n"))
    });
}

/// The text that `source` stands for: a path, a name beside the file or among its backups, or a revision.
fn version(subject: &Subject, source: &str, disk: &Disk) -> Result<String, Usage> {
    let backup = disk.backups(&subject.path).into_iter().find(|backup| backup.ends_with(source));
    let path = [Some(absolute(Path::new(source))), backup, Some(subject.path.with_file_name(source))]
        .into_iter()
        .flatten()
        .find(|path| path.is_file());
    let file = match &path {
        Some(path) => Disk::read(path, subject.format.dialect()),
        None => Disk::since(Some(source.into()))
            .previous(&subject.path, subject.format.dialect())
            .map_or(File::Missing, |version| version.document.into()),
    };
    let document = file.document().ok_or_else(|| {
        Usage(format!("{} is neither a readable backup nor a git revision that has this file", quoted(source)))
    })?;
    let carried = subject.format.behaviour().version_in(document);
    carried
        .unwrap_or_else(|| Ok(document.text().to_string()))
        .map_err(|cause| Usage(format!("{} {cause}", quoted(source))))
}
