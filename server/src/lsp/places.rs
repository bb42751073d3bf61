//! A snapshot's locations as the protocol spells them, and back.

use std::collections::BTreeMap;

use renderlint_analysis::{FileId, Location, Snapshot, Span};
use tower_lsp::lsp_types::{self as lsp, Position, Range, Url};

use super::documents;
use super::view::OpenFiles;
use crate::lines::{LineIndex, Unit};
use crate::paths;

pub const BOM: &str = "\u{feff}";

pub struct Places<'a> {
    root: &'a str,
    pub snapshot: &'a Snapshot,
    open: &'a OpenFiles,
    unit: Unit,
    sources: BTreeMap<FileId, Source>,
}

pub struct Source {
    /// The client's own spelling, if the file is open.
    pub uri: Url,
    pub version: Option<i32>,
    lines: LineIndex,
    /// The bytes of a byte order mark that the client sent, and that spans do not count.
    skipped: usize,
    /// Where the document differs from the last good text, which the snapshot has.
    draft: Option<Draft>,
}

struct Draft {
    start: usize,
    good_end: usize,
    typed_end: usize,
}

impl Draft {
    fn between(good: &str, typed: &str) -> Self {
        let (start, same) = renderlint_analysis::common_ends(good, typed);
        Self { start, good_end: good.len() - same, typed_end: typed.len() - same }
    }

    fn moved(&self, offset: usize) -> usize {
        if offset < self.good_end { offset.min(self.start) } else { offset - self.good_end + self.typed_end }
    }
}

impl<'a> Places<'a> {
    pub fn new(root: &'a str, snapshot: &'a Snapshot, open: &'a OpenFiles, unit: Unit) -> Self {
        Self { root, snapshot, open, unit, sources: BTreeMap::new() }
    }

    pub fn source(&mut self, file: FileId) -> &Source {
        self.sources.entry(file).or_insert_with(|| {
            let file = self.snapshot.file(file);
            let Some(open) = self.open.showing(file.path()) else {
                let uri = Url::from_file_path(file.path()).expect("the paths of listed files are absolute");
                return Source { uri, version: None, lines: LineIndex::new(file.text()), skipped: 0, draft: None };
            };
            let (text, skipped) =
                (&open.document.text, if open.document.text.starts_with(BOM) { BOM.len() } else { 0 });
            Source {
                uri: open.document.uri.clone(),
                version: Some(open.document.version),
                lines: LineIndex::new(text),
                skipped,
                draft: open.fault.as_ref().map(|_| Draft::between(file.text(), &text[skipped..])),
            }
        })
    }

    pub fn range(&mut self, at: Location) -> Range {
        let Some(draft) = &self.source(at.file).draft else { return self.range_as_typed(at) };
        let span = Span::new(draft.moved(at.span.start as usize), draft.moved(at.span.end as usize));
        self.range_as_typed(Location { span, ..at })
    }

    /// For a place in the document's own text.
    pub fn range_as_typed(&mut self, at: Location) -> Range {
        let unit = self.unit;
        let source = self.source(at.file);
        let [start, end] = [at.span.start, at.span.end].map(|offset| {
            let position = source.lines.position(offset as usize + source.skipped, unit);
            Position::new(position.line, position.column)
        });
        Range { start, end }
    }

    /// Whether half-typed text has taken its place.
    pub fn is_lost(&mut self, at: Location) -> bool {
        let touches = |draft: &Draft| at.span.range().start <= draft.good_end && draft.start <= at.span.range().end;
        self.source(at.file).draft.as_ref().is_some_and(touches)
    }

    pub fn location(&mut self, at: Location) -> lsp::Location {
        lsp::Location { range: self.range(at), uri: self.source(at.file).uri.clone() }
    }

    /// From the project's root.
    pub fn path(&self, file: FileId) -> String {
        let path = self.snapshot.file(file).path();
        paths::relative(path, if path == self.root { path.rsplit_once('/').unwrap_or_default().0 } else { self.root })
    }

    /// `path:line`
    pub fn line(&mut self, at: Location) -> String {
        format!("{}:{}", self.path(at.file), self.range(at).start.line + 1)
    }

    /// The empty span at a position.
    pub fn point(&mut self, file: FileId, position: Position) -> Span {
        let (unit, text) = (self.unit, self.snapshot.file(file).text());
        let source = self.source(file);
        let offset =
            text.floor_char_boundary(documents::offset(&source.lines, position, unit).saturating_sub(source.skipped));
        Span::new(offset, offset)
    }
}
