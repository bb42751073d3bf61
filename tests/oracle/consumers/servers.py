"""Programs that must be started to tell what they read. They listen on Unix sockets only."""

import socket
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from oracle.consumers import each, found
from oracle.system import attempt, read, write


@contextmanager
def started(command: Sequence[str], directory: Path) -> Iterator[subprocess.Popen[bytes]]:
    (directory / "socket").unlink(missing_ok=True)
    with subprocess.Popen(command, cwd=directory, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            yield server
        finally:
            server.kill()


def comes_to(condition: Callable[[], bool], server: subprocess.Popen[bytes]) -> bool:
    """Waits for the condition. False if the server ends first."""
    deadline = time.monotonic() + 120
    while not condition():
        if server.poll() is not None:
            return False
        if time.monotonic() > deadline:
            raise TimeoutError(server.args)
        time.sleep(0.005)
    return True


def ask(command: Sequence[str], directory: Path, request: bytes) -> str:
    """Starts a server for one request. There is no answer if it refuses its configuration."""
    with started(command, directory) as server, socket.socket(socket.AF_UNIX) as client:
        client.settimeout(120)
        if not comes_to(lambda: client.connect_ex(str(directory / "socket")) == 0, server):
            return ""
        client.sendall(request)
        return client.makefile("rb").read().decode(errors="replace")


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
    command = ["nginx", "-p", str(directory), "-c", "nginx.conf", "-e", "stderr"]
    return found(r"\r\n\r\n<(.*)>end$", ask(command, directory, b"GET / HTTP/1.0\r\n\r\n"))


@each
def redis(document: str, directory: Path) -> object:
    write(directory, {"redis.conf": "port 0\nunixsocket socket\n" + document})
    answer = ask(["redis-server", "./redis.conf"], directory, b"CONFIG GET masterauth\r\nQUIT\r\n")
    return found(r"masterauth\r\n\$\d+\r\n(.*)\r\n\+OK", answer)


def mariadb(documents: Sequence[str], directory: Path) -> list[object]:
    """Each statement selects the value in hexadecimal, and `end`."""
    shared = ["--no-defaults", f"--socket={directory}/socket"]
    options = [
        "--user=root",
        "--skip-networking",
        "--skip-grant-tables",
        "--innodb=off",
        "--default-storage-engine=MyISAM",
    ]
    client = ["mariadb", *shared, "--default-character-set=utf8mb4", "--binary-mode", "--skip-column-names"]
    with started(["mariadbd", *shared, f"--datadir={directory}", *options], directory) as server:
        comes_to(lambda: attempt(client, directory).returncode == 0, server)
        rows = [found(r"^(\w*)\tend\n$", attempt(client, directory, document).stdout) for document in documents]
    return [None if digits is None else bytes.fromhex(digits).decode() for digits in rows]


# In its own mount namespace, cron sees our tables alone, and takes this start for a boot.
CRON = """
set -e
mount --bind tables /etc/cron.d
mount --bind /dev/null /etc/crontab
mount -t tmpfs none /var/spool/cron/crontabs
mount -t tmpfs none /run
exec cron -f
"""


def cron(documents: Sequence[str], directory: Path) -> list[object]:
    """The command of each table's `@reboot` job, as cron hands it to a shell."""
    tables = [*documents, "@reboot root last\n"]
    outputs = [directory / f"command-{index}" for index in range(len(tables))]
    write(directory, {"record": '#!/bin/sh\nprintf %s "$2" >"$OUTPUT"\n'})
    (directory / "record").chmod(0o700)
    for output, table in zip(outputs, tables, strict=True):
        write(directory, {f"tables/{output.name}": f"SHELL={directory}/record\nOUTPUT={output}\n{table}"})

    def is_idle(process: int) -> bool:
        states = attempt(["ps", "--format=state=", f"--pid={process}", f"--ppid={process}"], directory).stdout
        return states.replace("Z", "").split() == ["S"]

    def is_done(process: int) -> bool:
        """On a busy machine, cron can look idle between two jobs."""
        written = sum(output.exists() for output in outputs)
        time.sleep(1)
        return outputs[-1].exists() and is_idle(process) and written == sum(output.exists() for output in outputs)

    with started(["unshare", "--mount", "sh", "-c", CRON], directory) as server:
        comes_to(lambda: is_done(server.pid), server)
    return [read(output) if output.exists() else None for output in outputs[:-1]]
