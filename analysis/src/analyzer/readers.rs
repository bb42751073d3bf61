//! Which units read some files, in a form that another thread can use while the analysis goes on.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Analyzer;
use super::loaded::Analysed;
use super::results::Results;
use crate::cache_key::CacheKey;
use crate::hosts::Host;
use crate::tracker::PartKey;
use crate::{Dialect, FileId, Snapshot};

#[derive(Default)]
pub struct Readers(pub(super) FxHashMap<FileId, OfFile>);

#[derive(Default)]
pub(super) struct OfFile {
    pub units: Vec<Reader>,
    /// So many of them come first, since the file is their own or one of their templates.
    near: usize,
    /// The host that analyses it alone.
    pub lone: Option<&'static Host>,
    /// Set for a template.
    pub dialect: Option<Dialect>,
    pub is_linked: bool,
}

pub(super) struct Reader {
    /// An index into `HOSTS`.
    pub host: usize,
    /// Where the unit was in its project. The key tells whether it still is.
    pub index: usize,
    pub key: CacheKey,
    /// Set when only these parts read the file.
    parts: Option<FxHashSet<PartKey>>,
    /// Those of the files that the parts' keys point into.
    revisions: Vec<(FileId, u64)>,
    /// Set when only these files lead to a template.
    pub files: Option<FxHashSet<FileId>>,
}

impl Reader {
    pub fn parts(&self, snapshot: &Snapshot) -> Option<&FxHashSet<PartKey>> {
        let is_same = |(file, revision): &(FileId, u64)| snapshot.file(*file).revision == *revision;
        self.parts.as_ref().filter(|_| self.revisions.iter().all(is_same))
    }
}

impl Readers {
    pub fn is_template(&self, file: FileId) -> bool {
        self.0.get(&file).is_some_and(|own| own.dialect.is_some())
    }

    /// Whether a unit has read the file. A linked template ranks above the rest.
    pub fn rank(&self, file: FileId) -> Option<bool> {
        self.0.get(&file).map(|own| own.is_linked)
    }
}

impl OfFile {
    fn note_template(&mut self, file: FileId, results: &Results) {
        for template in results.outcomes().filter_map(|outcome| outcome.template(file)) {
            (self.dialect, self.is_linked) = (Some(template.dialect), self.is_linked || template.linked);
        }
    }
}

impl Analyzer {
    /// Whether a host has read the file for the last report.
    pub fn has_read(&self, file: FileId) -> bool {
        self.hosts.iter().flatten().any(|loaded| loaded.loading.has_read(file))
            || !self.work(&|it| it.has_read(file)).is_empty()
    }

    /// As of the last report.
    pub fn readers(&self, files: &[FileId]) -> Readers {
        let (mut all, Some(snapshot)) = (Readers::default(), &self.snapshot) else { return Readers::default() };
        let files = FxHashSet::from_iter(files.iter().copied());
        let read_by = |results: &Results| Vec::from_iter(files.iter().copied().filter(|file| results.has_read(*file)));
        for (host, loaded) in self.hosts.iter().enumerate() {
            for Analysed { project, units } in loaded.iter().flat_map(|loaded| &loaded.projects) {
                for (index, results) in units.iter().enumerate().filter_map(|(at, it)| Some((at, it.as_ref()?))) {
                    for file in read_by(results) {
                        let own = results.parts.iter().filter(|kept| kept.work.outcome.has_read(file));
                        let parts = (!results.rest.outcome.has_read(file)).then(|| own.map(|it| it.key).collect());
                        let tasks = parts.iter().flatten().map(|(task, _): &PartKey| task.file);
                        let revisions = tasks.map(|file| (file, snapshot.file(file).revision)).collect();
                        let of_file = all.0.entry(file).or_default();
                        of_file.note_template(file, results);
                        let files = results.template(file).map(|_| results.trails.to(file, usize::MAX));
                        let files = files.filter(|files| !files.is_empty());
                        let reader = Reader { host, index, key: project.key(index), parts, revisions, files };
                        // A unit that only searched it for a word has no answers.
                        let is_near = results.template(file).is_some() || project.owner(file) == Some(index);
                        of_file.units.insert(if is_near { of_file.near } else { of_file.units.len() }, reader);
                        of_file.near += usize::from(is_near);
                    }
                }
            }
        }
        for (file, (host, results)) in self.lone.analysed.iter().filter(|(file, _)| files.contains(file)) {
            let of_file = all.0.entry(*file).or_default();
            of_file.lone = Some(host);
            of_file.note_template(*file, results);
        }
        for of_file in all.0.values_mut().filter(|it| it.dialect.is_some()) {
            of_file.units.truncate(of_file.near);
        }
        all
    }
}
