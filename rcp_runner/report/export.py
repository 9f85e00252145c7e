"""A flat table of results: the same for `export` and for Python."""

import json
from collections.abc import Iterable, Iterator, Sequence
from typing import IO, Any, NamedTuple


class Export(NamedTuple):
    columns: Sequence[str]
    rows: Iterable[Sequence[Any]]

    def records(self) -> Iterator[dict[str, Any]]:
        return (dict(zip(self.columns, row, strict=True)) for row in self.rows)

    def write_json(self, stream: IO[str]) -> None:
        """One object a line, since `json.dump` would need them all in memory."""
        stream.write("[")
        for number, record in enumerate(self.records()):
            stream.write((",\n" if number else "\n") + json.dumps(record, allow_nan=False))
        stream.write("\n]\n")
