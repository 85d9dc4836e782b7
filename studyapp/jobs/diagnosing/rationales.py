"""The words that people marked in a dataset's test texts."""

from explain.rationales import marked_units
from explain.text import clean_parts
from studyapp.errors import StudyError
from studyapp.folder.columns import read_test_table
from studyapp.folder.study import Study
from studyapp.jobs.explaining.drawing import Candidate


def read_marks(study: Study, dataset: str, texts: list[Candidate]) -> dict[str, list[bool]]:
    """By text id, one boolean a word, for each text that has a marked word within its cut."""
    if (column := study.file.datasets[dataset].rationale_column) is None:
        return {}
    table, units, found = read_test_table(study, dataset), study.file.explain.units, {}
    for each in texts:
        if not (cell := table.cells(each.raw, [column])[column]):
            continue
        try:
            marks = marked_units(clean_parts(each.raw), each.text, cell, units)
        except ValueError as error:
            line = table.rows[each.raw][0]
            raise StudyError(f"{table.path}: line {line}, column `{column}`: {error}.") from None
        if any(marks):
            found[each.id] = marks
    return found
