//! Sprig's functions of strings.

use renderlint_parser::ast::Operator;
use renderlint_parser::yaml::Schema;

use super::{JSON, builtins};
use crate::engine::{Row, row};
use crate::escape::{Escape, JsonStyle};
use crate::interpreter::{Call, Interpreter};
use crate::libraries::operations::regex::{self, Insert, Pattern};
use crate::libraries::operations::{Sequence, data, lists, logic, paths, text};
use crate::value::{Kind, Shape, Value};

pub(super) fn rows() -> Vec<Row> {
    vec![
        row("toString").runs(text::string).converts(),
        row("cat").runs(|_, call| builtins::printed(call, " ", "")),
        row("lower").runs(text::lower).converts(),
        row("upper").runs(text::upper),
        row("title").runs(text::title),
        row("trim").escapes(Escape::Trim).converts(),
        row("trimAll trimall trimPrefix trimSuffix").subject_last().runs(trimmed),
        row("trunc").subject_last().runs(truncated),
        row("substr abbrev abbrevboth").subject_last().runs(|_, call| call.subject().each(text::substring)),
        row("replace").subject_last().runs(text::replace),
        row("indent").subject_last().runs(|_, call| indented(call, false)),
        row("nindent").subject_last().runs(|_, call| indented(call, true)),
        row("contains").subject_last().runs(|_, call| logic::compared(call, Operator::In, [1, 0])),
        row("hasPrefix").subject_last().runs(logic::starts_with),
        row("hasSuffix").subject_last().runs(logic::ends_with),
        row("join").subject_last().runs(join),
        row("splitList").subject_last().runs(split),
        row("split splitn")
            .subject_last()
            .runs(|_, call| Value::map(Vec::new(), Some(call.subject().each(text::substring)))),
        row("regexMatch mustRegexMatch").subject_last().runs(|_, call| match pattern(call, 1) {
            Some(pattern) => regex::matches(call, &pattern, false),
            None => call.derived(Kind::Bool),
        }),
        row("regexFind mustRegexFind").subject_last().runs(|_, call| call.subject().each(text::substring)),
        row("regexReplaceAll mustRegexReplaceAll regexReplaceAllLiteral mustRegexReplaceAllLiteral").runs(substituted),
        row("regexQuoteMeta").escapes(Escape::backslash("\\.+*?()|[]{}^$")),
        row("base osBase").runs(paths::basename),
        row("dir osDir").runs(paths::dirname),
        row("ext osExt clean osClean").runs(|_, call| call.subject().each(text::substring)),
        row("quote").runs(|_, call| quoted(call, Escape::Quoted)),
        row("squote").runs(|_, call| quoted(call, Escape::Wrap('\''))),
        row("toJson mustToJson").runs(|_, call| data::serialised(call, JSON, true)),
        row("toRawJson mustToRawJson").runs(|_, call| data::serialised(call, Escape::JSON, true)),
        row("toPrettyJson mustToPrettyJson").runs(|_, call| {
            data::serialised(call, Escape::Json(JsonStyle { ascii: false, also: "<>&", pretty: true }), true)
        }),
        row("fromJson mustFromJson").runs(|interpreter, call| data::parsed(interpreter, call, Schema::Yaml12)),
        row("b64enc").escapes(Escape::Base64),
        row("b64dec").runs(|interpreter, call| match call.subject().shape() {
            Shape::Escaped(escaped) if escaped.escape == Escape::Base64 => call.subject().part(&escaped.inner),
            _ => text::decoded(interpreter, call),
        }),
        row("b32dec").runs(text::decoded),
    ]
}

/// Several arguments are quoted one by one.
fn quoted(call: &Call, escape: Escape) -> Value {
    if call.arguments.len() == 1 { call.escaped(escape) } else { call.derived(Kind::Text) }
}

/// The width is often worked out from a parameter. Where that fails, the lines are taken to fit.
fn indented(call: &Call, newline: bool) -> Value {
    text::indented(call, call.number(1, "", 0), true, newline)
}

fn trimmed(interpreter: &mut Interpreter<'_>, call: &Call) -> Value {
    let (subject, Some(dropped)) = (call.subject(), call.text(1, "", "")) else { return call.derived(Kind::Text) };
    let last_escape = if let Shape::Escaped(escaped) = subject.shape() { Some(&escaped.escape) } else { None };
    match last_escape {
        // The quotes go one at a time, and the first step stands for both.
        Some(Escape::Json(_) | Escape::Quoted) if dropped == "\"" => call.escaped(Escape::Unwrap),
        Some(Escape::Unwrap) if dropped == "\"" => subject,
        _ if matches!(subject.shape(), Shape::Str(_)) => text::cut(interpreter, call, |text| {
            Some(match call.name.as_str() {
                name if name.ends_with("Prefix") => text.strip_prefix(dropped.as_str()).unwrap_or(text),
                name if name.ends_with("Suffix") => text.strip_suffix(dropped.as_str()).unwrap_or(text),
                _ => text.trim_matches(|c| dropped.contains(c)),
            })
        }),
        // It leaves the first line's indentation, which `Trim` would not. A blank line too many seldom matters.
        _ if dropped == "\n" && call.name == "trimPrefix" && subject.is_output() => subject,
        _ if dropped.trim().is_empty() => call.escaped(Escape::Trim),
        _ if subject.has_secret() => subject,
        _ => subject.each(text::substring),
    }
}

fn truncated(interpreter: &mut Interpreter<'_>, call: &Call) -> Value {
    match (call.subject().shape(), call.number(1, "", 0).and_then(|length| usize::try_from(length).ok())) {
        (Shape::Str(_), Some(length)) => text::cut(interpreter, call, |text| text.get(..length.min(text.len()))),
        _ => call.subject().each(text::substring),
    }
}

/// What is no list is joined as a list of one.
fn join(interpreter: &mut Interpreter<'_>, call: &Call) -> Value {
    call.subject().each(|value| match value.kind() {
        Kind::List | Kind::Any | Kind::Null => {
            lists::joined(&Sequence::of(interpreter, call, value), call.arguments.get(1), call)
        }
        _ => value.clone(),
    })
}

fn split(interpreter: &mut Interpreter<'_>, call: &Call) -> Value {
    let separator = call.text(1, "", "").filter(|separator| !separator.is_empty());
    text::split_by(interpreter, call, |text| Some(text.split(separator.as_deref()?).collect()))
}

fn pattern(call: &Call, position: usize) -> Option<Pattern> {
    Some(Pattern { source: call.text(position, "", "")?, ignore_case: false, multiline: false })
}

/// `regexReplaceAll pattern subject replacement`
fn substituted(interpreter: &mut Interpreter<'_>, call: &Call) -> Value {
    let (Some(pattern), Some(written), 3) = (pattern(call, 0), call.text(2, "", ""), call.arguments.len()) else {
        return call.derived(Kind::Text);
    };
    let mut call = call.clone();
    call.arguments.swap(0, 1);
    call.spots.swap(0, 1);
    let (start, group) = match written.split_once('$').filter(|_| !call.name.ends_with("Literal")) {
        None => (written.as_str(), None),
        Some((start, group)) => match group.trim_matches(['{', '}']).parse() {
            Ok(number) => (start, Some(Insert::Group(number))),
            Err(_) => return call.derived(Kind::Text),
        },
    };
    let replacement: Vec<_> = start.chars().map(Insert::Character).chain(group).collect();
    regex::replaced(interpreter, &call, &pattern, &replacement, None)
}
