//! What the suites share: the binary under test, and projects to run it on.

mod binary;
mod project;

pub use binary::{Output, binary};
pub use project::Project;
