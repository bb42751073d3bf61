use super::{assert_rows, marked};
use crate::formats::{ALL, Clues, by_id, detect};

/// A destination, a template, its content, and the format.
#[rustfmt::skip]
const ROWS: &[(&str, &str, &str, &str)] = &[
    ("{dir}/app.yml", "app.json.j2", "", "yaml"),
    ("{dest}", "roles/a/templates/App.TOML.J2", "", "toml"),
    ("", "roles/a/templates/etc/nginx/sites-available/a.j2", "", "nginx"),
    ("", "roles/nginx/templates/a.conf.j2", "", ""),
    ("/etc/logrotate.d/nginx", "nginx.conf.j2", "", "logrotate"),
    ("/etc/systemd/system/nginx.service.d/a.conf", "", "", "systemd"),
    ("/etc/avahi/services/a.service", "", "", "xml"),
    ("/etc/default/app", "", "A=1", "etc-default"),
    ("/etc/default/app", "", "#!/bin/sh\n", "shell"),
    ("/root/.my.cnf", "", "", "mysql-options"),
    ("/etc/ssl/openssl.cnf", "", "[req]\na = b", "ini"),
    ("/etc/nova/nova.conf", "", "[DEFAULT]\na = b", "oslo-config"),
    ("/var/www/index.html", "", "a: b", ""),
    ("/a", "", "<!DOCTYPE html>", ""),
    ("/a", "", "#!/usr/bin/env -S python3.11\n", "python"),
    ("/a", "", "#!§\nimport os\n", "python"),
    ("/a", "", "#!/usr/bin/perl\nA=1\n", ""),
    ("/a", "", "# vim: set ft=yaml:\n", "yaml"),
    ("/a", "", "§\n[Unit]\nA=b", "systemd"),
    ("", "config.tmpl", "database:\n  password: §\n", "yaml"),
    ("/etc/unbound/a.conf", "", "server:\n  port: §\n", ""),
    ("/a", "", "Name: §\nDefault: yes\n", ""),
    ("/a", "", "{\n \"a\": §\n}", "json"),
    ("/a.config", "", "[{\"a\", §}].", ""),
    ("/a.conf", "", "server {\n server_name §;\n location / {\n }\n}", "nginx"),
    ("/a.conf", "", "<VirtualHost *:80>\n ServerName §\n", "apache"),
    ("/a", "", "A=1\nB_C=§\n", "env"),
    ("/a", "", "KERNEL==\"a\", MODE=\"§\"\n", "key-value"),
    ("/etc/trove/trove.conf", "", "[DEFAULT]\na = b\n[mariadb]\nc = d", "oslo-config"),
    ("/a", "", "export A=§\n", "shell"),
    ("/a.conf", "", "a = §\n", "key-value"),
    ("/a.conf", "", "port §\n", "directives"),
    ("/etc/motd", "", "Welcome to §\n", ""),
];

#[test]
fn formats_are_told_from_names_and_content() {
    assert_rows(ROWS.iter().map(|&(destination, template, content, wanted)| {
        let given = |path: &'static str| Some(path).filter(|path| !path.is_empty());
        let content = &marked(content);
        let found =
            detect(&Clues { destination: given(destination), template: given(template), content, ..Clues::default() });
        (format!("{destination} {template} {content:?}"), found.map_or("", |found| found.format.id).to_owned(), wanted)
    }));
}

#[test]
fn a_validator_beats_a_name() {
    for (validator, id) in
        [("/usr/sbin/visudo -cf %s", "sudoers"), ("python3 -m json.tool %s", "json"), ("bash check %s", "ini")]
    {
        let found = detect(&Clues { validator: Some(validator), destination: Some("a.ini"), ..Clues::default() });
        assert_eq!(found.unwrap().format.id, id);
    }
}

#[test]
fn an_owner_tips_a_weak_likeness() {
    let format =
        |owner| detect(&Clues { owner, content: "proxy_pass a;", ..Clues::default() }).map(|found| found.format.id);
    assert_eq!((format(Some("nginx_site")), format(None)), (Some("nginx"), None));
}

#[test]
fn ids_are_unique() {
    assert!(ALL.iter().all(|format| std::ptr::eq(by_id(format.id).unwrap(), *format)));
}

#[test]
fn the_manual_lists_each_format() {
    let page = include_str!("../../../../docs/formats.md");
    let mut listed: Vec<_> =
        page.lines().filter_map(|line| Some(line.strip_prefix("| `")?.split_once('`')?.0)).collect();
    let mut ids: Vec<_> = ALL.iter().map(|format| format.id).collect();
    listed.sort_unstable();
    ids.sort_unstable();
    assert_eq!(listed, ids);
}
