//! What a format says about the place where a hole lands.

use std::ops::Range;

use super::{FieldType, Format};
use crate::escape::Escape;

/// A hole in a document. It is written as one private-use character, which every reader takes for a letter, so it
/// survives decoding and is found again by a nested format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct HoleId(pub u32);

impl HoleId {
    const FIRST: u32 = 0xF_0000;

    pub fn of(c: char) -> Option<Self> {
        u32::from(c).checked_sub(Self::FIRST).filter(|&index| (index as usize) < crate::limits::HOLES.most).map(Self)
    }

    pub fn mark(self) -> char {
        char::from_u32(Self::FIRST + self.0).unwrap_or(char::REPLACEMENT_CHARACTER)
    }

    /// The holes in `text`, each with its offset.
    pub fn all_in(text: &str) -> impl Iterator<Item = (usize, Self)> {
        memchr::memchr_iter(0xF3, text.as_bytes()).filter_map(|at| Some((at, Self::of(text[at..].chars().next()?)?)))
    }
}

/// A kind of place in a format, such as a YAML single-quoted scalar.
pub(crate) struct Context {
    /// Completes "is not escaped for ...": "a YAML plain scalar".
    pub name: &'static str,
    /// Completes "... reads": "YAML", "the shell".
    pub consumer: &'static str,
    pub role: Role,
    /// What the consumer makes of a whole token, quotes included. Any text may come, since a value may bring or
    /// break quotes. The number is `Landing::indent`.
    pub read: fn(&str, usize) -> Reading,
    /// Best first. Each is tried on made-up values before it is offered.
    pub remedies: &'static [Remedy],
    /// What would work for the values that no remedy carries, as a clause. Empty when there are none.
    pub advice: &'static str,
    pub booleans: Booleans,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// One value: a string, a word, the rest of a line.
    Value,
    /// One of several words, where a value that splits may be meant to: a command's or directive's arguments.
    Word,
    Key,
    /// Free lines of text, where only indentation or a terminator matters: a block scalar, a heredoc.
    Lines,
    Comment,
    /// The hole stands for whole statements or bare code, so it is meant to be raw.
    Statement,
}

/// What a consumer makes of a token.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Reading {
    /// One string, which may differ from the one that was meant.
    Text(String),
    /// A number, boolean, null, list or map, in a format that has them.
    Data(serde_json::Value),
    /// Several words, or none.
    Words(Vec<String>),
    /// Something else happens. Completes "the shell ...": "expands a variable in it", "refuses the file".
    Fault(&'static str),
    /// The format has dialects, and we cannot tell which one reads this file.
    Either(Vec<Reading>),
}

/// A way to carry any value through a context.
pub(crate) struct Remedy {
    /// Applied in order. `Escape::Indent` with a width of 0 stands for the landing's indent.
    pub escapes: &'static [Escape],
    pub quotes: Quotes,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Quotes {
    /// Only the hole changes.
    Keep,
    /// The escape brings its own quotes, so it takes in the whole token, and the token's quotes go.
    Own,
    /// The whole token is put between this quote, in place of any that it has.
    Add(char),
}

/// How the consumer wants a boolean spelled, where `read` gives only text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Booleans {
    /// `read` tells, by giving `Reading::Data` for a boolean.
    Typed,
    /// Any usual spelling will do, or we do not know the consumer.
    Any,
    /// One of these (true, false) pairs. The first is the one to suggest.
    Words { pairs: &'static [(&'static str, &'static str)], ignore_case: bool },
}

impl Booleans {
    /// Whether `text` is one of the listed words.
    pub fn lists(self, text: &str) -> bool {
        let Self::Words { pairs, ignore_case } = self else { return false };
        let is_text = |word: &str| text == word || (ignore_case && text.eq_ignore_ascii_case(word));
        pairs.iter().any(|(yes, no)| is_text(yes) || is_text(no))
    }
}

/// What the setting around a hole is known to take.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Deserialize)]
pub(crate) enum Wants {
    #[default]
    Anything,
    /// A number or boolean is refused.
    Text,
    /// A mode as a decimal number, so 420 is right for 0644.
    DecimalMode,
    Base64,
    /// The hash of a password, whatever the variable is called.
    Hash,
    /// A string as it is, beside settings that take base64.
    Unencoded,
    /// The very word `true` or `false`, since a script compares it with one.
    LowerBoolean,
}

impl Wants {
    pub fn is_string(self) -> bool {
        matches!(self, Self::Text | Self::Unencoded | Self::Base64)
    }
}

/// Which strings a field takes, where that is more than its usual value shows.
#[derive(Debug, PartialEq, Eq, Hash, serde::Deserialize)]
pub(crate) enum Accepts {
    /// Text that only the application reads.
    AnyText,
    /// This legal value too, which needs quotes.
    Also(String),
}

/// Where one hole lies in the text given to `Format::scan`.
pub(crate) struct Landing {
    pub hole: HoleId,
    pub context: &'static Context,
    /// What `Context::read` takes: the scalar, word or line that holds the hole, with its quotes.
    pub token: Range<usize>,
    /// The quoted run around the hole, with its quotes. Only a token that mixes quotes is any longer.
    pub quoted: Option<Range<usize>>,
    /// The column that later lines of a value must reach, where the format cares.
    pub indent: usize,
    /// The setting that the token belongs to, or empty.
    pub key: String,
    pub wants: Wants,
    /// What the consumer's schema takes where the hole stands.
    pub field: Option<FieldType>,
    pub accepts: Option<&'static Accepts>,
    /// Who can see a value here whatever the file's mode. Completes "lands in ...": "a unit's command line, which
    /// every user can list".
    pub exposure: Option<&'static str>,
}

/// What a format finds in a document.
#[derive(Default)]
pub(crate) struct Scan {
    pub landings: Vec<Landing>,
    /// Decoded text with holes that is read again in another format, such as a script in a block scalar.
    pub nested: Vec<(String, &'static Format)>,
    /// It met `limits::NESTED_FORMATS`.
    pub is_too_deep: bool,
    /// The first place where the lexer has found the text malformed.
    pub first_break: Option<(Break, usize)>,
}

#[derive(Clone, Copy)]
pub(crate) enum Break {
    OpenQuote,
    /// A bracket.
    Unclosed,
    Unopened,
}

impl Scan {
    /// Moves the landings in the first context of each pair to the second.
    pub(super) fn replace_contexts(&mut self, pairs: &[(&Context, &'static Context)]) {
        for landing in &mut self.landings {
            let pair = pairs.iter().find(|(old, _)| std::ptr::eq(*old, landing.context));
            landing.context = pair.map_or(landing.context, |(_, new)| new);
        }
    }

    /// Says what the tokens take that follow these words, in any letter case.
    pub(super) fn wants_after(&mut self, text: &str, words: &str, wants: Wants) {
        for landing in &mut self.landings {
            let before = text.get(..landing.token.start).unwrap_or_default().trim_ascii_end().as_bytes();
            if before[before.len().saturating_sub(words.len())..].eq_ignore_ascii_case(words.as_bytes()) {
                landing.wants = wants;
            }
        }
    }
}
