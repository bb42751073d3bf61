//! The attributes of resources, data sources and modules.

use super::documents::Document;
use super::landings::{self, Attribute};
use super::run::{Object, RootPlan};
use super::variables::is_set;
use crate::evidence::Evidence;
use crate::evidence::names::Meaning;
use crate::formats::YAML;
use crate::libraries::hcl::{sensitive, vague};
use crate::libraries::operations::commands;
use crate::value::{Alphabet, Kind, Read, Shape, Source, Spot, Standing, Value};

/// What `random_password` draws from, besides letters and digits.
const SPECIAL: &str = "!#$%&()*+-:<=>?@[]_{}";

/// Whether it only turns its arguments into the text of its attribute `rendered`.
pub(super) fn renders(kind: &str) -> bool {
    matches!(kind, "template_file" | "cloudinit_config" | "template_cloudinit_config" | "ct_config")
}

impl<'a> RootPlan<'a> {
    pub fn attribute(&self, object: &Object<'a>, name: &str, spot: Spot) -> Value {
        if let Some(callee) = self.callee(object) {
            let output = self.block_value(&callee, &format!("output.{name}"));
            let Shape::Handle(index) = output.shape() else { return vague() };
            let Some(output) = index.parse().ok().and_then(|index| self.object(index)) else { return vague() };
            self.unit.link(spot.at, output.head());
            let value = self.argument(&output, "value").unwrap_or_else(vague);
            return if is_set(output.block, "sensitive") { self.marked_output(&output, &value) } else { value };
        }
        self.note_hidden(object.head());
        let kind = object.kind();
        let value = match (kind, name, landings::attribute(kind, name)) {
            (.., Some(attribute)) => self.holding(attribute, object, spot),
            (_, "rendered", _) if renders(kind) => self.rendered(object),
            ("random_password" | "random_string", "result", _) => self.random_text(object),
            ("aws_ssm_parameter", "value", _) if self.is_secure_parameter(object) => {
                sensitive(&Value::unknown(Kind::Any), Evidence::Store, object.head(), self.unit.policy)
            }
            ("module", ..) => Value::unknown(Kind::Any),
            // The state keeps the first value of what `ignore_changes` names.
            _ if self.is_ignored(object, name) => Value::unknown(Kind::Any),
            _ => self.argument(object, name).unwrap_or_else(|| Value::unknown(Kind::Any)),
        };
        value.weakened(Standing::Data).defined_at(object.head())
    }

    /// An output that holds a secret is marked for that one's sake, and its other parts stay public.
    fn marked_output(&self, output: &Object<'a>, value: &Value) -> Value {
        if value.has_secret() && !matches!(value.kind(), Kind::Text) {
            return value.clone();
        }
        sensitive(value, Evidence::SensitiveOutput, output.head(), self.unit.policy)
    }

    fn holding(&self, attribute: &Attribute, object: &Object<'a>, spot: Spot) -> Value {
        let value = match (attribute.has_lines, attribute.secret) {
            (true, Some(_)) => Value::unknown(Kind::Text).with(|facts| facts.meaning = Meaning::SecretLines),
            (true, None) => Value::spelled_with(Alphabet::Any { why: Evidence::ProviderLines, lines: true }),
            _ => attribute.value.value(),
        };
        if let Some(why) = attribute.secret {
            return sensitive(&value, why, object.head(), self.unit.policy);
        }
        let Some(source) = attribute.reads else { return value };
        // An external program is meant to be a function of its query.
        let program = self.argument(object, "program").map(|words| words.any_item().patterns().join(" "));
        let varies = |line: String| commands::varies_between_runs(&line) || commands::varies_between_users(&line);
        let expected = source == Source::Command && !program.is_some_and(varies);
        value.reading(Read { expected, ..Read::new(source, &format!("data.{}", object.kind()), spot) })
    }

    fn is_secure_parameter(&self, object: &Object<'a>) -> bool {
        let text = |name| self.argument(object, name).map(|value| value.patterns().concat());
        let says_secret = |name: String| {
            let last = name.rsplit('/').next().unwrap_or_default().into();
            Value::unknown(Kind::Text).named(&last, None, self.unit.policy).has_secret()
        };
        match text("type") {
            Some(kind) => kind == "SecureString",
            None => is_set(object.block, "with_decryption") || text("name").is_some_and(says_secret),
        }
    }

    fn random_text(&self, object: &Object<'a>) -> Value {
        let is_set = |flag: Value| flag.boolean().or_else(|| Some(flag.constant()? == "true"));
        let special = self.argument(object, "special").map(is_set);
        let alphabet = match (special, self.argument(object, "override_special").map(|own| own.constant())) {
            (Some(Some(false)), _) => Alphabet::ALPHANUMERIC,
            (Some(None), _) | (_, Some(None)) => Alphabet::Opaque,
            (_, Some(Some(own))) if !own.is_empty() => Alphabet::Only(own),
            _ => Alphabet::only(SPECIAL),
        };
        let value = Value::spelled_with(alphabet);
        let why = Evidence::GeneratedByProvider;
        if object.kind() == "random_password" { sensitive(&value, why, object.head(), self.unit.policy) } else { value }
    }

    pub fn rendered(&self, object: &Object<'a>) -> Value {
        object.values.get("rendered".into(), vague, || {
            let as_yaml = |document: &Document| document.format.set(Some(&YAML));
            let mut parts = Vec::new();
            match object.kind() {
                "template_file" => {
                    let variables = self.argument(object, "vars").unwrap_or_else(|| self.block_as_map(object, "vars"));
                    let template = self.argument(object, "template").unwrap_or_else(vague);
                    return self.render_string(
                        &object.instance,
                        &template,
                        &variables,
                        object.head(),
                        object.reached.clone(),
                    );
                }
                "ct_config" => {
                    parts.extend(self.argument(object, "content"));
                    parts.extend(self.argument(object, "snippets").map(|snippets| snippets.any_item()));
                    parts.iter().for_each(|part| self.each_document(part, as_yaml));
                }
                _ => self.each_inner(object, &object.block.body, &object.bindings, &mut |part, names| {
                    let value = |name| {
                        Some(self.evaluate(&object.instance, object.file, names, &part.body.attribute(name)?.value))
                    };
                    let Some(content) = value("content") else { return };
                    if value("content_type").and_then(|kind| kind.constant()).as_deref() == Some("text/cloud-config") {
                        self.each_document(&content, as_yaml);
                    }
                    if self.is_dormant(names) {
                        self.each_document(&content, |document| document.dormant.set(true));
                    }
                    parts.push(content);
                }),
            }
            self.carrier(Value::derived(Kind::Text, &parts), parts, object.head())
        })
    }
}
