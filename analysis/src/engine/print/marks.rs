//! What a preview writes in the place of text that it does not show.
//!
//! A mark stands inside a string, between two of the code points that Unicode leaves to programs. It has no space or
//! quote, so it comes through indentation, quoting and serialisers as a word would.

use std::fmt;
use std::ops::Range;

use crate::evidence::Evidence;
use crate::value::{Piece, Secret, Shape, Spot, Value};
use crate::{FileId, Location, Span};

pub(super) const OPEN: char = '\u{fdd0}';
pub(super) const CLOSE: char = '\u{fdd1}';

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Gap {
    Secret,
    Unknown,
    /// A name that the engine refuses to print.
    Undefined,
    /// The engine or the code gives up here.
    Refused,
    If,
    ElseIf,
    Else,
    For,
    End,
}

const GAPS: [Gap; 9] =
    [Gap::Secret, Gap::Unknown, Gap::Undefined, Gap::Refused, Gap::If, Gap::ElseIf, Gap::Else, Gap::For, Gap::End];

impl Gap {
    pub fn is_value(self) -> bool {
        matches!(self, Self::Secret | Self::Unknown | Self::Undefined)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Placeholder<'t> {
    pub gap: Gap,
    /// What it stands for is not empty.
    pub is_filled: bool,
    /// A variable or function.
    pub name: &'t str,
    pub at: Option<Location>,
}

impl<'t> Placeholder<'t> {
    pub const SECRET: Self = Self { is_filled: true, ..Self::of(Gap::Secret) };

    pub const fn of(gap: Gap) -> Self {
        Self { gap, is_filled: false, name: "", at: None }
    }

    fn read(inside: &'t str) -> Option<Self> {
        let mut fields = inside.split('/');
        let (gap, is_filled, name) = (fields.next()?.parse::<usize>().ok()?, fields.next()? == "1", fields.next()?);
        let mut number = || fields.next()?.parse().ok();
        let mut at = || Some(Location { file: FileId(number()?), span: Span { start: number()?, end: number()? } });
        Some(Self { gap: *GAPS.get(gap)?, is_filled, name, at: at() })
    }

    /// As a user sees it.
    pub fn shown(self) -> String {
        let word = match self.gap {
            Gap::Refused => return String::new(),
            Gap::Secret => "secret",
            Gap::Unknown => "unknown",
            Gap::Undefined => "undefined",
            Gap::If => "if",
            Gap::ElseIf => "else if",
            Gap::Else => "else",
            Gap::For => "for",
            Gap::End => "end",
        };
        let is_named = matches!(self.gap, Gap::Unknown | Gap::Undefined) && !self.name.is_empty();
        if is_named { format!("«{word} {}»", self.name) } else { format!("«{word}»") }
    }

    pub fn value(self) -> Value {
        let value = Value::of(Shape::Handle(self.to_string().into()));
        if self.gap == Gap::Secret { value.secret(&Secret::new(Evidence::Name, None)) } else { value }
    }

    pub fn piece(self) -> Piece {
        Piece::operand(self.value(), Spot::at(self.at.unwrap_or(NOWHERE)))
    }
}

impl fmt::Display for Placeholder<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name: String = self.name.chars().filter(|c| c.is_ascii_alphanumeric() || "_.-".contains(*c)).collect();
        write!(out, "{OPEN}{}/{}/{name}", self.gap as u8, u8::from(self.is_filled))?;
        if let Some(Location { file, span }) = self.at {
            write!(out, "/{}/{}/{}", file.0, span.start, span.end)?;
        }
        write!(out, "{CLOSE}")
    }
}

const NOWHERE: Location = Location { file: FileId(0), span: Span { start: 0, end: 0 } };

pub(crate) fn marks(text: &str) -> impl Iterator<Item = (Range<usize>, Placeholder<'_>)> {
    text.match_indices(OPEN).filter_map(|(start, open)| {
        let rest = &text[start + open.len()..];
        let length = rest.find([OPEN, CLOSE]).filter(|&at| rest[at..].starts_with(CLOSE))?;
        Some((start..start + open.len() + length + CLOSE.len_utf8(), Placeholder::read(&rest[..length])?))
    })
}

pub(crate) fn is_marked(text: &str) -> bool {
    marks(text).next().is_some()
}

/// The text, with each mark and each stretch between marks rewritten.
pub(crate) fn rewritten(
    text: &str,
    mut known: impl FnMut(&str) -> String,
    mut marked: impl FnMut(Placeholder<'_>) -> String,
) -> String {
    let (mut result, mut done) = (String::new(), 0);
    for (range, mark) in marks(text) {
        result += &known(&text[done..range.start]);
        result += &marked(mark);
        done = range.end;
    }
    result + &known(&text[done..])
}

/// Changes the text around the marks.
pub(crate) fn around_marks(text: &str, change: impl FnMut(&str) -> String) -> String {
    rewritten(text, change, |mark| mark.to_string())
}

/// Whether the text is not empty, where that is known.
pub(crate) fn is_filled(text: &str) -> Option<bool> {
    let (mut depth, mut done) = (0, 0);
    for (range, mark) in marks(text) {
        if depth == 0 && (range.start > done || mark.is_filled) {
            return Some(true);
        }
        depth += i32::from(matches!(mark.gap, Gap::If | Gap::For)) - i32::from(mark.gap == Gap::End);
        done = range.end;
    }
    (done < text.len() || done == 0).then_some(done < text.len())
}

impl Value {
    /// Printed text as a value again. Its marks become holes, so that nothing takes it for a constant.
    pub fn marked(text: &str) -> Self {
        let (mut pieces, mut done) = (Vec::new(), 0);
        let literal = |part: &str| (!part.is_empty()).then(|| Piece::Literal(part.into(), NOWHERE));
        for (range, mark) in marks(text) {
            pieces.extend(literal(&text[done..range.start]).into_iter().chain([mark.piece()]));
            done = range.end;
        }
        if done == 0 {
            return Self::str(text);
        }
        pieces.extend(literal(&text[done..]));
        Self::string(pieces)
    }
}
