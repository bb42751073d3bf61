//! The command is a library, which Cargo starts to compile before the analysis is done.

use std::process::ExitCode;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    renderlint::run()
}
