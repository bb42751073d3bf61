//! Tries the settings of a suspected fault, by following the one path that they take through the chart.
//!
//! Conditions are only a model: a chart may compute a switch, or refuse the settings, in ways that they do not show.

use std::rc::Rc;

use renderlint_parser::ast::Name;

use super::arguments;
use super::charts::{Chart, Charts};
use super::environments::Environment;
use super::run::Run;
use crate::tracker::{BadName, Fault, Trace, Tracker};
use crate::value::{Condition, Key, Kind, MadeUp, Reach, SettingPath, Value};
use crate::{FileId, limits};

pub(super) struct Rendered {
    pub outputs: Vec<(FileId, Value)>,
    trace: Trace,
}

pub(super) struct Trials<'a> {
    unit: &'a Tracker<'a>,
    charts: &'a Charts,
    chart: &'a Chart,
    /// Else the one that the settings choose.
    environment: Option<&'a Environment<'a>>,
    done: Vec<(MadeUp, Rc<Rendered>)>,
}

impl Rendered {
    fn sure_stops(&self) -> usize {
        self.trace.stops.iter().filter(|stop| matches!(stop, Condition::Always(true))).count()
    }

    /// A made-up value that lacks a field which the chart reads.
    fn gap(&self, reach: &Reach) -> Option<SettingPath> {
        self.trace.bad_names.iter().find_map(|bad| {
            let holder = bad.holder.as_ref()?.setting()?;
            let is_made_up = reach.changes().iter().any(|(changed, _)| {
                let (changed, holder) = (changed.keys(), holder.keys());
                // A made-up item takes the place of the whole list.
                let item = changed.iter().position(|key| matches!(key, Key::Index(_)));
                holder.starts_with(&changed[..item.unwrap_or(changed.len())])
            });
            let is_gap = matches!(bad.fault, Fault::NoFields(_) | Fault::NoParent(_) | Fault::Refused(_));
            let is_input = matches!(&bad.fault, Fault::Refused(function) if arguments::wants_text(function));
            (is_gap && is_made_up || is_input && matches!(bad.reached, Condition::Always(true)))
                .then(|| holder.child(Key::Name(bad.name.clone())))
        })
    }
}

impl<'a> Trials<'a> {
    pub fn new(unit: &'a Tracker<'a>, charts: &'a Charts, chart: &'a Chart) -> Self {
        Self { unit, charts, chart, environment: None, done: Vec::new() }
    }

    pub fn within(self, environment: &'a Environment<'a>) -> Self {
        Self { environment: Some(environment), ..self }
    }

    fn render(&mut self, values: MadeUp) -> Rc<Rendered> {
        if let Some((_, rendered)) = self.done.iter().find(|(known, _)| *known == values) {
            return rendered.clone();
        }
        let run =
            || Run::new(self.unit, self.charts, self.chart).within(self.environment).render_exactly(&values.value());
        let (outputs, trace) = self.unit.traced(|| self.unit.exactly(run));
        let rendered = Rc::new(Rendered { outputs, trace });
        self.done.push((values, rendered.clone()));
        rendered
    }

    /// Gives the made-up values the fields that the chart reads. `None` if the chart refuses the settings on purpose.
    pub fn complete(&mut self, reach: &mut Reach) -> Option<Rc<Rendered>> {
        let mut rendered = self.render(reach.made_up());
        for _ in 0..limits::COMPLETIONS {
            let Some(path) = rendered.gap(reach) else { break };
            reach.set(path, Value::made_up(Kind::Text, true));
            rendered = self.render(reach.made_up());
        }
        let stops = rendered.sure_stops();
        (stops == 0 || stops <= self.render(Reach::default().made_up()).sure_stops()).then_some(rendered)
    }

    /// The name with the settings that are seen to lead to it. `is_offered` tells those that the chart shows its users.
    pub fn confirm(
        &mut self,
        bad: BadName,
        stops: &[Condition],
        is_offered: impl Fn(&SettingPath) -> bool,
    ) -> Option<BadName> {
        let mut reach = Reach::of(&bad.reached, stops)?;
        let place = |bad: &BadName| -> (_, Name) { (bad.at, bad.name.clone()) };
        let rendered = self.complete(&mut reach);
        let seen = rendered
            .iter()
            .flat_map(|it| &it.trace.bad_names)
            .find(|seen| place(seen) == place(&bad) && matches!(seen.reached, Condition::Always(true)));
        match (seen, &bad.fault) {
            (Some(_), _) => (reach.is_unshown, reach.is_uncertain) = (false, false),
            // These depend on the data, and so may never happen.
            (
                None,
                Fault::NoParent(_) | Fault::NoFields(_) | Fault::Refused(_) | Fault::NotPassed | Fault::NoText(_),
            ) => return None,
            (None, _) => reach.is_unshown = true,
        }
        // What is missing only once a switch is changed was not left for the user: the chart renders without it.
        let is_switched = reach.told().next().is_some()
            && reach.told().all(is_offered)
            && !is_table_for_items(&bad, &reach)
            && !self.fails_by_default(&bad);
        Some(BadName { may_be_supplied: bad.may_be_supplied && !is_switched, reach: Some(reach), ..bad })
    }

    fn fails_by_default(&mut self, bad: &BadName) -> bool {
        let is_input = |seen: &BadName| seen.kind == bad.kind && seen.nearest.is_none() && seen.name == bad.name;
        bad.may_be_supplied && self.render(Reach::default().made_up()).trace.bad_names.iter().any(is_input)
    }
}

/// Who lists names to look up also supplies the table that they are looked up in.
fn is_table_for_items(bad: &BadName, reach: &Reach) -> bool {
    matches!(&bad.fault, Fault::Refused(function) if function == "index")
        && reach.changes().iter().any(|(path, value)| value.kind() == Kind::List || path.name().is_none())
}
