//! Which two texts may clash where one follows the other, so that a document must be laid out with both.

use super::Lines;
use crate::formats::Format;

/// How a text starts or ends.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Edge {
    /// Of its line.
    pub column: usize,
    pub is_item: bool,
    /// The punctuation there, or one of the constants.
    pub sign: u8,
    /// A line break lies outside it.
    pub has_break: bool,
}

impl Edge {
    pub const WORD: u8 = b'a';
    pub const BLOCK: u8 = b'B';
}

#[derive(Clone, Copy)]
pub(crate) struct Seams(Option<Lines>);

impl Seams {
    pub fn of(format: Option<&Format>) -> Self {
        // These have commas too.
        Self(format.filter(|it| !["toml", "hcl", "nomad-job"].contains(&it.id)).and_then(Lines::of))
    }

    /// Whether each is as good after or before any other text.
    pub fn is_harmless(self, before: Edge, after: Edge) -> bool {
        let starts_statement = matches!(after.sign, Edge::WORD | b'#' | b'[' | b'<');
        (before.has_break || after.has_break)
            && match self.0 {
                Some(Lines::Assignments | Lines::Directives) => before.sign != b'\\' && starts_statement,
                Some(Lines::Terminated) => b";{}".contains(&before.sign),
                Some(Lines::Entries) => {
                    let is_sibling = after.column == before.column && !before.is_item && before.sign != Edge::BLOCK;
                    after.sign == Edge::WORD && (after.column < before.column || is_sibling)
                }
                Some(Lines::Commands) | None => false,
            }
    }
}
