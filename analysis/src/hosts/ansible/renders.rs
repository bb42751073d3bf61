//! Tasks that write a template or inline text to a file.

use std::hash::{Hash, Hasher};
use std::rc::Rc;

use renderlint_parser::jinja::{self, Options};
use rustc_hash::FxHasher;

use super::alone;
use super::arguments::{Argument, Module};
use super::config::boolean;
use super::datum::Datum;
use super::frame::{Context, Frame, Subject};
use super::functions::{ENGINE, PLAIN_JINJA};
use super::memory::Basis;
use super::modules::{Editing, MODULES, Style, Writer};
use super::search::is_open;
use crate::escape::Escape;
use crate::interpreter::{Interpreter, Truth};
use crate::libraries::jinja::has_tags;
use crate::resources::texts;
use crate::site::{Sink, Site};
use crate::tracker::Program;
use crate::value::{Arm, Ask, Branch, Condition, Hole, Kind, Piece, Reads, Repeat, Shape, Source, Spot, Value};
use crate::{Dialect, File, FileId, Location, limits};

const STRIPS: &str = "lstrip_blocks";

/// A template that fits a `src` with unknown parts. It is rendered only if no task names it outright.
pub(super) struct Guess {
    file: FileId,
    frame: Rc<Frame>,
    module: Module,
    writer: Writer,
}

/// An earlier render, which a later pass of the loop may only repeat.
pub(super) struct Rendered {
    /// `None` when even the same output has to be judged again.
    basis: Option<Basis>,
    /// That of its frame, unless it looked something up by a name.
    behaviour: Option<u64>,
    file_name: Option<String>,
    steps: u64,
}

/// What a task writes, and when it runs.
pub(super) struct Output {
    pub truth: Truth,
    pub reached: Condition,
    pub value: Value,
}

/// Jinja's settings, as a task or lookup changes them.
pub(super) fn options(given: impl Fn(&str) -> Option<Value>) -> Options {
    let mut options = Options::ansible();
    for (name, switch) in [("trim_blocks", &mut options.trim_blocks), (STRIPS, &mut options.lstrip_blocks)] {
        *switch = given(name).and_then(|value| super::config::switch(&value)).unwrap_or(*switch);
    }
    let delimiters = [
        ("block_start_string", &mut options.block_start_string),
        ("block_end_string", &mut options.block_end_string),
        ("variable_start_string", &mut options.variable_start_string),
        ("variable_end_string", &mut options.variable_end_string),
        ("comment_start_string", &mut options.comment_start_string),
        ("comment_end_string", &mut options.comment_end_string),
    ];
    for (name, delimiter) in delimiters {
        if let Some(text) = given(name).and_then(|value| value.constant()).filter(|text| !text.is_empty()) {
            *delimiter = text;
        }
    }
    options
}

/// `copy` writes a list or map as JSON.
fn as_content(output: Value) -> Value {
    let Shape::Text(text) = output.shape() else { return output };
    let [Piece::Hole(hole)] = &text.pieces[..] else { return output };
    let value = hole.value.each(|value| match value.kind() {
        Kind::List | Kind::Map => value.escaped(Escape::JSON, hole.spot, hole.spot),
        _ => value.clone(),
    });
    Value::output(vec![Piece::Hole(Rc::new(Hole { value, ..**hole }))])
}

/// The output of a task that today's data does not reach.
fn dormant(output: Value, condition: Condition, at: Location) -> Value {
    let Shape::Text(text) = output.shape() else { return output };
    let arms = vec![Arm { pieces: text.pieces.clone(), condition, dormant: true }];
    Value::output(vec![Piece::Branch(Rc::new(Branch { arms, reads: Reads::default(), at }))])
}

impl Context<'_> {
    pub fn program(&self, file: FileId, options: &Options) -> Option<Program> {
        let options = Options { extensions: self.extensions(), ..options.clone() };
        self.run.unit.program(file, Dialect::Jinja, &options, |source| jinja::parse(source, &options))
    }

    /// A role that no play here runs is run with its user's configuration.
    pub fn extensions(&self) -> jinja::Extensions {
        let unknown = if self.run.plays.is_empty() { jinja::Extensions::ALL } else { Default::default() };
        self.run.config.map_or(unknown, |config| config.extensions)
    }

    /// The settings of the template that is being rendered.
    pub fn template_options(&self) -> Options {
        self.frames().find_map(|frame| frame.options.as_deref().cloned()).unwrap_or_else(Options::ansible)
    }

    pub fn owner(&self) -> Option<String> {
        self.roles().next().map(|role| self.run.repository.roles[role].name().to_owned())
    }

    pub fn render(&self, module: &Module, writer: &Writer) {
        let Some(source) = module.argument(&writer.source) else { return };
        if matches!(writer.style, Style::Content | Style::Fragment) {
            return self.render_inline(module, writer, &source);
        }
        let (unit, value) = (self.run.unit, self.evaluate(&source));
        let names = if value.kind() == Kind::List { value.any_item() } else { value };
        let names = names.each(|name| if name.kind() == Kind::Map { name.field("path") } else { name.clone() });
        let found = Vec::from_iter(names.patterns().into_iter().map(|name| (self.find_templates(&name), name)));
        if writer.style == Style::Template && unit.is_whole() && found.iter().all(|(files, _)| files.is_empty()) {
            self.check_missing(&self.interpreter(module.at.file), &names, source.at(unit));
        }
        for (files, name) in found {
            for file in files {
                let path = unit.path(file);
                if writer.style == Style::Custom && !path.contains("/templates/") && !super::alone::has_jinja_name(path)
                {
                    continue;
                }
                if is_open(&name) {
                    let (frame, module, writer) = (self.frame.clone(), module.clone(), writer.clone());
                    self.run.progress.guesses.borrow_mut().push(Guess { file, frame, module, writer });
                } else if names.constant().is_none() {
                    let (ask, at) = (Ask::Equals(Value::str(name.as_str())), source.at(unit));
                    let reached = Some(self.interpreter(at.file).asked(&names, &ask, at));
                    self.within(Frame { reached, ..Frame::default() }).render_file(file, module, writer);
                } else {
                    self.render_file(file, module, writer);
                }
            }
        }
    }

    pub fn render_guesses(&self) {
        for Guess { file, frame, module, writer } in self.run.progress.guesses.take() {
            if !self.run.unit.has_met(file) {
                let task = Context { run: self.run, frame };
                task.within(Frame { is_guess: true, ..Frame::default() }).render_file(file, &module, &writer);
            }
        }
    }

    fn render_file(&self, file: FileId, module: &Module, writer: &Writer) {
        self.run.unit.part((module.at, file), || self.render_once(file, module, writer));
    }

    /// Equal for frames that bind the same variables to values which behave alike.
    fn behaviour(&self) -> u64 {
        let mut hasher = FxHasher::default();
        for frame in self.frames() {
            (frame.vars.as_ref().map(Datum::at), frame.role).hash(&mut hasher);
            frame.values.iter().for_each(|(name, value)| (name, value.behaviour()).hash(&mut hasher));
        }
        hasher.finish()
    }

    /// Unless an earlier pass gave the same.
    fn render_once(&self, file: FileId, module: &Module, writer: &Writer) {
        let unit = self.run.unit;
        if let Some(source) = module.argument(&writer.source).filter(|source| unit.wants_links(source.datum.file)) {
            unit.link(source.at(unit), unit.entry(file).at(Default::default()));
        }
        let destination = self.destination(module, writer, Some(file));
        let file_name = destination.as_deref().map(|path| crate::paths::file_name(path).to_owned());
        let repeats = |earlier: &Rendered| {
            earlier.file_name == file_name && earlier.basis.as_ref().is_some_and(|basis| self.shares(basis))
        };
        let behaviour = self.behaviour();
        if let Some(earlier) = self.run.progress.rendered.borrow().get(&(file, module.at)) {
            let steps: u64 = earlier.iter().map(|rendered| rendered.steps).sum();
            let is_spent = earlier.len() >= limits::TASK_RENDERS || steps >= limits::TASK_STEPS;
            let is_alike = |earlier: &Rendered| earlier.behaviour == Some(behaviour);
            if earlier.iter().any(repeats) || is_spent && !unit.is_preview() && earlier.iter().any(is_alike) {
                return;
            }
            let bounds = [(limits::RENDERS, earlier.len() as u64), (limits::STEPS, steps)];
            if let Some((limit, _)) = bounds.into_iter().find(|(limit, used)| *used >= limit.most as u64) {
                return unit.past(limit, module.at);
            }
        }
        let (start, lookups) = (unit.spent(), unit.lookups());
        let options = options(|name| module.argument(name).map(|given| self.evaluate(&given)));
        let Some(program) = self.program(file, &options) else { return };
        let inside = self.within(Frame { file: Some(file), options: Some(Box::new(options)), ..Frame::default() });
        if !self.run.progress.rendered.borrow().contains_key(&(file, module.at)) {
            self.repeat_stops();
        }
        let mut basis = None;
        let output = inside.output(module, |interpreter| {
            let is_narrowed = interpreter.is_narrowed();
            let (used, output) = self.run.memory.tracking(|| interpreter.render(&program));
            // Who can read a secret differs from one destination to the next.
            basis = Some(used).filter(|_| !is_narrowed && !output.has_secret());
            output
        });
        if let Some(Output { truth, reached, value: output }) = output {
            let basis =
                basis.filter(|_| truth != Truth::Today(false) && module.argument("force newline_sequence").is_none());
            let behaviour = (unit.lookups() == lookups).then_some(behaviour);
            let rendered = Rendered { basis, behaviour, file_name, steps: unit.spent() - start };
            self.run.progress.rendered.borrow_mut().entry((file, module.at)).or_default().push(rendered);
            let output = self.merged_in_order(module, writer, output);
            unit.add_site(Site { reached, ..self.site(module, writer, output, Some(file), destination) });
        }
    }

    /// A module that takes several sources merges them, so the file depends on their order.
    fn merged_in_order(&self, module: &Module, writer: &Writer, output: Value) -> Value {
        let Some(source) = module.argument(&writer.source).filter(|_| writer.style == Style::Custom) else {
            return output;
        };
        let reads = self.evaluate(&source).items().reads.filtered(|it| it.is_order() && it != Source::MapOrder);
        match output.shape() {
            Shape::Text(text) if !reads.is_empty() => {
                let merged = Repeat::new(text.pieces.clone(), reads, source.datum.at(), false);
                Value::output(vec![Piece::Loop(Rc::new(merged))])
            }
            _ => output,
        }
    }

    fn render_inline(&self, module: &Module, writer: &Writer, source: &Argument) {
        let is_text = source.datum.text().is_some() && source.datum.node.tag.is_none();
        if is_text && !has_tags(source.text()) {
            return;
        }
        let output = self.output(module, |interpreter| {
            let output = match is_text {
                true => interpreter.render(&self.inline(source, false)),
                false => Value::output(vec![Piece::operand(self.evaluate(source), Spot::at(source.datum.at()))]),
            };
            match (writer.style, writer.editing()) {
                (Style::Content, _) => as_content(output),
                (_, Some(Editing::Setting)) => self.as_setting(module, &output, source.datum.at()),
                _ => output,
            }
        });
        if let Some(Output { reached, value, .. }) = output {
            let site = self.site(module, writer, value, None, self.destination(module, writer, None));
            self.run.unit.add_site(Site { reached, ..site });
        }
    }

    /// A value with the section and the option that the module writes before it.
    fn as_setting(&self, module: &Module, value: &Value, at: Location) -> Value {
        let name = |key| module.argument(key).and_then(|given| self.evaluate(&given).constant()).unwrap_or(key.into());
        let literal = |text: String| [Piece::Literal(text.into(), at)];
        let lead = literal(format!("[{}]\n{} = ", name("section"), name("option")));
        Value::output([&lead[..], &texts::pieces(value, Spot::at(at)), &literal("\n".to_owned())].concat())
    }

    /// What `render` gives, unless the task surely does not run.
    pub fn output(&self, module: &Module, render: impl FnOnce(&mut Interpreter<'_>) -> Value) -> Option<Output> {
        let (truth, (reached, value)) = self.when_reached(module.at.file, |it| (it.condition(), render(it)))?;
        let value = if truth == Truth::Today(false) { dormant(value, reached.clone(), module.at) } else { value };
        Some(Output { truth, reached, value })
    }

    /// Analyses the templates of a role or playbook that nothing here has rendered.
    pub fn analyse_leftovers(&self, directory: &str, is_template: fn(&File) -> bool) {
        let unit = self.run.unit;
        for file in unit.under(&format!("{directory}/templates")) {
            if !unit.has_met(file.id()) {
                unit.part((file.at(Default::default()), file.id()), || {
                    if is_template(unit.file(file.id())) {
                        unit.if_unlinked(file.id(), || self.analyse_unlinked(file.id()));
                    }
                });
            }
        }
    }

    /// Whether any map in the role's task files, or in the playbook, passes the test. Only files with the word are
    /// read.
    fn has_task(&self, word: &str, test: &dyn Fn(&Datum) -> bool) -> bool {
        fn holds(datum: &Datum, test: &dyn Fn(&Datum) -> bool) -> bool {
            test(datum)
                || datum.entries().any(|(_, inner)| holds(&inner, test))
                || datum.node.items().iter().any(|item| holds(&datum.child(item), test))
        }
        let (unit, repository) = (self.run.unit, self.run.repository);
        let files = match self.run.subject {
            Subject::Role(role) => {
                Vec::from_iter(unit.under(&format!("{}/tasks", repository.roles[role].directory)).map(|it| it.id()))
            }
            Subject::Playbook(_) => Vec::from_iter(self.run.plays.first().map(|&it| repository.plays[it].datum.file)),
            Subject::Alone => Vec::new(),
        };
        let files = files.into_iter().filter(|&file| unit.file(file).text().contains(word));
        files.filter_map(|file| Datum::try_read(unit, file)).any(|tasks| holds(&tasks, test))
    }

    /// Whether a task puts the file in place as it is, for another engine to render.
    fn is_copied(&self, file: FileId) -> bool {
        let name = crate::paths::file_name(self.run.unit.path(file));
        self.has_task(name, &|task| {
            Module::of(task).is_some_and(|it| MODULES.copiers.has(it.name()))
                && task.source(self.run.unit).contains(name)
        })
    }

    pub fn analyse_unlinked(&self, file: FileId) {
        // A template whose task is not known is taken to be written for the settings of the role's others.
        let strips = |task: &Datum| task.get(STRIPS).is_some_and(|it| it.text().and_then(boolean) == Some(true));
        let options = Options { lstrip_blocks: self.has_task(STRIPS, &strips), ..Options::ansible() };
        let Some(program) = self.program(file, &options) else { return };
        let is_foreign = || alone::has_other_delimiters(self.run.unit.file(file).text()) || self.is_copied(file);
        if !program.template.errors.is_empty() && is_foreign() {
            return;
        }
        let inside = self.within(Frame { file: Some(file), options: Some(Box::new(options)), ..Frame::default() });
        let engine = if alone::may_be_plain(self.run.unit, &program) { &PLAIN_JINJA } else { &ENGINE };
        let site = Site::new(engine, inside.interpreter(file).render(&program), Sink::Unknown);
        let owner = self.owner();
        self.run.unit.add_site(Site { template: Some(file), may_stay_on_renderer: owner.is_some(), owner, ..site });
    }
}
