//! Findings that a team has accepted for now. Users keep these files, so a change of meaning needs a new version.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use renderlint_analysis::{Content, Finding, Level, Rule, Snapshot};
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use crate::config::LevelName;
use crate::project::{Project, cause};
use crate::{fingerprint, overwrite, paths};

const VERSION: u64 = 2;

#[derive(Clone)]
pub struct Baseline {
    /// Where the file lies. Its paths start from there.
    directory: String,
    counts: BTreeMap<(Key, Level), usize>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Key {
    file: String,
    rule: String,
    fingerprint: String,
}

#[derive(Serialize, Deserialize)]
struct Entry<L> {
    #[serde(flatten)]
    key: Key,
    level: L,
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
        for Entry { key, level, count } in entries(path).map_err(failed)? {
            let total = baseline.counts.entry((key, level.0)).or_default();
            *total = total.saturating_add(count);
        }
        Ok(baseline)
    }

    pub fn add(&mut self, finding: &Finding, project: &Project, snapshot: &Snapshot) {
        *self.counts.entry((self.key(finding.rule, finding, project, snapshot), finding.level)).or_default() += 1;
    }

    /// Drops the known findings. An entry answers for as many as it counts, at its own level or a lower one.
    pub fn take(&mut self, findings: &mut Vec<Finding>, project: &Project, snapshot: &Snapshot) {
        // The worst choose first, or a new warning could use up the entry of an old error.
        let mut order = Vec::from_iter(findings.iter().enumerate());
        order.sort_by_key(|(_, finding)| Reverse(finding.level));
        let mut is_new = vec![true; findings.len()];
        for (index, finding) in order {
            let mut rules = [finding.rule].into_iter().chain(finding.rule.formerly);
            is_new[index] = !rules.any(|rule| self.use_up(self.key(rule, finding, project, snapshot), finding.level));
        }
        let mut is_new = is_new.into_iter();
        findings.retain(|_| is_new.next() == Some(true));
    }

    fn use_up(&mut self, key: Key, level: Level) -> bool {
        let entries = self.counts.range_mut((key.clone(), level)..=(key, Level::Error));
        entries.map(|(_, count)| count).find(|count| **count > 0).map(|count| *count -= 1).is_some()
    }

    /// How many findings it still holds that pass the test, which gets the whole path and the rule's name.
    pub fn count(&self, test: impl Fn(&str, &str) -> bool) -> usize {
        let whole = |file: &str| paths::absolute(&Path::new(&self.directory).join(file)).unwrap_or_default();
        let counts = self.counts.iter().filter(|((key, _), count)| **count > 0 && test(&whole(&key.file), &key.rule));
        counts.fold(0, |total, (_, count)| total.saturating_add(*count))
    }

    pub fn len(&self) -> usize {
        self.counts.values().fold(0, |total, count| total.saturating_add(*count))
    }

    fn key(&self, rule: &Rule, finding: &Finding, project: &Project, snapshot: &Snapshot) -> Key {
        Key {
            file: paths::relative(project.real_path(snapshot.file(finding.at.file).path()), &self.directory),
            rule: rule.name.to_owned(),
            fingerprint: fingerprint::under(rule, finding, snapshot),
        }
    }

    /// One entry a line, so that changes to it merge. Nothing but a baseline is overwritten.
    pub fn write(&self, path: &Path) -> Result<(), String> {
        let failed = |cause: String| format!("cannot write the baseline {}: {cause}", path.display());
        if path.metadata().is_ok_and(|metadata| metadata.len() > 0 || !metadata.is_file()) {
            entries(path).map_err(|cause| failed(format!("{cause}. Remove it to replace it")))?;
        }
        let line = |((key, level), &count): (&(Key, Level), &usize)| {
            let entry = Entry { key: key.clone(), level: level.name(), count };
            format!("\n    {}", serde_json::to_string(&entry).expect("every key is a string"))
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
fn entries(path: &Path) -> Result<Vec<Entry<LevelName>>, String> {
    #[derive(Deserialize)]
    struct Head {
        version: u64,
    }
    #[derive(Deserialize)]
    struct Body<L> {
        findings: Vec<Entry<L>>,
    }
    let text = crate::project::read(&path.to_string_lossy()).and_then(Content::decode)?.text;
    let malformed = |error: serde_json::Error| format!("it is no baseline (line {})", error.line());
    match serde_json::from_str::<Head>(&text).map_err(malformed)?.version {
        // It has no levels, and what it accepted stays accepted at any.
        1 => {
            let entries = serde_json::from_str::<Body<Option<IgnoredAny>>>(&text).map_err(malformed)?.findings;
            let at_any_level = |Entry { key, count, .. }| Entry { key, level: LevelName(Level::Error), count };
            Ok(entries.into_iter().map(at_any_level).collect())
        }
        VERSION => Ok(serde_json::from_str::<Body<_>>(&text).map_err(malformed)?.findings),
        other => Err(format!("it has version {other}, and this release reads up to {VERSION}: upgrade renderlint")),
    }
}
