//! One project: a run of `check` that is kept up to date with the disk and the editor.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::atomic::AtomicBool;

use renderlint_analysis::{Analyzer, Content, FileId, Finding, Inspection, Link, Location, draft_fault};

use super::documents::Document;
use super::options::{Options, Preferences};
use super::places::{BOM, Places};
use super::view::{Open, OpenFiles, View};
use super::worker::survive;
use crate::baseline::Baseline;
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
    /// `findings` has only those of the open files.
    pub is_partial: bool,
    pub open: OpenFiles,
    baseline: Option<Baseline>,
    preferences: Preferences,
    /// The files touched since the last analysis. `None` when that analysis still holds.
    changed: Option<BTreeSet<FileId>>,
}

impl Session {
    pub fn new(root: &str, folders: Vec<String>, options: Options, config: Config, baseline: Option<Baseline>) -> Self {
        let (run, preferences) = (Run::new(root, folders.clone(), config), Preferences::DEFAULT);
        let ((findings, has_failed, open), changed) = (Default::default(), Some([].into()));
        Self {
            root: root.to_owned(),
            folders,
            options,
            run,
            findings,
            has_failed,
            is_partial: false,
            open,
            baseline,
            preferences,
            changed,
        }
    }

    pub fn places(&self) -> Places<'_> {
        Places::new(&self.root, &self.run.snapshot, &self.open, self.options.unit)
    }

    pub fn view(&self) -> View {
        let Run { snapshot, config, analyzer, .. } = &self.run;
        let readers = analyzer.readers(&self.open.files(snapshot));
        let (root, settings, open) = (self.root.clone(), config.settings.clone(), self.open.clone());
        View { root, snapshot: snapshot.clone(), settings, readers, open }
    }

    pub fn prefer(&mut self, preferences: Preferences) {
        if std::mem::replace(&mut self.preferences, preferences) != preferences {
            self.changed.get_or_insert_default();
        }
    }

    pub fn is_template(&self, file: FileId) -> bool {
        self.run.templates.iter().any(|template| template.file == file)
    }

    pub fn real_path<'a>(&'a self, path: &'a str) -> &'a str {
        self.run.project.real_path(path)
    }

    pub fn set_documents<'a>(&mut self, documents: impl Iterator<Item = (&'a String, &'a Document)>) {
        let mut before = std::mem::take(&mut self.open.0);
        let mut touched = Vec::new();
        for (path, document) in documents {
            let known = before.remove(path);
            if known.as_ref().is_none_or(|known| known.document != *document) {
                touched.push(path.clone());
            }
            let (encoding, names, fault) = known.map_or_else(
                || (saved(path).map(|it| it.encoding).unwrap_or_default(), self.names(path), None),
                |known| (known.encoding, known.names, known.fault),
            );
            self.open.0.insert(path.clone(), Open { document: document.clone(), encoding, names, fault });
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
        for path in Vec::from_iter(self.open.0.keys().cloned()) {
            let names = self.names(&path);
            self.open.0.entry(path).and_modify(|open| open.names = names);
        }
        for path in moved {
            self.lay(&path);
        }
    }

    /// Forgets what was read of a file, or of all in a directory.
    pub fn read_again(&mut self, place: &str) {
        for path in self.below(place).into_iter().chain([place.to_owned()]) {
            if let Some(open) = self.open.0.get_mut(&path) {
                open.encoding = saved(&path).map(|it| it.encoding).unwrap_or_default();
            }
            self.lay(&path);
        }
    }

    /// Whether the last analysis left files that are not open for the next.
    pub fn is_behind(&self) -> bool {
        self.run.analyzer.is_behind()
    }

    /// Gives the files that changed since the last analysis, or `None` if there was nothing to do.
    pub fn analyze(&mut self, catch_up: Option<&AtomicBool>) -> Option<BTreeSet<FileId>> {
        let catch_up = catch_up.filter(|_| self.changed.is_none() && self.is_behind());
        let changed = self.changed.take().or(catch_up.map(|_| BTreeSet::new()))?;
        self.run.config.settings.named = self.open.0.keys().cloned().collect();
        self.run.scope.files = self.open.0.keys().map(|path| self.real_path(path).to_owned()).collect();
        let open = self.open.files(&self.run.snapshot);
        let report = self.guarded(|run| {
            run.report_by(&|analyzer, snapshot, settings| match catch_up {
                Some(interrupt) => analyzer.catch_up(snapshot, settings, interrupt),
                None => analyzer.analyze_open_first(snapshot, settings, &open),
            })
        });
        self.has_failed = report.is_none();
        self.is_partial = report.as_ref().is_some_and(|report| report.is_partial);
        let (mut findings, Run { project, snapshot, scope, .. }) = (report.unwrap_or_default().findings, &self.run);
        if let Some(mut baseline) = self.baseline.clone() {
            baseline.take(&mut findings, project, snapshot);
        }
        self.findings.clear();
        for finding in findings.into_iter().filter(|finding| finding.level >= self.preferences.lowest_level) {
            let path = project.real_path(snapshot.file(finding.at.file).path());
            if !self.preferences.only_open_files || scope.files.contains(path) {
                self.findings.entry(path.to_owned()).or_default().push(finding);
            }
        }
        Some(changed)
    }

    pub fn references(&mut self, point: Location, definitions: &[Location]) -> Option<Vec<Link>> {
        self.guarded(|run| run.analyzer.references(&run.snapshot, &run.config.settings, point, definitions))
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
        let fault = self.fault_of_draft(path);
        if let Some(open) = self.open.0.values_mut().find(|open| open.names.iter().any(|name| name == path)) {
            open.fault = fault;
            if let Some(fault) = &open.fault {
                self.changed.get_or_insert_default().insert(fault.at.file);
                return;
            }
        }
        let unsaved = self.open.showing(path).map(|open| (open.document.text.clone(), open.encoding));
        for name in self.names(path) {
            let exists = self.is_listed(&name) || self.open.0.contains_key(&name);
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

    /// Why an unsaved text of a host's file does not parse, if the one before it did.
    fn fault_of_draft(&self, path: &str) -> Option<Finding> {
        let (open, file) = (self.open.showing(path)?, self.run.snapshot.find(path)?);
        let text = open.document.text.trim_start_matches(BOM);
        if self.is_template(file.id()) {
            return None;
        }
        let fault = draft_fault(file, text)?;
        let was_good =
            open.fault.is_some() || self.run.analyzer.has_read(file.id()) && draft_fault(file, file.text()).is_none();
        Some(fault).filter(|_| was_good && saved(path).is_none_or(|saved| saved.text != text))
    }

    fn names(&self, path: &str) -> Vec<String> {
        let all = BTreeSet::from_iter(self.run.project.names(self.real_path(path)).chain([path]));
        all.into_iter().map(str::to_owned).collect()
    }

    fn below(&self, directory: &str) -> Vec<String> {
        self.run.snapshot.under(directory).map(|file| file.path().to_owned()).collect()
    }

    fn is_listed(&self, path: &str) -> bool {
        self.run.project.files.binary_search_by(|file| file.as_str().cmp(path)).is_ok()
    }
}

fn saved(path: &str) -> Option<Content> {
    project::read(path).and_then(Content::decode).ok()
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use renderlint_analysis::Snapshot;

    use super::*;

    #[test]
    fn the_change_after_a_panic_is_analysed() {
        let path = "/.unsaved/1/a.yml.j2".to_owned();
        let mut session = Session::new(&path, Vec::new(), Options::negotiate(&<_>::default()), Config::default(), None);
        let text = Arc::new("password: {{ db_password }}\n".to_owned());
        let mut document = Document { uri: "untitled:a".parse().unwrap(), version: 1, text };
        crate::workers::pool().unwrap().install(|| {
            session.set_documents([(&path, &document)].into_iter());
            session.run.snapshot = Snapshot::new(Arc::new(|_| panic!("a bug")));
            session.run.snapshot.load(&path);
            session.analyze(None);
            assert!(session.has_failed);

            session.run.snapshot.remove(&path);
            document.version = 2;
            session.set_documents([(&path, &document)].into_iter());
            session.analyze(None);
            assert!(!session.has_failed);
            assert_eq!(session.findings[&path][0].rule.name, "unescaped-value");
        });
    }
}
