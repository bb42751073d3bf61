//! The settings that lead to a place in the code, starting from the project's defaults.

use std::collections::BTreeMap;
use std::fmt;

use rustc_hash::FxHashSet;
use serde::Serialize;

use super::{Ask, Assumptions, Condition, Key, Kind, SettingPath, Shape, Tested, Value};

/// Settings to lay over the defaults, which hold nothing of the project's data.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(untagged)]
pub enum MadeUp {
    Null,
    Bool(bool),
    Int(i64),
    Text(String),
    List(Vec<Self>),
    Map(BTreeMap<String, Self>),
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Reach {
    /// None lies inside another.
    changes: Vec<(SettingPath, Value)>,
    /// Those that lead there, without the others that the code needs to run at all.
    told: Vec<(SettingPath, Value)>,
    /// The changed settings that are maps, whose entries a position stands for.
    maps: Vec<SettingPath>,
    /// It also takes something that the repository does not tell, such as a fact of the host.
    pub is_uncertain: bool,
    /// Data would have to differ from today's, and no setting is known to make it so.
    pub is_unshown: bool,
    /// A setting must equal a literal that may be a secret.
    has_secret: bool,
}

impl Reach {
    /// `stops` are the conditions under which the code itself refuses to go on. `None` if nothing leads here.
    pub fn of(condition: &Condition, stops: &[Condition]) -> Option<Self> {
        Self::with_state(condition, stops).map(|(reach, _)| reach)
    }

    /// The same, with the state of the data that it leads to.
    pub fn with_state(condition: &Condition, stops: &[Condition]) -> Option<(Self, Assumptions)> {
        let (mut left, mut goal) = (Vec::from_iter(stops), condition.clone());
        'choice: loop {
            let mut state = Assumptions::default();
            state.require(&goal, true).then_some(())?;
            let Self { told, is_uncertain, .. } = Self::to(&state);
            // No setting is changed for one that only may be met.
            while let Some(index) = left.iter().position(|stop| state.expect(stop) == Some(true)) {
                let stop = left[index];
                if state.require(stop, false) && state.expect(stop) != Some(true) {
                    continue;
                }
                // It has a say in the next choice, unless nothing avoids it.
                left.remove(index);
                if Assumptions::default().require(stop, false) {
                    goal = goal.and(stop.clone().being(false));
                    continue 'choice;
                }
            }
            return Some((Self { told, is_uncertain, ..Self::to(&state) }, state));
        }
    }

    /// What it takes to get to this state.
    pub fn to(state: &Assumptions) -> Self {
        let mut reach = Self::default();
        for (test, holds) in state.answers() {
            match test.subject {
                Tested::Other { .. } if test.today.is_none() => reach.is_uncertain = true,
                Tested::Other { .. } => reach.is_unshown |= test.today != Some(holds),
                Tested::Setting(_) => {
                    reach.has_secret |= holds && test.is_secret && matches!(test.ask, Ask::Equals(_) | Ask::Holds(_));
                }
            }
        }
        let mut passed: FxHashSet<_> = state.changes().flat_map(|(path, _)| path.ancestors()).collect();
        for (path, value) in state.changes() {
            reach.maps.extend((value.kind() == Kind::Map).then(|| path.clone()));
            reach.changes.extend(passed.insert(path).then(|| (path.clone(), value.clone())));
        }
        Self { told: reach.changes.clone(), ..reach }
    }

    /// Whether the defaults lead there.
    pub fn is_today(&self) -> bool {
        self.told.is_empty() && !self.is_uncertain && !self.is_unshown
    }

    pub fn changes(&self) -> &[(SettingPath, Value)] {
        &self.changes
    }

    pub fn told(&self) -> impl Iterator<Item = &SettingPath> {
        self.told.iter().map(|(path, _)| path)
    }

    /// Changes one more setting, in the place of any that holds it.
    pub fn set(&mut self, path: SettingPath, value: Value) {
        self.changes.retain(|(known, _)| *known != path && !path.ancestors().any(|outer| outer == known));
        self.changes.push((path, value));
    }

    /// `None` where they would not show the fault, or might show a secret.
    pub fn values(&self) -> Option<MadeUp> {
        let keeps_the_rest = self.changes.iter().all(|(path, _)| path.can_be_set_alone());
        (keeps_the_rest && !self.has_secret && !self.is_unshown).then(|| self.made_up())
    }

    pub fn made_up(&self) -> MadeUp {
        let mut all = MadeUp::Map(BTreeMap::new());
        for (path, value) in &self.changes {
            *self.place(&mut all, path) = MadeUp::of(value);
        }
        // A second item is like the first.
        for (path, whole) in self.changes.iter().filter_map(|(path, _)| Some((path, with_second_item(path)?))) {
            let first = self.place(&mut all, &whole.child(Key::Index(0)));
            if *first == MadeUp::Null || *first == MadeUp::Map(BTreeMap::new()) {
                *first = MadeUp::Text(Value::MADE_UP_TEXT.to_owned());
            }
            *self.place(&mut all, path) = first.clone();
        }
        all
    }

    fn place<'v>(&self, all: &'v mut MadeUp, path: &SettingPath) -> &'v mut MadeUp {
        let whole = match path.parent() {
            Some(parent) => self.place(all, parent),
            None => all,
        };
        let is_in_map = path.parent().is_some_and(|parent| self.maps.contains(parent));
        match path.keys().last() {
            Some(Key::Name(name)) => whole.entry(name),
            Some(Key::Index(index)) if is_in_map => whole.entry(if *index == 0 { "first" } else { "second" }),
            Some(Key::Index(index)) => whole.item(*index),
            None => whole,
        }
    }
}

/// The collection of which this is the second item.
fn with_second_item(path: &SettingPath) -> Option<&SettingPath> {
    path.parent().filter(|_| path.keys().last() == Some(&&Key::Index(1)))
}

impl MadeUp {
    fn of(value: &Value) -> Self {
        match value.shape() {
            Shape::Bool(holds) => Self::Bool(*holds),
            Shape::Int { value, .. } => Self::Int(*value),
            Shape::Str(text) => Self::Text(text.to_string()),
            Shape::List(list) => Self::List(list.items.iter().map(Self::of).collect()),
            Shape::Map(map) => Self::Map(map.entries.iter().map(|(key, it)| (key.to_string(), Self::of(it))).collect()),
            _ => Self::Null,
        }
    }

    fn entry(&mut self, key: &str) -> &mut Self {
        match self {
            Self::Map(entries) => entries.entry(key.to_owned()).or_insert(Self::Null),
            _ => {
                *self = Self::Map(BTreeMap::new());
                self.entry(key)
            }
        }
    }

    fn item(&mut self, index: usize) -> &mut Self {
        match self {
            Self::List(items) => {
                items.resize(items.len().max(index + 1), Self::Map(BTreeMap::new()));
                &mut items[index]
            }
            _ => {
                *self = Self::List(Vec::new());
                self.item(index)
            }
        }
    }

    /// Null is undefined.
    pub(crate) fn value(&self) -> Value {
        match self {
            Self::Null => Value::of(Shape::Undefined),
            Self::Bool(holds) => Value::of(Shape::Bool(*holds)),
            Self::Int(number) => Value::int(*number),
            Self::Text(text) => Value::str(text.as_str()),
            Self::List(items) => Value::list(items.iter().map(Self::value).collect(), None),
            Self::Map(entries) => Value::map(entries.iter().map(|(key, it)| (key.into(), it.value())).collect(), None),
        }
    }
}

/// "`tls` is true and `hosts` is set", or nothing where no setting changes.
impl fmt::Display for Reach {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, (path, value)) in self.told.iter().enumerate() {
            let joint = if index + 1 == self.told.len() { " and " } else { ", " };
            let joint = if index == 0 { "" } else { joint };
            if let Some(whole) = with_second_item(path).filter(|_| Ask::Filled.of(value) == Some(true)) {
                write!(out, "{joint}`{whole}` has two items")?;
                continue;
            }
            write!(out, "{joint}`{path}` is ")?;
            match (value.shape(), Ask::Filled.of(value)) {
                (Shape::Undefined, _) => write!(out, "not set"),
                (Shape::Bool(holds), _) => write!(out, "{holds}"),
                (Shape::Int { value, .. }, _) if !self.has_secret => write!(out, "{value}"),
                (_, Some(false)) => write!(out, "empty"),
                (Shape::Str(text), _) if text != Value::MADE_UP_TEXT && !self.has_secret => write!(out, "`{text}`"),
                _ => write!(out, "set"),
            }?;
        }
        Ok(())
    }
}
