//! JSON, spaced as each engine's library spaces it.

use serde_json::Value as Data;

use super::{around_marks, is_marked};
use crate::engine::{Notation, Strings};
use crate::escape::{Escape, JsonStyle};

#[derive(Clone, Copy)]
pub(crate) struct JsonLayout<'n> {
    pub style: JsonStyle,
    pub notation: &'n Notation,
    /// Of each level, where every item has a line.
    pub indent: Option<usize>,
    pub sorts_keys: bool,
}

impl<'n> JsonLayout<'n> {
    pub fn of(style: JsonStyle, notation: &'n Notation) -> Self {
        Self { style, notation, indent: style.pretty.then_some(2), sorts_keys: false }
    }

    pub fn write(&self, data: &Data) -> String {
        self.nested(data, 0)
    }

    fn nested(&self, data: &Data, depth: usize) -> String {
        let is_spaced = matches!(self.notation.strings, Strings::Python);
        let (open, items, close): (_, Vec<_>, _) = match data {
            Data::Array(items) => ('[', items.iter().map(|item| self.nested(item, depth + 1)).collect(), ']'),
            Data::Object(entries) => {
                let mut entries = Vec::from_iter(entries);
                if self.sorts_keys {
                    entries.sort_by_key(|(key, _)| *key);
                }
                let colon = if is_spaced || self.indent.is_some() { ": " } else { ":" };
                let entry = |(key, value): &(&String, &Data)| self.string(key) + colon + &self.nested(value, depth + 1);
                ('{', entries.iter().map(entry).collect(), '}')
            }
            Data::String(text) => return self.string(text),
            Data::Number(number) => return self.notation.serialised_number(number),
            _ => return data.to_string(),
        };
        match self.indent.filter(|_| !items.is_empty()) {
            Some(indent) => {
                let [outer, inner] = [depth, depth + 1].map(|depth| format!("\n{}", " ".repeat(depth * indent)));
                format!("{open}{inner}{}{outer}{close}", items.join(&format!(",{inner}")))
            }
            None => format!("{open}{}{close}", items.join(if is_spaced { ", " } else { "," })),
        }
    }

    fn string(&self, text: &str) -> String {
        let quoted = |text: &str| Escape::Json(self.style).apply(text);
        if !is_marked(text) {
            return quoted(text);
        }
        format!("\"{}\"", around_marks(text, |part| Escape::Unwrap.apply(&quoted(part))))
    }
}
