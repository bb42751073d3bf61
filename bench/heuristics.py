#!/usr/bin/env python3
"""Turns each heuristic off in turn, and counts the findings and repositories that change.

CORPUS holds one directory for each repository. A finding whose level changes is both lost and gained.
"""

import argparse
import json
import subprocess
from collections import Counter
from pathlib import Path


def findings(binary: Path, tree: Path, *flags: str) -> Counter[tuple[object, ...]]:
    command = [str(binary), "check", "--format", "json", *flags]
    run = subprocess.run(command, cwd=tree, stdout=subprocess.PIPE, check=False)
    if run.returncode not in (0, 1):
        raise SystemExit(f"{tree}: renderlint ended with {run.returncode}")
    keys = ("file", "line", "column", "rule", "level")
    return Counter(tuple(finding[key] for key in keys) for finding in json.loads(run.stdout)["findings"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--only", nargs="+", metavar="ID", help="these heuristics, and not all")
    arguments = parser.parse_args()

    binary = arguments.binary.resolve()
    listing = subprocess.check_output([binary, "explain", "--heuristics"], text=True)
    heuristics = arguments.only or [line.split()[0] for line in listing.splitlines() if line.startswith("  ")]
    usual = {tree: findings(binary, tree) for tree in sorted(arguments.corpus.iterdir()) if tree.is_dir()}
    print("heuristic\tlost\tgained\trepositories")
    for heuristic in heuristics:
        lost = gained = repositories = 0
        for tree, before in usual.items():
            after = findings(binary, tree, "--without-heuristic", heuristic)
            lost += (before - after).total()
            gained += (after - before).total()
            repositories += before != after
        print(f"{heuristic}\t{lost}\t{gained}\t{repositories}", flush=True)


if __name__ == "__main__":
    main()
