//! The names that go missing in an environment, and the keys that an environment sets in vain.

use renderlint_parser::ast::Name;
use renderlint_parser::yaml::Node;
use rustc_hash::FxHashMap;

use super::charts::Chart;
use super::confirm::Trials;
use super::environments::Environment;
use super::renders::Render;
use super::signs::Signs;
use super::values::Values;
use crate::resources::releases::Layer;
use crate::tracker::{BadName, Fault, NameKind, Tracker};
use crate::value::{Key, Kind, Reach, SettingPath, Shape, Value};

/// A chart's environments, with what each gives it, and their renders.
pub(super) struct Deployed<'d> {
    pub environments: &'d [(Environment<'d>, Value)],
    pub renders: &'d [Render],
}

fn holds(value: &Value, path: &[&Key]) -> bool {
    match (value.shape(), path) {
        (Shape::Unknown(_), _) => true,
        (_, []) => !value.is_unset(),
        (Shape::Map(map), [Key::Name(key), rest @ ..]) => map.get(key).is_some_and(|inner| holds(inner, rest)),
        (_, [Key::Index(_), rest @ ..]) => value.items().known.iter().any(|(_, item)| holds(item, rest)),
        _ => false,
    }
}

impl Deployed<'_> {
    /// Whether an environment sets the key that the name misses.
    pub fn supply(&self, bad: &BadName) -> bool {
        let holder = bad.holder.as_ref().and_then(Value::setting).filter(|_| bad.fault != Fault::OutOfScope);
        let path = holder.map(|holder| holder.child(Key::Name(bad.name.clone())));
        path.is_some_and(|path| self.environments.iter().any(|(_, given)| holds(given, &path.keys())))
    }

    /// Those that an environment runs into as it is. What further settings lead to is told of the defaults.
    pub fn missing(
        &self,
        values: &Values<'_>,
        chart: &Chart,
        signs: &Signs<'_>,
        templates: Option<&[Name]>,
    ) -> Vec<BadName> {
        let (mut trials, mut found) = (FxHashMap::default(), Vec::new());
        for render in self.renders {
            let all =
                Vec::from_iter(render.environment.into_iter().chain(render.alike.iter().map(|(index, _)| *index)));
            let is_whole = |index: &usize| self.environments[*index].0.release.is_whole();
            let suspects =
                render.trace.bad_names.iter().filter(|bad| bad.kind != NameKind::Template || templates.is_some());
            for bad in suspects.filter(|bad| !all.is_empty() && bad.fault != Fault::NoText(Kind::Any)) {
                let weighed = signs.weigh(bad.clone(), templates.unwrap_or_default());
                let weighed =
                    weighed.filter(|it| render.environment.is_some() && !it.may_be_supplied && !self.supply(it));
                // Nothing is left for a user to supply where all values are known.
                let (bad, holds_in) = match weighed {
                    Some(bad) => (bad, all.clone()),
                    None if signs.is_left_to_users(bad) => {
                        (bad.clone(), all.iter().copied().filter(is_whole).collect())
                    }
                    None => continue,
                };
                let Some(&first) = holds_in.first() else { continue };
                let confirmed = if bad.fault == Fault::Tolerated {
                    Some(bad)
                } else if Reach::of(&bad.reached, &[]).is_some_and(|reach| reach.told().next().is_none()) {
                    let start = || Trials::new(values.unit, values.charts, chart).within(&self.environments[first].0);
                    let seen = trials.entry(first).or_insert_with(start).confirm(bad, &[], |_| false);
                    seen.filter(|bad| bad.reach.as_ref().is_some_and(Reach::is_today))
                } else {
                    None
                };
                for (bad, index) in confirmed.iter().flat_map(|bad| holds_in.iter().map(move |index| (bad, *index))) {
                    let release = self.environments[index].0.release;
                    let bad = BadName { environment: Some(release.name.clone()), ..bad.clone() };
                    found.push(bad.relating(release.at, &format!("the values of `{}` come from here", release.name)));
                }
            }
        }
        found
    }

    pub fn unread(&self, unit: &Tracker<'_>, signs: &Signs<'_>, defaults: &Node) -> Vec<BadName> {
        let mut found = Vec::new();
        for (environment, _) in self.environments {
            for layer in &environment.release.layers {
                let read = |file| Some(Layer::of(file, unit.try_yaml(file).ok()?.first()?));
                let whole = if let Layer::File(file) = layer { read(*file) } else { Some(layer.clone()) };
                let own = whole.as_ref().and_then(|whole| environment.keys().into_iter().try_fold(whole, Layer::get));
                own.into_iter().for_each(|own| signs.unread(own, defaults, &SettingPath::root(true), &mut found));
            }
        }
        found
    }
}
