"""preregistration.json: each version of the preregistration."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC
from pathlib import Path
from typing import Any, Self

from pydantic import AwareDatetime, BaseModel, Field

from hits import amount
from hits.prolific.settings import lists_ids
from protocols.analysis_plan import Analysis, Primary
from studyapp.design.draft import Draft, digest, items_hash
from studyapp.design.published import Published
from studyapp.design.rules import Rules
from studyapp.storage.files import replacing
from studyapp.storage.numbered import read_numbered
from studyapp.words import count

RECORD, DOCUMENTS, FORMAT = "preregistration.json", "preregistration*.html", 1
#: Where a study runs is no part of its plan, and the record is made to be published.
PLACES = {f"[recruit] {key}" for key in ("url", "return_url", "endpoint_url", "project")}
#: Where `Design.values` has the [analysis] of a protocol file, and that of the five questions.
ANALYSIS_KEYS = OF_PROTOCOL, OF_FIVE = "the protocol's analysis", "[analysis] primary"
QUESTIONS_KEY = "the protocol's [questions]"


class Design(BaseModel):
    """All that a preregistration fixes."""

    hash: str
    items_hash: str
    hypothesis: str | None
    #: Each frozen setting, under the name that a message about its change uses.
    values: dict[str, Any]
    #: [pay] bonus, which `publish` does not freeze. None in a record from before it was kept.
    bonus: str | None = None

    @property
    def analysis(self) -> Analysis:
        if QUESTIONS_KEY in self.values:
            return Analysis.model_validate(self.values.get(OF_PROTOCOL, {}))
        return Analysis(primary=Primary(phase="main", **self.values[OF_FIVE]))

    @classmethod
    def drafted(cls, draft: Draft) -> Self:
        rules = draft.terms.rules
        return cls(
            hash=draft.hash,
            items_hash=draft.items_hash,
            hypothesis=rules.study.hypothesis,
            values=public_values(rules),
            bonus=amount(rules.pay.bonus),
        )

    @classmethod
    def published(
        cls, study: Published, records: Iterable[Mapping[str, Any]], hypothesis: str | None
    ) -> Self:
        """Describe a published study. Its hypothesis is not frozen, so pass study.toml's."""
        return cls(
            hash=study.design.hash,
            items_hash=items_hash(records, study.protocol),
            hypothesis=hypothesis,
            values=public_values(study.rules),
            bonus=amount(study.rules.pay.bonus),
        )


class Registration(BaseModel):
    version: int = Field(ge=1)
    written: AwareDatetime
    #: How many people had answered by then.
    people: int = Field(ge=0)
    design: Design

    @property
    def document(self) -> str:
        return DOCUMENTS.replace("*", f"-{self.version}" if self.version > 1 else "")

    @property
    def time(self) -> str:
        return f"{self.written.astimezone(UTC):%Y-%m-%d at %H:%M} UTC"

    @property
    def when(self) -> str:
        answered = f"after {count(self.people, 'person', 'people')} had answered"
        return f"on {self.time}, {answered if self.people else 'before anyone had answered'}"


class Record(BaseModel):
    format: int = FORMAT
    versions: list[Registration] = Field(min_length=1)


def public_values(rules: Rules) -> dict[str, Any]:
    values = {key: value for key, value in rules.frozen_values().items() if key not in PLACES}
    values["[recruit] filters"] = {
        name: f"{len(chosen):,} listed, with hash {digest(sorted(chosen))[:12]}"
        if lists_ids(name)
        else chosen
        for name, chosen in values["[recruit] filters"].items()
    }
    return values


def read_registrations(folder: Path) -> list[Registration]:
    """Read every version of the preregistration, oldest first."""
    fix = "is not as `preregister` wrote it. Put the study's own back, from a backup if need be."
    record = read_numbered(folder / RECORD, Record.model_validate, FORMAT, fix)
    return record.versions if record else []


def write_registrations(folder: Path, versions: list[Registration]) -> None:
    with replacing(folder / RECORD) as draft:
        draft.write_text(Record(versions=versions).model_dump_json(indent=2) + "\n", "utf-8")


def binding(versions: Sequence[Registration]) -> Registration:
    """Return the last version from before any answer: a later one must not hide a departure."""
    answered = next((n for n, version in enumerate(versions) if version.people), len(versions))
    return versions[max(answered - 1, 0)]
