"""The five questions are one protocol among others, and any may declare what they imply."""

import doctest
import sys
import tomllib

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import analysis
from analysis import Forecast, comparisons, contrasts
from analysis.inference.holm import distinct_tests
from analysis.measuring.comparisons import SUBJECT
from analysis.vocabulary import METHOD_NAMES
from explain.methods.registry import LABELS
from protocols import Protocol, ProtocolError, as_meant, builtin, builtin_text, protocol_from
from tests.analysis.experiment.samples import simulated
from tests.analysis.tables import answers_of, as_strings, one, study, table

OPTIONS = {"net_of_baseline": True, "all_pairs": True, "shared_cells": True}


def declaring(name, **options):
    keys = tomllib.loads(builtin_text(name))
    return protocol_from(keys | {"analysis": keys["analysis"] | options})


@pytest.fixture(scope="module")
def frame():
    found = study(effect=0.1, texts=18, methods=3, datasets=2)
    return found.assign(
        gold_label=found["dataset"].map({"imdb": "positive", "politics": "Democrat"})
    )


@pytest.fixture
def analyzed(tmp_path, monkeypatch):
    """Report under the five questions with reliance, and return the report's folder."""
    monkeypatch.setattr("analysis.rendering.folder.rendered", lambda *args: None)
    protocol = declaring("uncertainty", reliance={"final": "q1"})

    def run(name, rows):
        analysis.write_experiment_report(as_strings(rows), protocol, tmp_path / name)
        return tmp_path / name

    return run


def test_with_reliance_either_file_gives_the_same_tests_net_ones_included(frame, analyzed):
    wide, long = analyzed("annotations", frame), analyzed("answers", answers_of(frame))
    for name in ("comparisons.csv", "reliance.csv", "table1.csv"):
        assert (wide / name).read_bytes() == (long / name).read_bytes()
    found, before = pd.read_csv(wide / "comparisons.csv"), contrasts(frame)
    net = [t.loc[t["measure"] == "net", "p"].tolist() for t in (found, before)]
    assert len(net[0]) == 7
    assert net[0] == pytest.approx(net[1])
    wrong = frame[frame["gold_label"] != frame["predicted_label"]]
    follows = wrong["q1"].eq(wrong["predicted_label"]).groupby(wrong["method"]).mean()
    row = one(found, measure="over_reliance", first="ss", second="loo")
    assert row["difference"] == pytest.approx(follows["ss"] - follows["loo"])


def test_reliance_on_annotations_without_gold_labels_is_refused(frame, analyzed):
    with pytest.raises(ValueError, match="line 2: gold_label is empty"):
        analyzed("annotations", frame.drop(columns="gold_label"))


def test_any_protocol_can_declare_net_tests_of_all_pairs(tmp_path, monkeypatch):
    monkeypatch.setattr("analysis.rendering.folder.rendered", lambda *args: None)
    answers, _ = simulated("decision")
    protocol = declaring("decision", tested=["final"], **OPTIONS)
    found = comparisons(answers, protocol)
    net = found[found["measure"] == "net"]
    assert set(found["question"]) == {"final"}
    assert len({frozenset(pair) for pair in zip(net["first"], net["second"], strict=True)}) == 3
    levels = analysis.measures(answers, protocol).query(
        "measure == 'accuracy' and question == 'final'"
    )
    lead = dict(zip(levels["condition"], levels["estimate"] - levels["baseline"], strict=True))
    assert net["difference"].tolist() == pytest.approx(
        list(net["first"].map(lead) - net["second"].map(lead))
    )
    family = Forecast(protocol=protocol, texts=40, raters=8).family
    assert family == distinct_tests(found, SUBJECT).nunique() - 1
    summary = " ".join(analysis.write_experiment_report(answers, protocol, tmp_path).split())
    assert "Net of baseline" in summary
    assert "Every pair of conditions is compared, on final" in (tmp_path / "index.html").read_text()


def test_shared_cells_keep_an_easy_dataset_from_counting_for_one_side():
    shared = [{"method": m, "q1": a} for m in ("loo", "ss") for a in ("positive", "negative")]
    frame = table(*shared, *[{"method": "ss", "dataset": "easy"}] * 4)
    gaps = [
        one(
            comparisons(frame, declaring("uncertainty", paper=False, shared_cells=is_set)),
            question="q1",
        )["difference"]
        for is_set in (False, True)
    ]
    assert gaps == pytest.approx([5 / 6 - 1 / 2, 0])


def test_a_declared_option_wins_over_what_the_five_questions_imply(frame):
    found = comparisons(frame, declaring("uncertainty", net_of_baseline=False))
    assert set(found["measure"]) == {"accuracy", "mean"}
    assert len(found) == 1 + 3 * 3


def test_an_option_is_stored_only_when_it_is_set():
    stored = builtin("uncertainty").stored()
    assert list(stored["analysis"]) == ["primary"]
    assert as_meant(Protocol.from_stored(stored)).analysis.net_of_baseline
    protocol = declaring("uncertainty", all_pairs=False, tested=["q1"])
    assert Protocol.from_stored(protocol.stored()) == protocol != builtin("uncertainty")


def test_a_primary_rating_keeps_the_general_analysis_from_either_file(frame):
    primary = {"measure": "mean", "question": "q2", "first": "ss", "second": "loo"}
    protocol = declaring("uncertainty", primary=primary)
    found = comparisons(frame, protocol)
    assert "net" not in set(found["measure"])
    assert_frame_equal(found, comparisons(answers_of(frame), protocol))


def test_labels_that_differ_only_in_case_are_different_answers():
    common = {"labels": '["US", "us"]', "predicted_label": "US"}
    frame = table(common | {"q1": "US"}, common | {"q1": "us"})
    assert one(contrasts(frame), primary=True)["second_value"] == 0.5


@pytest.mark.parametrize(
    ("options", "fault"),
    [
        ({"tested": ["finl"]}, "tested: .*finl"),
        ({"tested": ["final", "final"]}, "listed twice"),
        ({"between_questions": ["final"]}, "between_questions"),
        ({"paper": True}, "for the five questions"),
    ],
)
def test_an_option_that_cannot_be_met_is_refused(options, fault):
    with pytest.raises(ProtocolError, match=fault):
        declaring("decision", **options)


def test_a_notebook_names_the_methods_as_the_commands_do():
    assert METHOD_NAMES == LABELS


@pytest.mark.parametrize("name", ["measures", "accuracy", "Forecast", "power"])
def test_the_docstrings_examples_run(name):
    module = sys.modules[getattr(analysis, name).__module__]
    failed, attempted = doctest.testmod(module)
    assert (failed, attempted > 0) == (0, True)
