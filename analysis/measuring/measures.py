"""Every measure that a protocol implies, by phase, question and condition."""

import json
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from math import inf, nan

import numpy as np
import pandas as pd

from analysis.answers.columns import parsed
from analysis.answers.marking import control_first
from analysis.answers.shares import brier_scores
from analysis.inference.estimates import Sample, share, signed_sum, sizes
from analysis.inference.jackknife import Codes, Estimate
from analysis.measuring.calibration import area_under_curve, expected_calibration_error
from analysis.measuring.overlap import overlaps
from analysis.measuring.reliance import reliance, weight_on_advice
from analysis.measuring.scales import cronbach_alpha, statement_points
from analysis.measuring.splits import Splits, is_of_the_text
from protocols import Phase, Protocol, Question, measures_of
from protocols.analysis_plan import SCREEN_MEASURES, WEIGHT_ON_ADVICE
from protocols.measures import conditions_with, measured_names, names_in, row_names
from protocols.values import question_of

NAMES = ["measure", "phase", "question", "condition"]
SPLIT = ["by", "value"]
BESIDE = ["median", "alpha", "ece", "auc", "abstained"]
COLUMNS = [*NAMES, "n", "estimate", "low", "high", "baseline", "model_accuracy"]
COLUMNS += ["participants", "texts", *SPLIT, *BESIDE]
#: The columns that a measure is made from. Selecting rows is quicker without the others.
USED = [
    "question",
    "answer",
    "key",
    "said",
    "right",
    "gold",
    "predicted",
    "score",
    "person",
    "text",
]
USED += ["trial", "dataset", "top_words", "seconds", "turns", *SCREEN_MEASURES.values()]
#: Rows, by phase, question and condition.
Groups = Mapping[tuple[str, str, str], pd.DataFrame]


@dataclass(frozen=True)
class Measure:
    """One figure of one condition: the signed sum of its samples' pooled means."""

    name: str
    samples: tuple[Sample, ...]
    bounds: tuple[float, float] = (0, 1)
    is_share: bool = True
    baseline: float = nan
    model_accuracy: float = nan
    phase: str = ""
    question: str = ""
    condition: str = ""
    values: tuple[tuple[str, str], ...] = ()
    """The splits that it is restricted to, each with its value."""
    beside: Callable[[Sample], Mapping[str, float]] = lambda _: {}
    """Gives the figures that stand beside it, from its first sample."""
    unadvised: Codes | None = None
    """For a measure of reliance, the answers that are left out because there was no advice."""
    judged: pd.DataFrame | None = None
    """For a measure of confidence, each answer's `stated` confidence and its `score`."""
    _parts: dict[object, "Measure"] = field(default_factory=dict, init=False, compare=False)

    @property
    def subject(self) -> tuple[str, str, str]:
        return self.name, self.phase, self.question

    @property
    def value(self) -> float:
        return sum(sample.sign * sample.mean for sample in self.samples)

    @property
    def has_answers(self) -> bool:
        return all(len(sample.totals) for sample in self.samples)

    def estimate(self) -> Estimate:
        return share(self.samples[0]) if self.is_share else signed_sum(self.samples, self.bounds)

    def among(self, splits: Splits, values: tuple[tuple[str, str], ...]) -> "Measure":
        """Return the measure of only the answers that have these splits at these values."""
        if values and values not in self._parts:
            self._parts[values] = self._restricted(splits, values)
        return self._parts[values] if values else self

    def _restricted(self, splits: Splits, values: tuple[tuple[str, str], ...]) -> "Measure":
        samples = tuple(sample.where(splits.has(sample.place, values)) for sample in self.samples)
        part = replace(self, samples=samples, values=values)
        if self.unadvised is not None:
            return replace(part, unadvised=self.unadvised[splits.has(self.unadvised, values)])
        if self.name != "accuracy":
            return part
        keyed = splits.keys.loc[samples[0].place]
        model = nan if np.isnan(self.model_accuracy) else model_score(keyed)
        return replace(part, baseline=constant_score(keyed), model_accuracy=model)


def all_measures(rows: pd.DataFrame, protocol: Protocol) -> list[Measure]:
    """List every measure that has an answer behind it, in the protocol's order.

    A grid's scale has the grid's name, and each of its statements follows as `GRID.ROW`.
    """
    used, names = rows.filter(USED), rows["question"]
    asked: dict[tuple[str, str, str], pd.DataFrame] = {}
    for own_names in (names, parsed(names, question_of).astype("str")):
        places = rows.groupby(["phase", own_names, "condition"]).indices
        asked |= {key: used.iloc[at] for key, at in places.items() if key not in asked}  # type: ignore[misc]
    groups = {key: part[part["answer"].ne("")] for key, part in asked.items()}
    methods = [*control_first(protocol, rows["condition"].unique()), ""]
    found = []
    for phase in protocol.phases:
        conditions = names_in(protocol, phase) if protocol.conditions else methods
        for name in measured_names(protocol, phase):
            keys = [(phase.name, name, c) for c in conditions if (phase.name, name, c) in groups]
            given = (answer for key in keys for answer in groups[key]["answer"].unique())
            labels = sorted(set(given)) if protocol.questions[question_of(name)].gives_label else []
            recorded = recorded_in(protocol, phase, name)
            measures = [
                replace(measure, phase=phase.name, question=name, condition=key[2])
                for key in keys
                for measure in [
                    *(own(groups, key, protocol, labels) if len(groups[key]) else ()),
                    *declared(groups, key, protocol),
                    *turns(asked[key], phase, protocol.questions[question_of(name)]),
                    *of_screens(asked[key], key[2], phase, recorded),
                ]
                if measure.has_answers
            ]
            order = list(dict.fromkeys(measure.name for measure in measures))
            found += sorted(measures, key=lambda measure: order.index(measure.name))
    return found


def split_measures(measures: Sequence[Measure], splits: Splits) -> list[Measure]:
    """List each measure again for each value of each split in `[analysis] by`."""
    parts = (
        measure.among(splits, ((split, value),))
        for split in splits.protocol.analysis.by
        for measure in measures
        # Two people who marked one text need not have chosen alike.
        if is_of_the_text(split) or not measure.samples[0].in_pairs
        for value in splits.values[split]
    )
    return [part for part in parts if part.has_answers]


def own(
    groups: Groups, key: tuple[str, str, str], protocol: Protocol, labels: Sequence[str]
) -> Iterator[Measure]:
    """Yield the measures that follow from the question's type and key."""
    phase, name, condition = key
    question, has_text = protocol.questions[question_of(name)], protocol.phase(phase).has_text
    rows, kinds = groups[key], measures_of(question)
    answers, methods = rows["answer"], protocol.condition(condition).methods
    if "accuracy" in kinds:
        yield accuracy(rows, question, has_text)
    if "mean" in kinds and name not in row_names(protocol, question_of(name)):
        yield scale_mean(rows, question, has_text)
    elif "mean" in kinds:
        sample = Sample.of(answers.astype(float), rows, has_text)
        yield Measure("mean", (sample,), question.bounds, is_share=False, beside=median)
    if question.confidence_in and (phase, question.confidence_in, condition) in groups:
        yield from calibration(judged(groups, key, protocol), has_text)
    elif "brier" in kinds and question.key and len(keyed := rows[rows["key"].ne("")]):
        scores = brier_scores(keyed["answer"], keyed["right"])
        yield Measure("brier", (Sample.of(scores, keyed),), (0, 2), is_share=False)
    if "share" in kinds:
        values = labels or question.share_values(methods)
        for value in values:
            yield Measure(
                f"share:{value}", (Sample.of(chose(answers, value, question), rows, has_text),)
            )
    if "preference" in kinds and len(methods) == 2:
        yield preference(rows, *methods)
    if "overlap" in kinds:
        for name, sample in overlaps(rows):
            yield Measure(name, (sample,), is_share=False)


def median(sample: Sample) -> dict[str, float]:
    return {"median": float(np.median(sample.totals))}


def scale_mean(rows: pd.DataFrame, question: Question, has_text: bool) -> Measure:
    """Return the mean of each person's mean over the statements of a grid that they answered."""
    points = statement_points(rows, question)
    sample = Sample.of(points.mean(axis="columns"), rows.loc[points.index], has_text)

    def beside(part: Sample) -> dict[str, float]:
        return median(part) | {"alpha": cronbach_alpha(points.loc[part.place])}

    return Measure("mean", (sample,), question.bounds, is_share=False, beside=beside)


def judged(groups: Groups, key: tuple[str, str, str], protocol: Protocol) -> pd.DataFrame:
    """Give each confidence as a share of `max` in `stated`, and the judged answer's `score`."""
    phase, name, condition = key
    question, rows = protocol.questions[name], groups[key]
    scores = groups[phase, question.confidence_in or "", condition].set_index("trial")["score"]
    stated = rows["answer"].astype(float) / question.bounds[1]
    table = rows[["person", "text"]].assign(stated=stated, score=rows["trial"].map(scores))
    return table.dropna(subset="score")


def calibration(rows: pd.DataFrame, has_text: bool) -> Iterator[Measure]:
    pairs = rows[["stated", "score"]]

    def beside(part: Sample) -> dict[str, float]:
        stated, right = pairs.loc[part.place].to_numpy().T
        return {
            "ece": expected_calibration_error(stated, right),
            "auc": area_under_curve(stated, right),
        }

    gaps = rows["stated"] - rows["score"]
    for name, values, least in (("brier", gaps**2, 0), ("overconfidence", gaps, -1)):
        sample = Sample.of(values, rows, has_text)
        yield Measure(name, (sample,), (least, 1), is_share=False, beside=beside, judged=pairs)


def turns(asked: pd.DataFrame, phase: Phase, question: Question) -> Iterator[Measure]:
    """Yield a conversation's mean number of messages, with 0 for someone who sent none."""
    if question.conversation and "turns" in asked:
        known = asked[asked["turns"].ne("")]
        sample = Sample.of(known["turns"].astype(float), known, phase.has_text)
        bounds = (0, question.conversation.turns)
        yield Measure("turns", (sample,), bounds, is_share=False, beside=median)


def recorded_in(protocol: Protocol, phase: Phase, name: str) -> dict[str, list[str]] | None:
    """Map each measure of a screen to the conditions that record it. A statement has none."""
    if name not in protocol.questions:
        return None
    return {m: conditions_with(protocol, m, phase, name) for m in SCREEN_MEASURES}


def of_screens(
    asked: pd.DataFrame, condition: str, phase: Phase, recorded: Mapping[str, Sequence[str]] | None
) -> Iterator[Measure]:
    """Yield the measures of a question's screen, whether or not the question was answered."""
    if recorded is None:
        return
    rows = asked.drop_duplicates("trial")
    if phase.has_text:
        timed = rows[rows["seconds"] >= 0]
        sample = Sample.of(timed["seconds"], timed)
        yield Measure("seconds", (sample,), (0, inf), is_share=False, beside=median)
    for name, column in SCREEN_MEASURES.items():
        if column in rows and (condition in recorded[name] or recorded[name] == [""]):
            known = rows[rows[column].ne("")]
            happened = ~known[column].isin(["false", "0"])
            yield Measure(name, (Sample.of(happened, known, phase.has_text),))


def declared(groups: Groups, key: tuple[str, str, str], protocol: Protocol) -> Iterator[Measure]:
    """Yield the measures that [analysis] asks for: gain and reliance."""
    phase, name, condition = key
    gain, relying = protocol.analysis.gain, protocol.analysis.reliance
    if gain and (gain.after, gain.question) == (phase, name):
        before = groups.get((gain.before, name, condition))
        if before is not None:
            yield Measure("gain", (marks(groups[key]), -marks(before)), (-1, 1), is_share=False)
    if relying and (relying.phase, relying.final) == (phase, name):
        initial = groups.get((phase, relying.initial or "", condition))
        has_advice = groups[key]["predicted"].ne("")
        final, unadvised = groups[key][has_advice], has_advice.index[~has_advice].to_numpy()
        if not protocol.questions[name].gives_shares:
            for measure, sample in reliance(final, initial):
                yield Measure(measure, (sample,), unadvised=unadvised)
        elif initial is not None:
            weights = (weight_on_advice(final, initial),)
            yield Measure(WEIGHT_ON_ADVICE, weights, is_share=False, unadvised=unadvised)


def constant_score(rows: pd.DataFrame, key: str = "right") -> float:
    """Return the accuracy of always answering with the dataset's most common `key`."""
    counts = Counter(zip(rows["dataset"].tolist(), rows[key].tolist(), strict=True))
    best = {dataset: count for (dataset, _), count in reversed(counts.most_common())}
    return sum(best.values()) / len(rows) if len(rows) else nan


def model_score(rows: pd.DataFrame) -> float:
    """Return the model's accuracy where it gave advice, or NaN if it gave none."""
    pairs = zip(rows["predicted"].tolist(), rows["gold"].tolist(), strict=True)
    hits = [predicted == gold for predicted, gold in pairs if predicted]
    return sum(hits) / len(hits) if hits else nan


def chose(answers: pd.Series, value: str, question: Question) -> pd.Series:
    if question.several:
        return parsed(answers, lambda text: value in json.loads(text))
    return answers.eq(value)


def marks(rows: pd.DataFrame, has_text: bool = True) -> Sample:
    """Mark the answers that have a key as right or wrong."""
    keyed = rows[rows["key"].ne("")]
    return Sample.of(keyed["score"], keyed, has_text)


def accuracy(rows: pd.DataFrame, question: Question, has_text: bool) -> Measure:
    keyed = rows[rows["key"].ne("")]
    return Measure(
        "accuracy",
        (marks(keyed, has_text),),
        baseline=constant_score(keyed),
        model_accuracy=model_score(keyed) if question.key == "gold" else nan,
    )


def preference(rows: pd.DataFrame, first: str, second: str) -> Measure:
    votes = rows["answer"].eq(first).astype(float) - rows["answer"].eq(second)
    return Measure("preference", (Sample.of(votes, rows),), (-1, 1), is_share=False)


def measures_table(measures: Sequence[Measure]) -> pd.DataFrame:
    records = []
    for m in measures:
        beside = dict(m.beside(m.samples[0]))
        if m.unadvised is not None:
            beside["abstained"] = len(m.unadvised)
        records.append(
            [
                *(*m.subject, m.condition, len(m.samples[0].totals), *m.estimate()[:3]),
                *(m.baseline, m.model_accuracy, *sizes(m.samples), *split_of(m)),
                *(beside.get(name, nan) for name in BESIDE),
            ]
        )
    return pd.DataFrame(records, columns=COLUMNS).astype({"texts": "Int64", "abstained": "Int64"})


def split_of(measure: Measure) -> tuple[str, str]:
    return measure.values[0] if measure.values else ("", "")


def people_table(measures: Sequence[Measure], rows: pd.DataFrame) -> pd.DataFrame:
    """Tabulate each person's own value of every measure that their answers give."""
    columns = ["participant", "condition", "measure", "phase", "question", "estimate", "n", *SPLIT]
    if not measures:
        return pd.DataFrame(columns=columns)
    names = rows.drop_duplicates("person").set_index("person")["participant"]
    size, parts = int(rows["person"].max()) + 1, []
    for number, m in enumerate(measures):
        totals = np.array([np.bincount(s.person, s.sign * s.totals, size) for s in m.samples])
        counts = np.array([np.bincount(s.person, s.counts, size) for s in m.samples])
        people = np.flatnonzero(counts.all(axis=0))
        estimates = (totals[:, people] / counts[:, people]).sum(axis=0)
        n = np.bincount(m.samples[0].person, minlength=size)[people]
        parts.append((people, np.full(len(people), number), estimates, n))
    person, owner, estimate, n = map(np.concatenate, zip(*parts, strict=True))
    # People are numbered in the order of their names.
    order = np.argsort(person, kind="stable")
    about = [(m.condition, *m.subject, *split_of(m)) for m in measures]
    table = pd.DataFrame(about, columns=[*columns[1:5], *SPLIT]).take(owner[order])
    table["participant"] = names.reindex(person[order]).array
    return table.assign(estimate=estimate[order], n=n[order])[columns].reset_index(drop=True)
