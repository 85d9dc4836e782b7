"""[explain] skip: put another text in each skipped one's place, once the draw is finished."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice, pairwise

from explain import Record, read_records, write_records
from studyapp.errors import StudyError
from studyapp.folder.study import Study
from studyapp.jobs.explaining import classifiers
from studyapp.jobs.explaining.cluster import Workers
from studyapp.jobs.explaining.drawing import (
    BATCH,
    SEARCHED_PER_EXAMPLE,
    Candidate,
    Reader,
    candidates,
)
from studyapp.jobs.explaining.pool import Pool, WordReader
from studyapp.jobs.explaining.replacements import in_place_of, skipped_for, with_notes_shared
from studyapp.jobs.explaining.resuming import checked_explainer, warn_of_mixing_releases
from studyapp.jobs.explaining.run import RESTART, Run, read_run
from studyapp.jobs.explaining.screening import Screener
from studyapp.jobs.explaining.sources import Source, read_sources
from studyapp.jobs.explaining.task import explain_text

#: A dataset, and the id of one of its texts.
TextKey = tuple[str, str]


def check_skipped_ids(study: Study, *, restart: bool) -> None:
    """Refuse an id that names no text, before any file changes."""
    if not (skip := study.file.explain.skip):
        return
    run = None if restart else read_run(study)
    if run and run.examples and study.explanations.exists():
        known: Iterable[str] = [*run.skip, *(text for _, text in _explained(study))]
        where = "the study's texts"
        if fixed := [text for ids in run.fixed.values() for text in ids if text in skip]:
            raise StudyError(
                f"{study.toml}: [explain] skip: `{fixed[0]}` is one of a phase's `texts`, which no "
                f"other can replace. Take it out of `skip`, and change the table; then {RESTART}."
            )
    else:
        known, where = _ids_in_the_tables(study), "the texts that can be drawn"
    unknown = set(skip)
    for text in known:
        unknown.discard(text)
        if not unknown:
            return
    raise StudyError(
        f"{study.toml}: [explain] skip: `{min(unknown)}` is not the id of any of {where}. Copy "
        "the whole id from preview.html, or remove it."
    )


def _ids_in_the_tables(study: Study) -> Iterator[str]:
    for source in read_sources(study):
        classifiers.unload(keep=source.checkpoints.values())
        models = [checked_explainer(study, source, model) for model in source.checkpoints]
        readers: list[Reader] = [*models] or [WordReader(study.file.explain, source.as_typed)]
        yield from (example.id for example in candidates(source.test, readers))


def apply_skips(study: Study, run: Run, sources: list[Source], run_all: Workers) -> None:
    """Make explanations.jsonl follow [explain] skip.

    No line is thrown away, so removing an id from the list undoes its skip exactly.
    """
    skip = study.file.explain.skip
    if not (skip or run.skip or study.explanations_unused.exists()):
        return
    texts = _explained(study)
    places = _Places(study, texts)
    first_drawn = [(name, text) for name, drawn in (run.examples or {}).items() for text in drawn]
    for source in sources:
        holders = {places.holder(key)[1] for key in first_drawn if key[0] == source.name}
        # Follow the order of `skip`, so that a fresh run matches one that skipped id by id.
        while skipped := next((text for text in skip if text in holders), None):
            warn_of_mixing_releases(study, run)
            lines = _replacement(
                study, run, source, texts, places.lines(source.name, skipped), run_all
            )
            texts[source.name, lines[0].text_id] = lines
            places.successors[source.name, skipped] = lines[0].text_id
            holders ^= {skipped, lines[0].text_id}
    _write(study, texts, places)
    run.skip = skip
    run.save(study)


class _Places:
    """Tracks which text holds each place of the draw, following skips to their replacements."""

    def __init__(self, study: Study, texts: dict[TextKey, list[Record]]) -> None:
        self._study, self._texts = study, texts
        self.successors: dict[TextKey, str] = {}
        for (dataset, text), lines in texts.items():
            held_by = [*skipped_for(lines[0].provenance), text]
            self.successors |= {(dataset, old): new for old, new in pairwise(held_by)}

    def holder(self, first: TextKey) -> TextKey:
        dataset, text = first
        while text in self._study.file.explain.skip and (dataset, text) in self.successors:
            text = self.successors[dataset, text]
        return dataset, text

    def lines(self, dataset: str, text: str) -> list[Record]:
        if (dataset, text) not in self._texts:
            raise StudyError(
                f"{self._study.explanations_unused} lacks the lines of text {text}. Restore that "
                f"file, or put [explain] skip back as it was; otherwise {RESTART}."
            )
        return self._texts[dataset, text]


def _explained(study: Study) -> dict[TextKey, list[Record]]:
    """Read the lines of every text that was explained, whether it is in use or skipped."""
    unused = study.explanations_unused
    earlier = _by_text(read_records(unused)) if unused.exists() else {}
    return earlier | _by_text(read_records(study.explanations))


def _by_text(records: list[Record]) -> dict[TextKey, list[Record]]:
    found = defaultdict(list)
    for record in with_notes_shared(records):
        found[record.dataset, record.text_id].append(record)
    return dict(found)


def _replacement(
    study: Study,
    run: Run,
    source: Source,
    texts: dict[TextKey, list[Record]],
    skipped: list[Record],
    run_all: Workers,
) -> list[Record]:
    settings, pool = study.file.explain, Pool(run, source, study.file.explain)
    screener = Screener(study, run, source, pool, partial(run_all, explain_text))
    unusable = run.replaced.get(source.name, [])
    passed_over = {*unusable, *(text for dataset, text in texts if dataset == source.name)}

    def new_texts() -> Iterator[Candidate]:
        return (example for example in pool.texts() if example.id not in passed_over)

    def choices() -> Iterator[Candidate]:
        """Yield the texts that could take the place, those most like the skipped one first."""
        searched = SEARCHED_PER_EXAMPLE * settings.examples
        if settings.stratify or (study.protocol and study.protocol.balance_predictions):
            yield from _alike(islice(new_texts(), searched), skipped, pool, by_label=True)
        if settings.right_share is not None:
            yield from _alike(new_texts(), skipped, pool, by_label=False)
            return
        if not settings.stratify:
            yield from _alike(islice(new_texts(), searched), skipped, pool, by_label=False)
        yield from new_texts()

    for example in choices():
        if lines := next(screener.explain([example])):
            return in_place_of(skipped, lines)
        passed_over.add(example.id)
    raise StudyError(
        f"{source.test_origin}: has no usable text left to take the place of "
        f"{skipped[0].text_id}. Take that out of [explain] skip; or add texts, and {RESTART}."
    )


def _alike(
    choices: Iterator[Candidate], skipped: list[Record], pool: Pool, *, by_label: bool
) -> Iterator[Candidate]:
    """Yield the texts on which each model is right or wrong just as it is on the skipped one.

    `by_label` also asks for the same predicted labels. Such a text keeps the lists balanced.
    """

    def stratum(gold: str, predicted: Iterable[str | None]) -> list[object]:
        return [label and (label == gold, label if by_label else None) for label in predicted]

    labels_of_skipped = {record.model: record.predicted_label for record in skipped}
    while batch := list(islice(choices, BATCH)):
        predicted = pool.predict(batch)
        wanted = stratum(skipped[0].gold_label, map(labels_of_skipped.__getitem__, predicted))
        for example, *labels in zip(batch, *predicted.values(), strict=True):
            if stratum(example.label, labels) == wanted:
                yield example


def _write(study: Study, texts: dict[TextKey, list[Record]], places: _Places) -> None:
    before = _by_text(read_records(study.explanations))
    holders = [
        places.holder((dataset, [*skipped_for(lines[0].provenance), text][0]))
        for (dataset, text), lines in before.items()
    ]
    if holders == list(before):
        return
    in_use = [line for key in holders for line in places.lines(*key)]
    unused = [line for key in sorted(texts.keys() - set(holders)) for line in texts[key]]
    arriving = [line for key in holders if key not in before for line in texts[key]]
    # In three steps, so that a kill leaves every line in one file or the other.
    write_records(study.explanations_unused, unused + arriving)
    write_records(study.explanations, in_use)
    write_records(study.explanations_unused, unused)
