//! `renderlint.toml`.

use std::fs;

use renderlint_tests::Project;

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
