//! Type constraints.

use std::rc::Rc;

use renderlint_parser::ast::{Expr, ExprKind};

use crate::evidence::names;
use crate::libraries::operations::{logic, numbers};
use crate::value::{Kind, List, Map, Misprint, Read, Shape, Source, Spot, Standing, Value};
use crate::{Edit, FileId, Location};

/// A variable's `type`, and what evaluates the constants in it.
pub(crate) struct Constraint<'c> {
    pub file: FileId,
    pub constant: &'c dyn Fn(&Expr) -> Value,
    /// Hears of each object that a type has closed to other fields.
    pub closed: &'c dyn Fn(&Value),
}

impl Constraint<'_> {
    /// The value as a variable or field of the declared type holds it. `label` is its name.
    pub fn conformed(&self, label: &str, value: &Value, declared: &Expr) -> Value {
        let (name, arguments) = match &declared.kind {
            ExprKind::Name(name) | ExprKind::Str(name) => (name.as_str(), &[][..]),
            ExprKind::Call(call) => (call.name.as_str(), call.arguments.as_slice()),
            _ => return value.clone(),
        };
        let inner =
            |part: &Value| arguments.first().map_or_else(|| part.clone(), |inner| self.conformed(label, part, inner));
        if name == "optional" {
            let default = || arguments.get(1).map_or_else(|| Value::of(Shape::Null), self.constant);
            return inner(&value.each(|value| if value.is_unset() { default() } else { value.clone() }));
        }
        let any = || Some(inner(&Value::unknown(Kind::Any)));
        value.each(|value| {
            value.reshaped(match (name, value.shape(), arguments.first().map(|argument| &argument.kind)) {
                ("string", Shape::Unknown(Kind::Any), _) => Shape::Unknown(Kind::Text),
                ("number", Shape::Unknown(_), _) if names::is_digit_string(label) => {
                    return numbers::to_integer(value, Some(10), None).reading(self.lost_zero(label, declared));
                }
                ("number", Shape::Unknown(_) | Shape::Str(_) | Shape::Text(_), _) => {
                    return numbers::to_integer(value, Some(10), None);
                }
                ("bool", Shape::Unknown(_) | Shape::Str(_), _) => return logic::to_boolean(value, &["true"]),
                ("list" | "set", Shape::List(_), _) | ("map", Shape::Map(_), _) => {
                    return value.map_parts(|_, part| inner(part));
                }
                ("list" | "set", Shape::Unknown(_), _) => Shape::List(Rc::new(List { items: Vec::new(), rest: any() })),
                ("map", Shape::Unknown(_), _) => Shape::Map(Rc::new(Map::new(Vec::new(), any()))),
                ("object", Shape::Map(_) | Shape::Unknown(_), Some(ExprKind::Map(fields))) => {
                    let field = |(key, declared): &(Expr, Expr)| {
                        let key = (self.constant)(key).constant()?;
                        let part = self.conformed(&key, &value.field(&key), declared);
                        Some((key, part))
                    };
                    let object =
                        value.reshaped(Shape::Map(Rc::new(Map::new(fields.iter().filter_map(field).collect(), None))));
                    (self.closed)(&object);
                    return object;
                }
                _ => return value.clone(),
            })
        })
    }

    fn lost_zero(&self, label: &str, declared: &Expr) -> Read {
        let at = Location { file: self.file, span: declared.span };
        let cure = Some(("Declare it as a string", vec![Edit { at, text: "string".to_owned() }]));
        let source = Source::Misprint(Misprint::Digits, Standing::Supposed);
        Read { cure, expected: true, ..Read::new(source, label, Spot::at(at)) }
    }
}
