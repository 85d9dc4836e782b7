"""Loading a study's models, and keeping in memory only those that the current dataset needs."""

import copy
import threading
import warnings
from collections.abc import Collection
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from explain import Explainer
from explain.classifiers.base import DoubtfulModelWarning
from explain.served.replies import Replies
from studyapp.errors import StudyError
from studyapp.folder.job_settings import Explain
from studyapp.jobs.explaining.functions import FunctionExplainer


@dataclass(frozen=True)
class Server:
    """Where a served model is, how hard to press it, and the file that keeps its replies."""

    endpoint: str
    concurrency: int
    max_requests: int
    cache: Path


@dataclass(frozen=True)
class Checkpoint:
    """All that it takes to load one model for one dataset."""

    location: str  # a Hub name, a folder, a function's file, or a name on the `server`
    function: str | None = None
    prompt: str | None = None
    target: str | None = None
    labels: tuple[str, ...] | None = None  # for a function or a prompt, which have none
    chat: bool = True
    reply: str | None = None
    as_typed: bool = False
    server: Server | None = None

    @property
    def choices(self) -> list[str | bool | None]:
        """The settings, besides its revision, that decide its results; [] if none is set."""
        chosen: list[str | bool | None] = [self.function, self.prompt, self.target]
        if self.reply or not self.chat:
            chosen += [self.chat, self.reply]
        return chosen if any(chosen) else []


@dataclass(frozen=True)
class Classifier:
    """One model on one dataset, calibrated. Small enough to send to a cluster's worker."""

    model: str
    checkpoint: Checkpoint
    revision: str
    labels: list[str]  # the dataset's names, in the order of the model's outputs
    temperature: float

    def name_of(self, label: str, own_labels: list[str]) -> str:
        """Return the dataset's name for `label`, which is one of the model's `own_labels`."""
        return self.labels[own_labels.index(label)]


# A tokenizer cannot serve two of a worker's threads at once.
one_at_a_time = threading.Lock()
_loaded: dict[Checkpoint, tuple[tuple[object, ...], Explainer]] = {}
# These outlive a dataset's explainers, since `max_requests` is for the whole command.
_replies: dict[Server, Replies] = {}


def in_turn(classifiers: list[Classifier]) -> AbstractContextManager[object]:
    """Return what a thread must hold to use `classifiers`: nothing, if all are served."""
    return nullcontext() if all(each.checkpoint.server for each in classifiers) else one_at_a_time


def load(checkpoint: Checkpoint, settings: Explain) -> Explainer:
    options = settings.model_dump(
        include={"max_tokens", "unit", "word_pattern", "device", "precision"}
    )
    key = tuple(options.values())
    if checkpoint not in _loaded or _loaded[checkpoint][0] != key:
        _loaded[checkpoint] = key, _explainer(checkpoint, options)
    return _loaded[checkpoint][1]


def _explainer(checkpoint: Checkpoint, options: dict[str, Any]) -> Explainer:
    # scikit-learn would slow every command that only loads explanations.
    from explain.forest import TREES, ForestExplainer

    path, options = Path(checkpoint.location), options | {"target": checkpoint.target}
    options["as_typed"] = checkpoint.as_typed
    if checkpoint.function:
        return FunctionExplainer(path, checkpoint.function, labels=checkpoint.labels, **options)
    if (path / TREES).is_file() and not checkpoint.server:
        return ForestExplainer(path, **options)
    options |= {"prompt": checkpoint.prompt, "chat": checkpoint.chat, "reply": checkpoint.reply}
    # Calibration reports the warning, with the names of the model and the dataset.
    with warnings.catch_warnings(action="ignore", category=DoubtfulModelWarning):
        return Explainer(_model(checkpoint), labels=checkpoint.labels, **options)


def _model(checkpoint: Checkpoint) -> str | Replies:
    if (server := checkpoint.server) is None:
        return checkpoint.location
    if server not in _replies:
        _replies[server] = Replies(name=checkpoint.location, **vars(server))
    return _replies[server]


def unload(keep: Collection[Checkpoint] | None = None) -> None:
    """Drop every model but those to `keep`. With no list, the command is over: servers go too."""
    for checkpoint in _loaded.keys() - (keep or ()):
        _loaded.pop(checkpoint, None)
    while keep is None and _replies:
        _replies.popitem()[1].close()


def revision(explainer: Explainer) -> str:
    """Return the weights' revision, followed by any adjustments made to the chat template."""
    model = explainer.provenance["model"]
    return ", with ".join([model["revision"], *model.get("template_adjustments", ())])


def explainers(classifiers: list[Classifier], settings: Explain) -> list[Explainer]:
    unload(keep=[classifier.checkpoint for classifier in classifiers])
    return [_calibrated(classifier, settings) for classifier in classifiers]


def _calibrated(classifier: Classifier, settings: Explain) -> Explainer:
    # A cluster's worker may still hold an earlier run's weights under the same name.
    if revision(load(classifier.checkpoint, settings)) != classifier.revision:
        del _loaded[classifier.checkpoint]
    explainer = copy.copy(load(classifier.checkpoint, settings))
    if revision(explainer) != classifier.revision:
        raise StudyError(
            f"{classifier.checkpoint.location} is at revision {revision(explainer)}, but this run "
            f"began with {classifier.revision}. Every machine needs the same copy of the model."
        )
    explainer.temperature = classifier.temperature
    return explainer
