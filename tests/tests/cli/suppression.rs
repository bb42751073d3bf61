use crate::{FAULT, NO_FAULTS, TASKS, TEMPLATE, open_role, role};

const COMMENT: &str = "{# renderlint: ignore[unescaped-value] it is generated #}";

#[test]
fn a_comment_silences_its_line_and_keeps_it_from_being_fixed() {
    let project = role("");
    let text = format!("a: {COMMENT}{{{{ db_password }}}}\nb: {{{{ db_password }}}}\n");
    project.write(TEMPLATE, &text);
    assert_eq!(project.faults(&[]), [FAULT]);
    assert_eq!(project.faults(&["--fix"]), NO_FAULTS);
    assert_eq!(project.read(TEMPLATE).lines().next(), text.lines().next());
}

#[test]
fn a_comment_at_one_task_leaves_the_findings_of_another() {
    let project = open_role();
    let task = project.read(TASKS);
    let silenced = format!("# renderlint: ignore[secrets, escaping]\n{task}");
    project.write(TASKS, &silenced);
    assert_eq!(project.check(&[])["findings"], serde_json::json!([]));
    project.write(TASKS, silenced + &task.replace("/etc/", "/opt/"));
    let report = project.check(&["--select", "secret-world-readable"]).to_string();
    assert!(report.contains("/opt/app.yml") && !report.contains("/etc/app.yml"), "{report}");
}

#[test]
fn a_comment_that_silences_nothing_is_reported() {
    let table = [
        ("ignore[clock-read]", "1:24: warning[unused-suppression]: there is no `clock-read` finding to ignore here"),
        ("ignore-file[clock]", "1:29: warning[unused-suppression]: this is no rule or family"),
        ("ignore clock-read", "1:5: warning[unused-suppression]: this comment names no rule"),
    ];
    let project = role("");
    for (words, expected) in table {
        project.write(TEMPLATE, format!(" {{# renderlint: {words} #}}\n"));
        assert_eq!(project.run(&["check", "--format", "concise"]).stdout, format!("{TEMPLATE}:{expected}\n"));
    }
}

#[test]
fn a_comment_is_not_unused_because_its_rule_is_off_or_its_tag_is_broken() {
    let project = role("");
    project.write(TEMPLATE, format!("a: {COMMENT}{{{{ db_password }}}}"));
    assert_eq!(project.faults(&["--ignore", "escaping"]), NO_FAULTS);
    project.write(TEMPLATE, format!("a: {COMMENT}{{{{ db_password | }}}}"));
    assert_eq!(project.faults(&[]), [format!("{TEMPLATE}:1 syntax-error")]);
}
