//! What templates render to with today's data.

use std::collections::BTreeSet;

use rayon::prelude::*;

use super::Analyzer;
use super::loaded::{Loaded, Pace};
use super::work::{Subject, Work};
use crate::engine::print::{Gap, Placeholder, Printer, concealed, rewritten};
use crate::evidence::names;
use crate::hosts::HOSTS;
use crate::paths::file_name;
use crate::policy::Policy;
use crate::site::{Sink, Site};
use crate::tracker::{Focus, Problem};
use crate::unit::Unit;
use crate::{FileId, Location, Preview, Previews, Related, Settings, Snapshot};

impl Analyzer {
    /// Each render of these templates. `overrides` is a map that is laid over the project's data.
    pub fn preview(
        &mut self,
        snapshot: &Snapshot,
        settings: &Settings,
        files: &BTreeSet<FileId>,
        overrides: &serde_json::Value,
    ) -> Previews {
        // Where the loading tells who renders each file, the rest of the project need not be analysed.
        let usual = Policy::new(settings);
        let loaded = Vec::from_par_iter(HOSTS.par_iter().map(|host| (*host, Loaded::new(host, snapshot, &usual))));
        let all =
            Vec::from_iter(loaded.iter().flat_map(|(host, it)| it.projects.iter().map(|it| (*host, &*it.project))));
        let owner = |&file: &FileId| all.iter().enumerate().find_map(|(at, (_, it))| Some((at, it.owner(file)?)));
        let work = match files.iter().map(owner).collect::<Option<BTreeSet<_>>>() {
            Some(owners) => {
                owners.into_iter().map(|(at, index)| Work::new(all[at].0, Subject::Unit(all[at].1, index))).collect()
            }
            None => {
                self.policy = Some(self.refresh(snapshot, settings, Pace::Whole));
                self.work(&|results| files.iter().any(|&file| results.has_read(file)))
            }
        };
        of_work(&work, snapshot, settings, files, overrides)
    }
}

pub(super) fn of_work(
    work: &[Work<'_>],
    snapshot: &Snapshot,
    settings: &Settings,
    files: &BTreeSet<FileId>,
    overrides: &serde_json::Value,
) -> Previews {
    let mut policy = Policy::new(&Policy::showing(settings));
    policy.overrides = Some(overrides.clone());
    let focus = files.first().filter(|_| files.len() == 1).map(|file| Focus::Sites(*file));
    let render = |work: &Work<'_>| {
        let mut previews = of_unit(&work.run(snapshot, &policy, focus.as_ref()), snapshot, files);
        previews.environments.extend(work.environments(snapshot, &policy).into_iter().map(String::from));
        previews
    };
    merged(work.par_iter().map(render).collect())
}

fn of_unit(unit: &Unit<'_>, snapshot: &Snapshot, files: &BTreeSet<FileId>) -> Previews {
    let mut renders = Vec::new();
    for (record, sites) in unit.take_results() {
        for placed in sites {
            let Some(file) = placed.site.template.filter(|file| files.contains(file)) else { continue };
            let mut preview = of_site(&placed.site, file, snapshot, unit);
            for (at, problem) in &record.problems {
                let (refuses, message) = match problem {
                    Problem::Refused(_) if at.file == file => (true, "this does not parse".to_owned()),
                    Problem::Past(limit) => (false, format!("what is past {} {} is left out", limit.most, limit.what)),
                    Problem::Unreadable(_) => (false, "this file cannot be read".to_owned()),
                    _ => continue,
                };
                preview.is_refused |= refuses;
                preview.notes.push(Related { at: *at, message });
                // After a stray quote or brace, nothing tells which text is a secret's.
                if refuses {
                    preview.text.clear();
                }
            }
            renders.push(Preview { is_linked: placed.unless_linked.is_none(), ..preview });
        }
    }
    Previews { renders, used_overrides: unit.take_used_overrides(), ..Previews::default() }
}

fn of_site(site: &Site, file: FileId, snapshot: &Snapshot, unit: &Unit<'_>) -> Preview {
    let mut text = concealed(&Printer::new(site.engine, unit).text(&site.output), unit.policy);
    let destination = if let Sink::File(sink) = &site.sink { sink.path.clone() } else { None };
    if destination.as_deref().is_some_and(|path| names::is_secret_file(file_name(path))) {
        let hidden =
            |part: &str| if part.trim().is_empty() { part.to_owned() } else { Placeholder::SECRET.to_string() };
        text = rewritten(&text, hidden, |mark| mark.to_string());
    }
    if site.crlf.is_some() {
        text = text.replace("\r\n", "\n").replace('\n', "\r\n");
    }
    let (mut notes, mut is_refused, mut depth) = (Vec::<Related>::new(), false, 0);
    let is_place =
        |at: &Location| snapshot.files().any(|it| it.id() == at.file && it.text().get(at.span.range()).is_some());
    let text = rewritten(&text, str::to_owned, |mark| {
        depth += i32::from(matches!(mark.gap, Gap::If | Gap::For)) - i32::from(mark.gap == Gap::End);
        is_refused |= depth == 0 && matches!(mark.gap, Gap::Undefined | Gap::Refused);
        if let Some(message) = remark(mark, site.engine.title, depth > 0) {
            let note = Related { at: mark.at.filter(is_place).unwrap_or(Location::start_of(file)), message };
            if !notes.contains(&note) {
                notes.push(note);
            }
        }
        mark.shown()
    });
    Preview {
        file,
        host: site.engine.host,
        rendered_at: site.at,
        is_linked: true,
        environment: site.environment.as_deref().map(str::to_owned),
        sink: site.sink.to_string(),
        text,
        notes,
        is_refused,
    }
}

/// What is said beside the text.
fn remark(mark: Placeholder<'_>, host: &str, is_in_doubt: bool) -> Option<String> {
    let subject = if mark.name.is_empty() { "this".to_owned() } else { format!("`{}`", mark.name) };
    let refuses = format!("{host} {} the render", if is_in_doubt { "may refuse" } else { "refuses" });
    match mark.gap {
        Gap::Undefined => Some(format!("{refuses}: nothing defines {subject}")),
        Gap::Refused => Some(format!("{refuses} at {subject}")),
        Gap::If => Some("this condition is unknown, so each arm is shown".into()),
        Gap::For => Some("the items are unknown, so one pass is shown".into()),
        Gap::Secret | Gap::Unknown | Gap::ElseIf | Gap::Else | Gap::End => None,
    }
}

fn merged(all: Vec<Previews>) -> Previews {
    let linked = BTreeSet::from_iter(all.iter().flat_map(|it| &it.renders).filter(|it| it.is_linked).map(|it| it.file));
    let mut whole = Previews::default();
    for part in all {
        for render in part.renders.into_iter().filter(|it| it.is_linked || !linked.contains(&it.file)) {
            if !whole.renders.contains(&render) {
                whole.renders.push(render);
            }
        }
        whole.used_overrides.extend(part.used_overrides);
        whole.environments.extend(part.environments);
    }
    whole
}
