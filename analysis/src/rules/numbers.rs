//! Numbers that come out in another spelling than the data has.

use super::{at_value, level_of, rule};
use crate::engine::Intent;
use crate::evidence::vocabulary::Class;
use crate::fix::rewrite;
use crate::formats::{FieldType, Role, Takes, Wants, YAML};
use crate::mask::is_telling_number;
use crate::render::{Case, Landed, Outcome, Render};
use crate::value::Shape;
use crate::{Edit, Finding, Fix, Level, Span, Witness};

rule!(OCTAL_LOST, "octal-lost", Types);
rule!(NUMBER_NOTATION, "number-notation", Types);

/// As YAML 1.1 reads a bare `22:22`.
fn is_base_60(written: &str) -> bool {
    written.len() < 40 && written.contains(':') && written.chars().all(|c| c.is_ascii_digit() || ".:".contains(c))
}

/// Whether a fraction's digits count, and not only its size: they end a longer word, or are a string.
fn is_read_as_text(landed: &Landed, written: &str, name: Option<&str>) -> bool {
    let before = landed.layout.text.split(landed.mark()).next().unwrap_or_default();
    // A share such as "0.50" or "1.0" is parsed again, in quotes too.
    let is_share = written.starts_with("0.") || written == "1.0" && !name.is_some_and(|it| Class::Version.ends(it));
    let is_string = landed.layers.last().is_some_and(|layer| layer.quoted.is_some() || layer.wants == Wants::Text);
    before.ends_with(|c: char| c.is_alphanumeric() || "-_/:@".contains(c)) || is_string && !is_share
}

pub(super) fn check(render: &Render<'_>, landed: &Landed, case: &Case) -> Option<Finding> {
    let (facts, layer) = (case.leaf.facts(), landed.layers.last());
    let is_float = match case.leaf.shape() {
        Shape::Int { octal: true, .. } => false,
        Shape::Int { .. } if facts.origin.is_some_and(|at| is_base_60(render.source(at))) => false,
        Shape::Float(_) => true,
        _ => return None,
    };
    if case.leaf.has_secret()
        || layer.is_some_and(|layer| layer.context.role == Role::Comment || layer.wants == Wants::DecimalMode)
    {
        return None;
    }
    let printed = render.site.engine.notation.print(&case.leaf.example(""));
    let written = facts
        .origin
        .map(|at| render.source(at))
        .filter(|text| text.chars().all(|c| c.is_ascii_digit() || ".:".contains(c)));
    let is_read_as_number = matches!(landed.outcome(case, &printed), Outcome::Data(data) if data.is_number());
    let takes_exponent =
        is_read_as_number || landed.field().map(FieldType::takes) == Some(Takes::Quantity) && landed.is_whole_token();
    let hole = &landed.placed().hole;
    let (rule, meant, fix) = match written {
        Some(written) if is_base_60(written) => (&NUMBER_NOTATION, written, None),
        Some(written)
            if !is_float && !is_read_as_number && written.trim_start_matches('0') != printed && printed.len() > 1 =>
        {
            (&OCTAL_LOST, written, None)
        }
        Some(written)
            if is_float
                && written != printed
                && !printed.contains('e')
                && is_read_as_text(landed, written, facts.name.as_deref()) =>
        {
            (&NUMBER_NOTATION, written, None)
        }
        _ if printed.contains("e+") && case.serialiser().is_none() && !takes_exponent => {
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
    let name = render.name_of(&hole.value);
    let is_quotable = is_telling_number(render, landed, &case.leaf, written.unwrap_or(&printed));
    let (fault, example) = match is_float {
        _ if is_base_60(meant) => ("has a colon in the data, and is read in base 60", ("22:22", "1342")),
        false => ("has a leading zero in the data, and is written as another number", ("0644", "420")),
        true if printed.contains('e') => {
            ("is a large number in the data, and is written with an exponent", ("1000000", "1e+06"))
        }
        true => ("is a fraction in the data, and is written with other digits", ("1.10", "1.1")),
    };
    let (message, (value, read)) = if is_quotable {
        (name.says(format!("is {meant} in the data, and is written as {printed}")), (meant, printed.as_str()))
    } else {
        (name.says(fault), example)
    };
    // A reader that we do not know may take the number as it is: `perms = 420` is 0644 to HCL.
    let is_reader_known = layer.is_some_and(|layer| !layer.format.generic);
    // YAML 1.2 reads `2e+09` as a number, and YAML 1.1 as a string.
    let is_bare_in_yaml = layer.is_some_and(|it| it.format.id == YAML.id && it.quoted.is_none());
    let may_be_read = if *rule == OCTAL_LOST { !is_reader_known } else { is_bare_in_yaml && printed.contains("e+") };
    let most = if may_be_read { Level::Warning } else { Level::Error };
    let mut finding = at_value(rule, level_of(landed, facts.standing).min(most), landed, facts.origin, message);
    let consumer = layer.map_or("the file's reader", |layer| layer.context.consumer);
    finding.witness = Some(Witness { value: value.to_owned(), outcome: format!("{consumer} reads `{read}`") });
    finding.public.extend(written.and(facts.origin).filter(|_| is_quotable));
    // Unsafe: another user of the variable may need the number.
    let quoted = || {
        let at = written.and(facts.origin)?;
        let quote =
            |offset| Edit { at: render.file(at.file).at(Span { start: offset, end: offset }), text: "\"".into() };
        let title = if is_quotable { format!("Write \"{meant}\" in the data") } else { "Quote it in the data".into() };
        Fix::unsafe_(title, true, vec![quote(at.span.start), quote(at.span.end)])
    };
    finding.fix = fix.or_else(quoted);
    Some(finding)
}
