"""Servers and tools, each asked what it read. Only nginx is started, on a Unix socket."""

import json
import socket
import subprocess
import time
from pathlib import Path

from oracle.consumers import each, found, setting
from oracle.system import attempt, write

NGINX = """
daemon off; master_process off; user root; pid pid; error_log stderr;
events {}
http {
    access_log off;
    client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
    server { listen unix:socket; include site.conf; return 200 "<$k>$z"; }
}
"""


@each
def nginx(document: str, directory: Path) -> object:
    write(directory, {"nginx.conf": NGINX, "site.conf": document})
    (directory / "socket").unlink(missing_ok=True)
    command = ["nginx", "-p", str(directory), "-c", "nginx.conf", "-e", "stderr"]
    with subprocess.Popen(command, cwd=directory, stderr=subprocess.DEVNULL) as server:
        try:
            with socket.socket(socket.AF_UNIX) as client:
                client.settimeout(60)
                while client.connect_ex(str(directory / "socket")) != 0:
                    if server.poll() is not None:
                        return None
                    time.sleep(0.002)
                client.sendall(b"GET / HTTP/1.0\r\n\r\n")
                return found(r"\r\n\r\n<(.*)>end$", client.makefile("rb").read().decode())
        finally:
            server.kill()


APACHE = "LoadModule mpm_event_module /usr/lib/apache2/modules/mod_mpm_event.so\nServerName app\nErrorLog log\n"


@each
def apache(document: str, directory: Path) -> object:
    write(directory, {"httpd.conf": APACHE + document})
    done = attempt(["apache2", "-d", directory, "-f", "httpd.conf", "-t", "-D", "DUMP_RUN_CFG"], directory)
    # It warns of a variable that it would have expanded.
    return None if "AH00111" in done.stderr else found(r"\nDefine: k=(.*)\nDefine: z=end\n", done.stdout)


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
