"""A study's folder, and reading its study.toml."""

import tomllib
from collections import Counter
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Self

from pydantic import Field, ValidationError, model_validator

from studyapp.errors import StudyError
from studyapp.folder import faults, model_keys, people_keys
from studyapp.folder.section import Section
from studyapp.folder.spelling import model_folder_name

MAX_BYTES = 1_000_000


class About(Section):
    title: str = Field(
        "Why is the model unsure?", min_length=1, description="Participants see this."
    )
    seed: int = Field(13, ge=0, description="Fixes every random choice.")


class StudyFile(Section):
    study: About = About()
    datasets: dict[str, model_keys.Dataset] = {}
    models: dict[str, model_keys.Model] = {}
    train: model_keys.Train = model_keys.Train()
    explain: model_keys.Explain = model_keys.Explain()
    diagnose: model_keys.Diagnose = model_keys.Diagnose()
    design: people_keys.Design = people_keys.Design()
    pay: people_keys.Pay = people_keys.Pay()
    recruit: people_keys.Recruit = people_keys.Recruit()
    wording: people_keys.Wording = people_keys.Wording()
    exclusions: people_keys.Exclusions = people_keys.Exclusions()
    analysis: people_keys.Analysis = people_keys.Analysis()

    @model_validator(mode="after")
    def _names_agree(self) -> Self:
        for kind, names in (("datasets", self.datasets), ("models", self.models)):
            if not all(name.strip() for name in names):
                raise ValueError(f"[{kind}.NAME] has an empty name")
            if len({name.casefold() for name in names}) < len(names):
                raise ValueError(f"two [{kind}.NAME] tables differ only in letter case")
        spelling = {name.casefold(): name for name in self.datasets}
        for name, model in self.models.items():
            for key in ("checkpoints", "labels"):
                table = getattr(model, key)
                for typed in list(table):
                    if typed.casefold() not in spelling:
                        raise ValueError(
                            f"[models.{name}] {key}: there is no [datasets.{typed}]; "
                            + (faults.nearest(typed, self.datasets) or "add that table")
                        )
                    table[spelling[typed.casefold()]] = table.pop(typed)
        return self

    @model_validator(mode="after")
    def _trained_models_lie_apart(self) -> Self:
        folders = [
            model_folder_name(name, dataset).casefold()
            for name, model in self.models.items()
            for dataset in filter(model.trains_on, self.datasets)
        ]
        if shared := [name for name, count in Counter(folders).items() if count > 1]:
            raise ValueError(f"two models would be saved as models/{shared[0]}; rename one")
        return self


@dataclass(frozen=True)
class Study:
    folder: Path
    file: StudyFile

    @property
    def toml(self) -> Path:
        return self.folder / "study.toml"

    @property
    def explanations(self) -> Path:
        return self.folder / "explanations.jsonl"

    @property
    def diagnosis(self) -> Path:
        return self.folder / "diagnosis.jsonl"

    @property
    def consent(self) -> Path:
        return self.folder / "consent.md"

    @property
    def annotations(self) -> Path:
        return self.folder / "annotations.csv"

    @property
    def report(self) -> Path:
        return self.folder / "report"

    def path(self, location: str) -> Path:
        return self.folder / Path(location).expanduser()

    def model_source(self, location: str, key: str) -> str:
        """A model's folder in full, or else its Hub name."""
        path = self.path(location)
        if path.is_dir():
            return str(path.resolve())
        if location.startswith((".", "~")) or Path(location).is_absolute():
            raise StudyError(
                f"{self.toml}: {key}: there is no folder {path}. Give one written by "
                "`save_pretrained`, or a Hugging Face Hub name."
            )
        return location


def load_study(folder: str | PathLike[str]) -> Study:
    """Read FOLDER/study.toml, naming the place and the fix of its first fault."""
    path = Path(folder) / "study.toml"
    if not path.is_file():
        raise StudyError(
            f"{path} does not exist. Run this in a study's folder, give the folder with "
            "--study DIR, or start one with `secondguess init DIR`."
        )
    if path.stat().st_size > MAX_BYTES:
        raise StudyError(f"{path} is over the limit of 1 MB. Texts belong in files of their own.")
    try:
        text = path.read_text(encoding="utf-8-sig")
        return Study(path.parent, StudyFile.model_validate(tomllib.loads(text)))
    except UnicodeDecodeError:
        raise StudyError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise StudyError(f"{path}: {faults.syntax(error, text)}") from None
    except RecursionError:
        raise StudyError(f"{path}: brackets are nested too deeply; no key takes over 4.") from None
    except ValidationError as error:
        raise StudyError(f"{path}: {faults.invalid(error, StudyFile)}") from None
