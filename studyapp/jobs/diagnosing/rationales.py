"""The words that people marked in a dataset's test texts."""

from explain.rationales import marked_units
from explain.text import clean_parts
from studyapp.errors import StudyError
from studyapp.folder.columns import read_test_table
from studyapp.folder.study import Study
from studyapp.jobs.explaining.drawing import Candidate


def read_marks(study: Study, dataset: str, texts: list[Candidate]) -> dict[str, list[bool]]:
    """Map each text's id to one boolean a word. Texts with no marked word are left out."""
    if (column := study.file.datasets[dataset].rationale_column) is None:
        return {}
    table, units, by_id = read_test_table(study, dataset), study.file.explain.units, {}
    for example in texts:
        if not (cell := table.cells(example.raw, [column])[column]):
            continue
        try:
            marks = marked_units(clean_parts(example.raw), example.text, cell, units)
        except ValueError as error:
            line = table.rows[example.raw].line
            raise StudyError(f"{table.path}: line {line}, column `{column}`: {error}.") from None
        if any(marks):
            by_id[example.id] = marks
    return by_id
