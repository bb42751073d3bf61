use std::fs::File;

use renderlint_tests::{Output, Project};
use serde_json::{Value, json};

use crate::{TASKS, TEMPLATE, open_role, role};

fn escaping(project: &Project, format: &str) -> Output {
    let output = project.run(&["check", "--select", "escaping", "--format", format]);
    assert_eq!((output.code, output.stderr.as_str()), (1, ""));
    output
}

#[test]
fn concise_and_github_give_one_line_a_finding() {
    let project = role("");
    let message = "`db_password` is not escaped for a YAML plain scalar";
    assert_eq!(escaping(&project, "concise").stdout, format!("{TEMPLATE}:2:13: warning[unescaped-value]: {message}\n"));
    let text = escaping(&project, "github").stdout;
    let properties = format!("file={TEMPLATE},line=2,endLine=2,col=13,endColumn=30,title=renderlint (unescaped-value)");
    assert!(text.starts_with(&format!("::warning {properties}::{TEMPLATE}:2:13: {message}%0A{TASKS}:")), "{text}");
    assert_eq!(text.lines().filter(|line| line.starts_with("::")).count(), 1, "{text}");
}

#[test]
fn sarif_carries_help_related_places_and_fixes() {
    let run = &escaping(&role(""), "sarif").json()["runs"][0];
    let result = &run["results"][0];
    let rule = &run["tool"]["driver"]["rules"][result["ruleIndex"].as_u64().unwrap() as usize];
    assert!(rule["id"] == "unescaped-value" && rule["help"]["markdown"].is_string(), "{rule}");
    let region = json!({"startLine": 2, "startColumn": 13, "endLine": 2, "endColumn": 30});
    assert_eq!(
        result["locations"][0]["physicalLocation"],
        json!({"artifactLocation": {"uri": TEMPLATE}, "region": region})
    );
    assert_eq!(result["relatedLocations"][0]["physicalLocation"]["artifactLocation"]["uri"], TASKS);
    let replacement = &result["fixes"][0]["artifactChanges"][0]["replacements"][0];
    assert!(replacement["insertedContent"]["text"].as_str().unwrap().contains("to_json"), "{result}");
}

#[test]
fn users_text_makes_no_link_in_sarif() {
    let project = role("");
    project.write(TASKS, project.read(TASKS).replace("/etc/app.yml", "/[a](b).yml").replace("app.yml", "ä b.yml"));
    project.write("roles/app/templates/ä b.yml.j2", "a: {{ db_password }}");
    project.write(TEMPLATE, "");
    let result = &escaping(&project, "sarif").json()["runs"][0]["results"][0];
    assert_eq!(
        result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"],
        "roles/app/templates/%C3%A4%20b.yml.j2"
    );
    assert!(result["relatedLocations"][0]["message"]["text"].as_str().unwrap().contains(r"/\[a\](b).yml"), "{result}");
}

#[test]
fn fingerprints_differ_between_findings_and_survive_moved_lines() {
    let project = role("");
    let fingerprints = |start: &str| {
        project.write(TEMPLATE, format!("{start}- a: {{{{ db_password }}}}\n- a: {{{{ db_password }}}}\n"));
        let (gitlab, sarif) = (escaping(&project, "gitlab").json(), escaping(&project, "sarif").json());
        assert_eq!((&gitlab[0]["severity"], &gitlab[0]["location"]["path"]), (&json!("major"), &json!(TEMPLATE)));
        [0, 1].map(|index| {
            assert_eq!(
                gitlab[index]["fingerprint"],
                sarif["runs"][0]["results"][index]["partialFingerprints"]["renderlint/v1"]
            );
            gitlab[index]["fingerprint"].clone()
        })
    };
    let first: [Value; 2] = fingerprints("");
    assert!(first[0] != first[1] && first == fingerprints("# moved\n\n"), "{first:?}");
}

#[test]
fn text_tells_the_findings_about_one_variable_once() {
    let project = role("");
    project
        .write(TEMPLATE, "a: {{ db_password }}\nb: {{ api_password }}\nc: {{ db_password }}\nd: '{{ db_password }}'\n");
    let text = escaping(&project, "text").stdout;
    let others = format!("  also {TEMPLATE}:3:4\n  also {TEMPLATE}:4:5: `db_password` is not escaped for ");
    assert!(
        text.matches("warning[").count() == 2 && text.contains(&others) && text.contains(": 4 warnings."),
        "{text}"
    );
}

#[test]
fn text_names_the_setting_that_ends_many_warnings() {
    let names_it = |count: usize| {
        let project = role("");
        project.write(TEMPLATE, "a: {{ db_password }}\n".repeat(count));
        escaping(&project, "text").stdout.contains("set `secrets.punctuation`")
    };
    assert_eq!([names_it(20), names_it(21)], [false, true]);
}

#[test]
fn text_tells_only_the_first_of_many_alike_warnings_in_full() {
    let project = role("");
    project.write(TEMPLATE, (1..=5).map(|n| format!("a{n}: {{{{ db{n}_password }}}}\n")).collect::<String>());
    let text = escaping(&project, "text").stdout;
    let last = format!("  also {TEMPLATE}:5:5: `db5_password`\n");
    assert!(text.matches("warning[").count() == 3 && text.contains(&last), "{text}");
}

#[test]
fn statistics_count_each_rule() {
    let output = open_role().run(&["check", "--statistics"]);
    let counts =
        "     1 warning secret-world-readable\n     1 warning unescaped-value\n     1 note    secret-in-diff\n";
    assert!(output.code == 1 && output.stdout.starts_with(counts), "{output:?}");
}

#[test]
fn coverage_lists_what_is_not_known() {
    let text = role("--- roles/app/templates/spare.j2\n{{ a | frobnicate }}\n").run(&["check", "--coverage"]).stdout;
    let sections: Vec<_> = text.split("\n\n").filter_map(|section| section.split_once(":\n  ")).collect();
    let expected =
        [("No render site (1)", ""), ("No known format (1)", ""), ("Unknown functions (1)", "frobnicate, first at ")];
    assert_eq!(sections.len(), 3, "{text}");
    for ((heading, lines), (start, name)) in sections.into_iter().zip(expected) {
        assert!(
            heading.starts_with(start) && lines.starts_with(&format!("{name}roles/app/templates/spare.j2")),
            "{text}"
        );
    }
}

#[test]
fn every_format_says_when_there_is_no_template() {
    for format in ["concise", "json", "sarif", "github", "gitlab"] {
        let output = Project::new("--- README.md\n").run(&["check", "--format", format]);
        assert!(output.code == 0 && output.stderr.contains("no template file was found"), "{output:?}");
    }
}

#[test]
fn standard_input_stands_for_a_file_of_the_project() {
    let project = role("--- input\n\n\n\nb: {{ api_password }}\n");
    for name in [TEMPLATE, "roles/app/templates/new.yml.j2"] {
        let mut command =
            project.command(&["check", "--format", "json", "--select", "escaping", "--stdin-filename", name]);
        let report = Output::of(command.stdin(File::open(project.path("input")).unwrap())).json();
        let [finding] = &report["findings"].as_array().unwrap()[..] else { panic!("{report}") };
        assert_eq!((&finding["file"], &finding["line"]), (&json!(name), &json!(4)));
        assert_eq!(report["summary"]["linked"], u8::from(name == TEMPLATE));
    }
}

#[test]
fn each_shell_gets_completions() {
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        assert!(role("").run(&["completions", shell]).stdout.contains("write-baseline"), "{shell}");
    }
}
