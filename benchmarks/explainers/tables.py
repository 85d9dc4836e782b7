"""The tables of docs/speed.md. Rows go to stderr as they are measured, and to stdout at the end."""

from collections.abc import Iterable

from benchmarks.explainers.inputs import note
from benchmarks.explainers.versions import RELEASE


class Table:
    def __init__(self, *header: str) -> None:
        self._lines = [_line(header), _line(["---"] * len(header))]

    def add(self, *cells: str) -> None:
        self._lines.append(_line(cells))
        note(self._lines[-1])

    def __str__(self) -> str:
        return "\n".join(self._lines)


class Tables:
    def __init__(self) -> None:
        self.targets = Table("Work", "Against", "Measured", "Target")
        self.times = Table(
            *("Model", "Work", "Precision", "Ours, s", f"{RELEASE}, s", "Gain"),
            *("Peer (its best batch)", "Peer, s", "Speed-up"),
        )
        self.errors = Table(
            *("Model", "Work", "Precision", "Tokens", "Time outside the model", "Promise"),
            *("Error ÷ promise", "Standard error ÷ promise", "Covered"),
        )
        self.checks = Table("Check", "Measured", "Target")

    def target(self, work: str, against: str, ratio: float, target: float) -> None:
        verdict = "" if ratio >= target else ", missed"
        self.targets.add(work, against, f"**{times(ratio)}**", f"{target:g}×{verdict}")

    def __str__(self) -> str:
        return "\n\n".join(map(str, (self.targets, self.times, self.errors, self.checks)))


def times(ratio: float) -> str:
    return f"{ratio:.{2 if ratio < 3 else 1 if ratio < 30 else 0}f}×"


def seconds(value: float) -> str:
    return f"{value:,.{1 if value < 100 else 0}f}"


def _line(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"
