"""Comparing labels and column names, whatever their letter case or spacing."""

import re
import unicodedata
from collections.abc import Sequence

#: Any of these can stand between a table's cells.
SEPARATORS = ",\t;|"


def label_key(label: str) -> str:
    """Ignore letter case and spacing, and read a spreadsheet's `1.0` as `1`."""
    key = " ".join(unicodedata.normalize("NFKC", label).casefold().split())
    return re.sub(r"^(-?\d+)(\.0*|,00?)?(e\+00)?$", r"\1", key)


def model_folder_name(model: str, dataset: str) -> str:
    return re.sub(r"^\.|[^\w.-]", "_", f"{model}-{dataset}")


def column_key(name: str) -> str:
    """Make `Text ID`, `text-id` and `textId` all match `text_id`, but not `Q1_11` `Q11_1`."""
    spaced = re.sub(r"[\s_-]+", "_", unicodedata.normalize("NFKC", name).casefold())
    return re.sub(r"(?<!\d)_|_(?!\d)", "", spaced)


def columns_named(name: str, header: Sequence[str]) -> list[str]:
    """Return the columns with exactly this name or, failing that, another spelling of it."""
    key = column_key(name)
    return [c for c in header if c == name] or [c for c in header if column_key(c) == key]
