//! The formats that templates write: where each hole lands, and what the consumer reads there.

mod apache;
mod arguments;
mod common;
mod compose;
mod context;
mod crontab;
mod detect;
mod env;
#[cfg(any(test, feature = "fuzzing"))]
pub(crate) mod exercise;
mod generic;
mod haproxy;
mod hcl;
mod ini;
mod json;
mod kubernetes;
mod lex;
mod locate;
mod logrotate;
mod nats;
mod nginx;
mod nomad_env;
mod php;
mod place;
mod postgresql;
mod properties;
mod python;
mod redis;
mod ruby;
mod shell;
mod sql;
mod ssh;
mod sudoers;
mod systemd;
mod toml;
mod url;
pub(crate) mod whole;
mod xml;
mod yaml;

#[cfg(test)]
mod tests;

pub(crate) use arguments::AFTER_GROUP;
pub(crate) use compose::{COMPOSE_ENV, COMPOSE_VALUE};
use context::Break;
pub(crate) use context::{Accepts, Booleans, Context, HoleId, Landing, Quotes, Reading, Remedy, Role, Scan, Wants};
pub(crate) use crontab::COMMAND as CRON_COMMAND;
pub(crate) use detect::{Clues, Detected, detect, refutes};
pub(crate) use hcl::NOMAD_JOB;
pub(crate) use json::JSON;
pub(crate) use kubernetes::KUBERNETES;
pub(crate) use kubernetes::api::{FieldType, Takes};
pub(crate) use locate::{Layer, locate, locate_within_limit};
pub(crate) use nomad_env::NOMAD_ENV;
pub(crate) use shell::{SHELL, simple_commands};
pub(crate) use url::URL;
pub(crate) use yaml::{READS_DATE, YAML};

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
    &apache::APACHE,
    &compose::COMPOSE,
    &COMPOSE_ENV,
    &arguments::COMMAND_WORDS,
    &arguments::REPLACEMENT,
    &crontab::CRONTAB,
    &crontab::JOB,
    &env::DEFAULTS,
    &env::DOCKER,
    &env::ENV,
    &env::ENVIRONMENT_FILE,
    &generic::KEY_VALUE,
    &generic::SPACED,
    &haproxy::HAPROXY,
    &hcl::HCL,
    &ini::CONFIGPARSER,
    &ini::GIT_CONFIG,
    &ini::GO_INI,
    &ini::INI,
    &ini::MYSQL,
    &ini::OSLO,
    &ini::PHP_INI,
    &JSON,
    &KUBERNETES,
    &logrotate::LOGROTATE,
    &nats::NATS,
    &nginx::NGINX,
    &NOMAD_ENV,
    &NOMAD_JOB,
    &php::PHP,
    &postgresql::POSTGRESQL,
    &properties::PROPERTIES,
    &python::PYTHON,
    &redis::REDIS,
    &ruby::RUBY,
    &SHELL,
    &sql::MYSQL,
    &sql::SQL,
    &ssh::SSH,
    &ssh::SSHD,
    &sudoers::SUDOERS,
    &systemd::SYSTEMD,
    &toml::TOML,
    &URL,
    &xml::XML,
    &YAML,
];

/// Whether a file of this format sets the variables of a program's environment.
pub(crate) fn holds_environment(format: &Format) -> bool {
    [&env::DEFAULTS, &env::DOCKER, &env::ENV, &env::ENVIRONMENT_FILE].iter().any(|own| own.id == format.id)
}

pub(crate) fn by_id(id: &str) -> Option<&'static Format> {
    ALL.iter().copied().find(|format| format.id == id)
}

/// A table names a format by its id.
impl<'de> serde::Deserialize<'de> for &'static Format {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        by_id(&String::deserialize(deserializer)?).ok_or_else(|| serde::de::Error::custom("no format has this id"))
    }
}
