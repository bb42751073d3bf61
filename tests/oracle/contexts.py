"""The places where a value can land. `@@` stands for the hole."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from oracle.consumers import Consumer
from oracle.consumers.interpreters import (
    bash,
    dash,
    java_properties,
    php,
    php_ini,
    ruby,
    strict_url_password,
    strict_url_query,
)
from oracle.consumers.libraries import (
    command_words,
    config_parser,
    json_parser,
    oslo_config,
    python,
    replacement,
    sqlite,
    toml,
    url_password,
    url_query,
    xml,
    yaml_1_1,
    yaml_1_2,
)
from oracle.consumers.programs import apache, compose, git_config, haproxy, mysql_options, postgresql_conf, ssh, sudo
from oracle.consumers.servers import cron, mariadb, nginx, redis
from oracle.consumers.systemd import environment_file, systemd_command, systemd_environment

HOLE = "@@"

# Each consumer reads what the one before it gave.
Reader = Sequence[Consumer]


@dataclass(frozen=True)
class Context:
    name: str
    destination: str
    template: str
    # A value is intact when all of them read it.
    readers: Sequence[Reader]
    # What they should read.
    meant: str = HOLE
    # Patterns of the hosts that can write to it.
    hosts: Sequence[str] = ("*",)

    @property
    def holds_key(self) -> bool:
        """The value is a private key, which has several lines."""
        return self.name.startswith("key-")


def file(destination: str, frame: str, *readers: Reader, meant: str = HOLE, **tokens: str) -> list[Context]:
    """One context for each token, which takes the place of the frame's hole."""
    return [
        Context(name.replace("_", "-"), destination, frame.replace(HOLE, token), readers, meant)
        for name, token in tokens.items()
    ]


def only_in(host: str, contexts: list[Context]) -> list[Context]:
    return [replace(context, hosts=(host,)) for context in contexts]


def quotings(prefix: str, quotes: str = "bare single double") -> dict[str, str]:
    tokens = {"bare": "@@", "single": "'@@'", "double": '"@@"'}
    return {f"{prefix}_{name}": tokens[name] for name in quotes.split()}


def urls(outer: Consumer) -> list[Reader]:
    return [[outer, url_password], [outer, strict_url_password]]


YAML = ("/etc/app.yml", "k: @@\nz: end\n")
YAMLS = ([yaml_1_1], [yaml_1_2])
JSON = ("/etc/app.json", '{"k": @@, "z": "end"}\n')
SCRIPT = ("/usr/local/bin/app.sh", "@@\n")
SHELLS = ([bash], [dash])
VARIABLES = "k=@@\nz=end\n"
UNIT = "/etc/systemd/system/app.service"
COMPOSE = (
    "/srv/app/docker-compose.yml",
    "services:\n  app:\n    image: app\n    environment:\n      k: @@\n      z: end\n",
)
DSN = "postgres://app:@@@db/main"

CONTEXTS = [
    *file(*YAML, *YAMLS, yaml_plain="@@", yaml_single="'@@'", yaml_double='"@@"', yaml_block="|-\n  @@"),
    *file(*YAML, *YAMLS, meant="a @@ b", yaml_plain_part="a @@ b", yaml_double_part='"a @@ b"'),
    *file(*YAML, *YAMLS, meant="@@:@@", yaml_two_holes="@@:@@"),
    *file("/etc/app.yml", "{k: @@, z: end}\n", *YAMLS, yaml_flow="@@"),
    *file(*JSON, [json_parser], json_string='"@@"'),
    *file(*JSON, [json_parser], meant="a @@ b", json_part='"a @@ b"'),
    *file("/etc/app.toml", 'k = @@\nz = "end"\n', [toml], **quotings("toml", "single double"), toml_long='"""@@"""'),
    *file("/etc/app.xml", "<app>@@</app>\n", [xml], xml_text="<k>@@</k>", xml_attribute='<k value="@@"/>'),
    *file("/etc/app.xml", "<app><k>@@</k></app>\n", [xml], xml_cdata="<![CDATA[@@]]>"),
    *file("/etc/app.properties", VARIABLES, [java_properties], properties="@@"),
    *file("/etc/app/alembic.ini", "[app]\nk = @@\nz = end\n", [config_parser], configparser="@@"),
    *file("/etc/nova/nova.conf", "[DEFAULT]\nk = @@\nz = end\n", [oslo_config], oslo_config="@@"),
    *file("/etc/mysql/my.cnf", "[client]\nk=@@\nz=end\n", [mysql_options], **quotings("mysql-option")),
    *file("/etc/gitconfig", "[app]\nk = @@\nz = end\n", [git_config], **quotings("git-config", "bare double")),
    *file("/etc/php.ini", "k = @@\nz = end\n", [php_ini], **quotings("php-ini")),
    *file("/etc/postgresql.conf", "app.k = @@\n", [postgresql_conf], **quotings("postgresql", "bare single")),
    *file(*SCRIPT, *SHELLS, shell_word="show @@", shell_single="show '@@'", shell_double='show "@@"'),
    *file(*SCRIPT, *SHELLS, shell_assignment="k=@@\nz=end"),
    *file(*SCRIPT, *SHELLS, meant="--key=@@", shell_option="show --key=@@"),
    *file(*SCRIPT, *SHELLS, meant="a @@\n", heredoc="input <<END\na @@\nEND"),
    *file(*SCRIPT, *SHELLS, meant="a @@\n", heredoc_quoted="input <<'END'\na @@\nEND"),
    *file("/etc/default/app", VARIABLES, [dash], [environment_file], **quotings("etc-default")),
    *file("/etc/environment.d/app.conf", VARIABLES, [environment_file], **quotings("environment-file")),
    *file(
        UNIT,
        "[Service]\nExecStart=/bin/true\nEnvironment=@@\nEnvironment=z=end\n",
        [systemd_environment],
        systemd_environment="k=@@",
        systemd_environment_single="'k=@@'",
        systemd_environment_double='"k=@@"',
    ),
    *file(UNIT, "[Service]\nExecStart=/bin/echo -n @@\nNice=1\n", [systemd_command], **quotings("systemd-command")),
    *file("/etc/nginx/conf.d/app.conf", "set $k @@;\nset $z end;\n", [nginx], **quotings("nginx")),
    *file("/etc/apache2/apache2.conf", "Define k @@\nDefine z end\n", [apache], **quotings("apache")),
    *file("/etc/haproxy/haproxy.cfg", "global\n  setenv k @@\n  setenv z end\n", [haproxy], **quotings("haproxy")),
    *file("/etc/sudoers.d/app", "Defaults passprompt=@@\nDefaults mailsub=end\n", [sudo], sudoers='"@@"'),
    *file("/etc/ssh/ssh_config", "SetEnv z=end @@\n", [ssh], ssh_bare="k=@@", ssh_double='"k=@@"'),
    *file("/etc/app.sql", "SELECT @@, 'end';\n", [sqlite], sql_string="'@@'"),
    *file("/etc/app.py", "APP = {'k': @@, 'z': 'end'}\n", [python], **quotings("python", "single double")),
    *file("/etc/app.php", "<?php\nreturn ['k' => @@, 'z' => 'end'];\n", [php], **quotings("php", "single double")),
    *file("/etc/app.rb", "app = { 'k' => @@, 'z' => 'end' }\n", [ruby], **quotings("ruby", "single double")),
    *file("/etc/mysql/app.sql", "SELECT HEX(@@), 'end';\n", [mariadb], **quotings("mysql-string", "single double")),
    *file("/etc/redis/redis.conf", "masterauth @@\n", [redis], **quotings("redis")),
    *file(*YAML, *YAMLS, key_in_yaml_block="|-\n  @@", key_in_yaml_string='"@@"'),
    *file(*JSON, [json_parser], key_in_json='"@@"'),
    *file("/etc/app.properties", VARIABLES, [java_properties], key_in_properties="@@"),
    # Arguments of tasks.
    *only_in("ansible-command", file("", "show @@\n", [command_words], **quotings("command"))),
    *only_in("ansible-replace", file("", "k=@@\n", [replacement], meant="k=@@\n", replacement="@@")),
    # One format inside another.
    *only_in("ansible", file(*COMPOSE, [compose], compose_plain="@@", compose_double='"@@"')),
    *file("/etc/cron.d/app", "@reboot root cd / && show @@ && :\n", [cron, dash], **quotings("cron")),
    *file(*JSON, *urls(json_parser), url_password=f'"{DSN}"'),
    *file(*JSON, [json_parser, url_query], [json_parser, strict_url_query], url_query='"https://app/?k=@@&z=end"'),
    *file(*YAML, *urls(yaml_1_1), url_in_yaml=DSN),
    *file(*SCRIPT, *urls(dash), url_in_shell=f'show "{DSN}"'),
    *file("/etc/app/alembic.ini", "[app]\nk = @@\nz = end\n", *urls(config_parser), url_in_configparser=DSN),
    *file(*YAML, [yaml_1_1, dash], shell_in_yaml="|\n  #!/bin/sh\n  show @@"),
    *file(*SCRIPT, [dash, dash], shell_in_shell="sh() { show \"$2\"; }\nsh -c 'show @@ && :'"),
    *file(UNIT, "[Service]\nExecStart=/bin/sh -c @@\n", [systemd_command, dash], shell_in_systemd='"show @@"'),
]
