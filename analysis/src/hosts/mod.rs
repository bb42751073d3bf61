//! The tools that render templates. A host reads its own files, and yields render sites.

mod ansible;
mod chef;
mod chezmoi;
mod consul;
mod go;
mod helm;
mod helmfile;
mod memo;
mod names;
mod nomad;
mod puppet;
mod salt;
mod terraform;

pub(crate) use ansible::CONDITIONS;
use renderlint_parser::ast::Name;

use crate::cache_key::CacheKey;
use crate::paths::{below, file_name, parent};
use crate::unit::Unit;
use crate::{File, FileId, Snapshot};

/// A tool, and the files by which it is known. The server, the editors and the commit hook go by these.
pub struct Host {
    pub id: &'static str,
    /// What it keeps in the directories of its projects. A `*` at one end stands for any text.
    pub marks: &'static [&'static str],
    /// The extensions that say that a file is a template.
    pub templates: &'static [&'static str],
    /// The extensions of the files that render templates or set their values, other than JSON.
    pub sources: &'static [&'static str],
    /// What a definition is, and which others it beats, by the first of these parts that its path has.
    pub(crate) definitions: &'static [(&'static str, &'static str)],
    /// Finds the host's projects in the snapshot. It runs again when a file comes or goes, or when one that it read
    /// changes, so it should read no template.
    pub(crate) load: fn(&Unit<'_>) -> Vec<Box<dyn Project>>,
    /// How sure the host is, from 1 to 100, that a file which no project claims is a template of its own. `named` is
    /// true when the user named or opened the file: only then may its text decide.
    pub(crate) recognises: fn(&File, bool) -> Option<u8>,
    /// Analyses such a file, with nothing in scope.
    pub(crate) analyse_alone: fn(&Unit<'_>, FileId),
}

pub(crate) trait Project: Send + Sync {
    /// How many pieces its work has. They run in parallel, in any order.
    fn units(&self) -> usize;

    /// A guess at the work of a unit. The largest start first, so that none is left to run alone
    /// at the end.
    fn size(&self, _index: usize) -> usize {
        0
    }

    /// Tells a unit from the others, and holds all that it takes from the loading, other than what that has indexed,
    /// defined or pinned. After a new loading, a unit with the same key keeps its results.
    fn key(&self, index: usize) -> CacheKey;

    fn run(&self, index: usize, unit: &Unit<'_>);

    /// The names that `Settings::environment` can have for a unit, whichever one it has.
    fn environments(&self, _index: usize, _: &Unit<'_>) -> Vec<Name> {
        Vec::new()
    }

    /// Takes in the new entries of a file that the loading gave to `Unit::index`, in place of a new loading. False
    /// if it keeps none of them.
    fn reindex(&mut self, _file: FileId, _: &Unit<'_>) -> bool {
        false
    }

    /// The one unit that renders a template, where the loading tells that.
    fn owner(&self, _template: FileId) -> Option<usize> {
        None
    }

    /// Whether the file is the project's own, as a template or otherwise, so that it is never analysed alone.
    fn claims(&self, file: &File) -> bool;
}

/// A project whose units share nothing, so that each is its own key.
struct Independent<T> {
    units: Vec<T>,
    run: fn(&T, &Unit<'_>),
    claims: fn(&T, &File) -> bool,
}

impl<T: std::hash::Hash + Send + Sync> Project for Independent<T> {
    fn units(&self) -> usize {
        self.units.len()
    }

    fn key(&self, index: usize) -> CacheKey {
        CacheKey::of(&self.units[index])
    }

    fn run(&self, index: usize, unit: &Unit<'_>) {
        (self.run)(&self.units[index], unit);
    }

    fn claims(&self, file: &File) -> bool {
        self.units.iter().any(|own| (self.claims)(own, file))
    }
}

/// What lies in these is test data, and no evidence about anything outside.
const TEST_DIRECTORIES: &[&str] = &["fixtures", "molecule", "spec", "test", "testdata", "tests"];
/// What lies in these is worth checking, but is no real use of the code around it either.
const SAMPLE_DIRECTORIES: &[&str] = &["ci", "example", "examples", "sample", "samples"];

/// Whether a file or directory of this name shows that a host's project is there.
pub fn is_mark(name: &str) -> bool {
    HOSTS.iter().flat_map(|host| host.marks).any(|mark| match mark.split_once('*') {
        Some((start, end)) => name.starts_with(start) && name.ends_with(end),
        None => name == *mark,
    })
}

/// Whether a directory holds the tests or samples of a project beside it.
pub(crate) fn only_tries_project(snapshot: &Snapshot, directory: &str) -> bool {
    let (name, around) = (file_name(directory), parent(directory));
    let is_marked = |file: &File| below(file.path(), around).and_then(|it| it.split('/').next()).is_some_and(is_mark);
    // The directories among templates are those of the target.
    let is_named_so = (holds_tests_or_samples(name) || name.starts_with("test_")) && file_name(around) != "templates";
    is_named_so && snapshot.under(around).any(is_marked)
}

fn holds_tests(directory: &str) -> bool {
    TEST_DIRECTORIES.contains(&directory)
}

fn holds_tests_or_samples(directory: &str) -> bool {
    holds_tests(directory) || SAMPLE_DIRECTORIES.contains(&directory)
}

const JINJA: &[&str] = crate::libraries::jinja::EXTENSIONS;

/// The extensions that say that a file is a template, and not whose.
pub(crate) const ANY_TEMPLATE: &[&str] = &["tmpl", "tpl", "gotmpl", "template", "in"];

/// For a file that the user calls a template, and no host recognises.
pub(crate) fn by_dialect(file: &File) -> &'static Host {
    if go::is_go(file) { &go::HOST } else { &ansible::HOST }
}

pub static HOSTS: &[&Host] = &[
    &ansible::HOST,
    &chef::HOST,
    &helm::HOST,
    &helmfile::HOST,
    &puppet::HOST,
    &chezmoi::HOST,
    &consul::HOST,
    &nomad::HOST,
    &salt::HOST,
    &terraform::HOST,
    &go::HOST,
];

pub fn host_ids() -> Vec<&'static str> {
    HOSTS.iter().map(|host| host.id).collect()
}
