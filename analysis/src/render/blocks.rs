//! Blocks of YAML that a tag writes, and that do not fit the literal text before the tag.
//!
//! A document's layout cannot show these: at the wrong column, a block is still YAML, of another shape.

use std::rc::Rc;

use rustc_hash::FxHashSet;
use serde_json::json;

use super::samples::fitted;
use super::{Case, Landed, Render, cases};
use crate::escape::{Escape, Flow, apply_all};
use crate::formats::FieldType;
use crate::value::{Hole, Identity, Kind, Piece, Shape, Value};

/// So much of a block shows how it is indented.
const SKETCH_BYTES: usize = 400;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Misfit {
    /// It starts on its key's line.
    AfterKey,
    /// Only its first line has the indentation before the tag.
    Ragged,
    /// It is no deeper than its key.
    Outside,
    /// It is deeper than the complete entry above it.
    UnderValue,
}

pub(crate) struct Block {
    pub hole: Rc<Hole>,
    pub case: Case,
    pub misfit: Misfit,
    /// The indentation that its lines need, where one step can give them that.
    pub width: Option<usize>,
    pub dormant: bool,
}

pub(crate) fn misfits(render: &Render<'_>) -> Vec<Block> {
    let (output, mut walk) = (&render.site.output, Walk { render, seen: FxHashSet::default(), found: Vec::new() });
    if let Shape::Text(text) = output.shape() {
        walk.pieces(&text.pieces, ["", ""], &After::End, false);
    } else {
        walk.value(output, false);
    }
    walk.found
}

/// What follows a piece in the output.
enum After<'a> {
    Pieces(&'a [Piece], &'a After<'a>),
    End,
    Unknown,
}

impl After<'_> {
    /// The column of the next line, the deepest where a branch gives a choice.
    fn column(&self) -> Option<usize> {
        match self {
            Self::Pieces(pieces, then) => next_column(pieces).unwrap_or_else(|least| Some(then.column()?.max(least))),
            Self::End => Some(0),
            Self::Unknown => None,
        }
    }
}

/// An error when the pieces may write no line, with the deepest column of one that they may write.
fn next_column(pieces: &[Piece]) -> Result<Option<usize>, usize> {
    let mut deepest = 0;
    for piece in pieces {
        let optional: Vec<&[Piece]> = match piece {
            Piece::Literal(text, _) => match significant(text.split_once('\n').map_or("", |(_, rest)| rest)).next() {
                Some(line) => return Ok(Some(column(line).max(deepest))),
                None => continue,
            },
            Piece::Hole(_) => return Ok(None),
            Piece::Branch(branch) => branch.arms.iter().map(|arm| &arm.pieces[..]).collect(),
            Piece::Loop(repeat) => vec![&repeat.pieces],
        };
        for pieces in optional {
            let Some(column) = next_column(pieces).unwrap_or_else(Some) else { return Ok(None) };
            deepest = deepest.max(column);
        }
    }
    Err(deepest)
}

struct Walk<'w> {
    render: &'w Render<'w>,
    seen: FxHashSet<Identity>,
    found: Vec<Block>,
}

impl Walk<'_> {
    fn value(&mut self, value: &Value, dormant: bool) {
        match value.shape() {
            Shape::Escaped(escaped) if escaped.escape.is_layout() => self.value(&escaped.inner, dormant),
            Shape::Text(text) if text.is_output && self.seen.insert(value.identity()) => {
                self.pieces(&text.pieces, ["", ""], &After::Unknown, dormant);
            }
            _ => {}
        }
    }

    /// `before` is the last two literals, as far as they surely come right before the pieces.
    fn pieces<'p>(&mut self, pieces: &'p [Piece], mut before: [&'p str; 2], after: &After<'_>, dormant: bool) {
        for (index, piece) in pieces.iter().enumerate() {
            let after = &After::Pieces(&pieces[index + 1..], after);
            match piece {
                Piece::Literal(text, _) => {
                    before = [before[1], text];
                    continue;
                }
                Piece::Hole(hole) => {
                    if before[1].contains(['\n', ':']) {
                        self.judge(hole, before, after, dormant);
                    }
                    self.value(&hole.value, dormant);
                }
                Piece::Branch(branch) => {
                    branch.arms.iter().for_each(|arm| self.pieces(&arm.pieces, before, after, dormant || arm.dormant));
                }
                Piece::Loop(repeat) => self.pieces(&repeat.pieces, before, after, dormant || repeat.dormant),
            }
            before = ["", ""];
        }
    }

    fn judge(&mut self, hole: &Rc<Hole>, before: [&str; 2], after: &After<'_>, dormant: bool) {
        if !matches!(hole.value.shape(), Shape::Escaped(_) | Shape::Text(_)) {
            return;
        }
        // A named template lands where its callers put it. One landing stands for holes that behave alike.
        let landings = || self.render.landings(hole.tag);
        let own = landings().find(|landed| Rc::ptr_eq(&landed.placed().hole, hole));
        let field = own.or_else(|| landings().next()).and_then(Landed::whole_field);
        let found = cases(&hole.value).into_iter().find_map(|case| {
            let (misfit, width) = fit(&case, field, &[last_lines(before[0]), last_lines(before[1])].concat(), after)?;
            Some(Block { hole: hole.clone(), case, misfit, width, dormant })
        });
        self.found.extend(found);
    }
}

/// From the line break before the last complete line that is not blank.
fn last_lines(text: &str) -> &str {
    let earlier = text[..text.rfind('\n').unwrap_or(0)].trim_end();
    &text[earlier.rfind('\n').unwrap_or(0)..]
}

fn column(line: &str) -> usize {
    line.len() - line.trim_start_matches(' ').len()
}

/// Past the dashes of list items too.
fn key_column(line: &str) -> usize {
    line.len() - line.trim_start_matches([' ', '-']).len()
}

/// What follows the key of a line that is an entry.
fn value_of(line: &str) -> Option<&str> {
    let line = line[key_column(line)..].trim_end();
    let (key, value) = line.split_once(": ").or_else(|| Some((line.strip_suffix(':')?, "")))?;
    (!key.contains([' ', '#', '{', '['])).then_some(value.trim_start())
}

fn is_scalar_start(c: char) -> bool {
    renderlint_parser::is_alphanumeric(c) || c == '"'
}

fn significant(text: &str) -> impl Iterator<Item = &str> {
    text.lines().filter(|line| !line.trim().is_empty() && !line.trim_start().starts_with('#'))
}

/// The start of the text that a case writes before its last padding, and how many of its escapes are in that.
fn sketch(case: &Case, field: Option<FieldType>) -> Option<(String, usize)> {
    let applied = usize::from(case.serialiser().is_some());
    if !case.steps().skip(applied).all(Escape::is_layout) {
        return None;
    }
    let text = match (case.serialiser(), case.leaf.kind(), case.leaf.shape()) {
        (Some(yaml @ Escape::Yaml { flow: Flow::Never, .. }), kind, _) => {
            let may_be_collection = case.escapes.len() > 1 || field.is_some_and(FieldType::is_collection);
            let typical = match kind {
                Kind::Map => json!({"a": "b", "c": "d"}),
                Kind::List => json!(["a", "b"]),
                // A list fits in more places, so it stands for what may be either.
                Kind::Any if may_be_collection && !case.leaf.has_secret() => json!(["a", "b"]),
                _ => return None,
            };
            yaml.serialise(&fitted(typical, &case.leaf, field)?)
        }
        (None, _, Shape::Str(text)) if text.trim_end().contains('\n') && !case.escapes.is_empty() => {
            text[..text.floor_char_boundary(SKETCH_BYTES)].to_owned()
        }
        (None, _, Shape::Text(text)) if text.is_output => {
            let mut start = String::new();
            write_start(&text.pieces, &mut start);
            start
        }
        _ => return None,
    };
    Some((text, applied))
}

/// It stops at the first hole that starts a line, whose own indentation is not known here.
fn write_start(pieces: &[Piece], out: &mut String) -> bool {
    pieces.iter().all(|piece| {
        out.len() < SKETCH_BYTES
            && match piece {
                Piece::Literal(text, _) => {
                    out.push_str(&text[..text.floor_char_boundary(SKETCH_BYTES)]);
                    true
                }
                Piece::Hole(hole) => {
                    let is_padded = matches!(hole.value.shape(), Shape::Escaped(escaped) if escaped.escape.is_layout());
                    let is_inline = !is_padded && !out.rsplit('\n').next().unwrap_or_default().trim().is_empty();
                    out.extend(is_inline.then_some('x'));
                    is_inline
                }
                Piece::Branch(branch) => {
                    let arm = branch.arms.iter().find(|arm| !arm.pieces.is_empty());
                    arm.is_none_or(|arm| write_start(&arm.pieces, out))
                }
                Piece::Loop(repeat) => write_start(&repeat.pieces, out),
            }
    })
}

fn fit(case: &Case, field: Option<FieldType>, before: &str, after: &After<'_>) -> Option<(Misfit, Option<usize>)> {
    let (own, applied) = sketch(case, field)?;
    let own_first = significant(&own).next()?;
    let is_list = own_first.trim_start().starts_with("- ");
    let is_even = significant(&own).all(|line| column(line) >= column(own_first));
    let header = before.trim_end().trim_end_matches(['-', '+']).strip_suffix(['|', '>']);
    let follows_header = header.is_some_and(|key| key.ends_with(' '));
    if !is_even || !is_list && value_of(own_first).is_none() && !follows_header {
        return None;
    }
    let written = apply_all(case.steps().skip(applied), &own);
    let sized = |misfit, width| Some((misfit, (column(own_first) == 0).then_some(width)));
    // What follows the start of a document is in no block.
    let (earlier, lead) = before.rsplit_once('\n').filter(|(_, lead)| *lead != "---")?;
    let starts_line = written.trim_start_matches(' ').starts_with(['\n', '\r']);
    let first = significant(&written).next()?;
    // The entries that follow under the same key set the column.
    let under = |key: usize| after.column().map(|next| if next > key { next } else { key + 2 });
    if !starts_line && key_column(lead) < lead.len() {
        let follows_key = value_of(lead) == Some("") && (applied > 0 || significant(&own).nth(1).is_some());
        let key = key_column(lead);
        // A serialised string indents its own lines, so padding by the key's column is right for one, and only for one.
        let is_for_string = case.leaf.kind() == Kind::Any
            && !field.is_some_and(FieldType::is_collection)
            && written.lines().nth(1).is_some_and(|line| column(line) == key);
        return (follows_key && !is_for_string).then(|| sized(Misfit::AfterKey, under(key).unwrap_or(key + 2)))?;
    }
    let at = column(first) + if written.lines().next() == Some(first) { lead.len() } else { 0 };
    let above = match lead.trim().is_empty() {
        true => earlier.split_once('\n').and_then(|(_, lines)| significant(lines).last()),
        false => Some(lead).filter(|_| starts_line),
    };
    if significant(&written).skip(1).any(|line| column(line) < at) {
        // A block of one line works today, and must stay under the parent that it has.
        let width = match above.and_then(|line| Some((key_column(line), value_of(line)?))) {
            Some((key, "")) if at > key => under(key).map_or(at, |width| width.min(at)),
            Some((key, value)) if at > key && value.starts_with(is_scalar_start) => key,
            _ => at,
        };
        return sized(Misfit::Ragged, width);
    }
    let above = above?;
    let key = key_column(above);
    // Where no schema says otherwise, a template that opens a section of its own may follow a key that is left empty.
    let is_own_section = applied == 0 && field.is_none() && value_of(own_first) == Some("");
    match value_of(above)? {
        "" if at == key && is_own_section && after.column().is_none_or(|next| next <= key) => None,
        "" if at < key || at == key && !is_list => sized(Misfit::Outside, under(key).unwrap_or(key + 2)),
        header if header.starts_with(['|', '>']) => sized(Misfit::Outside, key + 2).filter(|_| at <= key),
        value if at > key && value.starts_with(is_scalar_start) => {
            Some((Misfit::UnderValue, (column(own_first) == 0 && !is_list).then_some(key)))
        }
        _ => None,
    }
}
