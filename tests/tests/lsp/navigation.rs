//! Hover, go to definition and find references.

use renderlint_tests::Project;
use serde_json::{Value, json};

use crate::client::Client;
use crate::*;

fn hover(project: &Project, kind: &str) -> String {
    let mut client = Client::start_with(project, &[""], json!({"textDocument": {"hover": {"contentFormat": [kind]}}}));
    client.open(TEMPLATE);
    assert_eq!(client.ask("hover", TEMPLATE, "password:", json!({})), Value::Null);
    let contents = &client.ask("hover", TEMPLATE, "db_password", json!({}))["contents"];
    assert_eq!(contents["kind"], kind);
    contents["value"].as_str().unwrap().to_owned()
}

#[test]
fn hover_tells_where_a_value_lands_and_what_it_is_but_not_its_text() {
    let text = hover(&Project::new(ROLE), "plaintext");
    for part in ["`db_password`", "YAML plain scalar", "/etc/app/app.yml", "0600", "secret", &format!("{DEFAULTS}:1")] {
        assert!(text.contains(part), "no {part:?} in {text}");
    }
    assert!(!text.contains("planted"), "{text}");
}

#[test]
fn a_destination_stays_text_in_markdown() {
    let text = hover(&Project::new(&ROLE.replace("/etc/app/app.yml", "/etc/[a](b)<i>*c*.yml")), "markdown");
    assert!(text.contains(r"/etc/\[a\](b)\<i\>\*c\*.yml"), "{text}");
}

#[test]
fn names_lead_to_their_definitions_and_a_template_to_its_sites() {
    let project = Project::new(&format!(
        "{ROLE}{{% include 'part.j2' %}}\n{{% from 'macros.j2' import line %}}\n{{{{ line(1) }}}}
--- roles/app/templates/part.j2\na: 1
--- roles/app/templates/macros.j2\n\n{{% macro line(a) %}}b: {{{{ a }}}}{{% endmacro %}}\n"
    ));
    let mut client = Client::start(&project);
    for (method, file, needle, expected) in [
        ("definition", TEMPLATE, "region }}", "roles/app/defaults/main.yml:2"),
        ("definition", TEMPLATE, "part.j2", "roles/app/templates/part.j2:1"),
        ("definition", TEMPLATE, "line(1)", "roles/app/templates/macros.j2:2"),
        ("definition", TASKS, "app.yml.j2", "roles/app/templates/app.yml.j2:1"),
        ("references", TEMPLATE, "region", "roles/app/tasks/main.yml:2"),
        ("references", "roles/app/templates/part.j2", "a", "roles/app/tasks/main.yml:2"),
    ] {
        client.open(file);
        let found = client.ask(method, file, needle, json!({"includeDeclaration": true}));
        let places: Vec<String> = found.as_array().into_iter().flatten().map(|it| client.place(it)).collect();
        assert_eq!(places, [expected], "{method} of {needle}");
    }
    assert_eq!(client.ask("definition", TASKS, "Configure", json!({})), Value::Null);
}
