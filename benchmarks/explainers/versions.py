"""This checkout and the first release, each in a process of its own."""

import os
import pickle
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np

from benchmarks.explainers.inputs import CACHE, Model
from benchmarks.explainers.worker import Call
from explain.calibration import calibrate

RELEASE = "1d9bb5d"
HERE = Path(__file__).parents[2]
# A scaled time runs the model on so many pieces of its work, each of a few batches.
TIMED_PIECES, PIECE_CHARACTERS = 6, 8000


@dataclass(frozen=True)
class Run:
    scores: np.ndarray
    std_errors: np.ndarray
    seconds: float
    # The part of `seconds` that was not spent in the model.
    own_seconds: float
    calls: list[Call]

    @property
    def texts(self) -> list[str]:
        return [text for texts, _ in self.calls for text in texts]


def released() -> Path:
    folder = CACHE / RELEASE
    if not folder.exists():
        archive = subprocess.check_output(["git", "archive", RELEASE, "explain"], cwd=HERE)
        folder.mkdir(parents=True)
        subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
    return folder


class Version:
    """With `vnni_only`, oneDNN and torch act as on a CPU with neither bf16 nor AMX."""

    def __init__(
        self, checkout: Path, model: Model, precision: str = "auto", *, vnni_only: bool = False
    ) -> None:
        self._temperature = model.temperature
        cap = {"ONEDNN_MAX_CPU_ISA": "AVX512_CORE_VNNI"} if vnni_only else {}
        self._process = subprocess.Popen(
            [sys.executable, "-P", Path(__file__).with_name("worker.py")],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | cap | {"PYTHONPATH": str(checkout)},
        )
        self.precision: str = self._ask(
            "load", source=model.source, hide_bf16=vnni_only, precision=precision, **model.settings
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._process.communicate(pickle.dumps(None))

    def explain(self, text: str, method: str = "ss", *, dry: bool = False, **options: Any) -> Run:
        return Run(**self._ask("explain", text=text, method=method, dry=dry, **options))

    def probabilities(self, texts: list[str], rough: bool = True) -> np.ndarray:
        return calibrate(self._ask("logits", texts=texts, rough=rough), self._temperature)

    def seconds(self, call: Call) -> float:
        return self._ask("seconds", texts=call[0], rough=call[1])

    def peak_gigabytes(self) -> float:
        return self._ask("peak_gigabytes")

    def _ask(self, name: str, **arguments: Any) -> Any:
        assert self._process.stdin and self._process.stdout
        pickle.dump((name, arguments), self._process.stdin)
        self._process.stdin.flush()
        return pickle.load(self._process.stdout)


def scaled_seconds(jobs: list[tuple[Version, Run]]) -> list[float]:
    """The time that each version would take for its run, from an even sample of the run's texts.

    The versions take turns, so that a busy moment of the machine slows them alike.
    """
    turns = zip(*(_estimates(version, run) for version, run in jobs), strict=True)
    return np.mean(list(turns), axis=0).tolist()


def _estimates(version: Version, run: Run) -> Iterator[float]:
    pieces = [piece for call in run.calls for piece in _pieces(call)]
    ends = np.cumsum([_characters(piece) for piece in pieces])
    # A piece is picked in proportion to its length, so each stands for an equal share.
    for index in np.searchsorted(ends, (np.arange(TIMED_PIECES) + 0.5) / TIMED_PIECES * ends[-1]):
        piece = pieces[index]
        yield run.own_seconds + version.seconds(piece) / _characters(piece) * ends[-1]


def _characters(call: Call) -> int:
    return sum(len(text) + 1 for text in call[0])


def _pieces(call: Call) -> list[Call]:
    texts, rough = call
    count = min(len(texts), max(1, _characters(call) // PIECE_CHARACTERS))
    parts = np.array_split(np.array(sorted(texts, key=len), dtype=object), count)
    return [(part.tolist(), rough) for part in parts]
