//! A file's bytes as text, and back.

use crate::limits::MAX_FILE_BYTES;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Encoding {
    #[default]
    Utf8,
    Utf8WithBom,
    /// Bytes that are not UTF-8, one character each.
    Latin1,
    Utf16Le,
    Utf16Be,
}

/// Decoded text. It keeps its LFs and CRLFs, and has no byte order mark.
#[derive(Debug)]
pub struct Content {
    pub text: String,
    pub encoding: Encoding,
    /// Most lines ended in a lone CR. The text has LFs there, since few parsers would see the lines otherwise.
    pub(crate) has_cr_endings: bool,
}

const BOM: char = '\u{feff}';
const BINARY: &str = "it is binary";

impl Content {
    /// The error completes "the file was not checked: ...".
    pub fn decode(bytes: Vec<u8>) -> Result<Self, String> {
        if bytes.len() > MAX_FILE_BYTES {
            return Err(format!("it is larger than the limit of {} MiB", MAX_FILE_BYTES >> 20));
        }
        let (text, encoding) = match bytes.as_slice() {
            [0xFF, 0xFE, rest @ ..] => (utf16(rest, u16::from_le_bytes)?, Encoding::Utf16Le),
            [0xFE, 0xFF, rest @ ..] => (utf16(rest, u16::from_be_bytes)?, Encoding::Utf16Be),
            // Refused before the slow way through Latin-1.
            _ if memchr::memchr(0, &bytes).is_some() => return Err(BINARY.to_owned()),
            _ => match String::from_utf8(bytes) {
                Ok(text) if text.starts_with(BOM) => (text[BOM.len_utf8()..].to_owned(), Encoding::Utf8WithBom),
                Ok(text) => (text, Encoding::Utf8),
                Err(error) => (error.as_bytes().iter().copied().map(char::from).collect(), Encoding::Latin1),
            },
        };
        if memchr::memchr(0, text.as_bytes()).is_some() {
            return Err(BINARY.to_owned());
        }
        let lone_crs =
            memchr::memchr_iter(b'\r', text.as_bytes()).filter(|&at| !text[at..].starts_with("\r\n")).count();
        let has_cr_endings = lone_crs > 0 && lone_crs > text.matches('\n').count();
        let text = if has_cr_endings {
            text.split("\r\n").map(|part| part.replace('\r', "\n")).collect::<Vec<_>>().join("\r\n")
        } else {
            text
        };
        Ok(Self { text, encoding, has_cr_endings })
    }

    /// The bytes of another text in this file. `None` when it has a character that the encoding lacks.
    pub fn encode(&self, text: &str) -> Option<Vec<u8>> {
        if self.has_cr_endings { self.encoding.encode(&text.replace('\n', "\r")) } else { self.encoding.encode(text) }
    }
}

impl Encoding {
    /// `None` when the text has a character that this encoding lacks.
    pub fn encode(self, text: &str) -> Option<Vec<u8>> {
        let units = || std::iter::once(BOM as u16).chain(text.encode_utf16());
        match self {
            Self::Utf8 => Some(text.into()),
            Self::Utf8WithBom => Some(format!("{BOM}{text}").into()),
            Self::Latin1 => text.chars().map(|c| u8::try_from(c).ok()).collect(),
            Self::Utf16Le => Some(units().flat_map(u16::to_le_bytes).collect()),
            Self::Utf16Be => Some(units().flat_map(u16::to_be_bytes).collect()),
        }
    }
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String, String> {
    let (pairs, rest) = bytes.as_chunks::<2>();
    let units: Vec<u16> = pairs.iter().copied().map(unit).collect();
    String::from_utf16(&units).ok().filter(|_| rest.is_empty()).ok_or_else(|| "it is not valid UTF-16".to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_encoding_comes_back_byte_for_byte() {
        use Encoding::*;
        for encoding in [Utf8, Utf8WithBom, Latin1, Utf16Le, Utf16Be] {
            let content = Content::decode(encoding.encode("café\r\n").unwrap()).unwrap();
            assert_eq!((content.text.as_str(), content.encoding), ("café\r\n", encoding));
        }
    }

    #[test]
    fn binary_and_huge_files_are_refused() {
        assert_eq!(Content::decode(b"a\0b".to_vec()).unwrap_err(), "it is binary");
        assert!(Content::decode(vec![b'a'; MAX_FILE_BYTES + 1]).unwrap_err().contains("8 MiB"));
    }
}
