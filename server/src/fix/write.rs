//! Writes the changes of one project: all of them, or none.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;

use super::Change;
use crate::{overwrite, project};

const CHANGED: &str = "the file changed while it was being checked";

/// By real path, what completes "the fix was not applied: ...".
pub type Refusals = BTreeMap<String, String>;

struct Rewrite<'a> {
    path: &'a str,
    old: &'a [u8],
    new: &'a [u8],
}

pub fn all(changes: &[Change]) -> Result<(), Refusals> {
    let (mut files, mut refusals) = (Vec::new(), Refusals::new());
    for change in changes {
        match Rewrite::of(change) {
            Ok(file) => files.push(file),
            Err(cause) => drop(refusals.insert(change.path.clone(), cause)),
        }
    }
    if !refusals.is_empty() {
        return Err(refusals);
    }
    overwrite::uninterrupted(|| {
        let mut written = Vec::new();
        files.iter().try_for_each(|file| file.write(&mut written)).inspect_err(|_| {
            written.iter().for_each(|file| drop(overwrite::replace(Path::new(file.path), file.new, file.old)));
        })
    })
}

impl<'a> Rewrite<'a> {
    fn of(change: &'a Change) -> Result<Self, String> {
        if project::read(&change.path).as_ref() != Ok(&change.old_bytes) {
            return Err(CHANGED.to_owned());
        }
        overwrite::open(Path::new(&change.path)).map_err(|error| cannot_write(&error))?;
        Ok(Self { path: &change.path, old: &change.old_bytes, new: &change.new_bytes })
    }

    fn write(&'a self, written: &mut Vec<&'a Self>) -> Result<(), Refusals> {
        let refusal = |path: &str, cause: &str| (path.to_owned(), cause.to_owned());
        let now = project::read(self.path).unwrap_or_default();
        if now == self.old {
            overwrite::replace(Path::new(self.path), self.old, self.new)
                .map_err(|error| [refusal(self.path, &cannot_write(&error))])?;
            written.push(self);
        } else if now != self.new {
            // Writing one name of a file has changed its other names too.
            return Err(match written.iter().find(|other| other.old == self.old && other.new == now) {
                Some(other) => [self.path, other.path]
                    .map(|path| refusal(path, "a hard link to the file needs another fix"))
                    .into(),
                None => [refusal(self.path, CHANGED)].into(),
            });
        }
        Ok(())
    }
}

fn cannot_write(error: &io::Error) -> String {
    format!("the file cannot be written ({})", project::cause(error))
}
