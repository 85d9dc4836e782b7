"""Every reason to turn someone away, in the words that they read."""

from dataclasses import dataclass, replace
from datetime import datetime

from hits import BadArrival, NoSubmission
from protocols.phrases import Phrase


@dataclass(frozen=True)
class Refusal:
    heading: str
    message: str
    status: int = 200
    #: Whether someone from a platform should hand their place back.
    give_back: bool = True
    #: Seconds after which the page asks again by itself.
    reloads_after: int = 0
    #: What was wrong with the link, said before the message.
    cause: str = ""
    #: Said after the message, but not to someone who is asked to hand their place back.
    come_back: str = ""


class TurnedAway(Exception):
    def __init__(self, refusal: Refusal) -> None:
        self.refusal = refusal


NOT_OPEN = Refusal("This study is not open yet", "Please try again later.", 503, give_back=False)
PAUSED = Refusal(
    "This study is paused", "Thank you for coming.", come_back=Phrase("Please try again later.")
)
CLOSED = Refusal("This study has closed", "Thank you for coming. We need no more answers.")
FULL = Refusal(
    "All places are taken",
    "Thank you for coming.",
    come_back=Phrase("A place sometimes reopens, so you are welcome to try again later."),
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
    "The fault is ours, not yours. Please reload this page in a minute.",
    503,
    give_back=False,
)
BUSY = Refusal(
    "We are checking your place",
    "This is taking longer than usual. The page will try again by itself in a few seconds.",
    503,
    give_back=False,
    reloads_after=3,
)
NO_SUBMISSION = Refusal(
    "This link holds no place in the study",
    "If you are the researcher and pressed Preview: this is expected, and shows that the link "
    "reaches your server. A preview makes no submission, so it is given no texts. "
    "“secondguess preview” shows every page.",
    400,
    give_back=False,
)
GONE = Refusal(
    "This task is no longer kept",
    "That is so if you declined to take part, or asked to be erased. Otherwise, please open the "
    "link that first brought you here.",
    403,
    give_back=False,
)
TIMED_OUT = Refusal(
    "Your time ran out",
    "The site that sent you has given your place up, since it was returned or not begun in time.",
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
UNREADABLE = Refusal(
    "We could not read that request",
    "It was too large, or was sent to the wrong address. Nothing was changed.",
    400,
    give_back=False,
)
NO_SUCH_PAGE = Refusal("There is no such page", "Please check the link.", 404, give_back=False)
BROKEN = Refusal(
    "Something went wrong",
    "What you just sent may not be saved. Please reload this page in a minute.",
    500,
    give_back=False,
)


def bad_arrival(error: BadArrival) -> Refusal:
    if isinstance(error, NoSubmission):
        return replace(NO_SUBMISSION, cause=str(error))
    return replace(FORGED, message=str(error), status=400)


def used_invitation(when: datetime) -> Refusal:
    return Refusal(
        "This invitation has been used",
        Phrase(
            "It was used on {day} at {time} UTC. If that was not you, please ask the researchers "
            "for a new one.",
            day=f"{when:%Y-%m-%d}",
            time=f"{when:%H:%M}",
        ),
    )
