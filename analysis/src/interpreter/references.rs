//! Records what each name in the code stands for, or that it stands for nothing.

use renderlint_parser::ast::Name;

use super::Interpreter;
use crate::Location;
use crate::tracker::{NameKind, Unresolved};
use crate::value::Value;

/// Fewer letters than this are too few to tell a slip from another name.
const SHORTEST: usize = 4;

impl Interpreter<'_> {
    pub(super) fn resolved(&self, at: Location, value: &Value) {
        if self.unit.wants_links(at.file) {
            value.alternatives().iter().filter_map(|value| value.facts().origin).for_each(|to| self.unit.link(at, to));
        }
    }

    /// `known` gives the names that would have resolved. True if the engine is sure to refuse this one.
    pub fn unresolved(&self, kind: NameKind, name: &Name, at: Location, known: impl FnOnce() -> Vec<Name>) -> bool {
        let refusal = if kind == NameKind::Variable { self.scope.refusal() } else { None };
        if !self.trial && (refusal.is_some() || self.unit.wants_links(at.file)) {
            let slips = known().into_iter().map(|known| (strsim::osa_distance(name, &known), known));
            let nearest = slips.filter(|(slips, _)| (1..=name.len() / SHORTEST).contains(slips)).min();
            let (name, nearest, reached) = (name.clone(), nearest.map(|it| it.1), self.reached.clone());
            self.unit.add_unresolved(Unresolved { at, kind, name, nearest, reached, refusal });
        }
        refusal.is_some()
    }

    /// Every variable that the running code can see.
    pub(super) fn names(&self) -> Vec<Name> {
        self.bindings().into_iter().map(|(name, _)| name).chain(self.scope.names(self)).collect()
    }
}
