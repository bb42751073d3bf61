//! Sprig's functions of time, chance and the machine.

use crate::engine::{Row, row};
use crate::evidence::Evidence;
use crate::evidence::names::Meaning;
use crate::interpreter::{Call, Interpreter};
use crate::libraries::operations::volatile;
use crate::value::{Alphabet, Kind, Read, Source, Value};

const TIME: Alphabet = Alphabet::only("-+:. ");

pub(super) fn rows() -> Vec<Row> {
    vec![
        row("date dateInZone date_in_zone").runs(|_, call| date(call, 1)),
        row("htmlDate htmlDateInZone").runs(|_, call| date(call, 0)),
        row("randAscii").spells(Alphabet::Any { why: Evidence::RandomAscii, lines: false }).reads(Source::Random),
        row("bcrypt htpasswd")
            .subject_last()
            .runs(|_, call| volatile::password_hash(&call.subject()))
            .reads(Source::Random),
        row("genPrivateKey").runs(|_, call| private_key(call)).reads(Source::Random),
        row("genCA genCAWithKey genSelfSignedCert genSelfSignedCertWithKey genSignedCert genSignedCertWithKey")
            .runs(certificate)
            .reads(Source::Random),
        row("buildCustomCert").runs(certificate),
    ]
}

/// Given a string for the time at `position`, it takes the present.
fn date(call: &Call, position: usize) -> Value {
    let text = call.derived(Kind::Text).with(|facts| facts.alphabet = TIME);
    match call.arguments.get(position).map(Value::kind) {
        Some(Kind::Text) => text.reading(Read::new(Source::Clock, &call.name, call.spot)),
        _ => text,
    }
}

fn private_key(call: &Call) -> Value {
    volatile::secret(call, Kind::Text, Evidence::GeneratedKey).with(|facts| facts.meaning = Meaning::SecretLines)
}

fn certificate(_: &mut Interpreter<'_>, call: &Call) -> Value {
    let certificate = Value::spelled_with(Alphabet::Any { why: Evidence::CertificateLines, lines: true });
    Value::map(vec![("Cert".into(), certificate), ("Key".into(), private_key(call))], None)
}
