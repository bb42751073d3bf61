//! In these tables `§` is a hole.

mod detection;
mod landings;
mod readings;
mod robustness;

use super::exercise::marked;
use super::{HoleId, Layer, by_id, locate};

fn unmarked(text: &str) -> String {
    text.chars().map(|c| if HoleId::of(c).is_some() { '§' } else { c }).collect()
}

/// The layers of the document's last hole.
fn layers(format: &str, document: &str) -> Vec<Layer> {
    locate(by_id(format).unwrap(), &marked(document), document.matches('§').count()).pop().unwrap()
}

/// Fails with every row that is wrong, not only the first.
fn assert_rows(rows: impl Iterator<Item = (String, String, &'static str)>) {
    let wrong: Vec<_> = rows
        .filter(|(_, got, wanted)| got != wanted)
        .map(|(row, got, wanted)| format!("{row}: {got}, not {wanted}"))
        .collect();
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}
