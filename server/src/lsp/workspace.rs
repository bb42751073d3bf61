//! The editor's folders and documents, sorted into projects as `check` sorts the paths that it is given.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::mpsc::Sender;

use tower_lsp::lsp_types::MessageType;
use tower_lsp::lsp_types::notification::PublishDiagnostics;

use super::diagnostics::Published;
use super::documents::{Document, Documents};
use super::options::{Options, Preferences};
use super::outbox::Outbox;
use super::session::Session;
use super::view::Views;
use super::watch::{Change, Watch};
use super::worker::Event;
use crate::baseline::Baseline;
use crate::config::{self, Config};
use crate::paths::is_within;
use crate::project;

pub struct Workspace {
    pub preferences: Preferences,
    options: Options,
    views: Views,
    /// The folders that are not on disk.
    missing: BTreeSet<String>,
    outbox: Outbox,
    events: Sender<Event>,
    documents: Documents,
    folders: BTreeSet<String>,
    /// Directories in the folders that have a configuration of their own, and so count as folders.
    inner_roots: BTreeSet<String>,
    /// The folders and the documents' paths that `groups` was made from.
    targets: BTreeSet<String>,
    /// The targets of each root.
    groups: BTreeMap<String, Vec<String>>,
    /// By root.
    projects: BTreeMap<String, Followed>,
}

struct Followed {
    session: Session,
    watch: Watch,
    published: Published,
}

impl Workspace {
    pub fn new(options: Options, documents: Documents, views: Views, outbox: Outbox, events: Sender<Event>) -> Self {
        let (missing, folders, inner_roots, targets, groups, projects) = Default::default();
        let preferences = Preferences::DEFAULT;
        Self {
            preferences,
            options,
            views,
            missing,
            outbox,
            events,
            documents,
            folders,
            inner_roots,
            targets,
            groups,
            projects,
        }
    }

    pub fn change_folders(&mut self, added: Vec<String>, removed: &[String]) {
        self.folders.retain(|folder| !removed.contains(folder));
        self.folders.extend(added);
    }

    /// The session that has a document, and the version that it analysed.
    pub fn holding(&mut self, path: &str) -> Option<(&mut Session, i32)> {
        self.projects.values_mut().find_map(|Followed { session, .. }| {
            let version = session.open.showing(path)?.document.version;
            Some((session, version))
        })
    }

    /// Takes in all that has changed, and publishes what follows from it. With `catch_up`, the work that was left for
    /// later is done too, until that flag is set.
    pub fn refresh(&mut self, disk: &BTreeMap<String, Change>, catch_up: Option<&AtomicBool>) {
        self.refresh_projects(disk, catch_up);
        let inner_roots =
            self.projects.values().flat_map(|project| project.session.run.inner_roots()).cloned().collect();
        if inner_roots != self.inner_roots {
            self.inner_roots = inner_roots;
            self.refresh(&BTreeMap::new(), catch_up);
        }
    }

    /// Whether another `refresh` has more to publish, even if nothing changes.
    pub fn is_behind(&self) -> bool {
        self.projects.values().any(|project| project.session.is_behind())
    }

    pub fn is_estimated(&self) -> bool {
        self.projects.values().any(|project| project.session.run.analyzer.is_estimated())
    }

    pub fn misses_folder(&self) -> bool {
        !self.missing.is_empty()
    }

    fn refresh_projects(&mut self, disk: &BTreeMap<String, Change>, catch_up: Option<&AtomicBool>) {
        let documents: BTreeMap<String, Document> =
            self.documents.iter().map(|entry| (entry.key().clone(), entry.value().clone())).collect();
        let (folders, missing) = self.folders.union(&self.inner_roots).cloned().partition(|it| Path::new(it).is_dir());
        self.missing = missing;
        let targets: BTreeSet<String> = folders.iter().chain(documents.keys()).cloned().collect();
        // A file that comes or goes may be the mark of a root.
        if targets != self.targets || disk.values().any(|&change| change == Change::Any) {
            self.groups = project::group_by_root(targets.clone());
            self.targets = targets;
        }
        self.drop_outdated_projects(&folders, disk);

        // What the user is looking at comes first.
        let mut groups: Vec<_> = self.groups.iter().collect();
        groups.sort_by_key(|(_, targets)| !targets.iter().any(|target| documents.contains_key(target)));
        for (root, targets) in groups {
            let known = self.projects.get_mut(root).map(|project| project.follow_disk(disk));
            let shows_progress = known.is_none() && self.options.progress && Path::new(root).is_dir();
            let _busy = shows_progress.then(|| self.outbox.busy("Checking templates"));
            let Followed { session, published, .. } = self.projects.entry(root.clone()).or_insert_with(|| {
                // Before any file is read, so that no write falls between the two.
                let mut watch = Watch::new(root, self.events.clone(), self.outbox.clone());
                let config = Config::load(root, str::to_owned).unwrap_or_else(|error| {
                    self.outbox.show(MessageType::ERROR, &format!("the defaults are in use, because of {error}"));
                    Config::default()
                });
                let read = |path| Baseline::read(path).inspect_err(|error| self.outbox.show(MessageType::ERROR, error));
                let baseline = config.baseline.as_deref().and_then(|path| read(path).ok());
                let session = Session::new(root, folders_among(&folders, targets), self.options, config, baseline);
                watch.follow(&session.run.project);
                Followed { session, watch, published: Published::default() }
            });
            session.set_documents(targets.iter().filter_map(|path| documents.get_key_value(path)));
            let had_failed = session.has_failed;
            session.prefer(self.preferences);
            let Some(changed) = session.analyze(catch_up) else { continue };
            self.views.insert(root.clone(), Arc::new(session.view()));
            if self.options.lens_refresh && changed.iter().any(|file| !session.is_template(*file)) {
                self.outbox.refresh_lenses();
            }
            if session.has_failed && !had_failed {
                let message =
                    "a bug stopped the analysis, and the log has the details. The next change starts it again.";
                self.outbox.show(MessageType::ERROR, message);
            }
            for update in published.update(session, &changed) {
                self.outbox.notify::<PublishDiagnostics>(update);
            }
        }
    }

    /// A project that is still wanted is then loaded afresh, settings included.
    fn drop_outdated_projects(&mut self, folders: &BTreeSet<String>, disk: &BTreeMap<String, Change>) {
        let outdated = self.projects.extract_if(.., |root, project| {
            self.groups.get(root).is_none_or(|targets| project.session.folders != folders_among(folders, targets))
                || disk.keys().any(|path| Path::new(path).ends_with(config::FILE_NAME) && is_within(path, root))
                || disk.keys().any(|path| project.session.run.config.baseline.as_deref() == Some(Path::new(path)))
                || !project.watch.fits_root(disk)
        });
        let outdated = outdated.inspect(|(root, _)| drop(self.views.remove(root)));
        for update in outdated.flat_map(|(_, project)| project.published.clear()) {
            self.outbox.notify::<PublishDiagnostics>(update);
        }
    }
}

fn folders_among(folders: &BTreeSet<String>, targets: &[String]) -> Vec<String> {
    targets.iter().filter(|target| folders.contains(*target)).cloned().collect()
}

impl Followed {
    fn follow_disk(&mut self, disk: &BTreeMap<String, Change>) {
        let Self { session, watch, .. } = self;
        let ours: Vec<_> = disk.iter().filter(|(path, _)| watch.covers(path)).collect();
        let moved: Vec<&str> = ours
            .iter()
            .filter(|&&(path, &change)| change == Change::Any && session.may_change_listing(path))
            .map(|(path, _)| path.as_str())
            .collect();
        if !moved.is_empty() || watch.is_behind {
            watch.forget(&moved);
            session.list_again();
            watch.follow(&session.run.project);
        }
        for (path, _) in ours {
            session.read_again(path);
        }
    }
}
