//! Fixes: which escapes carry a value through its layers, and the edits that write them.

mod remedy;
mod rewrite;
mod token;

pub(crate) use remedy::plan;
pub(crate) use rewrite::{rewrite, rewrite_part};

use crate::{Edit, Fix};

impl Fix {
    /// A fix that needs a person's look, such as one that changes a mode or an order.
    pub(crate) fn unsafe_(title: impl Into<String>, changes_output: bool, edits: Vec<Edit>) -> Option<Self> {
        (!edits.is_empty()).then(|| Self { title: title.into(), safe: false, changes_output, edits })
    }
}
