//! Template front ends, and the one syntax tree that they all lower to.
//!
//! This crate is internal to renderlint: its interface may change in any release.

pub mod ast;
mod blocks;
mod depth;
mod error;
pub mod go;
pub mod hcl;
pub mod jinja;
pub mod puppet;
pub mod ruby;
#[cfg(test)]
mod show;
mod size;
mod source;
pub mod tags;
pub mod walk;
pub mod yaml;

pub use size::check_size;
pub use source::{Embedding, Source, Span};

/// A letter or digit of any script. U+FFFD counts, since it stands for the accented letters of a Latin-1 file.
pub fn is_alphanumeric(c: char) -> bool {
    c.is_alphanumeric() || c == char::REPLACEMENT_CHARACTER
}

/// Tags, brackets or YAML collections nested deeper than this are refused.
pub const MAX_NESTING: usize = 100;

/// An expression whose operators, fields, filters and brackets stack up higher than this is refused.
pub const MAX_CHAIN: usize = 500;

/// A file with more tokens of code is refused, since its tree would not fit in memory. A template's text has none.
pub const MAX_TOKENS: usize = 2_000_000;

/// An HCL object with more entries is refused, since hcl-edit compares each key with all before it.
pub const MAX_HCL_ENTRIES: usize = 5000;

/// After this many broken tags, the rest of a template is not read.
pub const MAX_ERRORS: usize = 100;
