//! A project in a temporary directory.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

use crate::{Output, binary};

pub struct Project {
    root: PathBuf,
    _directory: TempDir,
}

impl Project {
    /// Each line `--- path` starts a file.
    pub fn new(files: &str) -> Self {
        let directory = tempfile::tempdir().unwrap();
        let project = Self { root: directory.path().canonicalize().unwrap(), _directory: directory };
        let mut texts: Vec<(&str, String)> = Vec::new();
        for line in files.trim_start().split_inclusive('\n') {
            match line.strip_prefix("--- ") {
                Some(path) => texts.push((path.trim_end(), String::new())),
                None => texts.last_mut().expect("the first line is `--- path`").1.push_str(line),
            }
        }
        for (path, text) in texts {
            project.write(path, text);
        }
        project
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.root.join(path)
    }

    pub fn write(&self, path: &str, bytes: impl AsRef<[u8]>) {
        let path = self.path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    /// `renderlint`, in the project's root, with no wish for or against colour.
    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(binary());
        command.args(arguments).current_dir(&self.root).env_remove("NO_COLOR").env_remove("CLICOLOR_FORCE");
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Output {
        Output::of(&mut self.command(arguments))
    }

    /// The report of `check --format json`, whose exit code has to agree with it.
    pub fn check(&self, arguments: &[&str]) -> Value {
        let output = self.run(&[&["check", "--format", "json"], arguments].concat());
        let report = output.json();
        let fails = report["findings"].as_array().unwrap().iter().any(|finding| finding["level"] != "note");
        assert_eq!(output.code, i32::from(fails), "{output:?}");
        report
    }

    /// Each error and warning of `check`, as `file:line rule`.
    pub fn faults(&self, arguments: &[&str]) -> Vec<String> {
        let report = self.check(arguments);
        let loud = report["findings"].as_array().unwrap().iter().filter(|finding| finding["level"] != "note");
        loud.map(|it| format!("{}:{} {}", it["file"].as_str().unwrap(), it["line"], it["rule"].as_str().unwrap()))
            .collect()
    }
}
