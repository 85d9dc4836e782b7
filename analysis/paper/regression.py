"""statsmodels' logistic regression with two-way clustered errors, as a second opinion."""

import warnings
from collections.abc import Sequence
from math import nan

import numpy as np
import pandas as pd

from analysis.inference.estimates import Sample, joined, testable
from analysis.measuring.results import Results
from analysis.paper.contrasts import BETWEEN_QUESTIONS

COLUMNS = ["question", "first", "second", "odds_ratio", "low", "high", "p", "note"]
# Log odds beyond this come only from a fit that is running off to infinity.
SEPARATED = 12


def regression(results: Results) -> pd.DataFrame:
    records = [
        [
            c.test.question or BETWEEN_QUESTIONS,
            c.test.first,
            c.test.second,
            *odds_ratio(c.samples, results.rows),
        ]
        for c in results.tests
        if c.test.measure == "accuracy"
    ]
    return pd.DataFrame(records, columns=COLUMNS)


def odds_ratio(
    sides: Sequence[Sample], rows: pd.DataFrame
) -> tuple[float, float, float, float, str]:
    """Fit correct ~ side + model + dataset."""
    from statsmodels.genmod.families import Binomial
    from statsmodels.genmod.generalized_linear_model import GLM

    if not all(map(testable, sides)):
        return nan, nan, nan, nan, "too few texts or participants"
    if any(np.ptp(side.totals) == 0 for side in sides):
        return nan, nan, nan, nan, "one side is all right or all wrong"
    stacked = rows.loc[joined(sides, "place"), ["model", "dataset"]]
    stacked.insert(0, "first", np.repeat([1.0, 0.0], [len(side.totals) for side in sides]))
    terms = pd.get_dummies(stacked, drop_first=True, dtype=float)
    clusters = [pd.factorize(joined(sides, name))[0] for name in ("text", "person")]
    model = GLM(joined(sides, "totals"), terms.assign(one=1.0).to_numpy(), family=Binomial())
    # It warns of separation and of negative variances in any term; only the first term matters.
    with warnings.catch_warnings(action="ignore"):
        try:
            fit = model.fit(
                cov_type="cluster", cov_kwds={"groups": np.column_stack(clusters)}, use_t=True
            )
        except (np.linalg.LinAlgError, ZeroDivisionError):
            return nan, nan, nan, nan, "the data do not determine the model"
        if abs(fit.params[0]) > SEPARATED:
            return nan, nan, nan, nan, "the fit does not converge"
        if not 1e-6 < fit.bse[0] < SEPARATED:
            return np.exp(fit.params[0]), nan, nan, nan, "no usable clustered variance"
        low, high = np.exp(fit.conf_int()[0])
        return np.exp(fit.params[0]), low, high, fit.pvalues[0], ""
