"""When two things that people typed are the same thing."""

import re
import unicodedata

#: Any of these can stand between a table's cells.
SEPARATORS = ",\t;|"


def label_key(label: str) -> str:
    """Ignore letter case and spacing, and read a spreadsheet's `1.0` as `1`."""
    key = " ".join(unicodedata.normalize("NFKC", label).casefold().split())
    return re.sub(r"^(-?\d+)(\.0*|,00?)?(e\+00)?$", r"\1", key)


def model_folder_name(model: str, dataset: str) -> str:
    return re.sub(r"^\.|[^\w.-]", "_", f"{model}-{dataset}")


def column_key(name: str) -> str:
    """Make `Text ID`, `text-id` and `textId` all match `text_id`."""
    return re.sub(r"[\s_-]+", "", unicodedata.normalize("NFKC", name).casefold())
