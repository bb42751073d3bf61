//! Input up to a limit is checked, and input past one is refused, in 1 GiB of address space.
#![cfg(target_os = "linux")]

use std::process::Command;

use renderlint_tests::{Output, Project, binary};

use crate::{TEMPLATE, role};

const BIG_TEMPLATE: &str = "roles/big/templates/0.j2";
const BIG_DATA: &str = "roles/big/defaults/main.yml";

fn with_big_role(path: &str, text: &str) -> Project {
    let project = role(&format!(
        "--- roles/big/tasks/main.yml\n- template: {{src: 0.j2, dest: /big}}\n--- {BIG_TEMPLATE}\n{{{{ a }}}}"
    ));
    project.write(path, text);
    project
}

/// The refusals. The other role's warning has to be there too.
fn refusals(project: &Project) -> Vec<String> {
    let mut command = Command::new("sh");
    command.args(["-c", "ulimit -v 1048576 && exec \"$0\" check --format concise"]).arg(binary());
    // As on a machine with many cores, each of which gets a stack.
    let output = Output::of(command.current_dir(project.root()).env("RAYON_NUM_THREADS", "64"));
    assert!(output.code == 1 && output.stdout.contains(&format!("{TEMPLATE}:2:13: warning")), "{output:?}");
    output.stdout.lines().filter(|line| line.contains("roles/big")).map(str::to_owned).collect()
}

fn nested(open: &str, inside: &str, close: &str, depth: usize) -> String {
    format!("{}{inside}{}", open.repeat(depth), close.repeat(depth))
}

fn includes(depth: usize, around: impl Fn(&str) -> String) -> Project {
    let project = with_big_role(BIG_TEMPLATE, "");
    project.write(&format!("roles/big/templates/{depth}.j2"), "");
    for level in 0..depth {
        project
            .write(&format!("roles/big/templates/{level}.j2"), around(&format!("{{% include '{}.j2' %}}", level + 1)));
    }
    project
}

#[test]
fn past_a_limit_the_file_and_the_limit_are_named() {
    let aliases: String = (1..30).map(|n| format!("a{n}: &a{n} [*a{0}, *a{0}, *a{0}, *a{0}]\n", n - 1)).collect();
    let table = [
        (BIG_TEMPLATE, "a".repeat(9 << 20), "8 MiB"),
        (BIG_TEMPLATE, nested("{% if a %}", "", "{% endif %}", 100_000), "100"),
        (BIG_TEMPLATE, format!("{{{{ {} }}}}", nested("(", "a", ")", 100_000)), "100"),
        (BIG_TEMPLATE, format!("{{{{ a{} }}}}", " | trim".repeat(100_000)), "500"),
        (BIG_TEMPLATE, "{# renderlint: ignore[types] #}\n".repeat(1001), "1000"),
        (BIG_DATA, format!("a: {}", nested("[", "", "]", 100_000)), "100"),
        (BIG_DATA, format!("a0: &a0 x\n{aliases}"), "alias"),
    ];
    for (path, text, limit) in table {
        let refusals = refusals(&with_big_role(path, &text));
        let [refusal] = &refusals[..] else { panic!("{limit}: {refusals:?}") };
        let (place, message) = refusal.split_once("[unreadable-file]").unwrap_or_else(|| panic!("{refusal}"));
        assert!(place.starts_with(path) && message.contains(limit), "{refusal}");
    }
    let refusals = refusals(&includes(70, str::to_owned));
    assert!(refusals.len() == 1 && refusals[0].contains("limit of 64 levels"), "{refusals:?}");
}

#[test]
fn all_limits_can_be_approached_at_once() {
    let deep = |include: &str| {
        let value = format!("{{{{ {}{} }}}}", nested("(", "a", ")", 2), " | trim".repeat(490));
        nested("{% if a %}{% filter trim %}", &format!("{value}{include}"), "{% endfilter %}{% endif %}", 31)
    };
    // Together they build a value that is past its own limit.
    let past = refusals(&includes(60, deep));
    assert!(past.len() == 1 && past[0].contains("600 levels in one value"), "{past:?}");
    let refusals = refusals(&with_big_role(BIG_TEMPLATE, &"name = value, and more of it\n".repeat(280_000)));
    assert_eq!(refusals, [""; 0]);
}

#[test]
fn a_dense_file_just_under_the_size_limit_is_refused_and_does_not_fill_the_memory() {
    let table = [
        (BIG_TEMPLATE, "{{ [", "1,", "] }}"),
        (BIG_DATA, "a: [", "a,", "]"),
        ("roles/big/chart/templates/a.yaml", "{{ list ", "1 ", "}}"),
        ("roles/big/cookbook/attributes/default.rb", "a = [", "1,", "]"),
        ("roles/big/modules/m/manifests/init.pp", "$a = [", "1,", "]"),
        ("roles/big/terraform/main.tf", "locals {\n  a = [", "1,", "]\n}\n# templatefile\n"),
    ];
    for (path, open, item, close) in table {
        let project = with_big_role(path, &format!("{open}{}{close}", item.repeat((4 << 20) - 100)));
        project.write("roles/big/chart/Chart.yaml", "name: big\n");
        project.write("roles/big/cookbook/metadata.rb", "name 'big'\n");
        let refusals = refusals(&project);
        assert!(
            refusals.iter().any(|line| line.starts_with(path) && line.contains("more than")),
            "{path}: {refusals:?}"
        );
    }
}

#[test]
fn escapes_that_double_a_text_do_not_fill_the_memory() {
    let chained = format!("{{{{ password{} }}}}", " | to_json".repeat(40));
    let nested = format!("{}{{{{ a }}}}", "{% set a = (a ~ '\"' ~ password) | to_json %}".repeat(40));
    for template in [chained, nested] {
        let project = with_big_role(BIG_TEMPLATE, &format!("a: {template}"));
        project.write("roles/big/tasks/main.yml", "- template: {src: 0.j2, dest: /big.yml}");
        let refusals = refusals(&project);
        assert!(refusals.iter().any(|line| line.contains("past the limit")), "{refusals:?}");
    }
}
