"""Puppet's `template` and `epp`, the latter also with a `Sensitive` value."""

import json
import os
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from oracle.hosts import SEPARATOR, Host, split
from oracle.system import read, run, write
from oracle.values import Value

STDLIB = Path("/usr/share/puppet/modules.available/puppetlabs-stdlib")
URLS = ("url-password", "url-query", "url-in-yaml", "url-in-shell", "url-in-configparser")
CALLS = {"erb": "template('app/{}.erb')", "epp": "epp('app/{}.epp', {{ 'db_password' => $db_password }})"}


def project(kind: str, declared: str, template: str, destination: str) -> dict[str, str]:
    content = CALLS[kind].format("config")
    resource = f"file {{ '{destination}': mode => '0600', show_diff => false, content => {content} }}"
    return {
        "modules/app/manifests/init.pp": f"class app ({declared} $db_password) {{ {resource} }}\n",
        f"modules/app/templates/config.{kind}": template,
    }


def literal(value: Value) -> str:
    if not isinstance(value, str):
        return "undef" if value is None else json.dumps(value)
    return "'" + value.replace("\\", "\\\\").replace("'", "\\'") + "'"


def render(kind: str, wrap: str, templates: Sequence[str], values: Sequence[Value], directory: Path) -> list[str]:
    manifest = f"""
        $values = [{", ".join(map(literal, values))}]
        $renders = Integer[0, {len(templates) - 1}].map |$number| {{
          $values.map |$value| {{
            $db_password = {wrap}($value)
            ['{SEPARATOR}', {CALLS[kind].format("${number}").replace("'", '"')}.unwrap]
          }}
        }}
        file {{ '{directory}/output': content => $renders.join }}
    """
    files = {f"modules/app/templates/{number}.{kind}": template for number, template in enumerate(templates)}
    write(directory, files | {"site.pp": manifest})
    (directory / "modules/stdlib").symlink_to(STDLIB)
    settings = [f"--{name}={directory}/state" for name in ("confdir", "vardir", "codedir", "logdir", "rundir")]
    command = ["puppet", "apply", f"--modulepath={directory}/modules", *settings, "site.pp"]
    run(command, directory, env=os.environ | {"LC_ALL": "C.UTF-8"})
    return split(read(directory / "output"))


def host(name: str, kind: str, is_sensitive: bool, wrong_escapes: Sequence[tuple[str, str]]) -> Host:
    return Host(
        name=name,
        hole="<%= @db_password %>" if kind == "erb" else "<%= $db_password %>",
        project=partial(project, kind, "Sensitive[String]" if is_sensitive else "String"),
        template_file=f"modules/app/templates/config.{kind}",
        render=partial(render, kind, "Sensitive" if is_sensitive else ""),
        wrong_escapes=wrong_escapes,
        unfixable=dict.fromkeys(URLS if kind == "epp" else (), "Puppet and stdlib have no percent-encoding"),
    )


HOSTS = [
    host(
        "puppet-erb",
        "erb",
        False,
        [("yaml-double", "<%= @db_password.to_json %>"), ("shell-word", "<%= @db_password.to_json %>")],
    ),
    host(
        "puppet-epp",
        "epp",
        False,
        [("json-string", "<%= to_json($db_password) %>"), ("shell-double", "<%= shell_escape($db_password) %>")],
    ),
    host("puppet-epp-sensitive", "epp", True, []),
]
