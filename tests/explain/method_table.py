"""Rewrite the table of methods in docs/explanations.md: python -m tests.explain.method_table"""

import re
from pathlib import Path

from explain.methods.registry import REGISTRY, SCORING

PAGE = Path(__file__).parents[2] / "docs" / "explanations.md"
MARK = "<!-- Generated: python -m tests.explain.method_table -->\n"


def page():
    rows = ["| `method` | A word's score | Needs | Arguments |", "| --- | --- | --- | --- |"]
    for each in map(REGISTRY.get, SCORING):
        options = ", ".join(f"`{option.name}` ({option.default})" for option in each.options)
        rows.append(f"| `{each.name}` | {each.summary} | {each.needs or ''} | {options} |")
    table = MARK + "\n".join(rows) + "\n"
    return re.sub(rf"{re.escape(MARK)}(\|.*\n)*", lambda _: table, PAGE.read_text("utf-8"))


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
