"""explanations.run.json: what a run was made from, and how far it has come."""

from collections import Counter
from dataclasses import replace
from typing import Any, Literal

from pydantic import BaseModel, ValidationError

from explain.classifiers.base import Lack
from explain.methods.registry import settings_of
from studyapp.errors import StudyError
from studyapp.folder.study import Study
from studyapp.folder.trained import training_settings
from studyapp.jobs.explaining.calibration import Calibration
from studyapp.storage.files import replacing

RESTART = "`secondguess explain --restart` begins again"
PLACES = ("train", "dev", "test", "hub", "hub_config", "text_column", "label_column", "encoding")
# The former default `word_pattern`, from before ICU found the words.
BETWEEN_SPACES = r"\S+"
Reason = Literal["lacking words", "identical sides", "empty prose"] | Lack
#: Each reason to replace a text, worded to follow "replaced for".
REASONS: dict[Reason, str] = {
    "lacking words": "lacking important or uncertain words",
    "identical sides": "looking the same on both sides of a comparison",
    "empty prose": "having an empty explanation in prose",
    "no answer": "getting a refusal, an empty reply or no label from the model",
    "no counterfactual": "having no counterfactual within max_deleted and max_tries",
    "no similar text": "being like no labelled text",
}


class Searched(BaseModel):
    """The texts that a draw by `right_share` or `stratify` looked through, in a random order."""

    texts: int
    #: By model, how many of them it gets right.
    right: dict[str, int]


class Run(BaseModel):
    format: Literal[1] = 1
    settings: dict[str, Any]
    locations: dict[str, Any]
    contents: dict[str, str]
    #: A hash of each prompt as its model reads it, since a folder's revision leaves out
    #: chat_template.jinja. Earlier releases stored none.
    prompts: dict[str, str] = {}
    hardware: dict[str, str]
    #: The kinds of word that a text must have, for each method that does not need both.
    words_needed: dict[str, list[str]] = {}
    calibrations: list[Calibration] = []
    replaced: dict[str, list[str]] = {}  # by dataset, the ids of texts that could not be used
    #: Why each text was replaced, by dataset and id. In older runs it is empty: all lacked words.
    reasons: dict[str, dict[str, Reason]] = {}
    examples: dict[str, list[str]] | None = None  # by dataset, once the run has finished
    #: By dataset, those of `examples` that were not drawn, but belong to a `texts` phase.
    fixed: dict[str, list[str]] = {}
    searched: dict[str, Searched] = {}  # by dataset; earlier releases stored none
    warnings: list[str] = []
    #: The ids of [explain] skip that have been applied. `examples` stays as first drawn.
    skip: list[str] = []

    @property
    def replaced_count(self) -> int:
        return sum(map(len, self.replaced.values()))

    def note_replaced(self, dataset: str, text_id: str, reason: Reason) -> None:
        self.replaced.setdefault(dataset, []).append(text_id)
        self.reasons.setdefault(dataset, {})[text_id] = reason

    def describe_replaced(self, dataset: str | None = None) -> str:
        """Say how many texts were replaced for each reason, in one dataset or in all."""
        counts = Counter(
            self.reasons.get(name, {}).get(text, "lacking words")
            for name, texts in self.replaced.items()
            if dataset in (None, name)
            for text in texts
        )
        return " ".join(
            f"Replaced for {wording}: {counts[reason]:,}."
            for reason, wording in REASONS.items()
            if counts[reason] or reason == "lacking words"
        )

    def save(self, study: Study) -> None:
        with replacing(study.explanations_run) as draft:
            draft.write_text(self.model_dump_json(indent=1) + "\n", encoding="utf-8")


def read_run(study: Study) -> Run | None:
    path = study.explanations_run
    try:
        return Run.model_validate_json(path.read_bytes()) if path.exists() else None
    except ValidationError:
        raise StudyError(f"{path} is damaged. Restore it, or {RESTART}.") from None


def with_recorded_words(study: Study) -> Study:
    """Return the study with the former default `word_pattern`, if it was explained with that."""
    explain, path = study.file.explain, study.explanations
    if (
        explain.word_pattern
        or explain.unit != "word"
        or not (path.exists() and path.stat().st_size)
    ):
        return study
    run = read_run(study)
    if run is None or run.settings.get("[explain] word_pattern") != BETWEEN_SPACES:
        return study
    explain = explain.model_copy(update={"word_pattern": BETWEEN_SPACES})
    return replace(study, file=study.file.model_copy(update={"explain": explain}))


def settings(study: Study) -> dict[str, Any]:
    """Return the keys of study.toml that decide the explanations, named as messages name them."""
    explain = study.file.explain
    keys = {"examples", "stratify", "max_tokens", "shown", "word_pattern", "calibration_rows"}
    values: dict[str, Any] = {"[study] seed": study.file.study.seed}
    values |= {f"[explain] {key}": value for key, value in explain.model_dump(include=keys).items()}
    # A key that a release adds is left out while unset, so that earlier runs stay up to date.
    if explain.right_share is not None:
        values["[explain] right_share"] = explain.right_share
    if explain.unit != "word":
        values["[explain] unit"] = explain.unit
    values["[explain] methods"] = sorted(explain.methods)
    for method in explain.methods:
        for key, value in settings_of(method, explain.options(method)).items():
            values[f"[explain] {key} for {method}"] = value
    for name, dataset in study.file.datasets.items():
        values[f"[datasets.{name}] labels"] = list(map(list, dataset.labels.items()))
        if dataset.is_as_typed:
            values[f"[datasets.{name}] as_typed"] = True
    for phase in study.protocol.phases if study.protocol else ():
        if phase.texts:
            values[f"the `texts` of the phase {phase.name}"] = phase.texts
    if explain.needs_labelled:
        values["[explain] similar_rows"] = explain.similar_rows
    values["[models]"] = list(study.file.predictors)
    for name, model in study.file.predictors.items():
        values[f"[models.{name}] datasets"] = sorted(filter(model.reads, study.file.datasets))
        values[f"[models.{name}] labels"] = model.labels
        values[f"[models.{name}] temperature"] = model.temperature
        for key in ("prompt", "function", "target", "abstains", "served_as"):
            if value := getattr(model, key):
                values[f"[models.{name}] {key}"] = value
        values |= {f"[models.{name}] {key}": value for key, value in model.reply_keys.items()}
        if model.columns:
            values[f"[models.{name}] columns"] = model.columns.model_dump()
    return values


def locations(study: Study) -> dict[str, Any]:
    """Return the keys that locate texts and weights. They may change if the contents do not."""
    values: dict[str, Any] = {}
    for name, dataset in study.file.datasets.items():
        for key in PLACES:
            values[f"[datasets.{name}] {key}"] = getattr(dataset, key)
        if dataset.hub and dataset.hub_revision:
            values[f"[datasets.{name}] hub_revision"] = dataset.hub_revision
        if options := dataset.options:
            # A list keeps the order of the labels.
            listed = options if isinstance(options, str) else list(map(list, options.items()))
            values[f"[datasets.{name}] options"] = listed
        if not dataset.header:
            values[f"[datasets.{name}] header"] = False
    for name, model in study.file.predictors.items():
        values[f"[models.{name}] checkpoints"] = model.checkpoints
        if model.base or model.forest:
            values |= training_settings(study, name)
    return values
