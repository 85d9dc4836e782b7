"""Each function takes the DataFrame of answers.csv and returns one of the report's CSV files.

`protocol` is a `protocols.Protocol`, or the path of its file. Excluded answers and unscored phases
are left out. Shares are fractions of 1, and `low` and `high` bound a 95% interval.
"""

from collections.abc import Mapping, Sequence
from os import PathLike
from typing import Any

import pandas as pd

from analysis import api
from analysis.experiment import answers as checks
from analysis.experiment import five_questions as five
from analysis.experiment.comparisons import comparisons_table
from analysis.experiment.marking import analysed, marked_answers
from analysis.experiment.measures import all_measures, measures_table, people_table
from analysis.facts import StudyFacts
from analysis.scoring import marked
from protocols import Protocol, load_protocol

ProtocolOrPath = Protocol | str | PathLike[str]


def check_answers(answers: pd.DataFrame, protocol: ProtocolOrPath) -> pd.DataFrame:
    """The known columns with standard spellings. The first fault's ValueError names its line."""
    return checks.check_answers(answers, loaded(protocol))


def measures(answers: pd.DataFrame, protocol: ProtocolOrPath) -> pd.DataFrame:
    """Every `measure` by `phase`, `question` and `condition`: `n`, `estimate`, `low` and `high`."""
    protocol = loaded(protocol)
    rows = marked_answers(answers, protocol)
    return marked(measures_table(all_measures(analysed(rows, protocol), protocol)), rows)


def comparisons(answers: pd.DataFrame, protocol: ProtocolOrPath) -> pd.DataFrame:
    """`first` minus `second`, the primary comparison on top; `p_holm` corrects all the others."""
    protocol = loaded(protocol)
    everything = marked_answers(answers, protocol)
    if five.has_own_report(everything, protocol):
        contrasts = api.contrasts(five.annotations_of(everything), five.contrast_of(protocol))
        return marked(five.as_comparisons(contrasts), everything)
    rows = analysed(everything, protocol)
    return marked(comparisons_table(all_measures(rows, protocol), rows, protocol), everything)


def people(answers: pd.DataFrame, protocol: ProtocolOrPath) -> pd.DataFrame:
    """Each participant's own `estimate` of every measure that their answers give."""
    protocol = loaded(protocol)
    everything = marked_answers(answers, protocol)
    rows = analysed(everything, protocol)
    return marked(people_table(all_measures(rows, protocol), rows), everything)


def write_experiment_report(
    answers: pd.DataFrame,
    protocol: ProtocolOrPath,
    out: str | PathLike[str],
    *,
    study: StudyFacts | None = None,
    explanations: Sequence[Mapping[str, Any]] = (),
    declared: bool = True,
) -> str:
    """Write the report into the folder `out`, and return its summary for a terminal.

    `declared=False` says that the primary comparison was chosen after the answers were collected.
    The five questions get their own report, as from `write_report`, which quotes `explanations`.
    """
    # The report needs matplotlib, which the web server must not load.
    from analysis.report.experiment.build import build

    protocol = loaded(protocol)
    rows = marked_answers(answers, protocol)
    if not five.has_own_report(rows, protocol):
        return build(rows, protocol, out, study or StudyFacts(), declared)
    return api.write_report(
        five.annotations_of(rows),
        out,
        study=study,
        explanations=explanations,
        primary=five.contrast_of(protocol),
        declared=declared,
    )


def loaded(protocol: ProtocolOrPath) -> Protocol:
    return protocol if isinstance(protocol, Protocol) else load_protocol(protocol)
