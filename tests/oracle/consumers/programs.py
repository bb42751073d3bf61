"""Programs that can print what they read."""

import json
from pathlib import Path

from oracle.consumers import each, found, setting
from oracle.system import attempt, write

APACHE = "LoadModule mpm_event_module /usr/lib/apache2/modules/mod_mpm_event.so\nServerName app\nErrorLog log\n"


@each
def apache(document: str, directory: Path) -> object:
    write(directory, {"httpd.conf": APACHE + document})
    done = attempt(["apache2", "-d", directory, "-f", "httpd.conf", "-t", "-D", "DUMP_RUN_CFG"], directory)
    # It warns of a variable that it would have expanded.
    return None if "AH00111" in done.stderr else found(r"\nDefine: k=(.*)\nDefine: z=end\n", done.stdout)


@each
def compose(document: str, directory: Path) -> object:
    """`config` needs no daemon, and doubles each `$` again in what it prints."""
    write(directory, {"compose.yml": document})
    done = attempt(["docker-compose", "--project-name=app", "config", "--format=json"], directory)
    if done.returncode != 0:
        return None
    return setting(json.loads(done.stdout.replace("$$", "$"))["services"]["app"]["environment"])


@each
def git_config(document: str, directory: Path) -> object:
    write(directory, {"config": document})
    done = attempt(["git", "config", "--file=config", "--null", "--list"], directory)
    return found(r"^app\.k\n([^\0]*)\0app\.z\nend\0$", done.stdout)


@each
def haproxy(document: str, directory: Path) -> object:
    write(directory, {"haproxy.cfg": document + '.notice "<${k}>${z}"\n'})
    done = attempt(["haproxy", "-c", "-f", "haproxy.cfg"], directory)
    return None if "[ALERT]" in done.stderr else found(r"'<(.*)>end'", done.stderr)


@each
def sudo(document: str, directory: Path) -> object:
    done = attempt(["cvtsudoers", "--output-format=json", "-"], directory, document)
    if done.returncode != 0 or done.stderr:
        return None
    options = [option for entry in json.loads(done.stdout, strict=False)["Defaults"] for option in entry["Options"]]
    return options[0].get("passprompt") if options[1:] == [{"mailsub": "end"}] else None


@each
def mysql_options(document: str, directory: Path) -> object:
    write(directory, {"my.cnf": document})
    done = attempt(["my_print_defaults", "--defaults-file=my.cnf", "client"], directory)
    value = found(r"^--k=(.*)\n--z=end\n$", done.stdout)
    return None if value is None or "\n--" in value else value


@each
def postgresql_conf(document: str, directory: Path) -> object:
    write(directory, {"postgresql.conf": document})
    program = max(Path("/usr/lib/postgresql").glob("*/bin/postgres"))
    done = attempt([program, "-C", "app.k", "-D", directory], directory)
    return done.stdout.removesuffix("\n") if done.returncode == 0 else None


@each
def ssh(document: str, directory: Path) -> object:
    """`-G` prints the configuration, and connects to nothing."""
    write(directory, {"config": document})
    done = attempt(["ssh", "-G", "-F", "config", "app"], directory)
    values = {name: found(rf"\nsetenv {name}=([^\n]*)\n", done.stdout) for name in "kz"}
    return setting(values)
