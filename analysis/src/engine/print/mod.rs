//! A value as the text that the engine writes for it, for a preview. What is secret or unknown becomes a mark.

mod json;
mod marks;
mod secrets;
mod yaml;

use std::cell::Cell;

pub(crate) use json::JsonLayout;
pub(crate) use marks::{Gap, Placeholder, around_marks, is_filled, is_marked, marks, rewritten};
use renderlint_parser::ast::Name;
pub(crate) use secrets::concealed;
use serde_json::Value as Data;
pub(crate) use yaml::{YamlLayout, YamlWriter};

use super::{Engine, Strings, Undefined};
use crate::escape::Escape;
use crate::evidence::vocabulary::Class;
use crate::evidence::{Evidence, names};
use crate::ordered::OrderedMap;
use crate::paths::{file_name, has_extension};
use crate::tracker::Tracker;
use crate::value::{Branch, Escaped, Kind, Mark, Piece, Secret, Shape, Source, Standing, Value};
use crate::{Location, limits};

pub(crate) struct Printer<'a> {
    engine: &'a Engine,
    unit: &'a Tracker<'a>,
    /// For a question whose answer shows nothing of a secret.
    reveals: bool,
    /// A value may hold one part many times over.
    room: Cell<usize>,
    /// The tag that is being printed.
    tag: Cell<Option<Location>>,
}

impl Value {
    /// Without what a user would have to supply, and with alternatives that agree as one.
    pub fn settled(&self) -> Self {
        let Shape::OneOf(all) = self.shape() else { return self.clone() };
        let todays = Vec::from_iter(all.iter().filter(|value| value.standing() != Standing::Supposed));
        let agrees = |other: &&Self| {
            other.is(todays[0])
                || (other.kind(), other.standing() <= Standing::Data) == (todays[0].kind(), true)
                    && other.scalar_text().is_some_and(|text| Some(text) == todays[0].scalar_text())
        };
        match todays.iter().max_by_key(|value| value.has_secret()) {
            Some(&one) if todays.iter().all(agrees) => one.clone(),
            _ => self.clone(),
        }
    }

    /// The items of a list of which all are known.
    pub fn all_items(&self) -> Option<Vec<Self>> {
        let Shape::List(list) = self.shape() else { return None };
        let is_known = self.standing() <= Standing::Data && is_none_today(list.rest.as_ref());
        is_known.then(|| list.items.iter().map(|item| self.part(item).settled()).collect())
    }

    /// The entries of a map of which all are known.
    pub fn all_entries(&self) -> Option<OrderedMap<Name, Self>> {
        let Shape::Map(map) = self.shape() else { return None };
        let is_known = self.standing() <= Standing::Data && is_none_today(map.rest.as_ref());
        is_known.then(|| map.entries.iter().map(|(key, value)| (key.clone(), self.part(value).settled())).collect())
    }
}

/// Whether a file of data is named as one for secrets is.
fn holds_secrets(path: &str) -> bool {
    let is_sign = |word: &str| matches!(word, "secret" | "secrets" | "vault" | "credentials" | "passwords");
    let name = file_name(path);
    has_extension(name, &["yaml", "yml", "json", "tfvars"])
        && name.split(['.', '-', '_']).any(is_sign)
        && !["/templates/", "/tasks/"].iter().any(|it| path.contains(it))
}

fn is_none_today(rest: Option<&Value>) -> bool {
    rest.is_none_or(|rest| rest.alternatives().iter().all(|item| item.standing() == Standing::Supposed))
}

impl<'a> Printer<'a> {
    pub fn new(engine: &'a Engine, unit: &'a Tracker<'a>) -> Self {
        Self { engine, unit, reveals: false, room: Cell::new(limits::OUTPUT_BYTES.most), tag: Cell::new(None) }
    }

    /// The data with its secrets in the clear. `None` if any of it is unknown.
    pub fn revealed(self, value: &Value) -> Option<Data> {
        fn is_whole(data: &Data) -> bool {
            match data {
                Data::String(text) => !is_marked(text),
                Data::Array(items) => items.iter().all(is_whole),
                Data::Object(entries) => entries.values().all(is_whole),
                _ => true,
            }
        }
        Some(Self { reveals: true, ..self }.data(value)).filter(is_whole)
    }

    /// What a tag writes for the value.
    pub fn text(&self, value: &Value) -> String {
        match self.data(value) {
            Data::String(text) => text,
            data => self.engine.notation.print(&data),
        }
    }

    /// The value for a serialiser. Marks are strings.
    pub fn data(&self, value: &Value) -> Data {
        let value = &value.settled();
        if !self.spend(64) {
            return Placeholder { name: "too-long", at: self.tag.get(), ..Placeholder::of(Gap::Unknown) }
                .to_string()
                .into();
        }
        if let Some(hidden) = self.hidden(value) {
            return hidden.into();
        }
        let known = match value.shape() {
            Shape::Handle(mark) if is_marked(mark) => Some(mark.as_str().into()),
            _ if value.facts().standing > Standing::Data => None,
            Shape::Undefined => self.undefined(value),
            Shape::Null => Some(Data::Null),
            Shape::Bool(holds) => Some((*holds).into()),
            Shape::Int { value, .. } => Some((*value).into()),
            Shape::Float(number) => number.is_finite().then(|| (*number).into()),
            Shape::Str(text) => self.spend(text.len()).then(|| text.as_str().into()),
            Shape::List(_) => value.all_items().map(|items| items.iter().map(|it| self.part(value, it)).collect()),
            Shape::Map(_) => value.all_entries().map(|entries| self.object(value, entries)),
            Shape::Text(text) => Some(self.pieces(&text.pieces).into()),
            Shape::Escaped(escaped) => self.escaped(escaped).map(Data::from),
            Shape::Unknown(_) | Shape::OneOf(_) | Shape::Function(_) | Shape::Handle(_) => None,
        };
        known.unwrap_or_else(|| self.gap(value, if value.has_secret() { Gap::Secret } else { Gap::Unknown }).into())
    }

    /// A change that may scatter the text, so that no mark can go through it.
    pub fn changed(&self, value: &Value, change: impl FnOnce(&str) -> Option<String>) -> Option<Value> {
        let text = self.text(value);
        let is_secret = marks(&concealed(&text, self.unit.policy)).any(|(_, mark)| mark.gap == Gap::Secret);
        let revealing = Self { reveals: true, ..Self::new(self.engine, self.unit) };
        let clear = if is_marked(&text) { revealing.text(value) } else { text };
        let Some((_, first)) = marks(&clear).next() else {
            let result = Value::str(change(&clear)?);
            return Some(if is_secret { result.secret(&Secret::new(Evidence::Decrypted, None)) } else { result });
        };
        let gap =
            if is_secret { Gap::Secret } else { Some(first.gap).filter(|it| it.is_value()).unwrap_or(Gap::Unknown) };
        let whole = Placeholder { gap, is_filled: is_filled(&clear) == Some(true), ..first };
        Some(Value::marked(&whole.to_string()))
    }

    fn spend(&self, cost: usize) -> bool {
        self.room.replace(self.room.get().saturating_sub(cost)) > cost
    }

    fn gap(&self, value: &Value, gap: Gap) -> String {
        let facts = value.subject().facts();
        let is_filled = facts.reads.has(Source::Random) && value.alternatives().len() == 1;
        let name = facts.name.as_deref().or(facts.reads.iter().next().map(|read| read.what.as_str()));
        Placeholder { gap, is_filled, name: name.unwrap_or_default(), at: self.tag.get() }.to_string()
    }

    /// What stands for a scalar that is secret. One that is empty or a switch has nothing to hide.
    fn hidden(&self, value: &Value) -> Option<String> {
        let facts = value.facts();
        if let Some(Mark::Placeholder(text)) = facts.secret.as_ref().map(|secret| secret.mark) {
            return Some(text.to_owned());
        }
        let is_secret = facts.secret.is_some() || facts.meaning.is_secret();
        let is_secret = is_secret || facts.origin.is_some_and(|at| holds_secrets(self.unit.path(at.file)));
        let is_by_name = facts.secret.as_ref().is_none_or(|secret| secret.why.is_name());
        match value.shape() {
            _ if self.reveals || !is_secret => None,
            Shape::Str(text) if text.is_empty() || is_by_name && Class::SwitchValue.has(text) => None,
            Shape::Text(_) | Shape::Escaped(_) if facts.standing <= Standing::Data => {
                let inner = value.clone().with(|it| (it.secret, it.origin, it.meaning) = Default::default());
                let filled = is_filled(&self.text(&inner));
                let mark = Placeholder { is_filled: filled == Some(true), ..Placeholder::SECRET };
                Some(if filled == Some(false) { String::new() } else { mark.to_string() })
            }
            Shape::Str(_) | Shape::Int { .. } | Shape::Float(_) => Some(Placeholder::SECRET.to_string()),
            _ => None,
        }
    }

    fn undefined(&self, value: &Value) -> Option<Data> {
        match self.engine.notation.undefined {
            _ if value.facts().is_omitted => Some("".into()),
            Undefined::Refused => Some(self.gap(value, Gap::Undefined).into()),
            Undefined::Open if value.standing() > Standing::Fixed => None,
            Undefined::Open | Undefined::Null => Some(Data::Null),
        }
    }

    /// The analysis takes no number in a collection for a secret.
    fn part(&self, whole: &Value, part: &Value) -> Data {
        match &whole.facts().secret {
            Some(secret) if part.kind() == Kind::Number => self.data(&part.clone().secret(secret)),
            _ => self.data(part),
        }
    }

    fn object(&self, whole: &Value, mut entries: OrderedMap<Name, Value>) -> Data {
        if self.engine.sorts_maps {
            entries.sort_keys();
        }
        let said = |key: &str| entries.get(key).and_then(Value::constant).unwrap_or_default();
        let (is_secret_object, is_secret_variable) = (said("kind") == "Secret", names::is_secret(&said("name")));
        let entry = |(key, value): (Name, Value)| {
            let mut value = value.named(&key, None, self.unit.policy);
            if is_secret_object && matches!(&*key, "data" | "stringData") || is_secret_variable && key == "value" {
                value = value.secret(&Secret::new(Evidence::Name, None));
            }
            (key.to_string(), self.part(whole, &value))
        };
        entries.into_iter().map(entry).collect()
    }

    fn pieces(&self, pieces: &[Piece]) -> String {
        let piece = |piece: &Piece| match piece {
            Piece::Literal(text, _) if self.spend(text.len()) => text.to_string(),
            Piece::Literal(..) => self.text(&Value::unknown(Kind::Text)),
            Piece::Hole(hole) => {
                let outer = self.tag.replace(Some(hole.tag));
                let text = self.text(&hole.value);
                self.tag.set(outer);
                text
            }
            Piece::Branch(branch) => self.branch(branch),
            Piece::Loop(repeat) => self.pieces(&repeat.pieces),
        };
        let mut text = String::new();
        for next in pieces {
            let was_full = self.room.get() == 0;
            text += &piece(next);
            if was_full {
                break;
            }
        }
        text
    }

    fn branch(&self, branch: &Branch) -> String {
        let mut arms = Vec::from_iter(branch.arms.iter().map(|arm| self.pieces(&arm.pieces)));
        if arms.len() != 1 && arms.iter().all(|arm| *arm == arms[0]) {
            return arms.pop().unwrap_or_default();
        }
        let mut text = String::new();
        for (index, arm) in arms.iter().enumerate() {
            let gap = match index {
                0 => Gap::If,
                _ if index + 1 < arms.len() => Gap::ElseIf,
                _ if arm.is_empty() => continue,
                _ => Gap::Else,
            };
            text += &format!("{}{arm}", Placeholder { at: Some(branch.at), ..Placeholder::of(gap) });
        }
        text + &Placeholder::of(Gap::End).to_string()
    }

    fn escaped(&self, Escaped { inner, escape, .. }: &Escaped) -> Option<String> {
        let notation = self.engine.notation;
        let text = match escape {
            // Ruby's `inspect`.
            Escape::Json(style) if style.also == "#" => notation.inner(&self.data(inner)),
            Escape::Json(style) => JsonLayout::of(*style, notation).write(&self.data(inner)),
            Escape::Yaml { final_newline, .. } => {
                let text = YamlLayout::of(notation.yaml?).write(&self.data(inner));
                if *final_newline { text } else { text.strip_suffix('\n').unwrap_or(&text).to_owned() }
            }
            Escape::Xml { .. } if matches!(notation.strings, Strings::Ruby) => {
                escape.apply(&self.text(inner)).replace("&#34;", "&quot;")
            }
            Escape::Base64 => self.text(&self.changed(inner, |text| Some(escape.apply(text)))?),
            Escape::Url { .. } | Escape::Replace(..) | Escape::Backslash(_) | Escape::ShellBackslash => {
                let text = self.text(inner);
                let keeps_empty = is_marked(&text);
                around_marks(
                    &text,
                    |part| if keeps_empty && part.is_empty() { part.into() } else { escape.apply(part) },
                )
            }
            _ => escape.apply(&self.text(inner)),
        };
        self.spend(text.len()).then_some(text)
    }
}
