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

#[test]
fn each_name_of_an_expression_or_a_tasks_condition_has_its_own_hover() {
    let files = ROLE
        .replace("{{ region }}", "{{ region if is_near else 'far' }}")
        .replace("region: north", "region: north\nis_near: true");
    let project = Project::new(&files.replace("- name:", "- ping:\n  when: is_near and region\n- name:"));
    let mut client = Client::start(&project);
    for (file, needle, expected) in
        [(TEMPLATE, "is_near", "`true`"), (TASKS, "is_near", "`true`"), (TASKS, "region", "`\"north\"`")]
    {
        client.open(file);
        let text = client.hover(file, needle);
        assert!(text.starts_with(&format!("The value of `{needle}`\n- Is {expected}")), "{text}");
    }
    client.open(DEFAULTS);
    assert_eq!(client.places("references", DEFAULTS, "is_near"), [format!("{TASKS}:2"), format!("{TEMPLATE}:1")]);
}

#[test]
fn hover_and_preview_tell_the_environments_apart() {
    let inventories = ROLE.replace("region: north", "region: '{{ zone }}-1'\nzone: a")
        + "--- inventories/dev/group_vars/all.yml\nzone: b\n--- inventories/prod/group_vars/all.yml\nzone: c\n";
    let chart = "--- app/Chart.yaml\nname: app\n--- app/values.yaml\nregion: a-1\n--- app/templates/a.yaml\na: {{ .Values.region }}\n\
                 --- dev.yaml\nregion: b-1\n--- prod.yaml\nregion: c-1\n--- renderlint.toml\n\
                 environments = [{name = 'dev', chart = 'app', values = ['dev.yaml']}, {name = 'prod', chart = 'app', values = ['prod.yaml']}]\n";
    for (files, file) in [(&*inventories, TEMPLATE), (chart, "app/templates/a.yaml")] {
        let project = Project::new(files);
        let mut client = Client::start(&project);
        client.open(file);
        let text = client.hover(file, "region }}");
        assert!(
            text.contains("In dev: `\"b-1\"`") && text.contains("In prod: `\"c-1\"`") && text.contains("beats"),
            "{text}"
        );
        let preview =
            client.execute(&json!({"command": "renderlint.preview", "arguments": [client.uri(file), "prod"]}));
        assert!(preview["text"].as_str().unwrap().contains(": c-1\n"), "{preview}");
        assert_eq!(preview["environments"], json!(["dev", "prod"]));
    }
}

#[test]
fn a_value_that_only_its_place_or_its_source_shows_to_be_secret_is_not_shown() {
    let alias = ROLE.replace("region: north", "region: '{{ db_password }}'");
    let url = ROLE.replace("region: north", "region: postgres://app:planted@db");
    let place = ROLE.replace("region: north", "region: planted").replace("region: {{", "api_password: {{");
    let secret = "--- Chart.yaml\nname: a\n--- values.yaml\nregion: planted\n--- templates/a.yaml\n\
                  kind: Secret\nstringData:\n  a: {{ .Values.region }}\n";
    for (files, file) in [(&*alias, TEMPLATE), (&url, TEMPLATE), (&place, TEMPLATE), (secret, "templates/a.yaml")] {
        let project = Project::new(files);
        let mut client = Client::start(&project);
        client.open(file);
        let text = client.hover(file, "region }}");
        assert!(text.contains("«secret»") && !text.contains("planted"), "{text}");
    }
}

#[test]
fn a_named_template_leads_to_its_callers() {
    let files = "--- Chart.yaml\nname: a\n--- templates/_h.tpl\n{{ define \"a.name\" }}a{{ end }}\n{{ define \"b.name\" }}b{{ end }}\n\
                 --- templates/a.yaml\na: {{ include \"a.name\" . }}\nb: {{ include \"b.name\" . }}\nc: {{ template \"a.name\" . }}\n";
    let project = Project::new(files);
    let mut client = Client::start(&project);
    client.open("templates/_h.tpl");
    assert_eq!(client.places("references", "templates/_h.tpl", "name"), ["templates/a.yaml:1", "templates/a.yaml:3"]);
}
