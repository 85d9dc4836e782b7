"""Recruit and pay people through one `Platform` protocol: a link, Prolific or MTurk."""

from hits.amounts import amount, cents, money
from hits.exports.reader import Export, is_export, read_export
from hits.link.client import Link
from hits.mturk.answers import read_answers
from hits.mturk.client import MTurk
from hits.platform import (
    Arrival,
    BadArrival,
    Balance,
    Bonus,
    Cost,
    HandBack,
    NoSubmission,
    Offer,
    OutcomeUnknown,
    Pending,
    Platform,
    PlatformError,
    Posting,
    PostingState,
    Refused,
    Status,
    Submission,
    Unavailable,
)
from hits.prolific.client import Prolific

__all__ = [
    "Arrival",
    "BadArrival",
    "Balance",
    "Bonus",
    "Cost",
    "Export",
    "HandBack",
    "Link",
    "MTurk",
    "NoSubmission",
    "Offer",
    "OutcomeUnknown",
    "Pending",
    "Platform",
    "PlatformError",
    "Posting",
    "PostingState",
    "Prolific",
    "Refused",
    "Status",
    "Submission",
    "Unavailable",
    "amount",
    "cents",
    "is_export",
    "money",
    "read_answers",
    "read_export",
]
