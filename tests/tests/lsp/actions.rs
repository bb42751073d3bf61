//! Code actions.

use renderlint_tests::Project;
use serde_json::{Value, json};

use crate::client::Client;
use crate::*;

fn actions(client: &mut Client, needle: &str, kind: &str) -> Vec<Value> {
    let offered = client.ask("codeAction", TEMPLATE, needle, json!({"diagnostics": [], "only": [kind]}));
    offered.as_array().unwrap().clone()
}

#[test]
fn the_safe_fix_comes_first_and_an_unsafe_one_edits_the_task() {
    let project = Project::new(&ROLE.replace("0600", "0644").replace("\npassword:", "\npé😀:"));
    let mut client = Client::start(&project);
    client.open(TEMPLATE);
    assert_eq!(actions(&mut client, "region", "quickfix").len(), 0);

    let offered = actions(&mut client, "db_password", "quickfix");
    assert_eq!(
        (&offered[0]["isPreferred"], &offered[0]["diagnostics"][0]["code"]),
        (&json!(true), &json!("unescaped-value"))
    );
    let mode = offered.iter().find(|it| it["diagnostics"][0]["code"] == "secret-world-readable").unwrap();
    assert!(mode["isPreferred"] == false && mode["title"].as_str().unwrap().contains("unsafe"), "{mode}");
    client.apply(&offered[0]["edit"]);
    client.apply(&mode["edit"]);
    assert!(client.text(TEMPLATE).ends_with("\npé😀: {{ db_password | to_json(ensure_ascii=false) }}\n"));
    assert!(client.text(TASKS).contains("0640"));
    assert_eq!(client.faults(TEMPLATE), NONE);
}

#[test]
fn a_finding_is_suppressed_in_its_template_or_at_its_task() {
    let own_delimiters = ROLE.replace("    mode:", "    comment_start_string: '[#'\n    mode:");
    let two_sites = ROLE.replace(
        TASKS,
        &format!("{TASKS}\n- template: {{src: app.yml.j2, dest: /b, mode: '0600', variable_start_string: '[['}}"),
    );
    let table = [
        (ROLE, "for this line", TEMPLATE, "password: {# renderlint: ignore[unescaped-value] #}{{ db_password }}"),
        (ROLE, "in this file", TEMPLATE, "{# renderlint: ignore-file[unescaped-value] -#}\n"),
        (&own_delimiters, "for this line", TEMPLATE, "[# renderlint: ignore[unescaped-value] #}{{ db_password }}"),
        (&two_sites, "where the file is written", TASKS, "# renderlint: ignore[unescaped-value]\n"),
    ];
    for (files, place, file, comment) in table {
        let project = Project::new(files);
        let mut client = Client::start(&project);
        client.open(TEMPLATE);
        let offered = actions(&mut client, "db_password", "quickfix");
        let action = offered.iter().find(|it| it["title"] == format!("Ignore unescaped-value {place}"));
        client.apply(&action.unwrap_or_else(|| panic!("{offered:?}"))["edit"]);
        assert!(client.text(file).contains(comment), "{}", client.text(file));
        assert_eq!([client.faults(TEMPLATE), client.faults(TASKS)], [NONE, NONE]);
    }
}

#[test]
fn fix_all_does_what_the_fix_flag_does() {
    let project = Project::new(&(ROLE.replace("0600", "0644") + "token: {{ api_password }}\n"));
    let mut client = Client::start(&project);
    client.open(TEMPLATE);
    let [fix_all] = &actions(&mut client, "region", "source.fixAll")[..] else { panic!("{:?}", client.log) };
    client.apply(&fix_all["edit"]);
    assert_eq!(client.text(TEMPLATE).matches("to_json").count(), 2);
    assert_eq!(actions(&mut client, "region", "source").len(), 0);
    assert!(client.text(TASKS).contains("0644"));

    project.run(&["check", "--fix"]);
    assert_eq!(client.text(TEMPLATE), project.read(TEMPLATE));
}

#[test]
fn edits_name_the_version_that_they_were_made_for() {
    let project = Project::new(ROLE);
    let mut client =
        Client::start_with(&project, &[""], json!({"workspace": {"workspaceEdit": {"documentChanges": true}}}));
    client.open(TEMPLATE);
    client.replace(TEMPLATE, "region:", "zone:");
    let edit = &actions(&mut client, "db_password", "quickfix")[0]["edit"];
    assert_eq!(edit["documentChanges"][0]["textDocument"], json!({"uri": client.uri(TEMPLATE), "version": 2}));
}

#[test]
fn a_fix_that_takes_in_a_secret_does_not_send_it() {
    let project = Project::new(&ROLE.replace("{{ db_password }}", "hunter2{{ db_password }}hunter3"));
    let mut client = Client::start(&project);
    client.open(TEMPLATE);
    let offered = ["quickfix", "source.fixAll"].map(|kind| actions(&mut client, "db_password", kind));
    assert!(!json!(offered).to_string().contains("hunter"), "{offered:?}");
    client.apply(&offered[0][0]["edit"]);
    project.run(&["check", "--unsafe-fixes"]);
    assert_eq!(client.text(TEMPLATE), project.read(TEMPLATE));
}

#[test]
fn a_fix_in_the_task_names_that_file_and_is_offered_there_too() {
    let project = Project::new(&ROLE.replace("0600", "0644"));
    let mut client = Client::start(&project);
    client.open(TEMPLATE);
    let from_template = actions(&mut client, "db_password", "quickfix");
    let named = from_template.iter().find(|it| it["title"].as_str().unwrap().contains("0640")).unwrap();
    assert!(named["title"].as_str().unwrap().contains(&format!(" in {TASKS}")), "{named}");
    client.open(TASKS);
    let at_task = client.ask("codeAction", TASKS, "mode", json!({"diagnostics": [], "only": ["quickfix"]}));
    assert!(at_task.as_array().unwrap().iter().any(|it| it["edit"] == named["edit"]), "{at_task}");
}

#[test]
fn ignores_share_a_comment_and_an_unused_one_is_removed() {
    let project = Project::new(&ROLE.replace("0600", "0644"));
    let mut client = Client::start(&project);
    client.open(TEMPLATE);
    let choose = |client: &mut Client, needle, title: &str| {
        let offered = actions(client, needle, "quickfix");
        let action = offered.iter().find(|it| it["title"].as_str().unwrap().starts_with(title));
        client.apply(&action.unwrap_or_else(|| panic!("{offered:?}"))["edit"]);
    };
    choose(&mut client, "db_password", "Ignore unescaped-value for");
    choose(&mut client, "db_password", "Ignore secret-world-readable for");
    assert!(client.text(TEMPLATE).contains(": {# renderlint: ignore[unescaped-value, secret-world-readable] #}{{"));
    client.replace(TEMPLATE, "db_password", "region");
    choose(&mut client, "unescaped-value", "Remove it");
    choose(&mut client, "secret-world", "Remove the comment");
    assert!(client.text(TEMPLATE).ends_with("\npassword: {{ region }}\n"));
}

#[test]
fn a_rule_is_explained_from_its_diagnostic() {
    let project = Project::new(ROLE);
    let mut client = Client::start(&project);
    client.open(TEMPLATE);
    let offered = actions(&mut client, "db_password", "quickfix");
    let command = &offered.iter().find(|it| it["title"] == "Explain unescaped-value").unwrap()["command"];
    assert_eq!(client.execute(command)["text"], project.run(&["explain", "unescaped-value"]).stdout);
}

#[test]
fn a_client_without_literals_gets_commands() {
    let project = Project::new(ROLE);
    let mut client = Client::connect(&project);
    assert_eq!(client.initialize(json!({"capabilities": {}, "rootUri": client.uri("")}))["codeActionProvider"], true);
    client.open(TEMPLATE);
    let offered = actions(&mut client, "db_password", "quickfix");
    assert!(offered.iter().all(|it| it["command"].is_string() && it.get("edit").is_none()), "{offered:?}");
    client.execute(&offered[0]);
    let request = client.log.iter().find(|it| it["method"] == "workspace/applyEdit").unwrap().clone();
    client.apply(&request["params"]["edit"]);
    assert_eq!(client.faults(TEMPLATE), NONE);
}

#[test]
fn fix_all_waits_for_the_whole_of_a_large_chart_and_closed_files_catch_up() {
    let (edited, closed) = ("chart/templates/a.yaml", "chart/templates/b.yaml");
    let filler = "{{- $_ := print .Values.password }}\n".repeat(3_000);
    let project = Project::new(&format!(
        "--- chart/Chart.yaml\nname: chart\n--- chart/values.yaml\npassword: abc\n--- {edited}\na: 1\n\
         {{{{ define \"shared\" }}}}1{{{{ end }}}}\n--- {closed}\nb: {{{{ include \"shared\" . }}}}\n{filler}"
    ));
    let mut client = Client::start(&project);
    client.open(edited);
    client.settle();
    client.replace(edited, "a: 1", "a: {{ .Values.password }}");
    let all = client.ask("codeAction", edited, "a:", json!({"diagnostics": [], "only": ["source.fixAll"]}));
    client.apply(&all[0]["edit"]);
    assert!(client.text(edited).starts_with("a: {{ .Values.password | toRawJson }}"));
    client.replace(edited, "\"shared\"", "\"shered\"");
    client.await_faults(closed, &["1 missing-template"]);
}
