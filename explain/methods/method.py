"""`Method` and `Option`: the facts that the registry holds about each method."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from explain import arguments
from explain.classifiers.base import Need
from explain.game import Scores


@dataclass(frozen=True)
class Option:
    """A whole number within bounds, or one of `choices`."""

    name: str
    default: int | str
    description: str
    least: int = 1
    most: int = 100_000
    choices: tuple[str, ...] = ()
    # Its key and its lower bound in study.toml, where they differ.
    study_key: str | None = None
    study_least: int | None = None

    @property
    def key(self) -> str:
        return self.study_key or self.name

    def checked(self, value: Any) -> int | str:
        if value is None:
            return self.default
        if self.choices:
            return arguments.one_of(self.name, value, self.choices)
        return arguments.whole(self.name, value, self.least, self.most)


@dataclass(frozen=True)
class Method:
    """One way to score words, with its options and what it needs of a model.

    `score` takes the game, `internals` if it `needs` any, `rng` if `seeded`, and its options.
    """

    name: str
    label: str
    summary: str
    score: Callable[..., Scores]
    # About how many whole texts go through the model, given the words and the options.
    cost: Callable[..., float]
    options: tuple[Option, ...] = ()
    needs: Need | None = None
    # A seeded method averages many deletions, which may therefore run in bf16 or int8.
    seeded: bool = False
    # Without a sign there are no uncertain words.
    signed: bool = True
    # A control is told how many words to show of each kind, and knows nothing of the model.
    control: bool = False

    def settings(self, given: dict[str, Any]) -> dict[str, Any]:
        return {option.name: option.checked(given.get(option.name)) for option in self.options}
