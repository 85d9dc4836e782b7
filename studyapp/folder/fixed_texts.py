"""The rows that a protocol's `texts` phases give to everyone."""

from collections import Counter

from protocols.errors import phase_place
from studyapp.errors import StudyError
from studyapp.folder.columns import Table, read_test_table
from studyapp.folder.options import ItemKey
from studyapp.folder.study import Study


def fixed_texts(study: Study, table: Table) -> dict[ItemKey, str]:
    """Map each item that a `texts` phase takes to that phase's name, in the table's order."""
    found: dict[ItemKey, str] = {}
    for phase in study.protocol.phases if study.protocol else ():
        if not phase.texts:
            continue
        place = f"{study.path(study.file.study.protocol or '')}: {phase_place(phase.name)}"
        items = [item for item, row in table.rows.items() if table.holds(row.cells, phase.texts)]
        if not items:
            wanted = " and ".join(f"{cell!r} in `{column}`" for column, cell in phase.texts.items())
            raise StudyError(
                f"{place} texts: no row of {table.path} has {wanted}. Spell it exactly as the "
                "table does, or mark the rows there."
            )
        if taken := [item for item in items if item in found]:
            raise StudyError(
                f"{place} texts: line {table.rows[taken[0]].line} of {table.path} already belongs "
                f"to the phase `{found[taken[0]]}`. To show its texts again, use `repeat`."
            )
        found |= dict.fromkeys(items, phase.name)
    return dict(sorted(found.items(), key=lambda pair: table.rows[pair[0]].line))


def count_fixed_texts(study: Study) -> dict[str, dict[str, int]]:
    """Count each `texts` phase's rows, by dataset and then by phase. This loads no model."""
    if not (study.protocol and any(phase.texts for phase in study.protocol.phases)):
        return {}
    return {
        name: dict(Counter(fixed_texts(study, read_test_table(study, name)).values()))
        for name in study.file.datasets
    }
