//! Whatever was typed, the server says what a fresh `check` says of the same texts.

use std::collections::BTreeSet;

use renderlint_tests::Project;
use serde_json::{Value, json};

use crate::client::Client;
use crate::text::{self, Unit};
use crate::*;

const MORE: &str = r#"{% include 'part.j2' %}
--- roles/app/templates/part.j2
clé😀: "{{ api_token }}"
{% for name in users | union(admins) %}
{{ name }}: {{ enabled }}
{% endfor %}
--- roles/web/tasks/main.yml
- template: { src: run.sh.j2, dest: /usr/bin/run, mode: "0755" }
- copy: { content: "key = {{ api_token }}", dest: /etc/web.ini }
--- roles/web/templates/run.sh.j2
#!/bin/sh
run --password {{ db_password }} '{{ region }}'
--- group_vars/all.yml
users: [a, b]
admins: [c]
enabled: true
api_token: "{{ vault_token }}"
--- site.yml
- hosts: all
  roles: [app, web]
--- puppet/hieradata/common.yaml
app::motd: 'a #b'
--- puppet/modules/app/manifests/init.pp
class app($motd) { file { '/a.yml': content => "a: ${motd} ${fqdn_rand(9)} ${lib::stamp()}" } }
--- puppet/modules/lib/functions/stamp.pp
function lib::stamp() { Timestamp() }
--- charts/lib/Chart.yaml
{ name: lib, type: library }
--- charts/lib/templates/_all.tpl
{{ define "stamp" }}{{ now }}{{ end }}
--- charts/shop/Chart.yaml
{ name: shop, dependencies: [{ name: lib }] }
--- charts/shop/templates/a.yaml
a: {{ include "stamp" . | quote }}
"#;

const SCRAPS: &[&str] = &[
    "",
    "",
    "{{ ",
    " }}",
    "{%",
    "\"",
    "'",
    "#",
    ": ",
    " ",
    "é",
    "😀",
    "\n",
    "\r\n",
    " | quote",
    " | to_json",
    "4",
    "x",
];
const LINES: &[&str] = &[
    "region: 'a: b'\n",
    "db_password: 1\n",
    "enabled: \"{{ now() }}\"\n",
    "é😀: {{ db_password }}\r\n",
    "{% set region = api_token %}\n",
    "- template: src=part.j2 dest=/etc/part.json mode=0644\n",
];

/// Knuth's linear congruential generator, so that a seed means the same everywhere.
struct Random(u64);

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % bound
    }

    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }
}

fn act(client: &mut Client, file: &str, random: &mut Random) {
    if !client.buffers.contains_key(file) {
        client.open(file);
    }
    let stops = text::stops(&client.text(file), client.unit);
    let first = random.below(stops.len());
    let (start, end) = (stops[first].0, stops[(first + random.below(4)).min(stops.len() - 1)].0);
    let line_start = stops[..=first].iter().rfind(|stop| stop.2 == 0).unwrap().0;
    match random.below(5) {
        0 => client.close(file),
        1 | 2 => client.edit(file, &[(line_start..line_start, random.pick(LINES))]),
        _ => client.edit(file, &[(start..end, random.pick(SCRAPS))]),
    }
}

/// In the shape of `check --format json`.
fn place(client: &Client, uri: &str, range: &Value, message: &Value) -> Value {
    let file = client.file(uri);
    let text = client.text(&file);
    let span = text::span(&text, range, client.unit);
    let [start, end] = [span.start, span.end].map(|offset| text::position(&text, offset, Unit::Char));
    let numbers = [&start["line"], &start["character"], &end["line"], &end["character"]];
    json!([file, numbers.map(|it| it.as_u64().unwrap() + 1), message.as_str().unwrap().lines().next()])
}

fn published(client: &Client) -> Vec<String> {
    let describe = |uri: &str, it: &Value| {
        let related = it["relatedInformation"].as_array().into_iter().flatten().map(|related| {
            let location = &related["location"];
            place(client, location["uri"].as_str().unwrap(), &location["range"], &related["message"])
        });
        let level = ["error", "warning", "note"][it["severity"].as_u64().unwrap() as usize - 1];
        json!([it["code"], level, place(client, uri, &it["range"], &it["message"]), related.collect::<Value>()])
    };
    client.diagnostics.iter().flat_map(|(uri, all)| all.iter().map(|it| describe(uri, it).to_string())).collect()
}

fn checked(report: &Value) -> Vec<String> {
    let place = |it: &Value| {
        let numbers = ["line", "column", "end_line", "end_column"].map(|key| &it[key]);
        json!([it["file"], numbers, it["message"].as_str().unwrap().lines().next()])
    };
    let describe = |it: &Value| {
        let related: Value = it["related"].as_array().unwrap().iter().map(place).collect();
        json!([it["rule"], it["level"], place(it), related]).to_string()
    };
    report["findings"].as_array().unwrap().iter().map(describe).collect()
}

fn is_of_draft(diagnostic: &Value) -> bool {
    diagnostic["message"].as_str().unwrap().contains("last good text")
}

#[test]
fn diagnostics_equal_a_fresh_check() {
    let fixture = format!("{ROLE}{MORE}");
    let files: Vec<&str> = fixture.lines().filter_map(|line| line.strip_prefix("--- ")).collect();
    let mut seen = BTreeSet::new();
    for seed in 0..6 {
        let (project, saved) = (Project::new(&fixture), Project::new(&fixture));
        let encoding = ["utf-8", "utf-16"][seed as usize % 2];
        let mut client = Client::start_with(&project, &[""], json!({"general": {"positionEncodings": [encoding]}}));
        let mut random = Random(seed);
        for round in 0..25 {
            for _ in 0..=random.below(3) {
                act(&mut client, random.pick(&files), &mut random);
            }
            client.settle();
            // An unsaved file that does not parse counts with its last good text, until it is saved.
            while let Some(uri) =
                client.diagnostics.iter().find(|(_, all)| all.iter().any(is_of_draft)).map(|it| it.0.clone())
            {
                let file = client.file(&uri);
                project.write(&file, client.text(&file));
                client.notify("workspace/didChangeWatchedFiles", json!({"changes": [{"uri": uri, "type": 2}]}));
                client.wait_for(|it| {
                    it["params"]["uri"] == uri
                        && !it["params"]["diagnostics"].as_array().unwrap().iter().any(is_of_draft)
                });
                client.settle();
            }
            for file in &files {
                saved.write(file, client.text(file));
            }
            let targets: Vec<&str> = client.buffers.keys().map(String::as_str).chain(["."]).collect();
            let [mut ours, mut fresh] = [published(&client), checked(&saved.check(&targets))];
            ours.sort();
            fresh.sort();
            assert_eq!(ours, fresh, "seed {seed}, round {round}");
            seen.extend(fresh);
        }
    }
    assert!(seen.len() > 100, "the edits reach too few findings: {}", seen.len());
}
