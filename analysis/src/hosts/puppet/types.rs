//! Data types. A type's *sample* is the unknown value that stands for all of its instances.

use std::rc::Rc;

use renderlint_parser::ast::Name;
use renderlint_parser::puppet::{canonical, construct};

use super::catalog::Catalog;
use super::facts::TABLES;
use super::sensitive;
use crate::libraries::operations::alphabet;
use crate::libraries::operations::regex::Pattern;
use crate::value::{Alphabet, Kind, List, Map, Shape, Standing, Value};

/// The aliases whose instances are paths, and so no secret whatever their name.
const PATHS: &[&str] = &["stdlib::absolutepath", "stdlib::unixpath", "stdlib::windowspath", "stdlib::filesource"];

/// The interpreter's value for a type with parameters, a regular expression or `default`: its construct and what it
/// was given. It is no data, and so no evidence. A plain type is a handle with its name.
pub(super) fn construction(name: &'static str, arguments: Vec<Value>) -> Value {
    Value::map(vec![(Name::new_static(name), Value::list(arguments, None))], None).weakened(Standing::Vague)
}

pub(super) fn constructed<'v>(value: &'v Value, name: &str) -> Option<&'v [Value]> {
    let Shape::Map(map) = value.shape() else { return None };
    match map.entries.first().filter(|(key, _)| key == name)?.1.shape() {
        Shape::List(list) => Some(&list.items),
        _ => None,
    }
}

/// The name and parameters of a type, or the type and titles of a reference to resources.
pub(super) fn parts(value: &Value) -> Option<(Name, &[Value])> {
    if let Shape::Handle(name) = value.shape() {
        return name.starts_with(char::is_uppercase).then(|| (canonical(name), &[][..]));
    }
    let (name, parameters) = constructed(value, construct::TYPE)?.split_first()?;
    Some((canonical(&name.constant()?), parameters))
}

/// A regular expression, or a string that is used as one. In Ruby, `^` and `$` match at every line.
pub(super) fn pattern(value: &Value) -> Option<Pattern> {
    let source = constructed(value, construct::REGEX).and_then(<[Value]>::first).unwrap_or(value).constant()?;
    Some(Pattern { source, ignore_case: false, multiline: true })
}

impl Catalog<'_> {
    pub fn sample(&self, declared: &Value) -> Value {
        let any = || Value::unknown(Kind::Any);
        let Some((name, parameters)) = parts(declared) else {
            return if declared.kind() == Kind::Text { declared.clone() } else { any() };
        };
        let inner = |index: usize| parameters.get(index).map_or_else(any, |inner| self.sample(inner));
        let all = || parameters.iter().map(|inner| self.sample(inner));
        match name.as_str() {
            "integer" | "float" | "numeric" => Value::unknown(Kind::Number),
            "boolean" => Value::unknown(Kind::Bool),
            "undef" => Value::of(Shape::Null),
            "enum" if !parameters.is_empty() => Value::one_of(all().filter(|word| word.kind() == Kind::Text)),
            "string" | "enum" => Value::unknown(Kind::Text),
            "pattern" => {
                let each = parameters.iter().map(|one| alphabet::punctuation(&pattern(one)?.source));
                let punctuation = each.collect::<Option<String>>().filter(|_| !parameters.is_empty());
                Value::spelled_with(punctuation.map_or(Alphabet::Unknown, |marks| Alphabet::Only(marks.into())))
            }
            "optional" => Value::one_of([inner(0), Value::of(Shape::Null)]),
            "notundef" => inner(0),
            "variant" => variant(Value::one_of(all())),
            "sensitive" => sensitive::wrap(inner(0), declared.facts().origin),
            "array" => Value::list_of(inner(0)),
            "tuple" => Value::list_of(Value::one_of(all().chain([any()]))),
            "hash" => Value::map(Vec::new(), Some(inner(1))),
            "struct" => match parameters.first().map(Value::shape) {
                Some(Shape::Map(fields)) => {
                    let field = |(key, inner): &(Name, Value)| (key.clone(), self.sample(inner));
                    Value::map(fields.entries.iter().map(field).collect(), None)
                }
                _ => Value::unknown(Kind::Map),
            },
            _ if PATHS.contains(&name.as_str()) => Value::str("/path").weakened(Standing::Vague),
            _ => stdlib_sample(&name).unwrap_or_else(|| self.alias(&name)),
        }
    }

    /// Whether one alternative is an instance of a type, where that is known.
    pub fn is_instance(&self, value: &Value, declared: &Value) -> Option<bool> {
        let (name, parameters) = parts(declared)?;
        if name == "type" {
            return Some(parts(value)?.0 == parts(parameters.first()?)?.0).filter(|same| *same);
        }
        if name == "sensitive" || sensitive::may_be_wrapped(value) {
            let is_known =
                sensitive::is_wrapped(value) || value.kind() != Kind::Any && !sensitive::may_be_wrapped(value);
            let is_base = matches!(name.as_str(), "sensitive" | "string" | "undef" | "array" | "hash");
            return (is_known && is_base).then(|| sensitive::is_wrapped(value) && name == "sensitive");
        }
        let kind = if value.is_unset() { Kind::Null } else { value.kind() };
        let sample = self.sample(declared);
        let can_fit = |own: &Value| kind == Kind::Any || own.kind() == Kind::Any || own.kind() == kind;
        if !sample.alternatives().iter().any(can_fit) {
            return Some(false);
        }
        let is_base = matches!(name.as_str(), "string" | "boolean" | "undef" | "numeric" | "array" | "hash");
        (kind != Kind::Any && (kind == Kind::Null && sample.kind() == Kind::Null || is_base && parameters.is_empty()))
            .then_some(true)
    }
}

/// `type(value)`, without the parameters that it would have.
pub(super) fn of(value: &Value) -> Value {
    value.each(|value| {
        let name = match (value.kind(), value.shape()) {
            _ if sensitive::may_be_wrapped(value) => return Value::unknown(Kind::Any),
            (Kind::Text, _) => "String",
            (Kind::List, _) => "Array",
            (Kind::Map, _) => "Hash",
            (Kind::Bool, _) => "Boolean",
            (Kind::Null, _) => "Undef",
            (_, Shape::Int { .. }) => "Integer",
            _ => return Value::unknown(Kind::Any),
        };
        Value::handle(name).weakened(value.standing())
    })
}

fn stdlib_sample(name: &str) -> Option<Value> {
    let name = name.strip_prefix("stdlib::")?;
    let covers = |listed: &str| name.strip_prefix(listed).is_some_and(|rest| rest.is_empty() || rest.starts_with("::"));
    Some(TABLES.stdlib.0.iter().find(|alias| alias.names.iter().any(covers))?.value())
}

/// Where a plain string is allowed beside a wrapped one, both are the same secret. A boolean beside other types is
/// there to say "not set".
fn variant(options: Value) -> Value {
    let has_others = options.alternatives().iter().any(|option| !matches!(option.kind(), Kind::Bool | Kind::Null));
    let options = options.each(|option| match option.kind() {
        Kind::Bool if has_others => option.clone().weakened(Standing::Vague),
        _ => option.clone(),
    });
    let is_plain = |option: &Value| matches!(option.kind(), Kind::Text | Kind::Any) && !sensitive::is_wrapped(option);
    match options.alternatives().iter().find(|option| sensitive::is_wrapped(option)) {
        Some(wrapped) if options.alternatives().iter().any(is_plain) => {
            let secret = sensitive::perhaps(wrapped.facts().secret.as_ref().and_then(|secret| secret.at));
            options.each(|option| match option.kind() {
                Kind::Text | Kind::Any => option.clone().secret(&secret),
                _ => option.clone(),
            })
        }
        _ => options,
    }
}

/// The value with all that its type adds: what an unknown part is, and what a user may put in the place of `undef`.
pub(super) fn conform(value: &Value, sample: &Value) -> Value {
    if matches!(sample.shape(), Shape::Unknown(Kind::Any)) && !sample.has_secret() {
        return value.clone();
    }
    value.each(|value| {
        let fitting = || sample.alternatives().iter().filter(|own| [value.kind(), Kind::Any].contains(&own.kind()));
        let only = fitting().next().filter(|_| fitting().count() == 1);
        match (value.shape(), only.map(Value::shape)) {
            (Shape::Undefined | Shape::Unknown(Kind::Any), _) => instances(sample, value),
            (Shape::Null, _) if value.standing() > Standing::Fixed => {
                Value::one_of([value.clone(), instances(sample, value).weakened(Standing::Supposed)])
            }
            (Shape::List(list), Some(Shape::List(own))) if let Some(item) = &own.rest => {
                let items = list.items.iter().map(|known| conform(known, item)).collect();
                let rest = further(list.rest.as_ref(), item, list.items.is_empty(), value);
                marked(value.reshaped(Shape::List(Rc::new(List { items, rest }))), only)
            }
            (Shape::Map(map), Some(Shape::Map(own))) => {
                let entry = |(key, known): &(Name, Value)| {
                    let field = own.get(key);
                    (key.clone(), field.or(own.rest.as_ref()).map_or(known.clone(), |field| conform(known, field)))
                };
                let rest = match &own.rest {
                    Some(item) => further(map.rest.as_ref(), item, map.entries.is_empty(), value),
                    None => map.rest.clone(),
                };
                let map = Map::new(map.entries.iter().map(entry).collect(), rest);
                marked(value.reshaped(Shape::Map(Rc::new(map))), only)
            }
            _ => marked(value.clone(), only.or(fitting().find(|own| own.facts().secret.is_some()))),
        }
    })
}

/// Whatever of the type may stand in the place of `value`.
fn instances(sample: &Value, value: &Value) -> Value {
    let known = value.facts();
    let set = sample.alternatives().iter().filter(|own| own.kind() != Kind::Null).map(|own| {
        // The word of an `Enum` is no value that anyone is known to use.
        let is_word = matches!(own.shape(), Shape::Str(_));
        own.clone().weakened(if is_word { Standing::Supposed } else { Standing::Data }).with(|facts| {
            facts.origin = known.origin.or(facts.origin);
            facts.reads.extend(&known.reads);
            if known.standing == Standing::Supposed {
                facts.standing = facts.standing.max(Standing::Supposed);
            }
            if matches!(own.shape(), Shape::Unknown(Kind::Text | Kind::Any)) {
                facts.secret = facts.secret.take().or(known.secret.clone());
                if facts.alphabet == Alphabet::Unknown {
                    (facts.alphabet, facts.meaning) = (known.alphabet.clone(), known.meaning);
                }
            }
        })
    });
    let nulls = sample.alternatives().iter().filter(|own| own.kind() == Kind::Null);
    Value::one_of(set.chain(nulls.map(|null| null.clone().weakened(Standing::Supposed))))
}

/// The further items of a collection. An empty one shows its type's, unless the code itself wrote it.
fn further(rest: Option<&Value>, item: &Value, is_empty: bool, whole: &Value) -> Option<Value> {
    match rest {
        Some(rest) => Some(conform(rest, item)),
        None => (is_empty && whole.standing() > Standing::Fixed).then(|| item.clone().weakened(Standing::Supposed)),
    }
}

fn marked(value: Value, sample: Option<&Value>) -> Value {
    let Some(own) = sample.map(Value::facts).filter(|_| !value.is_unset()) else { return value };
    let is_whole = value.is_output();
    value.with(|facts| {
        let is_marked = facts.secret.as_ref().is_some_and(|secret| secret.mark != Default::default());
        if own.secret.is_some() && !is_whole && (!is_marked || sample.is_some_and(sensitive::is_wrapped)) {
            facts.secret.clone_from(&own.secret);
        }
        if own.alphabet != Alphabet::Unknown {
            facts.alphabet = own.alphabet.clone();
        }
    })
}
