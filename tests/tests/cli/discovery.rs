use renderlint_tests::{Output, Project};

use crate::{FAULT, NO_FAULTS, TASKS, TEMPLATE, open_role, role};

#[test]
fn any_path_is_checked_as_a_part_of_its_project() {
    let project = role("");
    let absolute = project.path(TEMPLATE);
    let table: [&[&str]; 6] = [
        &[],
        &["roles/app/templates"],
        &[TEMPLATE],
        &[absolute.to_str().unwrap()],
        &["./roles/../roles/"],
        &[".", "roles", TEMPLATE, TEMPLATE],
    ];
    for paths in table {
        assert_eq!(project.faults(paths), [FAULT], "{paths:?}");
        let summary = &project.check(paths)["summary"];
        assert_eq!([&summary["templates"], &summary["linked"]], [1, 1], "{paths:?}");
    }
}

#[test]
fn paths_are_relative_to_the_working_directory() {
    let project = role("");
    let mut command = project.command(&["check", "--format", "json", ".."]);
    let report = Output::of(command.current_dir(project.path("roles/app/tasks"))).json();
    assert_eq!(report["findings"][0]["file"], "../templates/app.yml.j2");
}

#[test]
fn only_what_was_asked_for_is_reported() {
    let project = role("--- roles/other/tasks/main.yml\n[]\n");
    let report = project.check(&["roles/other"]);
    assert_eq!(report["findings"], serde_json::json!([]));
    assert_eq!(report["summary"]["templates"], 0);
}

#[test]
fn a_named_file_gets_the_findings_that_relate_to_it() {
    let faults = open_role().faults(&[TASKS]);
    assert!(faults.iter().any(|fault| fault.ends_with("secret-world-readable")), "{faults:?}");
}

#[test]
fn naming_every_file_finds_what_a_whole_run_finds() {
    let project = role("--- .git/HEAD\n--- notes.yml\npassword: {{ db_password }} {{ é? }}\n");
    assert_eq!(project.faults(&["notes.yml", TASKS, TEMPLATE]), [FAULT]);
    project.write("a.yml.tmpl", "password: {{ db_password }}");
    assert_eq!(project.faults(&["a.yml.tmpl"]), ["a.yml.tmpl:1 unescaped-value"]);
}

#[test]
fn a_lone_file_is_checked_alone() {
    for name in ["config.yml.j2", "config.yaml", "my cönfig.YML.J2"] {
        let project =
            Project::new(&format!("--- {name}\ndatabase:\n  password: {{{{ db_password }}}}\n--- b.j2\n{{{{"));
        assert_eq!(project.faults(&[name]), [format!("{name}:2 unescaped-value")]);
    }
}

#[test]
fn a_home_directory_is_no_project() {
    let project = role("--- .git/HEAD\n--- lone.j2\n{{ x }}\n");
    let inspect =
        |home| Output::of(project.command(&["inspect", "lone.j2"]).env("HOME", home).env("USERPROFILE", home));
    assert!(inspect(project.root()).stdout.starts_with("project: lone.j2\n"));
    assert!(inspect(&project.path("elsewhere")).stdout.starts_with("project: .\n"));
}

#[test]
fn ignored_and_foreign_files_are_checked_only_when_named() {
    let project = Project::new("--- .gitignore\nbuild/\n--- renderlint.toml\n--- env/pyvenv.cfg\n");
    for directory in ["build", "node_modules", ".terraform", "env", ".hidden"] {
        project.write(&format!("{directory}/roles/a/tasks/main.yml"), "- template: {src: a.j2, dest: /a}");
        project.write(&format!("{directory}/roles/a/templates/a.j2"), "{{ a b }}");
    }
    assert_eq!(project.faults(&[]), [".hidden/roles/a/templates/a.j2:1 syntax-error"]);
    for path in ["build", "build/roles/a/templates/a.j2"] {
        assert_eq!(project.faults(&[path]), ["build/roles/a/templates/a.j2:1 syntax-error"]);
    }
    assert_eq!(project.faults(&[".gitignore"]), NO_FAULTS);
}

#[test]
fn an_ignored_template_is_checked_if_something_renders_it() {
    let table = [
        (
            "roles/a/tasks/main.yml",
            "- template: {src: out/a.conf, dest: /a}",
            "roles/a/templates/out/a.conf",
            "{{ a b }}",
        ),
        ("roles/a/tasks/main.yml", "- template: {src: '{{ b }}.j2', dest: /a}", "roles/a/templates/a.j2", "{{ a b }}"),
        (
            "a/metadata.rb",
            "name 'a'\n--- a/recipes/default.rb\ntemplate('/a') { source 'a.erb' }",
            "a/templates/a.erb",
            "<%= ) %>",
        ),
        ("a/metadata.hcl", "", "a/templates/out/a.nomad.tpl", "[[ end ]]"),
        ("a/Chart.yaml", "name: a", "a/templates/out/a.yaml", "{{ end }}"),
        (
            "a/manifests/init.pp",
            "class a { file { '/a': content => template('a/a.erb') } }",
            "a/templates/a.erb",
            "<%= ) %>",
        ),
        ("main.tf", "output \"a\" { value = templatefile(\"out/a\", {}) }", "out/a", "${ a b }"),
        ("a/init.sls", "/a:\n  file.managed: [source: 'salt://a/out/a', template: jinja]", "a/out/a", "{{ a b }}"),
    ];
    for (host, text, template, broken) in table {
        let others = "--- .git/HEAD\n--- .gitignore\nout/\n*.j2\n*.erb\n--- out/spare.j2\n{{ a b }}";
        let project = Project::new(&format!("{others}\n--- {host}\n{text}"));
        project.write(template, broken);
        assert_eq!(project.faults(&[]), [format!("{template}:1 syntax-error")]);
    }
    let project = role("--- .gitignore\ntemplates/");
    assert_eq!(project.faults(&["--fix"]), NO_FAULTS);
    assert!(project.read(TEMPLATE).contains("to_json"));
}

#[test]
fn each_inline_template_is_counted_once() {
    let project = role("");
    let more = [
        "- {copy: {content: 'a: {{ item }}', dest: '/{{ item }}.yml'}, loop: [a, b]}",
        "- lineinfile: {line: '{{ a }}', path: /b}",
        "- copy: {content: \"{{ lookup('template', 'app.yml.j2') }}\", dest: /c.yml, mode: '0600'}",
        "- copy: {content: plain, dest: /d}",
    ];
    project.write(TASKS, project.read(TASKS) + &more.join("\n"));
    let text = project.run(&["check", "--coverage"]).stdout;
    assert!(text.contains("Checked 3 templates (2 inline, 3 with a render site, 2 with a known format)"), "{text}");
    assert!(text.contains(&format!(":\n  {TASKS}:6:3\n\n")), "{text}");

    let job = "job \"a\" {\n group \"a\" {\n task \"a\" {\n template {\n data = \"{{ env `A` }}\"\n }\n }\n }\n}";
    let output = Project::new(&format!("--- a.nomad\n{job}")).run(&["check", "--format", "json"]);
    assert_eq!((&output.json()["summary"]["templates"], output.stderr.as_str()), (&1.into(), ""));
}

#[test]
fn files_that_look_like_templates_and_were_not_checked_are_counted_and_named() {
    let project = role("--- .gitignore\nspare.j2\n--- renderlint.toml\nexclude = ['old']\n");
    let unchecked = ["a/templates/b.conf", "other.tmpl", "roles/app/templates/binary.j2", "spare.j2"];
    for path in unchecked.into_iter().chain(["old/a.tmpl", "notes.txt"]) {
        project.write(path, if path.contains("binary") { "\0" } else { "{{ .a }}" });
    }
    project.write("a/templates/plain.conf", "a");
    let summary = &project.check(&[])["summary"];
    assert_eq!([&summary["templates"], &summary["unchecked"]], [1, 4]);
    assert_eq!(project.check(&["a"])["summary"]["unchecked"], 1);
    assert!(project.run(&["check"]).stdout.contains("\n4 files look like templates and were not checked"));
    let coverage = project.run(&["check", "--coverage"]).stdout;
    assert!(coverage.contains(&format!(":\n  {}\n\n", unchecked.join("\n  "))), "{coverage}");
}

#[test]
fn the_place_of_a_checkout_changes_no_output() {
    const FILES: [(&str, &str); 5] = [
        (".git/HEAD", ""),
        (
            "site.yml",
            "- hosts: all\n  roles: [app]\n  tasks: [template: {src: a.j2, dest: '{{ playbook_dir }}/a.yml'}]",
        ),
        ("a.j2", "password: {{ db_password }}\n"),
        (TASKS, "- template: {src: '{{ role_path }}/templates/app.yml.j2', dest: '{{ role_path }}/../b.yml'}"),
        (TEMPLATE, "home: {{ role_path }}\npassword: {{ db_password }}\n"),
    ];
    let outputs = |place: &str| {
        let project = Project::new("");
        FILES.iter().for_each(|(path, text)| project.write(&format!("{place}/{path}"), text));
        let commands: [&[&str]; 3] = [&["check"], &["check", "--format", "sarif"], &["inspect", TEMPLATE]];
        commands.map(|arguments| Output::of(project.command(arguments).current_dir(project.path(place))).stdout)
    };
    let plain = outputs("a");
    for path in ["{project}/a.yml", "{project}/roles/app/../b.yml"] {
        assert!(plain[0].contains(&format!("written to {path} with")), "{}", plain[0]);
    }
    for place in ["a #b/c", "molecule/templates/b", "tests/pillar"] {
        assert_eq!(outputs(place), plain, "{place}");
    }
}

#[cfg(unix)]
mod links {
    use std::os::unix::fs::symlink;

    use super::*;

    #[test]
    fn links_neither_loop_nor_double_findings() {
        let project = role("");
        let links = [
            (".", "roles/app/itself"),
            ("../..", "roles/app/up"),
            ("/", "everything"),
            ("app", "roles/alias"),
            ("app.yml.j2", "roles/app/templates/again.yml.j2"),
            ("me@host.1234", "roles/app/templates/.#app.yml.j2"),
            ("nowhere", "build"),
        ];
        for (target, link) in links {
            symlink(target, project.path(link)).unwrap();
        }
        assert_eq!(project.faults(&[]), [FAULT]);
        assert_eq!(project.check(&[])["summary"]["templates"], 1);
    }

    #[test]
    fn a_link_that_leads_nowhere_is_reported_where_a_template_is_expected() {
        let table = [
            ("nowhere", "roles/b/templates/app.conf", "leads nowhere"),
            ("nowhere", "roles/b/templates/spare.j2", "leads nowhere"),
            ("app.conf", "roles/b/templates/app.conf", "symbolic links"),
            ("nowhere", "roles/b/templates", "the directory was not checked"),
        ];
        for (target, link, cause) in table {
            let project = role("--- roles/b/tasks/main.yml\n- template: {src: app.conf, dest: /a}");
            std::fs::create_dir_all(project.path(link).parent().unwrap()).unwrap();
            symlink(target, project.path(link)).unwrap();
            if link.ends_with("spare.j2") {
                project.write("roles/b/templates/app.conf", "");
            }
            let faults = project.faults(&["--ignore", "references"]);
            assert_eq!(faults, [FAULT, &format!("{link}:1 unreadable-file")]);
            assert!(project.run(&["check"]).stdout.contains(cause), "{link}");
        }
    }

    #[test]
    fn links_to_links_do_not_multiply() {
        let project = role("");
        for level in 0..40 {
            std::fs::create_dir(project.path(&format!("d{level}"))).unwrap();
            for name in ["a", "b"] {
                symlink(format!("../d{}", level + 1), project.path(&format!("d{level}/{name}"))).unwrap();
            }
        }
        assert_eq!(project.faults(&[]), [FAULT]);
    }

    #[test]
    fn a_link_out_of_the_project_is_followed() {
        let (project, elsewhere) = (Project::new("--- ansible.cfg\n"), role(""));
        symlink(elsewhere.path("roles"), project.path("roles")).unwrap();
        assert_eq!(project.faults(&[]), [FAULT]);
    }
}
