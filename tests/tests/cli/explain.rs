use renderlint_tests::Project;

#[test]
fn every_listed_rule_is_explained() {
    let project = Project::new("");
    let list = project.run(&["explain"]).stdout;
    let rules: Vec<_> = list.lines().filter_map(|line| line.strip_prefix("  ")?.split_once(' ')).collect();
    assert!(rules.iter().any(|(rule, _)| *rule == "unescaped-value"), "{list}");
    for (rule, summary) in rules {
        let output = project.run(&["explain", rule]);
        assert!(output.code == 0 && output.stdout.starts_with(&format!("# {rule} (")), "{output:?}");
        assert!(output.stdout.replace('\n', " ").contains(summary.trim()), "{output:?}");
    }
}

#[test]
fn a_listed_heuristic_shows_in_inspect_and_can_be_turned_off() {
    let project = crate::role("");
    project.write(crate::TEMPLATE, "a: \"{{ github_token }}\"\nb: \"{{ gitea_password }}\"\n");
    assert!(project.run(&["explain", "--heuristics"]).stdout.contains("\n  issued-token "));
    let shown = project.run(&["inspect", crate::TEMPLATE]).stdout;
    let (github, gitea) = shown.split_once("`gitea_password`").unwrap();
    assert!(github.contains("\n  silenced: issued-token: ") && !github.contains("any-punctuation"), "{shown}");
    assert!(gitea.contains("\n  spoke: any-punctuation: ") && !gitea.contains("silenced: "), "{shown}");

    let check = ["check", "--select", "escaping", "--format"];
    let found = project.run(&[&check[..], &["json", "--without-heuristic", "issued-token"]].concat()).json();
    let sarif = project.run(&[&check[..], &["sarif"]].concat()).json();
    for finding in [&found["findings"][0], &found["findings"][1], &sarif["runs"][0]["results"][0]["properties"]] {
        assert_eq!(finding["confidence"], "inferred");
        assert_eq!(finding["heuristics"], serde_json::json!(["secret-name", "any-punctuation"]));
    }
}

#[test]
fn a_wrong_name_gets_a_suggestion() {
    for (name, hint) in [("unescaped_values", "`unescaped-value`?"), ("readable", "readable"), ("zzz", "lists them")] {
        let output = Project::new("").run(&["explain", name]);
        assert!(output.code == 2 && output.stderr.rsplit(". ").next().unwrap().contains(hint), "{output:?}");
    }
}
