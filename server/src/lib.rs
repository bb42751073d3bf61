//! The `renderlint` command.

mod baseline;
mod check;
mod config;
mod explain;
mod fingerprint;
mod fix;
#[cfg(test)]
mod fixtures;
mod inspect;
mod lines;
mod lsp;
mod output;
mod overwrite;
mod paths;
mod preview;
mod project;
mod secrets;
mod suggest;
mod verbose;
mod workers;

use std::panic::{self, AssertUnwindSafe};
use std::process::ExitCode;

use clap::{CommandFactory, Parser};

/// Finds faults in the templates that generate configuration files, without running them.
#[derive(Parser)]
#[command(name = "renderlint", version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// Tell on standard error what is listed, loaded and run, with times. Twice: also each file that is read
    #[arg(short, long, global = true, action = clap::ArgAction::Count)]
    verbose: u8,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Check templates, and the files that render them
    Check(Box<check::Arguments>),
    /// Print what a template renders to, with secrets masked. It runs nothing
    Preview(preview::Arguments),
    /// List each secret and every place where it lands, without its value
    Secrets(secrets::Arguments),
    /// Explain a rule or a family, or list all rules
    Explain {
        #[arg(value_name = "RULE_OR_FAMILY")]
        rule: Option<String>,
        /// List the heuristics instead
        #[arg(long, conflicts_with = "rule")]
        heuristics: bool,
    },
    /// Show what is known of a file: its render sites, its format, and the context and facts of each value
    Inspect(inspect::Arguments),
    /// Run the language server on standard input and output
    Lsp(lsp::Arguments),
    /// Print the JSON Schema of renderlint.toml
    Schema,
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
}

#[derive(Clone, Copy)]
enum Exit {
    Clean = 0,
    /// There are findings at the level of `--fail-on` or above.
    Findings = 1,
    /// No report could be made. Clap ends with the same code on a bad flag.
    Failed = 2,
}

pub fn run() -> ExitCode {
    let Arguments { command, verbose } = Arguments::parse();
    verbose::start(verbose);
    let result = match command {
        Command::Check(arguments) => on_workers(|| check::run(&arguments)),
        Command::Explain { heuristics: true, .. } => print(&explain::heuristics()),
        Command::Explain { rule, .. } => explain::run(rule.as_deref()),
        Command::Inspect(arguments) => on_workers(|| inspect::run(&arguments)),
        Command::Preview(arguments) => on_workers(|| preview::run(&arguments)),
        Command::Secrets(arguments) => on_workers(|| secrets::run(&arguments)),
        Command::Lsp(_) => lsp::run(),
        Command::Schema => print(&format!("{:#}\n", config::schema::schema())),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "renderlint", &mut script);
            print(&String::from_utf8_lossy(&script))
        }
    };
    let exit = result.unwrap_or_else(|message| {
        output::terminal::tell(format_args!("error: {message}"));
        Exit::Failed
    });
    ExitCode::from(exit as u8)
}

fn print(text: &str) -> Result<Exit, String> {
    output::terminal::print(text).map(|()| Exit::Clean)
}

fn on_workers(command: impl FnOnce() -> Result<Exit, String> + Send) -> Result<Exit, String> {
    // The process ends after this, which is faster than stopping each thread.
    let pool = std::mem::ManuallyDrop::new(workers::pool()?);
    panic::catch_unwind(AssertUnwindSafe(|| pool.install(command)))
        .unwrap_or_else(|_| Err("renderlint has a bug, and could not finish".to_owned()))
}
