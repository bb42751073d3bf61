//! Brings a unit's results up to date, with as few parts as will do.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::results::{Kept, Results};
use crate::Snapshot;
use crate::rules::Judged;
use crate::unit::Unit;

impl Results {
    /// Runs only the parts that a change has reached. `None` when that would not give what a whole run gives.
    pub fn patched(mut self, snapshot: &Snapshot, unit: Unit<'_>, run: &dyn Fn(&Unit<'_>)) -> Option<Self> {
        let stale: Vec<_> = self.parts.iter_mut().filter(|kept| !kept.work.is_current(snapshot)).collect();
        if !self.rest.is_current(snapshot) || stale.iter().any(|kept| kept.is_entangled) {
            return None;
        }
        let unit = unit.only(stale.iter().map(|kept| kept.key).collect());
        run(&unit);
        let (shared, graph, mut judged) = (unit.take_record(), Arc::new(unit.take_needs().0), Judged::default());
        let mut fresh: FxHashMap<_, _> = unit.take_parts().into_iter().map(|part| (part.key, part)).collect();
        for earlier in stale {
            let mut part = fresh.remove(&earlier.key).filter(|part| !part.is_entangled)?;
            // It may use shared values that the whole run had no need of.
            part.record.read.extend(&shared.read);
            part.record.used.extend(&shared.used);
            part.record.skimmed.extend(&shared.skimmed);
            let kept = Kept::judged(&unit, part, earlier.after_steps, &graph, &self.steps, &mut judged);
            // A template that is met, or no longer, changes what is guessed and what is left over.
            let met = |it: &Kept| Vec::from_iter(it.work.outcome.templates.iter().map(|it| (it.file, it.linked)));
            *earlier = (met(&kept) == met(earlier)).then_some(kept)?;
        }
        Some(Self { is_estimated: false, last_run: None, ..self })
    }
}
