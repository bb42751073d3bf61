//! What templates render to with today's data.

use std::collections::BTreeSet;

use rayon::prelude::*;

use super::loaded::{Analysed, Loaded};
use super::{Analyzer, projects};
use crate::engine::print::{Gap, Placeholder, Printer, concealed, rewritten};
use crate::evidence::names;
use crate::hosts::{HOSTS, Project};
use crate::paths::file_name;
use crate::policy::Policy;
use crate::site::{Sink, Site};
use crate::tracker::Problem;
use crate::unit::Unit;
use crate::{FileId, Heuristic, Location, Preview, Previews, Related, Settings, Snapshot};

/// These keep the findings few, at the price of a value that is taken for no secret or for a blank.
const LENIENT: [Heuristic; 2] = [Heuristic::PlainValue, Heuristic::PlaceholderValue];

impl Analyzer {
    /// Each render of these templates. `overrides` is a map that is laid over the project's data.
    pub fn preview(
        &mut self,
        snapshot: &Snapshot,
        settings: &Settings,
        files: &BTreeSet<FileId>,
        overrides: &serde_json::Value,
    ) -> Previews {
        let mut strict = settings.clone();
        strict.without_heuristics.extend(LENIENT);
        let mut policy = Policy::new(&strict);
        policy.overrides = Some(overrides.clone());
        let unit = || Unit::new(snapshot, &policy, None);
        let render = |(project, index): (&dyn Project, usize)| {
            let mut previews = of_unit(unit(), snapshot, files, &|unit| project.run(index, unit));
            previews.environments.extend(project.environments(index, &unit()).into_iter().map(String::from));
            previews
        };

        // Where the loading tells who renders each file, the rest of the project need not be analysed.
        let usual = Policy::new(settings);
        let loaded = Vec::from_par_iter(HOSTS.par_iter().map(|host| Some(Loaded::new(host, snapshot, &usual))));
        let owner =
            |&file: &FileId| projects(&loaded).enumerate().find_map(|(at, it)| Some((at, it.project.owner(file)?)));
        if let Some(owners) = files.iter().map(owner).collect::<Option<BTreeSet<_>>>() {
            let all = Vec::from_iter(projects(&loaded));
            return merged(owners.into_par_iter().map(|(at, index)| render((&*all[at].project, index))).collect());
        }
        self.policy = Some(self.refresh(snapshot, settings, None));
        let mut all = Vec::new();
        for Analysed { project, units } in projects(&self.hosts) {
            let has_read = |index: &usize| units[*index].iter().any(|it| files.iter().any(|&file| it.has_read(file)));
            all.par_extend((0..units.len()).into_par_iter().filter(has_read).map(|index| render((&**project, index))));
        }
        for (&id, (host, _)) in self.lone.analysed.iter().filter(|(id, _)| files.contains(id)) {
            all.push(of_unit(unit().lone(), snapshot, files, &|unit| (host.analyse_alone)(unit, id)));
        }
        merged(all)
    }
}

fn of_unit(unit: Unit<'_>, snapshot: &Snapshot, files: &BTreeSet<FileId>, run: &dyn Fn(&Unit<'_>)) -> Previews {
    run(&unit);
    let parts = unit.take_parts().into_iter().map(|part| (Some(part.key), part.record));
    let mut renders = Vec::new();
    for (key, record) in parts.chain([(None, unit.take_record())]) {
        for placed in unit.take_sites(key) {
            let Some(file) = placed.site.template.filter(|file| files.contains(file)) else { continue };
            let mut preview = of_site(&placed.site, file, snapshot, &unit);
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
        let (shown, message) = worded(mark, site.engine.title, depth > 0);
        if let Some(message) = message {
            let note = Related { at: mark.at.filter(is_place).unwrap_or(Location::start_of(file)), message };
            if !notes.contains(&note) {
                notes.push(note);
            }
        }
        shown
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

/// What stands in the text, and what is said beside it.
fn worded(mark: Placeholder<'_>, host: &str, is_in_doubt: bool) -> (String, Option<String>) {
    let labelled =
        |word: &str| if mark.name.is_empty() { format!("«{word}»") } else { format!("«{word} {}»", mark.name) };
    let subject = if mark.name.is_empty() { "this".to_owned() } else { format!("`{}`", mark.name) };
    let refuses = format!("{host} {} the render", if is_in_doubt { "may refuse" } else { "refuses" });
    match mark.gap {
        Gap::Secret => ("«secret»".into(), None),
        Gap::Unknown => (labelled("unknown"), None),
        Gap::Undefined => (labelled("undefined"), Some(format!("{refuses}: nothing defines {subject}"))),
        Gap::Refused => (String::new(), Some(format!("{refuses} at {subject}"))),
        Gap::If => ("«if»".into(), Some("this condition is unknown, so each arm is shown".into())),
        Gap::ElseIf => ("«else if»".into(), None),
        Gap::Else => ("«else»".into(), None),
        Gap::For => ("«for»".into(), Some("the items are unknown, so one pass is shown".into())),
        Gap::End => ("«end»".into(), None),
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
