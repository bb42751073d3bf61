//! Formats with one statement on each line: systemd's units, INI files and Apache's configuration.

use std::borrow::Cow;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::{Document, Fault, Problem, Reading};
use crate::formats::lex::{has_mark, is_mark, is_name_char, lines, trimmed};

/// The content of each line that is no comment. An empty line is kept, since it ends a continued one.
fn statements<'t>(text: &'t str, comments: &'t [char]) -> impl Iterator<Item = Range<usize>> {
    lines(text, 0).map(|line| trimmed(text, line)).filter(move |line| !text[line.clone()].starts_with(comments))
}

fn is_section(line: &str) -> bool {
    line.starts_with('[') && line.ends_with(']')
}

/// For a line that was meant to go on from the one `before`.
pub(super) fn missing_backslash(line: Range<usize>, before: Range<usize>) -> Fault {
    Fault::new(Problem::MissingBackslash, before.clone()).beside(Some(line)).cured_by(before.end..before.end, " \\")
}

pub(super) fn systemd(document: Document<'_>, reading: &mut Reading) {
    let (text, mut before) = (document.text, 0..0);
    for line in statements(text, &['#', ';']) {
        let (own, last) = (&text[line.clone()], &text[before.clone()]);
        let key = own.split_once('=').map(|(key, _)| key.trim_ascii_end());
        let is_setting = key.is_some_and(|key| {
            key.starts_with(is_name_char) && key.chars().all(|c| is_name_char(c) || "-.".contains(c))
        });
        let is_unknown =
            own.starts_with(is_mark) || document.is_open(before.clone()) || last.ends_with(|c| document.is_loose(c));
        if last.ends_with('\\') {
            // systemd's own settings are written like `ExecStart`, and a variable or an argument is not.
            let is_own = |key: &str| {
                key.starts_with(|c: char| c.is_ascii_uppercase()) && key.contains(|c: char| c.is_ascii_lowercase())
            };
            if document.column(line.start) == 0 && (is_section(own) || is_setting && key.is_some_and(is_own)) {
                let sign = text[..before.end - 1].trim_end_matches(' ').len().max(before.start)..before.end;
                let fault = Fault::new(Problem::StrayBackslash, before.end - 1..before.end).beside(Some(line.clone()));
                reading.faults.push(fault.cured_by(sign, ""));
            }
        } else if !own.is_empty() && !is_setting && !is_section(own) && !is_unknown && !own.starts_with('.') {
            let follows = !last.is_empty()
                && !is_section(last)
                && (own.starts_with(['-', '"', '\'']) || document.column(line.start) > 0);
            let stray =
                || Fault::new(Problem::NoStatement, line.clone()).beside(document.lines_before(line.start).next());
            reading.is_refused = true;
            return reading.faults.push(if follows { missing_backslash(line.clone(), before) } else { stray() });
        }
        before = line;
    }
}

/// Many readers of INI collect the values of a key that one section repeats, so unless it `is_strict`, only a key in a
/// section that is opened again is a repeat.
pub(super) fn keys(document: Document<'_>, is_strict: bool, reading: &mut Reading) {
    let (text, mut seen) = (document.text, FxHashMap::<_, (usize, Range<usize>)>::default());
    let (mut section, mut opener, mut column): (Option<Cow<'_, str>>, _, _) = (None, 0, usize::MAX);
    // A section that is opened again is one fault, however many keys it repeats.
    let (mut first_openers, mut told) = (FxHashMap::default(), None);
    for line in statements(text, &['#', ';']).filter(|line| !line.is_empty()) {
        let own = &text[line.clone()];
        if is_section(own) || document.is_open(line.clone()) {
            // In `[[name]]`, each header starts another table.
            section = document.known(line.clone()).filter(|_| is_section(own) && !own.starts_with("[["));
            (opener, column) = (line.start, usize::MAX);
        } else if let (Some(section), Some(length)) = (&section, own.find('='))
            && document.column(line.start) <= column
        {
            column = document.column(line.start);
            let at = trimmed(text, line.start..line.start + length);
            let Some(key) = document.known(at.clone()).filter(|key| !key.ends_with(']')) else { continue };
            reading.keys.push((*first_openers.entry(section.clone()).or_insert(opener), at.clone()));
            let first = seen.insert((section.clone(), key.clone()), (opener, at.clone()));
            if let Some((_, first)) = first.filter(|(own, _)| (is_strict || *own != opener) && told != Some(opener)) {
                told = Some(opener);
                reading
                    .faults
                    .push(Fault::new(Problem::Duplicate(key.as_ref().into(), is_strict), at).beside(Some(first)));
            }
        }
    }
}

pub(super) fn apache(document: Document<'_>, reading: &mut Reading) {
    let (text, mut open, mut before) = (document.text, Vec::<(&str, Range<usize>)>::new(), 0..0);
    for line in statements(text, &['#']) {
        let last = std::mem::replace(&mut before, line.clone());
        let name = text[line.clone()].split([' ', '\t', '>']).next().unwrap_or_default();
        let fault = match name.strip_prefix('<') {
            _ if text[last.clone()].ends_with('\\') => continue,
            Some(name) if let Some(closed) = name.strip_prefix('/') => match open.pop() {
                Some((own, _)) if own.eq_ignore_ascii_case(closed) || has_mark(own) || has_mark(closed) => continue,
                Some((_, opener)) => Fault::refusal(Problem::Unclosed("section"), opener).beside(Some(line)),
                None => Fault::refusal(Problem::Unopened("section"), line),
            },
            Some(name) => {
                open.push((name, line));
                continue;
            }
            // No directive has such a name, so it is an argument of the one before.
            None if name.contains('=') && open.iter().all(|(name, _)| !name.eq_ignore_ascii_case("perl")) => {
                Fault::refusal(Problem::NoStatement, line).beside(Some(last).filter(|last| !last.is_empty()))
            }
            None => continue,
        };
        return reading.refuse(document, fault);
    }
    if let Some((_, opener)) = open.pop() {
        reading.refuse(document, Fault::refusal(Problem::Unclosed("section"), opener));
    }
}
