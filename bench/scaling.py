#!/usr/bin/env python3
"""Measures how the time and memory of `renderlint check` grow with ten times the files, and with a longer file."""

import argparse
import os
import statistics
import subprocess
import tempfile
import time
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
RUNS = 5


def write_project(root: Path, roles: int, sections: int) -> None:
    template = "".join(SECTION.replace("N", str(number)) for number in range(sections))
    for role in range(roles):
        for path, text in (("tasks/main.yml", TASK), ("templates/app.yml.j2", template)):
            file = root / f"roles/app_{role}" / path
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(text)


def run_once(binary: Path, root: Path) -> tuple[float, float]:
    start = time.perf_counter()
    process = subprocess.Popen([binary, "check", "--format", "json", "."], cwd=root, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) != 1:
        raise SystemExit("renderlint did not report the project's findings")
    return (time.perf_counter() - start) * 1000, usage.ru_maxrss / 1024


def measure(binary: Path, roles: int, sections: int) -> tuple[float, float]:
    """The median milliseconds and mebibytes."""
    with tempfile.TemporaryDirectory() as scratch:
        write_project(Path(scratch), roles, sections)
        times, sizes = zip(*(run_once(binary, Path(scratch)) for _ in range(RUNS)), strict=True)
    return statistics.median(times), statistics.median(sizes)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    binary = parser.parse_args().binary.resolve()
    print("| input | small | ten times | time | memory |\n|---|---|---|---|---|")
    for name, small, large in (("100 roles", (100, 10), (1000, 10)), ("one 4,500-line file", (1, 500), (1, 5000))):
        (time_1, size_1), (time_10, size_10) = measure(binary, *small), measure(binary, *large)
        figures = f"{time_1:.0f} ms, {size_1:.0f} MiB | {time_10:.0f} ms, {size_10:.0f} MiB"
        print(f"| {name} | {figures} | {time_10 / time_1:.1f} times | {size_10 / size_1:.1f} times |")


if __name__ == "__main__":
    main()
