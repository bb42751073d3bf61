//! Values that a tool provides, such as a machine's facts, as a table describes them.

use serde::Deserialize;

use crate::tables::Words;
use crate::value::{Alphabet, Kind, Read, Shape, Source, Spot, Standing, Value};

/// With no field set, it is any value.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Description {
    /// The variables or fields that hold such a value.
    pub names: Words,
    kind: Option<Kind>,
    /// Text of letters, digits and these.
    spells: Option<String>,
    list_of: Option<Box<Self>>,
    map_of: Option<Box<Self>>,
    /// An object whose fields the host gives.
    handle: Option<String>,
    standing: Standing,
    reads: Option<Source>,
}

impl Description {
    pub fn value(&self) -> Value {
        let value = match self {
            Self { spells: Some(punctuation), .. } => Value::spelled_with(Alphabet::Only(punctuation.into())),
            Self { list_of: Some(item), .. } => Value::list(Vec::new(), Some(item.value())),
            Self { map_of: Some(item), .. } => Value::map(Vec::new(), Some(item.value())),
            Self { handle: Some(name), .. } => Value::of(Shape::Handle(name.into())),
            Self { kind, .. } => Value::unknown(kind.unwrap_or(Kind::Any)),
        };
        value.weakened(self.standing)
    }

    /// The value as today's data, which the expression `what` reads.
    pub fn read(&self, what: &str, spot: Spot) -> Value {
        let value = if self.handle.is_some() { self.value() } else { self.value().weakened(Standing::Data) };
        self.reads.into_iter().fold(value, |value, source| value.reading(Read::new(source, what, spot)))
    }
}

#[derive(Deserialize)]
pub(crate) struct Descriptions(pub Vec<Description>);

impl Descriptions {
    pub fn get(&self, name: &str) -> Option<&Description> {
        self.0.iter().find(|row| row.names.has(name))
    }
}
