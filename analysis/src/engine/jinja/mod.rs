//! What every host that renders Jinja shares.

mod speller;

pub(crate) use speller::{JinjaSpeller, Recipe};
