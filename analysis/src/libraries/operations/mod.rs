//! What functions do to abstract values, apart from any engine's names for them.
//!
//! An operation keeps constants and the facts of each item and field. Where it cannot tell, it gives an unknown value.

pub(crate) mod alphabet;
pub(crate) mod commands;
pub(crate) mod data;
pub(crate) mod exact;
pub(crate) mod lists;
pub(crate) mod logic;
pub(crate) mod maps;
pub(crate) mod numbers;
pub(crate) mod outside;
pub(crate) mod paths;
pub(crate) mod regex;
mod sequence;
pub(crate) mod sets;
mod shorthand;
pub(crate) mod stores;
pub(crate) mod text;
pub(crate) mod volatile;

pub(crate) use sequence::Sequence;
use smol_str::SmolStr;

use crate::interpreter::Call;
use crate::value::{Alphabet, Kind, Shape, Standing, Value};

/// A value of this shape that comes from `input`, and has its name, standing and reads.
fn computed(shape: Shape, input: &Value) -> Value {
    Value::derived_as(shape, [input]).with(|facts| facts.alphabet = Alphabet::Unknown)
}

/// The constant that a value is, if nothing would be lost or leaked by using it in the value's place.
fn plain_constant(value: &Value) -> Option<SmolStr> {
    value.constant().filter(|_| !value.has_secret() && !value.has_reads())
}

fn can_be(value: &Value, kind: Kind) -> bool {
    value.alternatives().iter().any(|value| value.kind() == kind)
}

impl Call {
    /// An argument that is given and not null.
    pub fn given(&self, position: usize, name: &str) -> Option<&Value> {
        self.argument(position, name).filter(|value| value.kind() != Kind::Null)
    }

    pub fn flag(&self, position: usize, name: &str, default: bool) -> bool {
        let is_filled = |value: &Value| Some(!value.constant()?.is_empty() && value.integer() != Some(0));
        self.given(position, name).and_then(|value| value.boolean().or_else(|| is_filled(value))).unwrap_or(default)
    }

    /// `None` when it is given and not a constant.
    pub fn text(&self, position: usize, name: &str, default: &str) -> Option<SmolStr> {
        self.given(position, name).map_or_else(|| Some(default.into()), plain_constant)
    }

    /// `None` when it is given and not a constant.
    pub fn number(&self, position: usize, name: &str, default: i64) -> Option<i64> {
        self.given(position, name).map_or(Some(default), Value::integer)
    }

    /// The arguments after the first `count`.
    pub fn after(&self, count: usize) -> &[Value] {
        self.arguments.get(count..).unwrap_or_default()
    }

    /// A result for which other arguments than the subject were read as constants. A user may change those too.
    pub fn qualified(&self, result: Value) -> Value {
        let options = self.after(1).iter().chain(self.named.iter().map(|(_, value)| value));
        result.weakened(options.map(Value::standing).max().unwrap_or_default().min(Standing::Data))
    }
}

/// The position of an argument that can only be given by name.
pub(crate) const BY_NAME: usize = usize::MAX;
