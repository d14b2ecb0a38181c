//! Completions in the protocol's form.

use tower_lsp::lsp_types::*;

use super::Request;
use crate::host::now;
use crate::ide::{Completion, Sort, complete};
use crate::syntax::Spelt;

pub fn completions(request: Request, position: Position) -> CompletionResponse {
    let (positions, abilities) = (request.positions(), request.session.editor.abilities);
    let mut found = complete(request.open(), positions.offset(position), now());
    if abilities.keeps_text_after_cursor {
        found.end_at(positions.offset(position), &request.snapshot.document);
    }
    let item = |(rank, completion): (usize, &Completion)| {
        let is_snippet =
            abilities.snippets && (!completion.spelt.stops.is_empty() || completion.spelt.text.contains('\n'));
        // An editor indents and ends a snippet's lines itself.
        let text = if is_snippet {
            snippet(&completion.spelt)
        } else {
            completion.spelt.text.replace('\n', &format!("\n{}", found.indent))
        };
        CompletionItem {
            label: completion.label.clone(),
            kind: Some(kind(completion.sort)),
            detail: completion.detail.clone(),
            documentation: completion.description.clone().map(Documentation::String),
            sort_text: Some(format!("{rank:04}")),
            filter_text: found.quote.map(|quote| format!("{quote}{}{quote}", completion.label)),
            insert_text_format: Some(if is_snippet { InsertTextFormat::SNIPPET } else { InsertTextFormat::PLAIN_TEXT }),
            insert_text_mode: (!is_snippet).then_some(InsertTextMode::AS_IS),
            text_edit: Some(TextEdit::new(positions.range(found.span), text).into()),
            additional_text_edits: found.also.as_ref().map(|also| vec![positions.edit(also)]),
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

fn snippet(Spelt { text, stops }: &Spelt) -> String {
    let literal = |text: &str| text.replace('\\', "\\\\").replace('$', "\\$").replace("\r\n", "\n");
    let (mut snippet, mut reached) = (String::new(), 0);
    for (index, &stop) in stops.iter().enumerate() {
        snippet += &format!("{}${{{}}}", literal(&text[reached..stop]), index + 1);
        reached = stop;
    }
    snippet + &literal(&text[reached..])
}
