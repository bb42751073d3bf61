//! Paths as a snapshot spells them: absolute, with `/` between their parts and no `.` or `..`.

use std::io;
use std::path::{Component, MAIN_SEPARATOR, Path, PathBuf};

/// Symbolic links keep their names, except those that a `..` steps out of.
pub fn absolute(path: &Path) -> io::Result<String> {
    let mut whole = PathBuf::new();
    for part in std::path::absolute(path)?.components() {
        if part != Component::ParentDir {
            whole.push(part);
            continue;
        }
        if whole.is_symlink() {
            whole = whole.canonicalize()?;
        }
        whole.pop();
    }
    Ok(spell(whole))
}

/// With every symbolic link resolved.
pub fn real(path: &str) -> io::Result<String> {
    Path::new(path).canonicalize().map(spell)
}

/// Spells a path that is absolute and normal already.
pub fn spell(path: PathBuf) -> String {
    let text = path.into_os_string().into_string().unwrap_or_else(|raw| raw.to_string_lossy().into_owned());
    if cfg!(windows) { text.trim_start_matches(r"\\?\").replace(MAIN_SEPARATOR, "/") } else { text }
}

/// Whether `path` is `place`, or lies below it.
pub fn is_within(path: &str, place: &str) -> bool {
    path.strip_prefix(place).is_some_and(|rest| rest.is_empty() || rest.starts_with('/') || place.ends_with('/'))
}

/// The way from `directory` to `path`. A path on another drive stays as it is.
pub fn relative(path: &str, directory: &str) -> String {
    let mut to = path.split_terminator('/').peekable();
    let mut from = directory.split_terminator('/').peekable();
    if to.peek() != from.peek() {
        return path.to_owned();
    }
    while to.next_if(|part| from.peek() == Some(part)).is_some() {
        from.next();
    }
    let parts: Vec<&str> = from.map(|_| "..").chain(to).collect();
    if parts.is_empty() { ".".to_owned() } else { parts.join("/") }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn relative_paths_go_by_whole_parts() {
        let table = [
            ("/a/b/c", "/a", "b/c"),
            ("/a/bc", "/a/b", "../bc"),
            ("/a", "/", "a"),
            ("/a", "/a", "."),
            ("D:/a", "C:/a", "D:/a"),
        ];
        for (path, directory, expected) in table {
            assert_eq!(relative(path, directory), expected);
        }
    }

    #[test]
    fn a_longer_name_is_not_within_a_shorter_one() {
        assert!(is_within("/a/b", "/a") && is_within("/a", "/a") && is_within("/a", "/"));
        assert!(!is_within("/ab", "/a"));
    }
}
