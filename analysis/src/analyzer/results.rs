//! The outcomes of one unit, of which an edit redoes as few as it can.

use rustc_hash::FxHashSet;

use super::change::Change;
use super::outcome::Outcome;
use crate::policy::Policy;
use crate::rules::Judged;
use crate::site::Step;
use crate::unit::{PartKey, Unit};
use crate::{FileId, Snapshot};

pub(super) struct Results {
    /// Of all that is outside the parts.
    rest: Outcome,
    parts: Vec<Kept>,
    steps: Vec<Step>,
}

struct Kept {
    key: PartKey,
    after_steps: usize,
    is_entangled: bool,
    outcome: Outcome,
}

impl Results {
    pub fn of(unit: Unit<'_>, run: impl FnOnce(&Unit<'_>)) -> Self {
        run(&unit);
        let (steps, mut judged) = (unit.take_steps(), Judged::default());
        let mut rest = Outcome::judged(&unit, unit.take_record(), &steps, &mut judged);
        rest.private_directories.extend(steps.iter().filter_map(|step| match step {
            Step::Directory { path, bits } if bits & 0o001 == 0 => Some(path.clone()),
            _ => None,
        }));
        let parts = unit.take_parts().into_iter().map(|mut part| {
            part.record.sites.iter_mut().for_each(|placed| placed.after_steps = part.after_steps);
            let outcome = Outcome::judged(&unit, part.record, &steps, &mut judged);
            Kept { key: part.key, after_steps: part.after_steps, is_entangled: part.is_entangled, outcome }
        });
        Self { parts: parts.collect(), rest, steps }
    }

    /// Runs only the parts that a change has reached. `None` when that would not give what a whole run gives.
    pub fn patched(mut self, snapshot: &Snapshot, policy: &Policy, run: impl FnOnce(&Unit<'_>)) -> Option<Self> {
        let stale: Vec<&mut Kept> = self.parts.iter_mut().filter(|kept| !kept.outcome.is_current(snapshot)).collect();
        if !self.rest.is_current(snapshot) || stale.iter().any(|kept| kept.is_entangled) {
            return None;
        }
        let keys: FxHashSet<PartKey> = stale.iter().map(|kept| kept.key).collect();
        let unit = Unit::new(snapshot, policy, None).only(keys);
        run(&unit);
        let (shared, parts) = (unit.take_record(), unit.take_parts());
        let mut judged = Judged::default();
        if parts.len() != stale.len() {
            return None;
        }
        for (kept, mut part) in stale.into_iter().zip(parts) {
            // It may use shared values that the whole run had no need of.
            part.record.read.extend(&shared.read);
            part.record.used.extend(&shared.used);
            part.record.keys.extend(shared.keys.iter().cloned());
            part.record.sites.iter_mut().for_each(|placed| placed.after_steps = kept.after_steps);
            let outcome = Outcome::judged(&unit, part.record, &self.steps, &mut judged);
            // A template that is met, or no longer, changes what is guessed and what is left over.
            if part.key != kept.key || part.is_entangled || outcome.templates != kept.outcome.templates {
                return None;
            }
            kept.outcome = outcome;
        }
        Some(self)
    }

    pub fn outcomes(&self) -> impl Iterator<Item = &Outcome> {
        std::iter::once(&self.rest).chain(self.parts.iter().map(|kept| &kept.outcome))
    }

    pub fn is_current(&self, snapshot: &Snapshot) -> bool {
        self.outcomes().all(|outcome| outcome.is_current(snapshot))
    }

    pub fn has_read(&self, file: FileId) -> bool {
        self.outcomes().any(|outcome| outcome.has_read(file))
    }

    /// The results as they would be after the changes, unless those touch them.
    pub fn carried_over(mut self, changes: &[Change], snapshot: &Snapshot) -> Option<Self> {
        for change in changes {
            for step in &mut self.steps {
                if let Step::Chmod { mode, .. } | Step::Copy { mode, .. } = step {
                    change.shift(&mut mode.at);
                }
            }
            let mut outcomes = self.parts.iter_mut().map(|kept| &mut kept.outcome).chain([&mut self.rest]);
            outcomes.all(|outcome| outcome.carry_over(change, snapshot)).then_some(())?;
        }
        Some(self)
    }
}
