//! The command line, end to end.

mod audit;
mod bad_input;
mod baseline;
mod config;
mod discovery;
mod explain;
mod fixes;
mod flags;
mod formats;
mod limits;
mod moved_rules;
mod ordinary_files;
mod output;
mod preview;
mod secrets;
mod suppression;
#[cfg(target_os = "linux")]
mod writing;

use renderlint_tests::Project;

const TEMPLATE: &str = "roles/app/templates/app.yml.j2";
const TASKS: &str = "roles/app/tasks/main.yml";
/// The only fault of `role`.
const FAULT: &str = "roles/app/templates/app.yml.j2:2 unescaped-value";
const NO_FAULTS: [&str; 0] = [];

/// A role with one warning that has a safe fix, and further files.
fn role(more: &str) -> Project {
    Project::new(&format!(
        "
--- {TASKS}
- ansible.builtin.template:
    src: app.yml.j2
    dest: /etc/app.yml
    mode: '0600'
--- {TEMPLATE}
database:
  password: {{{{ db_password }}}}
{}",
        more.trim_start()
    ))
}

/// `role`, with a mode that adds a warning whose fix is unsafe.
fn open_role() -> Project {
    let project = role("");
    project.write(TASKS, project.read(TASKS).replace("0600", "0644"));
    project
}
