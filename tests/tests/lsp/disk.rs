//! Changes on disk are noticed without a word from the client.

use std::fs;

use renderlint_tests::Project;

use crate::client::Client;
use crate::*;

const CLEAN: &str = "region: {{ region }}\n";

fn started(project: &Project) -> Client<'_> {
    let mut client = Client::start(project);
    client.await_faults(TEMPLATE, &[UNESCAPED]);
    client
}

#[test]
fn a_file_is_written_replaced_and_deleted() {
    let project = Project::new(ROLE);
    let (mut client, faulty) = (started(&project), project.read(TEMPLATE));
    project.write(TEMPLATE, CLEAN);
    client.await_faults(TEMPLATE, &[]);
    project.write("swap", faulty);
    fs::rename(project.path("swap"), project.path(TEMPLATE)).unwrap();
    client.await_faults(TEMPLATE, &[UNESCAPED]);
    fs::remove_file(project.path(TEMPLATE)).unwrap();
    client.await_faults(TEMPLATE, &[]);
}

#[test]
fn a_renamed_directory_is_still_watched() {
    let project = Project::new(ROLE);
    let mut client = started(&project);
    let moved = TEMPLATE.replace("roles/app", "roles/web");
    fs::rename(project.path("roles/app"), project.path("roles/web")).unwrap();
    client.await_faults(&moved, &[UNESCAPED]);
    client.await_faults(TEMPLATE, &[]);
    project.write(&moved, CLEAN);
    client.await_faults(&moved, &[]);
}

#[test]
fn a_tree_is_removed_and_written_again_as_by_a_branch_switch() {
    let project = Project::new(ROLE);
    let mut client = started(&project);
    let files = [TASKS, DEFAULTS, TEMPLATE].map(|file| (file, project.read(file)));
    fs::remove_dir_all(project.path("roles")).unwrap();
    for (file, text) in files {
        project.write(file, format!("\n{text}"));
    }
    client.await_faults(TEMPLATE, &["3 unescaped-value"]);
    project.write(TEMPLATE, CLEAN);
    client.await_faults(TEMPLATE, &[]);
}

#[test]
fn a_file_appears_in_a_directory_that_was_empty() {
    let project = Project::new(ROLE);
    fs::create_dir(project.path("roles/app/vars")).unwrap();
    let mut client = started(&project);
    project.write("roles/app/vars/main.yml", "region: 'a: b'\n");
    client.await_faults(TEMPLATE, &["1 unescaped-value", UNESCAPED]);
}

#[test]
fn an_ignored_file_is_checked_only_while_it_is_open_or_rendered() {
    const SPARE: &str = "roles/app/templates/spare.yml.j2";
    let project = Project::new(&format!("{ROLE}--- .gitignore\n"));
    project.write(SPARE, "# vim: ft=yaml\npassword: {{ db_password }}\n");
    let mut client = started(&project);
    assert_eq!(client.faults(SPARE), [UNESCAPED]);
    project.write(".gitignore", "*.j2\n");
    client.await_faults(SPARE, &[]);
    assert_eq!(client.faults(TEMPLATE), [UNESCAPED]);
    client.open(SPARE);
    assert_eq!(client.faults(SPARE), [UNESCAPED]);
    client.close(SPARE);
    assert_eq!(client.faults(SPARE), NONE);
    project.write(TEMPLATE, CLEAN);
    client.await_faults(TEMPLATE, &[]);
}

#[test]
fn unsaved_text_wins_over_the_disk() {
    let project = Project::new(ROLE);
    let mut client = started(&project);
    client.open(TEMPLATE);
    project.write(TEMPLATE, CLEAN);
    project.write(DEFAULTS, "region: 'a: b'\n");
    client.await_faults(TEMPLATE, &["1 unescaped-value", UNESCAPED]);
    client.close(TEMPLATE);
    assert_eq!(client.faults(TEMPLATE), ["1 unescaped-value"]);
}

#[cfg(unix)]
#[test]
fn a_linked_file_is_followed_on_disk_and_in_the_editor() {
    let (project, outside) = (Project::new(ROLE), Project::new("--- shared.j2\n\npassword: {{ db_password }}\n"));
    fs::remove_file(project.path(TEMPLATE)).unwrap();
    std::os::unix::fs::symlink(outside.path("shared.j2"), project.path(TEMPLATE)).unwrap();
    let mut client = started(&project);
    outside.write("shared.j2", CLEAN);
    client.await_faults(TEMPLATE, &[]);
    client.open(TEMPLATE);
    client.replace(TEMPLATE, "{{ region }}", "{{ db_password }}");
    assert_eq!(client.faults(TEMPLATE), ["1 unescaped-value"]);
}

#[test]
fn the_root_is_removed_and_made_again() {
    for waits in [true, false] {
        let project = Project::new(ROLE);
        let mut client = started(&project);
        let files = [TASKS, DEFAULTS, TEMPLATE].map(|file| (file, project.read(file)));
        fs::remove_dir_all(project.root()).unwrap();
        if waits {
            client.await_faults(TEMPLATE, &[]);
        }
        files.iter().for_each(|(file, text)| project.write(file, format!("\n{text}")));
        client.await_faults(TEMPLATE, &["3 unescaped-value"]);
        project.write(TEMPLATE, CLEAN);
        client.await_faults(TEMPLATE, &[]);
    }
}
