"""A study's folder, and reading its study.toml."""

import tomllib
from dataclasses import dataclass
from pathlib import Path

from pydantic import Field

from studyapp.folder import model_keys, people_keys
from studyapp.folder.section import Section


class About(Section):
    title: str = Field(
        "Why is the model unsure?", min_length=1, description="Participants see this."
    )
    seed: int = Field(13, ge=0, description="Fixes every random choice.")


class StudyFile(Section):
    study: About = About()
    datasets: dict[str, model_keys.Dataset] = {}
    models: dict[str, model_keys.Model] = {}
    explain: model_keys.Explain = model_keys.Explain()
    design: people_keys.Design = people_keys.Design()
    pay: people_keys.Pay = people_keys.Pay()
    recruit: people_keys.Recruit = people_keys.Recruit()
    wording: people_keys.Wording = people_keys.Wording()
    exclusions: people_keys.Exclusions = people_keys.Exclusions()
    analysis: people_keys.Analysis = people_keys.Analysis()


@dataclass(frozen=True)
class Study:
    folder: Path
    file: StudyFile

    @property
    def explanations(self) -> Path:
        return self.folder / "explanations.jsonl"

    @property
    def consent(self) -> Path:
        return self.folder / "consent.md"

    @property
    def annotations(self) -> Path:
        return self.folder / "annotations.csv"

    @property
    def report(self) -> Path:
        return self.folder / "report"


def load_study(folder: Path) -> Study:
    text = (folder / "study.toml").read_text(encoding="utf-8-sig")
    return Study(folder, StudyFile.model_validate(tomllib.loads(text)))
