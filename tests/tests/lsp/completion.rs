//! Completion in a host's own files, and what an item says.

use renderlint_tests::Project;
use serde_json::json;

use crate::client::Client;
use crate::*;

#[test]
fn an_item_replaces_what_is_typed_and_has_the_comment_unless_it_is_a_secrets() {
    let defaults = "# It was planted-too\ndb_password: planted\n# Where it runs\nregion: north\n# Sizes\nlimits:\n  # Of one\n  cpu: 1";
    let project = Project::new(&ROLE.replace("db_password: planted-s3cret\nregion: north", defaults));
    let mut client = Client::start(&project);
    client.open(TEMPLATE);
    let items = client.complete(TEMPLATE, "region:", "é: {{ ‸ }}\n");
    let told = |name: &str| {
        let item = items.iter().find(|it| it["label"] == name).unwrap_or_else(|| panic!("{items:?}"));
        json!([item["detail"], item["documentation"]])
    };
    assert_eq!(told("region"), json!(["\"north\"", "Where it runs"]));
    assert_eq!(told("limits"), json!(["{cpu}", "Sizes"]));
    assert_eq!(told("db_password"), json!(["«secret»", null]));

    let first = &client.complete(TEMPLATE, "region:", "é: {{ reg‸\n")[0]["textEdit"];
    let range = json!({"start": {"line": 0, "character": 6}, "end": {"line": 0, "character": 9}});
    assert_eq!(first, &json!({"range": range, "newText": "region"}));
    assert_eq!(client.complete(TEMPLATE, "region:", "reg‸\n").len(), 0, "outside a tag");
}

#[test]
fn code_in_tasks_variables_manifests_and_modules_is_completed() {
    let manifest = "--- m/manifests/init.pp\nclass m ($port = 1) {\n  file { '/a': content => template('m/a.erb') }\n}\n\
                    --- m/templates/a.erb\n";
    let module = "--- main.tf\nvariable \"port\" {}\nresource \"local_file\" \"a\" {\n  content = templatefile(\"a.tftpl\", {\n  })\n}\n\
                  --- a.tftpl\n";
    let table = [
        (ROLE, TASKS, "- name", "- debug: {}\n  when: reg‸\n", "region"),
        (ROLE, TASKS, "- name", "- debug:\n    msg: \"{{ reg‸\n", "region"),
        (ROLE, TASKS, "- name", "- assert:\n    that:\n      - region | up‸\n", "upper"),
        (ROLE, DEFAULTS, "region:", "copy: '{{ reg‸ }}'\n", "region"),
        (manifest, "m/manifests/init.pp", "  file", "  $a = $po‸\n", "$port"),
        (manifest, "m/manifests/init.pp", "  file", "  $a = template('m/‸')\n", "m/a.erb"),
        (module, "main.tf", "  })", "    a = var.‸\n", "port"),
    ];
    for (files, file, before, typed, wanted) in table {
        let project = Project::new(files);
        let mut client = Client::start(&project);
        client.open(file);
        client.settle();
        let items = client.complete(file, before, typed);
        assert!(items.iter().any(|it| it["label"] == wanted), "{typed}: {items:?}");
    }
}
