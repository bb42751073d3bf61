//! `renderlint explain`.

use renderlint_analysis::{RULES, Rule};

use crate::Exit;
use crate::output::terminal;

/// A Jaro similarity below this is no misspelling.
const LEAST_SIMILARITY: f64 = 0.75;

pub fn run(name: Option<&str>) -> Result<Exit, String> {
    terminal::print(&match name {
        Some(name) => {
            let rule = RULES.iter().find(|rule| rule.name.eq_ignore_ascii_case(name)).ok_or_else(|| unknown(name))?;
            format!("# {} ({})\n\n{}\n", rule.name, rule.family.name(), rule.docs.trim())
        }
        None => list(),
    })?;
    Ok(Exit::Clean)
}

fn list() -> String {
    let mut rules: Vec<&Rule> = RULES.to_vec();
    rules.sort_by_key(|rule| rule.family);
    let width = rules.iter().map(|rule| rule.name.len()).max().unwrap_or(0);
    let mut text = String::new();
    for family in rules.chunk_by(|a, b| a.family == b.family) {
        text += &format!("{}\n", family[0].family.name());
        for rule in family {
            let summary: Vec<&str> = rule.docs.trim().lines().take_while(|line| !line.is_empty()).collect();
            text += &format!("  {:width$}  {}\n", rule.name, summary.join(" "));
        }
    }
    text + "\n`renderlint explain RULE` tells more.\n"
}

fn unknown(name: &str) -> String {
    let similarity =
        |rule: &str| strsim::jaro(name, rule).max(if rule.contains(name) { LEAST_SIMILARITY } else { 0.0 });
    let nearest = RULES.iter().map(|rule| (similarity(rule.name), rule.name)).max_by(|a, b| a.0.total_cmp(&b.0));
    match nearest.filter(|&(similarity, _)| similarity >= LEAST_SIMILARITY) {
        Some((_, rule)) => format!("there is no rule `{name}`. Did you mean `{rule}`?"),
        None => format!("there is no rule `{name}`. `renderlint explain` lists them."),
    }
}
