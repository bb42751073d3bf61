//! Reports the missing names that are a chart's own fault, each with settings that are seen to lead to it.

use renderlint_parser::ast::Name;
use renderlint_parser::yaml::Node;

use super::arguments;
use super::charts::Chart;
use super::confirm::Trials;
use super::deployed::Deployed;
use super::names::Uses;
use super::signs::Signs;
use super::values::Values;
use crate::ordered::OrderedMap;
use crate::tracker::{BadName, Fault, NameKind, Trace, Tracker};
use crate::value::{Key, Value};
use crate::{FileId, Location};

/// So many reads of one spelling outvote the key in the values.
const MOST_READS: usize = 3;

/// `templates` are the names that are defined, unless a syntax error may hide some.
pub(super) fn report(
    values: &Values<'_>,
    chart: &Chart,
    uses: &Uses,
    trace: &Trace,
    deployed: &Deployed<'_>,
    templates: Option<&[Name]>,
) {
    let Values { unit, charts, .. } = *values;
    if trace.bad_names.is_empty() && deployed.environments.is_empty() {
        return;
    }
    let (signs, mut trials) = (Signs::new(unit, charts, chart, uses), Trials::new(unit, charts, chart));
    let root = |file| unit.try_yaml(file).ok()?.first().cloned();
    let (defaults, mut found) = (values.defaults_file(chart).and_then(root), Vec::<BadName>::new());
    let suspects = trace.bad_names.iter().filter(|bad| bad.kind != NameKind::Template || templates.is_some());
    let suspects = suspects.filter_map(|bad| arguments::typed_by_default(bad, defaults.as_ref()));
    let suspects = suspects.filter(|bad| !deployed.supply(bad));
    for bad in suspects.filter_map(|bad| signs.weigh(bad, templates.unwrap_or_default())) {
        let mut shown = found.iter_mut().filter(|told| told.reach.as_ref().is_none_or(|reach| !reach.is_unshown));
        match shown.find(|told| told.at == bad.at || is_one_gap(told, &bad)) {
            Some(told) if told.at != bad.at => *told = told.clone().relating(bad.at, "also here"),
            Some(_) => {}
            None if bad.fault == Fault::Tolerated => found.push(bad),
            None => found.extend(trials.confirm(bad, &trace.stops, |path| signs.is_offered(path, defaults.as_ref()))),
        }
    }
    if let Some((file, defaults)) = values.defaults_file(chart).zip(defaults.as_ref()) {
        found = at_odd_keys(unit, found, uses, file, defaults);
    }
    // What a slip in the defaults brings about is told once, there.
    let is_told = |bad: &BadName| {
        let is_at = |told: &BadName| told.at == bad.at || told.related.iter().any(|related| related.at == bad.at);
        bad.fault == Fault::Tolerated && found.iter().any(is_at)
    };
    let more =
        Vec::from_iter(deployed.missing(values, chart, &signs, templates).into_iter().filter(|bad| !is_told(bad)));
    found.extend(more);
    found.extend(defaults.iter().flat_map(|defaults| deployed.unread(unit, &signs, defaults)));
    found.into_iter().for_each(|bad| unit.add_bad_name(in_own_file(bad, chart)));
}

/// Where several places read one spelling, and none reads the one in the values, the slip is in the values.
fn at_odd_keys(unit: &Tracker<'_>, found: Vec<BadName>, uses: &Uses, file: FileId, defaults: &Node) -> Vec<BadName> {
    let odd_key = |bad: &BadName| {
        let twin = bad.holder.as_ref()?.setting()?.child(Key::Name(bad.nearest.clone()?));
        let below = |map: &Node, key: &&Key| {
            let is_key = |own: &Node| matches!(key, Key::Name(name) if own.text() == Some(name));
            map.entries().iter().find(|(own, _)| is_key(own)).cloned()
        };
        let (key, _) =
            twin.keys().iter().try_fold((defaults.clone(), defaults.clone()), |(_, map), key| below(&map, key))?;
        let is_unread = bad.fault == Fault::Tolerated && !uses.read.borrow().contains_key(&twin);
        is_unread.then_some(Location { file, span: key.span })
    };
    let (mut by_key, mut kept) = (OrderedMap::<_, Vec<_>>::default(), Vec::new());
    found.into_iter().for_each(|bad| by_key.entry(odd_key(&bad)).or_default().push(bad));
    for (key, reads) in by_key {
        match key.zip(reads[0].nearest.clone()) {
            Some((at, name)) if reads.len() >= MOST_READS => {
                let bad =
                    BadName { evidence: reads[0].evidence, ..BadName::new(NameKind::Field, name, at, Fault::Unread) };
                let bad = bad.near(unit, [reads[0].name.clone()]);
                kept.push(reads.iter().fold(bad, |bad, read| bad.relating(read.at, "read as this")));
            }
            Some((at, _)) => kept.extend(reads.into_iter().map(|bad| bad.relating(at, "nothing reads this key"))),
            None => kept.extend(reads),
        }
    }
    kept
}

/// Whether two reads in one file miss one key, and no edit at either mends that.
fn is_one_gap(told: &BadName, other: &BadName) -> bool {
    let [own, others] = [told, other].map(|bad| bad.holder.as_ref().and_then(Value::setting));
    let is_gap = |bad: &BadName| matches!(bad.fault, Fault::NoParent(_)) && bad.cure.is_none();
    is_gap(told)
        && is_gap(other)
        && (told.at.file, &told.name, own) == (other.at.file, &other.name, others)
        && !told.may_be_supplied
}

/// What goes wrong in a library is told where the chart calls into it.
fn in_own_file(mut bad: BadName, chart: &Chart) -> BadName {
    let is_own = |file| chart.templates.contains(&file) || chart.values.contains(&file);
    let Some(call) = bad.related.iter().position(|call| !is_own(bad.at.file) && is_own(call.at.file)) else {
        return bad;
    };
    let (call, inner) = (bad.related.remove(call).at, bad.at);
    BadName { at: call, cure: None, ..bad }.relating(inner, "it is read here")
}
