//! chezmoi's engine: the functions that it adds to Sprig's. Fitting files to a machine is its purpose, so reading the
//! machine is expected.

use std::sync::LazyLock;

use renderlint_parser::yaml::Schema;

use crate::engine::{Engine, Row, Table, row, signatures};
use crate::escape::Escape;
use crate::evidence::names::{self, Meaning};
use crate::interpreter::{Call, Interpreter};
use crate::libraries::go::{self, GoFixSyntax};
use crate::libraries::operations::stores::{self, Entry};
use crate::libraries::operations::{data, outside, paths, text};
use crate::value::{Kind, Source, Value};

pub(super) static ENGINE: Engine = go::engine(
    "chezmoi",
    "chezmoi",
    LazyLock::new(|| Table::new(go::rows().chain(rows()).chain(signatures(include_str!("functions.toml"))), &[])),
    // Its `toYaml` ends in a line break.
    &GoFixSyntax { name: |name| (name != "toYaml").then_some(name) },
);

fn rows() -> Vec<Row> {
    vec![
        row("toYaml").runs(|_, call| data::serialised(call, data::YAML, true)),
        row("toPrettyJson").subject_last().runs(|_, call| data::serialised(call, data::PRETTY_JSON, true)),
        row("fromYaml fromJsonc").runs(|interpreter, call| data::parsed(interpreter, call, Schema::Yaml12)),
        row("fromToml fromIni").runs(|_, call| call.derived(Kind::Any).with(|facts| facts.secret = None)),
        row("comment ensureLinePrefix").subject_last().runs(|_, call| text::prefixed(call, call.text(1, "", ""))),
        row("shellQuote").escapes(Escape::ShellWord),
        row("include includeTemplate shellQuoteList").returns(Kind::Text),
        row("joinPath").runs(paths::join),
        row("debugf warnf writeToStdout exit abortEmpty").runs(|_, _| Value::str("")),
        row("env").runs(|it, call| outside::environment(it, &call.subject())).reads(Source::Environment).expected(),
        row("output outputList").runs(output).reads(Source::Command).expected(),
        row("awsSecretsManager bitwarden bitwardenFields bitwardenSecrets dashlanePassword dopplerProjectJson \
             ejsonDecrypt ejsonDecryptWithKey keepassxc keeper keeperDataFields onepassword onepasswordDetailsFields \
             onepasswordItemFields passFields protonPassJSON rbw rbwFields secretJSON vault")
        .runs(|_, call| Entry::Stored.at(call.spot.at)),
        row("lastpass lastpassRaw").runs(|_, call| Value::list_of(Entry::Stored.at(call.spot.at))),
        row("pass gopass azureKeyVault awsSecretsManagerRaw")
            .runs(|interpreter, call| stores::whole(call.arguments.first(), call.spot.at, interpreter.unit.policy)),
        row("secret")
            .runs(|interpreter, call| stores::whole(call.arguments.last(), call.spot.at, interpreter.unit.policy)),
        row("onepasswordRead protonPass doppler")
            .runs(|interpreter, call| stores::text(call.arguments.first(), call.spot.at, interpreter.unit.policy)),
        row("keepassxcAttribute passhole")
            .runs(|interpreter, call| stores::text(call.arguments.last(), call.spot.at, interpreter.unit.policy)),
        row("keyring keeperFindPassword")
            .runs(|interpreter, call| stores::text(None, call.spot.at, interpreter.unit.policy)),
        row("passRaw gopassCat gopassRaw onepasswordDocument dashlaneNote")
            .runs(|interpreter, call| document(interpreter, call, call.arguments.first())),
        row("keepassxcAttachment").runs(|interpreter, call| document(interpreter, call, call.arguments.last())),
        row("bitwardenAttachment bitwardenAttachmentByRef")
            .runs(|interpreter, call| document(interpreter, call, call.arguments.first())),
    ]
}

/// An argument often says what the command prints: `gh auth token`.
fn output(interpreter: &mut Interpreter<'_>, call: &Call) -> Value {
    let words: Vec<_> = call.after(1).iter().filter_map(Value::constant).filter(|word| !word.contains(' ')).collect();
    let text = outside::output(&call.subject());
    match words.last().filter(|word| names::is_secret(word)) {
        Some(name) => text.named(name, None, interpreter.unit.policy),
        None => text,
    }
}

fn document(interpreter: &Interpreter<'_>, call: &Call, name: Option<&Value>) -> Value {
    stores::whole(name, call.spot.at, interpreter.unit.policy).with(|facts| facts.meaning = Meaning::SecretLines)
}
