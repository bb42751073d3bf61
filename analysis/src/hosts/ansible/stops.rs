//! `assert` and `fail`: the settings that a role refuses, and that therefore reach no later task.

use super::arguments::Module;
use super::datum::Datum;
use super::frame::Context;
use crate::limits;
use crate::value::Condition;

impl Context<'_> {
    /// Whether the run goes on when the task fails.
    pub fn is_rescued(&self) -> bool {
        let catches = |holder: &Datum| {
            ["rescue", "failed_when"].iter().any(|key| holder.node.get(key).is_some())
                || holder
                    .get("ignore_errors")
                    .is_some_and(|flag| flag.text().and_then(super::config::boolean) != Some(false))
        };
        self.holders().any(catches)
    }

    pub fn note_stop(&self, module: &Module) {
        if self.is_rescued() || self.frames().any(|frame| frame.is_reaction) {
            return;
        }
        let unit = self.run.unit;
        // What a fact decides says nothing of the settings.
        let is_useful = |stop: &Condition| stop.is_within(limits::CONDITION_TESTS) && stop.rests_on_settings();
        let all = || self.passes().iter().filter_map(|pass| pass.failure(module)).filter(is_useful).collect::<Vec<_>>();
        let stops = unit.share(|| self.run.memory.tracking(all).1);
        unit.reuse(&stops).into_iter().for_each(|stop| unit.add_stop(stop));
        self.run.progress.stops.borrow_mut().push(stops);
    }

    /// Notes the stops so far for a part, which has a record of its own.
    pub fn repeat_stops(&self) {
        let unit = self.run.unit;
        self.run
            .progress
            .stops
            .borrow()
            .iter()
            .flat_map(|stops| unit.reuse(stops))
            .for_each(|stop| unit.add_stop(stop));
    }

    fn failure(&self, module: &Module) -> Option<Condition> {
        let (_, failure) = self.when_reached(module.at.file, |interpreter| {
            let reached = interpreter.condition();
            let Some(claims) = module.argument("that") else { return reached };
            let claims = match claims.part {
                Some(_) => vec![claims],
                None => claims.datum.listed().into_iter().map(Into::into).collect(),
            };
            let mut all_hold = Condition::Always(true);
            for claim in claims.iter().filter(|claim| !claim.text().is_empty()) {
                // The first claim that fails ends the task.
                let value = interpreter.under(all_hold.clone(), |it| it.evaluate(&self.inline(claim, true)));
                all_hold = all_hold.and(interpreter.when_true(&value, claim.at(self.run.unit)));
            }
            reached.and(all_hold.being(false))
        })?;
        Some(failure)
    }
}
