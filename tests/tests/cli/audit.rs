//! `renderlint secrets`.

use renderlint_tests::Project;
use serde_json::json;

use crate::{TASKS, TEMPLATE, role};

#[test]
fn each_secret_is_listed_once_with_every_place_and_no_value() {
    let project =
        role("--- group_vars/all.yml\ndb_password: hunter2\napi: { token: hunter3, password: hunter4, port: 1 }\n");
    let second = "    owner: root\n    group: app\n- copy: { content: '{{ db_password }} {{ api | to_json }}', dest: /etc/b }\n  no_log: true\n";
    project.write(TASKS, project.read(TASKS) + second);
    let (text, output) = (project.run(&["secrets"]), project.run(&["secrets", "--format", "json"]));
    assert!([&text, &output].iter().all(|it| it.code == 0 && !it.stdout.contains("hunter")), "{text:?}");
    assert!(text.stdout.contains("0644 (default)") && text.stdout.ends_with("3 secrets in 4 places.\n"), "{text:?}");
    let secrets = &output.json()["secrets"];
    assert_eq!([0, 1, 2].map(|index| &secrets[index]["name"]), ["db_password", "password", "token"]);
    let fields = |it: &serde_json::Value| json!(["path", "mode", "owner", "file", "line"].map(|key| &it[key]));
    let places = &secrets[0]["destinations"];
    assert_eq!(fields(&places[0]), json!(["/etc/app.yml", "0600", "root:app", TEMPLATE, 2]));
    assert_eq!(fields(&places[1]), json!(["/etc/b", "0644", null, TASKS, 7]));
    assert!(places[0]["printed"].is_string() && places[1]["printed"].is_null(), "{places}");
    assert!(project.run(&["secrets", TEMPLATE]).stdout.ends_with("1 secret in 1 place.\n"));
}

#[test]
fn every_host_tells_the_owner() {
    for files in [
        "--- m/manifests/init.pp\nclass m ($password) { file { '/a': content => \"p=${password}\", owner => 'u', group => 'g' } }",
        "--- c/metadata.rb\nname 'c'\n--- c/recipes/default.rb\nfile '/a' do\n  content \"p=#{node['password']}\"\n  owner 'u'\n  group 'g'\nend",
        "--- s/init.sls\n/a:\n  file.managed:\n    - contents: p={{ pillar['password'] }}\n    - user: u\n    - group: g",
    ] {
        let list = Project::new(files).run(&["secrets", "--format", "json"]).json();
        assert_eq!(list["secrets"][0]["destinations"][0]["owner"], "u:g", "{list}");
    }
}
