//! Abstract values: all that a variable or expression can be, with the facts that rules judge.

mod access;
mod alike;
mod assumptions;
mod basis;
mod combine;
mod condition;
mod data;
mod facts;
mod map;
mod naming;
pub(crate) mod order;
mod passes;
mod reach;
mod taint;
mod text;

use std::cell::Cell;
use std::num::NonZeroU32;
use std::rc::Rc;
use std::sync::Arc;

pub(crate) use access::Items;
pub(crate) use alike::representatives;
pub(crate) use assumptions::Assumptions;
pub(crate) use basis::{Basis, Derivation, Key, SettingPath};
pub(crate) use condition::{Ask, Condition, Test, Tested};
pub(crate) use data::{from_yaml, is_placeholder};
pub(crate) use facts::{Alphabet, Facts, Mark, Misprint, Read, Reads, Secret, Source, Standing};
pub(crate) use map::Map;
pub(crate) use passes::{Course, Passes, Position};
pub use reach::MadeUp;
pub(crate) use reach::Reach;
use renderlint_parser::Embedding;
use renderlint_parser::ast::{self, Name};
use smol_str::SmolStr;
use taint::Summary;
pub(crate) use text::{Arm, Binding, Branch, Escaped, Hole, Piece, Repeat, Spot, Text};

use crate::escape::Escape;
use crate::limits::{self, Limit};
use crate::{FileId, Location};

/// Immutable, and cheap to clone.
#[derive(Clone, Debug)]
pub(crate) struct Value {
    node: Rc<Node>,
    /// It differs with each read, so it lies outside the node, which all reads share.
    used_at: Option<Location>,
}

/// See `Value::identity`.
pub(crate) type Identity = (usize, Option<Location>);

#[derive(Clone, Debug)]
struct Node {
    shape: Shape,
    facts: Facts,
    basis: Option<Basis>,
    /// Of the shape's parts alone.
    inside: Summary,
    /// Of the shape alone, once it has been asked for.
    behaviour: Cell<Option<NonZeroU32>>,
}

#[derive(Clone, Debug)]
pub(crate) enum Shape {
    /// With the standing `Data`: nothing in the repository defines it, but a user may.
    Undefined,
    Unknown(Kind),
    Null,
    Bool(bool),
    /// `octal` is true when it was written with a leading zero.
    Int {
        value: i64,
        octal: bool,
    },
    Float(f64),
    Str(SmolStr),
    List(Rc<List>),
    Map(Rc<Map>),
    Text(Rc<Text>),
    Escaped(Rc<Escaped>),
    /// Two or more, none of them a `OneOf`. The facts are on each of them.
    OneOf(Rc<[Value]>),
    Function(Rc<Closure>),
    /// One of the host's own objects, by a dotted name. The host gives its fields, and its table the calls.
    Handle(Name),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
pub(crate) enum Kind {
    Any,
    Null,
    Bool,
    Number,
    Text,
    List,
    Map,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct List {
    pub items: Vec<Value>,
    /// Stands for any number of further items.
    pub rest: Option<Value>,
}

#[derive(Clone, Debug)]
pub(crate) struct Closure {
    pub function: Arc<ast::Function>,
    pub file: FileId,
    pub embedding: Embedding,
    /// The names of the template that it was imported from.
    pub module: Option<Rc<Map>>,
}

impl Shape {
    /// `Any` unless every alternative agrees.
    pub fn kind(&self) -> Kind {
        match self {
            Self::Unknown(kind) => *kind,
            Self::Null => Kind::Null,
            Self::Bool(_) => Kind::Bool,
            Self::Int { .. } | Self::Float(_) => Kind::Number,
            Self::Str(_) | Self::Text(_) | Self::Escaped(_) => Kind::Text,
            Self::List(_) => Kind::List,
            Self::Map(_) => Kind::Map,
            Self::OneOf(values) => {
                let first = values[0].kind();
                if values.iter().all(|value| value.kind() == first) { first } else { Kind::Any }
            }
            Self::Undefined | Self::Function(_) | Self::Handle(_) => Kind::Any,
        }
    }
}

impl Value {
    #[inline]
    pub fn new(shape: Shape, facts: Facts) -> Self {
        let inside = Summary::of(&shape);
        // A loop can wrap a value without end, and every walk over values recurses.
        if inside.is_too_deep() {
            return Self::past(limits::VALUE_DEPTH);
        }
        let node = Node { shape, facts, basis: None, inside, behaviour: Cell::new(None) };
        Self { node: Rc::new(node), used_at: None }
    }

    /// Stands for what a limit left out. The limit is reported where this reaches an output.
    pub fn past(limit: &'static Limit) -> Self {
        Self::unknown(Kind::Any).weakened(Standing::Vague).reading(Read::past(limit))
    }

    pub fn of(shape: Shape) -> Self {
        Self::new(shape, Facts::default())
    }

    pub fn unknown(kind: Kind) -> Self {
        Self::of(Shape::Unknown(kind))
    }

    /// A variable that nothing in the repository defines.
    pub fn absent() -> Self {
        Self::new(Shape::Undefined, Facts { standing: Standing::Data, ..Facts::default() })
    }

    /// Unknown text of a known alphabet.
    pub fn spelled_with(alphabet: Alphabet) -> Self {
        Self::new(Shape::Unknown(Kind::Text), Facts { alphabet, ..Facts::default() })
    }

    pub fn str(text: impl Into<SmolStr>) -> Self {
        Self::of(Shape::Str(text.into()))
    }

    pub fn int(value: i64) -> Self {
        Self::of(Shape::Int { value, octal: false })
    }

    pub fn list(items: Vec<Self>, rest: Option<Self>) -> Self {
        Self::of(Shape::List(Rc::new(List { items, rest })))
    }

    pub fn map(entries: Vec<(Name, Self)>, rest: Option<Self>) -> Self {
        Self::of(Shape::Map(Rc::new(Map::new(entries, rest))))
    }

    /// What a template or macro wrote.
    pub fn output(pieces: Vec<Piece>) -> Self {
        Self::of(Shape::Text(Rc::new(Text { pieces, is_output: true })))
    }

    pub fn escaped(&self, escape: Escape, call: Spot, operand: Spot) -> Self {
        Self::of(Shape::Escaped(Rc::new(Escaped { inner: self.clone(), escape, call, operand })))
    }

    pub fn shape(&self) -> &Shape {
        &self.node.shape
    }

    /// Empty for a `OneOf`: see `alternatives`.
    pub fn facts(&self) -> &Facts {
        &self.node.facts
    }

    /// Each thing that the value can be: itself, unless it is a `OneOf`.
    pub fn alternatives(&self) -> &[Self] {
        match self.shape() {
            Shape::OneOf(values) => values,
            _ => std::slice::from_ref(self),
        }
    }

    /// Applies `change` to each alternative.
    pub fn each(&self, mut change: impl FnMut(&Self) -> Self) -> Self {
        match self.shape() {
            Shape::OneOf(_) => self.each_of_several(&mut change),
            _ => change(self),
        }
    }

    fn each_of_several(&self, change: &mut dyn FnMut(&Self) -> Self) -> Self {
        let changed: Vec<Self> = self.alternatives().iter().map(change).collect();
        let is_same = changed.iter().zip(self.alternatives()).all(|(new, old)| new.is(old));
        if is_same { self.clone() } else { Self::one_of(changed) }
    }

    /// Changes the facts of each alternative. Only a node that is shared is copied.
    pub fn with(mut self, change: impl Fn(&mut Facts)) -> Self {
        self.change(&change);
        self
    }

    fn change(&mut self, change: &dyn Fn(&mut Facts)) {
        let node = self.own_node();
        let Shape::OneOf(values) = &mut node.shape else { return change(&mut node.facts) };
        Rc::make_mut(values).iter_mut().for_each(|value| value.change(change));
        (node.inside, node.behaviour) = (Summary::of(&node.shape), Cell::new(None));
    }

    fn own_node(&mut self) -> &mut Node {
        Rc::make_mut(&mut self.node)
    }

    /// The expression that last named it, such as `db.password`. `None` for a `OneOf`, as with `facts`.
    pub fn used_at(&self) -> Option<Location> {
        self.used_at
    }

    /// Sets `used_at` on each alternative.
    pub fn used(mut self, at: Option<Location>) -> Self {
        if !matches!(self.shape(), Shape::OneOf(_)) {
            self.used_at = at;
        } else if self.alternatives().iter().any(|value| value.used_at != at)
            && let Shape::OneOf(values) = &mut self.own_node().shape
        {
            Rc::make_mut(values).iter_mut().for_each(|value| value.used_at = at);
        }
        self
    }

    /// Another shape with the same facts.
    pub fn reshaped(&self, shape: Shape) -> Self {
        Self { used_at: self.used_at, ..Self::new(shape, self.facts().clone()) }
    }

    pub fn defined_at(self, at: Location) -> Self {
        let is_defined = self.alternatives().iter().all(|value| value.facts().origin.is_some());
        if is_defined { self } else { self.with(|facts| facts.origin = facts.origin.or(Some(at))) }
    }

    /// Trusts the value no more than `standing`.
    pub fn weakened(self, standing: Standing) -> Self {
        let is_weak = self.alternatives().iter().all(|value| value.facts().standing >= standing);
        if is_weak { self } else { self.with(|facts| facts.standing = facts.standing.max(standing)) }
    }

    pub fn secret(self, secret: &Rc<Secret>) -> Self {
        self.with(|facts| facts.secret = Some(secret.clone()))
    }

    pub fn reading(self, read: Read) -> Self {
        let read = Rc::new(read);
        self.with(|facts| facts.reads.add(read.clone()))
    }

    pub fn depending_on(self, reads: &Reads) -> Self {
        if reads.is_empty() { self } else { self.with(|facts| facts.reads.extend(reads)) }
    }

    /// The weakest standing of its alternatives, through any escapes.
    #[inline]
    pub fn standing(&self) -> Standing {
        match self.shape() {
            Shape::OneOf(_) | Shape::Escaped(_) => self.weakest_inside(),
            _ => self.facts().standing,
        }
    }

    fn weakest_inside(&self) -> Standing {
        let of = |value: &Self| match value.shape() {
            Shape::Escaped(escaped) => escaped.inner.standing().max(value.facts().standing),
            _ => value.facts().standing,
        };
        self.alternatives().iter().map(of).max().unwrap_or_default()
    }

    pub fn kind(&self) -> Kind {
        self.shape().kind()
    }

    /// Whether both are the very same value. With `identity`, it serves as a cache key.
    pub fn is(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.node, &other.node) && self.used_at == other.used_at
    }

    /// Equal for values that share one list, map, text or escape, whatever their own facts.
    pub fn identity(&self) -> Identity {
        let shared = match self.shape() {
            Shape::List(list) => Rc::as_ptr(list).addr(),
            Shape::Map(map) => Rc::as_ptr(map).addr(),
            Shape::Text(text) => Rc::as_ptr(text).addr(),
            Shape::Escaped(escaped) => Rc::as_ptr(escaped).addr(),
            _ => return (Rc::as_ptr(&self.node).addr(), self.used_at),
        };
        (shared, None)
    }
}
