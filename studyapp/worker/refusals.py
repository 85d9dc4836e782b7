"""Every reason to turn someone away, in the words that they read."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Refusal:
    heading: str
    message: str
    status: int = 200
    #: Whether someone from a platform should hand their place back.
    give_back: bool = True


class TurnedAway(Exception):
    def __init__(self, refusal: Refusal) -> None:
        self.refusal = refusal


NOT_OPEN = Refusal("This study is not open yet", "Please try again later.", 503, give_back=False)
PAUSED = Refusal("This study is paused", "Thank you for coming. Please try again later.")
CLOSED = Refusal("This study has closed", "Thank you for coming. We need no more answers.")
FULL = Refusal(
    "All places are taken",
    "Thank you for coming. A place sometimes reopens, so you are welcome to try again later.",
)
SEEN = Refusal(
    "You have already seen these texts",
    "Each person may see a text only once, so we cannot give you this task. Thank you for helping.",
)
ENOUGH = Refusal(
    "You have already taken part",
    "You have done as much of this study as one person may. Thank you for helping.",
)
UNINVITED = Refusal(
    "This study is by invitation",
    "Please open the whole link from your invitation.",
    403,
    give_back=False,
)
FOREIGN = Refusal(
    "This link is for another study",
    "Please start again from the site that sent you.",
    400,
    give_back=False,
)
UNCONFIRMED = Refusal(
    "We could not check your place",
    "The site that sent you did not answer. Please reload this page in a minute.",
    503,
    give_back=False,
)
TOO_MANY = Refusal(
    "Too many people are arriving", "Please reload this page in a minute.", 429, give_back=False
)
FORGED = Refusal(
    "This link is not valid",
    "Please open the link that first brought you here. Any answers that you gave are saved.",
    403,
    give_back=False,
)
EXPIRED = Refusal(
    "This link has expired",
    "Please open the link that first brought you here. Any answers that you gave are saved.",
    403,
    give_back=False,
)
