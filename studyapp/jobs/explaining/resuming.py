"""Starting a run of `explain`, or resuming one whose inputs have not changed."""

import hashlib
import os
from collections import Counter
from itertools import count

from explain import Explainer, Record, read_records, write_records
from explain.methods.registry import row_of
from studyapp.errors import StudyError
from studyapp.folder.changes import first_change
from studyapp.folder.study import Study
from studyapp.jobs.explaining import classifiers
from studyapp.jobs.explaining.calibration import calibrate
from studyapp.jobs.explaining.labels import output_labels
from studyapp.jobs.explaining.needs import shows_own_confidence, words_needed
from studyapp.jobs.explaining.run import RESTART, Run, locations, read_run
from studyapp.jobs.explaining.run import settings as deciding_settings
from studyapp.jobs.explaining.sources import Source, read_sources

# Raise the version whenever a release gives `ss` or `lime` other values for the same inputs.
SAMPLING_KEY, SAMPLING_VERSION = "the version of ss and lime", "2"


def open_run(study: Study, restart: bool) -> tuple[Run, list[Source]]:
    """Return the run to resume or a new one, and its datasets. All checks precede any write."""
    has_work = study.explanations.exists() and study.explanations.stat().st_size > 0
    earlier = None if restart else read_run(study)
    if has_work and not restart:
        if earlier is None:
            raise StudyError(
                f"{study.explanations} exists without {study.explanations_run.name}, so it is "
                f"taken as your own, and the other commands use it as it is. {RESTART}."
            )
        _refuse(study, first_change(earlier.settings, deciding_settings(study)))
    sources = read_sources(study)
    run = _describe(study, sources)
    if earlier is not None:
        if has_work and earlier.examples is None and SAMPLING_KEY not in earlier.hardware:
            _take_over(study, earlier, run)
        change = _change(earlier, run)
        if has_work:
            _refuse(study, change)
        if has_work or not (change or earlier.examples):
            earlier.locations = run.locations
            return earlier, sources
    for source in sources:
        classifiers.unload(keep=source.checkpoints.values())
        for model, checkpoint in source.checkpoints.items():
            explainer = classifiers.load(checkpoint, study.file.explain)
            run.calibrations.append(calibrate(study, source, model, explainer))
    if has_work:
        _set_aside(study)
    return run, sources


def _describe(study: Study, sources: list[Source]) -> Run:
    wanted = study.file.explain.examples
    for source in sources:
        if (found := len({example.key for example in source.test})) < wanted:
            besides = " besides those of the protocol's `texts`" if source.fixed else ""
            raise StudyError(
                f"{source.test_origin}: has {found} different texts{besides}, fewer than [explain] "
                f"examples = {wanted}. Add texts, or lower `examples`."
            )
    contents, prompts, hardware = {}, {}, {SAMPLING_KEY: SAMPLING_VERSION}
    has_gradients = any(row_of(each).needs == "gradients" for each in study.file.explain.methods)
    for source in sources:
        contents[texts_key(source.name)] = source.digest
        for model in source.given:
            key = f"the hash of the predictions of {model} for {source.name}"
            contents[key] = source.digest_of_given(model)
        classifiers.unload(keep=source.checkpoints.values())
        for model in source.checkpoints:
            explainer = checked_explainer(study, source, model)
            contents[revision_key(model, source.name)] = classifiers.revision(explainer)
            if prompt := explainer.provenance["model"].get("prompt"):
                digest = hashlib.sha256(prompt.encode()).hexdigest()
                prompts[f"the hash of the chat template of {model} for {source.name}"] = digest
            # Earlier releases' gradients left out per-layer embeddings, so refuse to resume those.
            if has_gradients and explainer.provenance["model"].get("per_layer_embeddings"):
                contents[f"what the gradients of {model} cover"] = "per-layer embeddings too"
            for key in ("device", "precision"):
                hardware[f"the {key} of {model}"] = explainer.provenance["model"][key]
    needed = {method: words_needed(study, method) for method in study.file.explain.methods}
    return Run(
        settings=deciding_settings(study),
        locations=locations(study),
        contents=contents,
        prompts=prompts,
        hardware=hardware,
        words_needed={
            f"the words that the protocol shows of {method}": kinds
            for method, kinds in needed.items()
            if len(kinds) < 2
        },
    )


def checked_explainer(study: Study, source: Source, model: str) -> Explainer:
    try:
        explainer = classifiers.load(source.checkpoints[model], study.file.explain)
        item = explainer.with_options(dict(source.test[0].options) if source.test else {})
        for method in study.file.explain.methods:
            item.check_method(method)
        # A prompt that does not fit the texts, or a missing `target`, shows only in use.
        probe = ("a", "text") if source.part_names else "a text"
        explainer.prepare(probe) if explainer.is_served else explainer.logits([probe])
        if not explainer.has_probabilities and shows_own_confidence(study, model):
            raise ValueError(
                "its server gives no log-probabilities, so it has no confidence, but "
                f"{study.file.study.protocol} shows that. Take `confidence` off the screens."
            )
    except ValueError as error:
        raise StudyError(f"{study.toml}: [models.{model}] {error}") from None
    output_labels(study, source, model, explainer.labels)
    return explainer


def texts_key(dataset: str) -> str:
    return f"the hash of the texts of {dataset}"


def revision_key(model: str, dataset: str) -> str:
    return f"the revision of {model} for {dataset}"


def _take_over(study: Study, earlier: Run, now: Run) -> None:
    """Adopt a run that an earlier release began: warn of it, and go on in today's precision."""
    warn_of_mixing_releases(study, earlier)
    devices = {key: was for key, was in earlier.hardware.items() if key.startswith("the device")}
    earlier.hardware = now.hardware | devices


def warn_of_mixing_releases(study: Study, run: Run) -> None:
    """Add a warning to a run that an earlier release began. Call this before adding lines."""
    sampled = [method for method in study.file.explain.methods if method in ("ss", "lime")]
    warning = (
        f"an earlier release began {study.explanations.name}, and its lines are kept. The rest "
        f"estimate the same {' and '.join(sampled)} scores, but may differ in their samples and "
        f"precision, as each line's provenance shows. For one release throughout, {RESTART}"
    )
    if sampled and SAMPLING_KEY not in run.hardware and warning not in run.warnings:
        run.warnings.append(warning)


def _change(earlier: Run, now: Run) -> str | None:
    return (
        first_change(earlier.settings, now.settings)
        or first_change(earlier.contents, now.contents)
        or (first_change(earlier.prompts, now.prompts) if earlier.prompts else None)
        # A finished study may move to any machine, and to any protocol whose words its texts have.
        or (None if earlier.examples else first_change(_midway(earlier), _midway(now)))
    )


def _midway(run: Run) -> dict[str, object]:
    return {**run.hardware, **run.words_needed}


def _refuse(study: Study, change: str | None) -> None:
    if change:
        raise StudyError(
            f"{study.explanations} had other inputs: {change}. Put that back, or {RESTART}."
        )


def _set_aside(study: Study) -> None:
    names = (study.folder / f"explanations.old{number}.jsonl" for number in count(1))
    study.explanations.rename(next(path for path in names if not path.exists()))


def finished_texts(study: Study, sources: list[Source]) -> set[tuple[str, str]]:
    """Return each finished text's dataset and id, deleting the lines of one left half written."""
    if not study.explanations.exists():
        return set()
    os.truncate(study.explanations, study.explanations.read_bytes().rfind(b"\n") + 1)
    records = read_records(study.explanations)
    methods = study.file.explain.recorded_methods
    size = {each.name: (len(each.checkpoints) + len(each.given)) * len(methods) for each in sources}
    counts = Counter(map(_text, records))
    partial = [text for text, found in counts.items() if found != size.get(text[0])]
    foreign = any(record.method not in methods for record in records)
    if foreign or (partial and partial != [_text(records[-1])]):
        raise StudyError(
            f"{study.explanations} was edited before the run had finished. Undo that, or {RESTART}."
        )
    if partial:
        write_records(study.explanations, [each for each in records if _text(each) not in partial])
    return counts.keys() - partial


def _text(record: Record) -> tuple[str, str]:
    return record.dataset, record.text_id
