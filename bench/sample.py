#!/usr/bin/env python3
"""Draws errors and warnings to be judged, spread over repositories and rules. precision.tsv holds one such draw.

CORPUS holds one directory for each repository.
"""

import argparse
import json
import random
import subprocess
from collections import defaultdict
from itertools import chain, islice, zip_longest
from pathlib import Path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--seed", type=int, required=True)
    parser.add_argument("--size", type=int, default=200)
    arguments = parser.parse_args()

    groups: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
    for tree in sorted(arguments.corpus.iterdir()):
        command = [arguments.binary.resolve(), "check", "--format", "json"]
        run = subprocess.run(command, cwd=tree, stdout=subprocess.PIPE, check=False)
        for finding in json.loads(run.stdout)["findings"]:
            if finding["level"] != "note":
                row = f"{tree.name}\t{finding['file']}\t{finding['line']}\t{finding['rule']}"
                groups[tree.name, finding["rule"]].append(row)
    chance = random.Random(arguments.seed)
    shuffled = [chance.sample(rows, len(rows)) for rows in groups.values()]
    chance.shuffle(shuffled)
    # One from each group in turn.
    in_turn = (row for row in chain.from_iterable(zip_longest(*shuffled)) if row)
    print(*sorted(islice(in_turn, arguments.size)), sep="\n")


if __name__ == "__main__":
    main()
