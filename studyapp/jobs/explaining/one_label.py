"""Warning of a model that gives the same label to every text."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from explain import Record


def one_label_warnings(records: Iterable[Record]) -> Iterator[str]:
    """Yield a warning for each model that predicts one label for all of a dataset's examples."""
    predictions: dict[tuple[str, str], dict[str, str | None]] = defaultdict(dict)
    for record in records:
        predictions[record.model, record.dataset][record.text_id] = record.predicted_label
    for (model, dataset), by_text in predictions.items():
        label, *others = set(by_text.values())
        if label is None and not others:
            yield (
                f"{model} gives no advice on any text of {dataset}. Check its `columns` and "
                "`abstains`."
            )
        elif len(by_text) > 1 and not others:
            yield (
                f"{model} gives the label “{label}” to all {len(by_text):,} texts of {dataset}, so "
                "people can guess its predictions without any explanation. Check the model (for a "
                "prompted one, `chat` and `reply`), or draw with `stratify` in [explain]."
            )
