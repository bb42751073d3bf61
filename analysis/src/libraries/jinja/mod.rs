//! What every host that renders Jinja shares.

mod filters;
mod predicates;
pub(crate) mod python;
mod speller;

pub(crate) use speller::{JinjaSpeller, Recipe};

use crate::engine::{Row, signatures};

/// Jinja's own filters, tests and globals, and the methods of Python's types.
pub(crate) fn rows() -> impl Iterator<Item = Row> {
    [filters::rows(), predicates::rows(), python::rows()]
        .into_iter()
        .flatten()
        .chain(signatures(include_str!("functions.toml")))
}

pub(crate) fn has_tags(text: &str) -> bool {
    memchr::memchr_iter(b'{', text.as_bytes()).any(|at| matches!(text.as_bytes().get(at + 1), Some(b'{' | b'%' | b'#')))
}
