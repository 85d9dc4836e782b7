"""archive.json: what the database knew of a study, for `analyze` in its unpacked archive."""

from pathlib import Path
from typing import Any

from pydantic import BaseModel, field_serializer, field_validator

from analysis import StudyFacts
from explain import read_records
from protocols import Protocol
from studyapp.results.answer_files import AnswerFile
from studyapp.storage.numbered import read_numbered

NAME, FORMAT = "archive.json", 1


class Archived(BaseModel):
    format: int = FORMAT
    protocol: Protocol
    #: Whether the protocol's primary comparison was named for these answers in advance.
    declared: bool
    facts: StudyFacts
    participants: list[str]

    @field_validator("protocol", mode="before")
    @classmethod
    def _from_stored(cls, protocol: Any) -> Protocol:
        return protocol if isinstance(protocol, Protocol) else Protocol.from_stored(protocol)

    @field_serializer("protocol")
    def _stored(self, protocol: Protocol) -> dict[str, Any]:
        return protocol.stored()

    def describes(self, file: AnswerFile) -> bool:
        """Return whether the file has the archive's people, and not those of a second run."""
        return not set(self.participants).isdisjoint(file.table.get("participant", ()))


def read_archived(folder: Path) -> Archived | None:
    fix = "is not as `archive` wrote it. Unpack the archive again, or move this file away."
    return read_numbered(folder / NAME, Archived.model_validate, FORMAT, fix)


def archived_records(folder: Path) -> list[dict[str, Any]]:
    """Read the archive's explanations. There are none in an archive without the texts."""
    path = folder / "explanations.jsonl"
    return [r.model_dump(mode="json") for r in read_records(path)] if path.is_file() else []
