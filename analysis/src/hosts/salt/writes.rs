//! What the states of one file do to a file on every run.

use super::states::{State, Watchers};
use crate::Location;
use crate::libraries::operations::regex::Pattern;
use crate::resources::writes::{Change, Write, known_path, text_of};
use crate::value::{Condition, Piece, Value};

/// With one of these, a state runs only on some runs.
const GUARDS: [&str; 7] = ["creates", "unless", "onlyif", "onchanges", "onfail", "prereq", "use"];

/// `sls` is what the state's file writes, and `content` what its template does.
pub(super) fn of(state: &State, sls: &[Piece], watchers: &Watchers, content: Option<Value>) -> Option<Write> {
    let path = known_path(&state.name()).filter(|_| state.function.starts_with("file."))?;
    let text = |key: &str| state.argument(key).map(|value| text_of(&value));
    let is_guarded = state.is_open || GUARDS.iter().any(|key| state.has(key)) || state.flag("replace") == Some(false);
    let change = match state.function.as_str() {
        "file.absent" => Change::Delete,
        _ if is_guarded => return None,
        "file.managed" if state.has("source") => {
            Change::Whole { source: known_path(&state.argument("source")?)?, text: content.as_ref().map(text_of) }
        }
        "file.managed" if state.has_content() => {
            let lines = Vec::from_iter(state.listed("contents").iter().map(text_of)).join("\n");
            Change::Whole { source: lines.clone(), text: state.has("contents").then_some(lines) }
        }
        "file.managed" | "file.directory" => Change::Nothing,
        "file.append" | "file.prepend" => {
            Change::Line { line: text_of(state.listed("text").first()?).lines().next()?.to_owned(), replaces: None }
        }
        "file.replace" => {
            let pattern =
                Pattern { source: state.argument("pattern")?.constant()?, ignore_case: false, multiline: true };
            Change::Replace { pattern, with: text("repl")? }
        }
        _ => return None,
    };
    let is_certain = state.argument("mode").as_ref().and_then(Value::constant).is_some();
    let mode = state.mode("mode").filter(|_| is_certain).map(|mode| format!("{:o}", mode.bits));
    let reached = condition_at(sls, state.at)?.and(Condition::unknown(Location::start_of(state.file), 0));
    Some(Write { mode, on_change: watchers.of(state), ..Write::new(state.at, path, reached, change) })
}

/// The condition under which the text at a place is written. `None` in a macro or a loop, whose passes may differ.
fn condition_at(pieces: &[Piece], at: Location) -> Option<Condition> {
    pieces.iter().find_map(|piece| match piece {
        Piece::Literal(_, own) => {
            (own.file == at.file && own.span.contains(at.span)).then_some(Condition::Always(true))
        }
        Piece::Branch(branch) => {
            let mut others_fail = Condition::Always(true);
            branch.arms.iter().find_map(|arm| {
                let taken = others_fail.clone().and(arm.condition.clone());
                others_fail = others_fail.clone().and(arm.condition.clone().being(false));
                Some(taken.and(condition_at(&arm.pieces, at)?))
            })
        }
        Piece::Hole(_) | Piece::Loop(_) => None,
    })
}
