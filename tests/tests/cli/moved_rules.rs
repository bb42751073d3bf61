//! Earlier releases reported a missing argument of `templatefile` as `syntax-error`. What users stored then still holds.

use renderlint_tests::Project;

use crate::NO_FAULTS;

const FAULT: &str = "a.tftpl:1 undefined-name";
const CALL: &str = "output \"a\" { value = templatefile(\"a.tftpl\", {}) }\n";

fn module() -> Project {
    let project = Project::new(&format!("\n--- main.tf\n{CALL}--- a.tftpl\nport ${{port}}\n"));
    assert_eq!(project.faults(&[]), [FAULT]);
    project
}

#[test]
fn a_baseline_accepts_as_many_as_it_counted() {
    for (version, level) in [(1, ""), (2, r#""level": "error", "#)] {
        let project = module();
        let entry = format!(
            r#""file": "a.tftpl", "rule": "syntax-error", "fingerprint": "1429f3bb9f10903b", {level}"count": 1"#
        );
        project.write("baseline.json", format!(r#"{{"version": {version}, "findings": [{{{entry}}}]}}"#));
        assert_eq!(project.faults(&["--baseline", "baseline.json"]), NO_FAULTS);
        project.write("a.tftpl", "port ${port}\nhost ${host}\n");
        assert_eq!(project.faults(&["--baseline", "baseline.json"]), ["a.tftpl:2 undefined-name"]);
    }
}

#[test]
fn a_comment_still_silences_and_counts_as_used() {
    for name in ["syntax-error", "syntax", "undefined-name"] {
        let project = module();
        project.write("a.tftpl", format!("port ${{port}} # renderlint: ignore[{name}]\n"));
        assert_eq!(project.faults(&[]), NO_FAULTS);
        let project = module();
        project.write("main.tf", format!("# renderlint: ignore[{name}]\n{CALL}"));
        assert_eq!(project.faults(&[]), NO_FAULTS);
    }
}

#[test]
fn the_configuration_goes_by_the_former_names_unless_it_has_the_new_ones() {
    let project = module();
    for (config, is_reported) in [
        ("ignore = ['syntax-error']", false),
        ("ignore = ['syntax']", false),
        ("[[overrides]]\npaths = ['*.tftpl']\nignore = ['syntax']", false),
        ("select = ['syntax']\nignore = ['syntax-error']", false),
        ("select = ['syntax']", true),
        ("select = ['references']\nignore = ['syntax-error']", true),
    ] {
        project.write("renderlint.toml", config);
        assert_eq!(project.faults(&[]), &[FAULT][..usize::from(is_reported)], "{config}");
    }
    project.write("renderlint.toml", "[levels]\nsyntax-error = 'note'");
    assert_eq!(project.run(&["check"]).code, 0);
}

#[test]
fn the_former_names_hide_no_other_finding_of_the_new_rule() {
    let project = module();
    project.write("renderlint.toml", "ignore = ['syntax']");
    project.write("main.tf", CALL.replace("{})", "{ db = { port = 1 } })"));
    project.write("a.tftpl", "port ${db.prot}\n");
    assert_eq!(project.faults(&[]), [FAULT]);
}
