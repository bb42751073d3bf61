//! Lays output out as documents that a format can scan, with one arm of each branch and one character for each hole.
//!
//! Each further document takes the arms that hold holes which no earlier one had.

pub(crate) mod document;
pub(crate) mod variants;

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;

use crate::escape::Escape;
use crate::evidence::names::Meaning;
use crate::formats::HoleId;
use crate::limits::Limit;
use crate::tracker::Tracker;
use crate::value::{Alphabet, Arm, Assumptions, Branch, Hole, Kind, Piece, Shape, Spot, Standing, Text, Value};
use crate::{FileId, Location, limits};

#[derive(Default)]
pub(crate) struct Layout {
    pub text: String,
    /// By `HoleId`.
    pub holes: Vec<Placed>,
    pub files: Vec<FileId>,
    /// It is the last, since a limit left no room for what is at this place.
    pub past: Option<(&'static Limit, Location)>,
    /// The literal text in order, if it is to be read back.
    pub runs: Vec<LiteralRun>,
}

impl Layout {
    pub fn hole(&self, id: HoleId) -> Option<&Rc<Hole>> {
        self.holes.get(id.0 as usize).map(|placed| &placed.hole)
    }

    /// A part of the text with its holes put back, each as `put` gives it.
    pub fn pieces(&self, text: &str, at: Location, put: &dyn Fn(&Rc<Hole>) -> Rc<Hole>) -> Vec<Piece> {
        let literal = |text: &str| (!text.is_empty()).then(|| Piece::Literal(text.into(), at));
        let holes = HoleId::all_in(text).map(|(_, id)| self.hole(id).map(|hole| Piece::Hole(put(hole))));
        let literals = text.split(|c| HoleId::of(c).is_some()).map(literal);
        literals.zip(holes.chain([None])).flat_map(<[_; 2]>::from).flatten().collect()
    }

    pub fn report_limit(&self, unit: &Tracker<'_>) {
        self.past.inspect(|(limit, at)| unit.past(limit, *at));
    }
}

/// The document has this text, with other white space perhaps.
pub(crate) struct LiteralRun {
    pub text: SmolStr,
    pub at: Location,
    pub dormant: bool,
}

pub(crate) struct Placed {
    pub hole: Rc<Hole>,
    /// The indentation that the macro calls or includes around it add to later lines.
    pub outer_indent: usize,
    /// The padding or line break that its last escape puts before it is in the document already.
    pub lead_is_written: bool,
    /// The outermost tag whose output it is part of.
    pub caller: Option<Location>,
    /// Today's data does not reach it.
    pub dormant: bool,
    /// The answer to a test around it is unknown, and may rule out some of its values.
    pub is_behind_unknown: bool,
    /// It is worth judging, and no earlier document had it.
    pub is_new: bool,
    /// It is judged only for what may be documented of it.
    pub is_only_setting: bool,
}

#[derive(Clone, Copy, Default)]
struct Around {
    indent: usize,
    caller: Option<Location>,
    dormant: bool,
    is_behind_unknown: bool,
}

#[derive(Default)]
pub(crate) struct Planner {
    root: Rc<[Piece]>,
    every_hole: bool,
    /// A setting that nothing defines is judged too, since it may be documented.
    pub judges_settings: bool,
    /// Strings of data are laid out too, and constants are written as text.
    opens_data: bool,
    /// Every arm is covered, with or without a hole, and the runs are noted.
    reads_back: bool,
    covered: FxHashSet<usize>,
    /// The holes of the first documents, until they are needed in `alike`.
    landed: Vec<Rc<Hole>>,
    /// Each tag that is covered, with the behaviour of its value. It is empty until there are many documents.
    alike: FxHashSet<(Location, u64)>,
    /// Texts, arms and loops that hold nothing more to cover.
    exhausted: FxHashSet<usize>,
    structural: FxHashMap<usize, bool>,
    /// Of the document in hand.
    assumed: Assumptions,
    documents: usize,
    /// The bytes of all earlier documents, and one for each piece.
    written: usize,
    /// The last branch that an arm was chosen of for what it holds.
    last_branch: Option<Location>,
}

impl Iterator for Planner {
    type Item = Layout;

    fn next(&mut self) -> Option<Layout> {
        let (root, mut layout) = (self.root.clone(), Layout::default());
        if self.documents >= limits::DOCUMENTS.most || (self.documents > 0 && !self.has_uncovered(&root)) {
            return None;
        }
        self.assumed = Assumptions::default();
        self.write(&root, Around::default(), &mut layout);
        self.written += layout.text.len();
        self.documents += 1;
        self.landed.extend(layout.holes.iter().filter(|placed| placed.is_new).map(|placed| placed.hole.clone()));
        if self.documents >= limits::FIRST_DOCUMENTS && !self.reads_back {
            self.alike.extend(self.landed.drain(..).map(|hole| (hole.tag, hole.value.behaviour())));
        }
        if self.documents == limits::DOCUMENTS.most && self.has_uncovered(&root) {
            layout.past = layout.past.or(self.last_branch.map(|at| (limits::DOCUMENTS, at)));
        }
        if layout.past.is_some() {
            self.documents = limits::DOCUMENTS.most;
        }
        Some(layout)
    }
}

impl Planner {
    /// `at` stands for the place of an output that is one value with no hole of its own.
    pub fn new(output: &Value, at: Option<Location>, every_hole: bool) -> Self {
        let place = output.subject().used_at().or(at).unwrap_or(Location::start_of(FileId(0)));
        let root = match output.shape() {
            Shape::Text(text) => text.pieces[..].into(),
            _ => [Piece::operand(output.clone(), Spot::at(place))].into(),
        };
        Self { root, every_hole, ..Self::default() }
    }

    /// For output that a host reads as data.
    pub fn to_read_back(unit: &Tracker<'_>, output: &Value) -> impl Iterator<Item = Layout> {
        Self { reads_back: true, ..Self::new(output, None, true) }.inspect(|layout| layout.report_limit(unit))
    }

    /// For one string that is built from parts.
    pub fn of_string(string: &Value, at: Option<Location>) -> Self {
        Self { opens_data: true, ..Self::new(string, at, false) }
    }

    fn write(&mut self, pieces: &[Piece], around: Around, layout: &mut Layout) {
        for piece in pieces {
            self.written += 1;
            if layout.past.is_some() {
                return;
            }
            match piece {
                Piece::Literal(text, at) => {
                    if !layout.files.contains(&at.file) {
                        layout.files.push(at.file);
                    }
                    self.write_run(text, *at, around, layout);
                }
                Piece::Hole(hole) => self.write_hole(hole, around, layout),
                Piece::Branch(branch) => {
                    let arm = &branch.arms[self.choose(branch)];
                    self.covered.extend(self.reads_back.then(|| std::ptr::from_ref(arm).addr()));
                    let is_unknown =
                        |arm: &Arm| matches!(arm.condition.last_test(), Some(test) if test.today.is_none());
                    let is_behind_unknown = around.is_behind_unknown || branch.arms.iter().any(is_unknown);
                    let dormant = around.dormant || arm.dormant;
                    self.write(&arm.pieces, Around { dormant, is_behind_unknown, ..around }, layout);
                }
                Piece::Loop(repeat) => {
                    self.write(&repeat.pieces, Around { dormant: around.dormant || repeat.dormant, ..around }, layout);
                }
            }
        }
    }

    fn write_run(&self, text: &str, at: Location, around: Around, layout: &mut Layout) {
        let start = layout.text.len();
        write_literal(text, &mut layout.text);
        if self.reads_back {
            layout.runs.push(LiteralRun { text: layout.text[start..].into(), at, dormant: around.dormant });
        }
    }

    fn is_uncovered(&mut self, arm: &Arm) -> bool {
        (self.reads_back && !arm.pieces.is_empty() && !self.covered.contains(&std::ptr::from_ref(arm).addr()))
            || (!matches!(arm.pieces.as_slice(), [] | [Piece::Literal(..)])
                && self.has_more(std::ptr::from_ref(arm).addr(), &arm.pieces))
    }

    /// As `has_uncovered`, but it does not look twice where there is nothing.
    fn has_more(&mut self, address: usize, pieces: &[Piece]) -> bool {
        let has_more = !self.exhausted.contains(&address) && self.has_uncovered(pieces);
        if !has_more {
            self.exhausted.insert(address);
        }
        has_more
    }

    fn choose(&mut self, branch: &Branch) -> usize {
        let uncovered = branch.arms.iter().position(|arm| self.is_uncovered(arm));
        self.last_branch = uncovered.map(|_| branch.at).or(self.last_branch);
        let agreeing = || {
            let truths = branch.arms.iter().map(|arm| (arm, self.assumed.decide(&arm.condition)));
            let mut open = truths.enumerate().filter(|(_, (_, truth))| *truth != Some(false));
            open.find(|(_, (arm, truth))| truth.is_some() || !arm.pieces.is_empty()).map(|(index, _)| index)
        };
        let choice = uncovered.or_else(agreeing).unwrap_or(0);
        for (index, arm) in branch.arms.iter().enumerate().take(choice + 1) {
            self.assumed.assume(&arm.condition, index == choice);
        }
        choice
    }

    fn has_uncovered(&mut self, pieces: &[Piece]) -> bool {
        pieces.iter().any(|piece| match piece {
            Piece::Literal(..) => false,
            Piece::Hole(hole) => match self.opened(&hole.value) {
                Some(text) => self.has_more(Rc::as_ptr(text).addr(), &text.pieces),
                None => {
                    !self.covered.contains(&Rc::as_ptr(hole).addr())
                        && self.is_worth_judging(&hole.value)
                        && (self.alike.is_empty() || !self.alike.contains(&(hole.tag, hole.value.behaviour())))
                }
            },
            Piece::Branch(branch) => branch.arms.iter().any(|arm| self.is_uncovered(arm)),
            Piece::Loop(repeat) => self.has_more(Rc::as_ptr(repeat).addr(), &repeat.pieces),
        })
    }

    fn write_hole(&mut self, hole: &Rc<Hole>, around: Around, layout: &mut Layout) {
        if layout.holes.len() >= limits::HOLES.most {
            layout.past = Some((limits::HOLES, hole.tag));
        } else if self.written + layout.text.len() > limits::OUTPUT_BYTES.most {
            layout.past = Some((limits::OUTPUT_BYTES, hole.tag));
        } else if self.opened(&hole.value).is_some() {
            self.write_opened(&hole.value, Around { caller: around.caller.or(Some(hole.tag)), ..around }, layout);
        } else if let Some(text) = self.as_literal(&hole.value) {
            self.write_run(&text, hole.tag, around, layout);
        } else {
            let lead = match hole.value.shape() {
                Shape::Escaped(escaped) if matches!(escaped.escape, Escape::Indent { .. }) => escaped.escape.apply(""),
                _ => String::new(),
            };
            layout.text.push_str(&lead);
            let ends_line = ends_with_line_break(&hole.value) && layout.text.trim_end_matches(' ').ends_with('\n');
            layout.text.push(HoleId(layout.holes.len() as u32).mark());
            layout.text.extend(ends_line.then_some('\n'));
            layout.holes.push(Placed {
                hole: hole.clone(),
                outer_indent: around.indent,
                lead_is_written: !lead.is_empty(),
                caller: around.caller,
                dormant: around.dormant,
                is_behind_unknown: around.is_behind_unknown,
                is_only_setting: !self.every_hole && !has_evidence(&hole.value),
                is_new: self.is_worth_judging(&hole.value) && self.covered.insert(Rc::as_ptr(hole).addr()),
            });
        }
    }

    fn write_opened(&mut self, value: &Value, around: Around, layout: &mut Layout) {
        match value.shape() {
            Shape::Text(text) => self.write(&text.pieces, around, layout),
            Shape::Escaped(escaped) => {
                let width = if let Escape::Indent { width, .. } = escaped.escape { width } else { 0 };
                let start = layout.text.len();
                self.write_opened(&escaped.inner, Around { indent: around.indent + width, ..around }, layout);
                let padding = width * layout.text[start..].lines().count();
                if self.written + layout.text.len() + padding > limits::OUTPUT_BYTES.most {
                    layout.past = Some((limits::OUTPUT_BYTES, escaped.call.at));
                    return;
                }
                let inner = layout.text.split_off(start);
                layout.text.push_str(&escaped.escape.apply(&inner));
            }
            _ => {}
        }
    }

    /// The text inside a hole, when it is part of the document's own syntax and not one value in it.
    fn opened<'v>(&mut self, value: &'v Value) -> Option<&'v Rc<Text>> {
        match value.shape() {
            Shape::Escaped(escaped) if escaped.escape.is_layout() => self.opened(&escaped.inner),
            // A template that only picks a value has other callers, so its escape belongs at this one.
            Shape::Text(text) if self.opens_data && text.is_output && only_holes(&text.pieces).is_some() => None,
            Shape::Text(text) if self.opens_data || (text.is_output && self.is_structural(text)) => Some(text),
            _ => None,
        }
    }

    fn is_structural(&mut self, text: &Rc<Text>) -> bool {
        let address = Rc::as_ptr(text).addr();
        if let Some(&known) = self.structural.get(&address) {
            return known;
        }
        let answer = self.has_syntax(&text.pieces);
        self.structural.insert(address, answer);
        answer
    }

    fn has_syntax(&mut self, pieces: &[Piece]) -> bool {
        let starts_block = |pair: &[Piece]| match pair {
            [Piece::Literal(text, _), Piece::Hole(hole)] => text.contains('\n') && is_yaml(&hole.value),
            _ => false,
        };
        pieces.windows(2).any(starts_block)
            || pieces.iter().any(|piece| match piece {
                Piece::Literal(text, _) => {
                    let opens_block = text.starts_with('\n') && text.ends_with(':');
                    opens_block
                        || !text.trim_ascii().is_empty()
                            && text.trim_matches('\n').contains([' ', '\t', '\n', '"', '\'', '<'])
                }
                Piece::Hole(hole) => {
                    let breaks_line = pieces.len() > 2 && self.as_literal(&hole.value).is_some_and(|it| it == "\n");
                    breaks_line || self.opened(&hole.value).is_some() || is_built_line(&hole.value)
                }
                Piece::Branch(branch) => branch.arms.iter().any(|arm| self.has_syntax(&arm.pieces)),
                Piece::Loop(repeat) => self.has_syntax(&repeat.pieces) || ends_lines(&repeat.pieces),
            })
    }

    /// Text that the template itself chooses, as in `{{ "," if more }}`, is no value.
    fn as_literal(&self, value: &Value) -> Option<String> {
        if self.opens_data && !value.has_secret() {
            return value.constant().map(String::from);
        }
        let is_own_text = |value: &Value| {
            let facts = value.facts();
            facts.name.is_none()
                && !value.has_secret()
                && matches!(value.shape(), Shape::Str(_) | Shape::Undefined)
                && (facts.standing == Standing::Fixed || facts.origin.is_some() && facts.standing == Standing::Supposed)
        };
        let all = value.alternatives();
        all.iter().all(is_own_text).then(|| all.iter().find_map(Value::constant).unwrap_or_default().into())
    }

    fn is_worth_judging(&self, value: &Value) -> bool {
        let is_setting = |value: &Value| {
            let facts = value.facts();
            facts.standing != Standing::Fixed && facts.alphabet == Alphabet::Unknown && facts.reads.is_empty()
        };
        // It needs quotes in some formats, whatever it holds.
        let is_string = value.alternatives().iter().any(|it| it.kind() == Kind::Text && it.facts().name.is_some());
        (self.every_hole
            || is_string
            || has_evidence(value)
            || self.judges_settings && value.alternatives().iter().any(is_setting))
            && self.as_literal(value).is_none()
    }
}

/// Whether anything is known of what the value can hold.
fn has_evidence(value: &Value) -> bool {
    value.alternatives().iter().any(|value| {
        let facts = value.facts();
        let is_blank = matches!(value.shape(), Shape::Undefined | Shape::Unknown(Kind::Any | Kind::Text));
        !is_blank
            || facts.secret.is_some()
            || matches!(facts.meaning, Meaning::FreeText | Meaning::SecretLines)
            || matches!(facts.alphabet, Alphabet::Any { .. })
    })
}

/// As `printf "%s: %s" $key $value | nindent 2` is.
fn is_built_line(value: &Value) -> bool {
    let Shape::Escaped(escaped) = value.shape() else { return false };
    let is_built = |line: &Value| matches!(line.shape(), Shape::Text(_) | Shape::Str(_)) && line.facts().name.is_none();
    matches!(escaped.escape, Escape::Indent { .. })
        && escaped.inner.alternatives().iter().any(is_built)
        && escaped.escape.apply("").starts_with('\n')
}

fn is_yaml(value: &Value) -> bool {
    let Shape::Escaped(escaped) = value.shape() else { return false };
    matches!(escaped.escape, Escape::Yaml { .. }) || escaped.escape.is_layout() && is_yaml(&escaped.inner)
}

/// A block of YAML may bring the line break that the template trims away after it.
fn ends_with_line_break(value: &Value) -> bool {
    let Shape::Escaped(escaped) = value.shape() else { return false };
    match escaped.escape {
        Escape::Yaml { final_newline, .. } => final_newline,
        Escape::Indent { .. } => ends_with_line_break(&escaped.inner),
        _ => false,
    }
}

fn ends_lines(pieces: &[Piece]) -> bool {
    pieces.iter().any(|piece| matches!(piece, Piece::Literal(text, _) if text.contains('\n')))
}

/// Formats see only line feeds, and no character that they would take for a hole.
fn write_literal(text: &str, out: &mut String) {
    if memchr::memchr2(b'\r', 0xF3, text.as_bytes()).is_none() {
        return out.push_str(text);
    }
    out.push_str(&text.replace("\r\n", "\n").replace('\r', "\n").replace(|c| HoleId::of(c).is_some(), "x"));
}

/// The values that the text can be, when each way through it writes one hole and nothing else.
pub(crate) fn only_holes(pieces: &[Piece]) -> Option<Vec<(&Value, bool)>> {
    match pieces {
        [Piece::Hole(hole)] => Some(vec![(&hole.value, false)]),
        [Piece::Branch(branch)] => {
            let mut held = Vec::new();
            for arm in branch.arms.iter().filter(|arm| !arm.pieces.is_empty()) {
                let inner = only_holes(unpadded(&arm.pieces))?;
                held.extend(inner.into_iter().map(|(value, dormant)| (value, dormant || arm.dormant)));
            }
            Some(held)
        }
        _ => None,
    }
}

/// An arm that only writes a value, without the white space that untrimmed tags leave around it.
fn unpadded(pieces: &[Piece]) -> &[Piece] {
    let is_blank = |piece: &Piece| matches!(piece, Piece::Literal(text, _) if text.trim_ascii().is_empty());
    let inner = &pieces[usize::from(pieces.first().is_some_and(is_blank))..];
    match &inner[..inner.len() - usize::from(inner.last().is_some_and(is_blank))] {
        inner @ [Piece::Hole(hole)] if !matches!(hole.value.shape(), Shape::Escaped(_) | Shape::Text(_)) => inner,
        _ => pieces,
    }
}
