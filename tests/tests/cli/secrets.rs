//! No output holds a secret, and the code that a fix is about stays readable.

use renderlint_tests::Project;

use crate::output::all_outputs;
use crate::{TASKS, TEMPLATE, role};

/// Each secret of these tests holds one of them, also when it is read as an octal number or written with an exponent.
const MARKS: [&str; 5] = ["hunter", "7394", "7374", "7.394", "3836"];

/// `subject` is inspected. Each of `rules` must speak, or the project would prove nothing.
fn assert_silent(project: &Project, subject: &str, rules: &[&str]) {
    let report = project.check(&[]).to_string();
    for rule in rules {
        assert!(report.contains(&format!("\"rule\":\"{rule}\"")), "no {rule} in {report}");
    }
    for output in all_outputs(project, subject) {
        assert!(!MARKS.iter().any(|mark| output.contains(mark)), "{output}");
    }
}

#[test]
fn text_beside_a_finding_is_left_out() {
    let padding = "  # a comment\n".repeat(100);
    let templates = [
        "innocent: hunter\npassword: {{ db_password }}\nother: hunter\n",
        "a: docker login -p hunter {{ db_password }}\n",
        "a: \"Server={{ db_password }};Other=hunter\"\n",
        "a: hunter{{ db_password }}hunter\n",
        "a: \"hunter\n  {{ db_password }}\n  hunter\"\n",
        "a: mysql://app:hunter@{{ db_password }}/db\n",
        "a: {{ db_password }} {# hunter #} # hunter\n",
        &format!("secrets:\n{padding}  mail: hunter{{{{ db_password }}}}\n"),
    ];
    for template in templates {
        let project = role("");
        project.write(TEMPLATE, template);
        assert_silent(&project, TEMPLATE, &["unescaped-value"]);
    }
}

#[test]
fn a_literal_is_left_out_where_it_can_be_a_secret() {
    let templates = [
        "a: {{ db_password | default('hunter') }}",
        "a: {{ db_password or 73947394 }}",
        "a: {{ motd_message }}-{{ db_password | default('hunter') }}-{{ site_title }}",
        "a: {{ db_dsn | default('hunter') }}",
        "a: {{ motd_message if db_password == 'hunter' }}",
        "password: {{ motd_message | default('hunter') }}",
        "secrets:\n  other: 1\n  a: {{ motd_message | default('hunter') }}",
        "- name: DB_PASSWORD\n  value: {{ motd_message | default('hunter') }}",
        "a: {{ motd_message | default('redis://:hunter@host') }}",
        "a: {{ 'hunter' | password_hash('sha512') }}",
        "a: {{ lookup('pipe', 'mysql -phunter') }}",
        "a: {{ lookup('hashi_vault', 'secret=a/b token=hunter') }}",
        "{% set token = 'hunter' %}a: {{ motd_message }}",
    ];
    for template in templates {
        let project =
            role("--- renderlint.toml\nsecrets.names = ['*_dsn']\n--- roles/app/vars/main.yml\nmotd_message: 'a: b'\n");
        project.write(TEMPLATE, template);
        assert!(!project.check(&[])["findings"].as_array().unwrap().is_empty(), "{template}");
        assert_silent(&project, TEMPLATE, &[]);
    }
}

#[test]
fn a_fallback_that_is_spelled_like_its_variable_is_left_out() {
    let project = role("--- roles/app/defaults/main.yml\ndb: {password: x}\n");
    project.write(TEMPLATE, "a: {{ db.password | default('password') }}\n");
    assert!(project.run(&["check"]).stdout.contains("│ a: {{ db.password | default('…') }}\n"));
}

#[test]
fn text_that_does_not_parse_is_left_out() {
    let data = "roles/app/defaults/main.yml";
    let broken = [
        (data, "db: hunter: x\n", "unreadable-file"),
        (data, "a: 'hunter\nb: 'hunter'\n", "unreadable-file"),
        (data, "db_password: 'a{{hunter'\n", "syntax-error"),
        (data, "db_password: '{{ hunter'\n", "syntax-error"),
        (TEMPLATE, "a: {{ a | default('it'hunter') }}\n", "syntax-error"),
        (TEMPLATE, "a: mysql://{{ user }:hunter@db\n", "syntax-error"),
    ];
    for (path, text, rule) in broken {
        let project = role("");
        project.write(path, text);
        assert_silent(&project, path, &[rule]);
    }
}

#[test]
fn a_string_that_a_stray_quote_turns_into_code_is_no_unknown_function() {
    let project = Project::new(
        "
--- m/manifests/init.pp
class m { file { '/a': content => template('m/a.erb') } }
--- m/templates/a.erb
a: <%= @a || 'x'y' %>
b: <%= @b || 'hunter'y' %>
",
    );
    assert_silent(&project, "m/templates/a.erb", &["syntax-error"]);
    let output = project.run(&["check", "--coverage"]).stdout;
    assert!(output.contains("a.erb") && !output.contains("hunter"), "{output}");
}

#[test]
fn a_secret_of_digits_is_not_quoted() {
    let ansible =
        role("--- roles/app/vars/main.yml\ndb_root: 07374\ncode: '07394'\napp_version: 1.10\nother: hunter\n");
    ansible.write(TEMPLATE, "a: x{{ db_root }}\nb: {{ code }}\nc: v{{ app_version }}\n");
    ansible.write(TASKS, ansible.read(TASKS).replace("/etc/", "/etc/{{ api_token }}/"));
    ansible.write("roles/app/defaults/main.yml", "api_token: 73947394\n");
    assert_silent(&ansible, TEMPLATE, &["octal-lost", "number-notation"]);
    let diff = ansible.run(&["check", "--diff", "--unsafe-fixes"]).stdout;
    assert!(diff.contains("+db_root: \"…\"\n") && diff.contains("+app_version: \"1.10\"\n"), "{diff}");

    let helm = Project::new(
        "
--- Chart.yaml
{apiVersion: v2, name: app, version: 0.1.0}
--- values.yaml
password: 73947394
code: 7394
--- templates/app.yaml
apiVersion: v1
kind: Secret
stringData:
  a: {{ .Values.password | quote }}
  b: {{ .Values.code }}
",
    );
    assert_silent(&helm, "templates/app.yaml", &["number-notation", "string-retyped"]);
}

#[test]
fn each_hosts_own_files_are_left_out() {
    let projects = [
        (
            "--- roles/app/tasks/main.yml\n- copy:\n    dest: /a/.pgpass\n    content: \"db:1:a:a:hunter\\n# {{ now() }}\"\n",
            "clock-read",
        ),
        (
            "--- roles/app/tasks/main.yml\n- copy: {dest: /a.yml, content: 'a: {{ db_password | default(''hunter'') }}'}\n",
            "secret-world-readable",
        ),
        (
            "--- modules/app/manifests/init.pp\nclass app { file { '/a': content => Sensitive('hunter'), mode => '0644' } }\n",
            "secret-world-readable",
        ),
        (
            "--- main.tf\nvariable \"db\" {\n  sensitive = true\n  default = \"hunter\"\n}\n\
             resource \"local_file\" \"a\" {\n  filename = \"a.yml\"\n  content = \"b: hunter\\na: ${var.db}\"\n}\n",
            "unescaped-value",
        ),
        (
            "--- terraform.tfvars\ndb = \"hunter\\q\"\n--- main.tf\nvariable \"db\" {}\n\
             resource \"local_file\" \"a\" {\n  filename = \"a\"\n  content = \"${var.db}\"\n}\n",
            "syntax-error",
        ),
        (
            "--- cookbooks/a/recipes/default.rb\npassword = 'hunter'\n\
             file('/a') { content \"hunter #{password}\"; mode '0644' }\n--- cookbooks/a/metadata.rb\nname 'a'\n",
            "secret-world-readable",
        ),
        (
            "--- salt/a/init.sls\n/a.yml:\n  file.managed:\n    - mode: '0644'\n    - contents: |\n        hunter\n        \
             a: {{ salt['pillar.get']('db:password', 'hunter') }}\n--- salt/top.sls\nbase: {'*': [a]}\n",
            "secret-world-readable",
        ),
        (
            "--- templates/a.yaml\nkind: A\na: hunter{{ .Values.password | default \"hunter2\" }}hunter3\n\
             b: {{ \"hunter\" | bcrypt }}\n--- Chart.yaml\n{apiVersion: v2, name: a, version: 0.1.0}\n",
            "unescaped-value",
        ),
    ];
    for (files, rule) in projects {
        assert_silent(&Project::new(files), files.split_whitespace().nth(1).unwrap(), &[rule]);
    }
}

#[test]
fn code_that_is_no_secret_is_shown_whole() {
    let lines = [
        "a: {{ greeting | default('Welcome: home') }}",
        "b: {{ lookup('env', 'DB_PASSWORD') }}",
        "c: {{ users['admin'].password | password_hash('sha512') }}",
        "d: postgres://app:{{ db_password }}@db:5432/app",
    ];
    for line in lines {
        let project = role("--- roles/app/defaults/main.yml\ngreeting: 'a: b'\n");
        project.write(TEMPLATE, format!("{line}\n"));
        project.write(TASKS, project.read(TASKS).replace("0600", "0644"));
        let text = project.run(&["check"]).stdout;
        assert!(text.contains(&format!("│ {line}\n")) && !text.contains('…'), "{text}");
    }
}

#[test]
fn a_diff_shows_the_lines_as_they_are_written() {
    let projects = [
        "--- dot_a.yaml.tmpl\npassword: {{ (bitwarden \"item\" \"mail\").login.password }}\n--- .chezmoiversion\n2.0.0\n",
        "--- templates/a.yaml\npassword: {{ required \"a password is needed\" .Values.password }}\n\
         --- Chart.yaml\n{apiVersion: v2, name: a, version: 0.1.0}\n",
        "--- templates/a.yaml\nurl: postgres://app:{{ .Values.password }}@db/app\n\
         --- Chart.yaml\n{apiVersion: v2, name: a, version: 0.1.0}\n",
    ];
    for files in projects {
        let (project, path) = (Project::new(files), files.split_whitespace().nth(1).unwrap());
        let (old, diff) = (project.read(path), project.run(&["check", "--diff", "--unsafe-fixes"]).stdout);
        project.run(&["check", "--unsafe-fixes"]);
        assert!(diff.ends_with(&format!("\n-{old}+{}", project.read(path))), "{diff}");
    }
}
