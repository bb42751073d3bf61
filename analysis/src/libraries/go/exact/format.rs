//! Go's package `fmt`.

use super::type_names;
use crate::engine::print::is_marked;
use crate::escape::Escape;
use crate::interpreter::Interpreter;
use crate::limits;
use crate::value::{Kind, Value};

/// As `%v` writes it.
pub(super) fn plain(interpreter: &Interpreter<'_>, value: &Value) -> String {
    if value.is_unset() { "<nil>".to_owned() } else { interpreter.printer().text(value) }
}

/// `print` puts a space between two arguments of which neither is a string.
pub(super) fn print(interpreter: &Interpreter<'_>, arguments: &[Value]) -> String {
    let is_other = |value: &Value| !matches!(value.kind(), Kind::Text | Kind::Any) || value.is_unset();
    let part = |(index, value): (usize, &Value)| {
        let is_apart = index > 0 && is_other(value) && is_other(&arguments[index - 1]);
        format!("{}{}", if is_apart { " " } else { "" }, plain(interpreter, value))
    };
    arguments.iter().enumerate().map(part).collect()
}

pub(super) fn printf(interpreter: &Interpreter<'_>, format: &str, arguments: &[Value]) -> Option<String> {
    let (mut text, mut rest, mut unused) = (String::new(), format, arguments.iter());
    while let Some((literal, after)) = rest.split_once('%') {
        text += literal;
        let (flags, after) = after.split_at(after.find(|c: char| !c.is_ascii_digit() && !"-.".contains(c))?);
        let verb = after.chars().next().filter(|verb| verb.is_ascii_alphabetic() || *verb == '%')?;
        rest = &after[1..];
        text += &match (verb != '%').then(|| unused.next()) {
            None => "%".to_owned(),
            Some(None) => format!("%!{verb}(MISSING)"),
            Some(Some(value)) => field(interpreter, flags, verb, value)?,
        };
    }
    let extra = unused.map(|value| typed(interpreter, value)).collect::<Option<Vec<_>>>()?;
    Some(if extra.is_empty() { text + rest } else { format!("{text}{rest}%!(EXTRA {})", extra.join(", ")) })
}

fn typed(interpreter: &Interpreter<'_>, value: &Value) -> Option<String> {
    let text = plain(interpreter, value);
    Some(if value.is_unset() { text } else { format!("{}={text}", type_names(value)?[1]) })
}

fn field(interpreter: &Interpreter<'_>, flags: &str, verb: char, value: &Value) -> Option<String> {
    let size = |digits: &str| if digits.is_empty() { Some(0) } else { digits.parse::<usize>().ok() };
    let (width, precision) = flags.split_once('.').map_or((flags, None), |(width, digits)| (width, size(digits)));
    let width =
        size(width.trim_start_matches('-')).filter(|it| it + precision.unwrap_or(0) <= limits::CONSTANT_BYTES)?;
    let text = plain(interpreter, value);
    let has_only_text = || value.all_items().is_some_and(|items| items.iter().all(|item| item.kind() == Kind::Text));
    let text = match (verb, type_names(value).map(|[kind, _]| kind)) {
        ('q', None | Some("string")) => Escape::Quoted.apply(&text),
        _ if is_marked(&text) => return Some(text),
        ('s' | 'v', Some("string")) => text.chars().take(precision.unwrap_or(usize::MAX)).collect(),
        ('v', _) | ('d', Some("int")) | ('t', Some("bool")) => text,
        ('s', Some("slice")) if has_only_text() => text,
        ('x', Some("int")) => format!("{:x}", value.integer().filter(|number| *number >= 0)?),
        ('o', Some("int")) => format!("{:o}", value.integer().filter(|number| *number >= 0)?),
        ('f', Some("float64")) => format!("{:.*}", precision.unwrap_or(6), interpreter.revealed(value)?.as_f64()?),
        ('s' | 'd' | 'f' | 'q', Some("invalid" | "bool" | "float64" | "string")) | ('s' | 'f', Some("int")) => {
            format!("%!{verb}({})", typed(interpreter, value)?)
        }
        _ => return None,
    };
    Some(match flags.chars().next() {
        Some('-') => format!("{text:<width$}"),
        Some('0') => format!("{text:0>width$}"),
        _ => format!("{text:>width$}"),
    })
}
