//! Settings that take base64, and those that look as if they did.

use base64::prelude::{BASE64_STANDARD, Engine};

use super::escaping::{UNESCAPED_VALUE, WRONG_ESCAPE};
use super::{JudgedHole, at_hole, level_of};
use crate::engine::Intent;
use crate::escape::Escape;
use crate::evidence::vocabulary::Class;
use crate::evidence::{Evidence, Heuristic};
use crate::fix::{rewrite, rewrite_part};
use crate::formats::Wants;
use crate::render::{Case, Landed, Render};
use crate::value::{Alphabet, Kind, Piece, Shape, Source, Standing, Value, is_placeholder};
use crate::{Finding, Fix, Level, Witness};

pub(super) fn check(&JudgedHole { render, landed, cases, .. }: &JudgedHole<'_>) -> Option<Finding> {
    let layer = landed.layers.first().filter(|_| landed.is_whole_token())?;
    let times = |case: &Case| {
        let is_stored = case.leaf.facts().reads.has(Source::Stored);
        case.steps().filter(|step| **step == Escape::Base64).count()
            + usize::from(
                case.leaf.facts().alphabet == Alphabet::BASE64
                    && (is_stored || !case.steps().any(|step| *step == Escape::Base64)),
            )
    };
    let wanted = match layer.wants {
        Wants::Base64 => 1,
        Wants::Unencoded => 0,
        _ => return None,
    };
    let is_meant = |case: &Case| {
        (Class::Base64.occurs_in(&layer.key) || is_said_to_be_encoded(render, &case.leaf))
            && render.applies(Heuristic::EncodedSetting, landed.placed().hole.tag)
    };
    let judged = || cases.iter().filter(|case| case.leaf.facts().standing != Standing::Vague && !is_meant(case));
    // A random key is as good in any encoding.
    let is_extra = |case: &&Case| {
        times(case) > wanted && !is_random(&case.leaf) && case.steps().any(|step| *step == Escape::Base64)
    };
    match judged().find(is_extra) {
        Some(case) => {
            let is_needed = |case: &Case| times(case) == wanted && !matches!(case.leaf.shape(), Shape::Undefined);
            Some(encoded_again(render, landed, case, !cases.iter().any(is_needed)))
        }
        None => judged()
            .filter(|case| times(case) < wanted)
            .find_map(|case| unencoded(render, landed, case, cases.iter().all(|case| times(case) == 0))),
    }
}

/// By its name, or by the comment at its default.
fn is_said_to_be_encoded(render: &Render<'_>, value: &Value) -> bool {
    let comment = value.facts().origin.map(|origin| render.unit.comment_at(origin));
    value.facts().name.as_deref().into_iter().chain(comment.as_deref()).any(|text| Class::Base64.occurs_in(text))
}

fn is_random(value: &Value) -> bool {
    value.facts().reads.has(Source::Random)
}

fn is_base64(text: &str) -> bool {
    let digits = text.trim().replace('\n', "");
    digits.len().is_multiple_of(4)
        && digits.trim_end_matches('=').chars().all(|c| c.is_ascii_alphanumeric() || "+/".contains(c))
}

/// As `password` is, which is base64 only by chance: it gives no text, and is too short for a key.
fn is_word(text: &str) -> bool {
    const SHORTEST_KEY: usize = 16;
    BASE64_STANDARD.decode(text).is_ok_and(|bytes| bytes.len() < SHORTEST_KEY && str::from_utf8(&bytes).is_err())
}

fn unencoded(render: &Render<'_>, landed: &Landed, case: &Case, is_never_encoded: bool) -> Option<Finding> {
    let (leaf, facts) = (&case.leaf, case.leaf.facts());
    let is_lacking = !matches!(leaf.shape(), Shape::Unknown(_)) || facts.standing > Standing::Data;
    let (level, evidence) = match leaf.constant().filter(|text| !text.is_empty()) {
        Some(text)
            if is_placeholder(&text) && render.applies(Heuristic::PlaceholderValue, landed.placed().hole.tag) =>
        {
            return None;
        }
        Some(text) if is_base64(&text) && leaf.has_secret() && is_word(&text) => (Level::Warning, Evidence::Unencoded),
        Some(text) if is_base64(&text) && leaf.kind() == Kind::Text => return None,
        Some(_) => (level_of(landed, facts.standing), Evidence::KnownUnencoded),
        None if facts.alphabet == Alphabet::Opaque => return None,
        // The command may have encoded it.
        None if facts.reads.has(Source::Command) => return None,
        // It stands for an entry that the stored object lacks.
        None if facts.reads.has(Source::Stored) && is_lacking => return None,
        // Any of its parts may be encoded, so only its own text tells.
        None if let Shape::Text(text) = leaf.shape()
            && !text
                .pieces
                .iter()
                .any(|piece| matches!(piece, Piece::Literal(text, _) if text.contains([':', '@', '-', '.', '_']))) =>
        {
            return None;
        }
        None if leaf.has_secret() || is_random(leaf) => (Level::Warning, Evidence::Unencoded),
        None => return None,
    };
    let hole = &landed.placed().hole;
    let message = render.name_of(&hole.value).says("is not encoded, and this setting takes base64");
    let mut finding = at_hole(&UNESCAPED_VALUE, level, landed, facts.origin, message);
    finding.label = evidence.text().to_owned();
    finding.rest_on([evidence]);
    finding.rest_on(facts.secret.as_ref().filter(|_| evidence == Evidence::Unencoded).map(|secret| secret.why));
    finding.witness = Some(Witness { value: "p@ss".to_owned(), outcome: "the setting is refused".to_owned() });
    // It goes before any quotes. Unsafe: a user may have been supplying base64.
    let quoted = case
        .escapes
        .first()
        .filter(|first| hole.spot.at.file == first.call.at.file && hole.spot.at.span.contains(first.call.at.span));
    let is_bare = is_never_encoded && (quoted.is_some() || case.escapes.is_empty());
    let (spot, value) = quoted.map_or((hole.spot, &hole.value), |first| (first.operand, &first.inner));
    let new = rewrite(render, &spot, Some(value), &[Intent::Base64]).filter(|_| is_bare);
    finding.fix = new.and_then(|new| Fix::unsafe_(format!("Write `{}`", new.preview), true, new.edits));
    finding.help = finding.fix.is_none().then(|| "encode it once on every way that it can get here".to_owned());
    Some(finding)
}

fn encoded_again(render: &Render<'_>, landed: &Landed, case: &Case, is_always_so: bool) -> Finding {
    let (hole, facts) = (&landed.placed().hole, case.leaf.facts());
    let message = render.name_of(&hole.value).says("is encoded as base64 once more than it is decoded");
    let mut finding = at_hole(&WRONG_ESCAPE, Level::Warning, landed, facts.origin, message);
    finding.witness =
        Some(Witness { value: "text".to_owned(), outcome: "the application reads `dGV4dA==`".to_owned() });
    let last = case.escapes.iter().rfind(|escaped| escaped.escape == Escape::Base64);
    let here = last.filter(|last| hole.tag.file == last.call.at.file && hole.tag.span.contains(last.call.at.span));
    let new = here
        .filter(|_| is_always_so)
        .and_then(|last| rewrite_part(render, &last.call, &last.operand, &last.inner, &[]));
    finding.fix = new.and_then(|new| Fix::unsafe_(format!("Write `{}`", new.preview), true, new.edits));
    finding.help = finding.fix.is_none().then(|| "leave out one encoding".to_owned());
    finding
}
