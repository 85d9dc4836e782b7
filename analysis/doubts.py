"""Warnings about a table that can be read, but perhaps not as its author meant."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager


class DoubtfulAnswers(UserWarning):
    """The message names the value, and says how it was read."""


def doubt(message: str) -> None:
    warnings.warn(message, DoubtfulAnswers, stacklevel=2)


@contextmanager
def doubts_to(tell: Callable[[str], object]) -> Iterator[None]:
    """Pass each warning's message to `tell` once, even if the block ends in an error."""
    with warnings.catch_warnings(record=True, action="always", category=DoubtfulAnswers) as caught:
        try:
            yield
        finally:
            for message in dict.fromkeys(str(warning.message) for warning in caught or ()):
                tell(message)
