//! `ansible.cfg`.

use renderlint_parser::Span;
use renderlint_parser::jinja::Extensions;

use super::inventory::{Line, ini_lines};
use crate::paths::{join, parent};
use crate::value::Value;
use crate::{File, Location};

pub(super) struct Config {
    pub directory: String,
    pub inventories: Vec<String>,
    /// Every run prints diffs.
    pub always_diff: bool,
    pub no_log: bool,
    pub extensions: Extensions,
    /// The text of `ansible_managed`.
    pub managed: Option<(String, Location)>,
}

/// A string as Ansible reads it where it wants a boolean.
pub(super) fn boolean(text: &str) -> Option<bool> {
    let is_one_of = |words: [&str; 6]| words.iter().any(|word| word.eq_ignore_ascii_case(text.trim()));
    let holds = is_one_of(["true", "yes", "on", "1", "y", "t"]);
    (holds || is_one_of(["false", "no", "off", "0", "n", "f"])).then_some(holds)
}

/// The same for a value.
pub(super) fn switch(value: &Value) -> Option<bool> {
    value.boolean().or_else(|| boolean(&value.constant()?))
}

impl Config {
    pub fn read(file: &File) -> Self {
        let directory = parent(file.path()).to_owned();
        let mut config = Self {
            directory,
            inventories: Vec::new(),
            always_diff: false,
            no_log: false,
            extensions: Extensions::default(),
            managed: None,
        };
        for Line { section, text, start } in ini_lines(file.text()) {
            let Some((key, value)) = text.split_once(['=', ':']) else { continue };
            let value = value.trim();
            match (section, key.trim()) {
                ("defaults", "inventory") => {
                    config.inventories = value.split(',').map(|path| join(&config.directory, path.trim())).collect();
                }
                ("defaults", "jinja2_extensions") => {
                    let has = |names: [&str; 2]| {
                        value.split(',').any(|it| names.iter().any(|name| it.trim().ends_with(name)))
                    };
                    config.extensions = Extensions {
                        r#do: has([".do", ".ExprStmtExtension"]),
                        loop_controls: has([".loopcontrols", ".LoopControlExtension"]),
                    };
                }
                ("defaults", "no_log") => config.no_log = boolean(value) == Some(true),
                ("defaults", "ansible_managed") => {
                    config.managed = Some((value.to_owned(), file.at(Span::new(start, start + text.len()))));
                }
                ("diff", "always") => config.always_diff = boolean(value) == Some(true),
                _ => {}
            }
        }
        config
    }
}
