//! What must be in some document: each arm, each pair of texts that can follow each other, and each pair of arms that
//! open and close a bracket. Texts that look alike at their ends stand for each other, so the number of goals grows
//! with the number of arms.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::tree::{Content, Node, Pick, Tree};
use crate::formats::whole::{Edge, Seams};

/// The texts that are kept as the first or last of a stretch, in all and of one look.
const ENDS: usize = 8;
const ALIKE_ENDS: usize = 2;
/// The pairs of one look in one stretch. Some may never hold together.
const ALIKE_SEAMS: usize = 4;
/// How many later forks with an unpaired bracket each such fork is tried with.
const BRACKET_REACH: usize = 3;

pub(super) struct Goal {
    pub picks: Vec<Pick>,
    /// One goal that is met stands for the others of its class.
    pub class: u64,
}

/// A text that can start or end a stretch of output, with the arms that make it do so.
#[derive(Clone)]
struct End {
    look: Edge,
    picks: Vec<Pick>,
}

#[derive(Default)]
struct Stretch {
    first: Vec<End>,
    last: Vec<End>,
    /// The arms with which it writes only white space, if it can.
    blank: Option<Vec<Pick>>,
    /// The brackets that its unconditional text leaves open.
    tilt: isize,
}

struct Finder<'t> {
    tree: &'t Tree,
    matter: Seams,
    arms: Vec<Goal>,
    seams: Vec<Goal>,
    /// The forks with an arm that has an unpaired bracket.
    tilted: Vec<usize>,
    /// The indentation of the line in hand, and whether it starts a list's item.
    line: (usize, bool),
}

pub(super) fn goals(tree: &Tree, matter: Seams) -> Vec<Goal> {
    let mut finder = Finder { tree, matter, arms: Vec::new(), seams: Vec::new(), tilted: Vec::new(), line: (0, false) };
    finder.sequence(&tree.root, 0);
    let Finder { arms: mut goals, seams, tilted, .. } = finder;
    goals.sort_by_key(|goal| goal.picks[0]);
    goals.extend(seams);
    let picks = |fork: usize| (0..tree.forks[fork].arms.len().min(ENDS)).map(move |arm| Pick { fork, arm });
    for (index, &earlier) in tilted.iter().enumerate() {
        for &later in tilted[index + 1..].iter().take(BRACKET_REACH) {
            for pair in picks(earlier).flat_map(|a| picks(later).map(move |b| [a, b])) {
                let class = FxBuildHasher.hash_one(pair.map(|pick| (tree.forks[pick.fork].at, pick.arm)));
                goals.push(Goal { picks: pair.into(), class });
            }
        }
    }
    goals
}

impl Finder<'_> {
    /// `pad` is the indentation that the calls around the nodes add.
    fn sequence(&mut self, nodes: &[Node], pad: usize) -> Stretch {
        let mut whole = Stretch { blank: Some(Vec::new()), ..Stretch::default() };
        let mut seen = FxHashMap::<u64, usize>::default();
        for node in nodes {
            let Stretch { first, mut last, blank, tilt } = self.node(node, pad);
            for (before, after) in whole.last.iter().flat_map(|before| first.iter().map(move |after| (before, after))) {
                if before.picks.is_empty() && after.picks.is_empty() || self.matter.is_harmless(before.look, after.look)
                {
                    continue;
                }
                let class = FxBuildHasher.hash_one((before.look, after.look));
                let count = seen.entry(class).or_default();
                *count += 1;
                if *count <= ALIKE_SEAMS {
                    self.seams.push(Goal { picks: [&before.picks[..], &after.picks].concat(), class });
                }
            }
            if let Some(picks) = &whole.blank {
                extend(&mut whole.first, first, picks);
            }
            match &blank {
                Some(picks) => extend(&mut last, whole.last, picks),
                None => seen.clear(),
            }
            whole.last = last;
            whole.tilt += tilt;
            whole.blank = whole.blank.zip(blank).map(|(mut all, more)| {
                all.extend(more);
                all
            });
        }
        whole
    }

    fn node(&mut self, node: &Node, pad: usize) -> Stretch {
        match node {
            Node::Leaf(leaf) => self.leaf(&self.tree.leaves[*leaf].content, pad),
            Node::Trimmed(inner) => self.sequence(inner, pad),
            Node::Indented(indent, inner) => {
                self.line = if indent.newline { (pad + indent.width, false) } else { self.line };
                self.sequence(inner, pad + indent.width)
            }
            Node::Fork(index) => {
                let (fork, line, mut whole) = (&self.tree.forks[*index], self.line, Stretch::default());
                let caller = fork.call.map(|call| self.tree.calls[call].tag);
                for (arm, (_, nodes)) in fork.arms.iter().enumerate() {
                    let pick = Pick { fork: *index, arm };
                    self.line = line;
                    let Stretch { first, last, blank, tilt } = self.sequence(nodes, pad);
                    let look = (first.first().map(|end| end.look), fork.counts_items.then_some(nodes.len()));
                    let class = FxBuildHasher.hash_one((fork.at, arm, caller, pad, look));
                    self.arms.push(Goal { picks: vec![pick], class });
                    extend(&mut whole.first, first, &[pick]);
                    extend(&mut whole.last, last, &[pick]);
                    whole.blank = blank.map(|picks| [&picks[..], &[pick]].concat()).or(whole.blank);
                    if tilt != 0 && self.tilted.last() != Some(index) {
                        self.tilted.push(*index);
                    }
                }
                whole
            }
        }
    }

    fn leaf(&mut self, content: &Content, pad: usize) -> Stretch {
        let end = |(column, is_item, sign, has_break)| {
            vec![End { look: Edge { column, is_item, sign, has_break }, picks: Vec::new() }]
        };
        let Content::Text(text) = content else {
            let sign = if matches!(content, Content::Block(_)) { Edge::BLOCK } else { Edge::WORD };
            let only = end((self.line.0, self.line.1, sign, false));
            return Stretch { first: only.clone(), last: only, ..Stretch::default() };
        };
        let (start, stop) = (text.len() - text.trim_ascii_start().len(), text.trim_ascii_end().len());
        if start >= stop {
            return Stretch { blank: Some(Vec::new()), ..Stretch::default() };
        }
        let sign = |at: usize| Some(text.as_bytes()[at]).filter(u8::is_ascii_punctuation).unwrap_or(Edge::WORD);
        let shape =
            |line: &str| (pad + line.len() - line.trim_ascii_start().len(), line.trim_ascii_start().starts_with('-'));
        let opening = text[..start].rfind('\n');
        let (column, is_item) = shape(&text[opening.map_or(0, |at| at + 1)..]);
        let first = end((column, is_item, sign(start), opening.is_some()));
        match text[..stop].rfind('\n') {
            Some(at) => self.line = shape(&text[at + 1..]),
            None if start > 0 => self.line = shape(text),
            None => {}
        }
        let last = end((self.line.0, self.line.1, sign(stop - 1), text[stop..].contains('\n')));
        Stretch { first, last, blank: None, tilt: tilt(text) }
    }
}

/// Adds the ends that there is room for, each with further picks.
fn extend(ends: &mut Vec<End>, more: Vec<End>, picks: &[Pick]) {
    for mut end in more {
        if ends.len() < ENDS && ends.iter().filter(|known| known.look == end.look).count() < ALIKE_ENDS {
            end.picks.extend(picks);
            ends.push(end);
        }
    }
}

/// XML's elements count as brackets.
fn tilt(text: &str) -> isize {
    let bytes = text.as_bytes();
    let of = |(at, byte): (usize, &u8)| match (byte, bytes.get(at + 1)) {
        (b'<', Some(b'/')) | (b'/', Some(b'>')) | (b'}' | b']' | b')', _) => -1,
        (b'<', Some(b'a'..=b'z' | b'A'..=b'Z')) | (b'{' | b'[' | b'(', _) => 1,
        _ => 0,
    };
    bytes.iter().enumerate().map(of).sum()
}
