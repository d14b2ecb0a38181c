//! Code actions.
//!
//! What only changes text is an edit. What touches the disk is a command, because an edit that creates
//! a file or a backup loses data in Neovim and Helix.

use std::borrow::Cow;

use serde_json::json;
use tower_lsp::lsp_types::*;

use super::commands::{ACCEPT_LOSS, APPLY_FIX, BACK_UP, STAMP_RESULT};
use super::diagnostics::missing_beside;
use super::session::{Session, Snapshot};
use super::view::{Git, View};
use crate::engine::{Fixer, check};
use crate::finding::{Action, Change, Code, Finding, Fix, Safety};
use crate::host::now;
use crate::rules::Check;
use crate::service::command::due;
use crate::syntax::Document;
use crate::text::{Span, edits_between};
use crate::workspace::{File, Workspace};

pub const FIX_ALL: CodeActionKind = CodeActionKind::new("source.fixAll.stateward");
pub const STAMP: CodeActionKind = CodeActionKind::new("source.stamp.stateward");

/// A selection may cover thousands of findings, and no menu shows their fixes.
const MOST_FINDINGS_FIXED: usize = 20;

/// In a larger file, fix-all is worked out only when it is asked for by kind.
const LARGEST_FIXED_UNASKED: usize = 256 << 10;

/// A fix, and the finding that it is for.
pub struct Offer {
    pub finding: Option<Finding>,
    pub fix: Fix,
}

/// The fixes for those of `findings` that are at `span`, or else on its lines, best first. Those of
/// findings that the client has `named` come before the others.
pub fn offers(
    snapshot: &Snapshot,
    findings: &[Finding],
    span: Span,
    named: impl Fn(&Finding) -> bool,
    view: &View,
) -> Vec<Offer> {
    let Snapshot { subject, file, text, .. } = snapshot;
    let line_start = |line: usize| text.line_to_byte(line.min(text.len_lines()));
    let (first_line, next_line) = (text.byte_to_line(span.start), text.byte_to_line(span.end) + 1);
    let lines = Span::new(line_start(first_line), line_start(next_line) - usize::from(next_line < text.len_lines()));
    let within = |span: Span| findings.iter().filter(move |finding| finding.span.touches(span));
    let at = if within(span).next().is_some() { span } else { lines };
    let (first, rest): (Vec<&Finding>, _) = within(at).partition(|finding| named(finding));

    let fixer = Fixer::new(subject, file, view, now());
    let offer = |finding: &Finding, fix: Fix| Offer { finding: Some(finding.clone()), fix };
    let mut offers = Vec::new();
    for finding in first.into_iter().chain(rest).take(MOST_FINDINGS_FIXED) {
        offers.extend(fixer.fixes(finding).into_iter().map(|fix| offer(finding, in_buffer(snapshot, fix))));
    }
    for (missing, finding) in missing_beside(snapshot, view).into_iter().filter(|_| first_line == 0) {
        let fixes = Fixer::new(&missing, &File::Missing, view, now()).fixes(&finding);
        offers.extend(fixes.into_iter().map(|fix| offer(&finding, fix)));
    }
    offers.sort_by_key(|offer| !offer.finding.as_ref().is_some_and(&named));
    // Two fixes of one title may mend different places, and a menu could not tell them apart.
    let mut titles = foldhash::HashSet::default();
    offers.retain(|offer| titles.insert(offer.fix.title.clone()));
    offers
}

/// A byte order mark that the editor shows is simply deleted.
fn in_buffer(snapshot: &Snapshot, fix: Fix) -> Fix {
    match (&fix.change, snapshot.buffer.as_ref().and_then(|buffer| buffer.byte_order_mark())) {
        (Change::Reencode, Some(mark)) => {
            Fix { change: Change::Edit([crate::text::TextEdit::delete(mark)].into()), ..fix }
        }
        _ => fix,
    }
}

pub fn draft_offer(snapshot: &Snapshot, view: &View) -> Option<Offer> {
    let Snapshot { subject, document, .. } = snapshot;
    let check = Check {
        document,
        root: document.sound_root()?,
        path: &subject.path,
        project: &subject.project,
        workspace: view,
    };
    subject.format.behaviour().offers(&check, now()).pop().map(|fix| Offer { finding: None, fix })
}

/// The text after every safe fix, if there is one.
pub fn all_fixed(snapshot: &Snapshot, view: &View) -> Option<Document> {
    // How the file is encoded is the editor's business.
    let file = snapshot.file.document()?.clone().into();
    Fixer::new(&snapshot.subject, &file, view, now()).fix_all(Safety::Safe).map(|fixed| fixed.document)
}

pub fn edits_to(snapshot: &Snapshot, new: &Document) -> Vec<crate::text::TextEdit> {
    edits_between(&Cow::from(snapshot.document.text()), &Cow::from(new.text()))
}

pub fn command(title: &str, name: &str, arguments: impl IntoIterator<Item = serde_json::Value>) -> Command {
    Command::new(title.into(), name.into(), Some(arguments.into_iter().collect()))
}

pub fn code_actions(session: &Session, snapshot: &Snapshot, params: &CodeActionParams) -> CodeActionResponse {
    let CodeActionParams { text_document: TextDocumentIdentifier { uri }, range, context, .. } = params;
    let is_wanted = |kind: &CodeActionKind| {
        let covers = |wanted: &CodeActionKind| {
            kind.as_str().strip_prefix(wanted.as_str()).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        };
        context.only.as_ref().is_none_or(|only| only.iter().any(covers))
    };
    let view = View::new(session, Git::Ask);
    let findings = check(&snapshot.subject, &snapshot.file, &view);
    let mut actions = Vec::new();
    if is_wanted(&CodeActionKind::QUICKFIX) {
        let ruler = session.ruler(&snapshot.text);
        let named: foldhash::HashSet<(Span, &str)> =
            context.diagnostics.iter().map(|named| (ruler.span(named.range), &*named.message)).collect();
        let is_named = |finding: &Finding| named.contains(&(finding.span, &*finding.message));
        let mut offers = offers(snapshot, &findings, ruler.span(*range), is_named, &view);
        // The draft's text needs git, and is made again when the command runs.
        let is_at_top = range.start.line == 0 || context.trigger_kind != Some(CodeActionTriggerKind::AUTOMATIC);
        offers.extend(is_at_top.then(|| draft_offer(snapshot, &View::new(session, Git::OnlyKnown))).flatten());
        actions.extend(offers.iter().map(|offer| quick_fix(session, snapshot, offer, params)));
        if let Some((best, offer)) = actions.first_mut().zip(offers.first()) {
            best.is_preferred = Some(offer.fix.safety != Safety::Choice);
        }
        let path = &snapshot.subject.path;
        let is_loss = |offer: &Offer| offer.finding.as_ref().is_some_and(|finding| finding.code == Code::ENTRIES_LOST);
        if offers.iter().any(is_loss) && session.disk.previous(path, snapshot.document.dialect()).is_none() {
            let title = "Keep the file as it is; the entries were removed on purpose";
            actions.push(titled(title, CodeActionKind::QUICKFIX, command(title, ACCEPT_LOSS, [json!(uri)])));
        }
    }
    // Editors ask by themselves at each move of the cursor, and then show no source action.
    let is_shown = context.only.is_some() || context.trigger_kind != Some(CodeActionTriggerKind::AUTOMATIC);
    let is_affordable = context.only.is_some() || snapshot.text.len_bytes() <= LARGEST_FIXED_UNASKED;
    if is_wanted(&FIX_ALL) && is_shown && is_affordable && !findings.is_empty() {
        actions.extend(all_fixed(snapshot, &view).map(|fixed| CodeAction {
            title: "Apply all safe fixes".into(),
            kind: Some(FIX_ALL),
            edit: Some(session.edit_of(snapshot, &edits_to(snapshot, &fixed))),
            ..CodeAction::default()
        }));
    }
    if is_wanted(&STAMP) && is_shown && !due(&snapshot.subject, &snapshot.file, &view, now()).is_empty() {
        let title = "Validate and stamp this result";
        actions.push(titled(title, STAMP, command(title, STAMP_RESULT, [json!(uri)])));
    }
    if session.abilities.action_literals {
        return actions.into_iter().map(Into::into).collect();
    }
    let plain = |action: CodeAction| match action.edit {
        Some(_) if action.kind == Some(FIX_ALL) => Some(command(&action.title, super::commands::FIX_ALL, [json!(uri)])),
        Some(_) => Some(apply_fix(&action.title, params)),
        None => action.command,
    };
    actions.into_iter().filter_map(plain).map(Into::into).collect()
}

fn titled(title: &str, kind: CodeActionKind, command: Command) -> CodeAction {
    let data = Some(json!({"action": Action::Edit}));
    CodeAction { title: title.into(), kind: Some(kind), command: Some(command), data, ..CodeAction::default() }
}

/// The command names its fix and holds no text, so it can only do what we would offer at that moment.
fn apply_fix(title: &str, params: &CodeActionParams) -> Command {
    command(title, APPLY_FIX, [json!(params.text_document.uri), json!(title), json!(params.range)])
}

fn quick_fix(session: &Session, snapshot: &Snapshot, offer: &Offer, params: &CodeActionParams) -> CodeAction {
    let Offer { finding, fix } = offer;
    let (edit, command) = match &fix.change {
        Change::Edit(edits) => {
            let drops_text = fix.action == Action::RepairSyntax && fix.safety != Safety::Safe;
            let back_up = drops_text.then(|| command("Back up the file", BACK_UP, [json!(params.text_document.uri)]));
            (Some(session.edit_of(snapshot, edits)), back_up)
        }
        _ => (None, Some(apply_fix(&fix.title, params))),
    };
    let diagnostic =
        finding.as_ref().map(|finding| session.diagnostic(&snapshot.subject.path, &snapshot.text, finding));
    CodeAction {
        title: fix.title.clone(),
        kind: Some(CodeActionKind::QUICKFIX),
        diagnostics: diagnostic.map(|diagnostic| vec![diagnostic]),
        edit,
        command,
        data: Some(json!({"action": fix.action, "safe": fix.safety == Safety::Safe})),
        ..CodeAction::default()
    }
}
