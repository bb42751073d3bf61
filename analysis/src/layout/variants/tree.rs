//! Output as text, stand-ins for values, and forks. Loops are unrolled, and named templates are put in their places.

use std::cell::Cell;
use std::hash::{Hash, Hasher};
use std::ops::Range;

use renderlint_parser::ast::Name;
use smol_str::SmolStr;

use crate::Location;
use crate::cache_key::CacheKey;
use crate::value::{Ask, Condition, SettingPath, Value};

#[derive(Clone, Default)]
pub(crate) struct Tree {
    pub(super) root: Vec<Node>,
    /// In the order of the output.
    pub leaves: Vec<Leaf>,
    /// An outer one comes before those inside it.
    pub forks: Vec<Fork>,
    pub calls: Vec<Call>,
    /// See `Engine`.
    pub(super) pads_empty_lines: bool,
}

#[derive(Clone, Hash)]
pub(super) enum Node {
    Leaf(usize),
    Fork(usize),
    Trimmed(Vec<Self>),
    Indented(Indent, Vec<Self>),
}

#[derive(Clone, Copy, Hash)]
pub(crate) struct Indent {
    pub width: usize,
    pub first: bool,
    pub newline: bool,
    /// The call that asks for it.
    pub at: Location,
}

/// One arm of one fork.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Pick {
    pub fork: usize,
    pub arm: usize,
}

#[derive(Clone)]
pub(crate) struct Fork {
    /// The first whose condition holds is taken, or else the last.
    pub(super) arms: Vec<(Condition, Vec<Node>)>,
    pub within: Option<Pick>,
    pub at: Location,
    pub(super) call: Option<usize>,
    /// It tells how many items a loop has.
    pub counts_items: bool,
    pub is_in_loop: bool,
}

/// A tag whose output is laid out in its place.
#[derive(Clone)]
pub(crate) struct Call {
    pub tag: Location,
    pub within: Option<usize>,
    /// The last that it applies.
    pub indent: Option<Indent>,
}

#[derive(Clone)]
pub(crate) struct Leaf {
    pub content: Content,
    pub at: Location,
    pub within: Option<Pick>,
    pub call: Option<usize>,
}

#[derive(Clone)]
pub(crate) enum Content {
    /// The template's own.
    Text(SmolStr),
    /// One scalar, with its text in today's data.
    Word(Option<SmolStr>, Source),
    /// Text that we do not know, which may hold the target's syntax.
    Loose,
    Block(Box<Block>),
}

/// What a word's text changes with.
#[derive(Clone)]
pub(crate) enum Source {
    Nothing,
    Setting(SettingPath),
    AnySetting,
}

/// Data that a serialiser writes in YAML's block style.
#[derive(Clone)]
pub(crate) struct Block {
    /// Today's, or what a condition has left of it.
    pub value: Value,
    pub setting: Option<SettingPath>,
    pub name: Option<Name>,
    /// A string would be written as it is, and not serialised.
    pub passes_strings: bool,
    pub ends_line: bool,
    /// Where the data does not show its form, the one that has been found to fit.
    pub fitting: Cell<Option<Form>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Form {
    Map,
    List,
    Scalar,
}

/// A change to the template, as it shows in the tree.
#[derive(Clone)]
pub(crate) enum Patch {
    Text { literal: Location, range: Range<usize>, text: String },
    Width { call: Location, width: usize },
}

impl Tree {
    /// The pick and those around it, innermost first.
    pub fn path(&self, pick: Option<Pick>) -> impl Iterator<Item = Pick> {
        std::iter::successors(pick, |pick| self.forks[pick.fork].within)
    }

    /// The calls around a leaf, innermost first.
    pub fn callers(&self, leaf: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.leaves[leaf].call, |&call| self.calls[call].within)
    }

    /// What must hold, within its fork, for an arm to be taken.
    pub fn demands(&self, pick: Pick) -> impl Iterator<Item = (&Condition, bool)> {
        let arms = &self.forks[pick.fork].arms;
        let tested = arms[..arms.len() - 1].iter().take(pick.arm + 1).enumerate();
        tested.map(move |(index, (condition, _))| (condition, index == pick.arm))
    }

    /// The patches of one literal must be in order.
    pub fn patched(&self, patches: &[Patch]) -> Self {
        let mut tree = self.clone();
        for patch in patches.iter().rev() {
            match patch {
                Patch::Text { literal, range, text } => {
                    for leaf in tree.leaves.iter_mut().filter(|leaf| leaf.at == *literal) {
                        if let Content::Text(own) = &mut leaf.content
                            && let Some((before, after)) = own.get(..range.start).zip(own.get(range.end..))
                        {
                            *own = [before, text, after].concat().into();
                        }
                    }
                }
                Patch::Width { call, width } => {
                    let arms = tree.forks.iter_mut().flat_map(|fork| &mut fork.arms).map(|(_, nodes)| nodes);
                    arms.chain([&mut tree.root]).for_each(|nodes| set_width(nodes, *call, *width));
                }
            }
        }
        tree
    }

    /// Equal for trees that give the same documents.
    pub fn key(&self, reached: &Condition, more: impl Hash) -> CacheKey {
        CacheKey::written(|hasher| {
            hash_condition(reached, hasher);
            (more, &self.root).hash(hasher);
            for leaf in &self.leaves {
                (leaf.at, std::mem::discriminant(&leaf.content)).hash(hasher);
                match &leaf.content {
                    Content::Text(text) => text.len().hash(hasher),
                    Content::Word(known, _) => known.hash(hasher),
                    Content::Loose => {}
                    Content::Block(block) => block.value.behaviour().hash(hasher),
                }
            }
            for (condition, nodes) in self.forks.iter().flat_map(|fork| &fork.arms) {
                hash_condition(condition, hasher);
                nodes.hash(hasher);
            }
        })
    }
}

fn set_width(nodes: &mut [Node], call: Location, width: usize) {
    for node in nodes {
        match node {
            Node::Indented(indent, _) if indent.at == call => indent.width = width,
            Node::Indented(_, inner) | Node::Trimmed(inner) => set_width(inner, call, width),
            Node::Leaf(_) | Node::Fork(_) => {}
        }
    }
}

fn hash_condition(condition: &Condition, hasher: &mut impl Hasher) {
    std::mem::discriminant(condition).hash(hasher);
    match condition {
        Condition::Always(holds) => holds.hash(hasher),
        Condition::Test(test) => {
            (&test.subject, test.today, std::mem::discriminant(&test.ask)).hash(hasher);
            if let Ask::Equals(values) | Ask::Holds(values) = &test.ask {
                values.alternatives().iter().for_each(|value| value.scalar_text().hash(hasher));
            }
        }
        Condition::Not(inner) => hash_condition(inner, hasher),
        Condition::Both(both) => both.iter().for_each(|side| hash_condition(side, hasher)),
    }
}
