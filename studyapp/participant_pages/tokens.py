"""The signed token that names an attempt in its URL, since a framed page can keep no cookie."""

from datetime import timedelta

from django.core import signing
from django.urls import reverse

from studyapp.models import Attempt
from studyapp.sittings import refusals
from studyapp.sittings.refusals import TurnedAway
from studyapp.storage.statements import find

#: Longer than the longest lease. The entry link always gives a new token.
LIFETIME = timedelta(days=14)


def signer() -> signing.TimestampSigner:
    return signing.TimestampSigner(salt="attempt", sep=".")


def token_of(attempt: Attempt) -> str:
    return signer().sign(attempt.key)


def task_url(attempt: Attempt) -> str:
    return reverse("task", args=[token_of(attempt)])


def attempt_named(token: str) -> Attempt:
    try:
        key = signer().unsign(token, max_age=LIFETIME)
    except signing.SignatureExpired:
        raise TurnedAway(refusals.EXPIRED) from None
    except signing.BadSignature:
        raise TurnedAway(refusals.FORGED) from None
    if attempt := find(Attempt, joined=("sitting", "participant"), key=key):
        return attempt
    raise TurnedAway(refusals.GONE)
