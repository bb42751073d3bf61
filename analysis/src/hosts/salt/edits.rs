//! A state's place in its file, and edits of its arguments. They work on lines, since the file is no YAML until it is
//! rendered.

use renderlint_parser::Span;

use crate::resources::edits::{self, Place, Syntax};
use crate::site::Slot;
use crate::{Edit, File, Location};

/// The lines of one state function, from its header to its last argument.
pub(super) struct Block<'f> {
    file: &'f File,
    /// The function's name.
    pub header: Location,
    /// Where a new argument goes: the start of a line.
    gap: Option<usize>,
    indent: String,
    end: usize,
}

fn indent_of(line: &str) -> usize {
    line.len() - line.trim_start_matches(' ').len()
}

impl<'f> Block<'f> {
    /// `header` is the key, such as `file.managed`.
    pub fn at(file: &'f File, header: Span) -> Self {
        let text = file.text();
        let start = text.get(..header.start as usize).and_then(|before| before.rfind('\n')).map_or(0, |at| at + 1);
        let mut lines = text[start..].split_inclusive('\n');
        let first = lines.next().unwrap_or_default();
        let (own, mut at) = (indent_of(first), start + first.len());
        let is_alone = start + own == header.start as usize
            && first.split(" #").next().is_some_and(|line| line.trim_end().ends_with(':'));
        let (mut indent, mut end, mut last_argument, mut before_tag) = (None, at, at, None);
        for line in lines {
            let entry = line.trim();
            if !entry.is_empty() && !entry.starts_with('#') {
                let is_argument = entry.starts_with("- ") && indent_of(line) >= own;
                if !is_argument && indent_of(line) <= own && !entry.starts_with("{%") && !entry.starts_with("{#") {
                    break;
                }
                if is_argument && *indent.get_or_insert(indent_of(line)) == indent_of(line) {
                    last_argument = at;
                }
                // What follows a statement may be conditional.
                if entry.contains("{%") || entry.contains("{#") || entry.contains("|+") {
                    before_tag.get_or_insert(last_argument);
                }
                end = at + line.len();
            }
            at += line.len();
        }
        let gap = before_tag.unwrap_or(if text[..end].ends_with('\n') { end } else { last_argument });
        let gap = (is_alone && indent.is_some()).then_some(gap);
        Self { file, header: file.at(header), gap, indent: " ".repeat(indent.unwrap_or_default()), end }
    }

    /// The place of a value that is written in the block as it is, with its quotes.
    fn literal(&self, origin: Option<Location>) -> Option<Location> {
        let at = origin.filter(|at| at.file == self.file.id())?;
        let (range, text) = (at.span.range(), self.file.text());
        let is_inside = self.header.span.start < at.span.start && range.end <= self.end;
        let is_value = text.get(..range.start)?.trim_end_matches(' ').ends_with(':');
        (is_inside && is_value && !text.get(range)?.contains(['{', '\n'])).then_some(at)
    }

    /// Whether any way through the block gives the argument, so that adding it would give it twice.
    fn mentions(&self, key: &str) -> bool {
        self.file.text()[self.header.span.start as usize..self.end].contains(&format!("- {key}:"))
    }

    pub fn replace(&self, origin: Option<Location>, value: &str) -> Vec<Edit> {
        self.literal(origin).map(|at| Edit { at, text: value.to_owned() }).into_iter().collect()
    }

    /// The mode goes at the end of the line before the gap, so that another argument can be added at the same time.
    fn slot(&self, key: &str, is_mode: bool) -> Option<Slot> {
        let (start, indent) = (self.gap.filter(|_| !self.mentions(key))?, &self.indent);
        let place = if is_mode { Place::LineAbove { start, indent } } else { Place::LineAt { start, indent } };
        edits::insert(self.file, place, Syntax::YAML, &format!("- {key}"))
    }

    pub fn add(&self, key: &str, value: &str) -> Vec<Edit> {
        Vec::from_iter(self.slot(key, false).map(|slot| slot.filled(value)))
    }

    pub fn replace_mode(&self, origin: Option<Location>) -> Option<Slot> {
        Some(Slot::replacing(self.literal(origin)?).quoted("'"))
    }

    pub fn add_mode(&self, key: &str) -> Option<Slot> {
        Some(self.slot(key, true)?.quoted("'"))
    }
}
