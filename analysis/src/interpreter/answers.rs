//! What an editor is shown of the names that the code meets. No text here holds what may be a secret.

use renderlint_parser::ast::{CallStyle, Name};

use super::Interpreter;
use crate::engine::print::{Placeholder, concealed, rewritten};
use crate::ordered::OrderedSet;
use crate::tracker::{Probe, Reading, Wanted};
use crate::value::{Shape, Spot, Standing, Value};
use crate::{Completion, CompletionKind, Location, ValueSummary, limits};

fn without_sigil(name: &str) -> &str {
    name.trim_start_matches(['$', '@'])
}

/// 0 for a name that starts as typed, and 1 for one that has it inside.
fn rank(name: &str, typed: &str) -> Option<bool> {
    let sigil = &typed[..typed.len() - without_sigil(typed).len()];
    let at = without_sigil(name).to_lowercase().find(&without_sigil(typed).to_lowercase())?;
    name.starts_with(sigil).then_some(at > 0)
}

fn worded(text: &str) -> String {
    let word = |mark: Placeholder<'_>| if mark.gap.is_value() { mark.shown() } else { "…".to_owned() };
    rewritten(text, str::to_owned, word)
}

impl Interpreter<'_> {
    pub(super) fn note_reading(&self, at: Location, name: &Name, value: &Value) {
        if !self.unit.wants_reading(at) {
            return;
        }
        let (mut values, mut environments) = (Vec::new(), OrderedSet::default());
        for one in value.alternatives() {
            let mut own = OrderedSet::default();
            one.walk(|part| {
                own.extend(part.facts().origin.iter().flat_map(|origin| self.unit.readers(origin.file)));
                true
            });
            let origin = one.subject().facts().origin.filter(|origin| self.unit.archive_of(origin.file).is_none());
            let is_in_effect = one.facts().standing != Standing::Supposed;
            let is_written = origin.is_some() && !matches!(one.shape(), Shape::Unknown(_) | Shape::Undefined);
            if is_in_effect || is_written {
                let chosen = self.unit.environment().or(self.unit.chosen().cloned());
                let holds_in = chosen.map_or_else(|| Vec::from_iter(own.iter().cloned()), |name| vec![name]);
                let holds_in = holds_in.into_iter().map(String::from).collect();
                let text = self.shown(name, one);
                values.push(ValueSummary { text, origin, why: None, is_in_effect, environments: holds_in });
            }
            environments.extend(own);
        }
        self.unit.add_reading(Reading { at, values, environments: environments.into_iter().collect() });
    }

    /// A map is shown by its keys.
    fn shown(&self, name: &Name, value: &Value) -> String {
        let value = value.clone().named(name, None, self.unit.policy).with(|facts| {
            facts.standing = if facts.standing == Standing::Supposed { Standing::Data } else { facts.standing }
        });
        let text = match value.shape() {
            Shape::Undefined => "«undefined»".to_owned(),
            Shape::Function(_) => "«macro»".to_owned(),
            Shape::Map(map) if !map.entries.is_empty() => {
                format!("{{{}}}", Vec::from_iter(map.entries.iter().map(|(key, _)| key.as_str())).join(", "))
            }
            _ => {
                let lead = format!("{}: ", without_sigil(name.rsplit(':').next().unwrap_or(name)));
                let text = match self.printer().data(&value) {
                    // Its lines may hold settings of their own.
                    serde_json::Value::String(text) if text.contains('\n') => {
                        serde_json::Value::from(concealed(&text, self.unit.policy)).to_string()
                    }
                    data => data.to_string(),
                };
                let text = worded(&concealed(&format!("{lead}{text}"), self.unit.policy));
                let text = text.strip_prefix(&lead).map_or_else(|| Placeholder::SECRET.shown(), str::to_owned);
                let lone =
                    text.strip_prefix("\"«").and_then(|rest| rest.strip_suffix("»\"")).filter(|it| !it.contains('«'));
                lone.map_or(text.clone(), |inside| format!("«{inside}»"))
            }
        };
        match text.char_indices().nth(limits::SHOWN_CHARACTERS) {
            Some((end, _)) => format!("{}…", &text[..end]),
            None => text,
        }
    }

    pub(super) fn complete(&mut self, probe: &Probe, holder: &Value) {
        let (scope, spot) = (self.scope, Spot::at(probe.at));
        let of_kind = |kind, names: Vec<Name>| Vec::from_iter(names.into_iter().map(|name| (kind, name)));
        let functions = |style| of_kind(CompletionKind::Function, scope.functions(self, style));
        let all = match probe.wanted {
            Wanted::Variables => {
                [of_kind(CompletionKind::Variable, self.names()), functions(CallStyle::Function)].concat()
            }
            Wanted::Fields => {
                let keys = holder.alternatives().iter().flat_map(|one| match one.shape() {
                    Shape::Handle(handle) => scope.fields(self, handle),
                    Shape::Map(_) => one.keys().collect(),
                    _ => Vec::new(),
                });
                Some(of_kind(CompletionKind::Field, keys.collect()))
                    .filter(|keys| !keys.is_empty())
                    .unwrap_or_else(|| of_kind(CompletionKind::Function, self.engine.functions.methods().collect()))
            }
            Wanted::Functions(style) => functions(style),
            Wanted::Templates => of_kind(CompletionKind::Template, scope.template_names(self)),
        };
        // The engines keep their own state under names that no code can write.
        let is_written = |(kind, name): &(CompletionKind, Name)| {
            matches!(kind, CompletionKind::Field | CompletionKind::Template)
                || without_sigil(name).starts_with(|c: char| c.is_alphabetic() || c == '_')
        };
        let ranked = all.into_iter().filter(is_written).filter_map(|it| Some((rank(&it.1, &probe.typed)?, it)));
        let ranked = std::collections::BTreeSet::from_iter(ranked);
        let was_trial = std::mem::replace(&mut self.trial, true);
        let offers = ranked.into_iter().take(limits::OFFERS).map(|(_, (kind, name))| {
            let value = match kind {
                CompletionKind::Variable => Some(self.variable(&name, spot)),
                CompletionKind::Field => Some(self.field(holder, &name, spot)),
                CompletionKind::Template | CompletionKind::Function => None,
            };
            let today = value.as_ref().and_then(|all| all.alternatives().iter().min_by_key(|it| it.facts().standing));
            let today = today.filter(|it| !matches!(it.shape(), Shape::Handle(_) | Shape::Undefined));
            let value = today.map(|value| self.shown(&name, value));
            let place = match kind {
                CompletionKind::Template => scope.template_place(&name),
                // A secret's comment may repeat it.
                _ if value.as_ref().is_some_and(|text| text.contains(&Placeholder::SECRET.shown())) => None,
                _ => today.and_then(|value| value.subject().facts().origin),
            };
            let comment = place.map(|at| self.unit.part_of(at.file).description_at(at.span));
            let comment = comment.filter(|it| !it.is_empty()).map(|it| worded(&concealed(&it, self.unit.policy)));
            Completion { name: name.into(), kind, value, comment }
        });
        let offers = offers.collect();
        self.trial = was_trial;
        self.unit.set_completions(offers);
    }
}
