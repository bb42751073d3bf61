//! The flags of `check`.

use std::path::PathBuf;

use renderlint_analysis::{Heuristic, ValuesFiles};

use crate::config::{Config, Glob, LevelName, Selector};
use crate::{paths, project};

#[derive(clap::Args)]
pub struct Arguments {
    /// Files or directories. Each is checked as a part of the project around it
    #[arg(value_name = "PATH", default_value = ".")]
    pub paths: Vec<PathBuf>,
    /// Check standard input as the text of this file
    #[arg(long, value_name = "PATH", conflicts_with_all = ["paths", "fix", "unsafe_fixes", "diff", "write_baseline"])]
    pub stdin_filename: Option<PathBuf>,
    #[command(flatten)]
    pub sources: Sources,

    /// Report only these rules and families
    #[arg(long, value_name = "RULES", value_delimiter = ',', help_heading = "Selection")]
    pub select: Option<Vec<Selector>>,
    /// Do not report these rules and families
    #[arg(long, value_name = "RULES", value_delimiter = ',', help_heading = "Selection")]
    pub ignore: Vec<Selector>,
    /// Report every value that is not proven safe
    #[arg(long, help_heading = "Selection")]
    pub strict: bool,
    /// Turn off a heuristic, to measure what it is worth
    #[arg(long, value_name = "ID", hide = true)]
    pub without_heuristic: Vec<Heuristic>,
    /// The lowest level that gives exit code 1: error, warning or note
    #[arg(long, value_name = "LEVEL", default_value = "warning", help_heading = "Selection")]
    pub fail_on: LevelName,
    /// Exit with 0 even if there are findings
    #[arg(long, help_heading = "Selection")]
    pub exit_zero: bool,
    /// Report only the findings that this baseline does not hold, in place of the configuration's
    #[arg(long, value_name = "FILE", help_heading = "Selection")]
    pub baseline: Option<PathBuf>,
    /// Accept today's findings: write them to a baseline, and exit with 0
    #[arg(long, value_name = "FILE", help_heading = "Selection")]
    #[arg(conflicts_with_all = ["baseline", "format", "diff", "statistics", "coverage"])]
    pub write_baseline: Option<PathBuf>,

    /// How to print the findings
    #[arg(long, value_enum, default_value = "text", help_heading = "Output")]
    pub format: Format,
    /// List every note, however many there are
    #[arg(long, help_heading = "Output")]
    pub notes: bool,
    /// Print only the findings that fail the run, and no summary
    #[arg(long, short, conflicts_with_all = ["notes", "statistics", "coverage", "write_baseline"], help_heading = "Output")]
    pub quiet: bool,
    /// Print only how many findings each rule has
    #[arg(long, conflicts_with_all = ["format", "diff"], help_heading = "Output")]
    pub statistics: bool,
    /// List the templates that were not checked, or have no render site or known format, and the unknown functions
    #[arg(long, conflicts_with_all = ["format", "diff", "statistics"], help_heading = "Output")]
    pub coverage: bool,

    /// Apply the safe fixes, and report what is left
    #[arg(long, help_heading = "Fixes")]
    pub fix: bool,
    /// Also apply the fixes that can change what the consumer reads. For a note, select its rule
    #[arg(long, help_heading = "Fixes")]
    pub unsafe_fixes: bool,
    /// Print what the fixes would change, and write nothing
    #[arg(long, conflicts_with = "format", help_heading = "Fixes")]
    pub diff: bool,
}

/// What is read, for every command that analyses a project.
#[derive(clap::Args)]
pub struct Sources {
    /// Use this file in place of any renderlint.toml. Its paths start from the working directory
    #[arg(long, value_name = "FILE")]
    config: Option<String>,
    /// Do not read the paths that match, as with `exclude` in the configuration
    #[arg(long, value_name = "PATTERN")]
    exclude: Vec<Glob>,
    /// Lay this file over the values of the charts that are asked about. A later one wins
    #[arg(long, value_name = "FILE")]
    values: Vec<PathBuf>,
}

impl Sources {
    /// That of the project at `root`. `directory` is the working directory.
    pub fn config(&self, root: &str, directory: &str) -> Result<Config, String> {
        let mut config = match &self.config {
            Some(path) => Config::read(path, directory, path)?,
            None => Config::load(root, |path| paths::relative(path, directory))?,
        };
        config.exclude(directory, &self.exclude)?;
        if let Some(last) = self.values.last() {
            let file = |path: &PathBuf| match project::target(path)? {
                _ if path.is_dir() => Err(format!("cannot read values from {}: it is a directory", path.display())),
                file => Ok(file),
            };
            let files = self.values.iter().map(file).collect::<Result<_, String>>()?;
            // `Run::new` knows which charts are asked about.
            config.settings.values_files.push(ValuesFiles {
                name: last.display().to_string(),
                charts: Vec::new(),
                files,
            });
        }
        Ok(config)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    Text,
    Concise,
    Json,
    Sarif,
    Github,
    Gitlab,
}
