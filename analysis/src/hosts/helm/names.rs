//! Reads of keys and named templates that a chart does not have.

use std::cell::RefCell;

use renderlint_parser::ast::{ExprKind, Name};
use renderlint_parser::go;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{arguments, objects};
use crate::evidence::Evidence;
use crate::interpreter::{Call, FieldRead, Interpreter};
use crate::tracker::{BadName, Fault, NameKind};
use crate::value::{Ask, Kind, SettingPath, Shape, Standing, Value};
use crate::{Edit, Location, Span};

const ANOTHER_DOT: &str =
    "in `range` and `with` the dot is the item, and in a named template it is what the caller passes";

/// What a chart's templates do with their data, which decides in the end whether a missing key is a fault.
#[derive(Default)]
pub(super) struct Uses {
    /// Each setting that is read by its name, with the first place.
    pub read: RefCell<FxHashMap<SettingPath, Location>>,
    /// The keys that some template puts into a map of another's. We do not follow that from one template to the next.
    assigned: RefCell<FxHashSet<Name>>,
    /// The maps that are given unknown keys in that way. `None` stands for a template's argument.
    opened: RefCell<Vec<Option<SettingPath>>>,
}

/// What the value is today, or else all that a user could make it.
pub(super) fn todays(value: &Value) -> impl Iterator<Item = &Value> {
    let weakest =
        value.alternatives().iter().map(|it| it.facts().standing).min().unwrap_or_default().max(Standing::Data);
    value.alternatives().iter().filter(move |it| it.facts().standing <= weakest)
}

fn is_whole_map(value: &Value) -> bool {
    matches!(value.shape(), Shape::Map(map) if map.rest.is_none())
}

fn has_no_fields(value: &Value) -> bool {
    matches!(value.kind(), Kind::Bool | Kind::Number | Kind::Text | Kind::List) && value.standing() < Standing::Supposed
}

impl Uses {
    pub fn field_read(&self, interpreter: &Interpreter<'_>, read: &FieldRead<'_>) {
        if let Some(path) = read.value.setting() {
            self.read.borrow_mut().entry(path.clone()).or_insert(read.at);
        }
        let is_present = |value: &Value| !value.is_unset() && !matches!(value.shape(), Shape::Unknown(_));
        if read.holder.standing() < Standing::Vague && !todays(read.value).all(is_present) {
            fault(interpreter, read).into_iter().for_each(|bad| interpreter.report(bad));
        }
    }

    pub fn call(&self, interpreter: &Interpreter<'_>, call: &Call) {
        arguments::check(interpreter, call);
        match (call.name.as_str(), &call.arguments[..]) {
            // A map that the call itself builds is nobody else's.
            (_, [map, ..])
                if map
                    .facts()
                    .origin
                    .is_some_and(|at| at.file == call.spot.at.file && call.spot.at.span.contains(at.span)) => {}
            ("set", [map, key, _]) => self.assign(interpreter, map, key.alternatives().iter().map(Value::constant)),
            ("merge" | "mustMerge" | "mergeOverwrite" | "mustMergeOverwrite", [map, more @ ..]) => {
                for items in more.iter().map(Value::items) {
                    self.assign(
                        interpreter,
                        map,
                        items.known.iter().map(|(key, _)| key.constant()).chain(items.rest.map(|_| None)),
                    );
                }
            }
            _ => {}
        }
    }

    fn assign(&self, interpreter: &Interpreter<'_>, map: &Value, keys: impl Iterator<Item = Option<Name>>) {
        // The interpreter follows a change to a map that the template has built itself.
        let is_given = |dot: Value| {
            dot.identity() == map.identity() || dot.items().known.iter().any(|(_, it)| it.identity() == map.identity())
        };
        let is_shared = map.setting().is_some() || interpreter.local(go::ROOT).is_some_and(is_given);
        for key in keys {
            match key {
                Some(key) => _ = self.assigned.borrow_mut().insert(key),
                None => self.opened.borrow_mut().extend(is_shared.then(|| map.setting().cloned())),
            }
        }
    }

    /// Whether a template may have added the missing key.
    pub fn may_have_added(&self, bad: &BadName) -> bool {
        let own = bad.holder.as_ref().and_then(Value::setting);
        let holds = |map: &Option<SettingPath>| match map.as_ref().zip(own) {
            Some((map, own)) => own.keys().starts_with(&map.keys()),
            None => map.is_none() && own.is_none() && bad.fault != Fault::OutOfScope,
        };
        bad.kind == NameKind::Field
            && (self.assigned.borrow().contains(&bad.name) || self.opened.borrow().iter().any(holds))
    }
}

fn fault(interpreter: &Interpreter<'_>, read: &FieldRead<'_>) -> Option<BadName> {
    let FieldRead { holder, key, value, at, next, .. } = *read;
    let bad = |fault| BadName { holder: Some(holder.clone()), ..BadName::new(NameKind::Field, key.clone(), at, fault) };
    let is_users = |it: &Value| matches!(it.shape(), Shape::Unknown(_)) && it.setting().or(holder.setting()).is_some();
    let is_unset = todays(value).all(Value::is_unset);
    let is_scalar = todays(holder).all(has_no_fields);
    let is_missing = is_unset && todays(holder).all(is_whole_map);
    let is_passed_setting = is_missing && holder.setting().is_none() && value.setting().is_some();
    if objects::NAMES.contains(&key.as_str()) && is_dot_or_variable(read) && !is_passed_setting {
        let fails = is_scalar || next.is_some() && (is_missing || todays(holder).all(is_users));
        return fails.then(|| BadName {
            cure: from_root(interpreter, read),
            advice: Some(ANOTHER_DOT.to_owned()),
            ..bad(Fault::OutOfScope)
        });
    }
    if let Some(fields) = objects::fields(read) {
        let bad = BadName { evidence: Some(Evidence::NearTwin), ..bad(Fault::Tolerated) };
        let is_known = fields.contains(&key.as_str());
        // A fallback that the real object never reaches is for a copy through YAML, whose keys are in lower case.
        let reached = interpreter.condition();
        let is_for_copy = reached.last_test().is_some_and(|test| {
            test.name.as_ref().is_some_and(|it| it.trim_start_matches('$').eq_ignore_ascii_case(key))
        });
        return (!is_known && !is_for_copy)
            .then(|| bad.near(interpreter.unit, fields.iter().map(Name::new)))
            .filter(|bad| bad.nearest.is_some());
    }
    match next {
        _ if is_scalar => Some(bad(Fault::NoFields(todays(holder).next()?.kind()))),
        _ if !is_missing => None,
        // The caller passes a setting, so it is that which is missing.
        Some(next) if let Some(path) = value.setting().filter(|_| holder.setting().is_none()) => {
            let holder = Some(Value::unknown(Kind::Map).into_setting(|| path.within()));
            let reached = interpreter.asked(value, &Ask::NotNull, at).being(false);
            let bad = BadName::new(NameKind::Field, path.name()?.clone(), at, Fault::NoParent(next.clone()));
            Some(BadName { holder, reached, ..bad })
        }
        Some(next) => {
            let is_argument = holder.setting().is_none() && matches!(read.of.kind, ExprKind::Name(_));
            let is_root = holder.defined_field("Values").is_some() && key.starts_with(char::is_uppercase);
            let is_absent = matches!(value.shape(), Shape::Undefined);
            let fault =
                if is_argument && is_absent && !is_root { Fault::NotPassed } else { Fault::NoParent(next.clone()) };
            let reached = interpreter.asked(value, &Ask::NotNull, at).being(false);
            Some(BadName { reached, ..bad(fault) }.near(interpreter.unit, holder.keys().filter(|_| is_absent)))
        }
        None if holder.setting().is_some() && matches!(value.shape(), Shape::Undefined) => {
            let bad = BadName { evidence: Some(Evidence::NearTwin), ..bad(Fault::Tolerated) };
            Some(bad.near(interpreter.unit, holder.keys())).filter(|bad| bad.nearest.is_some())
        }
        None => None,
    }
}

/// As against a key of the values that happens to be named like a built-in object.
fn is_dot_or_variable(read: &FieldRead<'_>) -> bool {
    match &read.of.kind {
        ExprKind::Field(inner, _) => {
            matches!(inner.kind, ExprKind::Name(_))
                && read.holder.setting().is_none_or(|path| path.name().is_some() || path.parent().is_some())
        }
        kind => matches!(kind, ExprKind::Name(_)),
    }
}

/// `$.Values` for `.Values`, where `$` has it.
fn from_root(interpreter: &Interpreter<'_>, read: &FieldRead<'_>) -> Option<(String, Edit)> {
    let is_dot = matches!(&read.of.kind, ExprKind::Name(name) if name == go::DOT);
    interpreter
        .local(go::ROOT)
        .filter(|root| is_dot && root.kind() == Kind::Map && root.keys().any(|key| key == *read.key))?;
    let at = Location { span: Span { end: read.at.span.start, ..read.at.span }, ..read.at };
    Some((format!("Change to `$.{}`", read.key), Edit { at, text: go::ROOT.to_owned() }))
}
