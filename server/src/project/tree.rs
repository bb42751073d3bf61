//! Lists a directory tree in parallel, following no link.
//!
//! The `ignore` crate judges the paths but does not walk: its walker opens a `.gitignore` of any type, and so hangs on
//! a FIFO or a link to a device.

use std::fs::{self, FileType};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::{cause, read};
use crate::paths;

/// They hold other people's code, or a tool's own data.
const SKIPPED: &[&str] =
    &[".git", ".hg", ".svn", ".jj", "node_modules", ".terraform", ".terragrunt-cache", "__pycache__"];
/// Thousands of YAML files that are prose, as reno and antsibull-changelog keep them.
const RELEASE_NOTES: [&str; 2] = ["releasenotes/notes", "changelogs/fragments"];
/// Lies at the top of a Python virtual environment.
const VIRTUALENV_MARK: &str = "pyvenv.cfg";

pub(super) enum Found {
    File(String),
    Link(String),
    /// A file or directory that a `.gitignore` covers.
    Ignored(String),
    /// A directory, and the cause.
    Unlisted(String, String),
}

/// In no order. Only the tree's own `.gitignore` files count, so every machine lists the same files.
pub(super) fn list(top: &str) -> Vec<Found> {
    let tree = Tree { top: Path::new(top), found: Mutex::default() };
    rayon::scope(|scope| tree.visit(scope, top.into(), Vec::new()));
    tree.found.into_inner().unwrap_or_else(PoisonError::into_inner)
}

struct Tree<'a> {
    top: &'a Path,
    found: Mutex<Vec<Found>>,
}

impl Tree<'_> {
    /// `rules` are those of the directories above, outermost first.
    fn visit<'s>(&'s self, scope: &rayon::Scope<'s>, directory: PathBuf, mut rules: Vec<Arc<Gitignore>>) {
        let entries: Vec<(PathBuf, FileType)> = match fs::read_dir(&directory) {
            Ok(entries) => {
                entries.flatten().filter_map(|entry| Some((entry.path(), entry.file_type().ok()?))).collect()
            }
            Err(error) => return self.keep([Found::Unlisted(paths::spell(directory), cause(&error))]),
        };
        let is_named = |path: &Path, name: &str| path.file_name().is_some_and(|own| own == name);
        let holds = |name: &str| entries.iter().any(|(path, _)| is_named(path, name));
        if holds(VIRTUALENV_MARK) && directory != self.top {
            return;
        }
        if holds(".gitignore") {
            rules.extend(gitignore(&directory).map(Arc::new));
        }
        let mut found = Vec::with_capacity(entries.len());
        for (path, kind) in entries {
            let mut verdicts = rules.iter().rev().map(|rules| rules.matched(&path, kind.is_dir()));
            let is_ignored = verdicts.find(|verdict| !verdict.is_none()).is_some_and(|verdict| verdict.is_ignore());
            let is_skipped = || SKIPPED.iter().chain(&RELEASE_NOTES).any(|end| path.ends_with(end));
            if !kind.is_file() && is_skipped() {
                continue;
            }
            if is_ignored {
                found.push(Found::Ignored(paths::spell(path)));
            } else if kind.is_dir() {
                let rules = rules.clone();
                scope.spawn(move |scope| self.visit(scope, path, rules));
            } else if kind.is_file() {
                found.push(Found::File(paths::spell(path)));
            } else if kind.is_symlink() {
                found.push(Found::Link(paths::spell(path)));
            }
        }
        self.keep(found);
    }

    fn keep(&self, found: impl IntoIterator<Item = Found>) {
        self.found.lock().unwrap_or_else(PoisonError::into_inner).extend(found);
    }
}

/// As in git, a line that is no pattern matches nothing.
fn gitignore(directory: &Path) -> Option<Gitignore> {
    let bytes = read(directory.join(".gitignore").to_str()?).ok()?;
    let mut builder = GitignoreBuilder::new(directory);
    for line in String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').lines() {
        builder.add_line(None, line).ok();
    }
    builder.build().ok()
}
