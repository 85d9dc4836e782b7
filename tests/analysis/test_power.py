import math

import numpy as np
import pytest

from analysis import contrasts, detectable_effect, family_size, power
from analysis.inference.holm import distinct_tests
from benchmarks.coverage import SCENARIOS, measure
from benchmarks.simulation import Scenario, annotations, difference, lay_out, marks

CROSSED = {"methods": 2, "raters": 5, "crossed": True}


@pytest.mark.parametrize("name", ["Paper: 900, split", "Demo: 300, crossed"])
def test_simulated_studies_have_the_planned_power_and_honest_intervals(name):
    # Bounds of about three standard errors at 300 runs; the benchmark holds the tighter ones.
    figures = measure(SCENARIOS[name], runs=300)
    assert figures["power"] == pytest.approx(80, abs=8)
    assert figures["naive"] < 91 <= min(figures["accuracy"], figures["difference"])
    assert figures["false positives"] <= 9


def test_with_one_method_the_planned_power_is_that_of_q3_against_q1():
    design = {"texts": 60, "methods": 1, "raters": 5, "crossed": False, "participants": 40}
    s, effect, rng = Scenario(**design), detectable_effect(**design), np.random.default_rng(0)

    def found():
        layout = lay_out(s, rng)
        q3, q1 = (marks(s, layout, [accuracy], rng) for accuracy in (0.7 + effect, 0.7))
        return difference(q3, q1, layout.clusters).p < 0.05

    assert np.mean([found() for _ in range(300)]) == pytest.approx(0.8, abs=0.08)


def test_q3_against_q1_pools_the_methods_that_are_not_the_control():
    design = CROSSED | {"texts": 60, "methods": 3, "participants": 40}
    effect, rng = detectable_effect(**design, questions_over=2), np.random.default_rng(0)
    s = Scenario(**design)

    def found():
        layout = lay_out(s, rng)
        q3, q1 = (marks(s, layout, [accuracy] * 3, rng) for accuracy in (0.7 + effect, 0.7))
        real = layout.method < 2
        return difference(*np.where(real, [q3, q1], np.nan), layout.clusters).p < 0.05

    assert np.mean([found() for _ in range(400)]) == pytest.approx(0.8, abs=0.06)


@pytest.mark.parametrize(("methods", "crossed"), [(1, True), (2, False), (3, True)])
def test_the_planned_family_is_the_one_that_holm_counts(methods, crossed):
    table = contrasts(annotations(Scenario(30, crossed, methods=methods, participants=40)))
    tests = distinct_tests(table, ["question", "first", "second"]).nunique() - 1
    assert family_size(methods, control=methods == 3, crossed=crossed) == tests


def test_the_detectable_effect_is_the_one_with_the_power_asked_for():
    design = CROSSED | {"texts": 90, "participants": 60}
    effect = detectable_effect(**design, power=0.9, baseline=0.6)
    assert power(effect, **design, baseline=0.6) == pytest.approx(0.9, abs=1e-4)


def test_with_no_effect_power_is_the_false_positive_rate():
    assert power(0, **CROSSED, texts=90, participants=60) == pytest.approx(0.05, abs=0.01)


def test_crossing_methods_beats_splitting_them_at_the_same_cost():
    crossed = detectable_effect(**CROSSED, texts=90, participants=60)
    split = detectable_effect(**CROSSED | {"crossed": False}, texts=180, participants=60)
    assert crossed < split


@pytest.mark.parametrize("methods", [1, 2, 3])
def test_more_texts_always_detect_less(methods):
    design = CROSSED | {"methods": methods, "items_per_person": 15}
    effects = [detectable_effect(**design, texts=texts) for texts in range(15, 200, 3)]
    assert effects == sorted(set(effects), reverse=True)


def test_a_design_too_small_for_any_effect_says_infinity():
    assert detectable_effect(**CROSSED, texts=2, items_per_person=1) == math.inf


@pytest.mark.parametrize(
    "change", [{}, {"participants": 0}, {"participants": 9, "items_per_person": 1}]
)
def test_an_impossible_workload_is_refused(change):
    with pytest.raises(ValueError, match=r"either|at least 1"):
        detectable_effect(**CROSSED, texts=30, **change)
