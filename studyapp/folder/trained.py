"""The models that `train` makes: where each lies, and what it was made from."""

from pathlib import Path
from typing import Any, Literal

import tomli_w
from pydantic import BaseModel

from protocols.toml_files import read_toml
from studyapp.errors import StudyError
from studyapp.folder.spelling import model_folder_name
from studyapp.folder.study import Study

# This is TOML because a JSON file would enter the model's revision, and its timings vary.
RECORD = "training.toml"
HELD_OUT_KEY = "the splits held out of train"
RETRAIN = "`secondguess train --restart` trains it again"


class Training(BaseModel):
    format: Literal[1] = 1
    rows: int
    dev_accuracies: list[float]  # one an epoch
    seconds: float
    hardware: str
    parameters: int | None = None
    dev_f1: float | None = None
    settings: dict[str, Any]
    inputs: dict[str, Any]

    @property
    def best_epoch(self) -> int:
        return self.dev_accuracies.index(max(self.dev_accuracies)) + 1

    def save(self, folder: Path) -> None:
        text = tomli_w.dumps(self.model_dump(exclude_none=True))
        (folder / RECORD).write_text(text, encoding="utf-8")


def model_folder(study: Study, model: str, dataset: str) -> Path:
    return study.folder / "models" / model_folder_name(model, dataset)


def read_training(folder: Path) -> Training | None:
    path = folder / RECORD
    if not path.is_file():
        return None
    try:
        return Training.model_validate(read_toml(path))
    except ValueError:
        raise StudyError(f"{path} is damaged. Restore it, or delete {folder}.") from None


def training_settings(study: Study, model: str) -> dict[str, Any]:
    """Return the keys of study.toml that decide a model, named as messages name them."""
    keys = study.file.models[model]
    unused = {"device", "precision"}
    if keys.forest:
        unused = type(study.file.train).model_fields.keys() - {"rows", "dev_rows"}
    tables = {
        f"[models.{model}]": keys.model_dump(include={"base", "forest"}, exclude_none=True),
        "[train]": study.file.train.model_dump(exclude=unused, exclude_none=True),
    }
    return {f"{name} {key}": each for name, table in tables.items() for key, each in table.items()}
