"""Run by .ci/oracle, which installs the engines and consumers and takes the network away."""

import argparse
import os
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from pathlib import Path

from oracle import references
from oracle.claims import Claims
from oracle.contexts import CONTEXTS
from oracle.hosts import all_hosts
from oracle.limits import LOST, MISSED, OVERSTATED, matches
from oracle.readings import Readings
from oracle.trials import run_host


def main() -> int:
    hosts = all_hosts()
    host_names, context_names = [host.name for host in hosts], [context.name for context in CONTEXTS]
    parser = argparse.ArgumentParser(prog=".ci/oracle")
    parser.add_argument("binary", type=Path)
    parser.add_argument("--host", action="append", choices=host_names)
    parser.add_argument("--context", action="append", metavar="PATTERN")
    parser.add_argument("--verbose", action="store_true", help="print every fixed template")
    arguments = parser.parse_args()
    if len(Path("/proc/net/route").read_text().splitlines()) > 1:
        parser.error("engines must not reach a network: run .ci/oracle")
    unknown = [name for table in (LOST, MISSED, OVERSTATED) for name in table.unknown_names(context_names, host_names)]
    unknown += [
        name for host in hosts for name in [*host.unfixable, *dict(host.wrong_escapes)] if name not in context_names
    ]
    if unknown:
        parser.error(f"docs/fixes.md or a host names what does not exist: {', '.join(unknown)}")
    hosts = [host for host in hosts if host.name in (arguments.host or host_names)]
    contexts = [context for context in CONTEXTS if matches(context.name, arguments.context or ["*"])]
    tried = hosts if contexts else []

    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        wants_names = matches("references", arguments.context or ["*"])
        named = [host.name for host in hosts if wants_names and host.name in references.ENGINES]
        by_host = pool.map(lambda name: list(references.failures(arguments.binary, name, Path(scratch))), named)
        wrong_names = list(chain(*by_host))
        runs = pool.map(lambda host: run_host(arguments.binary, host, contexts, Path(scratch, host.name)), tried)
        trials = [trial for run in runs for trial in run]
        wanted = (
            (reader, document)
            for trial in trials
            for reader in trial.context.readers
            for document in [*trial.before.values(), *trial.after.values(), *chain(*trial.by_kind.values())]
        )
        readings = Readings(wanted, pool)
    if not trials and not named:
        parser.error("no context matches")

    print(*wrong_names, f"wrong names in {len(named)} hosts, {len(wrong_names)} failed", sep="\n")
    failed = 0
    for trial in trials:
        faults = Claims(trial, readings).faults()
        failed += bool(faults)
        if faults or arguments.verbose:
            print(f"{'FAIL' if faults else 'ok'} {trial.host.name} {trial.context.name} {trial.hole}")
            print(*(f"    {line}" for line in [f"fixed: {trial.fixed!r}", *faults]), sep="\n")
    print(f"{len(trials)} templates in {len(hosts)} hosts, {len(readings.known)} documents read, {failed} failed")
    return 1 if failed or wrong_names else 0


sys.exit(main())
