//! `renderlint.toml`.

use std::fs;

use renderlint_tests::Project;
use serde_json::{Value, json};

use crate::client::Client;
use crate::*;

const IGNORING: &str = "ignore = ['escaping']";

#[test]
fn the_configuration_is_read_again_when_it_comes_changes_or_goes() {
    for path in ["renderlint.toml", "roles/renderlint.toml"] {
        let project = Project::new(&format!("{ROLE}--- .git/HEAD\n"));
        let mut client = Client::start(&project);
        client.await_faults(TEMPLATE, &[UNESCAPED]);
        project.write(path, IGNORING);
        client.await_faults(TEMPLATE, &[]);
        project.write(path, "secrets.names = ['region']");
        client.await_faults(TEMPLATE, &["1 unescaped-value", UNESCAPED]);
        fs::remove_file(project.path(path)).unwrap();
        client.await_faults(TEMPLATE, &[UNESCAPED]);
    }
}

#[test]
fn levels_and_exclusions_apply_to_open_files() {
    for (config, severity) in [("levels.escaping = 'error'", Some(1)), ("exclude = ['templates']", None)] {
        let project = Project::new(&format!("{ROLE}--- renderlint.toml\n{config}"));
        let mut client = Client::start(&project);
        client.open(TEMPLATE);
        client.settle();
        let found = client.diagnostics[&client.uri(TEMPLATE)].iter().find(|it| it["code"] == "unescaped-value");
        assert_eq!(found.and_then(|it| it["severity"].as_u64()), severity);
    }
}

#[test]
fn a_bad_configuration_is_told_and_the_defaults_apply() {
    let project = Project::new(&format!("{ROLE}--- renderlint.toml\n{IGNORING}\n'[a](command:b)' = 1"));
    let mut client = Client::start(&project);
    let shown = client.wait_for(|message| message["method"] == "window/showMessage");
    let message = shown["params"]["message"].as_str().unwrap();
    assert!(message.contains("renderlint.toml:2:1: there is no key") && !message.contains("]("), "{message}");
    client.await_faults(TEMPLATE, &[UNESCAPED]);
}

#[test]
fn the_projects_baseline_applies_and_is_read_again() {
    let project = Project::new(&format!("{ROLE}--- renderlint.toml\nbaseline = 'known.json'"));
    project.run(&["check", "--write-baseline", "known.json"]);
    let mut client = Client::start(&project);
    client.open(TEMPLATE);
    client.replace(TEMPLATE, "{{ region }}", "{{ other_password }}");
    assert_eq!(client.faults(TEMPLATE), ["1 unescaped-value"]);
    project.write("known.json", r#"{"version": 2, "findings": []}"#);
    client.await_faults(TEMPLATE, &["1 unescaped-value", UNESCAPED]);
}

#[test]
fn settings_choose_the_lowest_level_and_the_files() {
    let project = Project::new(ROLE);
    let mut client = Client::connect(&project);
    client
        .initialize(json!({"capabilities": {}, "rootUri": client.uri(""), "initializationOptions": {"files": "open"}}));
    assert_eq!(client.faults(TEMPLATE), NONE);
    client.open(TEMPLATE);
    let mut shown = |settings: Value| {
        client.notify("workspace/didChangeConfiguration", json!({"settings": {"renderlint": settings}}));
        client.settle();
        client.diagnostics[&client.uri(TEMPLATE)].len()
    };
    assert_eq!(["note", "warning", "error"].map(|level| shown(json!({"lowestLevel": level}))), [2, 1, 0]);
    assert_eq!(shown(json!({"lowestLevel": "loud"})), 0);
    assert!(client.log.iter().any(|it| it["params"]["message"].as_str().is_some_and(|it| it.contains("lowestLevel"))));
}
