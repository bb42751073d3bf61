//! Which rules are reported for a file, and at what level.

use std::collections::BTreeMap;

use globset::GlobSet;
use renderlint_analysis::{Finding, Level, Rule};

use super::file::{LevelName, Selector};

/// The top of the file, one override, or the command line.
#[derive(Clone, Default)]
pub struct Layer {
    /// `None` for every file.
    pub paths: Option<GlobSet>,
    pub select: Option<Vec<Selector>>,
    pub ignore: Vec<Selector>,
    pub levels: BTreeMap<Selector, LevelName>,
}

const BY_OWN_NAME: usize = 4;

/// How closely a list names a rule: by its own name, by its family, by the former ones, or with 0 not at all.
fn closeness<'a>(selectors: impl IntoIterator<Item = &'a Selector>, rule: &Rule) -> usize {
    let names = [rule].into_iter().chain(rule.formerly).flat_map(|rule| [rule.name, rule.family.name()]);
    let rank = |name: &str| names.clone().position(|own| own.eq_ignore_ascii_case(name));
    let of = |Selector(name): &Selector| rank(name).map_or(0, |rank| BY_OWN_NAME - rank);
    selectors.into_iter().map(of).max().unwrap_or(0)
}

impl Layer {
    /// `None` when the layer leaves the rule as it was.
    fn reports(&self, rule: &Rule) -> Option<bool> {
        let ignored = closeness(&self.ignore, rule);
        match &self.select {
            Some(select) => Some(closeness(select, rule) > ignored),
            None => (ignored > 0).then_some(false),
        }
    }

    fn level(&self, rule: &Rule) -> Option<Level> {
        let named = self.levels.iter().filter(|(selector, _)| rule.answers_to(&selector.0));
        named.max_by_key(|(selector, _)| closeness([*selector], rule)).map(|(_, level)| level.0)
    }
}

#[derive(Default)]
pub struct Selection {
    pub top: Layer,
    /// Outranks the top of the file. An override can take from what it selects, but not add.
    pub flags: Layer,
    pub overrides: Vec<Layer>,
}

impl Selection {
    /// Sets the finding's level, and tells whether it is reported.
    pub fn apply(&self, finding: &mut Finding, path: &str) -> bool {
        let rule = finding.rule;
        finding.level = self.last_first(path).find_map(|layer| layer.level(rule)).unwrap_or(finding.level);
        self.reports(rule, path)
    }

    pub fn reports(&self, rule: &Rule, path: &str) -> bool {
        self.flags.reports(rule) != Some(false)
            && self.last_first(path).find_map(|layer| layer.reports(rule)) != Some(false)
    }

    /// A note is often intended, so its unsafe fix waits until its rule is selected. A family in the file does not
    /// count: that says what is reported on every run.
    pub fn withholds_fix(&self, finding: &Finding, path: &str) -> bool {
        let selected = |layer: &Layer| closeness(layer.select.iter().flatten(), finding.rule);
        finding.level == Level::Note
            && finding.fix.as_ref().is_some_and(|fix| !fix.safe)
            && selected(&self.flags) == 0
            && self.last_first(path).all(|layer| selected(layer) < BY_OWN_NAME)
    }

    fn last_first(&self, path: &str) -> impl Iterator<Item = &Layer> {
        let applies = move |layer: &&Layer| layer.paths.as_ref().is_none_or(|it| it.is_match(path));
        self.overrides.iter().rev().filter(applies).chain([&self.flags, &self.top])
    }
}
