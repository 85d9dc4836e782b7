"""The evaluation that needs no people."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import pandas as pd


@dataclass(frozen=True)
class Forest:
    """Weights by word, strongest first: a forest's overall, within one text, and LIME's there."""

    model: str
    dataset: str
    text: str
    predicted_label: str
    weights: Mapping[str, Sequence[tuple[str, float]]]
    """Under "global", "text" and "lime"."""


@dataclass(frozen=True, kw_only=True)
class Diagnosis:
    """What was measured of the models. Every table has a `dataset` column."""

    title: str
    labels: Mapping[str, Sequence[str]]
    """By dataset."""
    datasets: pd.DataFrame
    """`split`, `label`, `n` and `mean_words`."""
    models: pd.DataFrame
    """`model`, `dev_accuracy`, `parameters`, `train_rows`, `seconds_an_epoch` and `hardware`."""
    predictions: pd.DataFrame
    """`model`, `gold_label`, `predicted_label`, `uncalibrated`, `confidence` and `temperature`."""
    explanations: pd.DataFrame
    """`model`, `method`, `text_id`, `text`, `predicted_label` and `confidence`. `important` and
    `uncertain` list the top five words' spans. `deleted` counts the uncertain words whose deletion
    gives `confidence_after`; as many random ones give `confidence_random`, and the top two give
    `confidence_example`."""
    frequencies: Mapping[str, Mapping[str, int]]
    """By dataset, how often each word occurs."""
    measures: pd.DataFrame = field(default_factory=pd.DataFrame)
    """`model`, `method`, `text_id`, `comprehensiveness`, `sufficiency`, `auprc` and `f1`."""
    items: pd.DataFrame = field(default_factory=pd.DataFrame)
    """The same, of the explanations that people see."""
    forests: Sequence[Forest] = ()
    notes: Sequence[str] = ()
