//! What an editor asks: a preview, and hover, completion and references at the first `~`, or else at the end.
#![no_main]

use std::sync::LazyLock;

use renderlint_analysis::{Analyzer, Inspector, Location, Query, Settings, Span};
use renderlint_fuzz::projects::{POOL, Projects};

static PROJECTS: LazyLock<Projects> = LazyLock::new(|| Projects::read("../examples"));

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (offset, text) = (text.find('~').unwrap_or(text.len()), text.replacen('~', "", 1));
    let ((snapshot, file), settings) = (PROJECTS.with(&text), Settings::default());
    let point = Location { file, span: Span { start: offset as u32, end: offset as u32 } };
    POOL.install(|| {
        let (mut analyzer, mut inspector) = (Analyzer::default(), Inspector::default());
        analyzer.analyze(&snapshot, &settings);
        let query = Query { snapshot: &snapshot, settings: &settings, readers: &analyzer.readers(&[file]), file };
        // A file that no unit reads has no answers.
        inspector.preview(query, None).ok();
        let name = inspector.describe(query, point).ok().and_then(|description| description.name);
        assert!(name.is_none_or(|at| snapshot.file(at.file).text().get(at.span.range()).is_some()));
        inspector.complete(query, offset).ok();
        analyzer.references(&snapshot, &settings, point, &[]);
    });
});
