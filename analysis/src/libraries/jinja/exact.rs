//! Jinja's filters and Python's methods on today's data, for a preview. `None` leaves a call to its row.

use renderlint_parser::ast::CallStyle;

use crate::engine::print::{JsonLayout, is_marked};
use crate::escape::{Escape, JsonStyle};
use crate::interpreter::{Call, Interpreter};
use crate::libraries::operations::exact::{self, padded};
use crate::libraries::operations::numbers::all_of_range;
use crate::limits;
use crate::value::{Kind, Shape, Value};

/// Python ends a line at each of these too.
const LINE_BREAKS: [char; 6] = ['\r', '\x0b', '\x0c', '\u{85}', '\u{2028}', '\u{2029}'];

pub(super) fn compute(interpreter: &mut Interpreter<'_>, call: &Call) -> Option<Value> {
    let subject = call.subject();
    let number = || interpreter.revealed(&subject)?.as_f64();
    let change = |change: &dyn Fn(&str) -> Option<String>| interpreter.printer().changed(&subject, change);
    let unknown = || Some(call.derived(Kind::Any));
    match (call.style, call.name.as_str()) {
        (CallStyle::Function, "range") => match call.arguments.len() {
            1 => all_of_range(0, subject.integer()?, 1),
            _ => all_of_range(subject.integer()?, call.number(1, "", 0)?, call.number(2, "", 1)?),
        },
        (CallStyle::Test, "divisibleby") => {
            Some(Value::of(Shape::Bool(subject.integer()?.checked_rem(call.number(1, "num", 1)?)? == 0)))
        }
        (CallStyle::Filter, "tojson") => {
            let style = JsonStyle { ascii: true, also: "<>&'", pretty: false };
            json(interpreter, call, style, call.given(1, "indent").map(Value::integer), true).or_else(unknown)
        }
        (CallStyle::Filter, "min" | "max") if call.named.is_empty() => exact::extreme(&subject, call.name == "max"),
        (CallStyle::Filter, "sum") if call.arguments.len() + call.named.len() == 1 => exact::sum(&subject),
        (CallStyle::Filter, "abs") => subject.integer()?.checked_abs().map(Value::int),
        (CallStyle::Filter, "round") if call.number(1, "precision", 0)? == 0 => {
            let rounded = match call.text(2, "method", "common")?.as_str() {
                "common" if subject.integer().is_some() => return Some(subject),
                "common" => number()?.round_ties_even(),
                "ceil" => number()?.ceil(),
                _ => number()?.floor(),
            };
            Some(Value::of(Shape::Float(rounded)))
        }
        (CallStyle::Filter, "first" | "last") if subject.kind() == Kind::Text => change(&|text| {
            (if call.name == "first" { text.chars().next() } else { text.chars().last() }).map(String::from)
        }),
        (CallStyle::Filter, "indent") => {
            let text = interpreter.printer().text(&subject).replace("\r\n", "\n").replace(LINE_BREAKS, "\n");
            let width = usize::try_from(call.number(1, "width", 4)?).ok().filter(|it| *it <= limits::INSERTED_BYTES)?;
            let indented = Escape::Indent { width, first: call.flag(2, "first", false), newline: false }.apply(&text);
            Some(if call.flag(3, "blank", false) { call.derived(Kind::Text) } else { Value::marked(&indented) })
        }
        (CallStyle::Filter, "format") => exact::formatted(interpreter, &subject, call.after(1)),
        (CallStyle::Method, "ljust" | "rjust") => change(&|text| padded(text, call, call.name == "rjust")),
        (CallStyle::Method, "isdigit") => {
            let text = interpreter.printer().text(&subject);
            let holds = !text.is_empty() && text.chars().all(|c| c.is_ascii_digit());
            (!is_marked(&text)).then(|| Value::of(Shape::Bool(holds)))
        }
        // Their rows leave the list as it is.
        (CallStyle::Method, "insert" | "remove" | "reverse" | "clear") => {
            interpreter.change_subject(call.derived(Kind::Any));
            Some(Value::of(Shape::Null))
        }
        _ => None,
    }
}

/// `indent` is the argument of that name, if it is given.
pub(crate) fn json(
    interpreter: &Interpreter<'_>,
    call: &Call,
    style: JsonStyle,
    indent: Option<Option<i64>>,
    sorts_keys: bool,
) -> Option<Value> {
    let indent = match indent {
        Some(width) => Some(usize::try_from(width?).ok().filter(|width| *width <= limits::INSERTED_BYTES)?),
        None => None,
    };
    let layout = JsonLayout { style, notation: interpreter.engine.notation, indent, sorts_keys };
    Some(Value::marked(&layout.write(&interpreter.printer().data(&call.subject()))))
}
