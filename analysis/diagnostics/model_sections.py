"""The datasets, the classifiers and their calibration: the paper's Tables 2 to 6."""

from functools import partial

import pandas as pd

from analysis.diagnostics import Diagnosis, figures
from analysis.diagnostics.calibration import PAIR, f1_score, reliability
from analysis.rendering.blocks import Block, Example, Figure, Grid, Section, Table
from analysis.rendering.wording import NONE, each, number


def data(diagnosis: Diagnosis) -> Section:
    sizes = []
    for (dataset, split), part in diagnosis.datasets.groupby(["dataset", "split"], sort=False):
        words = (part["n"] * part["mean_words"]).sum() / part["n"].sum()
        labels = "; ".join(f"{row.label} {row.n:,}" for row in each(part))
        sizes.append([str(dataset), str(split), labels, f"{part['n'].sum():,}", f"{words:.0f}"])
    table = performance(diagnosis)
    lines = [
        [
            *(m.model, m.dataset, number(m.dev_accuracy), number(m.test_accuracy)),
            *(number(m.test_f1), f"{m.test_rows:,}", whole(m.train_rows)),
            number(m.seconds_an_epoch, scale=1),
        ]
        for m in each(table)
    ]
    headings = ["Dev", "Test", "Test F1", "Test texts", "Trained on", "Seconds an epoch"]
    blocks = [
        Table(
            "datasets",
            "The datasets, whole, with the mean length of a text in words.",
            diagnosis.datasets,
            Grid(["Dataset", "Split", "Labels"], ["Texts", "Words"], sizes),
        ),
        Table(
            "performance",
            "Accuracy and F1 (%) on texts cut as in the study, and training. F1 is that of the "
            "second label where there are two, and otherwise the mean over labels.",
            table,
            Grid(["Model", "Dataset"], headings, lines),
            terminal="Accuracy (%)",
        ),
    ]
    return Section("models", "Data and models", blocks)


def performance(diagnosis: Diagnosis) -> pd.DataFrame:
    rows = []
    for (model, dataset), part in diagnosis.predictions.groupby(PAIR):
        gold, predicted = part["gold_label"], part["predicted_label"]
        f1 = f1_score(gold, predicted, diagnosis.labels[str(dataset)])
        rows.append((model, dataset, (gold == predicted).mean(), f1, len(part)))
    tested = pd.DataFrame(rows, columns=[*PAIR, "test_accuracy", "test_f1", "test_rows"])
    kinds = dict.fromkeys(["dev_accuracy", "seconds_an_epoch"], "float")
    kinds |= dict.fromkeys(["parameters", "train_rows"], "Int64")
    return tested.merge(diagnosis.models.astype(kinds), on=PAIR)


def whole(value: int | None) -> str:
    return NONE if pd.isna(value) else f"{value:,}"


def calibration(table: pd.DataFrame, predictions: pd.DataFrame) -> Section:
    bins = reliability(predictions)
    lines = [
        [
            c.model,
            c.dataset,
            f"{c.temperature:.2f}",
            number(c.ece_before, 2),
            number(c.ece_after, 2),
        ]
        for c in each(table)
    ]
    blocks: list[Block] = [
        Table(
            "calibration",
            "The temperature, and the expected calibration error (%) on test texts before and "
            "after scaling by it.",
            table,
            Grid(["Model", "Dataset"], ["T", ("ECE", "Before"), ("ECE", "After")], lines),
            terminal="Calibration",
        ),
        Table("reliability", "", bins, Grid([], [], [])),
        Figure(
            "reliability",
            "Accuracy against confidence, in ten equal bins. A marker grows with its bin's texts.",
            "Reliability diagrams; reliability.csv holds their values.",
            partial(figures.reliability_plot, bins),
        ),
    ]
    return Section("calibration", "Calibration", blocks)


def forests(diagnosis: Diagnosis) -> Section:
    rows = [
        (forest.model, forest.dataset, kind, word, weight)
        for forest in diagnosis.forests
        for kind, weights in forest.weights.items()
        for word, weight in weights
    ]
    table = pd.DataFrame(rows, columns=[*PAIR, "kind", "word", "weight"])
    blocks: list[Block] = [Table("forest", "", table, Grid([], [], []))] if rows else []
    for place, forest in enumerate(diagnosis.forests, start=1):
        title = f"{forest.model} on {forest.dataset}"
        blocks += [
            Example(title, [(forest.text, "")], f"The model said “{forest.predicted_label}”."),
            Figure(
                f"forest_{place}",
                f"{title}: Gini importances; the same times each word's TF-IDF in the text above; "
                "and LIME's scores for that text, which alone have a sign.",
                "Three bar charts of word weights; forest.csv holds their values.",
                partial(figures.forest_plot, forest),
            ),
        ]
    return Section("forests", "Inside the forest", blocks)
