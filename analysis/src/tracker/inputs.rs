//! The only way from a host to a file, a directory listing or a key. Each read is noted.
//!
//! A path that is asked for is a key too, and so is a directory that is listed, with a final `/`.

use std::hash::Hash;
use std::sync::Arc;

use rayon::prelude::*;
use renderlint_parser::ast::{Name, SyntaxError, Template};
use renderlint_parser::{Source, yaml};

use super::Tracker;
use crate::paths::{ancestors, below, join};
use crate::{Dialect, File, FileId, Location, Span};

/// A file in a listing. Its text comes from `Tracker::file`.
#[derive(Clone, Copy)]
pub(crate) struct DirEntry<'a>(&'a File);

impl<'a> DirEntry<'a> {
    pub fn id(self) -> FileId {
        self.0.id()
    }

    pub fn path(self) -> &'a str {
        self.0.path()
    }

    pub fn at(self, span: Span) -> Location {
        self.0.at(span)
    }
}

pub(crate) fn parsed_yaml(file: &File) -> Result<Arc<[yaml::Node]>, SyntaxError> {
    Result::clone(&file.derived((), || yaml::parse(file.text()).map(Arc::<[yaml::Node]>::from)))
}

/// A template file, parsed once for each set of `options`.
pub(crate) fn parsed_template(
    file: &File,
    dialect: Dialect,
    options: impl Hash,
    parse: impl FnOnce(Source<'_>) -> Template,
) -> Arc<Template> {
    file.derived((dialect as u8, options), || parse(Source::file(file.text())))
}

impl<'a> Tracker<'a> {
    /// A file whose whole text the work depends on.
    pub fn file(&self, id: FileId) -> &'a File {
        self.record().read.insert(id);
        self.snapshot.file(id)
    }

    /// A file of which the work uses a part that it, or its host's loading, has found already.
    pub fn part_of(&self, id: FileId) -> &'a File {
        self.record().used.insert(id);
        self.snapshot.file(id)
    }

    /// The comments at a value. Where there are none, an edit elsewhere in an indexed file is of no matter.
    pub fn comment_at(&self, at: Location) -> String {
        let comment = self.part_of(at.file).comment_at(at.span);
        if !comment.is_empty() {
            self.file(at.file);
        }
        comment
    }

    /// The packed chart that a file lies in.
    pub fn archive_of(&self, id: FileId) -> Option<FileId> {
        self.snapshot.file(id).archive
    }

    /// Whether every file lies below the directory.
    pub fn holds_all(&self, directory: &str) -> bool {
        self.look_up("/");
        self.snapshot.ends().all(|path| below(path, directory).is_some())
    }

    /// Needs no note, since an id keeps its path.
    pub fn entry(&self, id: FileId) -> DirEntry<'a> {
        DirEntry(self.snapshot.file(id))
    }

    pub fn path(&self, id: FileId) -> &'a str {
        self.entry(id).path()
    }

    pub fn find(&self, path: &str) -> Option<DirEntry<'a>> {
        self.look_up(path);
        self.snapshot.find(path).map(DirEntry)
    }

    /// The first of the places where a template is looked for that has one. If none has, all are wanted.
    pub fn find_template(&self, paths: impl IntoIterator<Item = String>) -> Option<DirEntry<'a>> {
        let paths = Vec::from_iter(paths);
        let found = paths.iter().find_map(|path| self.find(path));
        if found.is_none() {
            paths.into_iter().for_each(|path| self.want(path));
        }
        found
    }

    /// Notes that a host would render this file, in case the caller has left it out. With a final `/`, the path stands
    /// for all below it.
    pub fn want(&self, path: String) {
        self.snapshot.want(path);
    }

    /// Whether a file that is not found may be there all the same: it is excluded, or in a submodule that is not
    /// checked out.
    pub fn may_hide(&self, path: &str) -> bool {
        let has_submodule = |directory: &str| {
            let modules = self.find(&join(directory, ".gitmodules")).map_or("", |file| self.file(file.id()).text());
            let paths = modules.lines().filter_map(|line| line.split_once('=').filter(|(key, _)| key.trim() == "path"));
            let mut roots = paths.map(|(_, own)| join(directory, own.trim()));
            roots.any(|root| below(path, &root).is_some() && self.under(&root).next().is_none())
        };
        self.policy.excludes(path) || ancestors(path).any(has_submodule)
    }

    /// The files at any depth below a directory, in the order of the paths.
    pub fn under(&self, directory: &str) -> impl Iterator<Item = DirEntry<'a>> + use<'a> {
        self.look_up(&[directory, "/"].concat());
        self.snapshot.under(directory).map(DirEntry)
    }

    /// The paths of those files, from the directory.
    pub fn names_under(&self, directory: &str) -> Vec<Name> {
        self.under(directory).filter_map(|file| below(file.path(), directory)).map(Name::from).collect()
    }

    /// Every file, in the order of the paths.
    pub fn files(&self) -> impl Iterator<Item = DirEntry<'a>> + use<'a> {
        self.look_up("/");
        self.snapshot.files().map(DirEntry)
    }

    /// Parses on all threads the files that are then read in order.
    pub fn preload(&self, files: impl Iterator<Item = DirEntry<'a>>, parse: fn(&File)) {
        Vec::from_iter(files).par_iter().for_each(|file| parse(file.0));
    }

    /// Says that the work depends on all that is defined or indexed under a key, and on there being no more.
    pub fn look_up(&self, key: &str) {
        self.parts.needs.borrow_mut().add_key(key);
    }

    /// As `look_up`, for each key that is a twin of the name.
    pub fn look_near(&self, name: &Name) {
        self.parts.needs.borrow_mut().add_near(name);
    }

    /// Says that the unit goes through an indexed file for the entries whose source passes a test.
    pub fn look_for(&self, file: FileId, test: fn(&str) -> bool) {
        self.part_of(file);
        self.record().searches.push((file, test));
    }
}
