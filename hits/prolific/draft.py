"""An offer, written as a Prolific study."""

import html
import json
import math
from typing import Any
from urllib.parse import urlsplit

from hits.addresses import is_loopback, is_secure
from hits.amounts import money
from hits.platform import Offer, Refused

HOURLY_FLOORS = {"GBP": 600, "USD": 800}
PLACEHOLDERS = "&".join(
    f"{name}={{{{%{name}%}}}}" for name in ("PROLIFIC_PID", "STUDY_ID", "SESSION_ID")
)


def check(offer: Offer, *, is_live: bool) -> None:
    if offer.currency not in HOURLY_FLOORS:
        raise Refused(f'Prolific pays in "GBP" or "USD": set currency, now {offer.currency!r}.')
    if not is_secure(offer.entry_url) or (is_live and is_loopback(offer.entry_url)):
        raise Refused(f"Prolific's participants need a public https:// url, not {offer.entry_url}.")
    if not (offer.title.strip() and offer.description.strip() and offer.minutes > 0):
        raise Refused("Prolific needs a title, a description and a time of at least a minute.")
    if offer.completion_code == offer.stop_code:
        raise Refused("Prolific needs the completion code and the stop code to differ.")
    floor = HOURLY_FLOORS[offer.currency]
    if offer.reward * 60 < floor * offer.minutes:
        raise Refused(
            f"{money(offer.reward, offer.currency)} for {offer.minutes} minutes is below "
            f"Prolific's floor of {money(floor, offer.currency)} an hour. Pay at least "
            f"{money(math.ceil(floor * offer.minutes / 60), offer.currency)} a sitting."
        )


def minutes_allowed(offer: Offer) -> int:
    least = math.ceil(2 + 2 * offer.minutes + 2 * math.sqrt(offer.minutes))
    return max(offer.lease_minutes, least)


def internal_name(offer: Offer, key: str) -> str:
    return f"secondguess {json.dumps(offer.study_key)} {key}"


def study(offer: Offer, key: str, places: int) -> dict[str, Any]:
    url = urlsplit(offer.entry_url)
    query = "&".join(filter(None, [url.query, PLACEHOLDERS]))
    paragraphs = offer.description.split("\n\n")
    body: dict[str, Any] = {
        "name": offer.title,
        "internal_name": internal_name(offer, key),
        "description": "".join(f"<p>{html.escape(p, quote=False)}</p>" for p in paragraphs),
        "external_study_url": url._replace(query=query).geturl(),
        "prolific_id_option": "url_parameters",
        "reward": offer.reward,
        "total_available_places": places,
        "estimated_completion_time": offer.minutes,
        "maximum_allowed_time": minutes_allowed(offer),
        "completion_codes": [
            {
                "code": offer.completion_code,
                "code_type": "COMPLETED",
                "actions": [{"action": "MANUALLY_REVIEW"}],
            },
            {
                "code": offer.stop_code,
                "code_type": "OTHER",
                "actions": [{"action": "REQUEST_RETURN", "return_reason": offer.return_reason}],
            },
        ],
        "study_labels": ["annotation"],
        "submissions_config": {"max_submissions_per_participant": offer.sittings_per_person or -1},
    }
    if offer.content_warning:
        # The stricter of Prolific's two kinds: derogatory words count as explicit.
        body["content_warnings"] = ["explicit"]
        body["content_warning_details"] = offer.content_warning
    return body
