"""The questions without a key: the ratings of Q2 and Q4, and the preference of Q5."""

from dataclasses import replace

import pandas as pd

from analysis.inference.estimates import correlation, share, signed_sum
from analysis.paper.scoring import by_method_and_pooled, sample
from analysis.vocabulary import OPTIONS

SHARES = ["method", "question", "option", "count", "n", "share", "low", "high"]


def ratings(rows: pd.DataFrame) -> pd.DataFrame:
    records = []
    for question in ("q2", "q4"):
        for method, group in by_method_and_pooled(rows[rows[question].notna()]):
            answers = group[question]
            average = signed_sum([sample(answers, group)], (1, len(OPTIONS[question])))[:3]
            for option in OPTIONS[question]:
                chosen = answers == option
                figures = [int(chosen.sum()), len(group), *share(sample(chosen, group))[:3]]
                records.append([method, question, option, *figures, *average])
    return pd.DataFrame(records, columns=[*SHARES, "mean", "mean_low", "mean_high"])


def preference(rows: pd.DataFrame, per_person: bool = False) -> pd.DataFrame:
    records = []
    for method, group in by_method_and_pooled(rows[rows["q5"].notna()]):
        answers, votes = group["q5"], pd.Series(1, group.index)
        if per_person:
            votes = 1 / group.groupby("person")["person"].transform("size")
        wanted = voted(answers != "label", votes, group)
        for option in OPTIONS["q5"]:
            chosen = answers == option
            counts = [votes[chosen].sum(), round(votes.sum())]
            records.append([method, "q5", option, *counts, *voted(chosen, votes, group), *wanted])
    return pd.DataFrame(records, columns=[*SHARES, "wanted", "wanted_low", "wanted_high"])


def voted(chosen: pd.Series, votes: pd.Series, rows: pd.DataFrame) -> tuple[float, ...]:
    """Return the chosen answers' share of the votes, and its interval."""
    return share(replace(sample(chosen * votes, rows), counts=votes.to_numpy(float)))[:3]


def confidence_change(rows: pd.DataFrame) -> pd.DataFrame:
    records = []
    for method, group in by_method_and_pooled(rows[rows["q4"].notna()]):
        # Rounding keeps equal changes tied: 0.9 − 0.8 and 0.8 − 0.7 differ as floats.
        change = (group["confidence_after"] - group["confidence"]).abs().round(12)
        rho = correlation(sample(group["q4"].rank(), group), sample(change.rank(), group))[:3]
        for option in sorted(group["q4"].unique()):
            chosen = group["q4"] == option
            measured = signed_sum([sample(change[chosen], group[chosen])], (0, 1))[:3]
            records.append([method, int(option), int(chosen.sum()), *measured, *rho])
    columns = ["method", "option", "n", "change", "low", "high", "rho", "rho_low", "rho_high"]
    return pd.DataFrame(records, columns=columns)
