//! Runs one value through a tag, before or after a fix, and asks the consumer what it reads.

use serde_json::Value as Json;

use super::effect::{Operation, Requote};
use super::usage::{OTHER, OWN, Place, Usage};
use crate::engine::NullBecomes;
use crate::escape::Escape;
use crate::formats::{Layer, Quotes};
use crate::render::{Outcome, carry_through};

/// `None` is Jinja's omitted value, which prints as nothing and which serialisers refuse.
pub(super) type Datum = Option<Json>;

/// What a tag writes. `None` when the render fails.
pub(super) fn written<'o>(
    usage: &Usage,
    mut value: Datum,
    operations: impl IntoIterator<Item = &'o Operation>,
    requote: Option<Requote>,
) -> Option<String> {
    let engine = usage.engine;
    let printed = |value: &Datum| value.as_ref().map_or_else(String::new, |data| engine.notation.print(data));
    for operation in operations {
        let text = match (operation, &value) {
            (Operation::Print, _) => printed(&value),
            (Operation::Join, _) => {
                let (before, after) = beside(&usage.places[requote?.depth]);
                before + &printed(&value) + &after
            }
            (Operation::BlankIfEmpty, _) => Some(printed(&value)).filter(|text| text != "\"\"").unwrap_or_default(),
            (Operation::Boolean { yes, no }, Some(Json::Bool(holds))) => (*if *holds { yes } else { no }).to_owned(),
            (Operation::Boolean { .. }, Some(Json::Null)) => engine.notation.inner_null.to_lowercase(),
            (Operation::Boolean { .. }, _) => printed(&value).to_lowercase(),
            (Operation::Escape(escape), Some(Json::String(text))) => escape.apply(text),
            (Operation::Escape(escape), _) if escape.serialises() => serialised(escape, value.as_ref()?),
            (Operation::Escape(escape), Some(Json::Null)) => match engine.fix_syntax.null_through(escape) {
                NullBecomes::Empty => escape.apply(""),
                NullBecomes::Nothing => String::new(),
                NullBecomes::Word => escape.apply(engine.notation.inner_null),
            },
            (Operation::Escape(escape), _) => escape.apply(&printed(&value)),
        };
        value = Some(text.into());
    }
    Some(Escape::Indent { width: usage.outer_indent, first: false, newline: false }.apply(&printed(&value)))
}

fn serialised(escape: &Escape, data: &Json) -> String {
    let has_items =
        data.as_array().is_some_and(|it| !it.is_empty()) || data.as_object().is_some_and(|it| !it.is_empty());
    if has_items { escape.serialise(data) } else { data.to_string() }
}

/// The token's text on both sides of the hole, with a letter for each other hole.
fn beside(place: &Place) -> (String, String) {
    let inside = place.inside().replace(OTHER, "x");
    let (before, after) = inside.split_once(OWN).unwrap_or_default();
    (before.to_owned(), after.to_owned())
}

/// What each dialect of the consumer reads in the hole's place. A format that we do not know takes the text as it is.
pub(super) fn read(usage: &Usage, text: &str, requote: Option<Requote>) -> Vec<Outcome> {
    let mut layers: Vec<Layer> = usage.places.iter().map(|place| place.layer(&place.token)).collect();
    let Some(Requote { depth, quotes, .. }) = requote else { return through(&layers, text) };
    let place = &usage.places[depth];
    if let Quotes::Add(quote) = quotes {
        layers[depth] = place.layer(&format!("{quote}{}{quote}", place.inside()));
        return through(&layers, text);
    }
    layers[depth] = place.layer(&OWN.to_string());
    let (outer, inner) = layers.split_at(depth + 1);
    let (before, after) = beside(place);
    let in_hole = |outcome| match outcome {
        Outcome::Text(whole) => {
            let rest = whole.trim_start().strip_prefix(before.trim_start()).or(whole.strip_prefix(before.trim()));
            let text = rest
                .and_then(|rest| rest.trim_end().strip_suffix(after.trim_end()).or(rest.strip_suffix(after.trim())));
            text.map_or_else(|| vec![Outcome::Spills(whole.clone())], |text| through(inner, text))
        }
        other => vec![other],
    };
    through(outer, text).into_iter().flat_map(in_hole).collect()
}

fn through(layers: &[Layer], text: &str) -> Vec<Outcome> {
    let as_taken = |(depth, outcome): (usize, Outcome)| match outcome {
        Outcome::Data(data) if !data.is_null() && layers[depth].wants.is_string() => {
            Outcome::Fault("refuses what is no string")
        }
        Outcome::Text(text) => Outcome::Text(text.trim().to_owned()),
        other => other,
    };
    carry_through(layers, OWN, text).into_iter().map(as_taken).collect()
}
