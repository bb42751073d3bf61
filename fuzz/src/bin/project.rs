//! The whole analysis: the input takes the place of the example file that starts most like it.
#![no_main]

use std::path::Path;
use std::sync::{Arc, LazyLock};

use rayon::{ThreadPool, ThreadPoolBuilder};
use renderlint_analysis::{Analyzer, Encoding, STACK_BYTES, Settings, Snapshot};

struct Example {
    project: String,
    path: String,
    text: String,
}

static POOL: LazyLock<ThreadPool> =
    LazyLock::new(|| ThreadPoolBuilder::new().num_threads(1).stack_size(STACK_BYTES).build().unwrap());
static EXAMPLES: LazyLock<Vec<Example>> = LazyLock::new(|| {
    let mut examples = Vec::new();
    read_tree(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../examples"), "", &mut examples);
    examples.sort_by(|a, b| a.path.cmp(&b.path));
    examples
});

fn read_tree(directory: &Path, name: &str, examples: &mut Vec<Example>) {
    for entry in directory.read_dir().unwrap().map(Result::unwrap) {
        let path = format!("{name}/{}", entry.file_name().display());
        if entry.path().is_dir() {
            read_tree(&entry.path(), &path, examples);
        } else {
            let project = path.split('/').nth(1).unwrap().to_owned();
            examples.push(Example { project, path, text: std::fs::read_to_string(entry.path()).unwrap() });
        }
    }
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    let likeness = |example: &&Example| example.text.bytes().zip(text.bytes()).take_while(|(a, b)| a == b).count();
    let replaced = EXAMPLES.iter().max_by_key(likeness).unwrap();
    let mut snapshot = Snapshot::new(Arc::new(|_| Err("it is in no example".to_owned())));
    for example in EXAMPLES.iter().filter(|example| example.project == replaced.project) {
        let text = if example.path == replaced.path { text } else { &example.text };
        snapshot.set_text(&example.path, text.to_owned(), Encoding::Utf8);
    }
    for finding in POOL.install(|| Analyzer::default().analyze(&snapshot, &Settings::default()).findings) {
        let edits = finding.fix.iter().flat_map(|fix| &fix.edits).map(|edit| edit.at);
        for at in finding.related.iter().map(|related| related.at).chain(edits).chain([finding.at]) {
            assert!(snapshot.file(at.file).text().get(at.span.range()).is_some(), "{finding:?}");
        }
    }
});
