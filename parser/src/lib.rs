//! Template front ends, and the one syntax tree that they all lower to.
//!
//! This crate is internal to renderlint: its interface may change in any release.

pub mod ast;
mod error;
mod source;
pub mod yaml;

pub use source::{Embedding, Source, Span};

/// Tags, brackets or YAML collections nested deeper than this are refused.
pub const MAX_NESTING: usize = 100;
