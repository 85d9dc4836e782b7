"""The study as it was published: what the server and every later command work from."""

from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property

from django.conf import settings

from hits import Offer, Platform, money
from protocols import Protocol
from studyapp.design.rules import Rules
from studyapp.design.terms import Quote, Terms
from studyapp.errors import StudyError
from studyapp.folder.study import load_study
from studyapp.models import FrozenDesign
from studyapp.storage.database import alone, database_exists, open_database
from studyapp.storage.ownership import check_engine, refuse_a_copy
from studyapp.storage.statements import find


@dataclass(frozen=True)
class Published:
    design: FrozenDesign
    rules: Rules

    @cached_property
    def terms(self) -> Terms:
        return terms_of(self.design, self.rules)

    @property
    def protocol(self) -> Protocol:
        return self.terms.protocol

    @property
    def platform(self) -> Platform:
        return self.terms.platform

    @property
    def offer(self) -> Offer:
        design = self.design
        return self.terms.offer(design.key, design.completion_code, design.stop_code)

    @property
    def is_recruiting(self) -> bool:
        # The first HITs are live while the last are still being created.
        return self.design.state in (FrozenDesign.State.OPEN, FrozenDesign.State.PUBLISHING)

    def money(self, cents: int) -> str:
        return money(cents, self.rules.pay.currency)

    def set_state(self, state: FrozenDesign.State) -> None:
        self.design.state = state
        self.design.save(update_fields=["state"])

    def set_quote(self, quote: Quote | None) -> None:
        self.design.quote = quote
        self.design.save(update_fields=["quote"])
        vars(self).pop("terms", None)


def terms_of(design: FrozenDesign, rules: Rules) -> Terms:
    quote = Quote(*design.quote) if design.quote else None
    return Terms(rules, design.lists, design.sitting_size, quote)


#: The terms that were last loaded, after the stored values that they follow from.
_latest: tuple[object, Terms] | None = None


def load_published() -> Published | None:
    """Read the design afresh. Its terms are worked out again only if what is stored has changed."""
    global _latest
    if (design := find(FrozenDesign)) is None:
        return None
    stored, latest = (design.rules, design.lists, design.sitting_size, design.quote), _latest
    if latest is None or latest[0] != stored:
        _latest = latest = deepcopy(stored), terms_of(design, Rules.model_validate(design.rules))
    study = Published(design, latest[1].rules)
    vars(study)["terms"] = latest[1]
    return study


def find_published() -> Published | None:
    """Return the published study, or None. An old database is migrated, but none is created."""
    check_engine()
    if not database_exists():
        return None
    open_database()
    return load_published()


def require_published() -> Published:
    if published := find_published():
        return published
    # Report a missing study.toml first: running in the wrong folder is the likelier mistake.
    load_study(settings.STUDY_FOLDER)
    if settings.LAPTOP_PATHS:
        raise StudyError("This study has not been published. Run `secondguess publish`.")
    raise StudyError(
        "This study has not been published. Start `secondguess serve`, then run "
        "`secondguess publish`. If it runs on PostgreSQL, set DATABASE_URL here too."
    )


@contextmanager
def changing_published() -> Iterator[Published]:
    """Lock and yield the published study, for a command that may change postings or money."""
    refuse_a_copy(require_published().design)
    with alone():
        yield require_published()
