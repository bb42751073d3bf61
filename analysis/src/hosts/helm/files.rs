//! `.Files`: the chart's own files.

use globset::GlobBuilder;

use super::charts::Chart;
use crate::evidence::{Evidence, names};
use crate::interpreter::Call;
use crate::paths::{below, file_name, join};
use crate::tracker::{DirEntry, Tracker};
use crate::value::{Alphabet, Kind, Secret, Standing, Value};
use crate::{File, Location, Span};

pub(super) fn call(unit: &Tracker<'_>, chart: &Chart, method: &str, call: &Call) -> Value {
    let path = call.subject().constant();
    let is_ignored = super::ignore::ignored(unit, &chart.directory);
    let is_kept = |file: &DirEntry<'_>| !is_ignored(file.path());
    match method {
        "Get" | "GetBytes" => {
            let file = path.as_ref().and_then(|path| unit.find(&join(&chart.directory, path))).filter(is_kept);
            if unit.is_preview() && chart.manifest.is_some() && path.is_some() && file.is_none() {
                return Value::str("");
            }
            file.inspect(|file| unit.link(call.spot_of(0).at, file.at(Span::default())))
                .map_or_else(any_text, |file| text(unit, file))
        }
        "Glob" => {
            let glob = path.and_then(|pattern| GlobBuilder::new(&pattern).literal_separator(true).build().ok());
            let matcher = glob.filter(|_| chart.manifest.is_some()).map(|glob| glob.compile_matcher());
            let entry = |file: DirEntry<'_>| {
                let path = below(file.path(), &chart.directory).filter(|path| !path.starts_with("templates/"))?;
                matcher.as_ref()?.is_match(path).then(|| (path.into(), text(unit, file)))
            };
            let entries = unit.under(&chart.directory).filter(is_kept).filter_map(entry);
            // The rest also stands for `AsConfig` and `AsSecrets`.
            Value::map(entries.collect(), (!unit.is_preview() || matcher.is_none()).then(any_text))
        }
        "Lines"
            if unit.is_preview()
                && let Some(file) = path.and_then(|path| unit.find(&join(&chart.directory, &path))) =>
        {
            let whole = text(unit, file);
            whole.constant().map_or_else(
                || call.derived(Kind::List),
                |all| Value::list(all.split_terminator('\n').map(|line| whole.part(&Value::str(line))).collect(), None),
            )
        }
        "Lines" => Value::list_of(Value::unknown(Kind::Text)),
        _ => call.derived(Kind::Any),
    }
}

fn any_text() -> Value {
    Value::spelled_with(Alphabet::FILE).weakened(Standing::Data)
}

/// The place of a file's text, by which `tpl` knows that it runs the file.
pub(super) fn whole(file: &File) -> Location {
    file.at(Span::new(0, file.text().len()))
}

fn text(unit: &Tracker<'_>, file: DirEntry<'_>) -> Value {
    let file = unit.file(file.id());
    match file.content() {
        Ok(content) if unit.is_preview() && names::is_secret_file(file_name(file.path())) => {
            Value::str(content.text.as_str()).secret(&Secret::new(Evidence::FileName, None))
        }
        Ok(content) => Value::str(content.text.as_str()).defined_at(whole(file)).weakened(Standing::Data),
        Err(_) => any_text(),
    }
}
