//! A snapshot's locations as the protocol spells them, and back.

use std::collections::BTreeMap;

use renderlint_analysis::{FileId, Location, Span};
use tower_lsp::lsp_types::{self as lsp, Position, Range, Url};

use super::documents;
use super::session::Session;
use crate::lines::LineIndex;

const BOM: &str = "\u{feff}";

pub struct Places<'a> {
    session: &'a Session,
    sources: BTreeMap<FileId, Source>,
}

pub struct Source {
    /// The client's own spelling, if the file is open.
    pub uri: Url,
    pub version: Option<i32>,
    lines: LineIndex,
    /// The bytes of a byte order mark that the client sent, and that spans do not count.
    skipped: usize,
}

impl<'a> Places<'a> {
    pub fn new(session: &'a Session) -> Self {
        Self { session, sources: BTreeMap::new() }
    }

    pub fn source(&mut self, file: FileId) -> &Source {
        self.sources.entry(file).or_insert_with(|| {
            let file = self.session.run.snapshot.file(file);
            match self.session.document(file.path()) {
                Some(document) => Source {
                    uri: document.uri.clone(),
                    version: Some(document.version),
                    lines: LineIndex::new(&document.text),
                    skipped: if document.text.starts_with(BOM) { BOM.len() } else { 0 },
                },
                None => Source {
                    uri: Url::from_file_path(file.path()).expect("the paths of listed files are absolute"),
                    version: None,
                    lines: LineIndex::new(file.text()),
                    skipped: 0,
                },
            }
        })
    }

    pub fn range(&mut self, at: Location) -> Range {
        let unit = self.session.options.unit;
        let source = self.source(at.file);
        let [start, end] = [at.span.start, at.span.end].map(|offset| {
            let position = source.lines.position(offset as usize + source.skipped, unit);
            Position::new(position.line, position.column)
        });
        Range { start, end }
    }

    pub fn location(&mut self, at: Location) -> lsp::Location {
        lsp::Location { range: self.range(at), uri: self.source(at.file).uri.clone() }
    }

    /// The empty span at a position.
    pub fn point(&mut self, file: FileId, position: Position) -> Span {
        let unit = self.session.options.unit;
        let source = self.source(file);
        let offset = documents::offset(&source.lines, position, unit).saturating_sub(source.skipped);
        Span::new(offset, offset)
    }
}
