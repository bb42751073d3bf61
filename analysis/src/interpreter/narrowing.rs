//! What a condition shows about the variables in it.
//!
//! No test is special. The condition is tried on each value that a variable is known to take, and an arm keeps the
//! values that can reach it.

use std::hash::{BuildHasher, Hash, Hasher};

use renderlint_parser::ast::{self, CallStyle, Expr, ExprKind, Name, Stmt};
use rustc_hash::{FxBuildHasher, FxHasher};

use super::locals::Refinement;
use super::{Interpreter, Truth};
use crate::engine::Table;
use crate::limits;
use crate::tracker::Program;
use crate::value::{Alphabet, Basis, Derivation, Kind, Shape, Standing, Value};

/// An arm that this cannot reach is for an empty, a checked or another kind of secret, not for any password.
const AWKWARD_SECRET: &str = "Aa0 !\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~z";

/// The variable that an expression starts from, and a hash of the whole path, when it only names a place.
pub(super) fn path(expr: &Expr) -> Option<(&Name, u64)> {
    let mut hasher = FxHasher::default();
    let mut step = expr;
    loop {
        step = match &step.kind {
            ExprKind::Name(root) => {
                root.hash(&mut hasher);
                return Some((root, hasher.finish()));
            }
            ExprKind::Field(whole, key) => {
                key.hash(&mut hasher);
                whole
            }
            ExprKind::Index(whole, key) => {
                match &key.kind {
                    ExprKind::Str(key) => key.hash(&mut hasher),
                    // A zero alone would leave this hasher as it was, and so `a[0]` would be `a`.
                    ExprKind::Int { value, .. } => ('[', value).hash(&mut hasher),
                    _ => path(key)?.1.hash(&mut hasher),
                }
                whole
            }
            _ => return None,
        }
    }
}

fn collect_places<'e>(expr: &'e Expr, functions: &Table, places: &mut Vec<(&'e Expr, &'e Name, u64)>) {
    if let Some((root, hash)) = path(expr) {
        if places.len() < limits::NARROWED_PLACES && places.iter().all(|(_, _, known)| *known != hash) {
            places.push((expr, root, hash));
        }
        return;
    }
    match &expr.kind {
        ExprKind::Group(inner) | ExprKind::Not(inner) => collect_places(inner, functions, places),
        ExprKind::Binary(_, left, right) => {
            [left, right].iter().for_each(|side| collect_places(side, functions, places))
        }
        ExprKind::Call(call) if functions.find(&call.name, call.style).is_none_or(|row| !row.is_switch) => {
            // `[Integer, Array].include?(x.class)` is about its argument.
            let is_about_subject = !matches!(call.arguments.first(), Some(Expr { kind: ExprKind::List(_), .. }));
            let count = if call.style == CallStyle::Method && is_about_subject { 1 } else { usize::MAX };
            call.arguments.iter().take(count).for_each(|argument| collect_places(argument, functions, places));
        }
        _ => {}
    }
}

impl Refinement {
    fn of_anything(name: &Name) -> Self {
        let value = Some(Value::unknown(Kind::Any).weakened(Standing::Supposed));
        Self { root: name.clone(), path: FxBuildHasher.hash_one(name), value }
    }

    /// The variable and its value, when it is about a whole variable.
    pub fn of_variable(&self) -> Option<(Name, Value)> {
        Some(self.root.clone()).filter(|root| FxBuildHasher.hash_one(root) == self.path).zip(self.value.clone())
    }
}

impl Value {
    /// Whatever else a user may supply in this value's place.
    pub fn supposed(&self) -> Self {
        let keeps_type = matches!(self.shape(), Shape::Int { .. } | Shape::Float(_) | Shape::Bool(true));
        let kind = if keeps_type { self.kind() } else { Kind::Any };
        self.reshaped(Shape::Unknown(kind)).weakened(Standing::Supposed).based_like(self)
    }

    /// The same where `fallback` counts today. An override that nothing sets is taken to be spelt as that is.
    pub fn overriding(&self, fallback: &Self) -> Self {
        match (self.shape(), &fallback.facts().alphabet) {
            (Shape::Undefined, own @ Alphabet::Only(_)) => self.supposed().with(|facts| facts.alphabet = own.clone()),
            _ => self.supposed(),
        }
    }

    fn without_assumed_alphabet(&self) -> Self {
        match self.facts().alphabet {
            Alphabet::Unknown if self.facts().secret.is_some() => {
                self.clone().with(|facts| facts.alphabet = Alphabet::Opaque)
            }
            _ => self.clone(),
        }
    }
}

impl Interpreter<'_> {
    /// What is known of the place that `expr` names, from the conditions around it.
    fn refinement(&self, expr: &Expr) -> Option<Value> {
        if self.locals.refinements.is_empty() {
            return None;
        }
        let (root, hash) = path(expr)?;
        let of_root = self.locals.refinements.iter().rev().filter(|known| known.root == *root);
        of_root.take_while(|known| known.value.is_some()).find(|known| known.path == hash)?.value.clone()
    }

    pub(super) fn refined(&self, expr: &Expr) -> Option<Value> {
        let value = self.refinement(expr)?;
        let at = Some(self.at(expr.span));
        Some(if self.trial { value } else { value.used(at) })
    }

    /// Every name that is bound, outermost first, as the conditions around this place leave it.
    pub fn narrowed_bindings(&self) -> Vec<(Name, Value)> {
        let narrowed = |(name, value): (Name, Value)| {
            let variable = Expr { kind: ExprKind::Name(name.clone()), span: Default::default() };
            (name, self.refinement(&variable).unwrap_or_else(|| self.as_reached(value)))
        };
        self.bindings().into_iter().map(narrowed).collect()
    }

    pub(super) fn assuming<T>(&mut self, refinements: Vec<Refinement>, inner: impl FnOnce(&mut Self) -> T) -> T {
        let before = self.locals.refinements.len();
        self.locals.refinements.extend(refinements);
        let result = inner(self);
        self.locals.refinements.truncate(before);
        result
    }

    /// Gives the truth of a host's condition, and takes it to hold for all that this interpreter runs afterwards.
    pub fn assume(&mut self, condition: &Program) -> Truth {
        let value = self.evaluate(condition);
        if let [Stmt::Emit { expr, .. }] = &condition.template.body[..] {
            let outer = std::mem::replace(&mut self.file, condition.file);
            self.reached = self.condition().and(self.when_true(&value, self.at(expr.span)));
            let (when_true, _) = self.refine(expr);
            self.locals.refinements.extend(when_true);
            self.file = outer;
        }
        self.truth(&value)
    }

    /// Narrows the two sides of a call that chooses. Both have run by then, so only one that computes nothing is read
    /// again.
    pub(super) fn narrow_choices(&mut self, call: &ast::Call, arguments: &mut [Value]) {
        let [condition, sides @ ..] = &call.arguments[..] else { return };
        if sides.len() != 2 || !self.engine.functions.find(&call.name, call.style).is_some_and(|row| row.chooses) {
            return;
        }
        let is_plain = |side: &Expr| match &side.kind {
            ExprKind::List(items) => items.iter().all(|item| path(item).is_some()),
            _ => path(side).is_some(),
        };
        if sides.iter().any(is_plain) {
            let shown = <[_; 2]>::from(self.refine(condition));
            for ((side, refinements), value) in sides.iter().zip(shown).zip(&mut arguments[1..]) {
                if is_plain(side) && !refinements.is_empty() {
                    *value = self.assuming(refinements, |this| this.expression(side));
                }
            }
        }
    }

    /// Of a variable that conditions chose between values for, those that it can have where the running code is.
    pub(super) fn as_reached(&self, value: Value) -> Value {
        let Some(Basis::Derived(derivation, _)) = value.basis() else { return value };
        let (Derivation::Choice(arms), [_, _, ..]) = (&**derivation, value.alternatives()) else { return value };
        let (mut is_taken, mut open, mut closed) = (false, Vec::new(), Vec::new());
        for (condition, chosen) in arms {
            let holds = if is_taken { Some(false) } else { self.reached.decides(condition) };
            is_taken |= holds == Some(true);
            if holds == Some(false) { &mut closed } else { &mut open }.extend(chosen.alternatives());
        }
        let is_among = |all: &[&Value], it: &Value| {
            all.iter().any(|other| other.facts().origin == it.facts().origin && other.kind() == it.kind())
        };
        let is_possible = |it: &&Value| is_among(&open, it) || !is_among(&closed, it);
        match value.alternatives().iter().filter(is_possible).count() {
            kept if kept == 0 || kept == value.alternatives().len() => value.clone(),
            _ => Value::one_of(value.alternatives().iter().filter(is_possible).cloned()).based_like(&value),
        }
    }

    /// Whether a condition has shown anything, so that a variable may be used without the host being asked.
    pub fn is_narrowed(&self) -> bool {
        !self.locals.refinements.is_empty()
    }

    /// What holds when the condition is true, and when it is false.
    pub(super) fn refine(&mut self, condition: &Expr) -> (Vec<Refinement>, Vec<Refinement>) {
        let (mut when_true, mut when_false) = (Vec::new(), Vec::new());
        if std::mem::replace(&mut self.trial, true) {
            return (when_true, when_false);
        }
        let mut places = Vec::new();
        collect_places(condition, &self.engine.functions, &mut places);
        for (place, root, path) in places {
            let value = self.expression(place);
            let refinement = |value| Refinement { root: root.clone(), path, value: Some(value) };
            let is_key = matches!(place.kind, ExprKind::Name(_));
            let partners = if is_key { self.locals.values_of_key(root) } else { Vec::new() };
            let mut verdict = |value: &Value| match value.shape() {
                Shape::Unknown(Kind::Any) | Shape::Handle(_) => Truth::Unknown,
                _ if value.facts().standing == Standing::Vague => Truth::Unknown,
                _ => {
                    let fixed = value.clone().with(|facts| facts.standing = Standing::Fixed);
                    let result = self.assuming(vec![refinement(fixed)], |this| this.expression(condition));
                    self.truth(&result)
                }
            };
            let verdicts: Vec<Truth> = value.alternatives().iter().map(&mut verdict).collect();
            let secret = value.alternatives().iter().find(|value| value.facts().secret.is_some());
            let of_awkward = secret
                .filter(|secret| !matches!(secret.kind(), Kind::List | Kind::Map))
                .map(|_| verdict(&Value::str(AWKWARD_SECRET)));
            for (holds, refinements) in [(true, &mut when_true), (false, &mut when_false)] {
                let excluded = Truth::Always(!holds);
                let mut narrowed = None;
                if verdicts.contains(&excluded) {
                    let judged = value.alternatives().iter().zip(&verdicts);
                    let kept: Vec<_> =
                        judged.filter(|(_, truth)| **truth != excluded).map(|(v, _)| v.clone()).collect();
                    let mut other = || {
                        let other = secret.unwrap_or(&value.alternatives()[0]).supposed();
                        // A test of the type rules out every other value of that type too.
                        if verdict(&other) == excluded { other.reshaped(Shape::Unknown(Kind::Any)) } else { other }
                    };
                    let is_another = kept.is_empty();
                    narrowed = Some(if is_another { other() } else { Value::one_of(kept) });
                    // Another key, or another type, has another value.
                    refinements.extend(partners.iter().filter(|_| is_another).map(Refinement::of_anything));
                }
                if of_awkward == Some(excluded) {
                    narrowed = Some(narrowed.as_ref().unwrap_or(&value).each(Value::without_assumed_alphabet));
                }
                let same_data =
                    |narrowed: Value| if value.basis().is_some() { narrowed.based_like(&value) } else { narrowed };
                refinements.extend(narrowed.map(same_data).map(refinement));
            }
        }
        self.trial = false;
        (when_true, when_false)
    }
}
