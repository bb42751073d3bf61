"""What renderlint claims of a trial, held against what the consumers read. Each function yields the faults."""

import re
from collections.abc import Iterable, Iterator

from oracle.consumers import Null
from oracle.contexts import HOLE
from oracle.limits import LOST, MISSED, OVERSTATED, matches
from oracle.readings import Readings
from oracle.trials import Trial
from oracle.values import KINDS, SECRET, VALUES, Special, Value


class Claims:
    def __init__(self, trial: Trial, readings: Readings) -> None:
        self.trial, self.readings = trial, readings

    def faults(self) -> list[str]:
        return [*self.findings(), *self.witnesses(), *self.known_values(), *self.fix(), *self.safety(), *self.kinds()]

    def read(self, document: str) -> list[object]:
        return [self.readings.of(reader, document) for reader in self.trial.context.readers]

    def intact(self, documents: dict[str, str], value: str) -> list[bool]:
        """For each reader."""
        return [reading == self.trial.context.meant.replace(HOLE, value) for reading in self.read(documents[value])]

    def broken(self, documents: dict[str, str]) -> set[str]:
        return {name for name, value in VALUES.items() if not all(self.intact(documents, value))}

    def shown(self, names: Iterable[str], documents: dict[str, str]) -> str:
        return ", ".join(f"`{name}` {self.read(documents[VALUES[name]])!r:.70}" for name in sorted(names))

    def findings(self) -> Iterator[str]:
        trial = self.trial
        if not all(self.intact(trial.after, VALUES["plain"])):
            yield f"not even a plain value is read: {self.shown(['plain'], trial.after)}"
        printable = {name for name in self.broken(trial.before) if is_printable(VALUES[name])}
        if printable and not trial.findings:
            yield f"there is no finding, but these break: {self.shown(printable, trial.before)}"
        for finding in trial.findings:
            if not finding["witness"]:
                yield f"{finding['rule']} has no witness: {finding['message']}"

    def witnesses(self) -> Iterator[str]:
        for witness in self.trial.witnesses():
            value, outcome = witness["value"], witness["outcome"]
            readings = self.read(self.trial.before[value])
            claimed = re.search(r" reads `([^…]*)`$", outcome)
            if all(self.intact(self.trial.before, value)):
                yield f"the witness {value!r} does not break"
            elif claimed and self.is_direct() and not any(claimed[1].replace("⏎", "\n") in str(r) for r in readings):
                yield f"with {value!r} we say that {outcome}, but it reads {readings!r}"

    def is_direct(self) -> bool:
        """A witness tells what the layer that breaks it reads, and we see only the innermost."""
        return all(len(reader) == 1 for reader in self.trial.context.readers)

    def known_values(self) -> Iterator[str]:
        trial = self.trial
        if not trial.is_error:
            return
        errors = {name for name, is_error in trial.is_error.items() if is_error}
        overstated, documented = (
            errors - self.broken(trial.before),
            OVERSTATED.values(trial.context.name, trial.host.name),
        )
        yield from self.differences("get an error and do not break", overstated, documented, trial.before)
        # Where readers differ, renderlint cannot tell which one there is. It also overlooks outer white space.
        missed = {
            name
            for name, value in VALUES.items()
            if name not in errors and value.strip() == value != "" and not any(self.intact(trial.before, value))
        }
        documented = MISSED.values(trial.context.name, trial.host.name)
        yield from self.differences("break without an error", missed, documented, trial.before)

    def fix(self) -> Iterator[str]:
        trial = self.trial
        if trial.fixed_twice != trial.fixed:
            yield f"a second run changes the template again, to {trial.fixed_twice!r}"
        if trial.context.name in trial.host.unfixable:
            if trial.fixed != trial.template:
                yield "it is listed as unfixable, but has a fix"
            return
        for finding in trial.left:
            if finding["level"] != "note":
                yield f"left after the fix: {finding['message']}"
        documented = LOST.values(trial.context.name, trial.host.name)
        lost = self.broken(trial.after)
        # The table is of the plain tag's fix, and another tag may get a better one.
        if trial.hole not in (trial.host.hole, trial.host.key_hole):
            documented &= lost
        yield from self.differences("are lost after the fix", lost, documented, trial.after)

    def safety(self) -> Iterator[str]:
        trial = self.trial
        if not trial.is_safe():
            if trial.hole == trial.host.hole and matches(trial.context.name, trial.host.safe):
                yield "there is no safe fix"
            return
        if lost := self.broken(trial.after) - self.broken(trial.before):
            yield f"the fix is called safe, but loses {self.shown(lost, trial.after)}"

    def kinds(self) -> Iterator[str]:
        """A value that is no string, and that worked, is still read, and after a safe fix as the very same."""
        for kind, (old, new) in self.trial.by_kind.items():
            meant = [repr(reading) for reading in readings_of(KINDS[kind], self.trial.context.meant)]
            for before, after in zip(self.read(old), self.read(new), strict=True):
                is_lost = repr(after) != repr(before) if self.trial.is_safe() else after is None
                if repr(before) in meant and is_lost:
                    yield f"with `{kind}` it read {before!r}, and after the fix it reads {after!r}"

    def differences(self, what: str, real: set[str], documented: set[str], documents: dict[str, str]) -> Iterator[str]:
        if real - documented:
            yield f"these {what}, and docs/fixes.md does not say so: {self.shown(real - documented, documents)}"
        if documented - real:
            yield f"docs/fixes.md says that these {what}, which is not so: {', '.join(sorted(documented - real))}"


def readings_of(value: Value, meant: str) -> list[object]:
    """Each way for a consumer to read the value rightly."""
    if value is Special.ENCRYPTED:
        return [meant.replace(HOLE, SECRET)]
    if value is None or value is Special.UNDEFINED:
        return [Null.NULL, meant.replace(HOLE, "")]
    return [value, meant.replace(HOLE, str(value)), meant.replace(HOLE, str(value).lower())]


def is_printable(value: str) -> bool:
    """Of the kind that renderlint assumes a password to be."""
    return value.isascii() and value.isprintable() and value.strip() == value != ""
