//! What later steps make of a written file.

use crate::paths::{below, file_name, fits, join};
use crate::site::{Mode, Step};

/// Whether two `Value::patterns` strings can be one path.
pub(crate) fn may_be_same(a: &str, b: &str) -> bool {
    let (a, b) = (join("", a), join("", b));
    fits(&a, &b) || fits(&b, &a)
}

/// Whether a step's path, which may have wildcards, takes in a file. A wildcard passes over hidden files.
fn covers(pattern: &str, path: &str) -> bool {
    let (pattern, mut names) = (join("", pattern), path.split('/'));
    for wanted in pattern.split('/') {
        let Some(name) = names.next() else { return false };
        let is_shown = wanted.starts_with('.') || !name.starts_with('.');
        if wanted == "**" {
            return true;
        } else if wanted != name && !(wanted.contains('*') && is_shown && fits(&wanted.replace('*', "{}"), name)) {
            return false;
        }
    }
    names.next().is_none()
}

/// Two unknown parts may print alike and still differ, so a file is known only by a name of its own.
fn is_named(path: &str) -> bool {
    !path.is_empty() && !file_name(path).starts_with('{')
}

struct Version {
    /// A copy has two, since its destination may be a directory. The one inside it is last.
    paths: Vec<String>,
    mode: Mode,
}

/// The written file and then each copy of it, with the modes that they end with.
pub(crate) struct History(Vec<Version>);

impl History {
    pub fn of(path: &str, mode: Mode, steps: &[Step]) -> Self {
        let written = join("", path);
        let mut versions = vec![Version { paths: vec![written.clone()], mode }];
        let applied = |old: Mode, new: &Mode, keeps: u32| Mode { bits: old.bits & keeps | new.bits, ..*new };
        for step in steps {
            match step {
                Step::Chmod { path, mode, keeps } => {
                    for version in &mut versions {
                        // A right to search is for the directory that the copy went into.
                        let skipped = usize::from(version.paths.len() > 1 && mode.bits & 0o111 != 0);
                        if version.paths[skipped..].iter().any(|own| covers(path, own)) {
                            version.mode = applied(version.mode, mode, *keeps);
                        }
                    }
                }
                Step::Copy { from, to, mode, keeps } => {
                    let is_whole = covers(from, &written);
                    let inner = if is_whole { Some(file_name(&written)) } else { below(&written, &join("", from)) };
                    if let Some(inner) = inner {
                        let (paths, mode) =
                            (vec![join("", to), join(to, inner)], applied(versions[0].mode, mode, *keeps));
                        versions.push(Version { paths, mode });
                    }
                }
                Step::Directory { .. } => {}
            }
        }
        Self(versions)
    }

    /// Of the written file itself.
    pub fn last_mode(&self) -> Mode {
        self.0[0].mode
    }

    /// The path and mode of the file, or else of a copy, if others can read it in the end.
    pub fn readable(&self) -> Option<(String, Mode)> {
        let version = self.0.iter().find(|it| it.mode.others_can_read()).filter(|_| is_named(&self.0[0].paths[0]))?;
        Some((version.paths.last()?.clone(), version.mode))
    }

    /// The mode of a copy that others cannot read.
    pub fn private_copy(&self) -> Option<Mode> {
        self.0[1..].iter().map(|copy| copy.mode).find(|mode| !mode.others_can_read())
    }
}
