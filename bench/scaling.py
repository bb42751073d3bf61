#!/usr/bin/env python3
"""Measures how the time and memory of `renderlint check` grow with ten times the input, of five kinds."""

import argparse
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

TASK = "- template: {src: app.yml.j2, dest: /etc/app.yml, mode: '0644'}\n"
SECTION = """\
service_N:
  password: {{ service_N_password }}
  port: {{ service_N_port | default(8080) }}
{% if service_N_enabled %}
  peers:
{% for peer in groups['service_N'] | sort %}
    - "{{ peer }}:{{ service_N_port }}"
{% endfor %}
{% endif %}
"""
OPTION = """\
  {{- if .Values.optionN }}
  option_N: {{ .Values.optionN | quote }}
  {{- end }}
"""
# The fault shows that the branches were read.
MANIFEST = "apiVersion: v1\nkind: ConfigMap\ndata:\n  option_0: fixed\n"
RUNS = 5


def write_roles(roles: int, sections: int, root: Path) -> None:
    template = "".join(SECTION.replace("N", str(number)) for number in range(sections))
    for role in range(roles):
        for path, text in (("tasks/main.yml", TASK), ("templates/app.yml.j2", template)):
            file = root / f"roles/app_{role}" / path
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(text)


def write_chart(conditions: int, root: Path) -> None:
    """Twenty templates, so that the time is not that of starting the program."""
    (root / "templates").mkdir()
    (root / "Chart.yaml").write_text("name: app\n")
    (root / "values.yaml").write_text("".join(f"option{number}: false\n" for number in range(conditions)))
    template = MANIFEST + "".join(OPTION.replace("N", str(number)) for number in range(conditions))
    for index in range(20):
        (root / f"templates/app_{index}.yaml").write_text(template)


def write_hosts(hosts: int, root: Path) -> None:
    write_roles(1, 10, root)
    (root / "site.yml").write_text("- {hosts: all, roles: [app_0]}\n")
    (root / "hosts").write_text("[service_0]\n" + "".join(f"host{number}\n" for number in range(hosts)))
    (root / "host_vars").mkdir()
    for number in range(hosts):
        (root / f"host_vars/host{number}.yml").write_text(f"service_0_port: {number}\nservice_0_enabled: true\n")


def write_values(keys: int, root: Path) -> None:
    """Each key is read, in templates of fifty lines."""
    write_chart(1, root)
    (root / "values.yaml").write_text("option0: true\n" + "".join(f"key{number}: a\n" for number in range(keys)))
    for start in range(0, keys, 50):
        lines = (f"  key{number}: {{{{ .Values.key{number} | quote }}}}\n" for number in range(start, start + 50))
        (root / f"templates/keys_{start}.yaml").write_text(MANIFEST + "".join(lines))


def run_once(binary: Path, root: Path) -> tuple[float, float]:
    start = time.perf_counter()
    process = subprocess.Popen([binary, "check", "--format", "json", "."], cwd=root, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) != 1:
        raise SystemExit("renderlint did not report the project's findings")
    return (time.perf_counter() - start) * 1000, usage.ru_maxrss / 1024


def measure(binary: Path, write: Callable[[Path], None]) -> tuple[float, float]:
    """The median milliseconds and mebibytes."""
    with tempfile.TemporaryDirectory() as scratch:
        write(Path(scratch))
        times, sizes = zip(*(run_once(binary, Path(scratch)) for _ in range(RUNS)), strict=True)
    return statistics.median(times), statistics.median(sizes)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    binary = parser.parse_args().binary.resolve()
    print("| input | small | ten times | time | memory |\n|---|---|---|---|---|")
    inputs = (
        ("100 roles", partial(write_roles, 100, 10), partial(write_roles, 1000, 10)),
        ("one 4,500-line file", partial(write_roles, 1, 500), partial(write_roles, 1, 5000)),
        ("300 hosts", partial(write_hosts, 300), partial(write_hosts, 3000)),
        ("2,000 values keys", partial(write_values, 2000), partial(write_values, 20000)),
        ("20 independent conditions", partial(write_chart, 20), partial(write_chart, 200)),
    )
    for name, small, large in inputs:
        (time_1, size_1), (time_10, size_10) = measure(binary, small), measure(binary, large)
        figures = f"{time_1:.0f} ms, {size_1:.0f} MiB | {time_10:.0f} ms, {size_10:.0f} MiB"
        print(f"| {name} | {figures} | {time_10 / time_1:.1f} times | {size_10 / size_1:.1f} times |")


if __name__ == "__main__":
    main()
