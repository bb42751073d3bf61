//! Builds the tree of one layout, and puts the holes back.

use std::hash::{BuildHasher, Hash, Hasher};
use std::ops::Range;
use std::rc::Rc;

use renderlint_parser::yaml::{self, Schema, Style, Typed};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::places::Places;
use super::{Data, Node, mend};
use crate::escape::Escape;
use crate::formats::HoleId;
use crate::layout::Layout;
use crate::tracker::Tracker;
use crate::value::{Hole, Kind, Misprint, Piece, Read, Shape, Spot, Value, from_yaml};

/// `seen` holds a fingerprint of each node of earlier layouts.
pub(super) fn documents(unit: &Tracker<'_>, layout: &Layout, schema: Schema, seen: &mut FxHashSet<u64>) -> Vec<Node> {
    let (text, spread) = mend::with_stand_ins(&layout.text);
    let places = Places::new(unit, layout);
    let mut builder = Builder { unit, layout, schema, places, spread, seen, fresh: Vec::new(), base: 0 };
    let mut documents = Vec::new();
    let give_up = || layout.runs.iter().take(1).for_each(|run| unit.past(crate::limits::BLANKED_LINES, run.at));
    for (base, document) in mend::parse(&text, give_up) {
        builder.base = base;
        documents.push(builder.node(&document));
    }
    let fresh = builder.fresh;
    seen.extend(fresh);
    documents
}

struct Builder<'b> {
    unit: &'b Tracker<'b>,
    layout: &'b Layout,
    schema: Schema,
    places: Places,
    spread: FxHashMap<usize, HoleId>,
    seen: &'b FxHashSet<u64>,
    fresh: Vec<u64>,
    base: usize,
}

impl Builder<'_> {
    fn range(&self, node: &yaml::Node) -> Range<usize> {
        self.base + node.span.start as usize..self.base + node.span.end as usize
    }

    fn node(&mut self, node: &yaml::Node) -> Node {
        let range = self.range(node);
        let (at, dormant) = self.places.of(&range);
        let is_new = self.is_new(&range);
        let data = match &node.kind {
            yaml::Kind::Scalar(scalar) => self.scalar(node, scalar, at),
            yaml::Kind::List(items) => Data::List(items.iter().flat_map(|item| self.items(item)).collect()),
            yaml::Kind::Map(entries) => Data::Map(entries.iter().flat_map(|entry| self.entries(entry)).collect()),
        };
        let first = match &data {
            Data::List(items) => items.first(),
            Data::Map(entries) => entries.first().map(|(key, _)| key),
            Data::Scalar(..) => None,
        };
        Node { at: first.map_or(at, |first| first.at), dormant, is_new, data }
    }

    fn is_new(&mut self, range: &Range<usize>) -> bool {
        let mut hasher = FxBuildHasher.build_hasher();
        self.places.within(range).iter().for_each(|stretch| stretch.at.hash(&mut hasher));
        let holes = HoleId::all_in(self.layout.text.get(range.clone()).unwrap_or_default());
        holes.for_each(|(_, id)| self.layout.hole(id).map(Rc::as_ptr).hash(&mut hasher));
        self.fresh.push(hasher.finish());
        !self.seen.contains(&hasher.finish())
    }

    /// The hole that a null stands in for.
    fn spread(&mut self, null: &yaml::Node) -> Option<Node> {
        let hole = self.layout.hole(*self.spread.get(&self.range(null).start).filter(|_| null.text().is_some())?)?;
        let value = as_data(&hole.value);
        Some(self.node(null).holding(value))
    }

    fn items(&mut self, item: &yaml::Node) -> Vec<Node> {
        match self.spread(item) {
            Some(hole) if hole.value().kind() == Kind::List => hole.items(),
            Some(hole) => vec![hole.holding(hole.value().any_item())],
            None => vec![self.node(item)],
        }
    }

    fn entries(&mut self, (key, value): &(yaml::Node, yaml::Node)) -> Vec<(Node, Node)> {
        match self.spread(key) {
            Some(hole) if hole.value().kind() == Kind::Map => hole.entries(),
            Some(hole) => vec![(hole.holding(Value::unknown(Kind::Any)), hole.holding(hole.value().any_item()))],
            None => vec![(self.node(key), self.node(value))],
        }
    }

    fn scalar(&self, node: &yaml::Node, scalar: &yaml::Scalar, at: crate::Location) -> Data {
        let is_block = matches!(scalar.style, Style::Literal | Style::Folded);
        let pieces = self.layout.pieces(&scalar.text, at, if is_block { &unindented } else { &Rc::clone });
        let written = HoleId::all_in(&scalar.text).next().is_none().then(|| (scalar.text.clone(), scalar.style));
        let value = match pieces.as_slice() {
            _ if is_block => Value::output(pieces).defined_at(at),
            _ if written.is_some() => {
                let typed = from_yaml(node, at.file, self.schema, self.unit.policy, &mut |_| None);
                typed.with(|facts| facts.origin = Some(at))
            }
            [Piece::Hole(hole)] if scalar.style == Style::Plain => as_data(&retyped(hole, self.schema)),
            [Piece::Hole(hole)] => hole.value.clone(),
            _ => Value::concat(pieces).defined_at(at),
        };
        Data::Scalar(value, written)
    }
}

/// The hole's value, where YAML reads a bare string as a boolean or as null.
fn retyped(hole: &Hole, schema: Schema) -> Value {
    hole.value.each(|value| match value.shape() {
        Shape::Str(text) if !value.has_secret() => match yaml::resolve(text, schema) {
            Typed::Bool(holds) if text.eq_ignore_ascii_case(&holds.to_string()) => value.reshaped(Shape::Bool(holds)),
            Typed::Bool(holds) => {
                let read = Read::misprint(Misprint::Switch, value.facts(), Spot::at(hole.tag));
                value.reshaped(Shape::Bool(holds)).reading(read)
            }
            Typed::Null => value.reshaped(Shape::Null),
            _ => value.clone(),
        },
        _ => value.clone(),
    })
}

/// The value that YAML gets back from what a serialiser wrote.
fn as_data(value: &Value) -> Value {
    value.each(|value| {
        let Shape::Escaped(escaped) = value.shape() else { return value.clone() };
        let inner = match &escaped.escape {
            escape if escape.is_layout() => as_data(&escaped.inner),
            escape if escape.serialises() || matches!(escape, Escape::Quoted | Escape::Wrap('"' | '\'')) => {
                escaped.inner.clone()
            }
            _ => return value.clone(),
        };
        with_facts_of(inner, value)
    })
}

/// The block scalar consumes the indentation that the hole adds.
fn unindented(hole: &Rc<Hole>) -> Rc<Hole> {
    match hole.value.shape() {
        Shape::Escaped(escaped) if matches!(escaped.escape, Escape::Indent { .. }) => {
            let value = with_facts_of(escaped.inner.clone(), &hole.value);
            Rc::new(Hole { value, tag: hole.tag, spot: escaped.operand })
        }
        _ => hole.clone(),
    }
}

fn with_facts_of(inner: Value, outer: &Value) -> Value {
    let facts = outer.facts();
    let inner = inner.weakened(facts.standing).depending_on(&facts.reads);
    facts.secret.iter().fold(inner, Value::secret)
}
