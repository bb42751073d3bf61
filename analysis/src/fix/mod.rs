//! Fixes: which escapes carry a value through its layers, and the edits that write them.

mod effect;
mod guard;
mod remedy;
mod rewrite;
mod simulate;
mod spell;
mod token;
mod usage;

pub(crate) use effect::Change;
pub use effect::Effect;
pub(crate) use guard::review;
pub(crate) use remedy::plan;
pub(crate) use rewrite::{rewrite, rewrite_part};
pub(crate) use spell::with_intent;
pub(crate) use token::without_quotes;
pub(crate) use usage::{Usage, UsedTag, unjudged_tags};

use crate::{Edit, Fix, Location};

pub(crate) const DIFFERENT_FIXES: &str =
    "the places that use this text need different fixes: escape the value in each of them";

impl Fix {
    pub(crate) fn places_mut(&mut self) -> impl Iterator<Item = &mut Location> {
        self.edits.iter_mut().map(|edit| &mut edit.at).chain(self.effect.tags.iter_mut().map(|(tag, _)| tag))
    }
    /// A fix that needs a person's look, such as one that changes a mode or an order.
    pub(crate) fn unsafe_(title: impl Into<String>, changes_output: bool, edits: Vec<Edit>) -> Option<Self> {
        (!edits.is_empty()).then(|| Self { title: title.into(), changes_output, edits, ..Self::default() })
    }
}
