"""Whether a dataset's column holds its labels by their values or by their names."""

from collections.abc import Collection, Mapping

from protocols.codings import Coding, codings, fitting
from studyapp.errors import StudyError
from studyapp.folder.spelling import label_key


def label_coding(
    path: str, column: str, cells: Collection[str], labels: Mapping[str, str]
) -> Coding:
    """Return the look-up from a cell to its label's value.

    Where a name could be taken for a value, the cells are all values, or failing that, all names.
    """
    fits = fitting(codings(labels, label_key), cells)
    if not fits:
        raise StudyError(
            f"{path}: column `{column}` mixes the labels' values ({', '.join(labels)}) with their "
            f"names ({', '.join(labels.values())}). Write them all one way, or correct `labels` "
            "in study.toml."
        )
    return fits[0]
