//! Evaluating a frame's YAML, and answering the interpreter's questions about the project.

use renderlint_parser::ast::{CallStyle, Name};
use renderlint_parser::jinja::{self, Options};
use renderlint_parser::yaml::{Node, Schema};
use renderlint_parser::{Source as Text, Span};

use super::arguments::Argument;
use super::config::boolean;
use super::datum::Datum;
use super::frame::{Context, Frame};
use super::functions::ENGINE;
use super::magic::TABLES;
use super::references::CATALOGUE;
use super::{config, lookups};
use crate::evidence::Evidence;
use crate::formats::{Format, JSON, YAML};
use crate::interpreter::{Call, FieldRead, Interpreter, Scope, Truth};
use crate::libraries::jinja::has_tags;
use crate::paths::file_name;
use crate::site::{Sink, Site};
use crate::tracker::Program;
use crate::value::{self, Condition, Kind, Read, Secret, SettingPath, Shape, Source, Spot, Standing, Value};
use crate::{FileId, Location};

fn collect_unsafe(node: &Node, spans: &mut Vec<Span>) {
    match node.tag.as_deref() {
        Some("!unsafe") => spans.push(node.span),
        _ => node.children().for_each(|inner| collect_unsafe(inner, spans)),
    }
}

impl Context<'_> {
    pub fn interpreter(&self, file: FileId) -> Interpreter<'_> {
        Interpreter::new(self.run.unit, &ENGINE, self, file)
    }

    /// A scalar as a template, or as the bare expression of a condition.
    pub fn inline(&self, argument: &Argument, is_bare: bool) -> Program {
        let extensions = self.extensions();
        let key = (argument.datum.node.span, &argument.part, is_bare, extensions);
        self.run.unit.inline(argument.datum.file, key, |file_text| {
            let options = Options { literal_backslashes: true, extensions, ..Options::ansible() };
            let parse = |source: Text<'_>| match is_bare && !source.text.contains("{{") && !source.text.contains("{%") {
                true => jinja::parse_expression(source, &options),
                false => jinja::parse(source, &options),
            };
            argument.with_source(file_text, parse).unwrap_or_default()
        })
    }

    /// The value of YAML, with its strings templated.
    pub fn data(&self, datum: &Datum) -> Value {
        let unit = self.run.unit;
        unit.part_of(datum.file);
        let mut untemplated = Vec::new();
        collect_unsafe(&datum.node, &mut untemplated);
        value::from_yaml(&datum.node, datum.file, Schema::Yaml11, unit.policy, &mut |node| {
            if matches!(node.tag.as_deref(), Some("!vault" | "!vault-encrypted")) {
                let at = Location { file: datum.file, span: node.span };
                return Some(Value::unknown(Kind::Text).secret(&Secret::new(Evidence::AnsibleVault, Some(at))));
            }
            let is_templated = has_tags(node.text()?) && !untemplated.iter().any(|span| span.contains(node.span));
            is_templated.then(|| self.interpreter(datum.file).evaluate(&self.inline(&datum.child(node).into(), false)))
        })
    }

    pub fn evaluate(&self, argument: &Argument) -> Value {
        self.evaluate_with(&mut self.interpreter(argument.datum.file), argument)
    }

    pub fn evaluate_with(&self, interpreter: &mut Interpreter<'_>, argument: &Argument) -> Value {
        let value = match (has_tags(argument.text()) && argument.datum.node.tag.is_none(), &argument.part) {
            (true, _) => interpreter.evaluate(&self.inline(argument, false)),
            (false, Some(_)) => Value::str(argument.text()),
            (false, None) => self.data(&argument.datum),
        };
        value.defined_at(argument.at(self.run.unit))
    }

    /// An argument or keyword that is a switch, with today's data.
    pub fn flag(&self, argument: &Argument) -> Option<bool> {
        Truth::of(&self.evaluate(argument), config::switch).today()
    }

    /// Runs `inner` with what the task's conditions show, unless one of them is surely false.
    pub fn when_reached<T>(&self, file: FileId, inner: impl FnOnce(&mut Interpreter<'_>) -> T) -> Option<(Truth, T)> {
        let mut interpreter = self.interpreter(file);
        let mut reached = Truth::Unknown;
        let unsettled = self.frames().filter(|frame| !frame.is_settled).filter_map(|frame| frame.holder.as_ref());
        for condition in unsettled.flat_map(|holder| holder.list("when")) {
            let truth = match condition.text().and_then(boolean) {
                Some(holds) => Truth::Always(holds),
                None => interpreter.assume(&self.inline(&condition.into(), true)),
            };
            match truth {
                Truth::Always(false) => return None,
                Truth::Today(false) => reached = truth,
                _ => {}
            }
        }
        let around = self.frames().filter_map(|frame| frame.reached.clone());
        Some((reached, interpreter.under(around.fold(Condition::Always(true), Condition::and), inner)))
    }

    /// A template as another one includes or imports it.
    pub fn included(&self, file: FileId) -> Option<Program> {
        self.program(
            file,
            &Options { keep_trailing_newline: false, header: jinja::Header::None, ..self.template_options() },
        )
    }

    pub fn any_variable(&self, name: &Name, spot: Spot) -> Option<Value> {
        self.defined(name).or_else(|| self.magic(name, spot))
    }

    /// The list of a lookup plugin's results.
    pub fn lookup(&self, interpreter: &mut Interpreter<'_>, plugin: &str, call: &Call) -> Value {
        let name =
            ["ansible.builtin.", "ansible.legacy."].iter().find_map(|own| plugin.strip_prefix(own)).unwrap_or(plugin);
        let each =
            |result: &mut dyn FnMut(&Value) -> Value| Value::list(call.arguments.iter().map(result).collect(), None);
        match name {
            "template" => each(&mut |term| self.template_lookup(interpreter, term, call)),
            "first_found" => Value::list(vec![self.first_found(call)], None),
            "fileglob" => self.file_glob(call).reading(Read::new(Source::DirectoryOrder, name, call.spot)),
            "vars" => each(&mut |term| {
                term.each(|term| match term.constant().map(|name| (self.any_variable(&name, call.spot), name)) {
                    Some((Some(value), name)) => value.named(&name, Some(call.spot.at), self.run.unit.policy),
                    Some((None, _)) => {
                        call.keyword("default").cloned().unwrap_or_else(Value::absent).weakened(Standing::Data)
                    }
                    None => Value::vague(Kind::Any),
                })
            }),
            _ => lookups::run(interpreter, name, call).unwrap_or_else(|| {
                let is_template =
                    |term: &&Value| term.patterns().iter().any(|name| !self.find_templates(name).is_empty());
                // A project's own lookup that is given a template's name is taken to find it.
                match call.arguments.last().filter(is_template) {
                    Some(term) => Value::list(vec![term.clone()], None),
                    None => Value::list_of(Value::unknown(Kind::Any)).weakened(Standing::Vague),
                }
            }),
        }
    }

    fn template_lookup(&self, interpreter: &Interpreter<'_>, term: &Value, call: &Call) -> Value {
        let given = call.keyword("template_vars").map(Value::items).unwrap_or_default();
        let values: Vec<_> =
            given.known.into_iter().filter_map(|(key, value)| Some((key.constant()?, value))).collect();
        let options = super::renders::options(|name| call.keyword(name).cloned());
        let render = |file: FileId| {
            let program = self.program(file, &options)?;
            let inner = self.within(Frame { values: values.clone(), file: Some(file), ..Frame::default() });
            let output = inner.interpreter(file).render(&program);
            if !interpreter.is_trial() {
                let site = Site::new(&ENGINE, output.clone(), Sink::Data);
                let (at, owner) = (Some(call.spot.at), self.owner());
                self.run.unit.add_site(Site { at, template: Some(file), owner, was_evaluated: true, ..site });
            }
            Some(output)
        };
        let files: Vec<_> = term.patterns().into_iter().flat_map(|name| self.find_templates(&name)).collect();
        if files.is_empty() && call.keyword("errors").is_none() {
            self.check_missing(interpreter, term, call.spot_of(0).at);
        }
        Value::any_of(files.into_iter().filter_map(render)).unwrap_or_else(|| Value::vague(Kind::Any))
    }

    /// `lookup`, `query` and `q`.
    fn lookup_call(&self, interpreter: &mut Interpreter<'_>, call: &Call) -> Option<Value> {
        let plugin = call.arguments.first()?.constant()?;
        let terms = Call { arguments: call.arguments[1..].to_vec(), spots: call.spots[1..].to_vec(), ..call.clone() };
        let results = self.lookup(interpreter, &plugin, &terms);
        let wants_list = call.keyword("wantlist").is_some_and(|wanted| matches!(wanted.shape(), Shape::Bool(true)));
        if call.name != "lookup" || wants_list {
            return Some(results);
        }
        Some(results.each(|results| match results.shape() {
            Shape::List(list) if list.items.len() == 1 && list.rest.is_none() => results.part(&list.items[0]),
            // Strings are joined with commas.
            _ if results.any_item().kind() == Kind::Text => Value::derived(Kind::Text, [results]),
            Shape::List(list) if list.items.is_empty() => results.any_item().depending_on(&results.facts().reads),
            _ => results.clone(),
        }))
    }
}

impl Scope for Context<'_> {
    fn variable(&self, interpreter: &mut Interpreter<'_>, name: &Name, spot: Spot) -> Option<Value> {
        let (value, checker) = (self.any_variable(name, spot), self.checker(interpreter));
        checker.iter().for_each(|checker| self.check_prefix(checker, name, spot.at));
        if self.run.unit.wants_links(spot.at.file) && !self.frames().any(|it| it.values.iter().any(|it| it.0 == *name))
        {
            let own = self.run.repository.definitions.of(name).iter().filter(|found| self.is_in_scope(found.owner));
            own.for_each(|found| self.run.unit.link(spot.at, found.value.at()));
        }
        if value.is_some() || Self::is_builtin(name) {
            return value;
        }
        let supplied = Value::absent().into_setting(|| SettingPath::whole_variable(name));
        checker.iter().for_each(|checker| self.check_absent(checker, name, &supplied, spot.at));
        Some(supplied)
    }

    fn key_read(&self, interpreter: &Interpreter<'_>, read: &FieldRead<'_>) {
        self.field_read(interpreter, read);
    }

    fn field_read(&self, interpreter: &Interpreter<'_>, read: &FieldRead<'_>) {
        match (self.checker(interpreter), read.holder.shape()) {
            (Some(checker), Shape::Handle(_) | Shape::Unknown(_)) => self.check_result(&checker, read),
            (Some(checker), _) => checker.field(read, false),
            (None, _) => {}
        }
    }

    fn no_template(&self, interpreter: &Interpreter<'_>, names: &Value, at: Location) {
        self.check_missing(interpreter, names, at);
    }

    fn names(&self, _: &Interpreter<'_>) -> Vec<Name> {
        let of_ansible = TABLES.variables.0.iter().flat_map(|row| row.names.iter()).map(Name::from);
        self.variable_names().into_iter().chain(of_ansible).collect()
    }

    fn functions(&self, _: &Interpreter<'_>, style: CallStyle) -> Vec<Name> {
        CATALOGUE.names(style).collect()
    }

    fn template_names(&self, _: &Interpreter<'_>) -> Vec<Name> {
        self.search_path().iter().flat_map(|own| self.run.unit.names_under(&format!("{own}/templates"))).collect()
    }

    fn templates(&self, interpreter: &mut Interpreter<'_>, name: &str) -> Vec<Program> {
        let files = self.find_included(name, interpreter.file());
        files.into_iter().filter_map(|file| self.included(file)).collect()
    }

    fn field(&self, _: &mut Interpreter<'_>, handle: &str, key: &Value, spot: Spot) -> Option<Value> {
        Some(self.magic_field(handle, key.constant().as_ref(), spot))
    }

    fn call(&self, interpreter: &mut Interpreter<'_>, call: &Call) -> Option<Value> {
        self.checker(interpreter).iter().for_each(|checker| checker.call(call));
        match (call.style, call.name.as_str()) {
            (CallStyle::Function, "lookup" | "query" | "q") => self.lookup_call(interpreter, call),
            (CallStyle::Function, name) => {
                let (handle, method) = name.rsplit_once('.').filter(|_| {
                    ["hostvars", "ansible_", super::registered::PREFIX].iter().any(|handle| name.starts_with(handle))
                })?;
                let field = || self.magic_field(handle, call.subject().constant().as_ref(), call.spot);
                Some(if method == "get" { field() } else { Value::data(Kind::Any) })
            }
            (CallStyle::Filter, name) if let Some(format) = parser_of(name) => {
                self.run.unit.note_parser(&call.subject(), format);
                None
            }
            // The checkout's own directory can have any name, unless it is a role's.
            (CallStyle::Filter, "basename" | "ansible.builtin.basename") => {
                let path = call.subject().constant().filter(|_| call.subject().has_reads())?;
                let (checkout, roles) = (&self.run.repository.checkout, &self.run.repository.roles);
                let path = checkout.real(&path);
                if self.roles().any(|role| roles[role].directory == path) {
                    return Some(Value::str(file_name(&path)));
                }
                checkout.own_part(&path).is_empty().then(|| Value::derived(Kind::Text, [&call.subject()]))
            }
            _ => None,
        }
    }
}

fn parser_of(filter: &str) -> Option<&'static Format> {
    match filter.trim_start_matches("ansible.builtin.") {
        "from_yaml" | "from_yaml_all" => Some(&YAML),
        "from_json" => Some(&JSON),
        _ => None,
    }
}
