"""Single-use links, for a study that is not open to all."""

import math
import re
from dataclasses import replace
from pathlib import Path

from studyapp.design.published import Published
from studyapp.folder.own_sheets import INVITATIONS, open_sheet
from studyapp.models import Attempt, Invitation
from studyapp.money.budget import sittings_held_back
from studyapp.money.places import publish_command
from studyapp.sittings import leases
from studyapp.words import count

COLUMNS = ("participant", "url")
LINK = re.compile(r"https?://[^\s,;|\"]+/start/(?=\?participant=)")
MOST_INVITATIONS = 100_000


def invite(study: Published, total: int | None, *, has_grown: bool = False) -> int:
    """Create invitations up to `total`, and return the count.

    By default there are enough for the open places, at first and whenever the study `has_grown`.
    """
    terms, made = study.terms, Invitation.objects.count()
    enough = math.ceil((terms.sittings - sittings_held_back()) / (terms.sittings_per_person or 1))
    total = total or (enough if has_grown or not made else made)
    Invitation.objects.bulk_create([Invitation() for _ in range(total - made)], batch_size=500)
    return max(total, made)


def write_invitations(study: Published, folder: Path) -> Path:
    """Add the new invitations to the sheet, keeping the researcher's notes of who got which."""
    sheet, url = open_sheet(folder / INVITATIONS, COLUMNS, 1), study.offer.entry_url
    if (text := LINK.sub(lambda _: url, sheet.text)) != sheet.text:
        (sheet := replace(sheet, text=text)).write(text)
    listed = {cell.strip() for cells in sheet.rows() for cell in cells}
    codes = list(Invitation.objects.order_by("pk").values_list("code", flat=True))
    after = max((place + 1 for place, code in enumerate(codes) if code in listed), default=0)
    sheet.add([{"participant": c, "url": f"{url}?participant={c}"} for c in codes[after:]])
    return sheet.path


def withdraw_invitation(folder: Path, code: str) -> None:
    """Delete an invitation and its whole row of the sheet, which may name the person."""
    if Invitation.objects.filter(code=code).exists():
        sheet = open_sheet(folder / INVITATIONS, COLUMNS, 1)
        sheet.write("", (cells for cells in sheet.rows() if code not in map(str.strip, cells)))
        Invitation.objects.filter(code=code).delete()


def invitations_advice(study: Published) -> list[str]:
    terms = study.terms
    if not terms.by_invitation:
        return []
    per_person, made = terms.sittings_per_person or 1, Invitation.objects.count()
    used = Attempt.objects.exclude(consent=None).values("participant").distinct().count()
    unused, free = max(made - used, 0), leases.free().count()
    if (lacking := math.ceil(free / per_person) - unused) <= 0:
        return []
    return [
        f"{count(unused, 'invitation is', 'invitations are')} unused, for "
        f"{count(free, 'open place')}. `{publish_command(study)} --invitations {made + lacking}` "
        "makes enough."
    ]
