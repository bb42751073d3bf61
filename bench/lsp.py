#!/usr/bin/env python3
"""Measures `renderlint lsp` on Ansible, Puppet and Helm repositories, and prints Markdown tables.

Linux only. Changes no file.

Usage: bench/lsp.py BINARY REPOSITORY...
"""

import argparse
import json
import re
import statistics
import subprocess
import time
from collections import Counter
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

Json = dict[str, Any]

SAMPLED_TEMPLATES = 100
SAMPLED_FILES = 8
KEYSTROKES = 3
# The first line may be a header that has to stay first.
TYPED_IN_TEMPLATE = (1, "a: {{ typed_%d }}")
OPEN_USERS = 10
IDLE_SECONDS = 5
STARTS = 5
VARIABLE_DIRECTORIES = {"defaults", "vars", "group_vars"}
TOP_LEVEL_KEY = re.compile(r"^(\w+):", re.MULTILINE)
# Files that many units may read, each kind with a line to type at its top.
SHARED_FILES = {
    "Hiera data": ("hieradata/**/*.yaml", "typed: %d"),
    "main manifests": ("manifests/*.pp", "# typed %d"),
    "Puppet functions": ("modules/*/functions/**/*.pp", "# typed %d"),
    "Puppet templates": ("modules/*/templates/**/*.e[rp][bp]", "<%%# typed %d %%>"),
    "Helm values": ("**/values.yaml", "typed: %d"),
    "Helm library templates": ("**/common/templates/_*.tpl", '{{- define "typed" -}}%d{{- end -}}'),
}
ONE_LINE_ENTRY = re.compile(r"^(\w+): +[^ |>#\n].*\n(?![ \t])", re.MULTILINE)


class Latency(NamedTuple):
    """Milliseconds from an edit to diagnostics."""

    open_files: float
    all_files: float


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
        """A request is answered only after every diagnostic that follows from the earlier messages."""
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

    def type_line(self, path: Path, line: int, pattern: str) -> float:
        """Inserts a line or rewrites it, never with the same text twice."""
        version = self.sent[path.as_uri()] + 1
        return self.edit(path, line, int(version > 1), pattern % version).all_files

    def edit(self, path: Path, line: int, replaced_lines: int, text: str) -> Latency:
        uri = path.as_uri()
        version = self.sent[uri] = self.sent[uri] + 1
        span = {"start": {"line": line, "character": 0}, "end": {"line": line + replaced_lines, "character": 0}}
        change = {"range": span, "text": text + "\n"}
        params = {"textDocument": {"uri": uri, "version": version}, "contentChanges": [change]}
        start = time.perf_counter()
        self.send("textDocument/didChange", params)
        while self.published.get(uri) != version:
            self.receive()
        open_files = since(start)
        self.settle()
        return Latency(open_files, since(start))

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
    return f"{statistics.median(samples):.1f} / {statistics.quantiles(samples, n=20, method='inclusive')[-1]:.1f}"


def evenly(items: list[Any], count: int) -> list[Any]:
    """At most `count` of the items, from the first to the last."""
    return items[:: max(1, -(-len(items) // count))]


def largest_first(paths: Iterable[Path]) -> list[Path]:
    return sorted((path for path in paths if path.is_file()), key=lambda path: (-path.stat().st_size, path))


def most_used_variables(root: Path, templates: list[Path]) -> Path:
    """The variables file whose keys the templates name most often, counting each template once per key."""
    uses = Counter(word for template in templates for word in set(re.findall(r"\w+", read(template))))
    files = [path for path in sorted(root.rglob("*.yml")) if VARIABLE_DIRECTORIES & set(path.relative_to(root).parts)]
    if not files:
        raise SystemExit(f"{root} has no variables file")
    return max(files, key=lambda path: sum(uses[key] for key in TOP_LEVEL_KEY.findall(read(path)) if "_" in key))


def heaviest_users(variables: Path, templates: list[Path]) -> list[Path]:
    keys = set(TOP_LEVEL_KEY.findall(read(variables)))
    return sorted(templates, key=lambda path: len(keys.intersection(re.findall(r"\w+", read(path)))))[-OPEN_USERS:]


def change_values(server: Server, variables: Path, edits: int) -> list[Latency]:
    """Changes the value of some one-line entries in turn, and changes it back. One line was typed above them all."""
    text, times = read(variables), []
    for entry in evenly(list(ONE_LINE_ENTRY.finditer(text)), max(1, edits // 2)):
        line = text.count("\n", 0, entry.start()) + 1
        times += [server.edit(variables, line, 1, new) for new in (f"{entry[1]}: typed", entry[0].rstrip("\n"))]
    return times


def measure_shared_files(binary: Path, root: Path) -> dict[str, str]:
    """Types in the largest files of each kind, and opens a new file beside each."""
    server, rows = Server(binary, root), {}
    server.settle()

    def cost(action: Callable[[], object]) -> tuple[float, float]:
        start, cpu = time.perf_counter(), server.cpu_milliseconds()
        action()
        return since(start), server.cpu_milliseconds() - cpu

    for kind, (pattern, line) in SHARED_FILES.items():
        paths = largest_first(root.glob(pattern))[:SAMPLED_FILES]
        if not paths:
            continue
        keystrokes, new_files = [], []
        for path in paths:
            server.open(path)
            first = int(read(path).startswith("---"))
            # The first edit adds the line, and the later ones are keystrokes in it.
            server.type_line(path, first, line)
            keystrokes += [cost(partial(server.type_line, path, first, line)) for _ in range(KEYSTROKES)]
            server.close(path)
            new = path.with_stem("typed")
            new_files.append(cost(partial(server.open, new, "")))
            server.close(new)
        for what, costs in {"keystroke": keystrokes, "new file": new_files}.items():
            for measured, samples in zip(["time", "CPU"], zip(*costs, strict=True), strict=True):
                rows[f"{kind}, {what}: {measured}, median / most (ms)"] = (
                    f"{statistics.median(samples):.0f} / {max(samples):.0f}"
                )
    server.stop()
    if not rows:
        raise SystemExit(f"{root} has no files of Ansible, Puppet or Helm to type in")
    return rows


def measure(binary: Path, root: Path, edits: int, memory_edits: int) -> dict[str, str]:
    if not any(root.glob("**/tasks/main.y*ml")):
        return measure_shared_files(binary, root)
    templates = largest_first(root.rglob("*.j2"))
    if not templates:
        raise SystemExit(f"{root} has no template")
    variables = most_used_variables(root, templates)
    sample = evenly(templates, SAMPLED_TEMPLATES)

    starts = []
    for run in range(STARTS):
        start = time.perf_counter()
        server = Server(binary, root)
        server.open(sample[0])
        starts.append(since(start))
        if run < STARTS - 1:
            server.stop()

    for path in [*heaviest_users(variables, templates), variables]:
        server.open(path)
    # Before the first key, so that every definition in the file moves.
    first_key = next(n for n, line in enumerate(read(variables).split("\n")) if TOP_LEVEL_KEY.match(line))
    variable_times = [server.type_line(variables, first_key, "typed: %d") for _ in range(edits)]
    value_times = change_values(server, variables, edits)

    template_times = []
    for path in evenly(templates, edits):
        server.open(path)
        template_times.append(server.type_line(path, *TYPED_IN_TEMPLATE))
        server.close(path)

    for path in sample:
        server.open(path)
    memory = [server.resident_mebibytes()]
    for _ in range(2):
        for n in range(memory_edits // 2):
            server.type_line(sample[n % len(sample)], *TYPED_IN_TEMPLATE)
        memory.append(server.resident_mebibytes())

    # Threads spin for an instant before they sleep.
    time.sleep(1)
    cpu = server.cpu_milliseconds()
    time.sleep(IDLE_SECONDS)
    idle = server.cpu_milliseconds() - cpu
    server.stop()
    return {
        "templates": str(len(templates)),
        f"start to all diagnostics, median of {STARTS} (ms)": f"{statistics.median(starts):.0f}",
        "template edit, median / 95th percentile (ms)": spread(template_times),
        "new variable, median / 95th percentile (ms)": spread(variable_times),
        "changed variable, to the open files (ms)": spread([latency.open_files for latency in value_times]),
        "changed variable, to all files (ms)": spread([latency.all_files for latency in value_times]),
        "the variables file": f"`{variables.relative_to(root)}`",
        f"CPU in {IDLE_SECONDS} idle seconds (ms)": f"{idle:.1f}",
        f"memory before / amid / after {memory_edits:,} edits (MiB)": " / ".join(f"{size:.0f}" for size in memory),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description="Measures renderlint's language server.")
    parser.add_argument("binary", type=Path)
    parser.add_argument("repositories", type=Path, nargs="+")
    parser.add_argument("--edits", type=int, default=100, help="edits of each kind in an Ansible repository")
    parser.add_argument("--memory-edits", type=int, default=1_000, help="edits over which memory is followed")
    arguments = parser.parse_args()
    roots: list[Path] = [root.resolve() for root in arguments.repositories]
    tables: dict[tuple[str, ...], dict[str, dict[str, str]]] = {}
    for root in roots:
        column = measure(arguments.binary.resolve(), root, arguments.edits, arguments.memory_edits)
        tables.setdefault(tuple(column), {})[root.name] = column
    for names, columns in tables.items():
        print("| |", " | ".join(columns), "|")
        print("|---" * (len(columns) + 1) + "|")
        for name in names:
            print(f"| {name} |", " | ".join(column[name] for column in columns.values()), "|")
        print()


if __name__ == "__main__":
    main()
