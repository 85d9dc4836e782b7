"""plan.json: the frozen protocol, so that answers can be analysed as planned without a database."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from protocols import Protocol
from studyapp.design.published import Published
from studyapp.storage.files import replacing
from studyapp.storage.numbered import read_numbered

NAME, FORMAT = "plan.json", 1


@dataclass(frozen=True)
class AnalysisPlan:
    protocol: Protocol
    title: str | None = None
    #: None for a plan that was never frozen.
    design_hash: str | None = None
    #: The day of each reopening after `close`, and how many people had answered by then.
    interim_looks: tuple[tuple[str, int], ...] = ()

    @classmethod
    def of(cls, study: Published) -> "AnalysisPlan":
        looks = looks_in(study.design.interim_looks)
        return cls(study.protocol, study.rules.study.title, study.design.hash, looks)

    @property
    def text(self) -> str:
        contents = {"format": FORMAT, "title": self.title, "design_hash": self.design_hash}
        stored: dict[str, Any] = {"protocol": self.protocol.stored()}
        if self.interim_looks:
            stored["interim_looks"] = [{"day": d, "people": n} for d, n in self.interim_looks]
        return json.dumps(contents | stored, indent=2, ensure_ascii=False) + "\n"


def looks_in(stored: list[dict[str, Any]]) -> tuple[tuple[str, int], ...]:
    return tuple((str(look["day"]), int(look["people"])) for look in stored)


def write_plan(study: Published, folder: Path) -> None:
    with replacing(folder / NAME) as draft:
        draft.write_text(AnalysisPlan.of(study).text, encoding="utf-8")


def read_plan(folder: Path) -> AnalysisPlan | None:
    def plan(stored: dict[str, Any]) -> AnalysisPlan:
        protocol = Protocol.from_stored(stored["protocol"])
        looks = looks_in(stored.get("interim_looks", []))
        return AnalysisPlan(protocol, str(stored["title"]), str(stored["design_hash"]), looks)

    fix = (
        "is not a plan as `publish` writes it. Put the study's own back, or move it away to "
        "analyze under the protocol at hand."
    )
    return read_numbered(folder / NAME, plan, FORMAT, fix)
