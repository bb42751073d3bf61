//! Small projects, in which the input takes the place of the file that starts most like it.

use std::path::Path;
use std::sync::{Arc, LazyLock};

use rayon::{ThreadPool, ThreadPoolBuilder};
use renderlint_analysis::{Analyzer, Encoding, FileId, STACK_BYTES, Settings, Snapshot};

pub static POOL: LazyLock<ThreadPool> =
    LazyLock::new(|| ThreadPoolBuilder::new().num_threads(1).stack_size(STACK_BYTES).build().unwrap());

struct File {
    project: String,
    path: String,
    text: String,
}

pub struct Projects(Vec<File>);

impl Projects {
    /// One for each directory in this one.
    pub fn read(directory: &str) -> Self {
        let mut files = Vec::new();
        read_tree(&Path::new(env!("CARGO_MANIFEST_DIR")).join(directory), "", &mut files);
        files.sort_by(|a, b| a.path.cmp(&b.path));
        Self(files)
    }

    pub fn with(&self, text: &str) -> (Snapshot, FileId) {
        let likeness = |file: &&File| file.text.bytes().zip(text.bytes()).take_while(|(a, b)| a == b).count();
        let replaced = self.0.iter().max_by_key(likeness).unwrap();
        let mut snapshot = Snapshot::new(Arc::new(|_| Err("it is in no example".to_owned())));
        for file in self.0.iter().filter(|file| file.project == replaced.project) {
            snapshot.set_text(&file.path, file.text.clone(), Encoding::Utf8);
        }
        let file = snapshot.set_text(&replaced.path, text.to_owned(), Encoding::Utf8);
        (snapshot, file)
    }

    /// Every place that a finding names must lie in its file.
    pub fn check(&self, text: &str) {
        let (snapshot, _) = self.with(text);
        for finding in POOL.install(|| Analyzer::default().analyze(&snapshot, &Settings::default()).findings) {
            let edits = finding.fix.iter().flat_map(|fix| &fix.edits).map(|edit| edit.at);
            for at in finding.related.iter().map(|related| related.at).chain(edits).chain([finding.at]) {
                assert!(snapshot.file(at.file).text().get(at.span.range()).is_some(), "{finding:?}");
            }
        }
    }
}

fn read_tree(directory: &Path, name: &str, files: &mut Vec<File>) {
    for entry in directory.read_dir().unwrap().map(Result::unwrap) {
        let path = format!("{name}/{}", entry.file_name().display());
        if entry.path().is_dir() {
            read_tree(&entry.path(), &path, files);
        } else {
            let project = path.split('/').nth(1).unwrap().to_owned();
            files.push(File { project, path, text: std::fs::read_to_string(entry.path()).unwrap() });
        }
    }
}
