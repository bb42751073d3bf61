//! Loops. Known items are taken one by one, or past a budget one of each behaviour. One more pass stands for all
//! unknown ones.

use std::rc::Rc;

use renderlint_parser::ast::{Expr, ExprKind, Loop, Stmt, Target};
use renderlint_parser::walk::{has_expression, is_in};
use rustc_hash::FxHashSet;

use super::locals::Changes;
use super::{Flow, Interpreter, Truth};
use crate::engine::MapItem;
use crate::value::{
    Arm, Ask, Branch, Condition, Course, Derivation, Items, Kind, Passes, Piece, Position, Read, Reads, Repeat, Shape,
    Source, Spot, Standing, Value, order,
};
use crate::{Location, limits};

/// The variable that tells the position in the loop at `tag`. One pass may stand for many, so none is known here.
fn position(tag: Location) -> Value {
    let field = |(name, own): (&str, Position)| {
        (name.into(), Value::unknown(own.kind()).derived_by(|| Derivation::Position(tag, own)))
    };
    let fields = Position::FIELDS.into_iter().map(field).chain([("depth".into(), Value::unknown(Kind::Number))]);
    Value::map(fields.collect(), Some(Value::unknown(Kind::Any)))
}

/// Whether a pass can end before its last statement.
fn has_jump(block: &[Stmt]) -> bool {
    block.iter().any(|statement| match statement {
        Stmt::Break | Stmt::Continue => true,
        Stmt::If { arms, otherwise } => arms.iter().any(|arm| has_jump(&arm.body)) || has_jump(otherwise),
        Stmt::Scope(body) | Stmt::Rescued(body) => has_jump(body),
        _ => false,
    })
}

/// What the passes of one loop share, and what they have shown.
struct Run {
    is_map: bool,
    position: Option<Value>,
    ends: Vec<usize>,
    /// Under which the loop's filter lets the first pass through.
    first_filter: Condition,
    /// A pass may be filtered out, or leaves something behind for the next.
    is_irregular: bool,
}

/// Whether the loop reads fields of its items, which shows that they are maps.
fn takes_records(each: &Loop) -> bool {
    let (Target::Name(item, _), None) = (&each.target, &each.key) else { return false };
    has_expression(&each.body, &|expr: &Expr| {
        let whole = match &expr.kind {
            ExprKind::Field(whole, _) => whole,
            ExprKind::Index(whole, key) if matches!(key.kind, ExprKind::Str(_)) => whole,
            _ => return false,
        };
        matches!(&whole.kind, ExprKind::Name(name) if name == item)
    })
}

impl Interpreter<'_> {
    /// Notes that the order of a map of data, read at `spot`, is only how someone happened to write it.
    pub fn map_order(&self, map: &Value, spot: Spot) -> Reads {
        let mut reads = Reads::default();
        let is_data = map.standing() > Standing::Fixed || matches!(map.shape(), Shape::Unknown(_));
        let is_shuffled = map.subject().facts().reads.has(Source::SetOrder);
        if is_data && !is_shuffled && !self.engine.sorts_maps && !map.subject().facts().is_ordered {
            let name = map.subject().facts().name.clone().unwrap_or_default();
            reads.add(Rc::new(Read { sources: map.sources(), ..Read::new(Source::MapOrder, &name, spot) }));
            if order::has_mixed_keys(map) {
                return order::unsortable(&reads);
            }
        }
        reads
    }

    pub(super) fn repeat(&mut self, each: &Loop) {
        if self.unit.is_preview() {
            return self.repeat_exactly(each);
        }
        let iterable = self.expression(&each.iterable);
        // `{}` as the fallback for a list gives no items, and so says nothing of their shape.
        let has_list = iterable.alternatives().iter().any(|value| value.kind() == Kind::List);
        let is_empty =
            |value: &Value| matches!(value.shape(), Shape::Map(map) if map.entries.is_empty() && map.rest.is_none());
        let is_map =
            iterable.alternatives().iter().any(|value| value.kind() == Kind::Map && !(has_list && is_empty(value)));
        let Items { mut known, rest, mut reads, standing } = iterable.items();
        if is_map {
            reads.extend(&self.map_order(&iterable, Spot { nested: false, ..self.spot(&each.iterable) }));
        }
        if reads.iter().any(|read| read.source.is_order()) && takes_records(each) {
            reads = order::unsortable(&reads);
        }
        let is_certain = (standing == Standing::Fixed || self.unit.is_exact()) && rest.is_none();
        let dormant = known.is_empty() && rest.as_ref().is_none_or(|rest| rest.standing() == Standing::Supposed);
        let (items, tag) = (known.len(), self.at(each.tag));
        if !is_certain && (rest.is_some() || known.is_empty()) {
            let key = Value::unknown(Kind::Any).weakened(if dormant { Standing::Supposed } else { Standing::Data });
            let is_index = each.key.is_some() && !is_map;
            let key = if is_index { key.derived_by(|| Derivation::Position(tag, Position::FromZero)) } else { key };
            known.push((key, rest.unwrap_or_else(|| iterable.any_item())));
        }

        let supplied = if each.key.is_some() { Kind::Map } else { Kind::List };
        let kind = Some(iterable.kind()).filter(|kind| matches!(kind, Kind::List | Kind::Map)).unwrap_or(supplied);
        let condition = self.asked_as(&iterable, &Ask::Filled, kind, self.at(each.iterable.span));
        let reached = self.reached.clone();
        self.reached = reached.clone().and(condition.clone());
        let (outer, start, lookups) = (self.unroll, self.unit.spent(), self.unit.lookups());
        self.unroll = (outer / known.len().max(1)).max(1);
        let position = self.engine.loop_variable.map(|_| position(tag));
        let is_irregular = iterable.alternatives().iter().filter(|it| it.nesting() > 0).count() > 1 && items > 0;
        let mut run = Run { is_map, position, ends: Vec::new(), first_filter: Condition::Always(true), is_irregular };
        let (pieces, ()) = self.capture(|this| {
            let (mut seen, mut noted, mut by_words) = (FxHashSet::default(), 0, false);
            let is_spent = |this: &Self| this.unit.spent() - start > limits::LOOP_STEPS;
            for (index, pair @ (key, item)) in known.iter().enumerate() {
                // The last is always taken, since it is often written differently.
                if index + 1 < items && (index >= outer || is_spent(this)) {
                    if !by_words && this.unit.lookups() != lookups {
                        (by_words, noted) = (true, 0);
                    }
                    let of = |value: &Value| (value.behaviour(), by_words.then(|| value.words()));
                    let group = |(key, item): &(Value, Value)| (is_map.then(|| of(key)), of(item));
                    seen.extend(known[std::mem::replace(&mut noted, index + 1)..index].iter().map(group));
                    if !seen.insert(group(pair)) {
                        continue;
                    }
                }
                if !this.unit.spend(1, this.at(each.tag)) {
                    break;
                }
                let before = this.locals.checkpoint();
                let flow = this.in_order_of(&reads, |this| this.scoped(|this| this.pass(each, &mut run, key, item)).0);
                if !is_certain || items > outer || is_spent(this) {
                    let changes = this.locals.undo(&before);
                    run.is_irregular |= !changes.is_empty();
                    this.locals.merge(&[changes, Changes::default()]);
                } else if matches!(flow, Flow::Break) {
                    break;
                }
            }
        });
        (self.unroll, self.reached) = (outer, reached);

        // A known item comes with its index, which would be wrong for another.
        let has_index = items > 0 && !is_map && (each.key.is_some() || matches!(each.target, Target::Unpack(_)));
        let course = match run.ends.len() {
            _ if has_jump(&each.body) && !self.unit.is_exact() => Course::Unknown,
            1 if run.is_irregular => Course::First(run.first_filter),
            _ if run.is_irregular => Course::First(run.first_filter.and(Condition::unknown(tag, 2))),
            1 if known.len() == 1 && !is_certain && !has_index => Course::Repeatable { is_today: items == 1 },
            _ => Course::Whole,
        };
        let passes = Passes { ends: run.ends, course, setting: iterable.setting().cloned() };
        let repeat = Repeat { pieces, reads, tag, condition: condition.clone(), dormant, passes };
        let repeated = (!repeat.pieces.is_empty()).then(|| Piece::Loop(Rc::new(repeat)));
        if each.otherwise.is_empty() || is_certain && !known.is_empty() {
            return self.output.extend(repeated);
        }
        let otherwise = |this: &mut Self| this.capture(|this| this.scoped(|this| this.block(&each.otherwise))).0;
        // A filter that ignores the item lets all through or none, as in `for x in xs if xs is not string`.
        let is_item =
            |expr: &Expr| matches!((&expr.kind, &each.target), (ExprKind::Name(a), Target::Name(b, _)) if a == b);
        let filter = each.filter.as_ref().filter(|it| matches!(each.target, Target::Name(..)) && !is_in(it, &is_item));
        let refused = filter.map(|filter| self.refine(filter).1).unwrap_or_default();
        let pieces = self.under(condition.clone().being(false), |this| this.assuming(refused, otherwise));
        let arms = [(Vec::from_iter(repeated), condition), (pieces, Condition::Always(true))];
        let arms = arms.map(|(pieces, condition)| Arm { pieces, condition, dormant: false }).into();
        self.output.push(Piece::Branch(Rc::new(Branch { arms, reads: Reads::default(), at: tag })));
    }

    fn pair(&mut self, key: &Target, value: &Target) {
        if let (Target::Name(key, _), Target::Name(value, _)) = (key, value) {
            self.locals.pair(key, value);
        }
    }

    fn pass(&mut self, each: &Loop, run: &mut Run, key: &Value, item: &Value) -> Flow {
        let item = match (&each.key, run.is_map, self.engine.map_item) {
            (Some(target), ..) => {
                self.assign(target, key.clone(), true);
                item.clone()
            }
            (None, true, MapItem::Key) => key.clone(),
            (None, true, MapItem::Pair) => {
                let standing = if item.standing() == Standing::Vague { Standing::Vague } else { Standing::Fixed };
                Value::list(vec![key.clone(), item.clone()], None).weakened(standing)
            }
            _ => item.clone(),
        };
        self.assign(&each.target, item, true);
        match (&each.key, &each.target) {
            (Some(key), value) => self.pair(key, value),
            (None, Target::Unpack(both)) if let [key, value] = &both[..] => self.pair(key, value),
            _ => {}
        }
        if let Some((name, position)) = self.engine.loop_variable.zip(run.position.clone()) {
            self.bind(name, position);
        }
        let mut passes_filter = Condition::Always(true);
        if let Some(filter) = &each.filter {
            let (value, condition) = self.test(filter);
            if self.truth(&value) == Truth::Always(false) {
                return Flow::Continue;
            }
            let (when_true, _) = self.refine(filter);
            self.locals.refinements.extend(when_true);
            run.is_irregular |= !matches!(condition, Condition::Always(_));
            passes_filter = condition;
        }
        if run.ends.is_empty() {
            run.first_filter = passes_filter.clone();
        }
        let flow = self.under(passes_filter, |this| this.block(&each.body));
        run.ends.push(self.output.len());
        flow
    }
}
