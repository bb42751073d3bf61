//! What a pipeline asks of `check`, `explain` and `inspect`.

use renderlint_tests::Project;
use serde_json::json;

use crate::{FAULT, NO_FAULTS, TEMPLATE, open_role, role};

#[test]
fn the_configuration_names_a_baseline_and_what_is_gone_from_it_is_counted() {
    let project = open_role();
    project.write("renderlint.toml", "baseline = 'known.json'");
    assert_eq!(project.run(&["check"]).code, 2);
    assert_eq!(project.run(&["check", "--write-baseline", "known.json"]).code, 0);
    assert_eq!(project.faults(&[]), NO_FAULTS);
    project.write(TEMPLATE, "database:\n  password: {{ db_password | to_json }}\n");
    let unmatched = |flags: &[&str]| project.check(flags)["summary"]["baseline"]["unmatched"].clone();
    assert_eq!(unmatched(&["--select", "escaping"]), 1);
    assert_eq!(unmatched(&["--select", "types"]), 0);
    assert_eq!(unmatched(&["renderlint.toml"]), 0);
    assert!(project.run(&["check", "--select", "escaping"]).stdout.contains("written: 1 finding."));
}

#[test]
fn another_configuration_and_further_exclusions_can_be_given() {
    let project = role("--- renderlint.toml\nignore = ['escaping']\n--- ci/lint.toml\nexclude = ['other']\n");
    assert_eq!(project.faults(&[]), NO_FAULTS);
    assert_eq!(project.faults(&["--config", "ci/lint.toml"]), [FAULT]);
    assert_eq!(project.faults(&["--config", "ci/lint.toml", "--exclude", "roles/app"]), NO_FAULTS);
    let missing = project.run(&["check", "--config", "gone.toml"]);
    assert!(missing.code == 2 && missing.stderr.contains("gone.toml"), "{missing:?}");
}

#[test]
fn a_run_can_be_quiet_or_never_fail() {
    let project = role("");
    let output = project.run(&["check", "--exit-zero", "--quiet"]);
    assert!(output.code == 0 && output.stdout.contains("unescaped-value"), "{output:?}");
    assert!(!output.stdout.contains("note[") && !output.stdout.contains("Checked"), "{output:?}");
    let output = project.run(&["check", "--quiet", "--fail-on", "error"]);
    assert_eq!((output.code, output.stdout + &output.stderr), (0, String::new()));
    assert_eq!(project.run(&["check", "--exit-zero", "gone"]).code, 2);
}

#[test]
fn a_family_is_explained_and_a_file_inspected_as_json() {
    let project = role("");
    let family = project.run(&["explain", "References"]).stdout;
    assert!(family.contains("  bad-call ") && !family.contains("unescaped-value"), "{family}");
    let known = project.run(&["inspect", TEMPLATE, "--format", "json"]).json();
    assert_eq!(json!([known["renders"][0]["format"], known["values"][0]["name"]]), json!(["yaml", "db_password"]));
}

#[test]
fn sarif_leaves_brackets_that_make_no_link() {
    let project = role("");
    project.write(TEMPLATE, "a: {{ db['password'] }}");
    let sarif = project.run(&["check", "--select", "escaping", "--format", "sarif"]).stdout;
    assert!(sarif.contains("`db['password']`") && !sarif.contains("db\\\\["), "{sarif}");
}

#[test]
fn a_template_that_no_tool_claims_is_read_in_its_own_dialect() {
    let go = "{{ if .On }}password: {{ .Password }}{{ end }}\n";
    let project = Project::new(&format!(
        "--- go.yaml.tmpl\n{go}--- jinja.yaml.tmpl\npassword: {{{{ password }}}}\n--- c.yaml\n{go}"
    ));
    for name in ["go.yaml.tmpl", "jinja.yaml.tmpl"] {
        assert_eq!(project.faults(&[name]), [format!("{name}:1 unescaped-value")]);
    }
    project.write("renderlint.toml", "templates = ['c.yaml']");
    assert_eq!(project.faults(&[]), ["c.yaml:1 unescaped-value"]);
}
