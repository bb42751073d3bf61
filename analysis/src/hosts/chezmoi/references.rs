//! Keys and files that a template fails on. Each machine's configuration adds data, so a key needs a near twin.

use renderlint_parser::ast::Name;

use super::data::BUILT_IN;
use super::directives::program;
use super::run::{SourceRender, is_config};
use crate::hosts::names::{Mentions, beside_twin, missing_file};
use crate::interpreter::{Call, FieldRead, Interpreter};
use crate::paths::{below, is_absolute, join};
use crate::tracker::{BadName, Fault, NameKind};
use crate::value::{Shape, Standing};

/// The fields of `.chezmoi`, from chezmoi 2.70's reference of variables. Later releases add to them.
pub(super) const BUILT_IN_FIELDS: &str = "arch args cacheDir command commandDir config configFile destDir executable flags \
    fqdnHostname gid group homeDir hostname kernel os osRelease pathListSeparator pathSeparator rawHomeDir sourceDir \
    sourceFile stdin targetFile uid username version windowsVersion workingTree";

impl SourceRender<'_> {
    pub fn misspelt_key(&self, read: &FieldRead<'_>) -> Option<BadName> {
        let known: Vec<Name> = match read.holder.shape() {
            Shape::Handle(name) if name == BUILT_IN => BUILT_IN_FIELDS.split(' ').map(Name::from).collect(),
            // The items of a list are records that differ on purpose.
            Shape::Map(map) if map.get(read.key).is_none() => {
                let path = read.holder.setting()?;
                path.ancestors().all(|outer| outer.name().is_some()).then_some(())?;
                (path.name().is_some() || path.parent().is_none()).then(|| read.holder.keys().collect())?
            }
            _ => return None,
        };
        let bad = BadName::new(NameKind::Field, read.key.clone(), read.at, Fault::Undefined);
        let bad = (!known.contains(read.key)).then(|| beside_twin(self.unit, bad, known))??;
        // `hasKey`, `set` and their like name a key as a string.
        if Mentions::of(&program(self.unit, read.at.file)?.template.body).has_string(read.key) {
            return None;
        }
        // What the configuration's template writes is followed only in part, so any word of it may be a key.
        let configs = || self.files.iter().filter(|it| is_config(it.path())).map(|it| self.unit.file(it.id()));
        let mut words = configs()
            .filter(|it| it.id() != read.at.file)
            .flat_map(|it| it.text().split(|c: char| !c.is_alphanumeric() && c != '_'));
        let is_lenient = |text: &str| {
            ["missingkey=", "missing-key="]
                .iter()
                .any(|option| text.match_indices(option).any(|(at, _)| !text[at + option.len()..].starts_with("error")))
        };
        let is_tolerated = configs().chain([self.unit.file(read.at.file)]).any(|file| is_lenient(file.text()));
        let fault = if is_tolerated { Fault::Tolerated } else { Fault::Undefined };
        (!words.any(|word| word == read.key)).then_some(BadName { fault, ..bad })
    }

    /// For `include` and `includeTemplate`, which look in the source directory unless the path is absolute.
    pub fn missing_file(&self, interpreter: &Interpreter<'_>, call: &Call) -> Option<BadName> {
        let directories: &[&str] = match call.name.as_str() {
            _ if self.files.is_empty() || interpreter.is_trial() => return None,
            "include" => &[""],
            "includeTemplate" => &[".chezmoitemplates", ""],
            _ => return None,
        };
        let path = call
            .subject()
            .constant()
            .filter(|path| !is_absolute(path) && call.subject().standing() == Standing::Fixed)?;
        let directories = Vec::from_iter(directories.iter().map(|directory| join(self.root, directory)));
        let places = Vec::from_iter(directories.iter().map(|directory| join(directory, &path)));
        if places.iter().any(|place| below(place, self.root).is_none() || self.unit.may_hide(place))
            || self.unit.find_template(places).is_some()
        {
            return None;
        }
        // A file that the template looks for first is meant to be optional.
        let calls = Mentions::of(&program(self.unit, call.spot.at.file)?.template.body).calls;
        let known = directories
            .iter()
            .flat_map(|directory| self.files.iter().filter_map(move |file| below(file.path(), directory)));
        (!["stat", "lstat", "glob"].iter().any(|test| calls.contains(*test)))
            .then(|| missing_file(self.unit, &path, call.spot_of(0).at, known))
    }
}
