//! A hole in its place.

use std::hash::{Hash, Hasher};
use std::rc::Rc;

use super::{Case, Layout, Outcome, Placed, carry_through};
use crate::escape::{Escape, apply_all};
use crate::evidence::{Evidence, issued};
use crate::formats::{FieldType, HoleId, Layer, Role};
use crate::value::{Kind, Standing};

pub(crate) struct Landed {
    pub layout: Rc<Layout>,
    pub index: usize,
    /// Outermost first. Empty when the format is unknown.
    pub layers: Vec<Layer>,
    /// What tells the outermost format.
    pub format_evidence: Option<Evidence>,
    /// The hole's place is not known to be an expression, so no fix may rewrite it.
    pub is_data: bool,
}

impl Landed {
    pub fn placed(&self) -> &Placed {
        &self.layout.holes[self.index]
    }

    pub fn mark(&self) -> char {
        HoleId(self.index as u32).mark()
    }

    /// What the consumer's schema takes where the hole stands.
    pub fn field(&self) -> Option<FieldType> {
        self.layers.last()?.field
    }

    /// The field of which the hole is all, with no quotes to make a string of it.
    pub fn whole_field(&self) -> Option<FieldType> {
        self.layers.last().filter(|layer| layer.quoted.is_none() && self.is_whole_token())?.field
    }

    /// Nothing but quotes stands beside the hole in its innermost token.
    pub fn is_whole_token(&self) -> bool {
        self.layers.last().is_some_and(|layer| layer.token.trim().trim_matches(['"', '\'']).chars().eq([self.mark()]))
    }

    /// No loop or macro fills the same tag with another value.
    pub fn is_only_use(&self) -> bool {
        let tag = self.placed().hole.tag;
        self.placed().caller.is_none() && self.layout.holes.iter().filter(|other| other.hole.tag == tag).count() == 1
    }

    /// Whether it holds a secret, and a hole close by holds the id that is issued with it.
    pub fn is_beside_its_id(&self) -> bool {
        const REACH: usize = 3;
        let names = |placed: &Placed| {
            let values = placed.hole.value.subject().alternatives().iter();
            Vec::from_iter(values.filter_map(|value| value.facts().name.clone()))
        };
        if !self.placed().hole.value.has_secret() {
            return false;
        }
        let own = names(self.placed());
        let near = self.layout.holes[self.index.saturating_sub(REACH)..].iter().take(2 * REACH + 1);
        near.flat_map(names).any(|id| own.iter().any(|secret| issued::are_pair(secret, &id)))
    }

    /// Whether its token goes on with the output of a template that we do not have, which may be empty or start a line.
    pub fn is_before_unseen_text(&self) -> bool {
        let (Some(layer), Some(next)) = (self.layers.first(), self.layout.holes.get(self.index + 1)) else {
            return false;
        };
        let value = next.hole.value.subject();
        let after = layer.token.split_once(self.mark()).map(|(_, after)| after.trim());
        after.is_some_and(|after| after.chars().eq([HoleId(self.index as u32 + 1).mark()]))
            && (value.kind(), value.standing()) == (Kind::Text, Standing::Vague)
    }

    /// How far the line that the hole starts lies past the margin of its block of text.
    pub fn depth_in_block(&self) -> usize {
        let [layer] = &self.layers[..] else { return 0 };
        if layer.context.role != Role::Lines || !layer.token.starts_with(self.mark()) {
            return 0;
        }
        let before = self.layout.text.split(self.mark()).next().unwrap_or_default();
        (before.len() - before.trim_end_matches(' ').len()).saturating_sub(layer.indent)
    }

    /// The case's escapes, less any padding that is in the document already.
    pub fn escapes(&self, case: &Case) -> Vec<Escape> {
        let mut escapes: Vec<_> = case.steps().cloned().collect();
        if let (true, Some(Escape::Indent { first, newline, .. })) = (self.placed().lead_is_written, escapes.last_mut())
        {
            (*first, *newline) = (false, false);
        }
        escapes
    }

    /// The text as the calls around the hole indent it.
    pub fn indented(&self, text: &str) -> String {
        Escape::Indent { width: self.placed().outer_indent, first: false, newline: false }.apply(text)
    }

    /// What the consumer makes of a value that prints as `text`, after the case's escapes.
    pub fn outcome(&self, case: &Case, text: &str) -> Outcome {
        let keeps_type = case.serialiser().is_some() && case.leaf.kind() != Kind::Text;
        self.outcome_of(&apply_all(self.escapes(case).iter().skip(usize::from(keeps_type)), text))
    }

    /// What the consumer makes of this very text. Where dialects differ, a plain reading beats a fault.
    pub fn outcome_of(&self, text: &str) -> Outcome {
        let outcomes = carry_through(&self.layers, self.mark(), &self.indented(text));
        outcomes.into_iter().next_back().map_or(Outcome::Unsure, |(_, outcome)| outcome)
    }
}

impl Hash for Landed {
    /// Equal for places where the same values are judged alike.
    fn hash<H: Hasher>(&self, state: &mut H) {
        let placed = self.placed();
        (placed.hole.tag, placed.outer_indent, placed.lead_is_written, placed.caller, placed.dormant).hash(state);
        (self.format_evidence, self.is_beside_its_id()).hash(state);
        for layer in &self.layers {
            (std::ptr::from_ref(layer.context), layer.indent, &layer.key, layer.wants as u8, layer.field).hash(state);
            layer.accepts.hash(state);
            layer.token.split(|c| HoleId::of(c).is_some()).take(32).for_each(|literal| literal.hash(state));
        }
    }
}
