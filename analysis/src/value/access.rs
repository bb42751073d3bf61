//! Fields, items and constants of a value.

use renderlint_parser::ast::Name;
use smol_str::{SmolStr, ToSmolStr};

use super::naming::is_plain_word;
use super::{Alphabet, Facts, Key, Kind, Mark, Piece, Reads, Secret, Shape, Standing, Value};
use crate::evidence::Evidence;
use crate::evidence::names::{self, Meaning};
use crate::limits;

/// The contents of a list or map, over all of its alternatives.
#[derive(Default)]
pub(crate) struct Items {
    /// Each with its key or index.
    pub known: Vec<(Value, Value)>,
    /// Stands for any number of others.
    pub rest: Option<Value>,
    /// What the collection as a whole depends on, its order too.
    pub reads: Reads,
    pub standing: Standing,
}

/// Few callers look at an item's index, so the usual ones are made once.
fn position(index: usize) -> Value {
    thread_local! {
        static FIRST: Vec<Value> = (0..256).map(Value::int).collect();
    }
    FIRST.with(|first| first.get(index).cloned()).unwrap_or_else(|| Value::int(index as i64))
}

impl Value {
    /// `part` as it is when taken out of this collection, whose standing, secrecy and reads it shares.
    pub fn part(&self, part: &Self) -> Self {
        self.owning(part.clone())
    }

    /// The same for the value under one of its keys, which is a setting if the map is.
    pub fn entry(&self, key: &Name, value: &Self) -> Self {
        self.holding(self.part(value), || Key::Name(key.clone()))
    }

    /// As `part`, with no copy of a value that nothing else holds.
    fn owning(&self, part: Self) -> Self {
        let whole = self.facts();
        let is_plain = whole.secret.is_none() && whole.reads.is_empty() && whole.alphabet == Alphabet::Unknown;
        if is_plain && whole.meaning == Meaning::Nothing {
            return part.weakened(whole.standing);
        }
        let reads = whole.reads.without_order();
        part.each(|part| {
            let can_be_secret = !matches!(part.kind(), Kind::Bool | Kind::Number) && !part.has_secret();
            part.clone().with(|facts| {
                facts.standing = facts.standing.max(whole.standing);
                facts.reads.extend(&reads);
                if can_be_secret {
                    // A list among secrets is one of their names.
                    let is_named =
                        whole.meaning == Meaning::Secrets && part.kind() != Kind::List && !part.names_secret();
                    // Many a list of `secrets` holds their names.
                    let is_vague = self.kind() == Kind::List
                        && part.constant().is_none_or(|text| is_plain_word(&text))
                        && whole.name.as_ref().is_none_or(|name| names::ends_in(name, "secrets"));
                    let why = if is_vague { Evidence::ListName } else { Evidence::Name };
                    facts.secret = whole.secret.clone().or_else(|| is_named.then(|| Secret::new(why, whole.origin)));
                    if is_named && whole.name.as_ref().is_some_and(|name| names::ends_in(name, "passwords")) {
                        facts.meaning = Meaning::Secret;
                    }
                }
                if facts.alphabet == Alphabet::Unknown {
                    facts.alphabet = whole.alphabet.clone();
                }
                if facts.meaning == Meaning::Nothing && whole.meaning == Meaning::Fragment && facts.name.is_none() {
                    facts.meaning = Meaning::Fragment;
                }
            })
        })
    }

    /// An unknown part of an unknown collection.
    fn any_part(&self) -> Self {
        let supposed = matches!(self.shape(), Shape::Undefined | Shape::Null);
        let origin = self.facts().origin;
        let standing = if supposed { Standing::Supposed } else { Standing::Data };
        self.owning(Self::new(Shape::Unknown(Kind::Any), Facts { origin, standing, ..Facts::default() }))
    }

    /// The value under a key. It does not take in what the key's name says: see `Value::named`.
    pub fn field(&self, key: &str) -> Self {
        let part = match self.shape() {
            Shape::OneOf(_) => self.each(|value| value.field(key)),
            _ => self.own_field(key),
        };
        self.holding(part, || Key::Name(key.into()))
    }

    fn own_field(&self, key: &str) -> Self {
        match self.shape() {
            Shape::Map(map) => match map.get(key) {
                Some(found) => self.part(found),
                None => self.named_part(map.rest.clone().unwrap_or_else(|| Self::of(Shape::Undefined))),
            },
            Shape::Unknown(Kind::Any | Kind::Map) | Shape::Handle(_) => self.named_part(self.any_part()),
            Shape::Undefined if self.facts().standing > Standing::Fixed => self.named_part(Self::absent()),
            _ => Self::of(Shape::Undefined).weakened(self.facts().standing),
        }
    }

    /// Facts are per field: one that we know only by its name is no secret just because a guess made the whole one.
    fn named_part(&self, part: Self) -> Self {
        let part = self.owning(part);
        let guessed = |facts: &Facts| facts.secret.as_ref().is_some_and(|s| s.why.is_name() && s.mark == Mark::None);
        // A piece of a string is known to be text, and may be encoded as a part of that string is.
        let is_text = part.kind() == Kind::Text;
        let is_unsure = |facts: &Facts| guessed(facts) || facts.alphabet == Alphabet::Opaque && !is_text;
        if !part.alternatives().iter().any(|part| is_unsure(part.facts()) || part.facts().meaning == Meaning::Fragment)
        {
            return part;
        }
        part.with(|facts| {
            if is_unsure(facts) {
                (facts.secret, facts.alphabet) = (None, Alphabet::Unknown);
            }
            facts.meaning = Meaning::Nothing;
        })
    }

    /// The item at a position, which counts from the end when negative. Which item that is depends on the order.
    pub fn item(&self, index: i64) -> Self {
        self.each(|value| {
            let found = match value.shape() {
                Shape::List(list) if index >= 0 || list.rest.is_none() => {
                    let at = if index < 0 { index + list.items.len() as i64 } else { index };
                    let item = usize::try_from(at).ok().and_then(|at| list.items.get(at)).or(list.rest.as_ref());
                    value.owning(item.cloned().unwrap_or_else(|| Self::of(Shape::Undefined)))
                }
                Shape::Map(_) => value.field(&index.to_smolstr()),
                Shape::Str(_) | Shape::Text(_) | Shape::Escaped(_) => Self::derived(Kind::Text, [value]),
                _ => value.any_item(),
            };
            let found = found.depending_on(&value.facts().reads);
            usize::try_from(index).into_iter().fold(found, |found, index| value.holding(found, || Key::Index(index)))
        })
    }

    /// The names of the maps that it was merged from, or else its own.
    pub fn sources(&self) -> Vec<Name> {
        match self.subject().shape() {
            Shape::Map(map) if !map.sources.is_empty() => map.sources.clone(),
            _ => Vec::from_iter(self.subject().facts().name.clone()),
        }
    }

    /// The known keys of each map that it can be.
    pub fn keys(&self) -> impl Iterator<Item = Name> {
        self.items().known.into_iter().filter_map(|(key, _)| key.constant())
    }

    /// Any one of a list's items or a map's values.
    pub fn any_item(&self) -> Self {
        let items = self.items();
        let any = Self::any_of(items.known.into_iter().map(|(_, item)| item).chain(items.rest));
        let supplied = || self.holding(self.each(Self::any_part).weakened(Standing::Supposed), || Key::Index(0));
        any.map_or_else(supplied, |any| any.weakened(Standing::Data))
    }

    pub fn items(&self) -> Items {
        let mut items = Items::default();
        let mut rest = Vec::new();
        for value in self.alternatives() {
            items.reads.extend(&value.facts().reads);
            items.standing = items.standing.max(value.facts().standing);
            let whole = if value.basis().is_some() { value } else { self };
            let at = |index, item| whole.holding(item, || Key::Index(index));
            match value.shape() {
                Shape::List(list) => {
                    let numbered = list.items.iter().enumerate();
                    items.known.extend(numbered.map(|(index, item)| (position(index), at(index, value.part(item)))));
                    rest.extend(list.rest.iter().map(|item| value.part(item)));
                }
                Shape::Map(map) => {
                    let key = |key: &Name, item: &Self| {
                        let origin = item.subject().facts().origin;
                        let facts = Facts { origin, standing: value.facts().standing, ..Facts::default() };
                        Self::new(Shape::Str(key.clone()), facts)
                    };
                    let entry = |name: &Name, item| whole.holding(value.part(item), || Key::Name(name.clone()));
                    items.known.extend(map.entries.iter().map(|(name, item)| (key(name, item), entry(name, item))));
                    rest.extend(map.rest.iter().map(|item| value.part(item)));
                }
                Shape::Unknown(_) | Shape::Handle(_) => rest.push(at(0, value.any_part())),
                Shape::Text(_) | Shape::Escaped(_) => {
                    // Some engines read a rendered string back as data.
                    items.reads.extend(&value.all_reads());
                    rest.push(Self::unknown(Kind::Any).weakened(Standing::Vague));
                }
                _ => {}
            }
        }
        if self.alternatives().len() > 1 {
            items.standing = items.standing.max(Standing::Data);
        }
        items.rest = Self::any_of(rest);
        items
    }

    /// The one string or integer that the value is, as text.
    pub fn constant(&self) -> Option<SmolStr> {
        match self.shape() {
            Shape::Str(text) => Some(text.clone()),
            Shape::Int { value, .. } => Some(value.to_smolstr()),
            Shape::Escaped(escaped) => {
                let text = escaped.inner.constant().filter(|text| text.len() <= limits::ESCAPED_BYTES)?;
                let is_number = escaped.inner.integer().is_some() && escaped.escape.serialises();
                Some(if is_number { text } else { escaped.escape.apply(&text).into() })
            }
            Shape::Text(text) => match text.pieces.as_slice() {
                [] => Some(SmolStr::default()),
                [Piece::Literal(text, _)] => Some(text.clone()),
                [Piece::Hole(hole)] => hole.value.constant(),
                _ => None,
            },
            Shape::OneOf(values) => {
                let first = values[0].constant()?;
                values[1..].iter().all(|value| value.constant().as_ref() == Some(&first)).then_some(first)
            }
            _ => None,
        }
    }

    pub fn integer(&self) -> Option<i64> {
        if let Shape::Int { value, .. } = self.shape() { Some(*value) } else { None }
    }

    pub fn boolean(&self) -> Option<bool> {
        if let Shape::Bool(holds) = self.shape() { Some(*holds) } else { None }
    }

    /// Whether a template or macro wrote it.
    pub fn is_output(&self) -> bool {
        matches!(self.shape(), Shape::Text(text) if text.is_output)
    }

    /// The strings that the value can be, for use as paths. A part that is unknown or secret is written `{name}`.
    pub fn patterns(&self) -> Vec<String> {
        self.patterns_within(&mut { limits::PATTERN_STEPS })
    }

    fn patterns_within(&self, fuel: &mut u32) -> Vec<String> {
        *fuel = fuel.saturating_sub(1);
        let mut patterns: Vec<String> = Vec::new();
        for value in self.alternatives() {
            let more = match value.shape() {
                _ if value.facts().secret.is_some() || *fuel == 0 => vec![value.placeholder()],
                Shape::Int { .. } if value.facts().meaning == Meaning::Secret => vec![value.placeholder()],
                Shape::Str(_) | Shape::Int { .. } => value.constant().map(String::from).into_iter().collect(),
                Shape::Text(text) => joined_patterns(&text.pieces, fuel),
                Shape::Escaped(escaped) => {
                    escaped.inner.patterns_within(fuel).iter().map(|text| escaped.escape.apply(text)).collect()
                }
                _ => vec![value.placeholder()],
            };
            for pattern in more {
                let pattern = if pattern.len() <= limits::ESCAPED_BYTES { pattern } else { value.placeholder() };
                if patterns.len() <= limits::PATTERNS && !patterns.contains(&pattern) {
                    patterns.push(if patterns.len() < limits::PATTERNS { pattern } else { value.placeholder() });
                }
            }
        }
        patterns
    }

    fn placeholder(&self) -> String {
        format!("{{{}}}", self.facts().name.as_deref().unwrap_or("value"))
    }
}

/// One pattern that fits them all.
fn common_start(patterns: &[String]) -> String {
    let [first, _, ..] = patterns else { return patterns.concat() };
    let known = first.split('{').next().unwrap_or_default();
    let shared = |other: &String| known.bytes().zip(other.bytes()).take_while(|(a, b)| a == b).count();
    format!("{}{{value}}", &known[..known.floor_char_boundary(patterns.iter().map(shared).min().unwrap_or(0))])
}

fn joined_patterns(pieces: &[Piece], fuel: &mut u32) -> Vec<String> {
    pieces.iter().fold(vec![String::new()], |starts, piece| {
        let ends = match piece {
            Piece::Literal(text, _) => vec![text.to_string()],
            Piece::Hole(hole) => hole.value.patterns_within(fuel),
            Piece::Branch(branch) => branch.arms.iter().flat_map(|arm| joined_patterns(&arm.pieces, fuel)).collect(),
            Piece::Loop(_) => vec!["{items}".to_owned()],
        };
        let joined = starts.iter().flat_map(|start| ends.iter().map(move |end| [start.as_str(), end].concat()));
        let mut joined: Vec<_> = joined.take(limits::PATTERNS).collect();
        // The last stands for all that there is no room for.
        if starts.len() * ends.len() > limits::PATTERNS {
            joined[limits::PATTERNS - 1] = [common_start(&starts), common_start(&ends)].concat();
        }
        joined
    })
}
