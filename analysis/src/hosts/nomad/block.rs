//! Where a `template` block's output goes, and who can read it there.

use crate::engine::Engine;
use crate::evidence::names::Meaning;
use crate::formats::NOMAD_ENV;
use crate::resources::consul::stanza::Stanza;
use crate::resources::modes::Numbers;
use crate::site::{Declared, Site};
use crate::tracker::Program;
use crate::value::Value;
use crate::{Location, Related};

pub(super) struct Rendered {
    pub engine: &'static Engine,
    pub output: Value,
    pub program: Option<Program>,
    /// The tags that are filled in before the job is submitted, so that whoever can read the job reads their values.
    pub in_job: Vec<Location>,
}

/// Their tasks run among the host's own users. A container's user often needs the default mode to read the file.
const HOST_DRIVERS: [&str; 4] = ["raw_exec", "exec", "exec2", "java"];

pub(super) fn add_site(stanza: &Stanza<'_>, driver: &str, Rendered { engine, output, program, in_job }: Rendered) {
    let written = stanza.text("destination").unwrap_or_default().replace("${", "{");
    let directories =
        [("{NOMAD_SECRETS_DIR}", "secrets"), ("{NOMAD_TASK_DIR}", "local"), ("{NOMAD_ALLOC_DIR}", "alloc")];
    let path = directories.iter().fold(written, |path, (variable, name)| path.replace(variable, name));
    let path = path.trim_start_matches("./").trim_start_matches('/');
    let is_true = |flag: Value| flag.boolean() == Some(true) || flag.constant().is_some_and(|text| text == "true");
    let is_env = stanza.get("env").is_some_and(is_true);
    let is_served = !path.is_empty() && !path.starts_with("secrets/") && !path.starts_with('{');
    let holds_key = output.secret_part().is_some_and(|part| part.facts().meaning == Meaning::SecretLines);
    let default_counts = holds_key || (!is_env && HOST_DRIVERS.contains(&driver));

    let mut sink = stanza.sink(path, Numbers::AsOctalDigits);
    sink.mode = sink.mode.filter(|mode| !is_served && (default_counts || mode.declared != Declared::No));
    let effect = match stanza.text("change_mode").as_deref().unwrap_or("restart") {
        "restart" => Some("restarts the task"),
        "signal" => Some("signals the task"),
        "script" => Some("runs a script"),
        _ => None,
    };
    let related = |effect| Related { at: stanza.place_of("change_mode"), message: format!("each change {effect}") };
    let help = format!("write it to `secrets/{}`, with `perms = \"0600\"`", crate::paths::file_name(path));
    stanza.unit.add_site(Site {
        format: is_env.then_some(&NOMAD_ENV),
        exposure: is_served
            .then_some("a task's directory outside `secrets/`, which `nomad alloc fs` and the web UI serve"),
        exposed_already: in_job,
        secret_help: is_served.then_some(help),
        on_change: Vec::from_iter(effect.map(related)),
        ..stanza.site(engine, output, program.as_ref(), sink)
    });
}
