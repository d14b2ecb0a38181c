//! Hover, the outline, navigation and the summary, in the protocol's form.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Serialize;
use serde_json::json;
use tower_lsp::lsp_types::*;

use super::actions::command;
use super::commands::{STAMP_RESULT, SUMMARY};
use super::diagnostics::findings;
use super::session::{Session, Snapshot};
use super::view::{Git, View};
use crate::config::Subject;
use crate::finding::Severity;
use crate::host::now;
use crate::ide::{self, Symbol, Target};
use crate::text::{count, markdown};

pub fn hover(session: &Session, snapshot: &Snapshot, position: Position) -> Option<Hover> {
    let (ruler, view) = (session.ruler(&snapshot.text), View::new(session, Git::Ask));
    let ide::Hover { span, title, paragraphs } = ide::hover(snapshot.open(&view), ruler.offset(position))?;
    let (kind, title, paragraphs) = if session.abilities.markdown_hover {
        (
            MarkupKind::Markdown,
            format!("**{}**", markdown(&title)),
            paragraphs.iter().map(|text| markdown(text)).collect(),
        )
    } else {
        (MarkupKind::PlainText, title, paragraphs)
    };
    let value = format!("{title}\n\n{}", paragraphs.join("\n\n"));
    Some(Hover { contents: HoverContents::Markup(MarkupContent { kind, value }), range: Some(ruler.range(span)) })
}

#[expect(deprecated, reason = "the protocol's types must be given their deprecated field")]
pub fn symbols(session: &Session, snapshot: &Snapshot, uri: &Url) -> DocumentSymbolResponse {
    fn nested(symbol: Symbol, ruler: super::convert::Ruler) -> DocumentSymbol {
        let place = symbol.place;
        let kinds = [
            (place.is_object(), SymbolKind::OBJECT),
            (place.is_array(), SymbolKind::ARRAY),
            (place.as_str().is_some(), SymbolKind::STRING),
            (place.as_bool().is_some(), SymbolKind::BOOLEAN),
            (place.as_f64().is_some(), SymbolKind::NUMBER),
        ];
        DocumentSymbol {
            name: symbol.name,
            detail: symbol.detail,
            kind: kinds.into_iter().find(|(is, _)| *is).map_or(SymbolKind::NULL, |(_, kind)| kind),
            tags: None,
            deprecated: None,
            range: ruler.range(place.entry_span()),
            selection_range: ruler.range(symbol.selection),
            children: Some(symbol.children.into_iter().map(|child| nested(child, ruler)).collect()),
        }
    }
    fn flatten(symbols: Vec<DocumentSymbol>, container: Option<&str>, uri: &Url, flat: &mut Vec<SymbolInformation>) {
        for DocumentSymbol { name, kind, range, children, .. } in symbols {
            let (location, container_name) = (Location::new(uri.clone(), range), container.map(Into::into));
            flat.push(SymbolInformation {
                name: name.clone(),
                kind,
                tags: None,
                deprecated: None,
                location,
                container_name,
            });
            flatten(children.unwrap_or_default(), Some(&name), uri, flat);
        }
    }
    let outline = ide::outline(&snapshot.document).into_iter();
    let symbols: Vec<DocumentSymbol> = outline.map(|symbol| nested(symbol, session.ruler(&snapshot.text))).collect();
    if session.abilities.nested_symbols {
        return symbols.into();
    }
    let mut flat = Vec::new();
    flatten(symbols, None, uri, &mut flat);
    flat.into()
}

fn location(session: &Session, target: &Target) -> Option<Location> {
    Some(Location::new(session.uri(&target.path)?, session.ruler(target.document.text()).range(target.span)))
}

/// Our files in the workspace, and the open ones.
fn all_files(session: &Session) -> Vec<Subject> {
    let mut paths: std::collections::BTreeSet<PathBuf> = session.known.iter().map(|path| path.clone()).collect();
    paths.extend(session.buffers_where(|_| true).into_iter().map(|(path, _)| path));
    paths.iter().filter_map(|path| session.disk.identify(path)).collect()
}

pub fn definition(session: &Session, snapshot: &Snapshot, position: Position) -> Option<GotoDefinitionResponse> {
    let (offset, view) = (session.ruler(&snapshot.text).offset(position), View::new(session, Git::Ask));
    location(session, &ide::definition(snapshot.open(&view), offset)?).map(Into::into)
}

pub fn references(session: &Session, snapshot: &Snapshot, position: Position, with_id: bool) -> Vec<Location> {
    let (offset, view) = (session.ruler(&snapshot.text).offset(position), View::new(session, Git::Ask));
    let targets = ide::references(snapshot.open(&view), offset, &all_files(session));
    targets.iter().skip(usize::from(!with_id)).filter_map(|target| location(session, target)).collect()
}

pub fn prepare_rename(session: &Session, snapshot: &Snapshot, position: Position) -> Option<PrepareRenameResponse> {
    let (ruler, view) = (session.ruler(&snapshot.text), View::new(session, Git::Ask));
    let (span, placeholder) = ide::renameable(snapshot.open(&view), ruler.offset(position))?;
    Some(PrepareRenameResponse::RangeWithPlaceholder { range: ruler.range(span), placeholder })
}

pub fn rename(session: &Session, snapshot: &Snapshot, position: Position, name: &str) -> Result<WorkspaceEdit, String> {
    let (offset, view) = (session.ruler(&snapshot.text).offset(position), View::new(session, Git::Ask));
    // Taken first: if a buffer changes meanwhile, the editor refuses the edit.
    let mut buffers: BTreeMap<PathBuf, _> = session.buffers_where(|_| true).into_iter().collect();
    buffers.extend(snapshot.buffer.clone().map(|buffer| (snapshot.subject.path.clone(), buffer)));
    let mut files: BTreeMap<PathBuf, Vec<TextEdit>> = BTreeMap::new();
    for (Target { path, document, span }, text) in ide::rename(snapshot.open(&view), offset, name, &all_files(session))?
    {
        let range = session.ruler(buffers.get(&path).map_or(document.text(), |buffer| &buffer.text)).range(span);
        files.entry(path).or_default().push(TextEdit::new(range, text));
    }
    let versioned =
        |(path, edits): (PathBuf, _)| Some((session.uri(&path)?, buffers.get(&path).map(|open| open.version), edits));
    Ok(session.workspace_edit(files.into_iter().filter_map(versioned)))
}

pub fn links(session: &Session, snapshot: &Snapshot) -> Vec<DocumentLink> {
    let links = ide::path_links(snapshot.open(&View::new(session, Git::OnlyKnown))).into_iter();
    let ruler = session.ruler(&snapshot.text);
    links
        .map(|(span, path)| DocumentLink {
            range: ruler.range(span),
            target: session.uri(&path),
            tooltip: None,
            data: None,
        })
        .collect()
}

/// The answer to `stateward/status`.
#[derive(Serialize)]
pub struct Status {
    kind: String,
    errors: usize,
    warnings: usize,
    summary: Option<String>,
}

impl Status {
    pub fn line(&self) -> String {
        let mut parts: Vec<String> = [self.kind.clone()].into_iter().chain(self.summary.clone()).collect();
        parts.extend((self.errors > 0).then(|| count(self.errors, "error", "errors")));
        parts.extend((self.warnings > 0).then(|| count(self.warnings, "warning", "warnings")));
        parts.extend((self.errors + self.warnings == 0).then(|| "no problems".into()));
        parts.join(" · ")
    }
}

pub fn status(session: &Session, snapshot: &Snapshot) -> Status {
    let view = View::new(session, Git::for_buffer(snapshot.buffer.as_deref()));
    let findings = findings(snapshot, &view);
    let number = |severity: Severity| findings.iter().filter(|finding| finding.severity == severity).count();
    Status {
        kind: snapshot.subject.format.kind().into(),
        errors: number(Severity::Error),
        warnings: number(Severity::Warning),
        summary: Some(ide::progress(snapshot.open(&view)).join(" · ")).filter(|summary| !summary.is_empty()),
    }
}

pub fn lenses(session: &Session, snapshot: &Snapshot, uri: &Url) -> Vec<CodeLens> {
    let lens = |title: &str, name: &str| CodeLens {
        range: Range::default(),
        command: Some(command(title, name, [json!(uri)])),
        data: None,
    };
    let view = View::new(session, Git::OnlyKnown);
    let can_stamp = !crate::service::command::due(&snapshot.subject, &snapshot.file, &view, now()).is_empty();
    let stamp = can_stamp.then(|| lens("Validate and stamp", STAMP_RESULT));
    [lens(&status(session, snapshot).line(), SUMMARY)].into_iter().chain(stamp).collect()
}
