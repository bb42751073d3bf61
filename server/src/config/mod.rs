//! `renderlint.toml`, which lies in a project's root.

mod file;
pub mod schema;
mod selection;

use std::path::{Path, PathBuf};

pub use file::{Glob, LevelName, Selector};
use globset::{GlobBuilder, GlobSet};
use renderlint_analysis::{Content, Settings, TemplateModule, ValuesFiles};
pub use selection::{Layer, Selection};

use crate::{paths, project};

pub const FILE_NAME: &str = "renderlint.toml";

#[derive(Default)]
pub struct Config {
    pub settings: Settings,
    pub selection: Selection,
    pub excluded: GlobSet,
    pub baseline: Option<PathBuf>,
}

impl Config {
    /// The defaults where there is no file. An error names the file as `shown` spells it.
    pub fn load(root: &str, shown: impl Fn(&str) -> String) -> Result<Self, String> {
        let path = format!("{root}/{FILE_NAME}");
        if Path::new(&path).symlink_metadata().is_err() {
            return Ok(Self::default());
        }
        Self::read(&path, root, &shown(&path))
    }

    /// The file at `path`, whose own paths start from `root`.
    pub fn read(path: &str, root: &str, shown: &str) -> Result<Self, String> {
        let unusable = |cause| format!("{shown}: {cause}");
        let content = project::read(path).and_then(Content::decode).map_err(unusable)?;
        let file = file::parse(&content.text).map_err(|cause| format!("{shown}:{cause}"))?;
        Self::new(root, file).map_err(unusable)
    }

    pub fn exclude(&mut self, root: &str, globs: &[Glob]) -> Result<(), String> {
        self.settings.excluded.extend(path_patterns(root, globs));
        self.excluded = compiled(&self.settings.excluded)?;
        Ok(())
    }

    fn new(root: &str, file: file::File) -> Result<Self, String> {
        let names = |globs: Vec<Glob>| globs.into_iter().map(|glob| glob.0).collect();
        let module = |file::TemplateModule { name, source, destination, mode }| TemplateModule {
            name,
            source,
            destination,
            mode: mode.unwrap_or_else(|| "mode".to_owned()),
        };
        let mut settings = Settings {
            strict: file.strict,
            templates: path_patterns(root, &file.templates),
            secret_names: names(file.secrets.names),
            public_names: names(file.secrets.public_names),
            secret_punctuation: file.secrets.punctuation,
            safe_names: names(file.safe_variables),
            private_directories: file.private_directories,
            functions: file.functions.into_iter().map(|(name, escape)| (name, escape.0)).collect(),
            template_modules: file.template_modules.into_iter().map(module).collect(),
            values_files: file.environments.iter().map(|it| values_files(root, it)).collect::<Result<_, _>>()?,
            ..Settings::default()
        };
        let mut overrides = Vec::new();
        for file::Override { paths, select, ignore, levels, format, host } in file.overrides {
            let patterns = path_patterns(root, &paths);
            for pattern in &patterns {
                settings.formats.extend(format.clone().map(|format| (pattern.clone(), format.0)));
                settings.hosts.extend(host.clone().map(|host| (pattern.clone(), host.0)));
            }
            overrides.push(Layer { paths: Some(compiled(&patterns)?), select, ignore, levels });
        }
        let top = Layer { paths: None, select: file.select, ignore: file.ignore, levels: file.levels };
        let selection = Selection { top, flags: Layer::default(), overrides };
        let baseline = file.baseline.map(|path| Path::new(root).join(path));
        let mut config = Self { settings, selection, baseline, ..Self::default() };
        config.exclude(root, &file.exclude)?;
        Ok(config)
    }
}

fn values_files(
    root: &str,
    file::Environment { name, chart, values }: &file::Environment,
) -> Result<ValuesFiles, String> {
    let existing = |path: &str| {
        let missing = || format!("the environment `{name}` needs {path}, which is no file");
        paths::absolute(&Path::new(root).join(path)).ok().filter(|it| Path::new(it).is_file()).ok_or_else(missing)
    };
    let charts = vec![existing(&format!("{}/Chart.yaml", chart.trim_end_matches('/')))?];
    let files = values.iter().map(|path| existing(path)).collect::<Result<_, _>>()?;
    Ok(ValuesFiles { name: name.clone(), charts, files })
}

/// As in `.gitignore`: without a `/` inside, a pattern matches at any depth, and a directory stands for all below it.
fn path_patterns(root: &str, globs: &[Glob]) -> Vec<String> {
    let whole = |Glob(glob): &Glob| {
        let glob = glob.trim_end_matches('/');
        let depth = if glob.contains('/') { "" } else { "**/" };
        let pattern =
            format!("{}/{depth}{}", globset::escape(root), glob.trim_start_matches("./").trim_start_matches('/'));
        [format!("{pattern}/**"), pattern]
    };
    globs.iter().flat_map(whole).collect()
}

fn compiled(patterns: &[String]) -> Result<GlobSet, String> {
    let globs = patterns.iter().map(|pattern| GlobBuilder::new(pattern).literal_separator(true).build());
    globs.collect::<Result<Vec<_>, _>>().and_then(GlobSet::new).map_err(|error| error.to_string())
}
