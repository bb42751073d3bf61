//! What a unit notes while it renders a preview.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;

use renderlint_parser::ast::Name;
use serde_json::Value as Data;

use super::Tracker;

#[derive(Default)]
pub(super) struct Previewing {
    /// The expression in hand has failed, on this name if that is not empty.
    refusal: Cell<Option<Name>>,
    /// The first keys of the overrides that were asked for.
    used: RefCell<BTreeSet<String>>,
}

impl<'a> Tracker<'a> {
    #[inline]
    pub fn is_preview(&self) -> bool {
        self.policy.overrides.is_some()
    }

    /// Notes that the engine fails on the expression in hand.
    pub fn note_refusal(&self, name: &Name) {
        if self.is_preview() {
            self.previewing.refusal.set(Some(name.clone()));
        }
    }

    pub fn take_refusal(&self) -> Option<Name> {
        self.previewing.refusal.take()
    }

    /// What the user has set at a dotted path for a preview. The empty path gives all of it.
    pub fn overridden(&self, path: &str) -> Option<&'a Data> {
        let all = self.policy.overrides.as_ref()?;
        let found = path.split_terminator('.').try_fold(all, |whole, key| whole.get(key))?;
        let keys = all.as_object()?.keys().filter(|key| path.is_empty() || path.split('.').next() == Some(key));
        self.previewing.used.borrow_mut().extend(keys.cloned());
        Some(found)
    }

    pub fn take_used_overrides(&self) -> BTreeSet<String> {
        self.previewing.used.take()
    }
}
