//! Records what each name in the code stands for, or that it stands for nothing.

use renderlint_parser::ast::{Expr, Name};

use super::Interpreter;
use crate::Location;
use crate::evidence::slips;
use crate::tracker::{BadName, Fault, NameKind, Refusal, Unresolved};
use crate::value::{Condition, Value};

/// `holder.key` in the code.
pub(crate) struct FieldRead<'r> {
    pub holder: &'r Value,
    pub key: &'r Name,
    pub value: &'r Value,
    pub at: Location,
    /// The holder's expression.
    pub of: &'r Expr,
    /// The field that is read from this one in turn, with no parentheses between.
    pub next: Option<&'r Name>,
}

impl Interpreter<'_> {
    pub(super) fn resolved(&self, at: Location, value: &Value) {
        if self.unit.wants_links(at.file) {
            value.alternatives().iter().filter_map(|value| value.facts().origin).for_each(|to| self.unit.link(at, to));
        }
    }

    pub(super) fn note_read(&self, read: FieldRead<'_>) {
        if !self.trial {
            self.scope.field_read(self, &read);
        }
    }

    /// Reports a name as wrong where the running code is reached, and the name's own condition holds.
    pub fn report(&self, name: BadName) {
        if !self.trial && !self.is_rescued {
            let is_sure = matches!(name.reached, Condition::Always(true)) && name.evidence.is_none();
            if is_sure && !matches!(name.fault, Fault::Tolerated | Fault::Unread) {
                self.unit.note_refusal(&name.name);
            }
            self.unit.add_bad_name(BadName { reached: self.condition().and(name.reached), ..name });
        }
    }

    /// `known` gives the names that would have resolved. True if the engine is sure to refuse this one.
    pub fn unresolved(&self, kind: NameKind, name: &Name, at: Location, known: impl Fn() -> Vec<Name>) -> bool {
        let refusal = if kind == NameKind::Variable { self.scope.refusal() } else { None };
        if let Some(Refusal { call, advice }) = refusal {
            let bad = BadName {
                advice: Some(advice.to_owned()),
                reach: Some(Default::default()),
                ..BadName::new(kind, name.clone(), at, Fault::NotInMap)
            };
            self.unit.note_refusal(name);
            self.unit.add_bad_name(bad.near(self.unit, known()).relating(call, "rendered here"));
        }
        if !self.trial && self.unit.wants_links(at.file) && !self.unit.is_query() {
            let nearest = slips::nearest(name, known()).map(|nearest| nearest.name);
            self.unit.add_unresolved(Unresolved { at, kind, name: name.clone(), nearest, reached: self.condition() });
        }
        refusal.is_some()
    }

    /// Every variable that the running code can see.
    pub fn names(&self) -> Vec<Name> {
        self.bindings().into_iter().map(|(name, _)| name).chain(self.scope.names(self)).collect()
    }
}
