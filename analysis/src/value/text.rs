//! Rendered text: a tree of literals, holes, branches and loops.

use std::rc::Rc;

use renderlint_parser::Embedding;
use renderlint_parser::ast::{CallStyle, Expr, ExprKind};
use smol_str::SmolStr;

use super::{Condition, Passes, Reads, Value};
use crate::escape::Escape;
use crate::{File, FileId, Location};

#[derive(Debug)]
pub(crate) struct Text {
    pub pieces: Vec<Piece>,
    /// A template or macro wrote it, so it may hold the target's own syntax. Otherwise it is one string of data.
    pub is_output: bool,
}

#[derive(Clone, Debug)]
pub(crate) enum Piece {
    Literal(SmolStr, Location),
    Hole(Rc<Hole>),
    Branch(Rc<Branch>),
    Loop(Rc<Repeat>),
}

#[derive(Debug)]
pub(crate) struct Hole {
    pub value: Value,
    /// With the delimiters. The same as the spot for an operand that is joined to others.
    pub tag: Location,
    pub spot: Spot,
}

#[derive(Debug)]
pub(crate) struct Branch {
    /// The first whose condition holds is taken.
    pub arms: Vec<Arm>,
    /// What the choice depends on.
    pub reads: Reads,
    pub at: Location,
}

#[derive(Debug)]
pub(crate) struct Arm {
    pub pieces: Vec<Piece>,
    pub condition: Condition,
    /// Today's data does not reach it.
    pub dormant: bool,
}

#[derive(Debug)]
pub(crate) struct Repeat {
    /// The iterations, one after the other.
    pub pieces: Vec<Piece>,
    /// What the items and their order depend on.
    pub reads: Reads,
    pub tag: Location,
    /// Under which there is an item.
    pub condition: Condition,
    /// Today's data has no item.
    pub dormant: bool,
    pub passes: Passes,
}

impl Repeat {
    /// For items that no setting is known to bring.
    pub fn new(pieces: Vec<Piece>, reads: Reads, tag: Location, dormant: bool) -> Self {
        Self { pieces, reads, tag, condition: Condition::unknown(tag, 0), dormant, passes: Passes::default() }
    }
}

#[derive(Debug)]
pub(crate) struct Escaped {
    pub inner: Value,
    pub escape: Escape,
    pub call: Spot,
    pub operand: Spot,
}

/// An expression's place, with what a fix needs to rewrite it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Spot {
    pub at: Location,
    pub binding: Binding,
    pub embedding: Embedding,
    /// It is part of a larger expression.
    pub nested: bool,
}

/// How tightly an expression holds together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Binding {
    /// A name, literal, field, index, method call or anything in parentheses.
    Atom,
    /// A function call, which some dialects write without parentheses.
    Call,
    Pipeline,
    /// It has an operator.
    Loose,
}

impl Spot {
    pub fn of(expr: &Expr, file: FileId, embedding: Embedding) -> Self {
        let binding = match &expr.kind {
            ExprKind::Call(call) => match call.style {
                CallStyle::Method => Binding::Atom,
                CallStyle::Function => Binding::Call,
                CallStyle::Filter => Binding::Pipeline,
                CallStyle::Test => Binding::Loose,
            },
            ExprKind::Not(_)
            | ExprKind::Negate(_)
            | ExprKind::Binary(..)
            | ExprKind::Conditional(_)
            | ExprKind::Sequence(_)
            | ExprKind::Opaque(_) => Binding::Loose,
            _ => Binding::Atom,
        };
        Self { at: Location { file, span: expr.span }, binding, embedding, nested: true }
    }

    pub fn before<'f>(&self, file: &'f File) -> &'f str {
        file.text().get(..self.at.span.range().start).unwrap_or_default()
    }

    pub fn source<'f>(&self, file: &'f File) -> &'f str {
        file.text().get(self.at.span.range()).unwrap_or_default()
    }

    pub fn after<'f>(&self, file: &'f File) -> &'f str {
        file.text().get(self.at.span.range().end..).unwrap_or_default()
    }

    /// A place that is no expression.
    pub fn at(at: Location) -> Self {
        Self { at, binding: Binding::Atom, embedding: Embedding::File, nested: true }
    }
}

impl Piece {
    /// A value joined to others inside an expression.
    pub fn operand(value: Value, spot: Spot) -> Self {
        Self::Hole(Rc::new(Hole { value, tag: spot.at, spot }))
    }

    /// One of these texts, where nothing tells which.
    pub fn any_of(texts: impl IntoIterator<Item = Vec<Self>>, dormant: bool, reads: Reads, at: Location) -> Self {
        let arm = |(index, pieces)| Arm { pieces, condition: Condition::unknown(at, index), dormant };
        Self::Branch(Rc::new(Branch { arms: texts.into_iter().enumerate().map(arm).collect(), reads, at }))
    }

    /// The literals and holes of every arm and loop, in order.
    pub fn leaves(pieces: &[Self]) -> impl Iterator<Item = &Self> {
        let mut open = vec![pieces.iter()];
        std::iter::from_fn(move || {
            loop {
                match open.last_mut()?.next() {
                    None => drop(open.pop()),
                    Some(Self::Branch(branch)) => open.extend(branch.arms.iter().rev().map(|arm| arm.pieces.iter())),
                    Some(Self::Loop(repeat)) => open.push(repeat.pieces.iter()),
                    leaf => return leaf,
                }
            }
        })
    }

    pub fn holes(pieces: &[Self]) -> impl Iterator<Item = &Rc<Hole>> {
        Self::leaves(pieces).filter_map(|piece| if let Self::Hole(hole) = piece { Some(hole) } else { None })
    }

    /// The same text, with other values in its holes.
    pub fn refilled(pieces: &[Self], mut value: impl FnMut(&Hole) -> Value) -> Vec<Self> {
        Self::rewritten(pieces, &mut |piece| match piece {
            Self::Hole(hole) => vec![Self::Hole(Rc::new(Hole { value: value(hole), ..**hole }))],
            _ => vec![piece.clone()],
        })
    }

    /// The same branches and loops, with what `change` gives for each literal and hole.
    pub fn rewritten(pieces: &[Self], change: &mut dyn FnMut(&Self) -> Vec<Self>) -> Vec<Self> {
        let rewritten = |piece: &Self| match piece {
            Self::Branch(branch) => {
                let arms = branch.arms.iter().map(|arm| Arm {
                    pieces: Self::rewritten(&arm.pieces, change),
                    condition: arm.condition.clone(),
                    ..*arm
                });
                vec![Self::Branch(Rc::new(Branch { arms: arms.collect(), reads: branch.reads.clone(), at: branch.at }))]
            }
            Self::Loop(repeat) => {
                let (mut pieces, mut passes, mut done) = (Vec::new(), repeat.passes.clone(), 0);
                for end in &mut passes.ends {
                    pieces.extend(Self::rewritten(&repeat.pieces[std::mem::replace(&mut done, *end)..*end], change));
                    *end = pieces.len();
                }
                pieces.extend(Self::rewritten(&repeat.pieces[done..], change));
                vec![Self::Loop(Rc::new(Repeat {
                    pieces,
                    passes,
                    reads: repeat.reads.clone(),
                    condition: repeat.condition.clone(),
                    ..**repeat
                }))]
            }
            _ => change(piece),
        };
        pieces.iter().flat_map(rewritten).collect()
    }
}
