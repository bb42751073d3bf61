//! Values from YAML and JSON data files.

use renderlint_parser::ast::Name;
use renderlint_parser::yaml::{self, Node, Schema, Typed};

use super::{Alphabet, Facts, Kind, Shape, Value};
use crate::evidence::Heuristic;
use crate::policy::Policy;
use crate::{FileId, Location};

/// `special` is asked first about each scalar, for a host's tags and templated strings. The result is `Fixed`.
pub(crate) fn from_yaml(
    node: &Node,
    file: FileId,
    schema: Schema,
    policy: &Policy,
    special: &mut dyn FnMut(&Node) -> Option<Value>,
) -> Value {
    let at = Location { file, span: node.span };
    let scalar = |shape| Value::new(shape, Facts { origin: Some(at), ..Facts::default() });
    match &node.kind {
        yaml::Kind::List(items) => {
            let items = items.iter().map(|item| from_yaml(item, file, schema, policy, special));
            Value::list(items.collect(), None).defined_at(at)
        }
        yaml::Kind::Map(entries) => {
            let entries = entries.iter().filter_map(|(key, value)| {
                let key = Name::from(key.text()?);
                let value = from_yaml(value, file, schema, policy, special).named(&key, None, policy);
                Some((key, value))
            });
            Value::map(entries.collect(), None).defined_at(at)
        }
        yaml::Kind::Scalar(text) => match (special(node), node.typed(schema)) {
            (Some(value), _) => value.defined_at(at),
            (_, Some(Typed::Null)) => scalar(Shape::Null),
            (_, Some(Typed::Bool(value))) => scalar(Shape::Bool(value)),
            (_, Some(Typed::Int { value, octal })) => scalar(Shape::Int { value, octal }),
            // Python and Ruby keep every digit of a large integer.
            (_, Some(Typed::Float(_))) if schema != Schema::Go && text.text.bytes().all(|it| it.is_ascii_digit()) => {
                scalar(Shape::Unknown(Kind::Number))
            }
            (_, Some(Typed::Float(value))) => scalar(Shape::Float(value)),
            (_, Some(Typed::Date)) => Value::spelled_with(Alphabet::only("-")).defined_at(at),
            _ if is_placeholder(&text.text) && policy.uses(Heuristic::PlaceholderValue) => {
                scalar(Shape::Unknown(Kind::Text)).silenced_by(Heuristic::PlaceholderValue)
            }
            (_, Some(Typed::Text) | None) => scalar(Shape::Str(text.text.clone())),
        },
    }
}

/// A blank to fill in, such as `(required)`, `%domain%` or ` NOT-SET `, whose punctuation the real value will not have.
pub(crate) fn is_placeholder(text: &str) -> bool {
    // A shorter one is as likely a tag, such as `<none>` or `<head>`.
    let is_words = |inside: &str| {
        inside.len() > 4
            && inside.starts_with(|c: char| !c.is_ascii_digit())
            && inside.chars().all(|c| c.is_ascii_alphanumeric() || " _-".contains(c))
    };
    let is_between =
        |&(open, close)| text.strip_prefix(open).and_then(|it| it.strip_suffix(close)).is_some_and(is_words);
    // No URL holds `<`.
    let is_url = text.split_once("://").is_some_and(|(scheme, _)| scheme.chars().all(|c| c.is_ascii_lowercase()));
    let blanks = || text.split('<').skip(1).filter_map(|rest| Some(rest.split_once('>')?.0));
    [('(', ')'), ('<', '>'), ('%', '%'), ('*', '*')].iter().any(is_between)
        || is_between(&(' ', ' ')) && !text.contains(char::is_lowercase) && !text.trim().is_empty()
        || is_url && !text.contains(' ') && blanks().any(is_words)
}
