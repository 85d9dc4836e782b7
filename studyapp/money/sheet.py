"""Paying people who came by link: the ledger hands the researcher a sheet, in numbered batches.

The sheet is the researcher's own record. Rows are only added to it, in whatever columns and
separator they have since given it.
"""

import csv
from collections import defaultdict
from collections.abc import Iterable
from io import StringIO
from pathlib import Path

from django.db import transaction
from django.db.models import Sum

from analysis.spreadsheet import escaped, restore_text, unescaped
from hits import amount, cents
from studyapp.design.draft import digest
from studyapp.design.published import Published
from studyapp.errors import StudyError
from studyapp.folder.spelling import column_key
from studyapp.folder.tables import read_table
from studyapp.folder.tables.delimited import SEPARATORS
from studyapp.models import Attempt, Payment
from studyapp.money import ledger
from studyapp.money.owed import Due, earned
from studyapp.storage.files import replacing

SHEET, ERASED = "payments.csv", "(erased)"
COLUMNS = ("batch", "participant", "amount", "currency")
#: A batch's number, who is paid, and how many cents.
Row = tuple[int, str, int]


def sheet_line(key: str, attempt: Attempt | None, pay: int, batch: int) -> Payment:
    kind, paid = Payment.Kind.SHEET, Payment.State.PAID
    return Payment(key=key, attempt=attempt, kind=kind, amount=pay, fee=0, state=paid, batch=batch)


@transaction.atomic
def record_batch(study: Published, dues: list[Due]) -> int:
    batch = ledger.last_batch() + 1
    lines = [
        sheet_line(ledger.bonus_key(d.attempt, d.after), d.attempt, d.amount, batch) for d in dues
    ]
    Payment.objects.bulk_create(lines, batch_size=500)
    ledger.keep_paid_bonuses(study)
    return batch


def sheet_text(path: Path) -> str:
    try:
        return path.read_bytes().decode("utf-8") if path.is_file() else ""
    except UnicodeDecodeError:
        raise StudyError(f"{path} is not UTF-8 text. Save it as CSV UTF-8.") from None


def layout(path: Path, text: str) -> tuple[str, list[str]]:
    """The separator and the header."""
    for separator in SEPARATORS:
        for cells in csv.reader(text.lstrip("\ufeff").splitlines()[:50], delimiter=separator):
            if set(COLUMNS[:3]) <= set(names := [column_key(cell) for cell in cells]):
                return separator, names
    raise StudyError(f"{path} must keep its columns batch, participant and amount. Put them back.")


def listed_rows(path: Path) -> list[Row]:
    if not (text := sheet_text(path)).strip():
        return []
    layout(path, text)
    table, rows = restore_text(read_table(path, expect=COLUMNS)), []
    for line, batch, worker, pay in table[list(COLUMNS[:3])].itertuples():
        # Any other row is the researcher's own, such as a total.
        if batch.isdecimal():
            try:
                rows.append((int(batch), worker, cents(pay)))
            except ValueError as error:
                raise StudyError(f"{path}: line {line}: {error}") from None
    return rows


def learn_lost_batches(study: Published, folder: Path) -> list[int]:
    """Put into the ledger the sheet's later batches, which a restored backup does not know."""
    last = ledger.last_batch()
    rows = sorted(row for row in listed_rows(folder / SHEET) if row[0] > last)
    if rows:
        with transaction.atomic():
            Payment.objects.bulk_create(lines_for(study, rows), batch_size=500)
            ledger.keep_paid_bonuses(study)
    return sorted({batch for batch, *_ in rows})


def lines_for(study: Published, rows: list[Row]) -> Iterable[Payment]:
    """Set each row against that person's attempts in order, with any rest on the last."""
    theirs, terms = defaultdict(list), study.terms
    attempts = Attempt.objects.select_related("participant").order_by("pk")
    for attempt in attempts.annotate(paid=Sum("payments__amount", default=0)):
        theirs[attempt.participant.worker].append(attempt)
    for number, (batch, worker, left) in enumerate(rows):
        for attempt in theirs[worker]:
            is_last = attempt is theirs[worker][-1]
            share = left if is_last else min(left, earned(attempt, terms) - attempt.paid)
            if share > 0:
                yield sheet_line(ledger.bonus_key(attempt, attempt.paid), attempt, share, batch)
                attempt.paid, left = attempt.paid + share, left - share
        if left:
            yield sheet_line(digest(["listed", batch, number]), None, left, batch)


def add_batches(study: Published, folder: Path) -> Path:
    """Add the ledger's batches that come after the sheet's last, one row for each person."""
    path = folder / SHEET
    last = max((batch for batch, *_ in listed_rows(path)), default=0)
    text = sheet_text(path) if sheet_text(path).strip() else ",".join(COLUMNS) + "\r\n"
    separator, header = layout(path, text)
    keys = ("batch", "attempt__participant__worker")
    lines = Payment.objects.filter(batch__gt=last).values_list(*keys).order_by(*keys)
    rows = []
    for batch, worker, pay in lines.annotate(Sum("amount")):
        values = batch, escaped(worker or ERASED), amount(pay), study.rules.pay.currency
        cells = dict(zip(COLUMNS, values, strict=True))
        rows.append([cells.get(name, "") for name in header])
    if rows or not path.exists():
        save(path, text if text.endswith(("\n", "\r")) else text + "\r\n", rows, separator)
    return path


def erase_from_sheet(folder: Path, worker: str) -> bool:
    path = folder / SHEET
    if worker not in {listed for _, listed, _ in listed_rows(path)}:
        return False
    separator, header = layout(path, text := sheet_text(path))
    rows = list(csv.reader(StringIO(text, newline=""), delimiter=separator))
    column = header.index("participant")
    for cells in rows:
        if column < len(cells) and unescaped(cells[column].strip()) == worker:
            cells[column] = ERASED
    save(path, "", rows, separator)
    return True


def save(path: Path, start: str, rows: Iterable[Iterable[object]], separator: str) -> None:
    with replacing(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        file.write(start)
        csv.writer(file, delimiter=separator).writerows(rows)
