"""`secondguess train`: check everything, then train each model that is not there yet."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from studyapp.errors import StudyError
from studyapp.folder.changes import first_change
from studyapp.folder.locks import only_one
from studyapp.folder.study import Study
from studyapp.folder.trained import RETRAIN, Training, read_training
from studyapp.jobs.explaining import classifiers
from studyapp.jobs.explaining.resuming import checked_explainer
from studyapp.jobs.explaining.sources import checkpoint, read_source
from studyapp.jobs.training.data import read_data
from studyapp.jobs.training.fitting import Fitting

BYTES_A_PARAMETER = 4
# The weights, the best epoch's and Adam's two moments; twice, while one state replaces another.
WORKING_COPIES = 8
FOREST_BYTES = 20_000_000


def train_study(
    study: Study, warn: Callable[[str], None], *, restart: bool = False
) -> Iterator[tuple[Fitting, Training]]:
    """Yield each model once its folder is whole, whether this run or an earlier one made it."""
    with only_one(study, "train"):
        fittings = _fittings(study, warn)
        due = [fitting for fitting in fittings if _is_due(fitting, restart)]
        _check_space(study, [_size(fitting) for fitting in due])
        _check_checkpoints(study)
        for fitting in fittings:
            if fitting in due:
                with _faults_named(fitting):
                    for stale in set(fitting.workshop.glob("*.pt")) - {fitting.state}:
                        stale.unlink()
                    fitting.fit()
            if training := read_training(fitting.folder):
                yield fitting, training


def _fittings(study: Study, warn: Callable[[str], None]) -> list[Fitting]:
    fittings = []
    for dataset in study.file.datasets:
        if models := [name for name, keys in study.file.models.items() if keys.trains_on(dataset)]:
            data = read_data(study, dataset)
            for warning in data.warnings:
                warn(f"{warning}.")
            fittings += [Fitting(study, model, dataset, data) for model in models]
    if not fittings:
        raise StudyError(
            f"{study.toml}: there is nothing to train. `train` needs a [datasets.NAME], and a "
            '[models.NAME] with base = "NAME" or a `forest`.'
        )
    return fittings


def _is_due(fitting: Fitting, restart: bool) -> bool:
    folder, training = fitting.folder, read_training(fitting.folder)
    if training is None and folder.exists():
        raise StudyError(
            f"{folder} was not made by `train`. Move it away, or name it in `checkpoints`."
        )
    if training:
        before, now = training.settings | training.inputs, fitting.settings | fitting.inputs
        if not (change := first_change(before, now)):
            return False
        if not (restart or fitting.state.exists()):
            raise StudyError(f"{folder} had other inputs: {change}. Put that back, or {RETRAIN}.")
    if not restart and set(fitting.workshop.glob("*.pt")) - {fitting.state}:
        raise StudyError(
            f"{folder} was begun with other settings or texts. Put them back, or {RETRAIN}."
        )
    return True


def _size(fitting: Fitting) -> int:
    """Return a model's size in bytes. Loading its base finds any fault before training starts."""
    if fitting.study.file.models[fitting.model].forest:
        return FOREST_BYTES
    with _faults_named(fitting):
        return fitting.tuning().parameters * BYTES_A_PARAMETER


def _check_space(study: Study, sizes: list[int]) -> None:
    models = study.folder / "models"
    saved = max((path.stat().st_size for path in models.glob(".unfinished/*/*.pt")), default=0)
    needed = sum(sizes) + WORKING_COPIES * max(sizes, default=0) - saved
    if (free := shutil.disk_usage(models if models.exists() else study.folder).free) < needed:
        raise StudyError(
            f"{models}: training needs {needed / 1e6:,.0f} MB of disk space, and {free / 1e6:,.0f} "
            "MB are free. Make room, or move the study."
        )


def _check_checkpoints(study: Study) -> None:
    """Load each ready-made checkpoint, so that a bad one is refused before hours of training."""
    for model, keys in study.file.models.items():
        for dataset in keys.checkpoints:
            source = read_source(study, dataset, {model: checkpoint(study, model, dataset)})
            try:
                checked_explainer(study, source, model)
            finally:
                classifiers.unload()


@contextmanager
def _faults_named(fitting: Fitting) -> Iterator[None]:
    try:
        yield
    except StudyError:
        raise
    except ValueError as error:
        place = f"{fitting.study.toml}: [models.{fitting.model}] on {fitting.dataset}"
        raise StudyError(f"{place}: {error}.") from error
    except OSError as error:
        raise StudyError(
            f"{fitting.folder} cannot be written ({error}). If the disk is full, make room; then "
            "run the same command again to go on."
        ) from error
