//! Fixes: which escapes carry a value through its layers, and the edits that write them.

mod remedy;
mod rewrite;
mod token;

pub(crate) use remedy::plan;
pub(crate) use rewrite::{rewrite, rewrite_part};

use crate::mask::{holds_secret, mask_excerpt};
use crate::{Edit, Fix};

impl Fix {
    /// A fix that needs a person's look, such as one that changes a mode or an order.
    pub(crate) fn unsafe_(title: impl Into<String>, changes_output: bool, edits: Vec<Edit>) -> Option<Self> {
        (!edits.is_empty()).then(|| Self { title: title.into(), safe: false, changes_output, edits })
    }

    /// Each edit's text, fit to be shown. What a fix writes is our own, but for text that it moves.
    pub fn masked_texts<'t>(&self, text_of: impl Fn(crate::FileId) -> &'t str) -> Vec<String> {
        let moves_secret = self.edits.iter().any(|edit| holds_secret(text_of(edit.at.file), edit.at.span.range()));
        let shown = |edit: &Edit| match moves_secret {
            true => mask_excerpt(text_of(edit.at.file), edit.at.span.range(), &edit.text),
            false => edit.text.clone(),
        };
        self.edits.iter().map(shown).collect()
    }
}
