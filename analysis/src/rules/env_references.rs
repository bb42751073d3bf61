//! A password that Kubernetes puts into a URL, where a container's setting refers to it as `$(NAME)`.

use renderlint_parser::yaml::Schema;
use smol_str::SmolStr;

use super::Candidate;
use super::escaping::UNESCAPED_VALUE;
use crate::evidence::Evidence;
use crate::evidence::vocabulary::Class;
use crate::formats::{self, HoleId, KUBERNETES, URL};
use crate::layout::document::{Node, read_yaml};
use crate::render::{Render, carry_through};
use crate::source::Subject;
use crate::value::{Piece, Shape};
use crate::{Finding, Level, Witness};

const PROBES: [&str; 2] = ["up/hill", "pa&ss"];

pub(super) fn check(render: &Render<'_>, found: &mut Vec<Candidate>) {
    let Shape::Text(text) = render.site.output.shape() else { return };
    // Reading a manifest back costs about as much as judging it.
    if render.format().is_some_and(|format| format.id == KUBERNETES.id) && may_refer(&text.pieces, 0) {
        read_yaml(render.unit, &render.site.output, Schema::Go).iter().for_each(|object| visit(object, found));
    }
}

fn may_refer(pieces: &[Piece], depth: usize) -> bool {
    const MOST_INCLUDES: usize = 4;
    let names_password = |rest: &str| rest.split_once(')').is_some_and(|(name, _)| Class::Password.ends(name));
    Piece::leaves(pieces).any(|piece| match piece {
        Piece::Literal(text, _) => text.split("$(").skip(1).any(names_password),
        Piece::Hole(hole) if depth < MOST_INCLUDES => {
            matches!(hole.value.subject().shape(), Shape::Text(text) if may_refer(&text.pieces, depth + 1))
        }
        _ => false,
    })
}

fn visit(node: &Node, found: &mut Vec<Candidate>) {
    let Some(env) = node.get("env") else {
        let values = node.entries().into_iter().map(|(_, value)| value);
        return values.chain(node.items()).for_each(|part| visit(&part, found));
    };
    // A variable is expanded only after it is defined.
    let mut passwords = Vec::new();
    for variable in env.items() {
        found.extend(variable.get("value").and_then(|value| in_url(&value, &passwords)));
        let is_stored = variable.get("valueFrom").and_then(|from| from.get("secretKeyRef")).is_some();
        let name = variable.get("name").and_then(|name| Some((name.text()?, name)));
        passwords.extend(name.filter(|(name, _)| is_stored && Class::Password.ends(name)));
    }
    let words = ["command", "args"].into_iter().filter_map(|key| node.get(key)).flat_map(|words| words.items());
    found.extend(words.filter_map(|word| in_url(&word, &passwords)));
}

fn in_url(setting: &Node, passwords: &[(SmolStr, Node)]) -> Option<Candidate> {
    let (texts, mark) = (setting.value().patterns(), HoleId(0).mark());
    passwords.iter().find_map(|(name, definition)| {
        let reference = format!("$({name})");
        // `$$` is a plain dollar sign.
        let marked = texts.iter().map(|text| text.replace("$$", "x").replace(&reference, &mark.to_string()));
        let layers = marked.filter_map(|text| formats::locate(&URL, &text, 1).pop()).find(|it| !it.is_empty())?;
        let context = layers[0].context;
        let witness = PROBES.iter().find_map(|probe| {
            let (_, outcome) = carry_through(&layers, mark, probe).pop().filter(|(_, it)| !it.reads(probe))?;
            Some(Witness { value: (*probe).to_owned(), outcome: outcome.describe(context.consumer) })
        })?;
        let message = Subject(Some(reference)).says(format!("is not escaped for {}", context.name));
        let mut finding = Finding::about(&UNESCAPED_VALUE, Level::Warning, setting.at, message);
        finding.label = "Kubernetes expands it as it is, and a secret can hold any punctuation".to_owned();
        finding.rest_on([Evidence::Name, Evidence::AnyPunctuation]);
        finding.blame(Some(definition.at), "it is taken from a Secret here");
        finding.witness = Some(witness);
        finding.help = Some("keep the whole URL in the Secret, with the password percent-encoded".to_owned());
        Some(finding.into())
    })
}
