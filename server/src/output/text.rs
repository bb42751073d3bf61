//! The output for people. The worst findings come last, next to the summary, where a terminal leaves them in view.

use std::collections::BTreeMap;

use renderlint_analysis::{Finding, Level};

use super::terminal::{Page, Style};
use super::{Outcome, Placed, Places, count, excerpt, summary};

/// More notes than this are only counted.
const MAX_NOTES: usize = 20;
/// And more related places than this.
const MAX_TRAIL: usize = 6;
/// How many warnings that differ only in their subject are told in full.
const MAX_ALIKE: usize = 3;
/// How many further places of one cause are named.
const MAX_ALSO: usize = 10;
/// These are plentiful and seldom matter, so their notes are the first to be only counted.
const MINOR_RULES: [&str; 2] = ["map-order", "host-read"];

pub fn render(outcome: &Outcome, lists_all_notes: bool, mut page: Page) -> String {
    let of_level = |level| outcome.findings.iter().filter(move |(finding, _)| finding.level == level);
    write_notes(&mut page, of_level(Level::Note).collect(), lists_all_notes);
    let groups = grouped(of_level(Level::Warning).chain(of_level(Level::Error)));
    let drawings = excerpt::draw(&Vec::from_iter(groups.iter().map(|group| group[0])), page.has_colour);
    for (group, drawing) in groups.iter().zip(drawings) {
        let (first, places) = group[0];
        in_full(&mut page, first, places, drawing);
        // One line for the rest would save nothing.
        let named = if group.len() > MAX_ALSO + 2 && has_one_cause(group) { MAX_ALSO + 1 } else { group.len() };
        for (finding, places) in &group[1..named] {
            let own = difference(finding, first).map(|own| format!(": {own}")).unwrap_or_default();
            page.styled(style(first), "  also", format_args!(" {}{own}", places.of(finding.at)));
        }
        if named < group.len() {
            page.line(format_args!("  and {} more, which `--format concise` lists", group.len() - named));
        }
        page.line("");
    }
    summary::write(&mut page, outcome);
    page.into_text()
}

fn write_notes(page: &mut Page, notes: Vec<&Placed<'_>>, lists_all: bool) {
    let is_minor = |(finding, _): &Placed<'_>| MINOR_RULES.contains(&finding.rule.name);
    let (all, major) = (notes.len(), notes.iter().filter(|note| !is_minor(note)).count());
    let is_listed = |note: &&Placed<'_>| lists_all || MAX_NOTES >= if is_minor(note) { all } else { major };
    let (listed, counted): (Vec<_>, Vec<_>) = notes.into_iter().partition(is_listed);
    if !counted.is_empty() {
        page.styled(Style::Cyan, count(counted.len(), "note"), " (`--notes` lists them):");
        let mut rules = BTreeMap::new();
        counted.iter().for_each(|(finding, _)| *rules.entry(finding.rule.name).or_insert(0) += 1);
        rules.iter().for_each(|(rule, notes)| page.line(format_args!("{notes:>6} {rule}")));
    }
    for (finding, places) in listed {
        page.styled(Style::Cyan, heading(finding), format_args!(": {}: {}", places.of(finding.at), finding.headline()));
    }
    if all > 0 {
        page.line("");
    }
}

/// `--format concise`: one line for each finding, as a compiler writes them.
pub fn concise(outcome: &Outcome, mut page: Page) -> String {
    for (finding, places) in &outcome.findings {
        page.styled(
            style(finding),
            format_args!("{}: {}", places.of(finding.at), heading(finding)),
            format_args!(": {}", finding.headline()),
        );
    }
    page.into_text()
}

/// Findings of one rule and level go together when they have one cause, or are about the same value. So do the
/// warnings that say the same of one thing after another, once a few have been told in full.
fn grouped<'o, 'a>(findings: impl Iterator<Item = &'o Placed<'a>>) -> Vec<Vec<&'o Placed<'a>>> {
    let mut groups: Vec<Vec<_>> = Vec::new();
    let (mut by_cause, mut by_subject) = (BTreeMap::new(), BTreeMap::new());
    let mut by_predicate = BTreeMap::<_, Vec<usize>>::new();
    for placed @ (finding, _) in findings {
        let kind = (finding.level, finding.rule.name);
        let mut by_words = || match subject_and_predicate(finding) {
            Some((subject, predicate)) => {
                let alike = by_predicate.entry((kind, predicate)).or_default();
                *by_subject.entry((kind, subject)).or_insert_with(|| {
                    if alike.len() < MAX_ALIKE || finding.level == Level::Error {
                        alike.push(groups.len());
                    }
                    alike[alike.len() - 1]
                })
            }
            None => groups.len(),
        };
        let index = match cause(placed) {
            Some(cause) => *by_cause.entry((kind, cause)).or_insert_with(by_words),
            None => by_words(),
        };
        match groups.get_mut(index) {
            Some(group) => group.push(placed),
            None => groups.push(vec![placed]),
        }
    }
    groups
}

/// By its path, since findings of several projects are told together.
fn cause((finding, places): &Placed<'_>) -> Option<String> {
    Some(places.of(finding.related[finding.cause?].at).to_string())
}

fn has_one_cause(group: &[&Placed<'_>]) -> bool {
    let first = cause(group[0]);
    first.is_some() && group.iter().all(|placed| cause(placed) == first)
}

fn subject_and_predicate(finding: &Finding) -> Option<(&str, &str)> {
    let subject = finding.subject.clone()?;
    Some((&finding.message[subject.clone()], &finding.message[subject.end..]))
}

/// What a message adds to the first of its group: nothing, its subject, or all of it.
fn difference(finding: &Finding, first: &Finding) -> Option<String> {
    let starts_with_subject = finding.subject.as_ref().is_some_and(|subject| subject.start == 0);
    match (subject_and_predicate(finding), subject_and_predicate(first)) {
        _ if finding.environments != first.environments => Some(finding.headline()),
        _ if finding.message == first.message => None,
        (Some((subject, own)), Some((_, shared))) if starts_with_subject && own == shared => Some(subject.to_owned()),
        _ => Some(finding.headline()),
    }
}

pub(super) fn heading(finding: &Finding) -> String {
    format!("{}[{}]", finding.level.name(), finding.rule.name)
}

fn style(finding: &Finding) -> Style {
    match finding.level {
        Level::Error => Style::Red,
        Level::Warning => Style::Yellow,
        Level::Note => Style::Cyan,
    }
}

fn in_full(page: &mut Page, finding: &Finding, places: &Places, drawing: Option<String>) {
    if let Some(drawing) = drawing {
        drawing.lines().for_each(|line| page.drawn(line));
    } else {
        page.styled(style(finding), heading(finding), format_args!(": {}", finding.headline()));
        page.line(format_args!("  {}", places.of(finding.at)));
    }
    trail(finding, places).take(MAX_TRAIL).for_each(|line| page.line(format_args!("  {line}")));
    if finding.related.len() > MAX_TRAIL {
        page.line(format_args!("  and {}", count(finding.related.len() - MAX_TRAIL, "more place")));
    }
    for line in advice(finding) {
        match line.split_once(": ") {
            Some((word @ "help", rest)) => page.styled(Style::Cyan, format_args!("  {word}"), format_args!(": {rest}")),
            Some((word @ ("fix" | "unsafe fix"), rest)) => {
                page.styled(Style::Green, format_args!("  {word}"), format_args!(": {rest}"))
            }
            _ => page.line(format_args!("  {line}")),
        }
    }
}

/// A line for each related place.
pub(super) fn trail(finding: &Finding, places: &Places) -> impl Iterator<Item = String> {
    finding.related.iter().map(|related| {
        let place = places.of(related.at);
        format!("{}:{}: {}", place.source.path, place.start.line, related.message)
    })
}

/// A line each for the witness, the help and the fix, after those of the excerpt.
pub(super) fn advice(finding: &Finding) -> Vec<String> {
    let witness = finding.witness.as_ref().map(ToString::to_string);
    let fix = finding.fix.as_ref().map(|fix| {
        let effect = if fix.changes_output { " (changes the rendered text)" } else { "" };
        format!("{}: {}{effect}", if fix.safe { "fix" } else { "unsafe fix" }, fix.title)
    });
    let excerpt = finding.excerpt.iter().map(|line| format!("output | {line}"));
    excerpt.chain(witness).chain(finding.help.as_ref().map(|help| format!("help: {help}"))).chain(fix).collect()
}

#[cfg(test)]
mod tests {
    use renderlint_analysis::{Location, Related, Report, Span, Witness};

    use super::*;
    use crate::fixtures::{self, at};

    fn shown(text: &str, marked: &str, change: impl FnOnce(Finding) -> Vec<Finding>) -> String {
        let snapshot = fixtures::snapshot(&[("/p/a.j2", text)]);
        let findings = change(fixtures::finding(at(&snapshot, "/p/a.j2", marked)));
        let report = Report { findings, ..Report::default() };
        render(&Outcome::new("/p", [(&report, &snapshot)]), false, Page::default())
    }

    #[test]
    fn a_warning_shows_its_evidence() {
        let text = shown("db:\n  password: hunter2 {{ é }}\n", "{{ é }}", |finding| {
            vec![Finding {
                label: "any punctuation".into(),
                public: vec![finding.at],
                related: vec![Related { at: finding.at, message: "written to /etc/a".into() }],
                witness: Some(Witness { value: "a #b".into(), outcome: "YAML reads `a`".into() }),
                help: Some("quote it".into()),
                fix: Some(fixtures::fix(&[(finding.at, "x")])),
                ..finding
            }]
        });
        let expected = "\
warning[made-up]: it is wrong
   ╭─[ a.j2:2:21 ]
   │
 2 │   password: … {{ é }}
   │               ───┬───
   │                  ╰───── any punctuation
───╯
  a.j2:2: written to /etc/a
  with the value `a #b`, YAML reads `a`
  help: quote it
  fix: mend it

No template file was found: 1 warning.
`--fix` fixes 1.
";
        assert_eq!(Vec::from_iter(text.lines().map(str::trim_end)), Vec::from_iter(expected.lines()));
    }

    #[test]
    fn findings_on_one_line_and_on_others_are_each_drawn_in_place() {
        let source = format!("{}{{{{ a }}}} {{{{ b }}}}\n\n{{{{ c }}}}", "\n".repeat(8));
        let text = shown(&source, "{{ a }}", |finding| {
            let at = |(start, _)| Location { span: Span::new(start, start + 7), ..finding.at };
            source.match_indices("{{").map(at).map(|at| Finding { at, public: vec![at], ..finding.clone() }).collect()
        });
        let places = Vec::from_iter(text.lines().filter_map(|line| Some(line.split_once("╭─[ ")?.1)));
        assert_eq!(places, ["a.j2:9:1 ]", "a.j2:9:9 ]", "a.j2:11:1 ]"]);
        assert!(text.matches("\n 9 │ ").count() == 2 && text.contains("\n 11 │ {{ c }}\n"), "{text}");
    }

    #[test]
    fn a_long_line_is_cut_and_keeps_its_column() {
        let text = shown(&format!("{0}{{{{ x }}}}{0}", "é ".repeat(50_000)), "{{ x }}", |finding| vec![finding]);
        assert!(text.contains("a.j2:1:100001 ") && text.contains("│ …") && text.len() < 2000, "{text}");
    }

    #[test]
    fn every_span_of_an_awkward_text_is_drawn() {
        let text = "a\té\x0c\u{2028}😀 \r\n\n b\u{85}";
        let offsets = || (0..=text.len()).filter(|&offset| text.is_char_boundary(offset));
        for (start, end) in
            offsets().flat_map(|start| offsets().skip_while(move |&end| end < start).map(move |end| (start, end)))
        {
            let shown = shown(text, "a", |mut finding| {
                finding.at.span = Span::new(start, end);
                vec![finding]
            });
            let has_no_excerpt = end == 0 || text[..start].ends_with("\r\n");
            assert_eq!(shown.contains("here"), !has_no_excerpt, "{start}..{end}: {shown}");
        }
    }

    #[test]
    fn one_cause_is_told_once() {
        let text = shown(&"x\n".repeat(40), "x", |finding| {
            let related = vec![Related { at: finding.at, message: "made here".into() }];
            let at = |line: usize| Location { span: Span::new(line * 2, line * 2 + 1), ..finding.at };
            let finding = Finding { related, cause: Some(0), ..finding.clone() };
            (1..=30).map(|line| Finding { at: at(line), ..finding.clone() }).collect()
        });
        assert_eq!((text.matches("made here").count(), text.matches("  also ").count()), (1, 10), "{text}");
        assert!(text.contains("\n  and 19 more, ") && text.contains(": 30 warnings."), "{text}");
    }

    #[test]
    fn minor_notes_make_way_for_the_others() {
        let text = shown("x", "x", |finding| {
            let minor = |name| *renderlint_analysis::RULES.iter().find(|rule| rule.name == name).unwrap();
            let rules = MINOR_RULES.map(minor).repeat(10).into_iter().chain([finding.rule]);
            rules.map(|rule| Finding { rule, level: Level::Note, ..finding.clone() }).collect()
        });
        let counted = "20 notes (`--notes` lists them):\n    10 host-read\n    10 map-order\n";
        assert!(text.starts_with(&format!("{counted}note[made-up]: a.j2:1:1: it is wrong\n\n")), "{text}");
    }

    #[test]
    fn errors_come_last_and_many_notes_are_counted() {
        let levels = |notes: usize| {
            shown("x", "x", |finding| {
                let levels = [Level::Error, Level::Warning].into_iter().chain(vec![Level::Note; notes]);
                levels.map(|level| Finding { level, ..finding.clone() }).collect()
            })
        };
        let few = levels(20);
        assert!(few.starts_with(&"note[made-up]: a.j2:1:1: it is wrong\n".repeat(20)), "{few}");
        assert!(few.find("warning[").unwrap() < few.find("error[").unwrap());
        assert!(levels(21).starts_with("21 notes (`--notes` lists them):\n    21 made-up\n\nwarning["));
    }
}
