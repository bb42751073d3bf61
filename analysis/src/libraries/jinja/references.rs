//! The wrong names that every host of Jinja finds alike: calls, fields, and the slips of variables.

use std::collections::BTreeSet;
use std::sync::Arc;

use renderlint_parser::ast::{CallStyle, Name};

use super::Catalogue;
use super::uses::{self, Reading, Usage, Uses};
use super::written::{Mention, mention};
use crate::evidence::{Evidence, twins};
use crate::interpreter::{Call, FieldRead, Interpreter};
use crate::paths::{file_name, has_extension, parent};
use crate::tracker::{BadName, Fault, Mentions, NameKind, Program, Tracker};
use crate::value::{Ask, Assumptions, Condition, Kind, Reach, Shape, Standing, Value};
use crate::{File, FileId, Location, Span};

/// Python finds these on a map that has no such key.
const MAP_ATTRIBUTES: [&str; 7] = ["clear", "copy", "get", "items", "keys", "pop", "values"];

/// What a host tells of the place where a template runs.
pub(crate) trait Surroundings {
    fn catalogue(&self) -> &'static Catalogue;

    /// Whether a field of an undefined value is undefined in turn. Else taking it fails.
    fn chains_undefined(&self) -> bool;

    /// Whether code that is not at hand may bring filters and tests.
    fn has_unseen_plugins(&self) -> bool {
        false
    }

    /// With the directory that is searched first.
    fn mentions(&self) -> (&Mentions, &str);

    fn template(&self, file: FileId) -> Option<Program>;

    /// What must hold for the template to be run at all. `None` where that is not known.
    fn reached(&self) -> Option<Condition>;
}

pub(crate) struct Checker<'c, 'a> {
    pub interpreter: &'c Interpreter<'a>,
    pub host: &'c dyn Surroundings,
}

pub(crate) fn uses_of(unit: &Tracker<'_>, program: &Program) -> Arc<Uses> {
    let address = Arc::as_ptr(&program.template).addr();
    unit.part_of(program.file).derived(address, || Uses::of(&program.template.body))
}

/// For `Checker::report`.
pub(crate) fn any_way(_: &Reach) -> bool {
    true
}

/// Whether settings are known to lead there, and leave each collection as it is today.
pub(crate) fn by_switches(reach: &Reach) -> bool {
    let is_switch =
        |(path, value): &(crate::value::SettingPath, Value)| path.parent().is_none() && value.kind() == Kind::Bool;
    !reach.is_unshown && !reach.is_uncertain && reach.changes().iter().all(is_switch)
}

impl Checker<'_, '_> {
    /// Whether what the running code meets counts.
    pub fn is_live(&self) -> bool {
        !self.interpreter.is_trial() && !self.interpreter.is_rescued
    }

    /// The running template, and how it reads the name at a place.
    pub fn reading(&self, at: Location) -> Option<(Arc<Uses>, Reading)> {
        let running = self.interpreter.program.clone().filter(|program| program.file == at.file);
        let uses = uses_of(self.interpreter.unit, &running.or_else(|| self.host.template(at.file))?);
        let mut reading = uses.readings.get(&at.span)?.clone();
        if reading.is_holder && !self.host.chains_undefined() {
            reading.usage = Usage::Needed;
        }
        Some((uses, reading))
    }

    /// See `Mentions::any`.
    pub fn is_mentioned(
        &self,
        word: &str,
        question: impl std::hash::Hash,
        test: &dyn Fn(&File, usize) -> bool,
    ) -> bool {
        let (mentions, home) = self.host.mentions();
        mentions.any(self.interpreter.unit, (word, home), question, test)
    }

    pub fn is_read(&self, name: &str) -> bool {
        let (mentions, home) = self.host.mentions();
        is_read(self.interpreter.unit, mentions, (name, home))
    }

    /// Reports a name, if the settings that reach it are of the kind that `accepts` wants.
    pub fn report(&self, name: BadName, accepts: fn(&Reach) -> bool) {
        let unit = self.interpreter.unit;
        let is_heeded = name.evidence.and_then(Evidence::heuristic).is_none_or(|heuristic| unit.policy.uses(heuristic));
        if !is_heeded || unit.has_enough_of(&name) {
            return;
        }
        let reached = self.host.reached().unwrap_or_else(|| Condition::unknown(name.at, 0)).and(name.reached);
        let Some(reach) = Reach::of(&self.interpreter.condition().and(reached.clone()), &[]).filter(accepts) else {
            return;
        };
        // Made-up items may lack a field, and fail on that first.
        let has_items =
            reach.changes().iter().any(|(_, value)| value.nesting() > 0 && Ask::Filled.of(value) == Some(true));
        let root = unit.root();
        unit.set_root(root.clone().filter(|_| !reach.is_uncertain && !has_items));
        self.interpreter.report(BadName { reached, ..name });
        unit.set_root(root);
    }

    /// A variable or field whose value is undefined. `twins` are what it may be a slip for.
    pub fn undefined(
        &self,
        (kind, name, at): (NameKind, &Name, Location),
        value: &Value,
        usage: Usage,
        twins: &[Name],
    ) -> BadName {
        let fault = if usage == Usage::Needed { Fault::Undefined } else { Fault::Tolerated };
        let reached = self.interpreter.asked(value, &Ask::Defined, at).being(false);
        BadName { reached, ..BadName::new(kind, name.clone(), at, fault) }.among(self.interpreter.unit, twins)
    }

    pub fn call(&self, call: &Call) {
        let name = call.name.strip_prefix("ansible.builtin.").unwrap_or(&call.name);
        if call.style == CallStyle::Method || !self.is_live() {
            return;
        }
        let (unit, catalogue) = (self.interpreter.unit, self.host.catalogue());
        let (given, named) = (call.arguments.len().saturating_sub(1), call.named.len());
        let fault = match catalogue.find(name, call.style) {
            Some(Some([least, most])) if given + named < least || given > most => {
                Fault::Arguments { given: given + named, least, most: Some(most) }
            }
            None if !name.is_empty() && !name.contains('.') => Fault::Undefined,
            _ => return,
        };
        // An argument that is spread out is vague.
        let is_spread = fault != Fault::Undefined && call.after(1).iter().any(|it| it.standing() == Standing::Vague);
        if is_spread || unit.policy.function(&call.name).is_some() || self.is_plugin(name, fault == Fault::Undefined) {
            return;
        }
        let bad = BadName::new(NameKind::Function, name.into(), self.place_of(call, name), fault);
        if bad.fault != Fault::Undefined {
            return self.report(bad, any_way);
        }
        let is_macro = |(_, value): &(Name, Value)| matches!(value.shape(), Shape::Function(_));
        let locals = if call.style == CallStyle::Function { self.interpreter.bindings() } else { Vec::new() };
        if call.style == CallStyle::Function && self.interpreter.local(name).is_some() {
            return;
        }
        let mut bad =
            bad.near(unit, catalogue.names(call.style).chain(locals.into_iter().filter(is_macro).map(|it| it.0)));
        if call.style == CallStyle::Filter && catalogue.find(name, CallStyle::Test).is_some() {
            (bad.nearest, bad.cure, bad.advice) = (None, None, Some(format!("It is a test: write `is {name}`")));
        } else if bad.nearest.is_none() {
            // Another program may render a template that nothing here does.
            if unit.unlinked().is_some() || self.host.has_unseen_plugins() {
                return;
            }
            bad.evidence = Some(Evidence::NothingBrings);
        }
        self.report(bad, any_way);
    }

    /// A plugin can also replace a function of the engine, and then has its name in quotes.
    fn is_plugin(&self, name: &str, is_unknown: bool) -> bool {
        let (mentions, home) = self.host.mentions();
        let gives = |file: &File, at| is_unknown || file.text()[..at].ends_with(['"', '\'']);
        mentions.any_of_type(".py", self.interpreter.unit, (name, home), is_unknown, &gives)
    }

    /// Where a call has its name.
    fn place_of(&self, call: &Call, name: &str) -> Location {
        let (whole, subject) = (call.spot.at, call.spot_of(0).at);
        let follows = call.style != CallStyle::Function && subject.span.end < whole.span.end;
        let start = if follows { subject.span.range().end } else { whole.span.range().start };
        let source = self.interpreter.unit.part_of(whole.file).text().get(start..whole.span.range().end);
        let offset = source.and_then(|it| {
            if subject == whole && !follows && call.style != CallStyle::Function {
                it.rfind(name)
            } else {
                it.find(name)
            }
        });
        offset.map_or(whole, |at| Location { span: Span::new(start + at, start + at + name.len()), ..whole })
    }

    /// A key that the maps of today's data lack. With `is_merged`, a user can add one and keep the others.
    pub fn field(&self, read: &FieldRead<'_>, is_merged: bool) {
        let is_known = |holder: &Value| match holder.shape() {
            Shape::Map(map) => {
                map.rest.is_none()
                    && map.get(read.key).is_none()
                    && !map.entries.is_empty()
                    && holder.standing() <= Standing::Data
            }
            _ => false,
        };
        let is_missing =
            matches!(read.value.shape(), Shape::Undefined) && read.holder.alternatives().iter().all(is_known);
        if !is_missing || !self.is_live() || MAP_ATTRIBUTES.contains(&read.key.as_str()) {
            return;
        }
        let Some((uses, Reading { usage, .. })) = self.reading(read.at) else { return };
        let maps = read
            .holder
            .alternatives()
            .iter()
            .filter_map(|it| if let Shape::Map(map) = it.shape() { Some(map) } else { None });
        let keys = maps.flat_map(|map| &map.entries).map(|(key, _)| key);
        let twins = twins::among(read.key, keys.filter(|key| twins::is_slip(read.key, key)).cloned());
        let bad = |twins| self.undefined((NameKind::Field, read.key, read.at), read.value, usage, twins);
        if self.is_misspelt_key(read.key, usage, &twins) {
            return self.report(BadName { evidence: Some(Evidence::TwinName), ..bad(&twins) }, any_way);
        }
        // What a function that we do not know has left in a merge shows nothing of its real keys.
        let is_vague = read.holder.items().known.iter().any(|(_, value)| value.standing() == Standing::Vague);
        if usage != Usage::Needed
            || is_merged
            || is_vague
            || uses.changes_maps
            || self.interpreter.unit.unlinked().is_some()
        {
            return;
        }
        let origin = read.holder.alternatives()[0].facts().origin;
        let bad = origin.into_iter().fold(bad(&[]), |bad, at| bad.relating(at, "this map lacks it"));
        // Nobody can add to a map that is written in the code. Data may be a sample, or never be meant to get here.
        let is_closed = read.holder.standing() == Standing::Fixed;
        let is_today = || Assumptions::default().expect(&self.interpreter.condition()) == Some(true);
        match uses::root(read.of).and_then(|root| uses.optional.get(&(root.clone(), read.key.clone()))) {
            Some(&span) => self.report(bad.relating(Location { span, ..read.at }, "it is optional here"), by_switches),
            None if is_closed && is_today() => self.report(bad, Reach::is_today),
            None => {}
        }
    }

    /// Whether no data or manual has the key, and one of its twins is what the code wants.
    pub fn is_misspelt_key(&self, key: &str, usage: Usage, twins: &[Name]) -> bool {
        let is_given = |file: &File, at| mention(file, at, key.len()) != Mention::Code;
        twins.iter().any(|twin| usage == Usage::Needed || !self.is_read(twin))
            && !self.is_mentioned(key, "key", &is_given)
    }

    /// A template that is not found. `beside` are the files where it is looked for, by their names there. `None` if one
    /// such as `name.example` shows that the user is to bring it, or that it is put away.
    pub fn missing_template(&self, name: &str, at: Location, beside: &[&str]) -> Option<BadName> {
        let is_with_extension = |long: &str, short: &str| long.rsplit_once('.').is_some_and(|(stem, _)| stem == short);
        let is_jinja = |path: &str| has_extension(path, super::EXTENSIONS);
        if beside.iter().any(|known| is_with_extension(known, name) && !is_jinja(known)) {
            return None;
        }
        let words = |path: &str| file_name(path).replace(['.', '-'], "_");
        let is_alike = |known: &&&str| {
            file_name(known) == file_name(name)
                || is_with_extension(known, name)
                || is_with_extension(name, known) && is_jinja(name)
                || parent(known) == parent(name) && twins::is_slip(&words(name), &words(known))
        };
        let twins = BTreeSet::from_iter(beside.iter().filter(is_alike).map(|known| Name::from(*known)));
        let bad = BadName::new(NameKind::Template, name.into(), at, Fault::Undefined);
        Some(bad.among(self.interpreter.unit, &Vec::from_iter(twins)))
    }
}

/// Whether any code may read a variable or key of this name.
pub(crate) fn is_read(unit: &Tracker<'_>, mentions: &Mentions, (name, home): (&str, &str)) -> bool {
    mentions.any(unit, (name, home), "read", &|file, at| {
        matches!(mention(file, at, name.len()), Mention::Code | Mention::Other)
    })
}
