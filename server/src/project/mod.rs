//! Finds the project around a path, and lists its files. Nothing is read until the analysis asks for it.

mod root;
mod tree;
mod walk;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use globset::GlobSet;
use renderlint_analysis::{Finding, Loader, Location, MAX_FILE_BYTES, Snapshot};
pub use root::find_root;
use tracing::field::Empty;
use tracing::{debug, info_span};

use crate::{config, paths};

const DANGLING: &str = "it is a symbolic link that leads nowhere";

/// For the line that shows progress.
pub static FILES_READ: AtomicUsize = AtomicUsize::new(0);

/// The files of one project. All paths are spelled as `paths` says.
#[derive(Debug, Default)]
pub struct Project {
    /// Sorted.
    pub files: Vec<String>,
    /// Directories that could not be listed, each with the cause.
    pub unlisted: Vec<(String, String)>,
    /// Directories with a configuration of their own. Their files are left to their own projects.
    pub inner_roots: Vec<String>,
    /// The topmost files and directories that git ignores.
    pub ignored: BTreeSet<String>,
    /// Symbolic links that lead nowhere. They are among the files, so that a host which needs one reports it.
    dangling: BTreeSet<String>,
    pub root: String,
    named: BTreeSet<String>,
    /// From a file that is reached through a symbolic link to the file itself.
    pub links: Arc<BTreeMap<String, String>>,
}

impl Project {
    /// Lists `root`, which `find_root` gave, and the `named` files and directories even if git ignores them.
    pub fn list<'a>(root: &'a str, named: impl IntoIterator<Item = &'a str>, excluded: &GlobSet) -> Self {
        let span = info_span!("list", root, files = Empty, ignored = Empty).entered();
        let named: BTreeSet<String> = named.into_iter().map(str::to_owned).collect();
        let mut walk = walk::Walk::new(root);
        walk.add(root);
        named.iter().for_each(|path| walk.add(path));
        let mut project = Self { root: root.to_owned(), named, ..walk.finish() };
        project.ignored.retain(|path| !excluded.is_match(path));
        project.files.retain(|path| !excluded.is_match(path));
        project.unlisted.retain(|(path, _)| !excluded.is_match(path));
        let configured =
            project.files.iter().filter_map(|path| path.strip_suffix(config::FILE_NAME)?.strip_suffix('/'));
        project.inner_roots = configured.filter(|path| *path != root).map(str::to_owned).collect();
        project.files.retain(|path| !project.inner_roots.iter().any(|inner| paths::is_within(path, inner)));
        span.record("files", project.files.len()).record("ignored", project.ignored.len());
        project
    }

    /// Adds what git ignores of the paths that `Snapshot::take_wanted` gave. False if there is nothing to add.
    pub fn add_ignored(&mut self, wanted: &BTreeSet<String>, excluded: &GlobSet) -> bool {
        let mut more = Vec::new();
        for wanted in wanted {
            let (path, is_directory) = (wanted.trim_end_matches('/'), wanted.ends_with('/'));
            let mut above = Path::new(path).ancestors().filter_map(Path::to_str);
            let exists = || Path::new(path).symlink_metadata().is_ok() && Path::new(path).is_dir() == is_directory;
            if above.any(|above| self.ignored.contains(above)) && exists() {
                more.push(path);
            } else if is_directory {
                more.extend(below(&self.ignored, path));
            }
        }
        more.retain(|path| !self.named.contains(*path));
        if more.is_empty() {
            return false;
        }
        *self = Self::list(&self.root, self.named.iter().map(String::as_str).chain(more), excluded);
        true
    }

    /// Takes each link that leads nowhere for a directory that cannot be listed, if templates are wanted from below it.
    pub fn note_dangling(&mut self, wanted: &BTreeSet<String>) {
        let links = self.dangling.extract_if(.., |link| below(wanted, link).next().is_some());
        self.unlisted.extend(links.map(|link| (link, DANGLING.to_owned())));
    }

    pub fn snapshot(&self, loader: Loader) -> Snapshot {
        let mut snapshot = Snapshot::new(loader);
        for path in &self.files {
            snapshot.load(path);
        }
        snapshot
    }

    /// The same for every name of one file.
    pub fn real_path<'a>(&'a self, path: &'a str) -> &'a str {
        self.links.get(path).map_or(path, String::as_str)
    }

    /// Every listed name of the file whose real path is given.
    pub fn names<'a>(&'a self, real: &'a str) -> impl Iterator<Item = &'a str> {
        let own = self.files.binary_search_by(|file| file.as_str().cmp(real)).is_ok().then_some(real);
        own.into_iter().chain(self.links.iter().filter(move |link| link.1 == real).map(|link| link.0.as_str()))
    }

    /// Drops the findings that only repeat another under a second name of the same file.
    pub fn drop_doubles(&self, snapshot: &Snapshot, findings: &mut Vec<Finding>) {
        if self.links.is_empty() {
            return;
        }
        let path = |at: Location| snapshot.file(at.file).path();
        let key = |finding: &Finding| (self.real_path(path(finding.at)), finding.at.span, finding.rule.name);
        // The worst level wins, and then the file's own name.
        let rank = |finding: &Finding| (finding.level, !self.links.contains_key(path(finding.at)));
        let mut best = BTreeMap::new();
        for finding in findings.iter() {
            let entry = best.entry(key(finding)).or_insert((rank(finding), finding.at.file));
            if rank(finding) > entry.0 {
                *entry = (rank(finding), finding.at.file);
            }
        }
        let safe =
            findings.iter().filter_map(|finding| Some((key(finding), finding.fix.clone().filter(|fix| fix.safe)?)));
        let safe_fixes: BTreeMap<_, _> = safe.collect();
        findings.retain(|finding| best[&key(finding)].1 == finding.at.file);
        // The name that a task renders may be known to have a better fix.
        for finding in findings.iter_mut().filter(|finding| !finding.fix.as_ref().is_some_and(|fix| fix.safe)) {
            finding.fix = safe_fixes.get(&key(finding)).cloned().or(finding.fix.take());
        }
    }
}

fn below<'a>(paths: &'a BTreeSet<String>, directory: &str) -> impl Iterator<Item = &'a str> + use<'a> {
    // `0` is the character after `/`.
    paths.range(format!("{directory}/")..format!("{directory}0")).map(String::as_str)
}

/// Groups absolute paths by the root of their projects. A project that lies inside another joins that one, unless it
/// has a configuration of its own.
pub fn group_by_root(targets: BTreeSet<String>) -> BTreeMap<String, Vec<String>> {
    let mut roots_of_directories: BTreeMap<String, Option<String>> = BTreeMap::new();
    let mut groups: BTreeMap<String, Vec<String>> = BTreeMap::new();
    for target in targets {
        let directory = root::directory_of(Path::new(&target)).to_string_lossy().into_owned();
        let root = roots_of_directories.entry(directory).or_insert_with_key(|path| root::around(Path::new(path)));
        groups.entry(root.clone().unwrap_or_else(|| target.clone())).or_default().push(target);
    }
    let mut outermost: BTreeMap<String, Vec<String>> = BTreeMap::new();
    for (root, targets) in groups {
        let outer = Path::new(&root).ancestors().filter_map(Path::to_str).find(|path| outermost.contains_key(*path));
        let outer = outer.filter(|_| !root::is_configured(Path::new(&root)));
        outermost.entry(outer.unwrap_or(&root).to_owned()).or_default().extend(targets);
    }
    outermost
}

/// A snapshot's loader. The error completes "the file was not checked: ...".
pub fn read(path: &str) -> Result<Vec<u8>, String> {
    let failed = |error: io::Error| match error.kind() {
        io::ErrorKind::NotFound if path.contains(char::REPLACEMENT_CHARACTER) => "its name is not UTF-8".to_owned(),
        io::ErrorKind::NotFound if Path::new(path).is_symlink() => DANGLING.to_owned(),
        _ => format!("it cannot be read ({})", cause(&error)),
    };
    debug!(path, "read");
    FILES_READ.fetch_add(1, Ordering::Relaxed);
    // Opening a FIFO blocks, and opening a device can act on it.
    let metadata = fs::metadata(path).map_err(failed)?;
    if !metadata.is_file() {
        return Err("it is not a regular file".to_owned());
    }
    let most = MAX_FILE_BYTES as u64 + 1;
    let mut bytes = Vec::with_capacity((metadata.len() + 1).min(most) as usize);
    fs::File::open(path).and_then(|file| file.take(most).read_to_end(&mut bytes)).map_err(failed)?;
    Ok(bytes)
}

/// The system's words for an error, without its number.
pub fn cause(error: &io::Error) -> String {
    let text = error.to_string();
    text.split(" (os error").next().unwrap_or(&text).to_lowercase()
}

/// Resolves a path from the command line, which has to be a regular file or a directory.
pub fn target(path: &Path) -> Result<String, String> {
    let failed = |error: io::Error| format!("cannot check {}: {}", path.display(), cause(&error));
    let metadata = fs::metadata(path).map_err(failed)?;
    if !metadata.is_file() && !metadata.is_dir() {
        return Err(format!("cannot check {}: it is neither a regular file nor a directory", path.display()));
    }
    paths::absolute(path).map_err(failed)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_nearest_gitignore_decides_and_a_named_path_overrules_it() {
        let directory = tempfile::tempdir().unwrap();
        let root = paths::spell(directory.path().to_owned());
        let files = [
            (".gitignore", "\u{feff}*.log\r\n[\r\n/top\r\nout/\r\n.gitignore\r\n"),
            ("a/.gitignore", "!kept.log"),
            ("env/pyvenv.cfg", ""),
        ];
        let empty = "x.log top a/top a/kept.log a/x.log out/a out/b b/out env/a .git/a a/node_modules/a .hidden/a \
                     releasenotes/notes/a";
        for (path, text) in files.into_iter().chain(empty.split(' ').map(|path| (path, ""))) {
            let path = directory.path().join(path);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        let project = Project::list(&root, [format!("{root}/out/b").as_str()], &GlobSet::empty());
        let listed: Vec<String> = project.files.iter().map(|file| paths::relative(file, &root)).collect();
        assert_eq!(listed, [".hidden/a", "a/kept.log", "a/top", "b/out", "out/b"]);
    }
}
