"""The explanations as an archive holds them, with or without their texts."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from explain import read_records
from studyapp.archiving.withholding import Withholder, without_folders
from studyapp.folder.study import Study
from studyapp.jobs.explaining import replacements

Line = dict[str, Any]
NAMES = ("dataset", "model", "method")
#: None of these holds a word of the text.
FIELDS = {
    *("format", *NAMES, "text_id", "spans", "parts", "labels", "gold_label", "predicted_label"),
    *("target", "confidence", "confidence_after", "scores", "std_errors", "important", "uncertain"),
    *("deleted", "label_after"),
}
#: Provenance may hold anything, so apart from numbers only these keys are kept.
PROVENANCE = {"name", "revision", "device", "forward", "precision", "output", "unit", "estimator"}
PROVENANCE |= {"fingerprint", "date", "space"}


def all_lines(study: Study, shown: Sequence[Line]) -> Sequence[Line]:
    """Return all of explanations.jsonl, or only the `shown` lines if it has changed since."""

    def identity(line: Line) -> tuple[Any, ...]:
        return tuple(line[name] for name in (*NAMES, "text_id"))

    with suppress(ValueError):
        lines = [record.model_dump(mode="json") for record in read_records(study.explanations)]
        in_file = {identity(line): line for line in lines}
        if all(in_file.get(identity(line)) == line for line in shown):
            return lines
    return shown


def public_line(line: Line, columns: Iterable[str], withhold: Withholder, with_text: bool) -> Line:
    """Return what may be published of a record. `columns` are those that the protocol uses."""
    public = {name: value for name, value in line.items() if name in FIELDS}
    public |= {name: withhold.renamed.get(line[name], line[name]) for name in NAMES}
    public["provenance"] = withhold(public_provenance(line["provenance"]))
    if with_text:
        public |= {
            name: line[name] for name in ("text", "options", "as_typed", "prose") if name in line
        }
        if used := {name: x for name, x in line.get("columns", {}).items() if name in columns}:
            public["columns"] = used
    return public


def public_provenance(provenance: Mapping[str, Any]) -> dict[str, Any]:
    public: dict[str, Any] = {}
    for key, value in provenance.items():
        if key in ("libraries", "versions") and isinstance(value, dict):
            public[key] = {name: without_folders(str(number)) for name, number in value.items()}
        elif key == "model" and isinstance(value, dict):
            public[key] = public_provenance(value)
        elif key == replacements.NOTE or isinstance(value, int | float):
            public[key] = value
        elif key in (*PROVENANCE, "model") and isinstance(value, str):
            public[key] = without_folders(value)
    return public
