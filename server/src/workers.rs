//! The threads that the analysis runs on.

use rayon::{ThreadPool, ThreadPoolBuilder};
use renderlint_analysis::STACK_BYTES;

/// Call `Analyzer` only inside this pool's `install`: no other thread has the stack that it needs.
pub fn pool() -> Result<ThreadPool, String> {
    let builder = || ThreadPoolBuilder::new().stack_size(STACK_BYTES);
    // A limit on address space may leave room for one stack only.
    builder()
        .build()
        .or_else(|_| builder().num_threads(1).build())
        .map_err(|error| format!("cannot start a thread: {error}"))
}
