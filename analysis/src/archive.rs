//! The files in a packed Helm chart. They are read into memory, and nothing is written anywhere.

use std::io::Read;

use flate2::read::GzDecoder;

use crate::limits::{MAX_ARCHIVE_BYTES, MAX_ARCHIVE_FILES, MAX_FILE_BYTES};
use crate::paths::{file_name, has_extension, parent};

/// Where Helm keeps a chart's packed dependencies.
pub(crate) fn is_archive(path: &str) -> bool {
    has_extension(path, &["tgz"]) && file_name(parent(path)) == "charts"
}

/// Each regular file, by its path in the archive. The error completes "the file was not checked: ...".
pub(crate) fn unpack(bytes: &[u8]) -> Result<Vec<(String, Vec<u8>)>, String> {
    if bytes.len() > MAX_FILE_BYTES {
        return Err(format!("it is larger than the limit of {} MiB", MAX_FILE_BYTES >> 20));
    }
    let mut inflated = GzDecoder::new(bytes).take(MAX_ARCHIVE_BYTES as u64 + 1);
    let files = members(&mut inflated);
    if inflated.limit() == 0 {
        return Err(format!("it unpacks to more than the limit of {} MiB", MAX_ARCHIVE_BYTES >> 20));
    }
    // The reader's own words can quote the archive's bytes.
    match files.map_err(|_| "it is not a valid gzipped tar archive")? {
        files if files.len() > MAX_ARCHIVE_FILES => {
            Err(format!("it holds more than the limit of {MAX_ARCHIVE_FILES} files"))
        }
        files if files.iter().any(|(path, _)| path.split_once('/').is_some_and(|(_, name)| name == "Chart.yaml")) => {
            Ok(files)
        }
        _ => Err("it holds no chart".to_owned()),
    }
}

fn members(inflated: impl Read) -> std::io::Result<Vec<(String, Vec<u8>)>> {
    let (mut archive, mut files) = (tar::Archive::new(inflated), Vec::new());
    for entry in archive.entries()? {
        let mut entry = entry?;
        let path = String::from_utf8_lossy(&entry.path_bytes()).replace('\\', "/");
        let is_inside = path.split('/').all(|part| !matches!(part, "" | "." | ".."));
        if entry.header().entry_type().is_file() && is_inside {
            let mut bytes = Vec::new();
            entry.read_to_end(&mut bytes)?;
            files.push((path, bytes));
        }
        if files.len() > MAX_ARCHIVE_FILES {
            break;
        }
    }
    Ok(files)
}
