//! The calls that need the catalog: types, matches, lookups, and functions written in Puppet.

use renderlint_parser::ast::{CallStyle, Name};
use renderlint_parser::puppet::{DefinitionKind, construct};

use super::engines::EPP;
use super::frame::Frame;
use super::hiera::Found;
use super::resources::Attribute;
use super::{facts, types};
use crate::interpreter::{Call, Interpreter, Truth, equal};
use crate::libraries::operations::{lists, logic, regex};
use crate::limits;
use crate::value::{Ask, Kind, Shape, Standing, Value};

impl Frame<'_> {
    pub fn function(&self, interpreter: &mut Interpreter<'_>, call: &Call) -> Option<Value> {
        Some(match call.name.as_str() {
            construct::TYPE => self.type_value(call),
            construct::MATCH | "is_a" => self.matches(interpreter, call, true),
            construct::CASE => self.matches(interpreter, call, false),
            "lookup" | "hiera" | "hiera_hash" | "hiera_array" => self.lookup(interpreter, call),
            "assert_type" => self.typed(call.arguments.get(1)?.clone(), call.arguments.first()),
            "getvar" | "fact" => {
                let path = call.subject().constant()?;
                let (name, steps) = path.split_once('.').unwrap_or((&path, ""));
                let name = if call.name == "fact" { format!("$::{name}") } else { format!("${name}") };
                let root = interpreter.variable(&name.into(), call.spot);
                if steps.is_empty() { root } else { lists::attribute(interpreter, call, &root, &Value::str(steps)) }
            }
            // The agent makes the call, on the node itself.
            "Deferred" => {
                let arguments = call.arguments.get(1).map(|all| all.items().known).unwrap_or_default();
                let arguments = arguments.into_iter().map(|(_, argument)| argument).collect();
                interpreter.apply(Call::within(call, &call.subject().constant()?, CallStyle::Function, arguments))
            }
            "return" => {
                self.returned.borrow_mut().push(call.subject());
                call.subject()
            }
            name if name.contains('.') => return method_of_facts(interpreter, call),
            name if name.contains("::") && EPP.functions.find(name, call.style).is_none() => {
                self.written_function(interpreter, call)?
            }
            _ => return None,
        })
    }

    fn type_value(&self, call: &Call) -> Value {
        let name = call.subject().constant().unwrap_or_default();
        match call.after(1) {
            // As the key of a `Struct`.
            [key] if matches!(name.as_str(), "Optional" | "NotUndef") && key.kind() == Kind::Text => key.clone(),
            _ => {
                if self.catalog.unit.wants_links(call.spot.at.file)
                    && let Some(alias) = self.catalog.definition(&name, DefinitionKind::TypeAlias)
                {
                    self.catalog.unit.link(call.spot_of(0).at, alias.at());
                }
                match call.arguments.len() {
                    1 => Value::handle(name.trim_start_matches("::")),
                    _ => types::construction(construct::TYPE, call.arguments.clone()),
                }
                .defined_at(call.spot.at)
            }
        }
    }

    /// Whether the subject fits one of the other arguments.
    fn matches(&self, interpreter: &Interpreter<'_>, call: &Call, strings_are_patterns: bool) -> Value {
        let subject = call.subject();
        let fits = |option: &Value| {
            let is_regex = strings_are_patterns || types::constructed(option, construct::REGEX).is_some();
            let truth = match types::pattern(option).filter(|_| is_regex) {
                Some(pattern) => interpreter.truth(&regex::matches(call, &pattern, false)),
                None if types::parts(option).is_some() => {
                    Truth::of(&subject, |value| self.catalog.is_instance(value, option))
                }
                None if is_regex || option.alternatives().len() > 1 => Truth::Unknown,
                None => Truth::of(&subject, |value| same(value, option)),
            };
            let standing = if option.kind() == Kind::Map { Standing::Fixed } else { option.standing() };
            truth.value(&subject.deciding_reads()).weakened(standing)
        };
        let answers: Vec<_> = call.after(1).iter().map(fits).collect();
        let rank = |answer: &Value| match interpreter.truth(answer) {
            Truth::Always(false) => 0,
            Truth::Today(false) => 1,
            Truth::Unknown => 2,
            Truth::Today(true) => 3,
            Truth::Always(true) => 4,
        };
        let answer = answers.into_iter().max_by_key(rank).unwrap_or_else(|| Value::unknown(Kind::Bool));
        let is_constant = |option: &Value| option.standing() == Standing::Fixed && option.scalar_text().is_some();
        match call.after(1) {
            [only] if only.kind() == Kind::Null => logic::asked(answer, call, Ask::NotNull, false),
            [only]
                if let Some((name, [])) = types::parts(only)
                    && matches!(name.as_str(), "undef" | "notundef") =>
            {
                logic::asked(answer, call, Ask::NotNull, name != "undef")
            }
            all if !strings_are_patterns && all.iter().all(is_constant) => {
                logic::asked(answer, call, Ask::Equals(Value::one_of(all.iter().cloned())), true)
            }
            _ => answer,
        }
    }

    /// `lookup(name, type, merge, default)`, `lookup(name, options)` or `hiera(name, default)`.
    fn lookup(&self, interpreter: &mut Interpreter<'_>, call: &Call) -> Value {
        let options = call.arguments.iter().take(2).find(|it| it.kind() == Kind::Map && types::parts(it).is_none());
        let option = |key| options?.defined_field(key);
        let (declared, default) = match call.name.as_str() {
            "lookup" if options.is_some() => (option("value_type"), option("default_value")),
            "lookup" => (call.arguments.get(1).cloned(), call.arguments.get(3).cloned()),
            _ => (None, call.arguments.get(1).cloned()),
        };
        let key = option("name").filter(|_| call.subject().kind() == Kind::Map).unwrap_or_else(|| call.subject());
        let key: Name = key.constant().unwrap_or_default();
        let value = Found::or_default(self.catalog.lookup(&key), default);
        for origin in value.alternatives().iter().filter_map(|value| value.facts().origin) {
            interpreter.unit.link(call.spot_of(0).at, origin);
        }
        let value = self.typed(value.weakened(Standing::Data).defined_at(call.spot.at), declared.as_ref());
        if key.is_empty() { value } else { value.named(&key, Some(call.spot.at), interpreter.unit.policy) }
    }

    fn written_function(&self, interpreter: &Interpreter<'_>, call: &Call) -> Option<Value> {
        let defined = self.catalog.definition(&call.name, DefinitionKind::Function);
        let defined = defined.filter(|_| self.calls < limits::PUPPET_CALLS)?;
        self.catalog.unit.link(call.spot.at, defined.at());
        let argument = |(parameter, value): (&renderlint_parser::puppet::TypedParameter, &Value)| {
            Attribute::unplaced(&parameter.name[1..], value.clone())
        };
        let arguments: Vec<_> = defined.parameters.iter().zip(&call.arguments).map(argument).collect();
        let reached = interpreter.uncaught();
        let (via, calls) = (self.via.clone(), self.calls + 1);
        let frame = Frame {
            via,
            reached,
            calls,
            world: self.world,
            declares: self.declares,
            ..Frame::of(self.catalog, &defined)
        };
        let last = frame.enter(&arguments).unwrap_or_else(|| Value::unknown(Kind::Any));
        Some(Value::one_of(frame.returned.take().into_iter().chain([last])).weakened(Standing::Data))
    }
}

/// Puppet compares strings without their case, and an unset variable is `undef`.
fn same(a: &Value, b: &Value) -> Option<bool> {
    match (a.shape(), b.shape()) {
        (Shape::Str(a), Shape::Str(b)) => Some(a.eq_ignore_ascii_case(b)),
        _ if a.is_unset() && b.is_unset() => Some(true),
        _ => equal(a, b),
    }
}

/// A method of a tree of facts arrives as a function with a dotted name.
pub(super) fn method_of_facts(interpreter: &mut Interpreter<'_>, call: &Call) -> Option<Value> {
    let (handle, method) = call.name.rsplit_once('.').filter(|(handle, _)| facts::is_tree(handle))?;
    let tree = Value::handle(handle);
    Some(match method {
        "dig" => call.arguments.iter().fold(tree, |tree, key| interpreter.index(&tree, key, call.spot)),
        "get" | "fetch" => lists::attribute(interpreter, call, &tree, &call.subject()),
        _ => {
            let arguments = [Value::unknown(Kind::Map)].into_iter().chain(call.arguments.iter().cloned());
            interpreter.apply(Call::within(call, method, CallStyle::Method, arguments.collect()))
        }
    })
}
