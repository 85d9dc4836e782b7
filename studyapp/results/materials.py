"""A study's datasets and models, and how its texts were chosen, in sentences for a paper."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from analysis import Materials
from studyapp.folder.study import Study
from studyapp.jobs.explaining.replacements import skipped_texts
from studyapp.jobs.explaining.run import Run, read_run
from studyapp.words import count

Records = Sequence[Mapping[str, Any]]
RIGHT_SHARE, STRATIFY = "[explain] right_share", "[explain] stratify"


def materials(study: Study, records: Records) -> Materials:
    """Describe the items that `records` hold."""
    run = run_that_drew(study, records)
    pairs = sorted({(record["model"], record["dataset"]) for record in records})
    origins: dict[str, dict[str, None]] = {}
    for model, dataset in pairs:
        origins.setdefault(model, {})[origin(study, model, dataset)] = None
    return Materials(
        datasets={name: dataset_summary(study, name, records) for _, name in pairs},
        models={name: "; ".join(filter(None, found)) for name, found in origins.items()},
        chosen=how_texts_were_chosen(study, records),
        sets_accuracy=bool(run and (RIGHT_SHARE in run.settings or run.settings.get(STRATIFY))),
    )


def how_texts_were_chosen(study: Study, records: Records) -> str | None:
    """Say how the texts of `records` were drawn, or return None if `explain` did not draw them."""
    run = run_that_drew(study, records)
    if run is None:
        return None
    size, share = run.settings["[explain] examples"], run.settings.get(RIGHT_SHARE)
    table = "each dataset" if len(run.examples or ()) > 1 else "the dataset"
    has_several = len(run.settings["[models]"]) > 1
    drawn = f"We drew {count(size, 'text')} at random from {table}"
    if share is not None:
        right, model = int(share * size + 0.5), "every model" if has_several else "the model"
        drawn += f", so that {model} is right on {right:,} and wrong on {size - right:,}"
    elif run.settings.get(STRATIFY):
        model = "each model" if has_several else "the model"
        drawn += (
            f", as evenly as it allowed by the label that {model} predicts and by whether that is "
            "right"
        )
    sentences = [f"{drawn}.", *accuracy_before_drawing(run)]
    if run.replaced_count:
        replaced = count(run.replaced_count, "text")
        sentences.append(f"We replaced {replaced} that the design could not use.")
    if skipped := len(skipped_texts(records)):
        sentences.append(f"We dropped and replaced {count(skipped, 'text')} by hand.")
    if fixed := sum(map(len, run.fixed.values())):
        phases = study.protocol.phases if study.protocol else ()
        names = " and ".join(f"“{phase.name}”" for phase in phases if phase.texts)
        sentences.append(f"We also picked {count(fixed, 'text')} for {names or 'other phases'}.")
    return " ".join(sentences)


def accuracy_before_drawing(run: Run) -> Iterator[str]:
    """Say how often each model is right on the texts that the draw chose from."""
    for dataset, searched in run.searched.items():
        scores = [
            f"{f'“{model}”' if len(run.settings['[models]']) > 1 else 'the model'} is right on "
            f"{right:,} ({right / searched.texts:.0%})"
            for model, right in searched.right.items()
        ]
        of = f" of “{dataset}”" if len(run.searched) > 1 else ""
        texts = count(searched.texts, "text")
        yield f"To find them we searched {texts}{of}, of which {', and '.join(scores)}."


def run_that_drew(study: Study, records: Records) -> Run | None:
    """Return the run of `explain`, unless the records are a researcher's own or another run's."""
    run = read_run(study)
    if run is None or run.examples is None:
        return None
    by_dataset = [*run.examples.items(), *run.fixed.items()]
    drawn = {(dataset, text) for dataset, texts in by_dataset for text in texts}
    used = {(record["dataset"], record["text_id"]) for record in records}
    return run if drawn <= used | skipped_texts(records) else None


def dataset_summary(study: Study, name: str, records: Records) -> str:
    """Give a dataset's name on the Hub, if it has one, and what people choose between."""
    own = [record for record in records if record["dataset"] == name]
    labels = own[0]["labels"]
    choices = f"labelled {' or '.join(labels)}" if len(labels) < 5 else f"{len(labels)} labels"
    if sizes := sorted({len(record["options"]) for record in own if record.get("options")}):
        choices = f"{' or '.join(map(str, sizes))} options for each text"
    dataset = study.file.datasets.get(name)
    return "; ".join(filter(None, [hub_name(study, dataset.hub if dataset else None), choices]))


def origin(study: Study, name: str, dataset: str) -> str:
    """Say what a model is, without any path or address of the researcher's."""
    model = study.file.models.get(name)
    if model is None:
        return ""
    if model.columns:
        return "its answers were read from the dataset’s table"
    if dataset in model.checkpoints:
        return hub_name(study, model.checkpoints[dataset])
    if model.forest:
        return "a random forest on TF-IDF features"
    if base := hub_name(study, model.base):
        return f"fine-tuned from {base}"
    return hub_name(study, model.served_as)


def hub_name(study: Study, location: str | None) -> str:
    if not location or location.startswith((".", "~")) or Path(location).is_absolute():
        return ""
    return "" if (study.folder / location).exists() else location
