//! Reads rendered output back as YAML data, for hosts whose further sites exist only there.
//!
//! It reports only limits: a layout is only one way through the template, so a line that YAML refuses is just left out.

mod build;
mod mend;
pub(crate) mod places;
#[cfg(test)]
mod tests;

use std::rc::Rc;

use renderlint_parser::yaml::{Schema, Style};
use smol_str::SmolStr;

use super::Planner;
use crate::Location;
use crate::tracker::Tracker;
use crate::value::{Kind, Value};

/// The documents of as many layouts as it takes to have every arm of every branch in one. What lies outside the
/// branches is in each of them: `Node::is_new` tells.
pub(crate) fn read_yaml(unit: &Tracker<'_>, output: &Value, schema: Schema) -> Vec<Node> {
    let mut seen = Default::default();
    Planner::to_read_back(unit, output).flat_map(|layout| build::documents(unit, &layout, schema, &mut seen)).collect()
}

/// Cheap to clone.
#[derive(Clone)]
pub(crate) struct Node {
    /// A scalar's place in the template, with its quotes and tags. A collection has that of its first scalar.
    pub at: Location,
    /// Today's data does not reach it.
    pub dormant: bool,
    /// No earlier document had it with the same content.
    pub is_new: bool,
    data: Data,
}

#[derive(Clone)]
enum Data {
    /// With its text and style, when it is literal text alone.
    Scalar(Value, Option<(SmolStr, Style)>),
    List(Rc<[Node]>),
    Map(Rc<[(Node, Node)]>),
}

impl Node {
    /// A hole that is a whole scalar keeps its value and type, also through a serialiser. A block scalar is output.
    pub fn value(&self) -> Value {
        match &self.data {
            Data::Scalar(value, _) => value.clone(),
            Data::List(items) => Value::list(items.iter().map(Self::value).collect(), None).defined_at(self.at),
            Data::Map(entries) => {
                Value::keyed(entries.iter().map(|(key, value)| (key.text(), value.value()))).defined_at(self.at)
            }
        }
    }

    /// The text and style of a scalar that has no hole.
    pub fn literal(&self) -> Option<(&str, Style)> {
        let Data::Scalar(_, literal) = &self.data else { return None };
        literal.as_ref().map(|(text, style)| (text.as_str(), *style))
    }

    /// A scalar's text, if it is always the same.
    pub fn text(&self) -> Option<SmolStr> {
        let Data::Scalar(value, _) = &self.data else { return None };
        self.literal().map(|(text, _)| text.into()).or_else(|| value.constant())
    }

    /// Of a list, or of a hole that holds one. A last item may stand for any number of unknown ones.
    pub fn items(&self) -> Vec<Self> {
        match &self.data {
            Data::List(items) => items.to_vec(),
            _ => self.parts(Kind::List).map(|(_, item)| item).collect(),
        }
    }

    /// Of a map, or of a hole that holds one, with every repeat of a key. A key without text may stand for any number.
    pub fn entries(&self) -> Vec<(Self, Self)> {
        match &self.data {
            Data::Map(entries) => entries.to_vec(),
            _ => self.parts(Kind::Map).collect(),
        }
    }

    /// The last value of a key.
    pub fn get(&self, key: &str) -> Option<Self> {
        self.entries().into_iter().rev().find(|(name, _)| name.text().as_deref() == Some(key)).map(|(_, value)| value)
    }

    fn holding(&self, value: Value) -> Self {
        Self { data: Data::Scalar(value, None), ..*self }
    }

    fn parts(&self, kind: Kind) -> impl Iterator<Item = (Self, Self)> {
        let all = if let Data::Scalar(value, _) = &self.data { value.alternatives() } else { &[] };
        let items = Value::one_of(all.iter().filter(|value| value.kind() == kind).cloned()).items();
        let rest = items.rest.map(|rest| (Value::unknown(Kind::Any), rest));
        items.known.into_iter().chain(rest).map(|(key, item)| (self.holding(key), self.holding(item)))
    }
}
