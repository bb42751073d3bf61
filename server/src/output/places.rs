//! A snapshot's locations as the user reads them.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fmt;
use std::rc::Rc;

use renderlint_analysis::{FileId, Location, Snapshot};

use crate::lines::{LineIndex, Position, Unit};
use crate::paths;

pub struct Places<'a> {
    pub snapshot: &'a Snapshot,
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

    /// From the working directory.
    pub fn path(&self, file: FileId) -> String {
        self.relative(self.snapshot.file(file).path())
    }

    pub fn relative(&self, path: &str) -> String {
        paths::relative(path, self.directory)
    }

    pub fn of(&self, at: Location) -> Place<'a> {
        let load = || {
            let file = self.snapshot.file(at.file);
            Rc::new(Source { path: self.path(at.file), text: file.text(), lines: LineIndex::new(file.text()) })
        };
        let source = self.sources.borrow_mut().entry(at.file).or_insert_with(load).clone();
        let [start, end] = [at.span.start, at.span.end].map(|offset| {
            let Position { line, column } = source.lines.position(offset as usize, Unit::Char);
            Position { line: line + 1, column: column + 1 }
        });
        Place { source, start, end }
    }
}

impl fmt::Display for Place<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}:{}:{}", self.source.path, self.start.line, self.start.column)
    }
}
