//! The formats that templates write: where each hole lands, and what the consumer reads there.

mod common;
mod context;
mod detect;
mod ini;
mod json;
mod lex;
mod locate;
mod nginx;
mod place;
mod shell;
mod systemd;
mod url;
mod yaml;

pub(crate) use context::{Booleans, Context, HoleId, Landing, Quotes, Reading, Remedy, Role, Scan, Wants};
pub(crate) use detect::{Clues, Detected, detect};
pub(crate) use json::JSON;
pub(crate) use locate::{Layer, locate};
pub(crate) use shell::SHELL;
pub(crate) use url::URL;
pub(crate) use yaml::YAML;

pub(crate) struct Format {
    /// As users name it: "yaml", "shell".
    pub id: &'static str,
    pub scan: fn(&str, &mut Scan),
    /// A fallback that says little about the consumer.
    pub generic: bool,
    /// What CRLF line endings do to the consumer, when they break it. Completes "so ...".
    pub crlf_fault: Option<&'static str>,
    /// The same for a byte order mark.
    pub bom_fault: Option<&'static str>,
}

pub(crate) static ALL: &[&Format] = &[
    &ini::CONFIGPARSER,
    &ini::INI,
    &ini::MYSQL,
    &ini::OSLO,
    &ini::PHP_INI,
    &JSON,
    &nginx::NGINX,
    &SHELL,
    &systemd::SYSTEMD,
    &URL,
    &YAML,
];

pub(crate) fn by_id(id: &str) -> Option<&'static Format> {
    ALL.iter().copied().find(|format| format.id == id)
}
