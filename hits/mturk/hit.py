"""An offer, written as a HIT type and an ExternalQuestion."""

from dataclasses import dataclass
from typing import Any
from xml.etree import ElementTree

from hits.addresses import is_secure
from hits.amounts import amount
from hits.platform import Offer, Refused

DAY = 86_400
QUESTION_NAMESPACE = (
    "http://mechanicalturk.amazonaws.com/AWSMechanicalTurkDataSchemas/2006-07-14/"
    "ExternalQuestion.xsd"
)
ADULT_WARNING = " (WARNING: This HIT may contain adult content. Worker discretion is advised.)"

LOCALE = "00000000000000000071"
HITS_APPROVED = "00000000000000000040"
APPROVAL_RATE = "000000000000000000L0"
ADULT = "00000000000000000060"


@dataclass(frozen=True)
class Terms:
    """What the researcher sets for every HIT, beside the offer."""

    keywords: str
    countries: tuple[str, ...]
    min_approval_rate: int
    min_approved: int
    lifetime_days: int


def check(offer: Offer, terms: Terms) -> None:
    """Refuse an offer that breaks MTurk's limits, since botocore checks no maximum."""
    if offer.currency != "USD":
        raise Refused(f'MTurk pays only in dollars: set currency = "USD", not {offer.currency}.')
    if not is_secure(offer.entry_url):
        raise Refused(f"MTurk frames only https:// pages, and url gives {offer.entry_url}.")
    for what, value, least, most in [
        ("characters in the title", len(offer.title), 1, 128 - len(_warning(offer))),
        ("characters in the description and warning", len(_description(offer)), 1, 2000),
        ("characters of keywords", len(terms.keywords), 0, 1000),
        ("minutes for an assignment", offer.lease_minutes, 1, 365 * 24 * 60),
        ("days of lifetime", terms.lifetime_days, 1, 365),
        ("countries", len(terms.countries), 0, 30),
        ("percent as the least approval rate", terms.min_approval_rate, 0, 100),
    ]:
        if not least <= value <= most:
            raise Refused(f"MTurk takes {least} to {most} {what} here; this study has {value}.")
    for country in terms.countries:
        if len(country) != 2:
            raise Refused(f"MTurk names a country by two letters, such as US, not {country!r}.")


def hit_type(offer: Offer, terms: Terms) -> dict[str, Any]:
    return {
        "Title": offer.title + _warning(offer),
        "Description": _description(offer),
        "Keywords": terms.keywords,
        "Reward": amount(offer.reward),
        "AssignmentDurationInSeconds": offer.lease_minutes * 60,
        "AutoApprovalDelayInSeconds": 7 * DAY,
        "QualificationRequirements": _qualifications(offer, terms),
    }


def question(offer: Offer) -> str:
    root = ElementTree.Element("ExternalQuestion", xmlns=QUESTION_NAMESPACE)
    ElementTree.SubElement(root, "ExternalURL").text = offer.entry_url
    ElementTree.SubElement(root, "FrameHeight").text = "0"
    return ElementTree.tostring(root, encoding="unicode")


def _warning(offer: Offer) -> str:
    return ADULT_WARNING if offer.content_warning else ""


def _description(offer: Offer) -> str:
    return f"{offer.description} {offer.content_warning}".strip()


def _qualifications(offer: Offer, terms: Terms) -> list[dict[str, Any]]:
    def rule(type_id: str, comparator: str, **values: Any) -> dict[str, Any]:
        return {"QualificationTypeId": type_id, "Comparator": comparator, **values}

    rules = [
        rule(type_id, "GreaterThanOrEqualTo", IntegerValues=[least])
        for type_id, least in [
            (APPROVAL_RATE, terms.min_approval_rate),
            (HITS_APPROVED, terms.min_approved),
        ]
        if least
    ]
    if terms.countries:
        rules.append(rule(LOCALE, "In", LocaleValues=[{"Country": c} for c in terms.countries]))
    if offer.content_warning:
        rules.append(rule(ADULT, "EqualTo", IntegerValues=[1], ActionsGuarded="PreviewAndAccept"))
    return rules
