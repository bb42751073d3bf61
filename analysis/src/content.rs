//! A file's bytes as text, and edits of that text as bytes.

use std::sync::OnceLock;

use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE};

use crate::Span;
use crate::limits::MAX_FILE_BYTES;

/// Why a file is not read that its owners keep unreadable on purpose.
pub(crate) const LOCKED: &str = "it is encrypted with git-crypt";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Encoding {
    #[default]
    Utf8,
    Utf8WithBom,
    Utf16Le,
    Utf16Be,
}

#[derive(Debug)]
pub struct Content {
    /// It keeps its LFs and CRLFs, and has no byte order mark.
    pub text: String,
    pub encoding: Encoding,
    /// Some bytes are not UTF-8, as in a Latin-1 file. The text has U+FFFD for them.
    pub is_lossy: bool,
    /// Most lines ended in a lone CR. The text has LFs there, since few parsers would see the lines otherwise.
    has_cr_endings: bool,
    /// `None` when they equal the text.
    bytes: Option<Vec<u8>>,
    /// The offset in the bytes for each offset in the text.
    offsets: OnceLock<Vec<u32>>,
}

impl Content {
    /// The error completes "the file was not checked: ...".
    pub fn decode(bytes: Vec<u8>) -> Result<Self, String> {
        if bytes.len() > MAX_FILE_BYTES {
            return Err(format!("it is larger than the limit of {} MiB", MAX_FILE_BYTES >> 20));
        }
        if bytes.starts_with(b"\0GITCRYPT\0") {
            return Err(LOCKED.to_owned());
        }
        let (text, used, is_lossy) = UTF_8.decode(&bytes);
        let encoding = match used {
            _ if used == UTF_16LE => Encoding::Utf16Le,
            _ if used == UTF_16BE => Encoding::Utf16Be,
            _ if bytes.starts_with("\u{feff}".as_bytes()) => Encoding::Utf8WithBom,
            _ => Encoding::Utf8,
        };
        if is_lossy && used != UTF_8 {
            return Err("it is not valid UTF-16".to_owned());
        }
        if memchr::memchr(0, text.as_bytes()).is_some() {
            return Err("it is binary".to_owned());
        }
        let lone_crs =
            memchr::memchr_iter(b'\r', text.as_bytes()).filter(|&at| !text[at..].starts_with("\r\n")).count();
        let has_cr_endings = lone_crs > 0 && lone_crs > text.matches('\n').count();
        let text = if has_cr_endings { replace_lone(&text, '\r', "\n") } else { text.into_owned() };
        let bytes = (bytes != text.as_bytes()).then_some(bytes);
        Ok(Self { text, encoding, is_lossy, has_cr_endings, bytes, offsets: OnceLock::new() })
    }

    pub fn bytes(&self) -> &[u8] {
        self.bytes.as_deref().unwrap_or(self.text.as_bytes())
    }

    /// Where the character at this offset of the text starts in the bytes.
    pub fn byte_offset(&self, offset: usize) -> usize {
        let Some(bytes) = &self.bytes else { return offset };
        let offsets = self.offsets.get_or_init(|| {
            let mut at = encoding_rs::Encoding::for_bom(bytes).map_or(0, |(_, length)| length);
            let mut offsets = Vec::with_capacity(self.text.len() + 1);
            for c in self.text.chars() {
                offsets.extend(std::iter::repeat_n(at as u32, c.len_utf8()));
                at += match self.encoding {
                    Encoding::Utf16Le | Encoding::Utf16Be => 2 * c.len_utf16(),
                    _ if c == char::REPLACEMENT_CHARACTER => first_character_length(&bytes[at..]),
                    _ => c.len_utf8(),
                };
            }
            offsets.push(at as u32);
            offsets
        });
        offsets[offset] as usize
    }

    /// The bytes that `text` has when it replaces `span`. `None` when they cannot be known.
    pub fn encode(&self, span: Span, text: &str) -> Option<Vec<u8>> {
        let text = if self.has_cr_endings { replace_lone(text, '\n', "\r") } else { text.to_owned() };
        match self.encoding {
            Encoding::Utf16Le => Some(text.encode_utf16().flat_map(u16::to_le_bytes).collect()),
            Encoding::Utf16Be => Some(text.encode_utf16().flat_map(u16::to_be_bytes).collect()),
            _ if self.is_lossy || text.contains(char::REPLACEMENT_CHARACTER) => self.copy_words(span, &text),
            _ => Some(text.into_bytes()),
        }
    }

    /// Without the encoding, a word beyond ASCII can only be copied from the replaced bytes, if they spell it one way.
    fn copy_words(&self, span: Span, text: &str) -> Option<Vec<u8>> {
        let is_separator = |byte: &u8| byte.is_ascii() && !byte.is_ascii_alphanumeric();
        let old = &self.bytes()[self.byte_offset(span.range().start)..self.byte_offset(span.range().end)];
        let mut bytes = Vec::new();
        for word in text.as_bytes().chunk_by(|a, b| is_separator(a) == is_separator(b)) {
            if word.is_ascii() {
                bytes.extend(word);
                continue;
            }
            let mut spellings = old.split(is_separator).filter(|old| String::from_utf8_lossy(old).as_bytes() == word);
            let first = spellings.next()?;
            bytes.extend(spellings.all(|other| other == first).then_some(first)?);
        }
        Some(bytes)
    }
}

/// Replaces each CR or LF that is no part of a CRLF.
fn replace_lone(text: &str, old: char, new: &str) -> String {
    text.split("\r\n").map(|part| part.replace(old, new)).collect::<Vec<_>>().join("\r\n")
}

/// Of bytes that start with U+FFFD, or with a malformed sequence that is decoded as one.
fn first_character_length(bytes: &[u8]) -> usize {
    let chunk = bytes[..bytes.len().min(4)].utf8_chunks().next();
    chunk.map_or(0, |chunk| chunk.valid().chars().next().map_or(chunk.invalid().len(), char::len_utf8))
}

/// How many bytes of whole characters two texts share at their start, and after those at their end.
pub fn common_ends(old: &str, new: &str) -> (usize, usize) {
    let start = old.floor_char_boundary(old.bytes().zip(new.bytes()).take_while(|(a, b)| a == b).count());
    let same = old[start..].bytes().rev().zip(new[start..].bytes().rev()).take_while(|(a, b)| a == b).count();
    (start, old.len() - old.ceil_char_boundary(old.len() - same))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_byte_order_mark_decides_the_encoding() {
        let table: [(&[u8], _, _); 5] = [
            (b"\xc3\xa9\r\n", "é\r\n", Encoding::Utf8),
            (b"\xef\xbb\xbf\xc3\xa9\r\n", "é\r\n", Encoding::Utf8WithBom),
            (b"\xff\xfe\xe9\0\r\0\n\0", "é\r\n", Encoding::Utf16Le),
            (b"\xfe\xff\0\xe9\0\r\0\n", "é\r\n", Encoding::Utf16Be),
            (b"\xe9\r\n", "\u{fffd}\r\n", Encoding::Utf8),
        ];
        for (bytes, text, encoding) in table {
            let content = Content::decode(bytes.to_vec()).unwrap();
            assert_eq!((content.text.as_str(), content.encoding, content.bytes()), (text, encoding, bytes));
        }
    }

    #[test]
    fn binary_and_huge_files_are_refused() {
        assert_eq!(Content::decode(b"a\0b".to_vec()).unwrap_err(), "it is binary");
        assert!(Content::decode(vec![b'a'; MAX_FILE_BYTES + 1]).unwrap_err().contains("8 MiB"));
    }

    proptest! {
        #[test]
        fn an_offset_cuts_the_bytes_where_it_cuts_the_text(
            bytes in prop::collection::vec(prop::sample::select(&b"a\n\xe9\xc3\xa9\xef\xbf\xbd\xf0\x9f\xed\x80"[..]), 0..24),
        ) {
            let content = Content::decode(bytes.clone()).unwrap();
            for (at, _) in content.text.char_indices() {
                prop_assert_eq!(String::from_utf8_lossy(&bytes[content.byte_offset(at)..]), &content.text[at..]);
            }
            prop_assert_eq!(content.byte_offset(content.text.len()), bytes.len());
        }
    }
}
