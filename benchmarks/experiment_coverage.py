"""Coverage, false positives and power of the analysis of any protocol, on simulated studies.

Run as `python -m benchmarks.experiment_coverage`. It fails if a figure misses its target.
"""

import argparse
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from analysis import Forecast, comparisons
from analysis.inference.estimates import Sample, fewest, share, signed_sum
from analysis.inference.jackknife import ALPHA, FEW_CLUSTERS, Estimate
from analysis.measuring.overlap import between_people
from benchmarks.coverage import covers
from benchmarks.experiments import Experiment, Trials, answers, simulate
from protocols import Protocol, builtin, protocol_from

TEXT = {"show": ["text"]}
QUESTIONS = {
    "label": {"prompt": "Which?", "type": "label", "key": "gold"},
    "guess": {"prompt": "And the model?", "type": "label", "key": "prediction"},
    "amount": {"prompt": "How much?", "type": "number"},
    "yes": {"prompt": "Was it so?", "type": "choice", "options": ["yes", "no"]},
    "words": {"prompt": "Which words?", "type": "words"},
}
ARMS = {"first": "b", "second": "a"}


def two_arms(question: str, measure: str, assign: str = "between", **once: bool) -> Protocol:
    """One question on 20 texts, or asked once or after each block if `per_block` is given."""
    main = {"name": "main", "items": 20, "screens": [TEXT | {"ask": [] if once else [question]}]}
    survey = [{"name": "survey", "screens": [{"ask": [question]}], **once}] * bool(once)
    return protocol_from(
        {
            "assign": assign,
            "conditions": {"a": {}, "b": {}},
            "phases": [main, *survey],
            "questions": {question: QUESTIONS[question]},
            "analysis": {"primary": {"measure": measure, "question": question, **ARMS}},
        }
    )


def reliance(measure: str) -> Protocol:
    screens = [TEXT | {"ask": ["first"]}, {"show": ["text", "prediction"], "ask": ["final"]}]
    return protocol_from(
        {
            "conditions": {"a": {}, "b": {}},
            "phases": [{"name": "main", "items": 20, "screens": screens}],
            "questions": dict.fromkeys(["first", "final"], QUESTIONS["label"]),
            "analysis": {
                "reliance": {"initial": "first", "final": "final"},
                "primary": {"measure": measure, **ARMS},
            },
        }
    )


def two_questions() -> Protocol:
    screens = [TEXT | {"ask": ["label", "guess"]}]
    return protocol_from(
        {
            "conditions": {"a": {}},
            "phases": [{"name": "main", "items": 20, "screens": screens}],
            "questions": {name: QUESTIONS[name] for name in ("label", "guess")},
            "analysis": {"primary": {"first": "guess", "second": "label"}},
        }
    )


ACCURACY = two_arms("label", "accuracy")
SCENARIOS = {
    "Between": Experiment(ACCURACY, 20, 40),
    "Between, 15 people": Experiment(ACCURACY, 60, 5),
    "Within": Experiment(two_arms("label", "accuracy", "within"), 40, 8),
    "Within, a mean": Experiment(two_arms("amount", "mean", "within"), 40, 8),
    "Gain": Experiment(builtin("simulation"), 40, 15),
    "RAIR": Experiment(reliance("rair"), 60, 15),
    "RSR": Experiment(reliance("rsr"), 100, 10),
    "Switch": Experiment(reliance("switch"), 40, 15),
    "Preference": Experiment(builtin("comparison"), 30, 10),
    "Two questions": Experiment(two_questions(), 40, 10),
    "Overlap": Experiment(two_arms("words", "overlap"), 60, 5),
    "Once, a mean": Experiment(two_arms("amount", "mean", per_block=False), 20, 20),
    "Once, a share": Experiment(two_arms("yes", "share:yes", per_block=False), 20, 40),
    "After each block": Experiment(two_arms("amount", "mean", "within", per_block=True), 20, 10),
    "Decision protocol": Experiment(builtin("decision"), 100, 6),
    "Few: RSR on 4 texts": Experiment(reliance("rsr"), 20, 40),
    "Few: 5 people": Experiment(ACCURACY, 20, 5),
    "Few: gain on 12 texts": Experiment(builtin("simulation"), 20, 20),
    "Few: once, 6 people": Experiment(two_arms("amount", "mean", per_block=False), 20, 6),
}
WHOLE = {
    "Whole decision": Experiment(builtin("decision"), 100, 4),
    "Whole simulation": Experiment(builtin("simulation"), 40, 10),
}


def side(e: Experiment, phases: dict[str, Trials], name: str) -> list[Sample]:
    """One side of the primary comparison, straight from the arrays, which is far quicker.

    A test holds it equal to what `analysis.comparisons` finds in the same answers.
    """
    protocol, primary = e.protocol, e.protocol.analysis.primary
    question, arms = primary.question or name, list(protocol.conditions)

    def sample(phase: str) -> Sample:
        t, key = phases[phase], protocol.questions[question].key
        said, chosen = t.said[question], t.arm == (arms.index(name) if name in arms else 0)
        values = said if key is None else said == (t.gold if key == "gold" else t.predicted)
        if primary.measure == "overlap":
            rows = pd.DataFrame({"person": t.person[chosen], "text": t.text[chosen]})
            return between_people(said[chosen], rows)
        if primary.measure in ("switch", "rair", "rsr"):
            chosen &= t.said["first"] != t.predicted
        if primary.measure == "switch":
            values = said == t.predicted
        elif primary.measure in ("rair", "rsr"):
            chosen &= (t.predicted == t.gold) == (primary.measure == "rair")
        elif primary.measure == "preference":
            values = 1.0 * (said == primary.first) - (said == primary.second)
        elif primary.measure == "share:yes":
            values = said == "yes"
        text = t.text[chosen] if protocol.phase(phase).has_text else None
        people, places = t.person[chosen], np.flatnonzero(chosen)
        return Sample(values[chosen].astype(float), np.ones(len(places)), people, text, places)

    before = [-sample(protocol.analysis.gain.before)] if primary.measure == "gain" else []
    return [sample(primary.phase), *before]


def estimates(e: Experiment, rng: np.random.Generator) -> tuple[Estimate, Estimate, int]:
    """The first side's level, the primary difference, and the fewest clusters behind a side."""
    primary, phases, anywhere = e.protocol.analysis.primary, simulate(e, rng), (-np.inf, np.inf)
    first = side(e, phases, primary.first)
    second = side(e, phases, primary.second) * (primary.measure != "preference")
    samples = [*first, *(-sample for sample in second)]
    is_share = primary.measure not in ("mean", "gain", "preference", "overlap")
    level = share(first[0]) if is_share else signed_sum(first, anywhere)
    return level, signed_sum(samples, anywhere), min(fewest([sample]) for sample in samples)


def subject_of(protocol: Protocol) -> tuple[str, str, str]:
    primary = protocol.analysis.primary
    return primary.measure, primary.phase, primary.question or primary.first


def planted(e: Experiment, effect: float) -> tuple[Experiment, float, float]:
    """The experiment with this effect, its true level, and its true primary difference."""
    primary, forecast = e.protocol.analysis.primary, forecast_of(e)
    measure, phase, question = subject_of(e.protocol)
    raised = forecast.baseline + effect / forecast.scale
    if measure in ("rair", "switch"):
        return replace(e, follows={"b": raised}), raised, effect
    if measure == "rsr":
        return replace(e, follows={"b": 1 - raised}), raised, effect
    if measure == "mean":
        return replace(e, levels={(phase, question, "b"): effect}), 60 + 8 * effect, 8 * effect
    named = [primary.first] if primary.first in e.protocol.conditions else e.protocol.conditions
    levels = {(phase, question, name): raised for name in named}
    return (
        replace(e, levels=levels),
        effect if measure in ("gain", "preference") else raised,
        effect,
    )


def forecast_of(e: Experiment) -> Forecast:
    return Forecast(protocol=e.protocol, texts=e.texts, raters=e.raters)


def measure(e: Experiment, runs: int, seed: int = 0) -> dict[str, float]:
    """Percentages. The planted effect is the one planned to have 80% power, where there is one."""
    rng, forecast = np.random.default_rng(seed), forecast_of(e)
    is_overlap = e.protocol.analysis.primary.measure == "overlap"
    effect = 0 if is_overlap or np.isinf(forecast.detectable()) else forecast.detectable()
    (with_effect, level, difference), (without, _, _) = planted(e, effect), planted(e, 0)
    null = [estimates(without, rng) for _ in range(runs)]
    real = [estimates(with_effect, rng) for _ in range(runs)] if effect else null
    levels, gaps, clusters = zip(*real, strict=True)
    # Overlap has no closed form, and its estimate has no bias.
    level = np.mean([found.value for found in levels]) if is_overlap else level
    shares = {
        "level": np.mean([covers(found, level) for found in levels]),
        "difference": np.mean([covers(gap, difference) for gap in gaps]),
        "false positives": np.mean([gap.p < ALPHA for _, gap, _ in null]),
        "power": np.mean([gap.p < ALPHA for gap in gaps]) if effect else np.nan,
        "planted": effect,
    }
    return {name: 100 * value for name, value in shares.items()} | {"clusters": np.median(clusters)}


def false_findings(e: Experiment, runs: int, seed: int = 0) -> dict[str, float]:
    """With no effect, the percentages of whole analyses in which something is found."""
    rng, found = np.random.default_rng(seed), []
    for _ in range(runs):
        table = comparisons(answers(e, rng), e.protocol)
        shown = table["p_holm"] < ALPHA
        found.append([shown[table["primary"]].any(), shown[~table["primary"]].any()])
    return dict(zip(["primary", "family"], 100 * np.mean(found, axis=0), strict=True))


def misses(figures: dict[str, float]) -> Iterator[str]:
    most = 100 if figures.get("clusters", 0) < FEW_CLUSTERS else 98
    for name, value in figures.items():
        if name in ("level", "difference") and not 93 <= round(value, 6) <= most:
            yield f"{name} coverage"
        if name in ("false positives", "primary", "family") and value > 6.5:
            yield name
        if name == "power" and abs(value - 80) > 5:
            yield name


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=4000)
    parser.add_argument("--whole-runs", type=int, default=500, help="of each built-in protocol")
    options, missed = parser.parse_args(), []
    jobs = [(name, measure, e, options.runs) for name, e in SCENARIOS.items()]
    jobs += [(name, false_findings, e, options.whole_runs) for name, e in WHOLE.items()]
    for name, job, experiment, runs in jobs:
        figures = job(experiment, runs) if runs else {}
        print(f"{name:24}", *(f"{key} {value:5.1f} " for key, value in figures.items()), flush=True)
        missed += [f"{name}: {what}" for what in misses(figures)]
    if missed:
        raise SystemExit("Off target: " + "; ".join(missed))


if __name__ == "__main__":
    main()
