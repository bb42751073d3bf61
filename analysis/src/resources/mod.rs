//! One model of a written file for all hosts: its mode, what later steps do to it, and edits of its attributes.

pub(crate) mod commands;
pub(crate) mod consul;
pub(crate) mod edits;
pub(crate) mod helmfile;
pub(crate) mod history;
pub(crate) mod modes;
pub(crate) mod releases;
pub(crate) mod texts;
pub(crate) mod writes;
