//! `stateward fix`.

use similar::TextDiff;

use super::report::Output;
use super::terminal::{complain, masked, say, shown};
use super::{Outcome, Usage, check};
use crate::config::Subject;
use crate::engine::Fixer;
use crate::finding::Safety;
use crate::host::{Disk, now};
use crate::service::fix::{Applied, fix_file};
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
    if selection.problems().next().is_some() {
        return arguments.check.report(&selection, &disk);
    }
    let boldest = if arguments.allow_unsafe { Safety::Unsafe } else { Safety::Safe };
    // Standard output belongs to the report when a program reads it.
    let tell = if arguments.check.output == Output::Text { say } else { complain };
    let mut all_written = true;
    for subject in &selection.subjects {
        if arguments.diff {
            diff(subject, &disk, boldest).iter().for_each(|diff| tell(diff.trim_end_matches('\n')));
            continue;
        }
        match fix_file(subject, &disk, boldest) {
            Ok(applied) => applied.iter().for_each(|applied| tell(&describe(subject, applied))),
            Err(error) => {
                complain(&format!("error: {} was not fixed: {}", shown(&subject.path), printable(&error.to_string())));
                all_written = false;
            }
        }
    }
    if arguments.diff && arguments.check.output == Output::Text {
        return Ok(super::report::Report::of(&selection, &disk, arguments.check.strict).is_valid());
    }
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

fn diff(subject: &Subject, disk: &Disk, boldest: Safety) -> Option<String> {
    let file = disk.file(&subject.path, subject.format.dialect());
    let new = Fixer::new(subject, &file, disk, now()).fix_all(boldest)?.document.text().to_string();
    let mark = if matches!(&file, File::Text(content) if content.marked_as.is_some()) { "\u{feff}" } else { "" };
    let old = file.document().map(|document| format!("{mark}{}", document.text())).unwrap_or_default();
    let name = shown(&subject.path);
    let diff =
        TextDiff::from_lines(&old, &new).unified_diff().header(&format!("a/{name}"), &format!("b/{name}")).to_string();
    let harmless = |lines: &str| lines.chars().map(masked).collect::<String>();
    Some(diff.split("\r\n").map(harmless).collect::<Vec<_>>().join("\r\n"))
}
