"""Erasing a person whose answers came from `import_results`, and so are in no database."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from analysis import restore_text
from studyapp.errors import StudyError
from studyapp.folder.tables import read_table
from studyapp.importing.merging import with_pseudonyms
from studyapp.maintenance.forget import drop_rows, remove_report
from studyapp.results.export import KNOWN_COLUMNS
from studyapp.storage.database import SECRET
from studyapp.storage.files import remove_abandoned_drafts

PSEUDONYM = re.compile(r"p[0-9a-f]{12}")


@dataclass(frozen=True)
class ImportedRows:
    path: Path
    #: The person's id or pseudonym, as that file spells it.
    participant: str
    rows: int


def own_files(folder: Path) -> list[Path]:
    return [path for name in ("answers.csv", "annotations.csv") if (path := folder / name).exists()]


def find_imported(folder: Path, name: str, other_files: Sequence[Path]) -> list[ImportedRows]:
    """Find a person's rows, by their id in the imported table or by their pseudonym.

    Other CSV files in the folder may be tables as they were downloaded. Those are searched for
    the pseudonym alone, which only our own files hold.
    """
    named = [path.resolve() for path in (*own_files(folder), *other_files)]
    found = []
    for path in dict.fromkeys([*named, *sorted(folder.resolve().glob("*.csv"))]):
        names = {name} if path in named or PSEUDONYM.fullmatch(name) else set()
        names |= pseudonym_in(path.parent, name) | pseudonym_in(folder, name)
        if path in named or (path.is_file() and mentions(path, names)):
            found += rows_of(path, names)
    return found


def pseudonym_in(folder: Path, name: str) -> set[str]:
    """Return the pseudonym that an import into a folder gives an id, if it has made any."""
    if not (folder / SECRET).is_file():
        return set()
    return set(with_pseudonyms(pd.DataFrame({"participant": [name]}), folder)["participant"])


def mentions(path: Path, names: set[str]) -> bool:
    with path.open("rb") as file:
        return any(name.encode() in line for line in file for name in names)


def rows_of(path: Path, names: set[str]) -> list[ImportedRows]:
    if not path.stat().st_size:
        return []
    table = restore_text(read_table(path, expect=KNOWN_COLUMNS))
    if "participant" not in table or not {"answer", "q1"} & set(table):
        return []
    counts = table["participant"].value_counts()
    found = [ImportedRows(path, name, int(counts[name])) for name in names if name in counts]
    if found and path.suffix.lower() != ".csv":
        raise StudyError(f"{path}: `forget` rewrites only CSV files. Delete their rows yourself.")
    return found


def forget_imported(folder: Path, found: Sequence[ImportedRows]) -> None:
    """Erase a person's imported rows, after the report, so that a rerun can still find them."""
    for imported in found:
        remove_report(folder / "report", imported.participant)
        remove_abandoned_drafts(imported.path.parent)
        drop_rows(imported.path, imported.participant)
