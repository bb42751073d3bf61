//! What a misspelt name was meant to be.

/// A Jaro similarity below this is no misspelling.
const LEAST_SIMILARITY: f64 = 0.75;

/// Such as "there is no rule `x`. Did you mean `y`?". `advice` stands in when no known name is near.
pub fn unknown<'a>(noun: &str, name: &str, known: impl IntoIterator<Item = &'a str>, advice: &str) -> String {
    let similarity =
        |it: &str| strsim::jaro(&name.to_lowercase(), it).max(if it.contains(name) { LEAST_SIMILARITY } else { 0.0 });
    let nearest = known.into_iter().map(|it| (similarity(it), it)).max_by(|a, b| a.0.total_cmp(&b.0));
    match nearest.filter(|&(similarity, _)| similarity >= LEAST_SIMILARITY) {
        Some((_, known)) => format!("there is no {noun} `{name}`. Did you mean `{known}`?"),
        None => format!("there is no {noun} `{name}`. {advice}"),
    }
}

/// The known spelling of `name`, if it is one of a few.
pub fn one_of(noun: &str, name: String, known: &[&str]) -> Result<String, String> {
    if let Some(&known) = known.iter().find(|known| known.eq_ignore_ascii_case(&name)) {
        return Ok(known.to_owned());
    }
    Err(unknown(noun, &name, known.iter().copied(), &format!("The choices are {}.", known.join(", "))))
}
