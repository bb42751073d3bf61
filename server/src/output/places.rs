//! A snapshot's locations as the user reads them.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;
use std::rc::Rc;

use renderlint_analysis::{FileId, Location, Snapshot, mask_secrets};

use crate::lines::{LineIndex, Position, Unit};
use crate::paths;

/// How many bytes around an excerpt are searched for signs that it holds a secret.
const MASK_BEFORE: usize = 1024;
const MASK_AFTER: usize = 256;

pub struct Places<'a> {
    snapshot: &'a Snapshot,
    directory: &'a str,
    sources: RefCell<BTreeMap<FileId, Rc<Source<'a>>>>,
}

pub struct Source<'a> {
    /// From the working directory.
    pub path: String,
    pub text: &'a str,
    pub lines: LineIndex,
}

/// Lines and columns count from 1, columns in characters.
pub struct Place<'a> {
    pub source: Rc<Source<'a>>,
    pub start: Position,
    pub end: Position,
}

impl<'a> Places<'a> {
    pub fn new(snapshot: &'a Snapshot, directory: &'a str) -> Self {
        Self { snapshot, directory, sources: RefCell::default() }
    }

    pub fn of(&self, at: Location) -> Place<'a> {
        let load = || {
            let file = self.snapshot.file(at.file);
            let path = paths::relative(file.path(), self.directory);
            Rc::new(Source { path, text: file.text(), lines: LineIndex::new(file.text()) })
        };
        let source = self.sources.borrow_mut().entry(at.file).or_insert_with(load).clone();
        let [start, end] = [at.span.start, at.span.end].map(|offset| {
            let Position { line, column } = source.lines.position(offset as usize, Unit::Char);
            Position { line: line + 1, column: column + 1 }
        });
        Place { source, start, end }
    }
}

impl Source<'_> {
    /// `text` with its secrets masked, judged as if it stood in the place of `range`.
    pub fn masked(&self, range: Range<usize>, text: &str) -> String {
        let boundary = |offset: usize| self.text.floor_char_boundary(offset);
        let before = &self.text[boundary(range.start.saturating_sub(MASK_BEFORE))..boundary(range.start)];
        let after = &self.text[boundary(range.end)..boundary(range.end + MASK_AFTER)];
        let whole = mask_secrets(&[before, text, after].concat());
        whole.chars().skip(before.chars().count()).take(text.chars().count()).collect()
    }
}

impl fmt::Display for Place<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}:{}:{}", self.source.path, self.start.line, self.start.column)
    }
}
