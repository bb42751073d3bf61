//! Narrows a family of formats to one consumer's dialect, by the names around a file and its sections.

use std::ptr;

use super::names::NAMES;
use crate::formats::{Format, KUBERNETES, YAML, compose, env, generic, ini, sql};

/// `name` is the file's. `around` holds its paths and its owner. Both are in lower case.
pub fn narrow<'l>(
    format: &'static Format,
    name: &str,
    around: &[&str],
    lines: &dyn Fn() -> &'l [&'l str],
) -> &'static Format {
    let names = |text: &str, known: &str| {
        text.split(|c: char| !c.is_ascii_alphanumeric()).any(|word| known.split(' ').any(|known| word == known))
    };
    let has_line = |starts: &[&str]| lines().iter().any(|line| starts.iter().any(|start| line.starts_with(start)));
    let is_around = |known: &str| around.iter().any(|text| names(text, known));
    let is_mysql = || is_around("mysql mariadb percona galera") && !is_around("postgres postgresql pg");
    if ptr::eq(format, &ini::INI) {
        let is_service_file = name.ends_with(".conf") || name.ends_with("agent.ini") || name.ends_with("conf.ini");
        if has_line(&["[mysqld]"])
            || (name.ends_with(".cnf") && has_line(&["[client", "[mysql", "[mariadb", "[galera]"]))
        {
            return &ini::MYSQL;
        } else if has_line(&["[oslo_", "[keystone_authtoken]"])
            || (is_service_file && NAMES.openstack.iter().any(is_around) && has_line(&["[DEFAULT]", "[ml2", "[agent]"]))
        {
            return &ini::OSLO;
        }
    } else if ptr::eq(format, &YAML) && has_line(&["apiVersion:"]) && has_line(&["kind:"]) {
        return &KUBERNETES;
    } else if ptr::eq(format, &YAML)
        && has_line(&["services:"])
        && (names(name, "compose") || has_line(&["    image:"]))
    {
        return &compose::COMPOSE;
    } else if ptr::eq(format, &sql::SQL) && (is_mysql() || lines().iter().any(|line| line.contains("'@'"))) {
        return &sql::MYSQL;
    } else if ptr::eq(format, &generic::KEY_VALUE) && !lines().iter().any(|line| line.contains(" = ")) {
        if name.ends_with("labels") {
            return &env::DOCKER;
        } else if names(name, "env environment") && !name.ends_with(".conf") {
            return &env::ENV;
        }
    }
    format
}
