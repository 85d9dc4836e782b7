"""Links in a screen's prose, which lead through the server so that a click can be counted."""

from django.core import signing
from django.db import transaction

from protocols import Protocol
from studyapp.models import Attempt
from studyapp.sittings import attempts, refusals
from studyapp.sittings.refusals import TurnedAway
from studyapp.sittings.steps import SECOND_TRY, Step, current_step

#: Someone can click any number of times, and the database cannot hold any.
MOST_CLICKS = 999


def signer(attempt: Attempt) -> signing.Signer:
    return signing.Signer(salt=f"link {attempt.key}", sep=".")


def link_to(attempt: Attempt, step: Step, address: str) -> str:
    """Return the href, relative to the task's page, that counts a click and leads to `address`.

    It is signed, so the server sends nobody to an address that it did not show them itself.
    """
    return f"link/?to={signer(attempt).sign_object([step.key.removesuffix(SECOND_TRY), address])}"


@transaction.atomic
def follow_link(protocol: Protocol, attempt: Attempt, signed: str) -> str:
    """Return a link's address, and count the click unless the link's screen has been left."""
    try:
        key, address = signer(attempt).unsign_object(signed)
    except signing.BadSignature:
        raise TurnedAway(refusals.NO_SUCH_PAGE) from None
    attempt = attempts.locked(attempt)
    if not attempt.ended_at and current_step(protocol, attempt).key in (key, key + SECOND_TRY):
        attempt.clicks = min(attempt.clicks + 1, MOST_CLICKS)
        attempt.save(update_fields=["clicks"])
    return str(address)
