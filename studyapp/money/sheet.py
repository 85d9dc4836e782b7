"""Paying people who came by link: the ledger hands the researcher a sheet, in numbered batches."""

from pathlib import Path

import pandas as pd
from django.db import transaction
from django.db.models import Sum

from analysis import write_csv
from hits import amount
from studyapp.design.published import Published
from studyapp.models import Payment
from studyapp.money.ledger import bonus_key, last_batch
from studyapp.money.owed import Due
from studyapp.storage.files import replacing

SHEET = "payments.csv"


@transaction.atomic
def record_batch(dues: list[Due]) -> int:
    batch = last_batch() + 1
    lines = [
        Payment(
            key=bonus_key(due.attempt, due.after),
            attempt=due.attempt,
            kind=due.kind,
            amount=due.amount,
            fee=0,
            state=Payment.State.PAID,
            batch=batch,
        )
        for due in dues
    ]
    Payment.objects.bulk_create(lines, batch_size=500)
    return batch


def write_sheet(study: Published, folder: Path) -> Path:
    """Every batch so far, one row for each person in it."""
    keys = ("batch", "attempt__participant__worker")
    lines = Payment.objects.filter(kind=Payment.Kind.SHEET).values_list(*keys).order_by(*keys)
    table = pd.DataFrame(
        [
            (batch, worker or "(erased)", amount(cents), study.rules.pay.currency)
            for batch, worker, cents in lines.annotate(Sum("amount"))
        ],
        columns=["batch", "participant", "amount", "currency"],
    )
    with replacing(folder / SHEET) as draft:
        write_csv(table, draft)
    return folder / SHEET
