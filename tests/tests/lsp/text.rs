//! The tests' own arithmetic of positions, which shares nothing with the server's.

use serde_json::{Value, json};

#[derive(Clone, Copy, Debug)]
pub enum Unit {
    Utf8,
    Utf16,
    Char,
}

impl Unit {
    fn width(self, character: char) -> usize {
        match self {
            Self::Utf8 => character.len_utf8(),
            Self::Utf16 => character.len_utf16(),
            Self::Char => 1,
        }
    }
}

/// Each offset that a cursor can stand at, with its line and column.
pub fn stops(text: &str, unit: Unit) -> Vec<(usize, u64, u64)> {
    let (mut stops, mut line, mut column) = (vec![(0, 0, 0)], 0, 0);
    for (offset, character) in text.char_indices() {
        match character {
            '\r' if text[offset..].starts_with("\r\n") => continue,
            '\r' | '\n' => (line, column) = (line + 1, 0),
            _ => column += unit.width(character) as u64,
        }
        stops.push((offset + character.len_utf8(), line, column));
    }
    stops
}

pub fn position(text: &str, offset: usize, unit: Unit) -> Value {
    let (_, line, column) = stops(text, unit).into_iter().find(|stop| stop.0 == offset).unwrap();
    json!({"line": line, "character": column})
}

pub fn offset(text: &str, position: &Value, unit: Unit) -> usize {
    let stop = stops(text, unit).into_iter().find(|stop| position["line"] == stop.1 && position["character"] == stop.2);
    stop.unwrap_or_else(|| panic!("{position} is no place in {text:?}")).0
}

pub fn span(text: &str, range: &Value, unit: Unit) -> std::ops::Range<usize> {
    offset(text, &range["start"], unit)..offset(text, &range["end"], unit)
}
