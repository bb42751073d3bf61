//! `renderlint explain`.

use renderlint_analysis::{Heuristic, RULES, Rule};

use crate::output::terminal;
use crate::{Exit, suggest};

pub fn run(name: Option<&str>) -> Result<Exit, String> {
    terminal::print(&match name {
        Some(name) if RULES.iter().any(|rule| rule.family.name().eq_ignore_ascii_case(name)) => {
            list(|rule| rule.family.name().eq_ignore_ascii_case(name))
        }
        Some(name) => {
            let rule = RULES.iter().find(|rule| rule.name.eq_ignore_ascii_case(name)).ok_or_else(|| unknown(name))?;
            page(rule)
        }
        None => list(|_| true),
    })?;
    Ok(Exit::Clean)
}

/// In Markdown.
pub fn page(rule: &Rule) -> String {
    format!("# {} ({})\n\n{}\n", rule.name, rule.family.name(), rule.docs.trim())
}

fn list(is_wanted: impl Fn(&Rule) -> bool) -> String {
    let mut rules: Vec<&Rule> = RULES.iter().copied().filter(|rule| is_wanted(rule)).collect();
    rules.sort_by_key(|rule| rule.family);
    let width = rules.iter().map(|rule| rule.name.len()).max().unwrap_or(0);
    let mut text = String::new();
    for family in rules.chunk_by(|a, b| a.family == b.family) {
        text += &format!("{}: {}\n", family[0].family.name(), family[0].family.summary());
        for rule in family {
            text += &format!("  {:width$}  {}\n", rule.name, summary(rule));
        }
    }
    text + "\n`renderlint explain RULE` tells more.\n"
}

pub fn heuristics() -> String {
    let width = Heuristic::ALL.iter().map(|heuristic| heuristic.id().len()).max().unwrap_or(0);
    let mut text = String::new();
    for alike in Heuristic::ALL.chunk_by(|a, b| a.silences() == b.silences()) {
        text += if alike[0].silences() { "These withhold findings:\n" } else { "These give findings:\n" };
        for heuristic in alike {
            text += &format!("  {:width$}  {}\n", heuristic.id(), heuristic.sentence());
        }
    }
    text
}

/// The first paragraph of the rule's page, on one line.
pub fn summary(rule: &Rule) -> String {
    rule.docs.trim().lines().take_while(|line| !line.is_empty()).collect::<Vec<_>>().join(" ")
}

fn unknown(name: &str) -> String {
    suggest::unknown(
        "rule or family",
        name,
        RULES.iter().flat_map(|rule| [rule.name, rule.family.name()]),
        "`renderlint explain` lists them.",
    )
}
