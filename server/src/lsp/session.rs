//! One project: a run of `check` that is kept up to date with the disk and the editor.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use renderlint_analysis::{Analyzer, Content, Encoding, FileId, Finding, Inspection};

use super::documents::Document;
use super::options::Options;
use super::worker::survive;
use crate::check::Run;
use crate::config::Config;
use crate::project::{self, Project};

pub struct Session {
    pub root: String,
    /// The editor's folders that lie in this project. Findings elsewhere in it are shown only for open files.
    pub folders: Vec<String>,
    pub options: Options,
    pub run: Run,
    /// By the real path of the file that they lie in.
    pub findings: BTreeMap<String, Vec<Finding>>,
    /// The last analysis panicked.
    pub has_failed: bool,
    /// By the path that each was opened under.
    open: BTreeMap<String, Open>,
    /// The files touched since the last analysis. `None` when that analysis still holds.
    changed: Option<BTreeSet<FileId>>,
}

struct Open {
    document: Document,
    /// That of the saved file. Editors strip a byte order mark, which a rule has to know of.
    encoding: Encoding,
}

impl Session {
    pub fn new(root: &str, folders: Vec<String>, options: Options, config: Config) -> Self {
        let run = Run::new(root, folders.clone(), config);
        let (findings, open) = Default::default();
        Self {
            root: root.to_owned(),
            folders,
            options,
            run,
            findings,
            has_failed: false,
            open,
            changed: Some([].into()),
        }
    }

    pub fn real_path<'a>(&'a self, path: &'a str) -> &'a str {
        self.run.project.real_path(path)
    }

    pub fn documents(&self) -> impl Iterator<Item = (&str, &Document)> {
        self.open.iter().map(|(path, open)| (path.as_str(), &open.document))
    }

    /// The document that shows a file, under this or another of its names.
    pub fn document(&self, path: &str) -> Option<&Document> {
        self.opened(path).map(|open| &open.document)
    }

    pub fn set_documents<'a>(&mut self, documents: impl Iterator<Item = (&'a String, &'a Document)>) {
        let mut before = std::mem::take(&mut self.open);
        let mut touched = Vec::new();
        for (path, document) in documents {
            let known = before.remove(path);
            if known.as_ref().is_none_or(|known| known.document != *document) {
                touched.push(path.clone());
            }
            let encoding = known.map_or_else(|| saved_encoding(path), |known| known.encoding);
            self.open.insert(path.clone(), Open { document: document.clone(), encoding });
        }
        for path in touched.into_iter().chain(before.into_keys()) {
            self.lay(&path);
        }
    }

    /// False for a file that was only replaced, and for a temporary one that is gone again.
    pub fn may_change_listing(&self, path: &str) -> bool {
        match Path::new(path).symlink_metadata() {
            Ok(metadata) if metadata.is_file() && self.is_listed(path) => {
                path.ends_with("/.gitignore") || self.real_path(path) != path
            }
            Ok(_) => true,
            Err(_) => self.names(path).iter().any(|name| self.is_listed(name)) || !self.below(path).is_empty(),
        }
    }

    pub fn list_again(&mut self) {
        let project = Project::list(&self.root, self.folders.iter().map(String::as_str), &self.run.config.excluded);
        let before = std::mem::replace(&mut self.run.project, project);
        let [old, new] = [&before, &self.run.project].map(|project| BTreeSet::from_iter(&project.files));
        let moved: Vec<String> = old.symmetric_difference(&new).map(|&path| path.clone()).collect();
        for path in moved {
            self.lay(&path);
        }
    }

    /// Forgets what was read of a file, or of all in a directory.
    pub fn read_again(&mut self, place: &str) {
        for path in self.below(place).into_iter().chain([place.to_owned()]) {
            if let Some(open) = self.open.get_mut(&path) {
                open.encoding = saved_encoding(&path);
            }
            self.lay(&path);
        }
    }

    /// Whether the last analysis left files that are not open for the next.
    pub fn is_behind(&self) -> bool {
        self.run.analyzer.is_behind()
    }

    /// Gives the files that changed since the last analysis, or `None` if there was nothing to do.
    pub fn analyze(&mut self) -> Option<BTreeSet<FileId>> {
        let (changed, analyze): (_, fn(&mut _, &_, &_) -> _) = match self.changed.take() {
            Some(changed) => (changed, Analyzer::analyze_named_first),
            None if self.is_behind() => (BTreeSet::new(), Analyzer::analyze),
            None => return None,
        };
        self.run.config.settings.named = self.open.keys().cloned().collect();
        self.run.scope.files = self.open.keys().map(|path| self.real_path(path).to_owned()).collect();
        let report = self.guarded(|run| run.report_by(analyze));
        self.has_failed = report.is_none();
        self.findings.clear();
        for finding in report.unwrap_or_default().findings {
            let path = self.real_path(self.run.snapshot.file(finding.at.file).path()).to_owned();
            self.findings.entry(path).or_default().push(finding);
        }
        Some(changed)
    }

    /// Under the name of the file that the most render sites reach.
    pub fn inspect(&mut self, path: &str) -> Option<(FileId, Inspection)> {
        let names = self.names(path);
        self.guarded(|run| {
            let files = names.iter().filter_map(|name| run.snapshot.find(name));
            let inspections =
                files.map(|file| (file.id(), run.analyzer.inspect(&run.snapshot, &run.config.settings, file.id())));
            inspections.max_by_key(|(_, inspection)| inspection.sites.iter().filter_map(|site| site.at).count())
        })?
    }

    fn guarded<T>(&mut self, step: impl FnOnce(&mut Run) -> T) -> Option<T> {
        let result = survive(|| step(&mut self.run));
        if result.is_none() {
            // What it had cached may be half written.
            self.run.analyzer = Analyzer::default();
        }
        result
    }

    /// Puts a file into the snapshot as it is now, under each of its names: the editor's text, the disk's, or none.
    fn lay(&mut self, path: &str) {
        let unsaved = self.opened(path).map(|open| (open.document.text.clone(), open.encoding));
        for name in self.names(path) {
            let exists = self.is_listed(&name) || self.open.contains_key(&name);
            let snapshot = &mut self.run.snapshot;
            let known = snapshot.find(&name);
            let file = match (&unsaved, known) {
                (_, None) if !exists => continue,
                (_, Some(known)) if !exists => {
                    let file = known.id();
                    snapshot.remove(&name);
                    file
                }
                // Opening or saving a file does not change it, and the analyzer can keep what it knows.
                (Some((text, encoding)), Some(known))
                    if known.content().is_ok_and(|it| it.text == **text && it.encoding == *encoding) =>
                {
                    known.id()
                }
                (Some((text, encoding)), _) => snapshot.set_text(&name, text.to_string(), *encoding),
                (None, _) => snapshot.load(&name),
            };
            self.changed.get_or_insert_default().insert(file);
        }
    }

    fn opened(&self, path: &str) -> Option<&Open> {
        let real = self.real_path(path);
        let other = || self.open.iter().find(|(name, _)| self.real_path(name) == real).map(|(_, open)| open);
        self.open.get(path).or_else(other)
    }

    fn names(&self, path: &str) -> BTreeSet<String> {
        self.run.project.names(self.real_path(path)).chain([path]).map(str::to_owned).collect()
    }

    fn below(&self, directory: &str) -> Vec<String> {
        self.run.snapshot.under(directory).map(|file| file.path().to_owned()).collect()
    }

    fn is_listed(&self, path: &str) -> bool {
        self.run.project.files.binary_search_by(|file| file.as_str().cmp(path)).is_ok()
    }
}

fn saved_encoding(path: &str) -> Encoding {
    project::read(path).and_then(Content::decode).map(|content| content.encoding).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use renderlint_analysis::Snapshot;

    use super::*;

    #[test]
    fn the_change_after_a_panic_is_analysed() {
        let path = "/.unsaved/1/a.yml.j2".to_owned();
        let mut session = Session::new(&path, Vec::new(), Options::negotiate(<_>::default()), Config::default());
        let text = Arc::new("password: {{ db_password }}\n".to_owned());
        let mut document = Document { uri: "untitled:a".parse().unwrap(), version: 1, text };
        crate::workers::pool().unwrap().install(|| {
            session.set_documents([(&path, &document)].into_iter());
            session.run.snapshot = Snapshot::new(Arc::new(|_| panic!("a bug")));
            session.run.snapshot.load(&path);
            session.analyze();
            assert!(session.has_failed);

            session.run.snapshot.remove(&path);
            document.version = 2;
            session.set_documents([(&path, &document)].into_iter());
            session.analyze();
            assert!(!session.has_failed);
            assert_eq!(session.findings[&path][0].rule.name, "unescaped-value");
        });
    }
}
