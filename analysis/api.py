"""The functions that analyse the answers to any protocol, and write the reports.

`answers` is a DataFrame of answers.csv, and `protocol` a `protocols.Protocol` or its file's path.
Excluded answers and unscored phases are left out. Shares are fractions of 1, and `low` and `high`
bound a 95% interval.

>>> from protocols import builtin
>>> answers = pd.DataFrame({"participant": ["a", "b", "c", "d"], "answer": [2, 3, 4, 5]})
>>> answers = answers.assign(phase="main", question="q2", text_id="t")
>>> answers["condition"] = ["loo", "loo", "ss", "ss"]
>>> measures(answers, builtin("uncertainty"))["estimate"].tolist()
[2.5, 4.5]
>>> comparisons(answers, builtin("uncertainty"))[["first", "second", "difference"]]
  first second  difference
0    ss    loo         2.0
"""

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from analysis.answers import checking
from analysis.answers.layouts import read_answers
from analysis.diagnostics import Diagnosis
from analysis.facts import StudyFacts
from analysis.measuring.results import Results, with_simulated_flag
from analysis.paper.contrasts import Contrast
from analysis.paper.views import results_of
from protocols import Protocol, load_protocol

ProtocolOrPath = Protocol | str | PathLike[str]


def check_answers(answers: pd.DataFrame, protocol: ProtocolOrPath) -> pd.DataFrame:
    """Check `answers` against `protocol`, and return their known columns in standard spellings.

    The first fault raises a ValueError that names its line.
    """
    return checking.check_answers(answers, loaded(protocol))


def measures(answers: pd.DataFrame, protocol: ProtocolOrPath) -> pd.DataFrame:
    """Return the `estimate` from `answers` of each measure of `protocol`, as in measures.csv."""
    results = Results(check_answers(answers, protocol), loaded(protocol))
    return with_simulated_flag(results.measures_file, results.everything)


def people(answers: pd.DataFrame, protocol: ProtocolOrPath) -> pd.DataFrame:
    """Return each participant's own `estimate`, from `answers`, of the measures of `protocol`."""
    results = Results(check_answers(answers, protocol), loaded(protocol))
    return with_simulated_flag(results.people_file, results.everything)


def comparisons(answers: pd.DataFrame, protocol: ProtocolOrPath) -> pd.DataFrame:
    """Return each test that `protocol` plans, carried out on `answers` or on annotations.

    `difference` is `first` minus `second`. The primary test is on top; `p_holm` corrects the rest.
    """
    protocol = loaded(protocol)
    results = Results(read_answers(answers, protocol), protocol)
    return with_simulated_flag(results.comparisons_file, results.everything)


def exploratory(answers: pd.DataFrame, protocol: ProtocolOrPath) -> pd.DataFrame:
    """Return every comparison on `answers` that `protocol` does not plan, with `p` uncorrected."""
    protocol = loaded(protocol)
    results = Results(read_answers(answers, protocol), protocol)
    return with_simulated_flag(results.exploratory, results.everything)


def trials(answers: pd.DataFrame, protocol: ProtocolOrPath) -> pd.DataFrame:
    """Return the analysed `answers` to `protocol` with a row for each trial, as in trials.csv."""
    protocol = loaded(protocol)
    results = Results(read_answers(answers, protocol), protocol)
    return with_simulated_flag(results.trials.table, results.everything)


def write_experiment_report(
    answers: pd.DataFrame,
    protocol: ProtocolOrPath,
    out: str | PathLike[str],
    *,
    study: StudyFacts | None = None,
    explanations: Sequence[Mapping[str, Any]] = (),
    declared: bool = True,
    is_checked: bool = False,
) -> str:
    """Report on `answers`, or annotations, to `protocol`, and return a summary for a terminal.

    Other files in the folder `out` are left alone, and a failure leaves the previous report whole.
    `study` fills the appendix, and `explanations` are the records that the paper's tables quote.
    `declared=False` says that the primary comparison was chosen after the answers were collected.
    `is_checked` saves time where `answers` are just what `check_answers` returned for `protocol`.
    """
    # The report needs matplotlib, which the web server must not load.
    from analysis.report.build import build

    protocol = loaded(protocol)
    results = Results(read_answers(answers, protocol, is_checked), protocol)
    return build(results, Path(out), study or StudyFacts(), explanations, declared)


def write_report(
    annotations: pd.DataFrame,
    out: str | PathLike[str],
    *,
    study: StudyFacts | None = None,
    explanations: Sequence[Mapping[str, Any]] = (),
    primary: Contrast | None = None,
    declared: bool = True,
) -> str:
    """Report on `annotations` of the five questions, and return a summary for a terminal.

    `primary` is the uncorrected contrast. The rest is as for `write_experiment_report`.
    """
    from analysis.report.build import build

    results = results_of(annotations, primary)
    return build(results, Path(out), study or StudyFacts(), explanations, declared)


def write_diagnosis(diagnosis: Diagnosis, out: str | PathLike[str]) -> str:
    """Add the page on a `diagnosis` to the folder `out`, and return its summary for a terminal."""
    from analysis.diagnostics.build import build

    return build(diagnosis, out)


def loaded(protocol: ProtocolOrPath) -> Protocol:
    return protocol if isinstance(protocol, Protocol) else load_protocol(protocol)
