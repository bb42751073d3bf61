//! States that write text, as render sites.

use std::rc::Rc;

use super::edits::Block;
use super::engine::ENGINE;
use super::layout::is_sls;
use super::modules::follow;
use super::references::Caller;
use super::run::StateRender;
use super::scope::Context;
use super::states::{State, Watchers};
use super::steps;
use crate::Related;
use crate::escape::Escape;
use crate::libraries::jinja::has_tags;
use crate::libraries::jinja::python::writes_byte_order_mark;
use crate::libraries::operations::maps::Merge;
use crate::paths::{below, fits, join};
use crate::resources::modes::NEW_FILE;
use crate::resources::texts;
use crate::site::{Diff, FileSink, Mode, Setting, Sink, Site};
use crate::tracker::DirEntry;
use crate::value::{Kind, Piece, Reads, Repeat, Shape, Spot, Standing, Value};
use crate::{FileId, formats};

/// A function that writes to the file that its `name` gives.
struct Writer {
    function: &'static str,
    /// The argument that holds inline text.
    text: &'static str,
    /// The argument that holds the mode. Without one the function changes a file that is there already.
    mode: Option<&'static str>,
    /// A `source` is rendered as Jinja unless the state says otherwise.
    renders: bool,
}

#[rustfmt::skip]
static WRITERS: &[Writer] = &[
    Writer { function: "file.managed", text: "contents", mode: Some("mode"), renders: false },
    Writer { function: "file.recurse", text: "", mode: Some("file_mode"), renders: false },
    Writer { function: "file.serialize", text: "dataset", mode: Some("mode"), renders: false },
    Writer { function: "file.append", text: "text", mode: None, renders: true },
    Writer { function: "file.prepend", text: "text", mode: None, renders: true },
    Writer { function: "file.blockreplace", text: "content", mode: None, renders: true },
    Writer { function: "file.line", text: "content", mode: None, renders: false },
    Writer { function: "file.replace", text: "repl", mode: None, renders: false },
];

/// One text that a state writes.
struct Written {
    output: Value,
    template: Option<FileId>,
    path: Option<String>,
}

impl StateRender<'_> {
    /// Gives what the state's template writes, if it has just one.
    pub fn apply(&self, state: &State, watchers: &Watchers) -> Option<Value> {
        let writer = WRITERS.iter().find(|writer| writer.function == state.function);
        let is_command = state.function.starts_with("cmd.");
        let mut written = self.rendered_sources(state, writer);
        let content = if let [only] = &written[..] { Some(only.output.clone()) } else { None };
        let path = state.paths().into_iter().next();
        let inline = writer.and_then(|writer| self.inline(state, writer));
        written.extend(inline.map(|output| Written { output, template: None, path }));
        written.extend(script(state).map(|output| Written { output, template: None, path: None }));
        let is_alone = written.len() == 1 || state.function != "file.recurse";
        for Written { output, template, path } in written {
            let block = Block::at(self.unit.part_of(state.at.file), state.at.span);
            // What a state stores as pillar is what its `pillar.get` finds on the next run.
            let is_stored =
                template.is_none() && path.as_deref().is_some_and(|it| is_sls(it) && it.contains("/pillar/"));
            let is_kept = state.flag("replace") == Some(false)
                || steps::is_written_once(state, path.as_deref().filter(|_| writer.is_some()).unwrap_or("{path}"));
            let sink = match writer {
                Some(writer) => Sink::File(Box::new(file_sink(state, writer, &block, path, is_alone))),
                None if is_command => Sink::Document("a script that Salt runs"),
                None => Sink::Document("a state that takes a template"),
            };
            self.unit.add_site(Site {
                at: Some(state.at),
                template,
                validator: state.argument("check_cmd").and_then(|command| command.first_pattern()),
                owner: self.served_path(state.file).split(['/', '.']).next().map(str::to_owned),
                on_change: watchers.of(state),
                reached: state.condition(),
                format: (is_command && template.is_none()).then_some(&formats::SHELL),
                // A script is run and thrown away.
                keeps_first: is_kept || is_stored || is_command,
                bom: template
                    .and_then(|file| Setting::byte_order_mark(self.unit.file(file)))
                    .or_else(|| encoding(state, &block)),
                ..Site::new(&ENGINE, reached(state, output), sink)
            });
        }
        steps::of(state).into_iter().for_each(|step| self.unit.add_step(step));
        self.print_command(state);
        content
    }

    /// A state's result has its name, whatever `output_loglevel` and `hide_output` say.
    fn print_command(&self, state: &State) {
        let pieces = if is_run(state) { texts::pieces(&state.name(), Spot::at(state.at)) } else { Vec::new() };
        let Some(output) = texts::holes(&pieces, state.at, Value::has_secret) else { return };
        let (printed, remedy) = ("with the command, in the state's result", "Pass it in `env`, or in a private file");
        let log = Some(Diff { printed, by_default: true, remedy, hide: Vec::new(), idle: None });
        self.unit.add_site(Site {
            at: Some(state.at),
            log,
            keeps_first: true,
            ..Site::new(&ENGINE, output, Sink::Log)
        });
    }

    fn rendered_sources(&self, state: &State, writer: Option<&Writer>) -> Vec<Written> {
        let is_jinja = |engine: Value| engine.patterns().iter().any(|name| name == "jinja" || name.contains('{'));
        if !state.argument("template").map_or(writer.is_some_and(|writer| writer.renders), is_jinja) {
            return Vec::new();
        }
        let sources = state.sources();
        let path = state.paths().into_iter().next();
        let mut files: Vec<(DirEntry<'_>, Option<String>)> = Vec::new();
        for source in &sources {
            match state.function.as_str() {
                "file.recurse" => files.extend(self.recursed(state, source, path.as_deref())),
                _ => files.extend(self.find(state.file, source).into_iter().map(|file| (file, path.clone()))),
            }
        }
        let mut context = Context::new(self, state.file);
        context.passed = (!files.is_empty()).then(|| self.passed(state));
        // Where data picks the source or makes the context, it may pick them to fit each other.
        let mut given = ["source", "context", "defaults"].into_iter().flat_map(|key| state.listed(key));
        if !state.is_open
            && given.all(|it| it.standing() == Standing::Fixed)
            && !sources.iter().any(|it| it.contains('{'))
        {
            context.caller = Caller::State { at: state.at, reached: state.condition() };
        }
        let render = |(file, path): (DirEntry<'_>, _)| {
            let output = context.interpreter().render(&self.program(file.id())?);
            Some(Written { output, template: Some(file.id()), path })
        };
        files.into_iter().filter_map(render).collect()
    }

    /// The templates of a directory, each with its destination. Salt copies binary files as they are.
    fn recursed(&self, state: &State, source: &str, destination: Option<&str>) -> Vec<(DirEntry<'_>, Option<String>)> {
        let unit = self.unit;
        let mut directories = self.roots(state.file).map(|root| join(root, source));
        let Some(directory) = directories.find(|directory| unit.under(directory).next().is_some()) else {
            return Vec::new();
        };
        let passes = |path: &str| {
            let matches = |key| {
                let patterns = state.listed(key).iter().map(Value::constant).collect::<Option<Vec<_>>>()?;
                let is_glob = !patterns.is_empty() && patterns.iter().all(|it| !it.starts_with("E@"));
                is_glob.then(|| patterns.iter().any(|glob| fits(&glob.replace('*', "{}"), path)))
            };
            matches("include_pat") != Some(false) && matches("exclude_pat") != Some(true)
        };
        let templates = unit.under(&directory).filter_map(|file| {
            let name = below(file.path(), &directory).filter(|name| passes(name))?;
            let path = destination.map(|path| format!("{}/{name}", path.trim_end_matches('/')));
            has_tags(self.unit.file(file.id()).text()).then_some((file, path))
        });
        templates.collect()
    }

    /// The state's own arguments, under its `defaults`, under its `context`.
    fn passed(&self, state: &State) -> Value {
        let context = Context::new(self, state.file);
        let (interpreter, call) = (context.interpreter(), state.call(Vec::new(), state.at));
        let layers = ["defaults", "context"].into_iter().filter_map(|key| state.argument(key));
        let layers = layers.filter(|layer| layer.kind() != Kind::Null);
        let own = Value::map(state.arguments.clone(), None);
        layers.fold(own, |under, over| Merge::default().apply(&interpreter, &call, &under, &over))
    }

    fn inline(&self, state: &State, writer: &Writer) -> Option<Value> {
        let from_pillar = || {
            let key = format!("{}_pillar", writer.text);
            let context = Context::new(self, state.file);
            let values = state.listed(&key).into_iter().map(|path| {
                let at = path.subject().facts().origin.filter(|at| at.file == state.at.file).unwrap_or(state.at);
                let call = state.call(vec![path], at);
                follow(&mut context.interpreter(), &call, &Value::handle("pillar"), 0)
            });
            Value::any_of(values)
        };
        let value = state.argument(writer.text).or_else(from_pillar)?;
        if writer.text == "dataset" {
            return Some(value.escaped(Escape::JSON, Spot::at(state.at), Spot::at(state.at)));
        }
        let lines = |value: &Value| match value.shape() {
            Shape::Text(text) => text.pieces.clone(),
            Shape::Str(text)
                if !value.has_secret() && value.facts().name.as_deref().is_none_or(|it| it == writer.text) =>
            {
                vec![Piece::Literal(text.clone(), state.at)]
            }
            _ => vec![Piece::operand(value.clone(), Spot::at(value.subject().used_at().unwrap_or(state.at)))],
        };
        let newline = || Piece::Literal("\n".into(), state.at);
        let pieces = match value.shape() {
            Shape::List(list) => {
                list.items.iter().flat_map(|line| lines(line).into_iter().chain([newline()])).collect()
            }
            _ => lines(&value),
        };
        pieces.iter().any(|it| !matches!(it, Piece::Literal(..))).then(|| Value::output(pieces))
    }
}

/// A state that today's data does not reach runs no times, so nothing in its text is wrong today.
fn reached(state: &State, output: Value) -> Value {
    match output.shape() {
        Shape::Text(text) if state.dormant => {
            let repeat = Repeat::new(text.pieces.clone(), Reads::default(), state.at, true);
            Value::output(vec![Piece::Loop(Rc::new(repeat))])
        }
        _ => output,
    }
}

fn file_sink(state: &State, writer: &Writer, block: &Block<'_>, path: Option<String>, is_alone: bool) -> FileSink {
    let origin = |key| state.argument(key).and_then(|value| value.facts().origin);
    let (mode, set_mode) = match writer.mode {
        Some(key) if state.has(key) => (state.mode(key), block.replace_mode(origin(key))),
        Some(key) if !state.is_open => (Some(Mode::by_default(NEW_FILE, state.at)), block.add_mode(key)),
        _ => (None, None),
    };
    let hide = match state.has("show_changes") {
        true => (state.flag("show_changes") == Some(true)).then(|| block.replace(origin("show_changes"), "False")),
        false => (!state.is_open).then(|| block.add("show_changes", "False")),
    };
    // A file that is never replaced has no changes to show.
    let diff = hide.filter(|_| state.flag("replace") != Some(false)).map(|hide| Diff {
        idle: state.has("show_diff").then(|| Related {
            at: origin("show_diff").unwrap_or(state.at),
            message: "`show_diff` does nothing: the setting is `show_changes`".to_owned(),
        }),
        printed: "in the state's changes",
        by_default: true,
        remedy: "Set `show_changes: False`",
        hide,
    });
    let backup = state.argument("backup").filter(|value| value.constant().is_some_and(|it| it == "minion"));
    let backup = backup
        .map(|_| Setting { at: origin("backup").unwrap_or(state.at), undo: block.replace(origin("backup"), "''") });
    let is_fragment = writer.mode.is_none();
    let owner = FileSink::owned_by(["user", "group"], |name| state.argument(name));
    FileSink {
        path,
        is_fragment,
        owner,
        mode,
        set_mode: set_mode.filter(|_| is_alone),
        diff,
        backup,
        ..FileSink::default()
    }
}

fn is_run(state: &State) -> bool {
    matches!(state.function.as_str(), "cmd.run" | "cmd.wait")
}

/// The command as the shell gets it. What YAML makes of it before is judged with the state file.
fn script(state: &State) -> Option<Value> {
    let is_shell = state.argument("shell").and_then(|shell| shell.constant()).is_none_or(|it| it.starts_with('/'));
    let text = (is_shell && is_run(state)).then(|| state.name())?;
    if text.is_output() { Some(text) } else { texts::script(&text, Spot::at(state.at)) }
}

/// It applies to inline text alone.
fn encoding(state: &State, block: &Block<'_>) -> Option<Setting> {
    let given = state.argument("encoding").filter(|_| !state.has("source"))?;

    let at = given.facts().origin;
    writes_byte_order_mark(&given.constant()?)
        .then(|| Setting { at: at.unwrap_or(state.at), undo: block.replace(at, "utf-8") })
}
