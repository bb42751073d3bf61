//! What a file's own text says about its format.

use super::Verdict;
use crate::formats::{Format, SHELL};

pub fn by_shebang(content: &str) -> Option<Verdict> {
    Some(content.strip_prefix("#!")?.lines().next()?.contains("sh").then_some(&SHELL))
}

pub fn by_modeline(_: &str) -> Option<&'static Format> {
    None
}

pub fn by_header(_: &str) -> Option<&'static Format> {
    None
}

pub fn by_shape(_: &str) -> Option<&'static Format> {
    None
}
