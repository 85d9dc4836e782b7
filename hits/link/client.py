"""Recruiting by a link that the researcher hands out, with payment made elsewhere."""

import re
from collections.abc import Mapping
from typing import NoReturn
from urllib.parse import quote

from hits.addresses import origin
from hits.platform import (
    Arrival,
    BadArrival,
    Balance,
    Bonus,
    Cost,
    HandBack,
    Offer,
    Posting,
    Refused,
    Submission,
)

PARTICIPANT = re.compile(r"[\w.@+=:-]{0,64}")
PLACEHOLDER = re.compile(r"\{([^{}]*)\}")


class Link:
    """`return_url` is where finishers go; `{participant}` and `{code}` in it are filled in."""

    name = "link"
    pays = False
    pays_part = True
    posts_each_list = False
    bonus_is_repeatable = False
    frame_ancestors: tuple[str, ...] = ()
    form_actions: tuple[str, ...] = ()

    def __init__(self, return_url: str | None = None) -> None:
        if return_url and PLACEHOLDER.search(origin(return_url)):
            raise ValueError("return_url cannot have a placeholder in its host: move it after.")
        for name in PLACEHOLDER.findall(return_url or ""):
            if name not in ("participant", "code"):
                raise ValueError(
                    f"return_url holds {{{name}}}, but only {{participant}} and {{code}} "
                    "are filled in."
                )
        self._return_url = return_url or ""

    def cost(self, reward: int, places: int) -> Cost:
        return Cost(reward * places, 0)

    def bonus_cost(self, amount: int) -> Cost:
        return Cost(amount, 0)

    def hourly_floor(self, currency: str) -> int | None:
        return None

    def check(self, offer: Offer) -> None:
        """Any offer will do."""

    def arrival(self, query: Mapping[str, str]) -> Arrival:
        worker = query.get("participant", "").strip()
        if not PARTICIPANT.fullmatch(worker):
            raise BadArrival(
                "The participant ID in this link is not valid: it can have up to 64 letters, "
                "digits and the signs _ . @ + = : -. Please open the link that you were sent."
            )
        return Arrival(worker)

    def hand_back(self, offer: Offer, arrival: Arrival, *, finished: bool) -> HandBack:
        if not finished:
            return HandBack()
        values = {"participant": arrival.worker, "code": offer.completion_code}
        url = PLACEHOLDER.sub(lambda found: quote(values[found[1]], safe=""), self._return_url)
        return HandBack(code=offer.completion_code, url=url)

    def confirm(self, arrival: Arrival) -> None:
        """There is nobody to ask."""

    def balance(self) -> Balance | None:
        return None

    def postings(self, offer: Offer) -> list[Posting]:
        return []

    def submissions(self, posting_id: str) -> list[Submission]:
        return []

    def bonuses_paid(self, posting_id: str, submission_id: str) -> list[int]:
        return []

    def create(self, offer: Offer, key: str, places: int) -> Posting:
        _refuse()

    def open(self, posting: Posting) -> None:
        _refuse()

    def refill(self, posting: Posting) -> None:
        _refuse()

    def add_places(self, posting: Posting, total: int) -> None:
        _refuse()

    def pause(self, posting: Posting) -> None:
        _refuse()

    def close(self, posting: Posting) -> None:
        _refuse()

    def approve(self, submission_id: str) -> None:
        _refuse()

    def request_return(self, submission_id: str, reason: str) -> None:
        _refuse()

    def send_bonus(self, bonus: Bonus) -> None:
        _refuse()


def _refuse() -> NoReturn:
    raise Refused("A link has no postings and moves no money: hand it out and pay people yourself.")
