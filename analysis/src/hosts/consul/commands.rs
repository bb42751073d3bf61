//! What the command that runs after a render does to the file.

use crate::Location;
use crate::paths::{file_name, fits, parent};
use crate::site::{Declared, Mode, Step, chmod};
use crate::value::{Kind, Value};

/// `command` is a line for the shell, or a list of words. `bits` is the mode that the file is written with.
pub(super) fn steps(command: &Value, destination: &str, bits: u32, at: Location) -> Vec<Step> {
    let parts = match command.kind() {
        Kind::List => command.items().known.into_iter().filter_map(|(_, word)| word.constant()).collect(),
        _ => Vec::from_iter(command.constant()),
    };
    let line = parts.join(" ").replace(['"', '\''], "");
    let is_file = |word: &str| fits(&word.replace('*', "{any}"), destination) || word == file_name(destination);
    let mode = |text: &str| Some(Mode { bits: chmod(bits, text)?, at, declared: Declared::Yes });
    let step = |simple: &str| {
        let mut words = simple.split_whitespace().skip_while(|word| !matches!(file_name(word), "chmod" | "install"));
        let (program, words) = (file_name(words.next()?), words.collect::<Vec<_>>());
        if program == "install" {
            let mode = words.iter().skip_while(|word| **word != "-m").nth(1).and_then(|text| mode(text))?;
            let [.., from, _] = words[..] else { return None };
            return is_file(from).then(|| Step::Copy { from: destination.to_owned(), mode });
        }
        let covers =
            |word: &str| is_file(word) || (words.contains(&"-R") && word.trim_end_matches('/') == parent(destination));
        let mut operands = words.iter().filter(|word| !word.starts_with('-'));
        let mode = mode(operands.next()?)?;
        operands.any(|word| covers(word)).then(|| Step::Chmod { path: destination.to_owned(), mode })
    };
    line.split([';', '&', '|', '\n']).filter_map(step).collect()
}
