import math
from dataclasses import replace

import numpy as np
import pytest

from analysis import Forecast, comparisons, detectable_effect, measures
from analysis.inference.holm import distinct_tests
from analysis.measuring.comparisons import SUBJECT
from benchmarks import effect_coverage
from benchmarks import experiment_coverage as benchmark
from benchmarks.experiments import answers
from benchmarks.mixed_design import MixedDesign
from protocols import builtin, five_questions
from tests.analysis.experiment.samples import simulated
from tests.analysis.tables import one

USUAL = [name for name in benchmark.SCENARIOS if not name.startswith("Few")]


@pytest.mark.parametrize("name", USUAL)
def test_the_benchmark_measures_what_the_public_functions_give(name):
    experiment = benchmark.planted(benchmark.SCENARIOS[name], 0.1)[0]
    level, gap, _ = benchmark.estimates(experiment, np.random.default_rng(0))
    frame = answers(experiment, np.random.default_rng(0))
    row = one(comparisons(frame, experiment.protocol), primary=True)
    assert [row[figure] for figure in ("difference", "low", "high", "p")] == pytest.approx(gap)
    assert np.isclose(measures(frame, experiment.protocol)["low"], level.low).any()


@pytest.mark.parametrize("name", ["Between, 15 people", "Once, a mean"])
def test_simulated_studies_have_the_planned_power(name):
    # Bounds of about three standard errors at 200 runs; the full test holds the tighter ones.
    figures = benchmark.measure(benchmark.SCENARIOS[name], runs=200)
    assert figures["power"] == pytest.approx(80, abs=10)
    assert figures["difference"] >= 90


@pytest.mark.full
@pytest.mark.parametrize("name", benchmark.SCENARIOS)
def test_coverage_false_positives_and_power_meet_their_targets(name):
    assert list(benchmark.misses(benchmark.measure(benchmark.SCENARIOS[name], runs=4000))) == []


@pytest.mark.parametrize("is_equivalence", [False, True])
def test_a_simulated_interaction_has_the_planned_power(is_equivalence):
    _, found = effect_coverage.power(MixedDesign(), "Interaction", is_equivalence, runs=100)
    assert found == pytest.approx(80, abs=12)


@pytest.mark.full
@pytest.mark.parametrize(("name", "is_equivalence"), effect_coverage.SIZED)
def test_each_kind_of_effect_has_the_planned_power(name, is_equivalence):
    _, found = effect_coverage.power(MixedDesign(), name, is_equivalence, runs=1000)
    assert found == pytest.approx(80, abs=5)


@pytest.mark.parametrize("name", ["decision", "simulation", "comparison"])
def test_the_family_is_as_large_as_the_reports(name):
    frame, protocol = simulated(name)
    found = comparisons(frame, protocol)
    tests = distinct_tests(found, SUBJECT).nunique() - 1
    assert Forecast(protocol=protocol, texts=40, raters=8).family == tests


def test_on_few_texts_more_texts_buy_more_than_more_people():
    few = Forecast(protocol=builtin("decision"), texts=20, raters=40)
    more_texts, more_people = replace(few, texts=40), replace(few, raters=80)
    assert more_texts.people == more_people.people == 240
    assert more_texts.detectable() < 0.8 * more_people.detectable() < 0.8 * few.detectable()


@pytest.mark.parametrize("crossed", [True, False])
@pytest.mark.parametrize("primary", [{}, {"question": "q1", "first": "ss", "second": "loo"}])
def test_without_conditions_it_agrees_with_the_five_questions_power(primary, crossed):
    protocol = five_questions({}, items=10, practice=False, primary=primary)
    design = {"texts": 120, "raters": 5, "crossed": crossed}
    found = Forecast(protocol=protocol, methods=("loo", "ss"), **design).detectable()
    pooled = 0 if primary else 2
    expected = detectable_effect(**design, methods=2, items_per_person=10, questions_over=pooled)
    assert found == pytest.approx(expected, rel=0.07)


def test_with_nothing_to_compare_nothing_is_detectable():
    assert Forecast(protocol=builtin("rationales"), texts=30, raters=5).detectable() == math.inf
