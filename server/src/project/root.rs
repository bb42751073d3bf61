//! Where the project around a path begins.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::{env, fs};

use renderlint_analysis::is_mark;

use crate::{config, paths};

/// How many directories without marks may lie between a path and the first mark: `templates/etc/app/conf.d/`.
const FIRST_GAP: usize = 6;
/// And between two marked ones: `roles/group/` between a role and its playbooks.
const LATER_GAP: usize = 2;

/// Directories that hold everybody's files, and so are no project's root.
static SHARED: LazyLock<Vec<PathBuf>> = LazyLock::new(|| {
    let system = ["/tmp", "/var/tmp", "/home", "/Users", "/etc", "/usr", "/var"].map(PathBuf::from);
    let named: Vec<PathBuf> = system.into_iter().chain(env::home_dir()).chain([env::temp_dir()]).collect();
    named.iter().filter_map(|path| path.canonicalize().ok()).chain(named.iter().cloned()).collect()
});

/// The root of the project around an absolute path. With no project around it, the path itself, which may be a file.
pub fn find_root(path: &str) -> String {
    around(directory_of(Path::new(path))).unwrap_or_else(|| path.to_owned())
}

pub(super) fn directory_of(path: &Path) -> &Path {
    if path.is_dir() { path } else { path.parent().unwrap_or(path) }
}

pub(super) fn around(directory: &Path) -> Option<String> {
    let is_shared = |path: &Path| path.parent().is_none() || SHARED.iter().any(|shared| shared == path);
    let ancestors = || directory.ancestors().take_while(|path| !is_shared(path));
    let configured = ancestors().find(|path| is_configured(path));
    let declared = configured.or_else(|| ancestors().find(|path| path.join(".git").exists()));
    declared.or_else(|| highest_marked(ancestors())).map(|path| paths::spell(path.to_owned()))
}

pub(super) fn is_configured(directory: &Path) -> bool {
    directory.join(config::FILE_NAME).exists()
}

fn highest_marked<'a>(ancestors: impl Iterator<Item = &'a Path>) -> Option<&'a Path> {
    let (mut highest, mut gap_left) = (None, FIRST_GAP);
    for directory in ancestors {
        if fs::read_dir(directory).into_iter().flatten().flatten().any(|entry| is_host_mark(&entry.file_name())) {
            (highest, gap_left) = (Some(directory), LATER_GAP);
        } else if gap_left == 0 {
            break;
        } else {
            gap_left -= 1;
        }
    }
    highest
}

fn is_host_mark(name: &OsStr) -> bool {
    is_mark(&name.to_string_lossy())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_root_is_declared_or_told_from_marks() {
        // The first file is the one that is asked about.
        let table = [
            ("p/q/a/t.j2 p/q/.git/HEAD p/.git/HEAD", "p/q"),
            ("p/q/a/t.j2 p/q/renderlint.toml p/.git/HEAD", "p/q"),
            ("p/q/a/t.j2 p/q/.git p/renderlint.toml", "p"),
            ("p/r/templates/t.j2 p/r/tasks/main.yml p/.git", "p"),
            ("p/r/templates/etc/app/t.j2 p/r/tasks/main.yml", "p/r"),
            ("p/roles/r/templates/t.j2 p/roles/r/tasks/main.yml", "p"),
            ("p/a/b/c/chart/templates/t.yaml p/a/b/c/chart/Chart.yaml p/main.tf", "p/a/b/c/chart"),
            ("p/files/t.tftpl p/main.tf", "p"),
            ("p/dot_config/t.tmpl p/.chezmoidata.yaml", "p"),
            ("p/t.j2 p/other.j2", "p/t.j2"),
        ];
        for (files, expected) in table {
            let directory = tempfile::tempdir().unwrap();
            let whole = |path: &str| paths::spell(directory.path().join(path));
            for file in files.split(' ').map(whole) {
                fs::create_dir_all(Path::new(&file).parent().unwrap()).unwrap();
                fs::write(file, "").unwrap();
            }
            assert_eq!(find_root(&whole(files.split(' ').next().unwrap())), whole(expected), "{files}");
        }
    }
}
