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
fn a_wrong_name_gets_a_suggestion() {
    for (name, hint) in [("unescaped_values", "`unescaped-value`?"), ("readable", "readable"), ("zzz", "lists them")] {
        let output = Project::new("").run(&["explain", name]);
        assert!(output.code == 2 && output.stderr.rsplit(". ").next().unwrap().contains(hint), "{output:?}");
    }
}
