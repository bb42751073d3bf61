//! Blocks of YAML at the wrong column.

use rustc_hash::FxHashMap;

use super::Candidate;
use super::escaping::BROKEN_INDENT;
use crate::engine::Intent;
use crate::escape::Escape;
use crate::evidence::Evidence;
use crate::fix::{Change, Effect, rewrite_part};
use crate::formats::{KUBERNETES, YAML};
use crate::render::{Block, Misfit, Render, misfits};
use crate::value::{Shape, Standing};
use crate::{Family, Finding, Fix, Level, Location, Witness};

/// It comes after the holes are judged. Of two findings about one tag's lines, the one that can mend them stays.
pub(super) fn check(render: &Render<'_>, found: &mut Vec<Candidate>) {
    if !render.format().is_some_and(|format| [YAML.id, KUBERNETES.id].contains(&format.id)) {
        return;
    }
    let mut blocks: FxHashMap<Location, Finding> = FxHashMap::default();
    for block in misfits(render) {
        blocks.entry(block.hole.tag).or_insert_with(|| finding(render, &block));
    }
    found.retain(|Candidate { finding, .. }| {
        match blocks.get(&finding.at).filter(|_| finding.rule.family == Family::Escaping) {
            Some(block) if block.fix.is_none() && finding.fix.is_some() => blocks.remove(&finding.at).is_some(),
            block => block.is_none(),
        }
    });
    found.extend(blocks.into_values().map(Candidate::from));
}

fn finding(render: &Render<'_>, block: &Block) -> Finding {
    let leaf = &block.case.leaf;
    let (predicate, outcome) = match block.misfit {
        Misfit::AfterKey => ("start on the line of their key", "YAML refuses the file"),
        Misfit::Ragged => ("are indented less than the first one", "YAML finds a line that has left its block"),
        Misfit::Outside => ("are no deeper than the key that they belong to", "YAML reads nothing under the key"),
        Misfit::UnderValue => ("are deeper than the entry above them", "YAML refuses the file"),
    };
    let has_lines = match leaf.shape() {
        Shape::List(list) => list.items.len() > usize::from(block.misfit == Misfit::Ragged),
        Shape::Map(map) => map.entries.len() > usize::from(block.misfit == Misfit::Ragged),
        shape => matches!(shape, Shape::Text(_) | Shape::Str(_)),
    };
    let is_today = has_lines && !block.dormant && leaf.standing() <= Standing::Data;
    let message = render.name_of(&block.hole.value).says_after("the lines of ", predicate);
    let mut finding =
        Finding::about(&BROKEN_INDENT, if is_today { Level::Error } else { Level::Warning }, block.hole.tag, message);
    finding.rest_on(render.format.map(|it| it.why).into_iter().chain((!is_today).then_some(Evidence::Collection)));
    finding.relate(leaf.facts().origin, "the value is set here");
    finding.related.extend(render.written());
    finding.witness = Some(Witness { value: "a: b\nc: d".to_owned(), outcome: outcome.to_owned() });
    finding.fix = fix(render, block);
    let width = block.width.map_or(String::new(), |width| format!(" by {width}"));
    finding.help = finding.fix.is_none().then(|| format!("start it on a line of its own, and indent each line{width}"));
    finding
}

/// Replaces the padding at the end of the tag.
fn fix(render: &Render<'_>, block: &Block) -> Option<Fix> {
    let hole = &block.hole;
    let (mut kept, mut value) = (hole.spot, &hole.value);
    while let Shape::Escaped(escaped) = value.shape()
        && matches!(escaped.escape, Escape::Indent { .. })
    {
        (kept, value) = (escaped.operand, &escaped.inner);
    }
    let indent = Escape::Indent { width: block.width?, first: true, newline: true };
    let new = rewrite_part(render, &hole.spot, &kept, value, &[Intent::Escape(&indent)])?;
    // One line of serialised data, which is all that could work before, is read the same on the next line.
    let safe = matches!(block.misfit, Misfit::AfterKey | Misfit::Ragged) && block.case.serialiser().is_some();
    let effect = Effect::on(hole.tag, Change::Column);
    Some(Fix { title: format!("Write `{}`", new.preview), safe, changes_output: true, edits: new.edits, effect })
}
