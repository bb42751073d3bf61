//! What `--fix` does to a file besides its text.

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Stdio};

use renderlint_tests::{Output, Project, binary};
use rustix::fs::{XattrFlags, getxattr, setxattr};

use crate::{FAULT, NO_FAULTS, TASKS, TEMPLATE, open_role, role};

fn templates(project: &Project) -> Vec<String> {
    let entries = fs::read_dir(project.path("roles/app/templates")).unwrap();
    entries.map(|entry| fs::read_to_string(entry.unwrap().path()).unwrap()).collect()
}

#[test]
fn hard_links_and_extended_attributes_are_kept() {
    let project = role("");
    let path = project.path(TEMPLATE);
    fs::hard_link(&path, project.path("other")).unwrap();
    setxattr(&path, "user.origin", b"ops", XattrFlags::CREATE).unwrap();
    assert_eq!(project.faults(&["--fix"]), NO_FAULTS);

    assert_eq!((project.read("other"), path.metadata().unwrap().nlink()), (project.read(TEMPLATE), 2));
    let mut value = [0; 3];
    getxattr(&path, "user.origin", &mut value).unwrap();
    assert_eq!(&value, b"ops");
}

#[test]
fn hard_links_are_fixed_only_if_they_need_the_same_fix() {
    for (destination, is_fixed) in [("b.yml", true), ("b.sh", false)] {
        let project = role("");
        let task = format!("- template: {{src: b.j2, dest: /etc/{destination}, mode: '0600'}}\n");
        project.write(TASKS, project.read(TASKS) + &task);
        let before = project.read(TEMPLATE);
        fs::hard_link(project.path(TEMPLATE), project.path("roles/app/templates/b.j2")).unwrap();
        let output = project.run(&["check", "--unsafe-fixes"]);
        assert_eq!(project.read(TEMPLATE) != before, is_fixed, "{output:?}");
        assert_eq!(output.stderr.contains("a hard link to the file needs another fix"), !is_fixed, "{output:?}");
    }
}

#[test]
fn a_read_only_file_is_left_alone_and_others_are_fixed() {
    let project = open_role();
    let before = project.read(TEMPLATE);
    fs::set_permissions(project.path(TEMPLATE), Permissions::from_mode(0o444)).unwrap();
    let told = project.run(&["check", "--unsafe-fixes"]).stderr;
    assert!(told.contains(&format!("{TEMPLATE}:2:13 was not applied: the file cannot be written (it is read-only)")));
    assert_eq!((project.read(TEMPLATE), project.faults(&[])), (before, vec![FAULT.to_owned()]));
}

#[test]
fn in_a_read_only_directory_the_system_decides() {
    let project = open_role();
    let (before, template) = (project.read(TEMPLATE), project.path(TEMPLATE));
    let set_mode = |path: &std::path::Path, bits| fs::set_permissions(path, Permissions::from_mode(bits)).unwrap();
    set_mode(&template, 0o444);
    set_mode(template.parent().unwrap(), 0o555);
    let is_allowed = fs::File::options().write(true).open(&template).is_ok();
    project.run(&["check", "--fix"]);
    set_mode(template.parent().unwrap(), 0o755);
    assert_eq!(project.read(TEMPLATE) != before, is_allowed);
}

#[test]
fn a_write_that_fails_halfway_leaves_every_file_as_it_was() {
    let project = open_role();
    // The limit is in blocks of 512 bytes or more. The tasks are written first, and fit.
    project.write(TEMPLATE, project.read(TEMPLATE) + &"# more\n".repeat(1000));
    let before = (project.read(TASKS), templates(&project));
    let mut command = Command::new("sh");
    command.args(["-c", "ulimit -c 0; ulimit -f 1; \"$0\" check --unsafe-fixes; exit $?"]).arg(binary());
    let output = Output::of(command.current_dir(project.root()));
    assert!(output.code > 128, "{output:?}");
    assert_eq!((project.read(TASKS), templates(&project)), before);
}

#[test]
fn a_signal_waits_until_every_file_is_written() {
    const FILES: usize = 300;
    for (name, number) in [("TERM", 15), ("INT", 2)] {
        let project = role("");
        let before = project.read(TEMPLATE);
        for index in 1..FILES {
            project.write(&format!("roles/app/templates/copy{index}.yml.j2"), &before);
        }
        // Findings with no fix fill the pipe, so the process cannot end before the signal.
        project.write("broken.j2", "{{ a b }}\n".repeat(20));
        (0..200).for_each(|index| project.write(&format!("broken{index}.j2"), project.read("broken.j2")));
        let mut command = project.command(&["check", "--fix", "--format", "json"]);
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let report = child.stdout.take().unwrap();
        while project.read(TEMPLATE) == before {
            assert!(rustix::io::ioctl_fionread(&report).unwrap() == 0 || project.read(TEMPLATE) != before);
            assert!(child.try_wait().unwrap().is_none(), "it ended with nothing fixed");
            std::thread::sleep(std::time::Duration::from_millis(1));
        }
        assert_eq!(Output::of(Command::new("sh").arg("-c").arg(format!("kill -{name} {}", child.id()))).code, 0);
        assert_eq!(child.wait().unwrap().signal(), Some(number));
        assert_eq!(templates(&project), vec![project.read(TEMPLATE); FILES]);
    }
}
