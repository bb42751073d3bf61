//! What every host that renders Jinja shares.

mod catalogue;
mod exact;
mod filters;
mod fix_syntax;
mod predicates;
pub(crate) mod python;
pub(crate) mod references;
pub(crate) mod uses;
pub(crate) mod written;

pub(crate) use catalogue::Catalogue;
pub(crate) use exact::json;
pub(crate) use fix_syntax::{JinjaFixSyntax, Recipe};

use crate::engine::{Row, signatures};

pub(crate) const EXTENSIONS: &[&str] = &["j2", "jinja", "jinja2"];

/// Jinja's own filters, tests and globals, and the methods of Python's types.
pub(crate) fn rows() -> impl Iterator<Item = Row> {
    [filters::rows(), predicates::rows(), python::rows()]
        .into_iter()
        .flatten()
        .chain(signatures(include_str!("functions.toml")))
        .map(|row| row.computed_by(exact::compute))
}

pub(crate) fn has_tags(text: &str) -> bool {
    memchr::memchr_iter(b'{', text.as_bytes()).any(|at| matches!(text.as_bytes().get(at + 1), Some(b'{' | b'%' | b'#')))
}
