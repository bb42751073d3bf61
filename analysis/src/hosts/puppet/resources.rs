//! Declarations. Files are noted for later, since a default or an override may follow them. A class or defined type
//! is run with its arguments, where that can tell something new.

use std::hash::BuildHasher;

use renderlint_parser::ast::{Expr, ExprKind, Name};
use renderlint_parser::puppet::{DefinitionKind, canonical, construct};
use renderlint_parser::walk::{has_expression, is_in};
use rustc_hash::FxBuildHasher;
use rustc_hash::{FxHashMap, FxHashSet};

use super::catalog::Defined;
use super::frame::Frame;
use super::types;
use crate::interpreter::{Call, Interpreter};
use crate::ordered::OrderedMap;
use crate::value::{Kind, Shape, Source, Value};
use crate::{Location, Span, limits};

/// The types that write or change a file.
const WRITERS: &[&str] = &["exec", "file", "concat", "concat::fragment", "concat_file", "concat_fragment"];

#[derive(Clone)]
pub(super) struct Attribute {
    pub key: Name,
    pub value: Value,
    /// Those of the key and the value, unless they came in a hash.
    pub places: Option<(Location, Location)>,
}

impl Attribute {
    pub fn unplaced(key: &str, value: Value) -> Self {
        Self { key: key.into(), value, places: None }
    }
}

pub(super) struct Resource {
    pub kind: Name,
    pub title: Value,
    /// The title.
    pub at: Location,
    /// From the title to the last of its own attributes.
    pub body: Span,
    /// Of several with one key, the last counts.
    pub attributes: Vec<Attribute>,
    pub defaults: usize,
    pub via: Vec<Location>,
}

impl Resource {
    pub fn get(&self, key: &str) -> Option<&Attribute> {
        self.attributes.iter().rfind(|attribute| attribute.key == key && attribute.value.kind() != Kind::Null)
    }
}

/// The resource defaults of one scope. They reach all that it includes or declares.
#[derive(Default)]
struct Defaults {
    own: Vec<(Name, Attribute)>,
    outer: Vec<usize>,
}

#[derive(Default)]
pub(super) struct Declared {
    pub resources: Vec<Resource>,
    /// Attributes that are set from outside, by the type and title of their resource.
    pub overrides: Vec<(Name, String, Attribute)>,
    /// Scope 0 is the top scope.
    defaults: FxHashMap<usize, Defaults>,
    scopes: usize,
    class_scopes: FxHashMap<Name, usize>,
}

impl Declared {
    /// The scope of a class, or a new one.
    pub fn defaults_of(&mut self, class: Option<&Name>) -> usize {
        self.scopes += 1;
        class.map_or(self.scopes, |class| *self.class_scopes.entry(class.clone()).or_insert(self.scopes))
    }

    pub fn inherit_defaults(&mut self, scope: usize, class: &Name) {
        let outer = self.defaults_of(Some(class));
        self.nest(scope, outer);
    }

    fn add_override(&mut self, kind: &Name, titles: &[Value], attribute: &Attribute) {
        let titles = titles.iter().flat_map(flattened).flat_map(|title| title.patterns());
        self.overrides.extend(titles.map(|title| (kind.clone(), title, attribute.clone())));
    }

    fn nest(&mut self, scope: usize, outer: usize) {
        self.defaults.entry(scope).or_default().outer.push(outer);
    }

    /// The defaults for a type in a scope, with the nearest last.
    pub fn defaults_for(&self, kind: &str, scope: usize) -> Vec<Attribute> {
        let (mut scopes, mut seen) = (vec![scope], FxHashSet::from_iter([scope, 0]));
        let mut next = 0;
        while let Some(scope) = scopes.get(next) {
            let outer = self.defaults.get(scope).map_or(&[][..], |defaults| &defaults.outer);
            scopes.extend(outer.iter().filter(|outer| seen.insert(**outer)));
            next += 1;
        }
        let all = [0].iter().chain(scopes.iter().rev()).filter_map(|scope| self.defaults.get(scope));
        all.flat_map(|defaults| &defaults.own).filter(|(own, _)| own == kind).map(|(_, found)| found.clone()).collect()
    }
}

/// The keys and values of a call, from `first` to the next title.
fn attributes(call: &Call, first: usize) -> Vec<Attribute> {
    let mut attributes = Vec::new();
    for (pair, index) in call.after(first).chunks_exact(2).zip((first..).step_by(2)) {
        match pair[0].constant().unwrap_or_default() {
            key if key == construct::TITLE => break,
            key if key == "*" => attributes.extend(spread(&pair[1])),
            key => {
                let places = Some((call.spot_of(index).at, call.spot_of(index + 1).at));
                attributes.push(Attribute { key, value: pair[1].clone(), places });
            }
        }
    }
    attributes
}

/// The attributes in a hash. The key `*` is left where it may hold any others.
fn spread(hash: &Value) -> Vec<Attribute> {
    let items = hash.items();
    let mut known = OrderedMap::<Name, Vec<Value>>::default();
    for (key, value) in items.known {
        known.entry(key.constant().unwrap_or_default()).or_default().push(value);
    }
    let known = known.into_iter().map(|(key, values)| Attribute::unplaced(&key, Value::one_of(values)));
    known.chain(items.rest.map(|rest| Attribute::unplaced("*", rest))).collect()
}

/// A value, or the items of a list, with one more than the limit if it is past that.
pub(super) fn flattened(value: &Value) -> Vec<Value> {
    let parts = match value.shape() {
        Shape::OneOf(values) if values.iter().any(|value| value.kind() == Kind::List) => values.to_vec(),
        Shape::List(list) => list.items.iter().chain(&list.rest).map(|item| value.part(item)).collect(),
        _ => return vec![value.clone()],
    };
    parts.iter().flat_map(flattened).take(limits::TITLES.most + 1).collect()
}

impl Frame<'_> {
    pub fn declaration(&self, interpreter: &mut Interpreter<'_>, call: &Call) -> Option<Value> {
        let declare = match call.name.as_str() {
            construct::RESOURCE => Self::resources,
            construct::AMEND => Self::amend,
            construct::NOTIFY => Self::notify,
            "include" | "contain" | "require" => Self::include,
            "create_resources" | "ensure_resource" | "ensure_resources" => Self::create,
            _ => return None,
        };
        if self.declares && !interpreter.is_trial() {
            declare(self, interpreter, call);
        }
        Some(match call.name.as_str() {
            construct::RESOURCE => {
                let titles =
                    call.after(1).chunks_exact(2).filter(|pair| is_title(&pair[0])).map(|pair| pair[1].clone());
                types::construction(construct::TYPE, [call.subject()].into_iter().chain(titles).collect())
            }
            _ => call.arguments.last().cloned().unwrap_or_else(|| Value::of(Shape::Null)),
        })
    }

    fn resources(&self, interpreter: &Interpreter<'_>, call: &Call) {
        let Some(kind) = type_name(&call.subject()) else { return };
        let starts = (1..call.arguments.len() - 1).step_by(2).filter(|index| is_title(&call.arguments[*index]));
        let (defaults, bodies): (Vec<_>, Vec<_>) =
            starts.partition(|index| types::constructed(&call.arguments[index + 1], construct::DEFAULT).is_some());
        let shared = defaults.first().map(|index| attributes(call, index + 2)).unwrap_or_default();
        for index in bodies {
            let all = [shared.clone(), attributes(call, index + 2)].concat();
            let at = call.spot_of(index + 1).at;
            self.declare(interpreter, &kind, &call.arguments[index + 1], all, at);
        }
    }

    fn create(&self, interpreter: &Interpreter<'_>, call: &Call) {
        let (Some(kind), Some(second)) = (type_name(&call.subject()), call.arguments.get(1)) else { return };
        let shared = call.arguments.get(2).map(spread).unwrap_or_default();
        if call.name == "ensure_resource" {
            return self.declare(interpreter, &kind, second, shared, call.spot.at);
        }
        for (title, hash) in second.items().known {
            self.declare(interpreter, &kind, &title, [shared.clone(), spread(&hash)].concat(), call.spot.at);
        }
    }

    fn declare(&self, interpreter: &Interpreter<'_>, kind: &Name, titles: &Value, own: Vec<Attribute>, at: Location) {
        let catalog = self.catalog;
        self.subscribe(&own, at);
        let titles = flattened(titles);
        if titles.len() > limits::TITLES.most {
            catalog.unit.past(limits::TITLES, at);
        }
        for title in titles {
            if WRITERS.contains(&kind.as_str()) {
                let (kind, attributes, via) = (kind.clone(), own.clone(), self.via.clone());
                let keys = own.iter().filter_map(|attribute| Some(attribute.places?.0.span));
                let body = keys.filter(|key| key.start > at.span.start).fold(at.span, Span::to);
                let resource = Resource { kind, title, at, body, attributes, defaults: self.defaults, via };
                catalog.declared.borrow_mut().resources.push(resource);
                continue;
            }
            let defined = match kind.as_str() {
                "class" => title.constant().and_then(|name| catalog.definition(&name, DefinitionKind::Class)),
                _ => catalog.definition(kind, DefinitionKind::DefinedType),
            };
            let Some(defined) = defined else { continue };
            catalog.unit.link(at, defined.at());
            let mut arguments = catalog.declared.borrow().defaults_for(kind, self.defaults);
            arguments.extend(own.iter().cloned().chain([Attribute::unplaced("title", title)]));
            self.follow(interpreter, &defined, &arguments, at);
        }
    }

    fn include(&self, interpreter: &Interpreter<'_>, call: &Call) {
        for (names, spot) in call.arguments.iter().zip(&call.spots) {
            for name in flattened(names).iter().filter_map(Value::constant).map(|name| canonical(&name)) {
                let is_wanted = self.is_of_module(&name) || self.catalog.unit.wants_links(self.file);
                if let Some(class) = is_wanted.then(|| self.catalog.definition(&name, DefinitionKind::Class)).flatten()
                {
                    self.catalog.unit.link(spot.at, class.at());
                    self.follow(interpreter, &class, &[], spot.at);
                }
            }
        }
    }

    fn is_of_module(&self, name: &str) -> bool {
        self.defined.as_ref().is_some_and(|own| own.name.split("::").next() == name.split("::").next())
    }

    fn follow(&self, interpreter: &Interpreter<'_>, defined: &Defined, arguments: &[Attribute], at: Location) {
        let catalog = self.catalog;
        if catalog.unit.leaves_out(defined.file) && !arguments.iter().any(|it| holds_output(&it.value)) {
            return;
        }
        let (via, reached) = ([&self.via[..], &[at]].concat(), interpreter.condition());
        let mut frame = Frame { world: self.world, via, reached, ..Frame::of(catalog, defined) };
        catalog.declared.borrow_mut().nest(frame.defaults, self.defaults);
        let is_class = defined.kind == DefinitionKind::Class;
        // A module's classes share its main class's arguments, through qualified names.
        let shares_world = is_class && self.world > 0 && defined.name.starts_with(&format!("{}::", self.name()));
        let is_new = || !catalog.classes.borrow().contains_key(&(self.world, defined.name.clone()));
        let is_wanted = if shares_world { is_new() } else { self.is_worth_following(defined, arguments, at) };
        if !is_wanted || self.via.contains(&at) {
            return;
        }
        if is_class && !shares_world {
            catalog.worlds.set(catalog.worlds.get() + 1);
            frame.world = catalog.worlds.get();
        }
        self.publish(interpreter);
        catalog.unit.through(defined.file, || frame.enter(arguments));
    }

    fn name(&self) -> &str {
        self.defined.as_ref().map_or("", |own| &own.name)
    }

    fn is_worth_following(&self, defined: &Defined, arguments: &[Attribute], at: Location) -> bool {
        let names_template =
            |name: &Value| name.constant().is_some_and(|name| name.ends_with(".erb") || name.ends_with(".epp"));
        let is_telling = |Attribute { key, value, .. }: &Attribute| {
            value.has_secret()
                || value.all_reads().has(Source::SetOrder)
                || key == "mode" && value.constant().is_some_and(|mode| mode.ends_with('0'))
                || value.alternatives().iter().any(|value| names_template(value) || value.is_output())
        };
        self.catalog.unit.file(defined.file);
        let limit = match arguments {
            _ if arguments.iter().any(is_telling) => limits::TELLING_DECLARATIONS,
            [_, _, ..] if arguments.iter().any(|it| it.key == "content") || renders(defined) => {
                limits::PLAIN_DECLARATIONS
            }
            _ => return false,
        };
        let mut followed = self.catalog.followed.borrow_mut();
        let earlier = followed.entry(defined.name.clone()).or_default();
        let of_argument = |Attribute { key, value, .. }: &Attribute| {
            let names_file = key == "mode" || value.alternatives().iter().any(names_template);
            FxBuildHasher.hash_one((key, value.behaviour(), names_file.then(|| value.patterns())))
        };
        let behaviour = arguments.iter().map(of_argument).fold(0, u64::wrapping_add);
        if earlier.len() >= limit && earlier.contains(&behaviour) {
            return false;
        }
        if earlier.len() >= limits::DECLARATIONS.most {
            self.catalog.unit.past(limits::DECLARATIONS, at);
            return false;
        }
        earlier.push(behaviour);
        true
    }

    fn amend(&self, _: &Interpreter<'_>, call: &Call) {
        let subject = call.subject();
        let Some((kind, titles)) = types::parts(&subject) else { return };
        let mut declared = self.catalog.declared.borrow_mut();
        for attribute in attributes(call, 1) {
            if titles.is_empty() {
                declared.defaults.entry(self.defaults).or_default().own.push((kind.clone(), attribute.clone()));
            }
            declared.add_override(&kind, titles, &attribute);
        }
    }

    fn notify(&self, _: &Interpreter<'_>, call: &Call) {
        self.notified_by(&call.subject(), call.spot_of(1).at);
    }

    fn subscribe(&self, attributes: &[Attribute], subscriber: Location) {
        for attribute in attributes.iter().filter(|attribute| attribute.key == "subscribe") {
            self.notified_by(&attribute.value, subscriber);
        }
    }

    /// Gives each resource of `references` a `notify` for what stands at `at`.
    fn notified_by(&self, references: &Value, at: Location) {
        let notify = Attribute { places: Some((at, at)), ..Attribute::unplaced("notify", Value::unknown(Kind::Any)) };
        for reference in flattened(references) {
            let Some((kind, titles)) = types::parts(&reference) else { continue };
            self.catalog.declared.borrow_mut().add_override(&kind, titles, &notify);
        }
    }
}

fn holds_output(value: &Value) -> bool {
    let mut is_found = false;
    value.walk(|part| {
        is_found |= part.is_output();
        !is_found
    });
    is_found
}

/// Whether a definition calls `template`, `epp` or one of their like, such as `inline_epp`.
fn renders(defined: &Defined) -> bool {
    let is_render = |expr: &Expr| matches!(&expr.kind, ExprKind::Call(call) if call.name.ends_with("template") || call.name.ends_with("epp"));
    let mut defaults = defined.parameters.iter().filter_map(|parameter| parameter.default.as_ref());
    has_expression(&defined.body, &is_render) || defaults.any(|default| is_in(default, &is_render))
}

fn is_title(key: &Value) -> bool {
    matches!(key.shape(), Shape::Str(key) if key == construct::TITLE)
}

/// `file`, `File` or `Resource['file']`.
fn type_name(value: &Value) -> Option<Name> {
    match types::parts(value) {
        Some((name, [inner])) if name == "resource" => type_name(inner),
        Some((name, _)) => Some(name),
        None => value.constant().map(|name| canonical(&name)),
    }
}
