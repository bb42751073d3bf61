//! A secret that only the name of its file tells.

use std::rc::Rc;

use super::SecretUse;
use crate::evidence::vocabulary::Class;
use crate::evidence::{Evidence, Heuristics, names};
use crate::paths::file_name;
use crate::site::{Sink, Site};
use crate::tracker::Tracker;
use crate::value::{Hole, Kind, Piece, Secret, Shape, Spot, Standing, Value};

fn holds_secret(path: &str) -> bool {
    let name = file_name(path);
    let is_shared_key = name.rsplit('.').next().is_some_and(|extension| Class::CredentialExtension.has(extension));
    (names::is_key_file(name) || Class::CredentialFile.has(name) || is_shared_key)
        && !path.split('/').any(|directory| Class::PublicKeyDirectory.has(directory))
}

/// The last value in the file that may be the secret: a password follows its host and user, and a key its banner.
pub(super) fn secret(unit: &Tracker<'_>, site: &Site) -> Option<SecretUse> {
    let Sink::File(file) = &site.sink else { return None };
    file.path.as_deref().filter(|path| holds_secret(path))?;
    let is_plain = |name: &str| names::is_plain_field(name) || unit.policy.judge(name).is_public;
    let may_be_secret = |value: &Value| {
        let (value, facts) = (value.subject(), value.subject().facts());
        let is_own_text =
            matches!(value.shape(), Shape::Str(_) | Shape::Undefined) && facts.standing == Standing::Fixed;
        matches!(value.kind(), Kind::Any | Kind::Text)
            && !is_own_text
            && facts.silenced_by == Heuristics::default()
            && !facts.name.as_deref().is_some_and(is_plain)
    };
    let at = site.output.subject().used_at().or(site.at)?;
    let whole = [Piece::operand(site.output.clone(), Spot::at(at))];
    let pieces = if let Shape::Text(text) = site.output.shape() { &text.pieces[..] } else { &whole };
    let hole: &Rc<Hole> = Piece::holes(pieces).filter(|hole| may_be_secret(&hole.value)).last()?;
    let secret = Secret::new(Evidence::DestinationName, file.path_at.or(site.at));
    Some(SecretUse {
        hole: hole.clone(),
        part: hole.value.subject().clone().secret(&secret),
        secret,
        before: Default::default(),
        caller: None,
        dormant: false,
        is_second_choice: false,
    })
}
