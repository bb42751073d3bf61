//! The mode that a declaration gives a file.

use crate::Location;
use crate::site::{Declared, Mode};
use crate::value::{Piece, Shape, Standing, Value};

pub(crate) const UMASK: u32 = 0o022;
pub(crate) const NEW_FILE: u32 = 0o666 & !UMASK;
pub(crate) const NEW_DIRECTORY: u32 = 0o777 & !UMASK;

/// Modes that people write in decimal on purpose.
const MEANT_AS_DECIMAL: [u32; 14] =
    [0o400, 0o440, 0o444, 0o500, 0o550, 0o555, 0o640, 0o644, 0o660, 0o664, 0o666, 0o770, 0o775, 0o777];

/// How a tool reads a mode that is given as a number.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Numbers {
    /// 420 is `rw-r--r--`.
    AsBits,
    /// 644 is `rw-r--r--`.
    AsOctalDigits,
}

/// The mode that an attribute gives. `before` is what the file has without it, where that is known, and `at` stands in
/// for a value with no place of its own.
///
/// Where a condition picks the mode it most likely picks the content too, so the tightest counts. Any other
/// alternatives are those of different machines, so the loosest counts.
pub(crate) fn choose(given: &Value, numbers: Numbers, before: Option<u32>, at: Location) -> Option<Mode> {
    let given = given.each(spread);
    let all = given.alternatives();
    let read = |value: &Value| read(value, numbers, before, at);
    let openness = |mode: &Mode| (mode.others_can_read(), mode.bits & 0o77);
    // Neither what a user might set in its place nor what an unknown function may add is a reason to doubt today's.
    let best = all.iter().map(Value::standing).min()?.max(Standing::Data);
    let counted = all.iter().filter(|value| value.standing() <= best);
    let loosest = counted.map(read).collect::<Option<Vec<_>>>()?.into_iter().max_by_key(openness);
    if all.iter().any(|value| value.subject().facts().is_conditional) {
        return all.iter().filter_map(read).min_by_key(openness);
    }
    loosest
}

/// A string that only interpolates one of several modes is one of their texts.
fn spread(value: &Value) -> Value {
    let Shape::Text(text) = value.shape() else { return value.clone() };
    let as_text =
        |inner: &Value| inner.constant().map_or_else(|| inner.clone(), |text| inner.reshaped(Shape::Str(text)));
    let is_empty = |piece: &Piece| match piece {
        Piece::Literal(text, _) => text.is_empty(),
        Piece::Hole(hole) => hole.value.constant().is_some_and(|text| text.is_empty()),
        _ => false,
    };
    let inner = Value::collapsed(text.pieces.iter().filter(|piece| !is_empty(piece)).cloned().collect());
    if inner.alternatives().len() > 1 { inner.each(as_text).weakened(value.standing()) } else { value.clone() }
}

fn read(value: &Value, numbers: Numbers, before: Option<u32>, at: Location) -> Option<Mode> {
    let (bits, declared) = match value.shape() {
        _ if value.standing() == Standing::Vague => return None,
        Shape::Null => return Some(Mode::by_default(before?, at)),
        &Shape::Int { value, octal } if numbers == Numbers::AsBits => {
            let bits = u32::try_from(value).ok().filter(|bits| *bits <= 0o7777)?;
            let has_octal_digits = u32::from_str_radix(&bits.to_string(), 8).is_ok();
            let is_slip = !octal && has_octal_digits && !MEANT_AS_DECIMAL.contains(&bits);
            (bits, if is_slip { Declared::AsDecimal(bits) } else { Declared::Yes })
        }
        _ => {
            let text = value.constant()?;
            let decides_for_others = chmod(0, &text)? & 0o4 == chmod(0o777, &text)? & 0o4;
            (chmod(before.or(decides_for_others.then_some(NEW_FILE))?, &text)?, Declared::Yes)
        }
    };
    Some(Mode { bits, at: value.subject().facts().origin.unwrap_or(at), declared })
}

/// Applies a mode as `chmod` takes it, in octal digits or symbols, to the bits that a file has.
pub(super) fn chmod(bits: u32, mode: &str) -> Option<u32> {
    let mode = mode.trim();
    if let Ok(octal) = u32::from_str_radix(mode.trim_start_matches("0o"), 8) {
        return (octal <= 0o7777).then_some(octal);
    }
    mode.split(',').try_fold(bits, |bits, clause| {
        let (who, mut actions) = clause.split_at(clause.find(['+', '-', '='])?);
        let class = |c| "ogua".find(c).map(|index| if index == 3 { 0o777 } else { 0o7 << (3 * index) });
        let mask = if who.is_empty() { 0o777 } else { who.chars().try_fold(0, |mask, c| Some(mask | class(c)?))? };
        let mut bits = bits;
        while let Some(operator) = actions.chars().next() {
            let end = actions[1..].find(['+', '-', '=']).map_or(actions.len(), |at| at + 1);
            let permission = |c| match c {
                'r' => Some(0o444),
                'w' => Some(0o222),
                'x' => Some(0o111),
                'X' => Some(if bits & 0o111 == 0 { 0 } else { 0o111 }),
                's' | 't' => Some(0),
                'u' | 'g' | 'o' => Some((bits >> (3 * "ogu".find(c)?) & 0o7) * 0o111),
                _ => None,
            };
            let allowed = if who.is_empty() { mask & !UMASK } else { mask };
            let given = allowed & actions[1..end].chars().try_fold(0, |all, c| Some(all | permission(c)?))?;
            bits = match operator {
                '+' => bits | given,
                '-' => bits & !given,
                _ => bits & !mask | given,
            };
            actions = &actions[end..];
        }
        Some(bits)
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn modes_apply_as_chmod_applies_them() {
        let table = [
            ("0640", Some(0o640)),
            ("600", Some(0o600)),
            ("u=rw,g=r", Some(0o644)),
            ("u=rw,g=r,o=", Some(0o640)),
            ("go-rwx", Some(0o600)),
            ("a+x", Some(0o755)),
            ("u+x-w", Some(0o544)),
            ("u=rw,go=u", Some(0o666)),
            ("g=o,o=", Some(0o640)),
            ("=rw", Some(0o644)),
            ("preserve", None),
        ];
        for (mode, bits) in table {
            assert_eq!(super::chmod(0o644, mode), bits, "{mode}");
        }
    }
}
