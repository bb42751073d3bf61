//! Writes files in place. A new file renamed over the old one would lose its hard links, access lists and extended
//! attributes, and an interrupted run would leave it lying around.

use std::ffi::c_int;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock};

use signal_hook::consts::signal::*;
use signal_hook::{flag, low_level};

#[cfg(unix)]
const ENDING_SIGNALS: &[c_int] = &[SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGXFSZ];
#[cfg(not(unix))]
const ENDING_SIGNALS: &[c_int] = &[SIGINT, SIGTERM];

/// Puts off a signal that would end the process until `work` is done.
pub fn uninterrupted<T>(work: impl FnOnce() -> T) -> T {
    static STATE: LazyLock<(Arc<AtomicBool>, Arc<AtomicUsize>)> = LazyLock::new(|| {
        let (may_end, pending) = (Arc::new(AtomicBool::new(true)), Arc::<AtomicUsize>::default());
        for &signal in ENDING_SIGNALS {
            flag::register_usize(signal, Arc::clone(&pending), signal as usize)
                .and_then(|_| flag::register_conditional_default(signal, Arc::clone(&may_end)))
                .expect("these signals can be caught");
        }
        (may_end, pending)
    });
    let (may_end, pending) = &*STATE;
    may_end.store(false, Ordering::SeqCst);
    let result = work();
    may_end.store(true, Ordering::SeqCst);
    if let signal @ 1.. = pending.load(Ordering::SeqCst) {
        low_level::emulate_default_handler(signal as c_int).expect("these signals are known");
    }
    result
}

/// Opens a file for writing, and changes nothing. A mode does not stop root, so a file that is marked read-only is
/// refused here. Where its directory is read-only too, as in a copy from a read-only medium, the mode marks no one
/// file, and the system decides.
pub fn open(path: &Path) -> io::Result<File> {
    let is_read_only = |path: &Path| fs::metadata(path).is_ok_and(|it| it.permissions().readonly());
    if is_read_only(path) && !path.parent().is_some_and(is_read_only) {
        return Err(io::Error::other("it is read-only"));
    }
    File::options().write(true).open(path)
}

/// If that fails, as on a full disk, the file holds `old` again.
pub fn replace(path: &Path, old: &[u8], new: &[u8]) -> io::Result<()> {
    // The file is cut last, so that `old` still has its room.
    let write = |bytes: &[u8]| {
        let mut file = open(path)?;
        file.write_all(bytes)?;
        file.set_len(bytes.len() as u64)?;
        file.sync_data()
    };
    write(new).inspect_err(|_| drop(write(old)))
}
