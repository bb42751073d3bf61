//! The attributes of resources, data sources and modules.

use super::documents::Document;
use super::run::{Object, Run};
use super::variables::is_set;
use crate::evidence::Evidence;
use crate::evidence::names::Meaning;
use crate::formats::YAML;
use crate::libraries::hcl::{sensitive, vague};
use crate::libraries::operations::commands::is_restless;
use crate::value::{Alphabet, Kind, Read, Shape, Source, Spot, Standing, Value};

#[derive(Clone, Copy)]
enum Fact {
    Number,
    /// Letters, digits and these.
    Spelled(&'static str),
    /// A secret of letters, digits and these.
    Token(&'static str),
    /// A secret that is kept in a store.
    Stored,
    /// A private key or a file of credentials.
    SecretLines,
    Lines,
    Reads(Source),
}

use Fact::*;

const PERSONAL: &str = "hostname whoami";
/// What `random_password` draws from, besides letters and digits.
const SPECIAL: &str = "!#$%&()*+-:<=>?@[]_{}";

/// Resource types, their attributes, and what those hold. Random resources are kept in the state, so they are stable.
#[rustfmt::skip]
const FACTS: &[(&str, &str, Fact)] = &[
    ("random_integer", "result", Number),
    ("random_id", "hex dec", Spelled("")),
    ("random_id", "id b64_url", Spelled("-_")),
    ("random_id", "b64_std", Spelled("+/=")),
    ("random_uuid random_pet", "id result", Spelled("-")),
    ("random_bytes", "hex", Token("")),
    ("random_bytes", "base64", Token("+/=")),
    ("random_password", "bcrypt_hash", Token("$./")),
    ("aws_iam_access_key", "secret ses_smtp_password_v4", Token("+/=")),
    ("aws_eks_cluster_auth google_client_config", "token access_token", Token(".-_")),
    ("google_service_account_key", "private_key", Token("+/=")),
    ("azurerm_storage_account azurerm_redis_cache", "primary_access_key secondary_access_key", Token("+/=")),
    ("azurerm_storage_account azurerm_redis_cache", "primary_connection_string", Token("+/=;:.,-")),
    ("azuread_application_password azuread_service_principal_password", "value", Token("~.-_")),
    ("tailscale_tailnet_key", "key", Token("-")),
    ("aws_secretsmanager_secret_version", "secret_string", Stored),
    ("aws_kms_secrets google_kms_secret", "plaintext", Stored),
    ("azurerm_key_vault_secret", "value", Stored),
    ("google_secret_manager_secret_version google_secret_manager_secret_version_access", "secret_data", Stored),
    ("vault_generic_secret vault_kv_secret vault_kv_secret_v2 sops_file", "data data_json raw", Stored),
    ("onepassword_item", "password credential", Stored),
    ("tls_private_key", "private_key_pem private_key_openssh private_key_pem_pkcs8", SecretLines),
    ("acme_certificate", "private_key_pem", SecretLines),
    ("azurerm_kubernetes_cluster", "kube_config_raw kube_admin_config_raw", SecretLines),
    ("tls_private_key", "public_key_pem", Lines),
    ("tls_self_signed_cert tls_locally_signed_cert tls_cert_request", "cert_pem cert_request_pem", Lines),
    ("acme_certificate", "certificate_pem issuer_pem", Lines),
    ("aws_iam_policy_document", "json", Lines),
    ("external", "result", Reads(Source::Command)),
    ("http", "response_body body", Reads(Source::Live)),
    ("dns_a_record_set dns_aaaa_record_set dns_txt_record_set", "addrs record records", Reads(Source::Live)),
];

pub(super) fn is_among(name: &str, names: &str) -> bool {
    names.split(' ').any(|listed| listed == name)
}

/// Whether it only turns its arguments into the text of its attribute `rendered`.
pub(super) fn renders(kind: &str) -> bool {
    is_among(kind, "template_file cloudinit_config template_cloudinit_config ct_config")
}

impl<'a> Run<'a> {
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
        let fact = FACTS.iter().find(|(kinds, names, _)| is_among(kind, kinds) && is_among(name, names));
        let value = match (kind, name, fact) {
            (.., Some((.., fact))) => self.holding(*fact, object, spot),
            (_, "rendered", _) if renders(kind) => self.rendered(object),
            ("random_password" | "random_string", "result", _) => self.random_text(object),
            ("aws_ssm_parameter", "value", _) if self.is_secure_parameter(object) => self.holding(Stored, object, spot),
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

    fn holding(&self, fact: Fact, object: &Object<'a>, spot: Spot) -> Value {
        let at = object.head();
        match fact {
            Number => Value::unknown(Kind::Number),
            Spelled(punctuation) => Value::spelled_with(Alphabet::only(punctuation)),
            Token(punctuation) => sensitive(
                &Value::spelled_with(Alphabet::only(punctuation)),
                Evidence::GeneratedByProvider,
                at,
                self.unit.policy,
            ),
            Stored => sensitive(&Value::unknown(Kind::Any), Evidence::Store, at, self.unit.policy),
            SecretLines => sensitive(
                &Value::unknown(Kind::Text).with(|facts| facts.meaning = Meaning::SecretLines),
                Evidence::GeneratedByProvider,
                at,
                self.unit.policy,
            ),
            Lines => Value::spelled_with(Alphabet::Any { why: Evidence::ProviderLines, lines: true }),
            Reads(source) => {
                // An external program is meant to be a function of its query.
                let program = self.argument(object, "program").map(|words| words.any_item().patterns().join(" "));
                let varies = |program: String| {
                    is_restless(&program)
                        || program.split(|c: char| !c.is_alphanumeric()).any(|word| is_among(word, PERSONAL))
                };
                let expected = source == Source::Command && !program.is_some_and(varies);
                let read = Read::new(source, &format!("data.{}", object.kind()), spot);
                Value::unknown(Kind::Any).reading(Read { expected, ..read })
            }
        }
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
        let special = self.argument(object, "special").map(|flag| match flag.shape() {
            Shape::Bool(holds) => Some(*holds),
            _ => flag.constant().map(|text| text == "true"),
        });
        let alphabet = match (special, self.argument(object, "override_special").map(|own| own.constant())) {
            (Some(Some(false)), _) => Alphabet::ALPHANUMERIC,
            (Some(None), _) | (_, Some(None)) => Alphabet::Opaque,
            (_, Some(Some(own))) if !own.is_empty() => Alphabet::Only(own),
            _ => Alphabet::only(SPECIAL),
        };
        let value = Value::spelled_with(alphabet);
        if object.kind() == "random_password" {
            sensitive(&value, Evidence::GeneratedByProvider, object.head(), self.unit.policy)
        } else {
            value
        }
    }

    pub fn rendered(&self, object: &Object<'a>) -> Value {
        object.values.get("rendered", || {
            let as_yaml = |document: &Document| document.format.set(Some(&YAML));
            let mut parts = Vec::new();
            match object.kind() {
                "template_file" => {
                    let variables = self.argument(object, "vars").unwrap_or_else(|| Value::map(Vec::new(), None));
                    let template = self.argument(object, "template").unwrap_or_else(vague);
                    return self.render_string(&object.instance, &template, &variables, object.head());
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
                    parts.push(content);
                }),
            }
            self.carrier(Value::derived(Kind::Text, &parts), parts, object.head())
        })
    }
}
