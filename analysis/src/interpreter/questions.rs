//! A comparison with a constant of the code, as a question of the other side.

use renderlint_parser::ast::Operator;

use crate::value::{Ask, Derivation, Kind, Shape, Spot, Standing, Value};

fn is_constant(value: &Value) -> bool {
    value.facts().standing == Standing::Fixed && value.scalar_text().is_some()
}

pub(super) fn question(operator: Operator, left: (&Value, Spot), right: (&Value, Spot)) -> Option<Derivation> {
    let of = |(subject, spot): (&Value, Spot), (ask, holds)| Derivation::Answer {
        subject: subject.clone(),
        ask,
        holds,
        at: spot.at,
    };
    match (operator, right.0.shape()) {
        (Operator::In, Shape::List(list)) if right.0.standing() == Standing::Fixed => {
            let is_known = list.rest.is_none() && !list.items.is_empty() && list.items.iter().all(is_constant);
            is_known.then(|| of(left, (Ask::Equals(Value::one_of(list.items.iter().cloned())), true)))
        }
        (Operator::In, _) if !is_constant(left.0) => None,
        (Operator::In, _) if matches!(right.0.kind(), Kind::List | Kind::Text) => {
            Some(of(right, (Ask::Holds(left.0.clone()), true)))
        }
        (Operator::In, _) => {
            let field = right.0.field(&left.0.scalar_text()?);
            // With the place of the key, the tests of two keys stay apart.
            field.setting().is_some().then(|| of((&field, left.1), (Ask::Defined, true)))
        }
        _ => {
            let mirrored = || compared_with(operator, left.0, true).map(|asked| of(right, asked));
            compared_with(operator, right.0, false).map(|asked| of(left, asked)).or_else(mirrored)
        }
    }
}

/// The question, and the answer to it that makes the comparison true.
fn compared_with(operator: Operator, constant: &Value, is_left: bool) -> Option<(Ask, bool)> {
    let is_equal = operator == Operator::Equal;
    match (operator, constant.shape()) {
        _ if constant.standing() != Standing::Fixed => None,
        (Operator::Equal | Operator::NotEqual, Shape::Null) => Some((Ask::NotNull, !is_equal)),
        (Operator::Equal | Operator::NotEqual, Shape::List(_) | Shape::Map(_)) => {
            (Ask::Filled.of(constant) == Some(false)).then_some((Ask::Filled, !is_equal))
        }
        (Operator::Equal | Operator::NotEqual, _) => {
            is_constant(constant).then(|| (Ask::Equals(constant.clone()), is_equal))
        }
        _ => {
            let is_above = matches!(operator, Operator::Greater | Operator::GreaterOrEqual) != is_left;
            let is_strict = matches!(operator, Operator::Greater | Operator::Less);
            Some((Ask::Above(constant.integer()?.saturating_sub(i64::from(is_above != is_strict))), is_above))
        }
    }
}
