"""Putting the faults of a study.toml into words."""

from typing import get_args

from pydantic import ValidationError

from protocols.faults import described, nearest, syntax
from protocols.section import Section

__all__ = ["invalid", "nearest", "syntax", "tables"]


def invalid(error: ValidationError, root: type[Section]) -> str:
    fault = error.errors()[0]
    names = [part for part in fault["loc"] if isinstance(part, str)]
    depth = 2 if names[:1] in (["datasets"], ["models"]) else 1
    if fault["type"] == "model_type" and depth == len(names) == 2:
        return f"[{names[0]}] needs a name: write [{names[0]}.NAME] above `{names[1]}`."
    if fault["type"] == "model_type" and names[::2] == ["models", "columns"]:
        return f'[models.{names[1]}] columns: give a table, as in {{ prediction = "COLUMN" }}.'
    message = described(fault, tables(root))
    if not names:
        return f"{message}."
    return f"[{'.'.join(names[:depth])}] {'.'.join(names[depth:])}".strip() + f": {message}."


def tables(root: type[Section]) -> dict[str, type[Section]]:
    """Map each table's heading in study.toml to the class that holds its keys."""
    found = {}
    for name, field in root.model_fields.items():
        named = get_args(field.annotation)
        found[f"[{name}.NAME]" if named else f"[{name}]"] = named[1] if named else field.annotation
    return found  # type: ignore[return-value]
