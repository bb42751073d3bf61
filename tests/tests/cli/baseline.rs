use std::process::Command;

use renderlint_tests::{Output, binary};

use crate::{FAULT, NO_FAULTS, TEMPLATE, open_role, role};

const WRITE: &[&str] = &["check", "--write-baseline", "baseline.json"];
const USE: &[&str] = &["--baseline", "baseline.json"];

#[test]
fn a_baseline_survives_moved_lines_and_lets_new_findings_through() {
    let project = open_role();
    let written = project.run(WRITE);
    assert!(written.code == 0 && written.stdout.starts_with("Wrote 3 findings to baseline.json."), "{written:?}");
    assert!(project.run(&[&["check"], USE].concat()).stdout.contains("no findings, besides 3 in the baseline."));

    project.write(TEMPLATE, "# moved\r\na:\r\n  database:\r\n    password:   {{db_password}}\r\n");
    assert_eq!(project.faults(USE), NO_FAULTS);
    let mut elsewhere = project.command(&["check", "--baseline", "../baseline.json"]);
    assert_eq!(Output::of(elsewhere.current_dir(project.path("roles"))).code, 0);

    let lines = ["a:", "  password: {{ db_password }}", "b:", "  password: {{ db_password }}", "c: {{ db_password }}"];
    project.write(TEMPLATE, lines.join("\n"));
    assert_eq!(project.faults(USE), [4, 5].map(|line| format!("{TEMPLATE}:{line} unescaped-value")));
}

#[test]
fn what_the_baseline_holds_is_not_fixed() {
    let project = role("");
    project.run(WRITE);
    let before = project.read(TEMPLATE);
    project.write(TEMPLATE, format!("{before}token: {{{{ api_password }}}}\n"));
    assert_eq!(project.run(&[&["check", "--fix"], USE].concat()).code, 0);
    assert!(project.read(TEMPLATE).starts_with(&format!("{before}token: {{{{ api_password | ")));
}

#[test]
fn a_file_that_is_no_baseline_of_ours_is_refused_and_kept() {
    let table = [
        (r#"{"version": 3, "other": []}"#, "it has version 3, and this release reads up to 2"),
        (r#"{"version": 2, "findings": [{"file": "a", "rule": "b", "fingerprint": "c", "count": 1}]}"#, "no baseline"),
        ("<<<<<<< hunter2", "it is no baseline (line 1)"),
        (r#"{"version": 1, "findings": "hunter2"}"#, "it is no baseline"),
    ];
    let project = role("");
    assert_eq!(project.run(&[&["check"], USE].concat()).code, 2);
    for (text, cause) in table {
        project.write("baseline.json", text);
        for output in [project.run(&[&["check"], USE].concat()), project.run(WRITE)] {
            assert!(output.code == 2 && output.stderr.contains(cause), "{output:?}");
            assert!(output.stderr.contains("baseline.json") && !output.stderr.contains("hunter2"), "{output:?}");
        }
        assert_eq!(project.read("baseline.json"), text);
    }
}

/// `stored/` holds a configuration, baselines of each version and comments as users keep them. Never change them.
#[test]
fn what_users_have_stored_keeps_its_meaning() {
    for baseline in ["baseline.json", "baseline-2.json"] {
        let mut command = Command::new(binary());
        command.args(["check", "--fail-on", "note", "--baseline", baseline]);
        let output = Output::of(command.current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli/stored")));
        assert!(output.code == 0 && output.stdout.contains("no findings, besides 6 in the baseline"), "{output:?}");
    }
}

#[test]
fn a_stored_baseline_of_a_latin_1_file_holds_before_and_after_a_fix() {
    let baseline = r#"{"version": 1, "findings": [
        {"file":"roles/app/templates/app.yml.j2","rule":"unescaped-value","fingerprint":"53a30d12850ce504","count":1},
        {"file":"roles/app/templates/app.yml.j2","rule":"unescaped-value","fingerprint":"c7b658b22d907668","count":1}
    ]}"#;
    let accepted = b"cl\xe9: {{ \xe9quipe_password }}\ncl\xe8: {{ cr\xe8me.password }}\n";
    let project = role("");
    project.write("baseline.json", baseline);
    project.write(TEMPLATE, [&b"# \xe9\nnew: {{ db_password }}\n"[..], accepted].concat());
    assert_eq!(project.faults(USE), [FAULT]);
    assert_eq!(project.faults(&[USE, &["--fix"]].concat()), NO_FAULTS);
    assert!(std::fs::read(project.path(TEMPLATE)).unwrap().ends_with(accepted));
}

#[test]
fn a_finding_that_has_become_worse_is_new() {
    const DEFAULTS: &str = "roles/app/defaults/main.yml";
    let project = role("");
    project.run(WRITE);
    let of_warning = project.read("baseline.json");
    project.write(DEFAULTS, "db_password: 'a: b'\n");
    assert_eq!(project.faults(USE), [FAULT]);
    assert_eq!(project.check(USE)["findings"][0]["level"], "error");

    let levels = [r#""level":"warning","#, r#""level":"note","#];
    let version_1 = levels.iter().fold(of_warning.replace(": 2,", ": 1,"), |text, level| text.replace(level, ""));
    project.write("baseline.json", version_1);
    assert_eq!(project.faults(USE), NO_FAULTS);

    project.run(WRITE);
    project.write(DEFAULTS, "");
    assert_eq!(project.faults(USE), NO_FAULTS, "an accepted error may become a warning");
}

#[test]
fn a_new_warning_does_not_use_up_the_entry_of_an_error() {
    let project = role("--- roles/app/defaults/main.yml\ndb_password: 'a: b'\n");
    project.run(WRITE);
    project.write(TEMPLATE, format!("a:\n  password: \"{{{{ db_password }}}}\"\n{}", project.read(TEMPLATE)));
    let report = project.check(USE);
    assert_eq!(project.faults(USE).len(), 1, "{report}");
    assert_eq!(report["findings"][0]["level"], "warning", "{report}");
}

#[test]
fn the_file_is_sorted_and_has_one_entry_a_line() {
    let project = open_role();
    project.run(WRITE);
    let text = project.read("baseline.json");
    let entries: Vec<&str> = text.lines().filter(|line| line.contains("fingerprint")).collect();
    assert!(text.starts_with("{\n  \"version\": 2,\n") && entries.len() == 3 && entries.is_sorted(), "{text}");
    project.write(TEMPLATE, format!("\n{}", project.read(TEMPLATE)));
    assert_eq!((project.run(WRITE).code, project.read("baseline.json")), (0, text));
}
