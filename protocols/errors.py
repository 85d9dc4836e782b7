"""Refusing a protocol, or an answer."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager

from protocols.faults import nearest


class ProtocolError(ValueError):
    """One message that names the file, the place and the fix."""


class BadAnswer(ValueError):
    """A refusal of what a form sent, in words that are fit to show to the participant."""


@contextmanager
def in_file(source: object) -> Iterator[None]:
    """Put the name of the file `source` before any ProtocolError that the block raises."""
    try:
        yield
    except ProtocolError as error:
        raise ProtocolError(f"{source}: {error}") from None


def require_known(place: str, kind: str, name: str, known: Collection[str], fix: str) -> None:
    """Refuse a `name` that is not `known`, suggesting the nearest, or `fix` if there is none."""
    if name not in known:
        raise ProtocolError(f"{place}: unknown {kind} `{name}`; {nearest(name, known) or fix}.")


def phase_place(name: str, screen: int = 0) -> str:
    return f"[[phases]] {name}" + (f", screen {screen}" if screen else "")
