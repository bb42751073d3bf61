//! Strings that are built from parts, and that a second reader takes apart wherever they are written.

use renderlint_parser::ast::Name;
use rustc_hash::FxHashSet;

use crate::formats::{COMPOSE_VALUE, Format, JSON, URL};
use crate::value::{Identity, Kind, Piece, Shape, Value};

#[derive(Default)]
pub(crate) struct Built {
    /// Each holds a secret, and comes with the format that it is read in.
    pub strings: Vec<(Value, &'static Format)>,
    seen: FxHashSet<Identity>,
}

impl Built {
    pub fn find(&mut self, value: &Value) {
        for value in value.alternatives().iter().filter(|value| value.has_secret()) {
            if !self.seen.insert(value.identity()) {
                continue;
            }
            match value.shape() {
                Shape::Escaped(escaped) => {
                    if escaped.escape.serialises() && is_compose_file(&escaped.inner) {
                        self.find_compose_values(&escaped.inner.field("services"));
                    }
                    self.find(&escaped.inner);
                }
                Shape::List(_) | Shape::Map(_) => parts(value).for_each(|part| self.find(part)),
                Shape::Text(text) if !text.is_output && is_json(&text.pieces) => {
                    self.strings.push((value.clone(), &JSON))
                }
                Shape::Text(text) if has_url(&text.pieces) => self.strings.push((value.clone(), &URL)),
                Shape::Text(text) => Piece::holes(&text.pieces).for_each(|hole| self.find(&hole.value)),
                _ => {}
            }
        }
    }

    fn find_compose_values(&mut self, data: &Value) {
        data.walk(|whole| {
            let is_secret_text = |value: &&Value| value.has_secret() && !matches!(value.kind(), Kind::List | Kind::Map);
            let texts: Vec<Value> = match whole.shape() {
                Shape::Map(map) => {
                    let placed = |(key, value): &(Name, Value)| {
                        let spot = map.secret_spots.iter().find(|(own, _)| own == key).map(|(_, spot)| *spot);
                        let value = Some(value).filter(is_secret_text)?.clone();
                        Some(spot.map_or(value.clone(), |spot| Value::string(vec![Piece::operand(value, spot)])))
                    };
                    map.entries.iter().filter_map(placed).collect()
                }
                _ => parts(whole).filter(is_secret_text).cloned().collect(),
            };
            self.strings.extend(texts.into_iter().map(|text| (text, &COMPOSE_VALUE)));
            whole.has_secret() && matches!(whole.shape(), Shape::List(_) | Shape::Map(_) | Shape::OneOf(_))
        });
    }
}

fn parts(collection: &Value) -> impl Iterator<Item = &Value> {
    let (items, entries, rest) = match collection.shape() {
        Shape::List(list) => (&list.items[..], &[][..], list.rest.as_ref()),
        Shape::Map(map) => (&[][..], &map.entries[..], map.rest.as_ref()),
        _ => Default::default(),
    };
    items.iter().chain(entries.iter().map(|(_, value)| value)).chain(rest)
}

/// Its `services` are a map, and one of them has an image.
fn is_compose_file(data: &Value) -> bool {
    let has_image = |service: &Value| matches!(service.shape(), Shape::Map(it) if it.get("image").is_some());
    data.alternatives().iter().any(|data| {
        let services = if let Shape::Map(map) = data.shape() { map.get("services") } else { None };
        services.is_some_and(|services| matches!(services.shape(), Shape::Map(_)) && parts(services).any(has_image))
    })
}

fn literal(piece: &Piece) -> Option<smol_str::SmolStr> {
    match piece {
        Piece::Literal(text, _) => Some(text.clone()),
        Piece::Hole(hole) => hole.value.constant(),
        _ => None,
    }
}

fn is_json(pieces: &[Piece]) -> bool {
    let opens = |text: &str| {
        let inside = text.trim_start_matches([' ', '\n', '[']).strip_prefix('{');
        inside.is_some_and(|inside| inside.trim_start().starts_with('"'))
    };
    pieces.first().and_then(literal).is_some_and(|first| opens(&first))
        && pieces.last().and_then(literal).is_some_and(|last| last.trim_end().ends_with(['}', ']']))
}

fn has_url(pieces: &[Piece]) -> bool {
    let starts_url = |piece: &Piece| matches!(piece, Piece::Hole(hole) if hole.value.constant().is_some_and(|text| text.ends_with("://")));
    Piece::leaves(pieces).any(|piece| matches!(piece, Piece::Literal(text, _) if text.contains("://")))
        || pieces.iter().any(starts_url)
}
