"""payments.csv and invitations.csv: sheets that we start, and that the researcher may then edit."""

import csv
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from io import StringIO
from pathlib import Path

from studyapp.errors import StudyError
from studyapp.folder.spelling import SEPARATORS, column_key
from studyapp.storage.files import replacing

PAYMENTS, INVITATIONS = "payments.csv", "invitations.csv"


@dataclass(frozen=True)
class OwnSheet:
    path: Path
    text: str
    separator: str
    header: list[str]

    def rows(self) -> list[list[str]]:
        """Return the cells of every line, the header and any title included."""
        return list(csv.reader(StringIO(self.text, newline=""), delimiter=self.separator))

    def add(self, rows: Sequence[Mapping[str, object]]) -> None:
        if rows or not self.path.exists():
            start = self.text if self.text.endswith(("\n", "\r")) else self.text + "\r\n"
            self.write(start, ([row.get(name, "") for name in self.header] for row in rows))

    def write(self, start: str, rows: Iterable[Iterable[object]] = ()) -> None:
        with replacing(self.path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
            file.write(start)
            csv.writer(file, delimiter=self.separator).writerows(rows)


def open_sheet(path: Path, columns: Sequence[str], needed: int) -> OwnSheet:
    """Read a sheet, which must have the first `needed` of `columns`, or start one with them all."""
    try:
        text = path.read_bytes().decode("utf-8") if path.is_file() else ""
    except UnicodeDecodeError:
        raise StudyError(f"{path} is not UTF-8 text. Save it as CSV UTF-8.") from None
    text = text if text.strip() else ",".join(columns)
    for separator in SEPARATORS:
        for cells in csv.reader(text.lstrip("\ufeff").splitlines()[:50], delimiter=separator):
            if set(columns[:needed]) <= set(header := [column_key(cell) for cell in cells]):
                return OwnSheet(path, text, separator, header)
    raise StudyError(f"{path} must keep its columns {', '.join(columns[:needed])}. Put them back.")


def set_aside(folder: Path) -> list[str]:
    """Move an earlier study's sheets into backups/, and return a note for each."""
    notes = []
    for path in filter(Path.is_file, (folder / PAYMENTS, folder / INVITATIONS)):
        backup = folder / "backups" / f"{datetime.now(UTC):%Y-%m-%d-%H%M%S-%f}-{path.name}"
        backup.parent.mkdir(exist_ok=True)
        notes.append(f"{path.name} was an earlier study's, and is now {path.rename(backup)}.")
    return notes
