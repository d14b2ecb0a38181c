//! `stateward fix`.

use super::report::Report;
use super::terminal::{complain, say, shown, unified_diff};
use super::{Outcome, Usage, check};
use crate::config::Subject;
use crate::finding::Safety;
use crate::host::Disk;
use crate::service::fix::{Applied, FixError, Wanted, fix_file, preview};
use crate::text::{count, printable};
use crate::workspace::{File, Workspace};

/// The most fixes of one file that are listed by name.
const MOST_LISTED: usize = 20;

#[derive(clap::Args)]
#[group(skip)]
pub struct Arguments {
    #[command(flatten)]
    check: check::Arguments,
    /// Also apply fixes that drop or guess data, after a backup
    #[arg(long = "unsafe")]
    allow_unsafe: bool,
    /// Apply only the fix that check gives this number in the file
    #[arg(long, value_name = "N", conflicts_with = "allow_unsafe")]
    pick: Option<usize>,
    /// Only show what would change
    #[arg(long)]
    diff: bool,
}

pub fn run(arguments: &Arguments) -> Outcome {
    let (selection, disk) = arguments.check.select()?;
    if selection.reads_input() {
        return Err(Usage("fix works on files, not on standard input".into()));
    }
    // An ignore that failed to load may be all that stands between a fix and a file.
    if selection.files.problems().next().is_some() {
        return arguments.check.report(&selection, &disk);
    }
    let wanted = match arguments.pick {
        Some(_) if selection.files.subjects().len() != 1 => {
            return Err(Usage("--pick is for one file, as in: stateward fix prd.json --pick 2".into()));
        }
        Some(number) => Wanted::Number(number),
        None => Wanted::UpTo(if arguments.allow_unsafe { Safety::Unsafe } else { Safety::Safe }),
    };
    // Standard output belongs to the report when a program reads it.
    let tell = if arguments.check.output.is_for_people() { say } else { complain };
    let mut all_written = true;
    for subject in selection.files.subjects() {
        let news = match arguments.diff {
            true => diff(subject, &disk, wanted),
            false => fix_file(subject, &disk, wanted)
                .map(|applied| applied.filter(|_| !arguments.check.quiet).map(|applied| describe(subject, &applied))),
        };
        let not_fixed =
            |error: FixError| format!("{} was not fixed: {}", shown(&subject.path), printable(&error.to_string()));
        match news {
            Ok(news) => news.iter().for_each(|news| tell(news.trim_end_matches('\n'))),
            Err(error @ FixError::NoSuchFix(_)) => return Err(Usage(not_fixed(error))),
            Err(error) => {
                complain(&format!("error: {}", not_fixed(error)));
                all_written = false;
            }
        }
    }
    if arguments.diff && arguments.check.output.is_for_people() {
        let report = Report { files: selection.check(&disk), strict: arguments.check.strict };
        return arguments.check.verdict(&report, &selection, &disk);
    }
    disk.forget(&selection.files.subjects().map(|subject| subject.path.clone()).collect());
    Ok(arguments.check.report(&selection, &disk)? && all_written)
}

fn describe(subject: &Subject, Applied { fixed, saved }: &Applied) -> String {
    let mut lines = vec![format!("Fixed {}:", shown(&subject.path))];
    lines.extend(fixed.applied.iter().take(MOST_LISTED).map(|fix| format!("  {}", fix.title)));
    lines.extend(
        fixed
            .applied
            .len()
            .checked_sub(MOST_LISTED + 1)
            .map(|more| format!("  and {}", count(more + 1, "more fix", "more fixes"))),
    );
    lines.extend(saved.backup.iter().map(|backup| format!("  The original is saved as {}", shown(backup))));
    lines.join("\n")
}

fn diff(subject: &Subject, disk: &Disk, wanted: Wanted) -> Result<Option<String>, FixError> {
    let file = disk.file(&subject.path, subject.format.dialect());
    let Some(fixed) = preview(subject, &file, disk, wanted)? else { return Ok(None) };
    let new = fixed.document.text().to_string();
    let mark = if matches!(&file, File::Text(content) if content.marked_as.is_some()) { "\u{feff}" } else { "" };
    let old = file.document().map(|document| format!("{mark}{}", document.text())).unwrap_or_default();
    Ok(Some(unified_diff(&shown(&subject.path), &old, &new)))
}
