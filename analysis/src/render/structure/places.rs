//! From a place in the output back to the text or tag that is to blame for it.

use std::ops::Range;

use super::Flaw;
use super::search::{FaultId, Found, PartId, Search};
use crate::formats::whole::{Document, Fault, Joint, Problem};
use crate::layout::variants::{Content, Origin, Sheet, Tree};
use crate::{Location, Span};

pub(super) struct Blame {
    pub id: FaultId,
    pub leaf: usize,
    /// What it has written of the fault.
    pub range: Range<usize>,
    /// The call around it that puts it in the wrong place.
    pub call: Option<usize>,
    /// The leaf that it clashes with, and what that has written.
    pub other: Option<usize>,
    other_range: Option<Range<usize>>,
}

impl Search<'_> {
    pub fn blame(&self, tree: &Tree, sheet: &Sheet, fault: &Fault) -> Option<Blame> {
        let is_block = |leaf: &usize| matches!(tree.leaves[*leaf].content, Content::Block(_));
        let is_about_depth = matches!(fault.problem, Problem::Indent | Problem::SecondKey | Problem::Syntax);
        let side = |range: &Range<usize>| {
            let block = sheet.leaves_in(range.clone()).find(is_block).filter(|_| is_about_depth);
            Some((block.or_else(|| Some(sheet.origin(range.start)?.leaf))?, range.clone()))
        };
        let (mut own, mut other) = (side(&fault.at)?, fault.other.as_ref().and_then(side));
        // Of two lines that do not fit together, the one that is not always there is the likelier to be wrong.
        if let Some(other) = other.as_mut().filter(|_| is_about_depth && !is_block(&own.0)) {
            let (within, mut path) = (tree.leaves[own.0].within, tree.path(tree.leaves[other.0].within));
            let is_inner = path.next().is_some_and(|pick| Some(pick) != within)
                && within.is_none_or(|own| path.any(|it| it == own));
            if is_block(&other.0) || is_inner {
                std::mem::swap(&mut own, other);
            }
        }
        let ((leaf, range), (other, other_range)) = (own, other.unzip());
        let is_placed = is_block(&leaf) || is_about_depth && other.is_some();
        let call = is_placed.then(|| self.own_call(tree, leaf, other.unwrap_or(leaf))).flatten();
        let place = match call {
            Some(call) => (tree.calls[call].tag, 0),
            None => line_of(
                tree,
                sheet.origin(range.start).filter(|it| it.leaf == leaf).unwrap_or(Origin { leaf, offset: 0 }),
            ),
        };
        Some(Blame {
            id: (std::mem::discriminant(&fault.problem), place.0, place.1),
            leaf,
            range,
            call,
            other,
            other_range,
        })
    }

    /// The outermost call around a leaf that is not also around the other.
    pub fn own_call(&self, tree: &Tree, leaf: usize, other: usize) -> Option<usize> {
        tree.callers(leaf).take_while(|call| tree.callers(other).all(|shared| shared != *call)).last()
    }

    pub fn part_id(&self, tree: &Tree, sheet: &Sheet, key: usize) -> PartId {
        sheet.origin(key).map(|origin| line_of(tree, origin))
    }

    /// Where a byte of a literal is in its file. Line ends may differ there, and a block of YAML indents each line.
    pub fn position(&self, tree: &Tree, origin: Origin) -> Option<usize> {
        let leaf = &tree.leaves[origin.leaf];
        let Content::Text(text) = &leaf.content else { return None };
        let (source, start) = (self.render.source(leaf.at), leaf.at.span.range().start);
        let offset = origin.offset.min(text.len());
        if source == text {
            return Some(start + offset);
        }
        let line = Document::new(text, &[]).line(offset);
        let written = self.source_line(leaf.at, line_of(tree, origin).1)?;
        let is_same = self.render.file(leaf.at.file).text()[written.clone()].ends_with(&text[line.clone()]);
        is_same.then(|| written.end - (line.end - offset))
    }

    /// Without its line break.
    fn source_line(&self, at: Location, index: usize) -> Option<Range<usize>> {
        let mut lines = self.render.source(at).split('\n');
        let start = at.span.range().start + lines.by_ref().take(index).map(|line| line.len() + 1).sum::<usize>();
        Some(start..start + lines.next()?.trim_end_matches('\r').len())
    }

    /// The indentation of the template's line that a byte of the output comes from.
    pub fn source_indent(&self, tree: &Tree, sheet: &Sheet, at: usize) -> Option<usize> {
        let origin = sheet.origin(at)?;
        let leaf = tree.leaves[origin.leaf].at;
        let position = self.position(tree, origin).unwrap_or(leaf.span.range().start);
        let source = Document::new(self.render.file(leaf.file).text(), &[]);
        Some(source.column(source.content(position).start))
    }

    /// The template's text behind a part of one line of the output.
    fn location(&self, tree: &Tree, sheet: &Sheet, leaf: usize, range: &Range<usize>) -> Location {
        let at = tree.leaves[leaf].at;
        let (Content::Text(text), Some(origin)) = (&tree.leaves[leaf].content, sheet.origin(range.start)) else {
            return at;
        };
        let line = Document::new(text, &[]).line(origin.offset);
        let length = text
            .get(origin.offset..line.end.min(origin.offset + range.len()))
            .unwrap_or_default()
            .trim_ascii_end()
            .len();
        let exact = self.position(tree, origin).map(|start| start..start + length);
        let range = exact.or_else(|| self.source_line(at, line_of(tree, origin).1)).filter(|range| !range.is_empty());
        range.map_or(at, |range| Location { span: Span::new(range.start, range.end), ..at })
    }

    pub fn flaw(&self, tree: &Tree, found: &Found) -> Option<Flaw> {
        let Found { fault, sheet, .. } = found;
        let blame = self.blame(tree, sheet, fault)?;
        let place = |leaf, range| self.location(tree, sheet, leaf, range);
        let leaves = || [blame.leaf].into_iter().chain(blame.other);
        let callers = leaves().filter_map(|leaf| tree.callers(leaf).last()).map(|call| tree.calls[call].tag);
        let document = Document::new(&sheet.text, &sheet.fillings);
        let mut lines = Vec::from_iter([&fault.at].into_iter().chain(&fault.other).map(|it| document.line(it.start)));
        let on_lines = lines.iter().flat_map(|line| sheet.leaves_in(line.clone()));
        let blocks = on_lines.flat_map(|leaf| tree.callers(leaf)).map(|call| tree.calls[call].tag).collect();
        lines.sort_by_key(|line| line.start);
        lines.dedup();
        if let ([only], false) = (&lines[..], matches!(fault.problem, Problem::Joined(_))) {
            lines.splice(0..0, document.lines_before(only.start).next().map(|it| document.line(it.start)));
        }
        let is_joint = matches!(fault.problem, Problem::Joined(Joint::Statements | Joint::Comment));
        let shown = |line: Range<usize>| {
            let joint = fault.other.as_ref().map(|before| before.end).filter(|at| is_joint && line.contains(at));
            let (before, after) = sheet.text[line.clone()].split_at(joint.unwrap_or(line.end) - line.start);
            [before, after].map(str::to_owned)
        };
        let is_empty = matches!(tree.leaves[blame.leaf].content, Content::Block(_))
            && matches!(&sheet.text[document.content(blame.range.start)], "null" | "{}" | "[]");
        let has_scalar = |at: usize| sheet.text[document.line(at)].split_once(": ").is_some_and(|it| !it.1.is_empty());
        let arm = |leaf: usize| tree.leaves[leaf].within;
        let is_apart = |a: usize, b: usize| arm(a).is_some_and(|own| tree.path(arm(b)).all(|pick| pick != own));
        let is_choice = matches!(fault.problem, Problem::Duplicate(ref key, false) if key != "apiVersion")
            && found.reach.told().count() > 1
            && has_scalar(fault.at.start)
            && blame.other.is_some_and(|other| {
                is_apart(blame.leaf, other)
                    && is_apart(other, blame.leaf)
                    && tree.leaves[other].at != tree.leaves[blame.leaf].at
            });
        // Whether two items of the data can both be on is the data's business.
        let is_of_data = matches!(fault.problem, Problem::Duplicate(..))
            && matches!(tree.leaves[blame.leaf].content, Content::Word(Some(_), _))
            && !found.reach.is_today();
        Some(Flaw {
            is_choice: is_choice || is_of_data,
            problem: if is_empty && fault.is_refusal { Problem::EmptyBlock } else { fault.problem.clone() },
            is_refusal: fault.is_refusal,
            is_python: fault.is_python,
            format: found.format,
            is_nested: found.part.is_some(),
            at: blame.call.map_or_else(|| place(blame.leaf, &blame.range), |call| tree.calls[call].tag),
            other: blame.other.zip(blame.other_range.as_ref()).map(|(leaf, range)| place(leaf, range)),
            callers: callers.collect(),
            data: leaves().find_map(|leaf| match &tree.leaves[leaf].content {
                Content::Block(block) => block.value.facts().origin,
                _ => None,
            }),
            forks: found.picks.iter().rev().map(|pick| tree.forks[pick.fork].at).collect(),
            blocks,
            reach: found.reach.clone(),
            is_doubtful: found.is_doubtful,
            lines: lines.into_iter().map(shown).collect(),
            mend: None,
        })
    }
}

/// A leaf's place, and how many of its lines come before a byte.
fn line_of(tree: &Tree, origin: Origin) -> (Location, usize) {
    let leaf = &tree.leaves[origin.leaf];
    let Content::Text(text) = &leaf.content else { return (leaf.at, 0) };
    (leaf.at, text.bytes().take(origin.offset).filter(|byte| *byte == b'\n').count())
}
