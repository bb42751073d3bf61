//! Diagnostics follow unsaved text.

use renderlint_tests::Project;
use serde_json::json;

use crate::client::Client;
use crate::connection::frame;
use crate::*;

#[test]
fn a_diagnostic_has_its_rule_its_trail_and_no_secret() {
    let project = Project::new(ROLE);
    let mut client = Client::start(&project);
    assert_eq!(client.faults(TEMPLATE), [UNESCAPED], "files are checked before they are opened");
    let diagnostic = client.diagnostic(TEMPLATE, "unescaped-value");
    assert_eq!((&diagnostic["severity"], &diagnostic["source"]), (&json!(2), &json!("renderlint")));
    let related = diagnostic["relatedInformation"].as_array().unwrap();
    assert!(related.iter().any(|it| it["location"]["uri"] == client.uri(TASKS)), "{related:?}");
    assert!(!json!(client.log).to_string().contains("planted"));
}

#[test]
fn notes_are_information() {
    let project = Project::new(ROLE);
    let mut client = Client::start(&project);
    assert_eq!(client.diagnostic(TEMPLATE, "secret-in-diff")["severity"], 3);
}

#[test]
fn the_worst_diagnostic_of_a_line_comes_first_with_its_value() {
    let project = Project::new(&ROLE.replace("0600", "0644"));
    let mut client = Client::start(&project);
    client.settle();
    let all = &client.diagnostics[&client.uri(TEMPLATE)];
    assert_eq!(
        json!(Vec::from_iter(all.iter().map(|it| &it["code"]))),
        json!(["unescaped-value", "secret-world-readable", "secret-in-diff"])
    );
    assert!(all[0]["message"].as_str().unwrap().lines().nth(1).unwrap().starts_with("with the value"));
}

#[test]
fn edits_to_a_task_or_a_default_reach_the_template_until_they_are_discarded() {
    let project = Project::new(ROLE);
    for (file, old, new, fault) in
        [(TASKS, "0600", "0644", "2 secret-world-readable"), (DEFAULTS, "north", "'a: b'", "1 unescaped-value")]
    {
        let mut client = Client::start(&project);
        client.open(TEMPLATE);
        client.open(file);
        client.replace(file, old, new);
        assert!(client.faults(TEMPLATE).contains(&fault.to_owned()), "{fault}: {:?}", client.diagnostics);
        client.close(file);
        assert_eq!(client.faults(TEMPLATE), [UNESCAPED]);
    }
}

#[test]
fn positions_count_in_the_negotiated_unit() {
    let project = Project::new(ROLE);
    for (offered, column) in [(json!(null), 7), (json!(["utf-32", "utf-16"]), 7), (json!(["utf-16", "utf-8"]), 10)] {
        for ending in ["\n", "\r\n"] {
            let mut client = Client::start_with(&project, &[""], json!({"general": {"positionEncodings": offered}}));
            client.open_with(TEMPLATE, &format!("# é{ending}é😀ab: {{{{ region }}}}{ending}"));
            client.replace(TEMPLATE, "region", "db_password");
            let at = |column: u32| json!({"line": 1, "character": column});
            let range = json!({"start": at(column), "end": at(column + 17)});
            assert_eq!(client.diagnostic(TEMPLATE, "unescaped-value")["range"], range);
        }
    }
}

#[test]
fn a_byte_order_mark_in_the_buffer_takes_a_column() {
    let project = Project::new(ROLE);
    let mut client = Client::start(&project);
    client.open_with(TEMPLATE, "\u{feff}a: {{ db_password }}\n");
    assert_eq!(client.diagnostic(TEMPLATE, "unescaped-value")["range"]["start"]["character"], 4);
}

#[test]
fn half_a_surrogate_pair_does_not_lose_the_edit() {
    let project = Project::new(ROLE);
    let mut client = Client::start(&project);
    client.open(TEMPLATE);
    let change = json!({"text": "\\ud83d: 1\n😀HALF: {{ db_password }}\n"});
    let params = json!({"textDocument": {"uri": client.uri(TEMPLATE), "version": 2}, "contentChanges": [change]});
    let message = json!({"jsonrpc": "2.0", "method": "textDocument/didChange", "params": params}).to_string();
    client.connection.write(&frame(message.replace('😀', r"\ud83d\ude00").replace("HALF", r"\ud83d").as_bytes()));
    assert_eq!(client.diagnostic(TEMPLATE, "unescaped-value")["range"]["start"], json!({"line": 1, "character": 5}));
}

#[test]
fn a_half_typed_tag_is_one_error_until_it_is_closed() {
    let project = Project::new(ROLE);
    let mut client = Client::start(&project);
    client.open(TEMPLATE);
    client.replace(TEMPLATE, "{{ region }}", "{{ region | }}");
    assert_eq!(client.faults(TEMPLATE), ["1 syntax-error", UNESCAPED]);
    client.replace(TEMPLATE, "| }}", "| upper }}");
    assert_eq!(client.faults(TEMPLATE), [UNESCAPED]);
}

#[test]
fn rapid_typing_ends_with_the_last_version() {
    let project = Project::new(ROLE);
    let mut client = Client::start(&project);
    client.open_with(TEMPLATE, "");
    for character in "{% if a %}# é😀{% endif %} \n".repeat(20).chars().chain("\nb: {{ db_password }}\n".chars()) {
        let end = client.text(TEMPLATE).len();
        client.edit(TEMPLATE, &[(end..end, &character.to_string())]);
    }
    assert_eq!(client.faults(TEMPLATE), ["22 unescaped-value"]);
    let versions: Vec<u64> = client.log.iter().filter_map(|it| it["params"]["version"].as_u64()).collect();
    assert!(versions.is_sorted(), "{versions:?}");
    assert_eq!(versions.last(), Some(&client.buffers[TEMPLATE].version));
}

#[test]
fn with_no_folder_a_file_is_checked_in_its_project_while_it_is_open() {
    let project = Project::new(&ROLE.replace("0600", "0644"));
    let mut client = Client::start_with(&project, &[], json!({}));
    client.open(TEMPLATE);
    assert!(client.faults(TEMPLATE).contains(&"2 secret-world-readable".to_owned()));
    client.close(TEMPLATE);
    assert_eq!(client.faults(TEMPLATE), NONE);
}

#[test]
fn buffers_that_are_not_on_disk_are_checked_under_the_clients_uri() {
    let project = Project::new(ROLE);
    let mut client = Client::start(&project);
    let oddly_spelled = client.uri("n%65w%20%c3%a9.yml.j2");
    for uri in ["untitled:Untitled-1", "untitled:/a/config.yml.j2", &oddly_spelled] {
        client.open_with(uri, "database:\n  password: {{ db_password }}\n");
        // A buffer with no name has only its shape to tell its format, which gives a note.
        let severity = if uri.ends_with(".j2") { 2 } else { 3 };
        assert_eq!(client.diagnostic(uri, "unescaped-value")["severity"], severity, "{uri}");
        client.close(uri);
        client.settle();
        assert!(client.diagnostics.get(&client.uri(uri)).is_none_or(Vec::is_empty), "{uri}");
    }
}

#[test]
fn folders_come_and_go() {
    let copies =
        ["a", "b", "c"].map(|name| ROLE.replace("--- ", &format!("--- {name}/")) + &format!("--- {name}/.git/HEAD"));
    let project = Project::new(&copies.concat());
    let mut client = Client::start_with(&project, &["a", "b"], json!({}));
    let counts = |client: &mut Client| ["a", "b", "c"].map(|name| client.faults(&format!("{name}/{TEMPLATE}")).len());
    assert_eq!(counts(&mut client), [1, 1, 0]);
    let event = json!({"added": client.folders(&["c"]), "removed": client.folders(&["a"])});
    client.notify("workspace/didChangeWorkspaceFolders", json!({"event": event}));
    assert_eq!(counts(&mut client), [0, 1, 1]);
}

#[test]
fn open_templates_follow_a_widely_used_variable_first_and_the_others_unasked() {
    let template = |n| format!("roles/r{n}/templates/a.json.j2");
    let role = |n| {
        let task = "- template: { src: a.json.j2, dest: /a.json }";
        format!("--- roles/r{n}/tasks/main.yml\n{task}\n--- {}\n{{\"a\": {{{{ v }}}}}}\n", template(n))
    };
    let roles: String = (0..6).map(role).collect();
    let project = Project::new(&format!("--- group_vars/all.yml\nv: 1\n{roles}"));
    let mut client = Client::start(&project);
    client.open("group_vars/all.yml");
    client.open(&template(5));
    client.settle();

    client.replace("group_vars/all.yml", "1", "true");
    client.await_faults(&template(5), &["1 boolean-spelling"]);
    assert!(!client.diagnostics.contains_key(&client.uri(&template(0))), "it comes first in the order of the paths");
    client.await_faults(&template(0), &["1 boolean-spelling"]);

    client.replace("group_vars/all.yml", "true", "2");
    assert!(client.faults(&template(0)).is_empty(), "a request waits for every file");
}
