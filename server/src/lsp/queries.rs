//! The thread that answers hover, completion and their like.

use std::collections::BTreeMap;
use std::sync::{Arc, mpsc};

use rayon::ThreadPool;
use renderlint_analysis::{FileId, Inspector, Location, Query, Snapshot, Stale, draft_fault};
use tower_lsp::lsp_types::Position;

use super::documents::Document;
use super::options::Options;
use super::places::Places;
use super::view::{Open, OpenFiles, View, Views};
use super::worker::survive;

pub type Question = Box<dyn FnOnce(&mut Queries) + Send>;

pub struct Queries {
    options: Options,
    views: Views,
    /// By root.
    inspectors: BTreeMap<String, Inspector>,
}

/// An open document, in its project with the newest text of all others.
pub struct Asked<'a> {
    pub inspector: &'a mut Inspector,
    pub query: Query<'a>,
    pub places: Places<'a>,
    pub options: Options,
}

impl Asked<'_> {
    pub fn point(&mut self, position: Position) -> Location {
        Location { file: self.query.file, span: self.places.point(self.query.file, position) }
    }
}

pub fn spawn(options: Options, views: Views, pool: Arc<ThreadPool>) -> mpsc::Sender<Question> {
    let (sender, questions) = mpsc::channel::<Question>();
    std::thread::spawn(move || {
        let mut queries = Queries { options, views, inspectors: BTreeMap::new() };
        for question in questions {
            if pool.install(|| survive(|| question(&mut queries))).is_none() {
                queries.inspectors.clear();
            }
        }
    });
    sender
}

impl Queries {
    /// `documents` are as they were when the client asked. `None` for a file that no host reads.
    pub fn answer<T>(
        &mut self,
        path: &str,
        documents: &[(String, Document)],
        question: &dyn Fn(&mut Asked) -> Result<Option<T>, Stale>,
    ) -> Result<Option<T>, Stale> {
        let views = Vec::from_iter(self.views.iter().map(|view| view.clone()));
        self.inspectors.retain(|root, _| views.iter().any(|view| view.root == *root));
        let (view, own) = views.iter().find_map(|view| Some((view, view.open.0.get(path)?))).ok_or(Stale)?;
        let (snapshot, open) = newest(view, path, documents);
        let ranked = own.files(&snapshot).filter_map(|file| Some((view.readers.rank(file)?, file)));
        let Some((_, file)): Option<(bool, FileId)> = ranked.max() else {
            // An edit may have made a template of it.
            return if open.0[path].document == own.document { Ok(None) } else { Err(Stale) };
        };
        question(&mut Asked {
            inspector: self.inspectors.entry(view.root.clone()).or_default(),
            query: Query { snapshot: &snapshot, settings: &view.settings, readers: &view.readers, file },
            places: Places::new(&view.root, &snapshot, &open, self.options.unit),
            options: self.options,
        })
    }
}

/// The file that is asked about counts as it is typed. Any other that does not parse keeps its last good text.
fn newest(view: &View, asked: &str, documents: &[(String, Document)]) -> (Snapshot, OpenFiles) {
    let (mut snapshot, mut all) = (view.snapshot.clone(), view.open.clone());
    for (path, document) in documents {
        let is_behind = |open: &&mut Open| open.document != *document || open.fault.is_some() && path == asked;
        let Some(open) = all.0.get_mut(path).filter(is_behind) else { continue };
        open.document = document.clone();
        let file = snapshot.find(path).filter(|file| path != asked && !view.readers.is_template(file.id()));
        open.fault = file.and_then(|file| draft_fault(file, &document.text));
        for name in open.names.iter().filter(|name| open.fault.is_none() && view.snapshot.find(name).is_some()) {
            snapshot.set_text(name, document.text.to_string(), open.encoding);
        }
    }
    (snapshot, all)
}
