//! Where template text lies in its file.

use std::ops::Range;

/// A range of bytes in a file's decoded text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(start: usize, end: usize) -> Self {
        Self { start: start as u32, end: end as u32 }
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// The smallest span that covers both.
    pub fn to(self, other: Self) -> Self {
        Self { start: self.start.min(other.start), end: self.end.max(other.end) }
    }

    pub fn contains(self, other: Self) -> bool {
        self.start <= other.start && other.end <= self.end
    }
}

/// How template text is quoted in its file. A fix has to quote what it inserts the same way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Embedding {
    /// The text is the whole file.
    #[default]
    File,
    /// A block scalar or heredoc: any single line can be inserted as it is.
    Block,
    YamlPlain,
    /// Between `'`, which is written `''` inside.
    YamlSingle,
    /// Between the given quote, with a backslash before that quote and before a backslash.
    Backslashed(char),
}

/// Template text, which may be the decoded form of a string in a host's file.
#[derive(Clone, Copy, Debug)]
pub struct Source<'a> {
    pub text: &'a str,
    /// Pairs of (offset in `text`, offset in the file), ascending. Both advance together until the next pair.
    pub anchors: &'a [(u32, u32)],
    pub embedding: Embedding,
}

impl<'a> Source<'a> {
    pub fn file(text: &'a str) -> Self {
        Self { text, anchors: &[], embedding: Embedding::File }
    }

    /// The place in the file of a range of `text`.
    pub fn span(&self, range: Range<usize>) -> Span {
        let start = self.file_offset(range.start as u32);
        Span { start, end: self.file_offset(range.end as u32).max(start) }
    }

    fn file_offset(&self, offset: u32) -> u32 {
        match self.anchors.partition_point(|&(decoded, _)| decoded <= offset).checked_sub(1) {
            Some(index) => self.anchors[index].1 + (offset - self.anchors[index].0),
            None => offset,
        }
    }
}
