//! The `#jinja2:` line, by which a template changes its own options.

use std::ops::Range;

use smol_str::SmolStr;

use super::lex::unescape;
use super::{Header, Options};
use crate::yaml::{self, Schema, Typed};

const MARK: &str = "#jinja2:";

type Outcome<T> = Result<T, &'static str>;

pub(super) struct Changed {
    pub options: Options,
    pub warning: Option<&'static str>,
}

enum Value {
    Null,
    Flag(bool),
    Text(SmolStr),
}

/// The header's line with its line break, and the options that it gives or why the host refuses it.
pub(super) fn read(text: &str, options: &Options) -> Option<(Range<usize>, Outcome<Changed>)> {
    let start = match options.header {
        Header::None => return None,
        Header::Salt if text.starts_with("#!") => text.find('\n')? + 1,
        Header::Ansible | Header::Salt => 0,
    };
    let line = text[start..].strip_prefix(MARK)?.split_inclusive('\n').next().unwrap_or_default();
    let changed = if options.header == Header::Salt {
        Ok(Changed { options: salt(line, options)?, warning: None })
    } else {
        ansible(line, options)
    };
    Some((start..start + MARK.len() + line.len(), changed))
}

fn ansible(line: &str, options: &Options) -> Outcome<Changed> {
    let (mut options, mut warning) = (options.clone(), None);
    for pair in line.strip_suffix('\n').ok_or("expected a line break after the `#jinja2:` header")?.split(',') {
        let (key, value) = pair.split_once(':').ok_or("expected `option: value` in the `#jinja2:` header")?;
        let value = python_literal(value.trim())
            .ok_or("expected `True`, `False`, `None` or a string in the `#jinja2:` header")?;
        if matches!(key.trim(), "trim_blocks" | "lstrip_blocks") && matches!(value, Value::Text(_)) {
            warning = Some(
                "ansible-core 2.19 refuses a string for a switch in the `#jinja2:` header: write `True` or `False`",
            );
        }
        set(&mut options, key.trim(), value)?;
    }
    Ok(Changed { options, warning })
}

fn python_literal(text: &str) -> Option<Value> {
    let is_comment = |rest: &str| rest.trim_start().is_empty() || rest.trim_start().starts_with('#');
    if let Some(quote) = text.chars().next().filter(|first| matches!(first, '"' | '\'')) {
        let body = &text[1..];
        let (end, _) = body.match_indices(quote).find(|&(end, _)| is_comment(&body[end + 1..]))?;
        return Some(Value::Text(unescape(&body[..end])?.into()));
    }
    match text.split('#').next()?.trim_end() {
        "True" => Some(Value::Flag(true)),
        "False" => Some(Value::Flag(false)),
        "None" => Some(Value::Null),
        number => number.parse::<i64>().ok().map(|number| Value::Flag(number != 0)),
    }
}

/// Salt leaves a line that is no JSON object in the output.
fn salt(line: &str, options: &Options) -> Option<Options> {
    let json = Some(line.trim()).filter(|json| json.starts_with('{'))?;
    let mut options = options.clone();
    for (key, value) in yaml::parse(json).ok()?.first()?.entries() {
        let value = match value.typed(Schema::Yaml12) {
            Some(Typed::Bool(flag)) => Value::Flag(flag),
            Some(Typed::Text) => Value::Text(value.text()?.into()),
            _ => Value::Null,
        };
        // Salt takes any option of Jinja's, and the others do not bear on syntax.
        set(&mut options, key.text()?, value).ok();
    }
    Some(options)
}

fn set(options: &mut Options, key: &str, value: Value) -> Outcome<()> {
    // Before 2.19, Ansible takes any value for a flag, so that even "false" is true.
    let (flag, text) = match value {
        Value::Null => (false, None),
        Value::Flag(flag) => (flag, None),
        Value::Text(text) => (!text.is_empty(), Some(text).filter(|text| !text.is_empty())),
    };
    let required = text.clone().ok_or("expected a string for this `#jinja2:` option");
    match key {
        "trim_blocks" => options.trim_blocks = flag,
        "lstrip_blocks" => options.lstrip_blocks = flag,
        "keep_trailing_newline" => options.keep_trailing_newline = flag,
        "block_start_string" => options.block_start_string = required?,
        "block_end_string" => options.block_end_string = required?,
        "variable_start_string" => options.variable_start_string = required?,
        "variable_end_string" => options.variable_end_string = required?,
        "comment_start_string" => options.comment_start_string = required?,
        "comment_end_string" => options.comment_end_string = required?,
        "newline_sequence" => options.newline_sequence = required?,
        "line_statement_prefix" => options.line_statement_prefix = text,
        "line_comment_prefix" => options.line_comment_prefix = text,
        _ => return Err("expected the name of a Jinja option in the `#jinja2:` header"),
    }
    Ok(())
}
