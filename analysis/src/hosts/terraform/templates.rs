//! The functions that read and render files.

use std::rc::Rc;

use renderlint_parser::yaml::Schema;
use renderlint_parser::{Span, hcl};

use super::documents::Document;
use super::run::{Instance, RootPlan};
use super::scope::InModule;
use crate::evidence::vocabulary::Class;
use crate::formats::{JSON, YAML};
use crate::interpreter::{Call, Interpreter};
use crate::layout::document::{Node, read_yaml};
use crate::libraries::hcl::{ENGINE, vague};
use crate::libraries::operations::text;
use crate::site::{Sink, Site};
use crate::tracker::DirEntry;
use crate::tracker::Program;
use crate::value::{Alphabet, Condition, Kind, Piece, Shape, Standing, Value};
use crate::{Dialect, FileId, Location, limits, paths};

impl<'a> RootPlan<'a> {
    /// The functions that need the repository's files, or that take a document further.
    pub fn call(&self, instance: &Rc<Instance<'a>>, interpreter: &mut Interpreter<'_>, call: &Call) -> Option<Value> {
        let (subject, at) = (call.subject(), call.spot.at);
        let variables = || call.after(1).first().cloned().unwrap_or_else(vague);
        let reached = || interpreter.uncaught();
        Some(match call.name.as_str() {
            "fileexists" => {
                self.optional_files.borrow_mut().extend(subject.patterns());
                return None;
            }
            "contains" => {
                let word = call.arguments.get(1).filter(|word| word.standing() == Standing::Fixed);
                self.optional_keys.borrow_mut().extend(word.and_then(Value::constant).map(String::from));
                return None;
            }
            "templatefile" => {
                let files = self.files_named(instance, &subject, call.spot_of(0).at, true);
                if files.is_empty() {
                    self.missing_file(instance, &subject, call.spot_of(0).at)
                        .into_iter()
                        .for_each(|it| interpreter.report(it));
                }
                let certain_call =
                    (files.len() == 1 && subject.constant().is_some() && !interpreter.is_rescued).then_some(at);
                let programs = files.iter().filter_map(|file| self.program(file.id()));
                let scope = InModule { run: self, instance, variables: Some(variables()), certain_call };
                let texts = Value::any_of(
                    programs.map(|program| self.render(&scope, &program, at, reached())).collect::<Vec<_>>(),
                );
                texts.unwrap_or_else(|| call.derived(Kind::Text).weakened(Standing::Vague))
            }
            "templatestring" => self.render_string(instance, &subject, &variables(), at, reached()),
            "file" => self.file_text(instance, call),
            "base64encode" | "base64gzip" | "textencodebase64" => {
                // No sink looks inside for a string that is no document, and whoever decodes it reads it.
                if subject.has_secret() && self.documents.find(&subject).is_none() {
                    let output = Value::output(vec![Piece::operand(subject.clone(), call.spot_of(0))]);
                    self.unit.add_site(Site { at: Some(at), ..Site::new(interpreter.engine, output, Sink::Data) });
                }
                let encoded = call.derived(Kind::Text).with(|facts| facts.alphabet = Alphabet::BASE64);
                self.carrier(encoded, vec![subject], at)
            }
            "base64decode" | "base64gunzip" => {
                self.documents.carried_by(&subject).map_or_else(|| text::decoded(interpreter, call), Value::one_of)
            }
            "yamldecode" | "jsondecode" if self.documents.find(&subject).is_some() => {
                let format = if call.name == "yamldecode" { &YAML } else { &JSON };
                self.each_document(&subject, |document| document.format.set(Some(format)));
                let data = read_yaml(self.unit, &subject, Schema::Go);
                Value::one_of(data.iter().map(Node::value).chain(data.is_empty().then(vague))).weakened(Standing::Data)
            }
            _ => return None,
        })
    }

    /// A relative path starts at the root module, where the tool runs.
    fn files_named(&self, instance: &Instance<'a>, path: &Value, at: Location, is_rendered: bool) -> Vec<DirEntry<'a>> {
        let (unit, mut files) = (self.unit, Vec::new());
        for pattern in path.patterns().iter().filter(|pattern| !pattern.ends_with('}')) {
            let [from_root, from_module] =
                [self.root, instance.module].map(|base| paths::join(&base.directory, pattern));
            match from_root.split_once('{') {
                None if is_rendered => files.extend(unit.find_template([from_root, from_module])),
                None => files.extend(unit.find(&from_root).or_else(|| unit.find(&from_module))),
                Some(_) if pattern.starts_with('{') => {}
                Some((start, _)) => {
                    let depth = from_root.matches('/').count();
                    let fits = |path: &str| paths::fits(&from_root, path) && path.matches('/').count() == depth;
                    files.extend(unit.under(paths::parent(start)).filter(|file| fits(file.path())));
                }
            }
        }
        files.sort_by_key(|file| file.id());
        files.dedup_by_key(|file| file.id());
        files.iter().for_each(|file| self.unit.link(at, file.at(Span::default())));
        files
    }

    fn file_text(&self, instance: &Instance<'a>, call: &Call) -> Value {
        let path = call.subject();
        let files = self.files_named(instance, &path, call.spot_of(0).at, false);
        let known = |file: &DirEntry<'_>| {
            let text = self.unit.file(file.id()).text();
            let value =
                if text.len() <= limits::FILE_TEXT_BYTES { Value::str(text) } else { Value::unknown(Kind::Text) };
            value.weakened(Standing::Data).defined_at(file.at(Span::new(0, text.len())))
        };
        let is_public_key = path.patterns().iter().any(|path| Class::PublicFile.occurs_in(path));
        let alphabet = if is_public_key { Alphabet::Opaque } else { Alphabet::FILE };
        Value::any_of(files.iter().map(known)).unwrap_or_else(|| Value::spelled_with(alphabet)).defined_at(call.spot.at)
    }

    pub fn program(&self, file: FileId) -> Option<Program> {
        self.unit.program(file, Dialect::Terraform, (), hcl::parse_template)
    }

    /// A template that is given as text: what `file` read, or a string whose tags are escaped.
    pub fn render_string(
        &self,
        instance: &Rc<Instance<'a>>,
        text: &Value,
        variables: &Value,
        at: Location,
        reached: Condition,
    ) -> Value {
        let program = |text: &Value| {
            let origin = text.facts().origin?;
            if origin.span == Span::new(0, self.unit.file(origin.file).text().len()) {
                return self.program(origin.file);
            }
            let parse = |file: &str| hcl::with_source(file, origin.span, hcl::parse_template).unwrap_or_default();
            let is_literal = matches!(text.shape(), Shape::Str(_));
            let program = is_literal.then(|| self.unit.inline(origin.file, ("template", origin.span), parse));
            program.filter(|program| !program.template.body.is_empty())
        };
        let certain_call =
            (text.alternatives().len() == 1 && !matches!(reached, Condition::Always(false))).then_some(at);
        let scope = InModule { run: self, instance, variables: Some(variables.clone()), certain_call };
        text.each(|text| match program(text) {
            Some(program) => self.render(&scope, &program, at, reached.clone()),
            // The outer string may have done all the work, as with `template = templatefile(..)`.
            None if self.documents.find(text).is_some() && !variables.has_secret() => text.clone(),
            None => Value::derived(Kind::Text, [text, variables]).weakened(Standing::Vague),
        })
    }

    pub fn render(&self, scope: &InModule<'_, 'a>, program: &Program, at: Location, reached: Condition) -> Value {
        if program.dialect.is_some() && self.documents.active.borrow().contains(&program.file) {
            return vague();
        }
        let is_marked = scope.variables.iter().any(|all| self.has_mark(all));
        self.documents.active.borrow_mut().push(program.file);
        let mut interpreter = Interpreter::new(self.unit, &ENGINE, scope, program.file).reached_where(reached.clone());
        let output = interpreter.render(program);
        scope.check_untaken_branches(&interpreter, program);
        self.documents.active.borrow_mut().pop();
        let Shape::Text(text) = output.shape() else { return output };
        let value = match text.pieces.as_slice() {
            // A template that is one tag gives that value, of any type.
            [Piece::Hole(hole)] if hole.value.kind() != Kind::Text => return hole.value.clone(),
            all => Value::string(self.printable(all)).defined_at(at),
        };
        let template = program.dialect.map(|_| program.file);
        self.documents.add(Document {
            template,
            is_marked,
            reached,
            ..Document::new(value, at, scope.instance.dormant)
        })
    }
}
