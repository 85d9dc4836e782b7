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

    @classmethod
    def of(cls, study: Published) -> "AnalysisPlan":
        return cls(study.protocol, study.rules.study.title, study.design.hash)

    @property
    def text(self) -> str:
        contents = {"format": FORMAT, "title": self.title, "design_hash": self.design_hash}
        stored = {"protocol": self.protocol.stored()}
        return json.dumps(contents | stored, indent=2, ensure_ascii=False) + "\n"


def write_plan(study: Published, folder: Path) -> None:
    with replacing(folder / NAME) as draft:
        draft.write_text(AnalysisPlan.of(study).text, encoding="utf-8")


def read_plan(folder: Path) -> AnalysisPlan | None:
    def plan(stored: dict[str, Any]) -> AnalysisPlan:
        protocol = Protocol.from_stored(stored["protocol"])
        return AnalysisPlan(protocol, str(stored["title"]), str(stored["design_hash"]))

    fix = (
        "is not a plan as `publish` writes it. Put the study's own back, or move it away to "
        "analyze under the protocol at hand."
    )
    return read_numbered(folder / NAME, plan, FORMAT, fix)
