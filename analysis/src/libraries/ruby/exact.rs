//! Ruby's methods on today's data, for a preview. `None` leaves a call to its row.

use base64::prelude::{BASE64_STANDARD, Engine};

use super::{block, yielded};
use crate::interpreter::{Call, Interpreter};
use crate::libraries::operations::exact::{self, padded};
use crate::libraries::operations::numbers::all_of_range;
use crate::value::{Kind, Shape, Value};

pub(super) fn compute(interpreter: &mut Interpreter<'_>, call: &Call) -> Option<Value> {
    let (subject, has_block) = (call.subject(), block(call).is_some());
    let answer = |holds| Some(Value::of(Shape::Bool(holds)));
    match (call.name.as_str(), call.after(1)) {
        ("any?" | "all?" | "none?", rest) if rest.len() == usize::from(has_block) => {
            let mut truths = Vec::new();
            for item in subject.all_items()? {
                let result = yielded(interpreter, call, &item);
                truths.push(interpreter.truth(&result).today()?);
            }
            answer(if call.name == "all?" {
                !truths.contains(&false)
            } else {
                truths.contains(&true) == (call.name == "any?")
            })
        }
        ("min" | "max", []) => exact::extreme(&subject, call.name == "max"),
        ("sum", []) => exact::sum(&subject),
        ("count", []) => Some(Value::int(subject.all_items()?.len() as i64)),
        ("first" | "take" | "drop", [count]) => {
            let (mut items, count) = (subject.all_items()?, usize::try_from(count.integer()?).ok()?);
            let rest = items.split_off(count.min(items.len()));
            Some(Value::list(if call.name == "drop" { rest } else { items }, None))
        }
        ("times", []) => all_of_range(0, subject.integer()?, 1),
        ("zero?", []) => answer(subject.integer()? == 0),
        ("ljust" | "rjust", _) => {
            interpreter.printer().changed(&subject, |text| padded(text, call, call.name == "rjust"))
        }
        ("format" | "sprintf", values) => exact::formatted(interpreter, &subject, values),
        ("Base64.strict_encode64", []) => {
            interpreter.printer().changed(&subject, |text| Some(BASE64_STANDARD.encode(text)))
        }
        ("inspect", []) if subject.kind() != Kind::Any && subject.kind() != Kind::Text => {
            Some(Value::marked(&interpreter.engine.notation.inner(&interpreter.printer().data(&subject))))
        }
        // Their rows keep an order, or items, that the real ones do not.
        ("sort" | "sort!", [_]) if has_block => Some(call.derived(Kind::List)),
        ("insert" | "shift" | "pop", _) => Some(call.derived(Kind::Any)),
        _ => None,
    }
}
