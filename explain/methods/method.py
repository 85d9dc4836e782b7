"""`Method` and `Option`: the facts that the registry holds about each method."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from explain import arguments
from explain.classifiers.base import Need


@dataclass(frozen=True)
class Option:
    """A whole number within bounds, one of `choices`, a text, or a table of named texts."""

    name: str
    default: int | str | dict[str, str]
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

    def checked(self, value: Any) -> Any:
        if value is None:
            return self.default
        if self.choices:
            return arguments.one_of(self.name, value, self.choices)
        if isinstance(self.default, int):
            return arguments.whole(self.name, value, self.least, self.most)
        if isinstance(self.default, str):
            return arguments.wording(self.name, value)
        if not isinstance(value, Mapping):
            raise ValueError(f"{self.name} must give each name its text, not {value!r}")
        return {name: arguments.wording(f"{self.name}.{name}", x) for name, x in value.items()}


@dataclass(frozen=True)
class Method:
    """One way to explain, with its options and what it needs of a model.

    To score words, `run` takes the game, `internals` if it `needs` any, `rng` if `seeded`, and its
    options, and returns `Scores`. `in_prose`, it takes a `Prediction`, `labelled` if it
    `needs_labelled`, and its options, and returns `Prose`.
    """

    name: str
    label: str
    summary: str
    run: Callable[..., Any]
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
    in_prose: bool = False
    needs_labelled: bool = False
    # The option that names the variants, METHOD:NAME, and the option whose value each replaces.
    variants: tuple[str, str] | None = None

    def settings(self, given: dict[str, Any], variant: str = "") -> dict[str, Any]:
        """Return the checked options that `run` takes, for the method or one `variant` of it."""
        found = {option.name: option.checked(given.get(option.name)) for option in self.options}
        if self.variants:
            table, replaced = self.variants
            named = found.pop(table)
            if variant and variant not in named:
                raise ValueError(
                    f'{self.name}:{variant} needs {table} = {{ {variant} = "..." }}'
                    + (f"; it has only {', '.join(named)}" if named else "")
                )
            found[replaced] = named[variant] if variant else found[replaced]
        return found
