//! The names of well-known files and programs.

use std::sync::LazyLock;

use super::Verdict;
use super::pattern::{Pattern, tail};
use crate::formats::lex::base_name;
use crate::formats::{
    Format, JSON, SHELL, YAML, apache, crontab, env, haproxy, hcl, ini, logrotate, nginx, php, postgresql, properties,
    python, redis, ruby, sql, ssh, sudoers, systemd, toml, xml,
};

/// The first row that matches decides. A pattern that starts with a slash matches the end of a path, and any other
/// the whole of a file's name.
pub type Table = LazyLock<Vec<Pattern>>;

type Rows = &'static [(Verdict, &'static str)];

/// Names that settle the format.
pub static STRONG: Table = LazyLock::new(|| patterns(STRONG_ROWS));
const STRONG_ROWS: Rows = &[
    (Some(&logrotate::LOGROTATE), "/logrotate.d/* logrotate.conf *.logrotate"),
    (Some(&sudoers::SUDOERS), "/sudoers.d/* sudoers *.sudoers"),
    (Some(&crontab::CRONTAB), "/cron.d/* /spool/cron/* /etc/crontab"),
    (Some(&xml::XML), "*.xml *.xsd *.xsl *.plist /avahi/services/*.service"),
    (
        None,
        "*.html *.htm *.xhtml *.svg *.css *.js *.ts *.md *.rst *.txt *.pem *.crt *.pub *.lua *.pl *.pm *.ps1 *.bat \
         *.cmd *.fish *.vcl *.nix *.go *.java *.vim *.ldif *.ipxe *.pp *.rules dockerfile makefile",
    ),
    (Some(&YAML), "*.yml *.yaml *.sls *.bu"),
    (Some(&JSON), "*.json *.jsonc"),
    (Some(&toml::TOML), "*.toml telegraf.conf /telegraf.d/*.conf influxdb.conf /etc/containers/*.conf"),
    (Some(&SHELL), "*.sh *.bash *.zsh *.ksh"),
    (Some(&python::PYTHON), "*.py *.wsgi"),
    (Some(&php::PHP), "*.php"),
    (Some(&ruby::RUBY), "*.rb *.ru *.rake gemfile vagrantfile"),
    (Some(&hcl::HCL), "*.hcl *.tf *.tfvars *.nomad"),
    (Some(&sql::SQL), "*.sql *.cql"),
    (Some(&properties::PROPERTIES), "*.properties zoo.cfg"),
    (
        Some(&systemd::SYSTEMD),
        "*.service *.socket *.timer *.mount *.automount *.slice *.netdev *.nspawn \
         /*.service.d/*.conf /*.socket.d/*.conf /*.timer.d/*.conf /etc/systemd/*.conf /systemd/system/* /systemd/user/* \
         /systemd/network/*",
    ),
    (
        Some(&nginx::NGINX),
        "nginx.conf *.nginx *.nginx.conf /nginx/sites-available/* /nginx/sites-enabled/* /nginx/conf.d/*.conf \
         /nginx/snippets/*",
    ),
    (
        Some(&apache::APACHE),
        "httpd.conf apache2.conf .htaccess /apache2/sites-*/* /apache2/conf-*/* /apache2/mods-*/* /httpd/conf*/*.conf",
    ),
    (Some(&haproxy::HAPROXY), "haproxy.cfg"),
    (Some(&ssh::SSHD), "sshd_config /sshd_config.d/*"),
    (Some(&ssh::SSH), "ssh_config /ssh_config.d/* /.ssh/config /*dot_ssh/*config"),
    (Some(&postgresql::POSTGRESQL), "postgresql.conf postgresql.auto.conf"),
    (Some(&ini::MYSQL), "my.cnf *.my.cnf *-my.cnf *_my.cnf /mysql/*.cnf /my.cnf.d/*"),
    (Some(&ini::PHP_INI), "php.ini .user.ini /etc/php*/*.ini php-fpm.conf /fpm/pool.d/* /php-fpm.d/*"),
    (
        Some(&ini::CONFIGPARSER),
        "*paste.ini alembic.ini supervisord.conf /supervisor/conf.d/* /supervisord.d/* /fail2ban/*.local \
         /fail2ban/*.conf airflow.cfg",
    ),
    (Some(&ini::INI), "*.ini *.repo *.desktop *.pkla *gitconfig ansible.cfg pip.conf smb.conf sssd.conf"),
];

/// Names that a shebang, a modeline or a telling first line overrules.
pub static WEAK: Table = LazyLock::new(|| patterns(WEAK_ROWS));
const WEAK_ROWS: Rows = &[
    (
        Some(&SHELL),
        "/profile.d/* /etc/profile .profile *dot_profile *bashrc *bash_profile *bash_aliases *zshrc *zshenv *zprofile \
         *envrc *openrc /default/grub /default/grub.d/* /apache2/envvars rabbitmq-env.conf /initramfs-tools/conf.d/* \
         /dbconfig-common/*.conf /dhclient-*-hooks.d/*",
    ),
    (None, "/sysconfig/iptables* /sysconfig/ip6tables* /sysconfig/*.conf /etc/default/useradd"),
    (Some(&env::DEFAULTS), "/etc/default/* /etc/sysconfig/*"),
    (Some(&env::ENVIRONMENT_FILE), "/environment.d/*.conf"),
    (Some(&env::ENV), "*.env .env.* /etc/environment"),
    (Some(&crontab::CRONTAB), "crontab *.cron *.crontab"),
    (Some(&systemd::SYSTEMD), "*.network"),
    (Some(&YAML), "/salt/master /salt/minion /salt/master.d/* /salt/minion.d/* mongod.conf /cloud.cfg.d/*.cfg .gemrc"),
    (Some(&nginx::NGINX), "/etc/nginx/*.conf"),
    (Some(&apache::APACHE), "/etc/apache2/*.conf /etc/httpd/*.conf"),
    (Some(&haproxy::HAPROXY), "/haproxy/*.cfg haproxy*.cfg"),
    (
        Some(&redis::REDIS),
        "redis.conf valkey.conf sentinel.conf /etc/redis/*.conf /etc/valkey/*.conf redis-se*.conf valkey-se*.conf",
    ),
];

static VALIDATORS: Table = LazyLock::new(|| patterns(VALIDATORS_ROWS));
const VALIDATORS_ROWS: Rows = &[
    (Some(&nginx::NGINX), "nginx"),
    (Some(&apache::APACHE), "apachectl apache2ctl apache2 httpd"),
    (Some(&haproxy::HAPROXY), "haproxy"),
    (Some(&sudoers::SUDOERS), "visudo"),
    (Some(&ssh::SSHD), "sshd"),
    (Some(&logrotate::LOGROTATE), "logrotate"),
    (Some(&systemd::SYSTEMD), "systemd-analyze"),
    (Some(&YAML), "promtool amtool yamllint"),
    (Some(&JSON), "jq json.tool json_verify jsonlint"),
    (Some(&xml::XML), "xmllint"),
    (Some(&python::PYTHON), "py_compile"),
    (Some(&ini::MYSQL), "mysqld mariadbd"),
    (Some(&SHELL), "shellcheck"),
];

fn patterns(rows: Rows) -> Vec<Pattern> {
    rows.iter()
        .flat_map(|&(verdict, texts)| texts.split_ascii_whitespace().map(move |text| Pattern::new(text, verdict)))
        .collect()
}

pub fn find(table: &Table, path: &str) -> Option<Verdict> {
    let name = Some(base_name(path)).filter(|name| !name.is_empty())?;
    let tail = tail(path.as_bytes());
    table.iter().find(|pattern| pattern.may_match(tail) && pattern.matches(path, name)).map(|pattern| pattern.verdict)
}

pub fn by_validator(command: &str) -> Option<&'static Format> {
    let mut words = command.split_ascii_whitespace().map(base_name).skip_while(|word| matches!(*word, "sudo" | "env"));
    let (program, argument) = (words.next()?, words.next().unwrap_or_default());
    // An interpreter tells only when it is asked to check syntax, since it can run any checker.
    match (program, argument) {
        ("sh" | "bash" | "dash", "-n") => Some(&SHELL),
        ("php", "-l") => Some(&php::PHP),
        ("ruby", "-c") => Some(&ruby::RUBY),
        (_, "-m") => find(&VALIDATORS, words.next()?)?,
        _ => find(&VALIDATORS, program)?,
    }
}
