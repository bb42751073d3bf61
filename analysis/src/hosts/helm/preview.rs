//! What Helm adds to a preview: its serialisers, `tpl` on any text, and the chart's files.

use std::sync::Arc;

use renderlint_parser::Source;
use renderlint_parser::ast::Name;
use renderlint_parser::go::{self, Options};
use renderlint_parser::yaml::Schema;
use serde_json::Value as Data;

use crate::engine::print::{Gap, JsonLayout, Placeholder, YamlLayout, YamlWriter, rewritten};
use crate::escape::Escape;
use crate::interpreter::{Call, Interpreter};
use crate::libraries::go::{NOTATION, parsed, render_for};
use crate::paths::file_name;
use crate::tracker::Program;
use crate::value::{Kind, Shape, Value};

pub(super) fn compute(interpreter: &mut Interpreter<'_>, call: &Call) -> Option<Value> {
    let [subject] = &call.arguments[..] else { return None };
    let of_kind = |schema, kind| parsed(interpreter, subject, schema).filter(|data| data.kind() == kind);
    match call.name.as_str() {
        "toYaml" | "mustToYaml" => Some(yaml(interpreter, subject)),
        "toYamlPretty" => Some(call.derived(Kind::Text)),
        "toToml" | "mustToToml" => {
            let mut text = String::new();
            table(interpreter.printer().data(subject).as_object()?, &mut Vec::new(), &mut text)?;
            Some(Value::marked(&text))
        }
        "fromYaml" => of_kind(Schema::Go, Kind::Map),
        "fromYamlArray" => of_kind(Schema::Go, Kind::List),
        "fromJsonArray" => of_kind(Schema::Yaml12, Kind::List),
        _ => None,
    }
}

fn yaml(interpreter: &Interpreter<'_>, value: &Value) -> Value {
    let text = YamlLayout::of(YamlWriter::Go).write(&interpreter.printer().data(value));
    Value::marked(text.strip_suffix('\n').unwrap_or(&text))
}

/// The plain entries come first. Each level of tables is indented.
fn table(entries: &serde_json::Map<String, Data>, path: &mut Vec<String>, text: &mut String) -> Option<()> {
    let is_table =
        |data: &Data| data.is_object() || data.as_array().and_then(|it| it.first()).is_some_and(Data::is_object);
    let name = |key: &String| {
        let is_bare = !key.is_empty() && key.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c));
        if is_bare { key.clone() } else { Escape::JSON.apply(key) }
    };
    let margin = "  ".repeat(path.len());
    for (key, data) in entries.iter().filter(|(_, data)| !is_table(data) && !data.is_null()) {
        *text += &format!("{margin}{} = {}\n", name(key), inline(data)?);
    }
    for (key, data) in entries.iter().filter(|(_, data)| is_table(data)) {
        path.push(name(key));
        for inner in data.as_array().map_or(std::slice::from_ref(data), Vec::as_slice) {
            let (open, close) = if data.is_array() { ("[[", "]]") } else { ("[", "]") };
            let blank = if !text.is_empty() && (data.is_array() || path.len() == 1) { "\n" } else { "" };
            *text += &format!("{blank}{margin}{open}{}{close}\n", path.join("."));
            table(inner.as_object()?, path, text)?;
        }
        path.pop();
    }
    Some(())
}

/// A chart's numbers are floats.
fn inline(data: &Data) -> Option<String> {
    Some(match data {
        Data::Array(items) => format!("[{}]", items.iter().map(inline).collect::<Option<Vec<_>>>()?.join(", ")),
        Data::Number(number) if number.is_i64() => format!("{number}.0"),
        Data::Number(_) => NOTATION.print(data),
        Data::Bool(_) | Data::String(_) => JsonLayout::of(Default::default(), &NOTATION).write(data),
        Data::Null | Data::Object(_) => return None,
    })
}

/// The text has no place in a file, so its marks get the call's.
pub(super) fn tpl(interpreter: &Interpreter<'_>, call: &Call) -> Value {
    let (subject, at) = (call.subject(), call.spot.at);
    let text = interpreter.printer().text(&subject);
    if !text.contains("{{") {
        let has_actions = interpreter.revealed(&subject).is_some_and(|data| data.to_string().contains("{{"));
        return if has_actions { Value::marked(&text) } else { subject };
    }
    let template = go::parse(Source::file(&text), &Options::default());
    if !template.errors.is_empty() {
        interpreter.unit.note_refusal(&call.name);
        return call.derived(Kind::Text);
    }
    let output = render_for(interpreter, &Program { template: Arc::new(template), file: at.file, dialect: None }, call);
    let placed = |mark: Placeholder<'_>| match mark.gap {
        Gap::Refused => String::new(),
        _ => Placeholder { at: Some(at), ..mark }.to_string(),
    };
    Value::marked(&rewritten(&interpreter.printer().text(&output), str::to_owned, placed))
}

/// `AsConfig` and `AsSecrets`, of what `.Files.Glob` gives.
pub(super) fn method(interpreter: &Interpreter<'_>, files: &Value, name: &str) -> Option<Value> {
    matches!(name, "AsConfig" | "AsSecrets").then_some(())?;
    let entry = |(path, text): (Name, Value)| {
        let hidden = || Value::marked(&Placeholder::SECRET.to_string());
        (file_name(&path).into(), if name == "AsSecrets" { hidden() } else { text })
    };
    Some(yaml(interpreter, &Value::map(files.all_entries()?.into_iter().map(entry).collect(), None)))
}

/// Helm 4 drops a key whose value is null from the values, but not from the items of a list.
pub(super) fn without_nulls(values: &Value) -> Value {
    let Shape::Map(map) = values.shape() else { return values.clone() };
    let kept = map.entries.iter().filter(|(_, value)| !value.is_unset());
    let entries = kept.map(|(key, value)| (key.clone(), without_nulls(value))).collect();
    values.reshaped(Value::map(entries, map.rest.clone()).shape().clone())
}
