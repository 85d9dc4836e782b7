"""Rewrite the key tables in docs/study-file.md: python -m tests.studyapp.folder.key_tables"""

import json
from pathlib import Path

from studyapp.folder.faults import tables
from studyapp.folder.study import StudyFile

PAGE = Path(__file__).parents[3] / "docs" / "study-file.md"
MARK = "<!-- Generated from here on: python -m tests.studyapp.folder.key_tables -->\n"


def toml(value):
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{key} = {toml(each)}" for key, each in value.items()) + " }"
    return json.dumps(value, ensure_ascii=False)


def page():
    lines = []
    for heading, section in tables(StudyFile).items():
        defaults = section().model_dump(mode="json", exclude_none=True)
        lines += ["", f"## `{heading}`", "", "| Key | Default | Meaning |", "| --- | --- | --- |"]
        for key, field in section.model_fields.items():
            default = defaults.get(key, "")
            shown = "" if default in ("", {}, []) else f"`{toml(default)}`"
            lines.append(f"| `{key}` | {shown} | {field.description or ''} |")
    return PAGE.read_text(encoding="utf-8").split(MARK)[0] + MARK + "\n".join(lines) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
