//! Snapshots and findings made by hand, for unit tests.

use std::sync::Arc;

use renderlint_analysis::{Edit, Encoding, Family, Finding, Fix, Level, Location, Rule, Snapshot, Span};

pub fn snapshot(files: &[(&str, &str)]) -> Snapshot {
    let mut snapshot = Snapshot::new(Arc::new(crate::project::read));
    for (path, text) in files {
        snapshot.set_text(path, (*text).to_owned(), Encoding::Utf8);
    }
    snapshot
}

/// The first place where a file holds `text`.
pub fn at(snapshot: &Snapshot, path: &str, text: &str) -> Location {
    let file = snapshot.find(path).unwrap();
    let start = file.text().find(text).unwrap();
    Location { file: file.id(), span: Span::new(start, start + text.len()) }
}

pub fn finding(at: Location) -> Finding {
    let rule = &Rule { name: "made-up", family: Family::Escaping, docs: "", formerly: None };
    Finding::new(rule, Level::Warning, at, "it is wrong".into())
}

pub fn fix(edits: &[(Location, &str)]) -> Fix {
    let edits = edits.iter().map(|&(at, text)| Edit { at, text: text.into() }).collect();
    Fix { title: "mend it".into(), safe: true, edits, ..Fix::default() }
}
