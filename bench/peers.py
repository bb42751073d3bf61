#!/usr/bin/env python3
"""Times `renderlint check` beside its peers in one hyperfine run, and prints a Markdown table. Changes no file.

Needs hyperfine, and each peer on PATH.
"""

import argparse
import json
import resource
import shlex
import subprocess
import tempfile
from pathlib import Path

PEERS = {
    "rg": r"rg -c '\{\{' .",
    "j2lint": "j2lint .",
    "ansible-lint": "ansible-lint --offline --nocolor .",
    # It reads one render of each chart, with its defaults.
    "helm": "sh -c 'find . -name Chart.yaml -printf \"%h\\\\0\" | xargs -0 helm lint --quiet'",
}


def peak_mebibytes(command: list[str], tree: Path) -> float:
    """Must come first: the figure is the largest of all children so far."""
    run = subprocess.run(command, cwd=tree, stdout=subprocess.DEVNULL, check=False)
    if run.returncode not in (0, 1):
        raise SystemExit(f"renderlint failed with exit code {run.returncode}")
    return resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("tree", type=Path)
    parser.add_argument("--peers", nargs="+", choices=PEERS, default=["rg", "j2lint"])
    parser.add_argument("--runs", type=int, default=10)
    arguments = parser.parse_args()

    check = [str(arguments.binary.resolve()), "check", "--format", "json", "."]
    memory = peak_mebibytes(check, arguments.tree)
    commands = {"renderlint": shlex.join(check), **{peer: PEERS[peer] for peer in arguments.peers}}
    with tempfile.NamedTemporaryFile(suffix=".json") as export:
        # Each of them exits with another code than 0 when it has findings.
        options = ["--shell=none", "--ignore-failure", "--style=none", f"--runs={arguments.runs}"]
        hyperfine = ["hyperfine", *options, "--export-json", export.name, *commands.values()]
        subprocess.run(hyperfine, cwd=arguments.tree, check=True, stderr=subprocess.DEVNULL)
        medians = [result["median"] for result in json.load(export)["results"]]

    print("| command | median | against renderlint |\n|---|---|---|")
    for name, median in zip(commands, medians, strict=True):
        print(f"| {name} | {median * 1000:,.0f} ms | {median / medians[0]:.2f} |")
    print(f"\nrenderlint's peak memory: {memory:.0f} MiB")


if __name__ == "__main__":
    main()
