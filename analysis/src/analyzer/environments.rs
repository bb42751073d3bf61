//! Tells in which environments a finding holds, for hosts whose one run has the values of all of them.
//!
//! Most units have no finding, or read no environment's data. The others run again with one environment at a time.

use renderlint_parser::ast::Name;
use rustc_hash::FxHashMap;

use super::outcome::Outcome;
use super::results::Results;
use crate::{Finding, Level, Location, limits};

type Levels = FxHashMap<(&'static str, Location), Level>;

pub(super) struct Reruns<'r> {
    /// Those of the unit.
    all: &'r dyn Fn() -> Vec<Name>,
    run: &'r dyn Fn(Name) -> Results,
    done: FxHashMap<Name, Levels>,
}

impl<'r> Reruns<'r> {
    pub fn new(all: &'r dyn Fn() -> Vec<Name>, run: &'r dyn Fn(Name) -> Results) -> Self {
        Self { all, run, done: FxHashMap::default() }
    }

    pub fn settle(&mut self, outcome: &mut Outcome) {
        let is_loud = |finding: &Finding| finding.level > Level::Note;
        if std::mem::take(&mut outcome.mixes_environments)
            && outcome.candidates.iter().any(|(it, _)| is_loud(&it.finding))
        {
            let (all, mut budget) = ((self.all)(), limits::ENVIRONMENT_RUNS);
            outcome
                .candidates
                .retain_mut(|(it, _)| !is_loud(&it.finding) || self.holds(&mut it.finding, &all, &mut budget));
        }
    }

    fn level(&mut self, environment: &Name, finding: &Finding) -> Option<Level> {
        let levels = self.done.entry(environment.clone()).or_insert_with(|| {
            let (results, mut levels) = ((self.run)(environment.clone()), Levels::default());
            for (found, _) in results.outcomes().flat_map(|outcome| &outcome.candidates) {
                let level = levels.entry((found.finding.rule.name, found.finding.at)).or_insert(Level::Note);
                *level = found.finding.level.max(*level);
            }
            levels
        });
        Some(finding.level.min(*levels.get(&(finding.rule.name, finding.at))?))
    }

    /// False for one that only data of two environments together gives. Of many environments, only those whose values
    /// it is about are tried, while the budget lasts.
    fn holds(&mut self, finding: &mut Finding, all: &[Name], budget: &mut usize) -> bool {
        let own = Vec::from_iter(finding.environments.iter().map(Name::from));
        let tried = match budget.checked_sub(own.len()) {
            _ if all.len() <= limits::ENVIRONMENT_RUNS => all,
            Some(left) => {
                *budget = left;
                &own
            }
            None => return true,
        };
        let levels = Vec::from_iter(tried.iter().filter_map(|name| Some((name, self.level(name, finding)?))));
        // What holds in none, and is about no environment's value, holds with the defaults.
        let Some(worst) = levels.iter().map(|(_, level)| *level).max() else { return own.is_empty() };
        let held = Vec::from_iter(levels.iter().filter(|(_, level)| *level == worst).map(|(name, _)| name.to_string()));
        let is_everywhere = held.len() == all.len() && (all.len() > 1 || own.is_empty());
        finding.environments = if is_everywhere { Vec::new() } else { held };
        // It may be an error with the defaults.
        finding.level = if own.is_empty() && is_everywhere { finding.level } else { worst };
        true
    }
}
