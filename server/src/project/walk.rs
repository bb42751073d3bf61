//! Gathers the files of a project, following symbolic links as far as they bring something new.

use std::collections::{BTreeSet, VecDeque};
use std::path::Path;
use std::sync::Arc;

use super::Project;
use super::tree::{self, Found};
use crate::paths::{self, is_within};

/// A link to a directory of the project is listed under both names, since hosts find shared templates that way.
/// Past this many files it is a second name for a whole tree, and listing it would only double the work.
const MAX_FILES_LISTED_TWICE: usize = 200;

pub(super) struct Walk<'a> {
    root: &'a str,
    real_root: String,
    project: Project,
    /// Links that are yet to be followed, each with the real path of the link itself.
    pending: VecDeque<(String, String)>,
    /// Each link is followed once, by whatever name it is reached, so that links to links cannot multiply.
    followed: BTreeSet<String>,
}

impl<'a> Walk<'a> {
    pub(super) fn new(root: &'a str) -> Self {
        let real_root = paths::real(root).unwrap_or_else(|_| root.to_owned());
        Self { root, real_root, project: Project::default(), pending: VecDeque::new(), followed: BTreeSet::new() }
    }

    /// Lists a file or directory, unless it is listed already.
    pub(super) fn add(&mut self, path: &str) {
        let files = &self.project.files;
        if files.binary_search_by(|file| file.as_str().cmp(path)).is_ok() || self.count_below(path) > 0 {
            return;
        }
        let real = self.resolve(path).unwrap_or_else(|| path.to_owned());
        self.list(path, &real);
        while let Some((link, real_link)) = self.pending.pop_front() {
            self.follow(&link, real_link);
        }
        self.project.files.sort();
    }

    pub(super) fn finish(mut self) -> Project {
        self.project.files.dedup();
        self.project.unlisted.sort();
        self.project.unlisted.dedup();
        self.project
    }

    /// The real path, spelled from the root as it was given.
    fn resolve(&self, path: &str) -> Option<String> {
        let real = paths::real(path).ok()?;
        Some(if is_within(&real, &self.real_root) { real.replacen(&self.real_root, self.root, 1) } else { real })
    }

    fn follow(&mut self, link: &str, real_link: String) {
        let Some(real) = self.resolve(link) else { return self.list(link, link) };
        if Path::new(&real).is_dir() {
            let is_loop = [link, &real_link, &self.real_root].iter().any(|path| is_within(path, &real));
            if is_loop || self.count_below(&real) > MAX_FILES_LISTED_TWICE || !self.followed.insert(real_link) {
                return;
            }
        }
        self.list(link, &real);
    }

    fn count_below(&mut self, directory: &str) -> usize {
        let files = &mut self.project.files;
        files.sort();
        // `0` is the character after `/`.
        let [first, end] = ['/', '0'].map(|c| format!("{directory}{c}"));
        files.partition_point(|file| *file < end) - files.partition_point(|file| *file < first)
    }

    fn list(&mut self, path: &str, real: &str) {
        let found = match Path::new(path).metadata() {
            Ok(metadata) if metadata.is_dir() => tree::list(path),
            Ok(metadata) if metadata.is_file() => vec![Found::File(path.to_owned())],
            // Emacs marks a file that is being edited with such a link.
            Err(_) if Path::new(path).is_symlink() && !path.contains("/.#") => {
                self.project.dangling.insert(path.to_owned());
                vec![Found::File(path.to_owned())]
            }
            _ => return,
        };
        let real_of = |below: &str| format!("{real}{}", &below[path.len()..]);
        let mut links = Vec::new();
        for entry in found {
            match entry {
                Found::File(file) => {
                    if path != real {
                        Arc::make_mut(&mut self.project.links).insert(file.clone(), real_of(&file));
                    }
                    self.project.files.push(file);
                }
                Found::Link(link) => links.push((link.clone(), real_of(&link))),
                Found::Ignored(path) => drop(self.project.ignored.insert(path)),
                Found::Unlisted(directory, cause) => self.project.unlisted.push((directory, cause)),
            }
        }
        links.sort_unstable();
        self.pending.extend(links);
    }
}
