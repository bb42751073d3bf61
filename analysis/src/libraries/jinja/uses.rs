//! How a template uses each name that it reads, which decides whether the render fails when that is undefined.

use renderlint_parser::Span;
use renderlint_parser::ast::{Call, CallStyle, Expr, ExprKind, Function, Import, Loop, Name, Operator, Stmt, Target};
use renderlint_parser::walk::{has_expression, is_in};
use rustc_hash::{FxHashMap, FxHashSet};

use super::catalogue::JINJA;
use crate::evidence::twins;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Usage {
    /// It is printed, tested, looped over or computed with.
    Needed,
    /// It is handed on, to a use that may go either way.
    Passed,
    /// The code asks whether it is there.
    Optional,
}

#[derive(Clone)]
pub(crate) struct Reading {
    pub usage: Usage,
    /// A field is taken from it, and `usage` is that of the field.
    pub is_holder: bool,
    /// The name that the loop or guard around it has, and does not use. For a guard, the twin that its body reads.
    pub meant: Option<Name>,
}

#[derive(Default)]
pub(crate) struct Uses {
    /// Of each variable and field, and at the key of each index.
    pub readings: FxHashMap<Span, Reading>,
    /// Each variable that it reads, with whether it needs it anywhere.
    pub variables: FxHashMap<Name, bool>,
    pub bound: FxHashSet<Name>,
    /// Each variable and field of it that is treated as optional, with the first such place.
    pub optional: FxHashMap<(Name, Name), Span>,
    /// The variables that it asks more of than whether they are defined, as one does of a task's result.
    pub inspected: FxHashSet<Name>,
    pub filters: FxHashSet<Name>,
    /// It changes a map in place, which another name may share.
    pub changes_maps: bool,
}

/// The variable that a chain of fields starts from.
pub(crate) fn root(expr: &Expr) -> Option<&Name> {
    match &expr.kind {
        ExprKind::Name(name) => Some(name),
        ExprKind::Field(whole, _) | ExprKind::Index(whole, _) | ExprKind::Group(whole) => root(whole),
        _ => None,
    }
}

fn reads(block: &[Stmt], name: &Name) -> bool {
    has_expression(block, &|expr| matches!(&expr.kind, ExprKind::Name(own) if own == name))
}

/// The variable that a condition does no more than ask for.
fn guarded(condition: &Expr) -> Option<(&Name, Span)> {
    let ExprKind::Call(call) = &condition.kind else { return None };
    let [Expr { kind: ExprKind::Name(name), span }] = &call.arguments[..] else { return None };
    matches!(call.name.as_str(), "defined" | "default" | "d").then_some((name, *span))
}

impl Uses {
    pub fn of(body: &[Stmt]) -> Self {
        let mut walk = Walk::default();
        walk.block(body);
        walk.uses
    }
}

#[derive(Default)]
struct Walk {
    uses: Uses,
    meant: Option<Name>,
    /// Inside the subject of a guard, where newer engines carry an undefined value through filters.
    is_lenient: bool,
}

impl Walk {
    fn block(&mut self, block: &[Stmt]) {
        for statement in block {
            match statement {
                Stmt::Text { .. } | Stmt::Break | Stmt::Continue => {}
                Stmt::Emit { expr, .. } | Stmt::Extends(expr) | Stmt::Include { name: expr, .. } => self.needed(expr),
                Stmt::Do(expr) => self.expression(expr, Usage::Passed),
                Stmt::If { arms, otherwise } => {
                    arms.iter().for_each(|arm| self.arm(&arm.condition, &arm.body));
                    self.block(otherwise);
                }
                Stmt::For(each) => self.repeat(each),
                Stmt::Assign { target, value, .. } => {
                    self.expression(value, Usage::Passed);
                    self.bind(target);
                }
                Stmt::Scope(body) | Stmt::Rescued(body) => self.block(body),
                Stmt::Macro(function) | Stmt::Overridable(function) => self.function(function),
                Stmt::Import { name, binding } => {
                    self.needed(name);
                    match binding {
                        Import::Module(local) => _ = self.uses.bound.insert(local.clone()),
                        Import::Names(names) => self.uses.bound.extend(names.iter().map(|(_, local)| local.clone())),
                    }
                }
            }
        }
    }

    fn arm(&mut self, condition: &Expr, body: &[Stmt]) {
        self.needed(condition);
        let unused = guarded(condition).filter(|(name, _)| !reads(body, name));
        if let Some((name, span)) = unused {
            let twin = std::cell::OnceCell::new();
            let is_twin = |expr: &Expr| match &expr.kind {
                ExprKind::Name(own) => twins::is_slip(name, own) && twin.set(own.clone()).is_ok(),
                _ => false,
            };
            has_expression(body, &is_twin);
            self.uses.readings.entry(span).and_modify(|reading| reading.meant = twin.into_inner());
        }
        self.meaning(unused.map(|(name, _)| name), body);
    }

    fn repeat(&mut self, each: &Loop) {
        self.needed(&each.iterable);
        self.bind(&each.target);
        each.filter.iter().for_each(|filter| self.needed(filter));
        let only_counts =
            is_in(&each.iterable, &|expr| matches!(&expr.kind, ExprKind::Call(call) if call.name == "range"));
        let unused = match &each.target {
            Target::Name(name, _) if !only_counts && !reads(&each.body, name) => Some(name),
            _ => None,
        };
        self.meaning(unused, &each.body);
        self.block(&each.otherwise);
    }

    fn meaning(&mut self, unused: Option<&Name>, body: &[Stmt]) {
        let outer = self.meant.clone();
        self.meant = unused.cloned().or(outer.clone());
        self.block(body);
        self.meant = outer;
    }

    fn bind(&mut self, target: &Target) {
        match target {
            Target::Name(name, _) => _ = self.uses.bound.insert(name.clone()),
            Target::Unpack(all) => all.iter().for_each(|target| self.bind(target)),
            Target::Place(_) => self.uses.changes_maps = true,
        }
    }

    fn function(&mut self, function: &Function) {
        self.uses.bound.insert(function.name.clone());
        for parameter in &function.parameters {
            self.uses.bound.insert(parameter.name.clone());
            parameter.default.iter().for_each(|default| self.expression(default, Usage::Passed));
        }
        self.block(&function.body);
    }

    fn needed(&mut self, expr: &Expr) {
        self.expression(expr, self.need());
    }

    fn need(&self) -> Usage {
        if self.is_lenient { Usage::Passed } else { Usage::Needed }
    }

    fn expression(&mut self, expr: &Expr, usage: Usage) {
        match &expr.kind {
            ExprKind::Null | ExprKind::Bool(_) | ExprKind::Int { .. } | ExprKind::Float(_) | ExprKind::Str(_) => {}
            ExprKind::Name(_) | ExprKind::Field(..) | ExprKind::Index(..) => self.place(expr, usage, false),
            ExprKind::Group(inner) => self.expression(inner, usage),
            ExprKind::Not(inner) | ExprKind::Negate(inner) => self.needed(inner),
            ExprKind::Binary(Operator::And | Operator::Or, left, right) => {
                self.needed(left);
                self.expression(right, usage);
            }
            ExprKind::Binary(operator, left, right) => {
                if let (Operator::In, ExprKind::Str(key)) = (operator, &left.kind) {
                    self.optional(right, key, expr.span);
                }
                [left, right].into_iter().for_each(|side| self.needed(side));
            }
            ExprKind::Conditional(choice) => {
                self.needed(&choice.condition);
                [&choice.then].into_iter().chain(&choice.otherwise).for_each(|side| self.expression(side, usage));
            }
            ExprKind::Slice(slice) => {
                let bounds = [&slice.start, &slice.end, &slice.step].into_iter().flatten();
                self.needed(&slice.subject);
                bounds.for_each(|bound| self.expression(bound, Usage::Passed));
            }
            ExprKind::List(all) | ExprKind::Opaque(all) => all.iter().for_each(|it| self.expression(it, Usage::Passed)),
            ExprKind::Map(entries) => {
                entries.iter().flat_map(|(key, value)| [key, value]).for_each(|it| self.expression(it, Usage::Passed));
            }
            ExprKind::Call(call) => self.call(call, expr.span),
            ExprKind::Capture(body) | ExprKind::Sequence(body) => self.block(body),
            ExprKind::Lambda(function) => self.function(function),
        }
    }

    fn place(&mut self, expr: &Expr, usage: Usage, is_holder: bool) {
        let (whole, key) = match &expr.kind {
            ExprKind::Name(name) => {
                *self.uses.variables.entry(name.clone()).or_default() |= usage == Usage::Needed;
                (None, None)
            }
            ExprKind::Field(whole, key) => (Some(whole), Some(key)),
            ExprKind::Index(whole, key) => {
                self.expression(key, Usage::Passed);
                (Some(whole), if let ExprKind::Str(key) = &key.kind { Some(key) } else { None })
            }
            _ => return self.expression(expr, usage),
        };
        let meant = self.meant.clone().filter(|_| usage != Usage::Optional);
        let place = if let ExprKind::Index(_, key) = &expr.kind { key } else { expr };
        // A key that is a variable has a reading of its own.
        self.uses.readings.entry(place.span).or_insert(Reading { usage, is_holder, meant });
        let Some(whole) = whole else { return };
        match key {
            Some(key) if usage == Usage::Optional => self.optional(whole, key, expr.span),
            Some(key) if matches!(key.as_str(), "changed" | "skipped") => {
                self.uses.inspected.extend(root(whole).cloned())
            }
            _ => {}
        }
        self.place(whole, usage, true);
    }

    fn optional(&mut self, whole: &Expr, key: &Name, at: Span) {
        if let Some(root) = root(whole) {
            self.uses.inspected.insert(root.clone());
            self.uses.optional.entry((root.clone(), key.clone())).or_insert(at);
        }
    }

    fn call(&mut self, call: &Call, span: Span) {
        let mut others = call.arguments.iter();
        let subject = if call.style == CallStyle::Function { None } else { others.next() };
        let name = call.name.strip_prefix("ansible.builtin.").unwrap_or(&call.name);
        match (subject, call.style) {
            (None, _) => {}
            (Some(subject), CallStyle::Method) => {
                if let ("get", Some(Expr { kind: ExprKind::Str(key), .. })) = (name, call.arguments.get(1)) {
                    self.optional(subject, key, span);
                }
                self.uses.changes_maps |= matches!(name, "update" | "setdefault" | "__setitem__");
                self.place(subject, self.need(), true);
            }
            (Some(subject), _) if JINJA.guards.has(name) => {
                let outer = std::mem::replace(&mut self.is_lenient, true);
                self.expression(subject, Usage::Optional);
                self.is_lenient = outer;
            }
            (Some(subject), style) => {
                self.uses.filters.extend((style == CallStyle::Filter).then(|| name.into()));
                self.uses.inspected.extend(root(subject).filter(|_| style == CallStyle::Test).cloned());
                let usage = if JINJA.tolerant.has(name) { Usage::Passed } else { self.need() };
                self.expression(subject, usage);
            }
        }
        others.chain(call.named.iter().map(|(_, value)| value)).for_each(|it| self.expression(it, Usage::Passed));
    }
}
