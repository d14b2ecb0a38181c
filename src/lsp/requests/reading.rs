//! Hover and the outline, in the protocol's form.

use tower_lsp::lsp_types::*;

use super::Request;
use crate::ide::{self, Symbol};
use crate::lsp::client::Positions;
use crate::text::markdown;

pub fn hover(request: Request, position: Position) -> Option<Hover> {
    let positions = request.positions();
    let ide::Hover { span, title, paragraphs } = ide::hover(request.open(), positions.offset(position))?;
    let (kind, title, paragraphs) = if request.session.editor.abilities.markdown_hover {
        (
            MarkupKind::Markdown,
            format!("**{}**", markdown(&title)),
            paragraphs.iter().map(|text| markdown(text)).collect(),
        )
    } else {
        (MarkupKind::PlainText, title, paragraphs)
    };
    let value = format!("{title}\n\n{}", paragraphs.join("\n\n"));
    Some(Hover { contents: HoverContents::Markup(MarkupContent { kind, value }), range: Some(positions.range(span)) })
}

#[expect(deprecated, reason = "the protocol's types must be given their deprecated field")]
pub fn symbols(request: Request, uri: &Url) -> DocumentSymbolResponse {
    fn nested(symbol: Symbol, positions: Positions) -> DocumentSymbol {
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
            range: positions.range(place.entry_span()),
            selection_range: positions.range(symbol.selection),
            children: Some(symbol.children.into_iter().map(|child| nested(child, positions)).collect()),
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
    let outline = ide::outline(request.open()).into_iter();
    let symbols: Vec<DocumentSymbol> = outline.map(|symbol| nested(symbol, request.positions())).collect();
    if request.session.editor.abilities.nested_symbols {
        return symbols.into();
    }
    let mut flat = Vec::new();
    flatten(symbols, None, uri, &mut flat);
    flat.into()
}
