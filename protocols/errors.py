"""Refusing a protocol."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager

from protocols.faults import nearest


class ProtocolError(ValueError):
    """One message that names the file, the place and the fix."""


@contextmanager
def in_file(source: object) -> Iterator[None]:
    try:
        yield
    except ProtocolError as error:
        raise ProtocolError(f"{source}: {error}") from None


def require_known(place: str, kind: str, name: str, known: Collection[str], fix: str) -> None:
    """`fix` is the advice where there is no name to suggest."""
    if name not in known:
        raise ProtocolError(f"{place}: unknown {kind} `{name}`; {nearest(name, known) or fix}.")


def phase_place(name: str, screen: int = 0) -> str:
    return f"[[phases]] {name}" + (f", screen {screen}" if screen else "")
