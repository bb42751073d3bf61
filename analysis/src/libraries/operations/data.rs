//! Writing and reading JSON and YAML.

use renderlint_parser::yaml::{self, Node, Schema, Typed};

use super::{plain_constant, text};
use crate::escape::{Escape, Flow, JsonStyle};
use crate::interpreter::{Call, Interpreter};
use crate::limits;
use crate::value::{Alphabet, Kind, Shape, Standing, Value};

pub(crate) const PRETTY_JSON: Escape = Escape::Json(JsonStyle { ascii: false, also: "", pretty: true });
/// In block style, with a line break at its end, and without.
pub(crate) const YAML: Escape = Escape::Yaml { final_newline: true, flow: Flow::Never };
pub(crate) const TRIMMED_YAML: Escape = Escape::Yaml { final_newline: false, flow: Flow::Never };

/// The subject through a serialiser. One that `sorts_keys` does not depend on the order of a map.
pub(crate) fn serialised(call: &Call, escape: Escape, sorts_keys: bool) -> Value {
    let subject = call.subject().each(|value| match value.kind() {
        Kind::Map if sorts_keys && value.has_reads() => value.clone().with(|it| it.reads = it.reads.without_order()),
        _ => value.clone(),
    });
    subject.escaped(escape, call.spot, call.spot_of(0))
}

/// The data that a string of JSON or YAML holds. Unknown data is no secret as a whole: its keys' names tell.
pub(crate) fn parsed(interpreter: &Interpreter<'_>, call: &Call, schema: Schema) -> Value {
    call.subject().each(|value| {
        let data = match value.kind() {
            Kind::Text => written(value).or_else(|| read(interpreter, call, value, schema)),
            Kind::Any => None,
            _ => Some(value.clone()),
        };
        data.unwrap_or_else(|| {
            Value::derived(Kind::Any, [value]).with(|facts| facts.secret = None).weakened(Standing::Data)
        })
    })
}

/// What a serialiser was given to write this string.
fn written(value: &Value) -> Option<Value> {
    match value.shape() {
        Shape::Escaped(escaped) if escaped.escape.serialises() => Some(value.part(&escaped.inner)),
        Shape::Escaped(escaped) if escaped.escape.is_layout() => written(&value.part(&escaped.inner)),
        _ => written(&text::unwrapped(value)?),
    }
}

fn read(interpreter: &Interpreter<'_>, call: &Call, value: &Value, schema: Schema) -> Option<Value> {
    let text = plain_constant(value).filter(|text| interpreter.unit.spend(text.len() as u32 / 8, call.spot.at))?;
    let mut reader = Reader { interpreter, schema, fuel: limits::PARSED_NODES };
    let data = reader.value(yaml::parse(&text).ok()?.first()?)?;
    Some(data.weakened(value.standing()).defined_at(value.subject().facts().origin.unwrap_or(call.spot.at)))
}

/// Unlike the nodes of a data file, these have no place in any file.
struct Reader<'r, 'a> {
    interpreter: &'r Interpreter<'a>,
    schema: Schema,
    fuel: u32,
}

impl Reader<'_, '_> {
    fn value(&mut self, node: &Node) -> Option<Value> {
        self.fuel = self.fuel.checked_sub(1)?;
        Some(match (&node.kind, node.typed(self.schema)) {
            (yaml::Kind::List(items), _) => {
                Value::list(items.iter().map(|item| self.value(item)).collect::<Option<_>>()?, None)
            }
            (yaml::Kind::Map(entries), _) => {
                let entries = entries.iter().map(|(key, value)| Some((Value::str(key.text()?), self.value(value)?)));
                let entries: Vec<_> = entries.collect::<Option<_>>()?;
                self.interpreter.map_of(entries)
            }
            (_, Some(Typed::Null)) => Value::of(Shape::Null),
            (_, Some(Typed::Bool(holds))) => Value::of(Shape::Bool(holds)),
            (_, Some(Typed::Int { value, octal })) => Value::of(Shape::Int { value, octal }),
            (_, Some(Typed::Float(value))) => Value::of(Shape::Float(value)),
            (_, Some(Typed::Date)) => Value::spelled_with(Alphabet::only("-")),
            _ => Value::str(node.text()?),
        })
    }
}
