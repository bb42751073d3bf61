//! The threads that the analysis runs on.

use std::fs;

use rayon::{ThreadPool, ThreadPoolBuilder};
use renderlint_analysis::STACK_BYTES;

/// Call `Analyzer` only inside this pool's `install`: no other thread has the stack that it needs.
pub fn pool() -> Result<ThreadPool, String> {
    // A stack costs address space even while it is unused, so stacks get a quarter of what there is.
    let most = address_space().map(|bytes| (bytes / 4 / STACK_BYTES).max(1));
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let builder = ThreadPoolBuilder::new().stack_size(STACK_BYTES).num_threads(most.map_or(0, |most| most.min(cores)));
    builder.build().map_err(|error| format!("cannot start a thread: {error}"))
}

/// What `ulimit -v` allows, on Linux.
fn address_space() -> Option<usize> {
    let limits = fs::read_to_string("/proc/self/limits").ok()?;
    limits.split_once("Max address space")?.1.split_whitespace().next()?.parse().ok()
}
