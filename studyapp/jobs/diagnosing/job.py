"""`secondguess diagnose`: measure each dataset's models, saving as it goes."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import Any

import pandas as pd

from analysis.diagnostics import Diagnosis, Forest
from studyapp.errors import StudyError
from studyapp.folder.locks import only_one
from studyapp.folder.splits import read_splits, shared_texts
from studyapp.folder.study import Study
from studyapp.jobs.diagnosing import describing
from studyapp.jobs.diagnosing.journal import Journal, Rows, T
from studyapp.jobs.diagnosing.measuring import Item, measure_item
from studyapp.jobs.diagnosing.rationales import read_marks
from studyapp.jobs.diagnosing.reuse import Earlier
from studyapp.jobs.diagnosing.tasks import Batch, Probe, Setting, predict, probe
from studyapp.jobs.explaining import classifiers
from studyapp.jobs.explaining.calibration import BATCH, Calibration, calibrate
from studyapp.jobs.explaining.classifiers import Classifier
from studyapp.jobs.explaining.cluster import Workers, workers
from studyapp.jobs.explaining.drawing import Candidate, candidates
from studyapp.jobs.explaining.progress import progress_bar
from studyapp.jobs.explaining.resuming import checked_explainer
from studyapp.jobs.explaining.run import with_recorded_words
from studyapp.jobs.explaining.sources import Source, read_sources
from studyapp.words import count

TABLES = ("datasets", "models", "predictions", "explanations", "measures", "items")


def diagnose_study(study: Study, *, cluster: str | None = None) -> Diagnosis:
    for name, model in study.file.models.items():
        if model.columns:
            raise StudyError(
                f"{study.toml}: `diagnose` deletes words and runs the model again, but "
                f"[models.{name}] has only `columns`. This study needs no `diagnose`."
            )
    for name, dataset in study.file.datasets.items():
        if dataset.is_as_typed:
            raise StudyError(
                f"{study.toml}: `diagnose` compares cleaned texts over fixed labels, but "
                f"[datasets.{name}] has `{'options' if dataset.options else 'as_typed'}`. "
                "`explain` needs no `diagnose`, and reports the model's accuracy on a `dev` table."
            )
    if set(study.file.explain.methods) <= {"random", *study.file.explain.prose_methods}:
        raise StudyError(
            f"{study.toml}: [explain] methods needs one besides `random` to diagnose, and it must "
            "score words."
        )
    study = with_recorded_words(study)
    try:
        with only_one(study, "diagnose"), workers(study, cluster) as run_all:
            job = Job(study, Journal(study.diagnosis), Earlier(study), run_all)
            sources = read_sources(study)
            # Any fault in a table or model shows here, before the long part.
            settings = [job.prepare(source) for source in sources]
            for source, setting in zip(sources, settings, strict=True):
                job.measure(source, setting)
    finally:
        classifiers.unload()
    return Diagnosis(
        title=study.file.study.title,
        labels={source.name: source.names for source in sources},
        frequencies={source.name: describing.frequencies(study, source.test) for source in sources},
        forests=job.forests,
        notes=job.notes,
        **{name: pd.DataFrame(rows) for name, rows in job.tables.items()},
    )


@dataclass
class Job:
    study: Study
    journal: Journal
    earlier: Earlier
    run_all: Workers
    tables: dict[str, Rows] = field(default_factory=lambda: {name: [] for name in TABLES})
    forests: list[Forest] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def prepare(self, source: Source) -> Setting:
        splits = read_splits(self.study, source.name)
        self.tables["datasets"] += describing.sizes(self.study, source.name, splits)
        self.notes += [f"{warning}." for warning in shared_texts(source.name, splits)]
        if warning := self.study.file.datasets[source.name].content_warning:
            self.notes.append(f"Content warning for {source.name}: {warning}")
        classifiers.unload(keep=source.checkpoints.values())
        models = [self._calibrated(source, model) for model in source.checkpoints]
        return Setting(source.name, models, self.study.file.explain)

    def _calibrated(self, source: Source, model: str) -> Classifier:
        study, explainer = self.study, checked_explainer(self.study, source, model)
        revision, keys = classifiers.revision(explainer), study.file.models[model]
        inputs = (
            (source.name, source.digest, source.labels),
            (model, revision, keys.labels, keys.temperature, *source.checkpoints[model].choices),
            study.file.explain.model_dump(include={"max_tokens", "word_pattern"}),
        )

        def compute() -> Rows:
            return [calibrate(study, source, model, explainer).model_dump()]

        found = self.earlier.calibration(source, model, revision) or Calibration(
            **self.journal.recall(inputs, compute)[0]
        )
        self.tables["models"].append(describing.training(study, found))
        self.notes += [f"{model} on {source.name}: {warning}." for warning in found.warnings]
        checkpoint = source.checkpoints[model]
        return Classifier(model, checkpoint, revision, found.labels, found.temperature)

    def measure(self, source: Source, setting: Setting) -> None:
        file, (texts, shown) = self.study.file, self._draw(source, setting)
        marks = read_marks(self.study, source.name, [*texts, *shown])
        tested = source.test[: file.diagnose.test_rows]
        batches = [Batch(setting, tested[i : i + BATCH]) for i in range(0, len(tested), BATCH)]
        self.tables["predictions"] += self._run(
            f"Testing on {source.name}", predict, batches, lambda batch: len(batch.examples)
        )
        most = describing.most_deleted(self.study, source.name, source.test)
        revisions = {classifier.model: classifier.revision for classifier in setting.classifiers}
        known = {t.id: self.earlier.records(source, revisions, t.id) for t in (*texts, *shown)}
        probes = [
            Probe(setting, t, marks.get(t.id), file.study.seed, most, known[t.id]) for t in texts
        ]
        rows = list(self._run(f"Explaining {source.name}", probe, probes, lambda _: 1))
        if unanswered := len(probes) - len({row["text_id"] for row in rows}):
            self.notes.append(
                f"{count(unanswered, 'text')} of {source.name} got a refusal, an empty reply or no "
                "label from a served model. Such texts are left out, of the accuracy too."
            )
        self.tables["measures"] += rows
        self.tables["explanations"] += [row for row in rows if "deleted" in row]
        for (model, method), warned in Counter(
            (row["model"], row["method"]) for row in rows if row["warned"]
        ).items():
            self.notes.append(
                f"{model} on {source.name}: {method} did not converge on {count(warned, 'text')}."
            )
        items = [
            Item(setting, each, marks.get(t.id)) for t in shown for each in known[t.id].values()
        ]
        if items:
            title = f"Measuring the items of {source.name}"
            self.tables["items"] += self._run(title, measure_item, items, lambda _: 1)
        self.forests += describing.forests(setting, texts[0].text, file.study.seed)

    def _draw(self, source: Source, setting: Setting) -> tuple[list[Candidate], list[Candidate]]:
        """Return the texts to measure, in `explain`'s order, and those that people are shown."""
        loaded = classifiers.explainers(setting.classifiers, setting.explain)
        pool = (each for each in candidates(source.test, loaded) if loaded[0].words(each.text))
        texts = list(islice(pool, wanted := self.study.file.diagnose.examples))
        ids = self.earlier.text_ids(source)
        shown = list(islice((each for each in chain(texts, pool) if each.id in ids), len(ids)))
        if not texts:
            raise StudyError(f"{source.test_origin}: has no usable text. Check it with `peek`.")
        if len(texts) < wanted:
            self.notes.append(
                f"{source.name} has {len(texts):,} usable test texts, fewer than the {wanted:,} "
                "that [diagnose] examples asks for."
            )
        return texts, shown

    def _run(
        self, title: str, work: Callable[[T], Rows], tasks: Sequence[T], size: Callable[[T], int]
    ) -> Iterator[dict[str, Any]]:
        sizes_left = [0 if self.journal.knows(task.inputs) else size(task) for task in tasks]
        total = sum(map(size, tasks))
        with progress_bar(title, total, total - sum(sizes_left)) as bar:
            for texts, rows in zip(
                sizes_left, self.journal.results(work, tasks, self.run_all), strict=True
            ):
                bar.update(texts)
                yield from rows
