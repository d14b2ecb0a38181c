//! Frames on standard input and output. Whatever arrives, the next good frame is still read.

use std::io::{self, BufRead, BufReader, Read, Write};

use serde::Serialize;
use serde_json::Value;
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};
use tower_lsp::jsonrpc::{Id, Request, Response};

use crate::syntax::MAX_BYTES;

/// Stands in a message for a text that is past the size limit.
pub const TOO_LARGE: &str = "\u{fffe}too large\u{fffe}";

const LENGTH_HEADER: &str = "content-length:";
const LONGEST_HEADER: u64 = 1 << 16;

/// The largest text, with room for its escapes.
const LARGEST_FRAME: usize = 3 * MAX_BYTES;

pub enum Incoming {
    Call(Request),
    Answer(Response),
    /// JSON that waits for an answer, but is no request.
    Invalid(Id),
    Dropped(String),
}

/// The client's messages, until the input ends. The queue has no bound, so the client never waits for us.
pub fn receive() -> UnboundedReceiver<Incoming> {
    let (sender, receiver) = unbounded_channel();
    std::thread::spawn(move || {
        let mut input = BufReader::with_capacity(1 << 16, io::stdin().lock());
        while let Ok(body) = read_frame(&mut input) {
            if sender.send(decode(body)).is_err() {
                break;
            }
        }
    });
    receiver
}

pub fn send(message: &impl Serialize) {
    let Ok(body) = serde_json::to_vec(message) else { return };
    let frame = [format!("Content-Length: {}\r\n\r\n", body.len()).as_bytes(), &body].concat();
    let mut output = io::stdout().lock();
    // A client that no longer reads is gone, and the end of the input follows.
    drop(output.write_all(&frame).and_then(|()| output.flush()));
}

/// Writes to standard error, which editors keep as the server's log.
pub fn log(message: &str) {
    drop(writeln!(io::stderr(), "stateward: {message}"));
}

fn read_frame(input: &mut impl BufRead) -> io::Result<Vec<u8>> {
    let length = read_length(input)?;
    let mut body = input.take(length);
    let mut bytes = Vec::new();
    if length > MAX_BYTES as u64 {
        bytes = without_huge_strings(&mut body)?;
    } else {
        bytes.reserve_exact(length as usize);
        body.read_to_end(&mut bytes)?;
    }
    if body.limit() > 0 { Err(io::ErrorKind::UnexpectedEof.into()) } else { Ok(bytes) }
}

fn read_length(input: &mut impl BufRead) -> io::Result<u64> {
    let (mut length, mut line) = (None, Vec::new());
    loop {
        line.clear();
        if input.take(LONGEST_HEADER).read_until(b'\n', &mut line)? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        let header = String::from_utf8_lossy(&line).to_ascii_lowercase();
        // After a frame with a wrong length, its rest stands before the next header.
        match (header.rsplit_once(LENGTH_HEADER), length) {
            (Some((_, digits)), _) => length = digits.trim().parse().ok(),
            (None, Some(length)) if header.trim().is_empty() => return Ok(length),
            _ => {}
        }
    }
}

/// Reads a frame with [`TOO_LARGE`] in place of each string past the limit, without holding that string.
fn without_huge_strings(body: &mut impl BufRead) -> io::Result<Vec<u8>> {
    let mut kept = Vec::new();
    // Where the open string starts in `kept`, and the fewest bytes that it can decode to.
    let (mut string, mut is_escaped): (Option<(usize, isize)>, bool) = (None, false);
    loop {
        let chunk = body.fill_buf()?;
        let is_special = |byte: &u8| matches!(byte, b'"' | b'\\');
        for piece in chunk.split_inclusive(is_special) {
            let was_escaped = std::mem::take(&mut is_escaped);
            let special = piece.last().filter(|byte| is_special(byte) && !(was_escaped && piece.len() == 1));
            if kept.len() < LARGEST_FRAME && string.is_none_or(|(_, size)| size <= MAX_BYTES as isize) {
                kept.extend_from_slice(piece);
            }
            let Some((start, size)) = &mut string else {
                string = (special == Some(&b'"')).then_some((kept.len(), 0));
                continue;
            };
            let hex_digits = if was_escaped && piece[0] == b'u' && *size <= MAX_BYTES as isize { 4 } else { 0 };
            *size += (piece.len() - usize::from(special.is_some())) as isize - hex_digits;
            is_escaped = special == Some(&b'\\');
            if special == Some(&b'"') {
                if *size > MAX_BYTES as isize {
                    kept.truncate(*start);
                    kept.extend([TOO_LARGE, "\""].concat().bytes());
                }
                string = None;
            }
        }
        match chunk.len() {
            0 => return Ok(kept),
            read => body.consume(read),
        }
    }
}

fn decode(body: Vec<u8>) -> Incoming {
    let parsed = serde_json::from_slice(&body)
        .or_else(|_| serde_json::from_str(&without_lone_surrogates(&String::from_utf8_lossy(&body))));
    let mut message = match parsed {
        Ok(Value::Object(message)) => message,
        Ok(_) => return Incoming::Dropped("it is not a JSON object".into()),
        Err(error) => return Incoming::Dropped(format!("it is not JSON ({error})")),
    };
    let id = message.get("id").and_then(|id| serde_json::from_value::<Id>(id.clone()).ok());
    let Some(Value::String(method)) = message.remove("method") else {
        return match (serde_json::from_value(message.into()), id) {
            (Ok(answer), _) => Incoming::Answer(answer),
            (Err(_), Some(id)) => Incoming::Invalid(id),
            (Err(_), None) => Incoming::Dropped("it has no method".into()),
        };
    };
    // tower-lsp refuses `"params": null`, and anything at all for a method that takes nothing.
    let mut params = message.remove("params").filter(|params| !params.is_null() && method != "shutdown");
    if let Some(Value::Object(workspace)) = params.as_mut().and_then(|all| all.pointer_mut("/capabilities/workspace")) {
        // Its types look for this capability under a name that no client uses.
        workspace.extend(workspace.get("diagnostics").cloned().map(|value| ("diagnostic".into(), value)));
    }
    let call = id.into_iter().fold(Request::build(method), |call, id| call.id(id));
    Incoming::Call(params.into_iter().fold(call, |call, params| call.params(params)).finish())
}

/// An editor's buffer can hold half of a pair, which no Rust string can. U+FFFD is as wide in UTF-16.
fn without_lone_surrogates(json: &str) -> String {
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
    mended + rest
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_lone_surrogates_are_replaced() {
        let mended = without_lone_surrogates(r#""\ud83d \ud83d\udc22 \udc22 \\ud83d \u00e9""#);
        assert_eq!(serde_json::from_str::<String>(&mended).unwrap(), "\u{fffd} 🐢 \u{fffd} \\ud83d é");
    }

    #[test]
    fn the_frame_after_one_with_a_wrong_length_is_read() {
        let mut input = &b"Content-Length: 2\r\n\r\n{\"a\":1}content-length: 4\r\nContent-Type: x\r\n\r\nnull"[..];
        assert_eq!(read_frame(&mut input).unwrap(), b"{\"");
        assert_eq!(read_frame(&mut input).unwrap(), b"null");
        assert!(read_frame(&mut input).is_err());
    }

    #[test]
    fn strings_within_the_limit_pass_whole_wherever_a_read_ends() {
        let frame = br#"{"a": "x\\", "b\"": ["\u00e9\"\\\"", ""]}"#;
        for size in 1..frame.len() {
            assert_eq!(without_huge_strings(&mut BufReader::with_capacity(size, &frame[..])).unwrap(), frame);
        }
    }
}
