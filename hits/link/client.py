"""Recruiting by a link that the researcher hands out, with payment made elsewhere."""

import re
import unicodedata
from collections.abc import Callable, Mapping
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
    Status,
    Submission,
)

LONGEST_ID = 64
#: Besides letters, marks and digits. The joiners are part of Persian and Indic spelling.
ID_SIGNS = "_.@+=:- '’·・\u200c\u200d"
PLACEHOLDER = re.compile(r"\{([^{}]*)\}")


class Link:
    """The `Platform` for a link that the researcher hands out. It moves no money.

    `return_url` is where finishers go; `{participant}` and `{code}` in it are filled in.

    >>> Link().arrival({"participant": " ana "}).worker
    'ana'
    """

    name = "link"
    title = "a link"
    posting_names = ("link", "links")
    give_back_advice = ""
    closure = ""
    cost_is_estimate = False
    pays = False
    pays_part = True
    posts_each_list = False
    bonus_is_repeatable = False
    stop_is_final = False
    place_given_up: tuple[Status, ...] = ()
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

    def minutes_allowed(self, offer: Offer) -> int | None:
        return None

    def most_places(self, places: int) -> int | None:
        return None

    def check(self, offer: Offer) -> None:
        """Accept any `offer`: a link has no rules."""

    def arrival(self, query: Mapping[str, str]) -> Arrival:
        given = query.get("participant") or query.get("PROLIFIC_PID", "")
        worker = re.sub("[ \u00a0\u3000]+", " ", unicodedata.normalize("NFC", given).strip())
        if len(worker) > LONGEST_ID or not all(map(_fits_an_id, worker)):
            raise BadArrival(
                f"This participant ID is not valid: it can have up to {LONGEST_ID} letters, "
                "digits, spaces and the signs _ . @ + = : - '. Please check it, or open the link "
                "that you were sent."
            )
        return Arrival(worker)

    def hand_back(self, offer: Offer, arrival: Arrival, *, finished: bool) -> HandBack:
        if not finished:
            return HandBack()
        values = {"participant": arrival.worker, "code": offer.completion_code}
        url = PLACEHOLDER.sub(lambda found: quote(values[found[1]], safe=""), self._return_url)
        return HandBack(code=offer.completion_code, url=url)

    def confirm(self, arrival: Arrival) -> None:
        """Accept any `arrival`: there is no platform to ask."""

    def check_access(self) -> None:
        """Do nothing: a link needs no credentials."""

    def quoted_fee(self, amount: int) -> int | None:
        return None

    def balance(self) -> Balance | None:
        return None

    def postings(self, offer: Offer, known: Mapping[str, str] | None = None) -> list[Posting]:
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

    def send_bonus(self, bonus: Bonus, before_paying: Callable[[Cost], None] | None = None) -> None:
        _refuse()


def _fits_an_id(character: str) -> bool:
    return character in ID_SIGNS or unicodedata.category(character)[0] in "LMN"


def _refuse() -> NoReturn:
    raise Refused("A link has no postings and moves no money: hand it out and pay people yourself.")
