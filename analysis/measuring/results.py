"""The analysis of one table of answers. Each table is computed once, when it is first used."""

from functools import cached_property

import pandas as pd

from analysis.answers.layouts import has_items
from analysis.answers.marking import control_first, marked_answers
from analysis.measuring.comparisons import Comparison, compare, comparisons_table
from analysis.measuring.measures import all_measures, measures_table, people_table
from protocols import Protocol, as_meant


class Results:
    """`everything` has every marked answer, and `rows` those that are scored and not excluded."""

    def __init__(self, checked: pd.DataFrame, protocol: Protocol) -> None:
        self.protocol = as_meant(protocol, has_items=has_items(checked, protocol))
        self.everything = rows = marked_answers(checked, protocol)
        scored = [phase.name for phase in protocol.phases if phase.is_analysed]
        self.rows = rows[~rows["excluded"] & rows["phase"].isin(scored)]
        self.conditions = control_first(protocol, rows["condition"].unique())
        self.found = all_measures(self.rows, protocol)

    @cached_property
    def measures(self) -> pd.DataFrame:
        return measures_table(self.found)

    @cached_property
    def people(self) -> pd.DataFrame:
        return people_table(self.found, self.rows)

    @cached_property
    def tests(self) -> list[Comparison]:
        return list(compare(self.found, self.rows, self.protocol))

    @cached_property
    def comparisons(self) -> pd.DataFrame:
        return comparisons_table(self.tests)

    @property
    def comparisons_file(self) -> pd.DataFrame:
        """The columns of `comparisons` that comparisons.csv has."""
        unsaved = ["first_n", "second_n"]
        if self.protocol.analysis.paper:
            unsaved += ["condition", "first_baseline", "second_baseline", "clusters"]
        return self.comparisons.drop(columns=unsaved)


def with_simulated_flag(table: pd.DataFrame, rows: pd.DataFrame) -> pd.DataFrame:
    """Say in the table itself when any of the answers behind it is simulated."""
    return table.assign(simulated=True) if rows["simulated"].any() else table
