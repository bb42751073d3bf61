//! The names of well-known files, programs and directives, from `names.toml`.

use std::sync::LazyLock;

use serde::Deserialize;

use super::Verdict;
use crate::formats::{Format, SHELL, php, ruby};
use crate::memo::{Memo, remembered};
use crate::paths::file_name;
use crate::tables::{self, Words};

pub static NAMES: LazyLock<Names> = LazyLock::new(|| tables::load(include_str!("names.toml")));

#[derive(Deserialize)]
pub struct Names {
    pub strong: Vec<Row>,
    pub weak: Vec<Row>,
    validators: Vec<Row>,
    pub openstack: Words,
    pub directives: Vec<Directives>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Row {
    names: Words,
    format: Verdict,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Directives {
    pub format: &'static Format,
    pub owners: Words,
    names: Words,
    ends_with: Option<String>,
    never_ends_with: Option<String>,
    #[serde(default)]
    never_assigns: bool,
}

impl Directives {
    pub fn has(&self, first_word: &str, line: &str) -> bool {
        let ends = |characters: &String| line.ends_with(|c| characters.contains(c));
        self.names.has(first_word)
            && self.ends_with.iter().all(ends)
            && !self.never_ends_with.iter().any(ends)
            && !(self.never_assigns && line.contains(" = "))
    }
}

fn matches(pattern: &str, path: &str, name: &str) -> bool {
    // This rules out nearly all.
    if !pattern.ends_with('*') && pattern.as_bytes().last() != name.as_bytes().last() {
        return false;
    }
    let is_for_path = pattern.starts_with('/');
    let mut parts = pattern.rsplit('*');
    let rest = if is_for_path { path } else { name }.strip_suffix(parts.next().unwrap_or_default());
    let start = if is_for_path { Some("") } else { parts.next_back() };
    let rest = rest.and_then(|rest| parts.try_fold(rest, |rest, part| Some(rest.rsplit_once(part)?.0)));
    rest.is_some_and(|rest| start.map_or(rest.is_empty(), |start| rest.starts_with(start)))
}

pub fn find(rows: &'static [Row], path: &str) -> Option<Verdict> {
    thread_local!(static KNOWN: Memo<Option<Verdict>> = Memo::default());
    let name = Some(file_name(path)).filter(|name| !name.is_empty())?;
    remembered(&KNOWN, (std::ptr::from_ref(rows), path), || {
        rows.iter().find(|row| row.names.iter().any(|pattern| matches(pattern, path, name))).map(|row| row.format)
    })
}

pub fn by_validator(command: &str) -> Option<&'static Format> {
    let mut words = command.split_ascii_whitespace().map(file_name).skip_while(|word| matches!(*word, "sudo" | "env"));
    let (program, argument) = (words.next()?, words.next().unwrap_or_default());
    // An interpreter tells only when it is asked to check syntax, since it can run any checker.
    match (program, argument) {
        ("sh" | "bash" | "dash", "-n") => Some(&SHELL),
        ("php", "-l") => Some(&php::PHP),
        ("ruby", "-c") => Some(&ruby::RUBY),
        (_, "-m") => find(&NAMES.validators, words.next()?)?,
        _ => find(&NAMES.validators, program)?,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_table_loads_and_a_star_stands_for_anything() {
        let id = |path| find(&NAMES.strong, path).map(|format| format.map(|format| format.id));
        assert_eq!(id("/etc/php/8/cli/conf.d/a.ini"), Some(Some("php-ini")));
        assert_eq!(id("/srv/my.cnf"), Some(Some("mysql-options")));
        assert_eq!(id("/srv/index.html"), Some(None));
        assert_eq!(id("/srv/army.cnf"), None);
    }
}
