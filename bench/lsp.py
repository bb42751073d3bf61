#!/usr/bin/env python3
"""Measures `renderlint lsp` on Ansible, Puppet and Helm repositories, and prints a Markdown table.

Linux only. Changes no file.

Usage: bench/lsp.py BINARY REPOSITORY...
"""

import argparse
import json
import re
import statistics
import subprocess
import time
from collections import defaultdict
from pathlib import Path
from typing import Any, NamedTuple

Json = dict[str, Any]
Times = defaultdict[str, list[float]]

KEYSTROKES = 4
IDLE_SECONDS = 2


class Host(NamedTuple):
    """Globs of a host's files, each with a line to type whose `%s` grows by a letter."""

    templates: str
    tag: str
    # Ends inside the name that a tag reads first.
    name: str
    others: dict[str, str]


HOSTS = [
    Host(
        "**/roles/*/templates/**/*.j2",
        "a: {{ %s }}",
        r"\{\{ \w\w",
        {"**/defaults/main.yml": "typed: %s", "**/group_vars/**/*.yml": "typed: %s", "**/tasks/main.yml": "# %s"},
    ),
    Host(
        "modules/*/templates/**/*.erb",
        "a: <%%= @%s %%>",
        r"<%= @\w\w",
        {"hieradata/**/*.yaml": "typed: %s", "manifests/*.pp": "# %s", "modules/*/manifests/**/*.pp": "# %s"},
    ),
    Host(
        "**/templates/*.yaml",
        "a: {{ .Values.%s }}",
        r"\.Values\.\w\w",
        {"**/values.yaml": "typed: %s", "**/common/templates/_*.tpl": '{{- define "typed" -}}%s{{- end -}}'},
    ),
]


class Server:
    """A server on one folder, and as much of a client as it takes to time it."""

    def __init__(self, binary: Path, root: Path) -> None:
        self.process = subprocess.Popen([binary, "lsp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert self.process.stdin and self.process.stdout
        self.input, self.output = self.process.stdin, self.process.stdout
        self.sent: dict[str, int] = {}
        self.published: dict[str, int | None] = {}
        self.request("initialize", {"capabilities": {}, "rootUri": root.as_uri()})
        self.send("initialized", {})

    def send(self, method: str, params: Json, **fields: int) -> None:
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **fields}).encode()
        self.input.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.input.flush()

    def receive(self) -> Json:
        header = self.output.readline()
        if not header:
            raise SystemExit("the server has ended")
        message: Json = json.loads(self.output.read(int(header.split(b":")[1]) + len("\r\n")))
        if message.get("method") == "textDocument/publishDiagnostics":
            self.published[message["params"]["uri"]] = message["params"].get("version")
        elif "result" not in message:
            raise SystemExit(f"the server reports a problem: {message}")
        return message

    def request(self, method: str, params: Json) -> None:
        self.send(method, params, id=1)
        while "result" not in self.receive():
            pass

    def settle(self) -> None:
        """A request about a document that is not open waits for all that follows from the earlier messages."""
        position = {"line": 0, "character": 0}
        self.request("textDocument/hover", {"textDocument": {"uri": "untitled:none"}, "position": position})
        if any(self.published.get(uri) != version for uri, version in self.sent.items()):
            raise SystemExit("an edit got no diagnostics")

    def open(self, path: Path, text: str | None = None) -> None:
        if path.as_uri() in self.sent:
            return
        self.sent[path.as_uri()] = 0
        document = {"uri": path.as_uri(), "languageId": "", "version": 0, "text": read(path) if text is None else text}
        self.send("textDocument/didOpen", {"textDocument": document})
        self.settle()

    def close(self, path: Path) -> None:
        del self.sent[path.as_uri()]
        self.send("textDocument/didClose", {"textDocument": {"uri": path.as_uri()}})
        self.settle()

    def change(self, path: Path, line: int, replaced_lines: int, text: str) -> None:
        uri = path.as_uri()
        version = self.sent[uri] = self.sent[uri] + 1
        span = {"start": {"line": line, "character": 0}, "end": {"line": line + replaced_lines, "character": 0}}
        change = {"range": span, "text": text + "\n"}
        params = {"textDocument": {"uri": uri, "version": version}, "contentChanges": [change]}
        self.send("textDocument/didChange", params)

    def await_diagnostics(self, path: Path) -> None:
        while self.published.get(path.as_uri()) != self.sent[path.as_uri()]:
            self.receive()

    def ask(self, method: str, path: Path, line: int, character: int) -> float:
        start = time.perf_counter()
        position = {"line": line, "character": character}
        self.request(f"textDocument/{method}", {"textDocument": {"uri": path.as_uri()}, "position": position})
        return since(start)

    def cpu_milliseconds(self) -> float:
        threads = Path(f"/proc/{self.process.pid}/task").glob("*/schedstat")
        return sum(int(thread.read_text().split()[0]) for thread in threads) / 1e6

    def resident_mebibytes(self) -> float:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.split("VmRSS:")[1].split()[0]) / 1024

    def stop(self) -> None:
        self.request("shutdown", {})
        self.send("exit", {})
        self.process.wait()


def read(path: Path) -> str:
    return path.read_text(errors="replace")


def since(start: float) -> float:
    return (time.perf_counter() - start) * 1000


def spread(samples: list[float]) -> str:
    return f"{statistics.median(samples):.0f} / {statistics.quantiles(samples, n=20, method='inclusive')[-1]:.0f}"


def evenly(root: Path, pattern: str, count: int) -> list[Path]:
    """At most `count` of the files, from the largest to the smallest."""
    paths = sorted((it for it in root.glob(pattern) if it.is_file()), key=lambda it: (-it.stat().st_size, it))
    return paths[:: max(1, -(-len(paths) // count))]


def keystroke(server: Server, path: Path, pattern: str, count: int) -> int:
    """Adds a line, or rewrites the one that it added, and gives its number. A header or `---` has to stay first."""
    line = int(path.suffix not in (".yml", ".yaml", ".tpl") or read(path).startswith("---"))
    server.change(path, line, int(count > 0), pattern % "typed"[: count + 1])
    return line


def type_in_template(server: Server, host: Host, path: Path, times: Times) -> None:
    server.open(path)
    for count in range(KEYSTROKES):
        start = time.perf_counter()
        keystroke(server, path, host.tag, count)
        server.await_diagnostics(path)
        times["edit of a template, to its diagnostics"].append(since(start))
    line = keystroke(server, path, host.tag, KEYSTROKES)
    times["completion, right after a keystroke"].append(
        server.ask("completion", path, line, (host.tag % "typed").index("typed") + 1)
    )
    server.close(path)


def type_in_other(server: Server, host: Host, path: Path, pattern: str, template: Path, times: Times) -> None:
    """With a template open, which is asked about while the edits are worked on."""
    server.open(path)
    server.open(template)
    text = read(template)
    name = re.search(host.name, text)
    before = text[: name.end() if name else 0].split("\n")
    for count in range(KEYSTROKES):
        start = time.perf_counter()
        keystroke(server, path, pattern, count)
        if count % 2:
            times["hover, right after a keystroke"].append(
                server.ask("hover", template, len(before) - 1, len(before[-1]))
            )
        server.await_diagnostics(path)
        times["any other edit, to the open files"].append(since(start))
    server.settle()
    times["the last such edit, to all files"].append(since(start))
    server.close(path)
    server.close(template)
    start = time.perf_counter()
    server.open(path.with_stem("typed"), "")
    times["a new file beside it"].append(since(start))
    server.close(path.with_stem("typed"))


def measure(binary: Path, root: Path, files: int) -> dict[str, str]:
    host = max(HOSTS, key=lambda host: len(evenly(root, host.templates, 10**6)))
    templates = evenly(root, host.templates, files)
    if not templates:
        raise SystemExit(f"{root} has no template of Ansible, Puppet or Helm")
    start = time.perf_counter()
    server = Server(binary, root)
    server.settle()
    rows = {"start, to all diagnostics": f"{since(start):,.0f}"}
    memory = [server.resident_mebibytes()]
    times: Times = defaultdict(list)
    for template in templates:
        type_in_template(server, host, template, times)
    for glob, pattern in host.others.items():
        for path, template in zip(evenly(root, glob, files // 4), templates[::4], strict=False):
            type_in_other(server, host, path, pattern, template, times)
    rows |= {name: spread(samples) for name, samples in times.items()}
    memory.append(server.resident_mebibytes())
    rows["memory before / after, MiB"] = " / ".join(f"{size:.0f}" for size in memory)
    # Threads spin for an instant before they sleep.
    time.sleep(1)
    cpu = server.cpu_milliseconds()
    time.sleep(IDLE_SECONDS)
    rows[f"CPU in {IDLE_SECONDS} idle seconds"] = f"{server.cpu_milliseconds() - cpu:.0f}"
    server.stop()
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description="Measures renderlint's language server.")
    parser.add_argument("binary", type=Path)
    parser.add_argument("repositories", type=Path, nargs="+")
    parser.add_argument("--files", type=int, default=40, help="how many templates are typed in")
    arguments = parser.parse_args()
    roots: list[Path] = [root.resolve() for root in arguments.repositories]
    columns = [measure(arguments.binary.resolve(), root, arguments.files) for root in roots]
    print("| ms, median / 95th percentile |", " | ".join(root.name for root in roots), "|")
    print("|---" * (len(columns) + 1) + "|")
    for name in columns[0]:
        print(f"| {name} |", " | ".join(column[name] for column in columns), "|")


if __name__ == "__main__":
    main()
