#!/usr/bin/env python3
"""Prints the findings that are gone (-), new (+) or changed (~) between two builds, and exits with 1 if there are any.

CORPUS holds one directory for each repository.
"""

import argparse
import json
import subprocess
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path
from typing import Any

Finding = dict[str, Any]
Findings = defaultdict[tuple[str, int, int, str], list[Finding]]


def check(binary: Path, tree: Path, ignored_fields: list[str]) -> Findings:
    command: list[str | Path] = [binary.resolve(), "check", "--format", "json"]
    run = subprocess.run(command, cwd=tree, stdout=subprocess.PIPE, check=False)
    if run.returncode not in (0, 1):
        print(f"{binary} failed in {tree}", file=sys.stderr)
        sys.exit(2)
    findings: Findings = defaultdict(list)
    for finding in json.loads(run.stdout)["findings"]:
        key = finding["file"], finding["line"], finding["column"], finding["rule"]
        findings[key].append({field: value for field, value in finding.items() if field not in ignored_fields})
    return findings


def differences(before: Finding | None, after: Finding | None) -> Iterator[str]:
    if before and after:
        for field in before | after:
            if before.get(field) != after.get(field):
                yield f"{field}: {json.dumps(before.get(field))} -> {json.dumps(after.get(field))}"
    elif finding := before or after:
        yield f"{finding.get('level')}: {finding.get('message')}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("before", type=Path)
    parser.add_argument("after", type=Path)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--ignore", action="append", default=[], metavar="FIELD", help="a JSON field not to compare")
    arguments = parser.parse_args()

    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for tree in sorted(path for path in arguments.corpus.iterdir() if path.is_dir()):
        old, new = (check(binary, tree, arguments.ignore) for binary in (arguments.before, arguments.after))
        for key in sorted(old.keys() | new.keys()):
            file, line, column, rule = key
            for before, after in zip_longest(old[key], new[key]):
                if before != after:
                    sign = "+" if before is None else "-" if after is None else "~"
                    counts[rule][sign] += 1
                    print(
                        f"{sign} {tree.name}/{file}:{line}:{column} {rule}", *differences(before, after), sep="\n    "
                    )
    for rule, count in sorted(counts.items()):
        print(f"{rule}: {count['-']} gone, {count['+']} new, {count['~']} changed")
    sys.exit(1 if counts else 0)


if __name__ == "__main__":
    main()
