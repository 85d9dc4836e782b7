"""Every table of one experiment's analysis, computed once."""

from dataclasses import dataclass

import pandas as pd

from analysis.experiment.attrition import attrition
from analysis.experiment.comparisons import comparisons_table
from analysis.experiment.marking import analysed, control_first
from analysis.experiment.measures import all_measures, measures_table, people_table
from analysis.facts import StudyFacts
from protocols import Protocol


@dataclass(frozen=True)
class Results:
    protocol: Protocol
    conditions: list[str]
    everything: pd.DataFrame
    rows: pd.DataFrame
    measures: pd.DataFrame
    comparisons: pd.DataFrame
    people: pd.DataFrame
    attrition: pd.DataFrame

    @classmethod
    def of(cls, everything: pd.DataFrame, protocol: Protocol, study: StudyFacts) -> "Results":
        rows = analysed(everything, protocol)
        conditions = control_first(protocol, everything["condition"].unique())
        measures = all_measures(rows, protocol)
        return cls(
            protocol=protocol,
            conditions=conditions,
            everything=everything,
            rows=rows,
            measures=measures_table(measures),
            comparisons=comparisons_table(measures, rows, protocol),
            people=people_table(measures, rows),
            attrition=attrition(everything, conditions, study),
        )
