//! A host's file that is half typed. While it does not parse, all that it defines and renders would be lost.

use renderlint_parser::{Source, hcl, puppet, ruby, yaml};

use crate::paths::has_extension;
use crate::rules::syntax;
use crate::tracker::Problem;
use crate::{File, Finding};

/// Why another text of the file does not parse, with a place in that text. The file must be no template.
pub fn draft_fault(file: &File, text: &str) -> Option<Finding> {
    let is = |extensions| has_extension(file.path(), extensions);
    let (language, error) = match () {
        () if is(&["yaml", "yml", "eyaml"]) => ("YAML", yaml::parse(text).err()),
        () if is(&["pp"]) => ("Puppet", puppet::parse_manifest(text).error),
        () if is(&["rb"]) => ("Ruby", ruby::parse(Source::file(text)).errors.into_iter().next()),
        () if is(&["tf", "tofu", "tfvars", "hcl", "nomad"]) => {
            ("HCL", hcl::parse(Source::file(text)).errors.into_iter().next())
        }
        () => return None,
    };
    let error = error.filter(|error| !error.past_limit)?;
    let problem = Problem::Unreadable(format!("it is not valid {language}: {}", error.message));
    let help = Some("until it parses or is saved, its last good text counts".to_owned());
    Some(Finding { help, ..syntax::worded(file.at(error.span), &problem) })
}
