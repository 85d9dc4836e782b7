"""What every table of study.toml and protocol.toml has in common."""

import re
from collections.abc import Collection
from types import UnionType
from typing import Any, Literal, Union, get_args, get_origin

from pydantic import BaseModel, ConfigDict, model_validator
from pydantic_core import PydanticCustomError


class Section(BaseModel):
    """A TOML table. Letter case does not matter in its keys or its listed choices."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True
    )

    @classmethod
    def keys_taken(cls) -> list[str]:
        """List the keys to suggest in place of an unknown one."""
        return list(cls.model_fields)

    @model_validator(mode="before")
    @classmethod
    def _respell(cls, table: Any) -> Any:
        if not isinstance(table, dict):
            return table
        keys = {}
        for typed, value in table.items():
            key = respelled(typed)
            if key not in cls.model_fields:
                context = {"key": typed, "known": cls.keys_taken()}
                raise PydanticCustomError("unknown_key", "unknown key {key}", context)
            if key in keys:
                raise ValueError(f"`{key}` is given twice; keep one")
            annotation = cls.model_fields[key].annotation
            if isinstance(value, bool) and {int, float} & {annotation, *get_args(annotation)}:
                raise ValueError(f"`{key}` takes a number, not true or false")
            keys[key] = _lower_choices(value, annotation)
        return keys


def respelled(typed: str) -> str:
    """Return a key as the code spells it: in lower case, with _ for spaces and hyphens."""
    return re.sub(r"[\s-]+", "_", typed.strip().lower())


def one_of(typed: str, names: Collection[str]) -> str:
    """Return the one of `names` that was `typed`, in any letter case, or refuse it."""
    if respelled(typed) not in names:
        *most, last = map(repr, names)
        raise ValueError(f"should be {', '.join(most)} or {last}")
    return respelled(typed)


def _lower_choices(value: Any, annotation: Any) -> Any:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Literal and isinstance(value, str):
        return value.strip().lower()
    if origin is list and isinstance(value, list):
        return [_lower_choices(entry, arguments[0]) for entry in value]
    if origin in (Union, UnionType):
        return _lower_choices(value, arguments[0])
    return value
