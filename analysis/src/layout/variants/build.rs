//! Makes the tree from pieces: a fork for each branch, and for each loop its passes with none, one and two items.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::tree::{Content, Fork, Leaf, Node, Pick, Tree};
use crate::engine::{Engine, Undefined};
use crate::value::{Ask, Condition, Course, Key, Kind, Piece, Position, Repeat, Shape, Test, Tested, Value};
use crate::{Location, limits};

/// So many loops inside each other are given a second item.
const REPEATED_LOOPS: usize = 2;

#[derive(Default)]
pub(super) struct Builder {
    pub tree: Tree,
    within: Option<Pick>,
    pub call: Option<usize>,
    /// Outermost first.
    loops: Vec<Pass>,
    /// The pass in hand stands for another item than the one whose data it holds.
    pub is_copy: bool,
    /// The engine writes nothing until a user has supplied what is undefined.
    pub refuses_undefined: bool,
    /// Whether each text, by its address, is only one word.
    pub words: FxHashMap<usize, bool>,
    steps: usize,
    /// Where the limit was met.
    past: Option<Location>,
}

struct Pass {
    tag: Location,
    index: usize,
    count: usize,
    /// Under which one more pass follows.
    has_more: Condition,
}

/// Writes one arm.
pub(super) type Writer<'w> = &'w dyn Fn(&mut Builder, usize, &mut Vec<Node>);

impl Tree {
    /// The error is where `limits::LAID_OUT_PIECES` was met.
    pub fn of(output: &Value, engine: &Engine) -> Result<Self, Location> {
        let refuses_undefined = engine.notation.undefined == Undefined::Refused;
        let (mut builder, mut root) = (Builder { refuses_undefined, ..Builder::default() }, Vec::new());
        if let Shape::Text(text) = output.shape() {
            builder.pieces(&text.pieces, &mut root);
        }
        builder.past.map_or(Ok(Self { root, pads_empty_lines: engine.pads_empty_lines, ..builder.tree }), Err)
    }
}

impl Builder {
    pub fn has_room(&mut self, at: Location) -> bool {
        self.steps += 1;
        self.past = self.past.or((self.steps > limits::LAID_OUT_PIECES.most).then_some(at));
        self.past.is_none()
    }

    pub fn pieces(&mut self, pieces: &[Piece], out: &mut Vec<Node>) {
        for piece in pieces {
            match piece {
                _ if self.past.is_some() => return,
                Piece::Literal(text, at) => self.text(text, *at, out),
                Piece::Hole(hole) => self.hole(hole, out),
                Piece::Branch(branch) => {
                    let conditions = branch.arms.iter().map(|arm| &arm.condition);
                    self.fork(branch.at, conditions, &|this, arm, out| this.pieces(&branch.arms[arm].pieces, out), out);
                }
                Piece::Loop(repeat) => self.repeat(repeat, out),
            }
        }
    }

    pub fn text(&mut self, text: &smol_str::SmolStr, at: Location, out: &mut Vec<Node>) {
        if text.is_empty() {
            return;
        }
        let is_plain = memchr::memchr2(b'\r', 0xF3, text.as_bytes()).is_none();
        let cleaned = || {
            let mut clean = String::new();
            crate::layout::write_literal(text, &mut clean);
            clean.into()
        };
        self.leaf(Content::Text(if is_plain { text.clone() } else { cleaned() }), at, out);
    }

    pub fn leaf(&mut self, content: Content, at: Location, out: &mut Vec<Node>) {
        self.has_room(at);
        out.push(Node::Leaf(self.tree.leaves.len()));
        self.tree.leaves.push(Leaf { content, at, within: self.within, call: self.call });
    }

    /// The last condition is taken to hold. Gives the fork, unless the position in a loop decides it.
    pub fn fork<'c>(
        &mut self,
        at: Location,
        conditions: impl ExactSizeIterator<Item = &'c Condition>,
        write: Writer<'_>,
        out: &mut Vec<Node>,
    ) -> Option<usize> {
        let (count, mut open) = (conditions.len(), Vec::new());
        for (index, condition) in conditions.enumerate() {
            match if index + 1 == count { Condition::Always(true) } else { self.positioned(condition) } {
                Condition::Always(false) => {}
                Condition::Always(true) => {
                    open.push((index, Condition::Always(true)));
                    break;
                }
                condition => open.push((index, condition)),
            }
        }
        if open.len() < 2 || !self.has_room(at) {
            open.first().inspect(|(only, _)| write(self, *only, out));
            return None;
        }
        let (fork, within, is_in_loop) = (self.tree.forks.len(), self.within, !self.loops.is_empty());
        self.tree.forks.push(Fork { arms: Vec::new(), within, at, call: self.call, counts_items: false, is_in_loop });
        for (arm, (index, condition)) in open.into_iter().enumerate() {
            let mut nodes = Vec::new();
            self.within = Some(Pick { fork, arm });
            write(self, index, &mut nodes);
            self.tree.forks[fork].arms.push((condition, nodes));
        }
        self.within = within;
        out.push(Node::Fork(fork));
        Some(fork)
    }

    /// What is written only where a loop has so many items.
    fn counted(
        &mut self,
        at: Location,
        condition: &Condition,
        write: &dyn Fn(&mut Self, &mut Vec<Node>),
        out: &mut Vec<Node>,
    ) {
        let write = |this: &mut Self, arm, out: &mut Vec<Node>| {
            if arm == 0 {
                write(this, out);
            }
        };
        if let Some(fork) = self.fork(at, [condition, &Condition::Always(true)].into_iter(), &write, out) {
            self.tree.forks[fork].counts_items = true;
        }
    }

    fn repeat(&mut self, repeat: &Repeat, out: &mut Vec<Node>) {
        let (tag, ends) = (repeat.tag, &repeat.passes.ends);
        let pass = |index: usize, count, has_more| Pass { tag, index, count, has_more };
        let pieces = |index: usize| &repeat.pieces[index.checked_sub(1).map_or(0, |before| ends[before])..ends[index]];
        let never = || Condition::Always(false);
        let write = |this: &mut Self, out: &mut Vec<Node>| match &repeat.passes.course {
            Course::Repeatable { is_today } if this.loops.len() < REPEATED_LOOPS => {
                let several = has_several(repeat, *is_today);
                this.pass(pass(0, 1, several.clone()), pieces(0), out);
                let second = |this: &mut Self, out: &mut Vec<Node>| {
                    let outer = std::mem::replace(&mut this.is_copy, true);
                    this.pass(pass(1, 2, never()), pieces(0), out);
                    this.is_copy = outer;
                };
                this.counted(tag, &several, &second, out);
            }
            Course::First(_) => this.pass(pass(0, 1, never()), pieces(0), out),
            _ => (0..ends.len()).for_each(|index| this.pass(pass(index, ends.len(), never()), pieces(index), out)),
        };
        match &repeat.passes.course {
            _ if ends.is_empty() && !repeat.dormant => self.pieces(&repeat.pieces, out),
            _ if ends.is_empty() => {
                self.counted(tag, &repeat.condition, &|this, out| this.pieces(&repeat.pieces, out), out);
            }
            Course::Unknown => self.unknown_lines(&repeat.pieces, tag, out),
            Course::First(filter) => self.counted(tag, &repeat.condition.clone().and(filter.clone()), &write, out),
            _ => self.counted(tag, &repeat.condition, &write, out),
        }
    }

    /// Stands for the pieces, and keeps the line breaks at their ends.
    fn unknown_lines(&mut self, pieces: &[Piece], at: Location, out: &mut Vec<Node>) {
        let is_break = |piece: Option<&Piece>, test: fn(&str) -> bool| matches!(piece, Some(Piece::Literal(text, _)) if test(text));
        if is_break(Piece::leaves(pieces).next(), |text| text.starts_with(['\n', '\r'])) {
            self.text(&"\n".into(), at, out);
        }
        self.leaf(Content::Loose, at, out);
        if is_break(Piece::leaves(pieces).last(), |text| text.trim_end_matches(' ').ends_with('\n')) {
            self.text(&"\n".into(), at, out);
        }
    }

    fn pass(&mut self, pass: Pass, pieces: &[Piece], out: &mut Vec<Node>) {
        self.loops.push(pass);
        self.pieces(pieces, out);
        self.loops.pop();
    }

    /// The condition with its tests of a position decided for the passes in hand.
    fn positioned(&self, condition: &Condition) -> Condition {
        match condition {
            _ if self.loops.is_empty() => condition.clone(),
            Condition::Always(_) => condition.clone(),
            Condition::Not(inner) => self.positioned(inner).being(false),
            Condition::Both(both) => self.positioned(&both[0]).and(self.positioned(&both[1])),
            Condition::Test(test) => {
                let decided = Position::of(test).and_then(|(tag, position)| {
                    let pass = self.loops.iter().rfind(|pass| pass.tag == tag)?;
                    let [alone, followed] =
                        [0, 1].map(|more| test.ask.of(&position.value(pass.index, pass.count + more)));
                    let (alone, followed) = (alone?, followed?);
                    Some(if alone == followed {
                        Condition::Always(alone)
                    } else {
                        pass.has_more.clone().being(followed)
                    })
                });
                decided.unwrap_or_else(|| condition.clone())
            }
        }
    }
}

/// The condition under which a loop has a second item.
fn has_several(repeat: &Repeat, has_one_today: bool) -> Condition {
    let (subject, today) = match &repeat.passes.setting {
        Some(path) => (Tested::Setting(path.child(Key::Index(1))), (has_one_today || repeat.dormant).then_some(false)),
        None => (Tested::Other { origin: Some(repeat.tag), spelling: Some(1) }, has_one_today.then_some(false)),
    };
    let name = Some("a second item".into());
    Condition::Test(Rc::new(Test { today, kind: Kind::Text, name, ..Test::new(subject, Ask::Filled) }))
}
