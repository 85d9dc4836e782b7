"""The study as it was published: what the server and every later command work from."""

from dataclasses import dataclass

from hits import Offer, Platform, money
from studyapp.design.rules import Rules
from studyapp.design.terms import Terms
from studyapp.errors import StudyError
from studyapp.folder.study import Study
from studyapp.models import FrozenDesign
from studyapp.storage.database import database_exists, open_database


@dataclass(frozen=True)
class Published:
    design: FrozenDesign
    terms: Terms

    @property
    def rules(self) -> Rules:
        return self.terms.rules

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

    def save_adjustments(self) -> None:
        """Let the server see the budget and the other keys that may change after `publish`."""
        self.design.rules = self.rules.model_dump(mode="json")
        self.design.save(update_fields=["rules"])


def load_published(study: Study | None = None, *, keep_bonus: bool = False) -> Published | None:
    """Read the frozen design; given the study, with the adjustable keys of its study.toml."""
    design = FrozenDesign.objects.first()
    if design is None:
        return None
    rules = Rules.model_validate(design.rules)
    if study:
        rules = rules.adjusted(Rules.of(study.file), keep_bonus=keep_bonus)
    return Published(design, Terms(rules, design.lists, design.sitting_size))


def find_published(study: Study) -> Published | None:
    """As `load_published`, for a command: it migrates a database, but creates none."""
    if not database_exists():
        return None
    open_database()
    return load_published(study)


def require_published(study: Study) -> Published:
    if published := find_published(study):
        return published
    raise StudyError(
        "This study has not been published. Start `secondguess serve`, then run "
        "`secondguess publish`. If it runs on PostgreSQL, set DATABASE_URL here too."
    )
