//! Renders one chart.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use renderlint_parser::ast::{Name, Template};
use renderlint_parser::go::{self, Options};
use renderlint_parser::yaml::{Node, Schema};
use rustc_hash::FxHashMap;

use super::charts::{Chart, Charts, is_partial};
use super::functions::ENGINE;
use super::hooks;
use super::values::Values;
use super::{files, objects, references};
use crate::formats::KUBERNETES;
use crate::interpreter::{Call, Interpreter, Scope};
use crate::libraries::go::{Named, render};
use crate::paths::{below, has_extension};
use crate::site::{Documentation, Manual, Sink, Site};
use crate::tracker::{Outline, Program, parsed_template};
use crate::unit::Unit;
use crate::value::{Hole, Kind, Piece, Shape, Spot, Standing, Value};
use crate::{Dialect, File, FileId, Location, Related, TemplateSummary};

pub(super) struct Run<'a> {
    unit: &'a Unit<'a>,
    charts: &'a Charts,
    chart: &'a Chart,
    named: Named,
    templated: RefCell<FxHashMap<Location, Node>>,
    /// The strings that `tpl` is running. One that reaches itself is not run again.
    expanding: RefCell<Vec<Option<Location>>>,
    /// The calls that take a whole template's text, as a checksum annotation does.
    includers: RefCell<Vec<(Name, Location)>>,
}

fn program(unit: &Unit<'_>, file: FileId) -> Option<Program> {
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
    pub fn new(unit: &'a Unit<'a>, charts: &'a Charts, chart: &'a Chart) -> Self {
        let (templated, expanding, includers) = Default::default();
        let mut run = Self { unit, charts, chart, named: Named::default(), templated, expanding, includers };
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

    fn path(&self, file: FileId) -> &'a str {
        self.unit.path(file)
    }

    fn name_of(&self, file: FileId) -> Name {
        let path = below(self.path(file), &self.chart.directory).and_then(|path| below(path, "templates"));
        format!("{}/{}", objects::base_path(self.chart), path.unwrap_or_default()).into()
    }

    pub fn render(&self) {
        let values = Values { unit: self.unit, charts: self.charts, templated: &self.templated }.of(self.chart);
        let root = objects::root(self.unit, self.chart, values);
        let mut outputs = Vec::new();
        for program in self.chart.templates.iter().filter_map(|&file| program(self.unit, file)) {
            let interpreter = Interpreter::new(self.unit, &ENGINE, self, program.file);
            let is_partial = is_partial(self.path(program.file));
            if self.chart.is_library || is_partial && self.chart.manifest.is_none() {
                self.unit.if_unlinked(program.file, || self.render_definitions(&interpreter, &program, &root));
            }
            if !self.chart.is_library && is_partial {
                self.unit.enter(&program);
            } else if !self.chart.is_library {
                let output = self.named.output(&interpreter, &self.name_of(program.file), &root);
                outputs.extend(output.map(|output| (program.file, output)));
            }
        }
        outputs.into_iter().for_each(|(file, output)| self.unit.add_site(self.site(file, output)));
    }

    /// For named templates with no known caller.
    fn render_definitions(&self, interpreter: &Interpreter<'_>, program: &Program, root: &Value) {
        self.unit.enter(program);
        let dot = root.with_field(None, &Value::unknown(Kind::Any));
        for output in go::definitions(&program.template)
            .filter_map(|function| self.named.output(interpreter, &function.name, &dot))
        {
            self.unit.add_site(Site { template: Some(program.file), ..Site::new(&ENGINE, output, Sink::Data) });
        }
    }

    fn site(&self, file: FileId, output: Value) -> Site {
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
            on_change: checksums
                .map(|&(_, at)| Related { at, message: "each change rolls these pods".to_owned() })
                .collect(),
            ..site(Sink::Document("the cluster"))
        }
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
    fn expanded(&self, interpreter: &Interpreter<'_>, value: &Value, dot: &Value) -> Option<Value> {
        if !self.unit.spend(1, Location { file: interpreter.file(), span: Default::default() }) {
            return None;
        }
        let inner = |part: &Value| self.expanded(interpreter, part, dot);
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
                    let output = render(interpreter, &program, dot);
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
            Shape::Text(text) if let [Piece::Hole(hole)] = &text.pieces[..] => {
                Value::output(vec![Piece::Hole(Rc::new(Hole { value: inner(&hole.value)?, ..**hole }))])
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
    fn says_nothing(&self, name: &str) -> bool {
        references::says_nothing(name)
    }

    fn field(&self, _: &mut Interpreter<'_>, handle: &str, key: &Value, spot: Spot) -> Option<Value> {
        objects::field(handle, &key.constant()?, spot)
    }

    fn call(&self, interpreter: &mut Interpreter<'_>, call: &Call) -> Option<Value> {
        match (call.name.as_str(), &call.arguments[..]) {
            ("include" | "template", [name, ..]) => {
                let file = name.constant().filter(|name| name.contains("/templates/"));
                self.includers.borrow_mut().extend(file.map(|name| (name, call.spot.at)));
                Some(self.named.call(interpreter, call))
            }
            ("tpl", [text, dot]) => {
                // It refuses a collection, so a string is what it gets.
                let strings = text.alternatives().iter().filter(|it| !matches!(it.kind(), Kind::List | Kind::Map));
                let strings: Vec<Value> = strings.cloned().collect();
                if strings.is_empty() {
                    return Some(Value::derived(Kind::Text, [text]));
                }
                let text = Value::one_of(strings);
                Some(self.expanded(interpreter, &text, dot).unwrap_or(text))
            }
            (name, _) => Some(files::call(self.unit, self.chart, name.strip_prefix("Files.")?, call)),
        }
    }
}
