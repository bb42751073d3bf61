//! Replaces files so that each is at all times either wholly old or wholly new.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use super::Change;
use crate::project;

/// The new file, next to the old one. Dropping it leaves no trace.
pub struct Staged {
    temporary: TempPath,
    target: PathBuf,
}

impl Staged {
    /// The error completes "the fix was not applied: ...".
    pub fn new(change: &Change) -> Result<Self, String> {
        if project::read(&change.path).ok() != change.encoding.encode(&change.old) {
            return Err("the file changed while it was being checked".to_owned());
        }
        let bytes = change.encoding.encode(&change.new).ok_or("the file's encoding lacks a character of it")?;
        Self::write(Path::new(&change.path), &bytes).map_err(|error| cannot_write(&error))
    }

    fn write(path: &Path, bytes: &[u8]) -> io::Result<Self> {
        // Renaming over a symbolic link would replace the link.
        let target = path.canonicalize()?;
        let metadata = target.metadata()?;
        // Only its owner can read it until it has the old file's mode.
        let mut file =
            tempfile::Builder::new().prefix(".renderlint").tempfile_in(target.parent().unwrap_or(&target))?;
        file.write_all(bytes)?;
        keep_owner(file.as_file(), &metadata);
        file.as_file().set_permissions(metadata.permissions())?;
        file.as_file().sync_all()?;
        Ok(Self { temporary: file.into_temp_path(), target })
    }

    pub fn commit(self) -> Result<(), String> {
        self.temporary.persist(&self.target).map_err(|error| cannot_write(&error.error))
    }
}

fn cannot_write(error: &io::Error) -> String {
    format!("the file cannot be written ({})", error.kind())
}

/// Only root can give a file away, but its owner may still be able to keep its group.
#[cfg(unix)]
fn keep_owner(file: &fs::File, old: &fs::Metadata) {
    use std::os::unix::fs::{MetadataExt, fchown};
    fchown(file, Some(old.uid()), Some(old.gid())).or_else(|_| fchown(file, None, Some(old.gid()))).ok();
}

#[cfg(not(unix))]
fn keep_owner(_: &fs::File, _: &fs::Metadata) {}
