//! What a file's own text says about its format.

use super::Verdict;
use super::names::NAMES;
use crate::formats::lex::{is_mark, is_name_char, run_len};
use crate::formats::{Format, JSON, SHELL, YAML, by_id, env, generic, ini, php, python, ruby, systemd, toml, xml};
use crate::paths::file_name;

/// How much of a file is looked at.
const HEAD_BYTES: usize = 16 * 1024;
const HEAD_LINES: usize = 60;

fn head(content: &str) -> &str {
    &content[..content.floor_char_boundary(HEAD_BYTES)]
}

/// The first lines that are more than a comment or holes.
pub fn significant(content: &str) -> Vec<&str> {
    let is_significant = |line: &&str| {
        let line = line.trim_matches(|c: char| c.is_ascii_whitespace() || is_mark(c));
        !(line.is_empty() || line.starts_with(['#', ';']) || line.starts_with("//"))
    };
    head(content).lines().filter(is_significant).take(HEAD_LINES).map(str::trim_ascii_end).collect()
}

pub fn by_shebang(content: &str) -> Option<Verdict> {
    let line = head(content).trim_ascii_start().strip_prefix("#!")?.lines().next()?;
    let mut words = line.split_ascii_whitespace().map(file_name);
    let program = words.find(|word| *word != "env" && !word.starts_with('-') && !word.contains('='))?;
    Some(match program.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.' || is_mark(c)) {
        "sh" | "bash" | "dash" | "ash" | "ksh" | "zsh" | "openrc-run" => Some(&SHELL),
        "python" => Some(&python::PYTHON),
        "ruby" => Some(&ruby::RUBY),
        "php" => Some(&php::PHP),
        "" => {
            let lines = significant(content);
            let has = |starts: &[&str]| lines.iter().any(|line| starts.iter().any(|start| line.starts_with(start)));
            let python = has(&["import ", "from ", "def "]).then_some(&python::PYTHON);
            python.or(has(&["set -", "if [", "export "]).then_some(&SHELL))
        }
        _ => None,
    })
}

/// Vim's and Emacs's, near the top.
pub fn by_modeline(content: &str) -> Option<&'static Format> {
    let modelines = head(content).lines().take(5).filter(|line| line.contains("vim:") || line.contains("-*-"));
    let mut names = modelines.flat_map(|line| {
        ["ft=", "filetype=", "mode:", "-*-"].into_iter().filter_map(|key| Some(line.split_once(key)?.1.trim_start()))
    });
    names.find_map(|name| match &name[..run_len(name, char::is_alphanumeric)] {
        "sh" | "bash" | "zsh" => Some(&SHELL),
        "dosini" => Some(&ini::INI),
        "sshdconfig" => by_id("sshd-config"),
        id => by_id(id),
    })
}

/// An opening that only one format has.
pub fn by_header(content: &str, lines: &[&str]) -> Option<Verdict> {
    let first = lines.first().map_or("", |line| line.trim_start_matches(|c: char| c.is_whitespace() || is_mark(c)));
    let starts = |start: &str| first.get(..start.len()).is_some_and(|first| first.eq_ignore_ascii_case(start));
    let is_page = || lines.iter().take(5).any(|line| line.contains("<html") || line.contains("<svg"));
    Some(Some(match first {
        _ if content.trim_ascii_start().starts_with("#cloud-config") => &YAML,
        _ if lines.iter().take(2).any(|line| line.starts_with("apiVersion: ")) => &YAML,
        _ if starts("<?php") => &php::PHP,
        _ if starts("<!doctype html") || is_page() => return Some(None),
        // collectd names its files after the programs that it watches.
        _ if starts("<Plugin ") => return Some(None),
        _ if starts("<?xml") => &xml::XML,
        "[Unit]" | "[Service]" | "[Timer]" | "[Socket]" | "[Mount]" | "[Install]" => &systemd::SYSTEMD,
        _ => return None,
    }))
}

/// By what most lines look like. `name` is the file's, and tells how much to make of a loose likeness.
pub fn by_shape(lines: &[&str], name: &str, owner: &str) -> Option<&'static Format> {
    let count = |test: &dyn Fn(&str) -> bool| lines.iter().filter(|line| test(line.trim_ascii_start())).count();
    let most = |test: &dyn Fn(&str) -> bool| {
        lines.iter().filter(|line| !test(line.trim_ascii_start())).nth(lines.len() / 5).is_none()
    };
    let is_config = [".conf", ".cfg", ".cf", ".config", "_config", "rc"].iter().any(|suffix| name.ends_with(suffix));
    if is_json(lines)? {
        return Some(&JSON);
    } else if is_yaml(lines, is_config) {
        return Some(&YAML);
    }
    // collectd borrows Apache's sections, and reads values otherwise.
    let is_collectd = || count(&|line| line.starts_with("<Plugin") || line.starts_with("LoadPlugin")) > 0;
    let openings: Vec<(&str, &str)> = lines.iter().map(|line| (first_word(line), line.trim_ascii_start())).collect();
    let vocabulary = NAMES.directives.iter().find(|directives| {
        let known = openings.iter().filter(|(word, line)| directives.has(word, line));
        known.count() + usize::from(directives.owners.iter().any(|known| owner.contains(known))) >= 2
    });
    if let Some(directives) = vocabulary.filter(|_| !is_collectd() && !most(&is_assignment)) {
        Some(directives.format)
    } else if count(&is_section) > 0
        && count(&is_assignment) > 0
        && most(&|line| is_section(line) || is_assignment(line) || line.chars().all(is_key_char))
    {
        let has_tables = lines.iter().any(|line| line.trim_ascii_start().starts_with("[["));
        let has_strings = count(&|line| line.contains(" = \"")) > 0;
        Some(if has_tables && has_strings { &toml::TOML } else { &ini::INI })
    } else if lines.iter().all(|line| is_variable(line.trim_ascii_start())) {
        Some(if count(&|line| line.starts_with("export ")) > 0 { &SHELL } else { &env::ENV })
    } else if most(&|line| is_assignment(line) && !line.ends_with([';', '{', '[', '('])) {
        Some(&generic::KEY_VALUE)
    } else {
        let is_directive = |line: &str| first_word(line).chars().all(is_key_char) && !line.ends_with([';', '{']);
        (is_config && most(&is_directive)).then_some(&generic::SPACED)
    }
}

/// Whether text that is always written is none of the format's.
pub(crate) fn refutes(text: &str, format: &Format) -> bool {
    let ends_early = |after_comma: &str| after_comma.contains('\n') && after_comma.trim_start().starts_with(['}', ']']);
    format.id == JSON.id && text.split(',').skip(1).any(ends_early)
}

/// Whether it is a file of `key=value` lines, which YAML would read as one long string.
pub fn is_all_assignments(content: &str) -> bool {
    let mut lines = head(content).lines().map(str::trim_ascii).filter(|line| line.starts_with(is_key_char));
    let starts_section =
        content.trim_start().lines().next().is_some_and(|line| line.starts_with('[') && line.trim_end().ends_with(']'));
    lines.by_ref().take(3).filter(|line| is_assignment(line)).count() == 3
        && (starts_section || lines.all(is_assignment))
}

/// None when there are no lines.
fn is_json(lines: &[&str]) -> Option<bool> {
    let mut characters = lines.iter().flat_map(|line| line.chars()).filter(|c| !c.is_ascii_whitespace());
    let opens = matches!((characters.next()?, characters.next()), ('{', Some('"')) | ('[', Some('{' | '"')));
    // Erlang's terms open in the same way, and end with a full stop. An INI section may be quoted.
    let has_colons = lines.iter().any(|line| line.contains("\":") || line.contains("\" :"));
    Some(opens && has_colons && !lines.last()?.ends_with('.'))
}

fn is_yaml(lines: &[&str], is_config: bool) -> bool {
    let is_item = |line: &str| line.starts_with("- ");
    let is_entry = |line: &str| {
        let line = line.trim_start_matches(['"', '\'']);
        let rest = line[run_len(line, is_key_char)..].trim_start_matches(['"', '\'']);
        is_item(line) || rest == ":" || rest.starts_with(": ")
    };
    let (outer, inner): (Vec<&str>, Vec<&str>) = lines.iter().partition(|line| !line.starts_with([' ', '\t']));
    let is_nested = inner.iter().any(|line| is_entry(line.trim_start_matches(' ')));
    let has_item_with_key = lines.iter().any(|line| line.trim_start().strip_prefix("- ").is_some_and(is_entry));
    // Other programs have `section:` and `key: value` too, and call their files `.conf`.
    let is_likely = lines[0] == "---" || has_item_with_key || (is_nested && !is_config && !outer.is_empty());
    is_likely && outer.iter().all(|line| *line == "---" || is_entry(line))
}

fn first_word(line: &str) -> &str {
    line.split_ascii_whitespace().next().unwrap_or_default()
}

fn is_key_char(c: char) -> bool {
    is_name_char(c) || matches!(c, '-' | '.' | '/')
}

fn is_section(line: &str) -> bool {
    line.starts_with('[') && line.ends_with(']')
}

fn is_assignment(line: &str) -> bool {
    let key = line.bytes().position(|byte| byte == b'=').map(|at| line[..at].trim_ascii_end());
    key.is_some_and(|key| key.starts_with(is_key_char) && key.chars().all(|c| is_key_char(c) || " :[]".contains(c)))
        && key.is_some_and(|key| !key.contains(' ') || line.contains(" = "))
}

fn is_variable(line: &str) -> bool {
    let sides = line.strip_prefix("export ").unwrap_or(line).split_once('=');
    let name = sides.filter(|(_, value)| !value.starts_with('=')).map(|(name, _)| name);
    name.is_some_and(|name| {
        name.contains(char::is_uppercase) && name.chars().all(|c| is_name_char(c) && !c.is_lowercase())
    })
}
