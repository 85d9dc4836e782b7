"""Accuracy and calibration, from a row for each model's prediction on each test text."""

from collections.abc import Iterable, Sequence

import pandas as pd

from analysis.measuring.calibration import confidence_bins

PAIR = ["model", "dataset"]
STAGES = {"before": "uncalibrated", "after": "confidence"}


def reliability(predictions: pd.DataFrame) -> pd.DataFrame:
    """Mean confidence and accuracy in each bin, before and after temperature scaling."""
    correct = predictions["predicted_label"] == predictions["gold_label"]
    stages = pd.concat(
        predictions[PAIR].assign(
            stage=stage,
            bin=confidence_bins(predictions[column]),
            confidence=predictions[column],
            correct=correct,
        )
        for stage, column in STAGES.items()
    )
    return stages.groupby([*PAIR, "stage", "bin"], as_index=False).agg(
        n=("correct", "size"), confidence=("confidence", "mean"), accuracy=("correct", "mean")
    )


def calibration(predictions: pd.DataFrame) -> pd.DataFrame:
    rows = []
    for (model, dataset), part in predictions.groupby(PAIR):
        bins = reliability(part)
        gaps = (bins["n"] * (bins["accuracy"] - bins["confidence"]).abs()).groupby(bins["stage"])
        rows.append(
            {
                "model": model,
                "dataset": dataset,
                "accuracy": (part["predicted_label"] == part["gold_label"]).mean(),
                "temperature": part["temperature"].iloc[0],
                **{f"ece_{stage}": gaps.sum()[stage] / len(part) for stage in STAGES},
                "n": len(part),
                "split": "test",
            }
        )
    return pd.DataFrame(rows)


def f1_score(gold: Iterable[str], predicted: Iterable[str], labels: Sequence[str]) -> float:
    """That of the second label where there are two; otherwise the mean over labels."""
    from sklearn.metrics import f1_score as score

    scored = labels[1:] if len(labels) == 2 else labels
    return float(score([*gold], [*predicted], labels=scored, average="macro", zero_division=0))
