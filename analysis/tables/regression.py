"""statsmodels' logistic regression with two-way clustered errors, as a second opinion."""

import warnings
from math import nan

import numpy as np
import pandas as pd

from analysis.jackknife import Clusters
from analysis.tables.contrasts import Comparison, Contrast, comparisons

COLUMNS = ["question", "first", "second", "odds_ratio", "low", "high", "p", "note"]
# Log odds beyond this come only from a fit that is running off to infinity.
SEPARATED = 12


def regression(rows: pd.DataFrame, primary: Contrast | None = None) -> pd.DataFrame:
    chosen = (c for c in comparisons(rows, primary) if c.measure == "accuracy")
    return pd.DataFrame([[*c[:3], *odds_ratio(c)] for c in chosen], columns=COLUMNS)


def odds_ratio(comparison: Comparison) -> tuple[float, float, float, float, str]:
    """Fit correct ~ side + model + dataset."""
    from statsmodels.genmod.families import Binomial
    from statsmodels.genmod.generalized_linear_model import GLM

    context = comparison.rows[["model", "dataset", "text", "person"]]
    sides = [
        context.assign(correct=marks, first=float(side == 0)).dropna()
        for side, marks in enumerate(comparison.values)
    ]
    if min(Clusters.of(side).fewest for side in sides) < 2:
        return nan, nan, nan, nan, "too few texts or participants"
    if min(side["correct"].nunique() for side in sides) < 2:
        return nan, nan, nan, nan, "one side is all right or all wrong"
    stacked = pd.concat(sides, ignore_index=True)
    terms = pd.get_dummies(stacked[["first", "model", "dataset"]], drop_first=True, dtype=float)
    clusters = Clusters.of(stacked).where(np.ones(len(stacked), bool))
    model = GLM(stacked["correct"].to_numpy(), terms.assign(one=1.0).to_numpy(), family=Binomial())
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
