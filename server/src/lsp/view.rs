//! A project as the worker has last analysed it, for whoever answers a request.

use std::collections::BTreeMap;
use std::sync::Arc;

use dashmap::DashMap;
use renderlint_analysis::{Encoding, FileId, Finding, Readers, Settings, Snapshot};

use super::documents::Document;

/// By root.
pub type Views = Arc<DashMap<String, Arc<View>>>;

pub struct View {
    pub root: String,
    pub snapshot: Snapshot,
    pub settings: Settings,
    /// Of the open files.
    pub readers: Readers,
    pub open: OpenFiles,
}

/// By the path that each was opened under.
#[derive(Clone, Default)]
pub struct OpenFiles(pub BTreeMap<String, Open>);

#[derive(Clone)]
pub struct Open {
    pub document: Document,
    /// That of the saved file. Editors strip a byte order mark, which a rule has to know of.
    pub encoding: Encoding,
    /// Every path of the file, through symbolic links too.
    pub names: Vec<String>,
    /// Why the text does not parse, while the snapshot keeps the last one that did.
    pub fault: Option<Finding>,
}

impl OpenFiles {
    /// The document that shows a file, under this or another of its names.
    pub fn showing(&self, path: &str) -> Option<&Open> {
        self.0.get(path).or_else(|| self.0.values().find(|open| open.names.iter().any(|name| name == path)))
    }

    /// Under all their names.
    pub fn files(&self, snapshot: &Snapshot) -> Vec<FileId> {
        self.0.values().flat_map(|open| open.files(snapshot)).collect()
    }
}

impl Open {
    pub fn files<'a>(&'a self, snapshot: &'a Snapshot) -> impl Iterator<Item = FileId> + 'a {
        self.names.iter().filter_map(|name| Some(snapshot.find(name)?.id()))
    }
}
