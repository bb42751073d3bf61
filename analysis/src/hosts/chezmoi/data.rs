//! The dot of a template: `.chezmoidata`, the configuration's `data`, and `.chezmoi`.

use renderlint_parser::ast::{Name, SyntaxError};
use renderlint_parser::yaml::{Node, Schema, Typed};
use toml::de::{DeTable, DeValue};

use crate::escape::Escape;
use crate::formats::HoleId;
use crate::layout::document::read_yaml;
use crate::layout::{Layout, Planner};
use crate::ordered::OrderedMap;
use crate::paths::has_extension;
use crate::unit::Unit;
use crate::value::{Alphabet, Kind, Read, Reads, Shape, Source, Spot, Standing, Value, from_yaml};
use crate::{FileId, Location, Span};

pub(super) const BUILT_IN: &str = "chezmoi";

/// A field of `.chezmoi`. The platform is a fact of the target, and the rest says which machine this is.
pub(super) fn built_in(key: &str, spot: Spot) -> Value {
    let word = Value::spelled_with(Alphabet::only(".-_")).weakened(Standing::Data);
    let read = Read { expected: true, ..Read::new(Source::Host, &format!(".{BUILT_IN}.{key}"), spot) };
    match key {
        "os" | "arch" => word,
        "hostname" | "fqdnHostname" | "username" | "uid" | "gid" | "group" => word.reading(read),
        "homeDir" => Value::unknown(Kind::Text).reading(read),
        "kernel" => Value::unknown(Kind::Map).reading(read),
        _ => Value::unknown(Kind::Any),
    }
}

/// Maps merge at every level, and anything else in `later` takes the place of what was there.
pub(super) fn merged(earlier: &Value, later: &Value) -> Value {
    let (Shape::Map(old), Shape::Map(new)) = (earlier.shape(), later.shape()) else { return later.clone() };
    let mut entries = OrderedMap::from_iter(old.entries.iter().cloned());
    for (key, value) in &new.entries {
        entries.entry(key.clone()).and_modify(|old| *old = merged(old, value)).or_insert_with(|| value.clone());
    }
    earlier.reshaped(Value::map(entries.into_iter().collect(), old.rest.clone()).shape().clone())
}

pub(super) fn of_file(unit: &Unit<'_>, file: FileId) -> Option<Value> {
    let path = unit.path(file);
    if has_extension(path, &["toml"]) {
        let text = unit.text(file)?;
        renderlint_parser::check_size(text).inspect_err(|error| unit.malformed(file, "TOML", error)).ok()?;
        let table = DeTable::parse(text).inspect_err(|error| {
            let span = error.span().map_or_else(Span::default, |range| Span::new(range.start, range.end));
            unit.malformed(file, "TOML", &SyntaxError { span, message: error.message().to_owned(), past_limit: false });
        });
        let place = |range: std::ops::Range<usize>| Location { file, span: Span::new(range.start, range.end) };
        return Some(from_toml(unit, &DeValue::Table(table.ok()?.into_inner()), &place));
    }
    let documents = match has_extension(path, &["yaml", "yml", "json"]) {
        true => unit.yaml(file)?,
        false => has_extension(path, &["jsonc"]).then(|| unit.try_yaml(file).ok())??,
    };
    // chezmoi's reader knows only `true` and `false`, and still reads a leading zero as octal.
    let mut special = |node: &Node| {
        let (old, new) = (node.typed(Schema::Go)?, node.typed(Schema::Yaml12)?);
        let is_text = matches!((old, new), (Typed::Bool(_), Typed::Text))
            || (matches!(old, Typed::Float(_)) && !node.text()?.contains('.'));
        is_text.then(|| node.text().map(Value::str))?
    };
    Some(from_yaml(documents.first()?, file, Schema::Go, unit.policy, &mut special))
}

fn from_toml(unit: &Unit<'_>, value: &DeValue<'_>, place: &dyn Fn(std::ops::Range<usize>) -> Location) -> Value {
    let part =
        |part: &toml::Spanned<DeValue<'_>>| from_toml(unit, part.get_ref(), place).defined_at(place(part.span()));
    let number = |shape: Option<Shape>| Value::of(shape.unwrap_or(Shape::Unknown(Kind::Number)));
    match value {
        DeValue::String(text) => Value::str(text.as_ref()),
        DeValue::Boolean(holds) => Value::of(Shape::Bool(*holds)),
        DeValue::Integer(integer) => {
            let value = i64::from_str_radix(integer.as_str(), integer.radix()).ok();
            number(value.map(|value| Shape::Int { value, octal: integer.radix() == 8 }))
        }
        DeValue::Float(float) => number(float.as_str().parse().ok().map(Shape::Float)),
        DeValue::Datetime(_) => Value::spelled_with(Alphabet::only("-+:. ")),
        DeValue::Array(items) => Value::list(items.iter().map(part).collect(), None),
        DeValue::Table(table) => {
            let entry = |(key, value): (Name, _)| (key.clone(), part(value).named(&key, None, unit.policy));
            Value::map(table.iter().map(|(key, value)| entry((key.get_ref().as_ref().into(), value))).collect(), None)
        }
    }
}

/// The `data` in what the configuration's template writes.
pub(super) fn of_config(unit: &Unit<'_>, file: FileId, output: &Value) -> Option<Value> {
    let each: Vec<_> = if unit.path(file).ends_with(".toml.tmpl") {
        Planner::to_read_back(unit, output).filter_map(|layout| toml_config(unit, file, &layout)).collect()
    } else {
        read_yaml(unit, output, Schema::Yaml12).iter().filter_map(|node| Some(node.get("data")?.value())).collect()
    };
    Some(settled(&Value::merged(each))).filter(|data| data.kind() == Kind::Map)
}

/// A hole outside a string is put in quotes, so that TOML reads it as a value.
fn toml_config(unit: &Unit<'_>, file: FileId, layout: &Layout) -> Option<Value> {
    let mut text = String::new();
    for line in layout.text.lines() {
        match line.split_once('=').filter(|(_, value)| value.trim_start().starts_with(|c| HoleId::of(c).is_some())) {
            Some((key, value)) => text.extend([key, "='", value.split(" #").next().unwrap_or_default().trim(), "'\n"]),
            None => text.extend([line, "\n"]),
        }
    }
    let table = DeTable::parse_recoverable(&text).0.into_inner();
    let data = from_toml(unit, table.get("data")?.get_ref(), &|_| Location { file, span: Span::default() });
    Some(map_leaves(&data, &|leaf| {
        let text = leaf.constant().unwrap_or_default();
        let holes: Vec<_> = HoleId::all_in(&text).filter_map(|(_, id)| Some(&layout.hole(id)?.value)).collect();
        match holes[..] {
            [] => leaf.clone(),
            [only] if text.chars().count() == 1 => match only.shape() {
                Shape::Escaped(it) if matches!(it.escape, Escape::Quoted | Escape::Json(_)) => it.inner.clone(),
                _ => only.clone(),
            },
            _ => Value::derived(Kind::Text, holes),
        }
    }))
}

/// The configuration is written once, so what it read then is data now.
fn settled(data: &Value) -> Value {
    map_leaves(data, &|leaf| {
        let is_rendered = matches!(leaf.shape(), Shape::Text(_) | Shape::Escaped(_));
        let leaf = if is_rendered { Value::derived(Kind::Any, [leaf]) } else { leaf.clone() };
        leaf.with(|facts| facts.reads = Reads::default())
    })
}

fn map_leaves(value: &Value, change: &dyn Fn(&Value) -> Value) -> Value {
    value.each(|value| match value.shape() {
        Shape::List(_) | Shape::Map(_) => value.map_parts(|_, part| map_leaves(part, change)),
        _ => change(value),
    })
}
