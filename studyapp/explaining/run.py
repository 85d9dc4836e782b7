"""explanations.run.json: what a run was made from, and how far it has come."""

import os
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ValidationError

from studyapp.errors import StudyError
from studyapp.explaining.calibration import Calibration
from studyapp.explaining.task import method_options
from studyapp.folder.study import Study
from studyapp.folder.trained import training_settings

RESTART = "`secondguess explain --restart` begins again"
PLACES = ("train", "dev", "test", "hub", "hub_config", "text_column", "label_column", "encoding")


class Run(BaseModel):
    format: Literal[1] = 1
    settings: dict[str, Any]
    locations: dict[str, Any]
    contents: dict[str, str]
    hardware: dict[str, str]
    calibrations: list[Calibration] = []
    replaced: dict[str, list[str]] = {}  # by dataset, the ids of texts that lacked a kind of word
    examples: dict[str, list[str]] | None = None  # by dataset, once the run has finished
    warnings: list[str] = []

    @property
    def replaced_count(self) -> int:
        return sum(map(len, self.replaced.values()))

    def save(self, study: Study) -> None:
        partial = run_path(study).with_suffix(".partial")
        with partial.open("w", encoding="utf-8") as file:
            file.write(self.model_dump_json(indent=1) + "\n")
            file.flush()
            os.fsync(file.fileno())
        partial.replace(run_path(study))


def run_path(study: Study) -> Path:
    return study.folder / "explanations.run.json"


def read_run(study: Study) -> Run | None:
    path = run_path(study)
    try:
        return Run.model_validate_json(path.read_bytes()) if path.exists() else None
    except ValidationError:
        raise StudyError(f"{path} is damaged. Restore it, or {RESTART}.") from None


def settings(study: Study) -> dict[str, Any]:
    """The keys of study.toml that decide the explanations, under the names that messages use."""
    explain = study.file.explain
    keys = {"examples", "stratify", "max_tokens", "shown", "word_pattern", "calibration_rows"}
    found: dict[str, Any] = {"[study] seed": study.file.study.seed}
    found |= {f"[explain] {key}": value for key, value in explain.model_dump(include=keys).items()}
    found["[explain] methods"] = sorted(explain.methods)
    for method in explain.methods:
        for key, value in method_options(method, explain).items():
            found[f"[explain] {key} for {method}"] = value
    for name, dataset in study.file.datasets.items():
        found[f"[datasets.{name}] labels"] = list(map(list, dataset.labels.items()))
    found["[models]"] = list(study.file.models)
    for name, model in study.file.models.items():
        found[f"[models.{name}] datasets"] = sorted(filter(model.reads, study.file.datasets))
        found[f"[models.{name}] labels"] = model.labels
        found[f"[models.{name}] temperature"] = model.temperature
    return found


def locations(study: Study) -> dict[str, Any]:
    """The keys that may change, so long as the texts and weights that they lead to do not."""
    found: dict[str, Any] = {}
    for name, dataset in study.file.datasets.items():
        for key in PLACES:
            found[f"[datasets.{name}] {key}"] = getattr(dataset, key)
    for name, model in study.file.models.items():
        found[f"[models.{name}] checkpoints"] = model.checkpoints
        if model.base or model.forest:
            found |= training_settings(study, name)
    return found
