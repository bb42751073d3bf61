//! The secrets, volatile reads and line endings that reach an output, in any branch.

use std::rc::Rc;

use rustc_hash::FxHashSet;
use smol_str::SmolStr;

use super::built::Built;
use crate::Location;
use crate::evidence::vocabulary::Class;
use crate::evidence::{Heuristic, names};
use crate::limits::Limit;
use crate::value::{Condition, Hole, Identity, Piece, Read, Reads, Secret, Shape, Source, Spot, Standing, Value};

#[derive(Default)]
pub(crate) struct Flows {
    pub secrets: Vec<SecretUse>,
    pub reads: Vec<ReadUse>,
    pub built: Built,
    /// Loops that write a comma after some of their items.
    pub comma_loops: Vec<Location>,
    /// The first literal text with a CRLF.
    pub crlf: Option<Location>,
    /// The limits that left out a part of what is written, each with the hole, loop or condition.
    pub limits: Vec<(&'static Limit, Location)>,
    has_secrets: bool,
    seen: FxHashSet<Identity>,
}

#[derive(Clone)]
pub(crate) struct SecretUse {
    pub hole: Rc<Hole>,
    /// The part of the hole's value that is secret.
    pub part: Value,
    pub secret: Rc<Secret>,
    /// The literal text that comes just before the hole.
    pub before: SmolStr,
    /// The outermost tag whose output it is part of.
    pub caller: Option<Location>,
    /// It is behind a switch that is off.
    pub dormant: bool,
    /// Today's data puts no secret here, and another arm supplies it by reference.
    pub is_second_choice: bool,
}

pub(crate) struct ReadUse {
    pub read: Rc<Read>,
    /// The hole, loop or condition that brings it into the output.
    pub at: Location,
    pub caller: Option<Location>,
    /// It is behind a switch that is off.
    pub dormant: bool,
    /// It is how a secret is supplied.
    pub gives_secret: bool,
}

#[derive(Clone, Copy, Default)]
struct Around {
    caller: Option<Location>,
    dormant: bool,
    /// A condition around it asks what an earlier run stored.
    first_run_only: bool,
    /// The nearest other arm tells where a secret is kept, and holds none.
    has_safe_arm: bool,
    /// It is written only while the user names no stored secret.
    is_without_reference: bool,
}

impl Flows {
    pub fn of(output: &Value) -> Self {
        let mut flows = Self { has_secrets: output.has_secret(), ..Self::default() };
        if let Shape::Text(text) = output.shape() {
            flows.visit(&text.pieces, Around::default());
        } else if let Some(at) = place_of(output) {
            flows.visit(&[Piece::operand(output.clone(), Spot::at(at))], Around::default());
        }
        flows
    }

    fn visit(&mut self, pieces: &[Piece], around: Around) {
        let mut before = SmolStr::default();
        for piece in pieces {
            match piece {
                Piece::Literal(text, at) => {
                    self.crlf = self.crlf.or_else(|| (text.contains('\r') && text.contains("\r\n")).then_some(*at));
                    before = text.clone();
                }
                Piece::Hole(hole) => self.visit_value(hole, &hole.value, &std::mem::take(&mut before), around),
                Piece::Branch(branch) => {
                    let first_run_only = around.first_run_only || branch.reads.has(Source::Stored);
                    self.add_reads(&branch.reads, branch.at, false, around);
                    let has_safe_arm = match branch.arms.iter().filter(|arm| !arm.pieces.is_empty()).count() {
                        1 => {
                            around.has_safe_arm
                                && pieces.iter().filter(|it| matches!(it, Piece::Branch(_))).count() == 1
                        }
                        _ => self.has_secrets && branch.arms.iter().any(|arm| refers_to_secret(&arm.pieces)),
                    };
                    for arm in &branch.arms {
                        let dormant = around.dormant || arm.dormant;
                        let is_without_reference =
                            around.is_without_reference || self.has_secrets && lacks_reference(&arm.condition, true);
                        self.visit(
                            &arm.pieces,
                            Around { dormant, first_run_only, has_safe_arm, is_without_reference, ..around },
                        );
                    }
                }
                Piece::Loop(repeat) => {
                    // A set that is empty today is there for users to fill.
                    let dormant = around.dormant && !(repeat.dormant && repeat.reads.has(Source::SetOrder));
                    self.add_reads(&repeat.reads, repeat.tag, false, Around { dormant, ..around });
                    if has_optional_comma(&repeat.pieces) {
                        self.comma_loops.push(repeat.tag);
                    }
                    self.visit(&repeat.pieces, around);
                }
            }
        }
    }

    /// `before` is the literal text that comes just before the hole.
    fn visit_value(&mut self, hole: &Rc<Hole>, value: &Value, before: &SmolStr, around: Around) {
        if !value.has_secret() && !value.has_reads() {
            return;
        }
        let around = Around { first_run_only: around.first_run_only || prefers_stored(value), ..around };
        let is_switched_off = around.dormant;
        for value in value.alternatives() {
            let around = Around { dormant: around.dormant || value.facts().standing == Standing::Supposed, ..around };
            let is_plain = value.facts().secret.is_none();
            match value.shape() {
                Shape::Escaped(escaped) if is_plain => {
                    self.add_reads(&value.facts().reads, hole.tag, false, around);
                    if escaped.escape.serialises() {
                        self.built.find(value);
                    }
                    self.visit_value(hole, &escaped.inner, before, around);
                    continue;
                }
                Shape::Text(text) if is_plain && text.is_output && is_whole_lines(&text.pieces) => {
                    self.add_reads(&value.facts().reads, hole.tag, false, around);
                    if self.seen.insert(value.identity()) {
                        self.visit(&text.pieces, Around { caller: around.caller.or(Some(hole.tag)), ..around });
                    }
                    continue;
                }
                _ => {}
            }
            // The order of a map matters where a loop writes it, and a serialiser's business otherwise.
            let reads = value.all_reads().filtered(|source| source != Source::MapOrder);
            let first = self.reads.len();
            self.add_reads(&reads, hole.tag, value.has_secret(), around);
            if self.reads.len() > first {
                let today = value.todays_reads();
                for used in &mut self.reads[first..] {
                    used.dormant |= today.iter().all(|read| !Rc::ptr_eq(read, &used.read));
                }
            }
            let Some(part) = value.secret_part() else { continue };
            self.built.find(value);
            let secret = part.facts().secret.clone();
            self.secrets.extend(secret.map(|secret| SecretUse {
                hole: hole.clone(),
                part: part.clone(),
                secret,
                before: before_secret(value).unwrap_or(before).clone(),
                caller: around.caller,
                dormant: is_switched_off,
                is_second_choice: (around.has_safe_arm || around.is_without_reference)
                    && (around.dormant || is_blank(part)),
            }));
        }
    }

    fn add_reads(&mut self, reads: &Reads, at: Location, gives_secret: bool, around: Around) {
        self.limits.extend(reads.limits().map(|limit| (limit, at)));
        let counts = |source| match source {
            Source::Stored | Source::Past(_) => false,
            Source::Random | Source::Clock | Source::Command => !around.first_run_only,
            _ => true,
        };
        let Around { caller, dormant, .. } = around;
        let counted = reads.iter().filter(|read| counts(read.source)).cloned();
        self.reads.extend(counted.map(|read| ReadUse { read, at, caller, dormant, gives_secret }));
    }
}

/// Whether it asks what an earlier run stored. Of a list or a map, each entry that can change must.
fn prefers_stored(value: &Value) -> bool {
    let mut holds = value.all_reads().has(Source::Stored);
    value.walk(|part| {
        let has_entries = matches!(part.subject().shape(), Shape::List(_) | Shape::Map(_));
        if holds && !has_entries {
            let reads = part.all_reads();
            holds = reads.has(Source::Stored) || !reads.has(Source::Random) && !reads.has(Source::Clock);
        }
        holds && has_entries && !part.facts().reads.has(Source::Stored)
    });
    holds
}

/// In an output of one line, such as a macro's, the literal text that comes just before its secret.
fn before_secret(value: &Value) -> Option<&SmolStr> {
    let Shape::Text(text) = value.subject().shape() else { return None };
    let mut before = None;
    for piece in Piece::leaves(&text.pieces).filter(|_| text.is_output) {
        match piece {
            Piece::Hole(hole) if hole.value.has_secret() => return before_secret(&hole.value).or(before),
            Piece::Literal(text, _) => before = Some(text),
            _ => before = None,
        }
    }
    None
}

fn place_of(value: &Value) -> Option<Location> {
    let mut known = [value.subject()].into_iter().chain(value.secret_part());
    known.find_map(|it| it.used_at().or(it.facts().origin)).or_else(|| Some(value.all_reads().iter().next()?.spot.at))
}

/// Whether an arm is one setting that tells where a secret is kept.
fn refers_to_secret(pieces: &[Piece]) -> bool {
    const MOST_LINES: usize = 8;
    let lines =
        pieces.iter().map(|piece| if let Piece::Literal(text, _) = piece { text.matches('\n').count() } else { 0 });
    let holds_one = Piece::holes(pieces).any(|hole| hole.value.has_secret());
    !holds_one && lines.sum::<usize>() <= MOST_LINES && any_literal(pieces, &|text| Class::Stem.occurs_in(text))
}

/// Whether the condition has this outcome only where a setting such as `existingSecret` is not set.
fn lacks_reference(condition: &Condition, holds: bool) -> bool {
    match condition {
        Condition::Test(test) => {
            !holds && test.name.as_ref().is_some_and(|name| names::read(name).1 == Some(Heuristic::SecretReference))
        }
        Condition::Not(inner) => lacks_reference(inner, !holds),
        Condition::Both(both) => holds && both.iter().any(|side| lacks_reference(side, true)),
        Condition::Always(_) => false,
    }
}

/// Whether it is left for the user to fill in.
fn is_blank(secret: &Value) -> bool {
    matches!(secret.shape(), Shape::Null | Shape::Undefined) || secret.constant().is_some_and(|text| text.is_empty())
}

/// Output of several lines is judged inside. A shorter one is a value, and its caller chose where it goes.
fn is_whole_lines(pieces: &[Piece]) -> bool {
    any_literal(pieces, &|text| text.contains('\n') && !text.trim_ascii().is_empty())
        || pieces.iter().any(|piece| matches!(piece, Piece::Loop(_)))
}

fn any_literal(pieces: &[Piece], test: &impl Fn(&str) -> bool) -> bool {
    Piece::leaves(pieces).any(|piece| matches!(piece, Piece::Literal(text, _) if test(text)))
}

fn has_optional_comma(pieces: &[Piece]) -> bool {
    let is_comma = |text: &str| text.trim_ascii() == ",";
    pieces.iter().any(|piece| match piece {
        Piece::Hole(hole) => hole.value.alternatives().iter().filter_map(Value::constant).any(|text| is_comma(&text)),
        Piece::Branch(branch) => branch.arms.iter().any(|arm| match arm.pieces.as_slice() {
            [Piece::Literal(text, _)] => is_comma(text),
            pieces => has_optional_comma(pieces),
        }),
        Piece::Literal(..) | Piece::Loop(_) => false,
    })
}
