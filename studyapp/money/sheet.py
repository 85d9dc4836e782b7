"""Paying people who came by link: the ledger hands the researcher a sheet, in numbered batches.

The sheet is the researcher's own record. Rows are only added to it, in whatever columns and
separator they have since given it.
"""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from django.db import transaction
from django.db.models import Sum

from analysis.spreadsheet import escaped, restore_text, unescaped
from hits import amount, cents
from studyapp.design.draft import digest
from studyapp.design.published import Published
from studyapp.errors import StudyError
from studyapp.folder.own_sheets import PAYMENTS, open_sheet
from studyapp.folder.spelling import label_key
from studyapp.folder.tables import read_table
from studyapp.models import Attempt, Participant, Payment
from studyapp.money import ledger
from studyapp.money.owed import Due, earned
from studyapp.words import count, some

ERASED = "(erased)"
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


def as_resaved(worker: str) -> str:
    """Return what is left of an id once a spreadsheet has read it as a number."""
    return label_key(worker).lstrip("0") if label_key(worker).isdecimal() else worker


def listed_rows(folder: Path) -> list[Row]:
    sheet, rows = open_sheet(folder / PAYMENTS, COLUMNS, 3), []
    if len(sheet.rows()) < 2:
        return []
    table = restore_text(read_table(sheet.path, expect=COLUMNS))
    for line, batch, worker, pay in table[list(COLUMNS[:3])].itertuples():
        # Any other row is the researcher's own, such as a total.
        if label_key(batch).isdecimal():
            try:
                rows.append((int(label_key(batch)), worker, cents(pay)))
            except ValueError as error:
                raise StudyError(f"{sheet.path}: line {line}: {error}") from None
    return rows


def learn_lost_batches(study: Published, folder: Path) -> list[str]:
    """Add to the ledger the sheet's batches that it lacks, as after a restore. Return notes."""
    last = ledger.last_batch()
    if not (rows := sorted(row for row in listed_rows(folder) if row[0] > last)):
        return []
    by_worker: dict[str, list[Attempt]] = defaultdict(list)
    attempts = Attempt.objects.select_related("participant").order_by("pk")
    for attempt in attempts.annotate(paid=Sum("payments__amount", default=0)):
        by_worker[attempt.participant.worker].append(attempt)
    resaved = {as_resaved(worker): worker for worker in by_worker}
    rows = [(b, w if w in by_worker else resaved.get(as_resaved(w), w), pay) for b, w, pay in rows]
    unknown = [worker for _, worker, _ in rows if worker not in by_worker]
    with transaction.atomic():
        Payment.objects.bulk_create(lines_for(study, rows, by_worker), batch_size=500)
        ledger.keep_paid_bonuses(study)
    batches = [str(batch) for batch in sorted({batch for batch, *_ in rows})]
    notes = [
        f"{PAYMENTS} lists {count(len(batches), 'batch', 'batches')} that the database had lost "
        f"({some(batches)}). Those rows now count as paid."
    ]
    if unknown:
        notes.append(
            f"{count(len(unknown), 'row')} there named nobody here ({some(unknown)}). Before you "
            "pay the next batch, see that it does not list the same people again."
        )
    return notes


def lines_for(
    study: Published, rows: list[Row], by_worker: dict[str, list[Any]]
) -> Iterable[Payment]:
    """Yield ledger lines that spread each row over the person's attempts, any rest on the last."""
    for number, (batch, worker, left) in enumerate(rows):
        for attempt in by_worker[worker]:
            is_last = attempt is by_worker[worker][-1]
            share = left if is_last else min(left, earned(attempt, study.terms) - attempt.paid)
            if share > 0:
                yield sheet_line(ledger.bonus_key(attempt, attempt.paid), attempt, share, batch)
                attempt.paid, left = attempt.paid + share, left - share
        if left:
            yield sheet_line(digest(["listed", batch, number]), None, left, batch)


def add_batches(study: Published, folder: Path) -> list[int]:
    """Add the ledger's batches that come after the sheet's last, and return their numbers."""
    last = max((batch for batch, *_ in listed_rows(folder)), default=0)
    keys = ("batch", "attempt__participant__worker")
    lines = Payment.objects.filter(batch__gt=last).values_list(*keys).order_by(*keys)
    rows = [
        (batch, escaped(worker or ERASED), amount(pay), study.rules.pay.currency)
        for batch, worker, pay in lines.annotate(Sum("amount"))
    ]
    open_sheet(folder / PAYMENTS, COLUMNS, 3).add(
        [dict(zip(COLUMNS, row, strict=True)) for row in rows]
    )
    return sorted({batch for batch, *_ in rows})


def erase_from_sheet(folder: Path, worker: str) -> bool:
    """Replace a person's id in payments.csv with "(erased)". Return whether it was there."""
    sheet, found = open_sheet(folder / PAYMENTS, COLUMNS, 3), False
    rows, column = sheet.rows(), sheet.header.index("participant")
    others = set(Participant.objects.exclude(worker=worker).values_list("worker", flat=True))
    for cells in rows:
        name = str(unescaped(cells[column].strip())) if column < len(cells) else ""
        if name and name not in others and as_resaved(name) == as_resaved(worker):
            cells[column], found = ERASED, True
    if found:
        sheet.write("", rows)
    return found
