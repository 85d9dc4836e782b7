"""CSV files that we begin and the researcher then keeps, in whatever columns they give them."""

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
        """Every line, the header and any title included."""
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
    """A new one has all of `columns`. The researcher must keep the first `needed`."""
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
    """Keep an earlier study's sheets from being taken for this one's, and say so."""
    notes = []
    for path in filter(Path.is_file, (folder / PAYMENTS, folder / INVITATIONS)):
        kept = folder / "backups" / f"{datetime.now(UTC):%Y-%m-%d-%H%M%S-%f}-{path.name}"
        kept.parent.mkdir(exist_ok=True)
        notes.append(f"{path.name} was an earlier study's, and is now {path.rename(kept)}.")
    return notes
