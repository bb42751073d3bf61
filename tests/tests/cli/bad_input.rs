use crate::{FAULT, TASKS, role};

const BAD_TEMPLATE: &str = "roles/bad/templates/bad.j2";
const BAD_TASKS: &str = "roles/bad/tasks/main.yml";
const BAD_ROLE: &str = "--- roles/bad/tasks/main.yml\n- template: {src: bad.j2, dest: /etc/bad}\n";

#[test]
fn a_bad_file_gets_one_finding_and_the_others_are_checked() {
    let huge = vec![b'a'; (8 << 20) + 1];
    let table: [(&str, &[u8], &str); 5] = [
        (BAD_TEMPLATE, b"{{ a }}\0\x01", "binary"),
        (BAD_TEMPLATE, &huge, "8 MiB"),
        (BAD_TEMPLATE, b"\xff\xfea", "UTF-16"),
        (BAD_TASKS, b"\0", "binary"),
        (BAD_TASKS, b"- template: {src: [", "YAML"),
    ];
    for (path, bytes, cause) in table {
        let project = role(BAD_ROLE);
        project.write(path, bytes);
        assert_eq!(project.faults(&[]), [FAULT, &format!("{path}:1 unreadable-file")], "{cause}");
        let text = project.run(&["check"]).stdout;
        assert!(text.contains(cause), "{text}");
    }
}

#[test]
fn what_cannot_be_done_ends_with_code_2_and_says_why() {
    let project = role("");
    let table: [(&[&str], &str); 6] = [
        (&["check", ".", "missing.j2"], "cannot check missing.j2"),
        (&["check", "--no-such-flag"], "--no-such-flag"),
        (&["check", "--format", "xml"], "xml"),
        (&["check", "--diff", "--format", "json"], "--diff"),
        (&["inspect", "roles"], "it is a directory"),
        (&["check", &format!("{TASKS}/x")], "cannot check"),
    ];
    for (arguments, cause) in table {
        let output = project.run(arguments);
        assert!(output.code == 2 && output.stdout.is_empty() && output.stderr.contains(cause), "{output:?}");
    }
}

#[cfg(target_os = "linux")]
mod linux {
    use std::ffi::OsStr;
    use std::fs::{self, Permissions};
    use std::os::unix::ffi::OsStrExt;
    use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
    use std::os::unix::process::CommandExt;
    use std::process::Command;

    use renderlint_tests::{Output, Project, binary};

    use super::*;
    use crate::TEMPLATE;

    fn set_mode(project: &Project, path: &str, mode: u32) {
        fs::set_permissions(project.path(path), Permissions::from_mode(mode)).unwrap();
    }

    /// No mode stops root, so root runs a copy of the binary as nobody.
    fn run_unprivileged(project: &Project, arguments: &[&str]) -> Output {
        if project.root().metadata().unwrap().uid() != 0 {
            return project.run(arguments);
        }
        // Copying in this process would let another test's child inherit the open file, and keep it from running.
        assert_eq!(Output::of(Command::new("cp").arg(binary()).arg(project.path("renderlint"))).code, 0);
        set_mode(project, ".", 0o755);
        Output::of(Command::new(project.path("renderlint")).args(arguments).current_dir(project.root()).uid(65534))
    }

    #[test]
    fn missing_permissions_are_reported() {
        let project = role(&format!("{BAD_ROLE}--- {BAD_TEMPLATE}\n--- closed/a\n"));
        let before = project.read(TEMPLATE);
        let modes = [(BAD_TEMPLATE, 0), ("closed", 0), (TEMPLATE, 0o446)];
        modes.iter().for_each(|&(path, mode)| set_mode(&project, path, mode));
        let output = run_unprivileged(&project, &["check", "--fix"]);
        modes.iter().for_each(|&(path, _)| set_mode(&project, path, 0o755));

        assert_eq!(output.code, 1, "{output:?}");
        for expected in
            ["be read (permission denied)", "be listed (permission denied)\n  closed:1:1", "[unescaped-value]"]
        {
            assert_eq!(output.stdout.matches(expected).count(), 1, "{output:?}");
        }
        assert!(output.stderr.contains("was not applied: the file cannot be written"), "{output:?}");
        assert_eq!(project.read(TEMPLATE), before);
    }

    #[test]
    fn a_fifo_is_never_opened() {
        let project = role("");
        let fifo = "roles/app/templates/fifo.j2";
        assert_eq!(Output::of(Command::new("mkfifo").arg(project.path(fifo))).code, 0);
        symlink("fifo.j2", project.path("roles/app/templates/link.j2")).unwrap();
        symlink("fifo.j2", project.path("roles/app/templates/.gitignore")).unwrap();
        assert_eq!(project.faults(&[]), [FAULT]);
        assert_eq!(project.run(&["check", fifo]).code, 2);
    }

    #[test]
    fn a_name_that_is_not_utf8_is_reported() {
        let project = role("");
        fs::write(project.path("roles/app/templates").join(OsStr::from_bytes(b"caf\xe9.j2")), "{{ a }}").unwrap();
        assert_eq!(project.faults(&[]), [FAULT, "roles/app/templates/caf\u{fffd}.j2:1 unreadable-file"]);
    }
}
