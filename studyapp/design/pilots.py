"""pilot.json: what a study knows of the pilots that came before it."""

import hmac
from collections.abc import Sequence
from pathlib import Path

from pydantic import BaseModel, Field

from hits import money
from studyapp.errors import StudyError
from studyapp.folder.study import Study
from studyapp.storage.files import replacing
from studyapp.storage.numbered import read_numbered
from studyapp.words import count

PILOT_RECORD, FORMAT = "pilot.json", 1


class Pilot(BaseModel, frozen=True):
    design_hash: str
    platform: str
    #: The address of the stand-in, if it ran on one.
    endpoint_url: str | None
    #: The platform's ids of its postings.
    postings: tuple[str, ...]
    #: Made for this record alone, so that its hashes match those of no other file.
    key: str
    #: The `keyed_hash` of each person who consented.
    people: tuple[str, ...]
    finished: int = Field(ge=0)
    #: What it has spent and may still have to pay, in cents with fees.
    cost: int = Field(ge=0)
    currency: str
    #: The median over its finished sittings that no rule excludes.
    seconds_per_item: float | None = Field(ge=0)

    def included(self, worker: str) -> bool:
        return keyed_hash(self.key, worker) in self.people

    @property
    def size(self) -> str:
        people = count(len(self.people), "person", "people")
        where = " on a stand-in" if self.endpoint_url else ""
        return f"{people} and {count(self.finished, 'finished sitting')}{where}"


class Record(BaseModel):
    format: int = FORMAT
    #: Oldest first.
    pilots: tuple[Pilot, ...] = Field(min_length=1)


def keyed_hash(key: str, worker: str) -> str:
    return hmac.digest(key.encode(), worker.encode(), "sha256").hex()[:32]


def read_pilots(study: Study) -> tuple[Pilot, ...]:
    """Read the study's pilots, refusing spending in a currency that its budget cannot count."""
    path = study.folder / PILOT_RECORD
    fix = "is not as `init --from` wrote it. Run that again for a new folder, and take its copy."
    record = read_numbered(path, Record.model_validate, FORMAT, fix)
    currency = study.file.pay.currency
    for pilot in record.pilots if record else ():
        if pilot.cost and pilot.currency != currency:
            raise StudyError(
                f"{path}: a pilot cost {money(pilot.cost, pilot.currency)}, which cannot count "
                f"against a budget in {currency}. Put [pay] currency back, or in that file convert "
                "`cost`, which is in cents, and change `currency`."
            )
    return record.pilots if record else ()


def write_pilots(path: Path, pilots: Sequence[Pilot]) -> None:
    with replacing(path) as draft:
        draft.touch(mode=0o600)
        draft.write_text(Record(pilots=tuple(pilots)).model_dump_json(indent=2) + "\n", "utf-8")
