//! How far a recursive macro or template is followed.

use crate::value::{Shape, Standing, Value};

/// The calls that are running, each with how deep the known data in each of its arguments goes.
pub(crate) struct Calls<K>(Vec<(K, Vec<usize>)>);

impl<K> Default for Calls<K> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

/// Whether a value is a part of today's data, and not one that we made up to follow an arm.
fn is_known(value: &Value) -> bool {
    value.alternatives().iter().any(|value| {
        let is_blank = matches!(value.shape(), Shape::Unknown(_) | Shape::Undefined);
        value.facts().standing <= Standing::Data && (!is_blank || value.has_secret() || value.has_reads())
    })
}

impl<K: PartialEq> Calls<K> {
    /// Starts a call, unless `free` of them are running and have shown all of its text. One that goes down into known
    /// data is always followed, since that comes to an end.
    pub fn enter(&mut self, callee: K, free: usize, arguments: impl FnOnce() -> Vec<Value>) -> bool {
        let running = || self.0.iter().filter(|(running, _)| *running == callee).map(|(_, depths)| depths);
        let arguments = running().next().map(|_| arguments()).unwrap_or_default();
        let depths: Vec<_> = arguments.iter().map(Value::nesting).collect();
        let descends = |outer: &Vec<usize>| {
            depths.iter().sum::<usize>() < outer.iter().sum()
                && arguments.iter().zip(outer).any(|(value, &depth)| value.nesting() < depth && is_known(value))
        };
        let is_followed = running().count() < free || running().next_back().is_some_and(descends);
        self.0.extend(is_followed.then_some((callee, depths)));
        is_followed
    }

    pub fn leave(&mut self) {
        self.0.pop();
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}
