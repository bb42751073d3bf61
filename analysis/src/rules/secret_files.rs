//! Secrets in files that others can read, for good or for a while.

use super::{Candidate, at_secrets, rule};
use crate::evidence::Evidence;
use crate::render::{Render, SecretUse};
use crate::resources::history::History;
use crate::site::{Declared, FileSink, Sink};
use crate::value::Shape;
use crate::{Fix, Level, Related, Rule, paths};

rule!(SECRET_WORLD_READABLE, "secret-world-readable", Secrets);
rule!(SECRET_MODE_WINDOW, "secret-mode-window", Secrets);
rule!(SECRET_STAGED, "secret-staged", Secrets);

const SHARED_DIRECTORIES: [&str; 3] = ["/tmp", "/var/tmp", "/dev/shm"];

pub(super) fn check(render: &Render<'_>, found: &mut Vec<Candidate>) {
    let Sink::File(file) = &render.site.sink else { return };
    // A mode that we could not work out is no evidence.
    let Some(mode) = file.mode else { return };
    let path = file.path.clone().unwrap_or_default();
    if mode.declared == Declared::No && is_for_windows(&path) {
        return;
    }
    // A copy beside the plain text that it came from gains no reader.
    let is_beside_source = |used: &SecretUse| file.is_in_checkout && matches!(used.part.shape(), Shape::Str(_));
    let secrets = Vec::from_iter(render.flows.secrets.iter().filter(|used| !is_beside_source(used)).cloned());
    let history = History::of(&path, mode, render.later_steps);
    let opened = history.readable().filter(|_| !mode.others_can_read());
    let mut report = |rule: &'static Rule, level, predicate, later: Option<Related>, fix, when_private| {
        let Some(mut finding) = at_secrets(rule, level, render, &secrets, predicate) else { return };
        finding.related.extend(render.written());
        finding.relate(Some(mode.at), &format!("{mode} comes from here"));
        finding.rest_on((mode.declared == Declared::No).then_some(Evidence::DefaultMode));
        finding.related.extend(later);
        finding.fix = fix;
        if finding.fix.is_none() {
            let usual = "take away access for others, from the file or from a directory above it";
            finding.help = render.site.secret_help.clone().or_else(|| Some(usual.to_owned()));
        }
        found.push(Candidate {
            privacy: Some((opened.as_ref().map_or(&path, |(path, _)| path).clone(), when_private)),
            ..finding.into()
        });
    };
    if let Some((_, later)) = opened {
        let related = Related { at: later.at, message: format!("this leaves it with {later}") };
        let predicate = "lands in a file that a later step lets every user read";
        return report(&SECRET_WORLD_READABLE, Level::Warning, predicate, Some(related), None, false);
    }
    if !mode.others_can_read() {
        if file.writes_before_mode {
            let predicate = "is readable for a moment: the tool creates the file, and applies its mode after";
            report(&SECRET_MODE_WINDOW, Level::Note, predicate, None, None, false);
        }
        return;
    }
    let (rule, predicate, later, bits) = match (history.last_mode(), history.private_copy()) {
        (later, _) if !later.others_can_read() => {
            let related = Related { at: later.at, message: format!("restricted to {later} only here") };
            (
                &SECRET_MODE_WINDOW,
                "is readable by every user until a later step restricts the file",
                Some(related),
                later.bits,
            )
        }
        (_, Some(later)) => {
            let related = Related { at: later.at, message: format!("only the final copy has {later}") };
            (&SECRET_STAGED, "is staged in a copy that every user can read", Some(related), later.bits)
        }
        _ if is_temporary(&path) => {
            (&SECRET_STAGED, "lands in a temporary file that every user can read", None, mode.tightened())
        }
        _ => (&SECRET_WORLD_READABLE, "lands in a file that every user can read", None, mode.tightened()),
    };
    report(rule, Level::Warning, predicate, later, set_mode(file, bits), false);
    if let Some(backup) = &file.backup {
        let fix = Fix::unsafe_("Turn off the backup", false, backup.undo.clone());
        report(
            &SECRET_STAGED,
            Level::Note,
            "is kept in a backup outside the file's private directory",
            None,
            fix,
            true,
        );
    }
}

fn is_temporary(path: &str) -> bool {
    SHARED_DIRECTORIES.iter().any(|shared| paths::below(path, shared).is_some())
}

/// There a new file takes its directory's access list, and no default mode.
fn is_for_windows(path: &str) -> bool {
    path.contains('\\') || paths::has_drive(path)
}

/// Unsafe: the service may read the file as another user.
fn set_mode(file: &FileSink, bits: u32) -> Option<Fix> {
    Fix::unsafe_(
        format!("Write the file with mode {bits:04o}"),
        false,
        vec![file.set_mode.as_ref()?.filled(&format!("{bits:04o}"))],
    )
}
