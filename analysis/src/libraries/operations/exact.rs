//! What Python and Ruby compute alike on today's data.

use crate::engine::print::is_marked;
use crate::interpreter::{Call, Interpreter};
use crate::limits;
use crate::value::Value;

pub(crate) fn extreme(list: &Value, is_greatest: bool) -> Option<Value> {
    let items = list.all_items().filter(|items| items.iter().all(|item| item.integer().is_some()))?.into_iter();
    if is_greatest { items.max_by_key(Value::integer) } else { items.min_by_key(Value::integer) }
}

pub(crate) fn sum(list: &Value) -> Option<Value> {
    let items = list.all_items().filter(|_| !list.has_secret())?;
    items.iter().try_fold(0_i64, |sum, item| sum.checked_add(item.integer()?)).map(Value::int)
}

/// `ljust` and `rjust`, with spaces.
pub(crate) fn padded(text: &str, call: &Call, at_start: bool) -> Option<String> {
    let [width] = call.after(1) else { return None };
    let width = usize::try_from(width.integer()?).ok().filter(|width| *width <= limits::CONSTANT_BYTES)?;
    Some(if at_start { format!("{text:>width$}") } else { format!("{text:<width$}") })
}

/// A C-style format. One that is not understood gives unknown text, since the abstract form ignores widths.
pub(crate) fn formatted(interpreter: &Interpreter<'_>, format: &Value, values: &[Value]) -> Option<Value> {
    let unknown = || Value::derived(crate::value::Kind::Text, values.iter().chain([format]));
    Some(
        filled(interpreter, &interpreter.printer().text(format), values)
            .map_or_else(unknown, |text| Value::marked(&text)),
    )
}

fn filled(interpreter: &Interpreter<'_>, format: &str, values: &[Value]) -> Option<String> {
    let (mut text, mut rest, mut unused) = (String::new(), format, values.iter());
    while let Some((literal, after)) = rest.split_once('%') {
        let (flags, after) = after.split_at(after.find(|c: char| !c.is_ascii_digit() && !"-.".contains(c))?);
        rest = after.get(1..)?;
        text += literal;
        if after.starts_with('%') {
            text.push('%');
            continue;
        }
        let size = |digits: &str| digits.parse().ok().filter(|size| *size <= limits::CONSTANT_BYTES);
        let (width, precision) = flags.split_once('.').map_or((flags, None), |(width, digits)| (width, size(digits)));
        let (value, width) = (unused.next()?, size(width.trim_start_matches('-')).unwrap_or(0));
        let printed = interpreter.printer().text(value);
        let field = match (after.chars().next()?, precision) {
            _ if is_marked(&printed) => printed,
            ('s', None) => printed,
            ('d' | 'i', None) => value.integer()?.to_string(),
            ('f', _) => format!("{:.*}", precision.unwrap_or(6), interpreter.revealed(value)?.as_f64()?),
            _ => return None,
        };
        text += &match flags.chars().next() {
            Some('-') => format!("{field:<width$}"),
            Some('0') => format!("{field:0>width$}"),
            _ => format!("{field:>width$}"),
        };
    }
    Some(text + rest)
}
