//! What a role's argument specification says of a variable.

use renderlint_parser::ast::Name;

use super::config::boolean;
use super::datum::Datum;
use super::frame::Context;
use crate::evidence::Evidence;
use crate::value::{Kind, Secret, Shape, Standing, Value};

/// `value` as `option` describes it, or what a user may supply when there is none.
pub(super) fn apply(context: &Context<'_>, option: &Datum, value: Option<Value>) -> Value {
    let choices: Vec<_> = option.list("choices").iter().map(|choice| context.data(choice)).collect();
    let value = match value {
        Some(value) => value,
        None if choices.is_empty() || kind(option, "type") == Kind::List => supplied(context, option),
        None => Value::one_of(choices).weakened(Standing::Data),
    };
    mark_secrets(option, value)
}

fn kind(option: &Datum, key: &str) -> Kind {
    match option.node.get(key).and_then(|name| name.text()) {
        Some("int" | "float") => Kind::Number,
        Some("bool") => Kind::Bool,
        Some("list") => Kind::List,
        Some("dict") => Kind::Map,
        Some("str" | "path") => Kind::Text,
        _ => Kind::Any,
    }
}

fn supplied(context: &Context<'_>, option: &Datum) -> Value {
    let unknown = |kind| Value::data(kind).defined_at(option.at());
    let fields = |options: Datum| {
        let field = |(name, option): (&str, Datum)| {
            let name = Name::from(name);
            let value = apply(context, &option, None).named(&name, None, context.run.unit.policy);
            (name, value)
        };
        Value::map(options.entries().map(field).collect(), None).weakened(Standing::Data).defined_at(option.at())
    };
    match (kind(option, "type"), option.get("options")) {
        (Kind::List, options) => {
            let item = options.map_or_else(|| unknown(kind(option, "elements")), fields);
            Value::list_of(item).weakened(Standing::Data).defined_at(option.at())
        }
        (Kind::Map, Some(options)) => fields(options),
        (kind, _) => unknown(kind),
    }
}

fn mark_secrets(option: &Datum, value: Value) -> Value {
    if let Some(no_log) = option.get("no_log").filter(|no_log| no_log.text().and_then(boolean) == Some(true)) {
        let why = if kind(option, "type") == Kind::Map { Evidence::NoLogRecord } else { Evidence::NoLog };
        return value.secret(&Secret::new(why, Some(no_log.at())));
    }
    let Some(options) = option.get("options") else { return value };
    value.each(|value| match value.shape() {
        Shape::List(_) => value.map_parts(|_, item| mark_secrets(option, item.clone())),
        Shape::Map(map) => map.entries.iter().fold(value.clone(), |whole, (name, field)| match options.get(name) {
            Some(option) => whole.with_field(Some(name), &mark_secrets(&option, field.clone())),
            None => whole,
        }),
        _ => value.clone(),
    })
}
