//! The states that a rendered state file declares.

use renderlint_parser::ast::{CallStyle, Name};
use renderlint_parser::yaml::Schema;
use rustc_hash::{FxHashMap, FxHashSet};

use super::data;
use crate::interpreter::Call;
use crate::layout::document::{Node, read_yaml};
use crate::ordered::OrderedSet;
use crate::resources::modes::{self, Numbers};
use crate::site::Mode;
use crate::unit::Unit;
use crate::value::{Condition, Kind, Shape, Spot, Standing, Value};
use crate::{FileId, Location, Related};

/// The requisites by which a state acts on another's change. Each has a twin that ends in `_in`.
const REACTIONS: [&str; 3] = ["watch", "listen", "onchanges"];

#[derive(Clone)]
pub(super) struct State {
    /// The state file that is rendered.
    pub file: FileId,
    /// The function's name, which may be in a macro of another file.
    pub at: Location,
    id: Value,
    /// Such as `file.managed`.
    pub function: String,
    pub arguments: Vec<(Name, Value)>,
    /// It may have arguments that we do not see, so one that is missing is no evidence.
    pub is_open: bool,
    is_extension: bool,
    /// Today's data does not reach it.
    pub dormant: bool,
}

pub(super) fn read(unit: &Unit<'_>, file: FileId, output: &Value) -> Vec<State> {
    let mut states = Vec::new();
    for (id, body) in read_yaml(unit, output, Schema::Yaml11).iter().flat_map(Node::entries) {
        let is_extension = id.text().is_some_and(|id| id == "extend");
        for (id, body) in if is_extension { body.entries() } else { vec![(id, body)] } {
            // A function without arguments may stand alone.
            let functions = if body.literal().is_some() { vec![(body.clone(), body.clone())] } else { body.entries() };
            for (function, arguments) in functions.iter().filter(|(_, arguments)| id.is_new || arguments.is_new) {
                let Some(name) = function.text() else { continue };
                let (at, dormant, id, function) = (function.at, function.dormant, id.value(), name.to_string());
                let mut state =
                    State { file, at, id, function, arguments: Vec::new(), is_open: false, is_extension, dormant };
                state.take(unit, arguments);
                states.extend(state.for_each_name(unit, arguments));
            }
        }
    }
    states
}

/// An `extend` may give a state any further argument.
pub(super) fn open_extended(states: &mut [State]) {
    let extended: FxHashSet<_> = states.iter().filter(|it| it.is_extension).filter_map(|it| it.id.constant()).collect();
    for state in states {
        state.is_open |= state.has("use") || state.id.constant().is_some_and(|id| extended.contains(&id));
    }
}

impl State {
    fn take(&mut self, unit: &Unit<'_>, arguments: &Node) {
        for item in arguments.items() {
            match item.literal() {
                // The long form: `file:`, with `- managed` among the arguments.
                Some((word, _)) if !self.function.contains('.') => self.function = format!("{}.{word}", self.function),
                Some(_) => {}
                None if item.entries().is_empty() => self.is_open |= !item.dormant,
                None => {}
            }
            for (key, value) in item.entries() {
                match key.text() {
                    Some(key) => self.arguments.push((key, data::of(unit, &value))),
                    None => self.is_open |= !key.dormant,
                }
            }
        }
    }

    /// `names` makes one state for each item, which may have arguments of its own.
    fn for_each_name(self, unit: &Unit<'_>, arguments: &Node) -> Vec<Self> {
        let Some(names) = arguments.items().iter().find_map(|item| item.get("names")) else { return vec![self] };
        let named = |item: &Node| {
            let mut state = self.clone();
            let own = item.entries().into_iter().next();
            state.arguments.push(("name".into(), own.as_ref().map_or(item, |(name, _)| name).value()));
            own.iter().for_each(|(_, arguments)| state.take(unit, arguments));
            state
        };
        names.items().iter().map(named).collect()
    }

    pub fn argument(&self, key: &str) -> Option<Value> {
        let (_, value) = self.arguments.iter().rfind(|(name, _)| name == key)?;
        (value.kind() != Kind::Null).then(|| value.clone())
    }

    /// Which settings lead to a state that today's data does not reach is not known.
    pub fn condition(&self) -> Condition {
        if self.dormant { Condition::unknown(self.at, 0) } else { Condition::Always(true) }
    }

    pub fn has(&self, key: &str) -> bool {
        self.arguments.iter().any(|(name, _)| name == key)
    }

    pub fn has_content(&self) -> bool {
        ["source", "contents", "contents_pillar", "contents_grains"].iter().any(|key| self.has(key))
    }

    /// `None` when it is left out, or may be either.
    pub fn flag(&self, key: &str) -> Option<bool> {
        self.argument(key)?.boolean()
    }

    /// An argument that takes one value or a list.
    pub fn listed(&self, key: &str) -> Vec<Value> {
        let each = |value: &Value| match value.shape() {
            Shape::List(list) => list.items.iter().chain(&list.rest).cloned().collect(),
            _ => vec![value.clone()],
        };
        self.argument(key).iter().flat_map(Value::alternatives).flat_map(each).collect()
    }

    pub fn name(&self) -> Value {
        self.argument("name").unwrap_or_else(|| self.id.clone())
    }

    /// What `name` can be, today's first.
    pub fn paths(&self) -> Vec<String> {
        let mut names = self.name().alternatives().to_vec();
        names.sort_by_key(|name| (name.kind() != Kind::Text, name.standing().max(Standing::Data)));
        names.iter().flat_map(Value::patterns).collect()
    }

    /// The paths on the file server that the state can read.
    pub fn sources(&self) -> Vec<String> {
        let urls = [self.listed("source"), self.listed("sources")].concat();
        let name = (urls.is_empty() && !self.function.starts_with("file.")).then(|| self.paths());
        let urls = urls.iter().flat_map(Value::patterns).chain(name.into_iter().flatten());
        let path = |url: String| Some(url.strip_prefix("salt://")?.split('?').next()?.to_owned());
        OrderedSet::from_iter(urls.filter_map(path)).into_iter().collect()
    }

    pub fn mode(&self, key: &str) -> Option<Mode> {
        modes::choose(&self.argument(key)?, Numbers::AsOctalDigits, None, self.at)
    }

    /// For an operation that Salt does on the state's behalf.
    pub fn call(&self, arguments: Vec<Value>, at: Location) -> Call {
        let (name, spot) = (self.function.as_str().into(), Spot::at(at));
        Call { name, style: CallStyle::Function, arguments, spots: Vec::new(), named: Vec::new(), spot }
    }

    /// The ids or names in a requisite, such as `- file: /etc/app.conf`.
    fn targets(&self, requisite: &str) -> Vec<String> {
        let target = |item: &Value| if item.kind() == Kind::Map { item.any_item() } else { item.clone() };
        self.listed(requisite).iter().flat_map(|item| target(item).patterns()).collect()
    }
}

/// What acts on each state's changes, by the state's id or name.
pub(super) struct Watchers(FxHashMap<String, Vec<Related>>);

fn reaction(at: Location, id: &str) -> Related {
    Related { at, message: format!("each change triggers the state `{id}`") }
}

impl Watchers {
    pub fn among(states: &[State]) -> Self {
        let mut watchers: FxHashMap<String, Vec<Related>> = FxHashMap::default();
        for state in states {
            for target in REACTIONS.iter().flat_map(|requisite| state.targets(requisite)) {
                let known = watchers.entry(target).or_default();
                if known.last().is_none_or(|last| last.at != state.at) {
                    known.extend(state.id.patterns().first().map(|id| reaction(state.at, id)));
                }
            }
        }
        Self(watchers)
    }

    pub fn of(&self, state: &State) -> Vec<Related> {
        let mut names = [state.id.patterns(), state.paths()].concat();
        names.dedup();
        let watching = names.iter().filter_map(|name| self.0.get(name)).flatten().cloned();
        let told = REACTIONS.iter().flat_map(|requisite| state.targets(&format!("{requisite}_in")));
        watching.chain(told.map(|id| reaction(state.at, &id))).collect()
    }
}
