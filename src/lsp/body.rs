//! The JSON in a frame. A large frame is nearly all one string, a file's text, which is decoded piece by
//! piece as it arrives. So it is held once, and not at all if it is past the size limit.

use std::borrow::Cow;
use std::io::{Read, Take};

use serde_json::Value;

use crate::syntax::MAX_BYTES;

/// Stands in a message for a text that is past the size limit.
pub const TOO_LARGE: &str = "\u{fffe}too large\u{fffe}";
/// With a number, stands for a long string until the rest of the message is parsed.
const LONG_STRING: &str = "\u{fffe}long string ";

#[derive(Clone, Copy)]
struct Sizes {
    /// What is read at a time, and the least that makes a string long.
    piece: usize,
    largest_string: usize,
}

/// The value in `body`, or why there is none. After an error some of `body` may be left.
pub fn read(body: &mut Take<impl Read>) -> Result<Value, String> {
    read_in_pieces(body, Sizes { piece: 1 << 16, largest_string: MAX_BYTES })
}

fn read_in_pieces(body: &mut Take<impl Read>, sizes: Sizes) -> Result<Value, String> {
    let not_json = |error: serde_json::Error| format!("it is not JSON ({error})");
    let (mut message, mut bytes) = (Message::default(), Vec::with_capacity(body.limit().min(1 << 17) as usize));
    loop {
        let read = body.take(sizes.piece as u64).read_to_end(&mut bytes).map_err(|error| error.to_string())?;
        let is_last = read == 0 || body.limit() == 0;
        let cut = if is_last { bytes.len() } else { last_boundary(&bytes) };
        // Several times quicker than `String::from_utf8_lossy`.
        let (piece, _) = encoding_rs::UTF_8.decode_without_bom_handling(&bytes[..cut]);
        let piece = without_lone_surrogates(&piece);
        if is_last && message.outline.is_empty() && message.open.is_none() {
            return serde_json::from_str(&piece).map_err(not_json);
        }
        message.add(&piece, body.limit(), sizes).map_err(not_json)?;
        if message.outline.len() + message.long_bytes > 2 * sizes.largest_string {
            return Err("it is too large".into());
        }
        if is_last {
            return message.finish().map_err(not_json);
        }
        bytes.drain(..cut);
    }
}

/// A message of which some pieces have been read.
#[derive(Default)]
struct Message {
    /// Its JSON, with a stand-in for each long string.
    outline: Vec<u8>,
    long_strings: Vec<String>,
    long_bytes: usize,
    /// The string that the last piece ended in, and its length. A text past the limit is let go.
    open: Option<(String, usize)>,
}

impl Message {
    /// `to_come` is how many bytes of the frame follow.
    fn add(&mut self, piece: &str, to_come: u64, sizes: Sizes) -> serde_json::Result<()> {
        // With a quote at each end, the part of a string that the piece starts or ends in is a whole one.
        let quoted = ["\"", piece, "\""].concat();
        let mut rest = &quoted[usize::from(self.open.is_none())..];
        loop {
            if self.open.is_none() {
                let between = rest.find('"').unwrap_or(rest.len());
                self.outline.extend(rest[..between].bytes());
                rest = &rest[between..];
                if rest.len() <= 1 {
                    return Ok(());
                }
            }
            let mut strings = serde_json::Deserializer::from_str(rest).into_iter::<String>();
            let part = strings.next().transpose()?.unwrap_or_default();
            rest = &rest[strings.byte_offset()..];
            let (mut text, length) = self.open.take().unwrap_or_default();
            let length = length + part.len();
            if length > sizes.largest_string {
                text = TOO_LARGE.into();
            } else {
                // Room for all that may come, so that a file's text is never moved.
                let room = if length > sizes.piece { to_come.min(sizes.largest_string as u64) } else { 0 };
                text.reserve_exact(if text.capacity() < length { part.len() + room as usize } else { 0 });
                text.push_str(&part);
            }
            if rest.is_empty() {
                self.open = Some((text, length));
                return Ok(());
            }
            self.close(text, sizes)?;
        }
    }

    fn close(&mut self, mut text: String, sizes: Sizes) -> serde_json::Result<()> {
        if text.len() <= sizes.piece {
            return serde_json::to_writer(&mut self.outline, &text);
        }
        serde_json::to_writer(&mut self.outline, &format!("{LONG_STRING}{}", self.long_strings.len()))?;
        text.shrink_to_fit();
        self.long_bytes += text.len();
        self.long_strings.push(text);
        Ok(())
    }

    fn finish(mut self) -> serde_json::Result<Value> {
        // A string that never ends leaves the outline with a quote too many.
        self.outline.extend(self.open.take().map(|_| b'"'));
        let mut value = serde_json::from_slice(&self.outline)?;
        self.put_back(&mut value);
        Ok(value)
    }

    fn put_back(&mut self, value: &mut Value) {
        match value {
            Value::Array(items) => items.iter_mut().for_each(|item| self.put_back(item)),
            Value::Object(members) => members.values_mut().for_each(|member| self.put_back(member)),
            Value::String(text) => {
                let number = text.strip_prefix(LONG_STRING).and_then(|number| number.parse::<usize>().ok());
                if let Some(long) = number.and_then(|number| self.long_strings.get_mut(number)) {
                    *text = std::mem::take(long);
                }
            }
            _ => {}
        }
    }
}

/// The last place that is not inside a character, an escape or a pair of them. `json` starts at such a place.
fn last_boundary(json: &[u8]) -> usize {
    let is_boundary = |&at: &usize| match json[at..] {
        [b'\\', b'u', b'd' | b'D', b'c'..=b'f' | b'C'..=b'F', ..] => false,
        [b'\\', ..] => json[..at].iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 0,
        [0x80..0xc0, ..] => false,
        _ => !json[at.saturating_sub(5)..at].contains(&b'\\'),
    };
    (1..json.len().saturating_sub(3)).rev().find(is_boundary).unwrap_or(json.len())
}

/// An editor's buffer can hold half of a pair, which no Rust string can. U+FFFD is as wide in UTF-16.
fn without_lone_surrogates(json: &str) -> Cow<'_, str> {
    if !json.contains("\\ud") && !json.contains("\\uD") {
        return json.into();
    }
    let unit = |text: &str| u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok();
    let (mut mended, mut rest) = (String::with_capacity(json.len()), json);
    while let Some(at) = rest.find('\\') {
        let (before, escape) = rest.split_at(at);
        let (length, replacement) = match (unit(escape), escape.get(6..).and_then(unit)) {
            (Some(0xd800..0xdc00), Some(0xdc00..0xe000)) => (12, None),
            (Some(0xd800..0xe000), _) => (6, Some("\u{fffd}")),
            _ => (if escape.starts_with("\\\\") { 2 } else { 1 }, None),
        };
        mended.extend([before, replacement.unwrap_or(&escape[..length])]);
        rest = &escape[length..];
    }
    (mended + rest).into()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;
    use crate::syntax::strategies::{any_object, seeded};

    fn decoded(json: &str, piece: usize, largest_string: usize) -> Result<Value, String> {
        read_in_pieces(&mut json.as_bytes().take(json.len() as u64), Sizes { piece, largest_string })
    }

    /// As Python writes JSON.
    fn in_ascii(json: &str) -> String {
        let unit = |unit: u16| if unit < 128 { char::from(unit as u8).into() } else { format!("\\u{unit:04x}") };
        json.encode_utf16().map(unit).collect()
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn a_message_is_the_same_wherever_its_pieces_end(
            params in any_object(),
            texts in prop::collection::vec("(\\\\{0,40}|🐢{0,9}|[a\"\nué]{0,9}|\\\\udc22){0,9}", 0..3),
            piece in 20..90usize,
        ) {
            let message = json!({"texts": texts, "params": params});
            for json in [message.to_string(), in_ascii(&format!("{message:#}"))] {
                prop_assert_eq!(decoded(&json, piece, MAX_BYTES), Ok(message.clone()));
            }
        }
    }

    #[test]
    fn only_a_string_past_the_limit_is_let_go() {
        let json = in_ascii(&json!({"past": "é".repeat(100) + "a", "at": "é".repeat(100), "id": 1}).to_string());
        assert_eq!(decoded(&json, 32, 200), Ok(json!({"past": TOO_LARGE, "at": "é".repeat(100), "id": 1})));
        assert_eq!(decoded(&json!(vec!["a".repeat(150); 3]).to_string(), 32, 200), Err("it is too large".into()));
    }

    #[test]
    fn only_lone_surrogates_are_replaced() {
        for piece in 20..60 {
            let text = decoded(r#""\ud83d \ud83d\udc22 \udc22 \\ud83d \u00e9""#, piece, MAX_BYTES);
            assert_eq!(text, Ok("\u{fffd} 🐢 \u{fffd} \\ud83d é".into()));
        }
    }

    #[test]
    fn a_message_that_is_cut_off_is_not_json() {
        let json = r#"{"method": "textDocument/didOpen", "text": "a \"long\" text\nof two lines"}"#;
        for end in 0..json.len() {
            assert!(decoded(&json[..end], 20, MAX_BYTES).is_err_and(|cause| cause.contains("not JSON")), "{end}");
        }
    }
}
