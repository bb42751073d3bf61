//! Files as people and their editors save them give the findings of clean ones.

use renderlint_tests::Project;

const FILES: [(&str, &str); 3] = [
    ("roles/app/tasks/main.yml", "# é\n- template:\n    src: app.yml.j2\n    dest: /etc/app.yml\n    mode: '0644'\n"),
    ("roles/app/defaults/main.yml", "# é\nrégion: 'a: b'\n"),
    ("roles/app/templates/app.yml.j2", "région: {{ région }}\n{% if état %}\nclé: {{ db_password }}\n{% endif %}\n"),
];
const FINDINGS: [&str; 3] = ["1:9-21 unescaped-value", "3:6-23 secret-world-readable", "3:6-23 unescaped-value"];

fn findings(project: &Project) -> Vec<String> {
    let report = project.check(&["--ignore", "line-endings,output-encoding,secret-in-diff"]);
    let findings = report["findings"].as_array().unwrap().iter();
    findings
        .map(|it| format!("{}:{}-{} {}", it["line"], it["column"], it["end_column"], it["rule"].as_str().unwrap()))
        .collect()
}

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    "\u{feff}".encode_utf16().chain(text.encode_utf16()).flat_map(bytes).collect()
}

#[test]
fn encodings_line_endings_and_blanks_change_nothing() {
    type Save = fn(&str) -> Vec<u8>;
    let table: [(&str, Save); 9] = [
        ("clean", |text| text.into()),
        ("CRLF", |text| text.replace('\n', "\r\n").into()),
        ("CR", |text| text.replace('\n', "\r").into()),
        ("BOM", |text| format!("\u{feff}{text}").into()),
        ("Latin-1", |text| text.chars().map(|c| c as u8).collect()),
        ("UTF-16LE", |text| utf16(&text.replace('\n', "\r\n"), u16::to_le_bytes)),
        ("UTF-16BE", |text| utf16(text, u16::to_be_bytes)),
        ("tabs", |text| text.replace("{{ ", "{{\t").replace("# ", "#\t").into()),
        ("no final newline", |text| text.trim_end().into()),
    ];
    for (name, save) in table {
        let project = Project::new("");
        FILES.iter().for_each(|(path, text)| project.write(path, save(text)));
        assert_eq!(findings(&project), FINDINGS, "{name}");
    }
}

#[test]
fn names_and_the_forms_of_yaml_change_nothing() {
    let table = [
        ("app.yml", "APP.YML"),
        (".j2", ".J2"),
        ("main.yml", "main.YML"),
        ("app", "mön app"),
        ("# é\n", "%YAML 1.1\n---\n"),
        ("mode: '0644'\n", "mode: '0644'\n...\n---\n- debug: {msg: a}\n"),
        ("région: 'a: b'", "base: &base 'a: b'\nrégion: *base"),
        ("région: 'a: b'", "base: &base {région: 'a: b'}\n<<: *base"),
        (
            "- template:\n    src: app.yml.j2\n",
            "- vars: {a: &a {src: app.yml.j2, mode: '0600'}}\n  template:\n    <<: *a\n",
        ),
    ];
    for (old, new) in table {
        let project = Project::new("");
        FILES.iter().for_each(|(path, text)| project.write(&path.replace(old, new), text.replace(old, new)));
        assert_eq!(findings(&project), FINDINGS, "{new}");
    }
}

#[test]
fn lone_crs_hide_nothing_in_a_hosts_own_files() {
    let table = [
        (
            "hosts",
            "# a\n[web]\na\n[web:vars]\nregion=a: b\n",
            "--- site.yml\n- hosts: all\n  tasks: [template: {src: a.j2, dest: /a.yml}]\n--- a.j2\na: {{ region }}\n",
        ),
        (
            "app/manifests/init.pp",
            "# a\nclass app ($password) {\n  file { '/a.yml': content => template('app/a.erb'), mode => '0644' }\n}\n",
            "--- app/templates/a.erb\na: <%= @password %>\n",
        ),
        (
            "app.nomad",
            "# a\njob \"a\" {\n group \"a\" {\n  task \"a\" {\n   template {\n    destination = \"local/a\"\n    \
             data = <<EOF\n{{ timestamp }}\nEOF\n   }\n  }\n }\n}\n",
            "",
        ),
    ];
    for (path, text, others) in table {
        let found = |text: &str| {
            let project = Project::new(others);
            project.write(path, text);
            project.faults(&[])
        };
        let (clean, with_crs) = (found(text), text.replace('\n', "\r"));
        assert!(!clean.is_empty(), "{path}");
        assert_eq!(found(&with_crs), clean, "{path}");
        assert_eq!(found(&(with_crs + "\n")), clean, "{path}");
    }
}
