"""A study's folder, and reading its study.toml."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Self

from pydantic import Field, ValidationError, model_validator

from explain.prompts import OPTIONS
from protocols import Protocol, ProtocolError, load_protocol
from protocols.section import Section
from protocols.toml_files import TomlError, read_toml
from studyapp.errors import StudyError
from studyapp.folder import (
    dataset_settings,
    faults,
    job_settings,
    model_settings,
    participant_settings,
)
from studyapp.folder.spelling import model_folder_name

#: The keys that only the five questions read, each with its counterpart in a protocol file.
FIVE_QUESTIONS_ONLY = {
    ("wording", None): "`instructions`, and each question's `prompt`",
    ("design", "items_per_sitting"): "`items` in each of the [[phases]]",
    ("design", "practice"): "a phase with `example = true`, or with `scored = false`",
    ("analysis", None): "[analysis]",
}


class About(Section):
    title: str = Field(
        "Why is the model unsure?", min_length=1, description="Participants see this."
    )
    seed: int = Field(13, ge=0, description="Fixes every random choice.")
    protocol: dataset_settings.Location | None = Field(
        None, description="The file that defines the experiment. Unset: the five questions."
    )
    language: participant_settings.LanguageCode | None = Field(
        None, description="That of the participants' pages, such as `ar`. Unset: English."
    )
    hypothesis: participant_settings.Text | None = Field(
        None, description="What you expect to find, for `preregister`. Participants never see it."
    )


class StudyFile(Section):
    study: About = About()
    datasets: dict[str, dataset_settings.Dataset] = {}
    models: dict[str, model_settings.Model] = {}
    train: job_settings.Train = job_settings.Train()
    explain: job_settings.Explain = job_settings.Explain()
    diagnose: job_settings.Diagnose = job_settings.Diagnose()
    design: participant_settings.Design = participant_settings.Design()
    pay: participant_settings.Pay = participant_settings.Pay()
    recruit: participant_settings.Recruit = participant_settings.Recruit()
    wording: participant_settings.Wording = participant_settings.Wording()
    exclusions: participant_settings.Exclusions = participant_settings.Exclusions()
    analysis: participant_settings.Analysis = participant_settings.Analysis()
    ethics: participant_settings.Ethics = participant_settings.Ethics()

    @property
    def predictors(self) -> dict[str, model_settings.Model]:
        """The models that label texts."""
        return {name: model for name, model in self.models.items() if model.predicts}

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

    @model_validator(mode="after")
    def _protocol_stands_alone(self) -> Self:
        for (table, key), instead in FIVE_QUESTIONS_ONLY.items() if self.study.protocol else ():
            given = getattr(self, table).model_fields_set if key else self.model_fields_set
            if (key or table) in given:
                name = f"[{table}] {key}" if key else f"[{table}]"
                raise ValueError(
                    f"{name} adjusts the built-in five questions, but this study has a protocol "
                    f"file. Remove it, and in {self.study.protocol} use {instead}"
                )
        return self

    @model_validator(mode="after")
    def _exclusions_are_counted(self) -> Self:
        for key in ("copies", "tab_leaves"):
            if getattr(self.exclusions, key) and not self.design.counts_assistance:
                raise ValueError(
                    f"[exclusions] {key} needs counts that are not taken. Remove it, or set "
                    '[design] assistance = ["count"]'
                )
        return self

    @model_validator(mode="after")
    def _models_take_the_options(self) -> Self:
        for dataset, keys in self.datasets.items():
            for name, model in self.models.items():
                if keys.options and model.reads(dataset) and not model.columns:
                    _check_takes_options(name, model, dataset)
            if keys.is_as_typed and keys.part_names and self.explain.methods:
                raise ValueError(
                    f"[datasets.{dataset}] keeps pairs as typed, and the words of those cannot be "
                    "scored. Set [explain] methods = [], or join the two columns into one"
                )
        return self

    @model_validator(mode="after")
    def _methods_can_run(self) -> Self:
        methods = self.explain.methods
        for name, model in self.models.items():
            if model.columns and methods:
                raise ValueError(
                    f"[models.{name}] takes its predictions from `columns`, so there is no model "
                    f"for `{methods[0]}` to run. Set [explain] methods = [], with a [study] "
                    "protocol that shows no word scores"
                )
        if not (methods or self.study.protocol):
            raise ValueError(
                "[explain] methods: the five questions need at least one. Add one, or name an "
                'experiment that shows no word scores with [study] protocol = "protocol.toml"'
            )
        return self


def _check_takes_options(name: str, model: model_settings.Model, dataset: str) -> None:
    if OPTIONS not in (model.prompt or ""):
        raise ValueError(
            f"[models.{name}] would never see the `options` of [datasets.{dataset}], which differ "
            "from item to item. Use a language model whose `prompt` holds {options}, or give the "
            "predictions as `columns`"
        )
    if model.target or dataset in model.labels:
        raise ValueError(
            f"[models.{name}] `{'target' if model.target else 'labels'}` has no use, since a label "
            f"of [datasets.{dataset}] means something else on each item; remove it"
        )


@dataclass(frozen=True)
class Study:
    folder: Path
    file: StudyFile

    @property
    def toml(self) -> Path:
        return self.folder / "study.toml"

    @cached_property
    def protocol(self) -> Protocol | None:
        """The protocol file, or None. It is read lazily, so a fault in it cannot stop `close`."""
        if (location := self.file.study.protocol) is None:
            return None
        try:
            protocol = load_protocol(self.path(location))
        except ProtocolError as error:
            raise StudyError(str(error)) from None
        if protocol.conditions and "methods" in self.file.design.model_fields_set:
            raise StudyError(
                f"{self.toml}: [design] methods lays out a protocol that has no [conditions], but "
                f"{location} has some. Remove it: there, `assign` and each condition's "
                "`explanation` say who meets which method."
            )
        return protocol

    @property
    def explanations(self) -> Path:
        return self.folder / "explanations.jsonl"

    @property
    def explanations_run(self) -> Path:
        return self.folder / "explanations.run.json"

    @property
    def explanations_unused(self) -> Path:
        return self.folder / "explanations.unused.jsonl"

    @property
    def diagnosis(self) -> Path:
        return self.folder / "diagnosis.jsonl"

    def replies(self, model: str) -> Path:
        """Return the file that keeps a served model's replies."""
        return self.folder / "replies" / f"{model_folder_name(model, 'replies')}.jsonl"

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
        """Return a model's folder as an absolute path, or else `location` as a Hub name."""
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
    try:
        return Study(path.parent, StudyFile.model_validate(read_toml(path)))
    except TomlError as error:
        raise StudyError(f"{path}: {error}") from None
    except ValidationError as error:
        raise StudyError(f"{path}: {faults.invalid(error, StudyFile)}") from None
