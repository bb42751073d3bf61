//! How an engine prints a value that is no string.

use super::print::YamlWriter;
use crate::escape::Escape;
use std::cell::Cell;

use crate::limits;
use crate::value::{Kind, Shape, Value, representatives};

pub(crate) struct Notation {
    /// Whose notation it is: "Python".
    pub language: &'static str,
    pub booleans: (&'static str, &'static str),
    /// Null as a whole hole.
    pub null: &'static str,
    /// Null inside a collection.
    pub inner_null: &'static str,
    pub strings: Strings,
    pub floats: Floats,
    /// What opens, separates and closes the items.
    pub list: [&'static str; 3],
    pub map: [&'static str; 3],
    pub key_separator: &'static str,
    pub undefined: Undefined,
    /// The library that writes its YAML, where one call has no options.
    pub yaml: Option<YamlWriter>,
    /// The quotient of two integers is one.
    pub divides_whole: bool,
}

/// What becomes of a name that nothing defines.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Undefined {
    Refused,
    Null,
    /// It is null, unless the machine or the server has it.
    Open,
}

/// How a string inside a collection is printed.
#[derive(Clone, Copy)]
pub(crate) enum Strings {
    Bare,
    /// Single quotes, unless it holds one and no double quote.
    Python,
    DoubleQuoted,
    /// Double quotes, in which nothing is left to interpolate.
    Ruby,
}

#[derive(Clone, Copy)]
pub(crate) struct Floats {
    /// The decimal exponent from which it is written with one: 16 gives `1e+16`.
    pub exponent_from: i32,
    /// A whole number keeps `.0`.
    pub keeps_point: bool,
}

impl Notation {
    pub const PYTHON: Self = Self {
        language: "Python",
        booleans: ("True", "False"),
        null: "None",
        inner_null: "None",
        strings: Strings::Python,
        floats: Floats { exponent_from: 16, keeps_point: true },
        list: ["[", ", ", "]"],
        map: ["{", ", ", "}"],
        key_separator: ": ",
        undefined: Undefined::Refused,
        yaml: None,
        divides_whole: false,
    };

    /// The text that the engine writes for a constant.
    pub fn print(&self, data: &serde_json::Value) -> String {
        match data {
            serde_json::Value::Null => self.null.to_owned(),
            serde_json::Value::String(text) => text.clone(),
            _ => self.inner(data),
        }
    }

    /// In JSON or YAML, where Go spells out a float's digits.
    pub fn serialised_number(&self, number: &serde_json::Number) -> String {
        match number.as_f64().filter(|_| number.is_f64()) {
            Some(float) if self.floats.keeps_point => self.float(float),
            Some(float) => float.to_string(),
            None => number.to_string(),
        }
    }

    /// The same inside a collection.
    pub fn inner(&self, data: &serde_json::Value) -> String {
        use serde_json::Value::*;
        let enclosed =
            |[open, between, close]: [&str; 3], items: Vec<_>| format!("{open}{}{close}", items.join(between));
        match data {
            Null => self.inner_null.to_owned(),
            Bool(value) => if *value { self.booleans.0 } else { self.booleans.1 }.to_owned(),
            Number(number) if number.is_f64() => self.float(number.as_f64().unwrap_or_default()),
            Number(number) => number.to_string(),
            String(text) => self.string(text),
            Array(items) => enclosed(self.list, items.iter().map(|item| self.inner(item)).collect()),
            Object(entries) => {
                let entry = |(key, value): (&_, _)| {
                    self.string(std::string::String::as_str(key)) + self.key_separator + &self.inner(value)
                };
                enclosed(self.map, entries.iter().map(entry).collect())
            }
        }
    }

    fn string(&self, text: &str) -> String {
        let quote = match self.strings {
            Strings::Bare => return text.to_owned(),
            Strings::DoubleQuoted => return Escape::JSON.apply(text),
            Strings::Python if !text.contains('\'') || text.contains('"') => '\'',
            Strings::Python | Strings::Ruby => '"',
        };
        let is_ruby = matches!(self.strings, Strings::Ruby);
        let written = |(at, c): (usize, char)| match c {
            '\n' | '\r' | '\t' | '\\' => c.escape_default().to_string(),
            _ if c == quote => format!("\\{c}"),
            '#' if is_ruby && text[at + 1..].starts_with(['{', '$', '@']) => "\\#".to_owned(),
            '\u{85}' if is_ruby => c.to_string(),
            _ if is_ruby && let Some(at) = "\x07\x08\x0b\x0c\x1b".find(c) => format!("\\{}", &"abvfe"[at..=at]),
            '\u{2028}' | '\u{2029}' => format!("\\u{:04x}", u32::from(c)),
            _ if c.is_control() && is_ruby => format!("\\u{:04X}", u32::from(c)),
            _ if c.is_control() => format!("\\x{:02x}", u32::from(c)),
            _ => c.to_string(),
        };
        format!("{quote}{}{quote}", text.char_indices().map(written).collect::<String>())
    }

    fn float(&self, value: f64) -> String {
        let scientific = format!("{value:e}");
        let (digits, exponent) = scientific.split_once('e').unwrap_or((&scientific, "0"));
        let exponent: i32 = exponent.parse().unwrap_or(0);
        match () {
            _ if self.floats.exponent_from != i32::MAX && (exponent < -4 || exponent >= self.floats.exponent_from) => {
                format!("{digits}e{exponent:+03}")
            }
            _ if value.fract() == 0.0 && self.floats.keeps_point => format!("{value:.1}"),
            _ => value.to_string(),
        }
    }
}

impl Value {
    /// A constant that the value can be. Unknown parts get harmless stand-ins, and a secret is what `secret` says.
    pub fn example(&self, secret: &str) -> serde_json::Value {
        self.example_within(&Cell::new(limits::PRINTED_NODES), secret)
    }

    fn example_within(&self, room: &Cell<usize>, secret: &str) -> serde_json::Value {
        use serde_json::json;
        let value =
            self.alternatives().iter().find(|value| value.kind() != Kind::Any).unwrap_or(&self.alternatives()[0]);
        let inner = |part: &Self| value.part(part).example_within(room, secret);
        let has_room = || room.replace(room.get().saturating_sub(1)) > 0;
        match value.shape() {
            Shape::List(list) => {
                let items = list.items.iter().chain(&list.rest).collect();
                let (shown, _) = representatives(items, limits::PRINTED_ITEMS, |item| item.behaviour());
                shown.into_iter().take_while(|_| has_room()).map(inner).collect()
            }
            Shape::Map(map) => {
                let entries = map.entries.iter().map(|(key, part)| (key.as_str(), part));
                let entries = entries.chain(map.rest.iter().map(|part| ("key", part))).collect();
                let (shown, _) = representatives(entries, limits::PRINTED_ITEMS, |(_, part)| part.behaviour());
                shown.into_iter().take_while(|_| has_room()).map(|(key, part)| (key, inner(part))).collect()
            }
            Shape::Unknown(Kind::List) => json!(["a", "b"]),
            Shape::Unknown(Kind::Map) => json!({"a": "b"}),
            Shape::Null => json!(null),
            _ if value.has_secret() => json!(secret),
            Shape::Bool(value) => json!(value),
            Shape::Int { value, .. } => json!(value),
            Shape::Float(value) => json!(value),
            Shape::Unknown(Kind::Bool) => json!(true),
            Shape::Unknown(Kind::Number) => json!(1),
            _ => json!(value.constant().as_deref().unwrap_or("text")),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn python_prints_as_its_repr() {
        let table = [
            (json!(["a", 1, true, null]), "['a', 1, True, None]"),
            (json!({"b": "it's", "a": "c:\\"}), r#"{'b': "it's", 'a': 'c:\\'}"#),
            (json!(1e6), "1000000.0"),
            (json!(1e16), "1e+16"),
            (json!(0.00001), "1e-05"),
        ];
        for (data, printed) in table {
            assert_eq!(Notation::PYTHON.print(&data), printed);
        }
    }
}
