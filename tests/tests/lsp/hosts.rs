//! What an editor offers holds for every host, tried on the examples.

use std::path::Path;

use renderlint_tests::Project;
use serde_json::{Value, json};

use crate::client::Client;

/// A host's example, a template in it, and the start of a value that is not escaped there.
const HOLES: &[(&str, &str, &str)] = &[
    ("ansible", "roles/shop/templates/shop.yml.j2", "shop_db_password"),
    ("chef", "templates/ledger.yml.erb", "@password"),
    ("chezmoi", "dot_config/mailsync/account.yaml.tmpl", "password }}"),
    ("consul", "templates/payments.ctmpl", "password }}"),
    ("helm", "templates/_helpers.tpl", "password }}"),
    ("nomad", "shop.nomad.hcl", "db_password }}"),
    ("puppet", "templates/wiki.yml.epp", "$wiki::db_password"),
    ("salt", "salt/mailer/files/mailer.toml.jinja", "password }}"),
    ("terraform", "main.tf", "random_password.database.result}"),
];

fn copy(from: &Path, to: &str, project: &Project) {
    for entry in from.read_dir().unwrap().map(Result::unwrap) {
        let path = format!("{to}{}", entry.file_name().display());
        match entry.path().is_dir() {
            true => copy(&entry.path(), &format!("{path}/"), project),
            false => project.write(&path, std::fs::read(entry.path()).unwrap()),
        }
    }
}

fn for_each_host(test: impl Fn(&mut Client, &str, &str)) {
    for (host, file, value) in HOLES {
        let project = Project::new("");
        copy(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../examples").join(host), "", &project);
        let mut client = Client::start(&project);
        client.open(file);
        test(&mut client, file, value);
    }
}

/// Applies the first quick fix that is wanted, which must take away one finding and bring none.
fn apply(client: &mut Client, file: &str, value: &str, is_wanted: fn(&str) -> bool) {
    let rules = |client: &mut Client| -> Vec<String> {
        client.faults(file).iter().map(|fault| fault.split_once(' ').unwrap().1.to_owned()).collect()
    };
    let before = rules(client);
    let offered = client.ask("codeAction", file, value, json!({"diagnostics": [], "only": ["quickfix"]}));
    let is_it = |action: &&Value| {
        action["diagnostics"][0]["code"] == "unescaped-value" && is_wanted(action["title"].as_str().unwrap())
    };
    let action = offered.as_array().into_iter().flatten().find(is_it);
    client.apply(&action.unwrap_or_else(|| panic!("{file}: {offered}"))["edit"]);
    let after = rules(client);
    assert!(after.len() + 1 == before.len() && after.iter().all(|rule| before.contains(rule)), "{file}: {after:?}");
}

#[test]
fn a_value_has_a_hover() {
    for_each_host(|client, file, value| {
        let hover = client.ask("hover", file, value, json!({}));
        assert!(hover["contents"]["value"].as_str().is_some_and(|text| text.contains("lands in")), "{file}: {hover}");
    });
}

#[test]
fn a_value_leads_to_its_definition() {
    for_each_host(|client, file, value| {
        let found = client.ask("definition", file, value, json!({}));
        assert!(found.as_array().is_some_and(|places| !places.is_empty()), "{file}");
    });
}

#[test]
fn a_finding_is_fixed() {
    for_each_host(|client, file, value| apply(client, file, value, |title| title.starts_with("Write")));
}

#[test]
fn a_finding_is_suppressed() {
    for_each_host(|client, file, value| apply(client, file, value, |title| title.starts_with("Ignore")));
}
