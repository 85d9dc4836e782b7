"""Qualtrics writes each column's wording below the header, and in CSV its import id too."""

import re

from studyapp.folder.spelling import column_key
from studyapp.folder.tables.limits import Row

IMPORT_ID = re.compile(r'\{\s*"?ImportId"?\s*:', re.IGNORECASE)
#: Its own columns, whose wording is their name with spaces.
OWN_COLUMNS = {"startdate", "enddate", "recordeddate", "responseid"}


def without_qualtrics_headers(header: list[str], body: list[Row]) -> list[Row]:
    """Exports joined end to end have them more than once."""
    own = [place for place, name in enumerate(header) if column_key(name) in OWN_COLUMNS]

    def is_wording(cells: list[str]) -> bool:
        return any(column_key(cells[p]) == column_key(header[p]) for p in own if p < len(cells))

    def is_ids(cells: list[str]) -> bool:
        return bool(IMPORT_ID.match(next(filter(None, cells), "")))

    if not any(is_ids(cells) or is_wording(cells) for _, cells in body[:2]):
        return body
    # The wording is known by its place too, since an account in another language translates it.
    wording = body[0][1] if len(body) > 1 and is_ids(body[1][1]) else None
    return [row for row in body if not (row[1] == wording or is_ids(row[1]) or is_wording(row[1]))]
