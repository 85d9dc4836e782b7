"""Single-use links, for a study that is not open to all."""

import math
from pathlib import Path

from studyapp.design.published import Published
from studyapp.models import Attempt, Invitation
from studyapp.sittings import leases
from studyapp.storage.files import replacing
from studyapp.words import count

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


def invitations_advice(study: Published) -> list[str]:
    terms = study.terms
    if not terms.by_invitation:
        return []
    each, have = terms.sittings_per_person or 1, Invitation.objects.count()
    used = Attempt.objects.exclude(consent=None).values("participant").distinct().count()
    unused, free = max(have - used, 0), leases.free().count()
    if (short := math.ceil(free / each) - unused) <= 0:
        return []
    return [
        f"{count(unused, 'invitation is', 'invitations are')} unused, for "
        f"{count(free, 'open place')}. `secondguess publish --yes --invitations {have + short}` "
        "makes enough."
    ]
