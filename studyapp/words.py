"""Small pieces of the sentences that commands print."""

import shlex
import subprocess
import sys
from collections.abc import Iterable, Sequence


def count(number: int, one: str, several: str = "") -> str:
    return f"{number:,} {one if number == 1 else several or one + 's'}"


def as_heading(column: str) -> str:
    name = column.replace("_", " ")
    return name[0].upper() + name[1:]


def as_argument(text: object) -> str:
    """Quote a path for a command that the user will paste. cmd.exe knows no single quotes."""
    if sys.platform == "win32":
        return subprocess.list2cmdline([str(text)])
    return shlex.quote(str(text))


def some(names: Sequence[str], most: int = 5) -> str:
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest


def duration(seconds: float) -> str:
    if seconds < 100:
        return count(round(seconds), "second")
    if seconds >= 3 * 86_400:
        return f"{seconds / 86_400:.0f} days"
    return f"{seconds / 60:.0f} minutes" if seconds < 6000 else f"{seconds / 3600:.1f} hours"


def aligned(rows: Iterable[tuple[str, str]]) -> str:
    rows = list(rows)
    width = max((len(name) for name, _ in rows), default=0) + 2
    return "\n".join(f"{name:<{width}}{value}" for name, value in rows)
