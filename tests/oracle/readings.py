"""Has each consumer read each distinct document once."""

import tempfile
from collections import defaultdict
from collections.abc import Iterable, Mapping
from concurrent.futures import Executor
from pathlib import Path

from oracle.consumers import Consumer
from oracle.contexts import Reader


class Readings:
    def __init__(self, wanted: Iterable[tuple[Reader, str]], pool: Executor) -> None:
        self.known: dict[tuple[Consumer, str], object] = {}
        pending = {(tuple(reader), document) for reader, document in wanted}
        while pending:
            batches = defaultdict(set)
            for (consumer, *_), document in pending:
                if (consumer, document) not in self.known:
                    batches[consumer].add(document)
            for readings in pool.map(read_batch, batches, batches.values()):
                self.known.update(readings)
            inner = ((reader[1:], self.known[reader[0], document]) for reader, document in pending)
            pending = {(rest, text) for rest, text in inner if rest and isinstance(text, str)}

    def of(self, reader: Reader, document: str) -> object:
        reading: object = document
        for consumer in reader:
            reading = self.known[consumer, reading] if isinstance(reading, str) else None
        return reading


def read_batch(consumer: Consumer, documents: Iterable[str]) -> Mapping[tuple[Consumer, str], object]:
    ordered = sorted(documents)
    with tempfile.TemporaryDirectory() as directory:
        readings = consumer(ordered, Path(directory))
    return {(consumer, document): reading for document, reading in zip(ordered, readings, strict=True)}
