//! The texts that a value will plausibly be, each with the evidence for it. A value with no evidence has none.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};
use serde_json::{Value as Json, json};

use super::{Case, cases, probes};
use crate::engine::Notation;
use crate::escape::{Escape, apply_all, apply_within_limit};
use crate::evidence::names::{Meaning, ends_in_option};
use crate::evidence::{Evidence, issued};
use crate::formats::FieldType;
use crate::limits::Limit;
use crate::value::{Alphabet, Identity, Kind, Piece, Shape, Standing, Value, representatives};
use crate::{Settings, limits};

#[derive(Clone)]
pub(crate) struct Sample {
    /// What the consumer should read. It may be real data, so no output shows it.
    pub text: String,
    /// The made-up part of it.
    pub probe: Option<String>,
    pub evidence: Evidence,
    /// The value that the evidence is about.
    pub source: Value,
    /// A hash of the escapes that it has been through inside a longer string.
    route: u64,
}

impl Sample {
    /// Whether it has been through an escape inside a longer string.
    pub fn is_escaped(&self) -> bool {
        self.route != 0
    }
}

/// A text with harmless values, and its samples.
type Texts = (String, Vec<Sample>);

fn size((plain, samples): &Texts) -> usize {
    plain.len() + samples.iter().map(|sample| sample.text.len()).sum::<usize>()
}

pub(crate) struct Sampler<'s> {
    notation: &'static Notation,
    settings: &'s Settings,
    fuel: usize,
    /// The bytes of the texts in hand, and of those in `texts`.
    held: usize,
    kept: usize,
    /// A recursive macro shares one text among many. Each is kept from its second visit on.
    texts: FxHashMap<(Identity, bool), Option<Texts>>,
    /// A limit that has left out samples.
    pub past: Option<&'static Limit>,
}

impl<'s> Sampler<'s> {
    pub fn new(notation: &'static Notation, settings: &'s Settings) -> Self {
        Self {
            notation,
            settings,
            fuel: limits::STRING_PARTS.most,
            held: 0,
            kept: 0,
            texts: FxHashMap::default(),
            past: None,
        }
    }

    /// The samples, and how many of the case's escapes they have been through already.
    pub fn of(&mut self, case: &Case, expects_entries: bool, field: Option<FieldType>) -> (Vec<Sample>, usize) {
        let leaf = &case.leaf;
        let is_collection = matches!(leaf.kind(), Kind::List | Kind::Map)
            || (expects_entries && leaf.kind() == Kind::Any && !leaf.has_secret());
        match case.serialiser() {
            _ if leaf.facts().standing == Standing::Vague && !leaf.has_secret() => (Vec::new(), 0),
            Some(serialiser) if is_collection => {
                // A further escape makes one string of the collection.
                let field = field.filter(|_| case.steps().skip(1).all(Escape::is_layout));
                (serialised(leaf, serialiser, field), 1)
            }
            _ => (self.of_leaf(leaf), 0),
        }
    }

    /// Pays for text. A string that is made a part of the next, or escaped again, can double each time.
    fn spend(&mut self, bytes: usize) -> bool {
        self.held = self.held.saturating_add(bytes);
        self.fuel = self.fuel.saturating_sub(bytes >> 16);
        if self.held.saturating_add(self.kept) > limits::SAMPLE_BYTES.most {
            (self.past, self.fuel) = (Some(limits::SAMPLE_BYTES), 0);
        }
        !self.is_spent()
    }

    fn is_spent(&mut self) -> bool {
        self.past = self.past.or((self.fuel == 0).then_some(limits::STRING_PARTS));
        self.fuel == 0
    }

    fn of_leaf(&mut self, leaf: &Value) -> Vec<Sample> {
        let known =
            |text: String| Sample { text, probe: None, evidence: Evidence::Known, source: leaf.clone(), route: 0 };
        match leaf.shape() {
            Shape::Str(text) => {
                let mut samples = if leaf.facts().standing > Standing::Fixed { self.assumed(leaf) } else { Vec::new() };
                samples.extend(
                    (!text.trim().is_empty() && leaf.facts().standing != Standing::Vague)
                        .then(|| known(text.to_string())),
                );
                samples
            }
            Shape::Text(text) => {
                let key = (leaf.identity(), leaf.facts().secret.is_some());
                let (plain, mut samples) = match self.texts.get(&key).cloned() {
                    Some(Some(known)) => {
                        self.spend(size(&known));
                        known
                    }
                    visited => {
                        let fresh = self.of_pieces(&text.pieces, leaf);
                        self.kept += visited.as_ref().map_or(0, |_| size(&fresh));
                        self.texts.insert(key, visited.map(|_| fresh.clone()));
                        fresh
                    }
                };
                // A text with parts left out is none that the template writes.
                if self.is_spent() {
                    return Vec::new();
                }
                samples.extend((!plain.trim().is_empty()).then(|| known(plain)));
                samples
            }
            Shape::Unknown(Kind::Any | Kind::Text) | Shape::Undefined | Shape::Null => self.assumed(leaf),
            _ => Vec::new(),
        }
    }

    fn assumed(&self, leaf: &Value) -> Vec<Sample> {
        let facts = leaf.facts();
        let owned = |lists: &[&[&str]]| lists.concat().into_iter().map(str::to_owned).collect::<Vec<_>>();
        let (evidence, texts) = match (&facts.alphabet, facts.secret.is_some(), facts.meaning) {
            (Alphabet::Only(punctuation), true, _) => (Evidence::Alphabet, probes::from_alphabet(punctuation)),
            (Alphabet::Only(_) | Alphabet::Opaque, ..) => return Vec::new(),
            // A default of hex digits shows a key of one line.
            (_, _, Meaning::SecretLines) if leaf.constant().is_some_and(|it| issued::is_example(&it)) => {
                return Vec::new();
            }
            (_, _, Meaning::SecretLines) => (Evidence::KeyLines, owned(&[&[probes::KEY]])),
            (Alphabet::Any { why: Evidence::FileLines, .. }, true, _) => {
                (Evidence::AnyPunctuation, owned(&[probes::PASSWORDS]))
            }
            (Alphabet::Any { why, lines: true }, ..) if !self.settings.strict => (*why, owned(&[&[probes::LINES]])),
            (Alphabet::Any { why, lines: true }, ..) => (*why, owned(&[&[probes::LINES], probes::PASSWORDS])),
            (_, true, _) if let Some(punctuation) = &self.settings.secret_punctuation => {
                (Evidence::ConfiguredAlphabet, probes::from_alphabet(punctuation))
            }
            (_, true, _) => (Evidence::AnyPunctuation, owned(&[probes::PASSWORDS])),
            (Alphabet::Any { why, .. }, ..) => (*why, owned(&[probes::PROSE, probes::PASSWORDS])),
            (_, _, Meaning::FreeText) => (Evidence::FreeText, owned(&[probes::PROSE])),
            _ if self.settings.strict => (Evidence::Strict, owned(&[probes::PROSE, probes::PASSWORDS])),
            _ => return Vec::new(),
        };
        texts
            .into_iter()
            .map(|text| Sample { probe: Some(text.clone()), text, evidence, source: leaf.clone(), route: 0 })
            .collect()
    }

    /// The text with a harmless value in each hole, and with each sample of one hole at a time.
    fn of_pieces(&mut self, pieces: &[Piece], whole: &Value) -> Texts {
        let (mut plain, held) = (String::new(), self.held);
        let mut found: Vec<(std::ops::Range<usize>, Sample)> = Vec::new();
        for piece in pieces {
            self.fuel = self.fuel.saturating_sub(1);
            let (text, samples) = match piece {
                Piece::Literal(text, _) => (text.to_string(), Vec::new()),
                _ if self.is_spent() => break,
                Piece::Hole(hole) => self.of_part(&hole.value, whole),
                Piece::Loop(repeat) => self.of_pieces(&repeat.pieces, whole),
                Piece::Branch(branch) => {
                    let mut arms: Vec<_> =
                        branch.arms.iter().map(|arm| (arm.dormant, self.of_pieces(&arm.pieces, whole))).collect();
                    arms.sort_by_key(|(dormant, _)| *dormant);
                    let text = arms.first().map(|(_, (text, _))| text.clone()).unwrap_or_default();
                    (text, arms.into_iter().flat_map(|(_, (_, samples))| samples).collect())
                }
            };
            self.spend(text.len());
            let range = plain.len()..plain.len() + text.len();
            plain.push_str(&text);
            found.extend(samples.into_iter().map(|sample| (range.clone(), sample)));
        }
        let behaviour = |(_, sample): &(_, Sample)| {
            FxBuildHasher.hash_one((&sample.probe, sample.source.behaviour(), sample.route))
        };
        // Each sample has a copy of the whole text.
        let exact = if plain.len() > limits::SAMPLED_BYTES { 0 } else { limits::SAMPLES };
        let mut found = representatives(found, exact, behaviour).0;
        // A secret in a URL's user part is judged as that, once, and not again wherever the URL is written.
        let is_in_url =
            |range: &std::ops::Range<usize>| plain[..range.start].contains("://") && plain[range.start..].contains('@');
        found.retain(|(range, sample)| !(sample.source.has_secret() && is_in_url(range)));
        // An option takes the path of a key.
        found.retain(|(range, it)| it.evidence != Evidence::KeyLines || !ends_in_option(&plain[..range.start]));
        found.retain(|(_, sample)| self.spend(plain.len() + sample.text.len()));
        let placed = found.into_iter().map(|(range, sample)| Sample {
            text: format!("{}{}{}", &plain[..range.start], sample.text, &plain[range.end..]),
            ..sample
        });
        let samples = placed.collect();
        let whole = (plain, samples);
        self.held = held.saturating_add(size(&whole));
        whole
    }

    fn of_part(&mut self, part: &Value, whole: &Value) -> Texts {
        let mut plain = None;
        let mut all = Vec::new();
        for mut case in cases(part) {
            // An unknown part of a string that is a secret as a whole is the secret.
            if case.leaf.constant().is_none() && !case.leaf.has_secret() && whole.facts().secret.is_some() {
                case.leaf = case.leaf.with(|facts| facts.secret.clone_from(&whole.facts().secret));
            }
            let (mut samples, applied) = self.of(&case, false, None);
            self.past = self.past.or(case.leaf.facts().reads.limits().next());
            if !case.escapes.is_empty() {
                samples.retain_mut(|sample| {
                    let text = apply_within_limit(case.steps().skip(applied), &sample.text);
                    sample.route = case.steps().fold(sample.route, |route, step| FxBuildHasher.hash_one((route, step)));
                    let bytes = text.as_ref().map_or(usize::MAX, String::len);
                    sample.text = text.unwrap_or_default();
                    self.spend(bytes)
                });
            }
            if plain.is_none() {
                let own = samples
                    .iter()
                    .rposition(|sample| sample.evidence == Evidence::Known && sample.source.is(&case.leaf));
                let is_public = case.leaf.facts().secret.is_none();
                plain = Some(match own.filter(|_| is_public) {
                    Some(index) => samples.remove(index).text,
                    None => apply_all(case.steps(), &self.stand_in(&case.leaf)),
                });
            }
            all.append(&mut samples);
        }
        (plain.unwrap_or_default(), all)
    }

    fn stand_in(&self, leaf: &Value) -> String {
        match leaf.shape() {
            Shape::Int { .. } | Shape::Float(_) | Shape::Bool(_) | Shape::Unknown(Kind::Number) => {
                self.notation.print(&leaf.example("x"))
            }
            _ => "x".to_owned(),
        }
    }
}

/// A made-up collection for the value, cut down to what its field takes. A field that takes a scalar gets none.
pub(super) fn fitted(typical: Json, leaf: &Value, field: Option<FieldType>) -> Option<Json> {
    let has_entries = match leaf.shape() {
        Shape::List(list) => !list.items.is_empty(),
        Shape::Map(map) => !map.entries.is_empty(),
        _ => false,
    };
    match field {
        Some(field) if field.is_scalar() && !has_entries => None,
        Some(field) if let Some(key) = field.only_key().filter(|_| leaf.kind() != Kind::List) => {
            Some(json!({key: "a"}))
        }
        _ => Some(typical),
    }
}

fn serialised(leaf: &Value, serialiser: &Escape, field: Option<FieldType>) -> Vec<Sample> {
    let sample = |data, probe: Option<&str>, evidence| Sample {
        text: serialiser.serialise(&data),
        probe: probe.map(str::to_owned),
        evidence,
        source: leaf.secret_part().filter(|_| probe.is_some()).unwrap_or(leaf).clone(),
        route: 0,
    };
    let has_maps = matches!(leaf.example("x"), Json::Array(items) if items.iter().any(|item| item.is_object()));
    let typical = match leaf.kind() {
        Kind::List if has_maps => json!([{"a": "b"}, {"c": "d"}]),
        Kind::List => json!(["a", "b"]),
        _ => json!({"a": "b", "c": "d"}),
    };
    let Some(typical) = fitted(typical, leaf, field) else { return Vec::new() };
    let mut samples = vec![sample(typical, None, Evidence::Collection)];
    if leaf.secret_part().is_some_and(|part| part.facts().alphabet == Alphabet::Unknown) {
        samples.extend(
            probes::PASSWORDS[..6]
                .iter()
                .map(|probe| sample(json!({"password": probe}), Some(probe), Evidence::AnyPunctuation)),
        );
    }
    samples
}
