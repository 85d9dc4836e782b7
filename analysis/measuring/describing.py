"""Tables that describe the answers and test nothing: the sample, scales, and calibration."""

from collections.abc import Iterator, Sequence

import pandas as pd

from analysis.measuring.calibration import binned
from analysis.measuring.measures import Measure, chose
from analysis.measuring.scales import cronbach_alpha, statement_points
from protocols import Protocol, Question
from protocols.measures import row_names

SUMMARIES = {"mean": "mean", "sd": "std", "median": "median", "min": "min", "max": "max"}


def sample(rows: pd.DataFrame, protocol: Protocol) -> pd.DataFrame:
    """Summarise each question with `describe`, over the `people` who answered it.

    A number or a scale has one row, with `mean`, `sd`, `median`, `min` and `max`. A choice has a
    row for each `value`, with the `n` who chose it and their `share`. A person counts once.
    """
    records = []
    for name, question in protocol.questions.items():
        if question.describe and len(given := answers_of(rows, protocol, name)):
            given = given[given["trial"].eq(given.groupby("person")["trial"].transform("first"))]
            shared = {"question": name, "value": "", "people": given["person"].nunique()}
            records += [shared | record for record in summaries(given, name, question)]
    return pd.DataFrame(records, columns=["question", "value", "people", "n", "share", *SUMMARIES])


def summaries(given: pd.DataFrame, name: str, question: Question) -> Iterator[dict[str, object]]:
    answers = given["answer"]
    if question.is_numeric:
        is_whole = given["question"].eq(name).all()
        numbers = (
            answers.astype(float) if is_whole else statement_points(given, question).mean(axis=1)
        )
        yield {"n": len(numbers), **{key: numbers.agg(how) for key, how in SUMMARIES.items()}}
        return
    for value in question.share_values(()):
        chosen = chose(answers, value, question)
        yield {"value": value, "n": int(chosen.sum()), "share": chosen.mean()}


def answers_of(rows: pd.DataFrame, protocol: Protocol, name: str) -> pd.DataFrame:
    return rows[rows["question"].isin(row_names(protocol, name)) & rows["answer"].ne("")]


def scales(rows: pd.DataFrame, protocol: Protocol) -> pd.DataFrame:
    records = []
    for name in (name for name in protocol.questions if row_names(protocol, name) != [name]):
        for phase, given in answers_of(rows, protocol, name).groupby("phase", sort=False):
            points = statement_points(given, protocol.questions[name])
            size = points.shape[1], len(points.dropna())
            records.append([phase, name, *size, cronbach_alpha(points)])
    return pd.DataFrame(records, columns=["phase", "question", "statements", "n", "alpha"])


def calibration_bins(measures: Sequence[Measure]) -> pd.DataFrame:
    columns = ["phase", "question", "condition", "bin", "n", "confidence", "accuracy"]
    parts = [
        binned(*m.judged.to_numpy().T).assign(
            phase=m.phase, question=m.question, condition=m.condition
        )
        for m in measures
        if m.name == "brier" and m.judged is not None
    ]
    return pd.concat(parts, ignore_index=True)[columns] if parts else pd.DataFrame(columns=columns)
