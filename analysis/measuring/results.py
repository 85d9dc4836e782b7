"""The analysis of one table of answers. Each table is computed once, when it is first used."""

from functools import cached_property

import pandas as pd

from analysis.answers.added_columns import require_split_columns
from analysis.answers.layouts import has_items
from analysis.answers.marking import control_first, marked_answers
from analysis.measuring import describing
from analysis.measuring.comparisons import (
    EQUIVALENCE,
    Comparison,
    by_subject,
    compare,
    comparisons_table,
    tabulated,
)
from analysis.measuring.measures import (
    BESIDE,
    SPLIT,
    Measure,
    all_measures,
    measures_table,
    people_table,
    split_measures,
)
from analysis.measuring.planned import exploratory_tests, planned_tests
from analysis.measuring.splits import Splits
from analysis.measuring.trials import Trials
from protocols import Protocol, as_meant


class Results:
    """`everything` has every marked answer, and `rows` those that are scored and not excluded.

    A table has every one of its columns here. Its `_file` twin has those that the protocol uses.
    In a table, `question` may be a grid's statement, such as `trust.wary`, and the `condition` of a
    questionnaire names only the levels that it has: see `Protocol.levels` and `Protocol.condition`.
    """

    def __init__(self, checked: pd.DataFrame, protocol: Protocol) -> None:
        self.protocol = as_meant(protocol, has_items=has_items(checked, protocol))
        self.everything = rows = marked_answers(checked, protocol)
        scored = [phase.name for phase in protocol.phases if phase.is_analysed]
        self.rows = rows[~rows["excluded"] & rows["phase"].isin(scored)]
        require_split_columns(self.rows, protocol)
        self.conditions = control_first(protocol, rows["condition"].unique())
        self.found = all_measures(self.rows, protocol)
        self.splits = Splits(self.rows, self.protocol)
        self._by_subject = by_subject(self.found)
        self._available = {subject: list(by) for subject, by in self._by_subject.items()}

    @cached_property
    def measures(self) -> pd.DataFrame:
        """Every measure by condition, over all its answers, so `by` and `value` are empty.

        `median` stands beside `mean` and `seconds`, `alpha` beside a grid's `mean`, `ece` and `auc`
        beside a confidence's `brier` and `overconfidence`, and `abstained` beside reliance.
        """
        return measures_table(self.found)

    @cached_property
    def split_measures(self) -> pd.DataFrame:
        """The same for each `value` of each split, which `by` names."""
        return measures_table(self._found_by_split)

    @property
    def measures_file(self) -> pd.DataFrame:
        table = self._with_splits(self.measures, self.split_measures)
        unused = [name for name in BESIDE if table[name].isna().all()]
        return table.drop(columns=unused if table["abstained"].any() else {*unused, "abstained"})

    @cached_property
    def people(self) -> pd.DataFrame:
        """Each participant's own `estimate` of each row of `measures`, from `n` answers."""
        return people_table(self.found, self.rows)

    @cached_property
    def split_people(self) -> pd.DataFrame:
        """Each participant's own `estimate` of each row of `split_measures`."""
        return people_table(self._found_by_split, self.rows)

    @property
    def people_file(self) -> pd.DataFrame:
        return self._with_splits(self.people, self.split_people)

    @cached_property
    def tests(self) -> list[Comparison]:
        """The primary comparison and Holm's family, in the order of the plan."""
        planned = planned_tests(self.protocol, self._available, self.splits.seen)
        return list(compare(planned, self._by_subject, self.splits))

    @cached_property
    def comparisons(self) -> pd.DataFrame:
        """A row for each of `tests`, with the primary one moved to the top.

        An `effect` has `between` "levels". A split's name may hold a colon, so take the names from
        `PlannedTest.effect`. `difference` is NaN where a cell is empty. Two sides may be called
        alike only by `p_equivalence_holm`, which for the primary comparison is `p_equivalence`.
        """
        return comparisons_table(self.tests)

    @property
    def comparisons_file(self) -> pd.DataFrame:
        """The columns of `comparisons` that comparisons.csv has."""
        plan, unsaved = self.protocol.analysis, ["first_n", "second_n"]
        if plan.paper:
            unsaved += ["condition", "first_baseline", "second_baseline", "clusters"]
        if not (self.protocol.factors or plan.is_extended):
            unsaved += ["effect", *EQUIVALENCE]
        return self.comparisons.drop(columns=unsaved)

    @cached_property
    def exploratory(self) -> pd.DataFrame:
        """Every other pair of conditions, effect and measure, with its p uncorrected."""
        tests = exploratory_tests(self.protocol, self._available, self.splits.seen)
        table = tabulated(compare(tests, self._by_subject, self.splits, quick=True))
        unused = ["p_holm", "primary", "first_n", "second_n", *EQUIVALENCE]
        return table.drop(columns=unused).assign(note="exploratory: p is uncorrected")

    @property
    def declared(self) -> list[Comparison]:
        """Those of `tests` that the protocol names, primary first, or all if it names none."""
        named = [c for c in self.tests if c.test.primary or c.test.is_declared]
        return sorted(named or self.tests, key=lambda c: not c.test.primary)

    @cached_property
    def trials(self) -> Trials:
        """trials.csv, in its `table`."""
        return Trials(self.found, self.splits, [c.test.subject for c in self.declared])

    @cached_property
    def calibration(self) -> pd.DataFrame:
        """For each confidence and condition, each `bin`'s `n`, mean `confidence` and `accuracy`."""
        return describing.calibration_bins(self.found)

    @cached_property
    def scales(self) -> pd.DataFrame:
        """Each grid's `statements`, and its `alpha` over all the `n` whole answers."""
        return describing.scales(self.rows, self.protocol)

    @cached_property
    def sample(self) -> pd.DataFrame:
        """The answers to the questions with `describe`, over everyone: see `describing.sample`."""
        return describing.sample(self.rows, self.protocol)

    @cached_property
    def _found_by_split(self) -> list[Measure]:
        return split_measures(self.found, self.splits)

    def _with_splits(self, whole: pd.DataFrame, parts: pd.DataFrame) -> pd.DataFrame:
        if not self.protocol.analysis.by:
            return whole.drop(columns=SPLIT)
        return pd.concat([whole, parts], ignore_index=True) if len(parts) else whole


def with_simulated_flag(table: pd.DataFrame, rows: pd.DataFrame) -> pd.DataFrame:
    """Say in the table itself when any of the answers behind it is simulated."""
    return table.assign(simulated=True) if rows["simulated"].any() else table
