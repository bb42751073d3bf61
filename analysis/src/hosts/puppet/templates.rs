//! `template`, `epp` and their inline forms, and what a template sees.

use std::rc::Rc;

use renderlint_parser::ast::{self, CallStyle, Name, Template};
use renderlint_parser::puppet::{self, Literal, construct};
use renderlint_parser::ruby::{self, Flavor};
use renderlint_parser::{Source as Text, Span};

use super::calls::method_of_facts;
use super::catalog::Catalog;
use super::engines::{EPP, ERB};
use super::frame::{Frame, Variables, as_identifier, or_default};
use super::references::Caller;
use super::resources::flattened;
use super::sensitive;
use crate::engine::Engine;
use crate::interpreter::{Call, Interpreter, Scope};
use crate::paths::{file_name, has_extension};
use crate::site::{Sink, Site};
use crate::tracker::Program;
use crate::value::{Condition, Kind, Piece, Read, Shape, Source, Spot, Standing, Value};
use crate::{Dialect, Encoding, FileId, Location, limits};

/// A template's output, which a resource may come to hold.
#[derive(Clone)]
pub(super) struct Rendered {
    pub output: Value,
    pub engine: &'static Engine,
    /// `None` for inline text.
    pub template: Option<FileId>,
    pub call: Location,
    pub reached: Condition,
    /// How many declarations had been followed.
    pub depth: usize,
}

/// The scope of a template.
#[derive(Clone)]
pub(super) struct Inside<'a> {
    pub frame: &'a Frame<'a>,
    pub variables: Rc<Variables>,
    /// `None` for a template that nothing is known to render.
    pub caller: Option<Caller>,
    /// The hash that an EPP template was given.
    pub arguments: Option<Value>,
}

fn parse(dialect: Dialect, text: Text<'_>) -> Template {
    if dialect == Dialect::Epp { puppet::parse_epp(text) } else { ruby::parse_erb(text, Flavor::Puppet) }
}

fn engine_of(dialect: Dialect) -> &'static Engine {
    if dialect == Dialect::Epp { &EPP } else { &ERB }
}

/// The dialect that a function renders, and whether it is given the text itself.
fn renders(function: &str) -> Option<(Dialect, bool)> {
    match function {
        "template" => Some((Dialect::Erb, false)),
        "inline_template" => Some((Dialect::Erb, true)),
        "epp" | "stdlib::deferrable_epp" => Some((Dialect::Epp, false)),
        "inline_epp" => Some((Dialect::Epp, true)),
        _ => None,
    }
}

impl Catalog<'_> {
    fn program(&self, file: FileId, dialect: Dialect) -> Option<Program> {
        let program = self.unit.program(file, dialect, "puppet", |text| parse(dialect, text))?;
        let encoding = self.unit.file(file).content().ok()?.encoding;
        if dialect == Dialect::Epp && encoding == Encoding::Utf8WithBom {
            let message = "EPP refuses a file that starts with a byte order mark".to_owned();
            let error = renderlint_parser::ast::SyntaxError { span: Span::default(), message, past_limit: false };
            self.unit.refuse(file, &error);
        }
        Some(program)
    }

    /// The template in the string that `text` was written as.
    fn inline(&self, text: &Value, dialect: Dialect) -> Option<Program> {
        let at = text.facts().origin.filter(|_| matches!(text.shape(), Shape::Str(_)))?;
        let literal = Literal::at(self.unit.file(at.file).text(), at.span.range().start)?;
        let is_unchanged = text.constant()? == literal.source().text;
        is_unchanged.then(|| self.unit.inline(at.file, (dialect as u8, at.span), |_| parse(dialect, literal.source())))
    }

    pub fn analyse_unlinked(&self, file: FileId) {
        let is_epp = has_extension(self.unit.path(file), &["epp"]);
        let dialect = if is_epp { Dialect::Epp } else { Dialect::Erb };
        self.unit.if_unlinked(file, || {
            let Some(program) = self.program(file, dialect) else { return };
            let frame = Frame::new(self, file);
            let output = Inside { frame: &frame, variables: Rc::default(), caller: None, arguments: None }.render(
                &program,
                dialect,
                Condition::Always(true),
            );
            let site = Site::new(engine_of(dialect), sensitive::accepted(&output), Sink::Unknown);
            self.unit.add_site(Site { template: Some(file), owner: self.owner(), ..site });
        });
    }
}

impl Frame<'_> {
    pub fn template_call(&self, interpreter: &Interpreter<'_>, call: &Call) -> Option<Value> {
        let wrapped = self.wrapped_template(call);
        let call = wrapped.as_ref().unwrap_or(call);
        renders(&call.name)?;
        if !self.declares || interpreter.is_trial() {
            return Some(Value::vague(Kind::Text));
        }
        self.publish(interpreter);
        Inside { frame: self, variables: self.variables(interpreter), caller: None, arguments: None }
            .call_template(interpreter, call)
    }

    /// A site's own function, such as `unit_template('app')`, is taken to render the module's `app.unit.erb`.
    fn wrapped_template(&self, call: &Call) -> Option<Call> {
        let kind = call.name.strip_suffix("_template").filter(|kind| !matches!(*kind, "inline" | "find"))?;
        let (module, name) = (self.defined.as_ref()?.name.split("::").next()?, call.subject().constant()?);
        let Catalog { layout, unit, part, .. } = self.catalog;
        let kind = call.arguments.get(1).and_then(Value::constant).unwrap_or(kind.into());
        let files = layout.templates(unit, &format!("{module}/{{}}{name}.{kind}{{}}.erb"), &part.root);
        let file = files.iter().find(|file| file_name(file.path()).starts_with(name.as_str()))?;
        let path = format!("{module}/{}", file.path().rsplit_once("/templates/")?.1);
        Some(Call::within(call, "template", CallStyle::Function, vec![Value::str(path)]))
    }
}

impl Inside<'_> {
    fn render(&self, program: &Program, dialect: Dialect, reached: Condition) -> Value {
        let unit = self.frame.catalog.unit;
        let render =
            || Interpreter::new(unit, engine_of(dialect), self, program.file).reached_where(reached).render(program);
        let output = match program.dialect {
            Some(_) => unit.optional(program.file, render).unwrap_or_else(|| Value::vague(Kind::Text)),
            None => render(),
        };
        if dialect == Dialect::Epp { sensitive::epp_output(output) } else { output }
    }

    fn call_template(&self, interpreter: &Interpreter<'_>, call: &Call) -> Option<Value> {
        let (dialect, is_inline) = renders(&call.name)?;
        let catalog = self.frame.catalog;
        let arguments = call.arguments.get(1).filter(|_| dialect == Dialect::Epp).cloned();
        // EPP sees its caller's variables only when it is inline, and is given none.
        let sees_caller = dialect == Dialect::Erb || is_inline && arguments.is_none();
        let variables = if sees_caller { self.variables.clone() } else { Rc::default() };
        let inside = Inside { frame: self.frame, variables, caller: None, arguments };
        let render = |name: &Value| {
            let programs: Vec<_> = if is_inline {
                name.alternatives().iter().filter_map(|text| catalog.inline(text, dialect)).collect()
            } else {
                self.named(name, dialect).into_iter().filter_map(|file| catalog.program(file, dialect)).collect()
            };
            if !is_inline {
                catalog.check_path(interpreter, name, call.spot_of(0).at);
            }
            let outputs = programs.iter().map(|program| {
                let caller = Caller {
                    at: call.spot.at,
                    variables: self.variables.clone(),
                    template: program.template.clone(),
                    is_inline,
                };
                let inside = Inside { caller: Some(caller), ..inside.clone() };
                // Only a call that is sure to name this template must fit its parameters.
                if dialect == Dialect::Epp && name.alternatives().len() == 1 && name.constant().is_some() {
                    inside.check_parameters(interpreter, call, program);
                }
                let given =
                    || inside.arguments.iter().flat_map(|all| all.items().known).map(|(_, value)| value).collect();
                if !catalog.rendering.borrow_mut().enter(call.spot.at, limits::RECURSION, given) {
                    return Value::vague(Kind::Text);
                }
                let (output, template) =
                    (inside.render(program, dialect, interpreter.uncaught()), (!is_inline).then_some(program.file));
                catalog.rendering.borrow_mut().leave();
                let (engine, depth) = (engine_of(dialect), self.frame.via.len());
                let call = call.spot.at;
                template.iter().for_each(|&file| catalog.unit.link(call, Location { file, span: Span::default() }));
                catalog.rendered.borrow_mut().push(Rendered {
                    output: output.clone(),
                    engine,
                    template,
                    call,
                    reached: interpreter.condition(),
                    depth,
                });
                output
            });
            Value::any_of(outputs).unwrap_or_else(|| Value::vague(Kind::Text))
        };
        let names = if dialect == Dialect::Epp { call.arguments.get(..1)? } else { &call.arguments };
        Some(match names {
            [only] => render(only),
            _ => Value::output(names.iter().map(|name| Piece::operand(render(name), call.spot)).collect()),
        })
    }

    fn named(&self, name: &Value, dialect: Dialect) -> Vec<FileId> {
        let Catalog { layout, unit, part, .. } = self.frame.catalog;
        let (own, other) = if dialect == Dialect::Epp { ("epp", "erb") } else { ("erb", "epp") };
        let fitting = |name: &String| {
            let fits = |path| has_extension(path, &[own]) || !name.contains('{') && !has_extension(path, &[other]);
            Vec::from_iter(layout.templates(unit, name, &part.root).into_iter().filter(|file| fits(file.path())))
        };
        let mut names = name.patterns();
        // EPP's arguments are meant for the template that is named today, and not for all that a user could name.
        if dialect == Dialect::Epp && names.iter().any(|name| !name.contains('{') && !fitting(name).is_empty()) {
            names.retain(|name| !name.contains('{'));
        }
        names.iter().flat_map(fitting).map(|file| file.id()).collect()
    }

    /// A Puppet variable, by its name without the `$`.
    fn lookup(&self, name: &str, spot: Spot) -> Option<Value> {
        let given = self.arguments.as_ref().and_then(|all| all.defined_field(name));
        if let Some(defined) = self.frame.defined.as_ref().filter(|_| self.arguments.is_none()) {
            self.frame.catalog.link_parameter(defined, name, spot.at);
        }
        given.or_else(|| self.variables.get(name)).or_else(|| self.frame.outer_variable(name, spot))
    }

    /// `scope['name']` and its kin.
    fn lookup_by(&self, name: &Value, spot: Spot) -> Value {
        let Some(name) = name.constant() else { return Value::unknown(Kind::Any) };
        let value = self.lookup(&name, spot).unwrap_or_else(Value::absent);
        value.named(&name, Some(spot.at), self.frame.catalog.unit.policy)
    }

    fn parameter(&self, call: &Call) -> Option<Value> {
        let name = call.subject().constant()?;
        let given = self.arguments.as_ref().map(|all| all.field(&name[1..])).or_else(|| self.variables.get(&name[1..]));
        let given =
            given.filter(|value| !matches!(value.shape(), Shape::Undefined) || value.standing() > Standing::Fixed);
        let default = || match (call.arguments.get(2), &given) {
            (Some(default), _) => default.clone().weakened(Standing::Data),
            (None, Some(_)) => Value::of(Shape::Null).weakened(Standing::Data),
            (None, None) => Value::unknown(Kind::Any),
        };
        let value = or_default(given.as_ref(), default).defined_at(call.spot.at);
        Some(self.frame.typed(value, call.arguments.get(1)))
    }

    /// One of Puppet's functions, called from Ruby with a list of arguments.
    fn puppet_function(&self, interpreter: &Interpreter<'_>, call: &Call, name: &str, listed: &[Value]) -> Value {
        let arguments = match listed {
            [only] if let Shape::List(list) = only.shape() => list.items.iter().map(|item| only.part(item)).collect(),
            _ => listed.iter().flat_map(flattened).collect(),
        };
        if interpreter.is_trial() && renders(name).is_some() {
            return Value::unknown(Kind::Text);
        }
        let call = Call::within(call, name, CallStyle::Function, arguments);
        let reached = interpreter.uncaught();
        Interpreter::new(interpreter.unit, &EPP, self, interpreter.file()).reached_where(reached).apply(call)
    }

    fn erb_call(&self, interpreter: &mut Interpreter<'_>, call: &Call) -> Option<Value> {
        Some(match (call.name.as_str(), &call.arguments[..]) {
            ("scope", []) => Value::handle(call.name.clone()),
            ("file", []) => Value::unknown(Kind::Text).reading(Read::new(Source::Host, "file", call.spot)),
            ("has_variable?" | "scope.exist?" | "scope.include?", _) => Value::unknown(Kind::Bool),
            ("scope.lookupvar" | "scope.[]", [name, ..]) => self.lookup_by(name, call.spot),
            ("scope.call_function", [name, rest @ ..]) => {
                self.puppet_function(interpreter, call, &name.constant()?, rest)
            }
            (name, rest) => match name.strip_prefix("scope.function_") {
                Some(function) => self.puppet_function(interpreter, call, function, rest),
                None => method_of_facts(interpreter, call)?,
            },
        })
    }
}

impl Scope for Inside<'_> {
    fn template_names(&self, interpreter: &Interpreter<'_>) -> Vec<Name> {
        self.frame.template_names(interpreter)
    }

    fn variable(&self, interpreter: &mut Interpreter<'_>, name: &Name, spot: Spot) -> Option<Value> {
        match name.strip_prefix(['$', '@']) {
            Some("title") if self.arguments.is_none() => {
                Some(as_identifier(self.lookup("title", spot).unwrap_or_else(Value::absent)))
            }
            Some(bare) => self.lookup(bare, spot).or_else(|| {
                self.unknown_variable(interpreter, name, spot.at).into_iter().for_each(|it| interpreter.report(it));
                None
            }),
            None => crate::libraries::ruby::constant(name),
        }
    }

    fn names(&self, interpreter: &Interpreter<'_>) -> Vec<Name> {
        let sigil = if std::ptr::eq(interpreter.engine, &ERB) { '@' } else { '$' };
        let names = self.variables.names().chain(self.arguments.iter().flat_map(Value::keys));
        names.map(|name| format!("{sigil}{name}").into()).collect()
    }

    fn field(&self, interpreter: &mut Interpreter<'_>, handle: &str, key: &Value, spot: Spot) -> Option<Value> {
        if handle == "scope" {
            Some(self.lookup_by(key, spot))
        } else {
            self.frame.field(interpreter, handle, key, spot)
        }
    }

    fn call_written(&self, interpreter: &Interpreter<'_>, call: &ast::Call, at: Location) {
        if !std::ptr::eq(interpreter.engine, &ERB) {
            self.frame.call_written(interpreter, call, at);
        } else if call.style == CallStyle::Function && call.arguments.is_empty() {
            self.bare_word(interpreter, &call.name, at).into_iter().for_each(|it| interpreter.report(it));
        }
    }

    fn call(&self, interpreter: &mut Interpreter<'_>, call: &Call) -> Option<Value> {
        match call.name.as_str() {
            _ if std::ptr::eq(interpreter.engine, &ERB) => self.erb_call(interpreter, call),
            construct::PARAMETER => Some(interpreter.as_set(&call.subject().constant()?, self.parameter(call)?)),
            name if renders(name).is_some() && !interpreter.is_trial() => self.call_template(interpreter, call),
            _ => self.frame.function(interpreter, call),
        }
    }
}
