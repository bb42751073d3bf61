//! Renders one chart.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use renderlint_parser::ast::{Name, Template};
use renderlint_parser::go::{self, Options};
use renderlint_parser::yaml::{Node, Schema};
use rustc_hash::FxHashMap;

use super::charts::{Chart, Charts, is_partial};
use super::confirm::Trials;
use super::deployed::Deployed;
use super::environments::Environment;
use super::functions::{ARGUMENTS, ENGINE, removed};
use super::hooks;
use super::names::Uses;
use super::renders::{Reading, Render};
use super::values::{Values, part_for};
use super::{faults, files, objects, preview, references};
use crate::cache_key::CacheKey;
use crate::formats::KUBERNETES;
use crate::interpreter::{Call, FieldRead, Interpreter, Scope};
use crate::libraries::go::{Named, SPRIG_ARGUMENTS, check_functions, render_for};
use crate::paths::{below, has_extension};
use crate::site::{Alike, Documentation, Exact, Manual, Sink, Site};
use crate::tracker::{Focus, Outline, Program, Tracker, parsed_template};
use crate::unit::Unit;
use crate::value::{Kind, Piece, Reach, Shape, Spot, Standing, Value};
use crate::{Dialect, File, FileId, Location, Related, TemplateSummary};

pub(super) struct Run<'a> {
    unit: &'a Tracker<'a>,
    charts: &'a Charts,
    chart: &'a Chart,
    /// What the values start from, in place of the defaults.
    environment: Option<Environment<'a>>,
    named: Named,
    reading: Reading,
    uses: Uses,
    templated: RefCell<FxHashMap<Location, Node>>,
    /// The strings that `tpl` is running. One that reaches itself is not run again.
    expanding: RefCell<Vec<Option<Location>>>,
    /// The calls that take a whole template's text, as a checksum annotation does.
    includers: RefCell<Vec<(Name, Location)>>,
}

fn program(unit: &Tracker<'_>, file: FileId) -> Option<Program> {
    unit.program(file, Dialect::Go, Options::default(), |source| go::parse(source, &Options::default()))
}

fn parsed(file: &File) -> Arc<Template> {
    parsed_template(file, Dialect::Go, Options::default(), |source| go::parse(source, &Options::default()))
}

fn outline(file: &File) -> Option<Outline> {
    let template = parsed(file);
    Some(Outline::of_code(go::extents(&template), Some(template.tags.clone())))
}

impl<'a> Run<'a> {
    pub fn new(unit: &'a Tracker<'a>, charts: &'a Charts, chart: &'a Chart) -> Self {
        let (named, reading, uses, templated, expanding, includers) = Default::default();
        let chosen = unit.policy.settings.environment.as_deref();
        let environment = chosen.and_then(|name| charts.environments(chart).into_iter().find(|it| it.name() == name));
        let mut run = Self { unit, charts, chart, environment, named, reading, uses, templated, expanding, includers };
        // Their own charts report what is wrong with them.
        for &file in charts.in_reach(chart).into_iter().flat_map(|other| &other.partials) {
            let template = parsed(unit.part_of(file));
            unit.index(file, outline, ());
            unit.note_template(TemplateSummary::new(file, Dialect::Go, template.tags.clone()));
            run.named.add(None, &Program { template, file, dialect: Some(Dialect::Go) });
        }
        // Of two definitions, Helm keeps the one in the file that sorts first.
        for program in chart.templates.iter().rev().filter_map(|&file| program(unit, file)) {
            run.named.add(Some(&run.name_of(program.file)), &program);
        }
        run
    }

    pub fn within(self, environment: Option<&Environment<'a>>) -> Self {
        Self { environment: environment.cloned().or(self.environment), ..self }
    }

    fn path(&self, file: FileId) -> &'a str {
        self.unit.path(file)
    }

    fn name_of(&self, file: FileId) -> Name {
        let path = below(self.path(file), &self.chart.directory).and_then(|path| below(path, "templates"));
        format!("{}/{}", objects::base_path(self.chart), path.unwrap_or_default()).into()
    }

    fn values(&self) -> Values<'_> {
        Values {
            unit: self.unit,
            charts: self.charts,
            environment: self.environment.as_ref(),
            templated: &self.templated,
        }
    }

    fn programs(&self) -> impl Iterator<Item = Program> {
        self.chart.templates.iter().filter_map(|&file| program(self.unit, file))
    }

    pub fn render(&self, unit: &Unit<'_>) {
        if let Some(given) = unit.overridden("") {
            let outputs = self.render_exactly(&Value::of_data(given, unit.policy));
            return outputs
                .into_iter()
                .for_each(|(file, output)| unit.add_site(self.site(file, output, self.environment.as_ref())));
        }
        unit.set_root(self.chart.manifest.map(|_| self.chart.directory.as_str().into()));
        let values = self.values().of(self.chart);
        let root = objects::root(unit, self.chart, values.clone());
        for program in self.programs() {
            let is_partial = is_partial(self.path(program.file));
            if self.chart.is_library || is_partial && self.chart.manifest.is_none() {
                let interpreter = Interpreter::new(self.unit, &ENGINE, self, program.file);
                // What their callers pass is unknown, so nothing is missing.
                unit.traced(|| {
                    unit.if_unlinked(program.file, || self.render_definitions(unit, &interpreter, &program, &root))
                });
            }
            if !self.chart.is_library && is_partial {
                unit.enter(&program);
            }
            if self.chart.manifest.is_some() && !unit.is_query() && !unit.leaves_out(program.file) {
                check_functions(unit, &ENGINE, &program, removed);
            }
        }
        let (environments, renders) = self.renders(values);
        let by_default = || renders.iter().filter(|render| render.environment.is_none());
        let ((), trace) = unit.traced(|| {
            for render in by_default() {
                render.trace.bad_names.iter().for_each(|bad| unit.add_bad_name(bad.clone()));
                render.trace.stops.iter().for_each(|stop| unit.add_stop(stop.clone()));
            }
        });
        if self.chart.manifest.is_some() && !self.chart.is_library && !unit.is_query() {
            let is_broken = self.programs().any(|program| !program.template.errors.is_empty());
            let templates = (!is_broken).then(|| self.named.names());
            let deployed = Deployed { environments: &environments, renders: &renders };
            faults::report(&self.values(), self.chart, &self.uses, &trace, &deployed, templates.as_deref());
        }
        trace.stops.into_iter().for_each(|stop| unit.add_stop(stop));
        for Render { file, environment, alike, output, .. } in renders {
            let environment = environment.map(|index| &environments[index].0);
            let alike = alike.into_iter().filter(|_| environment.is_some());
            let alike =
                alike.map(|(index, places)| Alike { environment: environments[index].0.name().clone(), places });
            unit.add_site(Site {
                environment: environment.map(|it| it.name().clone()),
                alike: alike.collect(),
                ..self.site(file, output, environment)
            });
        }
    }

    /// The environments that install the chart, each with what it gives, and the renders with `defaults` and with
    /// those.
    fn renders(&self, defaults: Value) -> (Vec<(Environment<'a>, Value)>, Vec<Render>) {
        let has_all = self.unit.policy.settings.environment.is_none() && !self.chart.is_library;
        let has_all = has_all && !matches!(self.unit.focus(), Some(Focus::Probe(_) | Focus::Sites(_)));
        let all = if has_all { self.charts.environments(self.chart) } else { Vec::new() };
        self.reading.is_on.set(!all.is_empty());
        let mut by_file = Vec::from_iter(self.manifests().map(|file| (file, Vec::<Render>::new())));
        let mut add = |environment: Option<usize>, values: Value| {
            let root = objects::root(self.unit, self.chart, values.clone());
            for (file, renders) in &mut by_file {
                // Values that behave alike are still shown apart.
                let mut earlier = renders.iter_mut().filter(|_| !matches!(self.unit.focus(), Some(Focus::Point(_))));
                let alike = earlier.find_map(|it| Some(((environment?, self.reading.likeness(it, &values)?), it)));
                if let Some((alike, render)) = alike {
                    render.alike.push(alike);
                    continue;
                }
                let (output, trace) = self.unit.traced(|| self.output(*file, &root));
                let (file, read, values) = (*file, self.reading.take(), values.clone());
                renders.extend(output.map(|output| Render {
                    file,
                    environment,
                    alike: Vec::new(),
                    output,
                    trace,
                    values,
                    read,
                }));
            }
        };
        add(None, defaults);
        let (values, mut environments) = (self.values(), Vec::new());
        for environment in all {
            let given = values.given_by(environment.release);
            if values.is_enabled(self.chart, &environment, &given) {
                let own = values.in_environment(self.chart, &environment, &given);
                let name = Some(environment.name().clone()).filter(|_| self.unit.is_query());
                self.unit.in_environment(name, || add(Some(environments.len()), values.refined(self.chart, &own)));
                let given = part_for(&given, &environment.keys());
                environments.push((environment, given));
            }
        }
        (environments, by_file.into_iter().flat_map(|(_, renders)| renders).collect())
    }

    /// What each template writes with these settings over the defaults.
    pub fn render_exactly(&self, settings: &Value) -> Vec<(FileId, Value)> {
        self.outputs(&objects::root(self.unit, self.chart, self.values().with(self.chart, settings)))
    }

    fn outputs(&self, root: &Value) -> Vec<(FileId, Value)> {
        self.manifests().filter_map(|file| Some((file, self.output(file, root)?))).collect()
    }

    /// The templates that Helm writes something for.
    fn manifests(&self) -> impl Iterator<Item = FileId> {
        let is_manifest = |file: &FileId| !self.chart.is_library && !is_partial(self.path(*file));
        let asked = self.unit.focus().and_then(Focus::file).filter(|_| self.unit.is_query());
        let asked = asked.filter(|file| self.chart.templates.contains(file) && is_manifest(file));
        let files = self.programs().map(|program| program.file);
        files.filter(move |file| is_manifest(file) && asked.is_none_or(|asked| asked == *file))
    }

    fn output(&self, file: FileId, root: &Value) -> Option<Value> {
        let (interpreter, name) = (Interpreter::new(self.unit, &ENGINE, self, file), self.name_of(file));
        let root = &objects::in_template(self.unit, root, &name);
        let output =
            || self.reading.of_template(&Value::str(name.clone()), || self.named.output(&interpreter, &name, root));
        self.unit.optional(file, output)?
    }

    /// For named templates with no known caller.
    fn render_definitions(&self, unit: &Unit<'_>, interpreter: &Interpreter<'_>, program: &Program, root: &Value) {
        self.unit.enter(program);
        let dot = root.with_field(None, &Value::unknown(Kind::Any));
        for output in go::definitions(&program.template)
            .filter_map(|function| self.named.output(interpreter, &function.name, &dot))
        {
            unit.add_site(Site { template: Some(program.file), ..Site::new(&ENGINE, output, Sink::Data) });
        }
    }

    fn site(&self, file: FileId, output: Value, environment: Option<&Environment<'_>>) -> Site {
        let is_one_off = hooks::is_one_off(self.unit, &output);
        let site = |sink| Site { template: Some(file), ..Site::new(&ENGINE, output, sink) };
        if self.path(file).ends_with("NOTES.txt") {
            let notes = Sink::Exposed("the release notes, which Helm prints on every install and upgrade");
            return Site { keeps_first: true, ..site(notes) };
        }
        let (name, includers) = (self.name_of(file), self.includers.borrow());
        let checksums = includers.iter().filter(|(included, _)| *included == name);
        Site {
            format: Some(&KUBERNETES),
            documentation: Some(self.documentation()),
            keeps_first: is_one_off,
            exact: self.exact(file, environment),
            on_change: checksums
                .map(|&(_, at)| Related { at, message: "each change rolls these pods".to_owned() })
                .collect(),
            ..site(Sink::Document("the cluster"))
        }
    }

    fn exact(&self, file: FileId, environment: Option<&Environment<'_>>) -> Option<Exact> {
        let index = self.charts.all.iter().position(|chart| std::ptr::eq(chart, self.chart))?;
        let charts = Charts { all: self.charts.all.clone(), ..Charts::default() };
        let environment = environment.map(CacheKey::of);
        Some(Rc::new(move |unit: &Tracker<'_>, reach: &mut Reach| {
            let (all, trials) =
                (charts.environments(&charts.all[index]), Trials::new(unit, &charts, &charts.all[index]));
            let own = environment.as_ref().and_then(|key| all.iter().find(|it| CacheKey::of(it) == *key));
            let rendered = own.into_iter().fold(trials, Trials::within).complete(reach)?;
            rendered.outputs.iter().find(|(own, _)| *own == file).map(|(_, output)| output.clone())
        }))
    }

    fn documentation(&self) -> Documentation {
        let (unit, directory) = (self.unit, &self.chart.directory);
        let mut files = Vec::from_iter(self.chart.values.iter().map(|&file| (file, Manual::Defaults)));
        for (name, manual) in [("README.md", Manual::Readme), ("values.schema.json", Manual::Schema)] {
            files.extend(unit.find(&format!("{directory}/{name}")).map(|file| (file.id(), manual)));
        }
        let tests = unit.under(&format!("{directory}/ci")).filter(|file| has_extension(file.path(), &["yaml", "yml"]));
        files.extend(tests.map(|file| (file.id(), Manual::TestValues)));
        // `{{workflow.name}}` is for another program, and an action is for `tpl`.
        let is_template =
            |text: &str| text.split("{{").skip(1).any(|action| action.contains(['$', ' ']) || action.starts_with('.'));
        Documentation { files, schema: Schema::Go, is_template }
    }

    /// The value with each string that holds actions rendered. `None` when it has no such string.
    fn expanded(&self, interpreter: &Interpreter<'_>, value: &Value, call: &Call) -> Option<Value> {
        if !self.unit.spend(1, Location { file: interpreter.file(), span: Default::default() }) {
            return None;
        }
        let inner = |part: &Value| self.expanded(interpreter, part, call);
        let all = |parts: &mut dyn Iterator<Item = &Value>| {
            let parts: Vec<_> = parts.map(|part| (part, inner(part))).collect();
            let is_changed = parts.iter().any(|(_, new)| new.is_some());
            is_changed
                .then(|| parts.into_iter().map(|(old, new)| new.unwrap_or_else(|| old.clone())).collect::<Vec<_>>())
        };
        let changed = match value.shape() {
            Shape::Str(text) if text.contains("{{") => match self.program_of(value) {
                Some(program) => {
                    self.expanding.borrow_mut().push(value.facts().origin);
                    let output = render_for(interpreter, &program, call);
                    self.expanding.borrow_mut().pop();
                    output
                }
                None => return Some(value.reshaped(Shape::Unknown(Kind::Text)).weakened(Standing::Vague)),
            },
            Shape::OneOf(values) => return all(&mut values.iter()).map(Value::one_of),
            Shape::Escaped(escaped) => {
                inner(&escaped.inner)?.escaped(escaped.escape.clone(), escaped.call, escaped.operand)
            }
            Shape::List(list) => Value::list(all(&mut list.items.iter())?, list.rest.clone()),
            Shape::Map(map) => {
                let values = all(&mut map.entries.iter().map(|(_, value)| value))?;
                Value::map(map.entries.iter().map(|(key, _)| key.clone()).zip(values).collect(), map.rest.clone())
            }
            Shape::Text(text) if text.is_output || matches!(text.pieces[..], [Piece::Hole(_)]) => {
                let mut is_changed = false;
                let pieces = Piece::refilled(&text.pieces, |hole| {
                    inner(&hole.value).inspect(|_| is_changed = true).unwrap_or_else(|| hole.value.clone())
                });
                is_changed.then(|| Value::output(pieces))?
            }
            _ => return None,
        };
        Some(value.reshaped(changed.shape().clone()))
    }

    /// A string can be run only where it stands in a file as it is, since its findings need places.
    fn program_of(&self, string: &Value) -> Option<Program> {
        let at = string.facts().origin.filter(|at| !self.expanding.borrow().contains(&Some(*at)))?;
        let file = self.unit.file(at.file);
        let text = string.constant()?;
        if at == files::whole(file) && text == file.text() {
            return program(self.unit, at.file);
        }
        let node = self.templated.borrow().get(&at).filter(|node| node.text() == Some(&text))?.clone();
        let parse =
            |text: &str| node.with_source(text, |source| go::parse(source, &Options::default())).unwrap_or_default();
        // One string of a map may open a block that the next one ends.
        Some(self.unit.inline(at.file, at.span, parse)).filter(|program| program.template.errors.is_empty())
    }
}

impl Scope for Run<'_> {
    fn fields(&self, _: &Interpreter<'_>, handle: &str) -> Vec<Name> {
        objects::fields_of(handle).iter().map(Name::new).collect()
    }

    fn template_names(&self, _: &Interpreter<'_>) -> Vec<Name> {
        self.named.names().into_iter().filter(|name| !name.contains("/templates/")).collect()
    }

    fn template_place(&self, name: &str) -> Option<Location> {
        self.named.place_of(name)
    }

    fn says_nothing(&self, name: &str, value: &Value) -> bool {
        references::says_nothing(name) || references::is_key_of_map(name, value)
    }

    fn field(&self, _: &mut Interpreter<'_>, handle: &str, key: &Value, spot: Spot) -> Option<Value> {
        objects::field(handle, &key.constant()?, spot)
    }

    fn method(&self, interpreter: &Interpreter<'_>, map: &Value, name: &str) -> Option<Value> {
        preview::method(interpreter, map, name)
    }

    fn field_read(&self, interpreter: &Interpreter<'_>, read: &FieldRead<'_>) {
        self.uses.field_read(interpreter, read);
        self.reading.field_read(read);
    }

    fn call(&self, interpreter: &mut Interpreter<'_>, call: &Call) -> Option<Value> {
        [&SPRIG_ARGUMENTS, &ARGUMENTS].iter().for_each(|arguments| arguments.check(interpreter, call));
        self.uses.call(interpreter, call);
        self.reading.call(call);
        match (call.name.as_str(), &call.arguments[..]) {
            ("include" | "template", [name, ..]) => {
                let file = name.constant().filter(|name| name.contains("/templates/"));
                self.includers.borrow_mut().extend(file.map(|name| (name, call.spot.at)));
                self.named.check_name(interpreter, call);
                Some(self.reading.of_template(name, || self.named.call(interpreter, call)))
            }
            ("APIVersions.Has", [name]) => name.constant().map(|name| objects::has_api(&name)),
            ("tpl", [_, _]) if self.unit.is_preview() => Some(preview::tpl(interpreter, call)),
            ("tpl", [text, _]) => {
                // It refuses a collection, so a string is what it gets.
                let strings = text.alternatives().iter().filter(|it| !matches!(it.kind(), Kind::List | Kind::Map));
                let strings: Vec<Value> = strings.cloned().collect();
                if strings.is_empty() {
                    return Some(Value::derived(Kind::Text, [text]));
                }
                let text = Value::one_of(strings);
                Some(self.expanded(interpreter, &text, call).unwrap_or(text))
            }
            (name, _) => Some(files::call(self.unit, self.chart, name.strip_prefix("Files.")?, call)),
        }
    }
}
