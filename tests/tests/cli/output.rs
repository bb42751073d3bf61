use std::io;

use renderlint_tests::{Output, Project};
use serde_json::json;

use crate::{NO_FAULTS, TASKS, TEMPLATE, open_role, role};

#[test]
fn json_keeps_the_contract() {
    let report = role("").check(&[]);
    assert_eq!(report["version"], 1);
    assert_eq!(report["summary"], json!({"templates": 1, "linked": 1, "format_known": 1, "inline": 0, "unchecked": 0}));
    let findings = report["findings"].as_array().unwrap();
    let finding = findings.iter().find(|finding| finding["level"] == "warning").unwrap();
    let expected = json!({
        "rule": "unescaped-value", "family": "escaping",
        "file": TEMPLATE, "line": 2, "column": 13, "end_line": 2, "end_column": 30,
    });
    for (key, value) in expected.as_object().unwrap() {
        assert_eq!(&finding[key], value, "{key}");
    }
    assert!(finding["related"].as_array().unwrap().iter().any(|related| related["file"] == TASKS), "{finding}");
    for text in [&finding["message"], &finding["label"], &finding["witness"]["value"], &finding["fix"]["title"]] {
        assert!(text.is_string(), "{finding}");
    }
    let edit = &finding["fix"]["edits"][0];
    assert_eq!([&edit["file"], &edit["line"], &edit["masked"]], [&json!(TEMPLATE), &json!(2), &json!(false)]);
}

#[test]
fn text_shows_the_evidence_and_a_summary() {
    let output = role("").run(&["check"]);
    let parts = [
        "warning[unescaped-value]: ",
        "[ roles/app/templates/app.yml.j2:2:13 ]\n",
        "\n 2 │   password: {{ db_password }}\n",
        "\n  roles/app/tasks/main.yml:",
        "\n  with the value `",
        "\n  fix: ",
        "\nChecked 1 template (1 with a render site, 1 with a known format): 1 warning",
    ];
    let mut rest = output.stdout.as_str();
    for part in parts {
        rest = rest.split_once(part).unwrap_or_else(|| panic!("no {part:?} in\n{}", output.stdout)).1;
    }
    assert_eq!((output.code, output.stderr.as_str()), (1, ""));
}

#[test]
fn silence_says_what_it_means() {
    let output = Project::new("--- README.md\n").run(&["check"]);
    assert!(output.code == 0 && output.stdout.starts_with("No template file was found."), "{output:?}");
}

#[test]
fn strict_reports_what_is_not_proven_safe() {
    let project = role("");
    project.write(TEMPLATE, "name: {{ name }}\n");
    assert_eq!(project.faults(&[]), NO_FAULTS);
    assert_eq!(project.faults(&["--strict"]), [format!("{TEMPLATE}:1 unescaped-value")]);
}

#[test]
fn many_notes_are_counted_until_asked_for_and_fail_nothing() {
    let loops: String =
        (0..21).map(|n| format!("{{% for k, v in m{n}.items() %}}{{{{ k }}}}{{% endfor %}}\n")).collect();
    let project = Project::new(&format!("--- a.j2\n{loops}"));
    let output = project.run(&["check", "a.j2"]);
    assert!(output.code == 0 && output.stdout.contains("`--notes` lists them):\n    21 map-order\n"), "{output:?}");
    assert_eq!(project.run(&["check", "--notes", "a.j2"]).stdout.matches("note[map-order]: a.j2:").count(), 21);
}

#[test]
fn verbose_tells_the_steps_on_stderr_and_no_value() {
    let project = role("--- roles/app/defaults/main.yml\ndb_password: 'hunter: 2'\n");
    let (quiet, once, twice) = (project.run(&["check"]), project.run(&["check", "-v"]), project.run(&["-vv", "check"]));
    assert_eq!([&once.stdout, &twice.stdout], [&quiet.stdout; 2]);
    for step in ["files=3", r#"load{host="ansible"}"#, r#"run{host="ansible" units=1}"#, "templates=1", "time.busy="] {
        assert!(once.stderr.contains(step), "no {step} in {}", once.stderr);
    }
    assert!(!once.stderr.contains(TEMPLATE) && twice.stderr.contains(TEMPLATE), "{twice:?}");
    assert!(!twice.stderr.contains("hunter"), "{twice:?}");
}

#[test]
fn colour_is_only_for_those_who_want_it() {
    let project = role("");
    let has_colour = |variables: &[&str]| {
        let mut command = project.command(&["check"]);
        let text = Output::of(command.envs(variables.iter().map(|name| (name, "1")))).stdout;
        assert!(text.contains("2 │"), "{text}");
        text.contains('\x1b')
    };
    assert!(has_colour(&["CLICOLOR_FORCE"]));
    assert!(!has_colour(&[]) && !has_colour(&["CLICOLOR_FORCE", "NO_COLOR"]));
}

#[test]
fn a_closed_pipe_ends_the_run_quietly() {
    let project = role("");
    for (arguments, code) in [(&["check"][..], 1), (&["check", "--format", "json"], 1), (&["explain"], 0)] {
        let (_, writer) = io::pipe().unwrap();
        let output = Output::of(project.command(arguments).stdout(writer));
        assert_eq!((output.code, output.stderr.as_str()), (code, ""));
    }
}

/// What every way of printing says of a template.
pub fn all_outputs(project: &Project, template: &str) -> impl Iterator<Item = String> {
    let commands: [&[&str]; 8] = [
        &["check", "--notes"],
        &["check", "--format", "concise"],
        &["check", "--format", "json"],
        &["check", "--format", "sarif"],
        &["check", "--format", "gitlab"],
        &["check", "--format", "github"],
        &["check", "--diff", "--unsafe-fixes"],
        &["inspect", template],
    ];
    commands.map(|arguments| project.run(arguments)).into_iter().map(|output| output.stdout + &output.stderr)
}

#[test]
fn no_output_holds_a_planted_secret() {
    let project = open_role();
    project.write("roles/app/defaults/main.yml", "db_password: 'hunter2 #x'\napi_token: hunter2\n");
    let lines = [
        "a: {{ db_password }}",
        "password: hunter2 {{ api_token }}",
        "token: hunter2",
        "secret: hunter2 {{ site_description }}",
        "e: mysql -phunter2 {{ site_title }}",
        "b: {{ other_password | default('hunter2') }}",
        "c: mysql://app:hunter2@db/{{ admin_password }}",
        "d: run --password=hunter2 {{ motd_message }}",
    ];
    project.write(TEMPLATE, lines.join("\n"));
    for output in all_outputs(&project, TEMPLATE) {
        assert!(output.contains("db_password") && !output.contains("hunter2"), "{output}");
    }
    project.run(&["check", "--write-baseline", "b.json"]);
    assert!(project.read("b.json").contains(TEMPLATE) && !project.read("b.json").contains("hunter2"));
}

#[cfg(unix)]
#[test]
fn users_text_cannot_act_on_a_terminal_or_a_ci_log() {
    let template = "::error::a\n::b\x1b[2J##[c]/roles/app/templates/app.yml.j2";
    let project = Project::new("--- renderlint.toml\n");
    project.write(&template.replace("templates/app.yml.j2", "tasks/main.yml"), role("").read(TASKS));
    project.write(template, "::d: e\nf\x1b]0;\u{9b}\u{202e}##[g]: {{ db_password }}\n");
    for output in all_outputs(&project, template) {
        assert!(output.contains("app.yml.j2"), "{output}");
        assert!(!output.contains(['\x1b', '\u{9b}', '\u{202e}']) && !output.contains("##["), "{output}");
        let is_ours = |line: &str| line.split("::").nth(1).is_some_and(|it| it.contains(",title=renderlint ("));
        assert!(output.lines().all(|line| !line.trim_start().starts_with("::") || is_ours(line)), "{output}");
    }
}

#[test]
fn inspect_shows_the_site_the_format_and_each_value() {
    let output = role("--- roles/app/defaults/main.yml\ndb_password: x\n").run(&["inspect", TEMPLATE]);
    let parts = [
        "render 1 (ansible): roles/app/tasks/main.yml:",
        "/etc/app.yml",
        "format: yaml, told from ",
        "app.yml.j2:2:13 `db_password` in render 1\n  lands in a YAML plain scalar\n",
        "secret",
        "defined at roles/app/defaults/main.yml:1:",
    ];
    assert!(output.code == 0 && parts.iter().all(|part| output.stdout.contains(part)), "{}", output.stdout);
}
