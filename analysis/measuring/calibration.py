"""How well stated confidence matches being right."""

from math import nan

import numpy as np
import pandas as pd

from analysis.inference.jackknife import Floats

BINS = 10


def confidence_bins(confidence: pd.Series) -> pd.Series:
    """Name each confidence's bin, such as "0.5-0.6". Each of the ten holds its upper edge."""
    names = np.array([f"{i / BINS:.1f}-{(i + 1) / BINS:.1f}" for i in range(BINS)])
    return pd.Series(names[bin_numbers(confidence.to_numpy())], index=confidence.index)


def bin_numbers(confidence: Floats) -> np.ndarray:
    return np.searchsorted(np.arange(1, BINS) / BINS, confidence)


def expected_calibration_error(confidence: Floats, right: Floats) -> float:
    """Return the gap between confidence and accuracy in each bin, averaged over the answers."""
    return float(
        np.abs(np.bincount(bin_numbers(confidence), confidence - right)).sum() / len(right)
    )


def area_under_curve(confidence: Floats, right: Floats) -> float:
    """Return the chance that a right answer has more confidence than a wrong one. Ties are half."""
    hits = int(right.sum())
    if not 0 < hits < len(right):
        return nan
    ranks = pd.Series(confidence).rank().to_numpy()
    return float((ranks @ right - hits * (hits + 1) / 2) / (hits * (len(right) - hits)))


def binned(confidence: Floats, right: Floats) -> pd.DataFrame:
    """Give the answers `n`, the mean `confidence` and the `accuracy` of each filled `bin`."""
    table = pd.DataFrame({"confidence": confidence, "right": right})
    return (
        table.groupby(confidence_bins(table["confidence"]).rename("bin"))
        .agg(n=("right", "size"), confidence=("confidence", "mean"), accuracy=("right", "mean"))
        .reset_index()
    )
