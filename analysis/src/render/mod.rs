//! One render site, made ready for the rules: its format, where each hole lands, and what reaches the output.

mod blocks;
mod built;
mod carry;
mod cases;
mod destination;
mod documented;
mod flows;
mod landed;
mod meant_raw;
mod probes;
mod sampled;
mod samples;
mod structure;

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeSet;
use std::rc::Rc;

use renderlint_parser::ast::Name;

use crate::layout::{Layout, Placed, Planner};
pub(crate) use blocks::{Block, Misfit, misfits};
pub(crate) use carry::{Around, Outcome, carry, carry_through, excerpt};
pub(crate) use cases::{Case, cases};
pub(crate) use documented::{Documented, is_blank};
pub(crate) use flows::{Flows, ReadUse, SecretUse};
pub(crate) use landed::Landed;
pub(crate) use probes::{ALL_PROBES, made_up};
pub(crate) use sampled::{Sampled, sampled};
pub(crate) use samples::Sample;
pub(crate) use structure::{Flaw, KnownFlaws, flaws};

use crate::escape::Escape;
use crate::evidence::{Evidence, Heuristic, Strength, names};
use crate::formats::{self, Clues, Detected, Format, Wants};
use crate::paths::{file_name, has_extension, parent};
use crate::site::{Sink, Site, Step};
use crate::source::Subject;
use crate::tracker::{Record, Tracker};
use crate::value::{Piece, Secret, Shape, Value};
use crate::{File, FileId, Location, Related, limits};

pub(crate) struct Render<'r> {
    pub unit: &'r Tracker<'r>,
    pub site: &'r Site,
    /// What the host does after this render.
    pub later_steps: &'r [Step],
    /// What the code has run into on the way here.
    pub record: Option<&'r Record>,
    pub format: Option<Detected>,
    /// Each hole that is worth judging comes at least once.
    pub landed: Vec<Landed>,
    /// Indices of `landed`, in the order of their tags.
    by_tag: OnceCell<BTreeSet<(Location, usize)>>,
    pub flows: Flows,
    pub documented: Option<Documented<'r>>,
    /// The files whose text is in the output.
    pub files: Vec<FileId>,
    /// For `inspect`: the heuristics that gave or withheld a finding, each with its tag.
    pub applied: Option<RefCell<Vec<(Location, Heuristic)>>>,
}

impl<'r> Render<'r> {
    /// With `every_hole`, also those of which nothing is known are landed, and the heuristics that apply are noted.
    pub fn new(unit: &'r Tracker<'r>, site: &'r Site, later_steps: &'r [Step], every_hole: bool) -> Self {
        let mut planner = Planner::new(&site.output, site.at, every_hole || unit.policy.settings.strict);
        let documented = site.documentation.as_ref().map(|documentation| Documented::new(unit, documentation));
        planner.judges_settings = documented.is_some();
        let first = planner.next();
        let format = detect(unit, site, first.as_ref().map_or("", |layout| &layout.text));
        let (landed, by_tag, files) = Default::default();
        let (flows, applied) = (Flows::of(&site.output), every_hole.then(RefCell::default));
        let mut render =
            Self { unit, site, later_steps, record: None, format, landed, by_tag, flows, documented, files, applied };
        let mut secrets = std::mem::take(&mut render.flows.secrets);
        if secrets.iter().all(|used| used.secret.why.strength() == Strength::Guessed)
            && let Some(named) = destination::secret(unit, site)
        {
            secrets = vec![named];
        }
        secrets.retain(|used| {
            used.secret.why.heuristic().is_none_or(|heuristic| unit.policy.uses(heuristic))
                && !render.is_disproved(&used.secret, used.hole.tag, &used.before)
                && !render.is_path_of_key(used)
        });
        render.flows.secrets = secrets;
        for layout in first.into_iter().chain(planner) {
            render.files.extend(&layout.files);
            render.land(layout, format);
        }
        for (file, name, dormant) in render.landed.iter().filter_map(encoded_file).collect::<Vec<_>>() {
            let mut format = None;
            for mut layout in Planner::new(&file, site.at, every_hole || unit.policy.settings.strict) {
                let clues = Clues { destination: Some(&name), content: &layout.text, ..Clues::default() };
                format = format.or_else(|| formats::detect(&clues));
                layout.holes.iter_mut().for_each(|placed| placed.dormant |= dormant);
                render.land(layout, format);
            }
        }
        render.flows.limits.iter().for_each(|(limit, at)| unit.past(limit, *at));
        for (string, format) in std::mem::take(&mut render.flows.built.strings) {
            render.land_string(&string, format);
        }
        render
    }

    fn land_string(&mut self, string: &Value, format: &'static Format) {
        // A value from a data file has no hole of its own, so it is judged where it is written.
        let (at, first) = (string.subject().facts().origin.or(self.site.at), self.landed.len());
        for layout in Planner::of_string(string, at) {
            self.land(layout, Some(Detected { format, why: Evidence::Embedded }));
        }
        self.landed[first..].iter_mut().for_each(|landed| landed.is_data = !matches!(string.shape(), Shape::Text(_)));
    }

    fn land(&mut self, layout: Layout, detected: Option<Detected>) {
        layout.report_limit(self.unit);
        if !layout.holes.iter().any(|placed| placed.is_new) {
            return;
        }
        let locate = |format| formats::locate_within_limit(format, &layout.text, layout.holes.len());
        let (mut layers, is_whole) = detected.map_or((Vec::new(), true), |it| locate(it.format));
        if !is_whole {
            self.unit.past(limits::NESTED_FORMATS, layout.holes[0].hole.tag);
        }
        let layout = Rc::new(layout);
        for index in (0..layout.holes.len()).filter(|&index| layout.holes[index].is_new) {
            let layers = layers.get_mut(index).map(std::mem::take).unwrap_or_default();
            let landed = Landed {
                layout: layout.clone(),
                index,
                layers,
                format_evidence: detected.map(|it| it.why),
                is_data: false,
            };
            if landed.layers.iter().any(|layer| excerpt(&layer.token, landed.mark()).is_none()) {
                self.unit.past(limits::TOKEN_BYTES, landed.placed().hole.tag);
            }
            self.landed.push(landed);
        }
    }

    /// Each place where a tag lands.
    pub fn landings(&self, tag: Location) -> impl Iterator<Item = &Landed> {
        let all = self.by_tag.get_or_init(|| self.landed.iter().map(|it| it.placed().hole.tag).zip(0..).collect());
        all.range((tag, 0)..(tag, usize::MAX)).map(|&(_, index)| &self.landed[index])
    }

    pub fn format(&self) -> Option<&'static Format> {
        self.format.as_ref().map(|detected| detected.format)
    }

    pub fn file(&self, id: FileId) -> &'r File {
        self.unit.part_of(id)
    }

    pub fn source(&self, at: Location) -> &'r str {
        self.file(at.file).text().get(at.span.range()).unwrap_or_default()
    }

    /// Whether a heuristic whose sign is seen at `tag` may be followed.
    pub fn applies(&self, heuristic: Heuristic, tag: Location) -> bool {
        let is_used = self.unit.policy.uses(heuristic);
        if let Some(applied) = self.applied.as_ref().filter(|_| is_used) {
            applied.borrow_mut().push((tag, heuristic));
        }
        is_used
    }

    /// A secret that is only inferred from its name is none where the setting around it takes a path or a name.
    pub fn is_disproved(&self, secret: &Secret, tag: Location, setting: &str) -> bool {
        secret.why == Evidence::Name
            && names::takes_reference(setting)
            && self.applies(Heuristic::ReferenceSetting, tag)
    }

    /// A key has several lines, so a bare word of a command that is named like one is its path.
    fn is_path_of_key(&self, used: &SecretUse) -> bool {
        let (facts, whole) = (used.part.facts(), &used.hole.value);
        let is_bare = used.before.ends_with([' ', '='])
            && !used.before.ends_with("echo ")
            && matches!(whole.shape(), Shape::Undefined | Shape::Unknown(_) | Shape::OneOf(_));
        let follows_option = |name: &Name| {
            let before = |text: &String| text.split_once(&format!("{{{name}}}")).map(|it| names::ends_in_option(it.0));
            whole.patterns().iter().find_map(before) == Some(true)
        };
        (used.secret.why, facts.meaning) == (Evidence::Name, names::Meaning::SecretLines)
            && self.site.log.is_some()
            && (is_bare || facts.name.as_ref().is_some_and(follows_option))
            && self.applies(Heuristic::ReferenceSetting, used.hole.tag)
    }

    /// The value's name as the template writes it.
    pub fn name_of(&self, value: &Value) -> Subject {
        let part = match value.subject().shape() {
            Shape::Text(_) if value.subject().facts().name.is_none() => {
                value.secret_part().cloned().or_else(|| cases(value).into_iter().next().map(|case| case.leaf))
            }
            _ => None,
        };
        let subject = part.as_ref().unwrap_or(value).subject();
        let facts = subject.facts();
        let written = subject
            .used_at()
            .map(|at| self.source(at))
            .filter(|text| !text.is_empty() && text.len() <= 80 && !text.contains(['\n', '(', '{', '`']))
            // A call without parentheses may have a secret among its arguments.
            .filter(|text| !text.contains([' ', ',']) || !text.contains(['"', '\'']))
            .filter(|text| {
                facts.secret.is_none() || facts.name.as_ref().is_none_or(|name| text.contains(name.as_str()))
            });
        let setting = || value.subject().setting().map(ToString::to_string);
        Subject(written.or(facts.name.as_deref()).map(str::to_owned).or_else(setting))
    }

    /// The task or resource, and what it does with the text.
    pub fn written(&self) -> Option<Related> {
        Some(Related { at: self.site.at?, message: self.site.sink.to_string() })
    }
}

/// A template's output that the consumer decodes into a file, the file's name, and whether it is dormant.
fn encoded_file(landed: &Landed) -> Option<(Value, String, bool)> {
    let layer = landed.layers.first().filter(|layer| layer.wants == Wants::Base64 && layer.key.contains('.'))?;
    let is_file = |case: &Case| {
        case.steps().find(|step| !step.is_layout()) == Some(&Escape::Base64)
            && matches!(case.leaf.shape(), Shape::Text(text) if text.is_output)
    };
    let case = cases(&landed.placed().hole.value).into_iter().find(is_file)?;
    Some((case.leaf, layer.key.clone(), landed.placed().dormant))
}

/// Whether an env file sets Compose's own variables, or is a `.env` whose template lies beside a Compose file.
fn is_for_compose(unit: &Tracker<'_>, destination: Option<&str>, template: Option<&str>, content: &str) -> bool {
    let is_beside_one = |template| {
        let is_one = |path| parent(path) == parent(template) && file_name(path).contains("compose.y");
        unit.under(parent(template)).any(|file| is_one(file.path()))
    };
    destination.is_some_and(|path| file_name(path) == ".env")
        && (content.lines().any(|line| line.starts_with("COMPOSE_")) || template.is_some_and(is_beside_one))
}

/// Windows runs a command through no POSIX shell, and shows in the path of its program.
fn is_windows_command(command: &Value) -> bool {
    command.patterns().iter().any(|line| {
        let program = line.split_whitespace().next().unwrap_or_default().trim_matches('"');
        has_extension(program, &["exe", "bat", "cmd"])
            || !program.contains('=') && program.trim_matches('\\').contains('\\')
    })
}

fn detect(unit: &Tracker<'_>, site: &Site, content: &str) -> Option<Detected> {
    let template = site.template.map(|id| unit.path(id));
    if let Some(format) = template.and_then(|path| unit.policy.format_of(path)) {
        return Some(Detected { format, why: Evidence::ConfiguredFormat });
    }
    if let Some(format) = site.format {
        if format.id == formats::SHELL.id && is_windows_command(&site.output) {
            return None;
        }
        return Some(Detected { format, why: Evidence::Tool });
    }
    let destination = match &site.sink {
        Sink::File(file) => file.path.as_deref(),
        _ => None,
    };
    let detected = formats::detect(&Clues {
        destination,
        validator: site.validator.as_deref(),
        template,
        owner: site.owner.as_deref(),
        content,
    })?;
    if site.parsed_as.is_some_and(|format| format.id == detected.format.id) {
        return Some(Detected { why: Evidence::Parser, ..detected });
    }
    if detected.format.id == "env" && is_for_compose(unit, destination, template, content) {
        return Some(Detected { format: &formats::COMPOSE_ENV, why: Evidence::Dialect });
    }
    if site.is_lone && detected.why == Evidence::TemplateName {
        return Some(Detected { why: Evidence::LoneName, ..detected });
    }
    let pieces = if let Shape::Text(text) = site.output.shape() { &text.pieces[..] } else { &[] };
    let refutes = |piece: &Piece| matches!(piece, Piece::Literal(text, _) if formats::refutes(text, detected.format));
    (detected.why != Evidence::Shape || !pieces.iter().any(refutes)).then_some(detected)
}
