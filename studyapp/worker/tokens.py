"""The signed token that names an attempt in its URL, since a framed page can keep no cookie."""

from datetime import timedelta

from django.core import signing

from studyapp.models import Attempt
from studyapp.worker import refusals
from studyapp.worker.refusals import TurnedAway

#: Longer than the longest lease. The entry link always gives a new token.
LIFETIME = timedelta(days=14)


def signer() -> signing.TimestampSigner:
    return signing.TimestampSigner(salt="attempt", sep=".")


def token_for(attempt: Attempt) -> str:
    return signer().sign(attempt.key)


def attempt_named(token: str) -> Attempt:
    try:
        key = signer().unsign(token, max_age=LIFETIME)
        return Attempt.objects.select_related("sitting", "participant").get(key=key)
    except signing.SignatureExpired:
        raise TurnedAway(refusals.EXPIRED) from None
    except (signing.BadSignature, Attempt.DoesNotExist):
        raise TurnedAway(refusals.FORGED) from None
