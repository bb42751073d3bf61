use std::fs;

use crate::{FAULT, NO_FAULTS, TASKS, TEMPLATE, open_role, role};

#[test]
fn fix_applies_the_safe_fixes_and_reports_what_is_left() {
    let project = open_role();
    let tasks = project.read(TASKS);
    let left = project.faults(&["--fix"]);
    assert!(matches!(left.as_slice(), [fault] if fault.ends_with("secret-world-readable")), "{left:?}");
    assert!(project.read(TEMPLATE).contains("{{ db_password | to_json"));
    assert_eq!(project.read(TASKS), tasks);
    assert_eq!(project.faults(&[]), left);
}

#[test]
fn unsafe_fixes_reach_other_files_and_a_second_run_changes_nothing() {
    let project = open_role();
    let output = project.run(&["check", "--unsafe-fixes"]);
    assert!(output.code == 0 && output.stderr.ends_with(" in 2 files.\n"), "{output:?}");
    let fixed = [TASKS, TEMPLATE].map(|path| project.read(path));
    assert!(!fixed[0].contains("0644"));
    assert_eq!(project.run(&["check", "--fix", "--unsafe-fixes"]).stderr, "");
    assert_eq!([TASKS, TEMPLATE].map(|path| project.read(path)), fixed);
}

#[test]
fn the_unsafe_fix_of_a_note_waits_until_its_rule_is_selected() {
    let table: [(&str, &[&str], bool); 6] = [
        ("", &[], false),
        ("select = ['secrets']", &[], false),
        ("[[overrides]]\npaths = ['other']\nselect = ['secret-world-readable']", &[], false),
        ("select = ['secret-world-readable']", &[], true),
        ("", &["--select", "secret-world-readable"], true),
        ("", &["--select", "secrets"], true),
    ];
    for (config, flags, is_fixed) in table {
        let project = open_role();
        project.write("renderlint.toml", format!("levels.secrets = 'note'\n{config}"));
        let offer = project.run(&[&["check"], flags].concat()).stdout;
        assert_eq!(offer.contains("--unsafe-fixes"), is_fixed, "{offer}");
        project.run(&[&["check", "--unsafe-fixes"], flags].concat());
        assert_eq!(!project.read(TASKS).contains("0644"), is_fixed, "{config} {flags:?}");
    }
}

#[test]
fn diff_prints_and_writes_nothing() {
    let project = open_role();
    let before = [TASKS, TEMPLATE].map(|path| project.read(path));
    let output = project.run(&["check", "--diff", "--fix"]);
    let start =
        format!("--- {TEMPLATE}\n+++ {TEMPLATE}\n@@ -1,2 +1,2 @@\n database:\n-  password: {{{{ db_password }}}}\n+");
    assert!(output.code == 1 && output.stdout.starts_with(&start), "{output:?}");
    assert!(project.run(&["check", "--diff", "--unsafe-fixes"]).stdout.contains("-    mode: '0644'\n"));
    assert_eq!([TASKS, TEMPLATE].map(|path| project.read(path)), before);
}

#[test]
fn only_what_was_asked_for_is_fixed() {
    let project = role("--- roles/other/tasks/main.yml\n[]\n");
    assert_eq!(project.faults(&["--fix", "roles/other"]), NO_FAULTS);
    assert_eq!(project.faults(&[]), [FAULT]);
}

#[test]
fn encodings_and_line_endings_are_kept() {
    let encodings: [fn(&str) -> Vec<u8>; 4] = [
        |text| text.replace('\n', "\r\n").into(),
        |text| format!("\u{feff}{text}").into(),
        |text| text.chars().map(|c| c as u8).collect(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ];
    let text = "# café\npassword: {{ équipe.password | default('è') }} # à\n";
    let fixed = |bytes: Vec<u8>| {
        let project = role("");
        project.write(TEMPLATE, bytes);
        project.check(&["--fix"]);
        fs::read(project.path(TEMPLATE)).unwrap()
    };
    let expected = String::from_utf8(fixed(text.into())).unwrap();
    assert_ne!(expected, text);
    for encode in encodings {
        assert_eq!(fixed(encode(text)), encode(&expected));
    }
}

#[cfg(unix)]
#[test]
fn a_link_stays_a_link_and_its_file_keeps_its_mode_and_owner() {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, chown, symlink};

    let project = role("--- shared/other\n");
    let real = project.path("shared/app.yml.j2");
    fs::rename(project.path(TEMPLATE), &real).unwrap();
    symlink("../../../shared/app.yml.j2", project.path(TEMPLATE)).unwrap();
    fs::set_permissions(&real, fs::Permissions::from_mode(0o750)).unwrap();
    if real.metadata().unwrap().uid() == 0 {
        chown(&real, Some(1234), Some(5678)).unwrap();
    }
    let identity = || real.metadata().map(|metadata| (metadata.mode(), metadata.uid(), metadata.gid())).unwrap();
    let before = identity();

    assert_eq!(project.faults(&["--fix"]), NO_FAULTS);
    assert!(project.path(TEMPLATE).is_symlink());
    assert_eq!(project.read("shared/app.yml.j2").matches("to_json").count(), 1);
    assert_eq!(identity(), before);
    assert_eq!(fs::read_dir(project.path("shared")).unwrap().count(), 2);
}

#[cfg(unix)]
#[test]
fn a_fix_is_held_against_each_name_of_a_linked_template() {
    for (destination, is_fixed) in [("b.yml", true), ("docker.env", false)] {
        let task = format!("- template: {{src: b.j2, dest: /etc/{destination}, mode: '0600'}}");
        let project = role(&format!("--- roles/b/tasks/main.yml\n{task}\n--- roles/b/templates/other\n"));
        std::os::unix::fs::symlink(project.path(TEMPLATE), project.path("roles/b/templates/b.j2")).unwrap();
        project.run(&["check", "--fix"]);
        assert_eq!(project.read(TEMPLATE).contains("to_json"), is_fixed, "{destination}");
    }
}
