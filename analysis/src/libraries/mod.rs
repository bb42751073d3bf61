//! The functions of each template language, as rows over the shared `operations`, and how each spells a fix.

pub(crate) mod consul;
pub(crate) mod go;
pub(crate) mod hcl;
pub(crate) mod jinja;
pub(crate) mod operations;
pub(crate) mod ruby;
