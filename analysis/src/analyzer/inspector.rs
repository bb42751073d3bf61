//! Answers an editor's questions by running only the units that read the file. It keeps no findings, and so never waits
//! for the analysis of a change.

use std::collections::BTreeSet;

use rayon::prelude::*;

use super::change::Difference;
use super::cursor::Cursor;
use super::loaded::Loaded;
use super::readers::{OfFile, Reader, Readers};
use super::work::{Subject, Work};
use super::{inspect, preview};
use crate::engine::print::concealed;
use crate::hosts::{HOSTS, Host};
use crate::policy::Policy;
use crate::tracker::{Focus, Reading};
use crate::unit::Unit;
use crate::{
    Completions, Description, File, FileId, Inspection, Location, Previews, Settings, SiteSummary, Snapshot,
    ValueSummary, limits,
};

/// A file that many units read is run in so many at a time, until one has an answer.
const BATCH: usize = 2;

#[derive(Default)]
pub struct Inspector {
    policy: Option<Policy>,
    /// In the order of `HOSTS`, each with the snapshot that it is of.
    hosts: Vec<Option<(Snapshot, Loaded)>>,
}

#[derive(Clone, Copy)]
pub struct Query<'q> {
    pub snapshot: &'q Snapshot,
    pub settings: &'q Settings,
    /// They may be of an earlier state of the snapshot.
    pub readers: &'q Readers,
    pub file: FileId,
}

/// The readers do not fit the snapshot, or do not have the file.
#[derive(Debug)]
pub struct Stale;

impl<'q> Query<'q> {
    fn of_file(&self) -> Result<&'q OfFile, Stale> {
        self.readers.0.get(&self.file).ok_or(Stale)
    }
}

impl Inspector {
    /// Brings the hosts' loadings up to date, which the first question would else have to wait for.
    pub fn prepare(&mut self, query: Query<'_>) -> Result<(), Stale> {
        self.work(query).map(drop)
    }

    pub fn describe(&mut self, query: Query<'_>, point: Location) -> Result<Description, Stale> {
        let (focus, is_linked) = (Focus::Point(point), query.of_file()?.is_linked);
        let (work, policy) = self.work(query)?;
        let describe = |work: &Work<'_>| {
            let unit = work.run(query.snapshot, policy, Some(&focus));
            let mut readings = innermost(unit.take_answers().readings, point);
            let mut inspection = inspect::of_unit(&unit, query.file, is_linked);
            inspection.holes.retain(|hole| hole.at.span.contains(point.span));
            // Which of a host's definitions wins shows only in a run with the data of one environment.
            let mixed = BTreeSet::from_iter(readings.iter().flat_map(|it| &it.environments).cloned());
            if (1..=limits::ENVIRONMENT_RUNS).contains(&mixed.len()) {
                readings.iter_mut().for_each(|it| it.values.retain(|value| value.environments.is_empty()));
                let alone = |name| work.run_in(Unit::new(query.snapshot, policy, Some(&focus)).only_in(name));
                readings.par_extend(mixed.into_par_iter().flat_map(|name| alone(name).take_answers().readings));
            }
            let values = readings.iter_mut().flat_map(|reading| &mut reading.values);
            values.for_each(|it| it.why = it.origin.and_then(|at| why(work.host, query.snapshot.file(at.file).path())));
            Some((readings, inspection)).filter(|(all, it)| !all.is_empty() || it.holes.len() + it.links.len() > 0)
        };
        let (readings, parts): (Vec<_>, _) = first_answers(&work, describe).into_iter().unzip();
        let (readings, inspection) =
            (innermost(readings.into_iter().flatten().collect(), point), inspect::merged(parts));
        let name = readings.first().map(|reading| reading.at);
        let mut values = merged(readings.into_iter().flat_map(|reading| reading.values));
        if lands_as_secret(&inspection, query.snapshot.file(query.file), policy) {
            let is_shown =
                |text: &str| text.starts_with(['«', '{']) || matches!(text, "true" | "false" | "null" | "\"\"");
            values.iter_mut().filter(|it| !is_shown(&it.text)).for_each(|it| it.text = "«secret»".to_owned());
        }
        Ok(Description { name, values, inspection })
    }

    /// Where the output of a template goes.
    pub fn sites(&mut self, query: Query<'_>) -> Result<Vec<SiteSummary>, Stale> {
        let OfFile { is_linked, dialect: Some(_), .. } = *query.of_file()? else { return Ok(Vec::new()) };
        let (focus, (work, policy)) = (Focus::Sites(query.file), self.work(query)?);
        let sites = |work: &Work<'_>| {
            let inspection = inspect::of_unit(&work.run(query.snapshot, policy, Some(&focus)), query.file, is_linked);
            Some(inspection).filter(|it| !it.sites.is_empty())
        };
        Ok(inspect::merged(Vec::from_par_iter(work.par_iter().take(4 * BATCH).filter_map(sites))).sites)
    }

    pub fn complete(&mut self, query: Query<'_>, offset: usize) -> Result<Completions, Stale> {
        let file = query.snapshot.file(query.file);
        let Some(cursor) = Cursor::at(file, query.of_file()?.dialect, offset) else {
            return Ok(Completions::default());
        };
        for (text, probe) in cursor.probes(file) {
            let mut snapshot = query.snapshot.clone();
            snapshot.set_text(file.path(), text, Default::default());
            let (focus, (work, policy)) = (Focus::Probe(probe), self.work(Query { snapshot: &snapshot, ..query })?);
            let offers = |work: &Work<'_>| work.run(&snapshot, policy, Some(&focus)).take_answers().completions;
            if let Some(mut all) = first_answers(&work, offers).into_iter().max_by_key(Vec::len) {
                all.retain_mut(|completion| cursor.fit(&mut completion.name));
                return Ok(Completions { typed: cursor.typed, all });
            }
        }
        Ok(Completions::default())
    }

    pub fn preview(&mut self, query: Query<'_>, environment: Option<String>) -> Result<Previews, Stale> {
        let (work, settings) = (self.work(query)?.0, Settings { environment, ..query.settings.clone() });
        // Other data may lead other tasks to the template.
        let whole = Vec::from_iter(work.into_iter().map(|work| Work::new(work.host, work.subject)));
        Ok(preview::of_work(&whole, query.snapshot, &settings, &[query.file].into(), &serde_json::json!({})))
    }

    fn work<'w>(&'w mut self, query: Query<'w>) -> Result<(Vec<Work<'w>>, &'w Policy), Stale> {
        let (of_file, snapshot) = (query.of_file()?, query.snapshot);
        let wanted = Policy::showing(query.settings);
        if self.policy.take_if(|policy| policy.settings != wanted).is_some() {
            self.hosts.clear();
        }
        let policy = &*self.policy.get_or_insert_with(|| Policy::new(&wanted));
        self.hosts.resize_with(HOSTS.len(), || None);
        for index in BTreeSet::from_iter(of_file.units.iter().map(|reader| reader.host)) {
            let followed = self.hosts[index].take().and_then(|(earlier, loaded)| {
                Some(loaded.follow(HOSTS[index], &Difference::between(&earlier, snapshot)?, policy))
            });
            let loaded = followed.unwrap_or_else(|| Loaded::new(HOSTS[index], snapshot, policy));
            self.hosts[index] = Some((snapshot.clone(), loaded));
        }
        let hosts = &self.hosts;
        let found = |reader: &'w Reader| {
            let projects = || hosts[reader.host].iter().flat_map(|(_, loaded)| &loaded.projects).map(|it| &*it.project);
            let in_place = projects().filter(|it| reader.index < it.units()).map(|it| (it, reader.index));
            let anywhere = projects().flat_map(|project| (0..project.units()).map(move |index| (project, index)));
            let (project, index) = in_place.chain(anywhere).find(|(it, index)| it.key(*index) == reader.key)?;
            let subject = Subject::Unit(project, index);
            Some(Work {
                host: HOSTS[reader.host],
                subject,
                parts: reader.parts(snapshot),
                files: reader.files.as_ref(),
            })
        };
        let mut work = of_file.units.iter().map(found).collect::<Option<Vec<_>>>().ok_or(Stale)?;
        work.extend(of_file.lone.map(|host| Work::new(host, Subject::Lone(query.file))));
        Ok((work, policy))
    }
}

fn first_answers<T: Send>(work: &[Work<'_>], answer: impl Fn(&Work<'_>) -> Option<T> + Sync) -> Vec<T> {
    let mut batches = work.chunks(BATCH).map(|batch| Vec::from_par_iter(batch.par_iter().filter_map(&answer)));
    batches.find(|answers| !answers.is_empty()).unwrap_or_default()
}

/// Where two names meet, the cursor stands on the second.
fn innermost(mut readings: Vec<Reading>, point: Location) -> Vec<Reading> {
    let spans = readings.iter().map(|reading| reading.at.span);
    let shortest = spans.min_by_key(|span| (span.end == point.span.end, span.range().len()));
    readings.retain(|reading| Some(reading.at.span) == shortest);
    readings
}

fn why(host: &Host, path: &str) -> Option<&'static str> {
    host.definitions.iter().find(|(part, _)| path.contains(part)).map(|(_, why)| *why)
}

/// Each value once. One that holds by default names no environment.
fn merged(all: impl Iterator<Item = ValueSummary>) -> Vec<ValueSummary> {
    let mut kept = Vec::<ValueSummary>::new();
    for value in all {
        match kept.iter_mut().find(|it| (&it.text, it.origin) == (&value.text, value.origin)) {
            None => kept.push(value),
            Some(known) if known.is_in_effect != value.is_in_effect => {
                if value.is_in_effect {
                    *known = value;
                }
            }
            Some(known) if value.environments.is_empty() => known.environments.clear(),
            Some(known) if !known.environments.is_empty() => known.environments.extend(value.environments),
            Some(_) => {}
        }
    }
    for value in &mut kept {
        value.environments.sort_unstable();
        value.environments.dedup();
    }
    kept.sort_by(|a, b| (!a.is_in_effect, &a.environments).cmp(&(!b.is_in_effect, &b.environments)));
    kept
}

/// A value that nothing else shows to be secret may still be one by its place.
fn lands_as_secret(inspection: &Inspection, file: &File, policy: &Policy) -> bool {
    let template = file.text();
    let is_concealed = |at: Location| {
        let line = template[..at.span.range().start].rsplit('\n').next().unwrap_or_default();
        let tag = ["{{", "<%", "${", "[["].iter().filter_map(|opener| line.rfind(opener)).max();
        !concealed(&format!("{}x1y2", &line[..tag.unwrap_or(line.len())]), policy).ends_with("x1y2")
    };
    let writes_secret =
        || template.lines().any(|line| line.trim().strip_prefix("kind:").is_some_and(|it| it.contains("Secret")));
    inspection.holes.iter().any(|hole| hole.is_secret || hole.at.file == file.id() && is_concealed(hole.at))
        || writes_secret()
}
