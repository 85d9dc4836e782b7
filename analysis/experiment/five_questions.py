"""The five questions in both layouts: one annotation a row, and one answer a row."""

import pandas as pd

from analysis.annotations import SECONDS
from analysis.experiment.comparisons import COLUMNS
from analysis.tables.contrasts import BETWEEN_QUESTIONS, Contrast
from analysis.vocabulary import QUESTIONS, SCORED
from protocols import Protocol, has_five_answers

SHARED = ["participant", "dataset", "model", "text_id", "predicted_label", "confidence"]
SHARED += ["confidence_after", "excluded", "exclusion_reason", "simulated"]
MEASURES = {"rating": "mean", "yes_rate": "share:yes"}


def has_own_report(rows: pd.DataFrame, protocol: Protocol) -> bool:
    """Whether these are the five questions, with all that their own tables need."""
    primary, plan = protocol.analysis.primary, protocol.analysis
    return bool(
        has_five_answers(protocol)
        and not (plan.gain or plan.reliance)
        and (not primary or (primary.measure == "accuracy" and primary.question in (None, *SCORED)))
        and protocol.phases[-1].is_analysed
        and rows["phase"].eq("main").all()
        and rows[["dataset", "model", "condition", "predicted_label"]].ne("").all(axis=None)
        and rows[["confidence", "confidence_after"]].notna().all(axis=None)
    )


def contrast_of(protocol: Protocol) -> Contrast | None:
    primary = protocol.analysis.primary
    return (
        Contrast(**primary.model_dump(include={"question", "first", "second"})) if primary else None
    )


def annotations_of(rows: pd.DataFrame) -> pd.DataFrame:
    """An excluded trial that stopped before Q5 is no annotation, as in annotations.csv."""
    table = rows.drop_duplicates("trial").set_index("trial")
    table = table[[*SHARED, "gold_label", "labels"]].assign(method=table["condition"])
    for question, seconds in zip(QUESTIONS, SECONDS, strict=True):
        asked = rows[rows["question"].eq(question)].drop_duplicates("trial").set_index("trial")
        table[question], table[seconds] = asked["answer"], asked["seconds"]
    whole = table[~table["excluded"] | table["q5"].notna()]
    annotations = (whole if len(whole) else table).reset_index(drop=True)
    annotations.attrs["restored"] = True
    return annotations


def answers_of(annotations: pd.DataFrame) -> pd.DataFrame:
    shared = annotations.filter([*SHARED, "gold_label", "labels"])
    shared = shared.assign(condition=annotations["method"].astype("str"), phase="main")
    parts = [shared.assign(question=q, answer=annotations[q].astype("str")) for q in QUESTIONS]
    answers = pd.concat(parts, ignore_index=True)
    answers.attrs["restored"] = True
    return answers


def as_comparisons(contrasts: pd.DataFrame) -> pd.DataFrame:
    """The contrasts under the names of comparisons.csv, so that the two files agree."""
    of_questions = contrasts["question"].eq(BETWEEN_QUESTIONS)
    table = contrasts.assign(
        measure=contrasts["measure"].replace(MEASURES),
        phase="main",
        question=contrasts["question"].mask(of_questions, ""),
        between=of_questions.map({True: "questions", False: "conditions"}),
    )
    return table.filter(COLUMNS)
