//! Paths in a snapshot, and on a target. Both use `/`.

/// As `rsplit_once`, which is several times slower on short text.
fn split_last(text: &str, separator: u8) -> Option<(&str, &str)> {
    text.bytes().rposition(|byte| byte == separator).map(|at| (&text[..at], &text[at + 1..]))
}

/// The directory, without a final `/`. Empty at the top.
pub(crate) fn parent(path: &str) -> &str {
    split_last(path, b'/').map_or("", |(parent, _)| parent)
}

pub(crate) fn file_name(path: &str) -> &str {
    split_last(path, b'/').map_or(path, |(_, name)| name)
}

/// Whether the name ends in a dot and one of `extensions`, in any letter case.
pub(crate) fn has_extension(path: &str, extensions: &[&str]) -> bool {
    let extension = split_last(path, b'.').map(|(_, extension)| extension);
    extension.is_some_and(|extension| extensions.iter().any(|listed| listed.eq_ignore_ascii_case(extension)))
}

/// The part of `path` below `directory`.
pub(crate) fn below<'p>(path: &'p str, directory: &str) -> Option<&'p str> {
    path.strip_prefix(directory)?.strip_prefix('/')
}

pub(crate) fn is_within(path: &str, directory: &str) -> bool {
    path == directory || below(path, directory).is_some()
}

/// As `C:/a` has.
pub(crate) fn has_drive(path: &str) -> bool {
    path.get(1..3) == Some(":/")
}

pub(crate) fn is_absolute(path: &str) -> bool {
    path.starts_with('/') || has_drive(path)
}

/// `path` as seen from `directory`, with no `.`, `..` or doubled `/`.
pub(crate) fn join(directory: &str, path: &str) -> String {
    let whole =
        if is_absolute(path) || directory.is_empty() { path.to_owned() } else { [directory, "/", path].concat() };
    let is_normal = |part: &[u8]| !matches!(part, b"" | b"." | b"..");
    if whole.strip_prefix('/').unwrap_or(&whole).as_bytes().split(|&byte| byte == b'/').all(is_normal) {
        return whole;
    }
    let mut parts: Vec<&str> = Vec::new();
    for part in whole.split('/') {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    format!("{}{}", if whole.starts_with('/') { "/" } else { "" }, parts.join("/"))
}

/// Whether `path` fits a `Value::patterns` string, where each `{name}` stands for any text.
pub(crate) fn fits(pattern: &str, path: &str) -> bool {
    let mut literals = pattern.split('{').enumerate().map(|(index, part)| match index {
        0 => part,
        _ => part.split_once('}').map_or(part, |(_, literal)| literal),
    });
    let Some(mut rest) = literals.next().and_then(|first| path.strip_prefix(first)) else { return false };
    let mut literals = literals.peekable();
    while let Some(literal) = literals.next() {
        if literals.peek().is_none() {
            return rest.ends_with(literal);
        }
        let Some(at) = rest.find(literal) else { return false };
        rest = &rest[at + literal.len()..];
    }
    rest.is_empty()
}

/// The directories above a path, nearest first.
pub(crate) fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    path.rmatch_indices('/').map(|(at, _)| &path[..at])
}

/// How many leading bytes two paths share, by which the nearest of several is found.
pub(crate) fn closeness(a: &str, b: &str) -> usize {
    a.bytes().zip(b.bytes()).take_while(|(a, b)| a == b).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn joining_normalises() {
        assert_eq!(join("/a/b", "../c/./d"), "/a/c/d");
        assert_eq!(join("/a", "/etc//x/"), "/etc/x");
    }

    #[test]
    fn unknown_parts_fit_any_text() {
        assert!(fits("etc/{name}.conf.j2", "etc/a/b.conf.j2"));
        assert!(!fits("etc/{name}.conf.j2", "etc/a.ini.j2"));
        assert!(!fits("etc/a", "etc/ab"));
    }
}
