//! The names of well-known files and programs.

use super::Verdict;
use crate::formats::lex::base_name;
use crate::formats::{Format, JSON, SHELL, YAML, ini, nginx, systemd};

pub type Table = &'static [(Verdict, &'static str)];

pub static STRONG: Table = &[
    (None, "*.html *.htm *.md *.txt"),
    (Some(&YAML), "*.yml *.yaml *.sls"),
    (Some(&JSON), "*.json"),
    (Some(&SHELL), "*.sh *.bash"),
    (Some(&systemd::SYSTEMD), "*.service *.socket *.timer /systemd/*.conf"),
    (Some(&nginx::NGINX), "nginx.conf /nginx/*.conf"),
    (Some(&ini::MYSQL), "my.cnf .my.cnf"),
    (Some(&ini::INI), "*.ini"),
];

pub static WEAK: Table = &[(Some(&SHELL), "/etc/default/*")];

pub fn find(table: Table, path: &str) -> Option<Verdict> {
    let name = base_name(path);
    let matches = |pattern: &str| match pattern.starts_with('/') {
        true => matches_end(pattern, path, false),
        false => matches_end(pattern, name, true),
    };
    table.iter().find(|(_, patterns)| !name.is_empty() && patterns.split(' ').any(matches)).map(|(verdict, _)| *verdict)
}

/// Whether the pattern matches the end of the text, or with `whole`, all of it. A star stands for anything.
fn matches_end(pattern: &str, text: &str, whole: bool) -> bool {
    let mut parts = pattern.rsplit('*').peekable();
    let Some(mut rest) = parts.next().and_then(|last| text.strip_suffix(last)) else { return false };
    while let Some(part) = parts.next() {
        if whole && parts.peek().is_none() {
            return rest.starts_with(part);
        }
        let Some(at) = rest.rfind(part) else { return false };
        rest = &rest[..at];
    }
    !whole || rest.is_empty()
}

pub fn by_validator(command: &str) -> Option<&'static Format> {
    (base_name(command.split(' ').next()?) == "nginx").then_some(&nginx::NGINX)
}

pub fn dialect(format: &'static Format, _: &str, _: &str, _: &str) -> &'static Format {
    format
}
