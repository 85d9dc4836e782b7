"""Every measure that a protocol implies, by phase, question and condition."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from math import nan

import numpy as np
import pandas as pd

from analysis.answers.columns import parsed
from analysis.answers.marking import control_first
from analysis.inference.estimates import Sample, share, signed_sum, sizes
from analysis.inference.jackknife import Estimate
from analysis.measuring.overlap import overlaps
from analysis.measuring.reliance import reliance
from protocols import Protocol, Question, measures_of

NAMES = ["measure", "phase", "question", "condition"]
COLUMNS = [*NAMES, "n", "estimate", "low", "high", "baseline", "model_accuracy"]
COLUMNS += ["participants", "texts"]
#: Answered rows, by phase, question and condition.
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

    @property
    def subject(self) -> tuple[str, str, str]:
        return self.name, self.phase, self.question

    @property
    def value(self) -> float:
        return sum(sample.sign * sample.mean for sample in self.samples)

    def estimate(self) -> Estimate:
        return share(self.samples[0]) if self.is_share else signed_sum(self.samples, self.bounds)


def all_measures(rows: pd.DataFrame, protocol: Protocol) -> list[Measure]:
    """List every measure that has an answer behind it, in the protocol's order."""
    answered = rows[rows["answer"].ne("")]
    groups: Groups = dict(iter(answered.groupby(NAMES[1:])))  # type: ignore[arg-type]
    conditions = [*control_first(protocol, rows["condition"].unique()), ""]
    found = []
    for phase in protocol.phases:
        for name in phase.asked:
            keys = [(phase.name, name, c) for c in conditions if (phase.name, name, c) in groups]
            given = (answer for key in keys for answer in groups[key]["answer"].unique())
            labels = sorted(set(given)) if protocol.questions[name].gives_label else []
            measures = [
                replace(measure, phase=phase.name, question=name, condition=key[2])
                for key in keys
                for measure in [
                    *own(groups[key], key, protocol, labels),
                    *declared(groups, key, protocol),
                ]
                if all(len(sample.totals) for sample in measure.samples)
            ]
            order = list(dict.fromkeys(measure.name for measure in measures))
            found += sorted(measures, key=lambda measure: order.index(measure.name))
    return found


def own(
    rows: pd.DataFrame, key: tuple[str, str, str], protocol: Protocol, labels: Sequence[str]
) -> Iterator[Measure]:
    """Yield the measures that follow from the question's type and key."""
    question, has_text = protocol.questions[key[1]], protocol.phase(key[0]).has_text
    answers, kinds = rows["answer"], measures_of(question)
    methods = protocol.condition(key[2]).methods
    if "accuracy" in kinds:
        yield accuracy(rows, question, has_text)
    if "mean" in kinds:
        sample = Sample.of(answers.astype(float), rows, has_text)
        yield Measure("mean", (sample,), question.bounds, is_share=False)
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
        for measure, sample in reliance(groups[key], initial):
            yield Measure(measure, (sample,))


def constant_score(rows: pd.DataFrame, key: str = "right") -> float:
    """Return the accuracy of always answering with the dataset's most common `key`."""
    counts = Counter(zip(rows["dataset"].tolist(), rows[key].tolist(), strict=True))
    best = {dataset: count for (dataset, _), count in reversed(counts.most_common())}
    return sum(best.values()) / len(rows) if len(rows) else nan


def chose(answers: pd.Series, value: str, question: Question) -> pd.Series:
    if question.several:
        return parsed(answers, lambda text: value in json.loads(text))
    return answers.eq(value)


def marks(rows: pd.DataFrame, has_text: bool = True) -> Sample:
    """Mark the answers that have a key as right or wrong."""
    keyed = rows[rows["key"].ne("")]
    return Sample.of(keyed["said"].eq(keyed["right"]), keyed, has_text)


def accuracy(rows: pd.DataFrame, question: Question, has_text: bool) -> Measure:
    keyed = rows[rows["key"].ne("")]
    knows_model = question.key == "gold" and keyed["predicted"].ne("").all()
    return Measure(
        "accuracy",
        (marks(keyed, has_text),),
        baseline=constant_score(keyed),
        model_accuracy=keyed["predicted"].eq(keyed["gold"]).mean() if knows_model else nan,
    )


def preference(rows: pd.DataFrame, first: str, second: str) -> Measure:
    votes = rows["answer"].eq(first).astype(float) - rows["answer"].eq(second)
    return Measure("preference", (Sample.of(votes, rows),), (-1, 1), is_share=False)


def measures_table(measures: Sequence[Measure]) -> pd.DataFrame:
    records = [
        [
            *(*m.subject, m.condition, len(m.samples[0].totals), *m.estimate()[:3]),
            *(m.baseline, m.model_accuracy, *sizes(m.samples)),
        ]
        for m in measures
    ]
    return pd.DataFrame(records, columns=COLUMNS).astype({"texts": "Int64"})


def people_table(measures: Sequence[Measure], rows: pd.DataFrame) -> pd.DataFrame:
    """Tabulate each person's own value of every measure that their answers give."""
    columns = ["participant", "condition", "measure", "phase", "question", "estimate", "n"]
    if not measures:
        return pd.DataFrame(columns=columns)
    names = rows.drop_duplicates("person").set_index("person")["participant"]
    size, parts = int(rows["person"].max()) + 1, []
    for m in measures:
        totals = np.array([np.bincount(s.person, s.sign * s.totals, size) for s in m.samples])
        counts = np.array([np.bincount(s.person, s.counts, size) for s in m.samples])
        people = np.flatnonzero(counts.all(axis=0))
        estimates = (totals[:, people] / counts[:, people]).sum(axis=0)
        n = np.bincount(m.samples[0].person, minlength=size)[people]
        values = [names[people].to_numpy(), m.condition, *m.subject, estimates, n]
        parts.append(pd.DataFrame(dict(zip(columns, values, strict=True))))
    return pd.concat(parts).sort_values("participant", kind="stable", ignore_index=True)
