//! Numbers that come out in another spelling than the data has.

use super::{at_hole, level_of, rule};
use crate::engine::Intent;
use crate::fix::rewrite;
use crate::formats::{KUBERNETES, Role, Wants};
use crate::render::{Case, Landed, Outcome, Render};
use crate::value::Shape;
use crate::{Edit, Finding, Fix, Witness, names};

rule!(OCTAL_LOST, "octal-lost", Types);
rule!(NUMBER_NOTATION, "number-notation", Types);

pub(super) fn check(render: &Render<'_>, landed: &Landed, case: &Case) -> Option<Finding> {
    let (facts, layer) = (case.leaf.facts(), landed.layers.last());
    let is_float = match case.leaf.shape() {
        Shape::Int { octal: true, .. } => false,
        Shape::Float(_) => true,
        _ => return None,
    };
    if case.leaf.has_secret()
        || layer.is_some_and(|layer| layer.context.role == Role::Comment || layer.wants == Wants::DecimalMode)
    {
        return None;
    }
    let printed = render.site.engine.notation.print(&case.leaf.example(""));
    let written =
        facts.origin.map(|at| render.source(at)).filter(|text| text.chars().all(|c| c.is_ascii_digit() || c == '.'));
    let is_read_as_number = matches!(landed.outcome(case, &printed), Outcome::Data(data) if data.is_number());
    // Its YAML takes an exponent without a point too.
    let is_bare_in_manifest = layer.is_some_and(|layer| {
        layer.format.id == KUBERNETES.id && layer.context.role == Role::Value && layer.quoted.is_none()
    }) && landed.is_whole_token()
        && case.escapes.is_empty();
    let is_version = facts.name.as_deref().is_some_and(|name| names::ends_in(name, &["version", "release", "tag"]));
    let hole = &landed.placed().hole;
    let (rule, meant, fix) = match written {
        Some(written)
            if !is_float && !is_read_as_number && written.trim_start_matches('0') != printed && printed.len() > 1 =>
        {
            (&OCTAL_LOST, written, None)
        }
        Some(written) if is_version && written != printed && !printed.contains('e') => {
            (&NUMBER_NOTATION, written, None)
        }
        _ if printed.contains("e+") && case.serialiser().is_none() && !is_read_as_number && !is_bare_in_manifest => {
            let whole = rewrite(
                render,
                &case.escapes.first().map_or(hole.spot, |first| first.operand),
                Some(&case.leaf),
                &[Intent::Integer],
            );
            let is_here = case
                .escapes
                .first()
                .is_none_or(|first| hole.tag.file == first.call.at.file && hole.tag.span.contains(first.call.at.span));
            // Unsafe: a user may give a string with a unit, such as `4Mi`.
            let fix = whole
                .filter(|_| is_here && !case.is_printed)
                .and_then(|new| Fix::unsafe_(format!("Write `{}`", new.preview), true, new.edits));
            (&NUMBER_NOTATION, written.unwrap_or("a large number"), fix)
        }
        _ => return None,
    };
    let message = format!("{} is {meant} in the data, and is written as {printed}", render.name_of(&hole.value));
    let mut finding = at_hole(rule, level_of(landed, facts.standing), landed, facts.origin, message);
    let consumer = layer.map_or("the file's reader", |layer| layer.context.consumer);
    finding.witness = Some(Witness { value: meant.to_owned(), outcome: format!("{consumer} reads `{printed}`") });
    // Unsafe: another user of the variable may need the number.
    let quoted = || {
        Fix::unsafe_(
            format!("Write \"{meant}\" in the data"),
            true,
            vec![Edit { at: facts.origin?, text: format!("\"{}\"", written?) }],
        )
    };
    finding.fix = fix.or_else(quoted);
    Some(finding)
}
