"""The settings in study.toml that concern participants: design, pay, wording and analysis."""

import re
from typing import Annotated, Literal, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field, PlainSerializer, model_validator

import hits
from hits.registry import AllSettings, PlatformName
from hits.settings import web_address
from protocols.section import Section


def server_address(url: str) -> str:
    parts = urlsplit(web_address(url))
    path = parts.path.rstrip("/")
    is_a_page = path.endswith(("/start", "/dashboard"))
    if is_a_page or parts.query or parts.fragment or parts.username:
        raise ValueError("give the server's address alone, such as https://study.example.org")
    if not re.fullmatch(r"(/[\w~-][\w.~-]*)*", path, re.ASCII):
        raise ValueError("its path may hold only letters, digits and - _ . ~, as in /lab/study")
    return f"{parts.scheme}://{parts.netloc.lower()}{path}"


def language_code(typed: str) -> str:
    return typed.strip().lower().replace("_", "-")


Cents = Annotated[
    int,
    BeforeValidator(lambda amount: hits.cents(str(amount))),
    PlainSerializer(lambda cents: hits.amount(cents)),
    Field(ge=0),
]
Text = Annotated[str, Field(min_length=1)]
LanguageCode = Annotated[Text, AfterValidator(language_code)]


def assistance_measures(typed: object) -> tuple[str, ...] | None:
    """Read [design] assistance as a sorted tuple or None, so that equal designs hash alike."""
    names = typed if isinstance(typed, list | tuple) else [typed] if typed else []
    measures = {str(name).strip().lower() for name in names}
    if not measures <= {"pledge", "count"}:
        raise ValueError('takes "pledge", "count", or both, as in ["pledge", "count"]')
    return tuple(sorted(measures)) or None


Assistance = Annotated[tuple[str, ...] | None, BeforeValidator(assistance_measures)]


class Design(Section):
    raters: int = Field(5, ge=1, le=1000, description="People who answer each item.")
    methods: Literal["split", "crossed"] = Field(
        "split", description="`split`: each example under one method. `crossed`: under every one."
    )
    items_per_sitting: int = Field(
        1, ge=1, le=200, description="The most items that one person answers for one payment."
    )
    sittings_per_person: int | None = Field(
        None,
        ge=1,
        description="Unset: one on Prolific or by invitation; otherwise any with unseen texts.",
    )
    practice: bool | None = Field(
        None,
        description="An unscored item before a person's first sitting. "
        "Unset: only where a sitting has several items.",
    )
    attention_checks: int = Field(0, ge=0, le=10, description="Checks in each sitting.")
    seconds_per_item: int = Field(
        60, ge=1, description="Your estimate, for the advertised time and hourly rate."
    )
    lease_minutes: float | None = Field(
        None,
        gt=0,
        le=10_080,
        description="How long a sitting is held for one person. "
        "Unset: three times the estimate, and at least 30.",
    )
    assistance: Assistance = Field(
        None,
        description="Against asking a chatbot: `pledge` asks for a promise not to, and `count` "
        'counts copying and leaving the tab. For both, `["pledge", "count"]`.',
    )

    @property
    def asks_pledge(self) -> bool:
        return "pledge" in (self.assistance or ())

    @property
    def counts_assistance(self) -> bool:
        return "count" in (self.assistance or ())


class Pay(Section):
    per_item: Cents = Field(30, gt=0, description="A sitting pays this for each of its items.")
    per_sitting: Cents | None = Field(
        None, gt=0, description="What a finished sitting pays, in place of `per_item` for each."
    )
    bonus: Cents = Field(
        0, description="Added to each finished sitting. It can be changed after `publish`."
    )
    currency: Annotated[str, AfterValidator(str.upper)] = Field(
        "USD", pattern="^[A-Za-z]{3}$", description="That of your account on the platform."
    )
    budget: Cents = Field(40_000, description="A hard cap, fees and bonuses included.")


class Recruit(Section, AllSettings):
    platform: PlatformName = Field(
        "link", description="MTurk has closed: it works only against a stand-in."
    )
    url: Annotated[str, AfterValidator(server_address)] = Field(
        "http://127.0.0.1:8000",
        description="Where participants reach the server. It may have a path.",
    )
    description: Text = Field(
        "Read short texts with a few words highlighted, and answer five questions about each.",
        description="How the work is advertised.",
    )
    arrivals_per_minute: int = Field(
        1200, ge=1, description="From one network address, to one server process."
    )


class Wording(Section):
    instructions: Text = Field(
        "A computer program reads texts and gives each one a label. You will see a text with a "
        "few words highlighted, and answer five short questions about what the program did.\n\n"
        "The program is sometimes wrong. We ask what **the program** decided, not what you would "
        "decide. The highlights are chosen automatically, and are not always helpful.",
        description="Markdown, above the worked example.",
    )
    q1: Text = Field(
        "Going by the blue words, which label do you think the program gave this text?",
        description="Shown with the important words. Its answers are the labels.",
    )
    q2: Text = Field(
        "How much sense do the blue words make as the program’s reason for this label?",
        description="Shown with the important words and the model's label.",
    )
    q3: Text = Field(
        "If the green words were deleted, would the program become more sure of its label?",
        description="Shown with the uncertain words, the label and the confidence.",
    )
    q4: Text = Field(
        "How much would deleting the green words change how sure the program is?",
        description="Shown with the same as `q3`.",
    )
    q5: Text = Field(
        "Which words help you understand the program’s decision?",
        description="Shown with both kinds of word.",
    )
    q2_options: tuple[Text, Text, Text, Text, Text] = Field(
        ("No sense", "Little sense", "Some sense", "Good sense", "Perfect sense"),
        description="Labels for 1 to 5.",
    )
    q3_options: tuple[Text, Text] = Field(
        ("Yes, more sure", "No, less sure or the same"), description="Labels for `yes` and `no`."
    )
    q4_options: tuple[Text, Text, Text] = Field(
        ("Hardly at all", "Somewhat", "A lot"), description="Labels for 1 to 3."
    )
    q5_options: tuple[Text, Text, Text] = Field(
        ("The blue words", "The green words", "Both together"),
        description="Labels for `label`, `uncertainty` and `both`.",
    )


class Exclusions(Section):
    failed_checks: int = Field(
        1, ge=1, description="Exclude a sitting with at least this many failed attention checks."
    )
    min_seconds_per_item: float = Field(
        0, ge=0, description="Exclude a sitting whose median item took less than this."
    )
    copies: int | None = Field(
        None,
        ge=1,
        description="Exclude a sitting with at least this many copies. "
        "It needs `count` in `[design] assistance`.",
    )
    tab_leaves: int | None = Field(
        None, ge=1, description="The same for the times that the person left the tab."
    )
    # False is stored as unset, so that it leaves the design's hash as it was.
    replace: Annotated[bool | None, AfterValidator(lambda chosen: chosen or None)] = Field(
        None,
        description="`true` reopens the place of a sitting that these rules exclude, within the "
        "budget. Its person is still paid.",
    )


class Primary(Section):
    question: Literal["q1", "q3"] | None = None
    first: str = "q3"
    second: str = "q1"

    @model_validator(mode="after")
    def compares_two_things(self) -> Self:
        if self.question is None and {self.first, self.second} != {"q1", "q3"}:
            raise ValueError('to compare two methods, add question = "q1" or "q3"')
        if self.first == self.second:
            raise ValueError("first and second must differ")
        return self


class Analysis(Section):
    primary: Primary = Field(
        Primary(),
        description="The one contrast that is not corrected for the others: Q3 against Q1, or two "
        'methods, as in `{ question = "q1", first = "ss", second = "loo" }`.',
    )


class Ethics(Section):
    board: Text | None = Field(None, description="The board that reviewed the study.")
    approval: Text | None = Field(None, description="Its approval number.")
    contact: Text | None = Field(None, description="How a participant can reach the board.")
