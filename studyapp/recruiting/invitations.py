"""Single-use links, for a study that is not open to all."""

import math
from pathlib import Path

from studyapp.design.published import Published
from studyapp.models import Invitation
from studyapp.storage.files import replacing

INVITATIONS = "invitations.csv"
MOST_INVITATIONS = 100_000


def invite(study: Published, total: int | None) -> int:
    """Raise the number of invitations to `total`, or at first to just enough."""
    terms, have = study.terms, Invitation.objects.count()
    total = total or have or math.ceil(terms.sittings / (terms.sittings_per_person or 1))
    Invitation.objects.bulk_create([Invitation() for _ in range(total - have)], batch_size=500)
    return max(total, have)


def write_invitations(study: Published, folder: Path) -> Path:
    codes = Invitation.objects.order_by("pk").values_list("code", flat=True)
    rows = [f"{code},{study.offer.entry_url}?participant={code}\n" for code in codes]
    with replacing(folder / INVITATIONS) as draft:
        draft.write_text("participant,url\n" + "".join(rows), encoding="utf-8")
    return folder / INVITATIONS
