"""diagnosis.jsonl, which lets `diagnose` resume: each finished task's rows, by its inputs' hash.

A changed model or setting gives another hash, so its results are never mixed with earlier ones.
"""

import hashlib
import json
import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, Protocol, TypeVar

from studyapp.errors import StudyError
from studyapp.jobs.explaining.cluster import Workers

FORMAT = 1
Rows = list[dict[str, Any]]


class Task(Protocol):
    @property
    def inputs(self) -> object: ...


T = TypeVar("T", bound=Task)


def key(inputs: object) -> str:
    return hashlib.sha256(json.dumps([FORMAT, inputs], sort_keys=True).encode()).hexdigest()[:24]


class Journal:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._done: dict[str, Rows] = {}
        if not path.exists():
            return
        whole = path.read_bytes().rpartition(b"\n")
        # A kill may have cut the last line short.
        os.truncate(path, len(whole[0] + whole[1]))
        for number, line in enumerate(whole[0].splitlines(), start=1):
            try:
                entry = json.loads(line)
                self._done[entry["key"]] = entry["rows"]
            except (KeyError, TypeError, ValueError):
                raise StudyError(
                    f"{path}: line {number} is damaged. Delete that line, and it is computed again."
                ) from None

    def knows(self, inputs: object) -> bool:
        return key(inputs) in self._done

    def recall(self, inputs: object, compute: Callable[[], Rows]) -> Rows:
        """Return the stored rows for these inputs, first computing and saving them if need be."""
        name = key(inputs)
        if name not in self._done:
            self._done[name] = compute()
            with self._path.open("a", encoding="utf-8") as file:
                file.write(json.dumps({"key": name, "rows": self._done[name]}) + "\n")
        return self._done[name]

    def results(
        self, work: Callable[[T], Rows], tasks: Sequence[T], run_all: Workers
    ) -> Iterator[Rows]:
        due = {key(task.inputs): task for task in tasks if not self.knows(task.inputs)}
        fresh = run_all(work, list(due.values()))
        return (self.recall(task.inputs, fresh.__next__) for task in tasks)
