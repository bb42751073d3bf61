use renderlint_tests::{Output, Project};

use crate::{FAULT, NO_FAULTS, TASKS, TEMPLATE, open_role, role};

const CONFIG: &str = "renderlint.toml";

/// Each finding as `level rule`.
fn levels(project: &Project, flags: &[&str]) -> String {
    let report = project.check(flags);
    let findings = report["findings"].as_array().unwrap().iter();
    findings.map(|it| format!("{} {}", it["level"], it["rule"]).replace('"', "")).collect::<Vec<_>>().join(", ")
}

#[test]
fn rules_are_selected_by_name_family_and_path() {
    let [diff, mode, escape] = ["note secret-in-diff", "warning secret-world-readable", "warning unescaped-value"];
    let table: &[(&str, &[&str], &[&str])] = &[
        ("", &[], &[diff, mode, escape]),
        ("select = ['secrets']", &[], &[diff, mode]),
        ("select = ['secrets']\nignore = ['secret-in-diff']", &[], &[mode]),
        ("select = ['escaping', 'secret-in-diff']\nignore = ['secrets']", &[], &[diff, escape]),
        (
            "levels = {secrets = 'error', secret-in-diff = 'warning', escaping = 'note'}",
            &[],
            &["warning secret-in-diff", "error secret-world-readable", "note unescaped-value"],
        ),
        ("[[overrides]]\npaths = ['roles/app']\nignore = ['secrets']", &[], &[escape]),
        (
            "[[overrides]]\npaths = ['*.j2']\nselect = ['escaping']\nlevels.Escaping = 'ERROR'",
            &[],
            &["error unescaped-value"],
        ),
        ("[[overrides]]\npaths = ['/app', 'roles/*.j2']\nselect = []", &[], &[diff, mode, escape]),
        ("", &["--select", "escaping,secret-in-diff"], &[diff, escape]),
        ("ignore = ['escaping']", &["--ignore", "secret-in-diff"], &[mode]),
        ("ignore = ['escaping']", &["--select", "escaping"], &[escape]),
        ("[[overrides]]\npaths = ['app/']\nselect = ['secrets']", &["--select", "escaping,secret-in-diff"], &[diff]),
        ("exclude = ['roles/app']", &[], &[]),
        ("exclude = ['*.j2']", &[TEMPLATE], &[]),
    ];
    let project = open_role();
    for (config, flags, expected) in table {
        project.write(CONFIG, config);
        assert_eq!(levels(&project, flags), expected.join(", "), "{config} {flags:?}");
    }
}

#[test]
fn each_key_of_the_analysis_has_its_effect() {
    let task = |module: &str, rest: &str| format!("--- {TASKS}\n- {module}: {{{rest}}}\n");
    let open = task("template", "src: app.yml.j2, dest: /etc/app/a.yml, mode: '0644'");
    let unknown = task("template", "src: app.yml.j2, dest: /etc/a.txt, mode: '0600'");
    let defaults = "--- roles/app/defaults/main.yml";
    let vaulted = format!("{open}{defaults}\npassword: !vault |\n  $ANSIBLE_VAULT;1.1;AES256\n  6162\n");
    let in_json = task("template", "src: app.yml.j2, dest: '{{ to }}'") + defaults + "\nto: /a.json\nm: {'on': true}";
    let readable_and_escaping: &[&str] = &["secret-world-readable", "unescaped-value"];
    let module = task("acme.tools.render", "from: app.yml.j2, to: /etc/a.yml, bits: '0644'");
    let (escaping, readable): (&[&str], &[&str]) = (&["unescaped-value"], &["secret-world-readable"]);
    // The configuration, the template's text, further files, and the rules that report without it and with it.
    type Row<'a> = (&'a str, &'a str, &'a str, &'a [&'a str], &'a [&'a str]);
    let table: &[Row] = &[
        ("strict = true", "a: {{ name }}", "", &[], escaping),
        ("secrets.names = ['*_MAGIC']", "a: {{ db_magic }}", "", &[], escaping),
        ("secrets.names = ['magic']", "a: {{ db.magic }}", "", &[], escaping),
        ("secrets.public-names = ['db_*']", "a: {{ db_password | to_json }}", &open, readable, &[]),
        ("secrets.punctuation = ''", "a: '{{ db_password }}'", "", escaping, &[]),
        ("secrets.punctuation = \"'\"", "a: '{{ db_password }}'", "", escaping, escaping),
        ("safe-variables = ['db_password']", "a: {{ db_password }}", "", escaping, &[]),
        ("safe-variables = ['x']", "a: {{ x }}", "--- roles/app/defaults/main.yml\nx: 'a: b #'\n", escaping, &[]),
        (
            "safe-variables = ['*']\nsecrets.public-names = ['password']",
            "a: {{ password }}",
            &vaulted,
            readable_and_escaping,
            &[],
        ),
        ("safe-variables = ['*']", "{\"a\": {{ m.on }}}", &in_json, &["boolean-spelling"], &["boolean-spelling"]),
        ("private-directories = ['/etc/app/']", "a: {{ db_password | to_json }}", &open, readable, &[]),
        ("functions.mine = 'none'", "a: {{ db_password | mine }}", "", &["bad-call"], escaping),
        ("functions.mine = 'xml'", "a: {{ db_password | mine }}", "", &["bad-call"], &["wrong-escape"]),
        ("strict = true\nfunctions.mine = 'yaml'", "a: {{ db_password | mine }}", "", &["bad-call"], &[]),
        (
            "[[overrides]]\npaths = ['app.yml.j2']\nformat = 'shell'",
            "a={{ db_password | to_json }}",
            &unknown,
            &[],
            &["wrong-escape"],
        ),
        ("templates = ['conf/*.in']", "", "--- conf/a.sh.in\n#!/bin/sh\na={{ db_password }}\n", &[], escaping),
        (
            "[[overrides]]\npaths = ['conf/*']\nhost = 'ansible'",
            "",
            "--- conf/a.yml\na: {{ db_password }}\n",
            &[],
            escaping,
        ),
        (
            "[[template-modules]]\nname = 'render'\nsource = 'from'\ndestination = 'to'\nmode = 'bits'",
            "a: {{ db_password | to_json }}",
            &module,
            &[],
            readable,
        ),
    ];
    for (config, template, files, without, with) in table {
        let project = role(files);
        project.write(TEMPLATE, template);
        for (config, expected) in [("", without), (config, with)] {
            project.write(CONFIG, config);
            let faults = project.faults(&[]);
            let rules: Vec<&str> = faults.iter().filter_map(|fault| fault.split(' ').next_back()).collect();
            assert_eq!(rules, *expected, "{template}, with {config:?}");
        }
    }
}

#[test]
fn a_mistake_is_told_with_its_line_and_a_suggestion() {
    let table = [
        ("\nselct = []", "renderlint.toml:2:1: there is no key `selct`. Did you mean `select`?"),
        (
            "ignore = [\n'map-order',\n'unescaped-valeu']",
            ":3:1: there is no rule or family `unescaped-valeu`. Did you mean `unescaped-value`?",
        ),
        ("[levels]\nsecret = 'note'", ":2:1: there is no rule or family `secret`. Did you mean `secrets`?"),
        ("[levels]\nsecrets = 'warn'", ":2:11: there is no level `warn`. Did you mean `warning`?"),
        ("[secrets]\npublic_names = []", ":2:1: there is no key `public_names`. Did you mean `public-names`?"),
        ("[[overrides]]\npaths = []\nformat = 'yml'", ":3:10: there is no format `yml`. Did you mean `yaml`?"),
        ("[[overrides]]\npaths = []\nhost = 'zzz'", "The choices are ansible"),
        ("functions.a = 'sh'", "Did you mean `shell`?"),
        ("exclude = ['[']", ":1:12: `[` is no pattern"),
        ("[[overrides]]", "missing field `paths`"),
        ("strict = 1", ":1:10: invalid type"),
        ("strict", ":1:7: "),
        ("\0", "renderlint.toml: it is binary"),
    ];
    let project = role("");
    let before = project.read(TEMPLATE);
    for (config, cause) in table {
        project.write(CONFIG, config);
        let output = project.run(&["check", "--fix"]);
        assert!(output.code == 2 && output.stdout.is_empty() && output.stderr.contains(cause), "{cause}: {output:?}");
    }
    assert_eq!(project.read(TEMPLATE), before);
    assert!(role("").run(&["check", "--select", "escapin"]).stderr.contains("Did you mean `escaping`?"));
}

#[test]
fn the_nearest_configuration_above_a_file_counts() {
    let project = role("--- renderlint.toml\n\u{feff}ignore = ['escaping']\r\n");
    let from_below = Output::of(project.command(&["check"]).current_dir(project.path("roles/app/templates")));
    assert_eq!(from_below.code, 0, "{from_below:?}");
    project.write("roles/app/renderlint.toml", "");
    for paths in [&[][..], &[TEMPLATE], &[".", TEMPLATE]] {
        assert_eq!(project.faults(paths), [FAULT], "{paths:?}");
    }
    project.write(CONFIG, "exclude = ['app']");
    assert_eq!(project.faults(&[]), NO_FAULTS);
}

#[test]
fn only_selected_findings_are_fixed() {
    let project = open_role();
    project.write(CONFIG, "ignore = ['escaping']");
    assert_eq!(project.run(&["check", "--unsafe-fixes"]).code, 0);
    assert!(project.read(TASKS).contains("0640") && project.read(TEMPLATE).contains("{{ db_password }}"));
}

#[test]
fn fail_on_sets_the_level_that_fails() {
    let project = role("");
    let table: [(&[&str], i32); 4] = [
        (&["--fail-on", "error"], 0),
        (&["--fail-on", "warning"], 1),
        (&["--ignore", "escaping"], 0),
        (&["--ignore", "escaping", "--fail-on", "note"], 1),
    ];
    for (flags, code) in table {
        assert_eq!(project.run(&[&["check"], flags].concat()).code, code, "{flags:?}");
    }
}
