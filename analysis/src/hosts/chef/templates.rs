//! Finding and rendering templates and partials.

use std::rc::Rc;

use renderlint_parser::ast::Name;
use renderlint_parser::ruby::{self, Flavor};

use super::functions::ENGINE;
use super::run::Run;
use crate::interpreter::{Call, Interpreter};
use crate::paths::{below, fits};
use crate::site::{Setting, Sink, Site};
use crate::tracker::Program;
use crate::value::{Closure, Kind, Shape, Value};
use crate::{Dialect, FileId, Location, Span, limits};

/// The local that holds a template's instance variables. No Ruby can name it.
pub(super) const VARIABLES: &str = "(variables)";

/// Whether a `Value::patterns` string has any text of its own that tells templates apart.
pub(super) fn is_telling(pattern: &str) -> bool {
    let literals = pattern.trim_end_matches(".erb").split('{').map(|part| part.rsplit('}').next().unwrap_or(part));
    literals.flat_map(str::chars).any(char::is_alphanumeric)
}

impl Run<'_> {
    /// The files that a source can mean: in `templates`, or in its directory for any platform or host. Without a
    /// `cookbook`, a custom resource looks in its caller's.
    pub fn find_templates(&self, source: &str, cookbook: Option<&Value>, near: FileId) -> Vec<FileId> {
        let Some(own) = self.index.filter(|_| is_telling(source)) else { return Vec::new() };
        let named = cookbook
            .iter()
            .flat_map(|name| name.patterns())
            .filter_map(|name| self.repository.named(self.unit, own, &name));
        let mut cookbooks: Vec<_> = named.collect();
        if cookbooks.is_empty() && cookbook.is_none_or(|name| name.constant().is_none()) {
            cookbooks.extend([own].into_iter().chain(self.repository.owner(self.unit, near)));
        }
        let in_cookbook = |index: usize| {
            let directory = format!("{}/templates", self.repository.cookbooks[index].root);
            let means =
                |path: &str| fits(source, path) || path.split_once('/').is_some_and(|(_, rest)| fits(source, rest));
            let files = self.unit.under(&directory).filter(|file| below(file.path(), &directory).is_some_and(means));
            Some(files.map(|file| file.id()).collect::<Vec<_>>()).filter(|files| !files.is_empty())
        };
        cookbooks.into_iter().find_map(in_cookbook).unwrap_or_default()
    }

    pub fn program(&self, file: FileId) -> Option<Program> {
        self.unit.program(file, Dialect::Erb, Flavor::Erubis, |text| ruby::parse_erb(text, Flavor::Erubis))
    }

    pub fn render(&self, file: FileId, variables: &Value, helpers: &[(Name, Closure)]) -> Option<Value> {
        let program = self.program(file)?;
        let arguments = || variables.items().known.into_iter().map(|(_, value)| value).collect();
        if !self.rendering.borrow_mut().enter(file, limits::RECURSION, arguments) {
            return None;
        }
        let mut interpreter = self.interpreter(file);
        interpreter.bind(VARIABLES, variables.clone());
        for (name, helper) in helpers {
            interpreter.bind(name.clone(), Value::of(Shape::Function(Rc::new(helper.clone()))));
        }
        let output = interpreter.render(&program);
        self.rendering.borrow_mut().leave();
        Some(output)
    }

    /// `render(source, variables:, cookbook:)`. Without variables of its own, a partial has its caller's.
    pub fn partial(&self, interpreter: &mut Interpreter<'_>, call: &Call) -> Value {
        let given = |name| call.after(1).first()?.defined_field(name);
        let bindings = interpreter.bindings();
        let variables = given("variables").unwrap_or_else(|| {
            let assigned =
                bindings.iter().filter_map(|(name, value)| Some((Name::from(name.strip_prefix('@')?), value)));
            let inherited = interpreter.local(VARIABLES).unwrap_or_else(Value::absent);
            assigned.fold(inherited, |all, (name, value)| all.with_field(Some(&name), value))
        });
        let helpers = bindings.iter().filter_map(|(name, value)| match value.shape() {
            Shape::Function(helper) => Some((name.clone(), Closure::clone(helper))),
            _ => None,
        });
        let (helpers, cookbook): (Vec<_>, _) = (helpers.collect(), given("cookbook"));
        let sources = given("source").unwrap_or_else(|| call.subject()).patterns();
        let files =
            sources.iter().flat_map(|source| self.find_templates(source, cookbook.as_ref(), interpreter.file()));
        let outputs = files.filter_map(|file| {
            self.unit.link(call.spot_of(0).at, Location { file, span: Span::default() });
            let reached = interpreter.uncaught();
            self.under(reached, || self.render(file, &variables, &helpers))
        });
        let outputs: Vec<_> = outputs.collect();
        if outputs.is_empty() { Value::vague(Kind::Any) } else { Value::one_of(outputs) }
    }

    /// A site with what a template says of itself. Erubis turns CRLF into LF, and keeps a byte order mark.
    pub fn site(&self, template: Option<FileId>, output: Value, sink: Sink) -> Site {
        let bom = template.and_then(|file| Setting::byte_order_mark(self.unit.file(file)));
        let owner = self.cookbook().map(|cookbook| cookbook.name.clone());
        Site { template, bom, owner, ..Site::new(&ENGINE, output, sink) }
    }

    pub fn analyse_unlinked(&self, file: FileId) {
        self.unit.if_unlinked(file, || {
            if let Some(output) = self.render(file, &Value::absent(), &[]) {
                self.unit.add_site(self.site(Some(file), output, Sink::Unknown));
            }
        });
    }
}
