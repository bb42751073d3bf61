//! Byte offsets as lines and columns, and back.

use std::ops::Range;

/// What a column counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    Utf8,
    Utf16,
    Char,
}

/// Both count from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

/// A line ends at `\n`, `\r\n` or a lone `\r`. A look-up takes logarithmic time, however long the line is.
pub struct LineIndex {
    /// Without their endings. Never empty.
    lines: Vec<Range<u32>>,
    wide: Vec<Wide>,
}

/// A character of several bytes. The counts are those of the whole text, up to the character's end.
#[derive(Clone, Copy, Default)]
struct Wide {
    start: u32,
    end: u32,
    utf16: u32,
    chars: u32,
}

impl Wide {
    fn count(self, unit: Unit) -> u32 {
        match unit {
            Unit::Utf8 => self.end,
            Unit::Utf16 => self.utf16,
            Unit::Char => self.chars,
        }
    }
}

impl LineIndex {
    pub fn new(text: &str) -> Self {
        let bytes = text.as_bytes();
        let mut lines = Vec::new();
        let mut start = 0;
        for end in memchr::memchr2_iter(b'\n', b'\r', bytes) {
            if end >= start {
                lines.push(start as u32..end as u32);
                start = end + if bytes[end..].starts_with(b"\r\n") { 2 } else { 1 };
            }
        }
        lines.push(start as u32..bytes.len() as u32);

        let mut wide = Vec::new();
        if !text.is_ascii() {
            let mut last = Wide::default();
            for (start, c) in text.char_indices().filter(|(_, c)| !c.is_ascii()) {
                let (start, ascii) = (start as u32, start as u32 - last.end);
                let (utf16, chars) = (last.utf16 + ascii + c.len_utf16() as u32, last.chars + ascii + 1);
                last = Wide { start, end: start + c.len_utf8() as u32, utf16, chars };
                wide.push(last);
            }
        }
        Self { lines, wide }
    }

    /// The bytes of a line, without its ending. Past the last line, the empty range at the end of the text.
    pub fn line(&self, line: u32) -> Range<usize> {
        let end = self.lines[self.lines.len() - 1].end;
        let range = self.lines.get(line as usize).cloned().unwrap_or(end..end);
        range.start as usize..range.end as usize
    }

    /// An offset inside a character or a line ending, or past the text, is moved back.
    pub fn position(&self, offset: usize, unit: Unit) -> Position {
        let line = self.lines.partition_point(|line| line.start as usize <= offset) - 1;
        let Range { start, end } = self.lines[line];
        let offset = offset.min(end as usize) as u32;
        Position { line: line as u32, column: self.count(offset, unit) - self.count(start, unit) }
    }

    /// A column inside a character or past its line, and a line past the text, are moved back.
    pub fn offset(&self, position: Position, unit: Unit) -> usize {
        let line = self.line(position.line);
        let count = self.count(line.start as u32, unit).saturating_add(position.column);
        let (last, next) = self.around(|wide| wide.count(unit) <= count);
        (last.end.saturating_add(count - last.count(unit)).min(next) as usize).min(line.end)
    }

    /// How many units the text has before an offset.
    fn count(&self, offset: u32, unit: Unit) -> u32 {
        let (last, next) = self.around(|wide| wide.end <= offset);
        last.count(unit) + (offset.min(next) - last.end)
    }

    /// The last wide character that lies before a place, and where the next one starts.
    fn around(&self, is_before: impl Fn(&Wide) -> bool) -> (Wide, u32) {
        let (before, after) = self.wide.split_at(self.wide.partition_point(is_before));
        (before.last().copied().unwrap_or_default(), after.first().map_or(u32::MAX, |wide| wide.start))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: &str = "é\r\na😀b\rc\n";

    #[test]
    fn offsets_and_positions_map_both_ways() {
        let index = LineIndex::new(TEXT);
        let table =
            [(0, 0, [0; 3]), (2, 0, [2, 1, 1]), (4, 1, [0; 3]), (9, 1, [5, 3, 2]), (11, 2, [0; 3]), (13, 3, [0; 3])];
        for (offset, line, columns) in table {
            for (unit, column) in [Unit::Utf8, Unit::Utf16, Unit::Char].into_iter().zip(columns) {
                assert_eq!(index.position(offset, unit), Position { line, column });
                assert_eq!(index.offset(Position { line, column }, unit), offset);
            }
        }
    }

    #[test]
    fn places_that_do_not_exist_are_moved_back() {
        let index = LineIndex::new(TEXT);
        for (offset, line, column) in [(1, 0, 0), (3, 0, 1), (7, 1, 1), (99, 3, 0)] {
            assert_eq!(index.position(offset, Unit::Utf16), Position { line, column });
        }
        for (line, column, offset) in [(1, 2, 5), (1, u32::MAX, 10), (9, 1, 13)] {
            assert_eq!(index.offset(Position { line, column }, Unit::Utf16), offset);
        }
    }
}
