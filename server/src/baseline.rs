//! Findings that a team has accepted for now. Users keep these files, so a change of meaning needs a new version.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use renderlint_analysis::{Content, Finding, Snapshot};
use serde::{Deserialize, Serialize};

use crate::project::{Project, cause};
use crate::{fingerprint, overwrite, paths};

const VERSION: u64 = 1;

#[derive(Clone)]
pub struct Baseline {
    /// Where the file lies. Its paths start from there.
    directory: String,
    counts: BTreeMap<Key, usize>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Key {
    file: String,
    rule: String,
    fingerprint: String,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    #[serde(flatten)]
    key: Key,
    count: usize,
}

impl Baseline {
    pub fn empty(path: &Path) -> Result<Self, String> {
        let whole = paths::absolute(path)
            .map_err(|error| format!("cannot use the baseline {}: {}", path.display(), cause(&error)))?;
        let directory = Path::new(&whole).parent().map(|parent| paths::spell(parent.to_owned())).unwrap_or_default();
        Ok(Self { directory, counts: BTreeMap::new() })
    }

    pub fn read(path: &Path) -> Result<Self, String> {
        let mut baseline = Self::empty(path)?;
        let failed = |cause| format!("cannot use the baseline {}: {cause}", path.display());
        for Entry { key, count } in entries(path).map_err(failed)? {
            let total = baseline.counts.entry(key).or_default();
            *total = total.saturating_add(count);
        }
        Ok(baseline)
    }

    pub fn add(&mut self, finding: &Finding, project: &Project, snapshot: &Snapshot) {
        *self.counts.entry(self.key(finding, project, snapshot)).or_default() += 1;
    }

    /// Whether the finding is known. Each entry answers for as many findings as it counts.
    pub fn take(&mut self, finding: &Finding, project: &Project, snapshot: &Snapshot) -> bool {
        let key = self.key(finding, project, snapshot);
        self.counts.get_mut(&key).filter(|count| **count > 0).map(|count| *count -= 1).is_some()
    }

    pub fn len(&self) -> usize {
        self.counts.values().fold(0, |total, count| total.saturating_add(*count))
    }

    fn key(&self, finding: &Finding, project: &Project, snapshot: &Snapshot) -> Key {
        Key {
            file: paths::relative(project.real_path(snapshot.file(finding.at.file).path()), &self.directory),
            rule: finding.rule.name.to_owned(),
            fingerprint: fingerprint::of(finding, snapshot),
        }
    }

    /// One entry a line, so that changes to it merge. Nothing but a baseline is overwritten.
    pub fn write(&self, path: &Path) -> Result<(), String> {
        let failed = |cause: String| format!("cannot write the baseline {}: {cause}", path.display());
        if path.metadata().is_ok_and(|metadata| metadata.len() > 0 || !metadata.is_file()) {
            entries(path).map_err(|cause| failed(format!("{cause}. Remove it to replace it")))?;
        }
        let line = |(key, &count): (&Key, &usize)| {
            format!(
                "\n    {}",
                serde_json::to_string(&Entry { key: key.clone(), count }).expect("every key is a string")
            )
        };
        let lines = self.counts.iter().map(line).collect::<Vec<_>>().join(",");
        let text = format!("{{\n  \"version\": {VERSION},\n  \"findings\": [{lines}\n  ]\n}}\n");
        let replace = || {
            if !path.exists() {
                fs::File::create(path)?;
            }
            overwrite::replace(path, &fs::read(path)?, text.as_bytes())
        };
        overwrite::uninterrupted(replace).map_err(|error| failed(cause(&error)))
    }
}

/// No error quotes the file, which may be any file.
fn entries(path: &Path) -> Result<Vec<Entry>, String> {
    #[derive(Deserialize)]
    struct Head {
        version: u64,
    }
    #[derive(Deserialize)]
    struct Body {
        findings: Vec<Entry>,
    }
    let text = crate::project::read(&path.to_string_lossy()).and_then(Content::decode)?.text;
    let malformed = |error: serde_json::Error| format!("it is no baseline (line {})", error.line());
    match serde_json::from_str::<Head>(&text).map_err(malformed)?.version {
        VERSION => Ok(serde_json::from_str::<Body>(&text).map_err(malformed)?.findings),
        other => Err(format!("it has version {other}, and this release reads version {VERSION}: upgrade renderlint")),
    }
}
