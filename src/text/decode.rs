//! Bytes to text.

/// Where a file stops being text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Undecodable {
    /// The offset, in the decoded text, of the first replacement character.
    pub at: usize,
}

/// The text of `bytes`, the name of the encoding if a byte order mark gave it, and the first fault.
pub fn decode(bytes: &[u8]) -> (std::borrow::Cow<'_, str>, Option<&'static str>, Option<Undecodable>) {
    let (text, encoding, malformed) = encoding_rs::UTF_8.decode(bytes);
    let marked = encoding_rs::Encoding::for_bom(bytes);
    let fault = malformed.then(|| {
        // A file may hold real U+FFFD characters, so UTF-8 is asked where it really breaks.
        let body = &bytes[marked.map_or(0, |(_, length)| length)..];
        let exact = (encoding == encoding_rs::UTF_8).then(|| encoding_rs::Encoding::utf8_valid_up_to(body));
        Undecodable { at: exact.or_else(|| text.find('\u{fffd}')).unwrap_or(0) }
    });
    (text, marked.map(|(encoding, _)| encoding.name()), fault)
}
