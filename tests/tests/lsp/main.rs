//! Drives the real binary over stdio, as an editor does.

mod actions;
mod client;
mod completion;
mod config;
mod connection;
mod diagnostics;
mod disk;
mod drafts;
mod features;
mod hosts;
mod lifecycle;
mod navigation;
mod random_edits;
mod text;

const TASKS: &str = "roles/app/tasks/main.yml";
const DEFAULTS: &str = "roles/app/defaults/main.yml";
const TEMPLATE: &str = "roles/app/templates/app.yml.j2";

/// Its one fault is the unescaped password.
const ROLE: &str = r#"
--- roles/app/tasks/main.yml
- name: Configure
  template:
    src: app.yml.j2
    dest: /etc/app/app.yml
    mode: "0600"
--- roles/app/defaults/main.yml
db_password: planted-s3cret
region: north
--- roles/app/templates/app.yml.j2
region: {{ region }}
password: {{ db_password }}
"#;
const UNESCAPED: &str = "2 unescaped-value";
const NONE: [&str; 0] = [];
