"""A dataset from the Hugging Face Hub, or a folder laid out like one."""

import pandas as pd

from studyapp.errors import StudyError
from studyapp.folder.dataset_settings import Dataset
from studyapp.folder.study import Study
from studyapp.folder.tables.structured import as_text
from studyapp.folder.text_columns import text_and_label
from studyapp.folder.texts import labelled_texts

SPLIT_NAMES = {"train": ["train"], "dev": ["validation", "dev", "valid"], "test": ["test"]}


def hub_splits(study: Study, name: str) -> tuple[dict[str, pd.DataFrame], dict[str, str]]:
    """Return the labelled splits, and the labels' names: the study's own, else the dataset's."""
    keys, place = study.file.datasets[name], f"{study.toml}: [datasets.{name}] hub"
    try:
        import datasets
    except ImportError:
        raise StudyError(f"{place}: needs the `datasets` extra (docs/installing.md)") from None
    local = study.path(keys.hub or "")
    try:
        place_of_files = str(local) if local.is_dir() else keys.hub
        loaded = datasets.load_dataset(place_of_files, keys.hub_config, revision=keys.hub_revision)
    except Exception as error:  # The types of network errors change with the Hub's HTTP client.
        cause = " ".join(str(error).split())[:300]
        if "scripts are no longer supported" in cause:
            raise StudyError(
                f"{place}: {keys.hub} is a script, which `datasets` does not run. Read the Hub's "
                'converted copy: hub_revision = "refs/convert/parquet".'
            ) from error
        raise StudyError(
            f"{place}: {keys.hub} cannot be loaded ({cause}). Check the name and the connection, "
            'or give tables in its place: train = "FILE".'
        ) from error
    splits = {}
    for split, spellings in SPLIT_NAMES.items():
        if hub_name := next((spelling for spelling in spellings if spelling in loaded), None):
            rows, source = loaded[hub_name], f"{keys.hub} ({hub_name})"
            texts, label = text_and_label(source, rows.column_names, keys)
            columns = rows.select_columns([*texts, label, *keys.option_columns]).to_dict()
            # Benchmarks hide their test labels as -1.
            if set(columns[label]) <= {-1, None}:
                continue
            names = getattr(rows.features[label], "names", None)
            if names and isinstance(keys.options, dict):
                named = dict(enumerate(names))
                columns[label] = [named.get(number) for number in columns[label]]
            elif names and not (keys.labels or keys.options):
                keys = keys.model_copy(update={"labels": Dataset(labels=names).labels})
            table = pd.DataFrame(
                {key: [as_text(cell).strip() for cell in cells] for key, cells in columns.items()},
                index=range(1, len(rows) + 1),
            )
            splits[split] = labelled_texts(
                source, table, keys.model_copy(update={"header": True})
            ).rows
    return splits, keys.labels
