//! Completions in the protocol's form.

use tower_lsp::lsp_types::*;

use super::session::{Session, Snapshot};
use super::view::{Git, View};
use crate::host::now;
use crate::ide::{Completion, Sort, complete};

pub fn completions(session: &Session, snapshot: &Snapshot, position: Position) -> CompletionResponse {
    let (ruler, view) = (session.ruler(&snapshot.text), View::new(session, Git::Ask));
    let mut found = complete(snapshot.open(&view), ruler.offset(position), now());
    if session.abilities.keeps_text_after_cursor {
        found.end_at(ruler.offset(position), &snapshot.document);
    }
    let item = |(rank, completion): (usize, &Completion)| {
        let is_snippet = session.abilities.snippets && (!completion.stops.is_empty() || completion.text.contains('\n'));
        // An editor indents and ends a snippet's lines itself.
        let text = if is_snippet {
            snippet(completion)
        } else {
            completion.text.replace('\n', &format!("\n{}", found.indent))
        };
        CompletionItem {
            label: completion.label.clone(),
            kind: Some(kind(completion.sort)),
            detail: completion.detail.clone(),
            documentation: completion.description.clone().map(Documentation::String),
            sort_text: Some(format!("{rank:04}")),
            filter_text: found.is_quoted.then(|| format!("\"{}\"", completion.label)),
            insert_text_format: Some(if is_snippet { InsertTextFormat::SNIPPET } else { InsertTextFormat::PLAIN_TEXT }),
            insert_text_mode: (!is_snippet).then_some(InsertTextMode::AS_IS),
            text_edit: Some(TextEdit::new(ruler.range(found.span), text).into()),
            additional_text_edits: found.comma.as_ref().map(|comma| vec![ruler.edit(comma)]),
            ..CompletionItem::default()
        }
    };
    // Ids and paths are chosen by what has been typed, so the editor must ask again.
    let is_incomplete = found.items.iter().any(|item| matches!(item.sort, Sort::Id | Sort::File | Sort::Folder));
    CompletionList { is_incomplete, items: found.items.iter().enumerate().map(item).collect() }.into()
}

fn kind(sort: Sort) -> CompletionItemKind {
    match sort {
        Sort::Key => CompletionItemKind::PROPERTY,
        Sort::Value => CompletionItemKind::VALUE,
        Sort::Id => CompletionItemKind::REFERENCE,
        Sort::File => CompletionItemKind::FILE,
        Sort::Folder => CompletionItemKind::FOLDER,
        Sort::Skeleton => CompletionItemKind::SNIPPET,
    }
}

fn snippet(Completion { text, stops, .. }: &Completion) -> String {
    let literal = |text: &str| text.replace('\\', "\\\\").replace('$', "\\$").replace("\r\n", "\n");
    let (mut snippet, mut reached) = (String::new(), 0);
    for (index, &stop) in stops.iter().enumerate() {
        snippet += &format!("{}${{{}}}", literal(&text[reached..stop]), index + 1);
        reached = stop;
    }
    snippet + &literal(&text[reached..])
}
