//! Commands and other arguments of a task, as the output of a render site.

use crate::Location;
use crate::value::{Piece, Reads, Shape, Spot, Standing, Value};

/// The pieces of an argument. One that is only a variable is the text that the variable was built from, so that the
/// values in that text are judged where they stand.
pub(crate) fn pieces(argument: &Value, spot: Spot) -> Vec<Piece> {
    let of = |value: &Value| match value.shape() {
        Shape::Text(text) if value.facts().secret.is_none() && value.standing() != Standing::Vague => {
            match &text.pieces[..] {
                [Piece::Hole(hole)] if is_built(&hole.value) => pieces(&hole.value, hole.spot),
                all => all.to_vec(),
            }
        }
        _ => vec![Piece::operand(value.clone(), spot)],
    };
    match argument.alternatives() {
        [only] => of(only),
        all => {
            let arm = |value: &Value| {
                vec![Piece::any_of([of(value)], value.standing() > Standing::Data, Reads::default(), spot.at)]
            };
            vec![Piece::any_of(all.iter().map(arm), false, Reads::default(), spot.at)]
        }
    }
}

fn is_built(value: &Value) -> bool {
    value.alternatives().iter().any(|it| matches!(it.shape(), Shape::Text(_)) && it.facts().secret.is_none())
}

/// A command as a site's output, unless no value goes into it.
pub(crate) fn script(command: &Value, spot: Spot) -> Option<Value> {
    (is_built(command) || command.has_secret()).then(|| Value::output(pieces(command, spot)))
}

/// Only the holes that pass a test, each on a line, for a place that reads no syntax.
pub(crate) fn holes(pieces: &[Piece], at: Location, test: fn(&Value) -> bool) -> Option<Value> {
    let kept = Piece::leaves(pieces).filter(|piece| matches!(piece, Piece::Hole(hole) if test(&hole.value)));
    let lines: Vec<_> = kept.flat_map(|hole| [hole.clone(), Piece::Literal("\n".into(), at)]).collect();
    (!lines.is_empty()).then(|| Value::output(lines))
}
