//! The texts that are open in the editor.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::Arc;

use dashmap::DashMap;
use tower_lsp::lsp_types::{Position, TextDocumentContentChangeEvent, Url};

use crate::lines::{self, LineIndex, Unit};
use crate::paths;

/// By path. The worker reads only the newest text, so a burst of edits costs one analysis.
pub type Documents = Arc<DashMap<String, Document>>;

#[derive(Clone, PartialEq, Eq)]
pub struct Document {
    /// As the client spelled it.
    pub uri: Url,
    pub version: i32,
    pub text: Arc<String>,
}

impl Document {
    pub fn edit(&mut self, change: TextDocumentContentChangeEvent, unit: Unit) {
        let Some(range) = change.range else {
            self.text = Arc::new(change.text);
            return;
        };
        let lines = LineIndex::new(&self.text);
        let [start, end] = [range.start, range.end].map(|position| offset(&lines, position, unit));
        Arc::make_mut(&mut self.text).replace_range(start.min(end)..start.max(end), &change.text);
    }
}

pub fn offset(lines: &LineIndex, position: Position, unit: Unit) -> usize {
    lines.offset(lines::Position { line: position.line, column: position.character }, unit)
}

pub fn file_path(uri: &Url) -> Option<String> {
    paths::absolute(&uri.to_file_path().ok().filter(|_| uri.scheme() == "file")?).ok()
}

/// A buffer that is no file gets a made-up directory of its own. It keeps its name, which may tell its format.
pub fn path(uri: &Url) -> String {
    file_path(uri).unwrap_or_else(|| {
        let name = uri.path().rsplit('/').find(|part| !part.trim_matches('.').is_empty()).unwrap_or("untitled");
        format!("/.unsaved/{:x}/{name}", BuildHasherDefault::<DefaultHasher>::new().hash_one(uri))
    })
}
