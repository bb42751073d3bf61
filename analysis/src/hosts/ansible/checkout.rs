//! Where the repository lies on this machine, which must change no finding.

use std::borrow::Cow;

use crate::paths::{file_name, has_drive, is_within, parent};
use crate::unit::Unit;

/// What `playbook_dir` and the like start with in place of the real directories above the repository.
const ABOVE: &str = "/...";
const SHOWN: &str = "{project}";

#[derive(Default)]
pub(super) struct Checkout {
    top: String,
    stand_in: String,
}

/// The deepest directory that holds every file, and the `directories`.
pub(super) fn top<'s>(unit: &Unit<'s>, directories: impl Iterator<Item = &'s str>) -> &'s str {
    let ends = unit.files().take(1).chain(unit.files().last()).map(|file| parent(file.path()));
    let around = |mut top: &'s str, other| {
        while !top.is_empty() && !is_within(other, top) {
            top = parent(top);
        }
        top
    };
    ends.chain(directories).reduce(around).unwrap_or_default()
}

/// Whether a path on the controller, as `Checkout::shown` gives it, is in the repository. A relative one starts there.
pub(super) fn holds(path: &str) -> bool {
    path.starts_with(SHOWN) || !path.starts_with(['/', '~', '{', '$']) && !has_drive(path)
}

impl Checkout {
    pub fn new(top: &str, is_role: bool) -> Self {
        // Roles take their own name from `role_path`.
        let name = if is_role { file_name(top) } else { "project" };
        Self { top: top.to_owned(), stand_in: format!("{ABOVE}/{name}") }
    }

    /// The part of a file's path that the repository decides.
    pub fn own_part<'p>(&self, path: &'p str) -> &'p str {
        path.strip_prefix(&self.top).unwrap_or(path)
    }

    /// A path in the snapshot, as a template sees it.
    pub fn value(&self, path: &str) -> String {
        moved(path, &self.top, &self.stand_in).into_owned()
    }

    /// The reverse of `value`.
    pub fn real<'p>(&self, value: &'p str) -> Cow<'p, str> {
        moved(value, &self.stand_in, &self.top)
    }

    /// A value as the `Value::patterns` string that messages show.
    pub fn shown(&self, value: &str) -> String {
        moved(value, &self.stand_in, SHOWN).into_owned()
    }
}

fn moved<'p>(path: &'p str, from: &str, to: &str) -> Cow<'p, str> {
    if !from.is_empty() && is_within(path, from) { [to, &path[from.len()..]].concat().into() } else { path.into() }
}
