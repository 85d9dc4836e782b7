"""Qualtrics writes each column's wording below the header, and in CSV its import id too.

It also exports the researcher's own previews among people's responses.
"""

import re

import pandas as pd

from studyapp.folder.spelling import column_key, label_key
from studyapp.folder.tables.limits import Row

IMPORT_ID = re.compile(r"""\{\s*["']?ImportId["']?\s*:""", re.IGNORECASE)
#: Its own columns, whose wording is their name with spaces.
OWN_COLUMNS = {"startdate", "enddate", "recordeddate", "responseid"}
#: The older export numbers these, and gives their names only in the row of wording.
OLDER_NAMES = {"v1": "responseid", "v7": "status"}
#: What `Status` holds for a preview or a generated test, in words and as a code.
NOT_PEOPLE = {
    *("1", "survey preview"),
    *("2", "survey test"),
    *("9", "survey preview spam"),
    *("17", "offline survey preview"),
}


def without_qualtrics_headers(header: list[str], body: list[Row]) -> list[Row]:
    """Drop Qualtrics' rows of wording and import ids, also where joined exports repeat them."""
    own = {place: key for place, key in enumerate(map(_key, header)) if key in OWN_COLUMNS}

    def is_wording(cells: list[str]) -> bool:
        return any(column_key(cells[p]) == key for p, key in own.items() if p < len(cells))

    def is_ids(cells: list[str]) -> bool:
        return bool(IMPORT_ID.match(next(filter(None, cells), "")))

    if not any(is_ids(cells) or is_wording(cells) for _, cells in body[:2]):
        return body
    # The wording is known by its place too, since an account in another language translates it.
    wording = body[0][1] if len(body) > 1 and is_ids(body[1][1]) else None
    return [row for row in body if not (row[1] == wording or is_ids(row[1]) or is_wording(row[1]))]


def previews(table: pd.DataFrame) -> dict[str, pd.Series]:
    """Map each column that marks Qualtrics' previews and tests to whether it marks each row.

    Another tool's `Status` of 1 means something else, so the ids must be Qualtrics' own.
    """
    columns = {_key(str(name)): column for name, column in table.items()}
    if "responseid" not in columns or not columns["responseid"].str.startswith("R_").any():
        return {}
    marks = {"status": NOT_PEOPLE, "distributionchannel": {"preview", "test"}}
    return {
        str(columns[key].name): columns[key].map(label_key).isin(values)
        for key, values in marks.items()
        if key in columns
    }


def _key(name: str) -> str:
    return OLDER_NAMES.get(column_key(name), column_key(name))
