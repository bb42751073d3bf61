//! Whole templates, and those that they include, import or extend.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use renderlint_parser::Span;
use renderlint_parser::ast::{Expr, Function, Import, Name};

use super::{Interpreter, unfinished};
use crate::tracker::{NameKind, Program};
use crate::value::{Closure, Kind, Map, Piece, Reads, Shape, Spot, Value};
use crate::{Location, limits};

impl Interpreter<'_> {
    /// What the program writes. The names that it binds stay bound.
    pub(super) fn run_program(&mut self, program: &Program) -> Vec<Piece> {
        let start = Location { file: program.file, span: Span::default() };
        let cut_short = || vec![Piece::operand(unfinished(), Spot::at(start))];
        let address = Arc::as_ptr(&program.template).addr();
        let mut active = std::mem::take(&mut self.active);
        let visible = || self.bindings().into_iter().collect::<BTreeMap<_, _>>().into_values().collect();
        let is_followed = active.enter(address, limits::RECURSION, visible);
        self.active = active;
        if !is_followed {
            return cut_short();
        }
        let unit = self.unit;
        unit.enter(program);
        let outer = (self.file, self.embedding, self.parent.take(), self.overrides.len());
        (self.file, self.embedding) = (program.file, program.template.embedding);
        let caller = self.program.replace(program.clone());
        let pieces = unit.nested(start, || {
            let (own, _) = self.capture(|this| this.block(&program.template.body));
            self.parent.take().map_or(own, |parent| self.run_program(&parent))
        });
        self.program = caller;
        self.overrides.truncate(outer.3);
        (self.file, self.embedding, self.parent) = (outer.0, outer.1, outer.2);
        self.active.leave();
        pieces.unwrap_or_else(cut_short)
    }

    /// The templates that a name, or the first of a list of names, can mean.
    pub(super) fn find_templates(&mut self, name: &Expr, is_optional: bool) -> Vec<Program> {
        let value = self.expression(name);
        if value.is_computed_name() {
            self.unit.note_lookup();
        }
        let names = if value.kind() == Kind::List { value.any_item() } else { value };
        let scope = self.scope;
        let programs: Vec<_> = names.patterns().iter().flat_map(|name| scope.templates(self, name)).collect();
        if let (Some(text), []) = (names.constant(), &programs[..]) {
            self.unresolved(NameKind::Template, &text, self.at(name.span), Vec::new);
        }
        if programs.is_empty() && !is_optional {
            scope.no_template(self, &names, self.at(name.span));
        }
        for program in &programs {
            self.unit.link(self.at(name.span), Location { file: program.file, span: Span::default() });
        }
        programs
    }

    pub(super) fn include(&mut self, name: &Expr, with_context: bool, is_optional: bool) {
        let programs = self.find_templates(name, is_optional);
        let run = |program: &Program| {
            let run = |this: &mut Self| this.run_program(program);
            if with_context { self.scoped(run).0 } else { self.isolated(run) }
        };
        let mut arms: Vec<_> = programs.iter().map(run).collect();
        let at = self.at(name.span);
        match arms.len() {
            0 => self.output.push(Piece::operand(unfinished(), Spot::at(at))),
            1 => self.output.extend(arms.swap_remove(0)),
            _ => self.output.push(Piece::any_of(arms, false, Reads::default(), at)),
        }
    }

    /// Runs `inner` with none of the present names in sight.
    fn isolated<T>(&mut self, inner: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::take(&mut self.locals);
        let result = inner(self);
        self.locals = outer;
        result
    }

    /// The names that a template binds, as a map. Its macros keep sight of them.
    pub fn module(&mut self, program: &Program) -> Value {
        let (_, entries) = self.scoped(|this| this.run_program(program));
        let module = Rc::new(Map::new(entries, None));
        let exported = module.entries.iter().map(|(name, value)| match value.shape() {
            Shape::Function(closure) if closure.file == program.file => {
                let closure = Closure { module: Some(module.clone()), ..Closure::clone(closure) };
                (name.clone(), value.reshaped(Shape::Function(Rc::new(closure))))
            }
            _ => (name.clone(), value.clone()),
        });
        Value::map(exported.collect(), None)
    }

    pub(super) fn import(&mut self, name: &Expr, binding: &Import) {
        let scope = self.scope;
        let programs = self.find_templates(name, false);
        let modules: Vec<_> = programs.iter().map(|program| scope.import(self, program)).collect();
        let module = Value::any_of(modules).unwrap_or_else(|| Value::unknown(Kind::Any));
        match binding {
            Import::Module(local) => self.bind(local.clone(), module),
            Import::Names(names) => {
                names.iter().for_each(|(exported, local)| self.bind(local.clone(), module.field(exported)));
            }
        }
    }

    pub(super) fn overridable(&mut self, function: &Arc<Function>) {
        let own = self.closure(function);
        if self.parent.is_some() {
            return self.overrides.push(own);
        }
        // Each block sees the one that it overrides as `super`.
        let overriding = self.overrides.iter().rev().filter(|block| block.function.name == function.name).cloned();
        let chosen = overriding.fold(own, |inherited, block| {
            let inherited = Value::of(Shape::Function(Rc::new(inherited)));
            let module = Map::new(vec![(Name::new_static("super"), inherited)], None);
            Closure { module: Some(Rc::new(module)), ..block }
        });
        if let Shape::Text(text) = self.invoke(&chosen, &[], &[]).shape() {
            self.output.extend(text.pieces.iter().cloned());
        }
    }
}
